#include "api/limits.h"
#include "tests/support/samples.h"

#include <sys/socket.h>

static const struct nv50cc_bytes no_body;

static void
write_raw(struct peer *peer, const void *bytes, size_t size)
{
    assert_int_equal(send(peer->socket, bytes, size, MSG_NOSIGNAL), size);
}

static void
assert_last_words(struct peer *peer, int outcome, const char *part)
{
    struct response response = peer_receive(peer);
    assert_int_equal(response.outcome, outcome);
    assert_contains(response.message, part);
    assert_true(peer_receive(peer).hung_up);
    peer_close(peer);
}

TEST(a_miss_becomes_a_hit_that_survives_a_restart)
{
    struct daemon *daemon = daemon_start(NULL);
    struct peer peer = peer_connect(daemon);
    assert_int_equal(peer_compile(&peer, 1), TIER(COMPILED));
    assert_int_equal(peer_compile(&peer, 1), TIER(MEMORY));
    assert_int_equal(peer_compile(&peer, 2), TIER(COMPILED));
    assert_int_equal(peer_counter(&peer, "hits"), 1);
    assert_int_equal(peer_counter(&peer, "misses"), 2);

    daemon_restart(daemon);
    peer = peer_connect(daemon);
    assert_int_equal(peer_compile(&peer, 1), TIER(DISK));
    assert_int_equal(peer_compile(&peer, 1), TIER(MEMORY));
    daemon_destroy(daemon);
}

TEST(bypassing_the_cache_neither_reads_nor_fills_it)
{
    struct daemon *daemon = daemon_start(NULL);
    struct peer peer = peer_connect(daemon);
    const struct ask bypass = {.policy = POLICY(BYPASS)};
    peer_ask(&peer, bypass, sample_body(1));
    assert_int_equal(peer_compile(&peer, 1), TIER(COMPILED));
    struct response response = peer_ask(&peer, bypass, sample_body(1));
    assert_right_reply(&response, sample_body(1));
    assert_int_equal(response.tier, TIER(COMPILED));
    assert_int_equal(peer_counter(&peer, "compiles"), 3);
    daemon_destroy(daemon);
}

TEST(a_refusal_is_cached)
{
    struct daemon *daemon = daemon_start(NULL);
    struct peer peer = peer_connect(daemon);
    peer_ask(&peer, (struct ask){0}, body_of_source("not a shader"));
    struct response response = peer_ask(&peer, (struct ask){0}, body_of_source("not a shader"));
    assert_right_reply(&response, body_of_source("not a shader"));
    assert_int_equal(response.tier, TIER(MEMORY));
    daemon_destroy(daemon);
}

TEST(more_pipelined_requests_than_the_quota_are_each_answered_once)
{
    enum { COUNT = 200 };
    struct daemon *daemon = daemon_start(WORDS("--workers", "2"));
    struct peer peer = peer_connect(daemon);
    for (unsigned id = 1; id <= COUNT; id++)
        peer_send(&peer, (struct ask){.id = id}, sample_body(id % 150));
    shutdown(peer.socket, SHUT_WR);

    bool answered[COUNT + 1] = {false};
    for (int i = 0; i < COUNT; i++) {
        struct response response = peer_receive(&peer);
        assert_right_reply(&response, sample_body(response.id % 150));
        assert_in_range(response.id, 1, COUNT);
        assert_false(answered[response.id]);
        answered[response.id] = true;
    }
    assert_true(peer_receive(&peer).hung_up);
    daemon_destroy(daemon);
}

TEST(the_key_does_not_depend_on_how_a_frame_arrives)
{
    static const size_t paddings[] = {0, 100 << 10, (128 << 10) - 100, 3 << 20};
    struct daemon *daemon = daemon_start(NULL);
    struct peer peer = peer_connect(daemon);
    for (size_t i = 0; i < ARRAY_LENGTH(paddings); i++) {
        struct nv50cc_bytes body = large_body(1, 0, paddings[i]);
        uint8_t head[FRAME_HEAD_LIMIT];
        size_t head_size = peer_write_head(&peer, head, (struct ask){0}, body.size);
        for (size_t at = 0; at < head_size; at++, usleep(100))
            write_raw(&peer, head + at, 1);
        for (size_t at = 0, piece = 1; at < body.size; at += piece, piece *= 2, usleep(100))
            write_raw(&peer, body.data + at, MIN(piece, body.size - at));
        struct response response = peer_receive(&peer);
        assert_right_reply(&response, body);

        peer_send(&peer, (struct ask){0}, body);
        assert_int_equal(peer_receive(&peer).tier, TIER(MEMORY));
    }
    daemon_destroy(daemon);
}

TEST(a_broken_frame_is_refused_with_its_place_and_the_daemon_serves_on)
{
    struct daemon *daemon = daemon_start(NULL);
    struct peer bystander = peer_connect(daemon);
    peer_compile(&bystander, 1);

    struct peer peer = peer_connect(daemon);
    write_raw(&peer, "GET / HTTP/1.0\r\n\r\n", 18);
    assert_last_words(&peer, OUTCOME(BAD_REQUEST), "at byte 0 has no valid header");

    peer = peer_connect(daemon);
    write_raw(&peer, "N5\2\0\0\0\0\0\xff\xff", 10);
    assert_last_words(&peer, OUTCOME(BAD_REQUEST), "malformed envelope");

    peer = peer_connect(daemon);
    uint8_t head[FRAME_HEAD_LIMIT];
    size_t size = peer_write_head(&peer, head, (struct ask){OPERATION(CANCEL)}, 0);
    assert_int_equal(size, 22);
    write_raw(&peer, head, size);
    write_raw(&peer, head, size - 1);
    shutdown(peer.socket, SHUT_WR);
    assert_last_words(&peer, OUTCOME(BAD_REQUEST), "at byte 22 is cut off");

    peer = peer_connect(daemon);
    write_raw(&peer, head, peer_write_head(&peer, head, (struct ask){0}, LIMIT_REQUEST_BYTES + 1));
    assert_last_words(&peer, OUTCOME(TOO_LARGE), "limit of 16 MiB");

    assert_int_equal(peer_compile(&bystander, 1), TIER(MEMORY));
    daemon_destroy(daemon);
}

TEST(a_bad_request_in_a_sound_frame_leaves_the_connection_open)
{
    struct daemon *daemon = daemon_start(NULL);
    struct peer peer = peer_connect(daemon);
    struct response response = peer_ask(&peer, (struct ask){.version = 99}, sample_body(1));
    assert_int_equal(response.outcome, OUTCOME(BAD_VERSION));
    assert_contains(response.message, "version 99");

    response = peer_ask(&peer, (struct ask){0}, (struct nv50cc_bytes){"\xff\xff", 2});
    assert_int_equal(response.outcome, OUTCOME(BAD_REQUEST));
    assert_int_equal(peer_ask(&peer, (struct ask){77}, no_body).outcome, OUTCOME(BAD_REQUEST));
    assert_int_equal(peer_ask(&peer, (struct ask){OPERATION(ADOPT)}, no_body).outcome,
                     OUTCOME(BAD_REQUEST));
    assert_int_equal(peer_ask(&peer, (struct ask){OPERATION(PACK_WRITE)}, no_body).outcome,
                     OUTCOME(DENIED));
    assert_int_equal(peer_ask(&peer, (struct ask){.policy = POLICY(COLLECT)}, no_body).outcome,
                     OUTCOME(DENIED));
    assert_int_equal(peer_compile(&peer, 1), TIER(COMPILED));
    daemon_destroy(daemon);
}
