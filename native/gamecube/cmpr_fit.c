/* Fits CMPR blocks, one in each lane of a vector.
 *
 * From each of a few guesses along a block's principal axis it takes turns: give each texel its
 * nearest colour, then find the best endpoints for those indices. Both steps measure the colours
 * that the console really blends, rounding included. */
#include "gamecube/cmpr_fit.h"
#include "base/endian.h"
#include "base/lanes.h"

#include <math.h>

_Static_assert(LANES == MP_CMPR_BATCH, "a lane for each block");

/* For each channel: its largest code, and the factor that widens a code once rounded down. */
static const float TOP_CODE[3] = {31, 63, 31};
static const float WIDENING[3] = {8.25F, 4.0625F, 8.25F};

typedef struct {
    float ends[2]; /* along the axis, on which the texels lie from -1 to 1 */
    float margin;  /* further out, in steps of a byte */
    bool three_colors;
} guess;

static const guess GUESSES[] = {
    {{-1, 1}, 0, false},
    {{-1.3F, 1.3F}, 6, false}, /* for flat colours between the steps of RGB565 */
    {{-1, 1}, 0, true},
    {{-2.2F, 1}, 0, false}, /* these two leave an endpoint unused */
    {{-1, 2.2F}, 0, false},
    {{-0.7F, 0.7F}, 0, false},
};

/* Few colours can be given their indices in few ways. Where they are far apart, refining the
 * endpoints gains little beside their distance from any line. */
static const struct {
    int guesses, turns;
} EFFORTS[MP_CMPR_KINDS] = {
    [MP_CMPR_PLAIN] = {2, 2},
    [MP_CMPR_FEW] = {5, 2},
    [MP_CMPR_MANY] = {6, 3},
    [MP_CMPR_HIGH_CONTRAST] = {1, 1},
};

typedef struct {
    int count; /* of colours, in the block that has most; the others are padded with weight 0 */
    floats points[16][3], weights[16];
    masks any_hidden;
} blocks;

typedef struct {
    floats middle[3], reach[3], axis[3]; /* the texels lie between middle - and + reach */
} line;

typedef struct {
    floats codes[2][3]; /* of the two endpoints */
    floats share;       /* of the far endpoint in a blend: 3/8, or 1/2 with three colours */
    floats error;       /* squared, less a constant of the block */
    words indices;      /* two bits for each colour, the first lowest */
} fit;

/* The texels that have each index. */
typedef struct {
    floats counts[4], sums[3][4];
} clusters;

INLINE floats where(masks condition, floats values)
{
    return (floats)(condition & (ints)values);
}

INLINE floats round_down(floats values)
{
    return to_floats(to_ints(values));
}

