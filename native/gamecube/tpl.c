/* TPL files. Every offset counts from the start of the file. */
#include "base/endian.h"
#include "base/memory.h"
#include "gamecube/texture.h"

#include <inttypes.h>
#include <math.h>

enum { MAGIC = 0x0020AF30, AT_COUNT = 4, AT_TABLE = 8, FILE_HEADER_SIZE = 12 };

/* An entry of the table. */
enum { AT_IMAGE_HEADER = 0, AT_PALETTE_HEADER = 4, ENTRY_SIZE = 8 };

enum { AT_PALETTE_COUNT = 0, AT_PALETTE_FORMAT = 4, AT_PALETTE = 8, PALETTE_HEADER_SIZE = 12 };

enum {
    AT_HEIGHT = 0,
    AT_WIDTH = 2,
    AT_FORMAT = 4,
    AT_IMAGE = 8,
    AT_WRAP_S = 12,
    AT_WRAP_T = 16,
    AT_MIN_FILTER = 20,
    AT_MAG_FILTER = 24,
    AT_LOD_BIAS = 28,
    AT_EDGE_LOD = 32,
    AT_MIN_LOD = 33,
    AT_MAX_LOD = 34,
    IMAGE_HEADER_SIZE = 36
};

/* Images may share their data. This bounds the work that a small file can ask for. */
enum { MOST_SHARED_BYTES = 64 << 20 };

/* Returns the `size` bytes at `start`, or NULL after setting the error. */
static const uint8_t *span(mp_text file, const char *name, uint64_t start, uint64_t size,
                           mp_error *error)
{
    if (start < FILE_HEADER_SIZE) {
        (void)MP_FAIL(error, MP_BAD_FILE, "its %s is missing", name);
        return NULL;
    }
    if (start + size > file.size) {
        (void)MP_FAIL(error, MP_BAD_FILE,
                      "it has %" PRIu64 " bytes, and its %s ends after %" PRIu64,
                      (uint64_t)file.size, name, start + size);
        return NULL;
    }
    return (const uint8_t *)file.data + start;
}

/* Loads a word that should be small. A huge one stays too large for every check. */
static int load_number(const uint8_t *bytes)
{
    uint32_t value = mp_load_be32(bytes);
    return value < 1U << 30 ? (int)value : 1 << 30;
}

/* Returns the bias in hundredths, as BTI has it. */
static int load_bias(const uint8_t *bytes)
{
    uint32_t bits = mp_load_be32(bytes);
    float bias;
    memcpy(&bias, &bits, sizeof bias);
    return bias >= -300 && bias <= 300 ? (int)floorf(100 * bias + 0.5F) : 0;
}

static mp_status read_palette_header(mp_bti *bti, mp_text file, uint32_t offset, mp_error *error)
{
    const uint8_t *header = span(file, "palette header", offset, PALETTE_HEADER_SIZE, error);
    if (!header) {
        return MP_BAD_FILE;
    }
    bti->palette_count = mp_load_be16(header + AT_PALETTE_COUNT);
    bti->palette_format = MP_GX_IA8 + load_number(header + AT_PALETTE_FORMAT);
    bti->palette_offset = mp_load_be32(header + AT_PALETTE);
    return span(file, "palette", bti->palette_offset, mp_bti_palette_size(bti), error)
               ? MP_OK
               : MP_BAD_FILE;
}

mp_status mp_tpl_read(mp_bti *bti, mp_text file, size_t index, mp_error *error)
{
    const uint8_t *bytes = (const uint8_t *)file.data;
    const uint8_t *entry = bytes + mp_load_be32(bytes + AT_TABLE) + ENTRY_SIZE * index;
    const uint8_t *header =
        span(file, "image header", mp_load_be32(entry + AT_IMAGE_HEADER), IMAGE_HEADER_SIZE, error);
    if (!header) {
        return MP_BAD_FILE;
    }
    int last = header[AT_MAX_LOD], first = header[AT_MIN_LOD] < last ? header[AT_MIN_LOD] : last;
    *bti = (mp_bti){
        .format = load_number(header + AT_FORMAT),
        .width = mp_load_be16(header + AT_WIDTH),
        .height = mp_load_be16(header + AT_HEIGHT),
        .levels = last + 1,
        .wrap_s = load_number(header + AT_WRAP_S),
        .wrap_t = load_number(header + AT_WRAP_T),
        .min_filter = load_number(header + AT_MIN_FILTER),
        .mag_filter = load_number(header + AT_MAG_FILTER),
        .is_mipmapped = last > 0,
        .edge_lod = header[AT_EDGE_LOD],
        .min_lod = MP_BTI_LOD_STEPS * first,
        .max_lod = MP_BTI_LOD_STEPS * last,
        .lod_bias = load_bias(header + AT_LOD_BIAS),
        .image_offset = mp_load_be32(header + AT_IMAGE),
    };
    if (bti->format >= MP_GX_C4 && bti->format <= MP_GX_C14X2 &&
        read_palette_header(bti, file, mp_load_be32(entry + AT_PALETTE_HEADER), error) != MP_OK) {
        return MP_BAD_FILE;
    }
    if (mp_bti_check(bti, error) != MP_OK) {
        return MP_BAD_FILE;
    }
    return span(file, "image", bti->image_offset, mp_bti_image_size(bti), error) ? MP_OK
                                                                                 : MP_BAD_FILE;
}

