/* TLS and Redis. */
#include "tests/support/network.h"
#include "tests/support/samples.h"
#include "util/text.h"

#include <signal.h>
#include <stdlib.h>

static int
compile_over(struct nv50cc_client *client, const struct nv50cc_request *request)
{
    return check_result(nv50cc_compile(client, request, NULL), request);
}

static void
assert_refused(const struct daemon *daemon, const char *name, int port, const char *cause)
{
    struct nv50cc_client *client = open_tls_client(daemon, name, port);
    const struct nv50cc_result *result =
        nv50cc_compile(client, sample_request(1), &(struct nv50cc_call){.deadline_ms = 5000});
    assert_int_not_equal(result->status, NV50CC_OK);
    assert_contains(result->message, cause);
    nv50cc_result_free(result);
    nv50cc_close(client);
}

TEST(tls_gives_the_same_bytes_and_a_tenant_to_each_certificate)
{
    struct daemon *daemon = daemon_create(NULL);
    int port = daemon_add_tls(daemon, daemon);
    make_certificate(daemon, "neighbour", "ca", NULL, 1);
    daemon_run(daemon);

    struct nv50cc_client *client = open_tls_client(daemon, "client", port);
    assert_int_equal(compile_over(client, sample_request(1)), NV50CC_TIER_COMPILER);
    assert_int_equal(compile_over(client, sample_request(1)), NV50CC_TIER_MEMORY);
    compile_over(client, large_request(2, 2000, 3 << 20));

    struct nv50cc_queue *queue = nv50cc_queue_open(client);
    for (unsigned i = 0; i < 300; i++)
        nv50cc_queue_submit(queue, large_request(i % 100, 0, 4000), NULL);
    for (const struct nv50cc_result *result; (result = nv50cc_queue_wait(queue));) {
        assert_int_equal(result->status, NV50CC_OK);
        nv50cc_result_free(result);
    }
    nv50cc_queue_close(queue);
    nv50cc_close(client);

    client = open_tls_client(daemon, "neighbour", port);
    assert_int_equal(compile_over(client, sample_request(1)), NV50CC_TIER_COMPILER);
    nv50cc_close(client);
    daemon_destroy(daemon);
}

TEST(each_bad_handshake_is_refused_with_its_cause)
{
    struct daemon *daemon = daemon_create(NULL);
    int port = daemon_add_tls(daemon, daemon);
    make_certificate(daemon, "expired", "ca", NULL, -1);
    make_certificate(daemon, "other-ca", NULL, NULL, 1);
    make_certificate(daemon, "stranger", "other-ca", NULL, 1);
    daemon_run(daemon);
    struct nv50cc_client *bystander = open_tls_client(daemon, "client", port);
    compile_over(bystander, sample_request(1));

    assert_refused(daemon, "expired", port, "expired");
    assert_eventually(daemon_logged(daemon, "certificate has expired"));
    assert_refused(daemon, "stranger", port, "unknown ca");
    assert_eventually(daemon_logged(daemon, "unable to get local issuer certificate"));

    const char *address = arena_printf(test_arena(), "127.0.0.1:%d", port);
    daemon_run_beside(daemon, WORDS("openssl", "s_client", "-quiet", "-connect", address));
    assert_eventually(daemon_logged(daemon, "peer did not return a certificate"));
    daemon_run_beside(daemon,
                      WORDS("openssl", "s_client", "-quiet", "-tls1_2", "-connect", address));
    assert_eventually(daemon_logged(daemon, "127.0.0.1: unsupported protocol"));

    struct peer plain = peer_on(connect_to_port(port));
    peer_send(&plain, (struct ask){0}, sample_body(1));
    assert_eventually(daemon_logged(daemon, "127.0.0.1: wrong version number"));

    assert_int_equal(compile_over(bystander, sample_request(1)), NV50CC_TIER_MEMORY);
    nv50cc_close(bystander);
    daemon_destroy(daemon);
}

TEST(stalled_handshakes_lock_no_one_out)
{
    struct daemon *daemon = daemon_create(NULL);
    int port = daemon_add_tls(daemon, daemon);
    daemon_run(daemon);
    struct peer stalled[140];
    for (size_t i = 0; i < ARRAY_LENGTH(stalled); i++)
        stalled[i] = peer_on(connect_to_port(port));

    struct nv50cc_client *client = open_tls_client(daemon, "client", port);
    compile_over(client, sample_request(1));
    nv50cc_close(client);
    assert_true(daemon_logged(daemon, "too many handshakes"));
    if (test_length(false, true)) {
        assert_true(peer_receive(&stalled[ARRAY_LENGTH(stalled) - 1]).hung_up);
        assert_true(daemon_logged(daemon, "handshake timed out"));
    }
    for (size_t i = 0; i < ARRAY_LENGTH(stalled); i++)
        peer_close(&stalled[i]);
    daemon_destroy(daemon);
}

