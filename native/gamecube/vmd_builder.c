#include "gamecube/vmd_builder.h"

typedef struct {
    uint32_t node, material, mesh;
} draw;

typedef struct {
    size_t record_size;
    float bounds[6];
} mesh_entry;

typedef struct {
    mp_bounds bounds;
    double stretch;
} shape_box;

/* All that the bytes of a part's mesh depend on. It has no padding. */
typedef struct {
    double matrix[3][4], texels[MP_GX_UV_SETS];
    uint32_t source, slot, rig, type, fraction, normals, color_sets, unused;
} part_key;

enum { KEY_WORDS = sizeof(part_key) / 4 };

static const void *items(const mp_buffer *array)
{
    return array->data;
}

void mp_vmd_builder_free(mp_vmd_builder *b)
{
    mp_buffer *buffers[] = {&b->nodes,   &b->draws, &b->meshes,      &b->boxes,
                            &b->records, &b->data,  &b->part_meshes, &b->bone_nodes};
    for (size_t i = 0; i < MP_COUNT_OF(buffers); i++) {
        mp_buffer_free(buffers[i]);
    }
    for (size_t at = 0; at < b->clips.size; at += sizeof(mp_vmd_named_clip)) {
        void *block;
        memcpy((void *)&block, b->clips.data + at + offsetof(mp_vmd_named_clip, name.data),
               sizeof block);
        free(block);
    }
    mp_buffer_free(&b->clips);
    mp_vmd_free_values(&b->values);
    mp_welder_free(&b->envelopes);
    mp_welder_free(&b->part_keys);
}

size_t mp_vmd_node_count(const mp_vmd_builder *builder)
{
    return builder->nodes.size / sizeof(mp_vmd_node);
}

size_t mp_vmd_draw_count(const mp_vmd_builder *builder)
{
    return builder->draws.size / sizeof(draw);
}

size_t mp_vmd_mesh_count(const mp_vmd_builder *builder)
{
    return builder->meshes.size / sizeof(mesh_entry);
}

mp_status mp_vmd_check_count(const char *kind, size_t count, mp_error *error)
{
    if (count > MP_VMD_MAX_ITEMS) {
        return MP_FAIL(error, MP_OUT_OF_RANGE,
                       "The model has %zu %s, and a file holds %d; join some objects, or export it "
                       "in parts",
                       count, kind, MP_VMD_MAX_ITEMS);
    }
    return MP_OK;
}

static mp_status append(mp_buffer *array, const void *item, size_t size)
{
    mp_buffer_append(array, item, size);
    return mp_buffer_status(array);
}

mp_status mp_vmd_add_node(mp_vmd_builder *builder, const mp_vmd_node *node)
{
    if (node->parent >= (int64_t)mp_vmd_node_count(builder)) {
        return MP_BAD_INDEX;
    }
    return append(&builder->nodes, node, sizeof *node);
}

/* ---- Shapes ---- */

/* Tells whether two maps differ only by rounding. */
static bool is_nearly(const mp_affine *map, const mp_affine *exact)
{
    double scale = 0;
    double difference = 0;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            scale = fmax(scale, fabs(exact->m[row][column]));
            difference = fmax(difference, fabs(map->m[row][column] - exact->m[row][column]));
        }
    }
    return difference < 2e-6 * scale;
}

/* Checks a whole mesh's UVs, so that the error suggests a fraction that fits all its parts. */
static bool stated_uvs_fit(mp_vmd_builder *b, const mp_mesh *mesh)
{
    const mp_gx_config *config = &b->options.config;
    for (size_t set = 0; set < mesh->uv_set_count; set++) {
        mp_gx_uv_choice choice;
        if (config->is_stated[MP_GX_TEXCOORD0 - MP_GX_POSITION + set] &&
            !mp_gx_uv_format(&choice, &b->misfit, config, mesh, set, 0)) {
            return false;
        }
    }
    return true;
}

/* Moves the shape to a new child of its node. */
static mp_status add_center(mp_vmd_builder *b, mp_vec3 offset)
{
    mp_vmd_node node = {.parent = (int32_t)b->shape.node, .transform = {[6] = 1, 1, 1, 1}};
    mp_vec3_store(node.transform, offset);
    b->shape.node = (uint32_t)mp_vmd_node_count(b);
    b->shape.to_node.m[0][3] -= offset.x;
    b->shape.to_node.m[1][3] -= offset.y;
    b->shape.to_node.m[2][3] -= offset.z;
    return mp_vmd_add_node(b, &node);
}

