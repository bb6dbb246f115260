/* Times each call of a process function with no Python in between. bench/latency.py builds and loads it. */
#define _POSIX_C_SOURCE 200809L
#include <stddef.h>
#include <stdint.h>
#include <time.h>

typedef void process_s16(void *enhancer, const int16_t *input, int16_t *output, size_t frames);

static int64_t now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void time_blocks(process_s16 *process, void *enhancer, const int16_t *pairs, int16_t *output, size_t block,
                 size_t blocks, int clock, int64_t *times_ns)
{
    for (size_t index = 0; index < blocks; index++) {
        const int64_t started = now_ns((clockid_t)clock);
        process(enhancer, pairs + 2 * block * index, output, block);
        times_ns[index] = now_ns((clockid_t)clock) - started;
    }
}
