/* Texels are decoded into floats that may simply be averaged, filtered a row at a time, and
 * rounded while that row is still in the cache. */
#include "texture/texture.h"

#include "base/color.h"
#include "base/memory.h"

#include <string.h>

/* May lie wherever a float may. */
typedef float texel __attribute__((vector_size(16), aligned(4), may_alias));

/* Steps of linear light that are finer than sRGB's finest, so each spans two bytes at most. */
enum { LIGHT_STEPS = 4096 };

/* Too little to tint a visible neighbour, yet where all is hidden the colour survives. */
static const float HIDDEN_WEIGHT = 1e-12F;

/* Opposed normals leave a remainder up to this long, only because no byte stands for 0. */
static const float SHORTEST_NORMAL = 0.01F;

typedef struct {
    mp_usage usage;
    float value[256];                /* of a byte of red, green or blue */
    float alpha[256];                /* of a byte of alpha */
    float next_from[256];            /* the light from which the next sRGB byte is nearer */
    uint8_t lowest[LIGHT_STEPS + 1]; /* the sRGB byte at the start of each step */
} codec;

static void build_codec(codec *tables, mp_usage usage)
{
    tables->usage = usage;
    for (int byte = 0; byte < 256; byte++) {
        double unit = byte / 255.0;
        tables->alpha[byte] = (float)unit;
        tables->value[byte] = (float)(usage == MP_USAGE_NORMAL ? 2 * unit - 1 : unit);
    }
    if (usage != MP_USAGE_COLOR) {
        return;
    }
    tables->alpha[0] = HIDDEN_WEIGHT;
    for (int byte = 0; byte < 256; byte++) {
        tables->value[byte] = (float)mp_linear_from_srgb(byte / 255.0);
        tables->next_from[byte] = byte < 255 ? (float)mp_linear_from_srgb((byte + 0.5) / 255) : 2;
    }
    uint8_t byte = 0;
    for (int step = 0; step <= LIGHT_STEPS; step++) {
        if ((float)step / (float)LIGHT_STEPS >= tables->next_from[byte]) {
            byte++;
        }
        tables->lowest[step] = byte;
    }
}

static inline texel decode(const codec *tables, const uint8_t *rgba)
{
    texel value = {tables->value[rgba[0]], tables->value[rgba[1]], tables->value[rgba[2]], 1};
    float alpha = tables->alpha[rgba[3]];
    if (tables->usage == MP_USAGE_COLOR) {
        return value * alpha;
    }
    value[3] = alpha;
    return value;
}

static inline float saturate(float value)
{
    value = value > 0 ? value : 0;
    return value < 1 ? value : 1;
}

static inline uint8_t unit_byte(float value)
{
    return (uint8_t)(int)(saturate(value) * 255 + 0.5F);
}

static inline uint8_t light_byte(const codec *tables, float light)
{
    light = saturate(light);
    uint8_t byte = tables->lowest[(int)(light * (float)LIGHT_STEPS)];
    return (uint8_t)(byte + (light >= tables->next_from[byte]));
}

static inline void encode(uint8_t *out, const codec *tables, texel value)
{
    out[3] = unit_byte(value[3]);
    if (tables->usage == MP_USAGE_COLOR) {
        value /= value[3];
        for (int i = 0; i < 3; i++) {
            out[i] = light_byte(tables, value[i]);
        }
        return;
    }
    if (tables->usage == MP_USAGE_NORMAL) {
        float length = sqrtf(value[0] * value[0] + value[1] * value[1] + value[2] * value[2]);
        if (length < SHORTEST_NORMAL) {
            value = (texel){0, 0, 1, 0};
            length = 1;
        }
        value = value * (0.5F / length) + 0.5F;
    }
    for (int i = 0; i < 3; i++) {
        out[i] = unit_byte(value[i]);
    }
}

/* The run of old texels along one axis that make up a new one. */
typedef struct {
    size_t first, count;
    float first_weight, inner_weight, last_weight;
} span;

/* Measured in units of which an old texel has `to` and a new one `from`, so all is whole. */
static span covered_span(uint64_t index, uint64_t from, uint64_t to)
{
    uint64_t start = index * from, end = start + from;
    uint64_t first = start / to, last = (end - 1) / to;
    float whole = (float)from;
    return (span){first, last - first + 1, (float)((first + 1) * to - start) / whole,
                  (float)to / whole, (float)(end - last * to) / whole};
}

static span interpolated_span(size_t index, size_t from, size_t to)
{
    double centre = fmax(0, ((double)index + 0.5) * (double)from / (double)to - 0.5);
    size_t first = (size_t)centre;
    float beyond = (float)(centre - (double)first);
    return first + 1 < from ? (span){first, 2, 1 - beyond, 0, beyond} : (span){first, 1, 1, 0, 1};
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

static void blend_rows(texel *sum, const span *rows, const uint8_t *rgba, const texel *exact,
                       size_t width, const codec *tables)
{
    memset(sum, 0, width * sizeof *sum);
    for (size_t i = 0; i < rows->count; i++) {
        float weight = weight_in(rows, i);
        size_t start = (rows->first + i) * width;
        for (size_t x = 0; x < width; x++) {
            sum[x] += weight * (exact ? exact[start + x] : decode(tables, rgba + 4 * (start + x)));
        }
    }
}

static inline texel blend_columns(const texel *row, const span *columns)
{
    texel sum = {0};
    for (size_t i = 0; i < columns->count; i++) {
        sum += weight_in(columns, i) * row[columns->first + i];
    }
    return sum;
}

mp_status mp_image_resample(uint8_t *out, float *exact_out, mp_extent to, const uint8_t *rgba,
                            const float *exact, mp_extent from, mp_usage usage)
{
    texel *row = mp_allocate(from.width, sizeof *row);
    span *columns = mp_allocate(to.width, sizeof *columns);
    if (!row || !columns) {
        free(row);
        free(columns);
        return MP_OUT_OF_MEMORY;
    }
    codec tables;
    build_codec(&tables, usage);
    for (size_t x = 0; x < to.width; x++) {
        columns[x] = span_of(x, from.width, to.width);
    }
    for (size_t y = 0, at = 0; y < to.height; y++) {
        span rows = span_of(y, from.height, to.height);
        blend_rows(row, &rows, rgba, (const texel *)exact, from.width, &tables);
        for (size_t x = 0; x < to.width; x++, at += 4) {
            texel value = blend_columns(row, columns + x);
            if (exact_out) {
                memcpy(exact_out + at, &value, sizeof value);
            }
            encode(out + at, &tables, value);
        }
    }
    free(row);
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