mp_status mp_vmd_begin_shape(mp_vmd_builder *b, mp_vec3 *offset, const mp_mesh *mesh,
                             const mp_vmd_shape *shape)
{
    if (shape->node >= mp_vmd_node_count(b)) {
        return MP_BAD_INDEX;
    }
    b->shape = *shape;
    if (shape->bone_nodes) {
        b->bone_nodes.size = 0;
        mp_buffer_append(&b->bone_nodes, shape->bone_nodes, shape->bone_count * sizeof(int32_t));
        b->shape.bone_nodes = items(&b->bone_nodes);
    } else if (is_nearly(&shape->to_node, &b->options.to_file)) {
        b->shape.to_node = b->options.to_file; /* no shear or mirror goes into the vertices */
    }
    shape_box box = {mp_mesh_bounds(mesh, &shape->to_world), shape->stretch};
    if (append(&b->boxes, &box, sizeof box) != MP_OK || b->bone_nodes.out_of_memory) {
        return MP_OUT_OF_MEMORY;
    }
    if (!stated_uvs_fit(b, mesh)) {
        return MP_OUT_OF_RANGE;
    }
    const mp_gx_config *config = &b->options.config;
    mp_bounds bounds = mp_mesh_bounds(mesh, &b->shape.to_node);
    if (!shape->bone_nodes && mp_gx_centered_format(&b->position, offset, config, bounds)) {
        return add_center(b, *offset);
    }
    return mp_gx_position_format(&b->position, &b->misfit, config, bounds) ? MP_OK
                                                                           : MP_OUT_OF_RANGE;
}

void mp_vmd_bounds(float bounds[6], const mp_vmd_builder *builder)
{
    const shape_box *boxes = items(&builder->boxes);
    mp_bounds all = mp_bounds_empty();
    for (size_t i = 0; i < builder->boxes.size / sizeof *boxes; i++) {
        double margin = builder->worst_errors[0] * boxes[i].stretch;
        mp_vec3 margins = {margin, margin, margin};
        all = mp_bounds_with(all, mp_vec3_subtract(boxes[i].bounds.low, margins));
        all = mp_bounds_with(all, mp_vec3_add(boxes[i].bounds.high, margins));
    }
    const double ends[] = {all.low.x, all.low.y, all.low.z, all.high.x, all.high.y, all.high.z};
    for (size_t i = 0; i < MP_COUNT_OF(ends); i++) {
        bounds[i] = (float)fmax(-3e38, fmin(ends[i], 3e38));
    }
}

/* ---- Parts ---- */

/* Gives the mesh `count` sets. Those that it lacks become `filler`, a value for each face. */
static void set_layers(mp_attribute *sets, size_t *own_count, size_t count, const float *filler)
{
    for (size_t set = *own_count; set < count; set++) {
        sets[set] = (mp_attribute){filler, MP_PER_FACE};
    }
    *own_count = count;
}

/* Leaves the mesh with the UV and colour sets to write. The caller frees *fillers. */
static mp_status choose_layers(mp_mesh *mesh, float **fillers, mp_vmd_part_result *result,
                               const mp_vmd_needs *needs, bool extra_layers)
{
    size_t uv_sets = extra_layers ? mesh->uv_set_count : 0;
    for (size_t set = uv_sets; set < MP_GX_UV_SETS; set++) {
        uv_sets = needs->texels[set] > 0 ? set + 1 : uv_sets;
    }
    size_t colors = needs->color_sets;
    colors = extra_layers && mesh->color_set_count > colors ? mesh->color_set_count : colors;
    colors = colors < MP_GX_COLOR_SETS ? colors : MP_GX_COLOR_SETS;
    result->lacks_uvs = uv_sets > mesh->uv_set_count;

    float *white = NULL;
    if (result->lacks_uvs || colors > mesh->color_set_count) {
        *fillers = mp_allocate_zeroed(mesh->face_count, (2 + 4) * sizeof **fillers);
        if (!*fillers) {
            return MP_OUT_OF_MEMORY;
        }
        white = *fillers + 2 * mesh->face_count;
        for (size_t i = 0; i < 4 * mesh->face_count; i++) {
            white[i] = 1;
        }
    }
    set_layers(mesh->uv_sets, &mesh->uv_set_count, uv_sets, *fillers);
    set_layers(mesh->color_sets, &mesh->color_set_count, colors, white);
    return MP_OK;
}

