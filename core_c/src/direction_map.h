/* Weighted votes for directions, gathered on the faces of a cube.
 *
 * A map is an array of sums, so the maps of two stretches of audio add. Each cell keeps the centroid of its
 * votes, so its size does not limit the accuracy. */
#ifndef PH_DIRECTION_MAP_H
#define PH_DIRECTION_MAP_H

#include <stdint.h>

#define PH_DIRECTION_MAP_SIDE 10
#define PH_DIRECTION_MAP_CELLS (6 * PH_DIRECTION_MAP_SIDE * PH_DIRECTION_MAP_SIDE)
#define PH_DIRECTION_MAP_FACE_BITS 12

/* The words. First, for each cell: its weight, and that times each coordinate on its face. Then: */
#define PH_DIRECTION_MAP_WEIGHT (3 * PH_DIRECTION_MAP_CELLS)       /* of all cells */
#define PH_DIRECTION_MAP_EVIDENCE (PH_DIRECTION_MAP_WEIGHT + 1)    /* of speech, Q16 */
#define PH_DIRECTION_MAP_FRAMES (PH_DIRECTION_MAP_WEIGHT + 2)      /* not counting digital silence */
#define PH_DIRECTION_MAP_GAIN_WEIGHT (PH_DIRECTION_MAP_WEIGHT + 3) /* Q15 */
#define PH_DIRECTION_MAP_GAINS (PH_DIRECTION_MAP_WEIGHT + 4)       /* that times each log gain, Q24 */
#define PH_DIRECTION_MAP_WORDS (PH_DIRECTION_MAP_GAINS + 3)

/* Of each frame's evidence, this much is ignored, so that hours of noise do not add up to a talker. */
#define PH_DIRECTION_MAP_NOISE_EVIDENCE_Q16 2600

/* A map is halved when it passes either, after 12 days of ordinary speech. Weight times a coordinate then
 * stays below 2^59, and the gains, which take under 2^36 a frame, below 2^62. */
#define PH_DIRECTION_MAP_WEIGHT_BITS 46
#define PH_DIRECTION_MAP_FRAME_BITS 26

/* `direction` has any length; zero is no vote. `weight` is positive. */
void ph_direction_map_vote(int64_t *map, const int32_t *direction, int32_t weight);

/* The unit vector, in Q14, of a cell that has weight. */
void ph_direction_map_centroid(const int64_t *map, int32_t cell, int16_t *direction);

/* Returns the part of the evidence that was counted. */
int32_t ph_direction_map_end_frame(int64_t *map, int32_t evidence_q16);

/* `halvings` is 0 to 63. */
void ph_direction_map_forget(int64_t *map, int32_t halvings);

/* Two helpers that the fit shares. The quotient of sums is good to 14 bits, and saturates beyond 2^16. */
int32_t ph_direction_map_quotient(int64_t numerator, int64_t denominator);
/* Scales any vector but zero to length 1 in Q14. Zero leaves `direction` as it was. */
void ph_direction_map_unit(const int32_t *vector, int16_t *direction);

#endif
