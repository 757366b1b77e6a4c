/* Encodes an image in batches of blocks. Neighbours seldom want the same mode, so blocks wait in a
 * queue for each, and every lane has useful work when a queue is run. */
#ifndef MP_BC7_KERNEL_H
#define MP_BC7_KERNEL_H

#include <string.h>

#include "texture/bc7.h"
#include "texture/bc7_pack.h"
#include "texture/bc7_predict.h"
#include "texture/bc7_rank.h"

#define BATCH 256       /* blocks; their texels stay in the first-level cache */
#define TRY_WITHIN 1.5F /* times the least estimate */

typedef struct {
    int count;
    uint8_t blocks[BATCH];
    uint8_t layouts[BATCH]; /* partitions or rotations */
} queue;

typedef struct {
    uint8_t *out;
    uint32_t texels[BATCH][BC7_TEXELS]; /* red is the lowest byte */
    float errors[BATCH];                /* of what `out` holds so far */
    bool refines;
} batch;

/* Adds the block to the queue if it is wanted. It avoids a branch, which could not be predicted. No
 * queue is offered a block twice. */
INLINE void enqueue_if(queue *waiting, bool wanted, int block, int layout)
{
    waiting->blocks[waiting->count] = (uint8_t)block;
    waiting->layouts[waiting->count] = (uint8_t)layout;
    waiting->count += wanted;
}

INLINE void read_block(uint32_t texels[BC7_TEXELS], const uint8_t *rgba, size_t width,
                       size_t height, size_t x, size_t y)
{
    for (size_t row = 0; row < 4; row++) {
        const uint8_t *source = rgba + 4 * width * (y + row < height ? y + row : height - 1);
        if (x + 4 <= width) {
            memcpy(texels + 4 * row, source + 4 * x, 16);
            continue;
        }
        for (size_t column = 0; column < 4; column++) {
            size_t inside = x + column < width ? x + column : width - 1;
            memcpy(texels + 4 * row + column, source + 4 * inside, 4);
        }
    }
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    for (int texel = 0; texel < BC7_TEXELS; texel++) {
        texels[texel] = __builtin_bswap32(texels[texel]);
    }
#endif
}

/* Loads a queue's blocks from `first` on, and returns how many. Spare lanes repeat the last. */
static int load_lanes(plane planes[4], ints *layouts, const batch *work, const queue *waiting,
                      int first)
{
    int count = waiting->count - first < LANES ? waiting->count - first : LANES;
    const uint32_t *sources[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        int entry = first + (lane < count ? lane : count - 1);
        sources[lane] = work->texels[waiting->blocks[entry]];
        (*layouts)[lane] = waiting->layouts[entry];
    }
    for (int texel = 0; texel < BC7_TEXELS; texel++) {
        words packed = {0};
        UNROLLED
        for (int lane = 0; lane < LANES; lane++) {
            packed[lane] = sources[lane][texel];
        }
        UNROLLED
        for (int c = 0; c < 4; c++) {
            planes[c].at[texel] = to_floats((ints)(packed >> (8 * c) & 255));
        }
    }
    return count;
}

INLINE void choose_modes(queue queues[CANDIDATES], const batch *work, const queue *waiting,
                         int channels)
{
    for (int choice = 0; choice < CANDIDATES; choice++) {
        queues[choice].count = 0;
    }
    for (int first = 0; first < waiting->count; first += LANES) {
        plane planes[4];
        ints layouts;
        prediction guess;
        int count = load_lanes(planes, &layouts, work, waiting, first);
        predict(&guess, planes, channels);
        floats limit = least_error(&guess) * TRY_WITHIN;
        for (int choice = 0; choice < CANDIDATES; choice++) {
            masks wanted = guess.errors[choice] <= limit;
            if (!any(wanted)) {
                continue;
            }
            layouts = choice == MODE_6   ? (ints){0}
                      : choice == MODE_2 ? guess.thirds
                      : choice >= MODE_5 ? guess.rotations
                                         : guess.halves;
            for (int lane = 0; lane < count; lane++) {
                enqueue_if(&queues[choice], wanted[lane], waiting->blocks[first + lane],
                           layouts[lane]);
            }
        }
    }
}

