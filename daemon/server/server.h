/* The whole daemon. All of it runs on one event loop, but for the store's writer. */
#ifndef DAEMON_SERVER_SERVER_H
#define DAEMON_SERVER_SERVER_H

#include "daemon/server/job.h"
#include "daemon/server/options.h"
#include "daemon/server/queue.h"
#include "daemon/store/cache.h"
#include "daemon/store/redis.h"

struct server {
    const struct options *options;
    bool is_private;
    struct event_base *base;
    uint64_t round; /* of the event loop */

    LIST_HEAD(, listener) listeners;
    LIST_HEAD(, connection) connections;
    int connection_limit;
    struct tenants tenants;
    TAILQ_HEAD(, tenant) stalled_tenants;

    struct jobs jobs;
    struct queue queue;
    struct pool pool;
    struct cache cache;
    struct pack_draft pack_draft;

    /* Each is NULL unless asked for. */
    struct tls *tls;
    struct redis *redis;
    struct evhttp *metrics;

    struct histogram hit_times;
    struct histogram miss_times;
    uint64_t active_at;
    bool draining;
    uint64_t drain_deadline;
    bool has_watchdog;
    struct event *events[4]; /* signals, and the housekeeping timer */
};

/* False, with the cause logged, on failure. */
bool server_start(struct server *server, const struct options *options, struct factory *factory);

/* Waits until something happens, and deals with it. */
void server_run_round(struct server *server);

/* Starts, serves and stops. Gives the exit status. */
int server_main(int argument_count, char **arguments);

#endif
