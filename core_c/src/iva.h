/* Gated natural-gradient IVA for two microphones (Reddy et al.), one step a frame.
 * pyhearing/reference/iva.py is the same in floating point. */
#ifndef PH_IVA_H
#define PH_IVA_H

#include "demixing.h"
#include "gate.h"

#define PH_IVA_SIZE 2048
#define PH_IVA_BINS (PH_IVA_SIZE / 2) /* the Nyquist bin is dropped */
#define PH_IVA_BLOCK_BINS 16
#define PH_IVA_BLOCKS (PH_IVA_BINS / PH_IVA_BLOCK_BINS)
#define PH_IVA_POWER_FRAMES 16         /* memory of each bin's running power */
#define PH_IVA_VARIANCE_FLOOR_SHIFT 8  /* no source counts as quieter than this against the running power */
#define PH_IVA_OFF_AXIS_FLOOR_Q15 3277 /* softens the weighting by direction */
#define PH_IVA_PRIOR_SHIFT 3 /* the null starts as if shown 8 frames from the look direction alone */
#define PH_IVA_COVARIANCE_BITS 44
#define PH_IVA_MAX_BALANCE_LOG2_Q16 65536 /* the microphones may be 6 dB apart */
#define PH_IVA_LEVEL_FIRST_BIN 8       /* DC and rumble do not count as level */
#define PH_IVA_LEVEL_SHIFT 6           /* the level correction remembers 64 frames */
#define PH_IVA_MAX_LEVEL_LOG2_Q16 32768 /* and is 3 dB at most */

typedef struct {
    ph_demixing bins[PH_IVA_BINS];
    int64_t block_power[2][PH_IVA_BLOCKS]; /* of each output in this frame, whitened, Q24 */
    int64_t level_in, level_out, energies[2];
    int32_t power_q30[PH_IVA_BINS]; /* running power = power_q30 * 4^power_scale, from 1/4 to 1 */
    int8_t power_scale[PH_IVA_BINS];
    ph_observation observations[2 * PH_IVA_BLOCK_BINS];
    ph_gate gate;
    ph_isa isa;
    int32_t spacing_um, steered_cdeg;
    int32_t frames; /* adapted since the restart, up to PH_IVA_POWER_FRAMES */
    int32_t level_q28, balance_q28;
    int32_t adapted;
} ph_iva;

#endif
