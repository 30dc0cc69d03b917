#include "client/inputs/program.h"
#include "daemon/store/database.h"
#include "daemon/worker/worker.h"
#include "tests/bench/service/bench.h"

#include <fnmatch.h>
#include <ftw.h>
#include <spawn.h>
#include <stdlib.h>

enum { DISK_SAMPLES = 1000, PIPELINE_DEPTH = 64 };

static double
time_compiles_in_process(void)
{
    struct arena arena;
    double times[500];
    assert_true(arena_create(&arena, 64 << 20));
    for (size_t i = 0; i < ARRAY_LENGTH(times); i++) {
        struct nv50cc_bytes body = large_body(i, USUAL_STATEMENTS, USUAL_BYTES);
        double start = now_in_microseconds();
        worker_answer(&arena, body);
        times[i] = now_in_microseconds() - start;
    }
    arena_destroy(&arena);
    return percentile(times, ARRAY_LENGTH(times), 50);
}

/* Of the daemon's loop and writer, without its workers, for each request since `before`. */
static double
cost_since(const struct daemon *daemon, double before, uint64_t *requests)
{
    struct peer peer = peer_connect(daemon);
    usleep(300 * MILLISECOND); /* for the last batch to be written */
    uint64_t count = peer_counter(&peer, "requests") - *requests;
    peer_close(&peer);
    *requests += count;
    return (daemon_processor_time(daemon) - before) / count;
}

void
measure_round_trips(void)
{
    use_cores(1);
    struct daemon *daemon = daemon_start(NULL);
    struct nv50cc_client *client = nv50cc_open(daemon->socket.text);
    uint64_t requests = 0;
    double before = daemon_processor_time(daemon);
    report("A hit, 25 KB, one core", time_usual_hit(client), "us");
    report("  the daemon's processor time", cost_since(daemon, before, &requests), "us");

    before = daemon_processor_time(daemon);
    report("A miss, 25 KB, one core", time_misses(client, 1, USUAL_STATEMENTS, false), "us");
    report("  the daemon's processor time, with storing", cost_since(daemon, before, &requests),
           "us");
    report("  with no cache", time_misses(client, 1, USUAL_STATEMENTS, true), "us");
    report("  the compile alone", time_compiles_in_process(), "us");
    nv50cc_close(client);
    daemon_destroy(daemon);
}

/* Requests a second, going round the list with the pipeline kept full. */
static double
measure_rate(const struct daemon *daemon, const struct nv50cc_request *requests, size_t count,
             bool no_cache)
{
    struct nv50cc_client *client = nv50cc_open(daemon->socket.text);
    struct nv50cc_queue *queue = nv50cc_queue_open(client);
    const struct nv50cc_call call = {.no_cache = no_cache};
    size_t sent = 0;
    double best = 0;
    while (sent < PIPELINE_DEPTH)
        nv50cc_queue_submit(queue, &requests[sent++ % count], &call);
    for (int round = 0; round < 5; round++) {
        double start = now_in_microseconds();
        size_t done = 0;
        for (; done % count != 0 || now_in_microseconds() < start + 300e3; done++) {
            const struct nv50cc_result *result = nv50cc_queue_wait(queue);
            assert_int_equal(result->status, NV50CC_OK);
            nv50cc_result_free(result);
            nv50cc_queue_submit(queue, &requests[sent++ % count], &call);
        }
        best = MAX(best, done * 1e6 / (now_in_microseconds() - start));
    }
    nv50cc_queue_close(queue);
    nv50cc_close(client);
    return best;
}

void
measure_pipelining(void)
{
    use_cores(2);
    struct daemon *daemon = daemon_start(NULL);
    report_at_least("Hits on a small shader, pipelined",
                    measure_rate(daemon, sample_request(1), 1, false), "/s", 100000);
    daemon_destroy(daemon);
}

static VECTOR(struct nv50cc_request) programs;

static int
load_program(const char *path, const struct stat *status, int kind)
{
    (void)status;
    struct program program =
        program_start(test_arena(), &(struct nv50cc_request){.profile = PROFILE_FROM_FILES});
    struct input_file file;
    if (kind == FTW_F && fnmatch("*.shader_test", path, 0) == 0 &&
        !input_file_read(test_arena(), path, &file) &&
        !program_add_file(&program, &file, NV50CC_NONE))
        VECTOR_PUSH(test_arena(), &programs, program.request);
    return 0;
}

void
measure_workers(void)
{
    static const char *const options[] = {"--workers=1", "--workers=2"};
    ftw(program_folder, load_program, 8);
    if (programs.count == 0) {
        report_at_least("Programs in the folder", 0, "", 1);
        return;
    }
    double rates[2];
    use_cores(2);
    for (int i = 0; i < 2; i++) {
        struct daemon *daemon = daemon_start(WORDS(options[i]));
        rates[i] = measure_rate(daemon, programs.items, programs.count, true);
        daemon_destroy(daemon);
    }
    report("Misses on the folder's programs, with one worker", rates[0], "/s");
    report_at_least("  with two, on two cores", rates[1] / rates[0], "times", 1.6);
}

