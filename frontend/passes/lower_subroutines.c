/* A call through a subroutine uniform becomes a test for each function of the uniform's type:
 *
 *     if (index == 0) red();  if (index == 2) blue();
 */
#include "frontend/passes/tree_passes.h"

static bool
is_index_taken(struct ir_shader *shader, int32_t index)
{
    for_each_item (function, &shader->functions)
        if ((*function)->subroutine_index == index)
            return true;
    return false;
}

static bool
is_subroutine(const struct ir_function *function)
{
    return function->implements.count && function->definition == function;
}

/* The linker has held their number to GL's limit. */
static void
number_subroutines(struct ir_shader *shader)
{
    int32_t next = 0;
    for_each_item (function, &shader->functions) {
        if (!is_subroutine(*function) || (*function)->subroutine_index >= 0)
            continue;
        while (is_index_taken(shader, next))
            next++;
        (*function)->subroutine_index = next++;
    }
}

static bool
suits(struct ir_function *function, const struct ir_type *type)
{
    for_each_item (implemented, &function->implements)
        if (ir_types_match(*implemented, type))
            return is_subroutine(function);
    return false;
}

static void
lower_statement(void *unused, struct ir_builder *builder, struct ir_statement *statement)
{
    ir_rewrite_inner_blocks(builder, statement, lower_statement, unused);
    if (statement->kind != IR_CALL || !statement->selector) {
        ir_append(builder->block, statement);
        return;
    }

    struct ir_block *block = builder->block;
    struct ir_expr *index =
        ir_snapshot(builder, ir_unary(builder, IR_OP_SUBROUTINE_TO_INT, statement->selector));
    for_each_item (function, &builder->shader->functions) {
        if (!suits(*function, statement->selector->type))
            continue;
        struct ir_expr *is_chosen =
            ir_binary(builder, IR_OP_EQUAL, index, ir_int(builder, (*function)->subroutine_index));
        builder->block = &ir_if(builder, is_chosen)->then_block;
        ir_call_into(builder, *function, statement->arguments, NULL, statement->result);
        builder->block = block;
    }
}

bool
ir_lower_subroutines(struct ir_builder *builder)
{
    number_subroutines(builder->shader);
    if (!(builder->shader->constructs & IR_HAS_SUBROUTINE_CALL))
        return false;
    ir_rewrite_shader(builder, lower_statement, NULL);
    builder->shader->constructs &= ~IR_HAS_SUBROUTINE_CALL;
    return true;
}
