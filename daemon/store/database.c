#include "daemon/store/database.h"

#include "daemon/store/key.h"
#include "daemon/support/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SCHEMA_VERSION = 1 };

#define STORE_NAME "store.sqlite"

/* `holders` sums up `entries`, so that eviction finds the largest holder without a scan. `used`
 * precedes the reply so that changing it rewrites one page. */
static const char schema[] =
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, key BLOB UNIQUE, tenant TEXT, used INTEGER,"
    "  size INTEGER, checksum BLOB, reply BLOB);"
    "CREATE INDEX recency ON entries (tenant, used);"
    "CREATE TABLE holders (tenant TEXT PRIMARY KEY, user TEXT, entries INTEGER, bytes INTEGER)"
    "  WITHOUT ROWID;"
    "CREATE TRIGGER added AFTER INSERT ON entries BEGIN"
    "  INSERT INTO holders"
    "    VALUES (new.tenant, substr(new.tenant, 1, instr(new.tenant, '/')), 1, new.size)"
    "    ON CONFLICT DO UPDATE SET entries = entries + 1, bytes = bytes + new.size;"
    "END;"
    "CREATE TRIGGER removed AFTER DELETE ON entries BEGIN"
    "  UPDATE holders SET entries = entries - 1, bytes = bytes - old.size"
    "    WHERE tenant = old.tenant;"
    "  DELETE FROM holders WHERE tenant = old.tenant AND entries <= 0;"
    "END;";

static atomic_bool mapping_was_cut;

/* SQLite maps the log's index, so cutting that file short would kill the daemon at its next read.
 * Zeroes stand in for the lost page until the store has been rebuilt. */
