/* Joins meshes into one, without their loose edges, triangles, tangents and skins. */
#ifndef MP_MESH_MERGE_H
#define MP_MESH_MERGE_H

#include "base/mesh.h"

typedef struct {
    const mp_mesh *mesh;
    mp_affine matrix;
    const int32_t *slots; /* the merged slot for each of its own */
    /* For each merged set, which of its own goes there, or -1 for zero UVs or white. */
    const int32_t *uv_sources, *color_sources;
} mp_merge_piece;

/* The caller allocates the arrays, for the sums of the pieces' counts. Normals and sets are per
 * corner, and the sets lie one after another. */
typedef struct {
    size_t corner_count, uv_set_count, color_set_count;
    float *positions, *normals, *uv_sets, *color_sets;
    int32_t *corner_vertices, *face_slots;
    uint32_t *face_starts;
} mp_merged;

/* Joins the pieces. A mirrored piece has its corners reversed, and corners without normals get
 * zeros. */
void mp_merge_meshes(const mp_merged *out, const mp_merge_piece *pieces, size_t count);

#endif
