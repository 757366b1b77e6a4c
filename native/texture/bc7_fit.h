/* Finds the endpoints and indices of one subset, and the error that a decoder will show. */
#ifndef MP_BC7_FIT_H
#define MP_BC7_FIT_H

#include "texture/bc7_line.h"

/* Where colour and alpha share indices, the least error may punch a hole in a cut-out. A fit that
 * misses any texel's alpha by more than this is UNFIT. */
#define MAX_ALPHA_MISS 64.0F

typedef struct {
    int channels;
    int end_bits; /* without the p-bit */
    bc7_p_bits p_bits;
    int index_bits;
    bool odd_ends; /* both p-bits are 1, as mode 6 needs for an alpha of 255 */
    bool refines;  /* the ends are solved again for the indices that they gave */
} precision;

typedef struct {
    ints codes[4], p_bit; /* as stored */
    floats color[4];      /* as decoded */
} endpoint;

typedef struct {
    endpoint ends[2];
    words indices[2]; /* eight texels each, the first lowest; 0 for those of other subsets */
    floats error;
} fitted_subset;

INLINE float last_index(precision format)
{
    return (float)((1 << format.index_bits) - 1);
}

/* Returns how far an index lies from the first endpoint to the second, in whole 64ths. */
INLINE floats weight_of(floats index, precision format)
{
    return nearest(index * (64 / last_index(format))) * (1.0F / 64);
}

/* Spreads the indices over the subset's extent on its line, but for `spare` ones at each end. */
INLINE void spread_indices(plane *indices, const plane *planes, const membership *subset,
                           const moments *total, const floats spare[2], precision format)
{
    plane offsets;
    line fit = fit_line(total, format.channels);
    interval range = project(&offsets, planes, format.channels, subset, &fit);
    floats to_index =
        (last_index(format) - spare[0] - spare[1]) * reciprocal(range.high - range.low);
    for (int texel = 0; texel < BC7_TEXELS; texel++) {
        indices->at[texel] = nearest((offsets.at[texel] - range.low) * to_index + spare[0]);
    }
}

/* Moving the ends by a and b adds own[0] a^2 + 2 shared a b + own[1] b^2 to a channel's error. */
typedef struct {
    floats own[2], shared;
} leverage;

/* Solves by least squares for the ends that suit the indices best. */
INLINE leverage solve_ends(floats ends[2][4], const plane *indices, const plane *planes,
                           const membership *subset, const moments *total, precision format)
{
    floats sum = {0}, squares = {0}, products[4] = {0};
    for (int texel = 0; texel < BC7_TEXELS; texel++) {
        floats weight = if_member(subset, texel, weight_of(indices->at[texel], format));
        sum += weight;
        squares += weight * weight;
        UNROLLED
        for (int c = 0; c < format.channels; c++) {
            products[c] += weight * planes[c].at[texel];
        }
    }
    floats mean_weight = sum / total->count, share = 1 / total->count;
    floats scale = reciprocal(total->count * squares - sum * sum);
    UNROLLED
    for (int c = 0; c < format.channels; c++) {
        floats slope = (total->count * products[c] - sum * total->sums[c]) * scale;
        floats start = total->sums[c] * share - slope * mean_weight;
        ends[0][c] = clamp(start, 255);
        ends[1][c] = clamp(start + slope, 255);
    }
    return (leverage){{total->count - 2 * sum + squares, squares}, sum - squares};
}

/* Rounds a colour to the nearest endpoint that has this p-bit. Returns its squared distance. */
INLINE floats round_end(endpoint *out, const floats *color, precision format, int p_bit)
{
    int extra = format.p_bits != BC7_P_NONE;
    int bits = format.end_bits + extra;
    float scale = (float)((1 << bits) - 1) / (float)(255 << extra);
    float maximum = (float)((1 << format.end_bits) - 1);
    floats distance = {0};
    out->p_bit = (ints){0} + p_bit;
    UNROLLED
    for (int c = 0; c < format.channels; c++) {
        out->codes[c] = to_ints(lesser(color[c] * scale + (p_bit ? 0 : 0.5F), splat(maximum)));
        out->color[c] = to_floats(BC7_WIDEN(out->codes[c] << extra | p_bit, bits));
        distance += (out->color[c] - color[c]) * (out->color[c] - color[c]);
    }
    return distance;
}

