/* Inter-sensor data ratios: the real part of the paper's equation 10. */
#ifndef PH_ISDR_H
#define PH_ISDR_H

#include "sensor.h"

#define PH_ISDR_BITS 12

/* Takes ph_sensor's spectra and writes u / o, v / o and w / o for each bin. They saturate at 8, and are
 * zero where o is. */
void ph_isdr(const int32_t *spectra, int16_t *ratios);

#endif
