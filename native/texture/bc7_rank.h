/* Ranks each mode's partitions or rotations by how near the colours lie to the subsets' lines. */
#ifndef MP_BC7_RANK_H
#define MP_BC7_RANK_H

#include "texture/bc7_predict.h"

#define RANKS 4 /* layouts that are kept for each mode; as many as there are rotations */

/* The best layouts, in order. An entry is 1 + the residual, with the layout in its lowest bits. */
typedef struct {
    floats entries[RANKS];
} ranking;

/* The error that a mode's few bits add to the residual, even with luck. */
static const float least_rounding[CANDIDATES] = {
    [MODE_1] = 8,
    [MODE_3] = 3,
    [MODE_7] = 8,
    [MODE_2] = 40,
    [MODE_0] = 80,
    [MODE_5] = 8,
    [MODE_4_FINE_ALPHA] = 32,
    [MODE_4_FINE_COLOR] = 32,
};

/* Tells whether an entry is worth fitting. Later ranks seldom win, and need more room. */
INLINE bool may_beat(float entry, int choice, int rank, float error)
{
    float residual = entry - 1;
    return residual + (float)rank * (residual / 4 + 3) + least_rounding[choice] < error;
}

INLINE int layout_of(float entry)
{
    uint32_t bits;
    __builtin_memcpy(&bits, &entry, sizeof bits);
    return (int)(bits % BC7_PARTITIONS);
}

INLINE void add_to_ranking(ranking *ranks, floats residual, int layout)
{
    floats entry = (floats)(((ints)(residual + 1) & -BC7_PARTITIONS) | layout);
    UNROLLED
    for (int rank = 0; rank < RANKS; rank++) {
        floats held = ranks->entries[rank];
        ranks->entries[rank] = lesser(held, entry);
        entry = greater(held, entry);
    }
}

/* What gives the moments of any subset in a few additions. */
typedef struct {
    row_sums sums[4], products[4][4];
} moment_sums;

INLINE void sum_moment_rows(moment_sums *out, const plane *planes, int channels)
{
    for (int c = 0; c < channels; c++) {
        sum_rows(&out->sums[c], &planes[c]);
        for (int d = 0; d <= c; d++) {
            plane products;
            for (int texel = 0; texel < BC7_TEXELS; texel++) {
                products.at[texel] = planes[c].at[texel] * planes[d].at[texel];
            }
            sum_rows(&out->products[c][d], &products);
        }
    }
}

/* Returns the residual of the chosen texels, and takes their moments out of `rest`. */
INLINE floats split_off(moments *rest, const moment_sums *rows, unsigned texels, int channels)
{
    moments part = {.count = splat((float)__builtin_popcount(texels))};
    UNROLLED
    for (int c = 0; c < channels; c++) {
        part.sums[c] = sum_texels(&rows->sums[c], texels);
        UNROLLED
        for (int d = 0; d < channels; d++) {
            if (d <= c) {
                part.products[c][d] = sum_texels(&rows->products[c][d], texels);
            }
        }
    }
    subtract_moments(rest, &part, channels);
    return fit_line(&part, channels).residual;
}

INLINE void rank_partitions(ranking *ranks, const moment_sums *rows, const moments *block,
                            int channels, int subsets, int first, int end)
{
    for (int partition = first; partition < end; partition++) {
        moments rest = *block;
        uint32_t map = bc7_subset_map(subsets, partition);
        floats residual = split_off(&rest, rows, even_bits(map), channels);
        if (subsets == 3) {
            residual += split_off(&rest, rows, even_bits(map >> 1), channels);
        }
        add_to_ranking(ranks, residual + fit_line(&rest, channels).residual, partition);
    }
}

INLINE void rank_rotations(ranking *ranks, const plane planes[4])
{
    for (int rotation = 0; rotation < 4; rotation++) {
        plane rotated[4];
        rotate(rotated, planes, (ints){0} + rotation);
        moments colors = sum_moments(rotated, 3, NULL);
        add_to_ranking(ranks, fit_line(&colors, 3).residual, rotation);
    }
}

/* Ranks the layouts of every mode. `channels` is 3 for opaque blocks, and 4 for others.
 * `errors` are those to beat. */
INLINE void rank_layouts(ranking ranks[CANDIDATES], const plane planes[4], int channels,
                         floats errors)
{
    for (int choice = 0; choice < CANDIDATES; choice++) {
        for (int rank = 0; rank < RANKS; rank++) {
            ranks[choice].entries[rank] = splat(UNFIT);
        }
    }
    moment_sums rows;
    moments block = sum_moments(planes, channels, NULL);
    sum_moment_rows(&rows, planes, channels);
    /* Mode 6 has starts in place of layouts. Its rounding may even undo some of the residual. */
    for (int start = 0; start < RANKS; start++) {
        add_to_ranking(&ranks[MODE_6], fit_line(&block, channels).residual * 0.5F, start);
    }
    rank_rotations(&ranks[MODE_5], planes);
    ranks[MODE_4_FINE_ALPHA] = ranks[MODE_4_FINE_COLOR] = ranks[MODE_5];
    if (channels == 4) {
        rank_partitions(&ranks[MODE_7], &rows, &block, 4, 2, 0, BC7_PARTITIONS);
        return;
    }
    rank_partitions(&ranks[MODE_1], &rows, &block, 3, 2, 0, BC7_PARTITIONS);
    ranks[MODE_3] = ranks[MODE_1];
    if (!any(errors > least_rounding[MODE_2])) { /* which is below mode 0's */
        return;
    }
    int of_mode_0 = 1 << bc7_modes[0].partition_bits;
    rank_partitions(&ranks[MODE_0], &rows, &block, 3, 3, 0, of_mode_0);
    ranks[MODE_2] = ranks[MODE_0];
    rank_partitions(&ranks[MODE_2], &rows, &block, 3, 3, of_mode_0, BC7_PARTITIONS);
}

#endif
