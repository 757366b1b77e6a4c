/* Finds which of several parts is nearest to a point. */
#include "foliage/limbs.h"

#include "base/memory.h"
#include "foliage/surface.h"

typedef struct {
    const mp_surface *surfaces;
    mp_vec3 point;
    int32_t part;
} part_search;

static double try_part(void *context, uint32_t part, double reach)
{
    part_search *search = context;
    mp_nearest nearest;
    if (!mp_surface_nearest(&nearest, search->surfaces + part, search->point, reach, NULL)) {
        return reach;
    }
    search->part = (int32_t)part;
    return nearest.distance;
}

mp_status mp_nearest_parts(int32_t *nearest, const mp_vec3 *points, size_t point_count,
                           const mp_mesh *mesh, const uint32_t *faces, const uint32_t *starts,
                           size_t part_count)
{
    const mp_affine as_it_is = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    mp_surface *surfaces = mp_allocate_zeroed(part_count, sizeof *surfaces);
    mp_bounds *boxes = mp_allocate(part_count, sizeof *boxes);
    mp_status status = surfaces && boxes ? MP_OK : MP_OUT_OF_MEMORY;
    for (size_t i = 0; i < part_count && status == MP_OK; i++) {
        status = mp_surface_make(surfaces + i, mesh, &as_it_is, faces + starts[i],
                                 starts[i + 1] - starts[i]);
        boxes[i] = status == MP_OK ? surfaces[i].tree.nodes[0].bounds : mp_bounds_empty();
    }
    mp_box_tree tree = {0};
    if (status == MP_OK) {
        status = mp_box_tree_build(&tree, boxes, part_count);
    }
    for (size_t i = 0; i < point_count && status == MP_OK; i++) {
        part_search search = {surfaces, points[i], 0};
        mp_box_tree_visit(&tree, points[i], INFINITY, try_part, &search);
        nearest[i] = search.part;
    }
    mp_box_tree_free(&tree);
    for (size_t i = 0; surfaces && i < part_count; i++) {
        mp_surface_free(surfaces + i);
    }
    free(surfaces);
    free(boxes);
    return status;
}
