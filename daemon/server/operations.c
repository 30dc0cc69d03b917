#include "daemon/server/operations.h"

#include "daemon/server/server.h"
#include "daemon/support/clock.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FIGURE_LIMIT = 32, PACK_QUERY_LIMIT = 2 * PATH_MAX };

struct figure {
    const char *name;
    uint64_t value;
};

/* A verification or clearing under way. */
struct sweep {
    struct server *server;
    struct tenant *tenant;
    struct request *request;
    struct scope scope;
    bool clearing;
    bool redis_failed;
};

/* The caller releases the body. */
static struct reply
reply_with(const ProtobufCMessage *message)
{
    struct blob *body = blob_create(protobuf_c_message_get_packed_size(message));
    if (!body)
        return out_of_memory;
    protobuf_c_message_pack(message, body->data);
    return (struct reply){.body = body};
}

/* The figures end at one with no name. */
static struct reply
reply_with_figures(const struct figure *figures)
{
    Nv50cc__Status__Counter counters[FIGURE_LIMIT];
    Nv50cc__Status__Counter *pointers[FIGURE_LIMIT];
    Nv50cc__Status status = NV50CC__STATUS__INIT;
    status.build_id = (char *)build_id();
    status.counters = pointers;
    for (size_t i = 0; i < FIGURE_LIMIT && figures[i].name; i++) {
        nv50cc__status__counter__init(&counters[i]);
        counters[i].name = (char *)figures[i].name;
        counters[i].value = figures[i].value;
        pointers[status.n_counters++] = &counters[i];
    }
    return reply_with(&status.base);
}

static void
send_and_release(struct connection *connection, uint64_t id, struct reply reply)
{
    connection_reply(connection, id, &reply);
    blob_release(reply.body);
}

static void
report_status(struct connection *connection, uint64_t id)
{
    struct server *server = connection->server;
    const struct tenant *tenant = connection->tenant;
    struct scope scope = scope_of(tenant->name, false);
    struct usage usage = disk_usage(server->cache.disk, &scope);
    struct shelf_census packs = shelf_count(&server->cache.shelf, clock_now());
    const struct figure figures[] = {
#define ROW(name, help) {#name, tenant->counters[COUNTER_##name]},
        COUNTERS(ROW)
#undef ROW
            {"queued", tenant->queued_count},
        {"cache_entries", usage.entries},
        {"cache_bytes", usage.bytes},
        /* The rest are the whole daemon's, and say nothing of any one tenant. */
        {"cache_limit", server->options->cache_size},
        {"packs", packs.served},
        {"stale_packs", packs.stale},
        {"workers", server->options->workers},
        {"busy_workers", server->tenants.load.workers},
        {0},
    };
    send_and_release(connection, id, reply_with_figures(figures));
}

static void
end_sweep(void *context, struct tally tally)
{
    struct sweep *sweep = context;
    struct reply reply = {NV50CC__REPLY_ENVELOPE__OUTCOME__FAILED};
    if (tally.failed)
        reply.message = "the cache on disk cannot be read or written";
    else if (sweep->redis_failed)
        reply.message = "the local cache is cleared, but Redis could not be reached";
    else if (sweep->clearing)
        reply = reply_with_figures((struct figure[]){{"removed", tally.removed}, {0}});
    else
        reply = reply_with_figures(
            (struct figure[]){{"checked", tally.checked}, {"damaged", tally.removed}, {0}});

    if (sweep->clearing)
        memory_clear(&sweep->server->cache.memory, &sweep->scope);
    request_finish(sweep->request, &reply);
    blob_release(reply.body);
    sweep->tenant->sweeping = false;
    tenant_release(sweep->tenant);
    free(sweep);
}

