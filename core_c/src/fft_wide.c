/* The FFT's passes once more, four complex numbers at a time. */
#include "fft_layout.h"

#if HAS_WIDE_PATH
#if PH_X86
#include "fft_avx2.h"
#else
#include "fft_neon.h"
#endif

#include "fft_passes.h"

#include "fft_order.h"

TARGET void ph_fft_forward_wide(const ph_fft *fft, int32_t *data, int32_t *scratch)
{
    forward(fft, data, scratch);
}

TARGET void ph_fft_inverse_wide(const ph_fft *fft, int32_t *data, int32_t *scratch)
{
    inverse(fft, data, scratch);
}
#endif
