#include "fuzz.h"

#include "mcobj/mtl_read.h"

static void check_material(const mp_mtl_material *m, mp_text file)
{
    assert(lies_within(m->name, file));
    const double numbers[] = {m->base_color[0],
                              m->base_color[1],
                              m->base_color[2],
                              m->emission[0],
                              m->emission[1],
                              m->emission[2],
                              m->specular,
                              m->roughness,
                              m->metallic,
                              m->ior,
                              m->alpha,
                              m->transmission,
                              m->sheen,
                              m->coat,
                              m->coat_roughness,
                              m->anisotropy,
                              m->anisotropy_rotation,
                              m->normal_strength};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        assert(isfinite((float)numbers[i]));
    }
    for (const mp_mtl_map *map = m->maps; map < m->maps + MP_MAP_COUNT; map++) {
        assert(lies_within(map->path, file));
        for (int axis = 0; axis < 2; axis++) {
            assert(isfinite((float)map->offset[axis]) && isfinite((float)map->scale[axis]));
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    mp_text file = {(const char *)data, size};
    mp_mtl_reader reader = {.rest = file};
    mp_mtl_material material;
    mp_error error = {0};
    bool found = true;
    while (found) {
        if (mp_mtl_read(&reader, &material, &found, &error) != MP_OK) {
            assert(strncmp(error.message, "line ", 5) == 0);
            break;
        }
        if (found) {
            check_material(&material, file);
        }
    }
    return 0;
}
