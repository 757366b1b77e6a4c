/* Array allocation that cannot overflow, and for which NULL always means failure. */
#ifndef MP_MEMORY_H
#define MP_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#define MP_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Resizes an array. On failure it returns NULL, and `memory` stays valid. */
static inline void *mp_reallocate(void *memory, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size)) {
        return NULL;
    }
    return realloc(memory, size ? size : 1);
}

static inline void *mp_allocate(size_t count, size_t item_size)
{
    return mp_reallocate(NULL, count, item_size);
}

static inline void *mp_allocate_zeroed(size_t count, size_t item_size)
{
    return calloc(count ? count : 1, item_size);
}

#endif
