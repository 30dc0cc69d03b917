#include "tests/support/network.h"
#include "tests/support/samples.h"
#include "util/text.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>

static int passed_socket;
static struct path notify_path;

static int
bind_to_path(const char *path, int type)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, path, strlen(path));
    int bound = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(bound, (struct sockaddr *)&address, sizeof address), 0);
    return bound;
}

static void
act_as_systemd(void)
{
    char process[16];
    snprintf(process, sizeof process, "%d", getpid());
    dup2(passed_socket, 3);
    fcntl(3, F_SETFD, 0);
    setenv("LISTEN_PID", process, true);
    setenv("LISTEN_FDS", "1", true);
    setenv("NOTIFY_SOCKET", notify_path.text, true);
    setenv("WATCHDOG_USEC", "100000", true);
    setenv("JOURNAL_STREAM", "0:0", true);
}

static void
await_notice(struct peer *notices, const char *wanted)
{
    char notice[64] = "";
    while (strcmp(notice, wanted) != 0) {
        memset(notice, 0, sizeof notice);
        assert_true(recv(notices->socket, notice, sizeof notice - 1, 0) > 0);
    }
}

TEST(under_systemd_it_is_activated_reports_and_exits_when_idle)
{
    struct daemon *daemon = daemon_create(NULL);
    notify_path = path_in(daemon->folder.text, "notify");
    struct peer notices = peer_on(bind_to_path(notify_path.text, SOCK_DGRAM));
    passed_socket = bind_to_path(daemon->socket.text, SOCK_STREAM);
    assert_int_equal(listen(passed_socket, 8), 0);

    for (int activation = 0; activation < 2; activation++) {
        struct peer peer = peer_connect(daemon);
        peer_send(&peer, (struct ask){0}, sample_body(1));
        pid_t process = program_start_logged(WORDS(daemon->program.text, "--exit-when-idle=0.3",
                                                   "--cache-dir", daemon->cache.text, "--packs="),
                                             daemon->log.text, act_as_systemd);
        await_notice(&notices, "READY=1");
        assert_int_equal(peer_receive(&peer).tier, activation ? TIER(DISK) : TIER(COMPILED));
        await_notice(&notices, "WATCHDOG=1");
        await_notice(&notices, "STOPPING=1");
        assert_int_equal(program_wait(process), 0);
    }
    assert_true(daemon_logged(daemon, "<6>nv50ccd: build"));
    daemon_destroy(daemon);
}

TEST(sigterm_finishes_the_requests_in_hand_and_fails_the_health_check)
{
    int port = free_port();
    struct daemon *daemon = daemon_start(
        WORDS("--workers=1", arena_printf(test_arena(), "--metrics=127.0.0.1:%d", port)));
    struct peer peer = peer_connect(daemon);
    daemon_signal_workers(daemon, SIGSTOP);
    peer_send(&peer, (struct ask){.id = 1}, sample_body(1));
    peer_send(&peer, (struct ask){.id = 2}, sample_body(2));
    assert_int_equal(peer_counter(&peer, "queued"), 1);
    assert_contains(http_get(port, "/health"), " 200 ");

    kill(daemon->process, SIGTERM);
    assert_eventually(strstr(http_get(port, "/health"), " 503 "));
    assert_int_equal(connect_to_path(daemon->socket.text), -1);
    daemon_signal_workers(daemon, SIGCONT);
    for (unsigned id = 1; id <= 2; id++) {
        struct response response = peer_receive(&peer);
        assert_right_reply(&response, sample_body(id));
    }
    assert_true(peer_receive(&peer).hung_up);
    assert_int_equal(program_wait(daemon->process), 0);

    daemon_run(daemon);
    peer = peer_connect(daemon);
    assert_int_equal(peer_compile(&peer, 2), TIER(DISK));
    daemon_destroy(daemon);
}

TEST(the_metrics_count_what_happened)
{
    int port = free_port();
    struct daemon *daemon =
        daemon_start(WORDS(arena_printf(test_arena(), "--metrics=127.0.0.1:%d", port)));
    struct peer user = peer_connect(daemon);
    struct peer app = peer_connect_app(daemon, "secret-game");
    peer_compile(&user, 1);
    peer_compile(&user, 1);
    peer_compile(&app, 1);
    peer_flush(&user);
    daemon_signal_workers(daemon, SIGKILL);
    assert_eventually(strstr(http_get(port, "/metrics"), "\nnv50cc_worker_restarts_total 2\n"));

    const char *page = http_get(port, "/metrics");
    assert_contains(page, "\nnv50cc_requests_total 3\n");
    assert_contains(page, "\nnv50cc_tier_hits_total{tier=\"memory\"} 1\n");
    assert_contains(page, "\nnv50cc_request_seconds_bucket{result=\"miss\",le=\"+Inf\"} 2\n");
    assert_contains(page, "\nnv50cc_cache_entries 2\n");
    assert_lacks(page, "secret-game");
    daemon_destroy(daemon);
}

TEST(a_living_daemons_socket_is_not_taken_over)
{
    struct daemon *daemon = daemon_start(NULL);
    struct daemon rival = *daemon;
    daemon_spawn(&rival);
    assert_int_equal(program_wait(rival.process), 3);
    assert_true(daemon_logged(daemon, "Address already in use"));
    struct peer peer = peer_connect(daemon);
    peer_compile(&peer, 1);
    daemon_destroy(daemon);
}

TEST(wrong_usage_exits_with_2)
{
    static const char *const mistakes[] = {
        "--workers=0",
        "--cache-size=-1",
        "--cache-size=1X",
        "--cache-size=99999999999G",
        "--time-limit=nan",
        "--listen=tcp://127.0.0.1:1",
        "--listen=tls://127.0.0.1:1",
        "--redis=redis://127.0.0.1:1",
        "stray",
    };
    struct daemon *daemon = daemon_create(NULL);
    for (size_t i = 0; i < ARRAY_LENGTH(mistakes); i++)
        assert_int_equal(daemon_run_beside(daemon, WORDS(daemon->program.text, mistakes[i])), 2);
    daemon_destroy(daemon);
}

TEST(replacing_the_program_changes_nothing_until_a_restart)
{
    struct daemon *daemon = daemon_create(NULL);
    daemon_rebuild(daemon);
    daemon_run(daemon);
    struct peer before = peer_connect_app(daemon, "before");
    for (unsigned i = 0; i < 20; i++)
        peer_send(&before, (struct ask){0}, sample_body(i));
    daemon_rebuild(daemon);
    struct peer after = peer_connect(daemon); /* this tenant's worker is yet to be started */
    assert_int_equal(peer_compile(&after, 1), TIER(COMPILED));
    for (unsigned i = 0; i < 20; i++)
        assert_int_equal(peer_receive(&before).outcome, OUTCOME(DONE));

    daemon_restart(daemon);
    after = peer_connect(daemon);
    assert_int_equal(peer_compile(&after, 1), TIER(COMPILED));
    daemon_destroy(daemon);
}
