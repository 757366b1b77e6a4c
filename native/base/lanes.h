/* SIMD vectors that hold one texture block in each lane: four lanes for SSE2 and NEON, eight where
 * MP_LANES_AVX2 is defined. Nothing here mixes lanes or approximates, so every instruction set
 * computes the same values. */
#ifndef MP_LANES_H
#define MP_LANES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef MP_LANES_AVX2
#include <immintrin.h>
#define LANES 8
#define X86(operation) _mm256_##operation
#elif defined(__SSE2__)
#include <emmintrin.h>
#define LANES 4
#define X86(operation) _mm_##operation
#else
#define LANES 4
#endif

/* For functions that are fast only once their mode or channel count is a constant. */
#define INLINE static inline __attribute__((always_inline))
/* For short loops whose arrays should live in registers. */
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 64")
#endif

typedef float floats __attribute__((vector_size(4 * LANES)));
typedef int32_t ints __attribute__((vector_size(4 * LANES)));
typedef uint32_t words __attribute__((vector_size(4 * LANES)));
typedef ints masks; /* what comparisons give: all ones or all zeros */

INLINE floats splat(float value)
{
    return value - (floats){0};
}

INLINE floats to_floats(ints values)
{
    return __builtin_convertvector(values, floats);
}

INLINE ints to_ints(floats values)
{
    return __builtin_convertvector(values, ints);
}

INLINE ints pick_ints(masks condition, ints yes, ints no)
{
    return (condition & yes) | (~condition & no);
}

INLINE floats pick(masks condition, floats yes, floats no)
{
    return (floats)pick_ints(condition, (ints)yes, (ints)no);
}

INLINE floats lesser(floats a, floats b)
{
#ifdef X86
    return X86(min_ps)(a, b);
#else
    return pick(a < b, a, b);
#endif
}

INLINE floats greater(floats a, floats b)
{
#ifdef X86
    return X86(max_ps)(a, b);
#else
    return pick(a > b, a, b);
#endif
}

INLINE floats clamp(floats values, float maximum)
{
    return lesser(greater(values, splat(0)), splat(maximum));
}

/* Rounds by adding a number so large that no bits are left for the fraction. */
INLINE floats nearest(floats values)
{
    return (values + 0x1.8p23F) - 0x1.8p23F;
}

/* Returns 1 / values. A divisor may be 0 only where the result does not matter. */
INLINE floats reciprocal(floats values)
{
    return 1 / greater(values, splat(1e-6F));
}

/* Whether the condition holds in any lane. Use it only to skip work whose result no lane needs. */
INLINE bool any(masks condition)
{
    int32_t found = 0;
    for (int lane = 0; lane < LANES; lane++) {
        found |= condition[lane];
    }
    return found != 0;
}

#endif
