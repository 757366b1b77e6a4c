/* Corners are rounded as the file stores them, welded, and then put in the order of drawing. */
#include "scene/pack_keys.h"
#include "scene/pack_order.h"
#include "scene/pack_vertex.h"

/* With morph targets, equal vertices may still move apart. So their rows end in these words: the
 * mesh's vertex, and a 64-bit hash of how the targets turn the normal. */
enum { MORPH_WORDS = 3 };

typedef struct {
    const mp_pack_mesh *input;
    mp_affine for_normals;
    mp_vertex_layout layout;
    size_t width; /* of a welded row, in words */
    mp_welder welder;
    uint32_t *normal_elements; /* with morphs, for each row */
    uint64_t *turn_hashes;     /* with morphs, for each of the mesh's normals */
    uint32_t *indices;         /* of rows, in the order of drawing */
    mp_triangle_run run;       /* the part that is being added */
} welded_mesh;

static int16_t delta_short(double value)
{
    return mp_key_short(value * SCENEPACK_DELTA_ONE / MP_KEY_SHORT_ONE);
}

/* Stores what a morph target adds to one of the mesh's normals, scaled as that is to length 1. */
static void find_turn(int16_t *turn, const welded_mesh *w, const mp_pack_morph *morph,
                      size_t element)
{
    mp_vec3 added = morph->normals ? mp_vec3_load(morph->normals + 3 * element) : (mp_vec3){0};
    if (mp_vec3_dot(added, added) > 0) {
        mp_vec3 normal = mp_vec3_load(w->input->source.mesh->normals.values + 3 * element);
        double length = mp_vec3_length(mp_affine_direction(&w->for_normals, normal));
        added =
            mp_vec3_scale(mp_affine_direction(&w->for_normals, added), length > 0 ? 1 / length : 0);
        turn[0] = delta_short(added.x);
        turn[1] = delta_short(added.y);
        turn[2] = delta_short(added.z);
    }
}

static bool hash_turns(welded_mesh *w)
{
    const mp_mesh *mesh = w->input->source.mesh;
    size_t count = mp_mesh_domain_size(mesh, mesh->normals.domain);
    w->turn_hashes = mp_allocate_zeroed(count, sizeof *w->turn_hashes);
    w->normal_elements = mp_allocate_zeroed(mesh->corner_count, sizeof *w->normal_elements);
    for (size_t morph = 0; w->turn_hashes && morph < w->input->morph_count; morph++) {
        for (size_t element = 0; element < count; element++) {
            int16_t turn[4] = {0};
            find_turn(turn, w, &w->input->morphs[morph], element);
            uint64_t hash;
            memcpy(&hash, turn, sizeof hash);
            hash = (hash ^ w->turn_hashes[element]) * 0x9E3779B97F4A7C15;
            w->turn_hashes[element] = hash ^ hash >> 32;
        }
    }
    return w->turn_hashes && w->normal_elements;
}

/* Stores each corner's row in `corner_rows`. `hints` has an entry for each vertex. */
static void weld_corners(welded_mesh *w, uint32_t *corner_rows, uint32_t *hints,
                         const mp_scene_index *index)
{
    const mp_mesh *mesh = w->input->source.mesh;
    mp_welder_reserve(&w->welder, mesh->vertex_count, w->width);
    for (size_t face = 0; face < mesh->face_count; face++) {
        for (size_t corner = mesh->face_starts[face]; corner < mesh->face_starts[face + 1];
             corner++) {
            uint32_t row[MP_VERTEX_WORDS + MORPH_WORDS] = {0};
            uint32_t vertex = (uint32_t)mesh->corner_vertices[corner];
            size_t element = mp_mesh_element(mesh, mesh->normals.domain, face, corner);
            mp_write_vertex(row, &w->layout, &w->input->source, index, face, corner);
            if (w->turn_hashes) {
                row[w->width - MORPH_WORDS] = vertex;
                memcpy(row + w->width - 2, &w->turn_hashes[element], sizeof *w->turn_hashes);
            }
            corner_rows[corner] = mp_weld_hinted(&w->welder, hints + vertex, row, w->width);
            if (w->normal_elements) {
                w->normal_elements[corner_rows[corner]] = (uint32_t)element;
            }
        }
    }
    mp_welder_finish(&w->welder);
}

