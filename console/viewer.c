/* The program that `meshport preview` puts a model into. docs/vmd-loader.md lists its controls. */
#include "console.h"
#include "gamecube/camera.h"
#include "vmd.h"

#include <math.h>

enum { FRAME_RATE = 60, MEASURED_MOMENTS = 16 };
static const uint8_t BACKGROUND[3] = {58, 64, 76};
static const mp_sun SUNS[MP_LIGHT_COUNT] = {{{-0.2f, 0.5f, 0.85f}, {200, 200, 200}}};
static const double STICK_SPEED = 0.04; /* radians, or parts of the distance, in a frame */

typedef struct {
    vmd_model model;
    vmd_instance instance;
    uint32_t clip; /* or VMD_NONE */
    float seconds, duration;
    bool is_paused, is_turning;
    mp_orbit fitted, camera;
} viewer;

/* Returns the camera that keeps all of the clip's motion in view. */
static mp_orbit fit_clip(viewer *v)
{
    vmd_matrix identity = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    float min[3] = {INFINITY, INFINITY, INFINITY}, max[3] = {-INFINITY, -INFINITY, -INFINITY};
    vmd_set_projection(&v->instance, NULL);
    for (int i = 0; v->clip != VMD_NONE && i <= MEASURED_MOMENTS; i++) {
        float low[3], high[3];
        float seconds = v->duration * (float)i / (float)MEASURED_MOMENTS;
        vmd_sample(&v->model, v->clip, seconds, false, v->instance.pose);
        vmd_update(&v->instance, identity);
        vmd_measure(&v->instance, low, high);
        for (int axis = 0; axis < 3; axis++) {
            min[axis] = fminf(min[axis], low[axis]);
            max[axis] = fmaxf(max[axis], high[axis]);
        }
    }
    bool has_box =
        isfinite(max[0] - min[0] + max[1] - min[1] + max[2] - min[2]) && min[0] <= max[0];
    return has_box ? mp_fit_orbit(min, max) : mp_fit_orbit(v->model.min, v->model.max);
}

static void start_clip(viewer *v, uint32_t clip)
{
    vmd_clip playing = {.name = "(rest pose)"};
    v->clip = clip < v->model.clip_count ? clip : VMD_NONE;
    if (v->clip != VMD_NONE) {
        playing = vmd_get_clip(&v->model, clip);
    }
    v->seconds = 0;
    v->duration = playing.duration;
    v->is_paused = false;
    vmd_animate(&v->instance, VMD_NONE, 0, false, 1);
    v->fitted = fit_clip(v);
    console_report(playing.name, v->clip == VMD_NONE ? 0 : clip + 1);
}

/* Goes to another clip, and keeps the user's angles and zoom. The rest pose follows the last. */
static void change_clip(viewer *v, bool forwards)
{
    uint32_t count = v->model.clip_count, place = v->clip == VMD_NONE ? count : v->clip;
    mp_orbit before = v->camera;
    double zoom = before.distance / v->fitted.distance;
    start_clip(v, (place + (forwards ? 1 : count)) % (count + 1));
    v->camera = v->fitted;
    v->camera.heading = before.heading;
    v->camera.elevation = before.elevation;
    v->camera.distance *= zoom;
}

static void press(viewer *v, uint32_t buttons)
{
    if (buttons & (PAD_A | PAD_B)) {
        change_clip(v, buttons & PAD_A);
    }
    if (buttons & PAD_X) {
        v->is_paused = !v->is_paused;
    }
    if (buttons & PAD_Y) {
        v->is_turning = !v->is_turning;
    }
    if (buttons & PAD_START) {
        v->camera = v->fitted;
        v->is_turning = false;
    }
}

static double clamp(double value, double least, double most)
{
    return value < least ? least : value > most ? most : value;
}

static void move_camera(viewer *v, const console_pad *pad)
{
    mp_orbit *camera = &v->camera;
    if (pad->stick[0] != 0 || pad->stick[1] != 0) {
        v->is_turning = false;
    }
    if (v->is_turning) {
        camera->heading -= MP_FULL_TURN / CONSOLE_CARGO->settings[MP_VIEWER_TURN_FRAMES];
    }
    camera->heading -= STICK_SPEED * pad->stick[0];
    camera->elevation =
        clamp(camera->elevation - STICK_SPEED * pad->stick[1], -MP_FULL_TURN / 4, MP_FULL_TURN / 4);
    camera->distance = clamp(camera->distance * (1 - STICK_SPEED / 2 * pad->c_stick[1]),
                             v->fitted.distance / 50, v->fitted.distance * 10);
}

static void draw(viewer *v)
{
    float projection[16];
    vmd_matrix view;
    mp_orbit_projection(&v->camera, projection);
    mp_orbit_view(&v->camera, view);
    vmd_sample(&v->model, v->clip, v->seconds, true, v->instance.pose);
    vmd_animate(&v->instance, v->clip, v->seconds, true, 1);
    vmd_set_projection(&v->instance, (float (*)[4])projection);
    mp_recorder_begin_frame(projection, SUNS);
    vmd_update(&v->instance, view);
    vmd_draw(&v->instance, VMD_ALL);
    console_show(BACKGROUND);
}

int main(void)
{
    static viewer v = {.is_turning = true};
    if (!vmd_open(&v.model, CONSOLE_CARGO->file, CONSOLE_CARGO->size, NULL)) {
        return 1;
    }
    size_t size = vmd_memory_size(&v.model);
    if (!vmd_init(&v.instance, &v.model, console_allocate(size), size)) {
        return 2;
    }
    vmd_flush(&v.model);
    start_clip(&v, CONSOLE_CARGO->settings[MP_VIEWER_CLIP]);
    v.camera = v.fitted;
    mp_recorder_begin_frame((const float[16]){0}, SUNS);
    console_show(BACKGROUND); /* clears for the first frame */

    for (uint32_t held = 0;;) {
        uint32_t start = console_ticks();
        draw(&v);
        /* A heavy model takes several fields, and its clip must not slow down. */
        uint32_t field = CONSOLE_TICKS_A_SECOND / FRAME_RATE;
        uint32_t fields = (console_ticks() - start + field / 2) / field;
        if (!v.is_paused && v.duration > 0) {
            v.seconds = fmodf(v.seconds + fmaxf((float)fields, 1) / (float)FRAME_RATE, v.duration);
        }
        console_pad pad = console_read_pad();
        press(&v, pad.buttons & ~held);
        held = pad.buttons;
        move_camera(&v, &pad);
    }
}
