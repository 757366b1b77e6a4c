/* BC4 and BC5: 4 x 4 texels in 8 bytes for each channel. BC4 holds red, and BC5 red and green. */
#ifndef MP_BC4_H
#define MP_BC4_H

#include "texture/bc7.h"

#define MP_BC4_BLOCK_BYTES 8

/* `channels` is 1 for BC4, and 2 for BC5. */
static inline size_t mp_bc4_size(size_t width, size_t height, size_t channels)
{
    return mp_bc7_blocks(width) * mp_bc7_blocks(height) * channels * MP_BC4_BLOCK_BYTES;
}

/* Encodes an RGBA8 image: its red for 1 channel, and for 2 the x and y of its normals at length 1,
 * from which z follows. `out` holds mp_bc4_size bytes. Partial blocks repeat the edge. Blocks of
 * one or two values are exact. */
void mp_bc4_encode(uint8_t *out, const uint8_t *rgba, size_t width, size_t height, size_t channels);

#endif
