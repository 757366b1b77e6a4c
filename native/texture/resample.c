/* Texels are decoded into floats that may simply be averaged, filtered a row at a time, and
 * rounded while that row is still in the cache. */
#include "texture/texture.h"

#include "base/memory.h"
#include "texture/srgb.h"

#include <math.h>
#include <string.h>

/* One texel as a vector. It needs only the alignment of a float. */
typedef float texel __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t lanes __attribute__((vector_size(16)));

/* The weight of a hidden texel. It is too small to tint a visible neighbour, but keeps the colour
 * where all texels are hidden. */
static const float HIDDEN_WEIGHT = 1e-12F;

/* Opposite normals sum to a vector up to this long, and not to zero, because no byte stands for
 * 0. */
static const float SHORTEST_NORMAL = 0.01F;

/* A texel decodes to (red + green + blue) x alpha, each looked up by its byte. */
typedef struct {
    texel red[256], green[256], blue[256], alpha[256];
    mp_usage usage;
    mp_srgb_tables srgb; /* only for colour */
} codec;

static void build_codec(codec *tables, mp_usage usage)
{
    tables->usage = usage;
    if (usage == MP_USAGE_COLOR) {
        mp_srgb_tables_fill(&tables->srgb);
    }
    for (int byte = 0; byte < 256; byte++) {
        float unit = (float)byte / 255, value = usage == MP_USAGE_NORMAL ? 2 * unit - 1 : unit;
        tables->alpha[byte] = (texel){1, 1, 1, unit};
        if (usage == MP_USAGE_COLOR) {
            float weight = byte ? unit : HIDDEN_WEIGHT;
            tables->alpha[byte] = (texel){weight, weight, weight, weight};
            value = tables->srgb.linear[byte];
        }
        tables->red[byte] = (texel){value, 0, 0, 1};
        tables->green[byte] = (texel){0, value, 0, 0};
        tables->blue[byte] = (texel){0, 0, value, 0};
    }
}

static void decode_row(texel *row, const codec *tables, const uint8_t *rgba, size_t width)
{
    for (size_t x = 0; x < width; x++, rgba += 4) {
        texel color = tables->red[rgba[0]] + tables->green[rgba[1]] + tables->blue[rgba[2]];
        row[x] = color * tables->alpha[rgba[3]];
    }
}

/* Clamps to 0..1 without a branch. NaN gives 0. */
static inline texel saturate(texel value)
{
    const texel one = {1, 1, 1, 1};
    lanes positive = (lanes)value & (value > 0), is_over = value > 1;
    return (texel)((positive & ~is_over) | ((lanes)one & is_over));
}

static inline void encode_color(uint8_t *out, const codec *tables, texel value)
{
    texel light = saturate(value / value[3]);
    lanes steps = __builtin_convertvector(light * (float)MP_LIGHT_STEPS, lanes);
    for (int i = 0; i < 3; i++) {
        out[i] = mp_srgb_byte(&tables->srgb, light[i], steps[i]);
    }
    out[3] = (uint8_t)(int)(saturate(value)[3] * 255 + 0.5F);
}

static inline void encode_data(uint8_t *out, texel value)
{
    lanes bytes = __builtin_convertvector(saturate(value) * 255 + 0.5F, lanes);
    for (int i = 0; i < 4; i++) {
        out[i] = (uint8_t)bytes[i];
    }
}

static inline void encode_normal(uint8_t *out, texel value)
{
    texel squares = value * value;
    float length = sqrtf(squares[0] + squares[1] + squares[2]);
    texel unit = {0.5F, 0.5F, 1};
    if (length >= SHORTEST_NORMAL) {
        unit = value * (0.5F / length) + 0.5F;
    }
    unit[3] = value[3];
    encode_data(out, unit);
}

static void encode_row(uint8_t *out, const codec *tables, const texel *row, size_t width)
{
    mp_usage usage = tables->usage;
    for (size_t x = 0; x < width; x++, out += 4) {
        if (usage == MP_USAGE_COLOR) {
            encode_color(out, tables, row[x]);
        } else if (usage == MP_USAGE_NORMAL) {
            encode_normal(out, row[x]);
        } else {
            encode_data(out, row[x]);
        }
    }
}

