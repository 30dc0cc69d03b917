/* Reads statements. */
#include "frontend/ir/reader/reader.h"

static struct ir_expr *
read_condition(struct reader *reader)
{
    struct ir_expr *condition = ir_read_expression(reader, AS_VALUE);
    if (condition->type != ir_scalar_type(IR_BOOL))
        READ_FAIL(reader, "a condition must be a bool, not %s", condition->type->name);
    return condition;
}

static void
check_writable(struct reader *reader, const struct ir_expr *place)
{
    const struct ir_variable *root = ir_root_variable(place);
    if (UNLIKELY(!root))
        READ_FAIL(reader, "only a variable or a part of one can be written");
    if (UNLIKELY(root->mode == IR_MODE_UNIFORM || root->mode == IR_MODE_INPUT ||
                 root->mode == IR_MODE_SYSTEM_VALUE))
        READ_FAIL(reader, "`%s' cannot be written", root->name);
}

/* ---- Assignments ---- */

bool
accept_write_mask(struct scanner *scanner, unsigned *mask)
{
    if (!scan_sees(scanner, '('))
        return false;
    const char *next = scanner->next + 1;
    for (*mask = 0; lane_of_letter(*next) < 4; next++)
        *mask |= 1u << lane_of_letter(*next);
    if (*next != ')')
        return false;
    scan_space_from(scanner, next + 1);
    return true;
}

/* (assign [CONDITION] (MASK) TARGET VALUE) */
static void
read_assignment(struct reader *reader)
{
    struct ir_builder *builder = &reader->builder;
    struct ir_block *outer = builder->block;
    unsigned mask = 0;
    if (!accept_write_mask(&reader->scanner, &mask)) {
        builder->block = &ir_if(builder, read_condition(reader))->then_block;
        if (!accept_write_mask(&reader->scanner, &mask))
            scan_expected(&reader->scanner, "a write mask");
    }
    struct ir_expr *target =
        ir_read_expression(reader, (struct mention){.is_target = true, .write_mask = mask});
    check_writable(reader, target);
    struct ir_expr *value = ir_read_expression(reader, AS_VALUE);

    if (!ir_is_scalar_or_vector(target->type)) {
        mask = 0;
        value = mesa_size_gl_in_member(reader, value, target->type);
    }
    if (UNLIKELY(!value->type->component_count))
        READ_FAIL(reader, "%s has no size, so cannot be assigned", value->type->name);
    if (UNLIKELY(!ir_assignment_fits(target->type, mask, value->type)))
        READ_FAIL(reader, "%s cannot be assigned to %s under this write mask", value->type->name,
                  target->type->name);
    bool is_in_vector = target->operand_count && ir_is_scalar_or_vector(target->operands[0]->type);
    if (is_in_vector)
        ir_assign(builder, ir_masked_lanes(builder, target, mask), value);
    else
        ir_assign_masked(builder, target, mask, value);
    builder->block = outer;
}

/* ---- Calls ---- */

static struct ir_function *
find_overload(const struct binding *signature, struct ir_expr *const *arguments, uint32_t count)
{
    for (struct overload *overload = signature->overloads; overload; overload = overload->next) {
        struct ir_function *function = overload->function;
        bool matches = function->parameters.count == count;
        for (uint32_t i = 0; matches && i < count; i++)
            matches = ir_types_match(function->parameters.items[i]->type, arguments[i]->type);
        if (matches)
            return function;
    }
    return NULL;
}

static struct ir_function *
find_callee(struct reader *reader, const struct binding *binding, struct ir_expr *const *arguments,
            uint32_t count)
{
    const struct binding *signature = binding;
    for (uint32_t i = 0; i < count; i++)
        signature = bind_parameter(reader, signature, arguments[i]->type);

    struct ir_function *callee = find_overload(signature, arguments, count);
    if (!callee && !reader->has_every_signature) {
        ir_read_remaining_signatures(reader);
        callee = find_overload(signature, arguments, count);
    }
    if (!callee)
        READ_FAIL(reader, "no function `%s' takes these arguments", binding->name);
    for (uint32_t i = 0; i < count; i++)
        if (callee->parameters.items[i]->mode != IR_MODE_PARAMETER_IN)
            check_writable(reader, arguments[i]);
    return callee;
}

