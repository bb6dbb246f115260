#include "samples.h"

PH_INLINE void take_body(const void *samples, int is_s16, size_t first, int32_t count, int32_t *restrict out)
{
    if (is_s16)
        for (int32_t n = 0; n < count; n++)
            out[n] = ph_sample_at((const int16_t *)samples + first, 1, (size_t)n);
    else
        for (int32_t n = 0; n < count; n++)
            out[n] = ph_sample_at((const int32_t *)samples + first, 0, (size_t)n);
}
PH_VECTORISED(take, (const void *samples, int is_s16, size_t first, int32_t count, int32_t *out),
              (samples, is_s16, first, count, out))

void ph_take_samples(ph_isa isa, const void *samples, int is_s16, size_t first, int32_t count, int32_t *out)
{
    take(isa, samples, is_s16, first, count, out);
}
