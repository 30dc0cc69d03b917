/* The worker processes, as the daemon sees them. A worker belongs to the tenant of its first job
 * for life. Who gets to run is the queue's business; the pool only finds or starts a worker. */
#ifndef DAEMON_SERVER_POOL_H
#define DAEMON_SERVER_POOL_H

#include "daemon/server/tenant.h"
#include "daemon/support/channel.h"
#include "daemon/worker/factory.h"

struct job;
struct worker;

struct result {
    Nv50cc__ReplyEnvelope__Outcome outcome; /* UNAVAILABLE if the worker never saw the job */
    const char *message;                    /* unless DONE */
    struct blob *reply;                     /* lent */
};

struct pool {
    struct event_base *base;
    struct factory *factory;
    uint64_t time_limit;
    unsigned idle_limit;
    void (*job_ended)(struct job *job, const struct result *result);
    void (*worker_freed)(void *context);
    void *context;

    TAILQ_HEAD(worker_list, worker) workers; /* the latest to finish a job comes first */
    unsigned worker_count;
    uint64_t restarts;
    struct event *child_exited;
};

/* The fields above `workers` are the caller's to fill. Orders the first worker. */
bool pool_start(struct pool *pool);

/* Runs the event loop until the first worker is confined. False, with the cause logged, if it
 * could not be. */
bool pool_prove_confinement(struct pool *pool);
void pool_stop(struct pool *pool);

/* `job_ended` is called later, unless the job is abandoned. NULL, with errno, on failure. */
struct worker *pool_run(struct pool *pool, struct tenant *tenant, struct job *job,
                        struct blob *body, enum urgency urgency);

void worker_set_urgency(struct worker *worker, enum urgency urgency);

/* The job's result is no longer wanted. */
void worker_abandon(struct worker *worker);

void pool_retire_idle_workers(struct pool *pool, uint64_t now);

#endif
