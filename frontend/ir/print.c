/* Prints a shader in our own text: Mesa's notation, with all that Mesa leaves out. A spelling is
 * unique in its shader, and is numbered in the order printed, so that text which is read and
 * printed again comes out the same. */
#include "frontend/ir/spelling.h"
#include "frontend/ir/text.h"
#include "frontend/ir/typing.h"
#include "frontend/ir/walk.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct named_type {
    const struct ir_type *type;
    const char *spelling;
};

struct printer {
    struct ir_context *context;
    struct text *text;
    const char **spellings;  /* by variable id; NULL until declared */
    VECTOR(uint32_t) takers; /* by name id: how many variables and types have had that name */
    VECTOR(struct named_type) types;
    unsigned indent;
    uint32_t line;
};

static void
put(struct printer *printer, const char *string)
{
    text_append_string(printer->text, string);
}

static void
start_line(struct printer *printer)
{
    enum { DEEPEST_INDENT = 32 }; /* or deep nesting would make the text quadratic */
    put(printer, "\n");
    for (unsigned i = 0; i < MIN(printer->indent, DEEPEST_INDENT); i++)
        put(printer, "  ");
}

static const char *
unique_spelling(struct printer *printer, const char *name)
{
    size_t length = name ? strcspn(name, "@") : 0;
    const char *stem = length ? ir_intern(printer->context, name, length)
                              : ir_intern_string(printer->context, "t");
    while (printer->takers.count <= ir_name_id(stem))
        VECTOR_PUSH(printer->context->arena, &printer->takers, 0);
    uint32_t number = ++printer->takers.items[ir_name_id(stem)];
    return number == 1 ? stem : arena_printf(printer->context->arena, "%s@%u", stem, number);
}

/* ---- Types and qualifiers ---- */

static const char *
defined_spelling(const struct printer *printer, const struct ir_type *type)
{
    for (uint32_t i = 0; i < printer->types.count; i++)
        if (printer->types.items[i].type == type)
            return printer->types.items[i].spelling;
    return NULL;
}

static void
print_type(struct printer *printer, const struct ir_type *type)
{
    if (type->base == IR_ARRAY) {
        put(printer, "(array ");
        print_type(printer, type->element);
        text_printf(printer->text, " %u)", type->length);
    } else {
        const char *spelling = ir_is_numeric(type) ? NULL : defined_spelling(printer, type);
        put(printer, spelling ? spelling : type->name);
    }
}

/* A space goes before every word of a list but the first. */
static void
put_word(struct printer *printer, const char *word)
{
    if (!word)
        return;
    if (printer->text->bytes.items[printer->text->bytes.count - 1] != '(')
        put(printer, " ");
    put(printer, word);
}

static void
put_setting(struct printer *printer, const char *name, const char *separator, int32_t value)
{
    put_word(printer, name);
    text_printf(printer->text, "%s%d", separator, value);
}

static void
print_flags(struct printer *printer, const struct ir_flag *flags, const void *owner)
{
    for (; flags->name; flags++)
        if (*(const bool *)((const char *)owner + flags->offset))
            put_word(printer, flags->name);
}

static void
print_qualifiers(struct printer *printer, const struct ir_qualifiers *qualifiers)
{
    for_each_bit (layout, qualifiers->given)
        put_setting(printer, ir_layout_words.words[layout], "=", qualifiers->layout[layout]);
    print_flags(printer, ir_qualifier_flags, qualifiers);
    put_word(printer, ir_matrix_layout_words.words[qualifiers->matrix_layout]);
    put_word(printer, ir_interpolation_words.words[qualifiers->interpolation]);
    put_word(printer, ir_precision_words.words[qualifiers->precision]);
}

static void
define_type(struct printer *printer, const struct ir_type *type)
{
    type = type ? ir_without_arrays(type) : &ir_void_type;
    bool is_builtin = type->base == IR_STRUCT && !strncmp(type->name, "gl_", 3);
    if ((!ir_is_record(type) && type->base != IR_SUBROUTINE) || is_builtin ||
        defined_spelling(printer, type))
        return;
    for (uint32_t i = 0; i < type->length; i++)
        define_type(printer, type->fields[i].type);

    /* Numbered always: a type may be called anything, even what a later GLSL reserves. */
    const char *spelling =
        arena_printf(printer->context->arena, "%s@%u", type->name, printer->types.count + 1);
    VECTOR_PUSH(printer->context->arena, &printer->types, (struct named_type){type, spelling});
    start_line(printer);
    put(printer, type->base == IR_STRUCT      ? "(struct "
                 : type->base == IR_INTERFACE ? "(interface "
                                              : "(subroutine ");
    put(printer, spelling);
    if (type->base == IR_INTERFACE)
        put_word(printer, ir_packing_words.words[type->packing]);
    printer->indent++;
    for (uint32_t i = 0; i < type->length; i++) {
        start_line(printer);
        put(printer, "((");
        print_qualifiers(printer, &type->fields[i].qualifiers);
        put(printer, ") ");
        print_type(printer, type->fields[i].type);
        text_printf(printer->text, " %s)", type->fields[i].name);
    }
    printer->indent--;
    put(printer, ")");
}

