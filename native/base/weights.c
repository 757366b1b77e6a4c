#include "base/rig.h"

/* Blender leaves a vertex where it is when its weights sum to no more than this. */
#define LEAST_TOTAL 0.0001

static void insert(int32_t *bones, float *weights, int32_t bone, float weight)
{
    int place = MP_INFLUENCES;
    for (; place > 0 && weights[place - 1] < weight; place--) {
        if (place < MP_INFLUENCES) {
            bones[place] = bones[place - 1];
            weights[place] = weights[place - 1];
        }
    }
    if (place < MP_INFLUENCES) {
        bones[place] = bone;
        weights[place] = weight;
    }
}

static void normalise(int32_t *bones, float *weights)
{
    double total = 0;
    for (int i = 0; i < MP_INFLUENCES; i++) {
        total += weights[i];
    }
    for (int i = 0; i < MP_INFLUENCES; i++) {
        weights[i] = total > LEAST_TOTAL ? (float)(weights[i] / total) : 0;
        bones[i] = weights[i] > 0 ? bones[i] : 0;
    }
}

mp_status mp_reduce_weights(int32_t *bones, float *weights, size_t *cut,
                            const mp_vertex_groups *source, mp_error *error)
{
    size_t entry = 0;
    *cut = 0;
    for (size_t vertex = 0; vertex < source->vertex_count; vertex++) {
        size_t count = (size_t)source->counts[vertex];
        if (count > source->entry_count - entry) {
            return MP_FAIL(error, MP_BAD_INDEX, "its vertex groups do not match its vertices");
        }
        for (int i = 0; i < MP_INFLUENCES; i++) {
            bones[i] = 0;
            weights[i] = 0;
        }
        size_t influences = 0;
        for (; count; count--, entry++) {
            size_t group = (size_t)source->groups[entry];
            float weight = source->weights[entry];
            if (group >= source->group_count || source->group_bones[group] < 0) {
                continue;
            }
            if (!isfinite(weight)) {
                return MP_FAIL(error, MP_NOT_FINITE, "a weight is NaN or infinite; paint it anew");
            }
            influences += weight > 0;
            insert(bones, weights, source->group_bones[group], weight);
        }
        *cut += influences > MP_INFLUENCES;
        normalise(bones, weights);
        bones += MP_INFLUENCES;
        weights += MP_INFLUENCES;
    }
    return MP_OK;
}
