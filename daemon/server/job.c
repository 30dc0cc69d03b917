#include "daemon/server/job.h"

#include "daemon/server/server.h"
#include "daemon/support/clock.h"
#include "daemon/support/log.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define OFFENCE_MEMORY (600 * SECOND)

/* Most compiles beat any round trip over a network, and a body's size says little of which will
 * not. So Redis is asked only once a job has proved slow, and keeps only what it could win back. */
#define REDIS_LOOK_UP_DELAY UINT64_C(200)
#define REDIS_WORTHY_TIME UINT64_C(500)

enum { STRIKE_LIMIT = 2, ATTEMPT_LIMIT = 3 };

static void
count_answer(struct server *server, struct tenant *tenant, Nv50cc__ReplyEnvelope__Tier tier,
             uint64_t arrived_at)
{
    bool hit = tier >= NV50CC__REPLY_ENVELOPE__TIER__MEMORY;
    if (hit) {
        tenant_count(tenant, COUNTER_hits);
        tenant_count(tenant, COUNTER_memory_hits + (tier - NV50CC__REPLY_ENVELOPE__TIER__MEMORY));
    } else {
        tenant_count(tenant, COUNTER_misses);
    }
    if (tier == NV50CC__REPLY_ENVELOPE__TIER__JOINED)
        tenant_count(tenant, COUNTER_joined);
    histogram_add(hit ? &server->hit_times : &server->miss_times, clock_now() - arrived_at);
}

static const char *
explain_hit(Nv50cc__ReplyEnvelope__Tier tier)
{
    if (tier == NV50CC__REPLY_ENVELOPE__TIER__PACK)
        return "an installed pack holds this request";
    if (tier == NV50CC__REPLY_ENVELOPE__TIER__REDIS)
        return "another daemon compiled this request";
    return "this build of the compiler has answered the same request before";
}

static void
stop_sharing(struct job *job)
{
    if (job->shared)
        table_remove(&job->server->jobs.shared, &job->node);
    job->shared = false;
}

static void
free_job(struct job *job)
{
    if (job->queued)
        queue_remove(&job->server->queue, job);
    if (job->worker)
        worker_abandon(job->worker);
    stop_sharing(job);
    evtimer_del(&job->ask_redis);
    LIST_REMOVE(job, link);
    tenant_charge(job->tenant,
                  (struct load){.requests = -job->overdue, .bytes = -(int64_t)job->body->size});
    tenant_release(job->tenant);
    blob_release(job->body);
    free(job);
}

/* Answers everyone who waits, and frees the job. */
static void
finish_job(struct job *job, struct reply reply)
{
    for (struct request *request = LIST_FIRST(&job->requests), *next; request; request = next) {
        next = LIST_NEXT(request, job_link);
        struct reply own = reply;
        if (request->joined && reply.tier == NV50CC__REPLY_ENVELOPE__TIER__COMPILED)
            own.tier = NV50CC__REPLY_ENVELOPE__TIER__JOINED;
        if (reply.body && request->explanation)
            own.message = own.tier == NV50CC__REPLY_ENVELOPE__TIER__REDIS ? explain_hit(own.tier)
                                                                          : request->explanation;
        uint64_t arrived_at = request->arrived_at;
        request_finish(request, &own);
        count_answer(job->server, job->tenant, own.tier, arrived_at);
    }
    free_job(job);
}

void
jobs_dispatch(void *context)
{
    struct server *server = context;
    for (struct job *job; (job = queue_take(&server->queue));) {
        job->attempts++;
        job->started_at = clock_now();
        job->worker = pool_run(&server->pool, job->tenant, job, job->body, job->urgency);
        if (!job->worker) {
            log_line(LOG_WARNING, "cannot start a worker: %s", strerror(errno));
            finish_job(job, (struct reply){NV50CC__REPLY_ENVELOPE__OUTCOME__UNAVAILABLE,
                                           .message = "no worker could be started"});
        }
    }
}

