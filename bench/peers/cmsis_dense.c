/* Both sides, at several sizes. The core also adds a bias and scales each output; the peer only shifts. */
#include <string.h>

#include "arm_math.h"
#include "layers.h"
#include "probe.h"

#define ROWS 32
#define MOST 512
#define COMPARE(inputs, outputs)                                                                          \
    compare(inputs, outputs, "int8 layer " #inputs " x " #outputs ", 32 vectors",                         \
            "CMSIS int8 layer " #inputs " x " #outputs ", 32 vectors")

const probe_shape probe = {.hop = MOST, .channels = 1, .max_blocks = 1};
static int8_t weights[MOST * MOST] PH_TILE_ALIGNED, input[ROWS * MOST], output[ROWS * MOST];
static ph_scales scales[MOST / PH_TILE_OUTPUTS];

static void compare(int32_t inputs, int32_t outputs, const char *row, const char *peer_row)
{
    const ph_layer layer = {inputs, outputs, 0, weights, scales};
    probe_start();
    ph_dense8(PH_ISA_VECTOR, &layer, input, MOST, ROWS, output, MOST);
    probe_stop(row);

    const arm_matrix_instance_q7 matrix = {(uint16_t)outputs, (uint16_t)inputs, weights};
    probe_start();
    for (int n = 0; n < ROWS; n++)
        arm_mat_vec_mult_q7(&matrix, input + n * MOST, output + n * MOST);
    probe_stop(peer_row);
}

size_t probe_init(void)
{
    for (int n = 0; n < MOST / PH_TILE_OUTPUTS; n++)
        scales[n] = (ph_scales){{3, 5, 7, 9}, {-40, 0, 40, 80}, {12, 13, 14, 15}};
    for (int n = 0; n < MOST * MOST; n++)
        weights[n] = (int8_t)(n * 37 % 255 - 127);
    return sizeof output;
}

void probe_block(const int16_t *interleaved)
{
    for (int n = 0; n < ROWS; n++)
        memcpy(input + n * MOST, interleaved + n, MOST);
    COMPARE(32, 32);
    COMPARE(64, 64);
    COMPARE(484, 512);
}
