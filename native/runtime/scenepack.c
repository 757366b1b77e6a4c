/* See scenepack.h.
 *
 * SPDX-License-Identifier: MIT
 * Copyright (c) the Meshport contributors */
#include "scenepack.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* ---- What is known of each kind of record ---- */

#define NAMED(type) {sizeof(type), offsetof(type, name)}
#define UNNAMED(type) {sizeof(type), SCENEPACK_NONE}

static const struct {
    uint32_t size, name_offset;
} RECORDS[SCENEPACK_SECTION_KINDS] = {
    UNNAMED(char),
    NAMED(scenepack_node),
    UNNAMED(scenepack_basis),
    UNNAMED(scenepack_content),
    UNNAMED(scenepack_part),
    NAMED(scenepack_mesh),
    UNNAMED(scenepack_attribute),
    UNNAMED(uint8_t),
    UNNAMED(uint8_t),
    NAMED(scenepack_morph),
    UNNAMED(scenepack_delta),
    UNNAMED(float),
    NAMED(scenepack_material),
    NAMED(scenepack_texture),
    UNNAMED(uint8_t),
    UNNAMED(scenepack_light),
    UNNAMED(scenepack_camera),
    NAMED(scenepack_skeleton),
    UNNAMED(scenepack_joint),
    NAMED(scenepack_clip),
    UNNAMED(scenepack_track),
    UNNAMED(scenepack_timeline),
    UNNAMED(float),
    UNNAMED(float),
    UNNAMED(int16_t),
};

/* For each target of a track: its section, and how many floats its records start with. */
static const struct {
    uint32_t section, floats;
} TARGETS[SCENEPACK_TARGET_KINDS] = {
    {SCENEPACK_NODES, sizeof(scenepack_transform) / sizeof(float)},
    {SCENEPACK_WEIGHTS, 1},
    {SCENEPACK_MATERIALS, offsetof(scenepack_material, name) / sizeof(float)},
    {SCENEPACK_LIGHTS, offsetof(scenepack_light, type) / sizeof(float)},
    {SCENEPACK_CAMERAS, offsetof(scenepack_camera, projection) / sizeof(float)},
};

/* The first record of a section, or the start of the file if it has none. */
static const void *find_section(const scenepack_header *header, uint32_t kind)
{
    const scenepack_section *sections = (const scenepack_section *)(header + 1);
    for (uint32_t i = 0; i < header->section_count && sections[i].kind <= kind; i++) {
        if (sections[i].kind == kind) {
            return (const uint8_t *)header + sections[i].offset;
        }
    }
    return header;
}

static const void *record_at(const void *records, uint32_t kind, uint32_t index)
{
    return (const uint8_t *)records + (size_t)index * RECORDS[kind].size;
}

static uint32_t name_of(const void *record, uint32_t kind)
{
    return ((const uint32_t *)record)[RECORDS[kind].name_offset / sizeof(uint32_t)];
}

/* In bytes, or 0 for an attribute that cannot be. */
static uint32_t attribute_size(const scenepack_attribute *attribute)
{
    uint32_t components = attribute->components <= 4 ? attribute->components : 0;
    switch (attribute->type) {
    case SCENEPACK_BYTE:
    case SCENEPACK_UNSIGNED_BYTE:
        return components;
    case SCENEPACK_SHORT:
    case SCENEPACK_UNSIGNED_SHORT:
        return 2 * components;
    case SCENEPACK_FLOAT:
        return 4 * components;
    case SCENEPACK_INT_2_10_10_10_REV:
        return components == 4 ? 4 : 0;
    default:
        return 0;
    }
}

static const scenepack_attribute *find_attribute(const scenepack *pack, const scenepack_mesh *mesh,
                                                 unsigned semantic)
{
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        if (pack->attributes[mesh->first_attribute + i].semantic == semantic) {
            return &pack->attributes[mesh->first_attribute + i];
        }
    }
    return NULL;
}

static uint32_t level_length(uint32_t length, uint32_t level)
{
    return length >> level ? length >> level : 1;
}

/* The bytes of one face's first levels. */
static uint64_t levels_size(const scenepack_texture *texture, uint32_t level_count)
{
    uint64_t blocks = 0;
    for (uint32_t level = 0; level < level_count; level++) {
        uint64_t across = (level_length(texture->width, level) + 3) / 4;
        blocks += across * ((level_length(texture->height, level) + 3) / 4);
    }
    return blocks * (texture->format == SCENEPACK_BC4 ? 8 : 16);
}

static uint64_t pose_size(const scenepack *pack)
{
    const uint32_t *counts = pack->counts;
    uint64_t size = (uint64_t)counts[SCENEPACK_NODES] *
                        (sizeof(scenepack_matrix) + sizeof(scenepack_transform)) +
                    (uint64_t)counts[SCENEPACK_JOINTS] * sizeof(scenepack_matrix) +
                    (uint64_t)counts[SCENEPACK_WEIGHTS] * sizeof(float) +
                    (uint64_t)counts[SCENEPACK_MATERIALS] * sizeof(scenepack_material) +
                    (uint64_t)counts[SCENEPACK_LIGHTS] * sizeof(scenepack_light) +
                    (uint64_t)counts[SCENEPACK_CAMERAS] * sizeof(scenepack_camera);
    return (size / SCENEPACK_ALIGNMENT + 1) * SCENEPACK_ALIGNMENT;
}

/* ---- Checking. Each check returns the rule that a record breaks, or NULL. ---- */

static const char NOT_FINITE[] = "a number is not finite";

static bool are_finite(const void *floats, size_t count)
{
    const uint32_t exponent = 0x7F800000; /* Tested by its bits, which fast-math options respect. */
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, (const uint8_t *)floats + i * sizeof bits, sizeof bits);
        finite &= (bits & exponent) != exponent;
    }
    return finite;
}

static bool has(const scenepack *pack, uint32_t kind, uint32_t index)
{
    return index < pack->counts[kind];
}

