/* Checks and rebuilds a PNG file before stb_image sees it. PNG is as in ISO/IEC 15948; checksums
 * are neither read nor made. */
#include "texture/texture.h"

#include "base/endian.h"
#include "base/memory.h"

#include <errno.h>
#include <string.h>

#ifndef __clang_analyzer__ /* its findings there would not be ours to mend */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#endif
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_NO_HDR
#define STBI_NO_FAILURE_STRINGS /* they can quote the file */
#define STBI_MAX_DIMENSIONS MP_PNG_LARGEST_SIDE
#pragma GCC diagnostic ignored "-Wunused-function" /* gcc asks at the end of the file */
#include <stb_image.h>

enum {
    SIGNATURE_SIZE = sizeof MP_PNG_SIGNATURE - 1,
    CHUNK_FRAME = 12, /* length, type and checksum */
    HEADER_SIZE = 13,
    HEADER_END = SIGNATURE_SIZE + CHUNK_FRAME + HEADER_SIZE,
    FULL_PALETTE = 3 * 256,
    BEST_DEFLATE_RATIO = 1032,
    LARGEST_STORED_BLOCK = 0xFFFF,
    STORED_BLOCK_FRAME = 5,
    LARGEST_DECODED = 1 << 30 /* stb_image counts bytes in int */
};

enum { AT_DEPTH = 8, AT_COLOR_TYPE = 9, AT_INTERLACE = 12 };
enum { GREY = 0, RGB = 2, INDEXED = 3, GREY_ALPHA = 4, RGBA = 6 };

static uint32_t load_u32_be(const char *at)
{
    return mp_load_be32((const uint8_t *)at);
}

static bool has_type(const char *chunk, const char *type)
{
    return memcmp(chunk + 4, type, 4) == 0;
}

mp_png_start mp_png_read_size(mp_extent *size, mp_text file)
{
    if (file.size < SIGNATURE_SIZE || memcmp(file.data, MP_PNG_SIGNATURE, SIGNATURE_SIZE) != 0) {
        return file.size ? MP_PNG_NOT_PNG : MP_PNG_TRUNCATED;
    }
    if (file.size < HEADER_END) {
        return MP_PNG_TRUNCATED;
    }
    const char *chunk = file.data + SIGNATURE_SIZE;
    if (load_u32_be(chunk) != HEADER_SIZE || !has_type(chunk, "IHDR")) {
        return MP_PNG_NOT_PNG;
    }
    *size = (mp_extent){load_u32_be(chunk + 8), load_u32_be(chunk + 12)};
    return MP_PNG_HAS_HEADER;
}

static size_t header_byte(const mp_png *png, size_t at)
{
    return (uint8_t)png->header.data[at];
}

/* Returns 0 for a colour type and depth that do not exist. */
static size_t bits_per_pixel(const mp_png *png)
{
    static const struct {
        size_t channels, depths;
    } types[] = {
        [GREY] = {1, 1 | 2 | 4 | 8 | 16}, [RGB] = {3, 8 | 16},  [INDEXED] = {1, 1 | 2 | 4 | 8},
        [GREY_ALPHA] = {2, 8 | 16},       [RGBA] = {4, 8 | 16},
    };
    size_t type = header_byte(png, AT_COLOR_TYPE), depth = header_byte(png, AT_DEPTH);
    bool exists = type < MP_COUNT_OF(types) && types[type].depths & depth && !(depth & (depth - 1));
    return exists ? types[type].channels * depth : 0;
}

/* The pixels of one pass over the image: every `dx`th from `x`, in every `dy`th row from `y`. */
typedef struct {
    size_t x, y, dx, dy;
} pass;

static size_t pass_size(const mp_png *png, pass grid)
{
    size_t columns = (png->size.width + grid.dx - 1 - grid.x) / grid.dx;
    size_t rows = (png->size.height + grid.dy - 1 - grid.y) / grid.dy;
    return columns ? rows * (1 + (columns * bits_per_pixel(png) + 7) / 8) : 0;
}