static void
define_type_of(void *printer, struct ir_expr *expr)
{
    define_type(printer, expr->type);
}

static void
define_types(struct printer *printer, const struct ir_shader *shader)
{
    define_type(printer, shader->per_vertex_input);
    define_type(printer, shader->per_vertex_output);
    for (uint32_t i = 0; i < shader->variables.count; i++) {
        define_type(printer, shader->variables.items[i]->block);
        define_type(printer, shader->variables.items[i]->type);
    }
    for (uint32_t i = 0; i < shader->functions.count; i++) {
        struct ir_function *function = shader->functions.items[i];
        define_type(printer, function->return_type);
        define_type(printer, function->subroutine_type);
        for_each_item (type, &function->implements)
            define_type(printer, *type);
        for_each_item (parameter, &function->parameters)
            define_type(printer, (*parameter)->type);
    }
    ir_visit_shader(shader, define_type_of, printer);
}

/* ---- Expressions ---- */

/* The fewest digits that read back as the same bits. */
static void
print_float(struct printer *printer, uint32_t bits)
{
    char digits[32];
    (void)snprintf(digits, sizeof digits, "#%08x", bits);
    for (int precision = 6; !isnan(bits_to_float(bits)) && precision <= 9; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, bits_to_float(bits));
        if (float_to_bits(strtof(digits, NULL)) == bits)
            break;
    }
    put_word(printer, digits);
}

static void
print_constant(struct printer *printer, const struct ir_type *type, const uint32_t *components)
{
    put_word(printer, "(constant ");
    print_type(printer, type);
    put(printer, " (");
    for (uint32_t i = 0; ir_is_numeric(type) && i < type->component_count; i++) {
        if (type->base == IR_FLOAT)
            print_float(printer, components[i]);
        else
            text_printf(printer->text, type->base == IR_INT ? "%s%d" : "%s%u", i ? " " : "",
                        type->base == IR_BOOL ? components[i] != 0 : components[i]);
    }
    for (uint32_t i = 0; type->base == IR_ARRAY && i < type->length; i++)
        print_constant(printer, type->element, components + i * type->element->component_count);
    for (uint32_t i = 0; ir_is_record(type) && i < type->length; i++) {
        put_word(printer, "(");
        put(printer, type->fields[i].name);
        print_constant(printer, type->fields[i].type, components + type->fields[i].first_component);
        put(printer, ")");
    }
    put(printer, "))");
}

static void print_expr(struct printer *printer, const struct ir_expr *expr);

/* In Mesa 17's order, which has no operands that Tesla lacks. */
static void
print_texture_operands(struct printer *printer, const struct ir_expr *expr)
{
    uint8_t slots[IR_TEXTURE_SLOT_COUNT];
    unsigned count = ir_texture_slots(expr->op, false, slots);
    for (unsigned i = 0; i < count; i++) {
        if (expr->op == IR_OP_TXD && slots[i] == IR_TEXTURE_LOD)
            put_word(printer, "(");
        if (expr->operands[slots[i]])
            print_expr(printer, expr->operands[slots[i]]);
        else
            put_word(printer, "()");
    }
    if (expr->op == IR_OP_TXD)
        put(printer, ")");
}

static void
print_letters(struct printer *printer, unsigned swizzle, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        text_append(printer->text, &"xyzw"[ir_swizzle_lane(swizzle, i)], 1);
}

static const char *
operator_spelling(const struct ir_expr *expr)
{
    if (expr->op == IR_OP_MATRIX_MUL)
        return "*";
    if (expr->op == IR_OP_MUL &&
        ir_multiplication(expr->operands[0]->type, expr->operands[1]->type) != IR_OP_MUL)
        return IR_LANEWISE_MUL_NAME;
    return ir_op_name(expr->op);
}

