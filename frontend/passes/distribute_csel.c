/* Folds an operation with a constant into a choice between two constants:
 *
 *     10 - (c ? 1 : 2)    becomes    c ? 9 : 8
 *
 * It builds a new choice and leaves the old one alone. A choice that has other users is behind a
 * variable, and so is never touched: there the rewrite would not pay. */
#include "frontend/passes/tree_passes.h"

static bool
is_choice_of_constants(const struct ir_expr *expr)
{
    return expr->op == IR_OP_CSEL && ir_is_constant(expr->operands[1]) &&
           ir_is_constant(expr->operands[2]);
}

static struct ir_expr *
fold_arm(struct ir_builder *builder, const struct ir_expr *operation, unsigned position,
         unsigned arm)
{
    const struct ir_expr *choice = operation->operands[position];
    struct ir_expr *operands[2] = {operation->operands[0], operation->operands[1]};
    operands[position] = ir_splat(builder, choice->operands[arm], choice->type->rows);
    return ir_operation(builder, operation->op, operands);
}

static struct ir_expr *
distribute(void *has_changed, struct ir_builder *builder, struct ir_expr *expr)
{
    if (expr->operand_count != 2 || expr->op < IR_OP_FIRST_OPERATOR ||
        !ir_is_scalar_or_vector(expr->type))
        return expr;
    unsigned position = ir_is_constant(expr->operands[0]);
    const struct ir_expr *choice = expr->operands[position];
    if (!is_choice_of_constants(choice) || !ir_is_constant(expr->operands[!position]))
        return expr;
    /* With a condition for each lane, an operation across lanes has more than two results. */
    struct ir_expr *condition = choice->operands[0];
    if (condition->type->rows > 1 && !ir_op_is_lanewise(expr->op))
        return expr;

    *(bool *)has_changed = true;
    return ir_ternary(builder, IR_OP_CSEL, condition, fold_arm(builder, expr, position, 1),
                      fold_arm(builder, expr, position, 2));
}

/* The chip's arithmetic is not the compiler's to the last bit, so exact statements stay. */
static void
distribute_in(void *state, struct ir_builder *builder, struct ir_statement *statement)
{
    if (!statement->is_exact)
        ir_rewrite_statement(builder, statement, distribute, state);
    ir_rewrite_inner_blocks(builder, statement, distribute_in, state);
    ir_append(builder->block, statement);
}

bool
ir_distribute_csel(struct ir_builder *builder)
{
    bool has_changed = false;
    ir_rewrite_shader(builder, distribute_in, &has_changed);
    return has_changed;
}
