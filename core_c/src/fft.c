#include "fft.h"

#include "arith.h"
#include "fft_layout.h"

#define TARGET
#if PH_TUNED_HELIUM
#include "fft_helium.h"
#elif PH_TUNED_DSP
#include "fft_dsp.h"
#else
#include "fft_plain.h"

#include "fft_passes.h"
#endif

#include "fft_order.h"

/* exp(-j phase) / 2^shrink_bits, with 31 fractional bits whatever PRODUCT_SHIFT is. */
static void set_twiddle(int32_t *twiddle, uint32_t phase, int32_t shrink_bits)
{
    const int32_t parts[2] = {ph_cos_q30(phase), -ph_sin_q30(phase)}, limit = (1 << 30) - 1;
    for (int n = 0; n < 2; n++)
        twiddle[n] = ph_shl(ph_clamp(parts[n] >> (shrink_bits - 1), -limit, limit), PRODUCT_SHIFT - 31);
}

void ph_fft_init(ph_fft *fft, int32_t *twiddles, ph_isa isa, int32_t size)
{
    *fft = (ph_fft){isa, size, ph_bit_length((uint32_t)size) - 1, twiddles};
    const uint32_t bin_phase = 1u << (32 - fft->log2_size), quarter_turn = 1u << 30;
    for (int32_t k = 0; k < size / 4; k++, twiddles += 2)
        set_twiddle(twiddles, quarter_turn + bin_phase * (uint32_t)k, 2);

    int32_t length = 4;
    for (; 4 * length < size; twiddles += 6 * length, length *= 4)
        for (int32_t k = 0; k < length; k++)
            for (int32_t leg = 1; leg < 4; leg++)
                set_twiddle(twiddles + twiddle_index(k, leg - 1),
                            quarter_turn / (uint32_t)length * (uint32_t)(k * leg), 2);
    if (4 * length == size)
        for (int32_t k = 0; k < length; k++)
            set_twiddle(twiddles + 2 * k, 2 * bin_phase * (uint32_t)k, 1);
}

void ph_fft_forward(const ph_fft *fft, int32_t *data, int32_t *scratch)
{
#if HAS_WIDE_PATH
    if (fft->isa >= PH_ISA_VECTOR && fft->size >= 8 * LANES) {
        ph_fft_forward_wide(fft, data, scratch);
        return;
    }
#endif
    forward(fft, data, scratch);
}

void ph_fft_inverse(const ph_fft *fft, int32_t *data, int32_t *scratch)
{
#if HAS_WIDE_PATH
    if (fft->isa >= PH_ISA_VECTOR && fft->size >= 8 * LANES) {
        ph_fft_inverse_wide(fft, data, scratch);
        return;
    }
#endif
    inverse(fft, data, scratch);
}
