#include "scene/pack_records.h"

#include "base/memory.h"
#include "scene/pack_keys.h"

#include <string.h>

enum { FLOAT_SIZE = 4, U8_SIZE = 1, U16_SIZE = 2, U32_SIZE = 4 };

#define NAMED(name, record, member, type)                                                          \
    {name, offsetof(scenepack_##record, member),                                                   \
     sizeof(((scenepack_##record *)0)->member) / type##_SIZE, MP_FIELD_##type}
#define FIELD(record, member, type) NAMED(#member, record, member, type)

static const mp_pack_field header_fields[] = {
    FIELD(header, name, U32),          FIELD(header, axes, U32),
    FIELD(header, active_camera, U32), FIELD(header, sky, U32),
    FIELD(header, world_color, FLOAT), FIELD(header, tolerance, FLOAT),
    FIELD(header, bounds, FLOAT),      {0},
};
static const mp_pack_field node_fields[] = {
    FIELD(node, name, U32),  FIELD(node, parent, U32),  FIELD(node, translation, FLOAT),
    FIELD(node, basis, U32), FIELD(node, content, U32), {0},
};
static const mp_pack_field basis_fields[] = {
    FIELD(basis, rotation, FLOAT),
    FIELD(basis, scale, FLOAT),
    FIELD(basis, shear, FLOAT),
    {0},
};
static const mp_pack_field transform_fields[] = {
    FIELD(transform, translation, FLOAT),
    NAMED("rotation", transform, basis.rotation, FLOAT),
    NAMED("scale", transform, basis.scale, FLOAT),
    NAMED("shear", transform, basis.shear, FLOAT),
    FIELD(transform, visible, FLOAT),
    {0},
};
static const mp_pack_field content_fields[] = {
    FIELD(content, flags, U32),
    FIELD(content, first_part, U32),
    FIELD(content, part_count, U32),
    FIELD(content, light, U32),
    FIELD(content, camera, U32),
    FIELD(content, properties, U32),
    {0},
};
static const mp_pack_field part_fields[] = {
    FIELD(part, mesh, U32),
    FIELD(part, material, U32),
    FIELD(part, skeleton, U32),
    FIELD(part, first_weight, U32),
    {0},
};
static const mp_pack_field material_fields[] = {
    FIELD(material, albedo, FLOAT),
    NAMED("alpha", material, albedo[3], FLOAT),
    FIELD(material, metallic, FLOAT),
    FIELD(material, roughness, FLOAT),
    FIELD(material, emission, FLOAT),
    FIELD(material, emission_intensity, FLOAT),
    FIELD(material, alpha_cutoff, FLOAT),
    FIELD(material, transmission, FLOAT),
    FIELD(material, ior, FLOAT),
    FIELD(material, specular, FLOAT),
    FIELD(material, coat, FLOAT),
    FIELD(material, coat_roughness, FLOAT),
    FIELD(material, sheen, FLOAT),
    FIELD(material, sheen_roughness, FLOAT),
    FIELD(material, specular_tint, FLOAT),
    FIELD(material, sheen_tint, FLOAT),
    FIELD(material, occlusion, FLOAT),
    FIELD(material, uv_offset, FLOAT),
    FIELD(material, uv_rotation, FLOAT),
    FIELD(material, uv_scale, FLOAT),
    FIELD(material, name, U32),
    FIELD(material, blend_mode, U8),
    FIELD(material, filter, U8),
    FIELD(material, wrap, U8),
    FIELD(material, flags, U8),
    FIELD(material, occlusion_wrap, U32),
    FIELD(material, maps, U16),
    {0},
};
static const mp_pack_field texture_fields[] = {
    FIELD(texture, name, U32),
    FIELD(texture, format, U32),
    FIELD(texture, width, U32),
    FIELD(texture, height, U32),
    FIELD(texture, level_count, U32),
    FIELD(texture, face_count, U32),
    {0},
};
static const mp_pack_field light_fields[] = {
    FIELD(light, color, FLOAT),       FIELD(light, energy, FLOAT),
    FIELD(light, range, FLOAT),       FIELD(light, outer_angle, FLOAT),
    FIELD(light, inner_angle, FLOAT), FIELD(light, size, FLOAT),
    FIELD(light, spread, FLOAT),      FIELD(light, type, U32),
    FIELD(light, casts_shadows, U32), {0},
};
static const mp_pack_field camera_fields[] = {
    FIELD(camera, fov, FLOAT),
    FIELD(camera, ortho_height, FLOAT),
    FIELD(camera, aspect, FLOAT),
    FIELD(camera, near_z, FLOAT),
    FIELD(camera, far_z, FLOAT),
    FIELD(camera, projection, U32),
    {0},
};
static const mp_pack_field skeleton_fields[] = {
    FIELD(skeleton, name, U32),
    FIELD(skeleton, first_joint, U32),
    FIELD(skeleton, joint_count, U32),
    {0},
};
static const mp_pack_field joint_fields[] = {
    FIELD(joint, node, U32),
    FIELD(joint, inverse_bind, FLOAT),
    {0},
};
static const mp_pack_field clip_fields[] = {
    FIELD(clip, name, U32),          FIELD(clip, flags, U32),
    FIELD(clip, duration, FLOAT),    FIELD(clip, frame_rate, FLOAT),
    FIELD(clip, first_frame, FLOAT), FIELD(clip, first_track, U32),
    FIELD(clip, track_count, U32),   {0},
};
static const mp_pack_field weight_fields[] = {{"value", 0, 1, MP_FIELD_FLOAT}, {0}};

static const mp_pack_record records[] = {
    {"header", sizeof(scenepack_header), -1, -1, header_fields},
    {"node", sizeof(scenepack_node), SCENEPACK_NODES, -1, node_fields},
    {"basis", sizeof(scenepack_basis), SCENEPACK_BASES, -1, basis_fields},
    {"transform", sizeof(scenepack_transform), -1, SCENEPACK_TARGET_NODE, transform_fields},
    {"content", sizeof(scenepack_content), SCENEPACK_CONTENTS, -1, content_fields},
    {"part", sizeof(scenepack_part), SCENEPACK_PARTS, -1, part_fields},
    {"material", sizeof(scenepack_material), SCENEPACK_MATERIALS, SCENEPACK_TARGET_MATERIAL,
     material_fields},
    {"texture", sizeof(scenepack_texture), -1, -1, texture_fields},
    {"light", sizeof(scenepack_light), SCENEPACK_LIGHTS, SCENEPACK_TARGET_LIGHT, light_fields},
    {"camera", sizeof(scenepack_camera), SCENEPACK_CAMERAS, SCENEPACK_TARGET_CAMERA, camera_fields},
    {"skeleton", sizeof(scenepack_skeleton), SCENEPACK_SKELETONS, -1, skeleton_fields},
    {"joint", sizeof(scenepack_joint), SCENEPACK_JOINTS, -1, joint_fields},
    {"clip", sizeof(scenepack_clip), SCENEPACK_CLIPS, -1, clip_fields},
    {"weight", sizeof(float), SCENEPACK_WEIGHTS, SCENEPACK_TARGET_WEIGHT, weight_fields},
};

const mp_pack_record *mp_pack_find_record(const char *name)
{
    for (size_t i = 0; i < MP_COUNT_OF(records); i++) {
        if (strcmp(records[i].name, name) == 0) {
            return &records[i];
        }
    }
    return NULL;
}

const mp_pack_field *mp_pack_find_field(const mp_pack_record *record, const char *name)
{
    const mp_pack_field *field = record->fields;
    while (field->name && strcmp(field->name, name) != 0) {
        field++;
    }
    return field->name ? field : NULL;
}

void mp_pack_set_field(mp_any_record *record, const mp_pack_field *field, size_t index,
                       double value)
{
    char *at = (char *)record + field->offset;
    if (field->type == MP_FIELD_FLOAT) {
        float number = mp_key_float(value);
        memcpy(at + index * sizeof number, &number, sizeof number);
        return;
    }
    size_t size = field->type == MP_FIELD_U8    ? U8_SIZE
                  : field->type == MP_FIELD_U16 ? U16_SIZE
                                                : U32_SIZE;
    uint32_t number = (uint32_t)fmin(fmax(value, 0), UINT32_MAX >> (32 - 8 * size));
    memcpy(at + index * size, &number, size); /* its low bytes, on a little-endian machine */
}
