/* Texture atlases: packing tiles into one image, and moving faces onto it and off it again. */
#ifndef MP_ATLAS_H
#define MP_ATLAS_H

#include "base/buffer.h"
#include "base/mesh.h"

enum {
    MP_PIECE_SOURCES = 4 /* the old corners that a new corner is a mix of */
};

/* Places boxes on shelves, in their order, which should be tallest first. `sizes` has a width and
 * a height for each, from 1 to `width`, and `places` gets an x and a y. Returns the height used. */
int64_t mp_atlas_pack(int32_t *places, const int32_t *sizes, size_t count, int32_t width);

/* What a tile shows outside the UV square. */
typedef enum {
    MP_TILE_ABSENT, /* there is no tile, and the faces keep their UVs */
    MP_TILE_REPEATS,
    MP_TILE_EXTENDS,
    MP_TILE_PLAIN /* it has one colour, so its faces need no cuts */
} mp_tile_wrap;

/* Where a material slot's tile lies. It is all doubles, so that it can be a row of an array. */
typedef struct {
    double wrap;               /* an mp_tile_wrap */
    double to_tile[2][3];      /* from the mesh's UVs to the tile's */
    double origin[2], size[2]; /* in the atlas's UVs */
} mp_slot_tile;

/* Moves the first UV set into the atlas, writing 2 floats a corner. `tiles` has one entry for each
 * slot. Returns how many squares of UV space are covered by the faces that cover more than one.
 * Unless that is 0, those faces' UVs are wrong, and mp_atlas_cut is needed. */
double mp_atlas_uvs(float *uvs, const mp_mesh *mesh, const mp_slot_tile *tiles);

/* The faces of a mesh after cutting. Start from {0}, and free each buffer. */
typedef struct {
    mp_buffer faces;   /* uint32 a face: the one that it was cut from */
    mp_buffer sizes;   /* uint32 a face: its number of corners */
    mp_buffer sources; /* MP_PIECE_SOURCES uint32 a corner: old corners */
    mp_buffer weights; /* as many floats: the share of each */
    mp_buffer uvs;     /* 2 floats a corner, in the atlas */
} mp_pieces;

/* Cuts faces along the edges of their tiles, and keeps those whole that lie within one. Check the
 * result of mp_atlas_uvs first, to which the time and memory are proportional. */
mp_status mp_atlas_cut(mp_pieces *pieces, const mp_mesh *mesh, const mp_slot_tile *tiles);

/* A picture of which tile each texel of an atlas belongs to. Row 0 is at v = 0. */
typedef struct {
    const int32_t *tiles; /* an index into `boxes`; any other value means no tile */
    size_t width, height;
    const double *boxes; /* each tile's lowest u and v, then its width and height */
    size_t box_count;
} mp_tile_map;

/* Finds the tile that holds each face's UVs, or -1. `uvs` gets each corner's UV within that tile,
 * and for the other faces the UV that it has. */
void mp_atlas_find_tiles(int32_t *face_tiles, float *uvs, const mp_mesh *mesh,
                         const mp_tile_map *map);

#endif
