/* Passes on the tree IR. */
#ifndef FRONTEND_PASSES_PASSES_H
#define FRONTEND_PASSES_PASSES_H

#include "frontend/ir/ir.h"

/* Runs the passes that the stage's constructs and the request's settings call for; for most
 * shaders, none. `stage` is merged: its `functions` hold every definition, `constructs` covers
 * them all, and nothing recurses. It adds variables, but removes none. */
void ir_run_passes(struct ir_context *context, struct ir_shader *stage);

#endif
