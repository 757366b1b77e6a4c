#include "fuzz.h"

#include "texture/bc7.h"
#include "texture/texture.h"

static size_t side_at(uint32_t side, uint32_t level)
{
    return side >> level ? side >> level : 1;
}

/* Over two different backgrounds, to show that every texel is written. */
static void decode(const mp_dds *dds, const uint8_t *file, uint32_t level)
{
    size_t width = side_at(dds->width, level), height = side_at(dds->height, level);
    size_t start = mp_dds_level_offset(dds, level);
    assert(mp_dds_level_offset(dds, level + 1) - start == mp_bc7_size(width, height));
    size_t size = 4 * width * height;
    uint8_t *dark = calloc(size, 1), *light = memset(malloc(size), 0xFF, size);
    mp_bc7_decode(dark, file + start, width, height);
    mp_bc7_decode(light, file + start, width, height);
    assert(memcmp(dark, light, size) == 0);
    free(dark);
    free(light);
}

static void check_rewritten(const mp_dds *dds, mp_text file)
{
    mp_buffer copy = {0};
    mp_dds_write_header(&copy, dds);
    mp_buffer_append(&copy, file.data + MP_DDS_HEADER_SIZE, file.size - MP_DDS_HEADER_SIZE);
    mp_dds again;
    assert(mp_dds_read(&again, (mp_text){copy.data, copy.size}, NULL) == MP_OK);
    assert(again.width == dds->width && again.height == dds->height);
    assert(again.levels == dds->levels && again.srgb == dds->srgb);
    mp_buffer_free(&copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    mp_text file = {(const char *)data, size};
    mp_dds dds;
    mp_error error = {0};
    if (mp_dds_read_cube(&dds, file, &error) == MP_OK) {
        size_t face = mp_dds_level_offset(&dds, dds.levels) - MP_DDS_HEADER_SIZE;
        assert(MP_DDS_HEADER_SIZE + 6 * face <= size);
    }
    error = (mp_error){0};
    bool is_bc7 = false;
    mp_status identified = mp_dds_identify(&is_bc7, file, &error);
    assert(identified == MP_OK || is_explained(&error));
    mp_status status = mp_dds_read(&dds, file, &error);
    assert(status != MP_OK || (identified == MP_OK && is_bc7));
    if (status != MP_OK) {
        assert(status == MP_BAD_FILE && is_explained(&error));
        return 0;
    }
    assert(dds.width && dds.height && dds.levels);
    assert(mp_dds_level_offset(&dds, dds.levels) <= size);
    for (uint32_t level = 0; level < dds.levels; level++) {
        decode(&dds, data, level);
    }
    check_rewritten(&dds, file);
    return 0;
}