static bool has_or_none(const scenepack *pack, uint32_t kind, uint32_t index)
{
    return index == SCENEPACK_NONE || has(pack, kind, index);
}

static bool has_range(const scenepack *pack, uint32_t kind, uint32_t first, uint64_t count)
{
    return first <= pack->counts[kind] && count <= pack->counts[kind] - first;
}

typedef struct {
    const scenepack *pack;
    uint32_t claimed[SCENEPACK_SECTION_KINDS]; /* where the last claimed range ends */
} checker;

/* Takes a range that must lie after the last one, so that nothing is scanned twice. */
static bool claim(checker *check, uint32_t kind, uint32_t first, uint64_t count)
{
    if (!has_range(check->pack, kind, first, count) || (count && first < check->claimed[kind])) {
        return false;
    }
    if (count) {
        check->claimed[kind] = first + (uint32_t)count;
    }
    return true;
}

static const char *check_node(const scenepack *pack, uint32_t index)
{
    const scenepack_node *node = &pack->nodes[index];
    if (node->parent != SCENEPACK_NONE && node->parent >= index) {
        return "a node's parent does not come before it";
    }
    if (!has(pack, SCENEPACK_BASES, node->basis) || !has(pack, SCENEPACK_CONTENTS, node->content)) {
        return "a node's basis or content is missing";
    }
    return are_finite(node->translation, 3) ? NULL : NOT_FINITE;
}

static const char *check_content(const scenepack *pack, const scenepack_content *content)
{
    bool whole = has_range(pack, SCENEPACK_PARTS, content->first_part, content->part_count) &&
                 has_or_none(pack, SCENEPACK_LIGHTS, content->light) &&
                 has_or_none(pack, SCENEPACK_CAMERAS, content->camera) &&
                 has(pack, SCENEPACK_STRINGS, content->properties);
    return whole ? NULL : "a node's parts, light, camera or properties are missing";
}

static const char *check_part(const scenepack *pack, const scenepack_part *part)
{
    if (!has(pack, SCENEPACK_MESHES, part->mesh) ||
        !has(pack, SCENEPACK_MATERIALS, part->material) ||
        !has_or_none(pack, SCENEPACK_SKELETONS, part->skeleton)) {
        return "a part's mesh, material or skeleton is missing";
    }
    const scenepack_mesh *mesh = &pack->meshes[part->mesh];
    if (part->skeleton != SCENEPACK_NONE &&
        (!mesh->joint_count || mesh->joint_count > pack->skeletons[part->skeleton].joint_count)) {
        return "a part's skeleton does not fit its mesh";
    }
    if (mesh->morph_count &&
        !has_range(pack, SCENEPACK_WEIGHTS, part->first_weight, mesh->morph_count)) {
        return "a part's morph weights are missing";
    }
    return NULL;
}

static const char *check_attribute(const scenepack_attribute *attribute)
{
    uint32_t type = attribute->type;
    if (attribute->semantic >= SCENEPACK_MAX_ATTRIBUTES || !attribute_size(attribute) ||
        attribute->normalized > 1 || attribute->offset % 4) {
        return "an attribute has an unknown meaning or type, or is not aligned";
    }
    if (attribute->semantic == SCENEPACK_POSITION &&
        (type != SCENEPACK_FLOAT || attribute->components != 3)) {
        return "a position is not 3 floats";
    }
    if (attribute->semantic == SCENEPACK_JOINT_INDICES &&
        (attribute->components != 4 || attribute->normalized ||
         (type != SCENEPACK_UNSIGNED_BYTE && type != SCENEPACK_UNSIGNED_SHORT))) {
        return "joint indices are not 4 unsigned integers";
    }
    return NULL;
}

static const char *check_layout(const scenepack *pack, const scenepack_mesh *mesh)
{
    if (!has_range(pack, SCENEPACK_ATTRIBUTES, mesh->first_attribute, mesh->attribute_count)) {
        return "a mesh's attributes are missing";
    }
    const scenepack_attribute *attributes = pack->attributes + mesh->first_attribute;
    if (!mesh->attribute_count || attributes[0].semantic != SCENEPACK_POSITION) {
        return "a mesh has no positions";
    }
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        if (i && attributes[i].semantic <= attributes[i - 1].semantic) {
            return "a mesh's attributes are out of order";
        }
        if (attributes[i].offset + attribute_size(&attributes[i]) > mesh->stride) {
            return "an attribute lies outside its vertex";
        }
    }
    bool skinned = mesh->joint_count > 0;
    if (skinned != (find_attribute(pack, mesh, SCENEPACK_JOINT_INDICES) != NULL) ||
        skinned != (find_attribute(pack, mesh, SCENEPACK_JOINT_WEIGHTS) != NULL)) {
        return "a mesh's joint count does not agree with its attributes";
    }
    return NULL;
}

/* Compilers turn an inner loop of a fixed length into vector instructions, even at -O2. */
enum { SCAN_LENGTH = 64, SHORT_SCAN_LENGTH = 8 };

static bool shorts_are_below(const uint16_t *values, size_t count, uint32_t limit)
{
    if (limit > UINT16_MAX) {
        return true;
    }
    uint16_t beyond = 0, short_limit = (uint16_t)limit, lanes[SHORT_SCAN_LENGTH] = {0};
    for (; count >= SHORT_SCAN_LENGTH; count -= SHORT_SCAN_LENGTH, values += SHORT_SCAN_LENGTH) {
        for (size_t i = 0; i < SHORT_SCAN_LENGTH; i++) {
            lanes[i] |= values[i] >= short_limit;
        }
    }
    for (size_t i = 0; i < SHORT_SCAN_LENGTH; i++) {
        beyond |= lanes[i];
    }
    for (size_t i = 0; i < count; i++) {
        beyond |= values[i] >= short_limit;
    }
    return !beyond;
}

