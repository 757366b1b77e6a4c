#include "gamecube/vmd_animation.h"

#include "base/color.h"
#include "base/memory.h"

#define KEY_PRECISION 2e-4 /* of the model's size: what 16-bit keys cost anyway */
#define LARGEST 1e18       /* of a look's numbers, so that no float overflows */

/* Among a material's eight colours; see tev.h. */
enum { MATERIAL_COLOR_0 = 0, KONST_0 = 4, KONST_1 };
enum { MAP_COUNT = 8, CLIP_SIZE = 20 };

size_t mp_vmd_look_width(mp_vmd_look_kind kind)
{
    static const size_t widths[MP_VMD_LOOK_COUNT] = {4, 3, 6, 1, 1, 4};
    return widths[kind];
}

static size_t clip_count(const mp_vmd_builder *builder)
{
    return builder->clips.size / sizeof(mp_vmd_named_clip);
}

/* Converts one frame of a look to the four numbers of a value. */
static void convert(float *out, const double *in, mp_vmd_look_kind kind, uint32_t slot)
{
    double four[4] = {in[0]};
    if (kind == MP_VMD_LOOK_TINT || kind == MP_VMD_LOOK_GLOW || kind == MP_VMD_LOOK_CONSTANT) {
        for (size_t i = 0; i < 3; i++) {
            four[i] = 255 * mp_srgb_from_linear(in[i]);
        }
        four[3] = kind != MP_VMD_LOOK_GLOW ? 255 * mp_saturate(in[3]) : 0;
    } else if (kind == MP_VMD_LOOK_UVS) { /* GX has (s, t) = (u, 1 - v). */
        const double rows[2][4] = {{in[0], -in[1], 0, in[1] + in[2]},
                                   {-in[3], in[4], 0, 1 - in[4] - in[5]}};
        memcpy(four, rows[slot % 2], sizeof four);
    }
    for (size_t i = 0; i < 4; i++) {
        out[i] = (float)four[i] + 0.0F;
    }
}

static mp_status add_value(mp_vmd_builder *builder, const mp_vmd_look *look, mp_vmd_value_kind kind,
                           uint32_t slot)
{
    float *frames = mp_allocate(look->frame_count, 4 * sizeof *frames);
    if (!frames) {
        return MP_OUT_OF_MEMORY;
    }
    size_t width = mp_vmd_look_width(look->kind);
    mp_vmd_value value = {(uint16_t)look->owner, (uint8_t)kind, (uint8_t)slot, {0}};
    convert(value.rest, look->values, look->kind, slot);
    for (size_t i = 0; i < look->frame_count; i++) {
        convert(frames + 4 * i, look->values + width * (i + 1), look->kind, slot);
    }
    mp_status status = mp_vmd_add_value_track(&builder->values, clip_count(builder), value, frames,
                                              look->holds, look->frame_count);
    free(frames);
    return status;
}

mp_status mp_vmd_add_look(mp_vmd_builder *builder, const mp_vmd_look *look, mp_error *error)
{
    if (look->map >= MAP_COUNT || look->frame_count < 1 || look->frame_count > MP_VMD_MAX_FRAMES) {
        return MP_FAIL(error, MP_BAD_INDEX, "its maps or frames are out of range");
    }
    for (size_t i = 0; i < (look->frame_count + 1) * mp_vmd_look_width(look->kind); i++) {
        if (!(fabs(look->values[i]) < LARGEST)) {
            return MP_FAIL(error, MP_OUT_OF_RANGE,
                           "a material's value is huge or NaN; check its keys and drivers");
        }
    }
    mp_status status;
    switch (look->kind) {
    case MP_VMD_LOOK_TINT:
        status = add_value(builder, look, MP_VMD_VALUE_COLOR, MATERIAL_COLOR_0);
        return status == MP_OK ? add_value(builder, look, MP_VMD_VALUE_COLOR, KONST_0) : status;
    case MP_VMD_LOOK_GLOW:
        return add_value(builder, look, MP_VMD_VALUE_COLOR, KONST_1);
    case MP_VMD_LOOK_CONSTANT:
        return add_value(builder, look, MP_VMD_VALUE_COLOR, KONST_0 + look->map);
    case MP_VMD_LOOK_UVS:
        status = add_value(builder, look, MP_VMD_VALUE_UV_ROW, 2 * look->map);
        return status == MP_OK ? add_value(builder, look, MP_VMD_VALUE_UV_ROW, 2 * look->map + 1)
                               : status;
    case MP_VMD_LOOK_TEXTURE:
        return add_value(builder, look, MP_VMD_VALUE_TEXTURE, look->map);
    default:
        return add_value(builder, look, MP_VMD_VALUE_VISIBLE, 0);
    }
}

