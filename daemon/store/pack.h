/* Packs: read-only SQLite files of requests and their replies. Entries are numbered in the order
 * of their keys, and one row holds the first bytes of every key, so that a pack which lacks a key
 * says so from memory. docs/cache.md gives the format. */
#ifndef DAEMON_STORE_PACK_H
#define DAEMON_STORE_PACK_H

#include "daemon/store/sql.h"
#include "daemon/support/blob.h"

struct pack {
    struct sql sql;
    char build_id[65];
    struct blob *fingerprints;
    uint32_t entry_count;
    bool met_damage;
};

struct pack_totals {
    uint32_t damaged_count;
    uint64_t request_bytes;
    uint64_t reply_bytes;
};

struct pack_entry {
    struct digest key;
    struct blob *request;
    struct blob *reply;
};

/* The entries of a pack that is yet to be written. A zeroed one is empty. */
struct pack_draft {
    struct pack_entry *entries;
    size_t count;
    size_t capacity;
    bool incomplete; /* memory ran out */
};

/* NULL, or what is wrong. Even then the pack must be closed. */
const char *pack_open(struct pack *pack, const char *path);
void pack_close(struct pack *pack);

/* Both give a new reference, or NULL for what is absent or damaged. */
struct blob *pack_find_reply(struct pack *pack, const struct digest *key);
struct blob *pack_read_request(struct pack *pack, uint32_t index);

/* Reads and checks every entry. */
struct pack_totals pack_check(struct pack *pack);

void pack_draft_add(struct pack_draft *draft, const struct pack_entry *entry);
void pack_draft_clear(struct pack_draft *draft);

/* Replaces the file in one step. The same entries, in any order, give the same bytes. NULL, or
 * what went wrong. */
const char *pack_write(struct pack_draft *draft, const char *path);

#endif
