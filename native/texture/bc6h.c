/* A block blends the bits of half floats, so all fitting is done on those. They are roughly the
 * logarithm of the light, which makes an error count relative to the brightness. */
#include "texture/bc6h.h"

#include <math.h>
#include <stdbool.h>

enum { TEXELS = 16, CHANNELS = 3, STEPS = 16, LOW_BITS = 10, BLOCK_BYTES = 16, ROUNDS = 2 };

/* The second end is stored as a signed difference, unless it has as many bits as the first. */
typedef struct {
    int code, first_bits, second_bits;
} block_mode;

static const block_mode modes[] = {{0x03, 10, 10}, {0x07, 11, 9}, {0x0B, 12, 8}, {0x0F, 16, 4}};
static const int weights[STEPS] = {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64};

typedef struct {
    float at[TEXELS][CHANNELS]; /* 0 to 65535, of which a decoder takes 31/64 as a half float */
} block_texels;

typedef struct {
    float ends[2][CHANNELS];
} color_line;

typedef struct {
    const block_mode *mode;
    int ends[2][CHANNELS];
    int indices[TEXELS];
    float error;
} block_fit;

static float to_block_scale(float light)
{
    light = light > 0 ? fminf(light, 65504) : 0;
    int exponent;
    float fraction = frexpf(light, &exponent);
    float half =
        light < 0x1p-14F ? light * 0x1p24F : ((float)exponent + 13 + (2 * fraction)) * 1024;
    return (half + 0.5F) * 64 / 31;
}

static int clamp(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

static int expand(int end, int bits)
{
    if (bits == 16 || end == 0) {
        return end;
    }
    return end == (1 << bits) - 1 ? 0xFFFF : ((end << 16) + 0x8000) >> bits;
}

static float dot(const float *a, const float *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Returns the stretch of the texels' main axis that they cover. */
static color_line main_line(const block_texels *texels)
{
    float mean[CHANNELS] = {0};
    for (int i = 0; i < TEXELS * CHANNELS; i++) {
        mean[i % CHANNELS] += texels->at[i / CHANNELS][i % CHANNELS] / (float)TEXELS;
    }
    float offsets[TEXELS][CHANNELS];
    int furthest = 0;
    for (int i = 0; i < TEXELS; i++) {
        for (int c = 0; c < CHANNELS; c++) {
            offsets[i][c] = texels->at[i][c] - mean[c];
        }
        if (dot(offsets[i], offsets[i]) > dot(offsets[furthest], offsets[furthest])) {
            furthest = i;
        }
    }
    float axis[CHANNELS] = {offsets[furthest][0], offsets[furthest][1], offsets[furthest][2]};
    for (int round = 0; round < 4; round++) {
        float next[CHANNELS] = {0};
        for (int i = 0; i < TEXELS; i++) {
            float along = dot(offsets[i], axis);
            for (int c = 0; c < CHANNELS; c++) {
                next[c] += along * offsets[i][c];
            }
        }
        float length = fmaxf(sqrtf(dot(next, next)), 1e-6F);
        for (int c = 0; c < CHANNELS; c++) {
            axis[c] = next[c] / length;
        }
    }
    float low = 0;
    float high = 0;
    for (int i = 0; i < TEXELS; i++) {
        low = fminf(low, dot(offsets[i], axis));
        high = fmaxf(high, dot(offsets[i], axis));
    }
    color_line line;
    for (int c = 0; c < CHANNELS; c++) {
        line.ends[0][c] = mean[c] + low * axis[c];
        line.ends[1][c] = mean[c] + high * axis[c];
    }
    return line;
}

static void choose_indices(block_fit *fit, const block_texels *texels)
{
    float start[CHANNELS];
    float span[CHANNELS];
    for (int c = 0; c < CHANNELS; c++) {
        start[c] = (float)expand(fit->ends[0][c], fit->mode->first_bits);
        span[c] = (float)expand(fit->ends[1][c], fit->mode->first_bits) - start[c];
    }
    float scale = (STEPS - 1) / fmaxf(dot(span, span), 1);
    for (int i = 0; i < TEXELS; i++) {
        const float *texel = texels->at[i];
        float offset[CHANNELS] = {texel[0] - start[0], texel[1] - start[1], texel[2] - start[2]};
        fit->indices[i] = clamp((int)(dot(offset, span) * scale + 0.5F), 0, STEPS - 1);
        for (int c = 0; c < CHANNELS; c++) {
            offset[c] -= span[c] * (float)weights[fit->indices[i]] / 64;
        }
        fit->error += dot(offset, offset);
    }
}

static block_fit fit_mode(const block_mode *mode, const color_line *line,
                          const block_texels *texels)
{
    block_fit fit = {.mode = mode};
    int most = (1 << mode->first_bits) - 1;
    /* The same both ways, so that the ends can be swapped. */
    int reach = mode->second_bits == mode->first_bits ? most : (1 << (mode->second_bits - 1)) - 1;
    float step = (float)(1 << (16 - mode->first_bits));
    for (int c = 0; c < CHANNELS; c++) {
        int first = clamp((int)(line->ends[0][c] / step), 0, most);
        int second = clamp((int)(line->ends[1][c] / step), 0, most);
        fit.ends[0][c] = first;
        fit.ends[1][c] = clamp(second, first - reach, first + reach);
    }
    choose_indices(&fit, texels);
    return fit;
}

/* Moves the line's ends to where they suit these indices best, by least squares. */
static void refit_line(color_line *line, const int *indices, const block_texels *texels)
{
    float shares[TEXELS];
    float mean = 0;
    for (int i = 0; i < TEXELS; i++) {
        shares[i] = (float)weights[indices[i]] / 64;
        mean += shares[i] / (float)TEXELS;
    }
    for (int c = 0; c < CHANNELS; c++) {
        float middle = 0;
        float rise = 0;
        float run = 0;
        for (int i = 0; i < TEXELS; i++) {
            middle += texels->at[i][c] / (float)TEXELS;
            rise += (shares[i] - mean) * texels->at[i][c];
            run += (shares[i] - mean) * (shares[i] - mean);
        }
        float slope = run > 0 ? rise / run : 0;
        line->ends[0][c] = middle - slope * mean;
        line->ends[1][c] = middle + slope * (1 - mean);
    }
}

static block_fit fit_block(const block_texels *texels)
{
    color_line line = main_line(texels);
    block_fit best = fit_mode(modes, &line, texels);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = round ? 0 : 1; i < sizeof modes / sizeof *modes; i++) {
            block_fit fit = fit_mode(&modes[i], &line, texels);
            best = fit.error < best.error ? fit : best;
        }
        refit_line(&line, best.indices, texels);
    }
    return best;
}