TEST(sighup_reloads_certificates_and_keeps_the_old_if_the_new_are_broken)
{
    struct daemon *daemon = daemon_create(NULL);
    int port = daemon_add_tls(daemon, daemon);
    make_certificate(daemon, "server", "ca", "DNS:elsewhere.invalid", 1);
    daemon_run(daemon);
    assert_refused(daemon, "client", port, "mismatch");

    make_certificate(daemon, "server", "ca", "IP:127.0.0.1", 1);
    kill(daemon->process, SIGHUP);
    assert_eventually(daemon_logged(daemon, "reloaded the certificates"));
    unlink(daemon_file(daemon, "server", ".key"));
    kill(daemon->process, SIGHUP);
    assert_eventually(daemon_logged(daemon, "server.key: No such file"));

    struct nv50cc_client *client = open_tls_client(daemon, "client", port);
    compile_over(client, sample_request(1));
    nv50cc_close(client);
    daemon_destroy(daemon);
}

static int
compile_large(struct peer *peer, unsigned number)
{
    struct response response = peer_ask(peer, (struct ask){0}, large_body(number, 2000, 0));
    assert_right_reply(&response, large_body(number, 2000, 0));
    return response.tier;
}

static void
await_entries(const struct redis_server *redis, int count)
{
    assert_eventually(atoi(redis_server_ask(redis, WORDS("DBSIZE"))) == count);
}

TEST(a_large_shader_compiled_on_one_daemon_hits_on_another)
{
    struct daemon *home = daemon_create(NULL);
    struct redis_server redis = redis_server_create(home);
    redis_server_run(&redis);
    struct daemon *first = daemon_start_sharing(&redis);
    struct daemon *second = daemon_start_sharing(&redis);
    struct peer peers[] = {peer_connect(first), peer_connect(second)};
    assert_int_equal(compile_large(&peers[0], 1), TIER(COMPILED));
    await_entries(&redis, 1);

    /* However busy this machine is, the compile must lose the race. */
    daemon_signal_workers(second, SIGSTOP);
    assert_int_equal(compile_large(&peers[1], 1), TIER(REDIS));
    assert_int_equal(compile_large(&peers[1], 1), TIER(MEMORY));
    const char *finds_name =
        "return string.find(redis.call('GET', redis.call('RANDOMKEY')), 'tint_1')";
    assert_string_equal(redis_server_ask(&redis, WORDS("EVAL", finds_name, "0")), "\n");

    struct peer app = peer_connect_app(second, "game");
    assert_int_equal(compile_large(&app, 1), TIER(COMPILED));
    await_entries(&redis, 2);
    peer_figure(&app, (struct ask){OPERATION(CACHE_CLEAR)}, "removed");
    await_entries(&redis, 1);
    peer_figure(&peers[1], (struct ask){OPERATION(CACHE_CLEAR)}, "removed");
    await_entries(&redis, 0);

    daemon_destroy(first);
    daemon_destroy(second);
    redis_server_kill(&redis);
    daemon_destroy(home);
}

TEST(an_altered_or_moved_entry_is_never_served)
{
    static const char *const alterations[] = {
        ALTER_EVERY_ENTRY,
        "local k = redis.call('KEYS', '*'); local v = redis.call('GET', k[1]);"
        "redis.call('SET', k[1], redis.call('GET', k[2])); redis.call('SET', k[2], v)",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(alterations); i++) {
        struct daemon *home = daemon_create(NULL);
        struct redis_server redis = redis_server_create(home);
        redis_server_run(&redis);
        struct daemon *first = daemon_start_sharing(&redis);
        struct daemon *second = daemon_start_sharing(&redis);
        struct peer peers[] = {peer_connect(first), peer_connect(second)};
        compile_large(&peers[0], 1);
        compile_large(&peers[0], 2);
        await_entries(&redis, 2);
        redis_server_ask(&redis, WORDS("EVAL", alterations[i], "0"));

        assert_int_equal(compile_large(&peers[1], 1), TIER(COMPILED));
        assert_eventually(daemon_logged(second, "has been altered"));
        daemon_destroy(first);
        daemon_destroy(second);
        redis_server_kill(&redis);
        daemon_destroy(home);
    }
}

TEST(an_absent_frozen_full_or_killed_redis_costs_only_sharing)
{
    struct daemon *daemon = daemon_create(NULL);
    struct redis_server redis = redis_server_create(daemon);
    daemon_add_redis(daemon, &redis);
    daemon_run(daemon);
    struct peer peer = peer_connect(daemon);
    compile_large(&peer, 1);
    assert_true(daemon_logged(daemon, "Connection refused"));
    const char *arguments = arena_printf(test_arena(), "/proc/%d/cmdline", daemon->process);
    struct nv50cc_bytes shown = read_whole_file(arguments);
    assert_null(memmem(shown.data, shown.size, "sesame", 6));

    redis_server_run(&redis);
    assert_eventually(daemon_logged(daemon, "connected to Redis"));
    kill(redis.process, SIGSTOP);
    compile_large(&peer, 2);
    assert_eventually(daemon_logged(daemon, "no answer in time"));
    compile_large(&peer, 3);

    assert_int_equal(truncate(daemon->log.text, 0), 0);
    kill(redis.process, SIGCONT);
    assert_eventually(daemon_logged(daemon, "connected to Redis"));
    redis_server_ask(&redis, WORDS("CONFIG", "SET", "maxmemory", "1"));
    compile_large(&peer, 4);
    assert_eventually(daemon_logged(daemon, "OOM"));
    redis_server_kill(&redis);
    compile_large(&peer, 5);
    daemon_destroy(daemon);
}
