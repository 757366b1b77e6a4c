/* SPDX-License-Identifier: MIT
 * Copyright (c) the Meshport contributors. The licence is at the top of vmd.h.
 *
 * In order: the layout, reading records, checking, playing clips, posing, what is in view,
 * skinning, measuring, drawing. Only the checks distrust the file; all else relies on them. */
#include "vmd.h"

#include <float.h>
#include <math.h>
#include <string.h>

#if defined(GEKKO) || defined(HW_DOL) || defined(HW_RVL)
#include <gccore.h>
#else
#include "gamecube/recorder/gx.h" /* Meshport's stand-in, for `meshport preview` */
#endif

/* ---- The layout: where each record's fields are, and its size ---- */

enum { HEADER_VERSION = 4, HEADER_SECTION_COUNT = 8, HEADER_FILE_SIZE = 12, HEADER_SECTIONS = 16 };
enum { HEADER_SIZE = 128 };
enum { GRAPH_NODES = 4, GRAPH_DRAWS = 8, GRAPH_MESHES = 12, GRAPH_BOUNDS = 16, GRAPH_SIZE = 40 };
enum { NODE_BILLBOARD = 2, NODE_FLAGS, NODE_TRANSFORM, NODE_DRAWS = 44, NODE_NAME = 48 };
enum { NODE_SIZE = 52, DRAW_SIZE = 4 };
enum { MESH_RECORD = 4, MESH_BOUNDS = 8, MESH_SIZE = 32 };
enum { FORMAT_COMPONENTS = 4, FORMAT_TYPE = 8, FORMAT_FRACTION = 12, FORMAT_SIZE = 16 };
enum { ARRAY_OFFSET = 4, ARRAY_COUNT = 8, ARRAY_SIZE = 12 };
enum { SKIN_INVERSE_BINDS = 4, SKIN_ENVELOPES = 8, SKIN_SIZE = 12 };
enum { ENVELOPE_WEIGHTS = 8, ENVELOPE_SIZE = 24, MATRIX_SIZE = 48, NORMAL_MATRIX_SIZE = 36 };
enum { CLIP_RATE = 4, CLIP_FRAME_COUNT = 8, CLIP_TRACK_COUNT = 12, CLIP_TRACKS = 16 };
enum { CLIP_SIZE = 20, MAX_FRAMES = 65536 };
enum { TRACK_CHANNEL = 2, TRACK_MASK, TRACK_KEY_COUNT, TRACK_KEYS = 8, TRACK_STEP = 12 };
enum { TRACK_BASE = 16, TRACK_SIZE = 32 };
enum { TRANSLATION, ROTATION, SCALE };
enum { TRACK_HOLDS = 16 }; /* in the mask of a value's track */
enum { VALUE_KIND = 2, VALUE_SLOT, VALUE_REST, VALUE_SIZE = 20, VALUE_CLIP_SIZE = 8 };
enum { VALUE_COLOR, VALUE_REGISTER, VALUE_UV_ROW, VALUE_TEXTURE, VALUE_VISIBLE };
enum {
    MATERIAL_CULL = 4,
    MATERIAL_CHANNEL_COUNT,
    MATERIAL_TEXGEN_COUNT,
    MATERIAL_STAGE_COUNT,
    MATERIAL_DEPTH,
    MATERIAL_BLEND = 12,
    MATERIAL_ALPHA_TEST = 16,
    MATERIAL_DITHER = 21,
    MATERIAL_PASS,
    MATERIAL_CHANNELS = 24,
    MATERIAL_COLORS = 48,
    MATERIAL_AMBIENTS = 56,
    MATERIAL_KONSTS = 64,
    MATERIAL_REGISTERS = 80,
    MATERIAL_MAPS = 104,
    MATERIAL_TEXGENS = 120,
    MATERIAL_STAGES = 124,
    MATERIAL_SIZE = 128
};
enum {
    CHANNEL_LIT,
    CHANNEL_AMBIENT_SOURCE,
    CHANNEL_COLOR_SOURCE,
    CHANNEL_LIGHTS,
    CHANNEL_DIFFUSE,
    CHANNEL_ATTENUATION,
    CHANNEL_SIZE
};
enum { TEXGEN_TYPE, TEXGEN_SOURCE, TEXGEN_SLOT, TEXGEN_VIEWED, TEXGEN_MATRIX, TEXGEN_SIZE = 52 };
enum { STAGE_TEXCOORD, STAGE_MAP, STAGE_CHANNEL, STAGE_KONST_COLOR, STAGE_KONST_ALPHA };
enum { STAGE_COLOR = 6, STAGE_ALPHA = 15, STAGE_SIZE = 24 };
enum { COMBINER_OP = 4, COMBINER_BIAS, COMBINER_SCALE, COMBINER_CLAMP, COMBINER_DESTINATION };
enum {
    BTI_FORMAT,
    BTI_WIDTH = 2,
    BTI_HEIGHT = 4,
    BTI_WRAP_S = 6,
    BTI_WRAP_T,
    BTI_PALETTE_FORMAT = 9,
    BTI_PALETTE_ENTRIES,
    BTI_PALETTE = 12,
    BTI_MIPMAPPED = 16,
    BTI_EDGE_LOD,
    BTI_BIAS_CLAMP,
    BTI_ANISOTROPY,
    BTI_MIN_FILTER,
    BTI_MAG_FILTER,
    BTI_MIN_LOD,
    BTI_MAX_LOD,
    BTI_LEVELS,
    BTI_LOD_BIAS = 26,
    BTI_IMAGE = 28,
    BTI_SIZE = 32
};

enum { LIST_NOTHING = 0x00, LIST_POSITION_MATRIX = 0x20, LIST_NORMAL_MATRIX = 0x28 };
enum { POSITION_SLOT_0 = 0xB000, NORMAL_SLOT_0 = 0x8400, SLOT_COUNT = 10 };
enum { MAX_ATTRIBUTES = 13, MAP_COUNT = 8, ABSENT = 255 };
enum { OPAQUE_PASS, CUTOUT_PASS, BLENDED_PASS, PASS_COUNT };
/* The room for palettes that GX_Init sets aside. */
enum { SMALL_PALETTE = 256, BIG_PALETTE = 1024, BIG_PALETTE_COUNT = 4 };

/* ---- Reading records ---- */

static uint16_t u16_at(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static int16_t s16_at(const uint8_t *at)
{
    return (int16_t)((u16_at(at) ^ 0x8000) - 0x8000);
}

static uint32_t u32_at(const uint8_t *at)
{
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static void read_floats(float *values, const uint8_t *at, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = u32_at(at + 4 * i);
        memcpy(values + i, &bits, sizeof bits);
    }
}

static float f32_at(const uint8_t *at)
{
    float value;
    read_floats(&value, at, 1);
    return value;
}

/* Tests the float's bits, which works under -ffast-math too. */
static bool is_finite(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (bits & 0x7F800000) != 0x7F800000;
}

static void read_matrix(vmd_matrix matrix, const uint8_t *at)
{
    for (size_t row = 0; row < 3; row++) {
        read_floats(matrix[row], at + 16 * row, 4);
    }
}

static const uint8_t *item(const uint8_t *table, size_t index, size_t size)
{
    return table + index * size;
}

static const uint8_t *follow(const vmd_model *model, const uint8_t *offset)
{
    return model->file + u32_at(offset);
}

static const uint8_t *section(const vmd_model *model, int which)
{
    return model->file + model->sections[which].offset;
}

static const char *read_name(const vmd_model *model, const uint8_t *at)
{
    return (const char *)section(model, VMD_NAMES) + u32_at(at);
}

static uint32_t aligned(uint32_t size)
{
    return (size + VMD_ALIGNMENT - 1) / VMD_ALIGNMENT * VMD_ALIGNMENT;
}

typedef struct {
    uint32_t id, components, type, offset, count;
    uint8_t fraction;
} attribute;

typedef struct {
    attribute attributes[MAX_ATTRIBUTES];
    uint32_t attribute_count, mask, vertex_size, list_offset, list_size;
} primitive;

static uint32_t index_size(const attribute *a)
{
    return a->count > 255 ? 2 : 1;
}

static uint32_t read_index(const uint8_t *at, const attribute *a)
{
    return index_size(a) == 2 ? u16_at(at) : at[0];
}

/* Returns the bytes of one array entry, or 0 for a format that the hardware lacks. */
static uint8_t entry_size(const attribute *a)
{
    static const uint8_t numbers[] = {1, 1, 2, 2, 4}, colors[] = {2, 3, 4, 2, 3, 4};
    if (a->id == GX_VA_CLR0 || a->id == GX_VA_CLR1) {
        return a->type <= GX_RGBA8 && a->components <= 1 ? colors[a->type] : 0;
    }
    if (a->type > GX_F32 || a->components > 1) {
        return 0;
    }
    if (a->id == GX_VA_NRM) {
        bool is_signed = a->type != GX_U8 && a->type != GX_U16;
        return (uint8_t)(is_signed && a->components == GX_NRM_XYZ ? 3 * numbers[a->type] : 0);
    }
    return (uint8_t)((a->components + (a->id == GX_VA_POS ? 2 : 1)) * numbers[a->type]);
}

/* Reads one primitive, and returns the address of the next. */
static const uint8_t *read_primitive(primitive *p, const uint8_t *at)
{
    p->attribute_count = u32_at(at) - 1;
    p->mask = p->vertex_size = 0;
    const uint8_t *arrays = item(at + 4, p->attribute_count + 1, FORMAT_SIZE);
    for (uint32_t i = 0; i < p->attribute_count; i++) {
        const uint8_t *format = item(at + 4, i, FORMAT_SIZE), *array = item(arrays, i, ARRAY_SIZE);
        attribute *a = p->attributes + i;
        a->id = u32_at(format);
        a->components = u32_at(format + FORMAT_COMPONENTS);
        a->type = u32_at(format + FORMAT_TYPE);
        a->fraction = format[FORMAT_FRACTION];
        a->offset = u32_at(array + ARRAY_OFFSET);
        a->count = u32_at(array + ARRAY_COUNT);
        p->mask |= 1u << a->id;
        p->vertex_size += index_size(a);
    }
    const uint8_t *list = item(arrays, p->attribute_count, ARRAY_SIZE);
    p->list_offset = u32_at(list);
    p->list_size = u32_at(list + 4);
    return list + 8;
}

static bool is_skinned(const primitive *p)
{
    return p->mask & 1u << GX_VA_PTNMTXIDX;
}

/* Returns a mesh's record: a count, then that many primitives. */
static const uint8_t *mesh_record(const vmd_model *model, uint32_t mesh)
{
    return follow(model, item(model->meshes, mesh, MESH_SIZE) + MESH_RECORD);
}

static bool has_palette(const uint8_t *bti)
{
    return bti[BTI_FORMAT] >= GX_TF_CI4 && bti[BTI_FORMAT] <= GX_TF_CI14;
}

static uint8_t level_count(const uint8_t *bti)
{
    return bti[BTI_LEVELS] ? bti[BTI_LEVELS] : 1;
}

/* Returns the bytes of all levels, or 0 for an unknown format. */
static uint32_t image_size(const uint8_t *bti)
{
    static const uint8_t texel_bits[] = {4, 8, 8, 16, 16, 16, 32, 0, 4, 8, 16, 0, 0, 0, 4};
    uint32_t bits = bti[BTI_FORMAT] < sizeof texel_bits ? texel_bits[bti[BTI_FORMAT]] : 0;
    uint32_t tile_width = bits <= 8 ? 8 : 4, tile_height = bits == 4 ? 8 : 4;
    uint32_t width = u16_at(bti + BTI_WIDTH), height = u16_at(bti + BTI_HEIGHT), size = 0;
    for (int level = 0; level < level_count(bti); level++) {
        uint32_t tiles = ((width - 1) / tile_width + 1) * ((height - 1) / tile_height + 1);
        size += tiles * tile_width * tile_height * bits / 8;
        width = width > 1 ? width / 2 : 1;
        height = height > 1 ? height / 2 : 1;
    }
    return size;
}

vmd_node vmd_get_node(const vmd_model *model, uint32_t index)
{
    const uint8_t *at = item(model->nodes, index, NODE_SIZE);
    return (vmd_node){
        .name = read_name(model, at + NODE_NAME),
        .parent = u16_at(at),
        .first_draw = u16_at(at + NODE_DRAWS),
        .draw_count = u16_at(at + NODE_DRAWS + 2),
        .billboard = at[NODE_BILLBOARD],
        .is_bone = at[NODE_FLAGS] & 1,
    };
}

vmd_pair vmd_get_draw(const vmd_model *model, uint32_t index)
{
    const uint8_t *at = item(model->draws, index, DRAW_SIZE);
    return (vmd_pair){.material = u16_at(at), .mesh = u16_at(at + 2)};
}

static uint32_t vertices_in(const uint8_t *command)
{
    return command[0] >= GX_QUADS ? u16_at(command + 1) : 0;
}

static uint32_t command_size(const uint8_t *command, const primitive *p)
{
    if (command[0] < GX_QUADS) {
        return command[0] == LIST_NOTHING ? 1 : 5;
    }
    return 3 + vertices_in(command) * p->vertex_size;
}

static void count_list(vmd_mesh *mesh, const uint8_t *list, const primitive *p)
{
    for (uint32_t at = 0; at < p->list_size; at += command_size(list + at, p)) {
        uint8_t command = list[at];
        uint32_t count = vertices_in(list + at);
        mesh->vertex_count += count;
        if (command == GX_QUADS || command == GX_TRIANGLES) {
            mesh->triangle_count += count / (command == GX_QUADS ? 2 : 3);
        } else if (command <= GX_TRIANGLEFAN && count > 2) {
            mesh->triangle_count += count - 2;
        }
    }
}

vmd_mesh vmd_get_mesh(const vmd_model *model, uint32_t index)
{
    const uint8_t *info = item(model->meshes, index, MESH_SIZE), *at = mesh_record(model, index);
    vmd_mesh mesh = {.name = read_name(model, info), .primitive_count = u32_at(at)};
    read_floats(mesh.min, info + MESH_BOUNDS, 3);
    read_floats(mesh.max, info + MESH_BOUNDS + 12, 3);
    at += 4;
    for (uint32_t i = 0; i < mesh.primitive_count; i++) {
        primitive p;
        at = read_primitive(&p, at);
        mesh.attributes |= p.mask;
        mesh.list_bytes += p.list_size;
        count_list(&mesh, section(model, VMD_GEOMETRY) + p.list_offset, &p);
    }
    return mesh;
}

vmd_material vmd_get_material(const vmd_model *model, uint32_t index)
{
    const uint8_t *at = item(model->materials, index, MATERIAL_SIZE);
    vmd_material material = {
        .name = read_name(model, at),
        .pass = (uint8_t)(1u << at[MATERIAL_PASS]),
        .cull = at[MATERIAL_CULL],
        .stage_count = at[MATERIAL_STAGE_COUNT],
        .is_lit = at[MATERIAL_CHANNEL_COUNT] && at[MATERIAL_CHANNELS + CHANNEL_LIT],
    };
    for (size_t map = 0; map < MAP_COUNT; map++) {
        material.textures[map] = u16_at(at + MATERIAL_MAPS + 2 * map);
    }
    return material;
}

static const char *texture_name(const vmd_model *model, uint32_t index)
{
    return read_name(model, item(section(model, VMD_TEXTURES) + 4, index, 4));
}

vmd_texture vmd_get_texture(const vmd_model *model, uint32_t index)
{
    const uint8_t *bti = item(model->textures, index, BTI_SIZE);
    return (vmd_texture){
        .name = texture_name(model, index),
        .width = u16_at(bti + BTI_WIDTH),
        .height = u16_at(bti + BTI_HEIGHT),
        .palette_entries = has_palette(bti) ? u16_at(bti + BTI_PALETTE_ENTRIES) : 0,
        .format = bti[BTI_FORMAT],
        .level_count = level_count(bti),
        .image_bytes = image_size(bti),
    };
}

uint32_t vmd_find_node(const vmd_model *model, const char *name)
{
    for (uint32_t i = 0; i < model->node_count; i++) {
        if (strcmp(vmd_get_node(model, i).name, name) == 0) {
            return i;
        }
    }
    return VMD_NONE;
}

uint32_t vmd_find_texture(const vmd_model *model, const char *name)
{
    for (uint32_t i = 0; i < model->texture_count; i++) {
        if (strcmp(texture_name(model, i), name) == 0) {
            return i;
        }
    }
    return VMD_NONE;
}

static const uint8_t *clip_record(const vmd_model *model, uint32_t clip)
{
    return item(section(model, VMD_ANIMATION) + 4, clip, CLIP_SIZE);
}

static const uint8_t *track_record(const vmd_model *model, const uint8_t *clip, uint32_t track)
{
    return item(section(model, VMD_ANIMATION) + u32_at(clip + CLIP_TRACKS), track, TRACK_SIZE);
}

static float last_frame(const uint8_t *clip)
{
    return (float)(u32_at(clip + CLIP_FRAME_COUNT) - 1);
}

static float duration_of(const uint8_t *clip)
{
    return last_frame(clip) / f32_at(clip + CLIP_RATE);
}

/* Returns the bytes of one key's values, without its frame number. */
static uint32_t values_size(const uint8_t *track)
{
    uint32_t mask = track[TRACK_MASK];
    return 2 * ((mask & 1) + (mask >> 1 & 1) + (mask >> 2 & 1) + (mask >> 3 & 1) + (mask >> 4 & 1));
}

static const uint8_t *value_record(const vmd_model *model, uint32_t value)
{
    return item(section(model, VMD_VALUES) + 4, value, VALUE_SIZE);
}

/* Returns the place of a clip's count of value tracks, and their offset. The model needs values. */
static const uint8_t *value_clip(const vmd_model *model, uint32_t clip)
{
    return item(value_record(model, model->value_count), clip, VALUE_CLIP_SIZE);
}

static uint32_t value_track_count(const vmd_model *model, uint32_t clip)
{
    return model->value_count ? u32_at(value_clip(model, clip)) : 0;
}

static const uint8_t *value_track(const vmd_model *model, uint32_t clip, uint32_t track)
{
    return item(section(model, VMD_VALUES) + u32_at(value_clip(model, clip) + 4), track,
                TRACK_SIZE);
}

vmd_clip vmd_get_clip(const vmd_model *model, uint32_t index)
{
    const uint8_t *at = clip_record(model, index);
    uint32_t motions = u32_at(at + CLIP_TRACK_COUNT);
    vmd_clip clip = {
        .name = read_name(model, at),
        .rate = f32_at(at + CLIP_RATE),
        .duration = duration_of(at),
        .frame_count = u32_at(at + CLIP_FRAME_COUNT),
        .track_count = motions + value_track_count(model, index),
        .bytes = CLIP_SIZE,
    };
    for (uint32_t i = 0; i < clip.track_count; i++) {
        const uint8_t *track =
            i < motions ? track_record(model, at, i) : value_track(model, index, i - motions);
        uint32_t keys = u32_at(track + TRACK_KEY_COUNT);
        clip.key_count += keys;
        clip.bytes += TRACK_SIZE + keys * (2 + values_size(track));
    }
    return clip;
}

uint32_t vmd_find_clip(const vmd_model *model, const char *name)
{
    for (uint32_t i = 0; i < model->clip_count; i++) {
        if (strcmp(read_name(model, clip_record(model, i)), name) == 0) {
            return i;
        }
    }
    return VMD_NONE;
}

/* ---- Checking ---- */

typedef struct {
    vmd_model *model;
    vmd_fault fault;
    /* In the buffer of tracks at hand. They see to it that no more is checked than it holds. */
    uint32_t keys_end, unclaimed_bytes;
    /* Records may point at the same bytes. These keep the time in proportion to the file's size. */
    uint64_t mesh_bytes, drawn_primitives;
} checker;

enum { MAX_MESH_BYTES_PER_BYTE = 16 };

/* On failure, both macros return from the calling function, which must have a `checker *c`. */
#define REQUIRE(condition, at, why)                                                                \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            c->fault = (vmd_fault){(why), (uint32_t)((at) - c->model->file)};                      \
            return false;                                                                          \
        }                                                                                          \
    } while (0)
