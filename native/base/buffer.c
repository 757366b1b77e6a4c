#include "base/buffer.h"

#include "base/endian.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CAPACITY = 256 };

char *mp_buffer_grow(mp_buffer *buffer, size_t extra)
{
    char *data = NULL;
    size_t capacity = 0;
    if (!buffer->out_of_memory && extra < SIZE_MAX / 4 && buffer->size < SIZE_MAX / 4) {
        capacity = 2 * buffer->size + extra + SMALLEST_CAPACITY;
        data = realloc(buffer->data, capacity);
    }
    if (!data) {
        buffer->out_of_memory = true;
        buffer->capacity = buffer->size; /* sends every later append here */
        return NULL;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return data + buffer->size;
}

void mp_buffer_append(mp_buffer *buffer, const void *bytes, size_t size)
{
    char *end = mp_buffer_reserve(buffer, size);
    if (end && size) {
        memcpy(end, bytes, size);
        buffer->size += size;
    }
}

void mp_buffer_append_string(mp_buffer *buffer, const char *string)
{
    mp_buffer_append(buffer, string, strlen(string));
}

void mp_buffer_append_text(mp_buffer *buffer, mp_text text)
{
    mp_buffer_append(buffer, text.data, text.size);
}

void mp_buffer_append_u32_be(mp_buffer *buffer, uint32_t value)
{
    uint8_t bytes[4];
    mp_store_be32(bytes, value);
    mp_buffer_append(buffer, bytes, sizeof bytes);
}

void mp_buffer_append_u32_le(mp_buffer *buffer, uint32_t value)
{
    mp_buffer_append_u32_be(buffer, __builtin_bswap32(value));
}

void mp_buffer_append_zeros(mp_buffer *buffer, size_t count)
{
    char *at = mp_buffer_reserve(buffer, count);
    if (at) {
        memset(at, 0, count);
        mp_buffer_commit(buffer, at + count);
    }
}

void mp_buffer_pad(mp_buffer *buffer, size_t multiple)
{
    mp_buffer_append_zeros(buffer, (multiple - buffer->size % multiple) % multiple);
}

void mp_buffer_free(mp_buffer *buffer)
{
    free(buffer->data);
    *buffer = (mp_buffer){0};
}
