#include "isdr.h"

#include "arith.h"

/* Bins are below 2^30, so products are below 2^60. The pressure's power is brought to 16 bits, and the
 * numerator clipped to 8 times that, so that it still fits 32 bits in Q12. */
void ph_isdr(const int32_t *spectra, int16_t *ratios)
{
    for (int32_t bin = 0; bin < PH_SENSOR_BINS; bin++, spectra += 2) {
        const int32_t *o = spectra + 3 * PH_SENSOR_WORDS;
        const int64_t power = ph_wide(o[0], o[0]) + ph_wide(o[1], o[1]);
        const int32_t shift = ph_max(ph_bit_length64(power) - 16, 0);
        const int32_t divisor = ph_max(ph_narrow(power >> shift), 1), limit = 8 * divisor;
        for (int32_t axis = 0; axis < 3; axis++) {
            const int32_t *dipole = spectra + axis * PH_SENSOR_WORDS;
            const int32_t cross = ph_sat32((ph_wide(dipole[0], o[0]) + ph_wide(dipole[1], o[1])) >> shift);
            *ratios++ = ph_sat16(ph_shl(ph_clamp(cross, -limit, limit), PH_ISDR_BITS) / divisor);
        }
    }
}
