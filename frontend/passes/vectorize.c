/* Joins neighbouring assignments that compute different lanes of one vector in the same way:
 *
 *     r.x = a.y * k;  r.y = a.z * k;    becomes    r.xy = a.yz * k;
 *
 * Each statement is only ever compared with the one before it in its block, so nothing is joined
 * across an if, an else or a loop's edge. */
#include "frontend/ir/typing.h"
#include "frontend/passes/tree_passes.h"

/* `joined` has `width` lanes, or is a scalar that stands for them all; `lane` is a scalar. */
static bool
is_alike(const struct ir_expr *joined, const struct ir_expr *lane)
{
    if (ir_exprs_equal(joined, lane))
        return true;
    if (joined->type->base != lane->type->base)
        return false;
    if (ir_is_constant(joined) && ir_is_constant(lane))
        return true;
    if (lane->op == IR_OP_SWIZZLE)
        return ir_exprs_equal(joined->op == IR_OP_SWIZZLE ? joined->operands[0] : joined,
                              lane->operands[0]);
    if (joined->op != lane->op || !ir_op_is_lanewise(lane->op))
        return false;
    for (uint32_t i = 0; i < lane->operand_count; i++)
        if (!is_alike(joined->operands[i], lane->operands[i]))
            return false;
    return true;
}

/* Where the new lane goes among those already joined. */
struct place {
    unsigned width;
    unsigned position;
};

/* Which of the old lanes becomes lane `i`. */
static unsigned
old_lane(const struct ir_expr *joined, struct place place, unsigned i)
{
    return joined->type->rows == 1 ? 0 : i - (i > place.position);
}

static struct ir_expr *
join_constants(struct ir_builder *builder, const struct ir_expr *joined, const struct ir_expr *lane,
               struct place place)
{
    uint32_t *components;
    struct ir_expr *constant =
        ir_blank_constant(builder, ir_vector_type(lane->type->base, place.width + 1), &components);
    for (unsigned i = 0; i <= place.width; i++)
        components[i] = i == place.position ? lane->components[0]
                                            : joined->components[old_lane(joined, place, i)];
    return constant;
}

static struct ir_expr *
join_swizzles(struct ir_builder *builder, const struct ir_expr *joined, const struct ir_expr *lane,
              struct place place)
{
    unsigned old = joined->op == IR_OP_SWIZZLE ? joined->swizzle : IR_SWIZZLE(0, 1, 2, 3);
    unsigned swizzle = 0;
    for (unsigned i = 0; i <= place.width; i++)
        swizzle |=
            (i == place.position ? lane->swizzle : ir_swizzle_lane(old, old_lane(joined, place, i)))
            << 2 * i;
    return ir_swizzle(builder, lane->operands[0], swizzle, place.width + 1);
}

static struct ir_expr *
join(struct ir_builder *builder, struct ir_expr *joined, const struct ir_expr *lane,
     struct place place)
{
    if (ir_exprs_equal(joined, lane))
        return joined;
    if (ir_is_constant(lane))
        return join_constants(builder, joined, lane, place);
    if (lane->op == IR_OP_SWIZZLE)
        return join_swizzles(builder, joined, lane, place);
    struct ir_expr *operands[3];
    for (uint32_t i = 0; i < lane->operand_count; i++)
        operands[i] = join(builder, joined->operands[i], lane->operands[i], place);
    return ir_operation(builder, lane->op, operands);
}

/* Whether the expression may read a lane that `earlier` wrote. */
static bool
depends_on(const struct ir_expr *expr, const struct ir_statement *earlier)
{
    if (expr->op == IR_OP_SWIZZLE && ir_exprs_equal(expr->operands[0], earlier->target)) {
        for (unsigned i = 0; i < expr->type->rows; i++)
            if (earlier->write_mask >> ir_swizzle_lane(expr->swizzle, i) & 1)
                return true;
        return false;
    }
    if (expr->op == IR_OP_VARIABLE)
        return expr->variable == ir_root_variable(earlier->target);
    for (uint32_t i = 0; i < expr->operand_count; i++)
        if (expr->operands[i] && depends_on(expr->operands[i], earlier))
            return true;
    return false;
}

/* An index that changes between the two would make their targets differ. */
static bool
has_fixed_indices(const struct ir_expr *target)
{
    for (; target->op != IR_OP_VARIABLE; target = target->operands[0])
        if (target->op == IR_OP_INDEX && !ir_is_constant(target->operands[1]))
            return false;
    return true;
}

/* The scalar under a splat, which joins as that scalar would. */
static struct ir_expr *
without_splat(struct ir_expr *value)
{
    return value->op == IR_OP_SWIZZLE && value->operands[0]->type->rows == 1 ? value->operands[0]
                                                                             : value;
}

static bool
can_join(const struct ir_statement *earlier, const struct ir_statement *next)
{
    return earlier && earlier->kind == IR_ASSIGN && next->kind == IR_ASSIGN &&
           ir_mask_lane_count(next->write_mask) == 1 && !(earlier->write_mask & next->write_mask) &&
           earlier->is_exact == next->is_exact && ir_exprs_equal(earlier->target, next->target) &&
           has_fixed_indices(next->target) &&
           is_alike(without_splat(earlier->value), next->value) &&
           !depends_on(next->value, earlier);
}

static void
vectorize_statement(void *has_changed, struct ir_builder *builder, struct ir_statement *statement)
{
    struct ir_statement *earlier = builder->block->last;
    ir_rewrite_inner_blocks(builder, statement, vectorize_statement, has_changed);
    /* Near the limit of depth, rebuilding could add a statement after `earlier`. */
    if (!can_join(earlier, statement) || statement->value->depth >= IR_DEEPEST - 1) {
        ir_append(builder->block, statement);
        return;
    }
    struct place place = {ir_mask_lane_count(earlier->write_mask),
                          ir_mask_lane_count(earlier->write_mask & (statement->write_mask - 1))};
    struct ir_expr *value = join(builder, without_splat(earlier->value), statement->value, place);
    earlier->value = ir_splat(builder, value, place.width + 1);
    earlier->write_mask |= statement->write_mask;
    *(bool *)has_changed = true;
}

bool
ir_vectorize(struct ir_builder *builder)
{
    bool has_changed = false;
    ir_rewrite_shader(builder, vectorize_statement, &has_changed);
    return has_changed;
}
