/* The constructors of shaders, functions, variables and statements. */
#include "frontend/ir/build.h"
#include "frontend/ir/typing.h"
#include "frontend/ir/walk.h"

unsigned
ir_primitive_vertex_count(enum ir_primitive primitive)
{
    static const uint8_t counts[IR_TRIANGLE_STRIP + 1] = {
        [IR_POINTS] = 1,
        [IR_LINES] = 2,
        [IR_TRIANGLES] = 3,
        [IR_LINES_ADJACENCY] = 4,
        [IR_TRIANGLES_ADJACENCY] = 6,
    };
    return counts[primitive];
}

struct ir_shader *
ir_new_shader(struct ir_context *context, enum nv50cc_stage stage)
{
    struct ir_shader *shader = ARENA_NEW(context->arena, struct ir_shader);
    shader->stage = stage;
    shader->max_vertices = -1;
    return shader;
}

struct ir_builder
ir_builder_start(struct ir_context *context, struct ir_shader *shader)
{
    return (struct ir_builder){
        .context = context, .arena = context->arena, .shader = shader, .block = &shader->prologue};
}

struct ir_function *
ir_new_function(struct ir_builder *builder, const char *name, const struct ir_type *return_type)
{
    struct ir_function *function = ARENA_NEW(builder->arena, struct ir_function);
    function->name = name;
    function->return_type = return_type;
    function->id = builder->context->function_count++;
    function->where = builder->where;
    function->subroutine_index = -1;
    /* Most functions are small, and a vector's first growth is not. */
    function->parameters.capacity = function->callees.capacity = 2;
    function->parameters.items = ARENA_JUNK_ARRAY(builder->arena, struct ir_variable *, 2);
    function->callees.items = ARENA_JUNK_ARRAY(builder->arena, struct ir_function *, 2);
    VECTOR_PUSH(builder->arena, &builder->shader->functions, function);
    return function;
}

void
ir_begin_body(struct ir_builder *builder, struct ir_function *function)
{
    function->definition = function;
    if (!function->parameters.count && !strcmp(function->name, "main"))
        builder->shader->main = function;
    builder->function = function;
    builder->block = &function->body;
}

void
ir_end_body(struct ir_builder *builder)
{
    builder->function = NULL;
    builder->block = &builder->shader->prologue;
}

/* ---- Variables ---- */

struct ir_variable *
ir_new_variable(struct ir_builder *builder, const char *name, const struct ir_type *type,
                enum ir_mode mode)
{
    /* Copying a blank is quicker than the string instruction that compilers clear this size with.
     */
    static const struct ir_variable blank = {.highest_index = -1, .highest_inner_index = -1};
    struct ir_variable *variable =
        arena_take(builder->arena, 1, sizeof *variable + sizeof(struct ir_expr));
    *variable = blank;
    variable->name = name;
    variable->type = type;
    variable->id = builder->context->variable_count++;
    variable->mode = mode;
    variable->where = builder->where;
    variable->reference = (struct ir_expr *)(variable + 1);
    *variable->reference =
        (struct ir_expr){.op = IR_OP_VARIABLE, .type = type, .variable = variable};
    if (!ir_is_function_scoped(variable))
        VECTOR_PUSH(builder->arena, &builder->shader->variables, variable);
    return variable;
}

struct ir_variable *
ir_new_temporary(struct ir_builder *builder, const struct ir_type *type)
{
    return ir_new_variable(builder, NULL, type, IR_MODE_LOCAL);
}

void
ir_name_privately(struct ir_context *context, struct ir_variable *variable)
{
    const char *stem = variable->name ? variable->name : "";
    variable->name =
        ir_intern_string(context, arena_printf(context->arena, "%s@%u", stem, variable->id));
}

void
ir_set_variable_type(struct ir_variable *variable, const struct ir_type *type)
{
    variable->type = type;
    variable->reference->type = type;
}

static void
refresh_type(void *unused, struct ir_expr *expr)
{
    (void)unused;
    if (expr->op == IR_OP_VARIABLE)
        expr->type = expr->variable->type;
    else if (expr->op == IR_OP_INDEX)
        expr->type = expr->operands[0]->type->element;
    else if (expr->op == IR_OP_FIELD)
        expr->type = expr->operands[0]->type->fields[expr->field].type;
}

void
ir_refresh_types(struct ir_shader *shader)
{
    ir_visit_shader(shader, refresh_type, NULL);
}

void
ir_merge_variable(struct ir_variable *kept, struct ir_variable *duplicate)
{
    duplicate->reference->variable = kept;
    duplicate->reference->type = kept->type;
    kept->is_used |= duplicate->is_used;
    kept->is_written |= duplicate->is_written;
    kept->has_dynamic_index |= duplicate->has_dynamic_index;
    kept->highest_index = MAX(kept->highest_index, duplicate->highest_index);
    kept->highest_inner_index = MAX(kept->highest_inner_index, duplicate->highest_inner_index);
}

/* ---- Statements ---- */

void
ir_append(struct ir_block *block, struct ir_statement *statement)
{
    statement->next = NULL;
    *(block->first ? &block->last->next : &block->first) = statement;
    block->last = statement;
}

void
ir_splice(struct ir_block *block, struct ir_block *from)
{
    if (!from->first)
        return;
    *(block->first ? &block->last->next : &block->first) = from->first;
    block->last = from->last;
    *from = (struct ir_block){0};
}

