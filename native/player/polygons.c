#include "player/item.h"

#include "base/mesh.h"

static mp_vec3 point(const mp_polygons *source, size_t vertex)
{
    const double *xyz = source->points + 3 * vertex;
    return (mp_vec3){xyz[0], xyz[1], xyz[2]};
}

/* Whether the line through a and b runs between p and q. */
static bool separates(mp_vec3 a, mp_vec3 b, mp_vec3 p, mp_vec3 q)
{
    mp_vec3 line = mp_vec3_subtract(b, a);
    return mp_vec3_dot(mp_vec3_cross(line, mp_vec3_subtract(p, a)),
                       mp_vec3_cross(line, mp_vec3_subtract(q, a))) < 0;
}

/* Returns the order that uncrosses a quad, or NULL if it is not crossed. Blockbench stores the
 * corners in any order. */
static const size_t *quad_order(const mp_polygons *source, const int32_t *vertices)
{
    static const size_t third_first[4] = {2, 0, 1, 3};
    static const size_t third_second[4] = {0, 2, 1, 3};
    mp_vec3 v[4];
    for (int i = 0; i < 4; i++) {
        v[i] = point(source, (size_t)vertices[i]);
    }
    if (separates(v[1], v[2], v[0], v[3])) {
        return third_first;
    }
    return separates(v[0], v[1], v[2], v[3]) ? third_second : NULL;
}

static bool is_consistent(const mp_polygons *source)
{
    size_t corners = 0;
    for (size_t face = 0; face < source->face_count; face++) {
        if (source->face_sizes[face] < 3) {
            return false;
        }
        corners += (size_t)source->face_sizes[face];
    }
    return corners == source->corner_count &&
           mp_all_below(source->corner_vertices, corners, source->vertex_count);
}

mp_status mp_polygons_place(float *positions, int32_t *corner_vertices, float *uvs,
                            const mp_polygons *source, const mp_affine *to_blender)
{
    if (!is_consistent(source)) {
        return MP_BAD_INDEX;
    }
    for (size_t i = 0; i < source->vertex_count; i++) {
        mp_vec3_store(positions + 3 * i, mp_affine_point(to_blender, point(source, i)));
    }
    size_t start = 0;
    for (size_t face = 0; face < source->face_count; face++) {
        size_t size = (size_t)source->face_sizes[face];
        const double *uv_size = source->uv_sizes + 2 * face;
        const size_t *order =
            size == 4 ? quad_order(source, source->corner_vertices + start) : NULL;
        for (size_t i = 0; i < size; i++) {
            size_t from = start + (order ? order[i] : i);
            size_t to = start + i;
            corner_vertices[to] = source->corner_vertices[from];
            uvs[2 * to] = (float)(source->uvs[2 * from] / uv_size[0]);
            uvs[2 * to + 1] = (float)(1 - source->uvs[2 * from + 1] / uv_size[1]);
        }
        start += size;
    }
    return MP_OK;
}
