/* What every fuzz target shares. A target states what must hold with assert. */
#ifndef MP_FUZZ_H
#define MP_FUZZ_H

#undef NDEBUG

#include "base/buffer.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whether Python could copy `part` without reading outside `whole`. */
static inline bool lies_within(mp_text part, mp_text whole)
{
    uintptr_t offset = (uintptr_t)part.data - (uintptr_t)whole.data;
    return part.size == 0 || (offset <= whole.size && part.size <= whole.size - offset);
}

/* Whether a refusal gave its reason. Start the error from {0}. */
static inline bool is_explained(const mp_error *error)
{
    return error->message[0] && memchr(error->message, 0, sizeof error->message);
}

#endif
