/* A job or a result is one block from malloc, filled as an arena. The library lives in other
 * people's programs, 32-bit ones too, so it reserves no large range of addresses. */
#ifndef CLIENT_LIB_BLOCK_H
#define CLIENT_LIB_BLOCK_H

#include "util/arena.h"

/* Gives what it allocated first, which starts the block. */
typedef void *block_filler(struct arena *arena, void *context);

/* Runs `fill` on a block of `size` bytes, and again on ever larger ones while it exhausts them.
 * Gives NULL with errno E2BIG if `limit` is not enough, or with ENOMEM. */
void *block_build(size_t size, size_t limit, block_filler *fill, void *context);

#endif
