/* A clock that runs on emulated instructions. It stands still on the host. */
#ifndef COUNTER_H
#define COUNTER_H

#include <stdint.h>

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
/* From the board's linker script. An instruction lasts 128 ns. */
extern volatile uint32_t board_counter;
extern char board_counter_mhz[];

static void counter_init(void) {}
static uint32_t counter_ticks(void) { return board_counter; }

static uint32_t counter_instructions(uint32_t ticks)
{
    const uint32_t ticks_per_1000 = 128 * (uint32_t)board_counter_mhz;
    return (uint32_t)((ticks * UINT64_C(1000) + ticks_per_1000 / 2) / ticks_per_1000);
}

#elif defined(COUNTER_PLUGIN_MARK)
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The plugin sees the mark on a read, and first puts its count into the pipe. */
static int counter_pipe[2];

static void counter_init(void) { pipe2(counter_pipe, O_NONBLOCK); }
static uint32_t counter_instructions(uint32_t ticks) { return ticks; }

static uint32_t counter_ticks(void)
{
    uint32_t count = 0;
    syscall(SYS_read, counter_pipe[0], &count, sizeof count, (long)COUNTER_PLUGIN_MARK,
            (long)counter_pipe[1]);
    return count;
}

#else
static void counter_init(void) {}
static uint32_t counter_ticks(void) { return 0; }
static uint32_t counter_instructions(uint32_t ticks) { return ticks; }
#endif

#endif