static void
print_expr(struct printer *printer, const struct ir_expr *expr)
{
    if (ir_is_constant(expr)) {
        print_constant(printer, expr->type, expr->components);
        return;
    }
    put_word(printer, "(");
    put(printer, expr->op >= IR_OP_FIRST_OPERATOR ? "expression" : ir_op_name(expr->op));
    if (expr->op == IR_OP_SWIZZLE || expr->op >= IR_OP_CONSTRUCT)
        put(printer, " ");
    if (expr->op == IR_OP_VARIABLE)
        put_word(printer, printer->spellings[expr->variable->id]);
    else if (expr->op == IR_OP_SWIZZLE)
        print_letters(printer, expr->swizzle, expr->type->rows);
    else if (expr->op >= IR_OP_CONSTRUCT)
        print_type(printer, expr->type);
    if (expr->op >= IR_OP_FIRST_OPERATOR)
        put_word(printer, operator_spelling(expr));

    if (ir_op_is_texture(expr->op))
        print_texture_operands(printer, expr);
    else
        for (uint32_t i = 0; i < expr->operand_count; i++)
            print_expr(printer, expr->operands[i]);
    if (expr->op == IR_OP_FIELD)
        put_word(printer, expr->operands[0]->type->fields[expr->field].name);
    put(printer, ")");
}

/* ---- Declarations ---- */

/* What the linker asks of a global, which the statements may no longer show. */
static void
print_global_facts(struct printer *printer, const struct ir_variable *variable)
{
    if (variable->mode == IR_MODE_GLOBAL && (!variable->name || strchr(variable->name, '@')))
        put_word(printer, "temporary");
    if (variable->block) {
        put_word(printer, "block=");
        print_type(printer, variable->block);
        if (variable->block_field)
            put_setting(printer, "member", "=", variable->block_field);
    }
    print_flags(printer, ir_variable_flags, variable);
    if (variable->highest_index >= 0)
        put_setting(printer, "highest_index", "=", variable->highest_index);
    if (variable->highest_inner_index >= 0)
        put_setting(printer, "highest_inner_index", "=", variable->highest_inner_index);
}

static void
declare(struct printer *printer, const struct ir_variable *variable)
{
    const char *spelling = unique_spelling(printer, variable->name);
    printer->spellings[variable->id] = spelling;
    start_line(printer);
    put(printer, "(declare (");
    put_word(printer, ir_mode_words.words[variable->mode]);
    print_qualifiers(printer, &variable->qualifiers);
    if (!ir_is_function_scoped(variable))
        print_global_facts(printer, variable);
    put(printer, ") ");
    print_type(printer, variable->type);
    text_printf(printer->text, " %s)", spelling);
    if (variable->initializer && !ir_is_function_scoped(variable))
        print_expr(printer, variable->initializer);
}

static void
declare_if_new(void *state, struct ir_expr *expr)
{
    struct printer *printer = state;
    if (expr->op == IR_OP_VARIABLE && !printer->spellings[expr->variable->id])
        declare(printer, expr->variable);
}

/* ---- Statements ---- */

static void print_statements(struct printer *printer, const struct ir_block *block);

static void
print_block(struct printer *printer, const struct ir_block *block)
{
    put(printer, " (");
    printer->indent++;
    print_statements(printer, block);
    printer->indent--;
    if (block->first)
        start_line(printer);
    put(printer, ")");
}

static void
print_assignment(struct printer *printer, const struct ir_statement *statement)
{
    put(printer, " (");
    for_each_bit (lane, statement->write_mask)
        print_letters(printer, lane, 1);
    put(printer, ")");
    print_expr(printer, statement->target);
}

static void
print_call(struct printer *printer, const struct ir_statement *call)
{
    put_word(printer, call->callee->name);
    if (call->result)
        print_expr(printer, call->result->reference);
    put(printer, " (");
    for (uint32_t i = 0; i < call->callee->parameters.count; i++)
        print_expr(printer, call->arguments[i]);
    put(printer, ")");
    if (call->selector)
        print_expr(printer, call->selector);
}

static void
print_statement(struct printer *printer, struct ir_statement *statement)
{
    static const char *const openings[] = {
        [IR_ASSIGN] = "(assign",
        [IR_IF] = "(if",
        [IR_LOOP] = "(loop",
        [IR_BREAK] = "break",
        [IR_CONTINUE] = "continue",
        [IR_RETURN] = "(return",
        [IR_DISCARD] = "(discard",
        [IR_CALL] = "(call",
        [IR_EMIT_VERTEX] = "(emit-vertex",
        [IR_END_PRIMITIVE] = "(end-primitive",
        [IR_BARRIER] = "(barrier",
    };
    ir_visit_statement(statement, declare_if_new, printer);
    start_line(printer);
    if (statement->line != printer->line)
        text_printf(printer->text, "(line %u) ", statement->line);
    printer->line = statement->line;

    put(printer, openings[statement->kind]);
    if (statement->kind == IR_ASSIGN)
        print_assignment(printer, statement);
    if (statement->kind == IR_CALL)
        print_call(printer, statement);
    if (statement->value)
        print_expr(printer, statement->value);
    for (unsigned i = 0; i < 2 && ir_inner_block(statement, i); i++)
        print_block(printer, ir_inner_block(statement, i));
    if (openings[statement->kind][0] == '(')
        put(printer, ")");
}

