/* Boxes as Minecraft and Blockbench texture them, and the quads that blocky models are made of.
 * Lengths are in pixels, with Y up and the front to -Z. A UV is in pixels from the top left. */
#ifndef MP_BOX_H
#define MP_BOX_H

#include "base/buffer.h"
#include "base/vector.h"
#include "base/weld.h"

typedef enum { MP_NORTH, MP_EAST, MP_WEST, MP_SOUTH, MP_UP, MP_DOWN, MP_SIDES } mp_side;

typedef struct {
    mp_vec3 from, to; /* reversed on an axis, they turn the box inside out */
} mp_box;

/* From the top left of a side to its bottom right. A reversed pair mirrors. */
typedef struct {
    double u1, v1, u2, v2;
} mp_uv_rect;

/* Top left, top right, bottom right, bottom left, as seen from outside. */
typedef struct {
    mp_vec3 points[4];
    double uvs[4][2];
} mp_quad;

mp_box mp_box_inflated(mp_box box, double amount);

mp_quad mp_box_side(mp_box box, mp_side side, mp_uv_rect rect);

/* Returns the UV rectangle of one side of a box, whose unfolded faces start at (u, v). */
mp_uv_rect mp_box_uv(mp_side side, mp_vec3 size, double u, double v, bool mirrored);

/* Collects quads as a mesh with shared vertices. Start from {0}, and check the status at the end.
 */
typedef struct {
    mp_welder positions; /* 3 floats a row */
    mp_buffer corners;   /* int32, 4 a face */
    mp_buffer uvs;       /* 2 floats a corner, as Blender has them */
} mp_quads;

/* Adds a quad, counter-clockwise from outside. It transforms the points by `to_blender`, and
 * divides the UVs by `uv_size`. */
void mp_quads_add(mp_quads *quads, const mp_quad *quad, const mp_affine *to_blender,
                  const double uv_size[2]);

mp_status mp_quads_status(const mp_quads *quads);
void mp_quads_free(mp_quads *quads);

#endif
