/* The part of the standard header that libc.c has. */
#ifndef CONSOLE_MATH_H
#define CONSOLE_MATH_H

#define INFINITY __builtin_inff()
#define isfinite(x) __builtin_isfinite(x)
#define isnan(x) __builtin_isnan(x)
#define fabs(x) __builtin_fabs(x)
#define fabsf(x) __builtin_fabsf(x)

double sqrt(double x);
double sin(double x);
double cos(double x);
float sqrtf(float x);
float sinf(float x);
float cosf(float x);
float floorf(float x);
float fmodf(float x, float y);
float fminf(float a, float b);
float fmaxf(float a, float b);

#endif
