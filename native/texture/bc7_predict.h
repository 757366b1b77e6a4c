/* Estimates the squared error that each mode would leave in a block, without encoding it. */
#ifndef MP_BC7_PREDICT_H
#define MP_BC7_PREDICT_H

#include "texture/bc7_line.h"

/* The ways to encode a block. Mode 0 is seldom the best, and is not predicted. */
typedef enum {
    MODE_6,
    MODE_1,
    MODE_3,
    MODE_7,
    MODE_2,
    MODE_0,
    MODE_5,
    MODE_4_FINE_ALPHA,
    MODE_4_FINE_COLOR,
    CANDIDATES,
} candidate;

typedef struct {
    floats errors[CANDIDATES]; /* UNFIT where a mode was not considered */
    ints halves, thirds;       /* the partitions for two and for three subsets */
    ints rotations;
} prediction;

#define TRY_OTHERS_ABOVE 24.0F   /* mode 6's error */
#define TRY_ROTATION_ABOVE 16.0F /* the residual of an opaque block */
#define TRY_THIRDS_ABOVE 300.0F  /* the least error so far */

/* What an estimate needs to know of a subset. */
typedef struct {
    floats count, residual, squared_span;
} outline;

INLINE outline outline_of(plane *offsets, const plane *planes, int channels,
                          const membership *subset, const moments *total)
{
    line fit = fit_line(total, channels);
    interval range = project(offsets, planes, channels, subset, &fit);
    floats span = range.high - range.low;
    return (outline){total->count, fit.residual, span * span * fit.scale};
}

/* Estimates a subset's error as the distance from the line, plus rounding to an index (which spares
 * the two outermost texels), plus rounding of the endpoints. Uniform noise would divide by 12;
 * fitted endpoints do better. */
INLINE floats estimate(const outline *shape, int channels, int end_bits, int index_bits)
{
    int steps = (1 << index_bits) - 1;
    int quantum = 1 << (8 - end_bits);
    floats inner = greater(shape->count - 2, splat(0));
    return shape->residual + inner * shape->squared_span * (1 / (float)(14 * steps * steps)) +
           shape->count * ((float)(channels * (quantum * quantum - 1)) / 18);
}

INLINE floats estimate_mode(const outline *shapes, int channels, int number)
{
    const bc7_mode *mode = &bc7_modes[number];
    int end_bits = mode->color_bits + (mode->p_bits != BC7_P_NONE);
    floats sum = {0};
    UNROLLED
    for (int subset = 0; subset < mode->subsets; subset++) {
        sum += estimate(&shapes[subset], channels, end_bits, mode->index_bits[0]);
    }
    return sum;
}

/* The sum of every choice of texels within each row, so that any subset takes three additions. */
typedef struct {
    floats rows[4][16];
} row_sums;

INLINE void sum_rows(row_sums *sums, const plane *values)
{
    for (int row = 0; row < 4; row++) {
        sums->rows[row][0] = splat(0);
        UNROLLED
        for (unsigned choice = 1; choice < 16; choice++) {
            sums->rows[row][choice] = sums->rows[row][choice & (choice - 1)] +
                                      values->at[4 * row + __builtin_ctz(choice)];
        }
    }
}

/* Sums the chosen texels. Bit i of `texels` chooses texel i. */
INLINE floats sum_texels(const row_sums *sums, unsigned texels)
{
    return (sums->rows[0][texels & 15] + sums->rows[1][texels >> 4 & 15]) +
           (sums->rows[2][texels >> 8 & 15] + sums->rows[3][texels >> 12]);
}

INLINE unsigned even_bits(uint32_t bits)
{
    bits &= 0x55555555;
    bits = (bits | bits >> 1) & 0x33333333;
    bits = (bits | bits >> 2) & 0x0F0F0F0F;
    bits = (bits | bits >> 4) & 0x00FF00FF;
    return (bits | bits >> 8) & 0xFFFF;
}

/* Returns the partition whose subsets lie furthest apart along the block's axis: the one with the
 * greatest variance between subsets, as in Otsu's method. The offsets sum to 0. Once the loop is
 * unrolled, every table look-up is a constant. */
INLINE ints best_partition(const row_sums *offsets, int subsets)
{
    floats best = {0};
    UNROLLED
    for (int partition = 0; partition < BC7_PARTITIONS; partition++) {
        unsigned second = subsets == 2 ? bc7_halves[partition] : even_bits(bc7_thirds[partition]);
        float seconds = (float)__builtin_popcount(second);
        floats sum = sum_texels(offsets, second), score;
        if (subsets == 2) {
            score = sum * sum * (1 / seconds + 1 / (16 - seconds));
        } else {
            unsigned third = even_bits(bc7_thirds[partition] >> 1);
            float thirds = (float)__builtin_popcount(third);
            floats other = sum_texels(offsets, third), both = sum + other;
            score = sum * sum * (1 / seconds) + other * other * (1 / thirds) +
                    both * both * (1 / (16 - seconds - thirds));
        }
        /* The number rides in the score's lowest bits. Adding 1 avoids slow subnormal floats. */
        best = greater(best, (floats)(((ints)(score + 1) & -BC7_PARTITIONS) | partition));
    }
    return (ints)best & (BC7_PARTITIONS - 1);
}

