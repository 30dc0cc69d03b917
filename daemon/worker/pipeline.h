#ifndef DAEMON_WORKER_PIPELINE_H
#define DAEMON_WORKER_PIPELINE_H

#include "api/nv50cc.h"
#include "util/arena.h"

/* The whole compiler. It always fills the reply, which points into the arena and the request.
 * After exhaustion it gives back what it took, so that there is room to pack the refusal. */
void pipeline_compile(struct arena *arena, const struct nv50cc_request *request,
                      struct nv50cc_reply *reply);

#endif
