/* Points in the plane, and the triangles of a face. */
#ifndef MP_UNWRAP_PLANE_H
#define MP_UNWRAP_PLANE_H

#include "base/mesh.h"

typedef struct {
    double x, y;
} mp_vec2;

typedef struct {
    mp_vec2 low, high;
} mp_rect;

typedef struct {
    size_t corners[3];
} mp_triangle;

static inline mp_vec2 mp_vec2_at(const float *pairs, size_t index)
{
    return (mp_vec2){pairs[2 * index], pairs[2 * index + 1]};
}

static inline void mp_vec2_put(float *pairs, size_t index, mp_vec2 p)
{
    pairs[2 * index] = (float)p.x;
    pairs[2 * index + 1] = (float)p.y;
}

/* Returns twice the triangle's area, which is negative if its corners run clockwise. */
static inline double mp_vec2_turn(mp_vec2 a, mp_vec2 b, mp_vec2 c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/* Returns p in the frame whose X axis is the unit vector `axis`. */
static inline mp_vec2 mp_vec2_along(mp_vec2 p, mp_vec2 axis)
{
    return (mp_vec2){p.x * axis.x + p.y * axis.y, p.y * axis.x - p.x * axis.y};
}

static inline mp_rect mp_rect_empty(void)
{
    return (mp_rect){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
}

static inline mp_rect mp_rect_with(mp_rect r, mp_vec2 p)
{
    return (mp_rect){{p.x < r.low.x ? p.x : r.low.x, p.y < r.low.y ? p.y : r.low.y},
                     {p.x > r.high.x ? p.x : r.high.x, p.y > r.high.y ? p.y : r.high.y}};
}

static inline mp_vec2 mp_rect_size(mp_rect r)
{
    return (mp_vec2){r.high.x - r.low.x, r.high.y - r.low.y};
}

static inline size_t mp_face_triangle_count(const mp_mesh *mesh, size_t face)
{
    return mesh->face_starts[face + 1] - mesh->face_starts[face] - 2;
}

/* Returns one of a face's triangles: the mesh's own, or else one of a fan. */
static inline mp_triangle mp_face_triangle(const mp_mesh *mesh, size_t face, size_t index)
{
    if (mesh->triangles) {
        const uint32_t *at = mesh->triangles + 3 * (mp_mesh_first_triangle(mesh, face) + index);
        return (mp_triangle){{at[0], at[1], at[2]}};
    }
    size_t first = mesh->face_starts[face];
    return (mp_triangle){{first, first + index + 1, first + index + 2}};
}

#endif
