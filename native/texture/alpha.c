/* What transparency asks of a texture: steady coverage, and sensible colour where it is hidden. */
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

/* The lowest alpha that should pass. Of equally good ones, the nearest to `threshold`. */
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

/* Columns `left` to `right` of rows `top` to `bottom`, ends included. */
typedef struct {
    size_t left, right, top, bottom;
} window;

static inline size_t before(size_t index)
{
    return index ? index - 1 : 0;
}

static inline size_t after(size_t index, size_t count)
{
    return index + 1 < count ? index + 1 : index;
}

/* Writes the window's colour, weighted by alpha, unless nothing in it is visible. */
static inline bool visible_color(uint8_t *rgb, const uint8_t *rgba, size_t width, window area)
{
    uint32_t sums[3] = {0}, weight = 0;
    for (size_t y = area.top; y <= area.bottom; y++) {
        for (size_t x = area.left; x <= area.right; x++) {
            const uint8_t *texel = rgba + 4 * (y * width + x);
            weight += texel[3];
            for (int i = 0; i < 3; i++) {
                sums[i] += (uint32_t)texel[i] * texel[3];
            }
        }
    }
    if (!weight) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        rgb[i] = (uint8_t)((sums[i] + weight / 2) / weight);
    }
    return true;
}

/* `half` starts as zeros. Its alpha says only whether anything under the texel is visible. */
static void halve(uint8_t *half, const uint8_t *rgba, mp_extent size)
{
    for (size_t y = 0; y < size.height; y += 2) {
        for (size_t x = 0; x < size.width; x += 2, half += 4) {
            window area = {x, after(x, size.width), y, after(y, size.height)};
            half[3] = visible_color(half, rgba, size.width, area);
        }
    }
}

/* A hidden texel takes the colour of its visible neighbours, or else that of the half-size image.
 */
static void fill_row(uint8_t *rgba, mp_extent size, size_t y, const uint8_t *half_row)
{
    size_t top = before(y), bottom = after(y, size.height), stride = 4 * size.width;
    const uint8_t *above = rgba + top * stride, *below = rgba + bottom * stride;
    uint8_t *row = rgba + y * stride;
    for (size_t x = 0; x < size.width; x++) {
        if (row[4 * x + 3]) {
            continue;
        }
        window area = {before(x), after(x, size.width), top, bottom};
        size_t left = 4 * area.left + 3, middle = 4 * x + 3, right = 4 * area.right + 3;
        if (above[left] | above[middle] | above[right] | row[left] | row[right] | below[left] |
            below[middle] | below[right]) {
            visible_color(row + 4 * x, rgba, size.width, area);
        } else {
            memcpy(row + 4 * x, half_row + 4 * (x / 2), 3);
        }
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
