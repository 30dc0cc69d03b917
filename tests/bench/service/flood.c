/* What one tenant sees while another asks for all that it can. */
#include "tests/bench/service/bench.h"

#include <signal.h>
#include <stdlib.h>

enum { CONNECTION_LIMIT = 500 };

struct flood {
    const char *title;
    int connections;
    int depth; /* requests outstanding on each */
    int policy;
    unsigned statements;
    size_t padding;
};

static _Noreturn void
run_flood(const struct daemon *daemon, const struct flood *flood)
{
    struct peer peers[CONNECTION_LIMIT];
    struct nv50cc_bytes body = large_body(1, flood->statements, flood->padding);
    for (int i = 0; i < flood->connections; i++)
        peers[i] = peer_connect_app(daemon, "flood");
    for (;;) {
        for (int i = 0; i < flood->connections * flood->depth; i++)
            peer_send(&peers[i / flood->depth], (struct ask){.policy = flood->policy}, body);
        for (int i = 0; i < flood->connections * flood->depth; i++)
            if (peer_receive(&peers[i / flood->depth]).hung_up)
                _exit(1);
    }
}

static void
measure_during(const struct flood *flood)
{
    struct daemon *daemon = daemon_start(NULL);
    pid_t flooder = fork();
    if (flooder == 0)
        run_flood(daemon, flood);

    struct nv50cc_client *client = nv50cc_open(daemon->socket.text);
    double hits[1000];
    double misses[ARRAY_LENGTH(hits)];
    for (size_t i = 0; i < ARRAY_LENGTH(hits); i++) {
        const struct nv50cc_request *request = large_request(i, USUAL_STATEMENTS, USUAL_BYTES);
        usleep(1000);
        misses[i] = time_request(client, request, false, NV50CC_TIER_COMPILER) / 1000;
        usleep(1000);
        hits[i] = time_request(client, request, false, NV50CC_TIER_MEMORY) / 1000;
    }
    report_at_most(flood->title, percentile(hits, ARRAY_LENGTH(hits), 99), "ms", 5);
    report_at_most("  a miss's", percentile(misses, ARRAY_LENGTH(misses), 99), "ms", 50);
    kill(flooder, SIGKILL);
    assert_int_equal(program_wait(flooder), -SIGKILL);
    nv50cc_close(client);
    daemon_destroy(daemon);
}

void
measure_flood(void)
{
    static const struct flood floods[] = {
        {"A hit's p99, in a flood of slow compiles", 4, 60, POLICY(BYPASS), 10000},
        {"A hit's p99, in a flood of 15 MiB requests", 4, 1, POLICY(USE), 0, 15 << 20},
        {"A hit's p99, in a flood of hits on 500 connections", CONNECTION_LIMIT, 50, POLICY(USE)},
    };
    use_cores(2);
    for (size_t i = 0; i < ARRAY_LENGTH(floods); i++)
        measure_during(&floods[i]);
}