/* Encodes the job's motion for the builder's nodes. Free the clip's buffers whatever the status. */
static mp_status encode_motion(mp_vmd_clip *clip, const mp_vmd_builder *builder,
                               const mp_vmd_clip_job *job, mp_error *error)
{
    const mp_vmd_node *nodes = (const void *)builder->nodes.data;
    size_t count = mp_vmd_node_count(builder);
    int32_t *parents = mp_allocate(count, sizeof *parents);
    float *transforms = mp_allocate(count, sizeof nodes->transform);
    uint8_t *absolute = mp_allocate(job->moved_count, 1);
    mp_status status = MP_OUT_OF_MEMORY;
    if (parents && transforms && absolute) {
        for (size_t i = 0; i < count; i++) {
            parents[i] = nodes[i].parent;
            memcpy(transforms + MP_VMD_TRANSFORM * i, nodes[i].transform, sizeof nodes->transform);
        }
        for (size_t i = 0; i < job->moved_count; i++) {
            absolute[i] = (size_t)job->moved[i] < count && nodes[job->moved[i]].is_bone;
        }
        const mp_vmd_motion motion = {.node_count = count,
                                      .parents = parents,
                                      .transforms = transforms,
                                      .boxes = job->boxes,
                                      .moved_count = job->moved_count,
                                      .frame_count = job->frame_count,
                                      .moved = job->moved,
                                      .motions = job->motions,
                                      .absolute = absolute,
                                      .tolerance = job->share * job->size};
        status = mp_vmd_encode_clip(clip, &motion, error);
    }
    free(parents);
    free(transforms);
    free(absolute);
    return status;
}

/* Keeps a clip's name, tracks and keys in one block, which starts at its name. */
static mp_status keep_clip(mp_vmd_builder *builder, const mp_vmd_clip *clip,
                           const mp_vmd_clip_job *job)
{
    mp_vmd_named_clip kept = {job->name,
                              {clip->tracks.data, clip->tracks.size},
                              {clip->keys.data, clip->keys.size},
                              job->rate,
                              (uint32_t)job->frame_count};
    mp_text *parts[] = {&kept.name, &kept.tracks, &kept.keys};
    char *block = mp_allocate(kept.name.size + kept.tracks.size + kept.keys.size, 1);
    if (!block || !mp_buffer_reserve(&builder->clips, sizeof kept)) {
        free(block);
        return MP_OUT_OF_MEMORY;
    }
    for (size_t i = 0, at = 0; i < MP_COUNT_OF(parts); at += parts[i++]->size) {
        if (parts[i]->size) {
            memcpy(block + at, parts[i]->data, parts[i]->size);
        }
        parts[i]->data = block + at;
    }
    mp_buffer_append(&builder->clips, &kept, sizeof kept);
    return MP_OK;
}

mp_status mp_vmd_add_clip(mp_vmd_builder *builder, mp_vmd_clip_result *result,
                          const mp_vmd_clip_job *job, mp_error *error)
{
    mp_vmd_clip clip = {0};
    mp_status status = encode_motion(&clip, builder, job, error);
    mp_vmd_clip_size looks = builder->values.added;
    builder->values.added = (mp_vmd_clip_size){0};
    *result = (mp_vmd_clip_result){
        .size = {looks.tracks + clip.tracks.size / MP_VMD_TRACK_SIZE, looks.keys + clip.key_count,
                 looks.bytes + CLIP_SIZE + clip.tracks.size + clip.keys.size},
        .worst_error = clip.worst_error,
        .worst_node = clip.worst_node,
        .is_approximate = clip.worst_error > fmax(job->share * 1.01, KEY_PRECISION) * job->size};
    if (status == MP_OK) {
        status = keep_clip(builder, &clip, job);
    }
    mp_buffer_free(&clip.tracks);
    mp_buffer_free(&clip.keys);
    return status;
}