/* The offender with this key, or else the one that it should replace. */
static struct offender *
find_offender(struct jobs *jobs, const struct digest *key)
{
    struct offender *oldest = jobs->offenders;
    for (struct offender *offender = jobs->offenders;
         offender < jobs->offenders + ARRAY_LENGTH(jobs->offenders); offender++) {
        if (digest_equals(&offender->key, key))
            return offender;
        if (offender->struck_at < oldest->struck_at)
            oldest = offender;
    }
    return oldest;
}

static int
count_strikes(const struct offender *offender, const struct digest *key, uint64_t now)
{
    bool remembered =
        digest_equals(&offender->key, key) && now < offender->struck_at + OFFENCE_MEMORY;
    return remembered ? offender->strikes : 0;
}

static void
report_failure(void *context, const char *replay)
{
    struct job *job = context;
    char message[sizeof job->cause + PATH_MAX + 64];
    snprintf(message, sizeof message, "%s; %s%s", job->cause,
             replay ? "the request is saved as " : "the request could not be saved",
             replay ? replay : "");
    log_line(LOG_WARNING, "%s: %s", job->tenant->name, message);
    finish_job(job, (struct reply){job->failure, .message = message});
}

static void
fail_job(struct job *job, const struct result *result)
{
    struct server *server = job->server;
    bool crashed = result->outcome == NV50CC__REPLY_ENVELOPE__OUTCOME__CRASHED;
    tenant_count(job->tenant, crashed ? COUNTER_crashes : COUNTER_timeouts);
    if (job->policy == NV50CC__REQUEST_ENVELOPE__CACHE_POLICY__BYPASS) {
        job->key.scoped = digest_of(job->body->data, job->body->size, job->tenant->name,
                                    strlen(job->tenant->name));
    } else {
        const struct digest *key = &job->key.scoped;
        struct offender *offender = find_offender(&server->jobs, key);
        uint64_t now = clock_now();
        *offender =
            (struct offender){*key, count_strikes(offender, key, now) + 1, now, result->outcome};
    }

    stop_sharing(job);
    job->failed = true;
    job->failure = result->outcome;
    snprintf(job->cause, sizeof job->cause, "%s", result->message);
    if (!disk_save_replay(server->cache.disk, &job->key.scoped, job->body, report_failure, job))
        report_failure(job, NULL);
}

/* The reply goes out before it is stored anywhere. */
static void
succeed(struct job *job, struct blob *reply, Nv50cc__ReplyEnvelope__Tier tier)
{
    struct server *server = job->server;
    struct tenant *tenant = tenant_retain(job->tenant);
    struct key key = job->key;
    bool cached = job->shared;
    uint64_t now = clock_now();
    bool slow = now - job->started_at >= REDIS_WORTHY_TIME;
    if (job->policy == NV50CC__REQUEST_ENVELOPE__CACHE_POLICY__COLLECT)
        pack_draft_add(&server->pack_draft, &(struct pack_entry){key.content, job->body, reply});

    finish_job(job, (struct reply){.tier = tier, .body = reply});
    if (cached)
        cache_store(&server->cache, tenant->name, &key, reply, now);
    if (cached && slow && tier == NV50CC__REPLY_ENVELOPE__TIER__COMPILED)
        redis_store(server->redis, tenant->name, &key.scoped, reply);
    tenant_release(tenant);
}

void
job_ended(struct job *job, const struct result *result)
{
    job->worker = NULL;
    if (result->reply) {
        tenant_count(job->tenant, COUNTER_compiles);
        succeed(job, result->reply, NV50CC__REPLY_ENVELOPE__TIER__COMPILED);
    } else if (result->outcome == NV50CC__REPLY_ENVELOPE__OUTCOME__CRASHED ||
               result->outcome == NV50CC__REPLY_ENVELOPE__OUTCOME__TIMED_OUT) {
        fail_job(job, result);
    } else if (result->outcome == NV50CC__REPLY_ENVELOPE__OUTCOME__UNAVAILABLE &&
               job->attempts < ATTEMPT_LIMIT) {
        queue_add(&job->server->queue, job);
    } else {
        finish_job(job, (struct reply){result->outcome, .message = result->message});
    }
}

