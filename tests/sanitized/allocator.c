/* Counts the module's blocks, and refuses one on request. Only the sanitized module links this,
 * with the linker's --wrap; memory.py drives it. */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

__attribute__((visibility("default"))) atomic_long mp_live_blocks;
/* Each request takes one off, and the one that takes it from 1 to 0 is refused. */
__attribute__((visibility("default"))) atomic_long mp_requests_left;

/* The linker fixes these names. NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*) */
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void __real_free(void *memory);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);
void __wrap_free(void *memory);

static bool is_refused(void)
{
    if (atomic_fetch_sub(&mp_requests_left, 1) != 1) {
        return false;
    }
    errno = ENOMEM;
    return true;
}

void *__wrap_realloc(void *memory, size_t size)
{
    void *block = is_refused() ? NULL : __real_realloc(memory, size);
    mp_live_blocks += block && !memory;
    return block;
}

void *__wrap_malloc(size_t size)
{
    return __wrap_realloc(NULL, size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    void *block = is_refused() ? NULL : __real_calloc(count, size);
    mp_live_blocks += block != NULL;
    return block;
}

void __wrap_free(void *memory)
{
    mp_live_blocks -= memory != NULL;
    __real_free(memory);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */
