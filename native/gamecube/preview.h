/* Runs the games' loader inside Meshport, to check a file and to draw it into a FIFO log. */
#ifndef MP_GAMECUBE_PREVIEW_H
#define MP_GAMECUBE_PREVIEW_H

#include "gamecube/recorder/recorder.h"
#include "runtime/vmd.h"

/* A checked copy of a file, aligned as the loader needs it. */
typedef struct {
    vmd_model model;
    void *allocation;
} mp_loaded_vmd;

/* Copies and checks a file. Free `loaded->allocation` whatever the status. */
mp_status mp_load_vmd(mp_loaded_vmd *loaded, mp_text file, mp_error *error);

/* A moment of a clip. Every field is a float, so that it can be a row of a numpy array. */
typedef struct {
    float clip, seconds, loop, weight;
} mp_playing;

/* Starts from the rest pose, and blends towards each clip in turn. */
void mp_play_clips(vmd_transform *pose, const vmd_model *model, const mp_playing *clips,
                   size_t count);

/* Finds the box that holds the vertices while each of the clips is played by itself. */
mp_status mp_measure_clips(float box[2][3], const vmd_model *model, const mp_playing *clips,
                           size_t count);

typedef struct {
    const float *projection; /* 4x4 */
    const float *view;       /* 3x4 */
    const uint8_t *background;
    const mp_sun *suns; /* MP_LIGHT_COUNT of them */
    const mp_playing *clips;
    size_t clip_count;
} mp_preview_frame;

/* Draws the frames into a FIFO log. Each frame clears the screen for the next, and the last for the
 * first. Unless `budget` is 0, frames are repeated in place of the next ones, so that together they
 * take about that many bytes at most. Free `log` whatever the status. */
mp_status mp_record_preview(mp_buffer *log, const vmd_model *model, const mp_preview_frame *frames,
                            size_t count, size_t budget, mp_error *error);

#endif
