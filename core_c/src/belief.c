#include "belief.h"

#include "arith.h"

#define LAST (PH_BELIEF_ANGLES - 1)
#define EVIDENCE_BITS (PH_BELIEF_VOTE_BITS + PH_BELIEF_PHASOR_BITS)

/* A phase of 2^32 is one turn. Bins are counted twice over, since a band's centre lies between two. */
static uint32_t free_air_phase(int32_t spacing_um, int32_t angle, int32_t band)
{
    const int32_t reach_q16 = ph_narrow(ph_wide(spacing_um, PH_RATE_HZ / 1000 * 65536) / PH_SOUND_MM_PER_S);
    const int32_t lag_q16 = ph_mul(reach_q16, ph_cos_q30((uint32_t)angle * (0x80000000u / LAST)), 30);
    const int32_t half_bins = ph_cues_edge(band) + ph_cues_edge(band + 1) - 1;
    return (uint32_t)(lag_q16 * half_bins) * (32768u / PH_CUES_FFT);
}

void ph_belief_init(ph_belief *belief, ph_isa isa, int32_t spacing_um, const int32_t *phases,
                    int32_t *diffuse_q14)
{
    belief->isa = isa;
    for (int32_t band = 0; band < PH_CUES_BANDS; band++) {
        int32_t sum = 0;
        for (int32_t angle = 0; angle < PH_BELIEF_ANGLES; angle++) {
            const uint32_t phase =
                phases ? (uint32_t)phases[angle * PH_CUES_BANDS + band] << (32 - PH_BELIEF_PHASE_BITS)
                       : free_air_phase(spacing_um, angle, band);
            int16_t *phasor = &belief->phasors[angle][2 * band];
            phasor[0] = (int16_t)ph_shr_round(ph_cos_q30(phase), 30 - PH_BELIEF_PHASOR_BITS);
            phasor[1] = (int16_t)ph_shr_round(ph_sin_q30(phase), 30 - PH_BELIEF_PHASOR_BITS);
            sum += phasor[0];
        }
        diffuse_q14[band] = ph_mul(sum, (1 << 30) / PH_BELIEF_ANGLES, 30);
    }
    for (int32_t angle = 0; angle < PH_BELIEF_ANGLES; angle++)
        belief->chances_q30[angle] = (1 << 30) / PH_BELIEF_ANGLES;
}

/* Evidence is under 2^35 as summed, and its differences 2^29 in Q16. The chances add up to about 2^30,
 * and likelihoods reach 2^30, so the total is under 2^61. The chance of a jump keeps it over 2^43. */
void ph_belief_update(ph_belief *belief, const int16_t *votes)
{
    int32_t *chances = belief->chances_q30;
    int64_t sums[PH_BELIEF_ANGLES], best = INT64_MIN, total = 0;
    for (int32_t angle = 0; angle < PH_BELIEF_ANGLES; angle++) {
        ph_correlate(belief->isa, votes, belief->phasors[angle], 2 * PH_CUES_BANDS, 1, &sums[angle]);
        best = sums[angle] > best ? sums[angle] : best;
    }
    for (int32_t angle = 0; angle < PH_BELIEF_ANGLES; angle++) {
        const int32_t here = chances[angle];
        const int32_t inflow = chances[ph_max(angle - 1, 0)] - here + chances[ph_min(angle + 1, LAST)] - here;
        const int32_t prior = here + (inflow >> PH_BELIEF_DRIFT_SHIFT) + (1 << (30 - PH_BELIEF_JUMP_SHIFT));
        const int32_t evidence_q16 = ph_take(sums[angle] - best, EVIDENCE_BITS - 16);
        sums[angle] = ph_wide(prior, ph_exp2((30 << 16) + evidence_q16));
        total += sums[angle];
    }
    /* The divisor is rounded up, so that the chances never add up to more than one. */
    const int32_t shift = ph_bit_length64(total) - 30;
    const int32_t inverse_q15 = (1 << 30) / (ph_narrow(total >> (shift + 15)) + 1);
    for (int32_t angle = 0; angle < PH_BELIEF_ANGLES; angle++)
        chances[angle] = ph_mul(ph_take(sums[angle], shift), inverse_q15, 15);
}
