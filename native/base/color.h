/* The sRGB transfer function (IEC 61966-2-1). Negative values and NaN give 0. */
#ifndef MP_COLOR_H
#define MP_COLOR_H

#include <math.h>

static inline double mp_saturate(double value)
{
    if (!(value > 0)) {
        return 0;
    }
    return value < 1 ? value : 1;
}

/* Encodes linear light. The curve continues above 1, for colours brighter than white. */
static inline double mp_srgb_from_hdr(double linear)
{
    if (!(linear > 0)) {
        return 0;
    }
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

/* Encodes linear light, clamped to 0..1. */
static inline double mp_srgb_from_linear(double linear)
{
    return mp_srgb_from_hdr(mp_saturate(linear));
}

/* Decodes an sRGB value, clamped to 0..1. */
static inline double mp_linear_from_srgb(double encoded)
{
    encoded = mp_saturate(encoded);
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

#endif
