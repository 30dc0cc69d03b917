/* Checks a tree against what ir.h promises. */
#include "frontend/ir/text.h"
#include "frontend/ir/typing.h"
#include "frontend/ir/walk.h"

struct validator {
    struct compilation *compilation;
    const struct ir_function *function;
    /* By variable id: the shader for a global; the body that first used a local. */
    const void **owners;
    const struct ir_shader *shader;
    const struct ir_block *body;
    uint32_t line;
    bool may_break;
    bool may_continue;
};

static void
require(const struct validator *validator, bool holds, const char *rule)
{
    if (!holds)
        report_fatal(validator->compilation, (struct location){.line = validator->line},
                     "invalid IR: %s", rule);
}

static void
check_variable(struct validator *validator, const struct ir_expr *use)
{
    const struct ir_variable *variable = use->variable;
    const void **owner = &validator->owners[variable->id];
    if (variable->mode == IR_MODE_LOCAL && !*owner)
        *owner = validator->body;
    require(validator, *owner == validator->body || *owner == validator->shader,
            "a variable must belong to the shader, or to the one function that uses it");
    require(validator, ir_types_match(use->type, variable->type),
            "a use must have its variable's type");
}

static bool
swizzle_fits(const struct ir_expr *expr)
{
    const struct ir_type *vector = expr->operands[0]->type;
    bool fits = ir_is_scalar_or_vector(vector) && ir_is_scalar_or_vector(expr->type) &&
                vector->base == expr->type->base;
    for (unsigned i = 0; fits && i < expr->type->rows; i++)
        fits = ir_swizzle_lane(expr->swizzle, i) < vector->rows;
    return fits;
}

static bool
operands_fit(const struct ir_expr *expr)
{
    struct ir_expr *const *operands = expr->operands;
    switch (expr->op) {
    case IR_OP_CONSTANT:
    case IR_OP_VARIABLE:
        return !expr->operand_count;
    case IR_OP_INDEX:
        return ir_index_fits(operands[0]->type, operands[1]->type) &&
               ir_types_match(expr->type, operands[0]->type->element);
    case IR_OP_FIELD:
        return ir_is_record(operands[0]->type) && expr->field < operands[0]->type->length &&
               ir_types_match(expr->type, operands[0]->type->fields[expr->field].type);
    case IR_OP_SWIZZLE:
        return swizzle_fits(expr);
    case IR_OP_CONSTRUCT:
        return ir_parts_fit(expr->type, operands, expr->operand_count);
    case IR_OP_TEX ... IR_OP_TEXTURE_SAMPLES:
        return !ir_texture_misfit(expr->op, expr->type, operands);
    default:
        return expr->op < IR_OP_FIRST_EXPANDED &&
               expr->operand_count == ir_operators[expr->op].operand_count &&
               ir_operands_fit(expr->op, operands) &&
               ir_operation_type(expr->op, operands) == expr->type;
    }
}

static void
check_expr(void *state, struct ir_expr *expr)
{
    struct validator *validator = state;
    if (!operands_fit(expr))
        require(validator, false,
                arena_printf(validator->compilation->arena, "the operands of `%s' do not give a %s",
                             ir_op_name(expr->op), expr->type->name));
    if (expr->op == IR_OP_VARIABLE)
        check_variable(validator, expr);
    for (uint32_t i = 0;
         ir_is_constant(expr) && expr->type->base == IR_BOOL && i < expr->type->rows; i++)
        require(validator, !expr->components[i] || expr->components[i] == IR_TRUE,
                "a bool must be all zeros or all ones");
}

static void
check_target(const struct validator *validator, const struct ir_expr *target)
{
    const struct ir_variable *root = ir_root_variable(target);
    require(validator,
            root && root->mode != IR_MODE_UNIFORM && root->mode != IR_MODE_INPUT &&
                root->mode != IR_MODE_SYSTEM_VALUE,
            "a target must be a variable that can be written");
    require(validator, !target->operand_count || !ir_is_scalar_or_vector(target->operands[0]->type),
            "lanes must be chosen by the write mask");
}

static void
check_call(const struct validator *validator, const struct ir_statement *call)
{
    const struct ir_function *callee = call->callee;
    for (uint32_t i = 0; i < callee->parameters.count; i++) {
        const struct ir_variable *parameter = callee->parameters.items[i];
        require(validator, ir_types_match(parameter->type, call->arguments[i]->type),
                "an argument must have its parameter's type");
        if (parameter->mode != IR_MODE_PARAMETER_IN) {
            require(validator, call->arguments[i]->op == IR_OP_VARIABLE,
                    "an out argument must be a whole variable");
            check_target(validator, call->arguments[i]);
        }
    }
    require(validator, !call->result || ir_types_match(call->result->type, callee->return_type),
            "a call's result must have the function's type");
}

static void
check_statement(struct validator *validator, struct ir_statement *statement)
{
    const struct ir_type *value = statement->value ? statement->value->type : &ir_void_type;
    switch (statement->kind) {
    case IR_ASSIGN:
        check_target(validator, statement->target);
        require(validator,
                ir_assignment_fits(statement->target->type, statement->write_mask, value),
                "a value must fit its target and write mask");
        break;
    case IR_IF:
    case IR_DISCARD:
        require(validator,
                value == ir_scalar_type(IR_BOOL) ||
                    (statement->kind == IR_DISCARD && !statement->value),
                "a condition must be a bool");
        break;
    case IR_BREAK:
    case IR_CONTINUE:
        require(validator,
                statement->kind == IR_BREAK ? validator->may_break : validator->may_continue,
                "a break must be in a loop, and a continue in a loop's body");
        break;
    case IR_RETURN:
        require(validator,
                validator->function && ir_types_match(value, validator->function->return_type),
                "a return must give its function's type");
        break;
    case IR_CALL:
        check_call(validator, statement);
        break;
    default:
        break;
    }
}

static void
check_block(struct validator validator, const struct ir_block *block)
{
    for_each_statement (statement, block) {
        validator.line = statement->line;
        require(&validator, statement->next || statement == block->last,
                "a block must know its last statement");
        ir_visit_statement(statement, check_expr, &validator);
        check_statement(&validator, statement);

        struct validator inner = validator;
        for (unsigned i = 0; i < 2 && ir_inner_block(statement, i); i++) {
            if (statement->kind == IR_LOOP) {
                inner.may_break = true;
                inner.may_continue = i == 0;
            }
            check_block(inner, ir_inner_block(statement, i));
        }
    }
}

void
ir_validate(struct ir_context *context, const struct ir_shader *shader)
{
    struct validator validator = {
        .compilation = context->compilation,
        .owners = ARENA_ARRAY(context->arena, const void *, context->variable_count),
        .shader = shader,
        .body = &shader->prologue,
    };
    for (uint32_t i = 0; i < shader->variables.count; i++) {
        const struct ir_variable *variable = shader->variables.items[i];
        const char *misfit = ir_variable_misfit(shader->stage, variable);
        if (misfit)
            require(&validator, false,
                    arena_printf(context->arena, "`%s' %s", variable->name, misfit));
        validator.owners[variable->id] = shader;
    }
    check_block(validator, validator.body);

    for (uint32_t i = 0; i < shader->functions.count; i++) {
        struct ir_function *function = shader->functions.items[i];
        validator.function = function;
        validator.body = &function->body;
        for_each_item (parameter, &function->parameters)
            validator.owners[(*parameter)->id] = validator.body;
        check_block(validator, validator.body);
    }
}
