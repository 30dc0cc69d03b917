#include "daemon/worker/pipeline.h"

void
pipeline_compile(struct arena *arena, const struct nv50cc_request *request,
                 struct nv50cc_reply *reply)
{
    (void)arena;
    (void)request;
    *reply = (struct nv50cc_reply){.log = "error: this build has no compiler\n", .listing = ""};
}
