/* DirectDraw Surface with the DX10 extension. The header is 37 little-endian words. */
#include "texture/texture.h"

#include "texture/bc7.h"

#include <inttypes.h>
#include <string.h>

enum {
    WORD_MAGIC = 0,
    WORD_HEADER_SIZE = 1,
    WORD_FLAGS = 2,
    WORD_HEIGHT = 3,
    WORD_WIDTH = 4,
    WORD_TOP_LEVEL_SIZE = 5,
    WORD_DEPTH = 6,
    WORD_LEVELS = 7,
    WORD_PIXEL_FORMAT_SIZE = 19,
    WORD_PIXEL_FORMAT_FLAGS = 20,
    WORD_FOURCC = 21,
    WORD_BIT_COUNT = 22,
    WORD_CAPS = 27,
    WORD_MORE_CAPS = 28,
    WORD_DXGI_FORMAT = 32,
    WORD_DIMENSION = 33,
    WORD_MISC_FLAGS = 34,
    WORD_ARRAY_SIZE = 35,
    WORD_COUNT = MP_DDS_HEADER_SIZE / 4
};

enum {
    MAGIC = 0x20534444,       /* "DDS " */
    FOURCC_DX10 = 0x30315844, /* "DX10" */
    HEADER_SIZE = 124,
    PIXEL_FORMAT_SIZE = 32,
    FLAGS = 0xA1007, /* caps, height, width, pixel format, level count and linear size are set */
    HAS_FOURCC = 4,
    CAPS_TEXTURE = 0x1000,
    CAPS_MIP_CHAIN = 0x400008,
    CAPS_CUBE_OR_VOLUME = 0x200200,
    CAPS_COMPLEX = 8,
    CAPS_ALL_FACES = 0xFE00,
    DXGI_BC6H_TYPELESS = 94,
    DXGI_BC6H = 95,
    DXGI_BC7_TYPELESS = 97,
    DXGI_BC7 = 98,
    DXGI_BC7_SRGB = 99,
    DIMENSION_2D = 3,
    MISC_CUBE = 4
};

mp_status mp_dds_check(const mp_dds *dds, mp_error *error)
{
    uint32_t longest = dds->width > dds->height ? dds->width : dds->height;
    if (!dds->width || !dds->height || longest > MP_DDS_LARGEST_SIDE) {
        return MP_FAIL(error, MP_OUT_OF_RANGE,
                       "it is %" PRIu32 " x %" PRIu32 ", and a side must be 1 to %d", dds->width,
                       dds->height, MP_DDS_LARGEST_SIDE);
    }
    if (dds->levels < 1 || dds->levels > 32 || !(longest >> (dds->levels - 1))) {
        return MP_FAIL(error, MP_OUT_OF_RANGE,
                       "%" PRIu32 " x %" PRIu32 " cannot have %" PRIu32 " mip levels", dds->width,
                       dds->height, dds->levels);
    }
    return MP_OK;
}

static size_t side_at(uint32_t side, uint32_t level)
{
    return side >> level ? side >> level : 1;
}

size_t mp_dds_level_offset(const mp_dds *dds, uint32_t level)
{
    size_t offset = MP_DDS_HEADER_SIZE;
    for (uint32_t i = 0; i < level; i++) {
        offset += mp_bc7_size(side_at(dds->width, i), side_at(dds->height, i));
    }
    return offset;
}

static void write_header(mp_buffer *out, const mp_dds *dds, bool is_cube)
{
    uint32_t words[WORD_COUNT] = {
        [WORD_MAGIC] = MAGIC,
        [WORD_HEADER_SIZE] = HEADER_SIZE,
        [WORD_FLAGS] = FLAGS,
        [WORD_HEIGHT] = dds->height,
        [WORD_WIDTH] = dds->width,
        [WORD_TOP_LEVEL_SIZE] = (uint32_t)(mp_dds_level_offset(dds, 1) - MP_DDS_HEADER_SIZE),
        [WORD_DEPTH] = 1,
        [WORD_LEVELS] = dds->levels,
        [WORD_PIXEL_FORMAT_SIZE] = PIXEL_FORMAT_SIZE,
        [WORD_PIXEL_FORMAT_FLAGS] = HAS_FOURCC,
        [WORD_FOURCC] = FOURCC_DX10,
        [WORD_CAPS] = dds->levels > 1 ? CAPS_TEXTURE | CAPS_MIP_CHAIN : CAPS_TEXTURE,
        [WORD_DXGI_FORMAT] = dds->srgb ? DXGI_BC7_SRGB : DXGI_BC7,
        [WORD_DIMENSION] = DIMENSION_2D,
        [WORD_ARRAY_SIZE] = 1,
    };
    if (is_cube) {
        words[WORD_CAPS] |= CAPS_COMPLEX;
        words[WORD_MORE_CAPS] = CAPS_ALL_FACES;
        words[WORD_DXGI_FORMAT] = DXGI_BC6H;
        words[WORD_MISC_FLAGS] = MISC_CUBE;
    }
    for (size_t i = 0; i < WORD_COUNT; i++) {
        mp_buffer_append_u32_le(out, words[i]);
    }
}

