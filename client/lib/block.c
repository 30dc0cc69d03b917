#include "client/lib/block.h"

#include <errno.h>
#include <stdlib.h>

static bool
fits(char *block, size_t size, block_filler *fill, void *context)
{
    jmp_buf exhausted;
    struct arena arena = {block, block + size, block, &exhausted};
    if (setjmp(exhausted))
        return false;
    return fill(&arena, context) == block;
}

void *
block_build(size_t size, size_t limit, block_filler *fill, void *context)
{
    for (;; size *= 2) {
        char *block = malloc(MIN(size, limit));
        if (!block || fits(block, MIN(size, limit), fill, context))
            return block;
        free(block);
        if (size >= limit) {
            errno = E2BIG;
            return NULL;
        }
    }
}