/* Entries that no one will ask for, written straight into the store. */
static void
add_entries(const struct daemon *daemon, unsigned count)
{
    static const char reply[400];
    struct sql sql = {0};
    assert_true(database_open(&sql, daemon->cache.text, 0));
    sql_script(&sql, "PRAGMA synchronous = OFF; PRAGMA cache_size = -100000; BEGIN");
    for (unsigned i = 0; i < count; i++)
        database_insert_entry(&sql, &(struct stored_entry){digest_of(&i, sizeof i, "", 0), "uid:1/",
                                                           i, reply, sizeof reply});
    sql_script(&sql, "COMMIT");
    assert_int_equal(sql.error, SQLITE_OK);
    sql_close(&sql);
}

static void
time_hits_after_start(struct daemon *daemon, double *from_disk, double *from_memory)
{
    daemon_run(daemon);
    struct nv50cc_client *client = nv50cc_open(daemon->socket.text);
    double times[DISK_SAMPLES];
    for (unsigned i = 0; i < DISK_SAMPLES; i++)
        times[i] = time_request(client, sample_request(i), false, NV50CC_TIER_DISK);
    *from_disk = percentile(times, DISK_SAMPLES, 50);
    for (unsigned i = 0; i < DISK_SAMPLES; i++)
        times[i] = time_request(client, sample_request(i), false, NV50CC_TIER_MEMORY);
    *from_memory = percentile(times, DISK_SAMPLES, 50);
    nv50cc_close(client);
    daemon_stop(daemon);
}

void
measure_large_store(void)
{
    use_cores(1);
    struct daemon *daemon = daemon_start(NULL);
    struct peer peer = peer_connect(daemon);
    for (unsigned i = 0; i < DISK_SAMPLES; i++)
        peer_compile(&peer, i);
    peer_close(&peer);
    daemon_stop(daemon);

    double disk[2];
    double memory[2];
    time_hits_after_start(daemon, &disk[0], &memory[0]);
    add_entries(daemon, 1000000 - DISK_SAMPLES);
    time_hits_after_start(daemon, &disk[1], &memory[1]);
    report("A small hit from disk, a thousand entries stored", disk[0], "us");
    report_at_most("  with a million", disk[1] / disk[0], "times", 2);
    report("A small hit from memory, a thousand entries stored", memory[0], "us");
    report_at_most("  with a million", memory[1] / memory[0], "times", 2);
    daemon_destroy(daemon);
}

/* A new shader each time, so that each run compiles and stores. In milliseconds. */
static double
time_command(const struct daemon *daemon, const char *server, unsigned first)
{
    const char *file = daemon_file(daemon, "small", ".frag");
    struct path program = built_program("nv50cc");
    const char *const *words =
        WORDS(program.text, "compile", "-o", daemon_file(daemon, "small", ".bin"), file);
    setenv("NV50CC_SERVER", server, true);
    setenv("NV50CC_CACHE_DIR", daemon_file(daemon, "private", ""), true);
    double times[100];
    for (size_t i = 0; i < ARRAY_LENGTH(times); i++) {
        write_whole_file(file, sample_request(first + i)->shaders[0].source);
        double start = now_in_microseconds();
        /* A fork would add the cost of copying this large process. */
        pid_t process;
        assert_false(posix_spawn(&process, words[0], NULL, NULL, (char **)words, environ));
        assert_int_equal(program_wait(process), 0);
        times[i] = now_in_microseconds() - start;
    }
    return percentile(times, ARRAY_LENGTH(times), 50) / 1000;
}

void
measure_start_up(void)
{
    use_cores(2);
    struct daemon *daemon = daemon_start(NULL);
    report_at_most("nv50cc compile, whole process, on a running daemon",
                   time_command(daemon, daemon->socket.text, 0), "ms", 3);
    report_at_most("  on a private one", time_command(daemon, "private", 0), "ms", 20);
    daemon_destroy(daemon);
}

void
measure_memory(void)
{
    use_cores(2);
    struct daemon *daemon = daemon_start(WORDS("--workers=2"));
    setenv("NV50CC_SERVER", daemon->socket.text, true);
    daemon_run_beside(daemon, WORDS("find", program_folder, "-name", "*.shader_test", "-exec",
                                    built_program("nv50cc").text, "stats", "-j", "2", "{}", "+"));
    struct peer peer = peer_connect(daemon);
    report("Programs compiled from the folder", peer_counter(&peer, "compiles"), "");
    report_at_most("  the daemon and two workers afterwards (PSS)", daemon_memory(daemon) / 1024.0,
                   "MiB", 48);
    peer_close(&peer);
    daemon_destroy(daemon);
}
