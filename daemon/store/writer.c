/* The size limit covers SQLite's log too, so work is cut into transactions of a small share of the
 * limit, the log is emptied whenever it passes that share, and room is made before it is needed. */
#include "daemon/store/writer.h"

#include "daemon/store/replay.h"
#include "daemon/support/log.h"

#include <stdio.h>

enum {
    PATIENCE_MS = 2000,
    PAGES_PER_CHANGE = 3, /* of the indices, beside the reply's own */
};

static int64_t
transaction_bytes(const struct writer *writer)
{
    return MIN(MAX(writer->limit / 32, 16 << 10), 2 << 20);
}

/* What the log and its index may take. */
static int64_t
reserved_bytes(const struct writer *writer)
{
    return 3 * transaction_bytes(writer) + (128 << 10);
}

static int
count_log_pages(void *writer, sqlite3 *handle, const char *name, int pages)
{
    (void)handle;
    (void)name;
    ((struct writer *)writer)->log_pages = pages;
    return SQLITE_OK;
}

static void
configure(struct writer *writer)
{
    writer->openings++;
    writer->log_pages = 0;
    if (writer->sql.error)
        return;
    sql_script(&writer->sql,
               "PRAGMA synchronous = %s; PRAGMA secure_delete = FAST;"
               "PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = %lld",
               writer->durable ? "NORMAL" : "OFF", 2LL * transaction_bytes(writer));
    sqlite3_wal_hook(writer->sql.handle, count_log_pages, writer);
}

static void
rebuild(struct writer *writer)
{
    database_rebuild(&writer->sql, writer->folder, PATIENCE_MS);
    configure(writer);
}

static void
get_ready(struct writer *writer)
{
    struct sql *sql = &writer->sql;
    bool was_open = sql->handle != NULL;
    if (database_has_moved(sql)) {
        writer->suspect &= !was_open;
        database_open(sql, writer->folder, PATIENCE_MS);
        configure(writer);
        if ((sql->error & 0xff) == SQLITE_CANTOPEN)
            rebuild(writer);
    } else if (database_lost_its_log(writer->folder)) {
        writer->suspect = true;
    }
    if (writer->suspect && !sql->error)
        sql->error = SQLITE_CORRUPT;
    writer->suspect = false;
}

/* Runs `work`, and once more on a rebuilt store if it met damage. True if it succeeded. */
static bool
attempt(struct writer *writer, void (*work)(struct writer *, const void *), const void *argument)
{
    get_ready(writer);
    work(writer, argument);
    if (database_error_is_damage(writer->folder, writer->sql.error)) {
        log_line(LOG_WARNING, "the cache in %s is damaged (%s); keeping its intact entries",
                 writer->folder, sqlite3_errstr(writer->sql.error));
        rebuild(writer);
        work(writer, argument);
    }

    int error = sql_recover(&writer->sql);
    if (error && error != writer->reported_error)
        log_line(LOG_WARNING, "cannot write to the cache in %s: %s", writer->folder,
                 sqlite3_errstr(error));
    writer->reported_error = error;
    if (error)
        sql_close(&writer->sql);
    else /* pages kept in memory would hide damage done to the file */
        sqlite3_db_release_memory(writer->sql.handle);
    return !error;
}

static void
begin(struct writer *writer)
{
    SQL_RUN(&writer->sql, "BEGIN IMMEDIATE");
}

static void
commit(struct writer *writer)
{
    struct sql *sql = &writer->sql;
    SQL_RUN(sql, "COMMIT");
    if (!sql->error && (int64_t)writer->log_pages * DATABASE_PAGE_BYTES > transaction_bytes(writer))
        sql->error =
            sqlite3_wal_checkpoint_v2(sql->handle, NULL, SQLITE_CHECKPOINT_RESTART, NULL, NULL);
}