#define TRY(check)                                                                                 \
    do {                                                                                           \
        if (!(check)) {                                                                            \
            return false;                                                                          \
        }                                                                                          \
    } while (0)

static bool fits(uint32_t room, uint32_t offset, uint32_t count, uint32_t size)
{
    return offset <= room && (uint64_t)count * size <= room - offset;
}

static bool fits_aligned(uint32_t room, uint32_t offset, uint32_t count, uint32_t size)
{
    return offset % VMD_ALIGNMENT == 0 && fits(room, offset, count, size);
}

static uint32_t room_after(const checker *c, const uint8_t *at)
{
    return c->model->size - (uint32_t)(at - c->model->file);
}

static bool are_finite(const uint8_t *at, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!is_finite(f32_at(at + 4 * i))) {
            return false;
        }
    }
    return true;
}

static bool are_at_most(const uint8_t *values, const uint8_t *limits, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i] > limits[i]) {
            return false;
        }
    }
    return true;
}

static bool check_name(checker *c, const uint8_t *at)
{
    REQUIRE(u32_at(at) < c->model->sections[VMD_NAMES].size, at, "a name is outside the name pool");
    return true;
}

static bool find_table(checker *c, const uint8_t **table, const uint8_t *offset, uint32_t count,
                       uint32_t size)
{
    REQUIRE(fits(c->model->size, u32_at(offset), count, size), offset, "a table leaves the file");
    *table = follow(c->model, offset);
    return true;
}

/* Reads the count that a section begins with. The section may be absent. */
static bool find_count(checker *c, uint32_t *count, int which, uint32_t head, uint32_t each)
{
    const uint8_t *at = section(c->model, which);
    uint32_t size = c->model->sections[which].size;
    if (size) {
        REQUIRE(size >= head && fits(size, head, u32_at(at), each), at,
                "a section is too small for its count");
        *count = u32_at(at);
        REQUIRE(*count <= VMD_NONE, at, "a section has more than 65535 entries");
    }
    return true;
}

static bool check_header(checker *c, size_t size)
{
    vmd_model *m = c->model;
    const uint8_t *file = m->file;
    REQUIRE(size >= 4 && memcmp(file, "VMD", 4) == 0, file, "it is not a GameCube VMD file");
    REQUIRE(size >= HEADER_SIZE, file, "the file is cut short");
    REQUIRE((uintptr_t)file % VMD_ALIGNMENT == 0, file, "its memory is not aligned to 32 bytes");
    REQUIRE(u32_at(file + HEADER_VERSION) == 1, file + HEADER_VERSION, "its version is not 1");
    REQUIRE(u32_at(file + HEADER_SECTION_COUNT) == VMD_SECTION_COUNT, file + HEADER_SECTION_COUNT,
            "it does not have 14 sections");
    REQUIRE(u32_at(file + HEADER_SECTIONS + 4), file + HEADER_SECTIONS,
            "it has no scenegraph, like the files of gltf2vmd, which cannot be drawn");
    m->size = u32_at(file + HEADER_FILE_SIZE);
    REQUIRE(m->size <= size, file + HEADER_FILE_SIZE, "the file is cut short");
    REQUIRE(m->size >= HEADER_SIZE && m->size % VMD_ALIGNMENT == 0, file + HEADER_FILE_SIZE,
            "its size is not a header and a multiple of 32");
    for (size_t i = 0; i < VMD_SECTION_COUNT; i++) {
        const uint8_t *at = item(file + HEADER_SECTIONS, i, 8);
        vmd_section s = {u32_at(at), u32_at(at + 4)};
        if (i == VMD_MESHES) { /* The header has their count; checking them finds the size. */
            m->mesh_count = s.size;
            s.size = 0;
        }
        REQUIRE(fits_aligned(m->size, s.offset, s.size, 1) && (!s.size || s.offset >= HEADER_SIZE),
                at, "a section is misaligned or leaves the file");
        m->sections[i] = s;
    }
    uint32_t name_bytes = m->sections[VMD_NAMES].size;
    REQUIRE(name_bytes && section(m, VMD_NAMES)[name_bytes - 1] == 0, section(m, VMD_NAMES),
            "the name pool does not end in a zero");
    return true;
}

static bool find_scenegraph(checker *c)
{
    vmd_model *m = c->model;
    const uint8_t *at = section(m, VMD_SCENEGRAPH);
    REQUIRE(m->sections[VMD_SCENEGRAPH].size >= GRAPH_SIZE, at, "the scenegraph is cut short");
    REQUIRE(are_finite(at + GRAPH_BOUNDS, 6), at, "the model's bounds are not finite");
    read_floats(m->min, at + GRAPH_BOUNDS, 3);
    read_floats(m->max, at + GRAPH_BOUNDS + 12, 3);
    m->node_count = u16_at(at);
    m->draw_count = u16_at(at + 2);
    return find_table(c, &m->nodes, at + GRAPH_NODES, m->node_count, NODE_SIZE) &&
           find_table(c, &m->draws, at + GRAPH_DRAWS, m->draw_count, DRAW_SIZE) &&
           find_table(c, &m->meshes, at + GRAPH_MESHES, m->mesh_count, MESH_SIZE);
}

static bool check_nodes(checker *c)
{
    vmd_model *m = c->model;
    for (uint32_t i = 0; i < m->node_count; i++) {
        const uint8_t *at = item(m->nodes, i, NODE_SIZE);
        TRY(check_name(c, at + NODE_NAME));
        vmd_node node = vmd_get_node(m, i);
        REQUIRE(node.parent < i || node.parent == VMD_NONE, at, "a node comes before its parent");
        REQUIRE(node.billboard <= VMD_BILLBOARD_Y, at, "a node has an unknown matrix type");
        REQUIRE(are_finite(at + NODE_TRANSFORM, 10), at, "a node's transform is not finite");
        REQUIRE(!node.draw_count || fits(m->draw_count, node.first_draw, node.draw_count, 1), at,
                "a node has draws that do not exist");
        m->has_billboards |= node.billboard != VMD_PLAIN;
        m->queue_size += node.draw_count;
        REQUIRE(m->queue_size <= VMD_NONE, at, "the nodes have more than 65535 draws");
    }
    return true;
}

static bool check_envelope(checker *c, const uint8_t *at)
{
    float weights[4], sum = 0;
    REQUIRE(are_finite(at + ENVELOPE_WEIGHTS, 4), at, "an envelope's weight is not finite");
    read_floats(weights, at + ENVELOPE_WEIGHTS, 4);
    for (size_t i = 0; i < 4; i++) {
        uint16_t node = u16_at(at + 2 * i);
        if (node != VMD_NONE) {
            REQUIRE(node < c->model->node_count, at, "an envelope's node does not exist");
            sum += weights[i];
        }
    }
    REQUIRE(fabsf(sum - 1) < 0.01f, at, "an envelope's weights do not add up to 1");
    return true;
}

static bool check_skin(checker *c)
{
    vmd_model *m = c->model;
    const uint8_t *at = section(m, VMD_SKIN);
    TRY(find_count(c, &m->envelope_count, VMD_SKIN, SKIN_SIZE, 0));
    if (!m->envelope_count) {
        return true;
    }
    TRY(find_table(c, &m->inverse_binds, at + SKIN_INVERSE_BINDS, m->node_count, MATRIX_SIZE));
    TRY(find_table(c, &m->envelopes, at + SKIN_ENVELOPES, m->envelope_count, ENVELOPE_SIZE));
    REQUIRE(are_finite(m->inverse_binds, (size_t)m->node_count * 12), m->inverse_binds,
            "an inverse bind matrix is not finite");
    for (uint32_t i = 0; i < m->envelope_count; i++) {
        TRY(check_envelope(c, item(m->envelopes, i, ENVELOPE_SIZE)));
    }
    return true;
}

static bool claim(checker *c, const uint8_t *at, uint32_t count, uint32_t size)
{
    REQUIRE(fits(c->unclaimed_bytes, 0, count, size), at, "the clips' tracks or keys overlap");
    c->unclaimed_bytes -= count * size;
    return true;
}

/* Checks a track's numbers, and its keys in the section `buffer`. */
static bool check_keys(checker *c, const uint8_t *track, uint32_t frame_count, int buffer)
{
    float step = f32_at(track + TRACK_STEP);
    for (size_t i = 0; i < 4; i++) {
        REQUIRE(is_finite(f32_at(item(track + TRACK_BASE, i, 4)) + step * 65535), track,
                "a track's values are not finite");
    }
    uint32_t count = u32_at(track + TRACK_KEY_COUNT), offset = u32_at(track + TRACK_KEYS);
    uint32_t each = 2 + values_size(track);
    if (!track[TRACK_MASK]) {
        REQUIRE(!count && !offset && step == 0, track, "a constant track has keys or a step");
        return true;
    }
    REQUIRE(count >= 2, track, "a track that moves has fewer than two keys");
    REQUIRE(offset % 2 == 0 && fits(c->model->sections[buffer].size, offset, count, each), track,
            "a track's keys are misaligned or leave their buffer");
    REQUIRE(offset >= c->keys_end, track, "a track's keys overlap others, or are out of order");
    TRY(claim(c, track, count, each));
    c->keys_end = offset + count * each;
    const uint8_t *frames = section(c->model, buffer) + offset;
    const uint8_t *last = item(frames, count - 1, 2);
    REQUIRE(u16_at(frames) == 0 && u16_at(last) == frame_count - 1, frames,
            "a track's keys do not run from its clip's first frame to the last");
    for (const uint8_t *at = frames; at < last; at += 2) {
        REQUIRE(u16_at(at) < u16_at(at + 2), at, "a track's frames do not rise");
    }
    return true;
}

