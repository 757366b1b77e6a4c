/* Finds what an image needs of a texture format. */
#include "gamecube/texel.h"

static bool holds(mp_gx_format format, mp_texel texel)
{
    mp_texel stored = mp_texel_widen(format, mp_texel_narrow(format, texel));
    if (format == MP_GX_I4 || format == MP_GX_I8) {
        stored.a = 255;
    }
    return memcmp(&stored, &texel, sizeof texel) == 0;
}

static mp_texel counted_texel(const uint8_t *rgba, size_t index, bool skip_hidden)
{
    mp_texel texel = mp_texel_at(rgba, index);
    return skip_hidden && !texel.a ? (mp_texel){0} : texel;
}

static size_t count_codes(const uint8_t *rgba, size_t count, bool skip_hidden, mp_gx_format format)
{
    uint8_t seen[MP_GX_CODES / 8] = {0};
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t code = mp_texel_narrow(format, counted_texel(rgba, i, skip_hidden));
        found += !(seen[code / 8] >> code % 8 & 1);
        seen[code / 8] |= (uint8_t)(1 << code % 8);
    }
    return found;
}

static mp_gx_format best_palette_format(const mp_gx_survey *survey)
{
    for (mp_gx_format format = MP_GX_IA8; format <= MP_GX_RGB5A3; format++) {
        if (survey->exact_formats >> format & 1) {
            return format;
        }
    }
    return survey->alpha == MP_GX_OPAQUE ? MP_GX_RGB565 : MP_GX_RGB5A3;
}

mp_gx_survey mp_gx_survey_image(const uint8_t *rgba, size_t count, bool skip_hidden)
{
    mp_gx_survey survey = {.alpha = MP_GX_OPAQUE};
    for (size_t i = 0; i < count && survey.alpha != MP_GX_BLENDED; i++) {
        if (rgba[4 * i + 3] != 255) {
            survey.alpha = rgba[4 * i + 3] ? MP_GX_BLENDED : MP_GX_CUTOUT;
        }
    }
    survey.exact_formats = 1U << MP_GX_RGBA8;
    for (mp_gx_format format = MP_GX_I4; format < MP_GX_RGBA8; format++) {
        size_t held = 0;
        while (held < count && holds(format, counted_texel(rgba, held, skip_hidden))) {
            held++;
        }
        survey.exact_formats |= (uint32_t)(held == count) << format;
    }
    survey.is_grey = survey.exact_formats >> MP_GX_IA8 & 1;
    survey.palette_format = best_palette_format(&survey);
    if (survey.exact_formats >> survey.palette_format & 1) {
        size_t codes = count_codes(rgba, count, skip_hidden, survey.palette_format);
        for (mp_gx_format format = MP_GX_C4; format <= MP_GX_C14X2; format++) {
            survey.exact_formats |= (uint32_t)(codes <= mp_gx_palette_capacity(format)) << format;
        }
    }
    return survey;
}

size_t mp_gx_count_colors(const uint8_t *rgba, size_t count, bool skip_hidden)
{
    enum { MAX_COUNT = 257, SLOT_BITS = 10, SLOTS = 1 << SLOT_BITS };
    uint32_t colors[SLOTS] = {0};
    bool is_taken[SLOTS] = {0};
    size_t found = 0;
    for (size_t i = 0; i < count && found < MAX_COUNT; i++) {
        mp_texel texel = counted_texel(rgba, i, skip_hidden);
        uint32_t color;
        memcpy(&color, &texel, sizeof color);
        size_t slot = color * 0x9E3779B1U >> (32 - SLOT_BITS);
        while (is_taken[slot] && colors[slot] != color) {
            slot = (slot + 1) % SLOTS;
        }
        found += !is_taken[slot];
        is_taken[slot] = true;
        colors[slot] = color;
    }
    return found;
}
