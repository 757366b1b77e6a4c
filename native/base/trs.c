#include "base/rig.h"

/* Shepperd's method: divide by the largest component, so that no angle loses precision. */
static mp_quat quat_from_axes(mp_vec3 x, mp_vec3 y, mp_vec3 z)
{
    mp_quat q;
    if (x.x + y.y + z.z > 0) {
        q = (mp_quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z};
    } else if (x.x >= y.y && x.x >= z.z) {
        q = (mp_quat){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y};
    } else if (y.y >= z.z) {
        q = (mp_quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z};
    } else {
        q = (mp_quat){z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x};
    }
    double factor = copysign(1 / sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w), q.w);
    return (mp_quat){q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

mp_trs mp_trs_from_affine(const mp_affine *map)
{
    const mp_vec3 columns[3] = {mp_affine_column(map, 0), mp_affine_column(map, 1),
                                mp_affine_column(map, 2)};
    mp_vec3 y = mp_vec3_unit(mp_vec3_cross(columns[2], columns[0]), (mp_vec3){0, 1, 0});
    y = mp_vec3_unit(columns[1], y);
    mp_vec3 z = mp_vec3_unit(mp_vec3_cross(columns[0], y), mp_vec3_perpendicular(y));
    z = mp_vec3_unit(mp_vec3_reject(columns[2], y), z);
    mp_vec3 x = mp_vec3_cross(y, z);
    mp_vec3 scale = {mp_vec3_dot(columns[0], x), mp_vec3_dot(columns[1], y),
                     mp_vec3_dot(columns[2], z)};
    return (mp_trs){mp_affine_column(map, 3), quat_from_axes(x, y, z), scale};
}

static mp_vec3 rotate(mp_quat q, mp_vec3 v)
{
    mp_vec3 axis = {q.x, q.y, q.z};
    mp_vec3 twice = mp_vec3_scale(mp_vec3_cross(axis, v), 2);
    return mp_vec3_add(mp_vec3_add(v, mp_vec3_scale(twice, q.w)), mp_vec3_cross(axis, twice));
}

mp_affine mp_affine_from_trs(const mp_trs *trs)
{
    mp_vec3 x = rotate(trs->rotation, (mp_vec3){trs->scale.x, 0, 0});
    mp_vec3 y = rotate(trs->rotation, (mp_vec3){0, trs->scale.y, 0});
    mp_vec3 z = rotate(trs->rotation, (mp_vec3){0, 0, trs->scale.z});
    mp_vec3 t = trs->translation;
    return (mp_affine){{{x.x, y.x, z.x, t.x}, {x.y, y.y, z.y, t.y}, {x.z, y.z, z.z, t.z}}};
}

mp_trs mp_trs_relative(const mp_trs *parent, const mp_trs *child)
{
    mp_quat a = {-parent->rotation.x, -parent->rotation.y, -parent->rotation.z, parent->rotation.w};
    mp_quat b = child->rotation;
    mp_quat product = {a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                       a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                       a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                       a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
    mp_vec3 offset = mp_vec3_subtract(child->translation, parent->translation);
    return (mp_trs){rotate(a, offset), product, child->scale};
}

mp_quat mp_quat_near(mp_quat rotation, mp_quat neighbour)
{
    mp_quat q = rotation;
    double dot = q.x * neighbour.x + q.y * neighbour.y + q.z * neighbour.z + q.w * neighbour.w;
    return dot < 0 ? (mp_quat){-q.x, -q.y, -q.z, -q.w} : q;
}