static bool check_track(checker *c, const uint8_t *at, uint32_t frame_count)
{
    bool is_rotation = at[TRACK_CHANNEL] == ROTATION;
    REQUIRE(u16_at(at) < c->model->node_count, at, "a track's node does not exist");
    REQUIRE(at[TRACK_CHANNEL] <= SCALE, at, "a track has an unknown channel");
    REQUIRE(at[TRACK_MASK] < (is_rotation ? 16 : 8) &&
                (is_rotation || f32_at(at + TRACK_BASE + 12) == 0),
            at, "a track has a component that its channel lacks");
    return check_keys(c, at, frame_count, VMD_ANIMATION);
}

static bool check_clip(checker *c, const uint8_t *at)
{
    uint32_t frames = u32_at(at + CLIP_FRAME_COUNT), count = u32_at(at + CLIP_TRACK_COUNT);
    uint32_t offset = u32_at(at + CLIP_TRACKS), lowest = 0;
    float rate = f32_at(at + CLIP_RATE);
    TRY(check_name(c, at));
    REQUIRE(frames >= 1 && frames <= MAX_FRAMES, at, "a clip does not have 1 to 65536 frames");
    REQUIRE(is_finite(rate) && rate > 0 && is_finite(duration_of(at)), at,
            "a clip's rate is not positive, or it or the duration is not finite");
    REQUIRE(offset % 4 == 0 &&
                fits(c->model->sections[VMD_ANIMATION].size, offset, count, TRACK_SIZE),
            at, "a clip's tracks are misaligned or leave their buffer");
    REQUIRE(!count || offset >= 4 + c->model->clip_count * CLIP_SIZE, at,
            "a clip's tracks overlap the list of clips");
    TRY(claim(c, at, count, TRACK_SIZE));
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *track = track_record(c->model, at, i);
        uint32_t node_and_channel = u32_at(track) >> 8;
        TRY(check_track(c, track, frames));
        REQUIRE(node_and_channel >= lowest, track, "a clip's tracks are repeated or out of order");
        lowest = node_and_channel + 1;
    }
    return true;
}

static bool check_clips(checker *c)
{
    vmd_model *m = c->model;
    uint32_t size = m->sections[VMD_ANIMATION].size;
    if (!size) {
        return true;
    }
    TRY(find_count(c, &m->clip_count, VMD_ANIMATION, 4, CLIP_SIZE));
    REQUIRE(m->clip_count, section(m, VMD_ANIMATION), "the animation buffer has no clips");
    c->keys_end = 4 + m->clip_count * CLIP_SIZE;
    c->unclaimed_bytes = size - c->keys_end;
    for (uint32_t i = 0; i < m->clip_count; i++) {
        TRY(check_clip(c, clip_record(m, i)));
    }
    return true;
}

static bool check_palette(checker *c, const uint8_t *bti)
{
    uint32_t entries = u16_at(bti + BTI_PALETTE_ENTRIES);
    REQUIRE(bti[BTI_PALETTE_FORMAT] <= GX_TL_RGB5A3, bti, "a palette has an unknown format");
    REQUIRE(entries && entries <= BIG_PALETTE, bti,
            "a palette is empty, or has more than the 1024 colours that libogc has room for");
    REQUIRE(fits_aligned(room_after(c, bti), u32_at(bti + BTI_PALETTE), entries, 2), bti,
            "a palette is misaligned or leaves the file");
    REQUIRE(bti[BTI_MIN_FILTER] < GX_NEAR_MIP_LIN, bti, "a palette texture blends mip levels");
    return true;
}

static bool check_texture(checker *c, const uint8_t *bti)
{
    /* From BTI_MIPMAPPED to BTI_LEVELS. */
    static const uint8_t limits[] = {1, 1, 1, 2, GX_LIN_MIP_LIN, 1, 80, 80, 11};
    uint32_t longest = 0, levels = level_count(bti);
    REQUIRE(are_at_most(bti + BTI_MIPMAPPED, limits, sizeof limits), bti,
            "a texture has an unknown filter setting");
    for (size_t axis = 0; axis < 2; axis++) {
        uint32_t side = u16_at(bti + BTI_WIDTH + 2 * axis), wrap = bti[BTI_WRAP_S + axis];
        REQUIRE(side >= 1 && side <= 1024, bti, "a texture's side is not from 1 to 1024");
        REQUIRE(wrap <= GX_MIRROR, bti, "a texture has an unknown wrap mode");
        REQUIRE(!(side & (side - 1)) || (wrap == GX_CLAMP && levels == 1), bti,
                "a texture repeats or has mip levels, but its side is no power of two");
        longest = side > longest ? side : longest;
    }
    REQUIRE(longest >> (levels - 1), bti, "a texture has more mip levels than its size allows");
    REQUIRE(bti[BTI_MIN_LOD] <= bti[BTI_MAX_LOD] && bti[BTI_MAX_LOD] <= 8 * (levels - 1), bti,
            "a texture uses mip levels that it lacks");
    REQUIRE(image_size(bti), bti, "a texture has an unknown format");
    REQUIRE(fits_aligned(room_after(c, bti), u32_at(bti + BTI_IMAGE), image_size(bti), 1), bti,
            "a texture's image is misaligned or leaves the file");
    return !has_palette(bti) || check_palette(c, bti);
}

static bool check_textures(checker *c)
{
    vmd_model *m = c->model;
    const uint8_t *at = section(m, VMD_TEXTURES);
    TRY(find_count(c, &m->texture_count, VMD_TEXTURES, 4, 4));
    if (!m->texture_count) {
        return true;
    }
    uint32_t headers = aligned(4 + 4 * m->texture_count);
    REQUIRE(fits(m->sections[VMD_TEXTURES].size, headers, m->texture_count, BTI_SIZE), at,
            "the texture headers leave their section");
    m->textures = at + headers;
    for (uint32_t i = 0; i < m->texture_count; i++) {
        TRY(check_name(c, item(at + 4, i, 4)));
        TRY(check_texture(c, item(m->textures, i, BTI_SIZE)));
    }
    return true;
}

static bool check_texgen(checker *c, const uint8_t *at)
{
    uint8_t source = at[TEXGEN_SOURCE], slot = at[TEXGEN_SLOT];
    REQUIRE(at[TEXGEN_TYPE] <= GX_TG_MTX2x4 &&
                (source <= GX_TG_NRM || (source >= GX_TG_TEX0 && source <= GX_TG_TEX7)),
            at, "a texgen has an unknown type or source");
    REQUIRE(slot >= GX_TEXMTX0 && slot <= GX_IDENTITY && slot % 3 == 0, at,
            "a texgen names no texture matrix");
    REQUIRE(are_finite(at + TEXGEN_MATRIX, 12), at, "a texgen's matrix is not finite");
    return true;
}

static bool is_combiner(const uint8_t *at, uint8_t last_input)
{
    const uint8_t limits[] = {last_input, last_input, last_input, last_input, 15, 2, 3, 1, 3};
    return are_at_most(at, limits, sizeof limits) &&
           (at[COMBINER_OP] <= GX_TEV_SUB || at[COMBINER_OP] >= GX_TEV_COMP_R8_GT);
}

static bool check_stage(checker *c, const uint8_t *at, const uint8_t *material)
{
    uint8_t texcoord = at[STAGE_TEXCOORD], map = at[STAGE_MAP], channel = at[STAGE_CHANNEL];
    REQUIRE(texcoord < material[MATERIAL_TEXGEN_COUNT] || (texcoord == ABSENT && map == ABSENT), at,
            "a stage uses a texgen that its material lacks");
    REQUIRE(map == ABSENT ||
                (map < MAP_COUNT && u16_at(item(material + MATERIAL_MAPS, map, 2)) != VMD_NONE),
            at, "a stage uses a texture that its material lacks");
    REQUIRE(channel == ABSENT || channel == GX_COLORZERO ||
                (channel <= GX_COLOR1A1 && channel % 2 < material[MATERIAL_CHANNEL_COUNT]),
            at, "a stage uses a colour channel that its material lacks");
    REQUIRE(at[STAGE_KONST_COLOR] < 32 && at[STAGE_KONST_ALPHA] < 32 &&
                is_combiner(at + STAGE_COLOR, GX_CC_ZERO) &&
                is_combiner(at + STAGE_ALPHA, GX_CA_ZERO),
            at, "a stage has an unknown input or operation");
    return true;
}

static bool check_maps(checker *c, const uint8_t *material)
{
    int big_palettes = 0;
    for (size_t map = 0; map < MAP_COUNT; map++) {
        uint16_t texture = u16_at(material + MATERIAL_MAPS + 2 * map);
        if (texture != VMD_NONE) {
            REQUIRE(texture < c->model->texture_count, material,
                    "a material's texture does not exist");
            big_palettes += vmd_get_texture(c->model, texture).palette_entries > SMALL_PALETTE;
        }
    }
    REQUIRE(big_palettes <= BIG_PALETTE_COUNT, material,
            "a material has more than 4 palettes of over 256 colours");
    return true;
}

static bool check_material(checker *c, const uint8_t *at)
{
    /* From MATERIAL_CULL to MATERIAL_PASS. */
    static const uint8_t limits[] = {3, 2, 8, 16, 1, 7, 1, 1, 3, 7, 7, 15, 7, 255, 3, 7, 255, 1, 2};
    static const uint8_t channel_limits[CHANNEL_SIZE] = {1, 1, 1, 255, 2, 2};
    const uint8_t *texgens, *stages;
    TRY(check_name(c, at));
    REQUIRE(are_at_most(at + MATERIAL_CULL, limits, sizeof limits), at,
            "a material has an unknown setting");
    REQUIRE(at[MATERIAL_STAGE_COUNT], at, "a material has no stage");
    REQUIRE(at[MATERIAL_CHANNEL_COUNT] || at[MATERIAL_TEXGEN_COUNT], at,
            "a material has neither a colour channel nor a texgen");
    for (size_t i = 0; i < 4; i++) {
        REQUIRE(are_at_most(item(at + MATERIAL_CHANNELS, i, CHANNEL_SIZE), channel_limits,
                            CHANNEL_SIZE),
                at, "a material has an unknown lighting setting");
    }
    TRY(check_maps(c, at));
    TRY(find_table(c, &texgens, at + MATERIAL_TEXGENS, at[MATERIAL_TEXGEN_COUNT], TEXGEN_SIZE));
    TRY(find_table(c, &stages, at + MATERIAL_STAGES, at[MATERIAL_STAGE_COUNT], STAGE_SIZE));
    for (size_t i = 0; i < at[MATERIAL_TEXGEN_COUNT]; i++) {
        TRY(check_texgen(c, item(texgens, i, TEXGEN_SIZE)));
    }
    for (size_t i = 0; i < at[MATERIAL_STAGE_COUNT]; i++) {
        TRY(check_stage(c, item(stages, i, STAGE_SIZE), at));
    }
    return true;
}

static bool check_materials(checker *c)
{
    vmd_model *m = c->model;
    TRY(find_count(c, &m->material_count, VMD_MATERIALS, 4, MATERIAL_SIZE));
    m->materials = section(m, VMD_MATERIALS) + (m->material_count ? 4 : 0);
    for (uint32_t i = 0; i < m->material_count; i++) {
        TRY(check_material(c, item(m->materials, i, MATERIAL_SIZE)));
    }
    return true;
}

static bool is_texture(const vmd_model *model, float number)
{
    return number >= 0 && number <= (float)model->texture_count - 1;
}

static bool check_value(checker *c, const uint8_t *at)
{
    const vmd_model *m = c->model;
    uint32_t owner = u16_at(at), kind = at[VALUE_KIND];
    REQUIRE(kind <= VALUE_VISIBLE, at, "a value is of an unknown kind");
    REQUIRE(owner < (kind == VALUE_VISIBLE ? m->node_count : m->material_count), at,
            "a value's material or node does not exist");
    uint32_t texgens =
        kind == VALUE_UV_ROW ? item(m->materials, owner, MATERIAL_SIZE)[MATERIAL_TEXGEN_COUNT] : 0;
    const uint32_t slot_counts[] = {8, 3, 2 * texgens, MAP_COUNT, 1};
    REQUIRE(at[VALUE_SLOT] < slot_counts[kind], at, "a value's slot does not exist");
    REQUIRE(are_finite(at + VALUE_REST, 4), at, "a value is not finite");
    REQUIRE(kind != VALUE_TEXTURE || is_texture(m, f32_at(at + VALUE_REST)), at,
            "a flipbook's texture does not exist");
    return true;
}

static bool check_flipbook(checker *c, const uint8_t *track)
{
    uint32_t count = track[TRACK_MASK] & 1 ? u32_at(track + TRACK_KEY_COUNT) : 0;
    const uint8_t *frames = section(c->model, VMD_VALUES) + u32_at(track + TRACK_KEYS);
    float base = f32_at(track + TRACK_BASE);
    REQUIRE(!count || f32_at(track + TRACK_STEP) == 1, track, "a flipbook's step is not 1");
    REQUIRE(is_texture(c->model, base), track, "a flipbook's texture does not exist");
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *key = item(item(frames, count, 2), i, values_size(track));
        REQUIRE(is_texture(c->model, base + (float)u16_at(key)), key,
                "a flipbook's texture does not exist");
    }
    return true;
}