/* Fits one mode. Fills `parts` as pack_block takes them, and returns the error. */
INLINE floats fit_mode(fitted_subset parts[3], plane planes[4], ints layouts, int number,
                       int selector, int channels, bool refines)
{
    const bc7_mode *mode = &bc7_modes[number];
    precision format = {channels,
                        mode->color_bits,
                        mode->p_bits,
                        mode->index_bits[selector],
                        number == 6 && channels == 3,
                        refines};
    ints anchors = {0};
    floats spare[2] = {0};
    if (number == 6) { /* it has no layout, so those bits choose where the fit starts */
        spare[0] = to_floats(layouts & 1);
        spare[1] = to_floats(layouts >> 1);
    }
    if (mode->rotation_bits) {
        precision alpha = {1,     mode->alpha_bits, BC7_P_NONE, mode->index_bits[!selector],
                           false, refines};
        masks is_translucent = {0};
        for (int texel = 0; texel < BC7_TEXELS; texel++) {
            is_translucent |= planes[BC7_ALPHA].at[texel] < 255;
        }
        rotate(planes, planes, layouts);
        fit_subset(&parts[0], planes, NULL, anchors, spare, format);
        fit_subset(&parts[1], planes + BC7_ALPHA, NULL, anchors, spare, alpha);
        /* Alpha that is rotated shares the colour's indices, and misses by no more than they do. */
        masks may_miss =
            is_translucent & (layouts != 0) & (parts[0].error > MAX_ALPHA_MISS * MAX_ALPHA_MISS);
        return pick(may_miss, splat(UNFIT), parts[0].error + parts[1].error);
    }
    if (mode->subsets == 1) {
        fit_subset(&parts[0], planes, NULL, anchors, spare, format);
        if (format.odd_ends) {
            parts[0].ends[0].codes[BC7_ALPHA] = parts[0].ends[1].codes[BC7_ALPHA] = (ints){0} + 127;
        }
        return parts[0].error;
    }
    membership subsets[3];
    find_members(subsets, mode->subsets, layouts);
    floats error = {0};
    for (int subset = 0; subset < mode->subsets; subset++) {
        for (int lane = 0; lane < LANES; lane++) {
            anchors[lane] = bc7_anchor(mode->subsets, layouts[lane], subset);
        }
        fit_subset(&parts[subset], planes, &subsets[subset], anchors, spare, format);
        error += parts[subset].error;
    }
    return error;
}

/* Encodes a queue's blocks in one mode, and keeps those that beat the modes tried before.
 * `channels` is how many share the colour's indices. */
INLINE void try_mode(batch *work, const queue *waiting, int number, int selector, int channels)
{
    for (int first = 0; first < waiting->count; first += LANES) {
        plane planes[4];
        ints layouts;
        fitted_subset parts[3];
        int count = load_lanes(planes, &layouts, work, waiting, first);
        floats errors = fit_mode(parts, planes, layouts, number, selector, channels, work->refines);
        for (int lane = 0; lane < count; lane++) {
            size_t block = waiting->blocks[first + lane];
            if (errors[lane] < work->errors[block]) {
                work->errors[block] = errors[lane];
                pack_block(work->out + block * MP_BC7_BLOCK_BYTES, number,
                           number == 6 ? 0 : layouts[lane], selector, parts, lane);
            }
        }
    }
}

static void try_split_modes(batch *work, const queue queues[CANDIDATES])
{
    try_mode(work, &queues[MODE_5], 5, 0, 3);
    try_mode(work, &queues[MODE_4_FINE_ALPHA], 4, 0, 3);
    try_mode(work, &queues[MODE_4_FINE_COLOR], 4, 1, 3);
}

static void try_opaque_modes(batch *work, const queue queues[CANDIDATES])
{
    try_mode(work, &queues[MODE_6], 6, 0, 3);
    try_mode(work, &queues[MODE_1], 1, 0, 3);
    try_mode(work, &queues[MODE_3], 3, 0, 3);
    try_mode(work, &queues[MODE_2], 2, 0, 3);
    try_mode(work, &queues[MODE_0], 0, 0, 3);
    try_split_modes(work, queues);
}

static void try_translucent_modes(batch *work, const queue queues[CANDIDATES])
{
    try_mode(work, &queues[MODE_6], 6, 0, 4);
    try_mode(work, &queues[MODE_7], 7, 0, 4);
    try_split_modes(work, queues);
}

