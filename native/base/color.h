/* The sRGB transfer function (IEC 61966-2-1). Both directions clamp to 0..1, and NaN gives 0. */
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

static inline double mp_srgb_from_linear(double linear)
{
    linear = mp_saturate(linear);
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

static inline double mp_linear_from_srgb(double encoded)
{
    encoded = mp_saturate(encoded);
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

#endif