static bool check_value_clip(checker *c, uint32_t clip)
{
    const vmd_model *m = c->model;
    const uint8_t *at = value_clip(m, clip);
    uint32_t count = u32_at(at), offset = u32_at(at + 4), lowest = 0;
    REQUIRE(offset % 4 == 0 && fits(m->sections[VMD_VALUES].size, offset, count, TRACK_SIZE), at,
            "a clip's tracks are misaligned or leave their buffer");
    TRY(claim(c, at, count, TRACK_SIZE));
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *track = value_track(m, clip, i);
        uint32_t value = u16_at(track);
        REQUIRE(value < m->value_count, track, "a track's value does not exist");
        REQUIRE(value >= lowest, track, "a clip's tracks are repeated or out of order");
        REQUIRE(!track[TRACK_CHANNEL] && track[TRACK_MASK] < 2 * TRACK_HOLDS, track,
                "a track has an unknown channel");
        TRY(check_keys(c, track, u32_at(clip_record(m, clip) + CLIP_FRAME_COUNT), VMD_VALUES));
        TRY(value_record(m, value)[VALUE_KIND] != VALUE_TEXTURE || check_flipbook(c, track));
        lowest = value + 1;
    }
    return true;
}

static bool check_values(checker *c)
{
    vmd_model *m = c->model;
    uint32_t size = m->sections[VMD_VALUES].size;
    TRY(find_count(c, &m->value_count, VMD_VALUES, 4, VALUE_SIZE));
    if (!m->value_count) {
        return true;
    }
    for (uint32_t i = 0; i < m->value_count; i++) {
        const uint8_t *at = value_record(m, i);
        TRY(check_value(c, at));
        REQUIRE(i == 0 || u32_at(at - VALUE_SIZE) < u32_at(at), at,
                "the values are repeated or out of order");
    }
    c->keys_end = 4 + m->value_count * VALUE_SIZE;
    REQUIRE(fits(size, c->keys_end, m->clip_count, VALUE_CLIP_SIZE), section(m, VMD_VALUES),
            "the buffer of values lacks a clip");
    c->keys_end += m->clip_count * VALUE_CLIP_SIZE;
    c->unclaimed_bytes = size - c->keys_end;
    for (uint32_t i = 0; i < m->clip_count; i++) {
        TRY(check_value_clip(c, i));
    }
    return true;
}

/* Checks a command that loads a matrix, and sets the slot's bit in `loaded`. */
static bool check_matrix_load(checker *c, const uint8_t *at, uint32_t *loaded)
{
    bool is_position = at[0] == LIST_POSITION_MATRIX;
    uint32_t first = is_position ? POSITION_SLOT_0 : NORMAL_SLOT_0, step = is_position ? 12 : 9;
    uint32_t place = u16_at(at + 3) - first;
    REQUIRE(u16_at(at + 1) < c->model->envelope_count, at, "an envelope does not exist");
    REQUIRE(place % step == 0 && place / step < SLOT_COUNT, at, "a matrix is loaded into no slot");
    *loaded |= 1u << place / step;
    return true;
}

static bool check_vertex(checker *c, const uint8_t *at, const primitive *p, uint32_t slots)
{
    for (const attribute *a = p->attributes; a < p->attributes + p->attribute_count; a++) {
        uint32_t index = read_index(at, a);
        if (a->id == GX_VA_PTNMTXIDX) {
            REQUIRE(index % 3 == 0 && index / 3 < SLOT_COUNT && (slots >> index / 3 & 1), at,
                    "a vertex uses a matrix that its display list has not loaded");
        } else {
            REQUIRE(index < a->count, at, "a vertex has an index outside its array");
        }
        at += index_size(a);
    }
    return true;
}

static bool check_list(checker *c, const primitive *p)
{
    const uint8_t *at = section(c->model, VMD_GEOMETRY) + p->list_offset, *end = at + p->list_size;
    uint32_t positions = 0, normals = p->mask & 1u << GX_VA_NRM ? 0 : UINT32_MAX;
    while (at < end) {
        uint8_t command = at[0];
        uint32_t room = (uint32_t)(end - at);
        if (command == LIST_NOTHING) {
            at++;
        } else if (command == LIST_POSITION_MATRIX || command == LIST_NORMAL_MATRIX) {
            REQUIRE(room >= 5, at, "a display list ends inside a command");
            REQUIRE(is_skinned(p), at, "a rigid mesh loads a matrix");
            TRY(check_matrix_load(c, at, command == LIST_POSITION_MATRIX ? &positions : &normals));
            at += 5;
        } else {
            REQUIRE(command == GX_QUADS ||
                        (command >= GX_TRIANGLES && command <= GX_POINTS && command % 8 == 0),
                    at, "a display list has an unknown command");
            REQUIRE(room >= 3 && fits(room, 3, u16_at(at + 1), p->vertex_size), at,
                    "a display list ends inside a command");
            uint32_t count = u16_at(at + 1);
            for (at += 3; count; count--, at += p->vertex_size) {
                TRY(check_vertex(c, at, p, positions & normals));
            }
        }
    }
    return true;
}

/* Checks everything that read_primitive relies on. */
static bool check_primitive_frame(checker *c, const uint8_t *at)
{
    uint32_t room = room_after(c, at), lowest = 0;
    REQUIRE(room >= 4, at, "a mesh leaves the file");
    uint32_t count = u32_at(at) - 1;
    REQUIRE(count <= MAX_ATTRIBUTES, at, "a mesh has too many attributes");
    REQUIRE(fits(room, 4 + FORMAT_SIZE + 8, count, FORMAT_SIZE + ARRAY_SIZE), at,
            "a mesh leaves the file");
    const uint8_t *last = item(at + 4, count, FORMAT_SIZE);
    REQUIRE(u32_at(last) == ABSENT, last, "a mesh's attributes have no terminator");
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id = u32_at(item(at + 4, i, FORMAT_SIZE));
        REQUIRE(id >= lowest && (id == GX_VA_PTNMTXIDX || (id >= GX_VA_POS && id <= GX_VA_TEX7)),
                at, "a mesh's attributes are unknown or out of order");
        REQUIRE(u32_at(item(last + FORMAT_SIZE, i, ARRAY_SIZE)) == 0, at,
                "a vertex array is not in buffer 0");
        lowest = id + 1;
    }
    return true;
}

static bool check_primitive(checker *c, const uint8_t *at, const primitive *p)
{
    uint32_t room = c->model->sections[VMD_GEOMETRY].size;
    REQUIRE(p->mask & 1u << GX_VA_POS, at, "a mesh has no positions");
    for (const attribute *a = p->attributes; a < p->attributes + p->attribute_count; a++) {
        if (a->id == GX_VA_PTNMTXIDX) {
            REQUIRE(c->model->envelope_count, at, "a mesh is skinned, but there is no skin");
            REQUIRE(a->count == 0, at, "a mesh's matrix index has an array");
            continue;
        }
        REQUIRE(entry_size(a) && a->fraction < 32, at, "an attribute has an unknown format");
        REQUIRE(a->count <= 65535 && fits_aligned(room, a->offset, a->count, entry_size(a)), at,
                "a vertex array is too long, is misaligned or leaves its buffer");
    }
    REQUIRE(p->list_size % VMD_ALIGNMENT == 0 &&
                fits_aligned(room, p->list_offset, p->list_size, 1),
            at, "a display list is misaligned or leaves its buffer");
    return true;
}

static bool check_mesh(checker *c, const uint8_t *info)
{
    vmd_section *records = c->model->sections + VMD_MESHES;
    const uint8_t *at;
    TRY(check_name(c, info));
    REQUIRE(are_finite(info + MESH_BOUNDS, 6), info, "a mesh's bounds are not finite");
    TRY(find_table(c, &at, info + MESH_RECORD, 1, 4));
    REQUIRE(at >= section(c->model, VMD_MESHES), info, "a mesh is outside its section");
    uint32_t count = u32_at(at);
    for (at += 4; count; count--) {
        primitive p;
        TRY(check_primitive_frame(c, at));
        const uint8_t *next = read_primitive(&p, at);
        TRY(check_primitive(c, at, &p));
        c->mesh_bytes += (uint64_t)(next - at) + p.list_size;
        REQUIRE(c->mesh_bytes <= (uint64_t)c->model->size * MAX_MESH_BYTES_PER_BYTE, at,
                "the meshes reuse records or display lists too often");
        TRY(check_list(c, &p));
        at = next;
    }
    uint32_t size = (uint32_t)(at - section(c->model, VMD_MESHES));
    records->size = size > records->size ? size : records->size;
    return true;
}

static uint32_t needed_attributes(const vmd_model *model, const uint8_t *material)
{
    uint32_t mask = 0;
    for (size_t i = 0; i < 4; i++) { /* two colours, then their alphas */
        const uint8_t *channel = item(material + MATERIAL_CHANNELS, i, CHANNEL_SIZE);
        if (i % 2 >= material[MATERIAL_CHANNEL_COUNT]) {
            continue;
        }
        if (channel[CHANNEL_LIT] && channel[CHANNEL_LIGHTS] && channel[CHANNEL_DIFFUSE]) {
            mask |= 1u << GX_VA_NRM;
        }
        if (channel[CHANNEL_COLOR_SOURCE] == GX_SRC_VTX ||
            (channel[CHANNEL_LIT] && channel[CHANNEL_AMBIENT_SOURCE] == GX_SRC_VTX)) {
            mask |= 1u << (GX_VA_CLR0 + i % 2);
        }
    }
    const uint8_t *texgens = follow(model, material + MATERIAL_TEXGENS);
    for (size_t i = 0; i < material[MATERIAL_TEXGEN_COUNT]; i++) {
        int source = item(texgens, i, TEXGEN_SIZE)[TEXGEN_SOURCE];
        mask |= 1u << (source < GX_TG_TEX0 ? GX_VA_POS + source : GX_VA_TEX0 + source - GX_TG_TEX0);
    }
    return mask;
}

static bool check_draw(checker *c, uint32_t index)
{
    const vmd_model *m = c->model;
    const uint8_t *draw = item(m->draws, index, DRAW_SIZE);
    vmd_pair pair = vmd_get_draw(m, index);
    REQUIRE(pair.material < m->material_count, draw, "a draw's material does not exist");
    REQUIRE(pair.mesh < m->mesh_count, draw, "a draw's mesh does not exist");
    uint32_t needed = needed_attributes(m, item(m->materials, pair.material, MATERIAL_SIZE));
    const uint8_t *record = mesh_record(m, pair.mesh), *at = record + 4;
    c->drawn_primitives += u32_at(record);
    REQUIRE(c->drawn_primitives <= m->size, draw,
            "the draws have more primitives than the file has bytes");
    for (uint32_t count = u32_at(record); count; count--) {
        primitive p;
        at = read_primitive(&p, at);
        REQUIRE((p.mask & needed) == needed, draw,
                "a material uses normals, colours or UVs that its mesh lacks");
    }
    return true;
}

/* Checks the whole file. Each step relies on those before it. */
static bool check_file(checker *c, size_t size)
{
    TRY(check_header(c, size) && find_scenegraph(c) && check_nodes(c) && check_skin(c) &&
        check_clips(c) && check_textures(c) && check_materials(c) && check_values(c));
    for (uint32_t i = 0; i < c->model->mesh_count; i++) {
        TRY(check_mesh(c, item(c->model->meshes, i, MESH_SIZE)));
    }
    for (uint32_t i = 0; i < c->model->draw_count; i++) {
        TRY(check_draw(c, i));
    }
    return true;
}

bool vmd_open(vmd_model *model, const void *file, size_t size, vmd_fault *fault)
{
    checker c = {.model = model, .fault = {"there is no file", 0}};
    *model = (vmd_model){.file = file};
    if (file && check_file(&c, size)) {
        return true;
    }
    *model = (vmd_model){.file = NULL};
    if (fault) {
        *fault = c.fault;
    }
    return false;
}

/* ---- Playing clips ---- */

static void read_rest(vmd_transform *t, const vmd_model *model, uint32_t node)
{
    const uint8_t *at = item(model->nodes, node, NODE_SIZE) + NODE_TRANSFORM;
    read_floats(t->translation, at, 3);
    read_floats(t->rotation, at + 12, 4);
    read_floats(t->scale, at + 28, 3);
}

void vmd_rest_pose(const vmd_model *model, vmd_transform *pose)
{
    for (uint32_t i = 0; i < model->node_count; i++) {
        read_rest(pose + i, model, i);
    }
}

/* Anything smaller counts as zero, because dividing by it could overflow. */
static const float TINY = 1e-24f;

static float dot4(const float *a, const float *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

/* Scales a quaternion to length 1. One without a usable length becomes the identity. */
static void normalize(float *q)
{
    float squared = dot4(q, q);
    bool is_usable = squared > TINY && is_finite(squared);
    float factor = is_usable ? 1 / sqrtf(squared) : 0;
    for (int i = 0; i < 4; i++) {
        q[i] = is_usable ? q[i] * factor : (float)(i == 3);
    }
}

/* Converts any time to a frame, from 0 to the clip's last. */
static float frame_at(const uint8_t *clip, float seconds, bool loop)
{
    float duration = duration_of(clip), last = last_frame(clip);
    if (loop) {
        seconds = is_finite(seconds) && duration > 0 ? fmodf(seconds, duration) : 0;
        seconds += seconds < 0 ? duration : 0;
    }
    float frame = seconds * f32_at(clip + CLIP_RATE);
    return seconds >= duration || frame > last ? last : frame > 0 ? frame : 0;
}

/* Adds what the keys give at that frame to the track's base. */
static void add_keys(float *values, const uint8_t *track, const uint8_t *frames, float frame)
{
    uint32_t count = u32_at(track + TRACK_KEY_COUNT), low = 0, high = count - 1;
    uint32_t whole = (uint32_t)frame, size = values_size(track);
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (u16_at(item(frames, middle, 2)) <= whole) {
            low = middle;
        } else {
            high = middle;
        }
    }
    float start = u16_at(item(frames, low, 2)), end = u16_at(item(frames, high, 2));
    float share = (frame - start) / (end - start), step = f32_at(track + TRACK_STEP);
    const uint8_t *key = item(item(frames, count, 2), low, size);
    if (track[TRACK_MASK] & TRACK_HOLDS && u16_at(key + size - 2)) {
        share = frame < end ? 0 : 1;
    }
    for (int i = 0; i < 4; i++) {
        if (track[TRACK_MASK] >> i & 1) {
            float from = u16_at(key), to = u16_at(key + size);
            values[i] += step * (from + share * (to - from));
            key += 2;
        }
    }
}

static void apply_track(vmd_transform *t, const vmd_model *model, const uint8_t *track, float frame)
{
    float values[4];
    read_floats(values, track + TRACK_BASE, 4);
    if (track[TRACK_MASK]) {
        add_keys(values, track, section(model, VMD_ANIMATION) + u32_at(track + TRACK_KEYS), frame);
    }
    if (track[TRACK_CHANNEL] == ROTATION) {
        normalize(values);
        memcpy(t->rotation, values, sizeof t->rotation);
    } else {
        memcpy(track[TRACK_CHANNEL] == SCALE ? t->scale : t->translation, values, sizeof t->scale);
    }
}

