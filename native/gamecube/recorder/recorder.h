/* Turns the calls of gx.h into a FIFO log (.dff): the commands of each frame, and the memory that
 * they read. As on the console, memory reaches the graphics processor only when it is flushed. */
#ifndef MP_RECORDER_H
#define MP_RECORDER_H

#include "base/buffer.h"

#include <string.h>

enum { MP_SCREEN_WIDTH = 640, MP_SCREEN_HEIGHT = 480, MP_LIGHT_COUNT = 8 };
/* The part of the console's memory that a log may fill. */
enum { MP_RAM_START = 0x00100000, MP_RAM_END = 0x01200000 };

/* The graphics processor has three banks of registers: BP for pixels, CP for vertex formats, and
 * XF for transforms and lighting. */
typedef struct {
    uint32_t bp[256];
    uint32_t stale_bp[8]; /* a bit for each that has changed, and is not yet sent */
    bool is_bp_stale, is_format_stale, are_slots_stale;
    uint32_t matrix_slots[2];       /* six bits each: the position, then eight texgens */
    uint8_t modes[21], formats[21]; /* by attribute; a format is components | type << 1 */
    uint8_t fractions[21];
    uint32_t texture_shapes[8], palette_formats[20];
} mp_gx_state;

typedef struct {
    const uint8_t *ram; /* what stands at MP_RAM_START */
    mp_buffer log, frames;
    mp_buffer commands, updates; /* of the frame in hand */
    mp_gx_state state;
} mp_recorder;

typedef struct {
    float toward[3]; /* in the camera's space */
    float color[3];  /* 0 to 255 */
} mp_sun;

/* Makes `recorder` this thread's current one. Every pointer given to a GX call must be inside
 * `ram`. */
void mp_recorder_start(mp_recorder *recorder, const uint8_t *ram);

/* Starts a frame. `projection` is a 4x4 matrix by rows, with depths from -1 (near) to 0 (far). */
void mp_recorder_begin_frame(const float *projection, const mp_sun suns[MP_LIGHT_COUNT]);

/* Shows the frame, and clears the screen for the next. */
void mp_recorder_end_frame(const uint8_t clear[3]);

/* Shows the last frame once more, without storing its commands again. */
void mp_recorder_repeat_frame(void);

/* Ends the recording and hands over the log, which the caller frees whatever the status. */
mp_status mp_recorder_finish(mp_buffer *log);

/* Where the commands go: on the console to the hardware, and elsewhere to the current recorder. */
#ifdef MP_CONSOLE
#include "pipe.h"
#else
mp_gx_state *mp_recorder_state(void);
uint32_t mp_recorder_address(const void *pointer);
void mp_record_byte(uint8_t command);
void mp_record_word(uint32_t word);
static inline void mp_wait_for_room(void)
{
}
#endif
void mp_record_memory(const void *start, uint32_t size);

/* Copies the picture to a frame buffer, and clears the screen. */
void mp_record_copy(uint32_t address, const uint8_t clear[3]);

/* For gx.c. */
static inline void mp_record_float(const float *value)
{
    uint32_t bits;
    memcpy(&bits, value, sizeof bits);
    mp_record_word(bits);
}

void mp_record_call(const void *list, uint32_t size);
void mp_record_bp(uint32_t address, uint32_t value);
void mp_record_cp(uint32_t address, uint32_t value);
void mp_record_xf(uint32_t address, uint32_t value);
void mp_record_xf_floats(uint32_t address, const float *values, uint32_t count);

#endif
