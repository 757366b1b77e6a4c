/* Runs on the console. Times the loader on the model in the cargo, and reports the clock's ticks.
 * The cargo's first setting is the width of the view in units; the camera looks down on the origin.
 * With OLD_LOADER it uses only what version 0.1.0 has. */
#include "console.h"
#include "vmd.h"

enum { FRAMES = 6 };

int main(void)
{
    vmd_model model;
    vmd_instance instance;
    if (!vmd_open(&model, CONSOLE_CARGO->file, CONSOLE_CARGO->size, NULL)) {
        return 1;
    }
    size_t size = vmd_memory_size(&model);
    if (!vmd_init(&instance, &model, console_allocate(size), size)) {
        return 2;
    }
    vmd_flush(&model);

    float zoom = 200 / (float)CONSOLE_CARGO->settings[0]; /* from a height of 100 */
    float projection[4][4] = {{zoom}, {0, zoom}, {0, 0, -0.001f, -1.001f}, {0, 0, -1}};
    const mp_sun suns[MP_LIGHT_COUNT] = {{{0, 0, 1}, {200, 200, 200}}};
#ifndef OLD_LOADER
    vmd_set_projection(&instance, projection);
#endif
    for (int frame = 0; frame < FRAMES; frame++) {
        vmd_matrix view = {{1, 0, 0, 0.01f * (float)frame}, {0, 0, -1, 0}, {0, 1, 0, -100}};
        vmd_sample(&model, 0, (float)frame / 60, true, instance.pose);
        mp_recorder_begin_frame(projection[0], suns);
        uint32_t start = console_ticks();
        vmd_update(&instance, view);
        uint32_t updated = console_ticks();
        vmd_draw(&instance, VMD_ALL);
        uint32_t drawn = console_ticks();
        console_show((const uint8_t[]){0, 0, 0});
        console_report("update", updated - start);
        console_report("frame", drawn - start);
    }
    return 0;
}
