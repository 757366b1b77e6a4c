#include "foliage/foliage.h"

enum { UNKNOWN = -1 };

/* Sets the levels of a part and its ancestors, from the top. Returns how many it lifted. On the way
 * up it reverses each link, so that the way down needs no stack. */
static size_t set_levels(int32_t *levels, int32_t *parents, int32_t part, int32_t deepest)
{
    int32_t below = MP_NO_PART;
    while (part != MP_NO_PART && levels[part] == UNKNOWN) {
        int32_t above = parents[part];
        parents[part] = below;
        below = part;
        part = above;
    }
    size_t lifted = 0;
    for (int32_t parent = part; below != MP_NO_PART; parent = part) {
        part = below;
        below = parents[part];
        if (parent != MP_NO_PART && levels[parent] == deepest) {
            parent = parents[parent];
            lifted++;
        }
        parents[part] = parent;
        levels[part] = parent == MP_NO_PART ? 0 : levels[parent] + 1;
    }
    return lifted;
}

size_t mp_foliage_limit_levels(int32_t *levels, int32_t *parents, size_t count, size_t max_levels)
{
    for (size_t i = 0; i < count; i++) {
        levels[i] = UNKNOWN;
    }
    int32_t deepest = (int32_t)(max_levels < count ? max_levels : count) - 1;
    size_t lifted = 0;
    for (size_t i = 0; i < count; i++) {
        lifted += set_levels(levels, parents, (int32_t)i, deepest);
    }
    return lifted;
}
