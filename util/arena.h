/* A bump allocator over one reserved range of addresses. Nothing is freed singly, and an
 * allocation never returns NULL: exhaustion unwinds to whoever set `exhausted`.
 *
 * A copy of the struct is a scratch arena: what is allocated from the copy is gone when the copy
 * is dropped. Do not allocate from the original while a copy is in use. */
#ifndef UTIL_ARENA_H
#define UTIL_ARENA_H

#include "util/macros.h"

#include <sanitizer/asan_interface.h>
#include <setjmp.h>

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { ARENA_GUARD_BYTES = 16 };
#else
enum { ARENA_GUARD_BYTES = 0 };
#endif

enum { ARENA_ALIGNMENT = 8 };
enum { ARENA_EXHAUSTED = 2 }; /* what setjmp returns */

struct arena {
    char *next;
    char *end;
    char *start;
    jmp_buf *exhausted; /* with none, exhaustion aborts the program */
};

/* Reserves addresses; pages cost memory only once touched. False, with errno, on failure. */
bool arena_create(struct arena *arena, size_t limit);
void arena_destroy(struct arena *arena);

/* Forgets every allocation but keeps the pages, so that the next job takes no page faults. */
void arena_reset(struct arena *arena);

_Noreturn void arena_exhaust(struct arena *arena);

/* Memory that holds junk. */
static inline __attribute__((returns_nonnull)) void *
arena_take(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    size_t room = arena->end - arena->next;
    if (UNLIKELY(__builtin_mul_overflow(count, size, &bytes) || bytes > room ||
                 room - bytes < ARENA_ALIGNMENT + ARENA_GUARD_BYTES))
        arena_exhaust(arena);

    char *memory = arena->next;
    arena->next += align_up(bytes, ARENA_ALIGNMENT) + ARENA_GUARD_BYTES;
    ASAN_POISON_MEMORY_REGION(memory, arena->next - memory);
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

static inline __attribute__((returns_nonnull)) void *
arena_take_zeroed(struct arena *arena, size_t count, size_t size)
{
    void *memory = arena_take(arena, count, size);
    return memset(memory, 0, count * size);
}

#define ARENA_NEW(arena, type) ((type *)arena_take_zeroed(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_take_zeroed(arena, count, sizeof(type)))
#define ARENA_JUNK_ARRAY(arena, type, count) ((type *)arena_take(arena, count, sizeof(type)))

void *arena_copy(struct arena *arena, const void *bytes, size_t size);

/* A terminated copy of `length` bytes. */
char *arena_copy_string(struct arena *arena, const char *bytes, size_t length);

#endif
