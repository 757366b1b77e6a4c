/* A matrix is rotation x shear x scale. Gram-Schmidt gives the rotation, and what is left is upper
 * triangular: its diagonal is the scale. */
#include "scene/pack_keys.h"

#include <string.h>

#define NOISE 1e-6 /* of Blender's float32 matrices */

typedef struct {
    mp_vec3 axes[3];
    int mirrored_axis; /* the one whose scale is negative, or -1 */
    mp_quat rotation;
} orientation;

/* Returns v's direction at a right angle to `axis`, or `fallback` if it has none. */
static mp_vec3 across(mp_vec3 v, mp_vec3 axis, mp_vec3 fallback)
{
    mp_vec3 rest = mp_vec3_reject(v, axis);
    bool is_clear = mp_vec3_length(rest) > 1e-9 * mp_vec3_length(v);
    return is_clear ? mp_vec3_unit(rest, fallback) : fallback;
}

/* An axis that is scaled to nothing follows from the others, or stays as it was before. */
static void find_axes(mp_vec3 *axes, const mp_vec3 *columns, const mp_vec3 *before)
{
    mp_vec3 other = mp_vec3_unit(columns[1], mp_vec3_unit(columns[2], before[1]));
    mp_vec3 x = across(before[0], other, mp_vec3_perpendicular(other));
    x = mp_vec3_unit(columns[0], mp_vec3_unit(mp_vec3_cross(columns[1], columns[2]), x));
    mp_vec3 y = across(before[1], x, mp_vec3_perpendicular(x));
    y = across(columns[1], x, across(mp_vec3_cross(columns[2], x), x, y));
    axes[0] = x;
    axes[1] = y;
    axes[2] = mp_vec3_cross(x, y);
}

static int most_reversed(const mp_vec3 *axes, const mp_vec3 *before)
{
    int found = 0;
    for (int i = 1; i < 3; i++) {
        if (mp_vec3_dot(axes[i], before[i]) < mp_vec3_dot(axes[found], before[found])) {
            found = i;
        }
    }
    return found;
}

static orientation orient(const mp_vec3 *columns, const orientation *before)
{
    orientation now = {.mirrored_axis = -1};
    find_axes(now.axes, columns, before->axes);
    if (mp_vec3_dot(now.axes[2], columns[2]) < 0) {
        now.axes[2] = mp_vec3_scale(now.axes[2], -1);
        int axis = before->mirrored_axis;
        now.mirrored_axis = axis = axis < 0 ? most_reversed(now.axes, before->axes) : axis;
        now.axes[axis] = mp_vec3_scale(now.axes[axis], -1);
    }
    const mp_vec3 *a = now.axes;
    mp_affine turn = {
        {{a[0].x, a[1].x, a[2].x}, {a[0].y, a[1].y, a[2].y}, {a[0].z, a[1].z, a[2].z}}};
    now.rotation = mp_quat_near(mp_trs_from_affine(&turn).rotation, before->rotation);
    return now;
}

static double snapped(double value, double usual)
{
    return fabs(value - usual) < NOISE ? usual : value;
}

static void find_stretch(double *scale, double *shear, const mp_vec3 *columns, const mp_vec3 *axes)
{
    for (int i = 0; i < 3; i++) {
        /* A column that lies along the others keeps a sliver of scale, to carry its shear. */
        double least = NOISE * mp_vec3_length(columns[i]);
        double own = mp_vec3_dot(axes[i], columns[i]);
        own = fabs(own) < least ? least : own;
        for (int j = 0; j < i; j++) {
            shear[i + j - 1] = own == 0 ? 0 : snapped(mp_vec3_dot(axes[j], columns[i]) / own, 0);
        }
        scale[i] = snapped(own, 1);
    }
}

void mp_split_matrices(const mp_split_transforms *out, const double *matrices, size_t count)
{
    orientation state = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, -1, {0, 0, 0, 1}};
    for (size_t i = 0; i < count; i++) {
        mp_affine map;
        memcpy(&map, matrices + 16 * i, sizeof map);
        mp_vec3 columns[3];
        for (int axis = 0; axis < 3; axis++) {
            columns[axis] = mp_affine_column(&map, axis);
            out->translations[3 * i + (size_t)axis] = map.m[axis][3];
        }
        state = orient(columns, &state);
        memcpy(out->rotations + 4 * i, &state.rotation, sizeof state.rotation);
        find_stretch(out->scales + 3 * i, out->shears + 3 * i, columns, state.axes);
    }
}