void mp_dds_write_header(mp_buffer *out, const mp_dds *dds)
{
    write_header(out, dds, false);
}

void mp_dds_write_cube_header(mp_buffer *out, const mp_dds *face)
{
    write_header(out, face, true);
}

/* Reads the header. `words` starts as zeros, which stay where the file is too short. */
static void read_words(uint32_t *words, mp_text file)
{
    for (size_t i = 0; i < file.size && i < MP_DDS_HEADER_SIZE; i++) {
        words[i / 4] |= (uint32_t)(uint8_t)file.data[i] << (8 * (i % 4));
    }
}

static bool is_dx10(const uint32_t *words)
{
    return words[WORD_PIXEL_FORMAT_FLAGS] & HAS_FOURCC && words[WORD_FOURCC] == FOURCC_DX10;
}

static mp_status check_header(const uint32_t *words, size_t file_size, mp_error *error)
{
    if (words[WORD_MAGIC] != MAGIC || words[WORD_HEADER_SIZE] != HEADER_SIZE) {
        return MP_FAIL(error, MP_BAD_FILE, "it does not start with a DDS header");
    }
    if (file_size < (is_dx10(words) ? MP_DDS_HEADER_SIZE : 4 + HEADER_SIZE)) {
        return MP_FAIL(error, MP_BAD_FILE, "it ends inside its header");
    }
    bool is_layered =
        is_dx10(words) && (words[WORD_DIMENSION] != DIMENSION_2D ||
                           words[WORD_MISC_FLAGS] & MISC_CUBE || words[WORD_ARRAY_SIZE] > 1);
    if (is_layered || words[WORD_MORE_CAPS] & CAPS_CUBE_OR_VOLUME) {
        return MP_FAIL(error, MP_BAD_FILE,
                       "it is a cube map, an array or a volume, and only a 2D texture is read");
    }
    return MP_OK;
}

static mp_status check_bc7(const uint32_t *words, mp_error *error)
{
    if (!is_dx10(words)) {
        return MP_FAIL(error, MP_BAD_FILE,
                       "it holds an older format, such as DXT1 or plain RGB, and not BC7");
    }
    uint32_t format = words[WORD_DXGI_FORMAT];
    if (format < DXGI_BC7_TYPELESS || format > DXGI_BC7_SRGB) {
        return MP_FAIL(error, MP_BAD_FILE, "it holds DXGI format %" PRIu32 ", and not BC7", format);
    }
    return MP_OK;
}

static mp_status check_size(size_t file_size, uint64_t needed, mp_error *error)
{
    if (file_size < needed) {
        return MP_FAIL(error, MP_BAD_FILE, "it ends after %" PRIu64 " of its %" PRIu64 " bytes",
                       (uint64_t)file_size, needed);
    }
    return MP_OK;
}

/* The bits of a texel, and the side of the blocks in which texels come. */
typedef struct {
    uint32_t bits, block_side;
} packing;

static packing dxgi_packing(uint32_t format)
{
    static const struct {
        uint32_t first, last;
        packing packing;
    } ranges[] = {
        {1, 4, {128, 1}},  {5, 8, {96, 1}},  {9, 22, {64, 1}},  {23, 47, {32, 1}},
        {48, 59, {16, 1}}, {60, 65, {8, 1}}, {70, 72, {4, 4}},  {73, 78, {8, 4}},
        {79, 81, {4, 4}},  {82, 84, {8, 4}}, {85, 86, {16, 1}}, {87, 93, {32, 1}},
        {94, 99, {8, 4}},
    };
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        if (format >= ranges[i].first && format <= ranges[i].last) {
            return ranges[i].packing;
        }
    }
    return (packing){0, 1};
}