static void
clear_local_tiers(void *context, bool redis_cleared)
{
    struct sweep *sweep = context;
    struct cache *cache = &sweep->server->cache;
    sweep->redis_failed = !redis_cleared;
    /* Now too, since a hit in memory would put its entry back on disk. */
    memory_clear(&cache->memory, &sweep->scope);
    if (!disk_clear(cache->disk, &sweep->scope, end_sweep, sweep))
        end_sweep(sweep, (struct tally){.failed = true});
}

/* A user's sweep covers the user's apps, or the one that it names. */
static void
start_sweep(struct connection *connection, const Nv50cc__RequestEnvelope *envelope, bool clearing)
{
    struct server *server = connection->server;
    struct tenant *own = connection->tenant;
    if (own->sweeping) {
        connection_refuse(connection, envelope->id, NV50CC__REPLY_ENVELOPE__OUTCOME__UNAVAILABLE,
                          "this cache is already being verified or cleared");
        return;
    }
    struct request *request = request_start(connection, envelope->id, 0);
    if (!request)
        return;
    struct sweep *sweep = malloc(sizeof *sweep);
    if (!sweep) {
        request_finish(request, &out_of_memory);
        return;
    }

    char name[TENANT_NAME_SIZE];
    bool with_apps = !own->is_app && !envelope->app;
    tenant_name(name, own->name, envelope->app ? envelope->app : tenant_app(own));
    *sweep =
        (struct sweep){server, tenant_retain(own), request, scope_of(name, with_apps), clearing};
    own->sweeping = true;
    if (clearing && !redis_clear(server->redis, name, with_apps, clear_local_tiers, sweep))
        clear_local_tiers(sweep, !server->redis);
    if (!clearing && !disk_verify(server->cache.disk, &sweep->scope, end_sweep, sweep))
        end_sweep(sweep, (struct tally){.failed = true});
}

static int
socket_option(int socket, int option)
{
    int value = -1;
    getsockopt(socket, SOL_SOCKET, option, &value, &(socklen_t){sizeof value});
    return value;
}

static void
adopt_socket(struct connection *connection, const Nv50cc__RequestEnvelope *envelope)
{
    int socket = channel_take_descriptor(&connection->channel);
    struct reply reply = {0};
    if (connection->tenant->is_app) {
        reply = (struct reply){NV50CC__REPLY_ENVELOPE__OUTCOME__DENIED,
                               .message = "an app cannot open connections for others"};
    } else if (socket_option(socket, SO_DOMAIN) != AF_UNIX ||
               socket_option(socket, SO_TYPE) != SOCK_STREAM ||
               evutil_make_socket_nonblocking(socket) != 0) {
        reply = (struct reply){NV50CC__REPLY_ENVELOPE__OUTCOME__BAD_REQUEST,
                               .message = "no Unix stream socket came with the request"};
    } else {
        reply.message = connection_open(connection->server, socket, NULL, connection->tenant->name,
                                        envelope->app ? envelope->app : "");
        if (reply.message)
            reply.outcome = NV50CC__REPLY_ENVELOPE__OUTCOME__UNAVAILABLE;
        socket = -1;
    }
    if (socket >= 0)
        close(socket);
    connection_reply(connection, envelope->id, &reply);
}

static struct reply
summarise_pack(struct pack *pack)
{
    struct pack_totals totals = pack_check(pack);
    Nv50cc__PackSummary summary = NV50CC__PACK_SUMMARY__INIT;
    summary.build_id = pack->build_id;
    summary.current = strcmp(pack->build_id, build_id()) == 0;
    summary.entry_count = pack->entry_count;
    summary.damaged_count = totals.damaged_count;
    summary.request_bytes = totals.request_bytes;
    summary.reply_bytes = totals.reply_bytes;
    return reply_with(&summary.base);
}

