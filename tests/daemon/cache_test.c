#include "daemon/store/fingerprint.h"
#include "tests/support/samples.h"
#include "util/text.h"

#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { ENTRIES = 120 };

static struct path
store_file(const struct daemon *daemon)
{
    return path_in(daemon->cache.text, "store.sqlite");
}

/* Checks every reply, and gives the number of hits. */
static unsigned
compile_range(struct peer *peer, unsigned first, unsigned count)
{
    unsigned hits = 0;
    for (unsigned i = first; i < first + count; i++)
        hits += peer_compile(peer, i) != TIER(COMPILED);
    return hits;
}

static unsigned
connect_and_compile(const struct daemon *daemon, unsigned first, unsigned count)
{
    struct peer peer = peer_connect(daemon);
    unsigned hits = compile_range(&peer, first, count);
    peer_close(&peer);
    return hits;
}

static struct daemon *
stopped_daemon_with_entries(void)
{
    struct daemon *daemon = daemon_start(NULL);
    connect_and_compile(daemon, 0, ENTRIES);
    daemon_stop(daemon);
    return daemon;
}

/* Whatever state the cache is in, a restart later it must hold all that was asked for. */
static void
assert_heals(struct daemon *daemon)
{
    connect_and_compile(daemon, 0, ENTRIES);
    daemon_restart(daemon);
    assert_int_equal(connect_and_compile(daemon, 0, ENTRIES), ENTRIES);
}

