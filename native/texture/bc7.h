/* BC7: 4 x 4 texels in 16 bytes. Images are RGBA8, top row first; blocks follow in the same order.
 *
 * The encoder predicts a block's best modes from its statistics, and tries only those. Each vector
 * lane (base/lanes.h) works on a block of its own, so their number cannot change the result.
 *
 *   bc7_format.h    the modes and partitions
 *   bc7_line.h      the line through a set of colours
 *   bc7_predict.h   which modes are worth trying
 *   bc7_rank.h      which layouts the search for the best quality tries
 *   bc7_fit.h       endpoints and indices for one mode
 *   bc7_pack.h      those as 128 bits
 *   bc7_kernel.h    all of it over an image; compiled by bc7_encode.c and bc7_encode_avx2.c */
#ifndef MP_BC7_H
#define MP_BC7_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MP_BC7_BLOCK_BYTES 16

/* Returns how many blocks cover a side of this many texels. */
static inline size_t mp_bc7_blocks(size_t texels)
{
    return texels / 4 + (texels % 4 != 0);
}

static inline size_t mp_bc7_size(size_t width, size_t height)
{
    return mp_bc7_blocks(width) * mp_bc7_blocks(height) * MP_BC7_BLOCK_BYTES;
}

/* Encodes an image. `out` holds mp_bc7_size bytes. Partial blocks repeat the edge. Blocks of one
 * colour are exact, opaque blocks stay opaque, and cut-outs keep their outline. `best` searches
 * longer, and makes no block worse. `baseline` keeps to SSE2 or NEON, and gives the same bytes. */
void mp_bc7_encode(uint8_t *out, const uint8_t *rgba, size_t width, size_t height, bool best,
                   bool baseline);

/* Decodes an image. `rgba` holds 4 x width x height bytes, and `blocks` mp_bc7_size bytes of any
 * value. A block of the reserved mode gives transparent black, as in Direct3D. */
void mp_bc7_decode(uint8_t *rgba, const uint8_t *blocks, size_t width, size_t height);

#endif
