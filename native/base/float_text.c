#include "base/number.h"

#include "base/weld.h"

enum { MAX_LEADING_ZEROS = 5, MAX_WHOLE_DIGITS = 15 };

typedef struct {
    uint32_t digits;
    int exponent; /* of ten */
} decimal;

/* Finds the shortest decimal that reads back as this float. Any number between the midpoints to the
 * float's two neighbours will do. Scaled to nine digits that range is a few units wide, and doubles
 * hold its ends to a millionth of a unit. */
static decimal shortest(float magnitude)
{
    const double margin = 1e-5;
    uint32_t bits = mp_word_from_float(magnitude);
    double value = magnitude;
    double below = value - mp_float_from_word(bits - 1);
    double above = mp_float_from_word(bits + 1) - value;
    above = isfinite(above) ? above : below;

    uint64_t wide;
    memcpy(&wide, &value, sizeof wide);
    int binary_exponent = (int)(wide >> 52) - 1023;
    /* 1233 / 4096 is log10(2). The 4096 keeps the product positive, so that it rounds down. */
    int exponent = (binary_exponent + 4096) * 1233 / 4096 - 1233 - 8;
    double scale = mp_times_power_of_ten(1, -exponent);
    uint32_t low = (uint32_t)((value - below / 2) * scale + margin) + 1;
    uint32_t high = (uint32_t)((value + above / 2) * scale - margin);
    double unit = 1;
    for (; (low + 9) / 10 <= high / 10; exponent++) {
        low = (low + 9) / 10;
        high /= 10;
        unit *= 10;
    }
    uint32_t digits = (uint32_t)(value * scale / unit + 0.5);
    digits = digits < low ? low : digits;
    return (decimal){digits > high ? high : digits, exponent};
}

char *mp_format_float(char *out, float value)
{
    if (value == 0 || !isfinite(value)) {
        return mp_format_uint(out, 0);
    }
    *out = '-';
    out += value < 0;
    decimal number = shortest(fabsf(value));
    char digits[MP_NUMBER_ROOM] = {0};
    int count = (int)(mp_format_uint(digits, number.digits) - digits);
    int whole = count + number.exponent; /* digits before the point */

    /* Copies of a fixed size are single instructions. What they add is overwritten or ignored. */
    if (whole <= 0 && whole >= -MAX_LEADING_ZEROS) {
        memset(out, '0', 8);
        out[1] = '.';
        memcpy(out + 2 - whole, digits, 16);
        return out + 2 - whole + count;
    }
    bool is_plain = whole > 0 && whole <= MAX_WHOLE_DIGITS;
    int before_point = is_plain ? whole : 1;
    memcpy(out, digits, 16);
    if (before_point >= count) {
        memset(out + count, '0', 16);
        out += before_point;
    } else {
        out[before_point] = '.';
        memcpy(out + before_point + 1, digits + before_point, 16);
        out += count + 1;
    }
    if (is_plain) {
        return out;
    }
    *out++ = 'e';
    return mp_format_scaled(out, whole - 1, 0);
}

char *mp_format_floats(char *out, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        *out = ' ';
        out = mp_format_float(out + (i > 0), values[i]);
    }
    return out;
}
