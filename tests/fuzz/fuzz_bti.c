#include "fuzz.h"

#include "gamecube/texture.h"

/* Over two different backgrounds, to show that every texel is written. */
static void decode(const mp_bti *bti, mp_text file, int level)
{
    mp_extent extent = mp_bti_level_extent(bti, level);
    size_t size = 4 * extent.width * extent.height;
    uint8_t *dark = calloc(size, 1), *light = memset(malloc(size), 0xFF, size);
    mp_error error = {0};
    mp_status status = mp_bti_decode(dark, bti, file, level, &error);
    if (status == MP_OK) {
        assert(mp_bti_decode(light, bti, file, level, &error) == MP_OK);
        assert(memcmp(dark, light, size) == 0);
    } else {
        assert(status == MP_BAD_FILE && is_explained(&error));
        assert((size_t)bti->palette_count < mp_gx_palette_capacity((mp_gx_format)bti->format));
    }
    free(dark);
    free(light);
}

static void check_rewritten(const mp_bti *bti, mp_text file)
{
    uint8_t *copy = memcpy(malloc(file.size), file.data, file.size);
    mp_bti_write_header(copy, bti);
    mp_bti again;
    assert(mp_bti_read(&again, (mp_text){(const char *)copy, file.size}, NULL) == MP_OK);
    assert(memcmp(&again, bti, offsetof(mp_bti, palette_count) + sizeof bti->palette_count) == 0);
    assert(again.image_offset == bti->image_offset && again.palette_offset == bti->palette_offset);
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    mp_text file = {(const char *)data, size};
    mp_bti bti;
    mp_error error = {0};
    mp_status status = mp_bti_read(&bti, file, &error);
    if (status != MP_OK) {
        assert(status == MP_BAD_FILE && is_explained(&error));
        return 0;
    }
    assert(mp_bti_level_offset(&bti, bti.levels) <= size);
    assert(bti.palette_offset + 2 * (size_t)bti.palette_count <= size);
    for (int level = 0; level < bti.levels; level++) {
        decode(&bti, file, level);
    }
    check_rewritten(&bti, file);
    return 0;
}