INLINE void replace_end(endpoint *end, masks condition, const endpoint *other, int channels)
{
    end->p_bit = pick_ints(condition, other->p_bit, end->p_bit);
    UNROLLED
    for (int c = 0; c < channels; c++) {
        end->codes[c] = pick_ints(condition, other->codes[c], end->codes[c]);
        end->color[c] = pick(condition, other->color[c], end->color[c]);
    }
}

INLINE void round_ends(endpoint out[2], floats ends[2][4], precision format)
{
    endpoint odd[2];
    floats gains[2];
    UNROLLED
    for (int end = 0; end < 2; end++) {
        gains[end] = round_end(&out[end], ends[end], format, format.odd_ends);
    }
    if (format.p_bits == BC7_P_NONE || format.odd_ends) {
        return;
    }
    UNROLLED
    for (int end = 0; end < 2; end++) {
        gains[end] -= round_end(&odd[end], ends[end], format, 1);
    }
    UNROLLED
    for (int end = 0; end < 2; end++) {
        floats gain = format.p_bits == BC7_P_PER_END ? gains[end] : gains[0] + gains[1];
        replace_end(&out[end], gain > 0, &odd[end], format.channels);
    }
}

/* Rounds one channel of the end `first`, and then the other end so that it makes up for that.
 * Returns the error that this adds. */
INLINE floats round_in_turn(endpoint out[2], floats ends[2][4], int c, const leverage *lever,
                            precision format, const int p_bits[2], int first)
{
    int second = !first;
    format.channels = 1;
    round_end(&out[first], &ends[first][c], format, p_bits[first]);
    floats a = out[first].color[0] - ends[first][c];
    floats aim = clamp(ends[second][c] - a * (lever->shared * reciprocal(lever->own[second])), 255);
    round_end(&out[second], &aim, format, p_bits[second]);
    floats b = out[second].color[0] - ends[second][c];
    return (lever->own[first] * a + 2 * lever->shared * b) * a + lever->own[second] * b * b;
}

/* Rounds both ends for the least error of the texels between them, with every choice of p-bits. */
INLINE void round_together(endpoint out[2], floats ends[2][4], const leverage *lever,
                           precision format)
{
    int first = format.odd_ends ? 3 : 0, last = format.p_bits == BC7_P_NONE ? 0 : 3;
    floats least = splat(UNFIT);
    for (int choice = first; choice <= last; choice += format.p_bits == BC7_P_PER_END ? 1 : 3) {
        const int p_bits[2] = {choice & 1, choice >> 1};
        endpoint pair[2] = {{.p_bit = (ints){0} + p_bits[0]}, {.p_bit = (ints){0} + p_bits[1]}};
        floats error = {0};
        UNROLLED
        for (int c = 0; c < format.channels; c++) {
            endpoint one[2], other[2];
            floats of_one = round_in_turn(one, ends, c, lever, format, p_bits, 0);
            floats of_other = round_in_turn(other, ends, c, lever, format, p_bits, 1);
            error += lesser(of_one, of_other);
            UNROLLED
            for (int end = 0; end < 2; end++) {
                replace_end(&one[end], of_other < of_one, &other[end], 1);
                pair[end].codes[c] = one[end].codes[0];
                pair[end].color[c] = one[end].color[0];
            }
        }
        replace_end(&out[0], error < least, &pair[0], format.channels);
        replace_end(&out[1], error < least, &pair[1], format.channels);
        least = lesser(error, least);
    }
}