static bool ints_are_below(const uint32_t *values, size_t count, uint32_t limit)
{
    uint32_t beyond = 0;
    for (; count >= SCAN_LENGTH; count -= SCAN_LENGTH, values += SCAN_LENGTH) {
        for (size_t i = 0; i < SCAN_LENGTH; i++) {
            beyond |= values[i] >= limit;
        }
    }
    for (size_t i = 0; i < count; i++) {
        beyond |= values[i] >= limit;
    }
    return !beyond;
}

static bool joints_are_known(const scenepack *pack, const scenepack_mesh *mesh)
{
    const scenepack_attribute *attribute = find_attribute(pack, mesh, SCENEPACK_JOINT_INDICES);
    bool known = true;
    for (size_t i = 0; attribute && i < mesh->vertex_count; i++) {
        const uint8_t *bytes =
            pack->vertices + mesh->vertex_offset + i * mesh->stride + attribute->offset;
        const uint16_t *shorts = (const uint16_t *)bytes;
        for (int k = 0; k < 4; k++) {
            known &= (attribute->type == SCENEPACK_UNSIGNED_BYTE ? bytes[k] : shorts[k]) <
                     mesh->joint_count;
        }
    }
    return known;
}

static const char *check_morph(checker *check, const scenepack_morph *morph)
{
    if (!claim(check, SCENEPACK_DELTAS, morph->first_delta, morph->delta_count)) {
        return "a morph's deltas are missing or out of order";
    }
    return are_finite(&morph->min_weight, 1) && are_finite(&morph->max_weight, 1) ? NULL
                                                                                  : NOT_FINITE;
}

static const char *check_deltas(checker *check, const scenepack_mesh *mesh)
{
    if (!claim(check, SCENEPACK_MORPHS, mesh->first_morph, mesh->morph_count)) {
        return "a mesh's morphs are missing or out of order";
    }
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        const scenepack_morph *morph = &check->pack->morphs[mesh->first_morph + i];
        for (uint32_t k = 0; k < morph->delta_count; k++) {
            const scenepack_delta *delta = &check->pack->deltas[morph->first_delta + k];
            if (delta->vertex >= mesh->vertex_count || !are_finite(delta->position, 3)) {
                return "a morph moves a vertex that is missing, or by no finite distance";
            }
        }
    }
    return NULL;
}

static bool repeats_layout(const scenepack *pack, const scenepack_mesh *mesh)
{
    return mesh != pack->meshes && mesh->first_attribute == mesh[-1].first_attribute &&
           mesh->attribute_count == mesh[-1].attribute_count && mesh->stride == mesh[-1].stride &&
           mesh->joint_count == mesh[-1].joint_count;
}

static const char *check_mesh(checker *check, const scenepack_mesh *mesh)
{
    const scenepack *pack = check->pack;
    const char *reason = repeats_layout(pack, mesh) ? NULL : check_layout(pack, mesh);
    if (reason) {
        return reason;
    }
    if (mesh->vertex_offset % 4 || mesh->stride % 4 ||
        !claim(check, SCENEPACK_VERTICES, mesh->vertex_offset,
               (uint64_t)mesh->vertex_count * mesh->stride)) {
        return "a mesh's vertices are missing, out of order or not aligned";
    }
    bool wide = mesh->index_type == SCENEPACK_UNSIGNED_INT;
    if ((!wide && mesh->index_type != SCENEPACK_UNSIGNED_SHORT) || mesh->index_count % 3) {
        return "a mesh's indices are not triangles of 16 or 32 bits";
    }
    if (mesh->index_offset % 4 || !claim(check, SCENEPACK_INDICES, mesh->index_offset,
                                         (uint64_t)mesh->index_count * (wide ? 4 : 2))) {
        return "a mesh's indices are missing, out of order or not aligned";
    }
    const void *indices = pack->indices + mesh->index_offset;
    if (wide
            ? !ints_are_below((const uint32_t *)indices, mesh->index_count, mesh->vertex_count)
            : !shorts_are_below((const uint16_t *)indices, mesh->index_count, mesh->vertex_count)) {
        return "an index is past the mesh's last vertex";
    }
    if (mesh->joint_count && !joints_are_known(pack, mesh)) {
        return "a joint index is past the mesh's last joint";
    }
    return are_finite(&mesh->bounds, 6) ? check_deltas(check, mesh) : NOT_FINITE;
}

static bool has_texture(const scenepack *pack, uint32_t texture, uint32_t face_count)
{
    return has(pack, SCENEPACK_TEXTURES, texture) &&
           pack->textures[texture].face_count == face_count;
}

static const char *check_material(const scenepack *pack, const scenepack_material *material)
{
    if (material->blend_mode > SCENEPACK_BLEND || material->filter > SCENEPACK_NEAREST ||
        material->wrap > SCENEPACK_MIRROR || material->occlusion_wrap > SCENEPACK_MIRROR) {
        return "a material has an unknown blend mode, filter or wrap";
    }
    for (int i = 0; i < SCENEPACK_MAP_COUNT; i++) {
        scenepack_map map = material->maps[i];
        if (map.uv_set >= SCENEPACK_MAX_UV_SETS ||
            (map.texture != SCENEPACK_NO_TEXTURE && !has_texture(pack, map.texture, 1))) {
            return "a material's texture or UV set is missing";
        }
    }
    return are_finite(material, TARGETS[SCENEPACK_TARGET_MATERIAL].floats) ? NULL : NOT_FINITE;
}

static const char *check_texture(const scenepack *pack, const scenepack_texture *texture)
{
    uint32_t format = texture->format;
    if (format != SCENEPACK_BC4 && format != SCENEPACK_BC5 && format != SCENEPACK_BC6H &&
        format != SCENEPACK_BC7 && format != SCENEPACK_BC7_SRGB) {
        return "a texture has an unknown format";
    }
    uint32_t longer = texture->width > texture->height ? texture->width : texture->height;
    if (!texture->width || !texture->height || longer > SCENEPACK_MAX_TEXTURE_SIZE ||
        texture->level_count < 1 || texture->level_count > 32 ||
        !(longer >> (texture->level_count - 1))) {
        return "a texture has an impossible size or number of levels";
    }
    if (texture->face_count != 1 &&
        (texture->face_count != 6 || texture->width != texture->height)) {
        return "a texture is neither flat nor a cube";
    }
    if (texture->size != texture->face_count * levels_size(texture, texture->level_count) ||
        texture->offset % 8 || !has_range(pack, SCENEPACK_PIXELS, texture->offset, texture->size)) {
        return "a texture's pixels are missing or not aligned";
    }
    return NULL;
}

