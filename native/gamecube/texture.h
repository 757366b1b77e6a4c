/* The console's textures. An image is RGBA8 with straight alpha, top row first, at least 1 x 1. */
#ifndef MP_GAMECUBE_TEXTURE_H
#define MP_GAMECUBE_TEXTURE_H

#include "texture/texture.h"

/* ---- Texels ---- */

/* The hardware's numbers. */
typedef enum {
    MP_GX_I4 = 0,
    MP_GX_I8 = 1,
    MP_GX_IA4 = 2,
    MP_GX_IA8 = 3,
    MP_GX_RGB565 = 4,
    MP_GX_RGB5A3 = 5,
    MP_GX_RGBA8 = 6,
    MP_GX_C4 = 8,
    MP_GX_C8 = 9,
    MP_GX_C14X2 = 10,
    MP_GX_CMPR = 14
} mp_gx_format;

enum { MP_GX_TALLEST_TILE = 8, MP_GX_ALIGNMENT = 32 };
enum { MP_GX_LARGEST_SIDE = 1024, MP_GX_LARGEST_PALETTE = 1 << 14, MP_GX_CODES = 1 << 16 };

typedef struct {
    mp_gx_format format;    /* of the entries: IA8, RGB565 or RGB5A3 */
    const uint8_t *entries; /* big-endian; for decoding */
    size_t count;
    const uint16_t *indices; /* the entry for each of the format's MP_GX_CODES; for encoding */
} mp_gx_palette;

bool mp_gx_is_format(int number);

static inline bool mp_gx_is_palette_format(int number)
{
    return number >= MP_GX_IA8 && number <= MP_GX_RGB5A3;
}

/* Returns how many palette entries a texel can choose from, or 0 for a format without a palette. */
size_t mp_gx_palette_capacity(mp_gx_format format);

/* Returns the bytes of one level, in whole tiles. */
size_t mp_gx_level_size(mp_gx_format format, mp_extent size);

/* Encodes one level in any format but CMPR. Partial tiles repeat the edge. Only C4, C8 and C14X2
 * read `palette`. */
void mp_gx_encode(uint8_t *out, mp_gx_format format, const uint8_t *rgba, mp_extent size,
                  const mp_gx_palette *palette);

/* Encodes one level as CMPR. Texels with less alpha than `threshold` become transparent, and all
 * others opaque. */
void mp_gx_encode_cmpr(uint8_t *out, const uint8_t *rgba, mp_extent size, int threshold);

/* Decodes one level. Returns MP_BAD_FILE if a texel that is not padding points past the palette. */
mp_status mp_gx_decode(uint8_t *rgba, mp_gx_format format, const uint8_t *tiles, mp_extent size,
                       const mp_gx_palette *palette, mp_error *error);

/* ---- Choosing a format, and a palette ---- */

typedef enum { MP_GX_OPAQUE, MP_GX_CUTOUT, MP_GX_BLENDED } mp_gx_alpha;

typedef struct {
    mp_gx_alpha alpha;
    bool is_grey;
    uint32_t exact_formats;      /* bit n: format n loses nothing; I4 and I8 count as opaque */
    mp_gx_format palette_format; /* the one that suits best */
} mp_gx_survey;

/* Finds what an image needs of a format. With `skip_hidden`, the colour of a texel of alpha 0 does
 * not count. */
mp_gx_survey mp_gx_survey_image(const uint8_t *rgba, size_t count, bool skip_hidden);

/* Counts the colours, stopping at 257, which is one more than C8 holds. */
size_t mp_gx_count_colors(const uint8_t *rgba, size_t count, bool skip_hidden);

/* Chooses up to `*count` entries in `format`, and leaves their number there. `rgba` holds the
 * texels of all levels, of which the first `top_count` are level 0: its colours are kept as they
 * are if they fit. Fills in the `entries` and `indices` of mp_gx_palette. */
mp_status mp_gx_palette_fit(uint8_t *entries, size_t *count, uint16_t *indices, mp_gx_format format,
                            const uint8_t *rgba, size_t texel_count, size_t top_count);

/* ---- BTI ----
 *
 * A header, the levels from the largest down, and the palette. */

enum { MP_BTI_HEADER_SIZE = 32, MP_BTI_LOD_STEPS = 8, MP_BTI_RULES = 3 };

