/* Repacks gl_TessLevelOuter[4] as a vec4 and gl_TessLevelInner[2] as a vec2. */
#include "frontend/ir/builtin_variables.h"
#include "frontend/passes/tree_passes.h"

struct repacking {
    struct ir_variable *array;
    struct ir_expr *vector;
    struct ir_expr *unpacked; /* the array, made from the vector's lanes */
};

static struct ir_expr *
convert(struct ir_builder *builder, struct ir_expr *value, const struct ir_type *type)
{
    struct ir_expr *parts[4];
    value = ir_reusable(builder, value);
    for (uint32_t i = 0; i < type->component_count; i++)
        parts[i] = ir_element(builder, value, i);
    return ir_construct(builder, type, parts, type->component_count);
}

static struct ir_expr *
repack_read(void *state, struct ir_builder *builder, struct ir_expr *expr)
{
    const struct repacking *repacking = state;
    if (expr->op == IR_OP_VARIABLE && expr->variable == repacking->array)
        return repacking->unpacked;
    if (expr->op == IR_OP_INDEX && expr->operands[0] == repacking->unpacked)
        return ir_index(builder, repacking->vector, expr->operands[1]);
    return expr;
}

/* As an out argument, the array is replaced by a copy. */
static void
repack_call(const struct repacking *repacking, struct ir_builder *builder,
            struct ir_statement *call)
{
    struct ir_expr *copy = NULL;
    for (uint32_t i = 0; i < call->callee->parameters.count; i++) {
        if (ir_root_variable(call->arguments[i]) != repacking->array)
            continue;
        copy = copy ? copy : ir_snapshot(builder, repacking->unpacked);
        call->arguments[i] = copy;
    }
    ir_append(builder->block, call);
    if (copy)
        ir_assign(builder, repacking->vector, convert(builder, copy, repacking->vector->type));
}

static void
repack_statement(void *state, struct ir_builder *builder, struct ir_statement *statement)
{
    const struct repacking *repacking = state;
    struct ir_expr *vector = repacking->vector;
    ir_rewrite_inner_blocks(builder, statement, repack_statement, state);
    ir_rewrite_statement(builder, statement, repack_read, state);

    if (statement->kind == IR_CALL)
        repack_call(repacking, builder, statement);
    else if (statement->kind != IR_ASSIGN ||
             ir_root_variable(statement->target) != repacking->array)
        ir_append(builder->block, statement);
    else if (statement->target->op == IR_OP_VARIABLE)
        ir_assign(builder, vector, convert(builder, statement->value, vector->type));
    else
        ir_assign(builder, ir_index(builder, vector, statement->target->operands[1]),
                  statement->value);
}

/* Gives the variable that takes the array's place. */
static struct ir_variable *
repack(struct ir_builder *builder, struct ir_variable *array)
{
    struct ir_variable *packed = ir_new_temporary(
        builder, ir_vector_type(IR_FLOAT, ir_builtins[array->builtin].array_length));
    packed->name =
        ir_intern_string(builder->context, arena_printf(builder->arena, "%sMESA", array->name));
    packed->mode = array->mode;
    packed->is_read_only = array->is_read_only;
    packed->qualifiers = array->qualifiers;
    packed->qualifiers.patch = true;

    struct repacking repacking = {array, ir_use(packed)};
    repacking.unpacked = convert(builder, repacking.vector, array->type);
    ir_rewrite_shader(builder, repack_statement, &repacking);
    return packed;
}

bool
ir_lower_tess_level(struct ir_builder *builder)
{
    bool has_changed = false;
    for_each_item (variable, &builder->shader->variables) {
        enum ir_builtin_id id = (*variable)->builtin;
        if (id >= IR_BUILTIN_TESS_LEVEL_OUTER && id <= IR_BUILTIN_IN_TESS_LEVEL_INNER) {
            *variable = repack(builder, *variable);
            has_changed = true;
        }
    }
    return has_changed;
}
