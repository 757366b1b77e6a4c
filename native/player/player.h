/* The boxes of a player: plain, cut so that they can bend, or with a column for each texel. */
#ifndef MP_PLAYER_H
#define MP_PLAYER_H

#include "player/box.h"

typedef struct {
    mp_box box; /* before inflation; its size in whole pixels gives the UVs */
    double inflation;
    double u, v; /* where its unfolded faces start in the skin */
    bool mirrored;
    double uv_size[2];
    mp_affine to_blender;
} mp_skin_box;

/* Adds a box. So that it can bend, its four upright sides get a row of quads for each pixel within
 * `bend_reach` of its middle. */
void mp_skin_add_box(mp_quads *quads, const mp_skin_box *box, int bend_reach);

typedef struct {
    const uint8_t *rgba; /* top row first */
    size_t width, height;
    uint8_t min_alpha; /* a texel with less is a hole */
} mp_skin_texels;

/* Adds a column for each visible texel, from the box inflated by `inner` out to the box's own
 * inflation. A column has walls only towards holes, and is mitred at the box's edges. */
void mp_skin_add_columns(mp_quads *quads, const mp_skin_box *box, double inner,
                         const mp_skin_texels *skin);

#endif
