#include "client/lib/job.h"

#include "api/limits.h"
#include "client/lib/block.h"
#include "proto/body.h"
#include "proto/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { USUAL_OVERHEAD_BYTES = 4 << 10 };

int64_t
now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void
apply_call(struct job *job, const struct nv50cc_call *given)
{
    struct nv50cc_call call = given ? *given : (struct nv50cc_call){0};
    Nv50cc__RequestEnvelope *envelope = &job->envelope;

    nv50cc__request_envelope__init(envelope);
    envelope->version = PROTOCOL_VERSION;
    envelope->has_priority = call.background;
    envelope->priority = NV50CC__REQUEST_ENVELOPE__PRIORITY__WARMING;
    envelope->has_cache_policy = call.no_cache;
    envelope->cache_policy = NV50CC__REQUEST_ENVELOPE__CACHE_POLICY__BYPASS;
    envelope->has_explain = envelope->explain = call.explain;
    job->deadline_ms = now_ms() + (call.deadline_ms ?: NV50CC_DEFAULT_DEADLINE_MS);
    job->context = call.context;
}

static void *
pack_job(struct arena *arena, void *request)
{
    struct job *job = ARENA_NEW(arena, struct job);
    job->body = body_pack_request(arena, request);
    return job;
}

static struct job *
job_too_large(const struct nv50cc_call *call)
{
    struct job *job = job_of_operation(NV50CC__REQUEST_ENVELOPE__OPERATION__COMPILE, NULL,
                                       (struct nv50cc_bytes){"", 0}, call);
    if (job)
        job->too_large = true;
    return job;
}

struct job *
job_of_request(const struct nv50cc_request *request, const struct nv50cc_call *call)
{
    uint64_t source_bytes = 0;
    for (size_t i = 0; i < request->shader_count; i++)
        source_bytes += request->shaders[i].source.size;
    if (source_bytes > LIMIT_REQUEST_BYTES)
        return job_too_large(call);

    struct job *job = block_build(source_bytes + USUAL_OVERHEAD_BYTES, 4 * LIMIT_REQUEST_BYTES,
                                  pack_job, (void *)request);
    if (!job && errno == ENOMEM)
        return NULL;
    if (!job || job->body.size > LIMIT_REQUEST_BYTES) {
        free(job);
        return job_too_large(call);
    }
    apply_call(job, call);
    return job;
}

struct job *
job_of_operation(Nv50cc__RequestEnvelope__Operation operation, const char *app,
                 struct nv50cc_bytes body, const struct nv50cc_call *call)
{
    struct job *job = malloc(sizeof *job + body.size);
    if (!job)
        return NULL;
    *job = (struct job){.body = {memcpy(job + 1, body.data, body.size), body.size}};
    apply_call(job, call);
    job->envelope.has_operation = true;
    job->envelope.operation = operation;
    job->envelope.app = (char *)app;
    return job;
}

void
job_record(const struct job *job, const char *path)
{
    uint8_t head[RECORDING_HEAD_BYTES];
    recording_write_head(head, job->body.size);
    struct iovec parts[] = {{head, sizeof head}, {(void *)job->body.data, job->body.size}};

    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600);
    if (fd < 0)
        return;
    /* A pipe could raise SIGPIPE. On a full disk, half a request would hide all that follow it. */
    struct stat before;
    if (fstat(fd, &before) == 0 && S_ISREG(before.st_mode)) {
        ssize_t written = writev(fd, parts, ARRAY_LENGTH(parts));
        if (written > 0 && (size_t)written < parts[0].iov_len + parts[1].iov_len)
            (void)!ftruncate(fd, lseek(fd, 0, SEEK_CUR) - written);
    }
    close(fd);
}
