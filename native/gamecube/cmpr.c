/* Cuts an image into CMPR blocks. A block that was seen before, as is common in drawn art, is
 * copied. The others wait until there are enough of their kind to be fitted together. */
#include "base/lanes.h"
#include "gamecube/cmpr_fit.h"

_Static_assert(LANES == 4, "a vector for each row of a block");

enum { BLOCK_SIZE = 8, SEEN_BITS = 9, MAX_COPIES = 512 };
enum { MAX_STARK_COLORS = 7, STARK_DISTANCE = 48 };

typedef struct {
    uint32_t texels[16];
    const uint8_t *out;
} seen_block;

typedef struct {
    int threshold;
    mp_cmpr_block waiting[MP_CMPR_KINDS][MP_CMPR_BATCH];
    int waiting_counts[MP_CMPR_KINDS];
    seen_block seen[1 << SEEN_BITS];
    struct {
        uint8_t *to;
        const uint8_t *from;
    } copies[MAX_COPIES];
    int copy_count;
} encoder;

static void read_block(uint32_t texels[16], const uint8_t *rgba, mp_extent size, size_t left,
                       size_t top)
{
    if (left + 4 <= size.width && top + 4 <= size.height) {
        for (size_t row = 0; row < 4; row++) {
            memcpy(texels + 4 * row, rgba + 4 * ((top + row) * size.width + left), 16);
        }
        return;
    }
    for (size_t i = 0; i < 16; i++) {
        mp_texel texel = mp_texel_clamped(rgba, size, left + i % 4, top + i / 4);
        memcpy(texels + i, &texel, sizeof texel);
    }
}

static mp_cmpr_block distinct_colors(const uint32_t texels[16], int threshold)
{
    mp_cmpr_block block = {0};
    for (size_t i = 0; i < 16; i++) {
        block.hidden |= (uint16_t)((mp_texel_at((const uint8_t *)texels, i).a < threshold) << i);
    }
    /* A block with nothing visible keeps its colours: filtering shows them at its rim. */
    int skipped = block.hidden == UINT16_MAX ? 0 : block.hidden;
    ints rows[4], slots[4] = {0};
    memcpy(rows, texels, sizeof rows);
    /* A colour at a time: a search for each texel would branch unpredictably. */
    for (int left = UINT16_MAX & ~skipped; left; block.count++) {
        uint32_t color = texels[__builtin_ctz((unsigned)left)];
        ints bits = {0}, weight = {0};
        for (int row = 0; row < 4; row++) {
            masks is_same = rows[row] == (int32_t)color;
            bits |= is_same & (ints){1, 2, 4, 8} << 4 * row;
            slots[row] |= is_same & block.count;
            weight -= is_same;
        }
        left &= ~(bits[0] | bits[1] | bits[2] | bits[3]);
        block.weights[block.count] = (uint8_t)(weight[0] + weight[1] + weight[2] + weight[3]);
        memcpy(&block.colors[block.count], &color, sizeof color);
    }
    for (int i = 0; i < 16; i++) {
        block.slots[i] = (uint8_t)slots[i / 4][i % 4];
    }
    return block;
}

static bool is_stark(const mp_cmpr_block *block)
{
    mp_texel first = block->colors[0];
    for (int i = 1; i < block->count; i++) {
        mp_texel other = block->colors[i];
        int r = other.r - first.r, g = other.g - first.g, b = other.b - first.b;
        if (r * r + g * g + b * b >= STARK_DISTANCE * STARK_DISTANCE) {
            return true;
        }
    }
    return false;
}

static mp_cmpr_kind kind_of(const mp_cmpr_block *block)
{
    if (block->count <= MAX_STARK_COLORS && is_stark(block)) {
        return MP_CMPR_HIGH_CONTRAST;
    }
    if (block->count <= 2) {
        return MP_CMPR_PLAIN;
    }
    return block->count <= 4 ? MP_CMPR_FEW : MP_CMPR_MANY;
}

/* Fits the waiting blocks, in batches filled up with repeats, and then makes the copies. */
static void flush(encoder *e)
{
    for (mp_cmpr_kind kind = MP_CMPR_PLAIN; kind < MP_CMPR_KINDS; kind++) {
        if (e->waiting_counts[kind]) {
            for (int i = e->waiting_counts[kind]; i < MP_CMPR_BATCH; i++) {
                e->waiting[kind][i] = e->waiting[kind][0];
            }
            mp_cmpr_fit(e->waiting[kind], kind);
            e->waiting_counts[kind] = 0;
        }
    }
    for (int i = 0; i < e->copy_count; i++) {
        memcpy(e->copies[i].to, e->copies[i].from, BLOCK_SIZE);
    }
    e->copy_count = 0;
}

static size_t hash(const uint32_t texels[16])
{
    uint64_t mixed = 0;
    for (int i = 0; i < 16; i += 2) {
        mixed = (mixed + (texels[i] | (uint64_t)texels[i + 1] << 32)) * 0x9E3779B97F4A7C15U;
    }
    return (size_t)(mixed >> (64 - SEEN_BITS));
}

static void add_block(encoder *e, uint8_t *out, const uint32_t texels[16])
{
    seen_block *seen = &e->seen[hash(texels)];
    if (seen->out && memcmp(seen->texels, texels, sizeof seen->texels) == 0) {
        e->copies[e->copy_count].to = out;
        e->copies[e->copy_count++].from = seen->out;
        if (e->copy_count == MAX_COPIES) {
            flush(e);
        }
        return;
    }
    memcpy(seen->texels, texels, sizeof seen->texels);
    seen->out = out;
    mp_cmpr_block block = distinct_colors(texels, e->threshold);
    block.out = out;
    mp_cmpr_kind kind = kind_of(&block);
    e->waiting[kind][e->waiting_counts[kind]++] = block;
    if (e->waiting_counts[kind] == MP_CMPR_BATCH) {
        mp_cmpr_fit(e->waiting[kind], kind);
        e->waiting_counts[kind] = 0;
    }
}

void mp_gx_encode_cmpr(uint8_t *out, const uint8_t *rgba, mp_extent size, int threshold)
{
    encoder e = {.threshold = threshold};
    for (size_t top = 0; top < size.height; top += 8) {
        for (size_t left = 0; left < size.width; left += 8) {
            for (size_t i = 0; i < 4; i++, out += BLOCK_SIZE) {
                uint32_t texels[16];
                read_block(texels, rgba, size, left + i % 2 * 4, top + i / 2 * 4);
                add_block(&e, out, texels);
            }
        }
    }
    flush(&e);
}
