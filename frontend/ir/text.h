/* The IR as text: Mesa's printed forms, and our own, which loses nothing. See docs/ir.md. */
#ifndef FRONTEND_IR_TEXT_H
#define FRONTEND_IR_TEXT_H

#include "frontend/ir/ir.h"

struct ir_shader_list {
    VECTOR(struct ir_shader *) shaders;
};

/* Appends the shaders that the text holds: one, or with NV50CC_STAGE_FROM_TEXT any number. They
 * are valid, and ready to link as if compiled from GLSL. What had to be assumed is logged as a
 * warning. Unwinds if the text is refused. */
void ir_read(struct ir_context *context, const struct nv50cc_shader *source,
             struct ir_shader_list *list);

/* Appends the shader to `text`. Texts of several shaders, one after another, read back as one
 * program. A call is printed by its callee's name and types, so print each shader as compiled, or
 * a merged stage whose `functions` hold every definition. */
void ir_print(struct ir_context *context, const struct ir_shader *shader, struct text *text);

/* Unwinds, with an error that names the line and the rule, unless the shader is as ir.h says. */
void ir_validate(struct ir_context *context, const struct ir_shader *shader);

#endif
