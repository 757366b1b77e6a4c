#include "base/weld.h"

#include "base/memory.h"

enum { SMALLEST_CAPACITY = 32 };

static bool fail(mp_welder *welder)
{
    welder->out_of_memory = true;
    return false;
}

bool mp_welder_reserve(mp_welder *welder, size_t capacity, size_t width)
{
    if (welder->out_of_memory || capacity > INT32_MAX) {
        return fail(welder);
    }
    if (capacity <= welder->capacity) {
        return true;
    }
    size_t rounded = SMALLEST_CAPACITY;
    while (rounded < capacity) {
        rounded *= 2;
    }
    uint32_t *rows = mp_reallocate(welder->rows, rounded, width * sizeof *rows);
    if (!rows) {
        return fail(welder);
    }
    welder->rows = rows;
    uint32_t *table = mp_allocate_zeroed(2 * rounded, sizeof *table);
    if (!table) {
        return fail(welder);
    }
    uint32_t mask = (uint32_t)(2 * rounded - 1);
    for (size_t number = 0; number < welder->count; number++) {
        uint32_t hash = mp_welder_hash(rows + number * width, width), place = hash & mask;
        while (table[place]) {
            place = (place + 1) & mask;
        }
        table[place] = (hash & ~mask) | ((uint32_t)number + 1);
    }
    free(welder->table);
    welder->table = table;
    welder->capacity = rounded;
    return true;
}

void mp_welder_finish(mp_welder *welder)
{
    free(welder->table);
    welder->table = NULL;
}

void mp_welder_free(mp_welder *welder)
{
    free(welder->rows);
    free(welder->table);
    *welder = (mp_welder){0};
}