static void mix(float *values, float kept, const float *others, float added, int count)
{
    for (int i = 0; i < count; i++) {
        values[i] = kept * values[i] + added * others[i];
    }
}

static void move_towards(vmd_transform *t, vmd_transform *goal, float weight)
{
    normalize(t->rotation);
    normalize(goal->rotation);
    float turn = dot4(t->rotation, goal->rotation) < 0 ? -weight : weight;
    mix(t->translation, 1 - weight, goal->translation, weight, 3);
    mix(t->rotation, 1 - weight, goal->rotation, turn, 4);
    mix(t->scale, 1 - weight, goal->scale, weight, 3);
    normalize(t->rotation);
}

/* Tracks are sorted by node, so the blend needs memory for only one node's target at a time. */
void vmd_blend(const vmd_model *model, uint32_t clip, float seconds, bool loop, float weight,
               vmd_transform *pose)
{
    if (!(weight > 0)) {
        return;
    }
    const uint8_t *record = clip < model->clip_count ? clip_record(model, clip) : NULL;
    uint32_t next = 0, count = record ? u32_at(record + CLIP_TRACK_COUNT) : 0;
    float frame = record ? frame_at(record, seconds, loop) : 0;
    for (uint32_t node = 0; node < model->node_count; node++) {
        vmd_transform goal;
        read_rest(&goal, model, node);
        for (; next < count && u16_at(track_record(model, record, next)) == node; next++) {
            apply_track(&goal, model, track_record(model, record, next), frame);
        }
        if (weight < 1) {
            move_towards(pose + node, &goal, weight);
        } else {
            pose[node] = goal;
        }
    }
}

void vmd_sample(const vmd_model *model, uint32_t clip, float seconds, bool loop,
                vmd_transform *pose)
{
    vmd_blend(model, clip, seconds, loop, 1, pose);
}

/* Rounding must not make a jump come late, so values are read this many frames ahead. */
static const float EARLY = 0.002f;

static void move_value(vmd_instance *instance, uint32_t value, const float *goal, float weight)
{
    bool switches = value_record(instance->model, value)[VALUE_KIND] >= VALUE_TEXTURE;
    if (weight >= (switches ? 0.5f : 1)) {
        memcpy(instance->values[value], goal, sizeof *instance->values);
    } else if (!switches) {
        mix(instance->values[value], 1 - weight, goal, weight, 4);
    }
}

void vmd_animate(vmd_instance *instance, uint32_t clip, float seconds, bool loop, float weight)
{
    const vmd_model *model = instance->model;
    float goal[4];
    if (!(weight > 0)) {
        return;
    }
    if (clip >= model->clip_count) {
        for (uint32_t i = 0; i < model->value_count; i++) {
            read_floats(goal, value_record(model, i) + VALUE_REST, 4);
            move_value(instance, i, goal, weight);
        }
        return;
    }
    const uint8_t *record = clip_record(model, clip);
    float frame = frame_at(record, seconds, loop) + EARLY;
    frame = frame < last_frame(record) ? frame : last_frame(record);
    for (uint32_t i = 0; i < value_track_count(model, clip); i++) {
        const uint8_t *track = value_track(model, clip, i);
        read_floats(goal, track + TRACK_BASE, 4);
        if (track[TRACK_MASK]) {
            add_keys(goal, track, section(model, VMD_VALUES) + u32_at(track + TRACK_KEYS), frame);
        }
        move_value(instance, u16_at(track), goal, weight);
    }
}

/* Finds the values of one owner and kind. Returns the first, and sets `end` past the last. */
static uint32_t find_values(const vmd_model *model, uint32_t owner, uint32_t kind, uint32_t *end)
{
    uint32_t wanted = owner << 8 | kind, low = 0, high = model->value_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (u32_at(value_record(model, middle)) >> 8 < wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (*end = low; *end < model->value_count; ++*end) {
        if (u32_at(value_record(model, *end)) >> 8 != wanted) {
            break;
        }
    }
    return low;
}

/* Tells whether the clips hide a node's own meshes. As in Blender, children do not follow. */
static bool is_hidden_by_clips(const vmd_instance *instance, uint32_t node)
{
    uint32_t end, value = find_values(instance->model, node, VALUE_VISIBLE, &end);
    return value < end && instance->values[value][0] < 0.5f;
}

/* Rounds a value into a range, and writes it as `size` bytes, big-endian. */
static void write_rounded(uint8_t *at, size_t size, float value, float lowest, float highest)
{
    float clamped = value > lowest ? (value < highest ? value : highest) : lowest;
    uint32_t bits = (uint32_t)(int32_t)(clamped + (clamped < 0 ? -0.5f : 0.5f));
    at[0] = (uint8_t)(bits >> 8);
    at[size - 1] = (uint8_t)bits;
}

/* Fills `copy` with a material's record as the clips have left its colours and textures. */
static void animate_material(uint8_t *copy, const vmd_instance *instance, uint32_t material)
{
    const vmd_model *model = instance->model;
    uint32_t end;
    memcpy(copy, item(model->materials, material, MATERIAL_SIZE), MATERIAL_SIZE);
    uint32_t first = find_values(model, material, VALUE_COLOR, &end);
    find_values(model, material, VALUE_TEXTURE, &end);
    for (uint32_t i = first; i < end; i++) {
        const float *value = instance->values[i];
        size_t kind = value_record(model, i)[VALUE_KIND], slot = value_record(model, i)[VALUE_SLOT];
        for (size_t k = 0; k < 4 && kind == VALUE_COLOR; k++) {
            write_rounded(copy + MATERIAL_COLORS + 4 * slot + k, 1, value[k], 0, 255);
        }
        for (size_t k = 0; k < 4 && kind == VALUE_REGISTER; k++) {
            write_rounded(copy + MATERIAL_REGISTERS + 8 * slot + 2 * k, 2, value[k], -1024, 1023);
        }
        if (kind == VALUE_TEXTURE) {
            write_rounded(copy + MATERIAL_MAPS + 2 * slot, 2, value[0], 0, VMD_NONE);
        }
    }
}

/* Changes the rows of a texgen's matrix that clips animate. Returns whether there are any. */
static bool animate_texgen(vmd_matrix matrix, const vmd_instance *instance, uint32_t material,
                           uint32_t texgen)
{
    bool is_animated = false;
    uint32_t end;
    for (uint32_t i = find_values(instance->model, material, VALUE_UV_ROW, &end); i < end; i++) {
        uint32_t slot = value_record(instance->model, i)[VALUE_SLOT];
        if (slot / 2 == texgen) {
            memcpy(matrix[slot % 2], instance->values[i], sizeof *matrix);
            is_animated = true;
        }
    }
    return is_animated;
}

/* ---- Posing ---- */

/* One draw of one node. */
struct vmd_queued {
    float box[6];  /* in the model's space; unused for a skinned mesh */
    float depth;   /* of a blended mesh: z in the camera's space, so the lowest is the farthest */
    uint32_t rank; /* the order of a pass's draws at equal depth */
    uint16_t node, material, mesh;
    bool is_skinned, is_shown;
    bool is_unscaled; /* in the model's space */
    uint8_t side;     /* 1 + the side of the view that it was last outside, or 0 */
};

/* A node's state, as of the last update. Children inherit all of these. */
enum { NODE_MOVED = 1, NODE_HIDDEN = 2, NODE_TURNED = 4 /* by a billboard */ };

/* A box is its middle, then half of its size. A plane is a x + b y + c z + d, which is negative
 * outside the view, and then the sizes of a, b and c. */
enum { BOX_HALF = 3, PLANE_SIZES = 4, PLANE_COUNT = 6 };

struct vmd_texture_source {
    const uint8_t *bti;
    GXTexObj *object; /* if not NULL, it is drawn instead */
};

/* Room for 64-bit pointers, so that a PC reports the console's need of memory. */
enum { TEXTURE_SOURCE_SIZE = 16 };

/* Offsets in the working memory. What the graphics processor reads comes first, in cache lines of
 * its own. */
typedef struct {
    uint32_t values;
    uint32_t view, textures, hidden, states, is_weighted, last_pose;
    uint32_t normal_matrices, pose, world, viewed, skinning, queue, size;
} memory_plan;

static memory_plan plan_memory(const vmd_model *model)
{
    uint32_t matrices = model->node_count * MATRIX_SIZE;
    memory_plan plan;
    plan.normal_matrices = aligned(model->envelope_count * MATRIX_SIZE);
    plan.textures = plan.normal_matrices + aligned(model->envelope_count * NORMAL_MATRIX_SIZE);
    plan.hidden = plan.textures + model->texture_count * TEXTURE_SOURCE_SIZE;
    plan.is_weighted = plan.hidden + model->node_count * (uint32_t)sizeof(bool);
    plan.states = plan.is_weighted + model->node_count * (uint32_t)sizeof(bool);
    plan.view = aligned(plan.states + model->node_count);
    plan.last_pose = plan.view + MATRIX_SIZE;
    plan.values = plan.last_pose + model->node_count * (uint32_t)sizeof(vmd_transform);
    plan.pose = plan.values + model->value_count * (uint32_t)sizeof(float[4]);
    plan.world = plan.pose + model->node_count * (uint32_t)sizeof(vmd_transform);
    plan.viewed = plan.world + matrices;
    plan.skinning = plan.viewed + (model->has_billboards ? matrices : 0);
    plan.queue = plan.skinning + (model->envelope_count ? matrices : 0);
    plan.size = aligned(plan.queue + model->queue_size * (uint32_t)sizeof(struct vmd_queued));
    return plan;
}

size_t vmd_memory_size(const vmd_model *model)
{
    return plan_memory(model).size;
}

static bool comes_before(const struct vmd_queued *a, const struct vmd_queued *b)
{
    if (a->depth != b->depth) {
        return a->depth < b->depth;
    }
    return a->rank != b->rank ? a->rank < b->rank : a->node < b->node;
}

/* Sorts the draws of one pass. It uses Shell's sort, because qsort may allocate, and the last
 * frame's order is nearly right. */
static void sort_pass(vmd_instance *instance, int pass)
{
    struct vmd_queued *queue = instance->queue + instance->pass_starts[pass];
    uint32_t count = instance->pass_starts[pass + 1] - instance->pass_starts[pass], gap = 1;
    while (gap < count / 3) {
        gap = 3 * gap + 1;
    }
    for (; gap; gap /= 3) {
        for (uint32_t i = gap; i < count; i++) {
            if (!comes_before(queue + i, queue + i - gap)) {
                continue;
            }
            struct vmd_queued entry = queue[i];
            uint32_t at = i;
            for (; at >= gap && comes_before(&entry, queue + at - gap); at -= gap) {
                queue[at] = queue[at - gap];
            }
            queue[at] = entry;
        }
    }
}

static struct vmd_queued queued_draw(const vmd_model *model, uint32_t node, uint16_t draw, int pass)
{
    vmd_pair pair = vmd_get_draw(model, draw);
    const uint8_t *record = mesh_record(model, pair.mesh);
    return (struct vmd_queued){
        .rank = pass == BLENDED_PASS ? draw : (uint32_t)pair.material << 16 | pair.mesh,
        .node = (uint16_t)node,
        .material = pair.material,
        .mesh = pair.mesh,
        .is_skinned = u32_at(record) && u32_at(record + 8) == GX_VA_PTNMTXIDX,
    };
}

/* Lists the draws by pass. Opaque and cutout ones go by material, and then by mesh. */
static void fill_queue(vmd_instance *instance)
{
    const vmd_model *model = instance->model;
    uint32_t count = 0;
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        for (uint32_t i = 0; i < model->node_count; i++) {
            vmd_node node = vmd_get_node(model, i);
            for (uint16_t draw = node.first_draw; node.draw_count; node.draw_count--, draw++) {
                uint16_t material = vmd_get_draw(model, draw).material;
                if (item(model->materials, material, MATERIAL_SIZE)[MATERIAL_PASS] == pass) {
                    instance->queue[count++] = queued_draw(model, i, draw, pass);
                }
            }
        }
        instance->pass_starts[pass + 1] = count;
        sort_pass(instance, pass);
    }
}

static void mark_weighted_nodes(vmd_instance *instance)
{
    const vmd_model *model = instance->model;
    for (uint32_t i = 0; i < model->envelope_count; i++) {
        for (size_t k = 0; k < 4; k++) {
            uint16_t node = u16_at(item(model->envelopes, i, ENVELOPE_SIZE) + 2 * k);
            if (node != VMD_NONE) {
                instance->is_weighted[node] = true;
            }
        }
    }
}

static void *part(void *memory, uint32_t offset)
{
    return (uint8_t *)memory + offset;
}

bool vmd_init(vmd_instance *instance, const vmd_model *model, void *memory, size_t size)
{
    memory_plan plan = plan_memory(model);
    if (!memory || (uintptr_t)memory % VMD_ALIGNMENT || size < plan.size) {
        return false;
    }
    memset(memory, 0, plan.size);
    *instance = (vmd_instance){
        .model = model,
        .pose = part(memory, plan.pose),
        .world = part(memory, plan.world),
        .hidden = part(memory, plan.hidden),
        .values = part(memory, plan.values),
        .tint = {255, 255, 255, 255},
        .textures = part(memory, plan.textures),
        .view = part(memory, plan.view),
        .states = part(memory, plan.states),
        .is_weighted = part(memory, plan.is_weighted),
        .last_pose = part(memory, plan.last_pose),
        .viewed = part(memory, plan.viewed),
        .skinning = part(memory, plan.skinning),
        .position_matrices = memory,
        .normal_matrices = part(memory, plan.normal_matrices),
        .queue = part(memory, plan.queue),
    };
    vmd_rest_pose(model, instance->pose);
    vmd_animate(instance, VMD_NONE, 0, false, 1);
    for (uint32_t i = 0; i < model->texture_count; i++) {
        vmd_swap_texture(instance, i, model, i);
    }
    mark_weighted_nodes(instance);
    fill_queue(instance);
    return true;
}

bool vmd_swap_texture(vmd_instance *instance, uint32_t texture, const vmd_model *source,
                      uint32_t replacement)
{
    if (texture >= instance->model->texture_count || replacement >= source->texture_count) {
        return false;
    }
    const uint8_t *bti = item(source->textures, replacement, BTI_SIZE);
    instance->textures[texture] = (struct vmd_texture_source){.bti = bti};
    return true;
}

