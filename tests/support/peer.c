#include "tests/support/peer.h"

#include "proto/descriptor.h"
#include "tests/support/samples.h"

#include <arpa/inet.h>
#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>

static int
connect_to(const struct sockaddr *address, socklen_t size)
{
    int connected = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connected >= 0 && connect(connected, address, size) != 0) {
        close(connected);
        return -1;
    }
    return connected;
}

int
connect_to_path(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, path, MIN(strlen(path), sizeof address.sun_path - 1));
    return connect_to((struct sockaddr *)&address, sizeof address);
}

int
connect_to_port(int port)
{
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    return connect_to((struct sockaddr *)&address, sizeof address);
}

struct peer
peer_on(int socket)
{
    assert_true(socket >= 0);
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, INTERVAL(30 * SECOND), sizeof(struct timeval));
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, INTERVAL(30 * SECOND), sizeof(struct timeval));
    return (struct peer){.socket = socket};
}

struct peer
peer_connect(const struct daemon *daemon)
{
    return peer_on(connect_to_path(daemon->socket.text));
}

struct peer
peer_connect_app(const struct daemon *daemon, const char *app)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    struct peer broker = peer_connect(daemon);
    assert_int_equal(peer_adopt(&broker, ends[1], app).outcome, OUTCOME(DONE));
    peer_close(&broker);
    close(ends[1]);
    return peer_on(ends[0]);
}

struct peer
peer_connect_user(const struct daemon *daemon, uid_t user)
{
    if (seteuid(user) != 0)
        skip();
    int socket = connect_to_path(daemon->socket.text);
    assert_int_equal(seteuid(0), 0);
    return peer_on(socket);
}

void
peer_close(struct peer *peer)
{
    close(peer->socket);
    peer->socket = -1;
}

size_t
peer_write_head(struct peer *peer, uint8_t head[FRAME_HEAD_LIMIT], struct ask ask, size_t body_size)
{
    Nv50cc__RequestEnvelope envelope = NV50CC__REQUEST_ENVELOPE__INIT;
    envelope.version = ask.version ? ask.version : PROTOCOL_VERSION;
    envelope.id = peer->last_id = ask.id ? ask.id : peer->last_id + 1;
    envelope.has_operation = envelope.has_cache_policy = envelope.has_priority = true;
    envelope.has_explain = envelope.has_deadline_ms = true;
    envelope.operation = ask.operation;
    envelope.cache_policy = ask.policy;
    envelope.priority = ask.warming;
    envelope.explain = ask.explain;
    envelope.deadline_ms = ask.deadline_ms;
    envelope.app = (char *)ask.app;
    return frame_write_head(head, &envelope.base, body_size);
}

uint64_t
peer_send(struct peer *peer, struct ask ask, struct nv50cc_bytes body)
{
    uint8_t head[FRAME_HEAD_LIMIT];
    struct iovec parts[] = {
        {head, peer_write_head(peer, head, ask, body.size)},
        {(char *)body.data, body.size},
    };
    sendmsg(peer->socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL);
    return peer->last_id;
}

struct response
peer_receive(struct peer *peer)
{
    static uint8_t bytes[FRAME_HEAD_LIMIT + FRAME_REPLY_LIMIT];
    struct frame frame;
    size_t available = 0;
    enum frame_state state;
    while ((state = frame_parse(bytes, available, FRAME_REPLY_LIMIT, &frame)) == FRAME_INCOMPLETE) {
        ssize_t count = recv(peer->socket, bytes + available, frame.size - available, 0);
        if (count < 0 && errno == EAGAIN)
            fail_msg("the daemon did not answer");
        if (count <= 0)
            return (struct response){.hung_up = true, .outcome = -1};
        available += count;
    }
    assert_int_equal(state, FRAME_COMPLETE);

    struct envelope_storage storage;
    const Nv50cc__ReplyEnvelope *envelope = frame_reply_envelope(&frame, &storage);
    assert_non_null(envelope);
    struct response response = {
        .id = envelope->id,
        .outcome = envelope->outcome,
        .tier = envelope->tier,
        .body = {(const char *)frame.body, frame.body_size},
    };
    if (envelope->message)
        memcpy(response.message, envelope->message, strlen(envelope->message));
    return response;
}

struct response
peer_ask(struct peer *peer, struct ask ask, struct nv50cc_bytes body)
{
    uint64_t id = peer_send(peer, ask, body);
    struct response response = peer_receive(peer);
    assert_false(response.hung_up);
    assert_int_equal(response.id, id);
    return response;
}

struct response
peer_adopt(struct peer *peer, int socket, const char *app)
{
    uint8_t head[FRAME_HEAD_LIMIT];
    size_t size = peer_write_head(peer, head, (struct ask){OPERATION(ADOPT), .app = app}, 0);
    assert_int_equal(descriptors_send(peer->socket, head, size, &socket, 1), size);
    return peer_receive(peer);
}

uint64_t
peer_figure(struct peer *peer, struct ask ask, const char *name)
{
    struct response response = peer_ask(peer, ask, (struct nv50cc_bytes){0});
    assert_string_equal(response.message, "");
    Nv50cc__Status *status =
        nv50cc__status__unpack(NULL, response.body.size, (const uint8_t *)response.body.data);
    assert_non_null(status);
    size_t i = 0;
    while (i + 1 < status->n_counters && strcmp(status->counters[i]->name, name) != 0)
        i++;
    assert_string_equal(status->counters[i]->name, name);
    uint64_t value = status->counters[i]->value;
    nv50cc__status__free_unpacked(status, NULL);
    return value;
}

uint64_t
peer_counter(struct peer *peer, const char *name)
{
    return peer_figure(peer, (struct ask){OPERATION(STATUS)}, name);
}

void
peer_flush(struct peer *peer)
{
    peer_figure(peer, (struct ask){OPERATION(CACHE_VERIFY)}, "checked");
}

int
peer_compile(struct peer *peer, unsigned sample)
{
    struct response response = peer_ask(peer, (struct ask){0}, sample_body(sample));
    assert_right_reply(&response, sample_body(sample));
    return response.tier;
}
