#include "gate.h"

#include "arith.h"

/* A running majority vote, so that stray estimates cancel instead of adding up. A vote counts by the cube of
 * its confidence: a rival talker, of whom the tracker is half sure, must hold it for seconds.
 * The square of a confidence is below 2^30, and the votes restart at PH_GATE_VOTES. */
static int has_moved(ph_gate *gate, int32_t look_cdeg, int32_t confidence_q15)
{
    const int is_far = ph_abs(look_cdeg - gate->look_cdeg) >= PH_GATE_MOVE_CDEG;
    if (is_far && (!gate->votes_q15 || ph_abs(look_cdeg - gate->candidate_cdeg) <= PH_GATE_SAME_CDEG)) {
        gate->candidate_cdeg = look_cdeg;
        gate->votes_q15 += ph_mul(confidence_q15 * confidence_q15, confidence_q15, 30) + 1;
    } else {
        gate->votes_q15 = ph_max(gate->votes_q15 - 32768, 0);
    }
    return gate->votes_q15 >= PH_GATE_VOTES * 32768;
}

ph_gate_order ph_gate_update(ph_gate *gate, const ph_steering *steering)
{
    const int32_t look_cdeg = steering->look_cdeg;
    const int is_known = steering->confidence_q15 > 0, is_heard = is_known && steering->speech;
    /* The frame in which the polarity turns is half one and half the other: start afresh after it. */
    if (steering->recovered == PH_RECOVERED_POLARITY || (!gate->started && !is_known)) {
        gate->started = 0;
        return PH_GATE_WAIT;
    }
    if (steering->recovered)
        gate->learning_frames = PH_GATE_LEARNING_FRAMES;

    gate->hangover_frames = steering->speech ? PH_GATE_HANGOVER_FRAMES : ph_max(gate->hangover_frames - 1, 0);
    if (!gate->started || (is_heard && has_moved(gate, look_cdeg, steering->confidence_q15))) {
        gate->started = 1;
        gate->look_cdeg = look_cdeg;
        gate->votes_q15 = 0;
        gate->learning_frames = PH_GATE_LEARNING_FRAMES;
        return PH_GATE_RESTART;
    }
    if (!gate->learning_frames || !gate->hangover_frames)
        return PH_GATE_REST;

    /* A tracker's first estimates are its roughest: follow their refinement while learning. */
    if (is_heard && ph_abs(look_cdeg - gate->look_cdeg) < PH_GATE_MOVE_CDEG)
        gate->look_cdeg += (look_cdeg - gate->look_cdeg) >> 2;
    gate->learning_frames--;
    return PH_GATE_ADAPT;
}
