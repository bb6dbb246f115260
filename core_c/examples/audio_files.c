/* audio.h with no hardware: the microphones are input.raw and the speaker is output.raw, both 16-bit at
 * 16 kHz. A block passes whenever the firmware sleeps, so the emulator's speed does not matter. */
#include "audio.h"

#include <stdio.h>

static struct {
    int16_t *microphones;
    const int16_t *speaker;
    size_t frames, half;
    void (*on_block)(void);
    FILE *input, *output;
    int running;
} engine;

/* Stands for the engine's transfer of one half, and for its interrupt. */
void systick_handler(void)
{
    const size_t frames = engine.frames, first = engine.half * frames;
    engine.running =
        fwrite(engine.speaker + first, sizeof(int16_t), frames, engine.output) == frames &&
        fread(engine.microphones + 2 * first, 2 * sizeof(int16_t), frames, engine.input) == frames;
    engine.half ^= 1;
    if (engine.running)
        engine.on_block();
}

int audio_start(int16_t *microphones, const int16_t *speaker, size_t frames, void (*on_block)(void))
{
    engine.microphones = microphones;
    engine.speaker = speaker;
    engine.frames = frames;
    engine.on_block = on_block;
    engine.input = fopen("input.raw", "rb");
    engine.output = engine.input ? fopen("output.raw", "wb") : NULL;
    if (!engine.output)
        perror(engine.input ? "output.raw" : "input.raw");
    return engine.output != NULL;
}

int audio_sleep(void)
{
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
    volatile uint32_t *const interrupt_control = (volatile uint32_t *)0xE000ED04;
    *interrupt_control = 1u << 26; /* Raise SysTick. */
    __asm__ volatile("dsb\n\tisb" ::: "memory");
#else
    systick_handler();
#endif
    return engine.running;
}
