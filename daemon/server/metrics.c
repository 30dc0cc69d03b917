#include "daemon/server/metrics.h"

#include "daemon/server/listener.h"
#include "daemon/server/server.h"
#include "daemon/support/clock.h"

#include <event2/buffer.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <inttypes.h>
#include <stdio.h>

static void
describe(struct evbuffer *page, const char *name, const char *type, const char *help)
{
    evbuffer_add_printf(page, "# HELP nv50cc_%s %s\n# TYPE nv50cc_%s %s\n", name, help, name, type);
}

static void
print_metric(struct evbuffer *page, const char *name, const char *type, const char *help,
             uint64_t value)
{
    describe(page, name, type, help);
    evbuffer_add_printf(page, "nv50cc_%s %" PRIu64 "\n", name, value);
}

static void
print_counters(struct evbuffer *page, const uint64_t *counters)
{
#define ROW(name, help) {#name "_total", help},
    static const char *const rows[COUNTER_COUNT][2] = {COUNTERS(ROW)};
#undef ROW
    for (int i = 0; i < COUNTER_COUNT; i++)
        if (rows[i][1])
            print_metric(page, rows[i][0], "counter", rows[i][1], counters[i]);

    static const char *const tiers[] = {"memory", "pack", "disk", "redis"};
    describe(page, "tier_hits_total", "counter", "Hits, by the tier that answered.");
    for (size_t i = 0; i < ARRAY_LENGTH(tiers); i++)
        evbuffer_add_printf(page, "nv50cc_tier_hits_total{tier=\"%s\"} %" PRIu64 "\n", tiers[i],
                            counters[COUNTER_memory_hits + i]);
}

static void
print_times(struct evbuffer *page, const char *result, const struct histogram *histogram)
{
    uint64_t count = 0;
    for (int i = 0; i < HISTOGRAM_BUCKETS; i++) {
        char bound[32] = "+Inf";
        if (i < HISTOGRAM_BUCKETS - 1)
            snprintf(bound, sizeof bound, "%.6f", (double)histogram_bound(i) / SECOND);
        count += histogram->counts[i];
        evbuffer_add_printf(page,
                            "nv50cc_request_seconds_bucket{result=\"%s\",le=\"%s\"} %" PRIu64 "\n",
                            result, bound, count);
    }
    evbuffer_add_printf(page,
                        "nv50cc_request_seconds_sum{result=\"%s\"} %.6f\n"
                        "nv50cc_request_seconds_count{result=\"%s\"} %" PRIu64 "\n",
                        result, (double)histogram->sum / SECOND, result, count);
}

static void
print_gauges(struct evbuffer *page, struct server *server)
{
    struct scope everyone = scope_of("", true);
    struct usage usage = disk_usage(server->cache.disk, &everyone);
    const struct {
        const char *name;
        const char *help;
        uint64_t value;
    } gauges[] = {
        {"queue_depth", "Compiles that wait for a worker.", server->queue.length},
        {"connections", "Open connections.", server->tenants.load.connections},
        {"workers", "Worker processes.", server->pool.worker_count},
        {"busy_workers", "Workers that are compiling.", server->tenants.load.workers},
        {"cache_entries", "Replies on disk.", usage.entries},
        {"cache_bytes", "The size of the replies on disk.", usage.bytes},
        {"cache_limit_bytes", "The limit on the cache's folder.", server->options->cache_size},
        {"memory_cache_bytes", "The size of the replies in memory.", server->cache.memory.bytes},
        {"packs", "Packs being served.", shelf_count(&server->cache.shelf, clock_now()).served},
        {"redis_up", "1 while Redis answers.", redis_is_up(server->redis)},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(gauges); i++)
        print_metric(page, gauges[i].name, "gauge", gauges[i].help, gauges[i].value);
}

static void
serve_metrics(struct evhttp_request *request, void *context)
{
    struct server *server = context;
    struct evbuffer *page = evhttp_request_get_output_buffer(request);
    print_counters(page, server->tenants.counters);
    print_metric(page, "worker_restarts_total", "counter", "Workers that died or were stopped.",
                 server->pool.restarts);
    describe(page, "request_seconds", "histogram", "From a request's arrival to its reply.");
    print_times(page, "hit", &server->hit_times);
    print_times(page, "miss", &server->miss_times);
    print_gauges(page, server);
    evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
                      "text/plain; version=0.0.4");
    evhttp_send_reply(request, HTTP_OK, "OK", NULL);
}

static void
serve_health(struct evhttp_request *request, void *context)
{
    const struct server *server = context;
    evhttp_send_reply(request, server->draining ? HTTP_SERVUNAVAIL : HTTP_OK,
                      server->draining ? "Draining" : "OK", NULL);
}

static void
end_back_off(evutil_socket_t unused, short events, void *listener)
{
    (void)unused;
    (void)events;
    evconnlistener_enable(listener);
}

static void
back_off(struct evconnlistener *listener, void *http)
{
    (void)http;
    if (event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, end_back_off, listener,
                        INTERVAL(ACCEPT_BACK_OFF)) == 0)
        evconnlistener_disable(listener);
}

struct evhttp *
metrics_serve(struct server *server, const char *host_and_port)
{
    int socket = listen_on_network(host_and_port);
    struct evhttp *http = socket >= 0 ? evhttp_new(server->base) : NULL;
    if (!http)
        return NULL;
    evhttp_set_allowed_methods(http, EVHTTP_REQ_GET);
    evhttp_set_max_headers_size(http, 8 << 10);
    evhttp_set_max_body_size(http, 0);
    evhttp_set_timeout(http, 10);
    struct evhttp_bound_socket *bound = evhttp_accept_socket_with_handle(http, socket);
    if (!bound || evhttp_set_cb(http, "/metrics", serve_metrics, server) != 0 ||
        evhttp_set_cb(http, "/health", serve_health, server) != 0) {
        evhttp_free(http);
        return NULL;
    }
    evconnlistener_set_error_cb(evhttp_bound_socket_get_listener(bound), back_off);
    return http;
}
