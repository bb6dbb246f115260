#include "arm_math.h"
#include "probe.h"

#define COUNT 320
#define LAGS 13

const probe_shape probe = {.hop = COUNT + LAGS - 1, .channels = 1};
static q63_t sums[LAGS];

size_t probe_init(void) { return sizeof sums; }

void probe_block(const int16_t *interleaved)
{
    probe_start();
    for (int lag = 0; lag < LAGS; lag++)
        arm_dot_prod_q15(interleaved, interleaved + lag, COUNT, sums + lag);
    probe_stop("CMSIS correlation, 13 lags");
    probe_output(sums, sizeof sums);
}
