#include "pivot/pivot.h"

/* Returns `v` at length 1 and at a right angle to `axis`, or `fallback` if it lies along that. */
static mp_vec3 across(mp_vec3 v, mp_vec3 axis, mp_vec3 fallback)
{
    mp_vec3 rest = mp_vec3_reject(mp_vec3_unit(v, axis), axis);
    return mp_vec3_length(rest) > 1e-6 ? mp_vec3_unit(rest, fallback) : fallback;
}

void mp_pivot_rotation(double quaternion[4], const mp_affine *map)
{
    mp_vec3 x = mp_affine_column(map, 0), y = mp_affine_column(map, 1);
    mp_vec3 z = mp_affine_column(map, 2);
    /* An axis that is scaled to zero follows from the other two, or else from the world's. */
    x = mp_vec3_unit(x, mp_vec3_unit(mp_vec3_cross(y, z), (mp_vec3){1, 0, 0}));
    mp_vec3 world_y = across((mp_vec3){0, 1, 0}, x, mp_vec3_perpendicular(x));
    y = across(y, x, mp_vec3_cross(across(z, x, mp_vec3_cross(x, world_y)), x));
    z = mp_vec3_cross(x, y);

    /* Each row is the quaternion times four of its own components. The longest is the most exact.
     */
    const double rows[4][4] = {
        {1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y},
        {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
        {z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
        {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z},
    };
    int best = 3;
    for (int i = 0; i < 3; i++) {
        best = rows[i][i] > rows[best][best] ? i : best;
    }
    double factor = (rows[best][3] < 0 ? -0.5 : 0.5) / sqrt(rows[best][best]);
    for (int i = 0; i < 4; i++) {
        quaternion[i] = rows[best][i] * factor;
    }
}