static void
print_statements(struct printer *printer, const struct ir_block *block)
{
    for_each_statement (statement, block)
        print_statement(printer, statement);
}

/* ---- Functions and the shader ---- */

static void
print_subroutine_clauses(struct printer *printer, struct ir_function *function)
{
    if (function->subroutine_type)
        text_printf(printer->text, " (subroutine_type %s)",
                    defined_spelling(printer, function->subroutine_type));
    if (function->implements.count) {
        put(printer, " (implements");
        for_each_item (type, &function->implements)
            put_word(printer, defined_spelling(printer, *type));
        put(printer, ")");
    }
    if (function->subroutine_index >= 0)
        text_printf(printer->text, " (index %d)", function->subroutine_index);
}

static void
print_function(struct printer *printer, struct ir_function *function)
{
    start_line(printer);
    text_printf(printer->text, "(function %s (signature ", function->name);
    print_type(printer, function->return_type);
    put(printer, " (parameters");
    printer->indent += 2;
    for_each_item (parameter, &function->parameters)
        declare(printer, *parameter);
    printer->indent -= 2;
    put(printer, ")");
    print_subroutine_clauses(printer, function);
    if (function->definition || function->may_be_empty)
        print_block(printer, &function->body);
    put(printer, "))");
}

static void
put_choice(struct printer *printer, const char *name, const struct ir_words *list, unsigned value)
{
    if (value) {
        put_word(printer, name);
        put_word(printer, list->words[value]);
    }
}

static void
print_heading(struct printer *printer, const struct ir_shader *shader)
{
    text_printf(printer->text, "(shader %d %s (version %u", IR_TEXT_FORMAT,
                ir_stage_words.words[shader->stage], shader->version);
    print_flags(printer, ir_shader_flags, shader);
    put_choice(printer, "input", &ir_primitive_words, shader->input_primitive);
    put_choice(printer, "output", &ir_primitive_words, shader->output_primitive);
    put_choice(printer, "depth", &ir_depth_layout_words, shader->depth_layout);
    if (shader->max_vertices >= 0)
        put_setting(printer, "max_vertices", " ", shader->max_vertices);
    if (shader->invocations)
        put_setting(printer, "invocations", " ", shader->invocations);
    const uint32_t *strides = shader->xfb_strides;
    if (strides[0] | strides[1] | strides[2] | strides[3])
        text_printf(printer->text, " xfb_strides %u %u %u %u", strides[0], strides[1], strides[2],
                    strides[3]);
    put(printer, ")");
}

static void
print_per_vertex(struct printer *printer, const char *name, const struct ir_type *block)
{
    if (block) {
        start_line(printer);
        text_printf(printer->text, "(%s %s)", name, defined_spelling(printer, block));
    }
}

/* In a merged stage, a prototype and its definition would be one signature twice. */
static bool
is_defined_elsewhere(const struct ir_shader *shader, const struct ir_function *function)
{
    for (uint32_t i = 0; function->definition != function && i < shader->functions.count; i++)
        if (shader->functions.items[i] == function->definition)
            return true;
    return false;
}

void
ir_print(struct ir_context *context, const struct ir_shader *shader, struct text *text)
{
    struct printer printer = {
        .context = context,
        .text = text,
        .spellings = ARENA_ARRAY(context->arena, const char *, context->variable_count),
        .indent = 1,
        .line = UINT32_MAX,
    };
    print_heading(&printer, shader);
    define_types(&printer, shader);
    print_per_vertex(&printer, "per_vertex_input", shader->per_vertex_input);
    print_per_vertex(&printer, "per_vertex_output", shader->per_vertex_output);
    for (uint32_t i = 0; i < shader->variables.count; i++)
        declare(&printer, shader->variables.items[i]);
    print_statements(&printer, &shader->prologue);
    for (uint32_t i = 0; i < shader->functions.count; i++)
        if (!is_defined_elsewhere(shader, shader->functions.items[i]))
            print_function(&printer, shader->functions.items[i]);
    put(&printer, "\n)\n");
}
