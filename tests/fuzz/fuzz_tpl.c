#include "fuzz.h"

#include "gamecube/texture.h"

/* Writes the image as a file of its own, which must read back with the same settings. */
static void check_rewritten(const mp_bti *image, mp_text file)
{
    mp_bti placed = *image, again;
    size_t size = mp_tpl_place_data(&placed), count;
    uint8_t *out = malloc(size);
    mp_tpl_write_headers(out, &placed);
    mp_bti_copy_data(out, &placed, image, file);
    mp_text copy = {(const char *)out, size};
    assert(mp_tpl_check(&count, copy, NULL) == MP_OK && count == 1);
    assert(mp_tpl_read(&again, copy, 0, NULL) == MP_OK);
    assert(memcmp(&again, image, offsetof(mp_bti, palette_count) + sizeof again.palette_count) ==
           0);
    assert(memcmp(out + again.image_offset, file.data + image->image_offset,
                  mp_bti_image_size(image)) == 0);
    free(out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    mp_text file = {(const char *)data, size};
    mp_error error = {0};
    size_t count;
    mp_status status = mp_tpl_check(&count, file, &error);
    if (status != MP_OK) {
        assert(status == MP_BAD_FILE && is_explained(&error));
        return 0;
    }
    for (size_t i = 0; i < count; i++) {
        mp_bti image;
        assert(mp_tpl_read(&image, file, i, NULL) == MP_OK);
        status = mp_bti_find_alpha(&image, file, &error);
        assert(status == MP_OK || (status == MP_BAD_FILE && is_explained(&error)));
        image.alpha = 0;
        check_rewritten(&image, file);
    }
    return 0;
}
