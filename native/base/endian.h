/* Loads and stores big-endian numbers at any alignment. A store returns the address after the
 * number. */
#ifndef MP_ENDIAN_H
#define MP_ENDIAN_H

#include <stdint.h>
#include <string.h>

static inline uint8_t *mp_store_be16(uint8_t *out, uint32_t value)
{
    out[0] = (uint8_t)(value >> 8);
    out[1] = (uint8_t)value;
    return out + 2;
}

static inline uint8_t *mp_store_be32(uint8_t *out, uint32_t value)
{
    return mp_store_be16(mp_store_be16(out, value >> 16), value);
}

static inline uint8_t *mp_store_be_float(uint8_t *out, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return mp_store_be32(out, bits);
}

static inline uint16_t mp_load_be16(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static inline uint32_t mp_load_be32(const uint8_t *bytes)
{
    return (uint32_t)mp_load_be16(bytes) << 16 | mp_load_be16(bytes + 2);
}

#endif
