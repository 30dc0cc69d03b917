#include "tests/support/samples.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { CONNECTIONS = 1000, POPULAR_SAMPLES = 50 };

/* Every other request is one that has never been seen. */
static void
run_mixed_load(struct peer *peers, uint64_t duration)
{
    static unsigned next_new = POPULAR_SAMPLES;
    uint64_t end = clock_now() + duration;
    do {
        unsigned samples[CONNECTIONS];
        for (int i = 0; i < CONNECTIONS; i++) {
            samples[i] = random() % 2 ? next_new++ : random() % POPULAR_SAMPLES;
            peer_send(&peers[i], (struct ask){0}, sample_body(samples[i]));
        }
        for (int i = 0; i < CONNECTIONS; i++) {
            struct response response = peer_receive(&peers[i]);
            assert_right_reply(&response, sample_body(samples[i]));
        }
    } while (clock_now() < end);
}

TEST(a_thousand_connections_get_right_replies_in_flat_memory)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    struct daemon *daemon = daemon_start(WORDS("--workers=2", "--cache-size=64M"));
    struct peer peers[CONNECTIONS];
    for (int i = 0; i < CONNECTIONS; i++)
        peers[i] = i % 4 ? peer_connect(daemon) : peer_connect_app(daemon, i % 8 ? "odd" : "even");

    /* The first half fills the cache in memory, which a brief run cannot do. */
    uint64_t half = test_length(300, 30000) * MILLISECOND;
    run_mixed_load(peers, half);
    uint64_t before = daemon_memory(daemon);
    run_mixed_load(peers, half);
    uint64_t after = daemon_memory(daemon);
    if (test_length(false, true)) {
        print_message("memory at half time and at the end: %d and %d KiB, after %d requests\n",
                      (int)before, (int)after, (int)peer_counter(&peers[1], "requests") * 4 / 3);
        assert_true(after < before * 11 / 10);
    }
    for (int i = 0; i < CONNECTIONS; i++)
        peer_close(&peers[i]);
    daemon_destroy(daemon);
}

/* Whatever replies come must be right. Gives how many were hits. */
static unsigned
check_survivors(struct peer *peer, unsigned count)
{
    unsigned hits = 0;
    for (unsigned i = 0; i < count; i++) {
        struct response response = peer_receive(peer);
        if (response.hung_up)
            break;
        if (response.outcome != OUTCOME(CRASHED))
            assert_right_reply(&response, sample_body(response.id));
        hits += response.tier == TIER(DISK);
    }
    return hits;
}

static void
kill_one_worker(const struct daemon *daemon)
{
    struct processes workers = daemon_children(daemon, "nv50ccd-worker");
    if (workers.count)
        kill(workers.ids[random() % workers.count], SIGKILL);
}

TEST(killing_during_writes_never_gives_a_wrong_reply)
{
    enum { BATCH = 40 };
    struct daemon *daemon = daemon_start(WORDS("--workers=2", "--cache-size=1M"));
    unsigned hits = 0;
    srandom(1);
    for (unsigned round = 0; round < test_length(12, 200); round++) {
        /* Half of the batch is the last round's. */
        struct peer peer = peer_connect(daemon);
        for (unsigned id = 1 + round * BATCH / 2, i = 0; i < BATCH; i++, id++)
            peer_send(&peer, (struct ask){.id = id}, sample_body(id));
        if (round % 2)
            kill_one_worker(daemon);
        hits += check_survivors(&peer, BATCH);

        /* A verification starts the pending writes at once. */
        peer_send(&peer, (struct ask){OPERATION(CACHE_VERIFY)}, (struct nv50cc_bytes){0});
        if (round % 4 == 3)
            peer_receive(&peer);
        else
            usleep(random() % 3000);
        daemon_kill(daemon);
        peer_close(&peer);
        daemon_run(daemon);
    }
    assert_true(hits > 0);
    struct peer peer = peer_connect(daemon);
    assert_int_equal(peer_figure(&peer, (struct ask){OPERATION(CACHE_VERIFY)}, "damaged"), 0);
    assert_false(daemon_logged(daemon, "damaged"));
    daemon_destroy(daemon);
}
