/* Formats and parses floating-point numbers. printf and strtod follow the locale, which any add-on
 * can switch to decimal commas, and they are ten times slower.
 *
 * A formatter needs MP_NUMBER_ROOM bytes at `out`, and may overwrite all of them. It writes no
 * terminator, and returns the end of the number. */
#ifndef MP_NUMBER_H
#define MP_NUMBER_H

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { MP_NUMBER_ROOM = 40 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "digits are stored as one 64-bit word");

#define MP_EIGHT_DIGITS 100000000U

/* The four decimal digits of each number below 10,000, one a byte, the leading digit lowest. */
extern const uint32_t mp_four_digits[10000];

/* Returns the eight decimal digits of value < 10^8, one a byte, the leading digit lowest. */
static inline uint64_t mp_spread_digits(uint32_t value)
{
    return mp_four_digits[value / 10000] | (uint64_t)mp_four_digits[value % 10000] << 32;
}

static inline void mp_store_digits(char *out, uint64_t digits)
{
    digits |= 0x3030303030303030;
    memcpy(out, &digits, sizeof digits);
}

char *mp_format_long_uint(char *out, uint64_t value);

static inline char *mp_format_uint(char *out, uint64_t value)
{
    if (value < 10) {
        *out = (char)('0' + value);
        return out + 1;
    }
    if (value >= MP_EIGHT_DIGITS) {
        return mp_format_long_uint(out, value);
    }
    uint64_t digits = mp_spread_digits((uint32_t)value);
    unsigned leading_zeros = (unsigned)__builtin_ctzll(digits) / 8;
    mp_store_digits(out, digits >> 8 * leading_zeros);
    return out + 8 - leading_zeros;
}

static inline uint32_t mp_power_of_ten(int exponent)
{
    static const uint32_t powers[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    return powers[exponent];
}

/* Writes units / 10^decimals, for 0 to 8 decimals, without trailing zeros. */
static inline char *mp_format_scaled(char *out, int64_t units, int decimals)
{
    uint64_t magnitude = units < 0 ? 0 - (uint64_t)units : (uint64_t)units;
    uint32_t one = mp_power_of_ten(decimals);
    *out = '-';
    out = mp_format_uint(out + (units < 0), magnitude / one);
    uint32_t fraction = (uint32_t)(magnitude % one);
    if (fraction == 0) {
        return out;
    }
    uint64_t digits = mp_spread_digits(fraction * mp_power_of_ten(8 - decimals));
    *out = '.';
    mp_store_digits(out + 1, digits);
    return out + 9 - __builtin_clzll(digits) / 8;
}

/* Returns the nearest integer, halves away from zero. |value| must be below 2^63. */
static inline int64_t mp_round(double value)
{
    return (int64_t)(value + copysign(0.5, value));
}

double mp_times_power_of_ten(double value, int exponent);

/* Writes a whole number of up to 15 digits, followed by an exponent from 10^15 on. */
char *mp_format_huge(char *out, double value);

/* Rounds to at most `decimals` places, 0 to 8. Never writes "-0". From 10^10 on it writes what
 * mp_format_huge does. Callers refuse NaN and infinity beforehand; here they become 0. */
static inline char *mp_format_fixed(char *out, double value, int decimals)
{
    if (!(fabs(value) < 1e10)) {
        return mp_format_huge(out, value);
    }
    return mp_format_scaled(out, mp_round(value * mp_power_of_ten(decimals)), decimals);
}

/* Writes the shortest text that reads back as the same float32, with an exponent only for very
 * large and very small ones. Never writes "-0". NaN and infinity become 0. */
char *mp_format_float(char *out, float value);

/* Writes several floats with spaces between them. Needs MP_NUMBER_ROOM bytes for each. */
char *mp_format_floats(char *out, const float *values, size_t count);

/* Reads a decimal number such as "-1.5e3" or ".5" from the start of [text, end). Returns where it
 * ends, or NULL if there is none or it overflows a double. Up to 15 digits with a power of ten up
 * to 22 are rounded correctly, and the rest to within a few units in the last place. */
const char *mp_parse_double(double *value, const char *text, const char *end);

#endif
