/* The BTI header. Its two offsets count from the header itself. */
#include "base/endian.h"
#include "base/memory.h"
#include "gamecube/texture.h"

#include <inttypes.h>

enum {
    AT_FORMAT = 0x00,
    AT_ALPHA = 0x01,
    AT_WIDTH = 0x02,
    AT_HEIGHT = 0x04,
    AT_WRAP_S = 0x06,
    AT_WRAP_T = 0x07,
    AT_HAS_PALETTE = 0x08,
    AT_PALETTE_FORMAT = 0x09, /* counts from IA8 */
    AT_PALETTE_COUNT = 0x0A,
    AT_PALETTE_OFFSET = 0x0C,
    AT_IS_MIPMAPPED = 0x10,
    AT_MIN_FILTER = 0x14,
    AT_MAG_FILTER = 0x15,
    AT_MAX_LOD = 0x17, /* in eighths */
    AT_LEVELS = 0x18,
    AT_IMAGE_OFFSET = 0x1C
};

/* A filter is NEAREST or LINEAR, plus one of the others if there are mip levels. */
enum { NEAREST = 0, LINEAR = 1, NEAREST_LEVEL = 2, BLEND_LEVELS = 4 };

static size_t palette_capacity(const mp_bti *bti)
{
    return mp_gx_palette_capacity((mp_gx_format)bti->format);
}

static bool is_within(int value, int minimum, int maximum)
{
    return value >= minimum && value <= maximum;
}

mp_status mp_bti_check(const mp_bti *bti, mp_error *error)
{
    if (!mp_gx_is_format(bti->format)) {
        return MP_FAIL(error, MP_BAD_FILE, "%d is no texture format", bti->format);
    }
    if (!is_within(bti->width, 1, MP_GX_LARGEST_SIDE) ||
        !is_within(bti->height, 1, MP_GX_LARGEST_SIDE)) {
        return MP_FAIL(error, MP_BAD_FILE, "it is %d x %d, and a side must be 1 to %d", bti->width,
                       bti->height, MP_GX_LARGEST_SIDE);
    }
    if (!is_within(bti->levels, 1, 31) || !((bti->width | bti->height) >> (bti->levels - 1))) {
        return MP_FAIL(error, MP_BAD_FILE, "%d x %d cannot have %d mip levels", bti->width,
                       bti->height, bti->levels);
    }
    if (!is_within(bti->wrap_s, 0, MP_GX_MIRROR) || !is_within(bti->wrap_t, 0, MP_GX_MIRROR)) {
        return MP_FAIL(error, MP_BAD_FILE, "its wrap modes are %d and %d, and must be 0 to 2",
                       bti->wrap_s, bti->wrap_t);
    }
    if (bti->min_filter > LINEAR + BLEND_LEVELS || bti->mag_filter > LINEAR) {
        return MP_FAIL(error, MP_BAD_FILE,
                       "its filters are %d and %d, and must be 0 to 5, and 0 or 1", bti->min_filter,
                       bti->mag_filter);
    }
    if (palette_capacity(bti) && !mp_gx_is_palette_format(bti->palette_format)) {
        return MP_FAIL(error, MP_BAD_FILE, "its palette is not IA8, RGB565 or RGB5A3");
    }
    if (palette_capacity(bti) && !is_within(bti->palette_count, 1, MP_GX_LARGEST_PALETTE)) {
        return MP_FAIL(error, MP_BAD_FILE, "its palette has %d entries, and must have 1 to %d",
                       bti->palette_count, MP_GX_LARGEST_PALETTE);
    }
    return MP_OK;
}

void mp_bti_arrange(mp_bti *bti, bool closest)
{
    bti->min_filter = bti->mag_filter = closest ? NEAREST : LINEAR;
    if (bti->levels > 1) {
        /* The hardware cannot blend two levels through a palette. */
        bti->min_filter += palette_capacity(bti) ? NEAREST_LEVEL : BLEND_LEVELS;
    }
    bti->image_offset = MP_BTI_HEADER_SIZE;
    bti->palette_offset = mp_bti_level_offset(bti, bti->levels);
}

bool mp_bti_blends_levels(const mp_bti *bti)
{
    return bti->min_filter >= BLEND_LEVELS;
}

mp_extent mp_bti_level_extent(const mp_bti *bti, int level)
{
    size_t width = (size_t)bti->width >> level, height = (size_t)bti->height >> level;
    return (mp_extent){width ? width : 1, height ? height : 1};
}

size_t mp_bti_level_offset(const mp_bti *bti, int level)
{
    size_t offset = bti->image_offset;
    for (int i = 0; i < level; i++) {
        offset += mp_gx_level_size((mp_gx_format)bti->format, mp_bti_level_extent(bti, i));
    }
    return offset;
}

