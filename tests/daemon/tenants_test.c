#include "tests/support/samples.h"

#include <signal.h>
#include <sys/socket.h>

static uint64_t
clear(struct peer *peer, const char *app)
{
    return peer_figure(peer, (struct ask){OPERATION(CACHE_CLEAR), .app = app}, "removed");
}

static void
assert_strangers(struct daemon *daemon, struct peer *first, struct peer *second)
{
    peer_compile(first, 1);
    peer_flush(first);
    assert_int_equal(peer_counter(first, "cache_entries"), 1);
    assert_int_equal(peer_counter(second, "cache_entries"), 0);
    assert_int_equal(peer_counter(second, "requests"), 0);
    assert_int_equal(peer_figure(second, (struct ask){OPERATION(CACHE_VERIFY)}, "checked"), 0);
    assert_int_equal(clear(second, NULL), 0);

    /* With the first one's worker stopped, only another can answer. */
    daemon_signal_workers(daemon, SIGSTOP);
    struct response response = peer_ask(second, (struct ask){.explain = true}, sample_body(1));
    assert_int_equal(response.tier, TIER(COMPILED));
    assert_contains(response.message, "not been compiled before");
    assert_int_equal(peer_compile(first, 1), TIER(MEMORY));
}

TEST(apps_share_neither_entries_nor_counters_nor_workers)
{
    struct daemon *daemon = daemon_start(NULL);
    struct peer first = peer_connect_app(daemon, "org.example.game");
    struct peer second = peer_connect_app(daemon, "org.example");
    assert_strangers(daemon, &first, &second);
    daemon_destroy(daemon);
}

TEST(users_share_neither_entries_nor_counters_nor_workers)
{
    struct daemon *daemon = daemon_create(NULL);
    if (geteuid() != 0) {
        daemon_destroy(daemon);
        skip();
    }
    daemon_run(daemon);
    struct peer first = peer_connect_user(daemon, 10001);
    struct peer second = peer_connect_user(daemon, 1000);
    assert_strangers(daemon, &first, &second);
    daemon_destroy(daemon);
}

TEST(an_app_can_neither_change_its_id_nor_name_another)
{
    struct daemon *daemon = daemon_start(NULL);
    struct peer app = peer_connect_app(daemon, "game");
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    assert_int_equal(peer_adopt(&app, ends[1], "other").outcome, OUTCOME(DENIED));
    assert_int_equal(peer_adopt(&app, ends[1], NULL).outcome, OUTCOME(DENIED));
    struct ask clear_other = {OPERATION(CACHE_CLEAR), .app = "other"};
    assert_int_equal(peer_ask(&app, clear_other, (struct nv50cc_bytes){0}).outcome,
                     OUTCOME(DENIED));

    struct peer user = peer_connect(daemon);
    assert_int_equal(peer_adopt(&user, ends[1], "a\n<0>forged").outcome, OUTCOME(BAD_REQUEST));
    assert_int_equal(peer_adopt(&user, ends[1], "").outcome, OUTCOME(BAD_REQUEST));
    daemon_destroy(daemon);
}

TEST(a_user_clears_one_app_or_all)
{
    struct daemon *daemon = daemon_start(NULL);
    struct peer user = peer_connect(daemon);
    struct peer game = peer_connect_app(daemon, "game");
    struct peer sequel = peer_connect_app(daemon, "game2");
    peer_compile(&user, 1);
    peer_compile(&game, 1);
    peer_compile(&sequel, 1);

    assert_int_equal(clear(&user, "game"), 1);
    assert_int_equal(peer_compile(&game, 1), TIER(COMPILED));
    assert_int_equal(peer_compile(&sequel, 1), TIER(MEMORY));
    assert_int_equal(clear(&user, NULL), 3);
    assert_int_equal(peer_compile(&sequel, 1), TIER(COMPILED));
    assert_int_equal(peer_compile(&user, 1), TIER(COMPILED));
    daemon_destroy(daemon);
}