static const char *check_light(const scenepack_light *light)
{
    if (light->type > SCENEPACK_ELLIPSE) {
        return "a light has an unknown type";
    }
    return are_finite(light, TARGETS[SCENEPACK_TARGET_LIGHT].floats) ? NULL : NOT_FINITE;
}

static const char *check_camera(const scenepack_camera *camera)
{
    if (camera->projection > SCENEPACK_ORTHOGRAPHIC) {
        return "a camera has an unknown projection";
    }
    return are_finite(camera, TARGETS[SCENEPACK_TARGET_CAMERA].floats) ? NULL : NOT_FINITE;
}

static const char *check_joint(const scenepack *pack, const scenepack_joint *joint)
{
    if (!has(pack, SCENEPACK_NODES, joint->node)) {
        return "a joint's node is missing";
    }
    return are_finite(&joint->inverse_bind, 16) ? NULL : NOT_FINITE;
}

static const char *check_clip(const scenepack *pack, const scenepack_clip *clip)
{
    if (!has_range(pack, SCENEPACK_TRACKS, clip->first_track, clip->track_count)) {
        return "a clip's tracks are missing";
    }
    if (!are_finite(&clip->duration, 3)) {
        return NOT_FINITE;
    }
    return clip->duration >= 0 && clip->frame_rate > 0
               ? NULL
               : "a clip has an impossible duration or frame rate";
}

static const char *check_track(const scenepack *pack, const scenepack_track *track)
{
    if (track->target >= SCENEPACK_TARGET_KINDS ||
        !has(pack, TARGETS[track->target].section, track->index)) {
        return "a track's target is missing";
    }
    if (track->components < 1 || track->components > 4 ||
        (uint32_t)(track->field + track->components) > TARGETS[track->target].floats ||
        ((track->flags & SCENEPACK_ROTATION) && track->components != 4)) {
        return "a track's values do not fit its target";
    }
    uint32_t values =
        track->flags & SCENEPACK_QUANTIZED ? SCENEPACK_SHORT_VALUES : SCENEPACK_FLOAT_VALUES;
    if (!has(pack, SCENEPACK_TIMELINES, track->timeline) ||
        !has_range(pack, values, track->first_value,
                   (uint64_t)pack->timelines[track->timeline].key_count * track->components)) {
        return "a track's keys are missing";
    }
    return NULL;
}

static const char *check_timeline(checker *check, const scenepack_timeline *timeline)
{
    if (!timeline->key_count ||
        !claim(check, SCENEPACK_TIMES, timeline->first_time, timeline->key_count)) {
        return "a timeline's times are missing or out of order";
    }
    const float *times = check->pack->times + timeline->first_time;
    for (uint32_t i = 1; i < timeline->key_count; i++) {
        if (times[i] <= times[i - 1]) {
            return "the times of keys do not rise";
        }
    }
    return NULL;
}

static const char *check_record(checker *check, uint32_t kind, uint32_t i)
{
    const scenepack *pack = check->pack;
    switch (kind) {
    case SCENEPACK_NODES:
        return check_node(pack, i);
    case SCENEPACK_CONTENTS:
        return check_content(pack, &pack->contents[i]);
    case SCENEPACK_PARTS:
        return check_part(pack, &pack->parts[i]);
    case SCENEPACK_ATTRIBUTES:
        return check_attribute(&pack->attributes[i]);
    case SCENEPACK_MORPHS:
        return check_morph(check, &pack->morphs[i]);
    case SCENEPACK_MESHES:
        return check_mesh(check, &pack->meshes[i]);
    case SCENEPACK_MATERIALS:
        return check_material(pack, &pack->materials[i]);
    case SCENEPACK_TEXTURES:
        return check_texture(pack, &pack->textures[i]);
    case SCENEPACK_LIGHTS:
        return check_light(&pack->lights[i]);
    case SCENEPACK_CAMERAS:
        return check_camera(&pack->cameras[i]);
    case SCENEPACK_SKELETONS:
        return has_range(pack, SCENEPACK_JOINTS, pack->skeletons[i].first_joint,
                         pack->skeletons[i].joint_count)
                   ? NULL
                   : "a skeleton's joints are missing";
    case SCENEPACK_JOINTS:
        return check_joint(pack, &pack->joints[i]);
    case SCENEPACK_CLIPS:
        return check_clip(pack, &pack->clips[i]);
    case SCENEPACK_TRACKS:
        return check_track(pack, &pack->tracks[i]);
    default:
        return check_timeline(check, &pack->timelines[i]);
    }
}

/* Sections that hold only floats. */
static const uint8_t FLOAT_SECTIONS[] = {SCENEPACK_BASES, SCENEPACK_WEIGHTS, SCENEPACK_TIMES,
                                         SCENEPACK_FLOAT_VALUES};

/* The sections that check_record knows. A mesh's check relies on attributes and morphs. */
static const uint8_t CHECK_ORDER[] = {
    SCENEPACK_NODES,  SCENEPACK_CONTENTS,  SCENEPACK_ATTRIBUTES, SCENEPACK_MORPHS,
    SCENEPACK_MESHES, SCENEPACK_PARTS,     SCENEPACK_TEXTURES,   SCENEPACK_MATERIALS,
    SCENEPACK_LIGHTS, SCENEPACK_CAMERAS,   SCENEPACK_SKELETONS,  SCENEPACK_JOINTS,
    SCENEPACK_CLIPS,  SCENEPACK_TIMELINES, SCENEPACK_TRACKS,
};

