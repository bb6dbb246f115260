/* Feeds input<channels>.raw to a probe, writes its output to output.raw, and prints its costs as JSON. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "counter.h"
#include "probe.h"

#define NOINLINE __attribute__((noinline))
#define STACK_WORDS 8192
#define STACK_PAINT 0xA5C3E187u
#define BLOCK_OUTPUT_BYTES (256 * 1024)
#define MAX_ROWS 16

static struct {
    const char *name;
    uint64_t total;
    uint32_t calls, worst;
} rows[MAX_ROWS];
static uint32_t started_ticks, stopped_ticks, overhead;

static int16_t input[1 << 17];
static char output[2 * BLOCK_OUTPUT_BYTES];
static size_t output_bytes, stack_bytes;
static uintptr_t stack_bottom;

static void require(int condition, const char *otherwise)
{
    if (!condition) {
        fprintf(stderr, "%s\n", otherwise);
        _Exit(EXIT_FAILURE);
    }
}

static NOINLINE void record(const char *name)
{
    const uint32_t count = counter_instructions(stopped_ticks - started_ticks) - overhead;
    if (!name) {
        overhead = count;
        return;
    }
    int row = 0;
    while (row < MAX_ROWS && rows[row].name && strcmp(rows[row].name, name))
        row++;
    require(row < MAX_ROWS, "too many rows");
    rows[row].name = name;
    rows[row].total += count;
    rows[row].calls++;
    rows[row].worst = count > rows[row].worst ? count : rows[row].worst;
}

NOINLINE void probe_start(void) { started_ticks = counter_ticks(); }

NOINLINE void probe_stop(const char *row)
{
    stopped_ticks = counter_ticks();
    record(row);
}

void probe_output(const void *data, size_t bytes)
{
    require(bytes <= sizeof output - output_bytes, "too much output in one block");
    memcpy(output + output_bytes, data, bytes);
    output_bytes += bytes;
}

/* File calls use the stack too, so it is painted after them and read before them. */
static NOINLINE void paint_stack(void)
{
    volatile uint32_t area[STACK_WORDS];
    for (int n = 0; n < STACK_WORDS; n++)
        area[n] = STACK_PAINT;
    stack_bottom = (uintptr_t)area;
}

static NOINLINE void read_stack(void)
{
    size_t untouched = 0;
    while (untouched < STACK_WORDS && ((volatile uint32_t *)stack_bottom)[untouched] == STACK_PAINT)
        untouched++;
    if (4 * (STACK_WORDS - untouched) > stack_bytes)
        stack_bytes = 4 * (STACK_WORDS - untouched);
}

static void print_costs(size_t ram_bytes)
{
    printf("{\"hop\": %ld, \"ram_bytes\": %lu, \"stack_bytes\": %lu, \"rows\": [", (long)probe.hop,
           (unsigned long)ram_bytes, (unsigned long)stack_bytes);
    for (int row = 0; row < MAX_ROWS && rows[row].name; row++)
        printf("%s[\"%s\", %lu, %lu]", row ? ", " : "", rows[row].name,
               (unsigned long)(rows[row].total / rows[row].calls), (unsigned long)rows[row].worst);
    printf("]}\n");
}

int main(void)
{
    char name[32];
    sprintf(name, "input%ld.raw", (long)probe.channels);
    FILE *const source = fopen(name, "rb"), *const sink = fopen("output.raw", "wb");
    require(source && sink, "cannot open the files");
    counter_init();
    probe_start();
    probe_stop(NULL);

    paint_stack();
    const size_t ram_bytes = probe_init();
    require(ram_bytes > 0, "the stage did not start");
    read_stack();

    const size_t samples = (size_t)(probe.hop * probe.channels);
    const size_t room = sizeof input / sizeof *input / samples;
    size_t left = probe.max_blocks ? (size_t)probe.max_blocks : SIZE_MAX, blocks;
    while ((blocks = fread(input, samples * sizeof *input, left < room ? left : room, source)) > 0) {
        left -= blocks;
        for (size_t block = 0; block < blocks; output_bytes = 0) {
            paint_stack();
            while (block < blocks && output_bytes + BLOCK_OUTPUT_BYTES <= sizeof output)
                probe_block(input + samples * block++);
            read_stack();
            require(fwrite(output, 1, output_bytes, sink) == output_bytes, "cannot write the output");
        }
    }
    print_costs(ram_bytes);
    return fclose(sink);
}
