#include "daemon/store/disk.h"

#include "daemon/store/replay.h"
#include "daemon/support/background.h"
#include "daemon/support/clock.h"

#include <event2/event_struct.h>
#include <stdlib.h>

#define BATCH_DELAY (100 * MILLISECOND)

enum {
    BATCH_BYTES = 1 << 20,
    BACKLOG_BYTES = 32 << 20, /* beyond this a slow disk loses entries, not memory */
    OPENING_PATIENCE_MS = 20,
};

struct disk {
    struct disk_options options;
    bool enabled;
    struct background *background;
    struct writer writer; /* belongs to the background thread */

    struct sql reader;
    bool should_open; /* worth trying at the next look-up */
    bool met_damage;
    unsigned writer_openings;

    struct change_list changes;
    size_t batch_bytes;
    size_t backlog_bytes;
    uint64_t written_bytes;
    struct event batch_due;
};

struct chore {
    struct task task;
    struct disk *disk;
    bool met_damage;
    unsigned writer_openings;
    struct change_list changes;

    struct tally (*sweep)(struct writer *writer, const struct scope *scope);
    struct scope scope;
    struct tally tally;
    sweep_done *done;
    void *context;
};

struct replay_chore {
    struct task task;
    const struct disk_options *options;
    struct digest key;
    struct blob *request;
    bool saved;
    replay_done *done;
    void *context;
};

static size_t
change_cost(const struct blob *reply)
{
    return sizeof(struct change) + TENANT_NAME_SIZE + reply->size;
}

static void
free_changes(struct disk *disk, struct change_list *changes)
{
    for (struct change *change = STAILQ_FIRST(changes), *next; change; change = next) {
        next = STAILQ_NEXT(change, link);
        disk->backlog_bytes -= change_cost(change->reply);
        blob_release(change->reply);
        free(change);
    }
}

static void
run_chore(struct task *task)
{
    struct chore *chore = (struct chore *)task;
    struct writer *writer = &chore->disk->writer;
    writer->suspect |= chore->met_damage;
    if (!STAILQ_EMPTY(&chore->changes))
        writer_store(writer, &chore->changes);
    if (chore->sweep && chore->disk->enabled)
        chore->tally = chore->sweep(writer, &chore->scope);
    chore->writer_openings = writer->openings;
}

static void
finish_chore(struct task *task)
{
    struct chore *chore = (struct chore *)task;
    struct disk *disk = chore->disk;
    if (chore->writer_openings != disk->writer_openings && database_has_moved(&disk->reader)) {
        sql_close(&disk->reader);
        disk->met_damage = false;
    }
    disk->writer_openings = chore->writer_openings;
    disk->should_open = disk->enabled && !disk->reader.handle;
    free_changes(disk, &chore->changes);
    if (chore->done)
        chore->done(chore->context, chore->tally);
    free(chore);
}

/* Hands the gathered changes to the background thread, with `details` to do after them. */
static bool
submit_chore(struct disk *disk, const struct chore *details)
{
    struct chore *chore = malloc(sizeof *chore);
    if (!chore)
        return false;
    *chore = *details;
    chore->task = (struct task){run_chore, finish_chore};
    chore->disk = disk;
    chore->met_damage = disk->met_damage && !database_has_moved(&disk->reader);
    STAILQ_INIT(&chore->changes);
    STAILQ_CONCAT(&chore->changes, &disk->changes);
    disk->met_damage = false;
    disk->batch_bytes = 0;
    evtimer_del(&disk->batch_due);
    background_submit(disk->background, &chore->task);
    return true;
}

static void
submit_batch(evutil_socket_t unused, short events, void *disk)
{
    (void)unused;
    (void)events;
    submit_chore(disk, &(struct chore){0});
}

void
disk_record(struct disk *disk, const char *tenant, const struct digest *key, struct blob *reply,
            bool is_new)
{
    if (!disk->enabled || reply->size > disk->options.limit / 16 ||
        disk->backlog_bytes > BACKLOG_BYTES)
        return;
    size_t name_size = strlen(tenant) + 1;
    struct change *change = malloc(sizeof *change + name_size);
    if (!change)
        return;
    *change = (struct change){
        .key = *key,
        .reply = blob_retain(reply),
        .used = clock_read(CLOCK_REALTIME),
        .is_new = is_new,
    };
    memcpy(change->tenant, tenant, name_size);
    STAILQ_INSERT_TAIL(&disk->changes, change, link);

    disk->written_bytes += is_new ? change_cost(reply) : 0;
    disk->backlog_bytes += change_cost(reply);
    disk->batch_bytes += change_cost(reply);
    if (!evtimer_pending(&disk->batch_due, NULL))
        evtimer_add(&disk->batch_due, INTERVAL(BATCH_DELAY));
    if (disk->batch_bytes > BATCH_BYTES)
        event_active(&disk->batch_due, EV_TIMEOUT, 0);
}

uint64_t
disk_period(const struct disk *disk, uint64_t now)
{
    return now / (60 * SECOND) + disk->written_bytes / (disk->options.limit / 16 + 1);
}

