/* Turns an if that is too deep, and holds only assignments, into selects:
 *
 *     if (x > 0) { x = -1; y = 1; }    becomes    g = x > 0;  x = g ? -1 : x;  y = g ? 1 : y;
 *
 * Guards are passed down and ANDed, so each assignment is wrapped once however deep it lay. Both
 * arms now always run, so an index is replaced by 0 wherever its guard is false. */
#include "frontend/passes/tree_passes.h"

struct flattening {
    uint32_t depth; /* of the ifs around the statement */
    uint32_t deepest;
    bool has_changed;
};

/* Selecting more components than this, one by one, costs more than any branch. */
enum { LARGEST_SELECTED = 256 };

static bool
can_select_all(struct ir_statement *statement)
{
    if (statement->kind == IR_ASSIGN)
        return !statement->target->type->has_sampler &&
               statement->target->type->component_count <= LARGEST_SELECTED;
    for (unsigned i = 0; i < 2; i++)
        for_each_statement (inner, ir_inner_block(statement, i))
            if (!can_select_all(inner))
                return false;
    return true;
}

static struct ir_expr *
guard_index(void *guard, struct ir_builder *builder, struct ir_expr *expr)
{
    /* A choice of sampler must stay the same for every fragment. */
    if (expr->op != IR_OP_INDEX || ir_is_constant(expr->operands[1]) || expr->type->has_sampler)
        return expr;
    struct ir_expr *index = expr->operands[1];
    struct ir_expr *zero = ir_uniform_constant(builder, index->type, 0);
    return ir_index(builder, expr->operands[0],
                    ir_ternary(builder, IR_OP_CSEL, guard, index, zero));
}

static void
select_into(struct ir_builder *builder, struct ir_expr *guard, struct ir_expr *target,
            struct ir_expr *value)
{
    if (ir_is_scalar_or_vector(target->type)) {
        ir_assign(builder, target, ir_ternary(builder, IR_OP_CSEL, guard, value, target));
        return;
    }
    for (uint32_t i = 0; i < ir_part_count(target->type); i++)
        select_into(builder, guard, ir_part(builder, target, i), ir_part(builder, value, i));
}

static void
flatten_assignment(struct ir_builder *builder, struct ir_statement *assignment,
                   struct ir_expr *guard)
{
    struct ir_expr *value = ir_rewrite_expr(builder, assignment->value, guard_index, guard);
    struct ir_expr *target = ir_rewrite_expr(builder, assignment->target, guard_index, guard);
    target = ir_pin_indices(builder, target);
    if (assignment->write_mask)
        target = ir_masked_lanes(builder, target, assignment->write_mask);
    else
        value = ir_snapshot(builder, value); /* it may read what its first parts overwrite */
    select_into(builder, guard, target, value);
}

static struct ir_expr *
guard_within(struct ir_builder *builder, struct ir_expr *outer, struct ir_expr *condition)
{
    return outer ? ir_snapshot(builder, ir_binary(builder, IR_OP_LOGIC_AND, outer, condition))
                 : condition;
}

/* `outer` is NULL for the outermost if. */
static void
flatten_if(struct ir_builder *builder, struct ir_statement *branch, struct ir_expr *outer)
{
    struct ir_expr *condition = branch->condition;
    if (outer)
        condition = ir_rewrite_expr(builder, condition, guard_index, outer);
    condition = ir_snapshot(builder, condition);

    for (unsigned i = 0; i < 2; i++) {
        const struct ir_block *arm = ir_inner_block(branch, i);
        if (!arm->first)
            continue;
        struct ir_expr *guard = guard_within(
            builder, outer, i ? ir_unary(builder, IR_OP_LOGIC_NOT, condition) : condition);
        for_each_statement (statement, arm) {
            builder->where.line = statement->line;
            if (statement->kind == IR_IF)
                flatten_if(builder, statement, guard);
            else
                flatten_assignment(builder, statement, guard);
        }
    }
}

static void
lower_statement(void *state, struct ir_builder *builder, struct ir_statement *statement)
{
    struct flattening *flattening = state;
    bool is_if = statement->kind == IR_IF;
    if (is_if && flattening->depth >= flattening->deepest && ir_only_assigns(statement) &&
        can_select_all(statement)) {
        flatten_if(builder, statement, NULL);
        flattening->has_changed = true;
        return;
    }
    flattening->depth += is_if;
    ir_rewrite_inner_blocks(builder, statement, lower_statement, state);
    flattening->depth -= is_if;
    ir_append(builder->block, statement);
}

bool
ir_lower_if_to_cond_assign(struct ir_builder *builder)
{
    struct flattening flattening = {.deepest = ir_deepest_if(builder)};
    ir_rewrite_shader(builder, lower_statement, &flattening);
    return flattening.has_changed;
}
