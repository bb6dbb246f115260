/* Reset code and vector table for the emulated Cortex-M boards. Files and the exit status reach the host by
 * semihosting. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COPROCESSOR_ACCESS (*(volatile uint32_t *)0xE000ED88)

extern char data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];
void initialise_monitor_handles(void);
int main(void);

void reset_handler(void)
{
#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
    COPROCESSOR_ACCESS |= 0xFu << 20;
    __asm__ volatile("dsb\n\tisb" ::: "memory");
#endif
    memcpy(data_start, data_image, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    initialise_monitor_handles();
    const int status = main();
    fflush(NULL);
    _Exit(status);
}

static void fault_handler(void)
{
    fputs("processor fault\n", stderr);
    _Exit(EXIT_FAILURE);
}

void systick_handler(void) __attribute__((weak, alias("fault_handler")));

/* The faults that have no entry are disabled at reset, and escalate to the hard fault. */
__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void), (*unused[11])(void), (*systick)(void);
} vectors = {stack_top, reset_handler, fault_handler, fault_handler, {0}, systick_handler};
