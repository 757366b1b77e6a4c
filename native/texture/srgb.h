/* Converts between sRGB bytes and linear light by table look-up, with the results of
 * base/color.h. */
#ifndef MP_SRGB_H
#define MP_SRGB_H

#include <stdint.h>

/* Steps of linear light that are finer than sRGB's finest, so each spans two bytes at most. */
enum { MP_LIGHT_STEPS = 4096 };

typedef struct {
    float linear[256];                  /* of each byte */
    float next_from[256];               /* the light from which the next byte is nearer */
    uint8_t lowest[MP_LIGHT_STEPS + 1]; /* the byte at the start of each step */
} mp_srgb_tables;

void mp_srgb_tables_fill(mp_srgb_tables *tables);

/* Encodes linear light, from 0 to 1, as an sRGB byte. `step` is the whole part of light x
 * MP_LIGHT_STEPS. */
static inline uint8_t mp_srgb_byte(const mp_srgb_tables *tables, float light, int32_t step)
{
    uint8_t byte = tables->lowest[step];
    return (uint8_t)(byte + (light >= tables->next_from[byte]));
}

#endif
