#include "arm_math.h"
#include "probe.h"

#define SIZE 512

const probe_shape probe = {.hop = SIZE, .channels = 1};
static arm_rfft_instance_q31 fft;
static q31_t data[SIZE], spectrum[2 * SIZE];

size_t probe_init(void) { return arm_rfft_init_512_q31(&fft, 0, 1) == ARM_MATH_SUCCESS ? sizeof fft : 0; }

void probe_block(const int16_t *interleaved)
{
    for (int n = 0; n < SIZE; n++)
        data[n] = interleaved[n] * 65536;
    probe_start();
    arm_rfft_q31(&fft, data, spectrum);
    probe_stop("CMSIS real FFT, 512 points");
    const int32_t exponent = 9 - 16;
    probe_output(spectrum, (SIZE + 2) * sizeof *spectrum);
    probe_output(&exponent, sizeof exponent);
}
