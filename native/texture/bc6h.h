/* BC6H, unsigned: light of any brightness up to 65504, in 16 bytes for 4 x 4 texels. */
#ifndef MP_BC6H_H
#define MP_BC6H_H

#include <stddef.h>
#include <stdint.h>

/* Encodes rows of linear red, green and blue into as many bytes as mp_bc7_size gives. Partial
 * blocks repeat the edge. Values are clamped to what a block can hold, and NaN becomes 0.
 *
 * It uses the four modes that have one line of colours, which suit the gradients of a sky. */
void mp_bc6h_encode(uint8_t *blocks, const float *rgb, size_t width, size_t height);

#endif
