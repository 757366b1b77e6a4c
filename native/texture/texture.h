/* Images: from Blender's floats to bytes, and from bytes to files. */
#ifndef MP_TEXTURE_H
#define MP_TEXTURE_H

#include "base/buffer.h"

/* ---- Converting Blender's pixels ---- */

/* Pixels as Blender hands them over: RGBA floats, bottom row first. */
typedef struct {
    const float *texels;
    size_t width, height;
    bool srgb;          /* colour is sRGB-encoded in steps of 1/255, not linear */
    bool premultiplied; /* colour is multiplied by alpha */
} mp_pixels;

typedef enum { MP_RED, MP_GREEN, MP_BLUE, MP_ALPHA, MP_LUMINANCE } mp_channel;

/* One output channel: offset + factor x the linear value of a source channel. Unless the
 * cutoff is -INFINITY, that value first becomes 1 from the cutoff up and 0 below it. */
typedef struct {
    mp_channel channel;
    float factor, offset, cutoff;
} mp_channel_recipe;

/* Writes RGBA8 with straight alpha, top row first; `out` holds 4 x width x height bytes. With
 * `srgb` the three colour channels are sRGB-encoded. Values are clamped, and NaN gives 0. */
void mp_pixels_to_rgba8(uint8_t *out, const mp_pixels *source, const mp_channel_recipe recipes[4],
                        bool srgb);

/* Gives each texel of a normal map length 1, in place. */
void mp_normals_normalise(uint8_t *rgba, size_t texel_count);

/* ---- Filtering ----
 *
 * From here on an image is RGBA8 with straight alpha, top row first, and at least 1 x 1. */

typedef struct {
    size_t width, height;
} mp_extent;

/* What the channels mean, and so how texels are averaged. */
typedef enum {
    MP_USAGE_COLOR,  /* sRGB: in linear light, weighted by alpha */
    MP_USAGE_NORMAL, /* as vectors, which are then renormalised */
    MP_USAGE_DATA    /* each channel by itself */
} mp_usage;

/* Resamples an image into `out`: by covered area along an axis that shrinks, and linearly along
 * one that grows.
 *
 * `exact_out`, unless NULL, gets the result before rounding, as four floats a texel. Pass that as
 * the next call's `exact`, in place of `rgba`, and rounding errors do not pile up over a chain of
 * mip levels. One of `rgba` and `exact` is NULL. */
mp_status mp_image_resample(uint8_t *out, float *exact_out, mp_extent to, const uint8_t *rgba,
                            const float *exact, mp_extent from, mp_usage usage);

/* Resamples by taking the texel under each new texel's centre. */
void mp_image_pick_nearest(uint8_t *out, mp_extent to, const uint8_t *rgba, mp_extent from);

/* Returns the share of texels whose alpha is `threshold` or more. */
double mp_alpha_coverage(const uint8_t *rgba, size_t count, int threshold);

/* Scales alpha as little as it can, so that the coverage comes nearest to `coverage`. `threshold`
 * is 1 to 255. */
void mp_alpha_set_coverage(uint8_t *rgba, size_t count, int threshold, double coverage);

/* Gives texels of alpha 0 the colour of the visible ones nearby, so that a renderer's filtering
 * draws no fringe. An image with nothing visible stays as it is. */
mp_status mp_alpha_fill_hidden(uint8_t *rgba, mp_extent size);

/* ---- DDS ----
 *
 * One 2D texture of BC7 blocks: the header, then each level, largest first. */

enum { MP_DDS_HEADER_SIZE = 148, MP_DDS_LARGEST_SIDE = 32768 };

typedef struct {
    uint32_t width, height, levels;
    bool srgb;
} mp_dds;

/* Checks that the sides are 1 to MP_DDS_LARGEST_SIDE, and can be halved into that many levels. */
mp_status mp_dds_check(const mp_dds *dds, mp_error *error);

/* Returns where a level starts in the file. Level `dds->levels` starts at the end. */
size_t mp_dds_level_offset(const mp_dds *dds, uint32_t level);

void mp_dds_write_header(mp_buffer *out, const mp_dds *dds);

/* Checks that the file is a 2D DDS texture of any format, whose largest level is complete. It is
 * safe on damaged files. */
mp_status mp_dds_identify(bool *is_bc7, mp_text file, mp_error *error);

/* Reads a BC7 file's header. It is safe on damaged files: after MP_OK, every level lies inside
 * `file`. */
mp_status mp_dds_read(mp_dds *dds, mp_text file, mp_error *error);

/* A cube map holds BC6H blocks: the header, then all levels of each of its six faces in turn. */
void mp_dds_write_cube_header(mp_buffer *out, const mp_dds *face);

/* Tells whether the header is that of a BC6H cube map. It is safe on any bytes. */
bool mp_dds_is_cube(mp_text file);

/* Reads a BC6H cube map's header, and checks that all faces lie inside `file`. */
mp_status mp_dds_read_cube(mp_dds *face, mp_text file, mp_error *error);

/* ---- Reading PNG ----
 *
 * stb_image decodes, but never sees the user's file: it would inflate without bound, and read past
 * a short palette. So split the file, inflate exactly `rows_size` bytes with zlib, and pass those
 * to mp_png_decode, which builds a harmless PNG of them. All three functions take any bytes. */

#define MP_PNG_SIGNATURE "\x89PNG\r\n\x1A\n"

enum { MP_PNG_LARGEST_SIDE = 16384 };

typedef enum { MP_PNG_HAS_HEADER, MP_PNG_NOT_PNG, MP_PNG_TRUNCATED } mp_png_start;

/* Reads the size from the first 33 bytes. It is what the file claims, so a side may be 0. */
mp_png_start mp_png_read_size(mp_extent *size, mp_text file);

/* Borrows from the file. */
typedef struct {
    mp_extent size;
    size_t rows_size; /* of the image data, once inflated */
    mp_text header, palette, transparency;
} mp_png;

/* Finds the file's chunks, and appends the image data to `compressed` unless that is NULL. Returns
 * MP_OUT_OF_RANGE for a size that cannot be decoded, and MP_BAD_FILE for any other fault, such as
 * too little data for the size. */
mp_status mp_png_split(mp_png *png, mp_buffer *compressed, mp_text file);

/* Decodes the inflated rows. `out` holds 4 x width x height bytes. A 16-bit sample gives its high
 * byte. */
mp_status mp_png_decode(uint8_t *out, const mp_png *png, mp_text rows);

/* ---- Writing PNG ----
 *
 * Filter, compress the result with zlib, then wrap it. */

/* Applies PNG's row filter. `out` holds height x (1 + 4 x width) bytes. */
void mp_png_filter(uint8_t *out, const uint8_t *rgba, size_t width, size_t height);

void mp_png_wrap(mp_buffer *out, uint32_t width, uint32_t height, mp_text compressed);

#endif
