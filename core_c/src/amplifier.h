/* The end of every chain: the compressor, if there is a fitting, and a limiter for each output channel. */
#ifndef PH_AMPLIFIER_H
#define PH_AMPLIFIER_H

#include "compressor.h"
#include "stft.h"

/* The hop of the level meter where a chain's hop is no multiple of PH_AMPLIFIER_HOP. */
#define PH_AMPLIFIER_SHORT_HOP 32

/* A filter bank for the band levels, for chains that have none to share. */
typedef struct {
    ph_stft_analysis analysis;
    int32_t words[PH_STFT_ANALYSIS_WORDS(PH_COMPRESSOR_SIZE, PH_AMPLIFIER_SHORT_HOP, 1)];
    int32_t spectrum[PH_STFT_SPECTRUM_WORDS(PH_COMPRESSOR_SIZE)];
} ph_level_meter;

struct ph_amplifier {
    ph_compressor compressor;
    ph_limiter limiters[PH_EARS];
    ph_level_meter *meter;
    int32_t channels, hop;
};

/* `amplifier` is zeroed. With a fitting and no `meter`, the chain calls ph_compressor_measure itself. */
ph_status ph_amplifier_start(ph_amplifier *amplifier, const ph_fitting *fitting, ph_level_meter *meter,
                             int32_t chain_hop, ph_isa isa);

/* One hop of the chain, within PH_SAMPLE_LIMIT. `output` may be `input` only without a fitting. */
void ph_amplifier_run(ph_amplifier *amplifier, const int32_t *input, int32_t frames, int32_t *output);

#endif
