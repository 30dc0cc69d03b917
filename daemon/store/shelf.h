/* The packs in one folder, kept in step with it. They are served to every tenant, so only packs
 * that no untrusted user could have written are opened. */
#ifndef DAEMON_STORE_SHELF_H
#define DAEMON_STORE_SHELF_H

#include "daemon/store/pack.h"

#include <sys/queue.h>
#include <sys/stat.h>

struct shelf {
    const char *folder;  /* NULL for none */
    uid_t trusted_owner; /* beside root */
    LIST_HEAD(, shelved_pack) packs;
    struct stat folder_status;
    uint64_t scanned_at;
};

/* A new reference, or NULL. */
struct blob *shelf_find(struct shelf *shelf, const struct digest *key, uint64_t now);

/* How many packs are served, and how many are not because another build made them. */
struct shelf_census {
    unsigned served;
    unsigned stale;
};

struct shelf_census shelf_count(struct shelf *shelf, uint64_t now);
void shelf_close(struct shelf *shelf);

#endif