static bool
sees_expression(const struct scanner *scanner)
{
    struct scanner inside = *scanner;
    return scan_accept(&inside, '(') && is_word_byte(*inside.next);
}

/* (call NAME [RESULT] (ARGUMENT...) [SELECTOR]) */
static void
read_call(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    struct binding *binding = bind_word(reader, scan_word(scanner, "a function's name"));
    struct ir_expr *target = NULL;
    if (sees_expression(scanner)) {
        target = ir_read_expression(reader, (struct mention){.is_target = true});
        check_writable(reader, target);
    }

    VECTOR(struct ir_expr *) arguments = {0};
    scan_open(scanner);
    while (!scan_accept(scanner, ')'))
        VECTOR_PUSH(reader->builder.arena, &arguments, ir_read_expression(reader, AS_VALUE));
    struct ir_expr *selector =
        sees_expression(scanner) ? ir_read_expression(reader, AS_VALUE) : NULL;

    struct ir_function *callee = find_callee(reader, binding, arguments.items, arguments.count);
    if ((selector ? selector->type : NULL) != callee->subroutine_type)
        READ_FAIL(reader, "the text does not show which subroutine uniform calls `%s'",
                  callee->name);
    if (target && !ir_types_match(target->type, callee->return_type))
        READ_FAIL(reader, "`%s' returns %s, not %s", callee->name, callee->return_type->name,
                  target->type->name);

    struct ir_variable *whole = target && target->op == IR_OP_VARIABLE ? target->variable : NULL;
    struct ir_expr *result = ir_call_into(&reader->builder, callee, arguments.items, selector,
                                          whole && whole->mode == IR_MODE_LOCAL ? whole : NULL);
    if (target && result != target)
        ir_assign(&reader->builder, target, result);
}

/* ---- Control flow ---- */

void
ir_read_block(struct reader *reader, struct ir_block *block)
{
    if (reader->block_depth++ > reader->deepest)
        READ_FAIL(reader, "blocks nest more deeply than the limit of %u levels", reader->deepest);
    struct ir_block *outer = reader->builder.block;
    reader->builder.block = block;
    scan_open(&reader->scanner);
    while (!scan_accept(&reader->scanner, ')'))
        ir_read_statement(reader);
    reader->builder.block = outer;
    reader->block_depth--;
}

static void
read_if(struct reader *reader)
{
    struct ir_statement *branch = ir_if(&reader->builder, read_condition(reader));
    ir_read_block(reader, &branch->then_block);
    ir_read_block(reader, &branch->else_block);
}

/* (loop (BODY) [(STEP)]) */
static void
read_loop(struct reader *reader)
{
    struct ir_statement *loop = ir_loop(&reader->builder);
    bool was_in_step = reader->is_in_step;
    reader->loop_depth++;
    reader->is_in_step = false;
    ir_read_block(reader, &loop->body);
    reader->is_in_step = true;
    if (scan_sees(&reader->scanner, '('))
        ir_read_block(reader, &loop->step);
    reader->is_in_step = was_in_step;
    reader->loop_depth--;
}

static void
read_loop_jump(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    bool is_break = scan_accept_word(scanner, "break");
    if (!is_break && !scan_accept_word(scanner, "continue"))
        scan_expected(scanner, "a statement");
    if (!reader->loop_depth || (!is_break && reader->is_in_step))
        READ_FAIL(reader, "`%s' is outside a loop's body", is_break ? "break" : "continue");
    ir_emit(&reader->builder, is_break ? IR_BREAK : IR_CONTINUE, NULL);
}

