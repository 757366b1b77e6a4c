/* The geometry of items: cubes, free polygons and extruded sprites, in the space of box.h. */
#ifndef MP_ITEM_H
#define MP_ITEM_H

#include "player/box.h"

typedef struct {
    mp_box box;
    double growth; /* added on every side, to choose between cubes that coincide */
    mp_uv_rect rects[MP_SIDES];
    double uv_sizes[MP_SIDES][2];
    int32_t turns[MP_SIDES]; /* quarter turns of the picture, or negative for no face */
} mp_cube;

typedef struct {
    int32_t sides[MP_SIDES]; /* of each quad that was added */
    size_t count;
    bool one_sided; /* the backs of the faces would hide what should be seen */
} mp_cube_faces;

/* Adds a cube's quads. A flat cube keeps only its two large faces, moved slightly apart. */
mp_cube_faces mp_cube_add(mp_quads *quads, const mp_cube *cube, const mp_affine *to_blender);

typedef struct {
    const double *points; /* 3 a vertex */
    size_t vertex_count;
    const int32_t *corner_vertices;
    const double *uvs; /* 2 a corner */
    size_t corner_count;
    const int32_t *face_sizes;
    const double *uv_sizes; /* 2 a face */
    size_t face_count;
} mp_polygons;

/* Transforms polygons into arrays as long as the source's, and uncrosses their quads. Returns
 * MP_BAD_INDEX if the corners do not fit the points and the face sizes. */
mp_status mp_polygons_place(float *positions, int32_t *corner_vertices, float *uvs,
                            const mp_polygons *source, const mp_affine *to_blender);

typedef struct {
    const uint8_t *rgba; /* top row first, one frame after another */
    size_t width, height, frames;
    double lift; /* moves each face outward, above the layers below */
} mp_sprite;

/* Extrudes the texels that are not transparent: 16 wide and high and 1 thick, around (8, 8, 8).
 * It has every face that any frame needs, and its UVs span one frame.
 * Stops with MP_OUT_OF_RANGE beyond `max_quads`. */
mp_status mp_sprite_add(mp_quads *quads, const mp_sprite *sprite, const mp_affine *to_blender,
                        size_t max_quads);

#endif
