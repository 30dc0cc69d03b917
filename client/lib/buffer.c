#include "client/lib/buffer.h"

#include <stdlib.h>

/* One huge shader should not cost the application memory for the rest of its life. */
enum { KEPT_CAPACITY = 256 << 10 };

bool
buffer_reserve(struct buffer *buffer, size_t size)
{
    if (buffer->capacity - buffer->end >= size)
        return true;
    if (buffer->start) {
        memmove(buffer->memory, buffer->memory + buffer->start, buffer_size(buffer));
        buffer->end -= buffer->start;
        buffer->start = 0;
        return buffer_reserve(buffer, size);
    }

    size_t capacity = MAX(buffer->end + size, 2 * buffer->capacity);
    uint8_t *memory = realloc(buffer->memory, capacity);
    if (!memory)
        return false;
    buffer->memory = memory;
    buffer->capacity = capacity;
    return true;
}

bool
buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    if (!buffer_reserve(buffer, size))
        return false;
    if (size)
        memcpy(buffer->memory + buffer->end, bytes, size);
    buffer->end += size;
    return true;
}

void
buffer_consume(struct buffer *buffer, size_t size)
{
    buffer->start += size;
    if (buffer->start < buffer->end)
        return;
    buffer->start = buffer->end = 0;
    if (buffer->capacity > KEPT_CAPACITY)
        buffer_free(buffer);
}

void
buffer_free(struct buffer *buffer)
{
    free(buffer->memory);
    *buffer = (struct buffer){0};
}
