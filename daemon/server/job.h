/* A compile request, from its arrival to its reply. What misses the cache becomes a job, which a
 * tenant's equal requests share. */
#ifndef DAEMON_SERVER_JOB_H
#define DAEMON_SERVER_JOB_H

#include "daemon/server/connection.h"
#include "daemon/server/pool.h"

struct job {
    struct table_node node; /* in the server's table, while `shared` */
    TAILQ_ENTRY(job) queue_link;
    LIST_ENTRY(job) link;
    struct server *server;
    struct tenant *tenant;
    struct blob *body;
    struct key key; /* not set if the cache is bypassed */
    Nv50cc__RequestEnvelope__CachePolicy policy;
    LIST_HEAD(, request) requests;
    enum urgency urgency;
    bool shared;
    bool queued;
    bool overdue; /* a deadline passed: it is worth finishing even if no one waits */
    struct worker *worker;
    int attempts;
    uint64_t started_at;
    struct event ask_redis;

    bool failed; /* and waiting for its replay to be saved */
    Nv50cc__ReplyEnvelope__Outcome failure;
    char cause[128];
};

/* A tenant's input that crashed or timed out lately. */
struct offender {
    struct digest key;
    int strikes;
    uint64_t struck_at;
    Nv50cc__ReplyEnvelope__Outcome failure;
};

struct jobs {
    struct table shared;
    LIST_HEAD(, job) all;
    struct offender offenders[64];
};

void job_submit(struct connection *connection, const Nv50cc__RequestEnvelope *envelope,
                const struct frame *frame, uint64_t arrived_at);

/* The request no longer waits for its job, and is the caller's to finish. */
void job_cancel(struct request *request);

/* The pool's and Redis's callbacks, whose context is the server. */
void job_ended(struct job *job, const struct result *result);
void jobs_dispatch(void *context);
void job_found_in_redis(void *context, const struct digest *key, struct blob *reply);

/* At exit, once no request is left. */
void jobs_drop(struct server *server);

#endif