static void encode_opaque(batch *work, const queue *waiting)
{
    queue queues[CANDIDATES];
    choose_modes(queues, work, waiting, 3);
    try_opaque_modes(work, queues);
}

static void encode_translucent(batch *work, const queue *waiting)
{
    queue queues[CANDIDATES];
    choose_modes(queues, work, waiting, 4);
    try_translucent_modes(work, queues);

    /* Blocks whose every candidate missed alpha too far get modes that never refuse. */
    for (int choice = MODE_5; choice <= MODE_4_FINE_COLOR; choice++) {
        queues[choice].count = 0;
        for (int entry = 0; entry < waiting->count; entry++) {
            int block = waiting->blocks[entry];
            enqueue_if(&queues[choice], work->errors[block] == UNFIT, block, 0);
        }
    }
    try_split_modes(work, queues);
}

/* For each entry of a queue, the entries of its rankings. */
typedef float shortlist[CANDIDATES][RANKS];

INLINE void make_shortlists(shortlist *lists, const batch *work, const queue *waiting, int channels)
{
    for (int first = 0; first < waiting->count; first += LANES) {
        plane planes[4];
        ints unused;
        floats errors = {0};
        ranking ranks[CANDIDATES];
        int count = load_lanes(planes, &unused, work, waiting, first);
        for (int lane = 0; lane < count; lane++) {
            errors[lane] = work->errors[waiting->blocks[first + lane]];
        }
        rank_layouts(ranks, planes, channels, errors);
        for (int lane = 0; lane < count; lane++) {
            for (int choice = 0; choice < CANDIDATES; choice++) {
                for (int rank = 0; rank < RANKS; rank++) {
                    lists[first + lane][choice][rank] = ranks[choice].entries[rank][lane];
                }
            }
        }
    }
}

/* Improves encoded blocks by trying each mode's best layouts, for as long as they may win. */
static void search(batch *work, const queue *waiting, bool is_opaque)
{
    shortlist lists[BATCH];
    if (is_opaque) {
        make_shortlists(lists, work, waiting, 3);
    } else {
        make_shortlists(lists, work, waiting, 4);
    }
    for (int rank = 0; rank < RANKS; rank++) {
        queue queues[CANDIDATES] = {0};
        for (int entry = 0; entry < waiting->count; entry++) {
            int block = waiting->blocks[entry];
            for (int choice = 0; choice < CANDIDATES; choice++) {
                float listed = lists[entry][choice][rank];
                enqueue_if(&queues[choice], may_beat(listed, choice, rank, work->errors[block]),
                           block, layout_of(listed));
            }
        }
        (is_opaque ? try_opaque_modes : try_translucent_modes)(work, queues);
    }
}

static void encode_batch(batch *work, int count, bool best)
{
    queue opaque = {0}, translucent = {0};
    for (int block = 0; block < count; block++) {
        const uint32_t *texels = work->texels[block];
        uint32_t in_all = UINT32_MAX, in_any = 0;
        for (int texel = 0; texel < BC7_TEXELS; texel++) {
            in_all &= texels[texel];
            in_any |= texels[texel];
        }
        if (in_all == in_any) {
            pack_one_color(work->out + (size_t)block * MP_BC7_BLOCK_BYTES, in_all);
        } else {
            work->errors[block] = UNFIT;
            enqueue_if(in_all >> 24 == 255 ? &opaque : &translucent, true, block, 0);
        }
    }
    work->refines = false;
    encode_opaque(work, &opaque);
    encode_translucent(work, &translucent);
    if (best) {
        work->refines = true;
        search(work, &opaque, true);
        search(work, &translucent, false);
    }
}

static void encode_image(uint8_t *out, const uint8_t *rgba, size_t width, size_t height, bool best)
{
    batch work;
    work.out = out;
    int count = 0;
    for (size_t y = 0; width && y < height; y += 4) {
        for (size_t x = 0; x < width; x += 4) {
            read_block(work.texels[count++], rgba, width, height, x, y);
            if (count == BATCH) {
                encode_batch(&work, count, best);
                work.out += (size_t)BATCH * MP_BC7_BLOCK_BYTES;
                count = 0;
            }
        }
    }
    encode_batch(&work, count, best);
}

/* encode_image as bc7_encode_avx2.c compiles it. */
void mp_bc7_encode_avx2(uint8_t *out, const uint8_t *rgba, size_t width, size_t height, bool best);

#endif
