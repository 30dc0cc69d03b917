/* Requests that crashed or timed out, kept as recordings in the cache's folder. These calls block.
 */
#ifndef DAEMON_STORE_REPLAY_H
#define DAEMON_STORE_REPLAY_H

#include "daemon/support/blob.h"
#include "daemon/support/digest.h"
#include "daemon/support/folder.h"

enum { REPLAY_COUNT_LIMIT = 16 };

struct path replay_path(const char *cache_folder, const struct digest *key);

/* Older replays give way to keep their number and, the new one aside, their size in bounds. */
bool replay_save(const char *cache_folder, const struct digest *key, const struct blob *request,
                 uint64_t size_limit);

/* In disk blocks. */
uint64_t replays_size(const char *cache_folder);

#endif
