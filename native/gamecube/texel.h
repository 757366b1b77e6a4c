/* Converts between a texel and its code: the number that a format stores for it. */
#ifndef MP_GAMECUBE_TEXEL_H
#define MP_GAMECUBE_TEXEL_H

#include "gamecube/texture.h"

#include <string.h>

typedef struct {
    uint8_t r, g, b, a;
} mp_texel;

static inline mp_texel mp_texel_at(const uint8_t *rgba, size_t index)
{
    mp_texel texel;
    memcpy(&texel, rgba + 4 * index, sizeof texel);
    return texel;
}

/* Returns the texel at (x, y). Past the right or the bottom edge, it returns the texel on that
 * edge. */
static inline mp_texel mp_texel_clamped(const uint8_t *rgba, mp_extent size, size_t x, size_t y)
{
    size_t row = y < size.height ? y : size.height - 1;
    return mp_texel_at(rgba, row * size.width + (x < size.width ? x : size.width - 1));
}

/* These two convert a texel to its code and back, for the formats from I4 to RGBA8. The code of
 * RGBA8 is ARGB. */
uint32_t mp_texel_narrow(mp_gx_format format, mp_texel texel);
mp_texel mp_texel_widen(mp_gx_format format, uint32_t code);

#endif
