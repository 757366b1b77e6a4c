/* Python inflates the image data between the two steps, and may get any bytes of the right number.
 * So here IDAT holds the rows themselves, repeated as needed. No checksum is read. */
#include "fuzz.h"

#include "texture/texture.h"

enum { MAX_TEXELS = 1 << 15, FILTER_TYPES = 5 };
enum { AT_COMPRESSION = 10, AT_FILTER_METHOD = 11, AT_INTERLACE = 12 };

static bool has_known_methods(const mp_png *png)
{
    const uint8_t *header = (const uint8_t *)png->header.data;
    return !header[AT_COMPRESSION] && !header[AT_FILTER_METHOD] && header[AT_INTERLACE] <= 1;
}

static void decode(const mp_png *png, const mp_buffer *content)
{
    uint8_t *rgba = malloc(4 * png->size.width * png->size.height);
    char *rows = malloc(png->rows_size);
    for (size_t at = 0; at < png->rows_size; at += content->size) {
        size_t left = png->rows_size - at;
        memcpy(rows + at, content->data, left < content->size ? left : content->size);
    }
    assert(mp_png_decode(rgba, png, (mp_text){rows, png->rows_size - 1}) == MP_BAD_FILE);
    mp_status status = mp_png_decode(rgba, png, (mp_text){rows, png->rows_size});
    assert(status == MP_OK || status == MP_BAD_FILE);

    /* With every filter valid, the guard and the decoder must agree on the size of the rows. */
    if (status != MP_OK && has_known_methods(png) && !png->transparency.size) {
        for (size_t i = 0; i < png->rows_size; i++) {
            rows[i] = (char)((uint8_t)rows[i] % FILTER_TYPES);
        }
        assert(mp_png_decode(rgba, png, (mp_text){rows, png->rows_size}) == MP_OK);
    }
    free(rows);
    free(rgba);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    mp_text file = {(const char *)data, size};
    mp_png png, again;
    mp_buffer content = {0};
    mp_status status = mp_png_split(&png, &content, file);
    assert(status == MP_OK || status == MP_BAD_FILE || status == MP_OUT_OF_RANGE);
    assert(mp_png_split(&again, NULL, file) == status);
    if (status == MP_OK) {
        mp_extent claimed;
        assert(mp_png_read_size(&claimed, file) == MP_PNG_HAS_HEADER);
        assert(claimed.width == png.size.width && claimed.height == png.size.height);
        assert(png.size.width >= 1 && png.size.width <= MP_PNG_LARGEST_SIDE);
        assert(png.size.height >= 1 && png.size.height <= MP_PNG_LARGEST_SIDE);
        assert(lies_within(png.header, file) && lies_within(png.palette, file) &&
               lies_within(png.transparency, file));
        assert(content.size && content.size < size && again.rows_size == png.rows_size);
        if (png.size.width * png.size.height <= MAX_TEXELS) {
            decode(&png, &content);
        }
    }
    mp_buffer_free(&content);
    return 0;
}
