/* Welding: numbering the distinct rows of a stream in the order that they first appear. A row is
 * a few 32-bit words, compared bit for bit. */
#ifndef MP_WELD_H
#define MP_WELD_H

#include "base/status.h"
#include "base/vector.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Initialise it with {0}, and give every call the same width. Check mp_welder_status once at the
 * end; after a failure, the returned numbers mean nothing. */
typedef struct {
    uint32_t *rows; /* the distinct rows so far */
    size_t count;
    bool out_of_memory;

    /* Open addressing, at most half full. A place holds 0, or a row's number + 1 below the bits of
     * its hash that choose no place. Those spare most collisions a fetch of the row. */
    uint32_t *table;
    size_t capacity; /* in rows; the table has twice as many places */
} mp_welder;

/* Makes room for `capacity` distinct rows, which saves growing when a good guess is at hand. */
bool mp_welder_reserve(mp_welder *welder, size_t capacity, size_t width);

/* Frees the look-up table. The rows stay, but no more can be added. */
void mp_welder_finish(mp_welder *welder);

void mp_welder_free(mp_welder *welder);

static inline mp_status mp_welder_status(const mp_welder *welder)
{
    return welder->out_of_memory ? MP_OUT_OF_MEMORY : MP_OK;
}

/* Returns a float's bits as a word of a row. -0 and +0 give the same word. */
static inline uint32_t mp_word_from_float(float value)
{
    uint32_t word;
    value += 0.0F;
    memcpy(&word, &value, sizeof word);
    return word;
}

static inline void mp_row_from_floats(uint32_t *row, const float *values, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        row[i] = mp_word_from_float(values[i]);
    }
}

static inline void mp_row_from_vec3(uint32_t *row, mp_vec3 v)
{
    mp_row_from_floats(row, (const float[]){(float)v.x, (float)v.y, (float)v.z}, 3);
}

static inline float mp_float_from_word(uint32_t word)
{
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static inline uint32_t mp_welder_hash(const uint32_t *row, size_t width)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < width; i++) {
        hash = (hash ^ row[i]) * 0x9E3779B97F4A7C15; /* 2^64 over the golden ratio */
        hash ^= hash >> 32;
    }
    return (uint32_t)hash;
}

static inline bool mp_welder_holds(const mp_welder *welder, uint32_t number, const uint32_t *row,
                                   size_t width)
{
    /* Word by word: memcmp would load two fresh words as one, which stalls the processor. */
    uint32_t difference = 0;
    for (size_t i = 0; i < width; i++) {
        difference |= welder->rows[number * width + i] ^ row[i];
    }
    return difference == 0;
}

/* Prefetches the row's place in the table. Do this for a few dozen rows, then weld them. It is
 * always inlined, because gcc drops calls to a function that only prefetches. */
__attribute__((always_inline)) static inline void
mp_welder_prefetch(const mp_welder *welder, const uint32_t *row, size_t width)
{
    if (welder->table) {
        __builtin_prefetch(welder->table +
                           (mp_welder_hash(row, width) & (2 * welder->capacity - 1)));
    }
}

/* Returns the row's number, adding the row if it is new. It is inline, so that a constant width
 * unrolls the hash and the comparison. */
static inline uint32_t mp_weld(mp_welder *welder, const uint32_t *row, size_t width)
{
    if (welder->count == welder->capacity && !mp_welder_reserve(welder, welder->count + 1, width)) {
        return 0;
    }
    uint32_t mask = (uint32_t)(2 * welder->capacity - 1), hash = mp_welder_hash(row, width);
    uint32_t place = hash & mask, tag = hash & ~mask;
    for (; welder->table[place]; place = (place + 1) & mask) {
        uint32_t entry = welder->table[place] ^ tag;
        if (entry <= mask && mp_welder_holds(welder, entry - 1, row, width)) {
            return entry - 1;
        }
    }
    uint32_t number = (uint32_t)welder->count++;
    memcpy(welder->rows + number * width, row, width * sizeof *row);
    welder->table[place] = tag | (number + 1);
    return number;
}

/* Gives the row's number, or returns false if it was never added. */
static inline bool mp_welder_find(uint32_t *number, const mp_welder *welder, const uint32_t *row,
                                  size_t width)
{
    uint32_t mask = (uint32_t)(2 * welder->capacity - 1), hash = mp_welder_hash(row, width);
    for (uint32_t at = hash & mask; welder->table && welder->table[at]; at = (at + 1) & mask) {
        uint32_t entry = welder->table[at] ^ (hash & ~mask);
        if (entry <= mask && mp_welder_holds(welder, entry - 1, row, width)) {
            *number = entry - 1;
            return true;
        }
    }
    return false;
}

/* Does as mp_weld, but first tries the number in *hint, and stores the answer there. *hint may
 * start as any value. The corners around a vertex mostly agree, so one hint for each vertex skips
 * most of the hashing. */
static inline uint32_t mp_weld_hinted(mp_welder *welder, uint32_t *hint, const uint32_t *row,
                                      size_t width)
{
    if (*hint >= welder->count || !mp_welder_holds(welder, *hint, row, width)) {
        *hint = mp_weld(welder, row, width);
    }
    return *hint;
}

#endif
