#include "frontend/ir/walk.h"

void
ir_visit_expr(struct ir_expr *expr, ir_visitor *visit, void *state)
{
    if (!expr)
        return;
    for (uint32_t i = 0; i < expr->operand_count; i++)
        ir_visit_expr(expr->operands[i], visit, state);
    visit(state, expr);
}

void
ir_visit_statement(struct ir_statement *statement, ir_visitor *visit, void *state)
{
    ir_visit_expr(statement->value, visit, state);
    if (statement->kind == IR_ASSIGN)
        ir_visit_expr(statement->target, visit, state);
    if (statement->kind != IR_CALL)
        return;
    ir_visit_expr(statement->selector, visit, state);
    for (uint32_t i = 0; i < statement->callee->parameters.count; i++)
        ir_visit_expr(statement->arguments[i], visit, state);
    if (statement->result)
        visit(state, statement->result->reference);
}

void
ir_visit_block(const struct ir_block *block, ir_visitor *visit, void *state)
{
    for_each_statement (statement, block) {
        ir_visit_statement(statement, visit, state);
        for (unsigned i = 0; i < 2 && ir_inner_block(statement, i); i++)
            ir_visit_block(ir_inner_block(statement, i), visit, state);
    }
}

void
ir_visit_shader(const struct ir_shader *shader, ir_visitor *visit, void *state)
{
    ir_visit_block(&shader->prologue, visit, state);
    for (uint32_t i = 0; i < shader->functions.count; i++)
        ir_visit_block(&shader->functions.items[i]->body, visit, state);
}

bool
ir_exprs_equal(const struct ir_expr *a, const struct ir_expr *b)
{
    if (a == b || !a || !b)
        return a == b;
    if (a->op != b->op || a->type != b->type || a->swizzle != b->swizzle ||
        a->operand_count != b->operand_count)
        return false;
    if (a->op == IR_OP_VARIABLE)
        return a->variable == b->variable;
    if (ir_is_constant(a))
        return !memcmp(a->components, b->components, a->type->component_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < a->operand_count; i++)
        if (!ir_exprs_equal(a->operands[i], b->operands[i]))
            return false;
    return true;
}

struct ir_expr *
ir_rewrite_expr(struct ir_builder *builder, struct ir_expr *expr, ir_rule *rule, void *state)
{
    if (!expr)
        return NULL;
    struct ir_expr **operands = NULL; /* copied at the first change */
    for (uint32_t i = 0; i < expr->operand_count; i++) {
        struct ir_expr *operand = ir_rewrite_expr(builder, expr->operands[i], rule, state);
        if (operand == expr->operands[i])
            continue;
        if (!operands)
            operands =
                arena_copy(builder->arena, expr->operands, expr->operand_count * sizeof *operands);
        operands[i] = operand;
    }
    return rule(state, builder, operands ? ir_rebuild(builder, expr, operands) : expr);
}

static struct ir_expr *
rewrite_indices(struct ir_builder *builder, struct ir_expr *place, ir_rule *rule, void *state)
{
    if (place->op == IR_OP_VARIABLE)
        return place;
    struct ir_expr *operands[2] = {rewrite_indices(builder, place->operands[0], rule, state)};
    bool has_changed = operands[0] != place->operands[0];
    if (place->op == IR_OP_INDEX) {
        operands[1] = ir_rewrite_expr(builder, place->operands[1], rule, state);
        has_changed |= operands[1] != place->operands[1];
    }
    return has_changed ? ir_rebuild(builder, place, operands) : place;
}

void
ir_rewrite_statement(struct ir_builder *builder, struct ir_statement *statement, ir_rule *rule,
                     void *state)
{
    statement->value = ir_rewrite_expr(builder, statement->value, rule, state);
    if (statement->kind == IR_ASSIGN)
        statement->target = rewrite_indices(builder, statement->target, rule, state);
    if (statement->kind != IR_CALL)
        return;
    if (statement->selector)
        statement->selector = rewrite_indices(builder, statement->selector, rule, state);
    for (uint32_t i = 0; i < statement->callee->parameters.count; i++)
        if (statement->callee->parameters.items[i]->mode == IR_MODE_PARAMETER_IN)
            statement->arguments[i] =
                ir_rewrite_expr(builder, statement->arguments[i], rule, state);
}

void
ir_rewrite_block(struct ir_builder *builder, struct ir_block *block, ir_statement_rule *rule,
                 void *state)
{
    struct ir_block *outer = builder->block;
    struct location where = builder->where;
    struct ir_statement *statement = block->first;
    *block = (struct ir_block){0};
    for (struct ir_statement *next; statement; statement = next) {
        next = statement->next;
        builder->block = block;
        builder->where.line = statement->line;
        rule(state, builder, statement);
    }
    builder->block = outer;
    builder->where = where;
}

void
ir_rewrite_inner_blocks(struct ir_builder *builder, struct ir_statement *statement,
                        ir_statement_rule *rule, void *state)
{
    for (unsigned i = 0; i < 2 && ir_inner_block(statement, i); i++)
        ir_rewrite_block(builder, ir_inner_block(statement, i), rule, state);
}

void
ir_rewrite_shader(struct ir_builder *builder, ir_statement_rule *rule, void *state)
{
    for_each_item (function, &builder->shader->functions) {
        builder->function = *function;
        ir_rewrite_block(builder, &(*function)->body, rule, state);
    }
    builder->function = NULL;
    ir_rewrite_block(builder, &builder->shader->prologue, rule, state);
}