/* This and the next check leave the record at fault in `where`. */
static const char *check_records(const scenepack *pack, const void **where)
{
    for (size_t i = 0; i < sizeof FLOAT_SECTIONS; i++) {
        uint32_t kind = FLOAT_SECTIONS[i];
        *where = find_section(pack->header, kind);
        if (!are_finite(*where, (size_t)pack->counts[kind] * RECORDS[kind].size / sizeof(float))) {
            return NOT_FINITE;
        }
    }
    checker check = {pack, {0}};
    for (size_t i = 0; i < sizeof CHECK_ORDER; i++) {
        uint32_t kind = CHECK_ORDER[i];
        const void *records = find_section(pack->header, kind);
        for (uint32_t index = 0; index < pack->counts[kind]; index++) {
            *where = record_at(records, kind, index);
            if (RECORDS[kind].name_offset != SCENEPACK_NONE &&
                !has(pack, SCENEPACK_STRINGS, name_of(*where, kind))) {
                return "a name lies outside the strings";
            }
            const char *reason = check_record(&check, kind, index);
            if (reason) {
                return reason;
            }
        }
    }
    return NULL;
}

static const char *count_records(scenepack *pack, const void **where)
{
    const scenepack_header *header = pack->header;
    const scenepack_section *sections = (const scenepack_section *)(header + 1);
    uint64_t end = sizeof *header + (uint64_t)header->section_count * sizeof *sections;
    if (end > header->size) {
        return "the table of sections lies outside the file";
    }
    for (uint32_t i = 0; i < header->section_count; i++) {
        const scenepack_section *section = &sections[i];
        *where = section;
        if (section->offset < end || (i && section->kind <= sections[i - 1].kind)) {
            return "sections overlap or are out of order";
        }
        end = (uint64_t)section->offset + section->size;
        if (end > header->size || section->offset % SCENEPACK_ALIGNMENT) {
            return "a section lies outside the file or is not aligned";
        }
        if (section->kind < SCENEPACK_SECTION_KINDS) {
            if (section->size % RECORDS[section->kind].size) {
                return "a section ends inside a record";
            }
            pack->counts[section->kind] = section->size / RECORDS[section->kind].size;
        }
    }
    return NULL;
}

static void point_at_sections(scenepack *pack)
{
    const scenepack_header *header = pack->header;
    pack->strings = (const char *)find_section(header, SCENEPACK_STRINGS);
    pack->nodes = (const scenepack_node *)find_section(header, SCENEPACK_NODES);
    pack->bases = (const scenepack_basis *)find_section(header, SCENEPACK_BASES);
    pack->contents = (const scenepack_content *)find_section(header, SCENEPACK_CONTENTS);
    pack->parts = (const scenepack_part *)find_section(header, SCENEPACK_PARTS);
    pack->meshes = (const scenepack_mesh *)find_section(header, SCENEPACK_MESHES);
    pack->attributes = (const scenepack_attribute *)find_section(header, SCENEPACK_ATTRIBUTES);
    pack->vertices = (const uint8_t *)find_section(header, SCENEPACK_VERTICES);
    pack->indices = (const uint8_t *)find_section(header, SCENEPACK_INDICES);
    pack->morphs = (const scenepack_morph *)find_section(header, SCENEPACK_MORPHS);
    pack->deltas = (const scenepack_delta *)find_section(header, SCENEPACK_DELTAS);
    pack->weights = (const float *)find_section(header, SCENEPACK_WEIGHTS);
    pack->materials = (const scenepack_material *)find_section(header, SCENEPACK_MATERIALS);
    pack->textures = (const scenepack_texture *)find_section(header, SCENEPACK_TEXTURES);
    pack->pixels = (const uint8_t *)find_section(header, SCENEPACK_PIXELS);
    pack->lights = (const scenepack_light *)find_section(header, SCENEPACK_LIGHTS);
    pack->cameras = (const scenepack_camera *)find_section(header, SCENEPACK_CAMERAS);
    pack->skeletons = (const scenepack_skeleton *)find_section(header, SCENEPACK_SKELETONS);
    pack->joints = (const scenepack_joint *)find_section(header, SCENEPACK_JOINTS);
    pack->clips = (const scenepack_clip *)find_section(header, SCENEPACK_CLIPS);
    pack->tracks = (const scenepack_track *)find_section(header, SCENEPACK_TRACKS);
    pack->timelines = (const scenepack_timeline *)find_section(header, SCENEPACK_TIMELINES);
    pack->times = (const float *)find_section(header, SCENEPACK_TIMES);
    pack->float_values = (const float *)find_section(header, SCENEPACK_FLOAT_VALUES);
    pack->short_values = (const int16_t *)find_section(header, SCENEPACK_SHORT_VALUES);
}

static const char *check_start(const void *file, size_t size)
{
    const scenepack_header *header = NULL;
    if (size < sizeof header->magic || memcmp(file, SCENEPACK_MAGIC, sizeof header->magic) != 0) {
        return "it is not a scene pack";
    }
    if ((uintptr_t)file % SCENEPACK_ALIGNMENT) {
        return "the file is not aligned to 16 bytes in memory";
    }
    header = (const scenepack_header *)file;
    if (size >= sizeof *header && header->version != SCENEPACK_VERSION) {
        return "it is of a version that this loader does not know";
    }
    if (size < sizeof *header || size < header->size) {
        return "the file is cut short";
    }
    return size > header->size ? "bytes follow the end of the pack" : NULL;
}

