#include "amplifier.h"

#include "arith.h"
#include "claim.h"
#include "samples.h"

typedef struct {
    ph_amplifier amplifier;
    ph_level_meter meter;
} standalone;

PH_STATIC_ASSERT(amplifier_bytes, sizeof(standalone) <= PH_AMPLIFIER_BYTES);

ph_status ph_amplifier_start(ph_amplifier *amplifier, const ph_fitting *fitting, ph_level_meter *meter,
                             int32_t chain_hop, ph_isa isa)
{
    amplifier->channels = fitting ? PH_EARS : 1;
    amplifier->hop = chain_hop % PH_AMPLIFIER_HOP ? PH_AMPLIFIER_SHORT_HOP : PH_AMPLIFIER_HOP;
    amplifier->meter = meter;
    if (meter)
        ph_stft_analysis_init(&meter->analysis, meter->words, isa, PH_COMPRESSOR_SIZE, amplifier->hop,
                              PH_WINDOW_LOW_DELAY, 1);
    for (int ear = 0; ear < PH_EARS; ear++)
        ph_limiter_init(&amplifier->limiters[ear], fitting ? fitting->ceiling : PH_CEILING);
    return fitting ? ph_compressor_init(&amplifier->compressor, fitting) : PH_OK;
}

static void amplify_hop(ph_amplifier *amplifier, const int32_t *input, int32_t *output)
{
    ph_level_meter *meter = amplifier->meter;
    if (meter) {
        const int32_t exponent = ph_stft_analyse(&meter->analysis, input, meter->spectrum);
        ph_compressor_measure(&amplifier->compressor, meter->spectrum, exponent);
    }
    for (int32_t ear = 0; ear < PH_EARS; ear++) {
        int32_t samples[PH_AMPLIFIER_HOP];
        ph_compressor_apply(&amplifier->compressor, ear, input, amplifier->hop, samples);
        ph_limiter_process(&amplifier->limiters[ear], samples, (size_t)amplifier->hop);
        for (int32_t n = 0; n < amplifier->hop; n++)
            output[PH_EARS * n + ear] = samples[n];
    }
}

void ph_amplifier_run(ph_amplifier *amplifier, const int32_t *input, int32_t frames, int32_t *output)
{
    if (amplifier->channels == PH_EARS) {
        for (int32_t done = 0; done < frames; done += amplifier->hop)
            amplify_hop(amplifier, input + done, output + PH_EARS * done);
        return;
    }
    for (int32_t n = 0; output != input && n < frames; n++)
        output[n] = input[n];
    ph_limiter_process(&amplifier->limiters[0], output, (size_t)frames);
}

size_t ph_amplifier_size(void) { return sizeof(standalone); }

ph_status ph_amplifier_init(void *memory, size_t bytes, const ph_fitting *fitting, ph_amplifier **out)
{
    if (!out)
        return PH_ERROR_NULL;
    *out = NULL;
    ph_status status = ph_claim(memory, bytes, ph_amplifier_size());
    if (status != PH_OK)
        return status;
    standalone *parts = memory;
    status = ph_amplifier_start(&parts->amplifier, fitting, &parts->meter, PH_AMPLIFIER_HOP, ph_isa_detect());
    if (status == PH_OK)
        *out = &parts->amplifier;
    return status;
}

void ph_amplifier_process(ph_amplifier *amplifier, const int32_t *input, int32_t *output, size_t hops)
{
    for (; hops; hops--, output += amplifier->channels * PH_AMPLIFIER_HOP) {
        int32_t clipped[PH_AMPLIFIER_HOP];
        for (int n = 0; n < PH_AMPLIFIER_HOP; n++)
            clipped[n] = ph_clip_sample(*input++);
        ph_amplifier_run(amplifier, clipped, PH_AMPLIFIER_HOP, output);
    }
}

int32_t ph_amplifier_delay(const ph_amplifier *amplifier)
{
    (void)amplifier;
    return 0;
}
