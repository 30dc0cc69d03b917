#include "daemon/server/pool.h"

#include "daemon/support/clock.h"
#include "daemon/support/log.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#define IDLE_LIFETIME (60 * SECOND)
#define ABANDONED_GRACE (10 * MILLISECOND) /* a short job costs less than a new worker */

/* A background job is timed by its processor time, since it runs only when nothing else does. This
 * many time limits of waiting end it all the same. */
enum { BACKGROUND_PATIENCE = 30 };

struct worker {
    TAILQ_ENTRY(worker) link;
    struct pool *pool;
    struct channel channel;
    struct tenant *tenant;
    pid_t process; /* 0 before it has reported, and once it has been reaped */
    int exit_status;
    bool reported;
    bool retired; /* takes no more jobs */
    bool hung_up;
    bool lost; /* hung up without having been retired */
    bool idle_priority;

    bool busy;
    bool live;
    struct job *job; /* NULL if abandoned */
    bool job_unread;
    struct event timer;
    int extensions;
    uint64_t processor_time_before;
    uint64_t idle_since;
};

static void
set_busy(struct worker *worker, bool busy, bool live)
{
    tenant_charge(worker->tenant, (struct load){.workers = busy - worker->busy,
                                                .live_workers = live - worker->live});
    worker->busy = busy;
    worker->live = live;
}

static void
end_job(struct worker *worker, const struct result *result)
{
    struct pool *pool = worker->pool;
    struct job *job = worker->job;
    if (!worker->busy)
        return;
    worker->job = NULL;
    evtimer_del(&worker->timer);
    set_busy(worker, false, false);
    if (job)
        pool->job_ended(job, result);
    pool->worker_freed(pool->context);
}

static void
retire(struct worker *worker)
{
    worker->retired = true;
    if (worker->process)
        kill(worker->process, SIGKILL);
    else if (!worker->hung_up)
        channel_fail(&worker->channel, ECONNRESET);
}

static void
free_worker(struct worker *worker)
{
    TAILQ_REMOVE(&worker->pool->workers, worker, link);
    worker->pool->worker_count--;
    evtimer_del(&worker->timer);
    if (!worker->hung_up)
        channel_close(&worker->channel);
    if (worker->tenant)
        tenant_release(worker->tenant);
    free(worker);
}

/* A worker is gone once it has both hung up and been reaped. */
static void
bury_if_gone(struct worker *worker)
{
    if (!worker->hung_up || worker->process)
        return;
    const char *cause =
        WIFSIGNALED(worker->exit_status) ? strsignal(WTERMSIG(worker->exit_status)) : "Exited";
    bool had_job = worker->busy && worker->reported && !worker->job_unread;
    if (worker->lost && !had_job)
        log_line(LOG_WARNING, "a worker died between jobs (%s)", cause);
    char message[128];
    snprintf(message, sizeof message, "the compiler crashed (%s)", cause);
    struct result crash = {NV50CC__REPLY_ENVELOPE__OUTCOME__CRASHED, message};
    struct result unseen = {NV50CC__REPLY_ENVELOPE__OUTCOME__UNAVAILABLE,
                            "no worker could be started"};
    end_job(worker, had_job ? &crash : &unseen);
    free_worker(worker);
}

static void
on_closed(void *owner, int error)
{
    (void)error;
    struct worker *worker = owner;
    worker->job_unread = channel_has_unread_output(&worker->channel);
    worker->lost = !worker->retired;
    worker->pool->restarts += worker->lost;
    channel_close(&worker->channel);
    worker->hung_up = true;
    retire(worker);
    bury_if_gone(worker);
}

static struct worker *
find_process(const struct pool *pool, pid_t process)
{
    struct worker *worker;
    TAILQ_FOREACH (worker, &pool->workers, link) {
        if (worker->process == process)
            break;
    }
    return worker;
}

static void
reap_children(evutil_socket_t number, short events, void *context)
{
    (void)number;
    (void)events;
    struct pool *pool = context;
    int status;
    for (pid_t process; (process = waitpid(-1, &status, WNOHANG)) > 0;) {
        struct worker *worker = find_process(pool, process);
        if (process == pool->factory->process)
            pool->factory->process = 0;
        if (worker) {
            worker->process = 0;
            worker->exit_status = status;
        }
    }
    for (struct worker *worker = TAILQ_FIRST(&pool->workers), *next; worker; worker = next) {
        next = TAILQ_NEXT(worker, link);
        bury_if_gone(worker);
    }
}

