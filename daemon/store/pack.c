#include "daemon/store/pack.h"

#include "daemon/store/key.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    APPLICATION_ID = 0x4e35504b, /* "N5PK" */
    FORMAT_VERSION = 1,
    FINGERPRINT_BYTES = 8,
};

/* The reply precedes the request, so that serving it never reads the request's pages. */
static const char schema[] =
    "CREATE TABLE summary (build_id TEXT, checksum BLOB, fingerprints BLOB);"
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, key BLOB, checksum BLOB, reply BLOB,"
    "  request BLOB);";

static struct blob *
copy_column(sqlite3_stmt *row, int column)
{
    const void *bytes = sqlite3_column_blob(row, column);
    return blob_copy(bytes, sqlite3_column_bytes(row, column));
}

static struct digest
summary_checksum(const char *build, const struct blob *fingerprints)
{
    return digest_of(build, strlen(build) + 1, fingerprints->data, fingerprints->size);
}

/* "immutable" spares every look-up the locks, and can be said only in a URI. */
static void
open_immutable(struct sql *sql, const char *path)
{
    sqlite3_str *uri = sqlite3_str_new(NULL);
    sqlite3_str_appendall(uri, "file:");
    for (; *path; path++)
        sqlite3_str_appendf(uri, "%%%02x", (uint8_t)*path);
    sqlite3_str_appendall(uri, "?immutable=1");
    char *text = sqlite3_str_finish(uri);
    if (text)
        sql_open(sql, text, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
    else
        sql->error = SQLITE_NOMEM;
    sqlite3_free(text);
}

static bool
read_summary(struct pack *pack)
{
    sqlite3_stmt *row =
        SQL_QUERY(&pack->sql, "SELECT build_id, checksum, fingerprints FROM summary");
    if (!sql_next(&pack->sql, row))
        return false;
    snprintf(pack->build_id, sizeof pack->build_id, "%s", sql_text(row, 0));
    struct digest stored = sql_digest(row, 1);
    pack->fingerprints = copy_column(row, 2);
    sqlite3_reset(row);
    if (!pack->fingerprints)
        return false;
    pack->entry_count = pack->fingerprints->size / FINGERPRINT_BYTES;
    struct digest actual = summary_checksum(pack->build_id, pack->fingerprints);
    return digest_equals(&stored, &actual);
}

const char *
pack_open(struct pack *pack, const char *path)
{
    *pack = (struct pack){0};
    if (access(path, R_OK) != 0)
        return strerror(errno);
    open_immutable(&pack->sql, path);
    int64_t application = SQL_NUMBER(&pack->sql, "PRAGMA application_id");
    int64_t version = SQL_NUMBER(&pack->sql, "PRAGMA user_version");
    if (pack->sql.error == SQLITE_CORRUPT)
        return "it is damaged or cut short";
    if (application != APPLICATION_ID)
        return "it is not a pack";
    if (version != FORMAT_VERSION)
        return "its format is of a later release";
    sql_script(&pack->sql, "PRAGMA cache_size = 16");
    return read_summary(pack) ? NULL : "it is damaged";
}

void
pack_close(struct pack *pack)
{
    sql_close(&pack->sql);
    blob_release(pack->fingerprints);
    pack->fingerprints = NULL;
}

/* The entry's key, and a column of it. */
static struct blob *
read_part(struct pack *pack, sqlite3_stmt *row, struct digest *key, struct digest *checksum)
{
    struct blob *part = NULL;
    if (sql_next(&pack->sql, row)) {
        *key = sql_digest(row, 0);
        *checksum = sql_digest(row, 1);
        part = copy_column(row, 2);
    }
    sqlite3_reset(row);
    sql_recover(&pack->sql);
    return part;
}

static struct blob *
keep_if_equal(struct blob *part, const struct digest *stored, struct digest actual)
{
    if (digest_equals(stored, &actual))
        return part;
    blob_release(part);
    return NULL;
}

static struct blob *
read_reply(struct pack *pack, uint32_t index, struct digest *key)
{
    struct digest checksum;
    sqlite3_stmt *row = SQL_QUERY(
        &pack->sql, "SELECT key, checksum, reply FROM entries WHERE id = ?", SQL_INTEGER(index));
    struct blob *reply = read_part(pack, row, key, &checksum);
    if (!reply)
        return NULL;
    return keep_if_equal(reply, &checksum, entry_checksum(key, "", reply->data, reply->size));
}

struct blob *
pack_read_request(struct pack *pack, uint32_t index)
{
    struct digest key;
    sqlite3_stmt *row = SQL_QUERY(
        &pack->sql, "SELECT key, checksum, request FROM entries WHERE id = ?", SQL_INTEGER(index));
    struct blob *request = read_part(pack, row, &key, &(struct digest){0});
    if (!request)
        return NULL;
    return keep_if_equal(request, &key, key_content(request->data, request->size, pack->build_id));
}

static int
compare_fingerprints(const void *left, const void *right)
{
    return memcmp(left, right, FINGERPRINT_BYTES);
}

struct blob *
pack_find_reply(struct pack *pack, const struct digest *key)
{
    const uint8_t *found = bsearch(key, pack->fingerprints->data, pack->entry_count,
                                   FINGERPRINT_BYTES, compare_fingerprints);
    if (!found)
        return NULL;
    struct digest stored_key;
    struct blob *reply =
        read_reply(pack, (found - pack->fingerprints->data) / FINGERPRINT_BYTES, &stored_key);
    pack->met_damage |= !reply;
    return reply ? keep_if_equal(reply, key, stored_key) : NULL;
}

struct pack_totals
pack_check(struct pack *pack)
{
    struct pack_totals totals = {0};
    for (uint32_t i = 0; i < pack->entry_count; i++) {
        struct blob *reply = read_reply(pack, i, &(struct digest){0});
        struct blob *request = pack_read_request(pack, i);
        totals.damaged_count += !reply || !request;
        totals.reply_bytes += reply ? reply->size : 0;
        totals.request_bytes += request ? request->size : 0;
        blob_release(reply);
        blob_release(request);
    }
    return totals;
}

void
pack_draft_add(struct pack_draft *draft, const struct pack_entry *entry)
{
    if (draft->count == draft->capacity) {
        size_t capacity = 2 * draft->capacity + 64;
        struct pack_entry *entries = realloc(draft->entries, capacity * sizeof *entries);
        if (!entries) {
            draft->incomplete = true;
            return;
        }
        draft->entries = entries;
        draft->capacity = capacity;
    }
    draft->entries[draft->count++] =
        (struct pack_entry){entry->key, blob_retain(entry->request), blob_retain(entry->reply)};
}

void
pack_draft_clear(struct pack_draft *draft)
{
    for (size_t i = 0; i < draft->count; i++) {
        blob_release(draft->entries[i].request);
        blob_release(draft->entries[i].reply);
    }
    free(draft->entries);
    *draft = (struct pack_draft){0};
}

static int
compare_keys(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct digest));
}

