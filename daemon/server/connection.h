/* One client's connection, and the requests that it awaits. A connection that is over a quota is
 * simply not read, so its client feels the pressure and no one else does. */
#ifndef DAEMON_SERVER_CONNECTION_H
#define DAEMON_SERVER_CONNECTION_H

#include "daemon/server/tenant.h"
#include "daemon/support/channel.h"

struct connection {
    LIST_ENTRY(connection) link;
    struct server *server;
    struct tenant *tenant;
    struct channel channel;
    LIST_HEAD(, request) requests;
    int request_count;
    size_t request_bytes;
    size_t charged_bytes; /* of the channel's buffers */
    bool stalled;         /* in one of its tenant's lists */
    bool stalled_busy;    /* which list */
    TAILQ_ENTRY(connection) stalled_link;

    /* A large body is hashed as it arrives, so as not to hold up the loop. */
    struct body_hash body_hash;
};

/* One that cannot be answered at once. */
struct request {
    LIST_ENTRY(request) link;
    struct connection *connection; /* NULL once the client has left */
    uint64_t id;
    size_t bytes;

    /* Of a compile. */
    struct job *job;
    LIST_ENTRY(request) job_link;
    bool live;
    bool joined;
    const char *explanation; /* of its miss, if it asked for one */
    uint64_t arrived_at;
    struct event deadline;
};

struct reply {
    Nv50cc__ReplyEnvelope__Outcome outcome;
    Nv50cc__ReplyEnvelope__Tier tier;
    const char *message;
    struct blob *body;
};

extern const struct reply out_of_memory;

/* Takes over the socket, and `tls` if given, even when it refuses them: then it gives the cause.
 * `user` and `app` are as for tenant_find. */
const char *connection_open(struct server *server, int socket, struct bufferevent *tls,
                            const char *user, const char *app);

void connection_reply(struct connection *connection, uint64_t id, const struct reply *reply);
void connection_refuse(struct connection *connection, uint64_t id,
                       Nv50cc__ReplyEnvelope__Outcome outcome, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* When out of memory, answers so and gives NULL. */
struct request *request_start(struct connection *connection, uint64_t id, size_t bytes);

/* Answers and frees it. */
void request_finish(struct request *request, const struct reply *reply);

/* Once in each round of the event loop: lets stalled connections go on where there is room again.
 */
void connections_resume(struct server *server);

void connections_check_peers(struct server *server);

/* No more is read, and each closes once it has been answered. */
void connections_drain(struct server *server);
void connections_close(struct server *server);

#endif