static int64_t
file_bytes(struct sql *sql)
{
    return SQL_NUMBER(sql, "PRAGMA page_count") * DATABASE_PAGE_BYTES;
}

static int64_t
free_bytes(struct sql *sql)
{
    return SQL_NUMBER(sql, "PRAGMA freelist_count") * DATABASE_PAGE_BYTES;
}

/* Of the user who holds most, the app that holds most. */
static bool
find_largest_holder(struct sql *sql, char tenant[TENANT_NAME_SIZE])
{
    sqlite3_stmt *row =
        SQL_QUERY(sql, "SELECT tenant FROM holders WHERE user ="
                       " (SELECT user FROM holders GROUP BY user ORDER BY total(bytes) DESC)"
                       " ORDER BY bytes DESC LIMIT 1");
    bool found = sql_next(sql, row);
    snprintf(tenant, TENANT_NAME_SIZE, "%s", found ? sql_text(row, 0) : "");
    sqlite3_reset(row);
    return found;
}

static bool
evict_oldest(struct sql *sql, const char *tenant)
{
    return SQL_RUN(sql,
                   "DELETE FROM entries WHERE id ="
                   " (SELECT id FROM entries WHERE tenant = ? ORDER BY used LIMIT 1)",
                   SQL_TEXT(tenant));
}

static void
evict_down_to(struct sql *sql, int64_t target)
{
    enum { EVICTIONS_PER_CHOICE = 8 };
    char tenant[TENANT_NAME_SIZE];
    for (int turn = 0; !sql->error && file_bytes(sql) - free_bytes(sql) > target; turn++) {
        bool choosing = turn % EVICTIONS_PER_CHOICE == 0;
        if (choosing && !find_largest_holder(sql, tenant)) {
            if (SQL_NUMBER(sql, "SELECT EXISTS (SELECT 1 FROM entries)"))
                sql->error = SQLITE_CORRUPT;
            return;
        }
        if (!evict_oldest(sql, tenant) && choosing && !sql->error)
            sql->error = SQLITE_CORRUPT; /* the sums disagree with the entries */
    }
}

/* Gives free pages back to the disk, and with `evicting` frees more, until the file fits. */
static void
shrink_to(struct writer *writer, int64_t target, bool evicting)
{
    struct sql *sql = &writer->sql;
    int64_t step = transaction_bytes(writer) / 2;
    for (int64_t size, before = INT64_MAX; (size = file_bytes(sql)) > target && size < before;
         before = size) {
        begin(writer);
        if (evicting)
            evict_down_to(sql, MAX(target, size - step));
        sql_script(sql, "PRAGMA incremental_vacuum(%d)", (int)(step / DATABASE_PAGE_BYTES));
        commit(writer);
    }
}

static void
apply_change(struct sql *sql, const struct change *change)
{
    if (change->is_new)
        SQL_RUN(sql, "DELETE FROM entries WHERE key = ?", SQL_DIGEST(&change->key));
    else if (SQL_RUN(sql, "UPDATE entries SET used = ? WHERE key = ?", SQL_INTEGER(change->used),
                     SQL_DIGEST(&change->key)))
        return;
    database_insert_entry(sql, &(struct stored_entry){change->key, change->tenant, change->used,
                                                      change->reply->data, change->reply->size});
}

/* Writes as many changes as suit one transaction, and gives the first of the rest. */
static const struct change *
store_some(struct writer *writer, const struct change *first, int64_t budget)
{
    const struct change *end = first;
    int64_t growth = 0;
    for (int64_t logged = 0; end && logged < transaction_bytes(writer);
         end = STAILQ_NEXT(end, link)) {
        size_t size = end->is_new ? end->reply->size : 0;
        growth += size + MIN(size, DATABASE_PAGE_BYTES); /* pages are seldom full */
        logged += size + PAGES_PER_CHANGE * DATABASE_PAGE_BYTES;
    }

    begin(writer);
    evict_down_to(&writer->sql, budget - growth);
    for (const struct change *change = first; change != end; change = STAILQ_NEXT(change, link))
        apply_change(&writer->sql, change);
    commit(writer);
    return end;
}

