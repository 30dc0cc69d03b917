/* Keeps a discarded fragment running until main ends, so that its neighbours' derivatives stay
 * right. It must then leave every loop, whose end may depend on its never getting there:
 *
 *     loop { discard c; ... }    becomes    loop { gone = gone || c; ...; if (gone) break; }
 *                                           discard gone;
 */
#include "frontend/passes/tree_passes.h"

/* The step runs both at the end of the body and after a continue. */
static void
leave_loop_once_gone(struct ir_builder *builder, struct ir_statement *loop, struct ir_expr *gone)
{
    struct ir_block *outer = builder->block;
    struct ir_block step = {0};
    builder->block = &step;
    builder->block = &ir_if(builder, gone)->then_block;
    ir_emit(builder, IR_BREAK, NULL);
    ir_splice(&step, &loop->step);
    loop->step = step;
    builder->block = outer;
}

static void
lower_statement(void *state, struct ir_builder *builder, struct ir_statement *statement)
{
    struct ir_expr *gone = state;
    ir_rewrite_inner_blocks(builder, statement, lower_statement, state);
    if (statement->kind == IR_DISCARD) {
        ir_assign(builder, gone,
                  statement->condition
                      ? ir_binary(builder, IR_OP_LOGIC_OR, gone, statement->condition)
                      : ir_bool(builder, true));
        return;
    }
    if (statement->kind == IR_LOOP)
        leave_loop_once_gone(builder, statement, gone);
    if (statement->kind == IR_RETURN && builder->function == builder->shader->main)
        ir_emit(builder, IR_DISCARD, gone);
    ir_append(builder->block, statement);
}

bool
ir_lower_discard_flow(struct ir_builder *builder)
{
    struct ir_shader *shader = builder->shader;
    struct ir_variable *flag =
        ir_new_variable(builder, "discarded", ir_scalar_type(IR_BOOL), IR_MODE_GLOBAL);
    ir_name_privately(builder->context, flag);
    ir_rewrite_shader(builder, lower_statement, ir_use(flag));

    struct ir_block prologue = {0};
    builder->block = &prologue;
    ir_assign(builder, ir_use(flag), ir_bool(builder, false));
    ir_splice(&prologue, &shader->prologue);
    shader->prologue = prologue;

    builder->block = &shader->main->body;
    ir_emit(builder, IR_DISCARD, ir_use(flag));
    builder->block = &shader->prologue;
    return true;
}
