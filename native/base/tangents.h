/* Tangents that agree with Blender's MikkTSpace, for which normal maps are baked. The method is
 * from Mikkelsen, "Simulation of Wrinkled Surfaces Revisited" (2008).
 *
 * A wedge is one corner of one triangle, and a fan is all the wedges at one position. Wedges form a
 * group if they are joined by edges whose ends agree in normal and UV, and their UVs wind the same
 * way. A group's tangent is the mean of its triangles' directions of u, weighted by angle.
 *
 * Plan once, then fill any ranges of fans, from any threads. No fan depends on another's result. */
#ifndef MP_TANGENTS_H
#define MP_TANGENTS_H

#include "base/mesh.h"

typedef struct {
    uint32_t corners[3], face;
    bool is_collapsed;    /* two corners are at one position */
    bool has_direction;   /* its UVs have an area */
    bool is_right_handed; /* its UVs wind as its corners do */
    bool has_handedness;  /* of its own, or taken from a neighbour */
} mp_tangent_triangle;

typedef struct {
    const mp_mesh *mesh;
    mp_tangent_triangle *triangles;
    uint32_t *vertex_fans;
    uint32_t *wedges;     /* 3 x triangle + side, sorted by fan and then by number */
    uint32_t *fan_starts; /* in `wedges`; fan_count + 1 */
    size_t fan_count;
} mp_tangent_plan;

/* Returns MP_BAD_INDEX unless the mesh has normals, UVs and triangles. The mesh must outlive the
 * plan. Free the plan whatever the status. */
mp_status mp_tangents_plan(mp_tangent_plan *plan, const mp_mesh *mesh, mp_error *error);

void mp_tangents_free(mp_tangent_plan *plan);

/* Writes the tangents at fans first to end - 1, as far as they exist. `tangents` holds 4 floats for
 * each corner of the mesh, the last being the bitangent's sign. As in Blender, a corner that UVs
 * give no direction gets (1, 0, 0, -1), and one whose directions cancel gets a zero vector. */
mp_status mp_tangents_fill(float *tangents, const mp_tangent_plan *plan, size_t first, size_t end);

#endif
