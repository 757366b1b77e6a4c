/* Triangle strips. Triangle i of a strip is its vertices (i, i+1, i+2) for even i, and
 * (i+1, i, i+2) for odd i. */
#ifndef MP_STRIPS_H
#define MP_STRIPS_H

#include "base/status.h"

#include <stddef.h>
#include <stdint.h>

enum { MP_GX_LONGEST_RUN = 65535 }; /* the vertices that one draw command can count */

typedef struct {
    uint32_t *vertices; /* of one strip after another; needs room for 3 a triangle */
    uint32_t *lengths;  /* in vertices, from 3 to MP_GX_LONGEST_RUN; needs room for 1 a triangle */
    size_t count;
} mp_gx_strips;

/* Puts each triangle in one strip, with its winding, and adds none. Any surface will do, manifold
 * or not. Takes linear time. */
mp_status mp_gx_find_strips(mp_gx_strips *strips, const uint32_t *triangles, size_t triangle_count);

#endif
