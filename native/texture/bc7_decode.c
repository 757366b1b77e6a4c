#include "texture/bc7.h"

#include <string.h>

#include "texture/bc7_format.h"

typedef struct {
    uint64_t low, high;
} bit_reader;

static bit_reader start_reading(const uint8_t *block)
{
    bit_reader reader = {0};
    for (int i = 0; i < 8; i++) {
        reader.low |= (uint64_t)block[i] << (8 * i);
        reader.high |= (uint64_t)block[8 + i] << (8 * i);
    }
    return reader;
}

/* Reads the next 0 to 8 bits. */
static int read_bits(bit_reader *reader, int count)
{
    int value = (int)(reader->low & ((1U << count) - 1));
    reader->low = reader->low >> count | reader->high << 1 << (63 - count);
    reader->high >>= count;
    return value;
}

/* Reads the endpoints. Subset s has endpoints 2s and 2s + 1. */
static void read_ends(int ends[6][4], bit_reader *reader, const bc7_mode *mode)
{
    for (int channel = 0; channel < 4; channel++) {
        for (int end = 0; end < 2 * mode->subsets; end++) {
            ends[end][channel] =
                read_bits(reader, channel == BC7_ALPHA ? mode->alpha_bits : mode->color_bits);
        }
    }
    int extra = mode->p_bits != BC7_P_NONE;
    int p_bit = 0;
    for (int end = 0; end < 2 * mode->subsets; end++) {
        if (mode->p_bits == BC7_P_PER_END || end % 2 == 0) {
            p_bit = read_bits(reader, extra);
        }
        for (int channel = 0; channel < 4; channel++) {
            int bits = channel == BC7_ALPHA ? mode->alpha_bits : mode->color_bits;
            int code = ends[end][channel] << extra | p_bit;
            ends[end][channel] = bits ? BC7_WIDEN(code, bits + extra) : 255;
        }
    }
}

/* Reads one set of indices, as 64ths of the way from one end to the other. */
static void read_weights(int weights[BC7_TEXELS], bit_reader *reader, int bits, unsigned anchors)
{
    int last = (1 << bits) - 1;
    for (int texel = 0; texel < BC7_TEXELS; texel++) {
        int index = read_bits(reader, bits - (int)(anchors >> texel & 1));
        weights[texel] = (64 * index + last / 2) / last;
    }
}

static void decode_block(uint8_t texels[BC7_TEXELS][4], const uint8_t *block)
{
    if (!block[0]) {
        memset(texels, 0, sizeof(uint8_t[BC7_TEXELS][4]));
        return;
    }
    int number = __builtin_ctz(block[0]);
    const bc7_mode *mode = &bc7_modes[number];
    bit_reader reader = start_reading(block);
    read_bits(&reader, number + 1);
    int partition = read_bits(&reader, mode->partition_bits);
    int rotation = read_bits(&reader, mode->rotation_bits);
    int selector = read_bits(&reader, mode->selector_bits);
    int ends[6][4] = {0};
    read_ends(ends, &reader, mode);

    unsigned anchors = 0;
    for (int subset = 0; subset < mode->subsets; subset++) {
        anchors |= 1U << bc7_anchor(mode->subsets, partition, subset);
    }
    int weights[2][BC7_TEXELS];
    const int *color_weights = weights[0], *alpha_weights = weights[0];
    read_weights(weights[0], &reader, mode->index_bits[0], anchors);
    if (mode->index_bits[1]) {
        read_weights(weights[1], &reader, mode->index_bits[1], anchors);
        color_weights = weights[selector];
        alpha_weights = weights[!selector];
    }

    int places[4] = {0, 1, 2, 3};
    if (rotation) {
        places[BC7_ALPHA] = rotation - 1;
        places[rotation - 1] = BC7_ALPHA;
    }
    uint32_t map = bc7_subset_map(mode->subsets, partition);
    for (int texel = 0; texel < BC7_TEXELS; texel++) {
        size_t subset = map >> (2 * texel) & 3;
        const int *from = ends[2 * subset], *to = ends[2 * subset + 1];
        for (int channel = 0; channel < 4; channel++) {
            int weight = (channel == BC7_ALPHA ? alpha_weights : color_weights)[texel];
            texels[texel][places[channel]] =
                (uint8_t)(((64 - weight) * from[channel] + weight * to[channel] + 32) >> 6);
        }
    }
}

void mp_bc7_decode(uint8_t *rgba, const uint8_t *blocks, size_t width, size_t height)
{
    for (size_t y = 0; width && y < height; y += 4) {
        for (size_t x = 0; x < width; x += 4, blocks += MP_BC7_BLOCK_BYTES) {
            uint8_t texels[BC7_TEXELS][4];
            decode_block(texels, blocks);
            size_t columns = width - x < 4 ? width - x : 4;
            for (size_t row = 0; row < 4 && y + row < height; row++) {
                memcpy(rgba + 4 * ((y + row) * width + x), texels + 4 * row, 4 * columns);
            }
        }
    }
}
