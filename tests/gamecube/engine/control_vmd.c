/* Runs on the console. Draws the cargo's model once in each row of the screen, each time under
 * another of a game's controls. The cargo's first setting is where a texture set starts in it. */
#include "console.h"
#include "gamecube/recorder/gx.h"
#include "vmd.h"

/* test_dolphin_controls.py has the same rows. */
enum { PLAIN, TINTED, FADED, GONE, RELIT, DARK, SWAPPED, OWN_TEXTURE, SHARED, HIDDEN, MOVED, ROWS };

static vmd_model model, set;
static vmd_instance rows[ROWS];

static void take_control(void)
{
    static const vmd_lighting evening = {.lights = 1 << 1 | 1 << 4, .ambient = {0, 0, 60, 255}};
    static const vmd_lighting night = {.ambient = {10, 20, 30, 255}};
    static _Alignas(32) uint8_t texels[32];
    static GXTexObj grey;
    memset(texels, 90, sizeof texels);
    DCFlushRange(texels, sizeof texels);
    GX_InitTexObj(&grey, texels, 8, 4, 1 /* I8 */, GX_CLAMP, GX_CLAMP, 0);

    uint32_t texture = vmd_find_texture(&model, "picture");
    rows[TINTED].tint = (vmd_color){255, 128, 0, 255};
    rows[FADED].tint.a = 64;
    rows[GONE].tint.a = 0;
    rows[RELIT].lighting = &evening;
    rows[DARK].lighting = &night;
    vmd_swap_texture(rows + SWAPPED, texture, &model, vmd_find_texture(&model, "other"));
    vmd_swap_texture_object(rows + OWN_TEXTURE, texture, &grey);
    console_report("shared", vmd_use_textures(rows + SHARED, &set));
    rows[HIDDEN].hidden[vmd_find_node(&model, "parent")] = true;
    rows[HIDDEN].hidden[vmd_find_node(&model, "skin")] = true;
    rows[MOVED].pose[vmd_find_node(&model, "away")].translation[0] = 0;
}

static void draw(void)
{
    float projection[4][4] = {{1.0f / 16}, {0, 1.0f / 12}, {0, 0, -0.025f, -1}, {0, 0, 0, 1}};
    const mp_sun suns[MP_LIGHT_COUNT] = {
        [0] = {{0, 0, 1}, {200, 200, 200}},
        [1] = {{0, 0, 1}, {150, 0, 0}},
        [4] = {{0, 0, 1}, {0, 100, 0}},
    };
    mp_recorder_begin_frame(projection[0], suns);
    for (int i = 0; i < ROWS; i++) {
        vmd_matrix view = {{1, 0, 0, 0}, {0, 0.8f, 0, (float)(10 - 2 * i)}, {0, 0, 1, -10}};
        vmd_set_projection(rows + i, projection);
        vmd_update(rows + i, view);
        vmd_draw(rows + i, VMD_OPAQUE | VMD_CUTOUT);
    }
    for (int i = 0; i < ROWS; i++) {
        vmd_draw(rows + i, VMD_BLENDED);
    }
    console_show((const uint8_t[]){40, 80, 120});
}

int main(void)
{
    uint32_t start = CONSOLE_CARGO->settings[0];
    if (!vmd_open(&model, CONSOLE_CARGO->file, start, NULL) ||
        !vmd_open(&set, CONSOLE_CARGO->file + start, CONSOLE_CARGO->size - start, NULL)) {
        return 1;
    }
    vmd_flush(&model);
    vmd_flush(&set);
    size_t size = vmd_memory_size(&model);
    for (int i = 0; i < ROWS; i++) {
        vmd_init(rows + i, &model, console_allocate(size), size);
    }
    draw(); /* so that the controls change instances that have already been drawn */
    take_control();
    for (;;) {
        draw();
    }
}
