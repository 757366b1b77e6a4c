#include "player/item.h"

static const double flat_below = 1e-6;
static const double flat_half_thickness = 0.005;
static const double lining_depth = 0.004; /* models line a cube with its own reverse */

static const int side_axes[MP_SIDES] = {
    [MP_EAST] = 0, [MP_WEST] = 0, [MP_UP] = 1, [MP_DOWN] = 1, [MP_NORTH] = 2, [MP_SOUTH] = 2,
};

/* Returns how far each end of an axis moves outward. Shrinking never passes the middle. */
static double spread(double extent, double growth, bool inward)
{
    if (fabs(extent) < flat_below) {
        /* Mirrored faces look the other way, and must still move to where they look. */
        return fmax(flat_half_thickness + growth, flat_half_thickness / 2) * (inward ? -1 : 1);
    }
    return fmax(growth - inward * lining_depth, -fabs(extent) / 4) * (extent < 0 ? -1 : 1);
}

static mp_quad turned(mp_quad quad, int turns)
{
    mp_quad result = quad;
    for (int i = 0; i < 4; i++) {
        memcpy(result.uvs[(i + turns) % 4], quad.uvs[i], sizeof quad.uvs[i]);
    }
    return result;
}

mp_cube_faces mp_cube_add(mp_quads *quads, const mp_cube *cube, const mp_affine *to_blender)
{
    mp_vec3 size = mp_vec3_subtract(cube->box.to, cube->box.from);
    const double extents[3] = {size.x, size.y, size.z};
    bool flat[3];
    bool inward = false;
    for (int axis = 0; axis < 3; axis++) {
        flat[axis] = fabs(extents[axis]) < flat_below;
        inward = inward != (extents[axis] <= -flat_below);
    }
    mp_vec3 step = {spread(size.x, cube->growth, inward), spread(size.y, cube->growth, inward),
                    spread(size.z, cube->growth, inward)};
    mp_box box = {mp_vec3_subtract(cube->box.from, step), mp_vec3_add(cube->box.to, step)};

    mp_cube_faces faces = {0};
    for (int side = 0; side < MP_SIDES; side++) {
        int axis = side_axes[side];
        if (cube->turns[side] < 0 || flat[(axis + 1) % 3] || flat[(axis + 2) % 3]) {
            continue;
        }
        mp_quad quad =
            turned(mp_box_side(box, (mp_side)side, cube->rects[side]), cube->turns[side] % 4);
        mp_quads_add(quads, &quad, to_blender, cube->uv_sizes[side]);
        faces.sides[faces.count++] = side;
    }
    faces.one_sided = flat[0] || flat[1] || flat[2] ? faces.count == 2 : inward;
    return faces;
}