static void
store_changes(struct writer *writer, const void *changes)
{
    int64_t budget = writer->limit - reserved_bytes(writer) - replays_size(writer->folder);
    const struct change *next = STAILQ_FIRST((const struct change_list *)changes);
    do {
        next = store_some(writer, next, budget);
        shrink_to(writer, budget, true);
    } while (next && !writer->sql.error);
}

void
writer_store(struct writer *writer, const struct change_list *changes)
{
    attempt(writer, store_changes, changes);
}

struct sweep {
    const struct scope *scope;
    struct tally *tally;
};

/* Reads in short stretches, since a long read would keep other daemons from emptying the log.
 * Gives the id to go on after, or 0 at the end. */
static int64_t
verify_some(struct sql *sql, const struct scope *scope, int64_t after, uint64_t *removed)
{
    int64_t damaged[256];
    size_t damaged_count = 0;
    int64_t last = 0;
    sqlite3_stmt *row = SQL_QUERY(sql,
                                  "SELECT " ENTRY_COLUMNS ", id FROM entries WHERE id > ?"
                                  " AND +tenant BETWEEN ? AND ? ORDER BY id LIMIT ?",
                                  SQL_INTEGER(after), SQL_TEXT(scope->first), SQL_TEXT(scope->last),
                                  SQL_INTEGER(ARRAY_LENGTH(damaged)));
    while (sql_next(sql, row)) {
        last = sqlite3_column_int64(row, 5);
        if (!database_read_entry(row, &(struct stored_entry){0}))
            damaged[damaged_count++] = last;
    }
    for (size_t i = 0; i < damaged_count; i++)
        *removed += SQL_RUN(sql, "DELETE FROM entries WHERE id = ?", SQL_INTEGER(damaged[i]));
    return last > after ? last : 0;
}

static void
verify_entries(struct writer *writer, const void *argument)
{
    const struct sweep *sweep = argument;
    struct tally *tally = sweep->tally;
    uint64_t held = database_usage(&writer->sql, sweep->scope).entries;
    /* On a second attempt, whatever the rebuild left behind was damaged. */
    tally->checked = MAX(tally->checked, held);
    tally->removed = tally->checked - held;
    for (int64_t id = 0; (id = verify_some(&writer->sql, sweep->scope, id, &tally->removed));)
        continue;
}

static void
clear_entries(struct writer *writer, const void *argument)
{
    const struct sweep *sweep = argument;
    int64_t count = transaction_bytes(writer) / (PAGES_PER_CHANGE * DATABASE_PAGE_BYTES);
    int removed;
    do {
        begin(writer);
        removed = SQL_RUN(&writer->sql,
                          "DELETE FROM entries WHERE id IN"
                          " (SELECT id FROM entries WHERE tenant BETWEEN ? AND ? LIMIT ?)",
                          SQL_TEXT(sweep->scope->first), SQL_TEXT(sweep->scope->last),
                          SQL_INTEGER(count));
        commit(writer);
        sweep->tally->removed += removed;
    } while (removed);
    shrink_to(writer, 0, false);
    SQL_RUN(&writer->sql, "PRAGMA wal_checkpoint(TRUNCATE)");
}

struct tally
writer_verify(struct writer *writer, const struct scope *scope)
{
    struct tally tally = {0};
    tally.failed = !attempt(writer, verify_entries, &(struct sweep){scope, &tally});
    return tally;
}

struct tally
writer_clear(struct writer *writer, const struct scope *scope)
{
    struct tally tally = {0};
    tally.failed = !attempt(writer, clear_entries, &(struct sweep){scope, &tally});
    return tally;
}

void
writer_close(struct writer *writer)
{
    sql_close(&writer->sql);
}
