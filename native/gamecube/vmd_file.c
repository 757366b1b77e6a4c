#include "gamecube/vmd_write.h"

#include "base/endian.h"
#include "gamecube/texture.h"
#include "gamecube/vmd_clip.h"

enum {
    SCENEGRAPH,
    MESHES,
    MATERIALS,
    SKIN,
    NAMES,
    BUFFER_0,
    CLIPS,
    VALUES,
    TEXTURES = 13,
    SECTION_COUNT
};
enum { GRAPH_HEADER_SIZE = 40, NODE_SIZE = 52, DRAW_SIZE = 4, MESH_INFO_SIZE = 32, CLIP_SIZE = 20 };

typedef struct {
    mp_buffer *out;
    mp_buffer names;
    size_t first_clip_name;
    uint32_t sections[SECTION_COUNT][2];
} writer;

static void put_u16(writer *w, size_t value)
{
    uint8_t bytes[2];
    mp_store_be16(bytes, (uint32_t)value);
    mp_buffer_append(w->out, bytes, sizeof bytes);
}

static void put_u32(writer *w, size_t value)
{
    mp_buffer_append_u32_be(w->out, (uint32_t)value);
}

static void put_floats(writer *w, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        put_u32(w, mp_word_from_float(values[i]));
    }
}

static void patch(writer *w, size_t offset, const void *bytes, size_t size)
{
    if (!w->out->out_of_memory) {
        memcpy(w->out->data + offset, bytes, size);
    }
}

static uint32_t add_name(writer *w, mp_text name)
{
    size_t offset = w->names.size;
    mp_buffer_append_text(&w->names, name);
    mp_buffer_append(&w->names, "", 1);
    return (uint32_t)offset;
}

static size_t aligned(size_t offset)
{
    return (offset + MP_VMD_ALIGNMENT - 1) / MP_VMD_ALIGNMENT * MP_VMD_ALIGNMENT;
}

static void write_scenegraph(writer *w, const mp_vmd_model *model)
{
    size_t nodes = w->out->size + GRAPH_HEADER_SIZE;
    size_t draws = nodes + NODE_SIZE * model->node_count;
    size_t infos = draws + DRAW_SIZE * model->draw_count;
    put_u16(w, model->node_count);
    put_u16(w, model->draw_count);
    put_u32(w, nodes);
    put_u32(w, draws);
    put_u32(w, infos);
    put_floats(w, model->bounds, 6);
    for (size_t node = 0; node < model->node_count; node++) {
        const uint16_t *fields = model->node_fields + MP_VMD_NODE_FIELDS * node;
        put_u16(w, fields[MP_VMD_PARENT]);
        put_u16(w, (size_t)fields[MP_VMD_MATRIX_TYPE] << 8 | fields[MP_VMD_FLAGS]);
        put_floats(w, model->transforms + MP_VMD_TRANSFORM * node, MP_VMD_TRANSFORM);
        put_u16(w, fields[MP_VMD_FIRST_DRAW]);
        put_u16(w, fields[MP_VMD_DRAW_COUNT]);
        put_u32(w, add_name(w, model->node_names[node]));
    }
    for (size_t i = 0; i < 2 * model->draw_count; i++) {
        put_u16(w, model->draws[i]);
    }
    size_t record = aligned(infos + MESH_INFO_SIZE * model->mesh_count); /* the next section */
    for (size_t mesh = 0; mesh < model->mesh_count; mesh++) {
        put_u32(w, add_name(w, model->mesh_names[mesh]));
        put_u32(w, record);
        put_floats(w, model->mesh_bounds + 6 * mesh, 6);
        record += model->mesh_records[mesh].size;
    }
}

static void write_meshes(writer *w, const mp_vmd_model *model)
{
    for (size_t mesh = 0; mesh < model->mesh_count; mesh++) {
        mp_buffer_append_text(w->out, model->mesh_records[mesh]);
    }
}

