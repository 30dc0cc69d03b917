#include "daemon/server/connection.h"

#include "api/limits.h"
#include "daemon/server/operations.h"
#include "daemon/server/server.h"
#include "daemon/support/clock.h"

#include <event2/bufferevent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    REQUEST_QUOTA = 64,
    REQUEST_BYTES_QUOTA = 32 << 20,
    UNSENT_BYTES_QUOTA = 1 << 20,
    MESSAGE_LIMIT = FRAME_ENVELOPE_LIMIT - 64,

    /* A tenant's share of one round of the event loop, in bytes read: about half a millisecond. */
    ROUND_BUDGET = 1 << 20,
    FRAME_COST = 8 << 10,
    RESUMED_PER_ROUND = 16,
};

const struct reply out_of_memory = {NV50CC__REPLY_ENVELOPE__OUTCOME__UNAVAILABLE,
                                    .message = "the daemon is out of memory"};

static Nv50cc__ReplyEnvelope
envelope_for(uint64_t id, const struct reply *reply)
{
    Nv50cc__ReplyEnvelope envelope = NV50CC__REPLY_ENVELOPE__INIT;
    envelope.version = PROTOCOL_VERSION;
    envelope.id = id;
    envelope.outcome = reply->outcome;
    envelope.has_outcome = reply->outcome != NV50CC__REPLY_ENVELOPE__OUTCOME__DONE;
    envelope.tier = reply->tier;
    envelope.has_tier = reply->tier != NV50CC__REPLY_ENVELOPE__TIER__COMPILED;
    envelope.message = (char *)reply->message;
    return envelope;
}

void
connection_reply(struct connection *connection, uint64_t id, const struct reply *reply)
{
    char message[MESSAGE_LIMIT];
    Nv50cc__ReplyEnvelope envelope = envelope_for(id, reply);
    if (reply->message) {
        snprintf(message, sizeof message, "%s", reply->message);
        envelope.message = message;
    }
    channel_send(&connection->channel, &envelope.base, reply->body);
}

