#include "scene/pack_vertex.h"

static void add_attribute(mp_vertex_layout *layout, size_t semantic, unsigned components,
                          unsigned type)
{
    layout->attributes[layout->attribute_count++] = (scenepack_attribute){
        .semantic = (uint8_t)semantic,
        .components = (uint8_t)components,
        .type = (uint16_t)type,
        .normalized = type != SCENEPACK_FLOAT && semantic != SCENEPACK_JOINT_INDICES,
        .offset = (uint16_t)layout->stride,
    };
    unsigned size = type == SCENEPACK_FLOAT ? 4 : type == SCENEPACK_UNSIGNED_SHORT ? 2 : 1;
    layout->stride += components * size;
}

static bool has_plain_colors(const mp_mesh *mesh)
{
    const mp_attribute *colors = &mesh->color_sets[0];
    bool are_plain = true;
    for (size_t i = 0; i < 4 * mp_mesh_domain_size(mesh, colors->domain); i++) {
        are_plain &= colors->values[i] >= 0 && colors->values[i] <= 1;
    }
    return are_plain;
}

static uint32_t joint_of(const mp_scene_mesh *input, size_t influence)
{
    const mp_mesh *mesh = input->mesh;
    return mesh->weights[influence] > 0 ? (uint32_t)mesh->bones[influence] + input->first_bone_id
                                        : 0;
}

mp_vertex_layout mp_choose_vertex_layout(const mp_scene_mesh *input)
{
    const mp_mesh *mesh = input->mesh;
    mp_vertex_layout layout = {0};
    add_attribute(&layout, SCENEPACK_POSITION, 3, SCENEPACK_FLOAT);
    add_attribute(&layout, SCENEPACK_NORMAL, 4, SCENEPACK_INT_2_10_10_10_REV);
    if (mesh->uv_set_count) {
        add_attribute(&layout, SCENEPACK_TANGENT, 4, SCENEPACK_INT_2_10_10_10_REV);
    }
    if (mesh->color_set_count) {
        unsigned type = has_plain_colors(mesh) ? SCENEPACK_UNSIGNED_SHORT : SCENEPACK_FLOAT;
        add_attribute(&layout, SCENEPACK_COLOR, 4, type);
    }
    if (mesh->weights) {
        for (size_t i = 0; i < MP_INFLUENCES * mesh->vertex_count; i++) {
            uint32_t joint = joint_of(input, i);
            layout.joint_count = joint < layout.joint_count ? layout.joint_count : joint + 1;
        }
        bool fits_bytes = layout.joint_count <= UINT8_MAX + 1;
        add_attribute(&layout, SCENEPACK_JOINT_INDICES, 4,
                      fits_bytes ? SCENEPACK_UNSIGNED_BYTE : SCENEPACK_UNSIGNED_SHORT);
        add_attribute(&layout, SCENEPACK_JOINT_WEIGHTS, 4, SCENEPACK_UNSIGNED_SHORT);
    }
    for (size_t set = 0; set < mesh->uv_set_count; set++) {
        add_attribute(&layout, SCENEPACK_UV + set, 2, SCENEPACK_FLOAT);
    }
    return layout;
}

/* Packs a unit vector, given as the words of floats, into 10 bits for each component. */
static uint32_t pack_direction(const uint32_t *row, bool is_w_negative)
{
    uint32_t word = (is_w_negative ? 3U : 1U) << 30;
    for (int i = 0; i < 3; i++) {
        int rounded = (int)(mp_float_from_word(row[i]) * 511 + 512.5F) - 512;
        word |= ((uint32_t)rounded & 1023) << 10 * i;
    }
    return word;
}

static void pack_shorts(uint32_t *words, const uint32_t *values)
{
    words[0] = values[0] | values[1] << 16;
    words[1] = values[2] | values[3] << 16;
}

static uint32_t unit_short(float value)
{
    return (uint32_t)(fminf(fmaxf(value, 0), 1) * UINT16_MAX + 0.5F);
}

static void write_color(uint32_t *words, const float *color, unsigned type)
{
    if (type == SCENEPACK_FLOAT) {
        mp_row_from_floats(words, color, 4);
        return;
    }
    pack_shorts(words, (uint32_t[]){unit_short(color[0]), unit_short(color[1]),
                                    unit_short(color[2]), unit_short(color[3])});
}

static void write_joints(uint32_t *words, const mp_scene_mesh *input, size_t vertex, unsigned type)
{
    uint32_t joints[MP_INFLUENCES];
    for (size_t i = 0; i < MP_INFLUENCES; i++) {
        joints[i] = joint_of(input, MP_INFLUENCES * vertex + i);
    }
    if (type == SCENEPACK_UNSIGNED_SHORT) {
        pack_shorts(words, joints);
    } else {
        words[0] = joints[0] | joints[1] << 8 | joints[2] << 16 | joints[3] << 24;
    }
}

/* The largest weight takes what the others leave, so they sum to exactly 1. That also binds an
 * unweighted vertex to joint 0. */
static void write_weights(uint32_t *words, const float *weights)
{
    uint32_t shorts[MP_INFLUENCES] = {UINT16_MAX};
    for (size_t i = 1; i < MP_INFLUENCES; i++) {
        shorts[i] = unit_short(weights[i]);
        shorts[0] -= shorts[i];
    }
    pack_shorts(words, shorts);
}

static const float *value_at(const mp_mesh *mesh, const mp_attribute *attribute, size_t width,
                             size_t face, size_t corner)
{
    return attribute->values + width * mp_mesh_element(mesh, attribute->domain, face, corner);
}

static const uint32_t *row_at(const mp_mesh *mesh, const mp_pool *pool, size_t width, size_t face,
                              size_t corner)
{
    return pool->rows + width * mp_pool_number(pool, mesh, face, corner);
}

void mp_write_vertex(uint32_t *words, const mp_vertex_layout *layout, const mp_scene_mesh *input,
                     const mp_scene_index *index, size_t face, size_t corner)
{
    const mp_mesh *mesh = input->mesh;
    size_t vertex = (size_t)mesh->corner_vertices[corner];
    for (size_t i = 0; i < layout->attribute_count; i++) {
        scenepack_attribute attribute = layout->attributes[i];
        uint32_t *out = words + attribute.offset / 4;
        switch (attribute.semantic) {
        case SCENEPACK_POSITION:
            mp_row_from_vec3(
                out, mp_affine_point(&input->to_file, mp_mesh_corner_position(mesh, corner)));
            break;
        case SCENEPACK_NORMAL:
            *out = pack_direction(row_at(mesh, &index->normals, 3, face, corner), false);
            break;
        case SCENEPACK_TANGENT: {
            const uint32_t *tangent = row_at(mesh, &index->tangents, 4, face, corner);
            *out = pack_direction(tangent, mp_float_from_word(tangent[3]) < 0);
            break;
        }
        case SCENEPACK_COLOR:
            write_color(out, value_at(mesh, &mesh->color_sets[0], 4, face, corner), attribute.type);
            break;
        case SCENEPACK_JOINT_INDICES:
            write_joints(out, input, vertex, attribute.type);
            break;
        case SCENEPACK_JOINT_WEIGHTS:
            write_weights(out, mesh->weights + MP_INFLUENCES * vertex);
            break;
        case SCENEPACK_UV:
            memcpy(out, row_at(mesh, &index->uvs, 2, face, corner), 2 * sizeof *out);
            break;
        default: {
            const mp_attribute *uvs = &mesh->uv_sets[attribute.semantic - SCENEPACK_UV];
            mp_row_from_floats(out, value_at(mesh, uvs, 2, face, corner), 2);
        }
        }
    }
}
