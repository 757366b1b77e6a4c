#include "pivot/pivot.h"

#include "base/weld.h"

enum { MAGIC = 20000630, VERSION = 2, HALF = 1, CHANNEL_SIZE = 18 };

static void begin_attribute(mp_buffer *out, const char *name, const char *type, size_t size)
{
    mp_buffer_append(out, name, strlen(name) + 1);
    mp_buffer_append(out, type, strlen(type) + 1);
    mp_buffer_append_u32_le(out, (uint32_t)size);
}

static void append_words(mp_buffer *out, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        mp_buffer_append_u32_le(out, words[i]);
    }
}

static void word_attribute(mp_buffer *out, const char *name, const char *type,
                           const uint32_t *words, size_t count)
{
    begin_attribute(out, name, type, 4 * count);
    append_words(out, words, count);
}

static void zero_byte_attribute(mp_buffer *out, const char *name)
{
    begin_attribute(out, name, name, 1);
    mp_buffer_append(out, "", 1);
}

static void write_header(mp_buffer *out, uint32_t width, uint32_t height)
{
    static const char channels[][2] = {"A", "B", "G", "R"}; /* the format wants them sorted */
    const uint32_t window[] = {0, 0, width - 1, height - 1};
    const uint32_t one[] = {mp_word_from_float(1)};
    append_words(out, (uint32_t[]){MAGIC, VERSION}, 2);
    begin_attribute(out, "channels", "chlist", 4 * CHANNEL_SIZE + 1);
    for (int i = 0; i < 4; i++) {
        mp_buffer_append(out, channels[i], sizeof channels[i]);
        append_words(out, (uint32_t[]){HALF, 0, 1, 1}, 4);
    }
    mp_buffer_append(out, "", 1);
    zero_byte_attribute(out, "compression");
    word_attribute(out, "dataWindow", "box2i", window, 4);
    word_attribute(out, "displayWindow", "box2i", window, 4);
    zero_byte_attribute(out, "lineOrder");
    word_attribute(out, "pixelAspectRatio", "float", one, 1);
    word_attribute(out, "screenWindowCenter", "v2f", window, 2);
    word_attribute(out, "screenWindowWidth", "float", one, 1);
    mp_buffer_append(out, "", 1);
}

void mp_exr_write(mp_buffer *out, const uint16_t *texels, uint32_t width, uint32_t height)
{
    write_header(out, width, height);
    uint64_t row_size = 8 * (uint64_t)width;
    uint64_t offset = out->size + 8 * (uint64_t)height;
    for (uint32_t y = 0; y < height; y++, offset += 8 + row_size) {
        append_words(out, (uint32_t[]){(uint32_t)offset, (uint32_t)(offset >> 32)}, 2);
    }
    for (uint32_t y = 0; y < height; y++, texels += 4 * (size_t)width) {
        append_words(out, (uint32_t[]){y, (uint32_t)row_size}, 2);
        for (size_t channel = 4; channel-- > 0;) {
            for (size_t x = 0; x < width; x++) {
                uint16_t value = texels[4 * x + channel];
                mp_buffer_append(out, (uint8_t[]){(uint8_t)value, (uint8_t)(value >> 8)}, 2);
            }
        }
    }
}
