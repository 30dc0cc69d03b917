#include "tests/bench/service/bench.h"

#include "util/text.h"

#include <signal.h>

void
measure_tls(void)
{
    use_cores(1);
    struct daemon *daemon = daemon_create(NULL);
    int port = daemon_add_tls(daemon, daemon);
    daemon_run(daemon);
    struct nv50cc_client *local = nv50cc_open(daemon->socket.text);
    struct nv50cc_client *remote = open_tls_client(daemon, "client", port);
    double local_time = time_usual_hit(local);
    nv50cc_result_free(nv50cc_compile(remote, sample_request(0), NULL));
    double before = daemon_processor_time(daemon);
    double remote_time = time_usual_hit(remote);
    report("A hit over TLS, 25 KB, one core", remote_time, "us");
    report_at_most("  beside a local one", remote_time / local_time, "times", 3);
    report("  the daemon's processor time", (daemon_processor_time(daemon) - before) / HIT_SAMPLES,
           "us");

    enum { HANDSHAKES = 100 };
    before = daemon_processor_time(daemon);
    for (int i = 0; i < HANDSHAKES; i++) {
        nv50cc_close(remote);
        remote = open_tls_client(daemon, "client", port);
        time_request(remote, sample_request(0), false, NV50CC_TIER_MEMORY);
    }
    report("  its time for a new connection", (daemon_processor_time(daemon) - before) / HANDSHAKES,
           "us");
    nv50cc_close(local);
    nv50cc_close(remote);
    daemon_destroy(daemon);
}

/* Each request is compiled on one daemon, and then asked of the other. */
static void
compare_with_compiling(struct nv50cc_client *first, struct nv50cc_client *second,
                       unsigned statements)
{
    double compiled[100];
    double shared[ARRAY_LENGTH(compiled)];
    unsigned hits = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(compiled); i++) {
        const struct nv50cc_request *request = large_request(i, statements, USUAL_BYTES);
        compiled[i] = time_request(first, request, false, NV50CC_TIER_COMPILER);
        usleep(2000);
        double start = now_in_microseconds();
        const struct nv50cc_result *result = nv50cc_compile(second, request, NULL);
        shared[i] = now_in_microseconds() - start;
        hits += result->tier == NV50CC_TIER_REDIS;
        nv50cc_result_free(result);
        usleep(compiled[i]); /* for the compile that lost the race */
    }
    report(arena_printf(test_arena(), "A compile of %u statements", statements),
           percentile(compiled, ARRAY_LENGTH(compiled), 50), "us");
    report(arena_printf(test_arena(), "  asked of a second daemon (%u%% from Redis)", hits),
           percentile(shared, ARRAY_LENGTH(shared), 50), "us");
}

enum { MISS_SAMPLES = 500, SLOW_STATEMENTS = 400 };

/* The two take turns, so that whatever else the machine does falls on both. */
static double
time_misses_beside(struct nv50cc_client *client, struct nv50cc_client *baseline, unsigned first,
                   unsigned statements)
{
    double times[2][MISS_SAMPLES];
    for (size_t i = 0; i < MISS_SAMPLES; i++) {
        const struct nv50cc_request *request = large_request(first + i, statements, USUAL_BYTES);
        for (size_t turn = i; turn < i + 2; turn++) {
            usleep(500);
            times[turn % 2][i] =
                time_request(turn % 2 ? baseline : client, request, false, NV50CC_TIER_COMPILER);
        }
    }
    return percentile(times[0], MISS_SAMPLES, 50) / percentile(times[1], MISS_SAMPLES, 50);
}

static void
measure_broken_redis(struct redis_server *redis, struct nv50cc_client **clients)
{
    report("A miss with Redis, beside one without",
           time_misses_beside(clients[0], clients[2], 1000, USUAL_STATEMENTS), "times");

    time_misses(clients[1], 2000, SLOW_STATEMENTS, false);
    redis_server_ask(redis, WORDS("EVAL", ALTER_EVERY_ENTRY, "0"));
    report_at_most("  with its entry altered",
                   time_misses_beside(clients[0], clients[2], 2000, SLOW_STATEMENTS), "times", 1.2);

    kill(redis->process, SIGSTOP);
    report_at_most("  with Redis frozen",
                   time_misses_beside(clients[0], clients[2], 3000, USUAL_STATEMENTS), "times",
                   1.2);
    redis_server_kill(redis);
    report_at_most("  with Redis killed",
                   time_misses_beside(clients[0], clients[2], 4000, USUAL_STATEMENTS), "times",
                   1.2);
}

void
measure_redis(void)
{
    use_cores(2);
    struct daemon *alone = daemon_start(NULL);
    struct redis_server redis = redis_server_create(alone);
    redis_server_run(&redis);
    struct daemon *daemons[] = {daemon_start_sharing(&redis), daemon_start_sharing(&redis), alone};
    struct nv50cc_client *clients[ARRAY_LENGTH(daemons)];
    for (size_t i = 0; i < ARRAY_LENGTH(daemons); i++)
        clients[i] = nv50cc_open(daemons[i]->socket.text);

    for (unsigned statements = 25; statements <= 1600; statements *= 4)
        compare_with_compiling(clients[0], clients[1], statements);
    measure_broken_redis(&redis, clients);
    for (size_t i = 0; i < ARRAY_LENGTH(daemons); i++) {
        nv50cc_close(clients[i]);
        daemon_destroy(daemons[i]);
    }
}