static uint64_t
processor_time(const struct worker *worker)
{
    clockid_t clock;
    bool known = worker->process && clock_getcpuclockid(worker->process, &clock) == 0;
    return known ? clock_read(clock) : 0;
}

/* Going back from idle priority takes a privilege, or RLIMIT_NICE. */
static bool
set_idle_priority(struct worker *worker, bool idle)
{
    if (idle != worker->idle_priority && worker->process &&
        sched_setscheduler(worker->process, idle ? SCHED_IDLE : SCHED_BATCH,
                           &(struct sched_param){0}) != 0)
        return false;
    worker->idle_priority = idle;
    return true;
}

/* This message comes before the worker has seen any input, so it alone can be trusted. */
static void
take_report(struct worker *worker, const Nv50cc__ReplyEnvelope *report)
{
    siginfo_t unused;
    if (waitid(P_PID, report->id, &unused, WEXITED | WNOHANG | WNOWAIT) == 0)
        worker->process = report->id;
    if (report->outcome != NV50CC__REPLY_ENVELOPE__OUTCOME__DONE) {
        log_line(LOG_ERR, "%s", report->message ? report->message : "a worker failed");
        retire(worker);
        return;
    }
    worker->reported = true;
    bool idle = worker->idle_priority;
    worker->idle_priority = false;
    set_idle_priority(worker, idle);
}

static void
take_answer(struct worker *worker, Nv50cc__ReplyEnvelope *envelope, const struct frame *frame)
{
    struct result result = {envelope->outcome, envelope->message ? envelope->message : ""};
    if (envelope->message)
        make_printable(envelope->message);
    if (result.outcome == NV50CC__REPLY_ENVELOPE__OUTCOME__DONE) {
        result.reply = channel_keep_body(&worker->channel, frame);
        if (!result.reply)
            result = (struct result){NV50CC__REPLY_ENVELOPE__OUTCOME__UNAVAILABLE, "out of memory"};
    } else if (result.outcome != NV50CC__REPLY_ENVELOPE__OUTCOME__TOO_LARGE) {
        result.outcome = NV50CC__REPLY_ENVELOPE__OUTCOME__BAD_REQUEST;
    }
    worker->idle_since = clock_now();
    TAILQ_REMOVE(&worker->pool->workers, worker, link);
    TAILQ_INSERT_HEAD(&worker->pool->workers, worker, link);
    end_job(worker, &result);
    blob_release(result.reply);
}

static void
on_frame(void *owner, enum frame_state state, const struct frame *frame)
{
    struct worker *worker = owner;
    struct envelope_storage storage;
    Nv50cc__ReplyEnvelope *envelope =
        state == FRAME_COMPLETE ? frame_reply_envelope(frame, &storage) : NULL;
    if (!envelope || (worker->reported && !worker->busy))
        channel_fail(&worker->channel, EPROTO);
    else if (worker->reported)
        take_answer(worker, envelope, frame);
    else
        take_report(worker, envelope);
}

static void
on_settled(void *owner)
{
    struct worker *worker = owner;
    if (worker->channel.ended)
        channel_fail(&worker->channel, EPIPE);
}

static void
on_time_limit(evutil_socket_t unused, short events, void *context)
{
    (void)unused;
    (void)events;
    struct worker *worker = context;
    uint64_t limit = worker->pool->time_limit;
    uint64_t used = processor_time(worker) - worker->processor_time_before;
    if (worker->job && worker->idle_priority && used < limit &&
        ++worker->extensions < BACKGROUND_PATIENCE) {
        evtimer_add(&worker->timer, INTERVAL(MAX(limit - used, limit / 4)));
        return;
    }
    char message[128];
    snprintf(message, sizeof message, "the compile reached the time limit of %g s",
             (double)limit / SECOND);
    worker->pool->restarts++;
    retire(worker);
    end_job(worker, &(struct result){NV50CC__REPLY_ENVELOPE__OUTCOME__TIMED_OUT, message});
}

