#include "base/cpu.h"

#if MP_BUILDS_AVX2

#include <cpuid.h>

/* Asks the processor directly, because __builtin_cpu_supports needs start-up code that zig does not
 * link. */
bool mp_cpu_has_avx2(void)
{
    unsigned eax, ebx, ecx, edx;
    __cpuid(1, eax, ebx, ecx, edx);
    if (!(ecx & bit_OSXSAVE) || !(ecx & bit_AVX)) {
        return false;
    }
    const unsigned saves_xmm_and_ymm = 6;
    __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
    if ((eax & saves_xmm_and_ymm) != saves_xmm_and_ymm) {
        return false;
    }
    return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ebx & bit_AVX2);
}

#else

bool mp_cpu_has_avx2(void)
{
    return false;
}

#endif
