/* A request, packed, and kept until its result is taken so that it can be sent again. */
#ifndef CLIENT_LIB_JOB_H
#define CLIENT_LIB_JOB_H

#include "client/lib/result.h"

#include <sys/queue.h>

struct job {
    TAILQ_ENTRY(job) link;
    Nv50cc__RequestEnvelope envelope; /* its id is the ticket */
    struct nv50cc_bytes body;
    bool too_large; /* and so without a body */
    int64_t deadline_ms;
    void *context;
    struct result *result;
};

/* Each is one block for free(), or NULL when out of memory. `call` may be NULL. */
struct job *job_of_request(const struct nv50cc_request *request, const struct nv50cc_call *call);

/* For the tools: any operation. `app` may be NULL, and must outlive the job. */
struct job *job_of_operation(Nv50cc__RequestEnvelope__Operation operation, const char *app,
                             struct nv50cc_bytes body, const struct nv50cc_call *call);

/* Appends the request to a recording, in one write, so that processes may share the file. */
void job_record(const struct job *job, const char *path);

/* Milliseconds on the clock of the deadlines. */
int64_t now_ms(void);

#endif