/* This blocks, which harms no one: a private daemon has no other client. */
static struct reply
work_on_pack(struct server *server, Nv50cc__RequestEnvelope__Operation operation,
             const Nv50cc__PackQuery *query)
{
    struct reply reply = {NV50CC__REPLY_ENVELOPE__OUTCOME__FAILED};
    if (operation == NV50CC__REQUEST_ENVELOPE__OPERATION__PACK_WRITE) {
        reply.message = pack_write(&server->pack_draft, query->path);
        pack_draft_clear(&server->pack_draft);
        if (reply.message)
            return reply;
    }

    struct pack pack;
    reply.message = pack_open(&pack, query->path);
    if (!reply.message && operation != NV50CC__REQUEST_ENVELOPE__OPERATION__PACK_READ) {
        reply = summarise_pack(&pack);
    } else if (!reply.message) {
        reply.body = pack_read_request(&pack, query->entry);
        if (reply.body)
            reply.outcome = NV50CC__REPLY_ENVELOPE__OUTCOME__DONE;
        else
            reply.message = "the entry is damaged or missing";
    }
    pack_close(&pack);
    return reply;
}

static void
run_pack_operation(struct connection *connection, const Nv50cc__RequestEnvelope *envelope,
                   const struct frame *frame)
{
    if (!connection->server->is_private || connection->tenant->is_app) {
        connection_refuse(connection, envelope->id, NV50CC__REPLY_ENVELOPE__OUTCOME__DENIED,
                          "only a private daemon reads or writes a pack on request");
        return;
    }
    Nv50cc__PackQuery *query = frame->body_size <= PACK_QUERY_LIMIT
                                   ? nv50cc__pack_query__unpack(NULL, frame->body_size, frame->body)
                                   : NULL;
    if (!query) {
        connection_refuse(connection, envelope->id, NV50CC__REPLY_ENVELOPE__OUTCOME__BAD_REQUEST,
                          "the body is not a well-formed pack query");
        return;
    }
    send_and_release(connection, envelope->id,
                     work_on_pack(connection->server, envelope->operation, query));
    nv50cc__pack_query__free_unpacked(query, NULL);
}

static bool
check_app(struct connection *connection, const Nv50cc__RequestEnvelope *envelope)
{
    if (!envelope->app)
        return true;
    if (!app_id_is_valid(envelope->app))
        connection_refuse(connection, envelope->id, NV50CC__REPLY_ENVELOPE__OUTCOME__BAD_REQUEST,
                          "an app id is 1 to %d of A-Z a-z 0-9 . _ -", APP_ID_LIMIT);
    else if (connection->tenant->is_app &&
             strcmp(envelope->app, tenant_app(connection->tenant)) != 0)
        connection_refuse(connection, envelope->id, NV50CC__REPLY_ENVELOPE__OUTCOME__DENIED,
                          "an app cannot act for another");
    else
        return true;
    return false;
}

void
operation_run(struct connection *connection, const Nv50cc__RequestEnvelope *envelope,
              const struct frame *frame)
{
    if (!check_app(connection, envelope))
        return;
    switch (envelope->operation) {
    case NV50CC__REQUEST_ENVELOPE__OPERATION__STATUS:
        report_status(connection, envelope->id);
        break;
    case NV50CC__REQUEST_ENVELOPE__OPERATION__CACHE_VERIFY:
        start_sweep(connection, envelope, false);
        break;
    case NV50CC__REQUEST_ENVELOPE__OPERATION__CACHE_CLEAR:
        start_sweep(connection, envelope, true);
        break;
    case NV50CC__REQUEST_ENVELOPE__OPERATION__ADOPT:
        adopt_socket(connection, envelope);
        break;
    case NV50CC__REQUEST_ENVELOPE__OPERATION__PACK_WRITE:
    case NV50CC__REQUEST_ENVELOPE__OPERATION__PACK_CHECK:
    case NV50CC__REQUEST_ENVELOPE__OPERATION__PACK_READ:
        run_pack_operation(connection, envelope, frame);
        break;
    default:
        connection_refuse(connection, envelope->id, NV50CC__REPLY_ENVELOPE__OUTCOME__BAD_REQUEST,
                          "operation %d is unknown", envelope->operation);
    }
}
