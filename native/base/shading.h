/* Finds how a Blender mesh can get the normals of a snapshot's mesh: by flat or smooth faces, by
 * sharp edges, and only as a last resort by custom normals, which are slow to set and get in the
 * way of editing.
 *
 * Blender gives one normal to each fan: the corners around a vertex that no sharp edge parts. */
#ifndef MP_SHADING_H
#define MP_SHADING_H

#include "base/mesh.h"

/* The caller allocates the arrays, as zeros. */
typedef struct {
    bool *sharp_edges;     /* 1 an edge */
    float *custom_normals; /* 3 a vertex or corner, whichever there are more of */
    bool *in_patch;        /* 1 a face: whether it shares a vertex with a corner's custom normal */
    mp_domain domain;      /* of custom_normals, which are zero where Blender's own will do */
    bool is_flat;          /* every face; the arrays then do not matter */
    bool has_custom_normals;
} mp_shading;

/* Fills in `shading`. The mesh must have normals, and a zero normal stands for that of its face.
 * `corner_edges` comes from mp_mesh_find_edges. Returns MP_BAD_INDEX if one of them is not below
 * edge_count. */
mp_status mp_find_shading(mp_shading *shading, const mp_mesh *mesh, const int32_t *corner_edges,
                          size_t edge_count);

#endif
