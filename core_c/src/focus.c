#include "focus.h"

#include "arith.h"

/* The chance within `half_width` angles of `centre`, in Q15. */
static int32_t mass_q15(const int32_t *chances_q30, int32_t centre, int32_t half_width)
{
    const int32_t last = ph_min(centre + half_width, PH_BELIEF_ANGLES - 1);
    int32_t sum = 0;
    for (int32_t angle = ph_max(centre - half_width, 0); angle <= last; angle++)
        sum += chances_q30[angle] >> 15;
    return sum;
}

/* The centroid of the heaviest run of angles, and its chance. That is about 1/8 or more, so it can divide. */
static int32_t find_peak(const int32_t *chances_q30, int32_t *peak_q15)
{
    int32_t centre = 0, moment = 0;
    *peak_q15 = 0;
    for (int32_t angle = 0; angle < PH_BELIEF_ANGLES; angle++) {
        const int32_t mass = mass_q15(chances_q30, angle, PH_FOCUS_HALF_WIDTH);
        if (mass > *peak_q15) {
            *peak_q15 = mass;
            centre = angle;
        }
    }
    for (int32_t angle = ph_max(centre - PH_FOCUS_HALF_WIDTH, 0);
         angle <= ph_min(centre + PH_FOCUS_HALF_WIDTH, PH_BELIEF_ANGLES - 1); angle++)
        moment += (chances_q30[angle] >> 15) * angle * PH_BELIEF_STEP_CDEG;
    return moment / *peak_q15;
}

/* Times stay under 2^24. Every other product is of two Q15 numbers, or of one and an angle. */
static void follow(ph_focus *focus, int32_t peak_cdeg, int32_t weight_q15, int is_sure)
{
    if (!focus->support_q15 || ph_abs(peak_cdeg - focus->angle_cdeg) <= PH_FOCUS_NEAR_CDEG) {
        const int32_t repelled = ph_min(focus->challenge_q15, weight_q15);
        focus->challenge_q15 -= repelled;
        focus->doubt_q15 += PH_FOCUS_DOUBT_GAIN * repelled;
        focus->support_q15 = ph_min(focus->support_q15 + weight_q15, PH_FOCUS_MOST_DOUBT_Q15);
        const int32_t memory_q15 = ph_min(focus->support_q15, 1 << (15 + PH_FOCUS_GLIDE_SHIFT));
        focus->angle_cdeg += (peak_cdeg - focus->angle_cdeg) * weight_q15 / memory_q15;
    } else if (is_sure || focus->support_q15 < PH_FOCUS_LEAST_PATIENCE_Q15) {
        const int32_t patience_q15 = PH_FOCUS_LEAST_PATIENCE_Q15 + focus->doubt_q15;
        focus->challenge_q15 += weight_q15;
        if (focus->challenge_q15 > ph_min(focus->support_q15, patience_q15)) {
            focus->doubt_q15 += ph_min(focus->support_q15, PH_FOCUS_SWITCH_DOUBT_Q15);
            focus->support_q15 = focus->challenge_q15;
            focus->challenge_q15 = 0;
            focus->angle_cdeg = peak_cdeg;
        }
    }
    const int32_t forgotten = ph_mul(focus->doubt_q15, weight_q15, 15 + PH_FOCUS_DOUBT_SHIFT);
    focus->doubt_q15 = ph_min(focus->doubt_q15 - forgotten, PH_FOCUS_MOST_DOUBT_Q15);
}

void ph_focus_update(ph_focus *focus, const int32_t *chances_q30, int32_t speech_q15, ph_direction *direction)
{
    if (speech_q15 >= (focus->support_q15 ? PH_FOCUS_FAINT_Q15 : PH_FOCUS_FIRST_Q15)) {
        int32_t peak_q15;
        const int32_t peak_cdeg = find_peak(chances_q30, &peak_q15);
        const int32_t weight_q15 = (peak_q15 * peak_q15 >> 15) * speech_q15 >> 15;
        follow(focus, peak_cdeg, weight_q15, speech_q15 >= PH_FOCUS_SURE_Q15);
        const int32_t faced = (focus->angle_cdeg + PH_BELIEF_STEP_CDEG / 2) / PH_BELIEF_STEP_CDEG;
        const int32_t gap_q15 = mass_q15(chances_q30, faced, PH_FOCUS_HALF_WIDTH + 1) - focus->confidence_q15;
        focus->confidence_q15 += gap_q15 * speech_q15 >> (15 + PH_FOCUS_GLIDE_SHIFT);
    }
    if (focus->support_q15) {
        direction->angle_cdeg = focus->angle_cdeg;
        direction->confidence_q15 = focus->confidence_q15;
    }
}