bool vmd_swap_texture_object(vmd_instance *instance, uint32_t texture, void *object)
{
    if (texture >= instance->model->texture_count) {
        return false;
    }
    instance->textures[texture].object = object;
    return true;
}

uint32_t vmd_use_textures(vmd_instance *instance, const vmd_model *set)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < instance->model->texture_count; i++) {
        uint32_t shared = vmd_find_texture(set, texture_name(instance->model, i));
        found += vmd_swap_texture(instance, i, set, shared);
    }
    return found;
}

static void compose(vmd_matrix out, const vmd_transform *t)
{
    float x = t->rotation[0], y = t->rotation[1], z = t->rotation[2], w = t->rotation[3];
    float squared = dot4(t->rotation, t->rotation), s = squared > TINY ? 2 / squared : 0;
    const float rotation[3][3] = {
        {1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)},
        {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)},
        {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)},
    };
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            out[row][column] = rotation[row][column] * t->scale[column];
        }
        out[row][3] = t->translation[row];
    }
}

/* Sets `out` to a x b. `out` must not be `a` or `b`. */
static void multiply(float (*restrict out)[4], float (*restrict a)[4], float (*restrict b)[4])
{
    for (int row = 0; row < 3; row++) {
        float x = a[row][0], y = a[row][1], z = a[row][2];
        out[row][0] = x * b[0][0] + y * b[1][0] + z * b[2][0];
        out[row][1] = x * b[0][1] + y * b[1][1] + z * b[2][1];
        out[row][2] = x * b[0][2] + y * b[1][2] + z * b[2][2];
        out[row][3] = x * b[0][3] + y * b[1][3] + z * b[2][3] + a[row][3];
    }
}

static void cross(float *out, const float *a, const float *b)
{
    out[0] = a[1] * b[2] - a[2] * b[1];
    out[1] = a[2] * b[0] - a[0] * b[2];
    out[2] = a[0] * b[1] - a[1] * b[0];
}

static float dot(const float *a, const float *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Computes the inverse transpose of the 3x3 part, into rows that are `stride` floats apart. For a
 * singular matrix, only its directions are right. */
static void normal_matrix(float *out, size_t stride, vmd_matrix m)
{
    float rows[3][3];
    cross(rows[0], m[1], m[2]);
    cross(rows[1], m[2], m[0]);
    cross(rows[2], m[0], m[1]);
    float determinant = dot(rows[0], m[0]), sign = determinant < 0 ? -1.0f : 1.0f;
    float factor = sign * determinant > TINY ? 1 / determinant : sign;
    for (size_t row = 0; row < 3; row++) {
        out[row * stride] = factor * rows[row][0];
        out[row * stride + 1] = factor * rows[row][1];
        out[row * stride + 2] = factor * rows[row][2];
    }
}

/* Turns +Z against the direction of view, keeping the place and the scale. */
static void face_camera(vmd_matrix m, bool keep_y)
{
    float axes[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, scale[3];
    for (int i = 0; i < 3; i++) {
        scale[i] = sqrtf(m[0][i] * m[0][i] + m[1][i] * m[1][i] + m[2][i] * m[2][i]);
    }
    if (keep_y) {
        float on_screen = sqrtf(m[0][1] * m[0][1] + m[1][1] * m[1][1]);
        if (on_screen <= 1e-6f * scale[1]) {
            return; /* Seen along its axis, no turn is better than another. */
        }
        for (int i = 0; i < 3; i++) {
            axes[1][i] = m[i][1] / scale[1];
        }
        axes[0][0] = m[1][1] / on_screen;
        axes[0][1] = -m[0][1] / on_screen;
        cross(axes[2], axes[0], axes[1]);
    }
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            m[row][column] = axes[column][row] * scale[column];
        }
    }
}

static bool are_equal(const vmd_transform *a, const vmd_transform *b)
{
    return a->rotation[0] == b->rotation[0] && a->rotation[1] == b->rotation[1] &&
           a->rotation[2] == b->rotation[2] && a->rotation[3] == b->rotation[3] &&
           a->translation[0] == b->translation[0] && a->translation[1] == b->translation[1] &&
           a->translation[2] == b->translation[2] && a->scale[0] == b->scale[0] &&
           a->scale[1] == b->scale[1] && a->scale[2] == b->scale[2];
}

/* Computes the matrix from a node's space to the camera's. */
static void view_node(vmd_matrix out, const vmd_instance *instance, uint32_t node)
{
    if (instance->states[node] & NODE_TURNED) {
        memcpy(out, instance->viewed[node], sizeof(vmd_matrix));
    } else {
        multiply(out, instance->view, instance->world[node]);
    }
}

static void move_node(vmd_instance *instance, uint32_t node, uint32_t parent)
{
    instance->last_pose[node] = instance->pose[node];
    if (parent == VMD_NONE) {
        compose(instance->world[node], instance->pose + node);
    } else {
        vmd_matrix local;
        compose(local, instance->pose + node);
        multiply(instance->world[node], instance->world[parent], local);
    }
}

/* Recomputes the nodes that have moved, and returns whether any has. */
static bool update_nodes(vmd_instance *instance)
{
    const uint8_t *record = instance->model->nodes;
    const vmd_transform *pose = instance->pose, *last_pose = instance->last_pose;
    const bool *hidden = instance->hidden;
    uint8_t *states = instance->states;
    uint32_t count = instance->model->node_count, root = instance->is_posed ? 0 : NODE_MOVED;
    bool has_moved = false;
    for (uint32_t i = 0; i < count; i++, record += NODE_SIZE) {
        uint32_t parent = u16_at(record), state = parent == VMD_NONE ? root : states[parent];
        if (state & NODE_MOVED || !are_equal(pose + i, last_pose + i)) {
            move_node(instance, i, parent);
            state |= NODE_MOVED;
            has_moved = true;
        }
        states[i] = (uint8_t)(state | (hidden[i] ? NODE_HIDDEN : 0));
    }
    instance->is_posed = true;
    return has_moved;
}

/* Billboards and their children have a chain of their own, in the camera's space. */
static void turn_billboards(vmd_instance *instance)
{
    for (uint32_t i = 0; i < instance->model->node_count; i++) {
        const uint8_t *record = item(instance->model->nodes, i, NODE_SIZE);
        uint32_t parent = u16_at(record);
        if (parent != VMD_NONE && instance->states[parent] & NODE_TURNED) {
            vmd_matrix local;
            compose(local, instance->pose + i);
            multiply(instance->viewed[i], instance->viewed[parent], local);
        } else if (record[NODE_BILLBOARD] != VMD_PLAIN) {
            multiply(instance->viewed[i], instance->view, instance->world[i]);
        } else {
            continue;
        }
        instance->states[i] |= NODE_TURNED;
        if (record[NODE_BILLBOARD] != VMD_PLAIN) {
            face_camera(instance->viewed[i], record[NODE_BILLBOARD] == VMD_BILLBOARD_Y);
        }
    }
}

/* ---- What is in view ---- */

static void read_mesh_box(float *box, const vmd_model *model, uint32_t mesh)
{
    float bounds[6];
    read_floats(bounds, item(model->meshes, mesh, MESH_SIZE) + MESH_BOUNDS, 6);
    for (int axis = 0; axis < 3; axis++) {
        box[axis] = (bounds[axis] + bounds[3 + axis]) / 2;
        box[BOX_HALF + axis] = fabsf(bounds[3 + axis] - box[axis]);
    }
}

/* Computes the upright box round a transformed one. */
static void transform_box(float *out, vmd_matrix m, const float *box)
{
    for (int row = 0; row < 3; row++) {
        const float sizes[] = {fabsf(m[row][0]), fabsf(m[row][1]), fabsf(m[row][2])};
        out[row] = dot(m[row], box) + m[row][3];
        out[BOX_HALF + row] = dot(sizes, box + BOX_HALF);
    }
}

static void set_plane_sizes(float *plane)
{
    for (int axis = 0; axis < 3; axis++) {
        plane[PLANE_SIZES + axis] = fabsf(plane[axis]);
    }
}

static bool is_outside(const float *plane, const float *box)
{
    return dot(plane, box) + plane[3] + dot(plane + PLANE_SIZES, box + BOX_HALF) < 0;
}

void vmd_set_projection(vmd_instance *instance, float projection[4][4])
{
    /* For x, y and z over w. GX's depths run from -1 to 0. */
    static const float lowest[] = {-1, -1, -1}, highest[] = {1, 1, 0};
    instance->plane_count = projection ? PLANE_COUNT : 0;
    for (uint32_t i = 0; i < instance->plane_count; i++) {
        const float *row = projection[i / 2], *w = projection[3];
        for (int k = 0; k < 4; k++) {
            instance->camera_planes[i][k] =
                i % 2 ? highest[i / 2] * w[k] - row[k] : row[k] - lowest[i / 2] * w[k];
        }
        set_plane_sizes(instance->camera_planes[i]);
    }
}

/* Brings the sides of the view into the model's space, where a still mesh's box stays the same. */
static void update_planes(vmd_instance *instance)
{
    for (uint32_t i = 0; i < instance->plane_count; i++) {
        const float *seen = instance->camera_planes[i];
        float *plane = instance->model_planes[i];
        for (int k = 0; k < 4; k++) {
            const float column[] = {instance->view[0][k], instance->view[1][k],
                                    instance->view[2][k]};
            plane[k] = dot(seen, column);
        }
        plane[3] += seen[3];
        set_plane_sizes(plane);
    }
}

/* Tells whether a matrix keeps lengths and angles. Then it is its own normal matrix. */
static bool is_unscaled(vmd_matrix m)
{
    float error = fabsf(dot(m[0], m[0]) - 1) + fabsf(dot(m[1], m[1]) - 1) +
                  fabsf(dot(m[2], m[2]) - 1) + fabsf(dot(m[0], m[1])) + fabsf(dot(m[1], m[2])) +
                  fabsf(dot(m[2], m[0]));
    return error < 1e-5f;
}

static void update_boxes(vmd_instance *instance)
{
    for (uint32_t i = 0; i < instance->model->queue_size; i++) {
        struct vmd_queued *entry = instance->queue + i;
        if (instance->states[entry->node] & NODE_MOVED && !entry->is_skinned) {
            float box[6];
            read_mesh_box(box, instance->model, entry->mesh);
            transform_box(entry->box, instance->world[entry->node], box);
            entry->is_unscaled = is_unscaled(instance->world[entry->node]);
        }
    }
}

/* Returns a bit for each side of the view that a mesh is wholly outside. `m` leads to the camera.
 */
static uint32_t sides_outside(const vmd_instance *instance, vmd_matrix m, const float *box)
{
    float seen[6];
    uint32_t sides = 0;
    transform_box(seen, m, box);
    for (uint32_t i = 0; i < instance->plane_count; i++) {
        sides |= (uint32_t)is_outside(instance->camera_planes[i], seen) << i;
    }
    return sides;
}

/* A skinned vertex lies between the places where its bones would put it. So the skin is out of view
 * if every bone puts the model's box at rest outside the same side. */
static bool is_skin_in_view(const vmd_instance *instance)
{
    const vmd_model *model = instance->model;
    uint32_t sides = (1u << instance->plane_count) - 1;
    for (uint32_t i = 0; i < model->node_count && sides; i++) {
        if (instance->is_weighted[i]) {
            sides &= sides_outside(instance, instance->skinning[i], instance->skin_box);
        }
    }
    return !sides;
}

