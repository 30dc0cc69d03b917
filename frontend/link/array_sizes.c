/* Gives each array that was declared with [] the size that its uses call for. */
#include "frontend/ir/walk.h"
#include "frontend/link/linker.h"

/* With a dynamic index, which only printed IR can have here, a built-in takes its full size. */
static uint32_t
implicit_length(const struct ir_variable *variable, int32_t highest_index, bool is_dynamic)
{
    if (variable->builtin && is_dynamic)
        return TEXTURE_COORDINATES;
    return MAX(highest_index, 0) + 1;
}

const struct ir_type *
implicit_array_type(struct linker *linker, const struct ir_variable *variable)
{
    uint32_t length =
        implicit_length(variable, variable->highest_index, variable->has_dynamic_index);
    return ir_array_type(linker->context, variable->type->element, length);
}

static const struct ir_type *
geometry_input_type(struct linker *linker, const struct ir_shader *shader,
                    const struct ir_variable *input)
{
    uint32_t vertices = ir_primitive_vertex_count(shader->input_primitive);
    if (input->type->length && input->type->length != vertices)
        link_error(linker, "geometry input '%s' has %u elements, but the primitive has %u vertices",
                   input->name, input->type->length, vertices);
    else if (input->highest_index >= (int32_t)vertices)
        link_error(linker, "geometry input '%s' is read at %d, but the primitive has %u vertices",
                   input->name, input->highest_index, vertices);

    const struct ir_type *element = input->type->element;
    if (is_unsized(element)) {
        bool is_dynamic = input->has_dynamic_index && input->highest_inner_index < 0;
        element = ir_array_type(linker->context, element->element,
                                implicit_length(input, input->highest_inner_index, is_dynamic));
    }
    return ir_array_type(linker->context, element, vertices);
}

/* ---- Unsized members of blocks ---- */

static bool
has_unsized_member(const struct ir_variable *variable)
{
    if (!variable->block || variable->mode == IR_MODE_BUFFER)
        return false;
    for (uint32_t i = 0; i < variable->block->length; i++)
        if (is_unsized(variable->block->fields[i].type))
            return true;
    return false;
}

/* `state` is by variable id: for an instance that needs them, the length of each member. */
static void
measure_member(void *state, struct ir_expr *expr)
{
    if (expr->op != IR_OP_INDEX || expr->operands[0]->op != IR_OP_FIELD ||
        !ir_is_constant(expr->operands[1]))
        return;
    uint32_t **lengths = state;
    const struct ir_expr *member = expr->operands[0];
    const struct ir_variable *root = ir_root_variable(member);
    if (root && lengths[root->id] && member->operands[0]->type->base == IR_INTERFACE) {
        uint32_t *length = &lengths[root->id][member->field];
        *length = MAX(*length, expr->operands[1]->components[0] + 1);
    }
}

static const struct ir_type *
sized_block(struct linker *linker, const struct ir_type *block, const uint32_t *lengths)
{
    struct ir_field *fields =
        arena_copy(linker->arena, block->fields, block->length * sizeof *block->fields);
    for (uint32_t i = 0; i < block->length; i++)
        if (is_unsized(fields[i].type))
            fields[i].type =
                ir_array_type(linker->context, fields[i].type->element, MAX(lengths[i], 1));
    struct ir_type *sized =
        ir_record_type(linker->context, IR_INTERFACE, block->name, fields, block->length);
    sized->packing = block->packing;
    return sized;
}

static const struct ir_type *
with_innermost(struct linker *linker, const struct ir_type *type, const struct ir_type *innermost)
{
    if (type->base != IR_ARRAY)
        return innermost;
    return ir_array_type(linker->context, with_innermost(linker, type->element, innermost),
                         type->length);
}

/* The members of a block without an instance name are consecutive, and have been sized. */
static void
size_unnamed_block(struct linker *linker, struct ir_variable **members, uint32_t available)
{
    const struct ir_type *block = members[0]->block;
    uint32_t *lengths = ARENA_ARRAY(linker->arena, uint32_t, block->length);
    uint32_t count = 0;
    for (; count < available && members[count]->block == block; count++)
        lengths[members[count]->block_field] = members[count]->type->length;
    const struct ir_type *sized = sized_block(linker, block, lengths);
    for (uint32_t i = 0; i < count; i++)
        members[i]->block = sized;
}

static void
size_block_members(struct linker *linker, struct ir_shader *shader)
{
    uint32_t **lengths = ARENA_ARRAY(linker->arena, uint32_t *, linker->context->variable_count);
    struct ir_variable **variables = shader->variables.items;
    for (uint32_t i = 0; i < shader->variables.count; i++) {
        if (variables[i]->block_field || !has_unsized_member(variables[i]))
            continue;
        if (is_block_instance(variables[i]))
            lengths[variables[i]->id] =
                ARENA_ARRAY(linker->arena, uint32_t, variables[i]->block->length);
        else
            size_unnamed_block(linker, &variables[i], shader->variables.count - i);
    }

    ir_visit_shader(shader, measure_member, lengths);
    for_each_item (item, &shader->variables) {
        struct ir_variable *instance = *item;
        if (!lengths[instance->id])
            continue;
        instance->block = sized_block(linker, instance->block, lengths[instance->id]);
        ir_set_variable_type(instance, with_innermost(linker, instance->type, instance->block));
    }
}

void
size_stage_arrays(struct linker *linker, struct ir_shader *shader)
{
    bool resized = false, unsized_members = false;
    for_each_item (item, &shader->variables) {
        struct ir_variable *variable = *item;
        unsized_members |= !variable->block_field && has_unsized_member(variable);
        const struct ir_type *type = variable->type;
        if (type->base != IR_ARRAY || variable->mode == IR_MODE_BUFFER)
            continue;

        if (shader->stage == NV50CC_STAGE_GEOMETRY && variable->mode == IR_MODE_INPUT)
            type = geometry_input_type(linker, shader, variable);
        else if (!type->length && (variable->mode != IR_MODE_UNIFORM || variable->block))
            type = implicit_array_type(linker, variable);
        resized |= type->element != variable->type->element;
        ir_set_variable_type(variable, type);
    }
    if (unsized_members)
        size_block_members(linker, shader);
    if (resized || unsized_members)
        ir_refresh_types(shader);
}
