/* Draws textured triangles into a picture, for avatars.
 *
 * Texels are not filtered. Edges, those between texels too, are smoothed by eight samples a pixel.
 * Each sample sorts its own translucent layers, so the order of the triangles matters only where
 * two are equally near: the later one is on top. Colours blend as they are stored, as in the game.
 * Only exactly rounded arithmetic is used, so every platform draws the same pixels. */
#ifndef MP_RASTER_H
#define MP_RASTER_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MP_RASTER_MAX_SIDE = 16384, /* of the picture */
    MP_RASTER_LAYERS = 16       /* translucent layers of one sample; farther ones are left out */
};

typedef struct {
    double x, y;     /* in pixels, from the picture's top left */
    double nearness; /* above 0, larger when nearer, and linear across the picture */
    double weight;   /* 1 / distance in a perspective view, otherwise 1 */
    double u, v;     /* 0 to 1, from the texture's top left; its border continues outside */
} mp_raster_corner;

typedef struct {
    const uint8_t *rgba; /* top row first */
    size_t width, height;
    uint8_t shows_from; /* a texel of less alpha is a hole */
    uint8_t solid_from; /* a texel of this much alpha hides what is behind it */
} mp_raster_texture;

typedef struct {
    const mp_raster_corner *corners; /* 3 a triangle; both of its sides are drawn */
    const int32_t *triangle_textures;
    const uint8_t *tints; /* 3 a triangle, by which its texels are multiplied; 255 keeps them */
    size_t triangle_count;
    const mp_raster_texture *textures;
    size_t texture_count;
    bool smooth; /* false takes every sample at its pixel's centre */
} mp_raster_scene;

/* Fills width x height x 4 bytes, top row first, with straight alpha on a clear background. It
 * skips a triangle that has no area or an absurd number. Returns MP_BAD_INDEX for a texture that
 * does not exist or has a wrong size. */
mp_status mp_raster_draw(uint8_t *rgba, size_t width, size_t height, const mp_raster_scene *scene);

#endif
