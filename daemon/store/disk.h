/* The SQLite tier, as the event loop sees it. Look-ups read the store directly, which in WAL mode
 * waits for no writer. Changes are gathered, and written later by the background thread. */
#ifndef DAEMON_STORE_DISK_H
#define DAEMON_STORE_DISK_H

#include "daemon/store/writer.h"

#include <event2/event.h>

struct disk_options {
    const char *folder; /* NULL for none */
    uint64_t limit;     /* under STORE_MINIMUM_BYTES, the folder gets only replays */
    bool durable;
};

/* Touches no file until it is first used. */
struct disk *disk_create(struct event_base *base, const struct disk_options *options);

/* Writes what is pending, and finishes every chore. */
void disk_destroy(struct disk *disk);

/* A new reference, or NULL. */
struct blob *disk_find(struct disk *disk, const struct digest *key);
const char *disk_explain_miss(struct disk *disk, const struct digest *key);
struct usage disk_usage(struct disk *disk, const struct scope *scope);

/* Notes a new entry, or another use of an old one. */
void disk_record(struct disk *disk, const char *tenant, const struct digest *key,
                 struct blob *reply, bool is_new);

/* Advances each minute, and whenever a sixteenth of the store has been written. Recording one use
 * of an entry in each period is enough to keep it from eviction. */
uint64_t disk_period(const struct disk *disk, uint64_t now);

/* Chores. Each sees all that was recorded before it, and calls `done` later, from the event loop,
 * unless it returns false. A replay's `path` is NULL if it could not be saved. */
typedef void sweep_done(void *context, struct tally tally);
typedef void replay_done(void *context, const char *path);
bool disk_verify(struct disk *disk, const struct scope *scope, sweep_done *done, void *context);
bool disk_clear(struct disk *disk, const struct scope *scope, sweep_done *done, void *context);
bool disk_save_replay(struct disk *disk, const struct digest *key, struct blob *request,
                      replay_done *done, void *context);

#endif
