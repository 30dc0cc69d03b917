/* Growing arrays in an arena. A zeroed vector is empty. Growth moves the items. */
#ifndef UTIL_VECTOR_H
#define UTIL_VECTOR_H

#include "util/arena.h"

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        uint32_t count;                                                                            \
        uint32_t capacity;                                                                         \
    }

__attribute__((returns_nonnull)) void *vector_grow(struct arena *arena, const void *items,
                                                   uint32_t count, uint32_t *capacity,
                                                   size_t wanted, size_t item_size);

/* Makes room for `extra` more items. */
#define VECTOR_RESERVE(arena, vector, extra)                                                       \
    (UNLIKELY((size_t)(vector)->count + (extra) > (vector)->capacity)                              \
         ? (void)((vector)->items =                                                                \
                      vector_grow(arena, (vector)->items, (vector)->count, &(vector)->capacity,    \
                                  (size_t)(vector)->count + (extra), sizeof *(vector)->items))     \
         : (void)0)

/* Appends an item that holds junk, and gives its address. */
#define VECTOR_APPEND(arena, vector)                                                               \
    (VECTOR_RESERVE(arena, vector, 1), &(vector)->items[(vector)->count++])

/* The item is evaluated first, so it may read or grow the same vector. */
#define VECTOR_PUSH(arena, vector, ...)                                                            \
    do {                                                                                           \
        __typeof__(*(vector)->items) pushed_item = __VA_ARGS__;                                    \
        *VECTOR_APPEND(arena, vector) = pushed_item;                                               \
    } while (0)

#define for_each_item(item, vector)                                                                \
    for (__typeof__(*(vector)->items) *(item) = (vector)->items;                                   \
         (item) && (item) < (vector)->items + (vector)->count; (item)++)

#endif
