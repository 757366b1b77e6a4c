/* Writes PNG files, as in ISO/IEC 15948. */
#include "texture/texture.h"

#include "base/endian.h"

enum { FILTER_UP = 2, COLOR_TYPE_RGBA = 6, LARGEST_CHUNK = 1 << 30 };

void mp_png_filter(uint8_t *out, const uint8_t *rgba, size_t width, size_t height)
{
    /* The difference from the row above: most of the gain of the five filters, at little cost. */
    size_t stride = 4 * width;
    for (size_t y = 0; y < height; y++, out += stride, rgba += stride) {
        *out++ = FILTER_UP;
        const uint8_t *above = y ? rgba - stride : NULL;
        for (size_t i = 0; i < stride; i++) {
            out[i] = (uint8_t)(rgba[i] - (above ? above[i] : 0));
        }
    }
}

static uint32_t checksum(const char *bytes, size_t size)
{
    uint32_t table[256];
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++) {
            crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
        }
        table[byte] = crc;
    }
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc = crc >> 8 ^ table[(crc ^ (uint8_t)bytes[i]) & 0xFF];
    }
    return ~crc;
}

static void write_chunk(mp_buffer *out, const char *type, const void *data, size_t size)
{
    mp_buffer_append_u32_be(out, (uint32_t)size);
    size_t start = out->size;
    mp_buffer_append_string(out, type);
    mp_buffer_append(out, data, size);
    if (!out->out_of_memory) {
        mp_buffer_append_u32_be(out, checksum(out->data + start, out->size - start));
    }
}

void mp_png_wrap(mp_buffer *out, uint32_t width, uint32_t height, mp_text compressed)
{
    uint8_t header[13] = {[8] = 8, [9] = COLOR_TYPE_RGBA};
    mp_store_be32(mp_store_be32(header, width), height);
    mp_buffer_append_string(out, MP_PNG_SIGNATURE);
    write_chunk(out, "IHDR", header, sizeof header);
    for (size_t at = 0; at < compressed.size; at += LARGEST_CHUNK) {
        size_t left = compressed.size - at;
        write_chunk(out, "IDAT", compressed.data + at, left < LARGEST_CHUNK ? left : LARGEST_CHUNK);
    }
    write_chunk(out, "IEND", NULL, 0);
}
