/* The daemon's one worker is stopped, so that its queue can be arranged at leisure. */
#include "tests/support/samples.h"
#include "util/text.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>

static struct daemon *
start_with_busy_worker(struct peer *peer)
{
    struct daemon *daemon = daemon_start(WORDS("--workers", "1"));
    *peer = peer_connect(daemon);
    daemon_signal_workers(daemon, SIGSTOP);
    peer_send(peer, (struct ask){.id = 1}, sample_body(1));
    assert_int_equal(peer_counter(peer, "busy_workers"), 1);
    return daemon;
}

/* Sends until the daemon stops reading. Gives how many requests that took. */
static unsigned
send_until_blocked(struct peer *peer, bool all_equal)
{
    setsockopt(peer->socket, SOL_SOCKET, SO_SNDTIMEO, INTERVAL(200 * MILLISECOND),
               sizeof(struct timeval));
    for (unsigned count = 0;; count++) {
        assert_true(count < 1000000);
        struct nv50cc_bytes body = sample_body(all_equal ? 1 : count + 100);
        errno = 0;
        peer_send(peer, (struct ask){0}, body);
        if (errno == EAGAIN)
            return count;
    }
}

TEST(live_work_overtakes_warming)
{
    struct peer peer;
    struct daemon *daemon = start_with_busy_worker(&peer);
    peer_send(&peer, (struct ask){.id = 2, .warming = true}, sample_body(2));
    peer_send(&peer, (struct ask){.id = 3, .warming = true}, sample_body(3));
    peer_send(&peer, (struct ask){.id = 4}, sample_body(4));
    peer_send(&peer, (struct ask){.id = 5}, sample_body(3)); /* makes that job live */
    assert_int_equal(peer_counter(&peer, "queued"), 3);
    daemon_signal_workers(daemon, SIGCONT);

    assert_int_equal(peer_receive(&peer).id, 1);
    assert_int_equal(peer_receive(&peer).id, 4);
    assert_int_equal(peer_receive(&peer).id + peer_receive(&peer).id, 3 + 5);
    assert_int_equal(peer_receive(&peer).id, 2);
    daemon_destroy(daemon);
}

TEST(equal_requests_share_one_compile)
{
    struct peer peer;
    struct daemon *daemon = start_with_busy_worker(&peer);
    struct peer second = peer_connect(daemon);
    peer_send(&second, (struct ask){0}, sample_body(1));
    assert_int_equal(peer_counter(&second, "queued"), 0);
    daemon_signal_workers(daemon, SIGCONT);

    struct response response = peer_receive(&second);
    assert_right_reply(&response, sample_body(1));
    assert_int_equal(response.tier, TIER(JOINED));
    assert_int_equal(peer_receive(&peer).tier, TIER(COMPILED));
    assert_int_equal(peer_counter(&peer, "compiles"), 1);
    daemon_destroy(daemon);
}

TEST(a_tenant_without_a_worker_gets_a_spare_despite_a_flood)
{
    struct peer flood;
    struct daemon *daemon = start_with_busy_worker(&flood);
    send_until_blocked(&flood, false);
    struct peer same_tenant = peer_connect(daemon);
    assert_in_range(peer_counter(&same_tenant, "queued"), 1, 64);

    struct peer app = peer_connect_app(daemon, "game");
    assert_int_equal(peer_compile(&app, 1), TIER(COMPILED));

    /* The flood's connection is not being read, yet its leaving is noticed. */
    peer_close(&flood);
    assert_eventually(peer_counter(&same_tenant, "queued") == 0);
    daemon_destroy(daemon);
}

TEST(many_connections_cannot_pass_their_tenants_quota)
{
    struct daemon *daemon = daemon_start(WORDS("--workers=1"));
    daemon_signal_workers(daemon, SIGSTOP);
    struct peer floods[40];
    for (unsigned i = 0; i < ARRAY_LENGTH(floods); i++) {
        floods[i] = peer_connect(daemon);
        for (unsigned j = 0; j < 60; j++)
            peer_send(&floods[i], (struct ask){0}, sample_body(100 + 60 * i + j));
    }
    struct peer observer = peer_connect(daemon);
    assert_eventually(peer_counter(&observer, "requests") >= 2048);
    struct peer app = peer_connect_app(daemon, "game");
    peer_compile(&app, 1);
    assert_in_range(peer_counter(&observer, "requests"), 2048, 2048 + ARRAY_LENGTH(floods));

    daemon_signal_workers(daemon, SIGCONT);
    for (unsigned i = 0; i < ARRAY_LENGTH(floods); i++) {
        for (unsigned j = 0; j < 60; j++)
            assert_int_equal(peer_receive(&floods[i]).outcome, OUTCOME(DONE));
        peer_close(&floods[i]);
    }
    daemon_destroy(daemon);
}