static const char *check_header(const scenepack *pack)
{
    const scenepack_header *header = pack->header;
    uint32_t length = pack->counts[SCENEPACK_STRINGS], camera = header->active_camera;
    if (!length || pack->strings[0] || pack->strings[length - 1] || header->name >= length) {
        return "the strings are missing or do not start and end with NUL";
    }
    if (header->axes > SCENEPACK_Z_UP_RIGHT) {
        return "the axes are unknown";
    }
    if (camera != SCENEPACK_NONE &&
        (!has(pack, SCENEPACK_NODES, camera) ||
         pack->contents[pack->nodes[camera].content].camera == SCENEPACK_NONE)) {
        return "the active camera is missing";
    }
    if (header->sky != SCENEPACK_NONE && !has_texture(pack, header->sky, 6)) {
        return "the sky is not a cube texture";
    }
    if (pose_size(pack) != (size_t)pose_size(pack)) {
        return "a pose would not fit in this machine's memory";
    }
    bool finite = are_finite(header->world_color, 3) && are_finite(&header->tolerance, 1) &&
                  are_finite(&header->bounds, 6);
    return finite ? NULL : NOT_FINITE;
}

bool scenepack_open(scenepack *pack, const void *file, size_t size, scenepack_fault *fault)
{
    memset(pack, 0, sizeof *pack);
    const void *where = file;
    const char *reason = check_start(file, size);
    if (!reason) {
        pack->header = (const scenepack_header *)file;
        reason = count_records(pack, &where);
    }
    if (!reason) {
        point_at_sections(pack);
        reason = check_records(pack, &where);
    }
    if (!reason) {
        where = file;
        reason = check_header(pack);
    }
    if (reason) {
        memset(pack, 0, sizeof *pack);
    }
    if (reason && fault) {
        fault->reason = reason;
        fault->offset = (uint32_t)((uintptr_t)where - (uintptr_t)file);
    }
    return !reason;
}

/* ---- Reading records ---- */

uint32_t scenepack_find(const scenepack *pack, unsigned section, const char *name)
{
    if (section >= SCENEPACK_SECTION_KINDS || RECORDS[section].name_offset == SCENEPACK_NONE) {
        return SCENEPACK_NONE;
    }
    const void *records = find_section(pack->header, section);
    for (uint32_t i = 0; i < pack->counts[section]; i++) {
        if (strcmp(pack->strings + name_of(record_at(records, section, i), section), name) == 0) {
            return i;
        }
    }
    return SCENEPACK_NONE;
}

scenepack_image scenepack_texture_image(const scenepack *pack, uint32_t texture, uint32_t face,
                                        uint32_t level)
{
    const scenepack_texture *record = &pack->textures[texture];
    uint32_t before = (uint32_t)levels_size(record, level);
    uint32_t offset = record->offset + face * (record->size / record->face_count) + before;
    scenepack_image image = {pack->pixels + offset, level_length(record->width, level),
                             level_length(record->height, level),
                             (uint32_t)levels_size(record, level + 1) - before};
    return image;
}

static float read_component(const scenepack_attribute *attribute, const uint8_t *bytes, unsigned i)
{
    float value, one;
    switch (attribute->type) {
    case SCENEPACK_FLOAT:
        return ((const float *)bytes)[i];
    case SCENEPACK_BYTE:
        value = ((const int8_t *)bytes)[i];
        one = INT8_MAX;
        break;
    case SCENEPACK_UNSIGNED_BYTE:
        value = bytes[i];
        one = UINT8_MAX;
        break;
    case SCENEPACK_SHORT:
        value = ((const int16_t *)bytes)[i];
        one = INT16_MAX;
        break;
    case SCENEPACK_UNSIGNED_SHORT:
        value = ((const uint16_t *)bytes)[i];
        one = UINT16_MAX;
        break;
    default: {
        uint32_t sign = i < 3 ? 512 : 2;
        uint32_t bits = (*(const uint32_t *)bytes >> (10 * i)) & (2 * sign - 1);
        value = (float)(bits ^ sign) - (float)sign;
        one = (float)(sign - 1);
    }
    }
    return attribute->normalized ? fmaxf(value / one, -1) : value;
}

bool scenepack_read_attribute(const scenepack *pack, uint32_t mesh, unsigned semantic,
                              uint32_t vertex, float value[4])
{
    const scenepack_mesh *record = &pack->meshes[mesh];
    const scenepack_attribute *attribute = find_attribute(pack, record, semantic);
    const uint8_t *bytes = pack->vertices + record->vertex_offset + (size_t)vertex * record->stride;
    value[0] = value[1] = value[2] = 0;
    value[3] = 1;
    for (unsigned i = 0; attribute && i < attribute->components; i++) {
        value[i] = read_component(attribute, bytes + attribute->offset, i);
    }
    return attribute != NULL;
}

void scenepack_view_axes(const scenepack *pack, float forward[3], float up[3])
{
    static const float FORWARD[3][3] = {{0, -1, 0}, {0, -1, 0}, {0, 0, -1}};
    static const float UP[3][3] = {{0, 0, 1}, {0, 0, -1}, {0, 1, 0}};
    memcpy(forward, FORWARD[pack->header->axes], sizeof *FORWARD);
    memcpy(up, UP[pack->header->axes], sizeof *UP);
}

/* ---- Poses ---- */

size_t scenepack_pose_size(const scenepack *pack)
{
    return (size_t)pose_size(pack);
}

bool scenepack_pose_init(scenepack_pose *pose, const scenepack *pack, void *memory, size_t size)
{
    if (!memory || (uintptr_t)memory % SCENEPACK_ALIGNMENT || size < pose_size(pack)) {
        return false;
    }
    const uint32_t *counts = pack->counts;
    pose->pack = pack;
    pose->world = (scenepack_matrix *)memory;
    pose->skinning = pose->world + counts[SCENEPACK_NODES];
    pose->nodes = (scenepack_transform *)(pose->skinning + counts[SCENEPACK_JOINTS]);
    pose->weights = (float *)(pose->nodes + counts[SCENEPACK_NODES]);
    pose->materials = (scenepack_material *)(pose->weights + counts[SCENEPACK_WEIGHTS]);
    pose->lights = (scenepack_light *)(pose->materials + counts[SCENEPACK_MATERIALS]);
    pose->cameras = (scenepack_camera *)(pose->lights + counts[SCENEPACK_LIGHTS]);
    scenepack_rest(pose);
    scenepack_update(pose);
    return true;
}

