/* Skin weights, and poses as translation, rotation and scale. */
#ifndef MP_RIG_H
#define MP_RIG_H

#include "base/mesh.h"
#include "base/vector.h"

/* Vertex groups as Blender has them: any number for each vertex, one vertex after another. */
typedef struct {
    const int32_t *counts; /* 1 a vertex */
    const int32_t *groups;
    const float *weights;
    size_t vertex_count, entry_count;
    const int32_t *group_bones; /* each group's bone, or -1 if it deforms nothing */
    size_t group_count;
} mp_vertex_groups;

/* Keeps each vertex's MP_INFLUENCES largest weights, largest first, and makes them sum to 1.
 * `bones` and `weights` hold MP_INFLUENCES entries for each vertex, and unused ones are 0. *cut
 * counts the vertices that had more. */
mp_status mp_reduce_weights(int32_t *bones, float *weights, size_t *cut,
                            const mp_vertex_groups *source, mp_error *error);

typedef struct {
    double x, y, z, w;
} mp_quat;

typedef struct {
    mp_vec3 translation;
    mp_quat rotation;
    mp_vec3 scale;
} mp_trs;

/* Returns the translation x rotation x scale that is nearest to the map, with w >= 0. Shear is
 * lost, a mirror goes into scale.x, and an axis that is scaled to nothing still gets a
 * direction. */
mp_trs mp_trs_from_affine(const mp_affine *map);

mp_affine mp_affine_from_trs(const mp_trs *trs);

/* Returns `child` in the space of `parent`, ignoring the parent's scale. */
mp_trs mp_trs_relative(const mp_trs *parent, const mp_trs *child);

/* Returns the same rotation, in the hemisphere of `neighbour`, so that blending them takes the
 * short way. */
mp_quat mp_quat_near(mp_quat rotation, mp_quat neighbour);

#endif
