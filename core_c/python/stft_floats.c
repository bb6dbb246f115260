#include "stft_floats.h"

#include <math.h>
#include <string.h>

#include "arith.h"

#define MAX_WORDS (PH_STFT_MAX_CHANNELS * PH_STFT_SPECTRUM_WORDS(PH_STFT_MAX_SIZE))
#define FULL_SCALE (1 << PH_SAMPLE_BITS)
#define MAX_PEAK ((PH_SAMPLE_LIMIT + 1) / FULL_SCALE)

/* To nearest, ties to even, as NumPy's rint: the sum has no fractional bits. */
PH_INLINE int32_t nearest(double x) { return (int32_t)(x + 0x1.8p52 - 0x1.8p52); }

PH_INLINE double power_of_two(int32_t exponent)
{
    const uint64_t bits = (uint64_t)(1023 + exponent) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The largest magnitude's bits. They sort as the magnitudes do, with infinity and NaN on top. */
PH_INLINE int32_t peak_bits(const float *x, size_t count)
{
    int32_t peak = 0;
    for (size_t n = 0; n < count; n++) {
        int32_t bits;
        memcpy(&bits, x + n, sizeof bits);
        peak = ph_max(peak, bits & INT32_MAX);
    }
    return peak;
}

PH_INLINE int is_in_range(const void *in, ph_format format, size_t count)
{
    if (format == PH_FORMAT_F32)
        return peak_bits(in, count) <= peak_bits(&(float){MAX_PEAK}, 1);
    int64_t outside = 0;
    if (format == PH_FORMAT_F64)
        for (size_t n = 0; n < count; n++)
            outside += !(fabs(((const double *)in)[n]) <= MAX_PEAK);
    return !outside;
}

PH_INLINE void analyse_body(ph_stft *stft, const void *in, ph_format format, size_t frames, float *out,
                            int *ok)
{
    const size_t hop = (size_t)stft->analysis.hop, channels = (size_t)stft->analysis.channels;
    const size_t words = channels * PH_STFT_SPECTRUM_WORDS((size_t)stft->analysis.fft.size);
    int32_t samples[MAX_WORDS / 2], spectra[MAX_WORDS], exponent;
    *ok = is_in_range(in, format, frames * channels);
    for (size_t done = 0; *ok && done < frames; done += hop) {
        const size_t count = frames - done < hop ? frames - done : hop, first = done * channels;
        size_t completed;
        if (format == PH_FORMAT_S16) {
            completed = ph_stft_process_s16(stft, (const int16_t *)in + first, count, spectra, &exponent);
        } else if (format == PH_FORMAT_S32) {
            completed = ph_stft_process_s32(stft, (const int32_t *)in + first, count, spectra, &exponent);
        } else {
            if (format == PH_FORMAT_F32)
                for (size_t n = 0; n < count * channels; n++)
                    samples[n] = nearest(((const float *)in)[first + n] * (float)FULL_SCALE);
            else
                for (size_t n = 0; n < count * channels; n++)
                    samples[n] = nearest(((const double *)in)[first + n] * FULL_SCALE);
            completed = ph_stft_process_s32(stft, samples, count, spectra, &exponent);
        }
        if (completed) {
            const float unit = (float)power_of_two(exponent - PH_SAMPLE_BITS);
            for (size_t n = 0; n < words; n++)
                out[n] = (float)spectra[n] * unit;
            out += words;
        }
    }
}
PH_VECTORISED(analyse, (ph_stft *stft, const void *in, ph_format format, size_t frames, float *out, int *ok),
              (stft, in, format, frames, out, ok))

int ph_stft_to_floats(ph_stft *stft, const void *in, ph_format format, size_t frames, void *spectra)
{
    int ok;
    analyse(stft->analysis.fft.isa, stft, in, format, frames, spectra, &ok);
    return ok;
}

PH_INLINE void synthesise_body(ph_istft *istft, const float *in, size_t hops, ph_format format, void *out,
                               int *ok)
{
    const size_t channels = (size_t)istft->channels, count = channels * (size_t)istft->tables.analysis.hop;
    const size_t words = channels * PH_STFT_SPECTRUM_WORDS((size_t)istft->tables.analysis.fft.size);
    int32_t samples[MAX_WORDS / 2], spectra[MAX_WORDS];
    *ok = peak_bits(in, hops * words) < peak_bits(&(float){INFINITY}, 1);
    for (size_t index = 0; *ok && index < hops; index++, in += words) {
        const int32_t raise = PH_STFT_SPECTRUM_BITS - ((peak_bits(in, words) >> 23) - 126);
        const int32_t exponent = PH_SAMPLE_BITS - raise;
        const double gain = power_of_two(raise);
        for (size_t n = 0; n < words; n++)
            spectra[n] = nearest(in[n] * gain);
        if (format == PH_FORMAT_S32) {
            ph_istft_process_s32(istft, spectra, &exponent, 1, (int32_t *)out + index * count);
        } else {
            ph_istft_process_s32(istft, spectra, &exponent, 1, samples);
            for (size_t n = 0; n < count; n++)
                ((float *)out)[index * count + n] = (float)samples[n] / FULL_SCALE;
        }
    }
}
PH_VECTORISED(synthesise,
              (ph_istft *istft, const float *in, size_t hops, ph_format format, void *out, int *ok),
              (istft, in, hops, format, out, ok))

int ph_istft_from_floats(ph_istft *istft, const void *spectra, size_t hops, ph_format format, void *out)
{
    int ok;
    synthesise(istft->tables.analysis.fft.isa, istft, spectra, hops, format, out, &ok);
    return ok;
}