void
job_found_in_redis(void *context, const struct digest *key, struct blob *reply)
{
    struct server *server = context;
    struct job *job = table_find(&server->jobs.shared, key);
    if (job)
        succeed(job, reply, NV50CC__REPLY_ENVELOPE__TIER__REDIS);
}

static void
ask_redis(evutil_socket_t unused, short events, void *context)
{
    (void)unused;
    (void)events;
    struct job *job = context;
    redis_look_up(job->server->redis, job->tenant->name, &job->key.scoped);
}

/* A job is as urgent as the most urgent request that waits for it. */
static void
update_urgency(struct job *job)
{
    enum urgency urgency = URGENCY_BACKGROUND;
    struct request *request;
    LIST_FOREACH (request, &job->requests, job_link) {
        if (request->live) {
            urgency = URGENCY_LIVE;
            break;
        }
    }
    if (urgency == job->urgency)
        return;
    bool queued = job->queued;
    if (queued)
        queue_remove(&job->server->queue, job);
    job->urgency = urgency;
    if (queued)
        queue_add(&job->server->queue, job);
    if (job->worker)
        worker_set_urgency(job->worker, urgency);
}

void
job_cancel(struct request *request)
{
    struct job *job = request->job;
    LIST_REMOVE(request, job_link);
    request->job = NULL;
    if (job->failed)
        return;
    if (LIST_EMPTY(&job->requests) && !job->overdue)
        free_job(job);
    else
        update_urgency(job);
}

static void
miss_deadline(evutil_socket_t unused, short events, void *context)
{
    (void)unused;
    (void)events;
    struct request *request = context;
    struct job *job = request->job;
    struct server *server = job->server;
    tenant_count(job->tenant, COUNTER_deadlines_missed);
    /* Work that no one waits for must leave room for the tenant's new requests. */
    if (job->shared && !job->overdue && tenant_has_room(job->tenant, 50)) {
        job->overdue = true;
        tenant_charge(job->tenant, (struct load){.requests = 1});
    }
    job_cancel(request);
    request_finish(request,
                   &(struct reply){NV50CC__REPLY_ENVELOPE__OUTCOME__DEADLINE_MISSED,
                                   .message = "the deadline passed before the compile ended"});
    jobs_dispatch(server);
}

static struct job *
create_job(struct connection *connection, const struct frame *frame,
           Nv50cc__RequestEnvelope__CachePolicy policy, const struct key *key)
{
    struct server *server = connection->server;
    struct job *job = malloc(sizeof *job);
    struct blob *body = job ? channel_keep_body(&connection->channel, frame) : NULL;
    if (!body) {
        free(job);
        return NULL;
    }
    *job = (struct job){
        .node.key = key->scoped,
        .server = server,
        .tenant = tenant_retain(connection->tenant),
        .body = body,
        .key = *key,
        .policy = policy,
        .shared = policy == NV50CC__REQUEST_ENVELOPE__CACHE_POLICY__USE,
    };
    tenant_charge(job->tenant, (struct load){.bytes = body->size});
    LIST_INSERT_HEAD(&server->jobs.all, job, link);
    evtimer_assign(&job->ask_redis, server->base, ask_redis, job);
    queue_add(&server->queue, job);
    if (job->shared)
        table_insert(&server->jobs.shared, &job->node);

    if (job->shared && redis_is_up(server->redis))
        evtimer_add(&job->ask_redis, INTERVAL(REDIS_LOOK_UP_DELAY));
    return job;
}

static const char *
explain_miss(const struct job *job, bool joined)
{
    if (joined)
        return "an equal request was already being compiled";
    if (!job->shared)
        return "the request asked for no cache";
    return disk_explain_miss(job->server->cache.disk, &job->key.scoped);
}

