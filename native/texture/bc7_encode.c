#include "texture/bc7.h"

#include "base/cpu.h"
#include "texture/bc7_kernel.h"

void mp_bc7_encode(uint8_t *out, const uint8_t *rgba, size_t width, size_t height, bool best,
                   bool baseline)
{
    if (!baseline && mp_cpu_has_avx2()) {
#if MP_BUILDS_AVX2
        mp_bc7_encode_avx2(out, rgba, width, height, best);
        return;
#endif
    }
    encode_image(out, rgba, width, height, best);
}
