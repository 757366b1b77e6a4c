#include "gamecube/texel.h"

static uint32_t narrow(uint32_t value, int bits)
{
    return (value * ((1U << bits) - 1) + 127) / 255;
}

/* Repeats the low `bits` of `code` until they fill a byte, as the hardware does. */
static uint8_t widen(uint32_t code, int bits)
{
    uint32_t top = code << (8 - bits) & 0xFF;
    return (uint8_t)(top | top >> bits | top >> 2 * bits);
}

/* Converts to grey, with Rec. 709 weights that sum to 256, so that a grey keeps its value. */
static uint32_t intensity(mp_texel texel)
{
    return (54U * texel.r + 183U * texel.g + 19U * texel.b + 128) >> 8;
}

static mp_texel grey(uint8_t value, uint8_t alpha)
{
    return (mp_texel){value, value, value, alpha};
}

static mp_texel widen_rgb5a3(uint32_t code)
{
    if (code & 0x8000) {
        return (mp_texel){widen(code >> 10, 5), widen(code >> 5, 5), widen(code, 5), 255};
    }
    return (mp_texel){widen(code >> 8, 4), widen(code >> 4, 4), widen(code, 4),
                      widen(code >> 12, 3)};
}

static int color_error(mp_texel a, mp_texel b)
{
    return (a.r - b.r) * (a.r - b.r) + (a.g - b.g) * (a.g - b.g) + (a.b - b.b) * (a.b - b.b);
}

static uint32_t narrow_rgb5a3(mp_texel texel)
{
    uint32_t alpha = narrow(texel.a, 3);
    uint32_t coarse =
        alpha << 12 | narrow(texel.r, 4) << 8 | narrow(texel.g, 4) << 4 | narrow(texel.b, 4);
    if (alpha < 7) {
        return coarse;
    }
    /* Both forms can be opaque, and four bits hold some values that five do not. */
    uint32_t fine =
        0x8000 | narrow(texel.r, 5) << 10 | narrow(texel.g, 5) << 5 | narrow(texel.b, 5);
    int coarse_error = color_error(texel, widen_rgb5a3(coarse));
    return coarse_error < color_error(texel, widen_rgb5a3(fine)) ? coarse : fine;
}

uint32_t mp_texel_narrow(mp_gx_format format, mp_texel texel)
{
    switch (format) {
    case MP_GX_I4:
        return narrow(intensity(texel), 4);
    case MP_GX_I8:
        return intensity(texel);
    case MP_GX_IA4:
        return narrow(texel.a, 4) << 4 | narrow(intensity(texel), 4);
    case MP_GX_IA8:
        return (uint32_t)texel.a << 8 | intensity(texel);
    case MP_GX_RGB565:
        return narrow(texel.r, 5) << 11 | narrow(texel.g, 6) << 5 | narrow(texel.b, 5);
    case MP_GX_RGB5A3:
        return narrow_rgb5a3(texel);
    default:
        return (uint32_t)texel.a << 24 | (uint32_t)texel.r << 16 | (uint32_t)texel.g << 8 | texel.b;
    }
}

mp_texel mp_texel_widen(mp_gx_format format, uint32_t code)
{
    switch (format) {
    case MP_GX_I4:
        return grey(widen(code, 4), widen(code, 4));
    case MP_GX_I8:
        return grey((uint8_t)code, (uint8_t)code);
    case MP_GX_IA4:
        return grey(widen(code, 4), widen(code >> 4, 4));
    case MP_GX_IA8:
        return grey((uint8_t)code, (uint8_t)(code >> 8));
    case MP_GX_RGB565:
        return (mp_texel){widen(code >> 11, 5), widen(code >> 5, 6), widen(code, 5), 255};
    case MP_GX_RGB5A3:
        return widen_rgb5a3(code);
    default:
        return (mp_texel){(uint8_t)(code >> 16), (uint8_t)(code >> 8), (uint8_t)code,
                          (uint8_t)(code >> 24)};
    }
}
