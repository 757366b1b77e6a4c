/* The rasteriser once more, with eight lanes. Pragmas choose AVX2, so that no build needs a flag.
 */
#include "base/cpu.h"

#if MP_BUILDS_AVX2

/* These headers come before the pragmas, which must not apply to them. */
#include "base/memory.h"
#include "base/mesh.h"

#include <immintrin.h>
#include <math.h>
#include <string.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC target("avx2")
#endif

#define MP_LANES_AVX2
#include "player/raster_kernel.h"

mp_status mp_raster_draw_avx2(uint8_t *rgba, size_t width, size_t height,
                              const mp_raster_scene *scene)
{
    return draw_scene(rgba, width, height, scene);
}

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