/* Returns how the file's format packs texels. An unknown format gets the smallest size that it
 * could have. */
static packing find_packing(const uint32_t *words, mp_text file)
{
    if (is_dx10(words)) {
        return dxgi_packing(words[WORD_DXGI_FORMAT]);
    }
    if (!(words[WORD_PIXEL_FORMAT_FLAGS] & HAS_FOURCC)) {
        return (packing){words[WORD_BIT_COUNT], 1};
    }
    static const char wide[][5] = {"DXT2", "DXT3", "DXT4", "DXT5", "RXGB", "ATI2", "BC5U", "BC5S"};
    for (size_t i = 0; i < sizeof wide / sizeof *wide; i++) {
        if (memcmp(file.data + sizeof *words * WORD_FOURCC, wide[i], 4) == 0) {
            return (packing){8, 4};
        }
    }
    return (packing){4, 4};
}

mp_status mp_dds_identify(bool *is_bc7, mp_text file, mp_error *error)
{
    uint32_t words[WORD_COUNT] = {0};
    read_words(words, file);
    mp_dds top = {.width = words[WORD_WIDTH], .height = words[WORD_HEIGHT], .levels = 1};
    if (check_header(words, file.size, error) != MP_OK || mp_dds_check(&top, error) != MP_OK) {
        return MP_BAD_FILE;
    }
    *is_bc7 = check_bc7(words, NULL) == MP_OK;
    packing texels = find_packing(words, file);
    uint64_t side = texels.block_side;
    uint64_t blocks = ((top.width + side - 1) / side) * ((top.height + side - 1) / side);
    uint64_t start = is_dx10(words) ? MP_DDS_HEADER_SIZE : 4 + HEADER_SIZE;
    return check_size(file.size, start + blocks * side * side * texels.bits / 8, error);
}

bool mp_dds_is_cube(mp_text file)
{
    uint32_t words[WORD_COUNT] = {0};
    read_words(words, file);
    uint32_t format = words[WORD_DXGI_FORMAT];
    return words[WORD_MAGIC] == MAGIC && words[WORD_HEADER_SIZE] == HEADER_SIZE && is_dx10(words) &&
           words[WORD_MISC_FLAGS] & MISC_CUBE && format >= DXGI_BC6H_TYPELESS &&
           format < DXGI_BC7_TYPELESS;
}

mp_status mp_dds_read_cube(mp_dds *face, mp_text file, mp_error *error)
{
    uint32_t words[WORD_COUNT] = {0};
    read_words(words, file);
    uint32_t levels = words[WORD_LEVELS] ? words[WORD_LEVELS] : 1;
    *face = (mp_dds){words[WORD_WIDTH], words[WORD_HEIGHT], levels, false};
    if (!mp_dds_is_cube(file) || face->width != face->height || words[WORD_ARRAY_SIZE] > 1) {
        return MP_FAIL(error, MP_BAD_FILE, "it is not one BC6H cube map with square faces");
    }
    if (mp_dds_check(face, error) != MP_OK) {
        return MP_BAD_FILE;
    }
    uint64_t face_size = mp_dds_level_offset(face, levels) - MP_DDS_HEADER_SIZE;
    return check_size(file.size, MP_DDS_HEADER_SIZE + 6 * face_size, error);
}

mp_status mp_dds_read(mp_dds *dds, mp_text file, mp_error *error)
{
    uint32_t words[WORD_COUNT] = {0};
    read_words(words, file);
    uint32_t levels = words[WORD_LEVELS] ? words[WORD_LEVELS] : 1;
    *dds = (mp_dds){words[WORD_WIDTH], words[WORD_HEIGHT], levels,
                    words[WORD_DXGI_FORMAT] == DXGI_BC7_SRGB};
    if (check_header(words, file.size, error) != MP_OK || check_bc7(words, error) != MP_OK ||
        mp_dds_check(dds, error) != MP_OK) {
        return MP_BAD_FILE;
    }
    return check_size(file.size, mp_dds_level_offset(dds, levels), error);
}