static void
replace_lost_page(int number, siginfo_t *fault, void *context)
{
    (void)context;
    size_t page_size = getpagesize();
    char *page = (char *)fault->si_addr - (uintptr_t)fault->si_addr % page_size;
    if (fault->si_code == BUS_ADRERR &&
        mmap(page, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
             0) != MAP_FAILED) {
        mapping_was_cut = true;
    } else {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void
database_guard_mappings(void)
{
    struct sigaction action = {.sa_sigaction = replace_lost_page, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, NULL);
}

/* Gives a descriptor whose closing unlocks, or -1 with the cause in `sql`. */
static int
lock_folder(struct sql *sql, const char *folder, int kind, int patience_ms)
{
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0) {
        sql->error = SQLITE_CANTOPEN;
        return -1;
    }
    while (flock(lock, kind | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK || patience_ms-- <= 0) {
            close(lock);
            sql->error = SQLITE_BUSY;
            return -1;
        }
        usleep(1000);
    }
    return lock;
}

static bool
open_locked(struct sql *sql, const char *folder, int patience_ms)
{
    if (!sql_open(sql, path_in(folder, STORE_NAME).text, SQLITE_OPEN_READWRITE))
        return false;
    sqlite3_busy_timeout(sql->handle, patience_ms);
    if (SQL_NUMBER(sql, "PRAGMA user_version") != SCHEMA_VERSION && !sql->error)
        sql->error = SQLITE_FORMAT;
    return !sql->error;
}

bool
database_open(struct sql *sql, const char *folder, int patience_ms)
{
    sql_close(sql);
    int lock = lock_folder(sql, folder, LOCK_SH, patience_ms);
    if (lock < 0)
        return false;
    open_locked(sql, folder, patience_ms);
    close(lock);
    return !sql->error;
}

bool
database_has_moved(struct sql *sql)
{
    int moved = true;
    if (sql->handle)
        sqlite3_file_control(sql->handle, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

bool
database_lost_its_log(const char *folder)
{
    return atomic_exchange(&mapping_was_cut, false) ||
           access(path_in(folder, STORE_NAME "-wal").text, F_OK) != 0 ||
           access(path_in(folder, STORE_NAME "-shm").text, F_OK) != 0;
}

bool
database_error_is_damage(const char *folder, int error)
{
    switch (error & 0xff) {
    case SQLITE_OK:
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_NOMEM:
    case SQLITE_FULL:
    case SQLITE_CANTOPEN:
        return false;
    case SQLITE_IOERR:
        return error == SQLITE_IOERR_SHORT_READ || error == SQLITE_IOERR_CORRUPTFS;
    case SQLITE_READONLY: /* one wrong byte in the header says so too */
        return access(folder, W_OK) == 0 && access(path_in(folder, STORE_NAME).text, W_OK) == 0;
    default:
        return true;
    }
}

bool
database_read_entry(sqlite3_stmt *row, struct stored_entry *entry)
{
    entry->key = sql_digest(row, 0);
    entry->tenant = sql_text(row, 1);
    entry->used = sqlite3_column_int64(row, 2);
    entry->reply = sqlite3_column_blob(row, 4);
    entry->size = sqlite3_column_bytes(row, 4);
    struct digest stored = sql_digest(row, 3);
    struct digest actual = entry_checksum(&entry->key, entry->tenant, entry->reply, entry->size);
    return digest_equals(&stored, &actual);
}

void
database_insert_entry(struct sql *sql, const struct stored_entry *entry)
{
    struct digest checksum = entry_checksum(&entry->key, entry->tenant, entry->reply, entry->size);
    SQL_RUN(sql,
            "INSERT INTO entries (" ENTRY_COLUMNS ", size) VALUES (?, ?, ?, ?, ?, ?)"
            " ON CONFLICT DO NOTHING",
            SQL_DIGEST(&entry->key), SQL_TEXT(entry->tenant), SQL_INTEGER(entry->used),
            SQL_DIGEST(&checksum), SQL_BLOB(entry->reply, entry->size), SQL_INTEGER(entry->size));
}

struct usage
database_usage(struct sql *sql, const struct scope *scope)
{
    struct usage usage = {0};
    sqlite3_stmt *row = SQL_QUERY(
        sql, "SELECT total(entries), total(bytes) FROM holders WHERE tenant BETWEEN ? AND ?",
        SQL_TEXT(scope->first), SQL_TEXT(scope->last));
    while (sql_next(sql, row))
        usage = (struct usage){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
    return usage;
}

/* Every store has the same schema on its first page, so a new one's page can stand in for a
 * damaged one, once it no longer claims to know the file's length. */
static void
borrow_first_page(struct sql *damaged, struct sql *fresh)
{
    enum { PAGE_COUNT_OFFSET = 28 };
    sqlite3_file *from = NULL;
    sqlite3_file *to = NULL;
    uint8_t page[DATABASE_PAGE_BYTES];
    sqlite3_file_control(fresh->handle, "main", SQLITE_FCNTL_FILE_POINTER, &from);
    sqlite3_file_control(damaged->handle, "main", SQLITE_FCNTL_FILE_POINTER, &to);
    if (from->pMethods && to->pMethods &&
        from->pMethods->xRead(from, page, sizeof page, 0) == SQLITE_OK) {
        memset(page + PAGE_COUNT_OFFSET, 0, sizeof(uint32_t));
        to->pMethods->xWrite(to, page, sizeof page, 0);
    }
    sqlite3_db_release_memory(damaged->handle);
}

static sqlite3_stmt *
entries_after(struct sql *sql, int64_t id)
{
    return SQL_QUERY(sql, "SELECT " ENTRY_COLUMNS ", id FROM entries WHERE id > ? ORDER BY id",
                     SQL_INTEGER(id));
}

/* Walks the entries in order. Past an unreadable page it probes ahead in growing steps. */
static void
salvage_entries(struct sql *damaged, struct sql *fresh)
{
    const int64_t id_limit = INT64_C(1) << 40;
    /* This lets SQLite read a file that is shorter than its header says. */
    sqlite3_db_config(damaged->handle, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    if (!entries_after(damaged, 0))
        borrow_first_page(damaged, fresh);
    sql_recover(damaged);

    sql_script(fresh, "BEGIN");
    for (int64_t last = 0, skipped = 0; skipped < id_limit; skipped += 1 + skipped / 16) {
        sqlite3_stmt *row = entries_after(damaged, last + skipped);
        while (sql_next(damaged, row)) {
            struct stored_entry entry;
            int64_t id = sqlite3_column_int64(row, 5);
            if (!database_read_entry(row, &entry))
                continue;
            database_insert_entry(fresh, &entry);
            if (id > last + skipped && id < id_limit) {
                last = id;
                skipped = 0;
            }
        }
        if (!sql_recover(damaged) || fresh->error)
            break;
    }
    sql_script(fresh, "COMMIT");
}

/* `damaged` may be NULL. */
static int
write_fresh_store(const char *path, struct sql *damaged)
{
    unlink(path);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return errno == ENOSPC ? SQLITE_FULL : SQLITE_READONLY;
    close(file);

    struct sql fresh;
    sql_open(&fresh, path, SQLITE_OPEN_READWRITE);
    sql_script(&fresh,
               "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA page_size = %d;"
               "PRAGMA auto_vacuum = INCREMENTAL; BEGIN; PRAGMA user_version = %d; %s COMMIT",
               DATABASE_PAGE_BYTES, SCHEMA_VERSION, schema);
    if (damaged && !fresh.error)
        salvage_entries(damaged, &fresh);
    sql_script(&fresh, "PRAGMA journal_mode = WAL");
    int error = fresh.error;
    sql_close(&fresh);
    if (error)
        unlink(path);
    return error;
}

static bool
replace_store(struct sql *sql, const char *folder)
{
    struct path store = path_in(folder, STORE_NAME);
    struct path draft = path_in(folder, STORE_NAME ".new");
    bool salvage = !database_has_moved(sql);
    if (!salvage && access(store.text, F_OK) == 0)
        return true; /* another daemon has just done it */

    int error = write_fresh_store(draft.text, salvage ? sql : NULL);
    if (error == SQLITE_READONLY) {
        sql->error = error;
        return false;
    }
    /* With no room for a copy, the damaged file still has to go. */
    unlink(store.text);
    unlink(path_in(folder, STORE_NAME "-wal").text);
    unlink(path_in(folder, STORE_NAME "-shm").text);
    if (!error && rename(draft.text, store.text) != 0)
        error = SQLITE_IOERR;
    sql->error = error;
    return !error;
}

bool
database_rebuild(struct sql *sql, const char *folder, int patience_ms)
{
    sql_recover(sql);
    folder_create(folder, 0700);
    int lock = lock_folder(sql, folder, LOCK_EX, patience_ms);
    if (lock < 0)
        return false;
    if (replace_store(sql, folder)) {
        sql_close(sql);
        open_locked(sql, folder, patience_ms);
    }
    close(lock);
    return !sql->error;
}
