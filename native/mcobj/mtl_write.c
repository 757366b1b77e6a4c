#include "mcobj/mcobj.h"

#include "base/color.h"
#include "base/number.h"

enum { DECIMALS = 6 };

const char *const mp_mtl_map_names[MP_MAP_COUNT] = {
    [MP_MAP_BASE_COLOR] = "base_color", [MP_MAP_SPECULAR] = "specular",
    [MP_MAP_ROUGHNESS] = "roughness",   [MP_MAP_METALLIC] = "metallic",
    [MP_MAP_SHEEN] = "sheen",           [MP_MAP_EMISSION] = "emission",
    [MP_MAP_ALPHA] = "alpha",           [MP_MAP_NORMAL] = "normal",
};

static void write_words(mp_buffer *out, const char *keyword, const double *numbers, size_t count)
{
    mp_buffer_append_string(out, keyword);
    for (size_t i = 0; i < count; i++) {
        char *at = mp_buffer_reserve(out, 1 + MP_NUMBER_ROOM);
        if (at) {
            *at = ' ';
            mp_buffer_commit(out, mp_format_fixed(at + 1, numbers[i], DECIMALS));
        }
    }
}

static void write_color(mp_buffer *out, const char *keyword, const double color[3])
{
    write_words(out, keyword, color, 3);
    mp_buffer_append_string(out, "\n");
}

static void write_grey(mp_buffer *out, const char *keyword, double value)
{
    write_color(out, keyword, (double[]){value, value, value});
}

static void write_value(mp_buffer *out, const char *keyword, double value)
{
    write_words(out, keyword, &value, 1);
    mp_buffer_append_string(out, "\n");
}

/* Blender's importer decides from this number whether Ka means metal and d means glass. */
static int illumination_model(const mp_mtl_material *material)
{
    bool transparent = material->alpha < 1;
    if (material->specular == 0 && material->metallic == 0) {
        return 1;
    }
    if (material->metallic > 0) {
        return transparent ? 6 : 3;
    }
    return transparent ? 9 : 2;
}

static void write_map(mp_buffer *out, const mp_mtl_material *material, mp_mtl_map_kind kind,
                      bool pbr_extensions)
{
    static const char *const keywords[MP_MAP_COUNT][2] = {
        [MP_MAP_BASE_COLOR] = {"map_Kd", "map_Kd"}, [MP_MAP_SPECULAR] = {"map_Ks", "map_Ks"},
        [MP_MAP_ROUGHNESS] = {"map_Ns", "map_Pr"},  [MP_MAP_METALLIC] = {"map_refl", "map_Pm"},
        [MP_MAP_SHEEN] = {NULL, "map_Ps"},          [MP_MAP_EMISSION] = {"map_Ke", "map_Ke"},
        [MP_MAP_ALPHA] = {"map_d", "map_d"},        [MP_MAP_NORMAL] = {"map_Bump", "map_Bump"},
    };
    const mp_mtl_map *map = &material->maps[kind];
    const char *keyword = keywords[kind][pbr_extensions];
    if (map->path.size == 0 || !keyword) {
        return;
    }
    mp_buffer_append_string(out, keyword);
    if (map->clamp) {
        mp_buffer_append_string(out, " -clamp on");
    }
    if (map->offset[0] != 0 || map->offset[1] != 0) {
        write_words(out, " -o", (double[]){map->offset[0], map->offset[1], 0}, 3);
    }
    if (map->scale[0] != 1 || map->scale[1] != 1) {
        write_words(out, " -s", (double[]){map->scale[0], map->scale[1], 1}, 3);
    }
    if (kind == MP_MAP_NORMAL) {
        write_words(out, " -bm", &material->normal_strength, 1);
    }
    mp_buffer_append_string(out, " ");
    mp_buffer_append_text(out, map->path);
    mp_buffer_append_string(out, "\n");
}

static void write_pbr_values(mp_buffer *out, const mp_mtl_material *material)
{
    write_value(out, "Pr", material->roughness);
    write_value(out, "Pm", material->metallic);
    write_value(out, "Ps", material->sheen);
    write_value(out, "Pc", 4 * material->coat); /* Blender's old clearcoat was 1/4 as strong */
    write_value(out, "Pcr", material->coat_roughness);
    write_value(out, "aniso", material->anisotropy);
    write_value(out, "anisor", material->anisotropy_rotation);
    if (material->transmission > 0) {
        write_grey(out, "Tf", material->transmission);
    }
}

void mp_mtl_write(mp_buffer *out, const mp_mtl_material *material, bool pbr_extensions)
{
    mp_buffer_append_string(out, "\nnewmtl ");
    mp_buffer_append_text(out, material->name);
    mp_buffer_append_string(out, "\n");
    if (!pbr_extensions) {
        double gloss = 1 - mp_saturate(material->roughness);
        write_value(out, "Ns", 1000 * gloss * gloss);
        write_grey(out, "Ka", material->metallic > 0 ? material->metallic : 1);
    }
    write_color(out, "Kd", material->base_color);
    write_grey(out, "Ks", material->specular);
    write_color(out, "Ke", material->emission);
    write_value(out, "Ni", material->ior);
    write_value(out, "d", material->alpha);
    write_value(out, "illum", illumination_model(material));
    if (pbr_extensions) {
        write_pbr_values(out, material);
    }
    for (int kind = 0; kind < MP_MAP_COUNT; kind++) {
        write_map(out, material, (mp_mtl_map_kind)kind, pbr_extensions);
    }
}
