/* A worker process, whose channel is its standard input and output. It first sends a frame whose id
 * is its process id: DONE once it is confined, or FAILED with the cause. Then it answers each
 * frame, whose body is a compile request, in turn. */
#ifndef DAEMON_WORKER_WORKER_H
#define DAEMON_WORKER_WORKER_H

#include "api/nv50cc.h"
#include "proto/frame.h"
#include "util/arena.h"

struct answer {
    Nv50cc__ReplyEnvelope__Outcome outcome;
    const char *message; /* unless DONE */
    struct nv50cc_bytes body;
};

/* From a request's bytes to its reply's, which lie in the arena. */
struct answer worker_answer(struct arena *arena, struct nv50cc_bytes body);

_Noreturn void worker_main(void);

#endif
