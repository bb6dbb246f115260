/* An audio driver as a product has one: a DMA engine that circles through two halves of each buffer. */
#ifndef AUDIO_H
#define AUDIO_H

#include <stddef.h>
#include <stdint.h>

/* Each half holds `frames` frames: interleaved pairs in `microphones`, mono in `speaker`. `on_block` runs in
 * the interrupt each time the engine leaves a half, starting with the first. */
int audio_start(int16_t *microphones, const int16_t *speaker, size_t frames, void (*on_block)(void));

/* Sleeps until the next interrupt. Returns 0 once the device has stopped. */
int audio_sleep(void);

#endif
