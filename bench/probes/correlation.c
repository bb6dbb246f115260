#include "correlation.h"
#include "probe.h"

#define COUNT 320
#define LAGS 13

const probe_shape probe = {.hop = COUNT, .channels = 2};
static int16_t x[COUNT], y[COUNT + LAGS - 1];
static int64_t sums[LAGS];
static ph_isa isa;

size_t probe_init(void)
{
    isa = ph_isa_detect();
    return sizeof sums;
}

void probe_block(const int16_t *interleaved)
{
    for (int n = 0; n < COUNT + LAGS - 1; n++)
        y[n] = interleaved[2 * (n % COUNT) + 1];
    for (int n = 0; n < COUNT; n++)
        x[n] = interleaved[2 * n];
    probe_start();
    ph_correlate(isa, x, y, COUNT, LAGS, sums);
    probe_stop("correlation, 13 lags");
    probe_output(sums, sizeof sums);
}
