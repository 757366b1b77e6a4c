#include "scene/scene.h"

#include "base/number.h"

/* Rigs that came through FBX or glTF have scales such as 1.00003, which nobody meant. */
#define NOISE 1e-4

static void write_vector(mp_buffer *out, const char *key, double x, double y, double z, double w)
{
    mp_buffer_append_string(out, key);
    char *at = mp_buffer_reserve(out, 4 * (size_t)MP_NUMBER_ROOM);
    if (at) {
        at = mp_format_floats(at, (float[]){(float)x, (float)y, (float)z, (float)w}, 4);
        *at++ = '"';
        mp_buffer_commit(out, at);
    }
}

static bool is_scaled(mp_vec3 scale)
{
    return fabs(scale.x - 1) > NOISE || fabs(scale.y - 1) > NOISE || fabs(scale.z - 1) > NOISE;
}

static bool is_sheared(const mp_affine *pose, const mp_trs *trs)
{
    mp_affine kept = mp_affine_from_trs(trs);
    double loss = 0;
    for (int row = 0; row < 3; row++) {
        mp_vec3 lost = mp_vec3_subtract(mp_affine_row(pose, row), mp_affine_row(&kept, row));
        loss += mp_vec3_dot(lost, lost);
    }
    return loss > 1e-6 * mp_vec3_dot(trs->scale, trs->scale);
}

static void write_key(mp_buffer *out, mp_text name, const mp_trs *key)
{
    mp_vec3 t = key->translation;
    mp_quat q = key->rotation;
    mp_buffer_append_text(out, name);
    write_vector(out, ": {\"LocationVec\": \"", t.x, t.y, t.z, 1);
    write_vector(out, ", \"RotationQuat\": \"", q.x, q.y, q.z, q.w);
    if (is_scaled(key->scale)) {
        write_vector(out, ", \"ScaleVec\": \"", key->scale.x, key->scale.y, key->scale.z, 1);
    }
    mp_buffer_append_string(out, "}");
}

typedef struct {
    mp_trs in_armature;
    mp_quat last_rotation;
} bone_state;

static void write_frame(mp_buffer *out, mp_scene_clip_notes *notes, bone_state *bones,
                        const mp_scene_clip *clip, size_t frame)
{
    char number[MP_NUMBER_ROOM];
    mp_buffer_append_string(out, frame ? ",\n    \"" : "\n    \"");
    mp_buffer_append(out, number, (size_t)(mp_format_uint(number, frame) - number));
    mp_buffer_append_string(out, "\": {");
    for (size_t bone = 0; bone < clip->bone_count; bone++) {
        mp_affine pose;
        memcpy(&pose, clip->poses + 16 * (frame * clip->bone_count + bone), sizeof pose);
        mp_trs key = bones[bone].in_armature = mp_trs_from_affine(&pose);
        notes->scaled |= is_scaled(key.scale);
        notes->sheared |= is_sheared(&pose, &key);
        if (clip->parents[bone] >= 0) {
            key = mp_trs_relative(&bones[clip->parents[bone]].in_armature, &key);
        }
        mp_quat last = frame ? bones[bone].last_rotation : (mp_quat){0, 0, 0, 1};
        bones[bone].last_rotation = key.rotation = mp_quat_near(key.rotation, last);
        mp_buffer_append_string(out, bone ? ",\n      " : "\n      ");
        write_key(out, clip->names[bone], &key);
    }
    mp_buffer_append_string(out, "\n    }");
}

mp_status mp_scene_write_frames(mp_buffer *out, mp_scene_clip_notes *notes,
                                const mp_scene_clip *clip)
{
    *notes = (mp_scene_clip_notes){0};
    for (size_t bone = 0; bone < clip->bone_count; bone++) {
        if (clip->parents[bone] >= (int64_t)bone) {
            return MP_BAD_INDEX;
        }
    }
    bone_state *bones = mp_allocate_zeroed(clip->bone_count, sizeof *bones);
    if (!bones) {
        return MP_OUT_OF_MEMORY;
    }
    mp_buffer_append_string(out, "{");
    for (size_t frame = 0; frame < clip->frame_count; frame++) {
        write_frame(out, notes, bones, clip, frame);
    }
    mp_buffer_append_string(out, "\n  }");
    free(bones);
    return mp_buffer_status(out);
}
