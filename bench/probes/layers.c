/* The layers on random weights: two sizes like those of the models, then a different odd size each block. */
#include "layers.h"
#include "probe.h"

#define ROWS 32
#define MOST_INPUTS 272
#define MOST_OUTPUTS 140
#define UNITS 24

const probe_shape probe = {.hop = 320, .channels = 2, .max_blocks = 48};
static int8_t weights[MOST_OUTPUTS * MOST_INPUTS];
static int8_t input[ROWS * MOST_INPUTS + 1], hidden[ROWS * MOST_INPUTS];
static ph_scales scales[MOST_OUTPUTS / PH_TILE_OUTPUTS];
static int16_t state[ROWS * UNITS], results[PH_GRU_SCRATCH(UNITS, ROWS)];
static uint32_t seed = 1;
static ph_isa isa;

static int32_t random_below(int32_t limit)
{
    seed = seed * 1664525u + 1013904223u;
    return (int32_t)(seed >> 8) % limit;
}

/* 128 * 127 * MOST_INPUTS * 256 + 2^20 fits int32. */
static ph_layer random_layer(int32_t inputs, int32_t outputs, int32_t relu)
{
    const int32_t across = PH_PADDED(inputs), groups = (outputs + PH_TILE_OUTPUTS - 1) / PH_TILE_OUTPUTS;
    int8_t *weight = weights;
    for (int32_t group = 0; group < groups; group++) {
        for (int32_t first = 0; first < across; first += PH_TILE_INPUTS)
            for (int32_t n = 0; n < PH_TILE_OUTPUTS * PH_TILE_INPUTS; n++)
                *weight++ = (int8_t)(first + n % PH_TILE_INPUTS < inputs ? random_below(255) - 127 : 0);
        for (int32_t k = 0; k < PH_TILE_OUTPUTS; k++) {
            scales[group].multiplier[k] = 1 + random_below(256);
            scales[group].bias[k] = random_below(1 << 21) - (1 << 20);
            scales[group].shift[k] = 7 + random_below(13);
        }
    }
    const ph_layer layer = {inputs, outputs, relu, weights, scales};
    return layer;
}

static void count_dense(void)
{
    const int32_t inputs = 64, outputs = 64;
    const ph_layer layer = random_layer(inputs, outputs, 0);
    probe_start();
    ph_dense8(isa, &layer, input, MOST_INPUTS, ROWS, (int8_t *)results, outputs);
    probe_stop("layer 64 x 64, 32 rows");
    probe_output(results, sizeof results);
}

static void count_gru(void)
{
    const ph_layer layer = random_layer(UNITS, 3 * UNITS, 0);
    const ph_layer pair[2] = {layer, layer};
    probe_start();
    ph_gru(isa, pair, input, MOST_INPUTS, ROWS, state, hidden, MOST_INPUTS, results);
    probe_stop("GRU 24 x 24, 32 rows");
    probe_output(state, sizeof state);
    probe_output(hidden, sizeof hidden);
}

static void try_odd_sizes(void)
{
    const int32_t inputs = 1 + random_below(random_below(2) ? 48 : MOST_INPUTS);
    const int32_t outputs = 1 + random_below(MOST_OUTPUTS);
    const int32_t rows = random_below(14), stride = outputs + 1;
    const ph_layer layer = random_layer(inputs, outputs, random_below(2));
    ph_dense8(isa, &layer, input + 1, MOST_INPUTS + 1, rows, (int8_t *)results + 1, stride);
    ph_dense16(isa, &layer, input + 1, MOST_INPUTS + 1, rows, results + 2001, stride);
    probe_output(results, sizeof results);
    ph_sigmoid(isa, results, 2000 + outputs);
    probe_output(results, sizeof results);
}

size_t probe_init(void)
{
    isa = ph_isa_detect();
    return sizeof state + sizeof results;
}

void probe_block(const int16_t *interleaved)
{
    for (size_t n = 0; n < sizeof input; n++)
        input[n] = (int8_t)(((interleaved[n % 640] + random_below(256)) & 255) - 128);
    count_dense();
    count_gru();
    for (int n = 0; n < 3; n++)
        try_odd_sizes();
}
