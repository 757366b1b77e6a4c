/* What the processor can do, for code that is compiled for more than one instruction set. */
#ifndef MP_CPU_H
#define MP_CPU_H

#include <stdbool.h>

/* Whether this build can hold AVX2 code. gcc does not align the stack for it on Windows. */
#if defined(__x86_64__) && (defined(__clang__) || !defined(_WIN32))
#define MP_BUILDS_AVX2 1
#else
#define MP_BUILDS_AVX2 0
#endif

/* Whether the build, the processor and the system all allow AVX2. Asking takes microseconds in a
 * virtual machine, so keep it out of loops. */
bool mp_cpu_has_avx2(void);

#endif
