/* The outline of a flattened chart: the edges that only one of its faces uses, in any order. */
#ifndef MP_UNWRAP_OUTLINE_H
#define MP_UNWRAP_OUTLINE_H

#include "unwrap/plane.h"

/* Two corners. The chart lies to the left of the way between them. */
typedef struct {
    uint32_t from, to;
} mp_outline_edge;

typedef struct {
    const float *points; /* 2 for each corner of the mesh */
    const mp_outline_edge *edges;
    size_t count;
} mp_outline;

/* Tells whether the outline encloses no place twice. One so ragged that the answer would take long
 * counts as not simple. */
mp_status mp_outline_is_simple(bool *is_simple, mp_outline outline);

/* Finds the direction of the longer side of the smallest box around the outline. */
mp_status mp_outline_long_axis(mp_vec2 *axis, mp_outline outline);

#endif