static uint32_t node_flags(const scenepack *pack, uint32_t node)
{
    return pack->contents[pack->nodes[node].content].flags;
}

void scenepack_rest(scenepack_pose *pose)
{
    const scenepack *pack = pose->pack;
    const uint32_t *counts = pack->counts;
    for (uint32_t i = 0; i < counts[SCENEPACK_NODES]; i++) {
        scenepack_transform *node = &pose->nodes[i];
        memcpy(node->translation, pack->nodes[i].translation, sizeof node->translation);
        node->basis = pack->bases[pack->nodes[i].basis];
        node->visible = node_flags(pack, i) & SCENEPACK_HIDDEN ? 0.0f : 1.0f;
    }
    memcpy(pose->weights, pack->weights, counts[SCENEPACK_WEIGHTS] * sizeof *pose->weights);
    memcpy(pose->materials, pack->materials, counts[SCENEPACK_MATERIALS] * sizeof *pose->materials);
    memcpy(pose->lights, pack->lights, counts[SCENEPACK_LIGHTS] * sizeof *pose->lights);
    memcpy(pose->cameras, pack->cameras, counts[SCENEPACK_CAMERAS] * sizeof *pose->cameras);
}

/* ---- Clips ---- */

/* Scales a quaternion to unit length. One of no length becomes no rotation. */
static void normalize(float q[4])
{
    float length = sqrtf(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (int i = 0; i < 4; i++) {
        q[i] = length > 0 ? q[i] / length : (float)(i == 3);
    }
}

/* Moves a track's values by a share of the way to others. */
static void mix(const scenepack_track *track, float values[4], const float to[4], float share)
{
    bool rotation = (track->flags & SCENEPACK_ROTATION) != 0;
    float dot = values[0] * to[0] + values[1] * to[1] + values[2] * to[2] + values[3] * to[3];
    float pull = rotation && dot < 0 ? -share : share;
    for (int i = 0; i < 4; i++) {
        values[i] = values[i] * (1 - share) + to[i] * pull;
    }
    if (rotation) {
        normalize(values);
    }
}

static void read_key(const scenepack *pack, const scenepack_track *track, uint32_t key,
                     float values[4])
{
    size_t first = track->first_value + (size_t)key * track->components;
    for (unsigned i = 0; i < track->components; i++) {
        values[i] = track->flags & SCENEPACK_QUANTIZED
                        ? (float)pack->short_values[first + i] / INT16_MAX
                        : pack->float_values[first + i];
    }
}

static void sample_track(const scenepack *pack, const scenepack_track *track, float time,
                         float values[4])
{
    const scenepack_timeline *timeline = &pack->timelines[track->timeline];
    const float *times = pack->times + timeline->first_time;
    bool steps = (track->flags & SCENEPACK_STEP) != 0;
    if (steps) {
        time += time * 1e-6f; /* so that frame / rate finds that frame's key, however it rounds */
    }
    uint32_t key = 0, end = timeline->key_count;
    while (end - key > 1) {
        uint32_t middle = key + (end - key) / 2;
        if (times[middle] <= time) {
            key = middle;
        } else {
            end = middle;
        }
    }
    read_key(pack, track, key, values);
    if (!steps && key + 1 < timeline->key_count && time > times[key]) {
        float next[4] = {0};
        read_key(pack, track, key + 1, next);
        mix(track, values, next, (time - times[key]) / (times[key + 1] - times[key]));
    }
}

static void *target_record(const scenepack_pose *pose, const scenepack_track *track)
{
    switch (track->target) {
    case SCENEPACK_TARGET_NODE:
        return &pose->nodes[track->index];
    case SCENEPACK_TARGET_WEIGHT:
        return &pose->weights[track->index];
    case SCENEPACK_TARGET_MATERIAL:
        return &pose->materials[track->index];
    case SCENEPACK_TARGET_LIGHT:
        return &pose->lights[track->index];
    default:
        return &pose->cameras[track->index];
    }
}

static float clip_time(float duration, float seconds, bool loop)
{
    if (loop && (seconds < 0 || seconds > duration)) {
        seconds = fmodf(seconds, duration);
        seconds += seconds < 0 ? duration : 0;
    }
    return seconds > 0 ? fminf(seconds, duration) : 0;
}

void scenepack_blend(scenepack_pose *pose, uint32_t clip, float seconds, bool loop, float weight)
{
    const scenepack *pack = pose->pack;
    if (!has(pack, SCENEPACK_CLIPS, clip) || !(weight > 0)) {
        return;
    }
    const scenepack_clip *record = &pack->clips[clip];
    float time = clip_time(record->duration, seconds, loop);
    for (uint32_t i = 0; i < record->track_count; i++) {
        const scenepack_track *track = &pack->tracks[record->first_track + i];
        uint8_t *field = (uint8_t *)target_record(pose, track) + track->field * sizeof(float);
        size_t size = track->components * sizeof(float);
        float sampled[4] = {0}, blended[4] = {0};
        sample_track(pack, track, time, sampled);
        if (weight < 1) {
            memcpy(blended, field, size);
            mix(track, blended, sampled, weight);
        }
        memcpy(field, weight < 1 ? blended : sampled, size);
    }
}

void scenepack_sample(scenepack_pose *pose, uint32_t clip, float seconds, bool loop)
{
    scenepack_blend(pose, clip, seconds, loop, 1);
}

/* ---- Matrices ---- */

/* The matrix that applies `inner` and then `outer`. */
static scenepack_matrix multiply(const scenepack_matrix *outer, const scenepack_matrix *inner)
{
    scenepack_matrix product = {{0}};
    for (int column = 0; column < 16; column += 4) {
        for (int k = 0; k < 4; k++) {
            for (int row = 0; row < 4; row++) {
                product.m[column + row] += outer->m[4 * k + row] * inner->m[column + k];
            }
        }
    }
    return product;
}

static scenepack_matrix rigid_matrix(const scenepack_transform *node)
{
    float q[4];
    memcpy(q, node->basis.rotation, sizeof q);
    normalize(q);
    float x = q[0], y = q[1], z = q[2], w = q[3];
    const float *t = node->translation;
    /* clang-format off */
    scenepack_matrix matrix = {{
        1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w), 0,
        2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w), 0,
        2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y), 0,
        t[0], t[1], t[2], 1}};
    /* clang-format on */
    return matrix;
}

