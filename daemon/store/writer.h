/* Everything that changes the store. These calls block, and run on the background thread only.
 * Each repairs the store first if it is missing or damaged. */
#ifndef DAEMON_STORE_WRITER_H
#define DAEMON_STORE_WRITER_H

#include "daemon/store/database.h"
#include "daemon/store/key.h"
#include "daemon/support/blob.h"

#include <sys/queue.h>

/* Below this, SQLite's own pages would fill the folder. */
enum { STORE_MINIMUM_BYTES = 256 << 10 };

struct change {
    STAILQ_ENTRY(change) link;
    struct digest key;
    struct blob *reply;
    int64_t used;
    bool is_new; /* or else only used again, and rewritten only if it has gone */
    char tenant[];
};

STAILQ_HEAD(change_list, change);

struct writer {
    const char *folder;
    uint64_t limit; /* on the whole folder */
    bool durable;   /* whether to wait for the disk at each checkpoint */
    bool suspect;   /* a reader has met damage */
    unsigned openings;
    struct sql sql;
    int log_pages;
    int reported_error;
};

struct tally {
    bool failed;
    uint64_t checked;
    uint64_t removed;
};

void writer_store(struct writer *writer, const struct change_list *changes);
struct tally writer_verify(struct writer *writer, const struct scope *scope);
struct tally writer_clear(struct writer *writer, const struct scope *scope);
void writer_close(struct writer *writer);

#endif