mp_status mp_tpl_check(size_t *count, mp_text file, mp_error *error)
{
    const uint8_t *bytes = (const uint8_t *)file.data;
    if (file.size < FILE_HEADER_SIZE || mp_load_be32(bytes) != MAGIC) {
        return MP_FAIL(error, MP_BAD_FILE, "it does not start with a TPL header");
    }
    *count = mp_load_be32(bytes + AT_COUNT);
    if (*count < 1 || *count > MP_TPL_MOST_IMAGES) {
        return MP_FAIL(error, MP_BAD_FILE, "it has %" PRIu64 " images, and must have 1 to %d",
                       (uint64_t)*count, MP_TPL_MOST_IMAGES);
    }
    if (!span(file, "table", mp_load_be32(bytes + AT_TABLE), ENTRY_SIZE * *count, error)) {
        return MP_BAD_FILE;
    }
    uint64_t total = 0;
    for (size_t i = 0; i < *count; i++) {
        mp_bti bti;
        if (mp_tpl_read(&bti, file, i, error) != MP_OK) {
            return MP_BAD_FILE;
        }
        total += mp_bti_image_size(&bti);
    }
    if (total > (uint64_t)file.size + MOST_SHARED_BYTES) {
        return MP_FAIL(error, MP_BAD_FILE, "its images share more than the limit of %d MiB",
                       MOST_SHARED_BYTES >> 20);
    }
    return MP_OK;
}

static size_t image_header_offset(const mp_bti *bti)
{
    return FILE_HEADER_SIZE + ENTRY_SIZE + (bti->palette_count ? PALETTE_HEADER_SIZE : 0);
}

size_t mp_tpl_place_data(mp_bti *bti)
{
    return mp_bti_place_data(bti, image_header_offset(bti) + IMAGE_HEADER_SIZE);
}

void mp_tpl_write_headers(uint8_t *out, const mp_bti *bti)
{
    memset(out, 0, bti->image_offset);
    mp_store_be32(out, MAGIC);
    mp_store_be32(out + AT_COUNT, 1);
    mp_store_be32(out + AT_TABLE, FILE_HEADER_SIZE);
    uint8_t *entry = out + FILE_HEADER_SIZE, *header = out + image_header_offset(bti);
    mp_store_be32(entry + AT_IMAGE_HEADER, (uint32_t)image_header_offset(bti));
    if (bti->palette_count) {
        uint8_t *palette = entry + ENTRY_SIZE;
        mp_store_be32(entry + AT_PALETTE_HEADER, FILE_HEADER_SIZE + ENTRY_SIZE);
        mp_store_be16(palette + AT_PALETTE_COUNT, (uint32_t)bti->palette_count);
        mp_store_be32(palette + AT_PALETTE_FORMAT, (uint32_t)(bti->palette_format - MP_GX_IA8));
        mp_store_be32(palette + AT_PALETTE, (uint32_t)bti->palette_offset);
    }
    mp_store_be16(header + AT_HEIGHT, (uint32_t)bti->height);
    mp_store_be16(header + AT_WIDTH, (uint32_t)bti->width);
    mp_store_be32(header + AT_FORMAT, (uint32_t)bti->format);
    mp_store_be32(header + AT_IMAGE, (uint32_t)bti->image_offset);
    mp_store_be32(header + AT_WRAP_S, (uint32_t)bti->wrap_s);
    mp_store_be32(header + AT_WRAP_T, (uint32_t)bti->wrap_t);
    mp_store_be32(header + AT_MIN_FILTER, (uint32_t)bti->min_filter);
    mp_store_be32(header + AT_MAG_FILTER, (uint32_t)bti->mag_filter);
    mp_store_be_float(header + AT_LOD_BIAS, (float)bti->lod_bias / 100);
    int last = bti->levels - 1, first = bti->min_lod > 0 ? bti->min_lod / MP_BTI_LOD_STEPS : 0;
    header[AT_EDGE_LOD] = (uint8_t)bti->edge_lod;
    header[AT_MIN_LOD] = (uint8_t)(first < last ? first : last);
    header[AT_MAX_LOD] = (uint8_t)last;
}
