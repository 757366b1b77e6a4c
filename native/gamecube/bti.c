/* The BTI header. Its two offsets count from the header itself. */
#include "base/endian.h"
#include "base/memory.h"
#include "gamecube/texture.h"

#include <inttypes.h>
#include <stdlib.h>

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
    AT_EDGE_LOD = 0x11,
    AT_BIAS_CLAMP = 0x12,
    AT_ANISOTROPY = 0x13,
    AT_MIN_FILTER = 0x14,
    AT_MAG_FILTER = 0x15,
    AT_MIN_LOD = 0x16,
    AT_MAX_LOD = 0x17,
    AT_LEVELS = 0x18,
    AT_LOD_BIAS = 0x1A,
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
    bti->is_mipmapped = bti->levels > 1;
    bti->min_lod = 0;
    bti->max_lod = MP_BTI_LOD_STEPS * (bti->levels - 1);
    mp_bti_place_data(bti, MP_BTI_HEADER_SIZE);
}

void mp_bti_inherit(mp_bti *bti, const mp_bti *old)
{
    mp_bti_arrange(bti, !(old->min_filter & LINEAR));
    bti->mag_filter = old->mag_filter;
    if (bti->levels == old->levels || (bti->levels > 1 && old->min_filter > LINEAR)) {
        bti->min_filter = old->min_filter;
    }
    if (palette_capacity(bti) && mp_bti_blends_levels(bti)) {
        bti->min_filter += NEAREST_LEVEL - BLEND_LEVELS;
    }
    if (bti->levels == old->levels) {
        bti->is_mipmapped = old->is_mipmapped;
        bti->max_lod = old->max_lod;
    }
    bti->min_lod = old->min_lod < bti->max_lod ? old->min_lod : bti->max_lod;
    bti->edge_lod = old->edge_lod;
    bti->bias_clamp = old->bias_clamp;
    bti->anisotropy = old->anisotropy;
    bti->lod_bias = old->lod_bias;
    if (bti->format == old->format && bti->palette_format == old->palette_format) {
        bti->alpha = old->alpha;
    }
}

void mp_bti_set_nearest(mp_bti *bti, bool closest)
{
    bti->mag_filter = closest ? NEAREST : LINEAR;
    bti->min_filter = (bti->min_filter & ~LINEAR) | bti->mag_filter;
}

bool mp_bti_is_nearest(const mp_bti *bti)
{
    return bti->mag_filter == NEAREST;
}

static bool is_legal_side(int side, int wrap, int levels)
{
    return !(side & (side - 1)) || (wrap == MP_GX_CLAMP && levels == 1);
}

size_t mp_bti_broken_rules(const char *rules[MP_BTI_RULES], const mp_bti *bti)
{
    size_t count = 0;
    if (!is_legal_side(bti->width, bti->wrap_s, bti->levels) ||
        !is_legal_side(bti->height, bti->wrap_t, bti->levels)) {
        rules[count++] = "repeats, mirrors or has mip maps along a side that is no power of two";
    }
    if (bti->palette_count && mp_bti_blends_levels(bti)) {
        rules[count++] = "blends between mip levels, which the console cannot do with a palette";
    }
    if (bti->image_offset % MP_GX_ALIGNMENT || bti->palette_offset % MP_GX_ALIGNMENT) {
        rules[count++] = "has its image or palette at an offset that is no multiple of 32";
    }
    return count;
}

size_t mp_bti_image_size(const mp_bti *bti)
{
    return mp_bti_level_offset(bti, bti->levels) - bti->image_offset;
}

size_t mp_bti_palette_size(const mp_bti *bti)
{
    return 2 * (size_t)bti->palette_count;
}

static size_t aligned(size_t size)
{
    return (size + MP_GX_ALIGNMENT - 1) / MP_GX_ALIGNMENT * MP_GX_ALIGNMENT;
}

size_t mp_bti_place_data(mp_bti *bti, size_t header_size)
{
    bti->image_offset = aligned(header_size);
    bti->palette_offset = mp_bti_level_offset(bti, bti->levels);
    return bti->palette_offset + aligned(mp_bti_palette_size(bti));
}

void mp_bti_copy_data(uint8_t *out, const mp_bti *to, const mp_bti *from, mp_text file)
{
    size_t palette_size = mp_bti_palette_size(to);
    memcpy(out + to->image_offset, file.data + from->image_offset, mp_bti_image_size(to));
    memset(out + to->palette_offset, 0, aligned(palette_size));
    memcpy(out + to->palette_offset, file.data + from->palette_offset, palette_size);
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
    out[AT_IS_MIPMAPPED] = (uint8_t)bti->is_mipmapped;
    out[AT_EDGE_LOD] = (uint8_t)bti->edge_lod;
    out[AT_BIAS_CLAMP] = (uint8_t)bti->bias_clamp;
    out[AT_ANISOTROPY] = (uint8_t)bti->anisotropy;
    out[AT_MIN_FILTER] = (uint8_t)bti->min_filter;
    out[AT_MAG_FILTER] = (uint8_t)bti->mag_filter;
    out[AT_MIN_LOD] = (uint8_t)bti->min_lod;
    out[AT_MAX_LOD] = (uint8_t)bti->max_lod;
    mp_store_be16(out + AT_LOD_BIAS, (uint16_t)bti->lod_bias);
    out[AT_LEVELS] = (uint8_t)bti->levels;
    mp_store_be32(out + AT_IMAGE_OFFSET, (uint32_t)bti->image_offset);
}

size_t mp_bti_image_offset(const uint8_t header[MP_BTI_HEADER_SIZE])
{
    return mp_load_be32(header + AT_IMAGE_OFFSET);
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
        .alpha = header[AT_ALPHA], /* games have other numbers too, which mean blended */
        .width = mp_load_be16(header + AT_WIDTH),
        .height = mp_load_be16(header + AT_HEIGHT),
        .levels = header[AT_LEVELS] ? header[AT_LEVELS] : 1,
        .wrap_s = header[AT_WRAP_S],
        .wrap_t = header[AT_WRAP_T],
        .min_filter = header[AT_MIN_FILTER],
        .mag_filter = header[AT_MAG_FILTER],
        .is_mipmapped = header[AT_IS_MIPMAPPED],
        .edge_lod = header[AT_EDGE_LOD],
        .bias_clamp = header[AT_BIAS_CLAMP],
        .anisotropy = header[AT_ANISOTROPY],
        .min_lod = (header[AT_MIN_LOD] ^ 0x80) - 0x80,
        .max_lod = (header[AT_MAX_LOD] ^ 0x80) - 0x80,
        .lod_bias = (mp_load_be16(header + AT_LOD_BIAS) ^ 0x8000) - 0x8000,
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

mp_status mp_bti_find_alpha(mp_bti *bti, mp_text file, mp_error *error)
{
    size_t count = (size_t)bti->width * (size_t)bti->height;
    uint8_t *rgba = calloc(count, 4);
    if (!rgba) {
        return MP_OUT_OF_MEMORY;
    }
    mp_status status = MP_OK;
    for (int level = bti->levels - 1; level >= 0 && status == MP_OK; level--) {
        status = mp_bti_decode(rgba, bti, file, level, error);
    }
    bool is_intensity = bti->format == MP_GX_I4 || bti->format == MP_GX_I8;
    bti->alpha = (int)(is_intensity ? MP_GX_OPAQUE : mp_gx_survey_image(rgba, count, true).alpha);
    free(rgba);
    return status;
}