static void
run_sql(const struct daemon *daemon, const char *script)
{
    sqlite3 *handle;
    assert_int_equal(sqlite3_open(store_file(daemon).text, &handle), SQLITE_OK);
    assert_int_equal(sqlite3_exec(handle, script, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(handle);
}

static void
overwrite(const char *path, off_t offset, const void *bytes, size_t size)
{
    int file = open(path, O_WRONLY);
    assert_int_equal(pwrite(file, bytes, size, offset), size);
    close(file);
}

static off_t
file_size(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    return status.st_size;
}

static uint64_t
folder_bytes(const struct daemon *daemon)
{
    glob_t files = {0};
    uint64_t total = 0;
    glob(path_in(daemon->cache.text, "*").text, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct stat status;
        total += stat(files.gl_pathv[i], &status) == 0 ? status.st_blocks * S_BLKSIZE : 0;
    }
    globfree(&files);
    return total;
}

TEST(an_altered_entry_costs_only_itself)
{
    struct daemon *daemon = stopped_daemon_with_entries();
    run_sql(daemon, "UPDATE entries SET reply = zeroblob(size) WHERE id IN (1, 2);"
                    "UPDATE entries SET (reply, checksum) ="
                    " (SELECT reply, checksum FROM entries WHERE id = 9) WHERE id = 3");
    daemon_run(daemon);
    struct peer peer = peer_connect(daemon);
    struct response response = peer_ask(&peer, (struct ask){.explain = true}, sample_body(0));
    assert_right_reply(&response, sample_body(0));
    assert_contains(response.message, "damaged");
    assert_int_equal(peer_figure(&peer, (struct ask){OPERATION(CACHE_VERIFY)}, "damaged"), 2);
    assert_int_equal(peer_figure(&peer, (struct ask){OPERATION(CACHE_VERIFY)}, "damaged"), 0);
    assert_int_equal(compile_range(&peer, 0, ENTRIES), ENTRIES - 2);
    daemon_destroy(daemon);
}

/* Gives how many entries the repair saved. */
static unsigned
count_survivors(struct daemon *daemon)
{
    daemon_run(daemon);
    struct peer peer = peer_connect(daemon);
    peer_flush(&peer);
    unsigned survivors = compile_range(&peer, 0, ENTRIES);
    assert_heals(daemon);
    daemon_destroy(daemon);
    return survivors;
}

TEST(a_store_cut_short_keeps_what_is_left)
{
    struct daemon *daemon = stopped_daemon_with_entries();
    assert_int_equal(truncate(store_file(daemon).text, file_size(store_file(daemon).text) * 3 / 4),
                     0);
    assert_in_range(count_survivors(daemon), ENTRIES / 2, ENTRIES - 1);
}

TEST(a_lost_header_costs_no_entry)
{
    struct daemon *daemon = stopped_daemon_with_entries();
    overwrite(store_file(daemon).text, 0, (char[4096]){0}, 4096);
    assert_int_equal(count_survivors(daemon), ENTRIES);
}

TEST(a_store_of_another_schema_version_opens)
{
    struct daemon *daemon = stopped_daemon_with_entries();
    run_sql(daemon, "PRAGMA user_version = 0; DROP TABLE holders");
    assert_int_equal(count_survivors(daemon), ENTRIES);
}

TEST(flipped_bytes_never_give_a_wrong_reply)
{
    struct daemon *daemon = stopped_daemon_with_entries();
    for (unsigned seed = 1; seed <= test_length(4, 200); seed++) {
        srandom(seed);
        for (int i = 0; i < 20; i++) {
            /* Half of them land on the headers of pages. */
            off_t offset = random() % file_size(store_file(daemon).text);
            overwrite(store_file(daemon).text, i % 2 ? offset : offset / 4096 * 4096 + offset % 24,
                      &(long){random()}, 1);
        }
        daemon_run(daemon);
        assert_heals(daemon);
        daemon_stop(daemon);
    }
    daemon_destroy(daemon);
}

TEST(files_deleted_or_emptied_under_a_running_daemon_heal)
{
    static const char *const patterns[] = {"*", "*.sqlite", "*-wal", "*-shm"};
    for (size_t i = 0; i < 2 * ARRAY_LENGTH(patterns); i++) {
        struct daemon *daemon = daemon_start(NULL);
        struct peer peer = peer_connect(daemon);
        compile_range(&peer, 1000, 50);
        peer_flush(&peer);
        compile_range(&peer, 1050, 1);

        glob_t files;
        assert_int_equal(glob(path_in(daemon->cache.text, patterns[i / 2]).text, 0, NULL, &files),
                         0);
        for (size_t j = 0; j < files.gl_pathc; j++)
            assert_int_equal(i % 2 ? truncate(files.gl_pathv[j], 0) : unlink(files.gl_pathv[j]), 0);
        globfree(&files);
        rmdir(daemon->cache.text);
        assert_heals(daemon);
        daemon_destroy(daemon);
    }
}

TEST(a_disk_that_takes_no_more_costs_only_caching)
{
    struct daemon *daemon = daemon_start(NULL);
    struct rlimit limit = {16 << 10, RLIM_INFINITY};
    assert_int_equal(prlimit(daemon->process, RLIMIT_FSIZE, &limit, NULL), 0);
    connect_and_compile(daemon, 1000, ENTRIES);
    assert_eventually(daemon_logged(daemon, "cannot write to the cache"));
    assert_int_equal(connect_and_compile(daemon, 1000, ENTRIES), ENTRIES);

    limit.rlim_cur = RLIM_INFINITY;
    assert_int_equal(prlimit(daemon->process, RLIMIT_FSIZE, &limit, NULL), 0);
    assert_heals(daemon);
    daemon_destroy(daemon);
}

TEST(a_full_or_read_only_file_system_costs_only_caching)
{
    struct daemon *daemon = daemon_create(NULL);
    const char *cache = daemon->cache.text;
    mkdir(cache, 0700);
    if (unshare(CLONE_NEWNS) != 0 || mount("", "/", "", MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("tmpfs", cache, "tmpfs", 0, "size=128k") != 0) {
        daemon_destroy(daemon);
        skip();
    }
    daemon_run(daemon);
    for (unsigned first = 1000; !daemon_logged(daemon, "disk is full"); first += ENTRIES) {
        assert_true(first < 100000);
        connect_and_compile(daemon, first, ENTRIES);
    }
    daemon_stop(daemon);

    assert_int_equal(mount("", cache, "", MS_REMOUNT | MS_RDONLY, "size=16m"), 0);
    daemon_run(daemon);
    connect_and_compile(daemon, 500, ENTRIES);
    daemon_restart(daemon);
    assert_int_equal(mount("", cache, "", MS_REMOUNT, "size=16m"), 0);
    assert_heals(daemon);
    daemon_stop(daemon);
    umount(cache);
    daemon_destroy(daemon);
}

/* The reply repeats the uniforms' names, which makes it 0.3 to 8 KB at little cost. */
static struct nv50cc_bytes
body_with_long_names(unsigned number)
{
    struct arena scratch = *test_arena();
    struct text source = {.arena = &scratch};
    struct text sum = {.arena = &scratch};
    for (unsigned i = 0; i < number % 11; i++) {
        text_printf(&source, "uniform vec4 u%0800u;\n", i);
        text_printf(&sum, " + u%0800u", i);
    }
    text_printf(&source, "void main() { gl_FragColor = vec4(%u.0)%s; }", number, text_string(&sum));
    return body_of_source(text_string(&source));
}

/* Gives the most that the folder was seen to take. */
static uint64_t
write_replies(const struct daemon *daemon, struct peer *peer, unsigned *next, uint64_t bytes)
{
    uint64_t peak = 0;
    for (uint64_t written = 0; written < bytes; ++*next) {
        written += peer_ask(peer, (struct ask){0}, body_with_long_names(*next)).body.size;
        peak = MAX(peak, folder_bytes(daemon));
    }
    return peak;
}

TEST(the_limit_holds_and_the_largest_holder_loses_its_oldest)
{
    const uint64_t limit = test_length(512 << 10, 32 << 20);
    struct daemon *daemon = daemon_start(WORDS("--cache-size", limit < 1 << 20 ? "512K" : "32M"));
    struct peer modest = peer_connect_app(daemon, "modest");
    struct peer greedy = peer_connect_app(daemon, "greedy");
    compile_range(&modest, 0, 10);
    compile_range(&greedy, 0, 2);

    unsigned next = 1000;
    for (int i = 0; i < 80; i++) {
        assert_true(write_replies(daemon, &greedy, &next, limit / 8) <= limit * 11 / 10);
        peer_compile(&greedy, 1);
    }
    peer_flush(&greedy);
    assert_true(peer_counter(&greedy, "cache_bytes") > limit / 4);
    daemon_restart(daemon);
    assert_true(folder_bytes(daemon) <= limit);

    modest = peer_connect_app(daemon, "modest");
    greedy = peer_connect_app(daemon, "greedy");
    assert_int_equal(compile_range(&modest, 0, 10), 10);
    assert_int_equal(peer_compile(&greedy, 1), TIER(DISK));
    assert_int_equal(peer_compile(&greedy, 0), TIER(COMPILED));
    daemon_destroy(daemon);
}

TEST(a_lowered_limit_and_a_clearing_give_blocks_back)
{
    struct daemon *daemon = daemon_start(NULL);
    struct peer peer = peer_connect(daemon);
    write_replies(daemon, &peer, &(unsigned){1000}, 1 << 20);
    daemon->options[0] = "--cache-size=512K";
    daemon_restart(daemon);
    connect_and_compile(daemon, 0, 1);
    daemon_restart(daemon);
    assert_in_range(folder_bytes(daemon), 128 << 10, 512 << 10);

    peer = peer_connect(daemon);
    peer_figure(&peer, (struct ask){OPERATION(CACHE_CLEAR)}, "removed");
    assert_true(folder_bytes(daemon) < 100 << 10);
    daemon_destroy(daemon);
}

TEST(daemons_share_one_folder)
{
    struct daemon *first = daemon_start(NULL);
    struct daemon *second = daemon_create(NULL);
    second->cache = first->cache;
    daemon_run(second);
    struct peer peers[] = {peer_connect(first), peer_connect(second)};
    for (unsigned i = 0; i < ENTRIES; i++)
        peer_compile(&peers[i % 2], i);
    peer_flush(&peers[0]);
    peer_flush(&peers[1]);
    assert_int_equal(compile_range(&peers[0], 0, ENTRIES), ENTRIES);
    assert_int_equal(compile_range(&peers[1], 0, ENTRIES), ENTRIES);
    daemon_destroy(second);
    daemon_destroy(first);
}

TEST(a_rebuilt_compiler_serves_none_of_the_old_ones_entries)
{
    struct daemon *daemon = stopped_daemon_with_entries();
    daemon_rebuild(daemon);
    daemon_run(daemon);
    struct peer peer = peer_connect(daemon);
    assert_contains(peer_ask(&peer, (struct ask){.explain = true}, sample_body(0)).message,
                    "another build");
    assert_int_equal(compile_range(&peer, 1, ENTRIES - 1), 0);
    daemon_destroy(daemon);
}

static void
assert_tiers(struct peer *peer, size_t padding, Nv50cc__ReplyEnvelope__Tier first)
{
    /* The two bodies differ only in their last few dozen bytes. */
    for (unsigned ask = 0; ask < 4; ask++) {
        struct nv50cc_bytes body = large_body(1 + ask % 2, 0, padding);
        struct response response = peer_ask(peer, (struct ask){0}, body);
        assert_right_reply(&response, body);
        assert_int_equal(response.tier, ask < 2 ? first : TIER(MEMORY));
    }
}

TEST(a_request_of_any_size_is_found_in_memory_and_on_disk_by_its_own_tenant)
{
    size_t largest = FINGERPRINTED_BYTES - (large_body(1, 0, 1 << 18).size - (1 << 18));
    const size_t paddings[] = {0, 200 << 10, largest, largest + 1, 2 << 20};
    assert_int_equal(large_body(1, 0, largest).size, FINGERPRINTED_BYTES);

    struct daemon *daemon = daemon_start(NULL);
    for (int restarted = 0; restarted < 2; restarted++) {
        struct peer peers[] = {peer_connect(daemon), peer_connect_app(daemon, "other")};
        for (size_t i = 0; i < 2 * ARRAY_LENGTH(paddings); i++)
            assert_tiers(&peers[i % 2], paddings[i / 2], restarted ? TIER(DISK) : TIER(COMPILED));
        daemon_restart(daemon);
    }
    daemon_destroy(daemon);
}
