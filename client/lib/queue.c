/* A job is waiting, sent or done. When the connection is lost, the sent ones wait again: requests
 * are pure, so it does no harm if another daemon answers, or if two compile the same one. */
#include "api/limits.h"
#include "client/lib/client.h"
#include "client/lib/uplink.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    RESTART_PATIENCE_MS = 3000, /* for a daemon that was there and has gone */
    FIRST_ATTEMPTS = 4,         /* for one never reached, whose host may have several addresses */
    LONGEST_PAUSE_SHIFT = 7,    /* pauses between attempts double, up to 128 ms */
    BATCH_BYTES = 4 << 10,      /* of requests that may be held back, to go in one call */
};

TAILQ_HEAD(job_list, job);

struct nv50cc_queue {
    struct nv50cc_client *client;
    struct uplink uplink;
    pid_t owner; /* the process that opened the connection */
    struct job_list waiting;
    struct job_list sent;
    struct job_list done;
    uint64_t last_ticket;
    int64_t earliest_deadline_ms; /* no job's is earlier */

    /* Since the last answer. */
    unsigned failures;
    int64_t first_failure_ms;
    int64_t retry_ms;
};

static bool
is_outstanding(const struct nv50cc_queue *queue)
{
    return !TAILQ_EMPTY(&queue->waiting) || !TAILQ_EMPTY(&queue->sent);
}

static enum frame_state
next_frame(const struct nv50cc_queue *queue, struct frame *frame)
{
    const struct buffer *input = &queue->uplink.input;
    if (!buffer_size(input))
        return FRAME_INCOMPLETE;
    return frame_parse(input->memory + input->start, buffer_size(input), FRAME_REPLY_LIMIT, frame);
}

static bool
has_unread_answer(const struct nv50cc_queue *queue)
{
    struct frame frame;
    return next_frame(queue, &frame) != FRAME_INCOMPLETE;
}

static struct job *
find_job(const struct job_list *list, uint64_t ticket)
{
    struct job *job = TAILQ_FIRST(list);
    while (job && job->envelope.id != ticket)
        job = TAILQ_NEXT(job, link);
    return job;
}

static void
finish(struct nv50cc_queue *queue, struct job_list *list, struct job *job, struct result *result)
{
    TAILQ_REMOVE(list, job, link);
    TAILQ_INSERT_TAIL(&queue->done, job, link);
    job->result = result;
}

static void
disconnect(struct nv50cc_queue *queue)
{
    uplink_close(&queue->uplink);
    TAILQ_CONCAT(&queue->sent, &queue->waiting, link);
    TAILQ_CONCAT(&queue->waiting, &queue->sent, link);
}

static void
fail_all(struct nv50cc_queue *queue, enum nv50cc_status status, const char *message)
{
    disconnect(queue);
    for (struct job *job; (job = TAILQ_FIRST(&queue->waiting));)
        finish(queue, &queue->waiting, job, result_of_error(status, message));
    queue->failures = 0;
}

/* Plans the next attempt, or gives up. */
static void
handle_failure(struct nv50cc_queue *queue)
{
    int64_t now = now_ms();
    disconnect(queue);
    if (!queue->failures++)
        queue->first_failure_ms = now;
    queue->retry_ms = now + (1 << MIN(queue->failures - 1, LONGEST_PAUSE_SHIFT)) - 1;

    bool hopeful = queue->client->reached ? now - queue->first_failure_ms < RESTART_PATIENCE_MS
                                          : queue->failures < FIRST_ATTEMPTS;
    if (!hopeful || queue->uplink.failure.lasting) {
        queue->client->reached = false;
        fail_all(queue, NV50CC_ERROR_UNREACHABLE, queue->uplink.failure.cause);
    }
}

/* A child must not share its parent's connection, or each would read the other's replies. */
static void
notice_fork(struct nv50cc_queue *queue)
{
    if (queue->uplink.fd >= 0 && queue->owner != getpid())
        disconnect(queue);
}

bool
queue_connect(struct nv50cc_queue *queue)
{
    if (queue->uplink.fd >= 0)
        return true;
    queue->owner = getpid();
    if (uplink_open(&queue->uplink, queue->client->address, queue->failures))
        return true;
    uplink_close(&queue->uplink);
    return false;
}

static bool
send_frame(struct nv50cc_queue *queue, const Nv50cc__RequestEnvelope *envelope,
           struct nv50cc_bytes body, bool holds)
{
    uint8_t head[FRAME_HEAD_LIMIT];
    size_t size = frame_write_head(head, &envelope->base, body.size);
    return uplink_send(&queue->uplink, (struct nv50cc_bytes){(char *)head, size}, body, holds);
}

