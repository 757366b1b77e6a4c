/* Images: from Blender's floats to bytes, and from bytes to files. */
#ifndef MP_TEXTURE_H
#define MP_TEXTURE_H

#include "base/buffer.h"

/* ---- Baking Blender's pixels ---- */

/* Pixels as Blender hands them over: RGBA floats, bottom row first. */
typedef struct {
    const float *texels;
    size_t width, height;
    bool srgb;          /* colour is sRGB-encoded in steps of 1/255, not linear */
    bool premultiplied; /* colour is multiplied by alpha */
} mp_pixels;

typedef enum { MP_RED, MP_GREEN, MP_BLUE, MP_ALPHA, MP_LUMINANCE } mp_channel;

/* One output channel: offset + factor x the linear value of a source channel. */
typedef struct {
    mp_channel channel;
    float factor, offset;
} mp_channel_recipe;

/* Writes RGBA8 with straight alpha, top row first; `out` holds 4 x width x height bytes. With
 * `srgb` the three colour channels are sRGB-encoded. Values are clamped, and NaN gives 0. */
void mp_pixels_bake(uint8_t *out, const mp_pixels *source, const mp_channel_recipe recipes[4],
                    bool srgb);

/* ---- Writing PNG ----
 *
 * Filter, compress the result with zlib, then wrap it. */

/* `out` holds height x (1 + 4 x width) bytes. */
void mp_png_filter(uint8_t *out, const uint8_t *rgba, size_t width, size_t height);

void mp_png_wrap(mp_buffer *out, uint32_t width, uint32_t height, mp_text compressed);

#endif