void
connection_refuse(struct connection *connection, uint64_t id,
                  Nv50cc__ReplyEnvelope__Outcome outcome, const char *format, ...)
{
    char message[MESSAGE_LIMIT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    connection_reply(connection, id, &(struct reply){outcome, .message = message});
}

/* ---- Quotas ---- */

static void
charge_buffers(struct connection *connection)
{
    size_t held = channel_held_bytes(&connection->channel);
    if (held != connection->charged_bytes)
        tenant_charge(connection->tenant,
                      (struct load){.bytes = (int64_t)held - (int64_t)connection->charged_bytes});
    connection->charged_bytes = held;
}

static bool
has_own_room(const struct connection *connection)
{
    return connection->request_count < REQUEST_QUOTA &&
           connection->request_bytes < REQUEST_BYTES_QUOTA &&
           channel_unsent_bytes(&connection->channel) < UNSENT_BYTES_QUOTA;
}

/* A connection that awaits nothing may go past its tenant's quota, so that one program's flood
 * leaves the user's other programs, and the brokers of its apps, a request at a time. */
static bool
tenant_admits(const struct tenant *tenant, bool busy)
{
    return tenant_has_room(tenant, busy ? 100 : 200);
}

static void
stall(struct connection *connection, bool busy)
{
    struct tenant *tenant = connection->tenant;
    if (tenant->stalled_count++ == 0)
        TAILQ_INSERT_TAIL(&connection->server->stalled_tenants, tenant, stalled_link);
    TAILQ_INSERT_TAIL(&tenant->stalled[busy], connection, stalled_link);
    connection->stalled = true;
    connection->stalled_busy = busy;
}

static void
unstall(struct connection *connection)
{
    struct tenant *tenant = connection->tenant;
    TAILQ_REMOVE(&tenant->stalled[connection->stalled_busy], connection, stalled_link);
    if (--tenant->stalled_count == 0)
        TAILQ_REMOVE(&connection->server->stalled_tenants, tenant, stalled_link);
    connection->stalled = false;
}

static bool
admit_frame(void *owner)
{
    struct connection *connection = owner;
    struct tenant *tenant = connection->tenant;
    if (tenant->round != connection->server->round) {
        tenant->round = connection->server->round;
        tenant->round_cost = 0;
    }
    charge_buffers(connection);
    if (!has_own_room(connection))
        return false;
    bool busy = connection->request_count > 0;
    if (tenant->round_cost < ROUND_BUDGET && tenant_admits(tenant, busy))
        return true;
    stall(connection, busy);
    return false;
}

static void
resume_some(struct tenant *tenant, bool busy)
{
    for (int i = 0; i < RESUMED_PER_ROUND && tenant_admits(tenant, busy); i++) {
        struct connection *connection = TAILQ_FIRST(&tenant->stalled[busy]);
        if (!connection)
            return;
        unstall(connection);
        channel_resume(&connection->channel);
    }
}

void
connections_resume(struct server *server)
{
    for (struct tenant *tenant = TAILQ_FIRST(&server->stalled_tenants), *next; tenant;
         tenant = next) {
        next = TAILQ_NEXT(tenant, stalled_link);
        resume_some(tenant, false);
        resume_some(tenant, true);
    }
}

static void
settle(void *owner)
{
    struct connection *connection = owner;
    struct channel *channel = &connection->channel;
    charge_buffers(connection);
    if (channel->ended && connection->request_count == 0)
        channel_finish(channel);
    else if (channel->paused && !connection->stalled && has_own_room(connection))
        channel_resume(channel);
}

/* ---- Requests ---- */

struct request *
request_start(struct connection *connection, uint64_t id, size_t bytes)
{
    struct request *request = malloc(sizeof *request);
    if (!request) {
        connection_reply(connection, id, &out_of_memory);
        return NULL;
    }
    *request = (struct request){.connection = connection, .id = id, .bytes = bytes};
    LIST_INSERT_HEAD(&connection->requests, request, link);
    connection->request_count++;
    connection->request_bytes += bytes;
    tenant_charge(connection->tenant, (struct load){.requests = 1});
    return request;
}

static void
detach_request(struct request *request)
{
    struct connection *connection = request->connection;
    LIST_REMOVE(request, link);
    connection->request_count--;
    connection->request_bytes -= request->bytes;
    tenant_charge(connection->tenant, (struct load){.requests = -1});
    request->connection = NULL;
}

void
request_finish(struct request *request, const struct reply *reply)
{
    struct connection *connection = request->connection;
    if (connection) {
        connection_reply(connection, request->id, reply);
        detach_request(request);
        settle(connection);
    }
    if (event_initialized(&request->deadline))
        evtimer_del(&request->deadline);
    free(request);
}

static void
cancel_request(struct tenant *tenant, struct request *request)
{
    tenant_count(tenant, COUNTER_cancelled);
    job_cancel(request);
    request_finish(request, &(struct reply){NV50CC__REPLY_ENVELOPE__OUTCOME__CANCELLED,
                                            .message = "the request was cancelled"});
}

static void
cancel_by_id(struct connection *connection, uint64_t id)
{
    struct request *request;
    LIST_FOREACH (request, &connection->requests, link) {
        if (request->id == id && request->job) {
            cancel_request(connection->tenant, request);
            jobs_dispatch(connection->server);
            return;
        }
    }
}

/* ---- Frames ---- */

static void
follow_large_frame(void *owner, const struct frame *frame, size_t arrived)
{
    struct connection *connection = owner;
    struct envelope_storage storage;
    const Nv50cc__RequestEnvelope *envelope =
        frame->body_size > FINGERPRINTED_BYTES ? frame_request_envelope(frame, &storage) : NULL;
    if (envelope && envelope->cache_policy != NV50CC__REQUEST_ENVELOPE__CACHE_POLICY__BYPASS)
        body_hash_advance(&connection->body_hash, frame->body, arrived);
}

static void
refuse_frame(struct connection *connection, enum frame_state state, const struct frame *frame,
             const Nv50cc__RequestEnvelope *envelope)
{
    uint64_t place = connection->channel.consumed;
    if (state == FRAME_TOO_LARGE)
        connection_refuse(connection, envelope ? envelope->id : 0,
                          NV50CC__REPLY_ENVELOPE__OUTCOME__TOO_LARGE,
                          "the request has %zu bytes, over the limit of %d MiB", frame->body_size,
                          LIMIT_REQUEST_BYTES >> 20);
    else
        connection_refuse(connection, 0, NV50CC__REPLY_ENVELOPE__OUTCOME__BAD_REQUEST,
                          "the frame at byte %" PRIu64 " %s", place,
                          state == FRAME_INCOMPLETE  ? "is cut off"
                          : state == FRAME_MALFORMED ? "has no valid header"
                                                     : "has a malformed envelope");
    channel_end_input(&connection->channel);
}

static void
take_compile(struct connection *connection, const Nv50cc__RequestEnvelope *envelope,
             const struct frame *frame, uint64_t now)
{
    unsigned last_policy = connection->server->is_private
                               ? NV50CC__REQUEST_ENVELOPE__CACHE_POLICY__COLLECT
                               : NV50CC__REQUEST_ENVELOPE__CACHE_POLICY__BYPASS;
    if ((unsigned)envelope->cache_policy > NV50CC__REQUEST_ENVELOPE__CACHE_POLICY__BYPASS &&
        ((unsigned)envelope->cache_policy > last_policy || connection->tenant->is_app)) {
        connection_refuse(connection, envelope->id, NV50CC__REPLY_ENVELOPE__OUTCOME__DENIED,
                          "cache policy %d is not offered here", envelope->cache_policy);
        return;
    }
    job_submit(connection, envelope, frame, now);
}

static void
receive_frame(void *owner, enum frame_state state, const struct frame *frame)
{
    struct connection *connection = owner;
    struct envelope_storage storage;
    const Nv50cc__RequestEnvelope *envelope =
        frame->envelope ? frame_request_envelope(frame, &storage) : NULL;
    uint64_t now = connection->server->active_at = clock_now();
    connection->tenant->round_cost += FRAME_COST + frame->body_size - connection->body_hash.size;

    if (state != FRAME_COMPLETE || !envelope)
        refuse_frame(connection, state, frame, envelope);
    else if (envelope->version != PROTOCOL_VERSION)
        connection_refuse(connection, envelope->id, NV50CC__REPLY_ENVELOPE__OUTCOME__BAD_VERSION,
                          "the client speaks version %" PRIu32 " of the protocol, the daemon %d",
                          envelope->version, PROTOCOL_VERSION);
    else if (envelope->operation == NV50CC__REQUEST_ENVELOPE__OPERATION__COMPILE)
        take_compile(connection, envelope, frame, now);
    else if (envelope->operation == NV50CC__REQUEST_ENVELOPE__OPERATION__CANCEL)
        cancel_by_id(connection, envelope->id);
    else
        operation_run(connection, envelope, frame);
    connection->body_hash.size = 0;
}

/* ---- Opening and closing ---- */

static void
close_connection(void *owner, int error)
{
    (void)error;
    struct connection *connection = owner;
    struct tenant *tenant = connection->tenant;
    for (struct request *request = LIST_FIRST(&connection->requests), *next; request;
         request = next) {
        next = LIST_NEXT(request, link);
        detach_request(request);
        if (request->job)
            cancel_request(tenant, request);
    }
    if (connection->stalled)
        unstall(connection);
    LIST_REMOVE(connection, link);
    channel_close(&connection->channel);
    tenant_charge(tenant,
                  (struct load){.connections = -1, .bytes = -(int64_t)connection->charged_bytes});
    tenant_release(tenant);
    free(connection);
}

static void
on_closed(void *owner, int error)
{
    struct server *server = ((struct connection *)owner)->server;
    close_connection(owner, error);
    jobs_dispatch(server);
}

/* Descriptors are shared out so that no app, and no user, can take them all. */
static const char *
check_connection_quota(const struct server *server, const struct tenant *tenant)
{
    int limit = server->connection_limit;
    if (server->tenants.load.connections >= limit ||
        tenant->user->load.connections >= MIN(limit * 3 / 4, 8192) ||
        tenant->load.connections >= MIN(limit / 2, 4096))
        return "the limit on open connections has been reached";
    return NULL;
}

static bool
create_connection(struct server *server, struct tenant *tenant, int socket, struct bufferevent *tls)
{
    static const struct channel_handlers handlers = {admit_frame, follow_large_frame, receive_frame,
                                                     settle, on_closed};
    struct connection *connection = malloc(sizeof *connection);
    if (!connection)
        return false;
    *connection = (struct connection){
        .server = server,
        .tenant = tenant,
        .channel = {.handlers = &handlers, .owner = connection, .body_limit = LIMIT_REQUEST_BYTES},
    };
    if (!channel_open(&connection->channel, server->base, socket, tls)) {
        free(connection);
        return false;
    }
    LIST_INSERT_HEAD(&server->connections, connection, link);
    tenant_charge(tenant, (struct load){.connections = 1});
    return true;
}

static void
turn_away(int socket, const char *cause)
{
    uint8_t head[FRAME_HEAD_LIMIT];
    Nv50cc__ReplyEnvelope envelope = envelope_for(
        0, &(struct reply){NV50CC__REPLY_ENVELOPE__OUTCOME__UNAVAILABLE, .message = cause});
    send(socket, head, frame_write_head(head, &envelope.base, 0), MSG_DONTWAIT | MSG_NOSIGNAL);
    close(socket);
}

const char *
connection_open(struct server *server, int socket, struct bufferevent *tls, const char *user,
                const char *app)
{
    struct tenant *tenant = tenant_find(&server->tenants, user, app);
    const char *refusal = tenant ? check_connection_quota(server, tenant) : NULL;
    if (tenant && !refusal && create_connection(server, tenant, socket, tls))
        return NULL;

    if (!refusal)
        refusal = out_of_memory.message;
    if (tenant)
        tenant_release(tenant);
    if (tls)
        bufferevent_free(tls);
    else
        turn_away(socket, refusal);
    return refusal;
}

void
connections_check_peers(struct server *server)
{
    struct connection *connection;
    LIST_FOREACH (connection, &server->connections, link) {
        channel_check_peer(&connection->channel);
    }
}

void
connections_drain(struct server *server)
{
    struct connection *connection;
    LIST_FOREACH (connection, &server->connections, link) {
        channel_end_input(&connection->channel);
    }
}

void
connections_close(struct server *server)
{
    for (struct connection *connection = LIST_FIRST(&server->connections), *next; connection;
         connection = next) {
        next = LIST_NEXT(connection, link);
        close_connection(connection, 0);
    }
}