/* Finds the box round all skinned meshes at rest. */
static void find_skin_box(vmd_instance *instance)
{
    float min[] = {FLT_MAX, FLT_MAX, FLT_MAX}, max[] = {-FLT_MAX, -FLT_MAX, -FLT_MAX};
    for (uint32_t i = 0; i < instance->model->queue_size; i++) {
        const uint8_t *info = item(instance->model->meshes, instance->queue[i].mesh, MESH_SIZE);
        for (size_t k = 0; k < 6 && instance->queue[i].is_skinned; k++) {
            float value = f32_at(info + MESH_BOUNDS + 4 * k);
            min[k % 3] = value < min[k % 3] ? value : min[k % 3];
            max[k % 3] = value > max[k % 3] ? value : max[k % 3];
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        instance->skin_box[axis] = (min[axis] + max[axis]) / 2;
        instance->skin_box[BOX_HALF + axis] = max[axis] - instance->skin_box[axis];
    }
}

static bool is_billboard_in_view(const vmd_instance *instance, const struct vmd_queued *entry)
{
    float box[6];
    read_mesh_box(box, instance->model, entry->mesh);
    return !sides_outside(instance, instance->viewed[entry->node], box);
}

/* Notes which draws are neither hidden nor out of view. */
static void choose_draws(vmd_instance *instance, bool is_skin_shown)
{
    struct vmd_queued *entry = instance->queue, *end = entry + instance->model->queue_size;
    const uint8_t *states = instance->states;
    uint32_t plane_count = instance->plane_count;
    bool has_values = instance->model->value_count;
    for (; entry < end; entry++) {
        if (entry->side && plane_count &&
            is_outside(instance->model_planes[entry->side - 1], entry->box)) {
            continue; /* Most of what was out of view still is, and on the same side. */
        }
        entry->side = 0;
        uint32_t state = states[entry->node];
        if (state & NODE_HIDDEN || (has_values && is_hidden_by_clips(instance, entry->node))) {
            entry->is_shown = false;
        } else if (entry->is_skinned) {
            entry->is_shown = is_skin_shown;
        } else if (state & NODE_TURNED) {
            entry->is_shown = is_billboard_in_view(instance, entry);
        } else {
            uint32_t i = 0;
            while (i < plane_count && !is_outside(instance->model_planes[i], entry->box)) {
                i++;
            }
            entry->is_shown = i == plane_count;
            entry->side = (uint8_t)(entry->is_shown ? 0 : i + 1);
        }
    }
}

/* ---- Skinning and updating ---- */

static void update_bones(vmd_instance *instance)
{
    const vmd_model *model = instance->model;
    for (uint32_t i = 0; i < model->node_count; i++) {
        if (instance->is_weighted[i]) {
            vmd_matrix viewed, inverse_bind;
            view_node(viewed, instance, i);
            read_matrix(inverse_bind, item(model->inverse_binds, i, MATRIX_SIZE));
            multiply(instance->skinning[i], viewed, inverse_bind);
        }
    }
}

static void add_row(float *sum, float weight, const float *row)
{
    sum[0] += weight * row[0];
    sum[1] += weight * row[1];
    sum[2] += weight * row[2];
    sum[3] += weight * row[3];
}

static void blend_envelope(vmd_matrix out, const vmd_instance *instance, uint32_t index)
{
    const uint8_t *envelope = item(instance->model->envelopes, index, ENVELOPE_SIZE);
    vmd_matrix sum = {{0}}; /* It stays in registers, as long as no loop goes over it. */
    for (size_t i = 0; i < 4; i++) {
        uint16_t node = u16_at(envelope + 2 * i);
        if (node != VMD_NONE) {
            float weight = f32_at(envelope + ENVELOPE_WEIGHTS + 4 * i);
            add_row(sum[0], weight, instance->skinning[node][0]);
            add_row(sum[1], weight, instance->skinning[node][1]);
            add_row(sum[2], weight, instance->skinning[node][2]);
        }
    }
    for (int row = 0; row < 3; row++) {
        out[row][0] = sum[row][0];
        out[row][1] = sum[row][1];
        out[row][2] = sum[row][2];
        out[row][3] = sum[row][3];
    }
}

/* Puts 32-bit words into the graphics processor's byte order. On the console they already are. */
static void make_big_endian(uint8_t *words, uint32_t size)
{
    const union {
        uint32_t word;
        uint8_t first_byte;
    } one = {1};
    for (uint32_t at = 0; one.first_byte && at < size; at += 4) {
        uint32_t word = u32_at(words + at);
        memcpy(words + at, &word, sizeof word);
    }
}

static void update_envelopes(vmd_instance *instance)
{
    vmd_matrix *positions = part(instance->position_matrices, 0);
    float *normals = part(instance->normal_matrices, 0);
    for (uint32_t i = 0; i < instance->model->envelope_count; i++, normals += 9) {
        blend_envelope(positions[i], instance, i);
        normal_matrix(normals, 3, positions[i]);
    }
    uint32_t size = plan_memory(instance->model).textures;
    make_big_endian(instance->position_matrices, size);
    DCFlushRange(instance->position_matrices, size);
}

/* Returns the depth of the middle of a mesh's bounds. A skinned mesh uses its bounds at rest. */
static float depth_of(const vmd_instance *instance, const struct vmd_queued *entry)
{
    const float *z = instance->view[2], *middle = entry->box;
    float box[6];
    if (entry->is_skinned || instance->states[entry->node] & NODE_TURNED) {
        read_mesh_box(box, instance->model, entry->mesh);
        middle = box;
        z = entry->is_skinned ? z : instance->viewed[entry->node][2];
    }
    return dot(z, middle) + z[3];
}

static void sort_blended(vmd_instance *instance)
{
    for (uint32_t i = instance->pass_starts[BLENDED_PASS]; i < instance->model->queue_size; i++) {
        instance->queue[i].depth = depth_of(instance, instance->queue + i);
    }
    sort_pass(instance, BLENDED_PASS);
}

void vmd_update(vmd_instance *instance, vmd_matrix model_view)
{
    const vmd_model *model = instance->model;
    bool is_skin_shown = false;
    memcpy(instance->view, model_view, sizeof(vmd_matrix));
    instance->is_view_unscaled = is_unscaled(model_view);
    if (!instance->is_posed && model->envelope_count) {
        find_skin_box(instance);
    }
    if (update_nodes(instance)) {
        update_boxes(instance);
    }
    if (model->has_billboards) {
        turn_billboards(instance);
    }
    if (model->envelope_count) {
        update_bones(instance);
        is_skin_shown = is_skin_in_view(instance);
    }
    if (is_skin_shown) {
        update_envelopes(instance);
    }
    update_planes(instance);
    choose_draws(instance, is_skin_shown);
    sort_blended(instance);
}

/* ---- Measuring ---- */

static float read_number(const uint8_t *at, const attribute *a)
{
    if (a->type == GX_F32) {
        return f32_at(at);
    }
    int32_t whole = a->type == GX_U8    ? at[0]
                    : a->type == GX_S8  ? (at[0] ^ 0x80) - 0x80
                    : a->type == GX_U16 ? u16_at(at)
                                        : s16_at(at);
    return (float)whole / (float)(1u << a->fraction);
}

/* Reads one vertex's position. `index` points at the vertex's position index. */
static void read_position(float *position, const uint8_t *geometry, const attribute *a,
                          const uint8_t *index)
{
    size_t size = entry_size(a), count = a->components + 2;
    const uint8_t *at = item(geometry + a->offset, read_index(index, a), size);
    for (size_t i = 0; i < 3; i++) {
        position[i] = i < count ? read_number(item(at, i, size / count), a) : 0;
    }
}

static void measure_list(const vmd_instance *instance, const primitive *p, vmd_matrix viewed,
                         float *min, float *max)
{
    const uint8_t *geometry = section(instance->model, VMD_GEOMETRY);
    const uint8_t *at = geometry + p->list_offset, *end = at + p->list_size;
    size_t skinned = is_skinned(p); /* If so, a byte for the matrix comes before the position. */
    vmd_matrix slots[SLOT_COUNT] = {{{0}}};
    memcpy(slots[0], viewed, sizeof slots[0]);
    for (; at < end; at += command_size(at, p)) {
        if (at[0] == LIST_POSITION_MATRIX) {
            blend_envelope(slots[(u16_at(at + 3) - POSITION_SLOT_0) / 12], instance,
                           u16_at(at + 1));
        }
        for (uint32_t i = 0; i < vertices_in(at); i++) {
            const uint8_t *vertex = item(at + 3, i, p->vertex_size);
            float position[3];
            read_position(position, geometry, p->attributes + skinned, vertex + skinned);
            for (int axis = 0; axis < 3; axis++) {
                const float *row = slots[skinned ? vertex[0] / 3 : 0][axis];
                float value = dot(row, position) + row[3];
                min[axis] = value < min[axis] ? value : min[axis];
                max[axis] = value > max[axis] ? value : max[axis];
            }
        }
    }
}

void vmd_measure(const vmd_instance *instance, float min[3], float max[3])
{
    const vmd_model *model = instance->model;
    min[0] = min[1] = min[2] = FLT_MAX;
    max[0] = max[1] = max[2] = -FLT_MAX;
    for (uint32_t i = 0; i < model->queue_size; i++) {
        struct vmd_queued entry = instance->queue[i];
        const uint8_t *record = mesh_record(model, entry.mesh), *at = record + 4;
        vmd_matrix viewed;
        view_node(viewed, instance, entry.node);
        for (uint32_t count = u32_at(record); count; count--) {
            primitive p;
            at = read_primitive(&p, at);
            measure_list(instance, &p, viewed, min, max);
        }
    }
}

/* ---- Drawing ---- */

/* Casts away const, because libogc takes plain pointers to what it only reads. */
static void *for_gx(const uint8_t *data)
{
    union {
        const void *given;
        void *wanted;
    } pointer = {data};
    return pointer.wanted;
}

void vmd_flush(const vmd_model *model)
{
    DCFlushRange(for_gx(model->file), model->size);
    GX_InvVtxCache();
    GX_InvalidateTexAll();
}

static GXColor read_color(const uint8_t *at)
{
    return (GXColor){at[0], at[1], at[2], at[3]};
}

static void load_texture(const uint8_t *bti, uint8_t map, uint32_t palette_name)
{
    void *image = for_gx(bti + u32_at(bti + BTI_IMAGE));
    uint16_t width = u16_at(bti + BTI_WIDTH), height = u16_at(bti + BTI_HEIGHT);
    GXTexObj texture;
    if (has_palette(bti)) {
        GXTlutObj palette;
        GX_InitTlutObj(&palette, for_gx(bti + u32_at(bti + BTI_PALETTE)), bti[BTI_PALETTE_FORMAT],
                       u16_at(bti + BTI_PALETTE_ENTRIES));
        GX_LoadTlut(&palette, palette_name);
        GX_InitTexObjCI(&texture, image, width, height, bti[BTI_FORMAT], bti[BTI_WRAP_S],
                        bti[BTI_WRAP_T], bti[BTI_MIPMAPPED], palette_name);
    } else {
        GX_InitTexObj(&texture, image, width, height, bti[BTI_FORMAT], bti[BTI_WRAP_S],
                      bti[BTI_WRAP_T], bti[BTI_MIPMAPPED]);
    }
    GX_InitTexObjLOD(&texture, bti[BTI_MIN_FILTER], bti[BTI_MAG_FILTER],
                     (float)bti[BTI_MIN_LOD] / 8, (float)bti[BTI_MAX_LOD] / 8,
                     (float)s16_at(bti + BTI_LOD_BIAS) / 100, bti[BTI_BIAS_CLAMP],
                     bti[BTI_EDGE_LOD], bti[BTI_ANISOTROPY]);
    GX_LoadTexObj(&texture, map);
}

static void set_textures(const vmd_instance *instance, const uint8_t *material)
{
    const vmd_model *model = instance->model;
    uint32_t big_palettes = 0;
    for (uint32_t map = 0; map < MAP_COUNT; map++) {
        uint16_t texture = u16_at(item(material + MATERIAL_MAPS, map, 2));
        if (texture != VMD_NONE && instance->textures[texture].object) {
            GX_LoadTexObj(instance->textures[texture].object, (uint8_t)map);
        } else if (texture != VMD_NONE) {
            const uint8_t *bti = instance->textures[texture].bti;
            bool is_big = has_palette(bti) && u16_at(bti + BTI_PALETTE_ENTRIES) > SMALL_PALETTE;
            /* Swaps may bring a material more big palettes than there is room for. */
            uint32_t palette =
                is_big ? GX_BIGTLUT0 + big_palettes++ % BIG_PALETTE_COUNT : GX_TLUT0 + map;
            load_texture(bti, (uint8_t)map, palette);
        }
    }
    GX_SetNumTexGens(material[MATERIAL_TEXGEN_COUNT]);
    for (uint32_t i = 0; i < material[MATERIAL_TEXGEN_COUNT]; i++) {
        const uint8_t *at = item(follow(model, material + MATERIAL_TEXGENS), i, TEXGEN_SIZE);
        if (at[TEXGEN_SLOT] != GX_IDENTITY) {
            vmd_matrix matrix;
            read_matrix(matrix, at + TEXGEN_MATRIX);
            GX_LoadTexMtxImm(matrix, at[TEXGEN_SLOT],
                             at[TEXGEN_TYPE] == GX_TG_MTX2x4 ? GX_MTX2x4 : GX_MTX3x4);
        }
        GX_SetTexCoordGen((uint16_t)i, at[TEXGEN_TYPE], at[TEXGEN_SOURCE], at[TEXGEN_SLOT]);
    }
}

/* Sets one channel. A game's lights replace the diffuse lights of a channel that has any. */
static void set_channel(int id, const uint8_t *at, const vmd_lighting *lighting)
{
    uint8_t lights = at[CHANNEL_LIGHTS], attenuation = at[CHANNEL_ATTENUATION];
    if (lighting && at[CHANNEL_LIT] && lights && attenuation != GX_AF_SPEC) {
        lights = lighting->lights;
        attenuation = lighting->attenuated ? GX_AF_SPOT : GX_AF_NONE;
    }
    GX_SetChanCtrl(id, at[CHANNEL_LIT], at[CHANNEL_AMBIENT_SOURCE], at[CHANNEL_COLOR_SOURCE],
                   lights, at[CHANNEL_DIFFUSE], attenuation);
}

static void set_channels(const uint8_t *material, const vmd_lighting *lighting)
{
    GX_SetNumChans(material[MATERIAL_CHANNEL_COUNT]);
    for (int i = 0; i < material[MATERIAL_CHANNEL_COUNT]; i++) {
        for (int id = GX_COLOR0 + i; id <= GX_ALPHA0 + i; id += GX_ALPHA0) {
            set_channel(id, item(material + MATERIAL_CHANNELS, (size_t)id, CHANNEL_SIZE), lighting);
        }
        const uint8_t *colors = item(material, (size_t)i, 4);
        GX_SetChanMatColor(GX_COLOR0A0 + i, read_color(colors + MATERIAL_COLORS));
        GXColor ambient = read_color(colors + MATERIAL_AMBIENTS);
        if (lighting &&
            item(material + MATERIAL_CHANNELS, (size_t)i, CHANNEL_SIZE)[CHANNEL_LIGHTS]) {
            vmd_color own = lighting->ambient;
            ambient = (GXColor){own.r, own.g, own.b, ambient.a};
        }
        GX_SetChanAmbColor(GX_COLOR0A0 + i, ambient);
    }
}

static void set_stages(const vmd_model *model, const uint8_t *material)
{
    for (size_t i = 0; i < 4; i++) {
        GX_SetTevKColor((uint8_t)(GX_KCOLOR0 + i), read_color(material + MATERIAL_KONSTS + 4 * i));
    }
    for (size_t i = 0; i < 3; i++) {
        const uint8_t *at = material + MATERIAL_REGISTERS + 8 * i;
        GXColorS10 color = {s16_at(at), s16_at(at + 2), s16_at(at + 4), s16_at(at + 6)};
        GX_SetTevColorS10((uint8_t)(GX_TEVREG0 + i), color);
    }
    GX_SetNumTevStages(material[MATERIAL_STAGE_COUNT]);
    for (uint8_t i = 0; i < material[MATERIAL_STAGE_COUNT]; i++) {
        const uint8_t *at = item(follow(model, material + MATERIAL_STAGES), i, STAGE_SIZE);
        const uint8_t *color = at + STAGE_COLOR, *alpha = at + STAGE_ALPHA;
        GX_SetTevOrder(i, at[STAGE_TEXCOORD], at[STAGE_MAP], at[STAGE_CHANNEL]);
        GX_SetTevKColorSel(i, at[STAGE_KONST_COLOR]);
        GX_SetTevKAlphaSel(i, at[STAGE_KONST_ALPHA]);
        GX_SetTevColorIn(i, color[0], color[1], color[2], color[3]);
        GX_SetTevAlphaIn(i, alpha[0], alpha[1], alpha[2], alpha[3]);
        GX_SetTevColorOp(i, color[COMBINER_OP], color[COMBINER_BIAS], color[COMBINER_SCALE],
                         color[COMBINER_CLAMP], color[COMBINER_DESTINATION]);
        GX_SetTevAlphaOp(i, alpha[COMBINER_OP], alpha[COMBINER_BIAS], alpha[COMBINER_SCALE],
                         alpha[COMBINER_CLAMP], alpha[COMBINER_DESTINATION]);
    }
}

static void set_material(const vmd_instance *instance, const uint8_t *material)
{
    const uint8_t *depth = material + MATERIAL_DEPTH, *blend = material + MATERIAL_BLEND;
    const uint8_t *test = material + MATERIAL_ALPHA_TEST;
    GX_SetCullMode(material[MATERIAL_CULL]);
    GX_SetZMode(depth[0], depth[1], depth[2]);
    GX_SetZCompLoc(depth[3]);
    GX_SetBlendMode(blend[0], blend[1], blend[2], blend[3]);
    GX_SetAlphaCompare(test[0], test[1], test[2], test[3], test[4]);
    GX_SetDither(material[MATERIAL_DITHER]);
    set_channels(material, instance->lighting);
    set_textures(instance, material);
    set_stages(instance->model, material);
}

/* Sets a material as the clips have left it. */
static void set_animated_material(const vmd_instance *instance, uint32_t index)
{
    const vmd_model *model = instance->model;
    uint8_t material[MATERIAL_SIZE];
    animate_material(material, instance, index);
    set_material(instance, material);
    for (uint32_t i = 0; model->value_count && i < material[MATERIAL_TEXGEN_COUNT]; i++) {
        const uint8_t *at = item(follow(model, material + MATERIAL_TEXGENS), i, TEXGEN_SIZE);
        uint32_t slot = at[TEXGEN_SLOT] == GX_IDENTITY ? GX_TEXMTX0 + 3 * i : at[TEXGEN_SLOT];
        vmd_matrix matrix;
        read_matrix(matrix, at + TEXGEN_MATRIX);
        if (animate_texgen(matrix, instance, index, i)) {
            GX_LoadTexMtxImm(matrix, slot, at[TEXGEN_TYPE] == GX_TG_MTX2x4 ? GX_MTX2x4 : GX_MTX3x4);
            GX_SetTexCoordGen((uint16_t)i, at[TEXGEN_TYPE], at[TEXGEN_SOURCE], slot);
        }
    }
}

/* Bits 0 to 3 stand for the konst colours, and bits 4 to 7 for the TEV's registers. */
enum { KONST_COUNT = 4, TEV_COLOR_COUNT = 8 };

/* Returns a bit for each konst colour and register that a stage reads or writes. */
static uint32_t colors_used(const uint8_t *stage)
{
    const uint8_t *color = stage + STAGE_COLOR, *alpha = stage + STAGE_ALPHA;
    uint32_t konsts = 0;
    uint32_t registers = 1u << color[COMBINER_DESTINATION] | 1u << alpha[COMBINER_DESTINATION];
    for (int i = 0; i < 4; i++) {
        if (color[i] == GX_CC_KONST && stage[STAGE_KONST_COLOR] >= GX_TEV_KCSEL_K0) {
            konsts |= 1u << stage[STAGE_KONST_COLOR] % KONST_COUNT;
        }
        if (alpha[i] == GX_CA_KONST && stage[STAGE_KONST_ALPHA] >= GX_TEV_KCSEL_K0) {
            konsts |= 1u << stage[STAGE_KONST_ALPHA] % KONST_COUNT;
        }
        registers |= 1u << color[i] / 2 | 1u << alpha[i]; /* Other inputs land on higher bits. */
    }
    return konsts | (registers & 15) << KONST_COUNT;
}

/* The inputs by which a stage reads one colour. */
typedef struct {
    uint8_t color, alpha;
} tev_inputs;

static tev_inputs register_inputs(uint32_t color, uint32_t alpha)
{
    return (tev_inputs){(uint8_t)(2 * color), (uint8_t)alpha};
}

/* Puts a colour where the material's stages leave room, for one more stage to read. False if they
 * leave none. */
static bool place_tint(tev_inputs *inputs, GXColor tint, const uint8_t *stages, uint8_t count)
{
    uint32_t used = 1u << (KONST_COUNT + GX_TEVPREV);
    for (size_t i = 0; i < count; i++) {
        used |= colors_used(item(stages, i, STAGE_SIZE));
    }
    uint8_t spare = 0;
    while (used >> spare & 1) {
        spare++;
    }
    if (spare == TEV_COLOR_COUNT || count == GX_MAX_TEVSTAGE) {
        return false;
    }
    if (spare < KONST_COUNT) {
        GX_SetTevKColor(spare, tint);
        GX_SetTevKColorSel(count, (uint8_t)(GX_TEV_KCSEL_K0 + spare));
        GX_SetTevKAlphaSel(count, (uint8_t)(GX_TEV_KASEL_K0_A + spare));
        *inputs = (tev_inputs){GX_CC_KONST, GX_CA_KONST};
    } else {
        uint8_t which = (uint8_t)(spare - KONST_COUNT);
        GX_SetTevColorS10(which, (GXColorS10){tint.r, tint.g, tint.b, tint.a});
        *inputs = register_inputs(which, which);
    }
    return true;
}

/* Multiplies two bytes as fractions of 255, rounding up. */
static uint8_t scaled(uint8_t value, uint8_t share)
{
    return (uint8_t)((value * share + 254) / 255);
}

/* Adds a stage that tints and fades the material that has just been set. */
static void set_tint(const vmd_instance *instance, const uint8_t *material)
{
    const uint8_t *blend = material + MATERIAL_BLEND, *test = material + MATERIAL_ALPHA_TEST;
    const uint8_t *stages = follow(instance->model, material + MATERIAL_STAGES);
    uint8_t count = material[MATERIAL_STAGE_COUNT], fade = instance->tint.a;
    bool blends = blend[0] == GX_BM_BLEND;
    bool multiplies = blends && (blend[1] == GX_BL_DSTCLR || blend[2] == GX_BL_SRCCLR);
    bool adds = blend[0] == GX_BM_SUBTRACT || (blends && blend[1] == GX_BL_ONE);

    /* What multiplies the picture fades to white, and what adds to it fades to black. */
    GXColor tint = {instance->tint.r, instance->tint.g, instance->tint.b, fade};
    if (multiplies) {
        tint = (GXColor){fade, fade, fade, fade};
    } else if (adds) {
        tint = (GXColor){scaled(tint.r, fade), scaled(tint.g, fade), scaled(tint.b, fade), fade};
    }
    tev_inputs by;
    if (!place_tint(&by, tint, stages, count)) {
        return;
    }
    const uint8_t *last = item(stages, count - 1u, STAGE_SIZE);
    tev_inputs drawn = register_inputs(last[STAGE_COLOR + COMBINER_DESTINATION],
                                       last[STAGE_ALPHA + COMBINER_DESTINATION]);
    GX_SetNumTevStages((uint8_t)(count + 1));
    GX_SetTevOrder(count, ABSENT, ABSENT, ABSENT);
    GX_SetTevColorIn(count, multiplies ? GX_CC_ONE : GX_CC_ZERO, drawn.color, by.color, GX_CC_ZERO);
    if (material[MATERIAL_PASS] == OPAQUE_PASS) { /* Its own alpha may be anything. */
        GX_SetTevAlphaIn(count, GX_CA_ZERO, GX_CA_ZERO, GX_CA_ZERO, by.alpha);
    } else {
        GX_SetTevAlphaIn(count, GX_CA_ZERO, drawn.alpha, by.alpha, GX_CA_ZERO);
    }
    GX_SetTevColorOp(count, GX_TEV_ADD, GX_TB_ZERO, GX_CS_SCALE_1, GX_TRUE, GX_TEVPREV);
    GX_SetTevAlphaOp(count, GX_TEV_ADD, GX_TB_ZERO, GX_CS_SCALE_1, GX_TRUE, GX_TEVPREV);
    GX_SetAlphaCompare(test[0], scaled(test[1], fade), test[2], test[3], scaled(test[4], fade));
    if (fade < 255 && blend[0] == GX_BM_NONE) {
        GX_SetBlendMode(GX_BM_BLEND, GX_BL_SRCALPHA, GX_BL_INVSRCALPHA, GX_LO_COPY);
    }
}

static void set_vertex_format(const uint8_t *geometry, const primitive *p)
{
    GX_SetCurrentMtx(GX_PNMTX0);
    GX_ClearVtxDesc();
    for (const attribute *a = p->attributes; a < p->attributes + p->attribute_count; a++) {
        if (a->id == GX_VA_PTNMTXIDX) {
            GX_SetVtxDesc(GX_VA_PTNMTXIDX, GX_DIRECT);
        } else {
            GX_SetVtxDesc((uint8_t)a->id, index_size(a) == 2 ? GX_INDEX16 : GX_INDEX8);
            GX_SetVtxAttrFmt(GX_VTXFMT0, a->id, a->components, a->type, a->fraction);
            GX_SetArray(a->id, for_gx(geometry + a->offset), entry_size(a));
        }
    }
}

static void load_matrices(const vmd_instance *instance, const struct vmd_queued *entry,
                          const primitive *p)
{
    vmd_matrix viewed, normal;
    view_node(viewed, instance, entry->node);
    GX_LoadPosMtxImm(viewed, GX_PNMTX0);
    if (!(p->mask & 1u << GX_VA_NRM)) {
        return;
    }
    if (entry->is_unscaled && instance->is_view_unscaled &&
        !(instance->states[entry->node] & NODE_TURNED)) {
        GX_LoadNrmMtxImm(viewed, GX_PNMTX0);
    } else {
        normal[0][3] = normal[1][3] = normal[2][3] = 0;
        normal_matrix((float *)normal, 4, viewed);
        GX_LoadNrmMtxImm(normal, GX_PNMTX0);
    }
}

static bool has_viewed_texgen(const vmd_model *model, const uint8_t *material)
{
    for (uint32_t i = 0; i < material[MATERIAL_TEXGEN_COUNT]; i++) {
        if (item(follow(model, material + MATERIAL_TEXGENS), i, TEXGEN_SIZE)[TEXGEN_VIEWED]) {
            return true;
        }
    }
    return false;
}

/* Loads the matrices of the texgens that take the normal as the camera sees it. A skinned mesh
 * gives its normals at rest. */
static void load_viewed_texgens(const vmd_instance *instance, const struct vmd_queued *entry)
{
    const vmd_model *model = instance->model;
    const uint8_t *material = item(model->materials, entry->material, MATERIAL_SIZE);
    const uint8_t *record = mesh_record(model, entry->mesh);
    vmd_matrix viewed, turn = {{0}}, own, matrix;
    primitive first;
    if (!u32_at(record)) {
        return;
    }
    read_primitive(&first, record + 4);
    if (is_skinned(&first)) {
        memcpy(viewed, instance->view, sizeof viewed);
    } else {
        view_node(viewed, instance, entry->node);
    }
    normal_matrix((float *)turn, 4, viewed);
    for (int row = 0; row < 3; row++) {
        float length = sqrtf(dot(turn[row], turn[row]));
        for (int column = 0; column < 3 && length > 0; column++) {
            turn[row][column] /= length;
        }
    }
    for (uint32_t i = 0; i < material[MATERIAL_TEXGEN_COUNT]; i++) {
        const uint8_t *at = item(follow(model, material + MATERIAL_TEXGENS), i, TEXGEN_SIZE);
        if (at[TEXGEN_VIEWED] && at[TEXGEN_SLOT] != GX_IDENTITY) {
            read_matrix(own, at + TEXGEN_MATRIX);
            animate_texgen(own, instance, entry->material, i);
            multiply(matrix, own, turn);
            GX_LoadTexMtxImm(matrix, at[TEXGEN_SLOT],
                             at[TEXGEN_TYPE] == GX_TG_MTX2x4 ? GX_MTX2x4 : GX_MTX3x4);
        }
    }
}

/* The primitive whose vertex format GX holds. Further copies of its mesh need not set it again. */
typedef struct {
    const uint8_t *record, *next;
    primitive primitive;
} current_format;

static void draw_mesh(const vmd_instance *instance, const struct vmd_queued *entry,
                      current_format *current)
{
    const uint8_t *geometry = section(instance->model, VMD_GEOMETRY);
    const uint8_t *record = mesh_record(instance->model, entry->mesh), *at = record + 4;
    primitive *p = &current->primitive;
    for (uint32_t count = u32_at(record); count; count--, at = current->next) {
        if (at != current->record) {
            current->record = at;
            current->next = read_primitive(p, at);
            set_vertex_format(geometry, p);
        }
        if (!is_skinned(p)) {
            load_matrices(instance, entry, p);
        }
        if (p->list_size) {
            GX_CallDispList(for_gx(geometry + p->list_offset), p->list_size);
        }
    }
}

/* Draws the passes from `first` up to `end`, which is left out. */
static void draw_passes(const vmd_instance *instance, int first, int end, bool is_depth_only)
{
    const struct vmd_queued *entry = instance->queue + instance->pass_starts[first];
    const struct vmd_queued *last = instance->queue + instance->pass_starts[end];
    const vmd_color tint = instance->tint;
    uint32_t material = VMD_NONE;
    bool follows_view = false;
    current_format current = {.record = NULL};
    for (; entry < last; entry++) {
        if (!entry->is_shown) {
            continue;
        }
        if (entry->material != material) {
            material = entry->material;
            set_animated_material(instance, material);
            follows_view = has_viewed_texgen(
                instance->model, item(instance->model->materials, material, MATERIAL_SIZE));
            if ((tint.r & tint.g & tint.b & tint.a) != 255) {
                set_tint(instance, item(instance->model->materials, material, MATERIAL_SIZE));
            }
            if (is_depth_only) {
                GX_SetBlendMode(GX_BM_BLEND, GX_BL_ZERO, GX_BL_ONE, GX_LO_COPY);
            }
        }
        if (follows_view) {
            load_viewed_texgens(instance, entry);
        }
        draw_mesh(instance, entry, &current);
    }
}

void vmd_draw(const vmd_instance *instance, unsigned passes)
{
    const vmd_model *model = instance->model;
    if (model->envelope_count) {
        GX_InvVtxCache(); /* The matrices come through it, and have changed. */
        GX_SetArray(GX_POSMTXARRAY, instance->position_matrices, MATRIX_SIZE);
        GX_SetArray(GX_NRMMTXARRAY, instance->normal_matrices, NORMAL_MATRIX_SIZE);
    }
    if (instance->tint.a == 255) {
        for (int pass = 0; pass < PASS_COUNT; pass++) {
            if (passes >> pass & 1) {
                draw_passes(instance, pass, pass + 1, false);
            }
        }
    } else if (instance->tint.a && passes & VMD_BLENDED) {
        /* Depth goes first, so that a fading model does not show its own inside. */
        draw_passes(instance, OPAQUE_PASS, BLENDED_PASS, true);
        draw_passes(instance, OPAQUE_PASS, PASS_COUNT, false);
    }
    /* Without depth writes, GX_CopyDisp would not clear the depth buffer. */
    GX_SetZMode(GX_TRUE, GX_LEQUAL, GX_TRUE);
}
