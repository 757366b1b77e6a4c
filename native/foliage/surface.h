/* One part's triangles in the world, with seams closed, and what can be measured on them. */
#ifndef MP_SURFACE_H
#define MP_SURFACE_H

#include "base/mesh.h"
#include "foliage/box_tree.h"

typedef struct {
    size_t point_count, triangle_count;
    mp_vec3 *points;
    uint32_t (*triangles)[3];
    mp_box_tree tree; /* of the triangles */
} mp_surface;

/* Makes a surface from `face_count` faces, at least 1. If `faces` is NULL, it takes the mesh's
 * first ones. Free it whatever the status. */
mp_status mp_surface_make(mp_surface *surface, const mp_mesh *mesh, const mp_affine *to_world,
                          const uint32_t *faces, size_t face_count);
void mp_surface_free(mp_surface *surface);

/* Returns a triangle's normal, whose length is twice its area. */
mp_vec3 mp_surface_normal(const mp_surface *surface, size_t triangle);

typedef struct {
    mp_vec3 offset; /* from the point that was asked for */
    mp_vec3 normal; /* of length 1, or 0 on a triangle without area */
    double distance;
} mp_nearest;

/* Finds the nearest place within `reach`, and returns false if there is none. With a unit vector
 * `against`, only triangles that face the other way count. Given the normal of a tube's wall, that
 * finds its far wall. */
bool mp_surface_nearest(mp_nearest *nearest, const mp_surface *surface, mp_vec3 point, double reach,
                        const mp_vec3 *against);

/* Finds where two surfaces pass through each other, and returns false if they do not. The place is
 * the middle of the crossings that are within `spread` of the one nearest to `from`. */
bool mp_surfaces_cross(mp_vec3 *place, const mp_surface *a, const mp_surface *b, mp_vec3 from,
                       double spread);

/* Finds two points that are about as far apart as any, going along the edges. Each of `distances`
 * holds point_count entries, and gets the length of the way from one of the two. */
mp_status mp_surface_span(double *const distances[2], const mp_surface *surface);

#endif