static bool
reader_is_open(struct disk *disk)
{
    if (!disk->should_open)
        return disk->reader.handle != NULL;
    disk->should_open = false;
    if (!database_open(&disk->reader, disk->options.folder, OPENING_PATIENCE_MS)) {
        sql_close(&disk->reader);
        return false;
    }
    sqlite3_busy_timeout(disk->reader.handle, 0);
    sql_script(&disk->reader, "PRAGMA synchronous = %s", disk->options.durable ? "NORMAL" : "OFF");
    return true;
}

static void
end_reading(struct disk *disk)
{
    int error = sql_recover(&disk->reader);
    disk->met_damage |= error && database_error_is_damage(disk->options.folder, error);
}

struct blob *
disk_find(struct disk *disk, const struct digest *key)
{
    if (!reader_is_open(disk))
        return NULL;
    struct blob *reply = NULL;
    struct stored_entry entry;
    sqlite3_stmt *row = SQL_QUERY(
        &disk->reader, "SELECT " ENTRY_COLUMNS " FROM entries WHERE key = ?", SQL_DIGEST(key));
    if (sql_next(&disk->reader, row) && database_read_entry(row, &entry) &&
        digest_equals(&entry.key, key))
        reply = blob_copy(entry.reply, entry.size);
    sqlite3_reset(row);
    end_reading(disk);
    return reply;
}

static bool
holds_key_with_prefix(struct sql *sql, const struct digest *key, size_t length)
{
    struct digest last = *key;
    memset(last.bytes + length, 0xff, sizeof last.bytes - length);
    return SQL_NUMBER(sql, "SELECT 1 FROM entries WHERE key BETWEEN ? AND ?", SQL_BLOB(key, length),
                      SQL_DIGEST(&last));
}

const char *
disk_explain_miss(struct disk *disk, const struct digest *key)
{
    if (!disk->enabled)
        return "it is not in memory or in a pack, and the disk cache is off";
    if (!reader_is_open(disk))
        return "it is not in memory or in a pack, and the disk cache is empty or unreadable";

    bool damaged = holds_key_with_prefix(&disk->reader, key, sizeof *key);
    bool stale = holds_key_with_prefix(&disk->reader, key, KEY_INPUT_BYTES);
    end_reading(disk);
    if (damaged || disk->met_damage)
        return "the cache on disk was damaged";
    if (stale)
        return "the cached result is from another build of the compiler";
    return "these sources, chip and options have not been compiled before, or were evicted";
}

struct usage
disk_usage(struct disk *disk, const struct scope *scope)
{
    if (!reader_is_open(disk))
        return (struct usage){0};
    struct usage usage = database_usage(&disk->reader, scope);
    end_reading(disk);
    return usage;
}

bool
disk_verify(struct disk *disk, const struct scope *scope, sweep_done *done, void *context)
{
    return submit_chore(
        disk,
        &(struct chore){.sweep = writer_verify, .scope = *scope, .done = done, .context = context});
}

bool
disk_clear(struct disk *disk, const struct scope *scope, sweep_done *done, void *context)
{
    return submit_chore(
        disk,
        &(struct chore){.sweep = writer_clear, .scope = *scope, .done = done, .context = context});
}

static void
run_replay_chore(struct task *task)
{
    struct replay_chore *chore = (struct replay_chore *)task;
    chore->saved = replay_save(chore->options->folder, &chore->key, chore->request,
                               chore->options->limit / 16);
}

static void
finish_replay_chore(struct task *task)
{
    struct replay_chore *chore = (struct replay_chore *)task;
    struct path path = replay_path(chore->options->folder, &chore->key);
    chore->done(chore->context, chore->saved ? path.text : NULL);
    blob_release(chore->request);
    free(chore);
}

bool
disk_save_replay(struct disk *disk, const struct digest *key, struct blob *request,
                 replay_done *done, void *context)
{
    struct replay_chore *chore = disk->options.folder ? malloc(sizeof *chore) : NULL;
    if (!chore)
        return false;
    *chore = (struct replay_chore){
        .task = {run_replay_chore, finish_replay_chore},
        .options = &disk->options,
        .key = *key,
        .request = blob_retain(request),
        .done = done,
        .context = context,
    };
    background_submit(disk->background, &chore->task);
    return true;
}

struct disk *
disk_create(struct event_base *base, const struct disk_options *options)
{
    struct disk *disk = malloc(sizeof *disk);
    if (!disk)
        return NULL;
    bool enabled = options->folder && options->limit >= STORE_MINIMUM_BYTES;
    *disk = (struct disk){
        .options = *options,
        .enabled = enabled,
        .should_open = enabled,
        .background = background_create(base),
        .writer = {options->folder, options->limit, options->durable},
        .changes = STAILQ_HEAD_INITIALIZER(disk->changes),
    };
    if (!disk->background) {
        free(disk);
        return NULL;
    }
    evtimer_assign(&disk->batch_due, base, submit_batch, disk);
    database_guard_mappings();
    return disk;
}

void
disk_destroy(struct disk *disk)
{
    if (!STAILQ_EMPTY(&disk->changes))
        submit_chore(disk, &(struct chore){0});
    background_destroy(disk->background);
    evtimer_del(&disk->batch_due);
    free_changes(disk, &disk->changes);
    sql_close(&disk->reader);
    writer_close(&disk->writer);
    free(disk);
}