INLINE floats dot(const floats a[3], const floats b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

INLINE floats widened(floats code, int channel)
{
    return round_down(code * WIDENING[channel]);
}

INLINE floats blended(floats near, floats far, floats share)
{
    return round_down(near + (far - near) * share);
}

static void load(blocks *group, const mp_cmpr_block batch[LANES])
{
    const mp_cmpr_block *a = batch, *b = batch + 1, *c = batch + 2, *d = batch + 3;
    group->any_hidden = (ints){a->hidden, b->hidden, c->hidden, d->hidden} != 0;
    group->count = 0;
    for (int lane = 0; lane < LANES; lane++) {
        group->count = batch[lane].count > group->count ? batch[lane].count : group->count;
    }
    for (int i = 0; i < group->count; i++) {
        mp_texel t[] = {a->colors[i], b->colors[i], c->colors[i], d->colors[i]};
        group->points[i][0] = to_floats((ints){t[0].r, t[1].r, t[2].r, t[3].r});
        group->points[i][1] = to_floats((ints){t[0].g, t[1].g, t[2].g, t[3].g});
        group->points[i][2] = to_floats((ints){t[0].b, t[1].b, t[2].b, t[3].b});
        group->weights[i] =
            to_floats((ints){a->weights[i], b->weights[i], c->weights[i], d->weights[i]});
    }
}

/* Scales a vector to length 1. One of no length becomes the grey axis. */
static void normalise(floats vector[3])
{
    floats length = dot(vector, vector);
    for (int lane = 0; lane < LANES; lane++) {
        length[lane] = sqrtf(length[lane]);
    }
    for (int c = 0; c < 3; c++) {
        vector[c] = pick(length > 1e-3F, vector[c] * reciprocal(length), splat(0.57735F));
    }
}

static void principal_axis(floats axis[3], floats covariance[3][3])
{
    /* The row of the widest channel cannot be at right angles to the answer. */
    floats widest = splat(-1);
    for (int row = 0; row < 3; row++) {
        for (int c = 0; c < 3; c++) {
            axis[c] = pick(covariance[row][row] > widest, covariance[row][c], axis[c]);
        }
        widest = greater(widest, covariance[row][row]);
    }
    for (int round = 0; round < 3; round++) {
        floats next[3] = {dot(covariance[0], axis), dot(covariance[1], axis),
                          dot(covariance[2], axis)};
        normalise(next);
        memcpy(axis, next, sizeof next);
    }
}

static line fit_line(const blocks *group)
{
    floats count = {0}, mean[3] = {0}, offsets[16][3], covariance[3][3] = {0};
    for (int i = 0; i < group->count; i++) {
        count += group->weights[i];
        for (int c = 0; c < 3; c++) {
            mean[c] += group->weights[i] * group->points[i][c];
        }
    }
    for (int c = 0; c < 3; c++) {
        mean[c] /= count;
    }
    for (int i = 0; i < group->count; i++) {
        for (int c = 0; c < 3; c++) {
            offsets[i][c] = where(group->weights[i] > 0, group->points[i][c] - mean[c]);
        }
        for (int cell = 0; cell < 9; cell++) {
            covariance[cell / 3][cell % 3] +=
                group->weights[i] * offsets[i][cell / 3] * offsets[i][cell % 3];
        }
    }
    line found = {0};
    principal_axis(found.axis, covariance);
    floats minimum = {0}, maximum = {0};
    for (int i = 0; i < group->count; i++) {
        minimum = lesser(minimum, dot(offsets[i], found.axis));
        maximum = greater(maximum, dot(offsets[i], found.axis));
    }
    for (int c = 0; c < 3; c++) {
        found.middle[c] = mean[c] + found.axis[c] * (maximum + minimum) * 0.5F;
        found.reach[c] = found.axis[c] * (maximum - minimum) * 0.5F;
    }
    return found;
}

INLINE floats nearest_code(floats value, int channel)
{
    return nearest(clamp(value, 255) * (TOP_CODE[channel] / 255));
}

/* Gives each texel the index of its nearest colour. With three colours, index 3 ties with index 2
 * and is never chosen. */
static void choose_indices(fit *trial, clusters *members, const blocks *group)
{
    floats colors[4][3], halves[4];
    for (int c = 0; c < 3; c++) {
        colors[0][c] = widened(trial->codes[0][c], c);
        colors[1][c] = widened(trial->codes[1][c], c);
        colors[2][c] = blended(colors[0][c], colors[1][c], trial->share);
        colors[3][c] = blended(colors[1][c], colors[0][c], trial->share);
    }
    for (int k = 0; k < 4; k++) {
        halves[k] = dot(colors[k], colors[k]) * 0.5F;
    }
    clusters found = {0};
    floats error = {0};
    words indices = {0};
    for (int i = 0; i < group->count; i++) {
        floats minimum = halves[0] - dot(colors[0], group->points[i]);
        ints index = {0};
        for (int k = 1; k < 4; k++) {
            floats distance = halves[k] - dot(colors[k], group->points[i]);
            index = pick_ints(distance < minimum, k + (ints){0}, index);
            minimum = lesser(minimum, distance);
        }
        for (int k = 0; k < 4; k++) {
            floats weight = where(index == k, group->weights[i]);
            found.counts[k] += weight;
            for (int c = 0; c < 3; c++) {
                found.sums[c][k] += weight * group->points[i][c];
            }
        }
        error += group->weights[i] * minimum;
        indices |= (words)index << 2 * i;
    }
    *members = found;
    trial->error = error;
    trial->indices = indices;
}

INLINE floats cluster_error(const clusters *members, int channel, int index, floats value)
{
    return value * (members->counts[index] * value - 2 * members->sums[channel][index]);
}

/* Rounds one channel of the endpoints. With the indices fixed the channels are independent, so each
 * tries its nine nearest pairs. */
static void round_endpoints(fit *trial, const clusters *members, int c, floats first, floats second)
{
    floats minimum = splat(INFINITY);
    for (int i = -1; i <= 1; i++) {
        floats code_a = clamp(nearest_code(first, c) + (float)i, TOP_CODE[c]);
        floats a = widened(code_a, c);
        for (int j = -1; j <= 1; j++) {
            floats code_b = clamp(nearest_code(second, c) + (float)j, TOP_CODE[c]);
            floats b = widened(code_b, c);
            floats error = cluster_error(members, c, 0, a) + cluster_error(members, c, 1, b) +
                           cluster_error(members, c, 2, blended(a, b, trial->share)) +
                           cluster_error(members, c, 3, blended(b, a, trial->share));
            trial->codes[0][c] = pick(error < minimum, code_a, trial->codes[0][c]);
            trial->codes[1][c] = pick(error < minimum, code_b, trial->codes[1][c]);
            minimum = lesser(minimum, error);
        }
    }
}

/* Solves for the endpoints by least squares. A slight pull towards the old endpoints settles blocks
 * that use one index. */
static void choose_endpoints(fit *trial, const clusters *members)
{
    const float pull = 1.0F / 64;
    const floats *counts = members->counts;
    floats far = trial->share, near = 1 - far;
    floats aa = counts[0] + counts[2] * near * near + counts[3] * far * far + pull;
    floats bb = counts[1] + counts[3] * near * near + counts[2] * far * far + pull;
    floats ab = (counts[2] + counts[3]) * near * far;
    floats inverse = reciprocal(aa * bb - ab * ab);
    for (int c = 0; c < 3; c++) {
        const floats *sums = members->sums[c];
        floats a = sums[0] + sums[2] * near + sums[3] * far + pull * widened(trial->codes[0][c], c);
        floats b = sums[1] + sums[3] * near + sums[2] * far + pull * widened(trial->codes[1][c], c);
        round_endpoints(trial, members, c, (a * bb - b * ab) * inverse,
                        (b * aa - a * ab) * inverse);
    }
}

static void keep_better(fit *best, const fit *trial)
{
    masks is_better = trial->error < best->error;
    for (int c = 0; c < 3; c++) {
        best->codes[0][c] = pick(is_better, trial->codes[0][c], best->codes[0][c]);
        best->codes[1][c] = pick(is_better, trial->codes[1][c], best->codes[1][c]);
    }
    best->share = pick(is_better, trial->share, best->share);
    best->indices = (words)pick_ints(is_better, (ints)trial->indices, (ints)best->indices);
    best->error = lesser(best->error, trial->error);
}

static void try_guess(fit *best, const blocks *group, const line *along, guess start, int turns)
{
    fit trial = {
        .share = pick(group->any_hidden, splat(0.5F), splat(start.three_colors ? 0.5F : 0.375F))};
    for (int c = 0; c < 3; c++) {
        floats middle = along->middle[c], reach = along->reach[c];
        floats margin = along->axis[c] * start.margin;
        trial.codes[0][c] = nearest_code(middle + reach * start.ends[0] - margin, c);
        trial.codes[1][c] = nearest_code(middle + reach * start.ends[1] + margin, c);
    }
    floats previous = splat(INFINITY);
    for (int turn = 1;; turn++) {
        clusters members;
        choose_indices(&trial, &members, group);
        keep_better(best, &trial);
        if (turn == turns || !any(trial.error < previous)) {
            return;
        }
        previous = trial.error;
        choose_endpoints(&trial, &members);
    }
}

static uint32_t endpoint(const floats codes[3], int lane)
{
    return (uint32_t)codes[0][lane] << 11 | (uint32_t)codes[1][lane] << 5 |
           (uint32_t)codes[2][lane];
}

/* Writes a block's 8 bytes. The order of the endpoints tells the console how many colours it has.
 * Equal ones mean three, which does no harm: all colours then tie, so every visible texel has index
 * 0. */
static void store_block(const mp_cmpr_block *block, const fit *best, int lane)
{
    const uint32_t low_bits = 0x55555555;
    uint32_t first = endpoint(best->codes[0], lane), second = endpoint(best->codes[1], lane);
    uint32_t indices = best->indices[lane];
    bool three_colors = best->share[lane] == 0.5F;
    bool swap = three_colors ? first > second : first < second;
    if (swap) {
        indices ^= three_colors ? ~indices >> 1 & low_bits : low_bits;
    }
    uint32_t rows = 0;
    for (int i = 0; i < 16; i++) {
        rows = rows << 2 | (indices >> 2 * block->slots[i] & 3);
    }
    for (unsigned hidden = block->hidden; hidden; hidden &= hidden - 1) {
        rows |= 0xC0000000U >> 2 * __builtin_ctz(hidden);
    }
    mp_store_be16(block->out, swap ? second : first);
    mp_store_be16(block->out + 2, swap ? first : second);
    mp_store_be32(block->out + 4, rows);
}

void mp_cmpr_fit(const mp_cmpr_block batch[MP_CMPR_BATCH], mp_cmpr_kind kind)
{
    blocks group;
    load(&group, batch);
    line along = fit_line(&group);
    fit best = {.error = splat(INFINITY)};
    for (int i = 0; i < EFFORTS[kind].guesses; i++) {
        try_guess(&best, &group, &along, GUESSES[i], EFFORTS[kind].turns);
    }
    for (int lane = 0; lane < LANES; lane++) {
        store_block(&batch[lane], &best, lane);
    }
}