static void
write_rows(struct sql *sql, const struct pack_draft *draft, struct blob *fingerprints)
{
    size_t count = 0;
    for (size_t i = 0; i < draft->count; i++) {
        const struct pack_entry *entry = &draft->entries[i];
        if (i > 0 && digest_equals(&entry->key, &entry[-1].key))
            continue;
        struct digest checksum =
            entry_checksum(&entry->key, "", entry->reply->data, entry->reply->size);
        SQL_RUN(sql, "INSERT INTO entries VALUES (?, ?, ?, ?, ?)", SQL_INTEGER(count),
                SQL_DIGEST(&entry->key), SQL_DIGEST(&checksum),
                SQL_BLOB(entry->reply->data, entry->reply->size),
                SQL_BLOB(entry->request->data, entry->request->size));
        memcpy(fingerprints->data + FINGERPRINT_BYTES * count++, &entry->key, FINGERPRINT_BYTES);
    }
    fingerprints->size = FINGERPRINT_BYTES * count;
    struct digest checksum = summary_checksum(build_id(), fingerprints);
    SQL_RUN(sql, "INSERT INTO summary VALUES (?, ?, ?)", SQL_TEXT(build_id()),
            SQL_DIGEST(&checksum), SQL_BLOB(fingerprints->data, fingerprints->size));
}

static const char *
write_database(struct pack_draft *draft, const char *path)
{
    struct blob *fingerprints = blob_create(draft->count * FINGERPRINT_BYTES);
    if (!fingerprints)
        return strerror(ENOMEM);
    if (draft->count)
        qsort(draft->entries, draft->count, sizeof *draft->entries, compare_keys);

    struct sql sql;
    sql_open(&sql, path, SQLITE_OPEN_READWRITE);
    sql_script(&sql,
               "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA page_size = 4096;"
               "BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d; %s",
               APPLICATION_ID, FORMAT_VERSION, schema);
    write_rows(&sql, draft, fingerprints);
    sql_script(&sql, "COMMIT");
    const char *problem = sql.error ? sqlite3_errstr(sql.error) : NULL;
    sql_close(&sql);
    blob_release(fingerprints);
    return problem;
}

const char *
pack_write(struct pack_draft *draft, const char *path)
{
    if (draft->incomplete)
        return strerror(ENOMEM);
    char temporary[PATH_MAX];
    if (snprintf(temporary, sizeof temporary, "%s.XXXXXX", path) >= (int)sizeof temporary)
        return strerror(ENAMETOOLONG);
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return strerror(errno);

    const char *problem = write_database(draft, temporary);
    if (!problem && (fchmod(file, 0644) != 0 || fsync(file) != 0 || rename(temporary, path) != 0))
        problem = strerror(errno);
    close(file);
    if (problem)
        unlink(temporary);
    return problem;
}
