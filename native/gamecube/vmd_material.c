/* A material as settings for GX's lighting channel and TEV stages. The numbers are libogc's. */
#include "gamecube/vmd_write.h"

#include "base/endian.h"

enum { CULL_NONE = 0, CULL_BACK = 2 };
enum { AT_MOST = 3, AT_LEAST = 6, ALWAYS = 7 };
enum { BLEND_ZERO, BLEND_ONE, SOURCE_COLOR, INVERSE_SOURCE_COLOR, SOURCE_ALPHA };
enum { INVERSE_SOURCE_ALPHA = 5, LOGIC_COPY = 3 };
enum { LIGHT_0 = 1, DIFFUSE_CLAMPED = 2, NO_ATTENUATION = 2, AMBIENT_LEVEL = 0x60 };
enum { TEXGEN_2X4 = 1, FROM_NORMAL = 1, FROM_UV_SET_0 = 4 };
enum { FIRST_TEXTURE_MATRIX = 30, IDENTITY_MATRIX = 60 };
enum { CHANNEL_0 = 4, UNUSED = 255, KONST_COLOR = 0x0C, KONST_ALPHA = 0x1C };
enum { TINT_KONST, GLOW_KONST };

/* A stage gives d + (1 - c) a + c b. */
enum { C_PREVIOUS = 0, C_TEXTURE = 8, C_CHANNEL = 10, C_KONST = 14, C_ZERO = 15 };
enum { A_PREVIOUS = 0, A_TEXTURE = 4, A_CHANNEL = 5, A_KONST = 6, A_ZERO = 7 };

typedef struct {
    uint8_t a, b, c, d;
} inputs;

static const inputs same_alpha = {A_ZERO, A_ZERO, A_ZERO, A_PREVIOUS};

/* Writes one TEV stage. Texture coordinate n goes with texture map n. */
static void write_stage(mp_buffer *out, uint8_t map, uint8_t konst, inputs color, inputs alpha)
{
    const uint8_t clamp = 1;
    const uint8_t stage[] = {
        map,
        map,
        CHANNEL_0,
        (uint8_t)(KONST_COLOR + konst),
        (uint8_t)(KONST_ALPHA + konst),
        0,
        color.a,
        color.b,
        color.c,
        color.d,
        0,
        0,
        0,
        clamp,
        0,
        alpha.a,
        alpha.b,
        alpha.c,
        alpha.d,
        0,
        0,
        0,
        clamp,
        0,
    };
    mp_buffer_append(out, stage, sizeof stage);
}

/* Writes one texgen. Blender's mapping is for (u, v), and GX's matrix for (s, t) = (u, 1 - v). */
static void write_texgen(mp_buffer *out, const float uv_map[2][3], int uv_set, int number)
{
    const float *u = uv_map[0];
    const float *v = uv_map[1];
    const float of_uvs[12] = {u[0], -u[1],           0, u[1] + u[2], -v[0], v[1],
                              0,    1 - v[1] - v[2], 0, 0,           1,     0};
    const float of_normal[12] = {u[0], u[1], 0, u[2], -v[0], -v[1], 0, 1 - v[2], 0, 0, 1, 0};
    bool is_normal = uv_set == MP_TEV_ABSENT;
    bool changes =
        is_normal || u[0] != 1 || u[1] != 0 || u[2] != 0 || v[0] != 0 || v[1] != 1 || v[2] != 0;
    uint8_t texgen[52] = {TEXGEN_2X4, (uint8_t)(is_normal ? FROM_NORMAL : FROM_UV_SET_0 + uv_set),
                          (uint8_t)(changes ? FIRST_TEXTURE_MATRIX + 3 * number : IDENTITY_MATRIX),
                          is_normal};
    for (size_t i = 0; i < 12; i++) {
        mp_store_be_float(texgen + 4 + 4 * i, (is_normal ? of_normal : of_uvs)[i] + 0.0F);
    }
    mp_buffer_append(out, texgen, sizeof texgen);
}

/* Writes a material's TEV stages. The lighting channel takes either the vertex colour or the tint,
 * so a material with both needs one more stage. */
static uint8_t write_stages(mp_buffer *out, const mp_vmd_material *m)
{
    bool textured = m->base.texture != MP_VMD_NONE;
    uint8_t count = 1;
    write_stage(out, textured ? 0 : UNUSED, TINT_KONST,
                textured ? (inputs){C_ZERO, C_TEXTURE, C_CHANNEL, C_ZERO}
                         : (inputs){C_ZERO, C_ZERO, C_ZERO, C_CHANNEL},
                textured && m->texture_alpha ? (inputs){A_ZERO, A_TEXTURE, A_CHANNEL, A_ZERO}
                                             : (inputs){A_ZERO, A_ZERO, A_ZERO, A_CHANNEL});
    bool tints = m->vertex_color && (m->tint[0] & m->tint[1] & m->tint[2]) != 255;
    bool fades = m->vertex_alpha && m->tint[3] != 255;
    if (tints || fades) {
        count++;
        write_stage(out, UNUSED, TINT_KONST,
                    tints ? (inputs){C_ZERO, C_PREVIOUS, C_KONST, C_ZERO}
                          : (inputs){C_ZERO, C_ZERO, C_ZERO, C_PREVIOUS},
                    fades ? (inputs){A_ZERO, A_PREVIOUS, A_KONST, A_ZERO} : same_alpha);
    }
    bool has_glow_map = m->glow_map.texture != MP_VMD_NONE;
    bool has_glow_color = m->glow[0] || m->glow[1] || m->glow[2];
    bool glows = has_glow_map || has_glow_color;
    if (glows && (m->tint[0] | m->tint[1] | m->tint[2])) {
        mp_tev_program sum = {0};
        mp_tev_add_glow(&sum, has_glow_map ? textured : MP_TEV_ABSENT,
                        has_glow_color ? GLOW_KONST : MP_TEV_ABSENT);
        mp_buffer_append(out, sum.stages, MP_TEV_STAGE_SIZE * (size_t)sum.stage_count);
        count = (uint8_t)(count + sum.stage_count);
    } else if (glows) { /* on black, a plain sum is right */
        count++;
        write_stage(out, has_glow_map ? textured : UNUSED, GLOW_KONST,
                    has_glow_map && has_glow_color
                        ? (inputs){C_ZERO, C_TEXTURE, C_KONST, C_PREVIOUS}
                        : (inputs){has_glow_map ? C_TEXTURE : C_KONST, C_ZERO, C_ZERO, C_PREVIOUS},
                    same_alpha);
    }
    return count;
}

