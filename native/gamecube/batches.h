/* GX blends no matrices: each vertex names one of ten slots, which holds the finished matrix of an
 * envelope. So a skinned mesh is drawn in batches of triangles that need no more than ten. */
#ifndef MP_BATCHES_H
#define MP_BATCHES_H

#include "gamecube/display_list.h"

enum { MP_GX_MATRIX_SLOTS = 10 };

typedef struct {
    uint32_t *triangles; /* 3 vertices each, one batch after another; needs room for them all */
    uint32_t *sizes;     /* in triangles; needs room for 1 a triangle */
    size_t count;
} mp_gx_batches;

/* Sorts the triangles of a skinned geometry into few batches, each if possible beside the last,
 * so that it can keep some of its matrices. Takes linear time. */
mp_status mp_gx_find_batches(mp_gx_batches *batches, const mp_gx_geometry *geometry);

#endif
