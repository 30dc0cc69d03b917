#include "util/arena.h"

#include <stdlib.h>
#include <sys/mman.h>

bool
arena_create(struct arena *arena, size_t limit)
{
    char *start = mmap(NULL, limit, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return false;
    *arena = (struct arena){.start = start, .next = start, .end = start + limit};
    return true;
}

void
arena_destroy(struct arena *arena)
{
    ASAN_UNPOISON_MEMORY_REGION(arena->start, arena->end - arena->start);
    munmap(arena->start, arena->end - arena->start);
    *arena = (struct arena){0};
}

void
arena_reset(struct arena *arena)
{
    arena->next = arena->start;
}

void
arena_exhaust(struct arena *arena)
{
    if (!arena->exhausted)
        abort();
    longjmp(*arena->exhausted, ARENA_EXHAUSTED);
}

void *
arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_take(arena, size, 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *
arena_copy_string(struct arena *arena, const char *bytes, size_t length)
{
    char *copy = arena_take(arena, length + 1, 1);
    if (length)
        memcpy(copy, bytes, length);
    copy[length] = '\0';
    return copy;
}