static struct worker *
start_worker(struct pool *pool)
{
    static const struct channel_handlers handlers = {
        .receive = on_frame, .settle = on_settled, .closed = on_closed};
    struct worker *worker = malloc(sizeof *worker);
    if (!worker)
        return NULL;
    *worker = (struct worker){
        .pool = pool,
        .channel = {.handlers = &handlers, .owner = worker, .body_limit = FRAME_REPLY_LIMIT},
    };
    struct worker_pipes pipes;
    if (!factory_order_worker(pool->factory, &pipes) ||
        !channel_open_pipes(&worker->channel, pool->base, pipes.answers, pipes.requests)) {
        worker_pipes_close(pipes);
        free(worker);
        return NULL;
    }
    evtimer_assign(&worker->timer, pool->base, on_time_limit, worker);
    TAILQ_INSERT_HEAD(&pool->workers, worker, link);
    pool->worker_count++;
    return worker;
}

static bool
is_idle(const struct worker *worker)
{
    return !worker->busy && !worker->retired;
}

/* Keeps the workers that were used last. The one that has never worked stays too. */
static void
retire_idle_workers(struct pool *pool, uint64_t idle_before)
{
    unsigned kept = 0;
    struct worker *worker;
    TAILQ_FOREACH (worker, &pool->workers, link) {
        if (is_idle(worker) && worker->tenant &&
            (++kept > pool->idle_limit || worker->idle_since < idle_before))
            retire(worker);
    }
}

void
pool_retire_idle_workers(struct pool *pool, uint64_t now)
{
    retire_idle_workers(pool, now - MIN(now, IDLE_LIFETIME));
}

static struct worker *
find_worker(struct pool *pool, const struct tenant *tenant, bool live)
{
    struct worker *worker;
    TAILQ_FOREACH (worker, &pool->workers, link) {
        if (is_idle(worker) && (worker->tenant == tenant || !worker->tenant) &&
            (!live || set_idle_priority(worker, false)))
            return worker;
    }
    retire_idle_workers(pool, 0);
    return start_worker(pool);
}

void
worker_set_urgency(struct worker *worker, enum urgency urgency)
{
    bool live = urgency == URGENCY_LIVE;
    if (!live && worker->live == worker->busy)
        worker->processor_time_before = processor_time(worker);
    set_idle_priority(worker, !live);
    set_busy(worker, true, live);
}

struct worker *
pool_run(struct pool *pool, struct tenant *tenant, struct job *job, struct blob *body,
         enum urgency urgency)
{
    struct worker *worker = find_worker(pool, tenant, urgency == URGENCY_LIVE);
    if (!worker)
        return NULL;
    if (!worker->tenant)
        worker->tenant = tenant_retain(tenant);
    worker->job = job;
    worker->extensions = 0;
    worker_set_urgency(worker, urgency);
    evtimer_add(&worker->timer, INTERVAL(pool->time_limit));
    channel_send(&worker->channel, NULL, body);
    return worker;
}

void
worker_abandon(struct worker *worker)
{
    worker->job = NULL;
    evtimer_add(&worker->timer, INTERVAL(ABANDONED_GRACE));
}

bool
pool_start(struct pool *pool)
{
    TAILQ_INIT(&pool->workers);
    pool->child_exited = evsignal_new(pool->base, SIGCHLD, reap_children, pool);
    return pool->child_exited && evsignal_add(pool->child_exited, NULL) == 0 && start_worker(pool);
}

bool
pool_prove_confinement(struct pool *pool)
{
    while (!TAILQ_EMPTY(&pool->workers) && !TAILQ_FIRST(&pool->workers)->reported)
        event_base_loop(pool->base, EVLOOP_ONCE);
    if (TAILQ_EMPTY(&pool->workers))
        log_line(LOG_ERR, "refusing to start without a confined worker");
    return !TAILQ_EMPTY(&pool->workers);
}

void
pool_stop(struct pool *pool)
{
    struct worker *worker;
    TAILQ_FOREACH (worker, &pool->workers, link) {
        retire(worker);
    }
    for (struct worker *next = TAILQ_FIRST(&pool->workers); (worker = next);) {
        next = TAILQ_NEXT(worker, link);
        if (worker->process)
            waitpid(worker->process, NULL, 0);
        if (worker->busy)
            set_busy(worker, false, false);
        free_worker(worker);
    }
    if (pool->child_exited)
        event_free(pool->child_exited);
}