typedef enum { MP_GX_CLAMP, MP_GX_REPEAT, MP_GX_MIRROR } mp_gx_wrap;

typedef struct {
    int format, alpha, width, height, levels;
    int wrap_s, wrap_t, min_filter, mag_filter;
    int is_mipmapped, edge_lod, bias_clamp, anisotropy;
    int min_lod, max_lod, lod_bias;    /* in MP_BTI_LOD_STEPS a level; the bias in hundredths */
    int palette_format, palette_count; /* an mp_gx_format, and 0 without a palette */
    size_t image_offset, palette_offset;
} mp_bti;

/* Checks that the hardware supports each value. It ignores the offsets. */
mp_status mp_bti_check(const mp_bti *bti, mp_error *error);

/* Sets the filters and the offsets, from the other fields once they are checked. */
void mp_bti_arrange(mp_bti *bti, bool closest);

/* Takes the filters and the settings for levels of detail from `old`, as far as they suit. */
void mp_bti_inherit(mp_bti *bti, const mp_bti *old);

/* Makes both filters take the nearest texel, or blend texels. The choice of levels stays. */
void mp_bti_set_nearest(mp_bti *bti, bool closest);

bool mp_bti_is_nearest(const mp_bti *bti);

/* Lists what can be decoded, but the console would draw wrongly. Returns how many there are. */
size_t mp_bti_broken_rules(const char *rules[MP_BTI_RULES], const mp_bti *bti);

size_t mp_bti_image_size(const mp_bti *bti);
size_t mp_bti_palette_size(const mp_bti *bti);

/* Sets the offsets, for data that follows `header_size` bytes. Returns the size of the file. */
size_t mp_bti_place_data(mp_bti *bti, size_t header_size);

/* Copies the levels and the palette to the file `out`. `to` is `from` after mp_bti_place_data, and
 * may have fewer levels. */
void mp_bti_copy_data(uint8_t *out, const mp_bti *to, const mp_bti *from, mp_text file);

/* Whether the minifying filter blends two mip levels. */
bool mp_bti_blends_levels(const mp_bti *bti);

mp_extent mp_bti_level_extent(const mp_bti *bti, int level);

/* Returns where a level starts in the file. Level `bti->levels` starts at the end of the image. */
size_t mp_bti_level_offset(const mp_bti *bti, int level);

void mp_bti_write_header(uint8_t out[MP_BTI_HEADER_SIZE], const mp_bti *bti);

/* Rewrites a header's offsets, for data that starts `distance` bytes from the header's start. */
void mp_bti_move_data(uint8_t header[MP_BTI_HEADER_SIZE], size_t distance);

/* Returns how far the image lies from the start of its header. */
size_t mp_bti_image_offset(const uint8_t header[MP_BTI_HEADER_SIZE]);

/* Reads a file's header. It is safe on damaged files: after MP_OK, every level and the palette lie
 * inside `file`. */
mp_status mp_bti_read(mp_bti *bti, mp_text file, mp_error *error);

/* Decodes one level of a file that mp_bti_read accepted. */
mp_status mp_bti_decode(uint8_t *rgba, const mp_bti *bti, mp_text file, int level, mp_error *error);

/* Decodes every level, which finds texels past the palette, and sets `alpha` from the largest. */
mp_status mp_bti_find_alpha(mp_bti *bti, mp_text file, mp_error *error);

/* ---- TPL ----
 *
 * Several images. Each is described by an mp_bti whose offsets count from the start of the file. */

enum { MP_TPL_MOST_IMAGES = 4096 };

/* Checks all headers, and counts the images. It is safe on damaged files. */
mp_status mp_tpl_check(size_t *count, mp_text file, mp_error *error);

/* Reads the headers of one image, in a file that mp_tpl_check accepted. TPL has no `alpha`. */
mp_status mp_tpl_read(mp_bti *bti, mp_text file, size_t index, mp_error *error);

/* Sets the offsets for a file of this image alone. Returns the size of the file. */
size_t mp_tpl_place_data(mp_bti *bti);

/* Writes all that comes before the image of such a file. */
void mp_tpl_write_headers(uint8_t *out, const mp_bti *bti);

#endif
