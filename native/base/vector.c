#include "base/vector.h"

mp_affine mp_affine_compose(const mp_affine *outer, const mp_affine *inner)
{
    mp_affine result;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            mp_vec3 from = mp_affine_column(inner, column);
            result.m[row][column] = mp_vec3_dot(mp_affine_row(outer, row), from);
        }
        result.m[row][3] += outer->m[row][3];
    }
    return result;
}

static mp_vec3 cofactors(const mp_affine *map, int row)
{
    return mp_vec3_cross(mp_affine_row(map, (row + 1) % 3), mp_affine_row(map, (row + 2) % 3));
}

bool mp_affine_is_singular(const mp_affine *map)
{
    double x = mp_vec3_length(mp_affine_column(map, 0));
    double y = mp_vec3_length(mp_affine_column(map, 1));
    double z = mp_vec3_length(mp_affine_column(map, 2));
    double longest = fmax(x, fmax(y, z));
    double volume = fabs(mp_vec3_dot(mp_affine_row(map, 0), cofactors(map, 0)));
    /* Blender's float32 noise leaves some volume to axes that lie in one plane. */
    bool spans_space = volume > 1e-6 * x * y * z;
    bool has_every_axis = volume > 1e-12 * longest * longest * longest;
    bool fits_float32 = volume > 1e-36;
    return !(spans_space && has_every_axis && fits_float32);
}

mp_affine mp_affine_inverse(const mp_affine *map)
{
    double determinant = mp_vec3_dot(mp_affine_row(map, 0), cofactors(map, 0));
    mp_affine result = {0};
    for (int column = 0; column < 3; column++) {
        mp_vec3 values = mp_vec3_scale(cofactors(map, column), 1 / determinant);
        result.m[0][column] = values.x;
        result.m[1][column] = values.y;
        result.m[2][column] = values.z;
    }
    mp_vec3 moved = mp_affine_direction(&result, mp_affine_column(map, 3));
    result.m[0][3] = -moved.x;
    result.m[1][3] = -moved.y;
    result.m[2][3] = -moved.z;
    return result;
}

bool mp_affine_mirrors(const mp_affine *map)
{
    return mp_vec3_dot(mp_affine_row(map, 0), cofactors(map, 0)) < 0;
}

mp_affine mp_affine_for_normals(const mp_affine *map)
{
    /* The cofactors are the inverse transpose times the determinant, whose sign must go. */
    double sign = mp_affine_mirrors(map) ? -1 : 1;
    mp_affine result = {0};
    for (int row = 0; row < 3; row++) {
        mp_vec3 values = mp_vec3_scale(cofactors(map, row), sign);
        result.m[row][0] = values.x;
        result.m[row][1] = values.y;
        result.m[row][2] = values.z;
    }
    return result;
}
