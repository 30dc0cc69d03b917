/* The linker: from compiled shaders to one TGSI program a stage. See docs/linking.md. */
#ifndef FRONTEND_LINK_LINK_H
#define FRONTEND_LINK_LINK_H

#include "frontend/frontend.h"
#include "frontend/ir/text.h"

/* Fills `program` and the reply's interface, or only prints the IR if the request asks for that.
 * Unwinds if the shaders do not link. */
void link_shaders(struct ir_context *context, const struct nv50cc_request *request,
                  const struct ir_shader_list *list, struct nv50cc_reply *reply,
                  struct linked_program *program);

const char *link_stage_name(enum nv50cc_stage stage);

#endif
