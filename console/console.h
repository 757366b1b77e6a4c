/* The little of a GameCube that a program needs to draw with the loader, without libogc.
 * It has run only in Dolphin, which sets up the memory map and the caches by itself.
 *
 * The hardware is started before `main`. Start each frame with mp_recorder_begin_frame. */
#ifndef CONSOLE_H
#define CONSOLE_H

#include "gamecube/cargo.h"
#include "gamecube/recorder/recorder.h"

#define CONSOLE_CARGO ((const mp_cargo *)MP_CARGO_START)

enum { CONSOLE_TICKS_A_SECOND = 40500000 };
enum { PAD_LEFT = 1, PAD_RIGHT = 2, PAD_A = 0x100, PAD_B = 0x200, PAD_X = 0x400 };
enum { PAD_Y = 0x800, PAD_START = 0x1000 };

typedef struct {
    uint32_t buttons;
    float stick[2], c_stick[2]; /* right and up, from -1 to 1 */
} console_pad;

/* Takes memory from behind the cargo, aligned to 32 bytes. Returns NULL if too little is left. */
void *console_allocate(size_t size);

/* Waits for the drawing to end, shows it, and clears the screen for the next frame. */
void console_show(const uint8_t clear[3]);

/* Reads the first controller. One that is not plugged in is at rest. */
console_pad console_read_pad(void);

/* Reads the clock, which wraps round after 106 seconds. */
uint32_t console_ticks(void);

/* Writes the line "name=value" to Dolphin's log. */
void console_report(const char *name, uint32_t value);

/* When it returns, its result is reported as "exit". */
int main(void);

#endif