static mp_status choose_formats(mp_vmd_builder *b, mp_vmd_part_result *result, const mp_mesh *mesh,
                                const mp_vmd_needs *needs)
{
    const mp_gx_config *config = &b->options.config;
    mp_gx_vertex_format *next = result->formats;
    *next++ = b->position;
    if (needs->normals) {
        *next++ = mp_gx_fixed_format(config, MP_GX_NORMAL);
    }
    for (size_t set = 0; set < mesh->color_set_count; set++) {
        *next++ = mp_gx_fixed_format(config, MP_GX_COLOR0 + (int)set);
    }
    for (size_t set = 0; set < mesh->uv_set_count; set++) {
        mp_gx_uv_choice *choice = result->uvs + set;
        if (!mp_gx_uv_format(choice, &b->misfit, config, mesh, set, needs->texels[set])) {
            return MP_OUT_OF_RANGE;
        }
        result->has_far_uvs |= choice->reach * needs->texels[set] >= (double)MP_GX_FARTHEST_TEXEL;
        *next++ = choice->format;
    }
    result->format_count = (size_t)(next - result->formats);
    return MP_OK;
}

/* Adds the mesh's envelopes to the model's, and gives each vertex the number of its own. */
static mp_status bind_vertices(mp_vmd_builder *b, uint16_t *numbers, const mp_mesh *mesh,
                               mp_error *error)
{
    const mp_vmd_shape *shape = &b->shape;
    mp_vmd_binding binding = {shape->bone_nodes, shape->bone_count, shape->armature_node,
                              b->options.weight_steps};
    mp_status status = mp_vmd_envelopes(&b->envelopes, numbers, mesh, &binding);
    if (status == MP_OK && b->envelopes.count > MP_VMD_MAX_ITEMS) {
        return MP_FAIL(error, MP_OUT_OF_RANGE,
                       "brings the model to %zu different sets of weights, and a file holds %d; "
                       "use fewer weight_steps, such as 20 or 10",
                       b->envelopes.count, MP_VMD_MAX_ITEMS);
    }
    return status;
}

static mp_status keep_mesh(mp_vmd_builder *b, const mp_vmd_mesh *mesh, const mp_vmd_mesh_job *job)
{
    b->triangles += mesh->triangles;
    b->primitives += mesh->primitives;
    b->lists.vertices_sent += mesh->lists.vertices_sent;
    b->lists.batches += mesh->lists.batches;
    b->lists.matrix_loads += mesh->lists.matrix_loads;
    for (size_t i = 0; i < job->format_count; i++) {
        int place = job->formats[i].attribute - MP_GX_POSITION;
        b->has_attribute[place] = true;
        b->worst_errors[place] = fmax(b->worst_errors[place], mesh->worst_errors[i]);
    }
    mesh_entry entry = {.record_size = mesh->record.size};
    memcpy(entry.bounds, mesh->low, sizeof mesh->low);
    memcpy(entry.bounds + 3, mesh->high, sizeof mesh->high);
    mp_buffer_append(&b->records, mesh->record.data, mesh->record.size);
    mp_buffer_append(&b->data, mesh->data.data, mesh->data.size);
    if (b->records.out_of_memory || b->data.out_of_memory) {
        return MP_OUT_OF_MEMORY;
    }
    return append(&b->meshes, &entry, sizeof entry);
}

