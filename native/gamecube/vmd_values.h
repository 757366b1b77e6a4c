/* Writes buffer 2 of a VMD file: what clips do to materials and to the visibility of nodes.
 * docs/gamecube.md has the layout. */
#ifndef MP_VMD_VALUES_H
#define MP_VMD_VALUES_H

#include "base/buffer.h"

typedef enum {
    MP_VMD_VALUE_COLOR,    /* slot: one of a material's eight RGBA colours, from 0 to 255 */
    MP_VMD_VALUE_REGISTER, /* slot: one of its three TEV registers */
    MP_VMD_VALUE_UV_ROW,   /* slot: 2 x texgen + the row of its matrix */
    MP_VMD_VALUE_TEXTURE,  /* slot: a map; the first component is the number of a texture */
    MP_VMD_VALUE_VISIBLE   /* of a node; the first component is 0 or 1 */
} mp_vmd_value_kind;

/* Four numbers that clips can change. */
typedef struct {
    uint16_t owner; /* a material or a node */
    uint8_t kind, slot;
    float rest[4];
} mp_vmd_value;

typedef struct {
    size_t tracks, keys, bytes;
} mp_vmd_clip_size;

/* The tracks of all clips, gathered in any order. Initialise it with {0}. */
typedef struct {
    mp_vmd_clip_size added; /* since the caller last cleared it */
    mp_buffer entries, records, keys;
} mp_vmd_values;

/* Adds what a clip does to a value, unless that stays at rest. `frames` has four floats for each
 * frame. `holds` may be NULL, or tells for each frame that it lasts until the next. */
mp_status mp_vmd_add_value_track(mp_vmd_values *values, size_t clip, mp_vmd_value value,
                                 const float *frames, const uint8_t *holds, size_t frame_count);

/* Appends the section, or nothing if there is no track. A clip must have at most one track for a
 * value. */
mp_status mp_vmd_write_values(mp_buffer *out, const mp_vmd_values *values, size_t clip_count,
                              mp_error *error);

void mp_vmd_free_values(mp_vmd_values *values);

#endif
