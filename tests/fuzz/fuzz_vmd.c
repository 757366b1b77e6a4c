/* Uses whatever the loader accepts. The file and the working memory have blocks of their exact
 * size, so that a sanitizer sees any step outside them. */
#include "fuzz.h"

#include "gamecube/recorder/recorder.h"
#include "runtime/vmd.h"

#include <malloc.h>

static uint8_t *allocate(size_t size)
{
    return memalign(VMD_ALIGNMENT, size); /* Unlike aligned_alloc, it takes any size. */
}

static void check_name(const vmd_model *model, const char *name)
{
    vmd_section pool = model->sections[VMD_NAMES];
    assert(lies_within((mp_text){name, strlen(name) + 1},
                       (mp_text){(const char *)model->file + pool.offset, pool.size}));
}

static void describe(const vmd_model *model)
{
    for (uint32_t i = 0; i < model->node_count; i++) {
        vmd_node node = vmd_get_node(model, i);
        check_name(model, node.name);
        assert(vmd_find_node(model, node.name) <= i);
        for (uint32_t k = 0; k < node.draw_count; k++) {
            vmd_pair pair = vmd_get_draw(model, node.first_draw + k);
            assert(pair.material < model->material_count && pair.mesh < model->mesh_count);
        }
    }
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        check_name(model, vmd_get_mesh(model, i).name);
    }
    for (uint32_t i = 0; i < model->material_count; i++) {
        check_name(model, vmd_get_material(model, i).name);
    }
    for (uint32_t i = 0; i < model->texture_count; i++) {
        check_name(model, vmd_get_texture(model, i).name);
    }
    for (uint32_t i = 0; i < model->clip_count; i++) {
        vmd_clip clip = vmd_get_clip(model, i);
        check_name(model, clip.name);
        assert(vmd_find_clip(model, clip.name) <= i);
        assert(clip.rate > 0 && clip.frame_count > 0 && clip.duration >= 0);
    }
}

/* The last time is a plain one, and its pose is the one that is drawn. */
static void play(const vmd_model *model, uint32_t clip, vmd_instance *instance)
{
    vmd_transform *pose = instance->pose;
    float end = vmd_get_clip(model, clip).duration;
    const float times[] = {NAN, -INFINITY, INFINITY, 1e30f, -1e-30f, 0, end, -end, 0.6f * end};
    for (size_t i = 0; i < sizeof times / sizeof *times; i++) {
        for (int loop = 0; loop < 2; loop++) {
            vmd_sample(model, clip, times[i], loop, pose);
            vmd_blend(model, (clip + 1) % model->clip_count, times[i], !loop, 0.3f, pose);
            vmd_animate(instance, clip, times[i], loop, 1);
            vmd_animate(instance, (clip + 1) % model->clip_count, times[i], !loop, 0.3f);
        }
    }
}

/* Draws once more under each of a game's controls. The model is its own texture set. */
static void control(vmd_instance *instance, vmd_matrix view)
{
    static const vmd_lighting lighting = {.lights = 0xFF, .attenuated = true};
    float projection[4][4] = {{1}, {0, 1}, {0, 0, -0.01f, -1.01f}, {0, 0, -1}};
    const vmd_model *model = instance->model;
    uint32_t textures = model->texture_count;
    assert(vmd_use_textures(instance, model) == textures);
    assert(!vmd_swap_texture(instance, textures, model, 0));
    assert(!vmd_swap_texture(instance, 0, model, textures));
    assert(!vmd_swap_texture_object(instance, textures, NULL));
    for (uint32_t i = 0; i < textures; i++) {
        assert(vmd_find_texture(model, vmd_get_texture(model, i).name) <= i);
        assert(vmd_swap_texture(instance, i, model, textures - 1));
    }
    instance->lighting = &lighting;
    for (uint8_t fade = 254; fade; fade++) {
        instance->tint = (vmd_color){10, 20, 30, fade};
        vmd_update(instance, view);
        vmd_draw(instance, VMD_ALL);
        vmd_set_projection(instance, projection);
        for (uint32_t i = 0; i < model->node_count; i++) {
            instance->hidden[i] = i % 3 == 2;
        }
    }
}

static void draw(const vmd_model *model)
{
    size_t size = vmd_memory_size(model);
    uint8_t *memory = allocate(size);
    vmd_matrix view = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, -5}};
    vmd_instance instance;
    assert(!vmd_init(&instance, model, memory + 1, size));
    assert(!size || !vmd_init(&instance, model, memory, size - 1));
    assert(vmd_init(&instance, model, memory, size));

    mp_recorder recorder;
    mp_buffer log;
    mp_recorder_start(&recorder, model->file);
    vmd_flush(model);
    vmd_update(&instance, view);
    for (uint32_t clip = 0; clip < model->clip_count; clip++) {
        play(model, clip, &instance);
        vmd_update(&instance, view);
    }
    vmd_draw(&instance, VMD_ALL);
    control(&instance, view);
    float min[3], max[3];
    vmd_measure(&instance, min, max);
    mp_recorder_finish(&log);
    mp_buffer_free(&log);
    free(memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *file = memcpy(allocate(size), data, size);
    vmd_model model;
    vmd_fault fault = {0};
    if (vmd_open(&model, file, size, &fault)) {
        describe(&model);
        draw(&model);
    } else {
        assert(fault.reason && fault.offset <= size);
    }
    assert(memcmp(file, data, size) == 0);
    free(file);
    return 0;
}