/* The run of old texels along one axis that make up a new one. A run of one has no last. */
typedef struct {
    size_t first, count;
    float first_weight, inner_weight, last_weight;
} span;

/* Returns the old texels that a new one covers. It measures in units of which an old texel has `to`
 * and a new one `from`, so that every length is a whole number. */
static span covered_span(uint64_t index, uint64_t from, uint64_t to)
{
    uint64_t start = index * from, end = start + from;
    uint64_t first = start / to, last = (end - 1) / to;
    if (first == last) {
        return (span){first, 1, 1, 0, 0};
    }
    float whole = (float)from;
    return (span){first, last - first + 1, (float)((first + 1) * to - start) / whole,
                  (float)to / whole, (float)(end - last * to) / whole};
}

static span interpolated_span(size_t index, size_t from, size_t to)
{
    double centre = fmax(0, ((double)index + 0.5) * (double)from / (double)to - 0.5);
    size_t first = (size_t)centre;
    float beyond = (float)(centre - (double)first);
    return first + 1 < from ? (span){first, 2, 1 - beyond, 0, beyond} : (span){first, 1, 1, 0, 0};
}

static span span_of(size_t index, size_t from, size_t to)
{
    return to > from ? interpolated_span(index, from, to) : covered_span(index, from, to);
}

static inline float weight_in(const span *run, size_t i)
{
    if (i == 0) {
        return run->first_weight;
    }
    return i + 1 == run->count ? run->last_weight : run->inner_weight;
}

/* Resamples a row along its length, and adds it to `sum` with a weight. */
static void add_row(texel *sum, size_t width, const span *columns, const texel *row, float weight)
{
    for (size_t x = 0; x < width; x++) {
        const span *run = columns + x;
        const texel *old = row + run->first;
        texel value = run->first_weight * old[0] + run->last_weight * old[run->count - 1];
        for (size_t i = 2; i < run->count; i++) {
            value += run->inner_weight * old[i - 1];
        }
        sum[x] += weight * value;
    }
}

mp_status mp_image_resample(uint8_t *out, float *exact_out, mp_extent to, const uint8_t *rgba,
                            const float *exact, mp_extent from, mp_usage usage)
{
    texel *scratch = mp_allocate_zeroed(from.width + to.width, sizeof *scratch);
    span *columns = mp_allocate(to.width, sizeof *columns);
    if (!scratch || !columns) {
        free(scratch);
        free(columns);
        return MP_OUT_OF_MEMORY;
    }
    codec tables;
    build_codec(&tables, usage);
    for (size_t x = 0; x < to.width; x++) {
        columns[x] = span_of(x, from.width, to.width);
    }
    for (size_t y = 0; y < to.height; y++) {
        texel *sum = exact_out ? (texel *)exact_out + y * to.width : scratch + from.width;
        memset(sum, 0, to.width * sizeof *sum);
        span rows = span_of(y, from.height, to.height);
        for (size_t i = 0; i < rows.count; i++) {
            size_t start = (rows.first + i) * from.width;
            if (!exact) {
                decode_row(scratch, &tables, rgba + 4 * start, from.width);
            }
            const texel *row = exact ? (const texel *)exact + start : scratch;
            add_row(sum, to.width, columns, row, weight_in(&rows, i));
        }
        encode_row(out + 4 * y * to.width, &tables, sum, to.width);
    }
    free(scratch);
    free(columns);
    return MP_OK;
}

static inline size_t nearest(uint64_t index, uint64_t from, uint64_t to)
{
    return (2 * index + 1) * from / (2 * to);
}

void mp_image_pick_nearest(uint8_t *out, mp_extent to, const uint8_t *rgba, mp_extent from)
{
    for (size_t y = 0; y < to.height; y++) {
        const uint8_t *row = rgba + 4 * from.width * nearest(y, from.height, to.height);
        for (size_t x = 0; x < to.width; x++, out += 4) {
            memcpy(out, row + 4 * nearest(x, from.width, to.width), 4);
        }
    }
}
