/* Union-find over the numbers below a count. A set is named by its lowest member. */
#ifndef MP_GROUPS_H
#define MP_GROUPS_H

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

/* Puts each number in a set of its own. Returns an array to free, or NULL without memory. */
static inline uint32_t *mp_groups_new(size_t count)
{
    uint32_t *groups = mp_allocate(count, sizeof *groups);
    for (size_t i = 0; groups && i < count; i++) {
        groups[i] = (uint32_t)i;
    }
    return groups;
}

static inline uint32_t mp_group_of(uint32_t *groups, uint32_t member)
{
    while (groups[member] != member) {
        member = groups[member] = groups[groups[member]];
    }
    return member;
}

/* Joins the sets of a and b. Returns false if they were one set already. */
static inline bool mp_groups_join(uint32_t *groups, uint32_t a, uint32_t b)
{
    a = mp_group_of(groups, a);
    b = mp_group_of(groups, b);
    groups[a > b ? a : b] = a > b ? b : a;
    return a != b;
}

#endif