struct ir_statement *
ir_emit(struct ir_builder *builder, enum ir_statement_kind kind, struct ir_expr *value)
{
    bool is_long = kind == IR_IF || kind == IR_LOOP || kind == IR_CALL;
    struct ir_statement *statement =
        is_long
            ? ARENA_NEW(builder->arena, struct ir_statement)
            : arena_take_zeroed(builder->arena, 1,
                                offsetof(struct ir_statement, target) + sizeof statement->target);
    statement->kind = kind;
    statement->line = builder->where.line;
    statement->value = value;
    if (kind == IR_DISCARD)
        builder->shader->constructs |= IR_HAS_DISCARD;
    ir_append(builder->block, statement);
    return statement;
}

struct ir_statement *
ir_assign_masked(struct ir_builder *builder, struct ir_expr *target, unsigned write_mask,
                 struct ir_expr *value)
{
    struct ir_statement *statement = ir_emit(builder, IR_ASSIGN, value);
    statement->target = target;
    statement->write_mask = write_mask;
    ir_root_variable(target)->is_written = true;
    return statement;
}

/* v.zx = a becomes v.xz = a.yx */
static void
assign_swizzled(struct ir_builder *builder, struct ir_expr *target, struct ir_expr *value)
{
    struct ir_expr *vector = target->operands[0];
    unsigned write_mask = 0;
    unsigned source_lanes[4] = {0};
    for (unsigned i = 0; i < target->type->rows; i++) {
        write_mask |= 1u << ir_swizzle_lane(target->swizzle, i);
        source_lanes[ir_swizzle_lane(target->swizzle, i)] = i;
    }
    unsigned swizzle = 0;
    unsigned lane_count = 0;
    for_each_bit (lane, write_mask)
        swizzle |= source_lanes[lane] << 2 * lane_count++;
    ir_assign_masked(builder, vector, write_mask, ir_swizzle(builder, value, swizzle, lane_count));
}

void
ir_assign(struct ir_builder *builder, struct ir_expr *target, struct ir_expr *value)
{
    if (target->op == IR_OP_SWIZZLE) {
        assign_swizzled(builder, target, value);
    } else if (target->op == IR_OP_INDEX && ir_is_scalar_or_vector(target->operands[0]->type)) {
        struct ir_expr *vector = ir_pin_indices(builder, target->operands[0]);
        ir_assign(builder, vector,
                  ir_ternary(builder, IR_OP_VECTOR_INSERT, vector, value, target->operands[1]));
    } else {
        ir_assign_masked(builder, target, ir_full_mask(target->type), value);
    }
}

struct ir_statement *
ir_if(struct ir_builder *builder, struct ir_expr *condition)
{
    builder->shader->constructs |= IR_HAS_IF;
    return ir_emit(builder, IR_IF, condition);
}

struct ir_statement *
ir_loop(struct ir_builder *builder)
{
    builder->shader->constructs |= IR_HAS_LOOP;
    return ir_emit(builder, IR_LOOP, NULL);
}

/* Gives the whole variable that stands for `place` during a call. */
static struct ir_expr *
pass_by_variable(struct ir_builder *builder, struct ir_expr *place, enum ir_mode mode)
{
    struct ir_expr *whole = place;
    if (place->op != IR_OP_VARIABLE) {
        whole = ir_use(ir_new_temporary(builder, place->type));
        if (mode == IR_MODE_PARAMETER_INOUT)
            ir_assign(builder, whole, place);
    }
    whole->variable->is_written = true;
    return whole;
}

struct ir_expr *
ir_call_into(struct ir_builder *builder, struct ir_function *callee,
             struct ir_expr *const *arguments, struct ir_expr *selector, struct ir_variable *result)
{
    uint32_t count = callee->parameters.count;
    struct ir_expr **places = ARENA_JUNK_ARRAY(builder->arena, struct ir_expr *, 2 * (size_t)count);
    struct ir_expr **passed = places + count;
    for (uint32_t i = 0; i < count; i++) {
        enum ir_mode mode = callee->parameters.items[i]->mode;
        places[i] = passed[i] = arguments[i];
        if (mode != IR_MODE_PARAMETER_IN) {
            places[i] = ir_pin_indices(builder, arguments[i]);
            passed[i] = pass_by_variable(builder, places[i], mode);
        }
    }

    struct ir_statement *call = ir_emit(builder, IR_CALL, NULL);
    call->callee = callee;
    call->arguments = passed;
    call->selector = selector;
    builder->shader->constructs |= IR_HAS_CALL | (selector ? IR_HAS_SUBROUTINE_CALL : 0);
    if (builder->function)
        VECTOR_PUSH(builder->arena, &builder->function->callees, callee);

    for (uint32_t i = 0; i < count; i++)
        if (passed[i] != places[i])
            ir_assign(builder, places[i], passed[i]);
    if (callee->return_type->base == IR_VOID)
        return NULL;
    call->result = result ? result : ir_new_temporary(builder, callee->return_type);
    call->result->is_written = true;
    return ir_use(call->result);
}

struct ir_expr *
ir_call(struct ir_builder *builder, struct ir_function *callee, struct ir_expr *const *arguments,
        struct ir_expr *selector)
{
    return ir_call_into(builder, callee, arguments, selector, NULL);
}
