/* Emits TEV stages one operation at a time, and hands out their registers and konst colours. */
#ifndef MP_TEV_STAGES_H
#define MP_TEV_STAGES_H

#include "gamecube/tev.h"

typedef enum {
    MP_TEV_FROM_ZERO,
    MP_TEV_FROM_KONST,
    MP_TEV_FROM_TEXTURE,
    MP_TEV_FROM_CHANNEL,
    MP_TEV_FROM_REGISTER
} mp_tev_source;

typedef struct {
    mp_tev_source source;
    int index;     /* of the map, channel or register; for a konst, GX's selection */
    bool is_alpha; /* the alpha combiner can read it, and the colour combiner sees it as grey */
    bool is_spent; /* the operation that reads it gives up one hold on its register */
} mp_tev_value;

enum { MP_TEV_REGISTERS = 4 };

typedef struct {
    mp_tev_program *program;
    int holds[2][MP_TEV_REGISTERS]; /* of each register's colour, and of its alpha */
    bool konst_taken[MP_TEV_KONSTS][4];
    bool konst_changes[MP_TEV_KONSTS]; /* in a clip, so no other constant may share it */
    bool has_alpha_operation;          /* in the last stage */
    bool has_color_operation;
    bool has_failed; /* something ran out, so the program is of no use */
} mp_tev_emitter;

typedef enum { MP_TEV_PLUS, MP_TEV_MINUS, MP_TEV_IF_GREATER = 8 } mp_tev_operator;

/* (d + or - ((1 - c) a + c b)) x 2^shift, clamped; or with MP_TEV_IF_GREATER, d + (a > b ? c : 0).
 * An input that is left out is zero. */
typedef struct {
    mp_tev_value a, b, c, d;
    mp_tev_operator op;
    int shift;
} mp_tev_operation;

static inline mp_tev_value mp_tev_spent(mp_tev_value value)
{
    value.is_spent = true;
    return value;
}

/* Returns a constant. Equal ones share a konst, and eighths need none. */
mp_tev_value mp_tev_constant(mp_tev_emitter *e, const uint8_t rgb[3]);

/* Returns konst k's colour, which the caller fills in. */
mp_tev_value mp_tev_konst_color(int k);

/* Returns konst k's colour, or its alpha as a number. */
mp_tev_value mp_tev_own_konst(int k, bool is_color);

/* Adds holds on a value's register, if it has one. A new result has one hold. */
void mp_tev_hold(mp_tev_emitter *e, mp_tev_value value, int count);

/* Moves values into registers until one stage can read them all, as it has only one texture, one
 * channel and one konst. */
void mp_tev_separate(mp_tev_emitter *e, mp_tev_value *values, size_t count);

/* Emits an operation, in the alpha combiner if that can read all of its inputs. */
mp_tev_value mp_tev_emit(mp_tev_emitter *e, mp_tev_operation operation);

/* Leaves a value where the pixel's colour, or its alpha, is taken from. */
void mp_tev_output(mp_tev_emitter *e, mp_tev_value value, bool as_alpha);

#endif
