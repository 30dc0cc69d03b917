/* The store's file: its schema, and how it is opened, made and rebuilt while other daemons may be
 * doing the same. The file is only ever replaced whole, under an exclusive lock on its folder, and
 * opened under a shared one, so no one pairs it with another file's log. */
#ifndef DAEMON_STORE_DATABASE_H
#define DAEMON_STORE_DATABASE_H

#include "daemon/store/sql.h"

enum { DATABASE_PAGE_BYTES = 4096 };

/* What a query must select first for database_read_entry. */
#define ENTRY_COLUMNS "key, tenant, used, checksum, reply"

struct stored_entry {
    struct digest key;
    const char *tenant;
    int64_t used; /* when, in microseconds since 1970 */
    const void *reply;
    size_t size;
};

struct usage {
    uint64_t entries;
    uint64_t bytes;
};

/* Must be called once before any database is opened. */
void database_guard_mappings(void);

/* Opens the store if it exists; `sql->error` tells why not. Waits for others for about
 * `patience_ms`, then and later. */
bool database_open(struct sql *sql, const char *folder, int patience_ms);

/* Whether the open file has been deleted or replaced. */
bool database_has_moved(struct sql *sql);

/* Whether the log beside an open store has been deleted or cut short. */
bool database_lost_its_log(const char *folder);

/* Whether an error means a bad file, and not a busy, full or read-only disk. */
bool database_error_is_damage(const char *folder, int error);

/* Replaces the store by a new one that holds every intact entry of `sql` (which may be closed),
 * and opens that in its place. */
bool database_rebuild(struct sql *sql, const char *folder, int patience_ms);

/* False if the row fails its checksum. The entry points into the row. */
bool database_read_entry(sqlite3_stmt *row, struct stored_entry *entry);

/* Does nothing if the key is there already. */
void database_insert_entry(struct sql *sql, const struct stored_entry *entry);

struct scope;
struct usage database_usage(struct sql *sql, const struct scope *scope);

#endif
