/* A growing array of bytes. Initialise it with {0}. Once memory runs out every append does nothing,
 * so a writer checks mp_buffer_status only once, at its end. */
#ifndef MP_BUFFER_H
#define MP_BUFFER_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *data;
    size_t size, capacity;
    bool out_of_memory;
} mp_buffer;

/* Borrowed text, without a terminator. */
typedef struct {
    const char *data;
    size_t size;
} mp_text;

/* The slow path of mp_buffer_reserve. */
char *mp_buffer_grow(mp_buffer *buffer, size_t extra);

/* Makes room for `extra` bytes at the end. Returns that place, or NULL if memory runs out. Write
 * there, then call mp_buffer_commit. */
static inline char *mp_buffer_reserve(mp_buffer *buffer, size_t extra)
{
    if (buffer->data && buffer->capacity - buffer->size > extra) {
        return buffer->data + buffer->size;
    }
    return mp_buffer_grow(buffer, extra);
}

static inline void mp_buffer_commit(mp_buffer *buffer, const char *end)
{
    buffer->size = (size_t)(end - buffer->data);
}

static inline mp_status mp_buffer_status(const mp_buffer *buffer)
{
    return buffer->out_of_memory ? MP_OUT_OF_MEMORY : MP_OK;
}

void mp_buffer_append(mp_buffer *buffer, const void *bytes, size_t size);
void mp_buffer_append_zeros(mp_buffer *buffer, size_t count);
void mp_buffer_append_string(mp_buffer *buffer, const char *string);
void mp_buffer_append_text(mp_buffer *buffer, mp_text text);
void mp_buffer_append_u32_be(mp_buffer *buffer, uint32_t value);
void mp_buffer_append_u32_le(mp_buffer *buffer, uint32_t value);

/* Appends zeros up to the next multiple. */
void mp_buffer_pad(mp_buffer *buffer, size_t multiple);

void mp_buffer_free(mp_buffer *buffer);

#endif
