/* The first tier: the replies used most recently. */
#ifndef DAEMON_STORE_MEMORY_H
#define DAEMON_STORE_MEMORY_H

#include "daemon/store/fingerprint.h"
#include "daemon/store/key.h"
#include "daemon/support/blob.h"

#include <sys/queue.h>

struct memory_entry {
    struct table_node node; /* by the key's `recent` */
    struct digest scoped_key;
    TAILQ_ENTRY(memory_entry) link;
    struct blob *reply;
    bool from_pack;  /* then the store has no copy, and needs none */
    uint64_t period; /* in which the store last heard of its use */
    char tenant[];
};

struct memory {
    struct table table;
    struct fingerprinter *fingerprinter;
    TAILQ_HEAD(, memory_entry) entries; /* least recently used first */
    size_t bytes;
};

bool memory_create(struct memory *memory);
void memory_destroy(struct memory *memory);

/* Counts as a use. */
struct memory_entry *memory_find(struct memory *memory, const struct digest *recent_key);

/* NULL if the reply was not kept. */
struct memory_entry *memory_insert(struct memory *memory, const char *tenant, const struct key *key,
                                   struct blob *reply);

/* Everything, if `scope` is NULL. */
void memory_clear(struct memory *memory, const struct scope *scope);

#endif