static void
read_return(struct reader *reader)
{
    const struct ir_function *function = reader->builder.function;
    if (!function)
        READ_FAIL(reader, "`return' is outside a function");
    struct ir_expr *value =
        scan_sees(&reader->scanner, ')') ? NULL : ir_read_expression(reader, AS_VALUE);
    const struct ir_type *type = value ? value->type : &ir_void_type;
    if (!ir_types_match(type, function->return_type))
        READ_FAIL(reader, "`%s' returns %s, not %s", function->name, function->return_type->name,
                  type->name);
    if (!strcmp(function->name, "main") && reader->builder.shader->stage != NV50CC_STAGE_GEOMETRY)
        copy_out_stand_ins(reader);
    ir_emit(&reader->builder, IR_RETURN, value);
}

static void
require_stage(struct reader *reader, enum nv50cc_stage stage, const char *statement)
{
    enum nv50cc_stage actual = reader->builder.shader->stage;
    if (actual != stage)
        READ_FAIL(reader, "a %s shader cannot have `%s'", ir_stage_words.words[actual], statement);
}

static void
read_discard(struct reader *reader)
{
    require_stage(reader, NV50CC_STAGE_FRAGMENT, "discard");
    ir_emit(&reader->builder, IR_DISCARD,
            scan_sees(&reader->scanner, ')') ? NULL : read_condition(reader));
}

/* Mesa names the vertex stream. */
static void
read_emission(struct reader *reader, enum ir_statement_kind kind, const char *name)
{
    require_stage(reader, NV50CC_STAGE_GEOMETRY, name);
    if (!scan_sees(&reader->scanner, ')')) {
        const struct ir_expr *stream = ir_read_expression(reader, AS_VALUE);
        if (!ir_is_constant(stream) || stream->components[0])
            READ_FAIL(reader, "Tesla has only vertex stream 0");
    }
    if (kind == IR_EMIT_VERTEX)
        copy_out_stand_ins(reader);
    ir_emit(&reader->builder, kind, NULL);
}

static void
read_list_statement(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    if (scan_accept_word(scanner, "assign")) {
        read_assignment(reader);
    } else if (scan_accept_word(scanner, "if")) {
        read_if(reader);
    } else if (scan_accept_word(scanner, "call")) {
        read_call(reader);
    } else if (scan_accept_word(scanner, "return")) {
        read_return(reader);
    } else if (scan_accept_word(scanner, "loop")) {
        read_loop(reader);
    } else if (scan_accept_word(scanner, "discard")) {
        read_discard(reader);
    } else if (scan_accept_word(scanner, "emit-vertex")) {
        read_emission(reader, IR_EMIT_VERTEX, "emit-vertex");
    } else if (scan_accept_word(scanner, "end-primitive")) {
        read_emission(reader, IR_END_PRIMITIVE, "end-primitive");
    } else if (scan_accept_word(scanner, "barrier")) {
        require_stage(reader, NV50CC_STAGE_TESS_CONTROL, "barrier");
        ir_emit(&reader->builder, IR_BARRIER, NULL);
    } else if (scan_accept_word(scanner, "line")) {
        reader->builder.where.line = word_to_integer(scanner, scan_word(scanner, "a number"));
        reader->has_line_marks = true;
    } else {
        scan_expected(scanner, "a statement");
    }
    scan_close(scanner);
}

void
ir_read_statement(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    if (!reader->has_line_marks)
        reader->builder.where = (struct location){.line = scanner->line, .column = 1};
    if (!scan_accept(scanner, '(')) {
        read_loop_jump(reader);
    } else if (scan_accept_word(scanner, "declare")) {
        if (ir_read_declaration(reader)->mode != IR_MODE_LOCAL && reader->builder.function)
            READ_FAIL(reader, "a parameter is declared in a function's body");
    } else {
        read_list_statement(reader);
    }
}