void mp_bti_write_header(uint8_t out[MP_BTI_HEADER_SIZE], const mp_bti *bti)
{
    memset(out, 0, MP_BTI_HEADER_SIZE);
    out[AT_FORMAT] = (uint8_t)bti->format;
    out[AT_ALPHA] = (uint8_t)bti->alpha;
    mp_store_be16(out + AT_WIDTH, (uint32_t)bti->width);
    mp_store_be16(out + AT_HEIGHT, (uint32_t)bti->height);
    out[AT_WRAP_S] = (uint8_t)bti->wrap_s;
    out[AT_WRAP_T] = (uint8_t)bti->wrap_t;
    if (palette_capacity(bti)) {
        out[AT_HAS_PALETTE] = 1;
        out[AT_PALETTE_FORMAT] = (uint8_t)(bti->palette_format - MP_GX_IA8);
        mp_store_be16(out + AT_PALETTE_COUNT, (uint32_t)bti->palette_count);
        mp_store_be32(out + AT_PALETTE_OFFSET, (uint32_t)bti->palette_offset);
    }
    out[AT_IS_MIPMAPPED] = bti->levels > 1;
    out[AT_MIN_FILTER] = (uint8_t)bti->min_filter;
    out[AT_MAG_FILTER] = (uint8_t)bti->mag_filter;
    out[AT_MAX_LOD] = (uint8_t)(8 * (bti->levels - 1));
    out[AT_LEVELS] = (uint8_t)bti->levels;
    mp_store_be32(out + AT_IMAGE_OFFSET, (uint32_t)bti->image_offset);
}

void mp_bti_move_data(uint8_t header[MP_BTI_HEADER_SIZE], size_t distance)
{
    uint8_t *fields[] = {header + AT_PALETTE_OFFSET, header + AT_IMAGE_OFFSET};
    for (size_t i = 0; i < MP_COUNT_OF(fields); i++) {
        uint32_t offset = mp_load_be32(fields[i]);
        mp_store_be32(fields[i], offset ? (uint32_t)(distance + offset - MP_BTI_HEADER_SIZE) : 0);
    }
}

static mp_status check_span(const char *name, uint64_t start, uint64_t end, mp_text file,
                            mp_error *error)
{
    if (start < MP_BTI_HEADER_SIZE) {
        return MP_FAIL(error, MP_BAD_FILE, "its %s starts inside its header", name);
    }
    if (end > file.size) {
        return MP_FAIL(error, MP_BAD_FILE,
                       "it has %" PRIu64 " bytes, and its %s ends after %" PRIu64,
                       (uint64_t)file.size, name, end);
    }
    return MP_OK;
}

/* This ignores the flags for a palette and for mip maps, because some writers leave them unset. */
mp_status mp_bti_read(mp_bti *bti, mp_text file, mp_error *error)
{
    if (file.size < MP_BTI_HEADER_SIZE) {
        return MP_FAIL(error, MP_BAD_FILE, "it ends inside its header");
    }
    const uint8_t *header = (const uint8_t *)file.data;
    *bti = (mp_bti){
        .format = header[AT_FORMAT],
        .alpha = header[AT_ALPHA] < MP_GX_BLENDED ? header[AT_ALPHA] : MP_GX_BLENDED,
        .width = mp_load_be16(header + AT_WIDTH),
        .height = mp_load_be16(header + AT_HEIGHT),
        .levels = header[AT_LEVELS] ? header[AT_LEVELS] : 1,
        .wrap_s = header[AT_WRAP_S],
        .wrap_t = header[AT_WRAP_T],
        .min_filter = header[AT_MIN_FILTER],
        .mag_filter = header[AT_MAG_FILTER],
        .palette_format = MP_GX_IA8 + header[AT_PALETTE_FORMAT],
        .palette_count = mp_load_be16(header + AT_PALETTE_COUNT),
        .image_offset = mp_load_be32(header + AT_IMAGE_OFFSET),
        .palette_offset = mp_load_be32(header + AT_PALETTE_OFFSET),
    };
    if (mp_bti_check(bti, error) != MP_OK ||
        check_span("image", bti->image_offset, mp_bti_level_offset(bti, bti->levels), file,
                   error) != MP_OK) {
        return MP_BAD_FILE;
    }
    if (!palette_capacity(bti)) {
        bti->palette_format = bti->palette_count = 0;
        bti->palette_offset = 0;
        return MP_OK;
    }
    return check_span("palette", bti->palette_offset,
                      bti->palette_offset + 2 * (uint64_t)bti->palette_count, file, error);
}

mp_status mp_bti_decode(uint8_t *rgba, const mp_bti *bti, mp_text file, int level, mp_error *error)
{
    const uint8_t *bytes = (const uint8_t *)file.data;
    mp_gx_palette palette = {.format = (mp_gx_format)bti->palette_format,
                             .entries = bytes + bti->palette_offset,
                             .count = (size_t)bti->palette_count};
    return mp_gx_decode(rgba, (mp_gx_format)bti->format, bytes + mp_bti_level_offset(bti, level),
                        mp_bti_level_extent(bti, level), &palette, error);
}
