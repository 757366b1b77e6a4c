/* A block has two ends, and a 3-bit code for each texel. If the first end is the higher, 7 equal
 * steps lie between them. Otherwise 5 do, and two more codes stand for 0 and 255. */
#include "texture/bc4.h"

#include <math.h>

enum { TEXELS = 16, FINE_STEPS = 7, COARSE_STEPS = 5, REFINEMENTS = 2 };

typedef struct {
    int low, high, steps;
    int places[TEXELS]; /* each texel's nearest step, counted from `low` */
    float error;
} ramp;

static inline float value_at(const ramp *r, int place)
{
    return (float)r->low + (float)place * ((float)(r->high - r->low) / (float)r->steps);
}

static inline float squared(float value)
{
    return value * value;
}

/* Returns the squared error of the nearer of 0 and 255. */
static inline float error_of_extreme(float value)
{
    return squared(value < 128 ? value : 255 - value);
}

static ramp fit(const float *values, int low, int high, int steps)
{
    ramp r = {.low = low, .high = high, .steps = steps};
    float scale = high > low ? (float)steps / (float)(high - low) : 0, errors[TEXELS];
    for (int i = 0; i < TEXELS; i++) {
        int place = (int)((values[i] - (float)low) * scale + 0.5F);
        place = place < 0 ? 0 : place;
        r.places[i] = place > steps ? steps : place;
        errors[i] = squared(value_at(&r, r.places[i]) - values[i]);
    }
    for (int i = 0; i < TEXELS; i++) {
        bool is_extreme = steps == COARSE_STEPS && error_of_extreme(values[i]) < errors[i];
        r.error += is_extreme ? error_of_extreme(values[i]) : errors[i];
    }
    return r;
}

static int nearest_byte(float value)
{
    return value < 0 ? 0 : value > 255 ? 255 : (int)(value + 0.5F);
}

/* Moves a fine ramp's ends to the least-squares line through its texels, while that helps. */
static ramp refine(ramp best, const float *values)
{
    for (int round = 0; round < REFINEMENTS && best.error > 0; round++) {
        float x = 0, y = 0, xx = 0, xy = 0;
        for (int i = 0; i < TEXELS; i++) {
            float place = (float)best.places[i];
            x += place;
            y += values[i];
            xx += place * place;
            xy += place * values[i];
        }
        float spread = (float)TEXELS * xx - x * x;
        float slope = spread > 0 ? ((float)TEXELS * xy - x * y) / spread : 0;
        float start = (y - slope * x) / (float)TEXELS;
        int low = nearest_byte(start), high = nearest_byte(start + slope * (float)FINE_STEPS);
        if (low >= high || (low == best.low && high == best.high)) {
            break;
        }
        ramp moved = fit(values, low, high, FINE_STEPS);
        if (moved.error >= best.error) {
            break;
        }
        best = moved;
    }
    return best;
}

static ramp best_ramp(const float *values)
{
    int low = 255, high = 0, inner_low = 255, inner_high = 0;
    for (int i = 0; i < TEXELS; i++) {
        int value = (int)values[i];
        low = value < low ? value : low;
        high = value > high ? value : high;
        inner_low = value > 0 && value < inner_low ? value : inner_low;
        inner_high = value < 255 && value > inner_high ? value : inner_high;
    }
    /* Steps of exactly 1 hold a narrow block whole, however a decoder rounds. */
    if (high - low <= FINE_STEPS) {
        low = low > 255 - FINE_STEPS ? 255 - FINE_STEPS : low;
        return fit(values, low, low + FINE_STEPS, FINE_STEPS);
    }
    ramp fine = refine(fit(values, low, high, FINE_STEPS), values);
    if (inner_low > inner_high) {
        return fine;
    }
    ramp coarse = fit(values, inner_low, inner_high, COARSE_STEPS);
    return coarse.error < fine.error ? coarse : fine;
}

static uint64_t code_of(const ramp *r, int place, float value)
{
    bool is_fine = r->steps == FINE_STEPS;
    if (!is_fine && error_of_extreme(value) < squared(value_at(r, place) - value)) {
        return value < 128 ? 6 : 7;
    }
    int from_first = is_fine ? r->steps - place : place;
    return (uint64_t)(from_first == 0 ? 0 : from_first == r->steps ? 1 : from_first + 1);
}

static void encode_block(uint8_t *out, const float *values)
{
    ramp r = best_ramp(values);
    uint64_t bits = (uint64_t)(r.steps == FINE_STEPS ? r.high | r.low << 8 : r.low | r.high << 8);
    for (int i = 0; i < TEXELS; i++) {
        bits |= code_of(&r, r.places[i], values[i]) << (16 + 3 * i);
    }
    for (int i = 0; i < MP_BC4_BLOCK_BYTES; i++) {
        out[i] = (uint8_t)(bits >> 8 * i);
    }
}

static int unit_component(const uint8_t *normal, size_t axis)
{
    float v[3] = {(float)normal[0] - 127.5F, (float)normal[1] - 127.5F, (float)normal[2] - 127.5F};
    return nearest_byte(127.5F +
                        127.5F * v[axis] / sqrtf(squared(v[0]) + squared(v[1]) + squared(v[2])));
}

void mp_bc4_encode(uint8_t *out, const uint8_t *rgba, size_t width, size_t height, size_t channels)
{
    for (size_t top = 0; top < height; top += 4) {
        for (size_t left = 0; left < width; left += 4) {
            for (size_t channel = 0; channel < channels; channel++) {
                float values[TEXELS];
                for (size_t i = 0; i < TEXELS; i++) {
                    size_t x = left + i % 4 < width ? left + i % 4 : width - 1;
                    size_t y = top + i / 4 < height ? top + i / 4 : height - 1;
                    const uint8_t *texel = rgba + 4 * (y * width + x);
                    values[i] = (float)(channels == 1 ? texel[0] : unit_component(texel, channel));
                }
                encode_block(out, values);
                out += MP_BC4_BLOCK_BYTES;
            }
        }
    }
}