static bool
send_job(struct nv50cc_queue *queue, struct job *job, bool holds)
{
    TAILQ_REMOVE(&queue->waiting, job, link);
    TAILQ_INSERT_TAIL(&queue->sent, job, link);
    int64_t left_ms = job->deadline_ms - now_ms();
    job->envelope.has_deadline_ms = true;
    job->envelope.deadline_ms = MAX(left_ms, 1);
    return send_frame(queue, &job->envelope, job->body, holds);
}

/* Jobs go only to an empty buffer, so that none is copied before the daemon is ready for it. */
static bool
send_waiting(struct nv50cc_queue *queue)
{
    struct uplink *uplink = &queue->uplink;
    if (uplink->fd < 0 &&
        (TAILQ_EMPTY(&queue->waiting) || (queue->failures && now_ms() < queue->retry_ms)))
        return true;
    if (!queue_connect(queue) || !uplink_flush(uplink))
        return false;
    if (!uplink_is_established(uplink))
        return true;

    queue->client->reached = true;
    for (struct job *job; !buffer_size(&uplink->output) && (job = TAILQ_FIRST(&queue->waiting));)
        if (!send_job(queue, job, false))
            return false;
    return true;
}

/* While answers wait to be taken, the caller is sure to be back before it sleeps. So small
 * requests can gather until then, and wake the daemon once. */
static bool
send_or_hold(struct nv50cc_queue *queue, struct job *job)
{
    if (job == TAILQ_FIRST(&queue->waiting) && has_unread_answer(queue) &&
        buffer_size(&queue->uplink.output) + job->body.size < BATCH_BYTES)
        return send_job(queue, job, true);
    notice_fork(queue);
    return send_waiting(queue);
}

static bool
read_answer(struct nv50cc_queue *queue, const struct frame *frame, bool is_whole)
{
    struct envelope_storage storage;
    const Nv50cc__ReplyEnvelope *envelope = is_whole ? frame_reply_envelope(frame, &storage) : NULL;
    if (envelope && envelope->outcome == NV50CC__REPLY_ENVELOPE__OUTCOME__UNAVAILABLE)
        return fail_for_now(&queue->uplink.failure, "%s",
                            envelope->message ?: "the daemon is unavailable");
    if (!envelope || !envelope->id) {
        fail_all(queue, NV50CC_ERROR_PROTOCOL,
                 envelope && envelope->message ? envelope->message
                                               : "the peer does not speak nv50cc's protocol");
        return true;
    }

    /* There is none if it was cancelled, or missed its deadline. */
    struct job *job = find_job(&queue->sent, envelope->id);
    if (job) {
        struct nv50cc_bytes body = {(const char *)frame->body, frame->body_size};
        bool compile = job->envelope.operation == NV50CC__REQUEST_ENVELOPE__OPERATION__COMPILE;
        finish(queue, &queue->sent, job, result_of_answer(envelope, body, compile));
    }
    queue->failures = 0;
    buffer_consume(&queue->uplink.input, frame->size);
    return true;
}

/* Unless `all` is set, it stops at one result, so that the next can reuse that one's memory. */
static bool
read_answers(struct nv50cc_queue *queue, bool all)
{
    struct frame frame;
    enum frame_state state;
    while ((all || TAILQ_EMPTY(&queue->done)) &&
           (state = next_frame(queue, &frame)) != FRAME_INCOMPLETE)
        if (!read_answer(queue, &frame, state == FRAME_COMPLETE))
            return false;
    return true;
}

static void
expire_list(struct nv50cc_queue *queue, struct job_list *list, int64_t now)
{
    for (struct job *job = TAILQ_FIRST(list), *next; job; job = next) {
        next = TAILQ_NEXT(job, link);
        if (job->deadline_ms < now)
            finish(queue, list, job,
                   result_of_error(NV50CC_ERROR_DEADLINE, "the daemon did not answer in time"));
        else
            queue->earliest_deadline_ms = MIN(queue->earliest_deadline_ms, job->deadline_ms);
    }
}

static void
expire_jobs(struct nv50cc_queue *queue)
{
    int64_t now = now_ms();
    if (queue->earliest_deadline_ms >= now)
        return;
    queue->earliest_deadline_ms = INT64_MAX;
    expire_list(queue, &queue->sent, now);
    expire_list(queue, &queue->waiting, now);
}

/* Does what can be done on the socket without blocking. */
static void
advance(struct nv50cc_queue *queue)
{
    if (queue->uplink.fd >= 0) {
        bool open = uplink_receive(&queue->uplink);
        if (!read_answers(queue, !open) || !open)
            handle_failure(queue);
    }
    if (!send_waiting(queue))
        handle_failure(queue);
    expire_jobs(queue);
}

/* False if it takes the socket to get one. */
static bool
find_result_at_hand(struct nv50cc_queue *queue)
{
    if (!read_answers(queue, false))
        handle_failure(queue);
    return !TAILQ_EMPTY(&queue->done);
}

