/* GLSL source to the tree IR: preprocessor, parser, type checks and built-in functions. */
#ifndef FRONTEND_GLSL_GLSL_H
#define FRONTEND_GLSL_GLSL_H

#include "api/nv50cc.h"
#include "util/compilation.h"

struct ir_context;
struct ir_shader;

/* Compiles one of the request's shaders; the request supplies the strings for #include.
 * Diagnostics go to the compilation's log. A refusal unwinds, so the result is a valid shader. */
struct ir_shader *glsl_compile(struct ir_context *context, const struct nv50cc_request *request,
                               const struct nv50cc_shader *shader);

/* For glsl_zero_init: makes a merged stage, whose arrays have their sizes, start its globals and
 * outputs at zero. Locals are seen to as they are declared. */
void glsl_zero_globals(struct ir_context *context, struct ir_shader *shader);

#endif