static void
wait_for_job(struct connection *connection, const Nv50cc__RequestEnvelope *envelope,
             const struct frame *frame, const struct key *key, uint64_t arrived_at)
{
    struct server *server = connection->server;
    struct request *request = request_start(connection, envelope->id, frame->body_size);
    if (!request)
        return;
    struct job *job = envelope->cache_policy == NV50CC__REQUEST_ENVELOPE__CACHE_POLICY__USE
                          ? table_find(&server->jobs.shared, &key->scoped)
                          : NULL;
    request->joined = job != NULL;
    if (!job && !(job = create_job(connection, frame, envelope->cache_policy, key))) {
        request_finish(request, &out_of_memory);
        return;
    }

    request->job = job;
    request->arrived_at = arrived_at;
    request->live = envelope->priority != NV50CC__REQUEST_ENVELOPE__PRIORITY__WARMING;
    request->explanation = envelope->explain ? explain_miss(job, request->joined) : NULL;
    LIST_INSERT_HEAD(&job->requests, request, job_link);
    if (envelope->deadline_ms) {
        evtimer_assign(&request->deadline, server->base, miss_deadline, request);
        evtimer_add(&request->deadline, INTERVAL(envelope->deadline_ms * MILLISECOND));
    }
    update_urgency(job);
    jobs_dispatch(server);
}

/* These three are true if the request has been answered. */
static bool
answer_if_hit(struct connection *connection, const Nv50cc__RequestEnvelope *envelope,
              struct hit hit, uint64_t now)
{
    if (!hit.reply)
        return false;
    connection_reply(connection, envelope->id,
                     &(struct reply){.tier = hit.tier,
                                     .message = envelope->explain ? explain_hit(hit.tier) : NULL,
                                     .body = hit.reply});
    blob_release(hit.reply);
    count_answer(connection->server, connection->tenant, hit.tier, now);
    return true;
}

static bool
answer_from_the_past(struct connection *connection, const Nv50cc__RequestEnvelope *envelope,
                     const struct key *key, uint64_t now)
{
    struct server *server = connection->server;
    struct hit hit = cache_find(&server->cache, connection->tenant->name, key, now);
    if (answer_if_hit(connection, envelope, hit, now))
        return true;

    const struct offender *offender = find_offender(&server->jobs, &key->scoped);
    if (count_strikes(offender, &key->scoped, now) < STRIKE_LIMIT)
        return false;
    connection_refuse(connection, envelope->id, offender->failure,
                      "this request has repeatedly %s, and is refused for ten minutes",
                      offender->failure == NV50CC__REPLY_ENVELOPE__OUTCOME__CRASHED
                          ? "crashed the compiler"
                          : "reached the time limit");
    return true;
}

/* If it is not, `key` is filled in. */
static bool
answer_or_make_key(struct connection *connection, const Nv50cc__RequestEnvelope *envelope,
                   const struct frame *frame, struct key *key, uint64_t now)
{
    struct cache *cache = &connection->server->cache;
    const char *tenant = connection->tenant->name;
    bool uses_cache = envelope->cache_policy == NV50CC__REQUEST_ENVELOPE__CACHE_POLICY__USE;
    bool has_fingerprint = uses_cache && frame->body_size <= FINGERPRINTED_BYTES;
    struct digest fingerprint = {0};
    if (has_fingerprint) {
        fingerprint =
            fingerprint_of(cache->memory.fingerprinter, tenant, frame->body, frame->body_size);
        if (answer_if_hit(connection, envelope, cache_find_in_memory(cache, &fingerprint, now),
                          now))
            return true;
    }

    body_hash_advance(&connection->body_hash, frame->body, frame->body_size);
    *key = key_finish(&connection->body_hash, tenant);
    if (has_fingerprint)
        key->recent = fingerprint;
    return uses_cache && answer_from_the_past(connection, envelope, key, now);
}

void
job_submit(struct connection *connection, const Nv50cc__RequestEnvelope *envelope,
           const struct frame *frame, uint64_t arrived_at)
{
    tenant_count(connection->tenant, COUNTER_requests);
    struct key key = {0};
    if (envelope->cache_policy == NV50CC__REQUEST_ENVELOPE__CACHE_POLICY__BYPASS ||
        !answer_or_make_key(connection, envelope, frame, &key, arrived_at))
        wait_for_job(connection, envelope, frame, &key, arrived_at);
}

void
jobs_drop(struct server *server)
{
    for (struct job *job = LIST_FIRST(&server->jobs.all), *next; job; job = next) {
        next = LIST_NEXT(job, link);
        if (!job->failed)
            free_job(job);
    }
}
