/* Bytes on their way to or from a socket. A zeroed buffer is empty. */
#ifndef CLIENT_LIB_BUFFER_H
#define CLIENT_LIB_BUFFER_H

#include "util/macros.h"

struct buffer {
    uint8_t *memory;
    size_t start;
    size_t end;
    size_t capacity;
};

static inline size_t
buffer_size(const struct buffer *buffer)
{
    return buffer->end - buffer->start;
}

/* Makes room for at least `size` bytes at `end`. These two are false when out of memory. */
bool buffer_reserve(struct buffer *buffer, size_t size);
bool buffer_append(struct buffer *buffer, const void *bytes, size_t size);

void buffer_consume(struct buffer *buffer, size_t size);
void buffer_free(struct buffer *buffer);

#endif