typedef struct {
    uint8_t bytes[BLOCK_BYTES];
    int used;
} block_bits;

static void put_bits(block_bits *out, int value, int count)
{
    for (int i = 0; i < count; i++, out->used++) {
        out->bytes[out->used / 8] |= (uint8_t)((((unsigned)value >> i) & 1) << (out->used % 8));
    }
}

static block_bits pack_block(const block_fit *fit)
{
    /* The first index has no top bit, so it must lie in the first end's half. */
    bool is_swapped = fit->indices[0] >= STEPS / 2;
    const int *first = fit->ends[is_swapped];
    const int *second = fit->ends[!is_swapped];
    const block_mode *mode = fit->mode;
    block_bits out = {0};
    put_bits(&out, mode->code, 5);
    for (int c = 0; c < CHANNELS; c++) {
        put_bits(&out, first[c], LOW_BITS);
    }
    for (int c = 0; c < CHANNELS; c++) {
        bool is_whole = mode->second_bits == mode->first_bits;
        put_bits(&out, is_whole ? second[c] : second[c] - first[c], mode->second_bits);
        for (int bit = mode->first_bits - 1; bit >= LOW_BITS; bit--) {
            put_bits(&out, first[c] >> bit, 1);
        }
    }
    for (int i = 0; i < TEXELS; i++) {
        put_bits(&out, is_swapped ? STEPS - 1 - fit->indices[i] : fit->indices[i], i ? 4 : 3);
    }
    return out;
}

void mp_bc6h_encode(uint8_t *blocks, const float *rgb, size_t width, size_t height)
{
    for (size_t top = 0; top < height; top += 4) {
        for (size_t left = 0; left < width; left += 4) {
            block_texels texels;
            for (size_t i = 0; i < TEXELS; i++) {
                size_t x = left + i % 4 < width ? left + i % 4 : width - 1;
                size_t y = top + i / 4 < height ? top + i / 4 : height - 1;
                for (size_t c = 0; c < CHANNELS; c++) {
                    texels.at[i][c] = to_block_scale(rgb[CHANNELS * (y * width + x) + c]);
                }
            }
            block_fit fit = fit_block(&texels);
            block_bits packed = pack_block(&fit);
            for (int i = 0; i < BLOCK_BYTES; i++) {
                *blocks++ = packed.bytes[i];
            }
        }
    }
}
