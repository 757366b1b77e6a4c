/* The functions of the C library that the loader and the viewer call. */
#include <math.h>
#include <stdint.h>
#include <string.h>

typedef uint32_t __attribute__((may_alias)) word;

void *(memcpy)(void *target, const void *source, size_t size)
{
    uint8_t *to = target;
    const uint8_t *from = source;
    if (((uintptr_t)to | (uintptr_t)from) % sizeof(word) == 0) {
        for (; size >= sizeof(word); size -= sizeof(word)) {
            *(word *)to = *(const word *)from;
            to += sizeof(word);
            from += sizeof(word);
        }
    }
    while (size--) {
        *to++ = *from++;
    }
    return target;
}

void *memmove(void *target, const void *source, size_t size)
{
    if ((uintptr_t)target <= (uintptr_t)source) {
        return (memcpy)(target, source, size); /* This one copies forwards. */
    }
    while (size--) {
        ((uint8_t *)target)[size] = ((const uint8_t *)source)[size];
    }
    return target;
}

void *(memset)(void *target, int value, size_t size)
{
    while (size--) {
        ((uint8_t *)target)[size] = (uint8_t)value;
    }
    return target;
}

int memcmp(const void *a, const void *b, size_t size)
{
    const uint8_t *left = a, *right = b;
    for (size_t i = 0; i < size; i++) {
        if (left[i] != right[i]) {
            return left[i] - right[i];
        }
    }
    return 0;
}

int strcmp(const char *a, const char *b)
{
    while (*a && *a == *b) {
        a++;
        b++;
    }
    return (uint8_t)*a - (uint8_t)*b;
}

/* The processor only estimates 1 / sqrt(x). Each of Newton's steps doubles the good digits. */
double sqrt(double x)
{
    if (x == 0 || x == INFINITY) {
        return x;
    }
    double inverse;
    __asm__("frsqrte %0, %1" : "=f"(inverse) : "f"(x));
    for (int step = 0; step < 3; step++) {
        inverse *= 1.5 - 0.5 * x * inverse * inverse;
    }
    return x * inverse;
}

static double nearest_whole(double x)
{
    const double shift = x < 0 ? -0x1p52 : 0x1p52; /* A double this large has no fraction. */
    return fabs(x) < 0x1p52 ? x + shift - shift : x;
}

double sin(double x)
{
    const double turn = 6.283185307179586;
    x -= turn * nearest_whole(x / turn);
    double term = x, sum = x;
    for (int power = 3; power < 25; power += 2) {
        term *= -x * x / (power * (power - 1));
        sum += term;
    }
    return sum;
}

double cos(double x)
{
    return sin(x + 1.5707963267948966);
}

float sqrtf(float x)
{
    return (float)sqrt(x);
}

float sinf(float x)
{
    return (float)sin(x);
}

float cosf(float x)
{
    return (float)cos(x);
}

float floorf(float x)
{
    double whole = nearest_whole(x);
    return (float)(whole > x ? whole - 1 : whole);
}

/* Takes away y times each power of two in turn, which is exact. */
float fmodf(float x, float y)
{
    double rest = fabs(x), unit = fabs(y), part = unit;
    if (!isfinite(x) || !(unit > 0)) {
        return __builtin_nanf("");
    }
    while (2 * part <= rest) {
        part *= 2;
    }
    for (; rest >= unit; part /= 2) {
        rest -= part <= rest ? part : 0;
    }
    return (float)(x < 0 ? -rest : rest);
}

float fminf(float a, float b)
{
    return a < b || isnan(b) ? a : b;
}

float fmaxf(float a, float b)
{
    return a > b || isnan(b) ? a : b;
}