static mp_status weld(welded_mesh *w, uint32_t *corner_rows, mp_error *error)
{
    mp_scene_index index;
    mp_status status = mp_scene_index_mesh(&index, &w->input->source, error);
    uint32_t *hints = mp_allocate_zeroed(w->input->source.mesh->vertex_count, sizeof *hints);
    if (status == MP_OK && (!hints || (w->input->morph_count && !hash_turns(w)))) {
        status = MP_OUT_OF_MEMORY;
    }
    if (status == MP_OK) {
        weld_corners(w, corner_rows, hints, &index);
        status = mp_welder_status(&w->welder);
    }
    free(hints);
    mp_scene_index_free(&index);
    return status;
}

static mp_status order(welded_mesh *w, const uint32_t *corner_rows)
{
    const mp_scene_mesh *source = &w->input->source;
    size_t count = 3 * source->mesh->triangle_count;
    bool reversed = mp_affine_mirrors(&source->to_file) != source->inside_out;
    uint32_t *unordered = mp_allocate(count, sizeof *unordered);
    w->indices = mp_allocate_zeroed(count, sizeof *w->indices);
    mp_status status = MP_OUT_OF_MEMORY;
    if (unordered && w->indices) {
        for (size_t i = 0; i < count; i++) {
            unordered[i] = corner_rows[source->mesh->triangles[reversed ? i + 2 - 2 * (i % 3) : i]];
        }
        status = mp_order_triangles(w->indices, unordered, count / 3, w->welder.count);
    }
    free(unordered);
    return status;
}

static const uint32_t *row_of(const welded_mesh *w, size_t vertex)
{
    return w->welder.rows + w->width * w->run.sources[vertex];
}

static void add_vertices(mp_pack *pack, scenepack_mesh *record, const welded_mesh *w)
{
    mp_buffer *vertices = &pack->sections[SCENEPACK_VERTICES];
    record->vertex_offset = (uint32_t)vertices->size;
    mp_buffer_reserve(vertices, (size_t)record->vertex_count * record->stride);
    mp_bounds bounds = mp_bounds_empty();
    for (size_t vertex = 0; vertex < record->vertex_count; vertex++) {
        float position[3];
        memcpy(position, row_of(w, vertex), sizeof position);
        bounds = mp_bounds_with(bounds, mp_vec3_load(position));
        mp_buffer_append(vertices, row_of(w, vertex), record->stride);
    }
    mp_vec3_store(record->bounds.min, bounds.low);
    mp_vec3_store(record->bounds.max, bounds.high);
}

/* Returns the first of the layout's attributes. Meshes share them, so the list stays short. */
static uint32_t add_attributes(mp_pack *pack, const mp_vertex_layout *layout)
{
    const mp_buffer *known = &pack->sections[SCENEPACK_ATTRIBUTES];
    size_t one = sizeof(scenepack_attribute), size = layout->attribute_count * one;
    for (size_t at = 0; at + size <= known->size; at += one) {
        if (memcmp(known->data + at, layout->attributes, size) == 0) {
            return (uint32_t)(at / one);
        }
    }
    return mp_pack_append(pack, SCENEPACK_ATTRIBUTES, layout->attributes, size / one, one);
}

static void add_morph(mp_pack *pack, const welded_mesh *w, const mp_pack_morph *morph,
                      uint32_t vertex_count)
{
    scenepack_morph record = {
        .name = morph->name, .min_weight = morph->min_weight, .max_weight = morph->max_weight};
    record.first_delta = mp_pack_append(pack, SCENEPACK_DELTAS, NULL, 0, sizeof(scenepack_delta));
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++) {
        size_t source = row_of(w, vertex)[w->width - MORPH_WORDS];
        mp_vec3 move = mp_affine_direction(&w->input->source.to_file,
                                           mp_vec3_load(morph->positions + 3 * source));
        scenepack_delta delta = {
            .vertex = vertex,
            .position = {mp_key_float(move.x), mp_key_float(move.y), mp_key_float(move.z)},
        };
        find_turn(delta.normal, w, morph, w->normal_elements[w->run.sources[vertex]]);
        if (mp_vec3_dot(move, move) > 0 || delta.normal[0] || delta.normal[1] || delta.normal[2]) {
            mp_pack_append(pack, SCENEPACK_DELTAS, &delta, 1, sizeof delta);
            record.delta_count++;
        }
    }
    mp_pack_append(pack, SCENEPACK_MORPHS, &record, 1, sizeof record);
}