/* Writes the stages of a material's graph, and puts their konst colours into its record. */
static uint8_t write_compiled(uint8_t *record, mp_buffer *out, const mp_vmd_material *m)
{
    mp_tev_program program;
    mp_tev_compile(&program, &m->graph, m->lit || m->vertex_color);
    memcpy(record + 64, program.konsts, sizeof program.konsts);
    mp_buffer_append(out, program.stages, MP_TEV_STAGE_SIZE * (size_t)program.stage_count);
    return (uint8_t)program.stage_count;
}

static void fill_pixel_settings(uint8_t *record, const mp_vmd_material *m)
{
    bool cuts = m->pass == MP_VMD_CUT_OUT;
    bool blends = m->pass == MP_VMD_BLENDED;
    /* A cut-out tests depth after texturing, or its holes would write depth. */
    const uint8_t depth[] = {1, AT_MOST, !blends, !cuts};
    /* On sRGB bytes, a + b - a b comes nearer to a sum of light than a + b does. */
    static const uint8_t factors[][2] = {[MP_TEV_COVERS] = {SOURCE_ALPHA, INVERSE_SOURCE_ALPHA},
                                         [MP_TEV_ADDS] = {BLEND_ONE, INVERSE_SOURCE_COLOR},
                                         [MP_TEV_MULTIPLIES] = {BLEND_ZERO, SOURCE_COLOR}};
    const uint8_t blend[] = {blends, blends ? factors[m->graph.blend][0] : BLEND_ONE,
                             blends ? factors[m->graph.blend][1] : BLEND_ZERO, LOGIC_COPY};
    const uint8_t test[] = {cuts ? AT_LEAST : ALWAYS, cuts ? m->cutoff : 0, 0, ALWAYS, 0};
    memcpy(record + 8, depth, sizeof depth);
    memcpy(record + 12, blend, sizeof blend);
    memcpy(record + 16, test, sizeof test);
    record[22] = (uint8_t)m->pass;
}

static void fill_channels(uint8_t *record, const mp_vmd_material *m)
{
    mp_tev_needs needs = mp_tev_find_needs(&m->graph);
    bool lit = m->lit || needs.light;
    const uint8_t channels[4][6] = {
        {lit, 0, m->vertex_color != 0, lit ? LIGHT_0 : 0, lit ? DIFFUSE_CLAMPED : 0,
         NO_ATTENUATION},
        {0, 0, needs.paint[1], 0, 0, NO_ATTENUATION},
        {0, 0, m->vertex_alpha || needs.paint_alpha[0], 0, 0, NO_ATTENUATION},
        {0, 0, needs.paint_alpha[1], 0, 0, NO_ATTENUATION},
    };
    record[5] = needs.paint[1] || needs.paint_alpha[1] ? 2 : 1;
    const uint8_t ambient[] = {AMBIENT_LEVEL, AMBIENT_LEVEL, AMBIENT_LEVEL, 255};
    memcpy(record + 24, channels, sizeof channels);
    memcpy(record + 48, m->tint, sizeof m->tint);
    memcpy(record + 56, ambient, sizeof ambient);
    memcpy(record + 64, m->tint, sizeof m->tint);
    memcpy(record + 68, m->glow, sizeof m->glow);
}

void mp_vmd_write_material(uint8_t record[MP_VMD_MATERIAL_SIZE], mp_buffer *out,
                           const mp_vmd_material *material, uint32_t name)
{
    memset(record, 0, MP_VMD_MATERIAL_SIZE);
    mp_store_be32(record, name);
    fill_pixel_settings(record, material);
    fill_channels(record, material);

    const mp_vmd_map *maps[] = {&material->base, &material->glow_map};
    size_t first_texgen = out->size;
    uint8_t texgens = 0;
    memset(record + 104, 0xFF, 16);
    for (size_t i = 0; i < MP_COUNT_OF(maps); i++) {
        if (maps[i]->texture != MP_VMD_NONE) {
            mp_store_be16(record + 104 + 2 * (size_t)texgens, (uint32_t)maps[i]->texture);
            write_texgen(out, maps[i]->uv_map, 0, texgens++);
        }
    }
    const mp_tev_graph *graph = &material->graph;
    for (const mp_tev_map *map = graph->maps; map < graph->maps + graph->map_count; map++) {
        mp_store_be16(record + 104 + 2 * (size_t)texgens, (uint32_t)map->texture);
        write_texgen(out, map->uv_map, map->uv_set, texgens++);
    }
    mp_store_be32(record + 120, texgens ? (uint32_t)first_texgen : 0);
    mp_store_be32(record + 124, (uint32_t)out->size);
    record[4] = material->double_sided ? CULL_NONE : CULL_BACK;
    record[6] = texgens;
    record[7] =
        graph->term_count ? write_compiled(record, out, material) : write_stages(out, material);
}
