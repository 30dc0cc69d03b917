/* The state tracker: from GLSL or IR to one TGSI program a stage, and the program's interface. */
#ifndef FRONTEND_FRONTEND_H
#define FRONTEND_FRONTEND_H

#include "api/nv50cc.h"
#include "util/compilation.h"

struct linked_program {
    struct tgsi_program *stages[NV50CC_STAGE_COUNT]; /* optimised; NULL for an absent stage */
    struct nv50cc_variant variant; /* the request's, with the stream output that the linker chose */
};

/* Fills the reply's `shaders` and interface, and unwinds if the program is refused. It leaves
 * `program` without stages when the request only checks shaders or lists their IR. */
void frontend_link(struct compilation *compilation, const struct nv50cc_request *request,
                   struct nv50cc_reply *reply, struct linked_program *program);

#endif