TEST(a_client_that_never_reads_hurts_only_itself)
{
    struct daemon *daemon = daemon_start(NULL);
    struct peer deaf = peer_connect(daemon);
    struct peer silent = peer_connect(daemon);
    struct peer other = peer_connect(daemon);
    assert_int_equal(write(silent.socket, "N5", 2), 2);
    peer_compile(&other, 1);
    unsigned sent = send_until_blocked(&deaf, true);
    assert_int_equal(peer_compile(&other, 2), TIER(COMPILED));
    for (unsigned i = 0; i < sent; i++)
        assert_int_equal(peer_receive(&deaf).id, i + 1);
    daemon_destroy(daemon);
}

TEST(cancelling_and_leaving_free_queued_work)
{
    struct peer peer;
    struct daemon *daemon = start_with_busy_worker(&peer);
    struct peer leaver = peer_connect(daemon);
    peer_send(&leaver, (struct ask){0}, sample_body(3));
    assert_int_equal(peer_counter(&leaver, "queued"), 1);
    peer_close(&leaver);
    assert_eventually(peer_counter(&peer, "queued") == 0);

    peer_send(&peer, (struct ask){.id = 1000000}, sample_body(2));
    struct ask cancel = {OPERATION(CANCEL), .id = 1000000};
    assert_int_equal(peer_ask(&peer, cancel, (struct nv50cc_bytes){0}).outcome, OUTCOME(CANCELLED));
    daemon_signal_workers(daemon, SIGCONT);
    assert_int_equal(peer_receive(&peer).id, 1);
    assert_int_equal(peer_counter(&peer, "compiles"), 1);
    assert_int_equal(peer_counter(&peer, "cancelled"), 2);
    daemon_destroy(daemon);
}

TEST(cancelling_a_running_compile_frees_its_worker)
{
    struct peer peer;
    struct daemon *daemon = start_with_busy_worker(&peer);
    peer_ask(&peer, (struct ask){OPERATION(CANCEL), .id = 1}, (struct nv50cc_bytes){0});
    assert_int_equal(peer_compile(&peer, 2), TIER(COMPILED));
    assert_int_equal(peer_counter(&peer, "timeouts"), 0);
    daemon_destroy(daemon);
}

TEST(a_missed_deadline_finishes_at_low_priority_and_hits_next_time)
{
    struct daemon *daemon = daemon_start(WORDS("--workers", "1"));
    struct peer peer = peer_connect(daemon);
    pid_t worker = daemon_children(daemon, "nv50ccd-worker").ids[0];
    kill(worker, SIGSTOP);
    assert_int_equal(peer_ask(&peer, (struct ask){.deadline_ms = 10}, sample_body(1)).outcome,
                     OUTCOME(DEADLINE_MISSED));
    assert_int_equal(sched_getscheduler(worker), SCHED_IDLE);
    assert_int_equal(peer_compile(&peer, 2), TIER(COMPILED));
    peer_close(&peer);

    peer = peer_connect(daemon);
    kill(worker, SIGCONT);
    assert_eventually(peer_counter(&peer, "compiles") == 2);
    assert_int_equal(peer_compile(&peer, 1), TIER(MEMORY));
    daemon_destroy(daemon);
}

TEST(running_out_of_descriptors_does_not_spin)
{
    int port = free_port();
    struct daemon *daemon =
        daemon_start(WORDS(arena_printf(test_arena(), "--metrics=127.0.0.1:%d", port)));
    struct rlimit plenty;
    assert_int_equal(prlimit(daemon->process, RLIMIT_NOFILE, NULL, &plenty), 0);
    prlimit(daemon->process, RLIMIT_NOFILE, &(struct rlimit){3, plenty.rlim_max}, NULL);
    struct peer peer = peer_connect(daemon);
    peer_on(connect_to_port(port));
    assert_eventually(daemon_logged(daemon, "Too many open files"));

    uint64_t before = daemon_processor_time(daemon);
    usleep(300 * MILLISECOND);
    assert_true(daemon_processor_time(daemon) - before < 20 * MILLISECOND);

    prlimit(daemon->process, RLIMIT_NOFILE, &plenty, NULL);
    assert_int_equal(peer_compile(&peer, 1), TIER(COMPILED));
    daemon_destroy(daemon);
}

static void
allow_few_descriptors(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){128, 128});
    close_range(3, ~0U, 0);
}

TEST(one_tenant_cannot_take_every_descriptor)
{
    struct daemon *daemon = daemon_create(NULL);
    daemon->prepare = allow_few_descriptors;
    daemon_run(daemon);
    struct peer broker = peer_connect(daemon);
    struct response response = {0};
    for (int i = 0; i < 128 && response.outcome == OUTCOME(DONE); i++) {
        int ends[2];
        assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
        response = peer_adopt(&broker, ends[1], "greedy");
        close(ends[1]);
    }
    assert_contains(response.message, "limit on open connections");
    struct peer other = peer_connect_app(daemon, "modest");
    assert_int_equal(peer_compile(&other, 1), TIER(COMPILED));
    daemon_destroy(daemon);
}
