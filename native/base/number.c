#include "base/number.h"

#include <stdbool.h>
#include <stdlib.h>

enum {
    EXACT_POWERS = 22,     /* 10^22 is the last power of ten that a double holds exactly */
    FARTHEST_POWER = 400,  /* takes any 19 digits to 0 or to infinity */
    ENDLESS_POWER = 100000 /* far past the range of a double, and far from overflowing an int */
};

/* Each macro puts each of the ten digits before some hexadecimal bytes, as the next byte. */
#define FOURTH(n)                                                                                  \
    0x00##n, 0x01##n, 0x02##n, 0x03##n, 0x04##n, 0x05##n, 0x06##n, 0x07##n, 0x08##n, 0x09##n
#define THIRD(n)                                                                                   \
    FOURTH(00##n), FOURTH(01##n), FOURTH(02##n), FOURTH(03##n), FOURTH(04##n), FOURTH(05##n),      \
        FOURTH(06##n), FOURTH(07##n), FOURTH(08##n), FOURTH(09##n)
#define SECOND(n)                                                                                  \
    THIRD(00##n), THIRD(01##n), THIRD(02##n), THIRD(03##n), THIRD(04##n), THIRD(05##n),            \
        THIRD(06##n), THIRD(07##n), THIRD(08##n), THIRD(09##n)

const uint32_t mp_four_digits[10000] = {SECOND(00), SECOND(01), SECOND(02), SECOND(03), SECOND(04),
                                        SECOND(05), SECOND(06), SECOND(07), SECOND(08), SECOND(09)};

char *mp_format_long_uint(char *out, uint64_t value)
{
    char reversed[20];
    size_t count = 0;
    do {
        reversed[count++] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    while (count) {
        *out++ = reversed[--count];
    }
    return out;
}

double mp_times_power_of_ten(double value, int exponent)
{
    static const double powers[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    for (; exponent > EXACT_POWERS; exponent -= EXACT_POWERS) {
        value *= powers[EXACT_POWERS];
    }
    for (; exponent < -EXACT_POWERS; exponent += EXACT_POWERS) {
        value /= powers[EXACT_POWERS];
    }
    return exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
}

char *mp_format_huge(char *out, double value)
{
    if (!isfinite(value)) {
        return mp_format_uint(out, 0);
    }
    int exponent = 0;
    while (fabs(mp_times_power_of_ten(value, -exponent)) >= 1e15) {
        exponent++;
    }
    out = mp_format_scaled(out, mp_round(mp_times_power_of_ten(value, -exponent)), 0);
    if (exponent == 0) {
        return out;
    }
    *out = 'e';
    return mp_format_uint(out + 1, (uint64_t)exponent);
}

static bool is_digit(const char *text, const char *end)
{
    return text < end && *text >= '0' && *text <= '9';
}

static const char *parse_sign(bool *negative, const char *text, const char *end)
{
    *negative = text < end && *text == '-';
    return text < end && (*text == '-' || *text == '+') ? text + 1 : text;
}

/* Adds an exponent such as "e-7" to *exponent, if the text starts with one. */
static const char *parse_exponent(int *exponent, const char *text, const char *end)
{
    if (text == end || (*text != 'e' && *text != 'E')) {
        return text;
    }
    bool negative;
    const char *at = parse_sign(&negative, text + 1, end);
    if (!is_digit(at, end)) {
        return text;
    }
    int power = 0;
    for (; is_digit(at, end); at++) {
        power = power < ENDLESS_POWER ? 10 * power + (*at - '0') : power;
    }
    *exponent += negative ? -power : power;
    return at;
}

const char *mp_parse_double(double *value, const char *text, const char *end)
{
    const uint64_t full = 1000000000000000000; /* later digits are below a double's precision */
    bool negative;
    bool has_digit = false;
    uint64_t digits = 0;
    int exponent = 0;
    for (text = parse_sign(&negative, text, end); is_digit(text, end); text++) {
        has_digit = true;
        if (digits < full) {
            digits = 10 * digits + (uint64_t)(*text - '0');
        } else if (exponent < ENDLESS_POWER) {
            exponent++;
        }
    }
    if (text < end && *text == '.') {
        for (text++; is_digit(text, end); text++) {
            has_digit = true;
            if (digits < full && exponent > -ENDLESS_POWER) {
                digits = 10 * digits + (uint64_t)(*text - '0');
                exponent--;
            }
        }
    }
    if (!has_digit) {
        return NULL;
    }
    text = parse_exponent(&exponent, text, end);
    /* Scaling takes a step for every 22 powers, so "1e-999999" would take 45,000. */
    if (abs(exponent) > FARTHEST_POWER) {
        exponent = exponent < 0 ? -FARTHEST_POWER : FARTHEST_POWER;
    }
    double magnitude = mp_times_power_of_ten((double)digits, exponent);
    *value = negative ? -magnitude : magnitude;
    return isfinite(magnitude) ? text : NULL;
}
