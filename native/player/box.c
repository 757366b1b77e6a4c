#include "player/box.h"

enum { X = 4, Y = 2, Z = 1 }; /* set where a corner is at `to` */

static const int side_corners[MP_SIDES][4] = {
    [MP_NORTH] = {X | Y, Y, 0, X},          [MP_EAST] = {X | Y | Z, X | Y, X, X | Z},
    [MP_WEST] = {Y, Y | Z, Z, 0},           [MP_SOUTH] = {Y | Z, X | Y | Z, X | Z, Z},
    [MP_UP] = {Y, X | Y, X | Y | Z, Y | Z}, [MP_DOWN] = {Z, X | Z, X, 0},
};

mp_box mp_box_inflated(mp_box box, double amount)
{
    mp_vec3 step = {amount, amount, amount};
    return (mp_box){mp_vec3_subtract(box.from, step), mp_vec3_add(box.to, step)};
}

mp_quad mp_box_side(mp_box box, mp_side side, mp_uv_rect rect)
{
    mp_quad quad = {
        .uvs = {{rect.u1, rect.v1}, {rect.u2, rect.v1}, {rect.u2, rect.v2}, {rect.u1, rect.v2}}};
    for (int i = 0; i < 4; i++) {
        int corner = side_corners[side][i];
        quad.points[i] =
            (mp_vec3){corner & X ? box.to.x : box.from.x, corner & Y ? box.to.y : box.from.y,
                      corner & Z ? box.to.z : box.from.z};
    }
    return quad;
}

mp_uv_rect mp_box_uv(mp_side side, mp_vec3 size, double u, double v, bool mirrored)
{
    double w = size.x;
    double h = size.y;
    double d = size.z;
    const mp_uv_rect rects[MP_SIDES] = {
        [MP_NORTH] = {d, d, d + w, d + h},
        [MP_EAST] = {0, d, d, d + h},
        [MP_WEST] = {d + w, d, 2 * d + w, d + h},
        [MP_SOUTH] = {2 * d + w, d, 2 * (d + w), d + h},
        [MP_UP] = {d + w, d, d, 0},
        [MP_DOWN] = {d + 2 * w, 0, d + w, d},
    };
    if (mirrored && (side == MP_EAST || side == MP_WEST)) {
        side = side == MP_EAST ? MP_WEST : MP_EAST;
    }
    mp_uv_rect r = rects[side];
    return (mp_uv_rect){u + (mirrored ? r.u2 : r.u1), v + r.v1, u + (mirrored ? r.u1 : r.u2),
                        v + r.v2};
}

void mp_quads_add(mp_quads *quads, const mp_quad *quad, const mp_affine *to_blender,
                  const double uv_size[2])
{
    static const int outward[4] = {0, 3, 2, 1};
    for (int i = 0; i < 4; i++) {
        uint32_t row[3];
        mp_row_from_vec3(row, mp_affine_point(to_blender, quad->points[outward[i]]));
        uint32_t vertex = mp_weld(&quads->positions, row, 3);
        const double *uv = quad->uvs[outward[i]];
        const float scaled[2] = {(float)(uv[0] / uv_size[0]), (float)(1 - uv[1] / uv_size[1])};
        mp_buffer_append(&quads->corners, &vertex, sizeof vertex);
        mp_buffer_append(&quads->uvs, scaled, sizeof scaled);
    }
}

mp_status mp_quads_status(const mp_quads *quads)
{
    bool failed =
        quads->positions.out_of_memory || quads->corners.out_of_memory || quads->uvs.out_of_memory;
    return failed ? MP_OUT_OF_MEMORY : MP_OK;
}

void mp_quads_free(mp_quads *quads)
{
    mp_welder_free(&quads->positions);
    mp_buffer_free(&quads->corners);
    mp_buffer_free(&quads->uvs);
}