/* Encodes the faces, and keeps them as the next mesh if any triangle is left. */
static mp_status add_mesh(mp_vmd_builder *b, mp_vmd_part_result *result, mp_mesh faces,
                          const mp_vmd_needs *needs, mp_error *error)
{
    float *fillers = NULL;
    uint16_t *envelopes = NULL;
    mp_status status = choose_layers(&faces, &fillers, result, needs, b->options.extra_layers);
    if (status == MP_OK) {
        status = choose_formats(b, result, &faces, needs);
    }
    if (status == MP_OK && b->shape.bone_nodes) {
        envelopes = mp_allocate(faces.vertex_count, sizeof *envelopes);
        status = envelopes ? bind_vertices(b, envelopes, &faces, error) : MP_OUT_OF_MEMORY;
    }
    mp_vmd_mesh mesh = {0};
    mp_vmd_mesh_job job = {.mesh = &faces,
                           .to_file = b->shape.to_node,
                           .format_count = result->format_count,
                           .envelopes = envelopes,
                           .data_offset = b->data.size};
    memcpy(job.formats, result->formats, sizeof job.formats);
    if (status == MP_OK) {
        status = mp_vmd_encode_mesh(&mesh, &job);
    }
    result->lost_triangles = faces.triangle_count - mesh.triangles;
    result->is_new = mesh.triangles > 0;
    if (status == MP_OK && result->is_new) {
        status = keep_mesh(b, &mesh, &job);
    }
    mp_buffer_free(&mesh.record);
    mp_buffer_free(&mesh.data);
    free(envelopes);
    free(fillers);
    return status;
}

/* Returns the number of the part's key, which is a new one unless an equal part came before. */
static size_t number_part(mp_vmd_builder *b, uint32_t slot, const mp_vmd_needs *needs)
{
    const mp_vmd_shape *shape = &b->shape;
    part_key key = {.source = shape->source,
                    .slot = slot,
                    .rig = shape->bone_nodes ? shape->armature_node : UINT32_MAX,
                    .type = (uint32_t)b->position.type,
                    .fraction = (uint32_t)b->position.fraction,
                    .normals = needs->normals,
                    .color_sets = needs->color_sets};
    memcpy(key.texels, needs->texels, sizeof key.texels);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            key.matrix[row][column] = rint(shape->to_node.m[row][column] * 1e9) + 0.0;
        }
    }
    uint32_t words[KEY_WORDS];
    memcpy(words, &key, sizeof key);
    return mp_weld(&b->part_keys, words, KEY_WORDS);
}

mp_status mp_vmd_add_part(mp_vmd_builder *b, mp_vmd_part_result *result, const mp_mesh *faces,
                          uint32_t slot, uint32_t material, const mp_vmd_needs *needs,
                          mp_error *error)
{
    *result = (mp_vmd_part_result){0};
    mp_describe(error, "cannot be encoded");
    if (!b->boxes.size) {
        return MP_BAD_INDEX;
    }
    size_t part = number_part(b, slot, needs);
    mp_status status = mp_welder_status(&b->part_keys);
    if (status == MP_OK && part >= b->part_meshes.size / sizeof(int64_t)) {
        status = add_mesh(b, result, *faces, needs, error);
        int64_t added = result->is_new ? (int64_t)mp_vmd_mesh_count(b) - 1 : -1;
        mp_status stored = append(&b->part_meshes, &added, sizeof added);
        status = status == MP_OK ? stored : status;
    }
    if (status != MP_OK) {
        return status;
    }
    int64_t mesh = ((const int64_t *)items(&b->part_meshes))[part];
    result->is_drawn = mesh >= 0;
    draw pair = {b->shape.node, material, (uint32_t)mesh};
    return result->is_drawn ? append(&b->draws, &pair, sizeof pair) : MP_OK;
}

/* ---- The file ---- */

/* The builder's arrays in the form that mp_vmd_write takes. */
typedef struct {
    uint16_t *node_fields, *draws;
    float *transforms, *mesh_bounds;
    mp_text *mesh_records;
} tables;

