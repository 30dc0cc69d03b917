#include "util/vector.h"

/* Most vectors stay small, and what they never use still crowds the cache. */
enum { SMALLEST_BYTES = 64, SMALLEST_CAPACITY = 2 };

void *
vector_grow(struct arena *arena, const void *items, uint32_t count, uint32_t *capacity,
            size_t wanted, size_t item_size)
{
    size_t least =
        *capacity ? (size_t)*capacity * 2 : MAX(SMALLEST_BYTES / item_size, SMALLEST_CAPACITY);
    size_t grown = MAX(wanted, least);
    if (grown > UINT32_MAX)
        arena_exhaust(arena);

    void *moved = arena_take(arena, grown, item_size);
    if (count)
        memcpy(moved, items, count * item_size);
    *capacity = grown;
    return moved;
}
