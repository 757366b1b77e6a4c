/* Converts Blender's float pixels to RGBA8. */
#include "texture/texture.h"

#include "texture/srgb.h"

#include <math.h>

/* Clamps to 0..1. NaN gives 0. */
static inline float saturate(float value)
{
    value = value > 0 ? value : 0;
    return value < 1 ? value : 1;
}

static inline uint8_t plain_byte(float value)
{
    return (uint8_t)(int)(saturate(value) * 255 + 0.5F);
}

static inline uint8_t srgb_byte(const mp_srgb_tables *tables, float linear)
{
    float light = saturate(linear);
    return mp_srgb_byte(tables, light, (int32_t)(light * (float)MP_LIGHT_STEPS));
}

static bool changes_nothing(const mp_pixels *source, const mp_channel_recipe recipes[4], bool srgb)
{
    for (int i = 0; i < 4; i++) {
        if ((int)recipes[i].channel != i || recipes[i].factor != 1 || recipes[i].offset != 0 ||
            isfinite(recipes[i].cutoff)) {
            return false;
        }
    }
    return source->srgb == srgb && !source->premultiplied;
}

static inline void decode_texel(float linear[5], const float *texel, const mp_pixels *source,
                                const mp_srgb_tables *tables)
{
    float alpha = texel[MP_ALPHA];
    for (int i = 0; i < 3; i++) {
        linear[i] = source->srgb ? tables->linear[plain_byte(texel[i])] : texel[i];
        linear[i] = source->premultiplied && alpha > 0 ? linear[i] / alpha : linear[i];
    }
    linear[MP_ALPHA] = alpha;
    linear[MP_LUMINANCE] =
        0.2126F * linear[MP_RED] + 0.7152F * linear[MP_GREEN] + 0.0722F * linear[MP_BLUE];
}

static inline float apply_recipe(const mp_channel_recipe *recipe, const float linear[5])
{
    float value = linear[recipe->channel];
    value = recipe->cutoff > -INFINITY ? (float)(value >= recipe->cutoff) : value;
    return recipe->offset + recipe->factor * value;
}

void mp_pixels_to_rgba8(uint8_t *out, const mp_pixels *source, const mp_channel_recipe recipes[4],
                        bool srgb)
{
    mp_srgb_tables tables;
    mp_srgb_tables_fill(&tables);
    bool copy = changes_nothing(source, recipes, srgb);
    size_t stride = 4 * source->width;
    for (size_t y = 0; y < source->height; y++, out += stride) {
        const float *row = source->texels + (source->height - 1 - y) * stride;
        if (copy) {
            for (size_t i = 0; i < stride; i++) {
                out[i] = plain_byte(row[i]);
            }
            continue;
        }
        for (size_t x = 0; x < stride; x += 4) {
            float linear[5];
            decode_texel(linear, row + x, source, &tables);
            for (size_t i = 0; i < 4; i++) {
                float value = apply_recipe(recipes + i, linear);
                out[x + i] = srgb && i != MP_ALPHA ? srgb_byte(&tables, value) : plain_byte(value);
            }
        }
    }
}

void mp_normals_normalise(uint8_t *rgba, size_t texel_count)
{
    for (uint8_t *texel = rgba; texel < rgba + 4 * texel_count; texel += 4) {
        /* No byte stands for 0, so the length never is. */
        float v[3] = {(float)texel[0] - 127.5F, (float)texel[1] - 127.5F, (float)texel[2] - 127.5F};
        float factor = 0.5F / sqrtf(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
        for (int i = 0; i < 3; i++) {
            texel[i] = plain_byte(0.5F + factor * v[i]);
        }
    }
}
