/* Faces of a block world that overlap in one plane: the two sides of a plant, an overlay on its
 * block, or blocks that touch. The game hides the backs of faces and draws overlays last. A ray
 * tracer sees only one face of such a pair, and that in the shadow of the other. */
#ifndef MP_OVERLAPS_H
#define MP_OVERLAPS_H

#include "base/mesh.h"

enum { MP_DRAW_ORDERS = 3, MP_MAX_LEVEL = 16 };

typedef struct {
    const mp_mesh *mesh;
    const int32_t *slot_materials; /* for each slot, a number that is the same in all meshes */
    const int32_t *slot_orders;    /* below MP_DRAW_ORDERS; a higher one is drawn on top */
} mp_world_mesh;

/* Finds by how many steps to lift each face along its normal, so that no two overlap and each shows
 * from its front. Of faces that look the same way and have the same order, the later is on top.
 *
 * `levels` and `has_twin` get one entry for each face of each mesh, in order. A twin is a face of
 * the same material and size that lies back to back. `block` is a block's size, and faces nearer
 * than `tolerance` share a plane. The work for each face is bounded, so a pile of hundreds in one
 * block is not parted in full. */
mp_status mp_find_overlaps(uint8_t *levels, uint8_t *has_twin, const mp_world_mesh *meshes,
                           size_t mesh_count, double block, double tolerance);

#endif
