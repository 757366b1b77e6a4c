#include "gamecube/preview.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_LOG = 1 << 30 };

/* Returns an aligned copy of `data` with `extra` bytes of room after it, or NULL. Windows has no
 * aligned_alloc. */
static uint8_t *aligned_copy(void **allocation, const void *data, size_t size, size_t extra)
{
    uint8_t *start = malloc(size + extra + VMD_ALIGNMENT);
    *allocation = start;
    if (!start) {
        return NULL;
    }
    return memcpy(start + VMD_ALIGNMENT - (uintptr_t)start % VMD_ALIGNMENT, data, size);
}

static mp_status open_model(vmd_model *model, const uint8_t *file, size_t size, mp_error *error)
{
    vmd_fault fault;
    if (!file) {
        return MP_OUT_OF_MEMORY;
    }
    if (!vmd_open(model, file, size, &fault)) {
        return MP_FAIL(error, MP_BAD_FILE, "%s (at byte %lu); export the model again", fault.reason,
                       (unsigned long)fault.offset);
    }
    return MP_OK;
}

mp_status mp_load_vmd(mp_loaded_vmd *loaded, mp_text file, mp_error *error)
{
    const uint8_t *copy = aligned_copy(&loaded->allocation, file.data, file.size, 0);
    return open_model(&loaded->model, copy, file.size, error);
}

static uint32_t clip_of(const mp_playing *p)
{
    return p->clip >= 0 && p->clip < (float)VMD_NONE ? (uint32_t)p->clip : VMD_NONE;
}

/* Sets the instance's materials and visibility as mp_play_clips sets a pose. */
static void play_values(vmd_instance *instance, const mp_playing *clips, size_t count)
{
    vmd_animate(instance, VMD_NONE, 0, false, 1);
    for (const mp_playing *p = clips; p < clips + count; p++) {
        vmd_animate(instance, clip_of(p), p->seconds, p->loop != 0, p->weight);
    }
}

void mp_play_clips(vmd_transform *pose, const vmd_model *model, const mp_playing *clips,
                   size_t count)
{
    vmd_rest_pose(model, pose);
    for (const mp_playing *p = clips; p < clips + count; p++) {
        vmd_blend(model, clip_of(p), p->seconds, p->loop != 0, p->weight, pose);
    }
}

mp_status mp_measure_clips(float box[2][3], const vmd_model *model, const mp_playing *clips,
                           size_t count)
{
    vmd_matrix identity = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    size_t size = vmd_memory_size(model);
    void *allocation;
    uint8_t *memory = aligned_copy(&allocation, "", 0, size);
    vmd_instance instance;
    bool has_memory = vmd_init(&instance, model, memory, size);
    for (int axis = 0; axis < 3; axis++) {
        box[0][axis] = INFINITY;
        box[1][axis] = -INFINITY;
    }
    for (size_t i = 0; has_memory && i < count; i++) {
        float min[3], max[3];
        mp_play_clips(instance.pose, model, clips + i, 1);
        vmd_update(&instance, identity);
        vmd_measure(&instance, min, max);
        for (int axis = 0; axis < 3; axis++) {
            box[0][axis] = fminf(box[0][axis], min[axis]);
            box[1][axis] = fmaxf(box[1][axis], max[axis]);
        }
    }
    free(allocation);
    return has_memory ? MP_OK : MP_OUT_OF_MEMORY;
}

static mp_status record_frames(mp_buffer *log, vmd_instance *instance,
                               const mp_preview_frame *frames, size_t count, size_t budget,
                               mp_error *error)
{
    mp_recorder recorder;
    mp_status status = MP_OK;
    mp_recorder_start(&recorder, instance->model->file);
    vmd_flush(instance->model);
    for (size_t i = 0; i < count && status == MP_OK; i++) {
        size_t start = recorder.log.size;
        vmd_matrix view;
        memcpy(view, frames[i].view, sizeof view);
        mp_play_clips(instance->pose, instance->model, frames[i].clips, frames[i].clip_count);
        play_values(instance, frames[i].clips, frames[i].clip_count);
        mp_recorder_begin_frame(frames[i].projection, frames[i].suns);
        float projection[4][4];
        memcpy(projection, frames[i].projection, sizeof projection);
        vmd_set_projection(instance, projection);
        vmd_update(instance, view);
        vmd_draw(instance, VMD_ALL);
        mp_recorder_end_frame(frames[(i + 1) % count].background);
        uint64_t repeats = budget ? (uint64_t)(recorder.log.size - start) * count / budget : 0;
        for (; i > 0 && repeats > 0 && i + 1 < count; repeats--, i++) {
            mp_recorder_repeat_frame();
        }
        if (recorder.log.size > LARGEST_LOG) {
            status = MP_FAIL(error, MP_OUT_OF_RANGE, "the log passes 1 GiB; ask for fewer frames");
        }
    }
    mp_status finished = mp_recorder_finish(log);
    return status == MP_OK ? finished : status;
}

mp_status mp_record_preview(mp_buffer *log, const vmd_model *model, const mp_preview_frame *frames,
                            size_t count, size_t budget, mp_error *error)
{
    size_t working = vmd_memory_size(model), room = MP_RAM_END - MP_RAM_START;
    if (model->size + working > room) {
        return MP_FAIL(error, MP_OUT_OF_RANGE,
                       "it needs %lu bytes of the console's memory, and a preview has %lu; "
                       "use smaller textures or fewer triangles",
                       (unsigned long)(model->size + working), (unsigned long)room);
    }
    /* The console's memory: the file, then the instance. */
    void *allocation;
    uint8_t *ram = aligned_copy(&allocation, model->file, model->size, working);
    vmd_model in_ram;
    vmd_instance instance;
    mp_status status = open_model(&in_ram, ram, model->size, error);
    if (status == MP_OK) {
        status = vmd_init(&instance, &in_ram, ram + model->size, working)
                     ? record_frames(log, &instance, frames, count, budget, error)
                     : MP_OUT_OF_MEMORY;
    }
    free(allocation);
    return status;
}
