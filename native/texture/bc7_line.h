/* The straight line that passes nearest to the colours of a subset. */
#ifndef MP_BC7_LINE_H
#define MP_BC7_LINE_H

#include "base/lanes.h"
#include "texture/bc7_format.h"

#define UNFIT 1e30F /* an error greater than any real one */

/* The values of one channel, from 0 to 255. Functions take `channels` of them in a row. */
typedef struct {
    floats at[BC7_TEXELS];
} plane;

/* Which texels a subset has. NULL stands for the whole block. */
typedef struct {
    masks has[BC7_TEXELS];
} membership;

/* Sums of a subset's colours and of their products. They are whole numbers below 2^24, and so
 * exact. Products are filled for [c][d] with d <= c. */
typedef struct {
    floats count, sums[4], products[4][4];
} moments;

typedef struct {
    floats mean[4];
    floats axis[4];  /* not of unit length */
    floats scale;    /* 1 / the squared length of the axis */
    floats residual; /* the sum of the squared distances from the line */
} line;

typedef struct {
    floats low, high;
} interval;

INLINE void find_members(membership *subsets, int count, ints partitions)
{
    words maps = {0};
    for (int lane = 0; lane < LANES; lane++) {
        maps[lane] = count == 2 ? bc7_halves[partitions[lane]] : bc7_thirds[partitions[lane]];
    }
    for (int texel = 0; texel < BC7_TEXELS; texel++, maps >>= count - 1) {
        ints owner = (ints)maps & (count == 2 ? 1 : 3);
        UNROLLED
        for (int subset = 0; subset < count; subset++) {
            subsets[subset].has[texel] = owner == subset;
        }
    }
}

INLINE floats if_member(const membership *subset, int texel, floats value)
{
    return subset ? (floats)((ints)value & subset->has[texel]) : value;
}

INLINE moments sum_moments(const plane *planes, int channels, const membership *subset)
{
    moments total = {0};
    for (int texel = 0; texel < BC7_TEXELS; texel++) {
        total.count += if_member(subset, texel, splat(1));
        UNROLLED
        for (int c = 0; c < channels; c++) {
            floats value = if_member(subset, texel, planes[c].at[texel]);
            total.sums[c] += value;
            UNROLLED
            for (int d = 0; d < channels; d++) {
                if (d <= c) {
                    total.products[c][d] += value * planes[d].at[texel];
                }
            }
        }
    }
    return total;
}

INLINE void subtract_moments(moments *total, const moments *part, int channels)
{
    total->count -= part->count;
    UNROLLED
    for (int c = 0; c < channels; c++) {
        total->sums[c] -= part->sums[c];
        UNROLLED
        for (int d = 0; d < channels; d++) {
            total->products[c][d] -= part->products[c][d];
        }
    }
}

INLINE floats dot(const floats *a, const floats *b, int channels)
{
    floats sum = a[0] * b[0];
    UNROLLED
    for (int c = 1; c < channels; c++) {
        sum += a[c] * b[c];
    }
    return sum;
}

/* Fits the line by one step of power iteration, starting from the covariance's row with the largest
 * diagonal. */
INLINE line fit_line(const moments *total, int channels)
{
    line fit = {0};
    floats share = 1 / total->count;
    floats covariance[4][4];
    UNROLLED
    for (int c = 0; c < channels; c++) {
        fit.mean[c] = total->sums[c] * share;
        UNROLLED
        for (int d = 0; d < channels; d++) {
            if (d <= c) {
                covariance[c][d] = covariance[d][c] =
                    (total->count * total->products[c][d] - total->sums[c] * total->sums[d]) *
                    share;
            }
        }
    }
    floats row[4] = {0}, largest = {0}, trace = {0};
    UNROLLED
    for (int c = 0; c < channels; c++) {
        masks wider = covariance[c][c] > largest;
        UNROLLED
        for (int d = 0; d < channels; d++) {
            row[d] = pick(wider, covariance[c][d], row[d]);
        }
        largest = greater(covariance[c][c], largest);
        trace += covariance[c][c];
    }
    floats shrink = reciprocal(largest * largest);
    UNROLLED
    for (int c = 0; c < channels; c++) {
        fit.axis[c] = dot(covariance[c], row, channels) * shrink;
    }
    floats along = {0};
    UNROLLED
    for (int c = 0; c < channels; c++) {
        along += dot(covariance[c], fit.axis, channels) * fit.axis[c];
    }
    fit.scale = reciprocal(dot(fit.axis, fit.axis, channels));
    fit.residual = greater(trace - along * fit.scale, splat(0));
    return fit;
}

/* Projects each texel's offset from the mean onto the axis. Returns the range of the subset's
 * projections. */
INLINE interval project(plane *offsets, const plane *planes, int channels, const membership *subset,
                        const line *fit)
{
    interval range = {0};
    floats centre = dot(fit->mean, fit->axis, channels);
    for (int texel = 0; texel < BC7_TEXELS; texel++) {
        floats offset = -centre;
        UNROLLED
        for (int c = 0; c < channels; c++) {
            offset += planes[c].at[texel] * fit->axis[c];
        }
        offset = if_member(subset, texel, offset);
        offsets->at[texel] = offset;
        range.low = lesser(range.low, offset);
        range.high = greater(range.high, offset);
    }
    return range;
}

/* Swaps alpha with red, green or blue where the rotation is 1, 2 or 3. */
INLINE void rotate(plane out[4], const plane planes[4], ints rotations)
{
    for (int texel = 0; texel < BC7_TEXELS; texel++) {
        floats alpha = planes[BC7_ALPHA].at[texel], split = alpha;
        UNROLLED
        for (int c = 0; c < 3; c++) {
            floats value = planes[c].at[texel];
            split = pick(rotations == c + 1, value, split);
            out[c].at[texel] = pick(rotations == c + 1, alpha, value);
        }
        out[BC7_ALPHA].at[texel] = split;
    }
}

#endif
