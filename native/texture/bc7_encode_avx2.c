/* The encoder once more, with eight lanes. Pragmas choose AVX2, so that no build needs a flag. */
#include "base/cpu.h"

#if MP_BUILDS_AVX2

/* These headers come before the pragmas, which must not apply to them. */
#include <immintrin.h>
#include <string.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC target("avx2")
#endif

#define MP_LANES_AVX2
#include "texture/bc7_kernel.h"

void mp_bc7_encode_avx2(uint8_t *out, const uint8_t *rgba, size_t width, size_t height, bool best)
{
    encode_image(out, rgba, width, height, best);
}

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