struct nv50cc_queue *
nv50cc_queue_open(struct nv50cc_client *client)
{
    struct nv50cc_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return NULL;
    queue->client = client;
    queue->uplink.fd = -1;
    TAILQ_INIT(&queue->waiting);
    TAILQ_INIT(&queue->sent);
    TAILQ_INIT(&queue->done);
    return queue;
}

void
nv50cc_queue_close(struct nv50cc_queue *queue)
{
    if (!queue)
        return;
    disconnect(queue);
    TAILQ_CONCAT(&queue->done, &queue->waiting, link);
    for (struct job *job = TAILQ_FIRST(&queue->done), *next; job; job = next) {
        next = TAILQ_NEXT(job, link);
        free(job->result);
        free(job);
    }
    free(queue);
}

uint64_t
queue_submit_job(struct nv50cc_queue *queue, struct job *job)
{
    if (!job)
        return 0;
    if (!is_outstanding(queue)) {
        queue->earliest_deadline_ms = INT64_MAX;
        queue->failures = 0;
    }
    queue->earliest_deadline_ms = MIN(queue->earliest_deadline_ms, job->deadline_ms);
    job->envelope.id = ++queue->last_ticket;
    TAILQ_INSERT_TAIL(&queue->waiting, job, link);

    if (job->too_large) {
        char message[80];
        snprintf(message, sizeof message, "the request is over the limit of %d MiB",
                 LIMIT_REQUEST_BYTES >> 20);
        finish(queue, &queue->waiting, job, result_of_error(NV50CC_ERROR_REQUEST, message));
        return job->envelope.id;
    }

    /* Warming replays recordings, and must not add to them. */
    if (queue->client->recording && !job->envelope.has_operation && !job->envelope.has_priority)
        job_record(job, queue->client->recording);
    if (!send_or_hold(queue, job))
        handle_failure(queue);
    return job->envelope.id;
}

uint64_t
nv50cc_queue_submit(struct nv50cc_queue *queue, const struct nv50cc_request *request,
                    const struct nv50cc_call *call)
{
    return queue_submit_job(queue, job_of_request(request, call));
}

static bool
drop_job(struct job_list *list, uint64_t ticket)
{
    struct job *job = find_job(list, ticket);
    if (!job)
        return false;
    TAILQ_REMOVE(list, job, link);
    free(job->result);
    free(job);
    return true;
}

void
nv50cc_queue_cancel(struct nv50cc_queue *queue, uint64_t ticket)
{
    notice_fork(queue);
    if (drop_job(&queue->waiting, ticket) || drop_job(&queue->done, ticket) ||
        !drop_job(&queue->sent, ticket))
        return;

    Nv50cc__RequestEnvelope envelope = NV50CC__REQUEST_ENVELOPE__INIT;
    envelope.version = PROTOCOL_VERSION;
    envelope.id = ticket;
    envelope.has_operation = true;
    envelope.operation = NV50CC__REQUEST_ENVELOPE__OPERATION__CANCEL;
    if (!send_frame(queue, &envelope, (struct nv50cc_bytes){0}, false))
        handle_failure(queue);
}

static const struct nv50cc_result *
take_done(struct nv50cc_queue *queue)
{
    struct job *job = TAILQ_FIRST(&queue->done);
    if (!job)
        return NULL;
    TAILQ_REMOVE(&queue->done, job, link);
    struct result *result = job->result;
    if (result)
        result->public.context = job->context;
    free(job);
    return result ? &result->public : &result_out_of_memory.public;
}

const struct nv50cc_result *
nv50cc_queue_take(struct nv50cc_queue *queue)
{
    if (!find_result_at_hand(queue)) {
        notice_fork(queue);
        advance(queue);
    }
    return take_done(queue);
}

struct nv50cc_poll
nv50cc_queue_poll(const struct nv50cc_queue *queue)
{
    const struct uplink *uplink = &queue->uplink;
    struct nv50cc_poll wanted = {uplink->fd, POLLIN | (buffer_size(&uplink->output) ? POLLOUT : 0),
                                 -1};
    if (!TAILQ_EMPTY(&queue->done) || has_unread_answer(queue)) {
        wanted.timeout_ms = 0;
    } else if (is_outstanding(queue)) {
        int64_t wake_ms = queue->earliest_deadline_ms + 1;
        if (uplink->fd < 0)
            wake_ms = MIN(wake_ms, queue->retry_ms);
        int64_t left = wake_ms - now_ms();
        wanted.timeout_ms = MIN(MAX(left, 0), INT_MAX);
    }
    return wanted;
}

const struct nv50cc_result *
nv50cc_queue_wait(struct nv50cc_queue *queue)
{
    while (!find_result_at_hand(queue) && is_outstanding(queue)) {
        notice_fork(queue);
        struct nv50cc_poll wanted = nv50cc_queue_poll(queue);
        poll(&(struct pollfd){wanted.fd, wanted.events}, 1, wanted.timeout_ms);
        advance(queue);
    }
    return take_done(queue);
}
