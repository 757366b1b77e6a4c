/* Entry points into the C core that only tests need. core_calls.py compiles and calls them. */
#include "gamecube/preview.h"

#include <stdlib.h>
#include <string.h>

/* One model with one instance, laid out as the console's memory. */
typedef struct {
    uint8_t *ram;
    vmd_model model;
    vmd_instance instance;
    mp_recorder recorder;
} game;

/* Returns NULL if the loader refuses the file. */
game *open_game(const uint8_t *file, size_t size)
{
    size_t room = MP_RAM_END - MP_RAM_START;
    game *g = calloc(1, sizeof *g);
    g->ram = aligned_alloc(VMD_ALIGNMENT, room);
    vmd_fault fault;
    if (size > room || !vmd_open(&g->model, memcpy(g->ram, file, size), size, &fault) ||
        !vmd_init(&g->instance, &g->model, g->ram + g->model.size, room - g->model.size)) {
        free(g->ram);
        free(g);
        return NULL;
    }
    mp_recorder_start(&g->recorder, g->ram);
    vmd_flush(&g->model);
    return g;
}

uint32_t find_node(const game *g, const char *name)
{
    return vmd_find_node(&g->model, name);
}

/* Returns the instance's pose, which the caller may change before draw_frame. */
vmd_transform *play_clips(game *g, const mp_playing *clips, size_t count)
{
    mp_play_clips(g->instance.pose, &g->model, clips, count);
    return g->instance.pose;
}

void draw_frame(game *g, const float *projection, vmd_matrix view, const mp_sun *suns,
                const uint8_t *next_background)
{
    mp_recorder_begin_frame(projection, suns);
    vmd_update(&g->instance, view);
    vmd_draw(&g->instance, VMD_ALL);
    mp_recorder_end_frame(next_background);
}

void close_game(game *g, mp_buffer *log)
{
    mp_recorder_finish(log);
    free(g->ram);
    free(g);
}

void free_buffer(mp_buffer *buffer)
{
    mp_buffer_free(buffer);
}
