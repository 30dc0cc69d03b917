/* A client that speaks frames itself. Unlike the library it never retries, so a test sees exactly
 * what the daemon did. */
#ifndef TESTS_SUPPORT_PEER_H
#define TESTS_SUPPORT_PEER_H

#include "proto/frame.h"
#include "tests/support/daemon.h"

#define OPERATION(name) NV50CC__REQUEST_ENVELOPE__OPERATION__##name
#define POLICY(name) NV50CC__REQUEST_ENVELOPE__CACHE_POLICY__##name
#define OUTCOME(name) NV50CC__REPLY_ENVELOPE__OUTCOME__##name
#define TIER(name) NV50CC__REPLY_ENVELOPE__TIER__##name

struct peer {
    int socket;
    uint64_t last_id;
};

/* A request's envelope. Zeroes are the defaults, and the next id. */
struct ask {
    int operation;
    int policy;
    bool warming;
    bool explain;
    uint32_t deadline_ms;
    uint32_t version;
    uint64_t id;
    const char *app;
};

struct response {
    bool hung_up; /* and nothing else is set */
    uint64_t id;
    int outcome;
    int tier;
    char message[FRAME_ENVELOPE_LIMIT];
    struct nv50cc_bytes body; /* good until the next response */
};

/* Both give -1 if no one listens. */
int connect_to_path(const char *path);
int connect_to_port(int port);

struct peer peer_on(int socket);
struct peer peer_connect(const struct daemon *daemon);
struct peer peer_connect_app(const struct daemon *daemon, const char *app);
struct peer peer_connect_user(const struct daemon *daemon, uid_t user); /* skips unless root */
void peer_close(struct peer *peer);

size_t peer_write_head(struct peer *peer, uint8_t head[FRAME_HEAD_LIMIT], struct ask ask,
                       size_t body_size);

/* Gives the request's id. A daemon that has gone shows in the next response. */
uint64_t peer_send(struct peer *peer, struct ask ask, struct nv50cc_bytes body);
struct response peer_receive(struct peer *peer);
struct response peer_ask(struct peer *peer, struct ask ask, struct nv50cc_bytes body);
struct response peer_adopt(struct peer *peer, int socket, const char *app);

/* A counter of the Status that answers `ask`, or a status request. */
uint64_t peer_figure(struct peer *peer, struct ask ask, const char *name);
uint64_t peer_counter(struct peer *peer, const char *name);

/* Waits until the cache on disk holds all that has been compiled. */
void peer_flush(struct peer *peer);

/* Compiles a sample, checks the reply, and gives its tier. */
int peer_compile(struct peer *peer, unsigned sample);

#endif
