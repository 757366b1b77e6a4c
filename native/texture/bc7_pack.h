/* Writes the 128 bits of a block. */
#ifndef MP_BC7_PACK_H
#define MP_BC7_PACK_H

#include "texture/bc7_fit.h"

typedef struct {
    uint64_t low, high;
    int used;
} bit_writer;

/* Appends `count` bits. `value` must fit in them. */
INLINE void write_bits(bit_writer *writer, uint64_t value, int count)
{
    if (writer->used >= 64) {
        writer->high |= value << (writer->used - 64);
    } else {
        writer->low |= value << writer->used;
        if (writer->used + count > 64) {
            writer->high |= value >> (64 - writer->used);
        }
    }
    writer->used += count;
}

INLINE void store_block(uint8_t *out, const bit_writer *writer)
{
    uint64_t halves[2] = {writer->low, writer->high};
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    halves[0] = __builtin_bswap64(halves[0]);
    halves[1] = __builtin_bswap64(halves[1]);
#endif
    __builtin_memcpy(out, halves, sizeof halves);
}

/* Removes the top bit of an anchor's index, which is 0, and closes the gap. */
INLINE uint64_t drop_top_bit(uint64_t indices, int anchor, int bits)
{
    uint64_t below = ((uint64_t)1 << (anchor * bits + bits - 1)) - 1;
    return (indices & below) | (indices & ~below) >> 1;
}

INLINE void put_indices(bit_writer *writer, const fitted_subset *parts, int subsets, int partition,
                        int bits, int lane)
{
    uint64_t indices = 0;
    UNROLLED
    for (int subset = 0; subset < subsets; subset++) {
        indices |= parts[subset].indices[0][lane];
        indices |= (uint64_t)parts[subset].indices[1][lane] << (8 * bits);
    }
    /* From the last anchor down, so that the others stay where they are. */
    int last = bc7_anchor(subsets, partition, subsets - 1);
    if (subsets == 3) {
        int other = bc7_anchor(subsets, partition, 1);
        indices = drop_top_bit(indices, other > last ? other : last, bits);
        last = other > last ? last : other;
    }
    if (subsets > 1) {
        indices = drop_top_bit(indices, last, bits);
    }
    write_bits(writer, drop_top_bit(indices, 0, bits), BC7_TEXELS * bits - subsets);
}

/* Packs one block. `parts` are the subsets, or for modes 4 and 5 the colour and then the alpha.
 * `layout` is the partition or the rotation, whichever the mode has. */
INLINE void pack_block(uint8_t *out, int number, int layout, int selector,
                       const fitted_subset *parts, int lane)
{
    const bc7_mode *mode = &bc7_modes[number];
    bool split = mode->index_bits[1] != 0;
    int channels = mode->alpha_bits ? 4 : 3;
    bit_writer writer = {0};
    write_bits(&writer, 1U << number, number + 1);
    write_bits(&writer, (uint64_t)layout, mode->partition_bits + mode->rotation_bits);
    write_bits(&writer, (uint64_t)selector, mode->selector_bits);
    UNROLLED
    for (int c = 0; c < channels; c++) {
        bool apart = split && c == BC7_ALPHA;
        UNROLLED
        for (int end = 0; end < 2 * mode->subsets; end++) {
            int32_t code = parts[apart ? 1 : end / 2].ends[end % 2].codes[apart ? 0 : c][lane];
            write_bits(&writer, (uint32_t)code,
                       c == BC7_ALPHA ? mode->alpha_bits : mode->color_bits);
        }
    }
    UNROLLED
    for (int end = 0; end < 2 * mode->subsets; end++) {
        if (mode->p_bits == BC7_P_PER_END || (mode->p_bits == BC7_P_PER_SUBSET && end % 2 == 0)) {
            write_bits(&writer, (uint32_t)parts[end / 2].ends[end % 2].p_bit[lane], 1);
        }
    }
    put_indices(&writer, parts + selector, mode->subsets, layout, mode->index_bits[0], lane);
    if (split) {
        put_indices(&writer, parts + !selector, 1, 0, mode->index_bits[1], lane);
    }
    store_block(out, &writer);
}

/* Packs a block of one colour, which mode 5 holds exactly. A byte that a 7-bit endpoint misses by 1
 * is reached at index 1, a third of the way to the next endpoint. Red is the lowest byte of
 * `texel`. */
INLINE void pack_one_color(uint8_t *out, uint32_t texel)
{
    bit_writer writer = {0};
    write_bits(&writer, 1U << 5, 8);
    UNROLLED
    for (int c = 0; c < 3; c++) {
        uint32_t value = texel >> (8 * c) & 255, code = value >> 1;
        write_bits(&writer, code, 7);
        write_bits(&writer, code + value - BC7_WIDEN(code, 7), 7);
    }
    write_bits(&writer, texel >> 24, 8);
    write_bits(&writer, texel >> 24, 8);
    write_bits(&writer, drop_top_bit(0x55555555, 0, 2), 31);
    store_block(out, &writer);
}

#endif
