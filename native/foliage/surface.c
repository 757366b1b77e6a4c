#include "foliage/surface.h"

#include "base/memory.h"
#include "base/weld.h"

static void weld_triangles(mp_surface *surface, mp_welder *welder, const mp_mesh *mesh, size_t face)
{
    size_t end = mp_mesh_first_triangle(mesh, face + 1);
    for (size_t triangle = mp_mesh_first_triangle(mesh, face); triangle < end; triangle++) {
        uint32_t *points = surface->triangles[surface->triangle_count++];
        for (size_t i = 0; i < 3; i++) {
            size_t vertex = (size_t)mesh->corner_vertices[mesh->triangles[3 * triangle + i]];
            uint32_t row[3];
            mp_row_from_floats(row, mesh->positions + 3 * vertex, 3);
            points[i] = mp_weld(welder, row, 3);
        }
    }
}

static mp_status index_triangles(mp_surface *surface)
{
    mp_bounds *boxes = mp_allocate(surface->triangle_count, sizeof *boxes);
    if (!boxes) {
        return MP_OUT_OF_MEMORY;
    }
    const mp_vec3 *points = surface->points;
    for (size_t i = 0; i < surface->triangle_count; i++) {
        const uint32_t *corners = surface->triangles[i];
        mp_bounds first = {points[corners[0]], points[corners[0]]};
        boxes[i] = mp_bounds_with(mp_bounds_with(first, points[corners[1]]), points[corners[2]]);
    }
    mp_status status = mp_box_tree_build(&surface->tree, boxes, surface->triangle_count);
    free(boxes);
    return status;
}

mp_status mp_surface_make(mp_surface *surface, const mp_mesh *mesh, const mp_affine *to_world,
                          const uint32_t *faces, size_t face_count)
{
    size_t count = 0;
    for (size_t i = 0; i < face_count; i++) {
        size_t face = faces ? faces[i] : i;
        count += mesh->face_starts[face + 1] - mesh->face_starts[face] - 2;
    }
    *surface = (mp_surface){.triangles = mp_allocate(count, sizeof *surface->triangles)};
    if (!surface->triangles) {
        return MP_OUT_OF_MEMORY;
    }
    mp_welder welder = {0};
    for (size_t i = 0; i < face_count; i++) {
        weld_triangles(surface, &welder, mesh, faces ? faces[i] : i);
    }
    if (!welder.out_of_memory) {
        surface->point_count = welder.count;
        surface->points = mp_allocate(welder.count, sizeof *surface->points);
    }
    for (size_t i = 0; surface->points && i < welder.count; i++) {
        float position[3];
        memcpy(position, welder.rows + 3 * i, sizeof position);
        surface->points[i] = mp_affine_point(to_world, mp_vec3_load(position));
    }
    mp_welder_free(&welder);
    return surface->points ? index_triangles(surface) : MP_OUT_OF_MEMORY;
}

void mp_surface_free(mp_surface *surface)
{
    free(surface->points);
    free(surface->triangles);
    mp_box_tree_free(&surface->tree);
}

mp_vec3 mp_surface_normal(const mp_surface *surface, size_t triangle)
{
    const uint32_t *corners = surface->triangles[triangle];
    mp_vec3 first = surface->points[corners[0]];
    return mp_vec3_cross(mp_vec3_subtract(surface->points[corners[1]], first),
                         mp_vec3_subtract(surface->points[corners[2]], first));
}

static mp_vec3 segment_nearest_origin(mp_vec3 from, mp_vec3 to)
{
    mp_vec3 way = mp_vec3_subtract(to, from);
    double along = -mp_vec3_dot(from, way), square = mp_vec3_dot(way, way);
    if (along > 0 && along < square) {
        return mp_vec3_mix(from, to, along / square);
    }
    return along > 0 ? to : from;
}

/* Returns the triangle's point nearest the origin. It is on a side that has the origin outside it,
 * or else inside the triangle. */
static mp_vec3 triangle_nearest_origin(const mp_vec3 corners[3], mp_vec3 normal)
{
    mp_vec3 nearest = mp_vec3_scale(normal, mp_vec3_dot(corners[0], normal));
    double least = INFINITY;
    for (size_t i = 0; i < 3; i++) {
        mp_vec3 from = corners[i], to = corners[(i + 1) % 3];
        if (mp_vec3_dot(mp_vec3_cross(from, to), normal) <= 0) {
            mp_vec3 place = segment_nearest_origin(from, to);
            if (mp_vec3_dot(place, place) < least) {
                least = mp_vec3_dot(place, place);
                nearest = place;
            }
        }
    }
    return nearest;
}

typedef struct {
    const mp_surface *surface;
    mp_vec3 point;
    const mp_vec3 *against;
    mp_nearest *nearest;
    bool found;
} nearest_search;

static double try_triangle(void *context, uint32_t triangle, double reach)
{
    const double facing_away = -0.3; /* the walls of a three-sided tube have -0.5 */
    nearest_search *search = context;
    const mp_surface *surface = search->surface;
    mp_vec3 normal = mp_vec3_unit(mp_surface_normal(surface, triangle), (mp_vec3){0, 0, 0});
    if (search->against && mp_vec3_dot(normal, *search->against) > facing_away) {
        return reach;
    }
    mp_vec3 corners[3];
    for (size_t i = 0; i < 3; i++) {
        corners[i] =
            mp_vec3_subtract(surface->points[surface->triangles[triangle][i]], search->point);
    }
    mp_vec3 offset = triangle_nearest_origin(corners, normal);
    double distance = mp_vec3_length(offset);
    if (distance <= reach) {
        *search->nearest = (mp_nearest){offset, normal, distance};
        search->found = true;
        return distance;
    }
    return reach;
}

bool mp_surface_nearest(mp_nearest *nearest, const mp_surface *surface, mp_vec3 point, double reach,
                        const mp_vec3 *against)
{
    nearest_search search = {surface, point, against, nearest, false};
    mp_box_tree_visit(&surface->tree, point, reach, try_triangle, &search);
    return search.found;
}
