#include "sensor.h"

#include "arith.h"
#include "samples.h"

const ph_layout ph_layout_avs = {{0, 1, 2, 3}, 1 << 30};
const ph_layout ph_layout_ambix = {{3, 1, 2, 0}, 1 << 30};
const ph_layout ph_layout_fuma = {{1, 2, 3, 0}, PH_SENSOR_FUMA_GAIN_Q30};

ph_status ph_sensor_init(ph_sensor *sensor, ph_isa isa, const ph_layout *layout, int32_t window)
{
    uint32_t named = 0;
    for (int32_t i = 0; i < PH_LOCATOR_CHANNELS; i++)
        named |= layout->channel[i] < PH_LOCATOR_CHANNELS ? 1u << layout->channel[i] : 0;
    if (named != 0xF || layout->dipole_gain_q30 <= 0 || layout->dipole_gain_q30 > 1 << 30)
        return PH_ERROR_SETTING;
    sensor->layout = *layout;
    sensor->filled = 0;
    ph_stft_analysis_init(&sensor->analysis, sensor->words, isa, PH_SENSOR_FFT_SIZE, PH_LOCATOR_HOP, window,
                          PH_LOCATOR_CHANNELS);
    return PH_OK;
}

/* The gain is 1 at most, so samples stay within their limit. */
PH_INLINE size_t fill(ph_sensor *sensor, const void *samples, int is_s16, size_t frames)
{
    const size_t room = (size_t)(PH_LOCATOR_HOP - sensor->filled), count = frames < room ? frames : room;
    for (size_t role = 0; role < PH_LOCATOR_CHANNELS; role++) {
        const size_t channel = sensor->layout.channel[role];
        const int32_t gain_q30 = role < 3 ? sensor->layout.dipole_gain_q30 : 1 << 30;
        int32_t *to = sensor->hop + (size_t)sensor->filled * PH_LOCATOR_CHANNELS + role;
        for (size_t i = 0; i < count * PH_LOCATOR_CHANNELS; i += PH_LOCATOR_CHANNELS) {
            const int32_t sample = ph_sample_at(samples, is_s16, i + channel);
            to[i] = gain_q30 == 1 << 30 ? sample : ph_mul_round(sample, gain_q30, 30);
        }
    }
    sensor->filled += (int32_t)count;
    return count;
}

size_t ph_sensor_fill_s16(ph_sensor *sensor, const int16_t *samples, size_t frames)
{
    return fill(sensor, samples, 1, frames);
}

size_t ph_sensor_fill_s32(ph_sensor *sensor, const int32_t *samples, size_t frames)
{
    return fill(sensor, samples, 0, frames);
}

int ph_sensor_analyse(ph_sensor *sensor)
{
    if (sensor->filled < PH_LOCATOR_HOP)
        return 0;
    sensor->filled = 0;
    sensor->exponent = ph_stft_analyse(&sensor->analysis, sensor->hop, sensor->spectra);
    return 1;
}