static void write_materials(writer *w, const mp_vmd_model *model)
{
    put_u32(w, model->material_count);
    size_t records = w->out->size;
    mp_buffer_append_zeros(w->out, MP_VMD_MATERIAL_SIZE * model->material_count);
    for (size_t i = 0; i < model->material_count; i++) {
        uint8_t record[MP_VMD_MATERIAL_SIZE];
        const mp_vmd_material *material = model->materials + i;
        mp_vmd_write_material(record, w->out, material, add_name(w, material->name));
        patch(w, records + i * sizeof record, record, sizeof record);
    }
}

static void write_skin(writer *w, const mp_vmd_model *model)
{
    if (model->envelopes.size) {
        size_t binds = w->out->size + 12;
        put_u32(w, model->envelopes.size / MP_VMD_ENVELOPE_SIZE);
        put_u32(w, binds);
        put_u32(w, binds + 48 * model->node_count);
        put_floats(w, model->inverse_binds, 12 * model->node_count);
        mp_buffer_append_text(w->out, model->envelopes);
    }
}

/* Writes the name pool. Clips and textures are written after it, so their names go in now, side by
 * side. */
static void write_names(writer *w, const mp_vmd_model *model)
{
    w->first_clip_name = w->names.size;
    for (size_t i = 0; i < model->clip_count; i++) {
        add_name(w, model->clips[i].name);
    }
    for (size_t i = 0; i < model->texture_count; i++) {
        add_name(w, model->texture_names[i]);
    }
    mp_buffer_append(w->out, w->names.data, w->names.size);
}

static void write_buffer_0(writer *w, const mp_vmd_model *model)
{
    mp_buffer_append_text(w->out, model->mesh_data);
}

/* Writes a clip's track records. Its keys will start `keys` bytes into the section. */
static void write_tracks(writer *w, mp_text tracks, size_t keys)
{
    for (size_t at = 0; at < tracks.size; at += MP_VMD_TRACK_SIZE) {
        uint8_t record[MP_VMD_TRACK_SIZE];
        memcpy(record, tracks.data + at, sizeof record);
        if (mp_load_be32(record + MP_VMD_TRACK_KEY_COUNT)) {
            uint8_t *offset = record + MP_VMD_TRACK_KEYS;
            mp_store_be32(offset, (uint32_t)(keys + mp_load_be32(offset)));
        }
        mp_buffer_append(w->out, record, sizeof record);
    }
}

static void write_clips(writer *w, const mp_vmd_model *model)
{
    if (!model->clip_count) {
        return;
    }
    const mp_vmd_named_clip *end = model->clips + model->clip_count;
    size_t name = w->first_clip_name;
    size_t next = 4 + CLIP_SIZE * model->clip_count;
    put_u32(w, model->clip_count);
    for (const mp_vmd_named_clip *clip = model->clips; clip < end; clip++) {
        put_u32(w, name);
        put_floats(w, &clip->rate, 1);
        put_u32(w, clip->frame_count);
        put_u32(w, clip->tracks.size / MP_VMD_TRACK_SIZE);
        put_u32(w, next);
        name += clip->name.size + 1;
        next += clip->tracks.size;
    }
    for (const mp_vmd_named_clip *clip = model->clips; clip < end; clip++) {
        write_tracks(w, clip->tracks, next);
        next += clip->keys.size;
    }
    for (const mp_vmd_named_clip *clip = model->clips; clip < end; clip++) {
        mp_buffer_append_text(w->out, clip->keys);
    }
}

static void write_values(writer *w, const mp_vmd_model *model)
{
    mp_buffer_append_text(w->out, model->values);
}

static bool same_texels(mp_text a, mp_text b)
{
    return a.size == b.size && memcmp(a.data + MP_BTI_HEADER_SIZE, b.data + MP_BTI_HEADER_SIZE,
                                      a.size - MP_BTI_HEADER_SIZE) == 0;
}

