#include "mcobj/mcobj.h"

#include <string.h>

#define GRID_TOLERANCE 1e-4 /* in blocks; float32 noise stays below it for a thousand blocks */
#define BEHIND_FACE 1e-3    /* in blocks */

typedef enum { ON_INTEGER = 1, ON_HALF = 2 } grid_bits;

static inline unsigned grid_of(double coordinate)
{
    /* Adding 2^52 rounds to a whole number, which then stands in the lowest bits. */
    double halves = 2 * fabs(coordinate), shifted = halves + 0x1p52;
    uint64_t nearest;
    memcpy(&nearest, &shifted, sizeof nearest);
    if (!(halves < 1e15) || fabs(halves - (shifted - 0x1p52)) > 2 * GRID_TOLERANCE) {
        return 0;
    }
    return ON_INTEGER + (nearest & 1);
}

void mp_survey_blocks(mp_block_survey *survey, const mp_mesh *mesh, const mp_affine *to_blocks)
{
    mp_block_survey sum = *survey;
    if (sum.vertex_count == 0) {
        sum.bounds = mp_bounds_empty();
    }
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        mp_vec3 p = mp_affine_point(to_blocks, mp_vec3_load(mesh->positions + 3 * vertex));
        sum.bounds = mp_bounds_with(sum.bounds, p);
        unsigned grid = grid_of(p.x);
        if (grid) {
            grid &= grid_of(p.y) & grid_of(p.z);
            sum.on_integers += grid == ON_INTEGER;
            sum.on_halves += grid == ON_HALF;
        }
    }
    sum.vertex_count += mesh->vertex_count;
    *survey = sum;
}

static mp_vec3 point_behind_face(const mp_mesh *mesh, size_t face, const mp_affine *to_blocks,
                                 const mp_affine *for_normals)
{
    size_t start = mesh->face_starts[face];
    size_t end = mesh->face_starts[face + 1];
    mp_vec3 origin = mp_mesh_corner_position(mesh, start);
    mp_vec3 sum = {0};
    mp_vec3 area = {0};
    mp_vec3 previous = {0};
    for (size_t corner = start + 1; corner < end; corner++) {
        mp_vec3 spoke = mp_vec3_subtract(mp_mesh_corner_position(mesh, corner), origin);
        sum = mp_vec3_add(sum, spoke);
        area = mp_vec3_add(area, mp_vec3_cross(previous, spoke));
        previous = spoke;
    }
    mp_vec3 centre = mp_vec3_step(origin, sum, 1 / (double)(end - start));
    mp_vec3 normal = mp_vec3_unit(mp_affine_direction(for_normals, area), (mp_vec3){0});
    return mp_vec3_subtract(mp_affine_point(to_blocks, centre), mp_vec3_scale(normal, BEHIND_FACE));
}

void mp_block_columns(int32_t *columns, const mp_mesh *mesh, const mp_affine *to_blocks, int width)
{
    mp_affine for_normals = mp_affine_for_normals(to_blocks);
    for (size_t face = 0; face < mesh->face_count; face++) {
        mp_vec3 p = point_behind_face(mesh, face, to_blocks, &for_normals);
        columns[2 * face] = (int32_t)fmin(fmax(floor(p.x / width), INT32_MIN), INT32_MAX);
        columns[2 * face + 1] = (int32_t)fmin(fmax(floor(p.z / width), INT32_MIN), INT32_MAX);
    }
}

static bool within(double coordinate, int32_t low, int32_t high)
{
    return coordinate >= low && coordinate < high + 1.0;
}

size_t mp_select_blocks(uint32_t *faces, const mp_mesh *mesh, const mp_affine *to_blocks,
                        const int32_t low[3], const int32_t high[3])
{
    mp_affine for_normals = mp_affine_for_normals(to_blocks);
    size_t count = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        mp_vec3 p = point_behind_face(mesh, face, to_blocks, &for_normals);
        if (within(p.x, low[0], high[0]) && within(p.y, low[1], high[1]) &&
            within(p.z, low[2], high[2])) {
            faces[count++] = (uint32_t)face;
        }
    }
    return count;
}
