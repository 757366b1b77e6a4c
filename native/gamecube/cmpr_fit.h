/* The interface between cmpr.c, which collects an image's blocks, and cmpr_fit.c, which encodes
 * them. */
#ifndef MP_GAMECUBE_CMPR_FIT_H
#define MP_GAMECUBE_CMPR_FIT_H

#include "gamecube/texel.h"

#define MP_CMPR_BATCH 4

/* A block as its distinct colours. Entries past `count` are zero. */
typedef struct {
    uint8_t *out; /* where its 8 bytes go */
    int count;
    mp_texel colors[16];
    uint8_t weights[16]; /* how many texels have each colour */
    uint8_t slots[16];   /* which colour each texel has */
    uint16_t hidden;     /* a bit for each texel */
} mp_cmpr_block;

typedef enum {
    MP_CMPR_PLAIN,         /* up to two colours */
    MP_CMPR_FEW,           /* up to four */
    MP_CMPR_MANY,          /* more */
    MP_CMPR_HIGH_CONTRAST, /* a handful far apart, as in drawn art */
    MP_CMPR_KINDS
} mp_cmpr_kind;

void mp_cmpr_fit(const mp_cmpr_block batch[MP_CMPR_BATCH], mp_cmpr_kind kind);

#endif
