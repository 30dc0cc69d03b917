#include "daemon/worker/worker.h"

#include "api/limits.h"
#include "daemon/support/clock.h"
#include "daemon/worker/pipeline.h"
#include "daemon/worker/sandbox.h"
#include "proto/body.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

/* A job that may have touched more than WARM_BYTES cannot be quicker than this. */
#define LARGE_JOB_TIME MILLISECOND
#define TRIM_DELAY (500 * MILLISECOND)

enum { WARM_BYTES = 2 << 20 }; /* of each arena, kept between jobs */

struct worker {
    struct arena input;
    struct arena memory;
};

static struct answer
compile_body(struct arena *arena, struct nv50cc_bytes body)
{
    jmp_buf *exhausted = arena->exhausted;
    struct nv50cc_request request;
    struct nv50cc_reply reply;
    if (!body_unpack_request(arena, body, &request))
        return (struct answer){NV50CC__REPLY_ENVELOPE__OUTCOME__BAD_REQUEST,
                               "the body is not a well-formed compile request"};
    pipeline_compile(arena, &request, &reply);
    arena->exhausted = exhausted;

    struct nv50cc_bytes packed = body_pack_reply(arena, &reply);
    if (packed.size > FRAME_REPLY_LIMIT)
        return (struct answer){NV50CC__REPLY_ENVELOPE__OUTCOME__TOO_LARGE,
                               "the reply is over the limit of 64 MiB"};
    return (struct answer){.body = packed};
}

struct answer
worker_answer(struct arena *arena, struct nv50cc_bytes body)
{
    jmp_buf exhausted;
    arena_reset(arena);
    arena->exhausted = &exhausted;
    struct answer answer;
    if (setjmp(exhausted))
        answer = (struct answer){NV50CC__REPLY_ENVELOPE__OUTCOME__TOO_LARGE,
                                 "the request needs more than the memory limit of 512 MiB"};
    else
        answer = compile_body(arena, body);
    arena->exhausted = NULL;
    return answer;
}

static void
send_answer(uint64_t id, struct answer answer)
{
    Nv50cc__ReplyEnvelope envelope = NV50CC__REPLY_ENVELOPE__INIT;
    envelope.version = PROTOCOL_VERSION;
    envelope.id = id;
    envelope.has_outcome = true;
    envelope.outcome = answer.outcome;
    envelope.message = (char *)answer.message;

    uint8_t head[FRAME_HEAD_LIMIT];
    struct iovec parts[] = {
        {head, frame_write_head(head, &envelope.base, answer.body.size)},
        {(char *)(answer.body.size ? answer.body.data : ""), answer.body.size},
    };
    /* Only a signal can cut a write short. */
    while (parts[0].iov_len + parts[1].iov_len > 0) {
        ssize_t written = TEMP_FAILURE_RETRY(writev(STDOUT_FILENO, parts, ARRAY_LENGTH(parts)));
        if (written < 0)
            _exit(0);
        for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
            size_t done = MIN((size_t)written, parts[i].iov_len);
            parts[i] = (struct iovec){(char *)parts[i].iov_base + done, parts[i].iov_len - done};
            written -= done;
        }
    }
}

static void
advise_cold_part(const struct arena *arena, int advice)
{
    madvise(arena->start + WARM_BYTES, arena->end - arena->start - WARM_BYTES, advice);
}

static volatile sig_atomic_t trim_is_due;

static void
on_alarm(int number)
{
    (void)number;
    trim_is_due = true;
}

/* The pages of a large job are kept for a moment, since large jobs come in runs. The alarm repeats,
 * in case it comes just before a read. With a delay of 0 there is none. */
static void
plan_trim(uint64_t delay)
{
    setitimer(ITIMER_REAL, &(struct itimerval){*INTERVAL(delay), *INTERVAL(delay)}, NULL);
    trim_is_due = false;
}

static void
trim(struct worker *worker)
{
    advise_cold_part(&worker->input, MADV_DONTNEED);
    advise_cold_part(&worker->memory, MADV_DONTNEED);
    plan_trim(0);
}

/* The daemon sends one request at a time, so nothing follows the frame. */
static struct nv50cc_bytes
read_request(struct worker *worker)
{
    uint8_t *bytes = (uint8_t *)worker->input.start;
    size_t room = worker->input.end - worker->input.start;
    size_t available = 0;
    struct frame frame;
    while (frame_parse(bytes, available, LIMIT_REQUEST_BYTES, &frame) != FRAME_COMPLETE) {
        if (trim_is_due && available == 0)
            trim(worker);
        ssize_t count = read(STDIN_FILENO, bytes + available, room - available);
        if (count > 0)
            available += count;
        else if (count == 0 || errno != EINTR)
            _exit(0);
    }
    return (struct nv50cc_bytes){(const char *)frame.body, frame.body_size};
}

static _Noreturn void
give_up(const char *step)
{
    char message[256];
    snprintf(message, sizeof message, "a worker cannot %s: %s", step, strerror(errno));
    send_answer(getpid(), (struct answer){NV50CC__REPLY_ENVELOPE__OUTCOME__FAILED, message});
    _exit(1);
}

void
worker_main(void)
{
    struct worker worker = {0};
    if (!arena_create(&worker.input, FRAME_HEAD_LIMIT + LIMIT_REQUEST_BYTES) ||
        !arena_create(&worker.memory, LIMIT_COMPILE_BYTES))
        give_up("reserve its memory");
    advise_cold_part(&worker.memory, MADV_HUGEPAGE); /* page faults dominate a large job */
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    if (!sandbox_enter())
        give_up("confine itself");
    send_answer(getpid(), (struct answer){0});

    for (;;) {
        struct nv50cc_bytes request = read_request(&worker);
        uint64_t start = clock_now();
        struct answer answer = worker_answer(&worker.memory, request);
        uint64_t end = clock_now();
        send_answer(0, answer);
        if (end - start > LARGE_JOB_TIME || request.size > WARM_BYTES)
            plan_trim(TRIM_DELAY);
    }
}