/* Gives each texel the index nearest to it, and sums the error. */
INLINE void assign_indices(fitted_subset *out, ints indices[BC7_TEXELS], const plane *planes,
                           const membership *subset, precision format)
{
    floats step[4], start[4], direction[4];
    UNROLLED
    for (int c = 0; c < format.channels; c++) {
        step[c] = out->ends[1].color[c] - out->ends[0].color[c];
        start[c] = out->ends[0].color[c] + 1.0F / 128; /* decoders round halves up */
    }
    floats scale = last_index(format) * reciprocal(dot(step, step, format.channels));
    UNROLLED
    for (int c = 0; c < format.channels; c++) {
        direction[c] = step[c] * scale;
    }
    floats origin = dot(out->ends[0].color, direction, format.channels);
    plane weights;
    for (int texel = 0; texel < BC7_TEXELS; texel++) {
        floats position = -origin;
        UNROLLED
        for (int c = 0; c < format.channels; c++) {
            position += planes[c].at[texel] * direction[c];
        }
        floats index = nearest(clamp(position, last_index(format)));
        indices[texel] = to_ints(index);
        weights.at[texel] = weight_of(index, format);
    }
    floats total = {0}, worst_alpha = {0};
    for (int texel = 0; texel < BC7_TEXELS; texel++) {
        floats misses[4];
        UNROLLED
        for (int c = 0; c < format.channels; c++) {
            misses[c] = nearest(start[c] + step[c] * weights.at[texel]) - planes[c].at[texel];
        }
        total += if_member(subset, texel, dot(misses, misses, format.channels));
        if (format.channels == 4) {
            floats miss = if_member(subset, texel, misses[BC7_ALPHA]);
            worst_alpha = greater(worst_alpha, miss * miss);
        }
    }
    out->error = pick(worst_alpha > MAX_ALPHA_MISS * MAX_ALPHA_MISS, splat(UNFIT), total);
}

/* Packs the indices, and swaps the endpoints if the anchor's index has its top bit set. */
INLINE void store_indices(fitted_subset *out, const ints indices[BC7_TEXELS],
                          const membership *subset, ints anchors, precision format)
{
    int last = (1 << format.index_bits) - 1;
    ints anchor_index = subset ? (ints){0} : indices[0];
    for (int texel = 0; subset && texel < BC7_TEXELS; texel++) {
        anchor_index |= indices[texel] & (anchors == texel);
    }
    masks turn = anchor_index > last / 2;
    endpoint first = out->ends[0];
    replace_end(&out->ends[0], turn, &out->ends[1], format.channels);
    replace_end(&out->ends[1], turn, &first, format.channels);
    out->indices[0] = out->indices[1] = (words){0};
    UNROLLED
    for (int texel = 0; texel < BC7_TEXELS; texel++) {
        ints index = indices[texel] ^ (turn & last);
        words own = (words)(subset ? index & subset->has[texel] : index);
        out->indices[texel / 8] |= own << (texel % 8 * format.index_bits);
    }
}

/* Solves for the ends again, with the indices that the last ends gave. Rounding can make that
 * worse, so each lane keeps its best. */
INLINE void refine(fitted_subset *best, ints indices[BC7_TEXELS], const plane *planes,
                   const membership *subset, const moments *total, precision format)
{
    plane given;
    floats ends[2][4];
    fitted_subset trial = {0};
    ints trial_indices[BC7_TEXELS];
    for (int texel = 0; texel < BC7_TEXELS; texel++) {
        given.at[texel] = to_floats(indices[texel]);
    }
    leverage lever = solve_ends(ends, &given, planes, subset, total, format);
    round_together(trial.ends, ends, &lever, format);
    assign_indices(&trial, trial_indices, planes, subset, format);
    masks better = trial.error < best->error;
    best->error = lesser(trial.error, best->error);
    replace_end(&best->ends[0], better, &trial.ends[0], format.channels);
    replace_end(&best->ends[1], better, &trial.ends[1], format.channels);
    for (int texel = 0; texel < BC7_TEXELS; texel++) {
        indices[texel] = pick_ints(better, trial_indices[texel], indices[texel]);
    }
}

INLINE void fit_subset(fitted_subset *out, const plane *planes, const membership *subset,
                       ints anchors, const floats spare[2], precision format)
{
    floats ends[2][4];
    ints indices[BC7_TEXELS];
    plane spread;
    moments total = sum_moments(planes, format.channels, subset);
    spread_indices(&spread, planes, subset, &total, spare, format);
    solve_ends(ends, &spread, planes, subset, &total, format);
    round_ends(out->ends, ends, format);
    assign_indices(out, indices, planes, subset, format);
    if (format.refines) {
        refine(out, indices, planes, subset, &total, format);
    }
    store_indices(out, indices, subset, anchors, format);
}

#endif
