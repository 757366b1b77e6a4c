/* config.txt, which chooses how vertex attributes are stored: lines of `attribute type [fraction]`
 * in any case, where `#` starts a comment. */
#ifndef MP_CONFIG_H
#define MP_CONFIG_H

#include "base/buffer.h"

enum { MP_GX_CONFIG_ATTRIBUTES = 12, MP_GX_NO_FRACTION = -1 };

/* "position", "normal", "color0" and so on, in the order of a vertex. */
extern const char *const mp_gx_config_attributes[MP_GX_CONFIG_ATTRIBUTES];

typedef struct {
    size_t line;      /* counted from 1; 0 if the file does not name the attribute */
    const char *type; /* in its first spelling: "f32" for "FLOAT" */
    int fraction;     /* MP_GX_NO_FRACTION if none is stated, or the hardware leaves no choice */
    /* What the hardware uses in place of a different stated fraction, or MP_GX_NO_FRACTION. */
    int forced_fraction;
} mp_gx_stated_format;

/* Parses the file. `text` is UTF-8 without a byte-order mark. The message of MP_BAD_FILE begins
 * with "line N: ". */
mp_status mp_gx_config_parse(mp_gx_stated_format formats[MP_GX_CONFIG_ATTRIBUTES], mp_text text,
                             mp_error *error);

#endif