/* Fills in the nodes, and the draws in the order of their nodes. */
static void list_nodes(const tables *t, const mp_vmd_builder *b)
{
    const mp_vmd_node *nodes = items(&b->nodes);
    const draw *draws = items(&b->draws);
    for (size_t i = 0; i < mp_vmd_draw_count(b); i++) {
        t->node_fields[MP_VMD_NODE_FIELDS * draws[i].node + MP_VMD_DRAW_COUNT]++;
    }
    uint16_t first_draw = 0;
    for (size_t i = 0; i < mp_vmd_node_count(b); i++) {
        uint16_t *fields = t->node_fields + MP_VMD_NODE_FIELDS * i;
        fields[MP_VMD_PARENT] = nodes[i].parent < 0 ? MP_VMD_NONE : (uint16_t)nodes[i].parent;
        fields[MP_VMD_MATRIX_TYPE] = nodes[i].billboard;
        fields[MP_VMD_FLAGS] = nodes[i].is_bone;
        fields[MP_VMD_FIRST_DRAW] = first_draw;
        first_draw = (uint16_t)(first_draw + fields[MP_VMD_DRAW_COUNT]);
        fields[MP_VMD_DRAW_COUNT] = 0; /* counted again as they are placed */
        memcpy(t->transforms + MP_VMD_TRANSFORM * i, nodes[i].transform, sizeof nodes[i].transform);
    }
    for (size_t i = 0; i < mp_vmd_draw_count(b); i++) {
        uint16_t *fields = t->node_fields + MP_VMD_NODE_FIELDS * (size_t)draws[i].node;
        size_t place = (size_t)fields[MP_VMD_FIRST_DRAW] + fields[MP_VMD_DRAW_COUNT]++;
        t->draws[2 * place] = (uint16_t)draws[i].material;
        t->draws[2 * place + 1] = (uint16_t)draws[i].mesh;
    }
}

static void list_meshes(const tables *t, const mp_vmd_builder *b)
{
    const mesh_entry *meshes = items(&b->meshes);
    const char *record = b->records.data;
    for (size_t i = 0; i < mp_vmd_mesh_count(b); i++) {
        t->mesh_records[i] = (mp_text){record, meshes[i].record_size};
        record += meshes[i].record_size;
        memcpy(t->mesh_bounds + 6 * i, meshes[i].bounds, sizeof meshes[i].bounds);
    }
}

static mp_status check_counts(const mp_vmd_model *model, mp_error *error)
{
    const char *const kinds[] = {"nodes", "draws", "meshes", "materials", "textures", "clips"};
    const size_t counts[] = {model->node_count,     model->draw_count,    model->mesh_count,
                             model->material_count, model->texture_count, model->clip_count};
    mp_status status = MP_OK;
    for (size_t i = 0; status == MP_OK && i < MP_COUNT_OF(kinds); i++) {
        status = mp_vmd_check_count(kinds[i], counts[i], error);
    }
    return status;
}

mp_status mp_vmd_finish(mp_buffer *out, const mp_vmd_builder *builder, mp_vmd_model model,
                        mp_error *error)
{
    model.node_count = mp_vmd_node_count(builder);
    model.draw_count = mp_vmd_draw_count(builder);
    model.mesh_count = mp_vmd_mesh_count(builder);
    model.clips = items(&builder->clips);
    model.clip_count = builder->clips.size / sizeof *model.clips;
    mp_buffer values = {0};
    mp_status status = check_counts(&model, error);
    if (status == MP_OK) {
        status = mp_vmd_write_values(&values, &builder->values, model.clip_count, error);
    }
    model.values = (mp_text){values.data, values.size};
    if (status != MP_OK) {
        mp_buffer_free(&values);
        return status;
    }
    tables t = {
        .node_fields = mp_allocate_zeroed(model.node_count, MP_VMD_NODE_FIELDS * sizeof(uint16_t)),
        .draws = mp_allocate(model.draw_count, 2 * sizeof(uint16_t)),
        .transforms = mp_allocate(model.node_count, MP_VMD_TRANSFORM * sizeof(float)),
        .mesh_bounds = mp_allocate(model.mesh_count, 6 * sizeof(float)),
        .mesh_records = mp_allocate(model.mesh_count, sizeof(mp_text)),
    };
    status = MP_OUT_OF_MEMORY;
    if (t.node_fields && t.draws && t.transforms && t.mesh_bounds && t.mesh_records) {
        list_nodes(&t, builder);
        list_meshes(&t, builder);
        mp_vmd_bounds(model.bounds, builder);
        model.node_fields = t.node_fields;
        model.draws = t.draws;
        model.transforms = t.transforms;
        model.mesh_bounds = t.mesh_bounds;
        model.mesh_records = t.mesh_records;
        model.mesh_data = (mp_text){builder->data.data, builder->data.size};
        model.envelopes = (mp_text){(const char *)builder->envelopes.rows,
                                    builder->envelopes.count * MP_VMD_ENVELOPE_SIZE};
        status = mp_vmd_write(out, &model, error);
    }
    mp_buffer_free(&values);
    free(t.node_fields);
    free(t.draws);
    free(t.transforms);
    free(t.mesh_bounds);
    free(t.mesh_records);
    return status;
}