/* Makes a matrix scale and shear a point first. */
static void stretch(scenepack_matrix *matrix, const scenepack_basis *basis)
{
    for (int row = 0; row < 3; row++) {
        float x = matrix->m[row], y = matrix->m[4 + row], z = matrix->m[8 + row];
        matrix->m[row] = basis->scale[0] * x;
        matrix->m[4 + row] = basis->scale[1] * (y + basis->shear[0] * x);
        matrix->m[8 + row] = basis->scale[2] * (z + basis->shear[1] * x + basis->shear[2] * y);
    }
}

void scenepack_update(scenepack_pose *pose)
{
    const scenepack *pack = pose->pack;
    /* A node's own scale and shear come last, because a child may have to go without them. */
    for (uint32_t i = 0; i < pack->counts[SCENEPACK_NODES]; i++) {
        uint32_t parent = pack->nodes[i].parent;
        pose->world[i] = rigid_matrix(&pose->nodes[i]);
        if (parent != SCENEPACK_NONE) {
            scenepack_matrix outer = pose->world[parent];
            if (!(node_flags(pack, i) & SCENEPACK_NO_PARENT_SCALE)) {
                stretch(&outer, &pose->nodes[parent].basis);
            }
            pose->world[i] = multiply(&outer, &pose->world[i]);
        }
    }
    for (uint32_t i = 0; i < pack->counts[SCENEPACK_NODES]; i++) {
        stretch(&pose->world[i], &pose->nodes[i].basis);
    }
    for (uint32_t i = 0; i < pack->counts[SCENEPACK_JOINTS]; i++) {
        const scenepack_joint *joint = &pack->joints[i];
        pose->skinning[i] = multiply(&pose->world[joint->node], &joint->inverse_bind);
    }
}

/* ---- Morphs and bounds ---- */

void scenepack_morph_vertices(const scenepack_pose *pose, uint32_t part, float *vertices)
{
    const scenepack *pack = pose->pack;
    const scenepack_part *record = &pack->parts[part];
    const scenepack_mesh *mesh = &pack->meshes[record->mesh];
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        float position[4], normal[4];
        scenepack_read_attribute(pack, record->mesh, SCENEPACK_POSITION, i, position);
        scenepack_read_attribute(pack, record->mesh, SCENEPACK_NORMAL, i, normal);
        memcpy(vertices + (size_t)6 * i, position, 3 * sizeof(float));
        memcpy(vertices + (size_t)6 * i + 3, normal, 3 * sizeof(float));
    }
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        const scenepack_morph *morph = &pack->morphs[mesh->first_morph + i];
        float weight = pose->weights[record->first_weight + i];
        for (uint32_t k = 0; weight != 0 && k < morph->delta_count; k++) {
            const scenepack_delta *delta = &pack->deltas[morph->first_delta + k];
            float *vertex = vertices + (size_t)6 * delta->vertex;
            for (int axis = 0; axis < 3; axis++) {
                vertex[axis] += weight * delta->position[axis];
                vertex[3 + axis] += weight * (float)delta->normal[axis] / SCENEPACK_DELTA_ONE;
            }
        }
    }
}

/* The mesh's box, widened by the furthest that each morph moves any vertex. */
static scenepack_box morphed_bounds(const scenepack_pose *pose, const scenepack_part *part)
{
    const scenepack *pack = pose->pack;
    const scenepack_mesh *mesh = &pack->meshes[part->mesh];
    scenepack_box box = mesh->bounds;
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        const scenepack_morph *morph = &pack->morphs[mesh->first_morph + i];
        float weight = pose->weights[part->first_weight + i];
        scenepack_box before = box;
        for (uint32_t k = 0; weight != 0 && k < morph->delta_count; k++) {
            for (int axis = 0; axis < 3; axis++) {
                float move = weight * pack->deltas[morph->first_delta + k].position[axis];
                box.min[axis] = fminf(box.min[axis], before.min[axis] + move);
                box.max[axis] = fmaxf(box.max[axis], before.max[axis] + move);
            }
        }
    }
    return box;
}

static void enclose(scenepack_box *whole, const scenepack_box *box, const scenepack_matrix *matrix)
{
    for (int row = 0; row < 3; row++) {
        float low = matrix->m[12 + row], high = low;
        for (int axis = 0; axis < 3; axis++) {
            float factor = matrix->m[4 * axis + row];
            low += fminf(factor * box->min[axis], factor * box->max[axis]);
            high += fmaxf(factor * box->min[axis], factor * box->max[axis]);
        }
        whole->min[row] = fminf(whole->min[row], low);
        whole->max[row] = fmaxf(whole->max[row], high);
    }
}

scenepack_box scenepack_node_bounds(const scenepack_pose *pose, uint32_t node)
{
    const scenepack *pack = pose->pack;
    const scenepack_content *content = &pack->contents[pack->nodes[node].content];
    scenepack_box whole = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
    for (uint32_t i = 0; i < content->part_count; i++) {
        const scenepack_part *part = &pack->parts[content->first_part + i];
        scenepack_box box = morphed_bounds(pose, part);
        if (part->skeleton == SCENEPACK_NONE) {
            enclose(&whole, &box, &pose->world[node]);
            continue;
        }
        /* A skinned vertex is a mean of where its joints would each take it. */
        const scenepack_matrix *joints =
            pose->skinning + pack->skeletons[part->skeleton].first_joint;
        for (uint32_t k = 0; k < pack->meshes[part->mesh].joint_count; k++) {
            enclose(&whole, &box, &joints[k]);
        }
    }
    return whole;
}
