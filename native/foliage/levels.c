#include "foliage/foliage.h"

enum { UNKNOWN = -1 };

void mp_foliage_levels(int32_t *levels, const int32_t *parents, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        levels[i] = UNKNOWN;
    }
    for (size_t i = 0; i < count; i++) {
        int32_t level = -1, known = (int32_t)i;
        for (; known != MP_NO_PART && levels[known] == UNKNOWN; known = parents[known]) {
            level++;
        }
        level += known == MP_NO_PART ? 0 : levels[known] + 1;
        for (int32_t part = (int32_t)i; part != known; part = parents[part]) {
            levels[part] = level--;
        }
    }
}