INLINE void outline_subsets(outline *shapes, const plane *planes, int channels,
                            const moments *block, int count, ints partitions)
{
    membership subsets[3];
    plane unused;
    find_members(subsets, count, partitions);
    moments first = *block;
    for (int subset = 1; subset < count; subset++) {
        moments part = sum_moments(planes, channels, &subsets[subset]);
        shapes[subset] = outline_of(&unused, planes, channels, &subsets[subset], &part);
        subtract_moments(&first, &part, channels);
    }
    shapes[0] = outline_of(&unused, planes, channels, &subsets[0], &first);
}

/* Splits off the colour channel without which the other two lie nearest to a line. */
INLINE ints best_rotation(const moments *block)
{
    ints rotations = {0};
    floats least = splat(UNFIT);
    UNROLLED
    for (int split = 0; split < 3; split++) {
        int c = split == 0 ? 1 : 0, d = split == 2 ? 1 : 2;
        moments pair = {
            block->count,
            {block->sums[c], block->sums[d]},
            {{block->products[c][c]}, {block->products[d][c], block->products[d][d]}},
        };
        floats residual = fit_line(&pair, 2).residual;
        rotations = pick_ints(residual < least, (ints){0} + split + 1, rotations);
        least = lesser(residual, least);
    }
    return rotations;
}

/* Estimates the errors of modes 4 and 5, in which one channel has indices of its own. */
INLINE void predict_split(prediction *out, const plane planes[4], int channels,
                          const moments *block, masks wanted)
{
    plane rotated[4], unused;
    if (channels == 3) {
        out->rotations = best_rotation(block);
        rotate(rotated, planes, out->rotations);
        planes = rotated;
    }
    moments colors = channels == 3 ? sum_moments(planes, 3, NULL) : *block;
    moments alphas = sum_moments(planes + BC7_ALPHA, 1, NULL);
    outline color = outline_of(&unused, planes, 3, NULL, &colors);
    outline alpha = outline_of(&unused, planes + BC7_ALPHA, 1, NULL, &alphas);
    UNROLLED
    for (int choice = MODE_5; choice <= MODE_4_FINE_COLOR; choice++) {
        const bc7_mode *mode = &bc7_modes[choice == MODE_5 ? 5 : 4];
        int selector = choice == MODE_4_FINE_COLOR;
        floats error =
            estimate(&color, channels - 1, mode->color_bits, mode->index_bits[selector]) +
            estimate(&alpha, 1, mode->alpha_bits, mode->index_bits[!selector]);
        out->errors[choice] = pick(wanted, error, splat(UNFIT));
    }
}

INLINE floats least_error(const prediction *guess)
{
    floats least = guess->errors[0];
    for (int choice = 1; choice < CANDIDATES; choice++) {
        least = lesser(least, guess->errors[choice]);
    }
    return least;
}

/* Estimates the error of each mode. `channels` is 3 for opaque blocks, and 4 for others. */
INLINE void predict(prediction *out, const plane planes[4], int channels)
{
    out->halves = out->thirds = out->rotations = (ints){0};
    for (int choice = 0; choice < CANDIDATES; choice++) {
        out->errors[choice] = splat(UNFIT);
    }
    plane offsets;
    moments block = sum_moments(planes, channels, NULL);
    outline whole = outline_of(&offsets, planes, channels, NULL, &block);
    out->errors[MODE_6] = estimate_mode(&whole, channels, 6);
    masks rough = out->errors[MODE_6] > TRY_OTHERS_ABOVE;
    if (!any(rough)) {
        return;
    }

    row_sums sums;
    outline shapes[3];
    sum_rows(&sums, &offsets);
    out->halves = best_partition(&sums, 2);
    outline_subsets(shapes, planes, channels, &block, 2, out->halves);
    if (channels == 4) {
        out->errors[MODE_7] = pick(rough, estimate_mode(shapes, 4, 7), splat(UNFIT));
        predict_split(out, planes, 4, &block, rough);
        return;
    }
    out->errors[MODE_1] = pick(rough, estimate_mode(shapes, 3, 1), splat(UNFIT));
    out->errors[MODE_3] = pick(rough, estimate_mode(shapes, 3, 3), splat(UNFIT));

    masks scattered = rough & (whole.residual > TRY_ROTATION_ABOVE);
    if (any(scattered)) {
        predict_split(out, planes, 3, &block, scattered);
    }
    masks busy = least_error(out) > TRY_THIRDS_ABOVE;
    if (any(busy)) {
        out->thirds = best_partition(&sums, 3);
        outline_subsets(shapes, planes, 3, &block, 3, out->thirds);
        out->errors[MODE_2] = pick(busy, estimate_mode(shapes, 3, 2), splat(UNFIT));
    }
}

#endif
