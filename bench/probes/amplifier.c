#include "pyhearing.h"
#include "probe.h"

const probe_shape probe = {.hop = PH_AMPLIFIER_HOP, .channels = 1};
static int64_t memory[PH_AMPLIFIER_BYTES / 8];
static ph_amplifier *amplifier;
static ph_fitting fitting = {.ceiling = PH_CEILING / 2, .unity_gain_q20 = 1 << 20};

/* Gain that rises with frequency and falls with level, so that every shelf and the limiter work. */
size_t probe_init(void)
{
    for (int band = 0; band < PH_FITTING_BANDS; band++) {
        fitting.level_offset_db_q8[band] = (band - 95) * 256;
        for (int ear = 0; ear < PH_EARS; ear++) {
            fitting.ears[ear].attack_q15[band] = 8000;
            fitting.ears[ear].release_q15[band] = 1000;
            for (int level = 0; level < PH_FITTING_LEVELS; level++)
                fitting.ears[ear].gain_db_q8[band][level] = (int16_t)((band + ear + 1) * (24 - level) * 48);
        }
    }
    return ph_amplifier_init(memory, sizeof memory, &fitting, &amplifier) == PH_OK ? ph_amplifier_size() : 0;
}

void probe_block(const int16_t *mono)
{
    static int32_t input[PH_AMPLIFIER_HOP], output[PH_EARS * PH_AMPLIFIER_HOP];
    for (int n = 0; n < PH_AMPLIFIER_HOP; n++)
        input[n] = mono[n] * (1 << (PH_SAMPLE_BITS - 15));
    probe_start();
    ph_amplifier_process(amplifier, input, output, 1);
    probe_stop("amplifier, two ears, own filter bank");
    probe_output(output, sizeof output);
}
