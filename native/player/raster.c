#include "player/raster.h"

#include "base/cpu.h"
#include "player/raster_kernel.h"

mp_status mp_raster_draw(uint8_t *rgba, size_t width, size_t height, const mp_raster_scene *scene)
{
    if (mp_cpu_has_avx2()) {
#if MP_BUILDS_AVX2
        return mp_raster_draw_avx2(rgba, width, height, scene);
#endif
    }
    return draw_scene(rgba, width, height, scene);
}
