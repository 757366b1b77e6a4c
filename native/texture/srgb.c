#include "texture/srgb.h"

#include "base/color.h"

void mp_srgb_tables_fill(mp_srgb_tables *tables)
{
    for (int byte = 0; byte < 256; byte++) {
        tables->linear[byte] = (float)mp_linear_from_srgb(byte / 255.0);
        tables->next_from[byte] = byte < 255 ? (float)mp_linear_from_srgb((byte + 0.5) / 255) : 2;
    }
    uint8_t byte = 0;
    for (int step = 0; step <= MP_LIGHT_STEPS; step++) {
        if ((float)step / (float)MP_LIGHT_STEPS >= tables->next_from[byte]) {
            byte++;
        }
        tables->lowest[step] = byte;
    }
}
