/* What a .dol carries for the program in it, and where. Both sides include this. */
#ifndef MP_GAMECUBE_CARGO_H
#define MP_GAMECUBE_CARGO_H

#include <stdint.h>

/* The cargo, then the program's working memory, lie between these addresses. */
#define MP_CARGO_START 0x80100000u
#define MP_CARGO_END 0x816C0000u

enum { MP_CARGO_SETTINGS = 7 };
enum { MP_VIEWER_CLIP, MP_VIEWER_TURN_FRAMES }; /* the viewer's settings */

/* Big-endian. The file is aligned to 32 bytes. */
typedef struct {
    uint32_t size;
    uint32_t settings[MP_CARGO_SETTINGS];
    uint8_t file[];
} mp_cargo;

#endif
