#include "util/vector.h"

enum { SMALLEST_CAPACITY = 8 };

void *
vector_grow(struct arena *arena, const void *items, uint32_t count, uint32_t *capacity,
            size_t wanted, size_t item_size)
{
    size_t grown = MAX(wanted, MAX((size_t)*capacity * 2, SMALLEST_CAPACITY));
    if (grown > UINT32_MAX)
        arena_exhaust(arena);

    void *moved = arena_take(arena, grown, item_size);
    if (count)
        memcpy(moved, items, count * item_size);
    *capacity = grown;
    return moved;
}