static void add_run(mp_pack *pack, const welded_mesh *w)
{
    mp_buffer *indices = &pack->sections[SCENEPACK_INDICES];
    scenepack_mesh record = {
        .name = w->input->name,
        .vertex_count = w->run.vertex_count,
        .stride = w->layout.stride,
        .index_offset = (uint32_t)indices->size,
        .index_count = w->run.index_count,
        .index_type = SCENEPACK_UNSIGNED_SHORT,
        .first_attribute = add_attributes(pack, &w->layout),
        .attribute_count = w->layout.attribute_count,
        .first_morph = mp_pack_append(pack, SCENEPACK_MORPHS, NULL, 0, sizeof(scenepack_morph)),
        .morph_count = (uint32_t)w->input->morph_count,
        .joint_count = w->layout.joint_count,
    };
    add_vertices(pack, &record, w);
    mp_buffer_append(indices, w->run.indices, record.index_count * sizeof *w->run.indices);
    mp_buffer_pad(indices, sizeof(uint32_t));
    for (size_t i = 0; i < w->input->morph_count; i++) {
        add_morph(pack, w, &w->input->morphs[i], record.vertex_count);
    }
    mp_pack_append(pack, SCENEPACK_MESHES, &record, 1, sizeof record);
}

static mp_status add_runs(mp_pack *pack, mp_packed_mesh *added, welded_mesh *w)
{
    size_t count = 3 * w->input->source.mesh->triangle_count;
    uint16_t *numbers = mp_allocate_zeroed(w->welder.count, sizeof *numbers);
    w->run.indices = mp_allocate(count, sizeof *w->run.indices);
    w->run.sources = mp_allocate_zeroed(w->welder.count, sizeof *w->run.sources);
    bool has_memory = numbers && w->run.indices && w->run.sources;
    *added = (mp_packed_mesh){0};
    added->first_mesh = mp_pack_append(pack, SCENEPACK_MESHES, NULL, 0, sizeof(scenepack_mesh));
    for (size_t done = 0; has_memory && done < count; done += w->run.index_count) {
        mp_take_run(&w->run, numbers, w->indices + done, count - done);
        add_run(pack, w);
        added->mesh_count++;
        added->vertex_count += w->run.vertex_count;
    }
    free(numbers);
    free(w->run.indices);
    free(w->run.sources);
    return has_memory ? MP_OK : MP_OUT_OF_MEMORY;
}

mp_status mp_pack_add_mesh(mp_pack *pack, mp_packed_mesh *added, const mp_pack_mesh *mesh,
                           mp_error *error)
{
    welded_mesh w = {
        .input = mesh,
        .for_normals = mp_affine_for_normals(&mesh->source.to_file),
        .layout = mp_choose_vertex_layout(&mesh->source),
    };
    if (w.layout.joint_count > UINT16_MAX + 1) {
        return MP_FAIL(error, MP_OUT_OF_RANGE, "it has over 65,536 bones; split the rig");
    }
    w.width = w.layout.stride / sizeof(uint32_t) + (mesh->morph_count ? MORPH_WORDS : 0);
    mp_describe(error, "it has too many triangles; split it");
    uint32_t *corner_rows =
        mp_allocate_zeroed(mesh->source.mesh->corner_count, sizeof *corner_rows);
    mp_status status = corner_rows ? weld(&w, corner_rows, error) : MP_OUT_OF_MEMORY;
    if (status == MP_OK) {
        status = order(&w, corner_rows);
    }
    free(corner_rows);
    if (status == MP_OK) {
        status = add_runs(pack, added, &w);
    }
    free(w.normal_elements);
    free(w.turn_hashes);
    free(w.indices);
    mp_welder_free(&w.welder);
    return status;
}
