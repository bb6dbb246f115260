/* The caller's memory, as every init checks and clears it. */
#ifndef PH_CLAIM_H
#define PH_CLAIM_H

#include "pyhearing.h"

#define PH_ALIGNED(bytes) (((bytes) + PH_ALIGN_BYTES - 1) / PH_ALIGN_BYTES * PH_ALIGN_BYTES)

/* Zeroes the first `needed` bytes, if `memory` is there, aligned and long enough. */
static inline ph_status ph_claim(void *memory, size_t bytes, size_t needed)
{
    if (!memory)
        return PH_ERROR_NULL;
    if ((uintptr_t)memory % PH_ALIGN_BYTES)
        return PH_ERROR_ALIGNMENT;
    if (bytes < needed)
        return PH_ERROR_SIZE;
    for (size_t i = 0; i < needed; i++)
        ((unsigned char *)memory)[i] = 0;
    return PH_OK;
}

#endif