static size_t rows_size(const mp_png *png)
{
    static const pass adam7[] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                 {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    if (!header_byte(png, AT_INTERLACE)) {
        return pass_size(png, (pass){0, 0, 1, 1});
    }
    size_t size = 0;
    for (size_t i = 0; i < MP_COUNT_OF(adam7); i++) {
        size += pass_size(png, adam7[i]);
    }
    return size;
}

static bool has_decodable_size(const mp_png *png)
{
    size_t width = png->size.width, height = png->size.height;
    size_t pixel_size = header_byte(png, AT_DEPTH) == 16 ? 8 : 4;
    return width && height && width <= MP_PNG_LARGEST_SIDE && height <= MP_PNG_LARGEST_SIDE &&
           width * height * pixel_size <= LARGEST_DECODED;
}

/* Walks the chunks, and returns the size of the image data. A chunk that runs past the end of the
 * file ends the walk. */
static size_t gather_chunks(mp_png *png, mp_buffer *compressed, mp_text file)
{
    size_t compressed_size = 0;
    for (size_t at = HEADER_END; file.size - at >= CHUNK_FRAME;) {
        const char *chunk = file.data + at;
        mp_text content = {chunk + 8, load_u32_be(chunk)};
        if (content.size > file.size - at - CHUNK_FRAME || has_type(chunk, "IEND")) {
            break;
        }
        if (has_type(chunk, "PLTE")) {
            png->palette = content;
        } else if (has_type(chunk, "tRNS")) {
            png->transparency = content;
        } else if (has_type(chunk, "IDAT")) {
            compressed_size += content.size;
            if (compressed) {
                mp_buffer_append_text(compressed, content);
            }
        }
        at += CHUNK_FRAME + content.size;
    }
    return compressed_size;
}

static bool has_needed_palette(const mp_png *png)
{
    size_t size = png->palette.size;
    return header_byte(png, AT_COLOR_TYPE) != INDEXED ||
           (size && size <= FULL_PALETTE && size % 3 == 0);
}

mp_status mp_png_split(mp_png *png, mp_buffer *compressed, mp_text file)
{
    *png = (mp_png){0};
    if (mp_png_read_size(&png->size, file) != MP_PNG_HAS_HEADER) {
        return MP_BAD_FILE;
    }
    png->header = (mp_text){file.data + SIGNATURE_SIZE + 8, HEADER_SIZE};
    if (!has_decodable_size(png)) {
        return MP_OUT_OF_RANGE;
    }
    png->rows_size = rows_size(png);
    uint64_t max_inflated = (uint64_t)gather_chunks(png, compressed, file) * BEST_DEFLATE_RATIO;
    if (!bits_per_pixel(png) || !has_needed_palette(png) || png->rows_size > max_inflated) {
        return MP_BAD_FILE;
    }
    return compressed ? mp_buffer_status(compressed) : MP_OK;
}

static void begin_chunk(mp_buffer *out, const char *type, size_t size)
{
    mp_buffer_append_u32_be(out, (uint32_t)size);
    mp_buffer_append_string(out, type);
}

static void skip_checksum(mp_buffer *out)
{
    mp_buffer_append_u32_be(out, 0);
}

static void append_chunk(mp_buffer *out, const char *type, mp_text content)
{
    begin_chunk(out, type, content.size);
    mp_buffer_append_text(out, content);
    skip_checksum(out);
}

/* Appends an IDAT chunk whose zlib stream is not compressed, and so cannot inflate beyond its
 * size. */
static void append_stored(mp_buffer *out, mp_text rows)
{
    size_t blocks = (rows.size + LARGEST_STORED_BLOCK - 1) / LARGEST_STORED_BLOCK;
    size_t stream_size = 2 + blocks * STORED_BLOCK_FRAME + rows.size + 4;
    begin_chunk(out, "IDAT", stream_size);
    mp_buffer_reserve(out, stream_size); /* growing would copy the image again */
    mp_buffer_append_string(out, "\x78\x01");
    for (size_t at = 0; at < rows.size; at += LARGEST_STORED_BLOCK) {
        uint8_t is_last = rows.size - at <= LARGEST_STORED_BLOCK;
        uint32_t size = is_last ? (uint32_t)(rows.size - at) : LARGEST_STORED_BLOCK;
        mp_buffer_append(out, &is_last, 1);
        mp_buffer_append_u32_le(out, size | ~size << 16);
        mp_buffer_append(out, rows.data + at, size);
    }
    skip_checksum(out); /* the stream's */
    skip_checksum(out);
}

static void rebuild(mp_buffer *out, const mp_png *png, mp_text rows)
{
    size_t type = header_byte(png, AT_COLOR_TYPE);
    mp_buffer_append_string(out, MP_PNG_SIGNATURE);
    append_chunk(out, "IHDR", png->header);
    if (type == INDEXED) {
        char palette[FULL_PALETTE] = {0};
        memcpy(palette, png->palette.data, png->palette.size);
        append_chunk(out, "PLTE", (mp_text){palette, sizeof palette});
    }
    if (png->transparency.size && type != GREY_ALPHA && type != RGBA) {
        append_chunk(out, "tRNS", png->transparency);
    }
    append_stored(out, rows);
    append_chunk(out, "IEND", (mp_text){0});
}

mp_status mp_png_decode(uint8_t *out, const mp_png *png, mp_text rows)
{
    if (rows.size != png->rows_size || png->transparency.size > FULL_PALETTE / 3) {
        return MP_BAD_FILE;
    }
    mp_buffer file = {0};
    rebuild(&file, png, rows);
    mp_status status = mp_buffer_status(&file);
    if (status == MP_OK) {
        int width, height;
        errno = 0; /* stb_image does not tell a lack of memory from a bad file, but malloc does */
        uint8_t *rgba = stbi_load_from_memory((const uint8_t *)file.data, (int)file.size, &width,
                                              &height, NULL, 4);
        if (rgba) {
            memcpy(out, rgba, 4 * png->size.width * png->size.height);
        }
        mp_status failure = errno == ENOMEM ? MP_OUT_OF_MEMORY : MP_BAD_FILE;
        status = rgba ? MP_OK : failure;
        stbi_image_free(rgba);
    }
    mp_buffer_free(&file);
    return status;
}