static void write_textures(writer *w, const mp_vmd_model *model)
{
    size_t count = model->texture_count;
    size_t *starts = count ? mp_allocate(count, sizeof *starts) : NULL;
    if (!starts) {
        w->out->out_of_memory |= count > 0;
        return;
    }
    size_t name = w->names.size;
    for (size_t i = 0; i < count; i++) {
        name -= model->texture_names[i].size + 1;
    }
    put_u32(w, count);
    for (size_t i = 0; i < count; i++) {
        put_u32(w, name);
        name += model->texture_names[i].size + 1;
    }
    mp_buffer_pad(w->out, MP_VMD_ALIGNMENT);
    size_t headers = w->out->size;
    mp_buffer_append_zeros(w->out, MP_BTI_HEADER_SIZE * count);
    for (size_t i = 0; i < count; i++) {
        mp_text file = model->textures[i];
        size_t first = 0;
        while (first < i && !same_texels(model->textures[first], file)) {
            first++;
        }
        starts[i] = first < i ? starts[first] : w->out->size;
        if (first == i) {
            mp_buffer_append(w->out, file.data + MP_BTI_HEADER_SIZE,
                             file.size - MP_BTI_HEADER_SIZE);
            mp_buffer_pad(w->out, MP_VMD_ALIGNMENT);
        }
        uint8_t header[MP_BTI_HEADER_SIZE];
        size_t place = headers + sizeof header * i;
        memcpy(header, file.data, sizeof header);
        mp_bti_move_data(header, starts[i] - place);
        patch(w, place, header, sizeof header);
    }
    free(starts);
}

static void write_header(writer *w)
{
    uint8_t header[MP_VMD_HEADER_SIZE] = "VMD";
    uint8_t *at = mp_store_be32(header + 4, 1);
    at = mp_store_be32(at, SECTION_COUNT);
    at = mp_store_be32(at, (uint32_t)w->out->size);
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        at = mp_store_be32(mp_store_be32(at, w->sections[i][0]), w->sections[i][1]);
    }
    patch(w, 0, header, sizeof header);
}

mp_status mp_vmd_write(mp_buffer *out, const mp_vmd_model *model, mp_error *error)
{
    static void (*const section_writers[SECTION_COUNT])(writer *, const mp_vmd_model *) = {
        [SCENEGRAPH] = write_scenegraph, [MESHES] = write_meshes,
        [MATERIALS] = write_materials,   [SKIN] = write_skin,
        [NAMES] = write_names,           [BUFFER_0] = write_buffer_0,
        [CLIPS] = write_clips,           [VALUES] = write_values,
        [TEXTURES] = write_textures,
    };
    for (size_t i = 0; i < model->texture_count; i++) {
        if (model->textures[i].size < MP_BTI_HEADER_SIZE) {
            return MP_FAIL(error, MP_BAD_FILE, "texture %zu is no BTI file", i);
        }
    }
    for (size_t i = 0; i < model->clip_count; i++) {
        if (model->clips[i].tracks.size % MP_VMD_TRACK_SIZE) {
            return MP_FAIL(error, MP_BAD_FILE, "clip %zu has part of a track", i);
        }
    }
    writer w = {.out = out};
    add_name(&w, (mp_text){"", 0});
    mp_buffer_append_zeros(out, MP_VMD_HEADER_SIZE);
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        size_t start = out->size;
        if (section_writers[i]) {
            section_writers[i](&w, model);
        }
        w.sections[i][0] = out->size > start ? (uint32_t)start : 0;
        w.sections[i][1] = (uint32_t)(i == MESHES ? model->mesh_count : out->size - start);
        mp_buffer_pad(out, MP_VMD_ALIGNMENT);
    }
    write_header(&w);
    out->out_of_memory |= w.names.out_of_memory;
    mp_buffer_free(&w.names);
    if (out->size > UINT32_MAX) {
        return MP_FAIL(error, MP_OUT_OF_RANGE, "The model would pass 4 GiB; export it in parts");
    }
    return mp_buffer_status(out);
}
