/* A probe runs one stage block by block. Each file in bench/probes is a row of the cost table, and its
 * output is compared between the host and every ARM target. */
#ifndef PROBE_H
#define PROBE_H

#include <stddef.h>
#include <stdint.h>

/* ---- What a probe defines ---- */

typedef struct {
    int32_t hop;        /* Frames a block. */
    int32_t channels;   /* 2 for a microphone pair, 4 for AmbiX, or 1. */
    int32_t max_blocks; /* For a stage too slow to emulate on the whole input; 0 for no limit. */
} probe_shape;
extern const probe_shape probe;

/* Returns the bytes of RAM that the stage needs, or 0 if it failed to start. */
size_t probe_init(void);

void probe_block(const int16_t *interleaved);

/* ---- What it calls ---- */

/* Count the instructions between these two, fewer than 10^9, towards the row named by a string literal. */
void probe_start(void);
void probe_stop(const char *row);

/* Results that must be the same on every target: 256 KB a block at most, with no pointers or padding. */
void probe_output(const void *data, size_t bytes);

#endif
