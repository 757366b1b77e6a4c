/* Mip maps of transparent textures: keeping the alpha coverage, and filling in the colour of hidden
 * texels. */
#include "texture/texture.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

double mp_alpha_coverage(const uint8_t *rgba, size_t count, int threshold)
{
    size_t passing = 0;
    for (size_t i = 0; i < count; i++) {
        passing += rgba[4 * i + 3] >= threshold;
    }
    return (double)passing / (double)count;
}

/* Returns the lowest alpha that must pass to reach the coverage. Of equally good values it takes
 * the nearest to `threshold`. */
static int lowest_passing(const uint8_t *rgba, size_t count, int threshold, double coverage)
{
    size_t histogram[256] = {0};
    for (size_t i = 0; i < count; i++) {
        histogram[rgba[4 * i + 3]]++;
    }
    int best = threshold;
    double least_miss = INFINITY;
    size_t passing = 0;
    for (int alpha = 255; alpha > 0; alpha--) {
        passing += histogram[alpha];
        double miss = fabs((double)passing - coverage * (double)count);
        bool is_nearer = abs(alpha - threshold) < abs(best - threshold);
        if (miss < least_miss || (miss == least_miss && is_nearer)) {
            least_miss = miss;
            best = alpha;
        }
    }
    return best;
}

void mp_alpha_set_coverage(uint8_t *rgba, size_t count, int threshold, double coverage)
{
    /* Moves the boundary below one byte onto the boundary below the other. */
    double scale = (threshold - 0.5) / (lowest_passing(rgba, count, threshold, coverage) - 0.5);
    uint8_t scaled[256];
    for (int alpha = 0; alpha < 256; alpha++) {
        scaled[alpha] = (uint8_t)fmin(255, alpha * scale + 0.5);
    }
    for (size_t i = 0; i < count; i++) {
        rgba[4 * i + 3] = scaled[rgba[4 * i + 3]];
    }
}

/* Colour times alpha, summed over a few texels, and the sum of their alpha. */
typedef struct {
    uint32_t rgb[3], weight;
} color_sum;

static inline void add_texel(color_sum *sum, const uint8_t *texel)
{
    for (int i = 0; i < 3; i++) {
        sum->rgb[i] += (uint32_t)texel[i] * texel[3];
    }
    sum->weight += texel[3];
}

static inline void write_mean(uint8_t *rgb, const color_sum *sum)
{
    float share = 1 / (float)sum->weight;
    for (int i = 0; i < 3; i++) {
        rgb[i] = (uint8_t)(int)((float)sum->rgb[i] * share + 0.5F);
    }
}

/* Returns the next index along an axis, or the same one at the edge. */
static inline size_t next_index(size_t index, size_t count)
{
    return index + 1 < count ? index + 1 : index;
}

/* Halves the image into `half`, which starts as zeros. Its alpha says only whether any of the four
 * source texels is visible. */
static void halve(uint8_t *half, const uint8_t *rgba, mp_extent size)
{
    for (size_t y = 0; y < size.height; y += 2) {
        const uint8_t *upper = rgba + 4 * size.width * y;
        const uint8_t *lower = rgba + 4 * size.width * next_index(y, size.height);
        for (size_t x = 0; x < size.width; x += 2, half += 4) {
            size_t left = 4 * x, right = 4 * next_index(x, size.width);
            if (upper[left + 3] | upper[right + 3] | lower[left + 3] | lower[right + 3]) {
                color_sum sum = {0};
                add_texel(&sum, upper + left);
                add_texel(&sum, upper + right);
                add_texel(&sum, lower + left);
                add_texel(&sum, lower + right);
                write_mean(half, &sum);
                half[3] = 1;
            }
        }
    }
}

static inline int any_alpha(const uint8_t *const rows[3], size_t x)
{
    return rows[0][4 * x + 3] | rows[1][4 * x + 3] | rows[2][4 * x + 3];
}

/* Gives each hidden texel of a row the colour of its visible neighbours, or else that of the
 * half-size image. */
static void fill_row(uint8_t *rgba, mp_extent size, size_t y, const uint8_t *half_row)
{
    size_t stride = 4 * size.width;
    uint8_t *row = rgba + y * stride;
    const uint8_t *rows[] = {y ? row - stride : row, row,
                             rgba + next_index(y, size.height) * stride};
    int left = 0, middle = any_alpha(rows, 0);
    for (size_t x = 0; x < size.width; x++) {
        size_t next = next_index(x, size.width);
        int right = any_alpha(rows, next);
        if (!(left | middle | right)) {
            memcpy(row + 4 * x, half_row + 4 * (x / 2), 3);
        } else if (!row[4 * x + 3]) {
            color_sum sum = {0};
            for (int i = 0; i < 3; i++) {
                add_texel(&sum, rows[i] + 4 * (x ? x - 1 : 0));
                add_texel(&sum, rows[i] + 4 * x);
                add_texel(&sum, rows[i] + 4 * next);
            }
            write_mean(row + 4 * x, &sum);
        }
        left = middle;
        middle = right;
    }
}

mp_status mp_alpha_fill_hidden(uint8_t *rgba, mp_extent size)
{
    double visible = mp_alpha_coverage(rgba, size.width * size.height, 1);
    if (visible == 0 || visible == 1) {
        return MP_OK;
    }
    mp_extent half_size = {(size.width + 1) / 2, (size.height + 1) / 2};
    uint8_t *half = mp_allocate_zeroed(half_size.width * half_size.height, 4);
    if (!half) {
        return MP_OUT_OF_MEMORY;
    }
    halve(half, rgba, size);
    mp_status status = mp_alpha_fill_hidden(half, half_size);
    for (size_t y = 0; y < size.height && status == MP_OK; y++) {
        fill_row(rgba, size, y, half + 4 * half_size.width * (y / 2));
    }
    free(half);
    return status;
}
