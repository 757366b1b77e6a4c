/* Cuts a welded piece of a plant at its forks. Meshes here are in the world, with triangles. */
#ifndef MP_LIMBS_H
#define MP_LIMBS_H

#include "base/mesh.h"

typedef struct {
    const mp_mesh *mesh;
    const uint32_t *faces;
    size_t face_count;   /* at least 1 */
    mp_vec3 start;       /* where it grows from */
    bool is_root;        /* what lies level with `start` is then in the ground */
    double least_length; /* of a limb */
    size_t most_limbs;   /* at least 1; the forks nearest the start are cut first */
} mp_piece;

/* Limb 0 holds the start. Every other limb comes after its parent. */
typedef struct {
    size_t count;
    uint32_t *face_limbs; /* for each of the piece's faces */
    int32_t *parents;
    double (*matrices)[4][4]; /* as in mp_foliage */
} mp_limbs;

/* Finds a piece's limbs: fewer than two if it has no fork. Free them whatever the status. */
mp_status mp_limbs_find(mp_limbs *limbs, const mp_piece *piece);
void mp_limbs_free(mp_limbs *limbs);

/* Finds the nearest part to each point. `starts` has each part's place in `faces`, then their
 * count. There is a part, and each has a face. */
mp_status mp_nearest_parts(int32_t *nearest, const mp_vec3 *points, size_t point_count,
                           const mp_mesh *mesh, const uint32_t *faces, const uint32_t *starts,
                           size_t part_count);

/* Finds for each point an earlier one within `tolerance`, which is above 0, or else itself. The
 * point found is always one that found itself. */
mp_status mp_first_at_place(uint32_t *firsts, const float *positions, size_t count,
                            double tolerance);

#endif
