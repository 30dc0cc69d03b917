/* Finds a built-in function, and matches a call against its forms. */
#include "frontend/glsl/builtins/expansions.h"

enum { F = 1 << IR_FLOAT, I = 1 << IR_INT, U = 1 << IR_UINT, B = 1 << IR_BOOL };

enum {
    IN_VERTEX = 1 << NV50CC_STAGE_VERTEX,
    IN_GEOMETRY = 1 << NV50CC_STAGE_GEOMETRY,
    IN_FRAGMENT = 1 << NV50CC_STAGE_FRAGMENT,
    IN_ANY = IN_VERTEX | IN_GEOMETRY | IN_FRAGMENT,
};

static const struct builtin_function functions[] = {
#define OPERATION(name, forms, bases, feature, stages, op)                                         \
    {#name, forms, NULL, IR_OP_##op, bases, FEATURE_##feature, IN_##stages},
#define EXPANSION(name, forms, bases, feature, stages, expansion, op)                              \
    {#name, forms, expand_##expansion, IR_OP_##op, bases, FEATURE_##feature, IN_##stages},
#include "frontend/glsl/builtins/functions.def"
    {"~"}, /* ends the last name's rows */
};

static const struct builtin_function *
find_in_any_version(struct parser *parser, const struct word *name)
{
    const struct builtin_function *function =
        word_find_row(name, functions, ARRAY_LENGTH(functions), sizeof *functions);
    return function ? function : texture_function_find(parser, name);
}

static bool
is_in_stage(const struct parser *parser, const struct builtin_function *function)
{
    return function->stages >> parser->language->stage & 1;
}

static bool
is_in_profile(const struct parser *parser, const struct builtin_function *function)
{
    return function->expand != expand_ftransform || parser->language->is_compatibility;
}

/* A name's first row is the one that came earliest to the language. */
const struct builtin_function *
builtin_find(struct parser *parser, struct word *name)
{
    if (name->builtin)
        return name->builtin;
    const struct builtin_function *function = find_in_any_version(parser, name);
    if (function && parser_has(parser, function->feature) && is_in_stage(parser, function) &&
        is_in_profile(parser, function))
        name->builtin = function;
    return name->builtin;
}

void
builtin_report_missing(struct parser *parser, const struct token *name)
{
    const char *text = name->word->text;
    const struct builtin_function *function = find_in_any_version(parser, name->word);
    if (!function)
        parser_error(parser, name->position, "there is no function '%s'", text);
    else if (!is_in_stage(parser, function))
        parser_error(parser, name->position, "a %s shader cannot call '%s'",
                     glsl_stage_name(parser->language->stage), text);
    else if (parser_require(parser, name->position, function->feature,
                            arena_printf(parser->arena, "'%s'", text)))
        parser_error(parser, name->position, "'%s' needs the compatibility profile", text);
}

bool
builtin_is_legacy(const struct parser *parser, const struct builtin_function *function)
{
    return !function->forms && parser_has(parser, FEATURE_ES_300) &&
           texture_function_is_legacy(function);
}

/* ---- Matching ---- */

/* The base and width that a call's generic parameters share. */
struct generic {
    enum ir_base base;
    unsigned rows;
    unsigned columns;
};

struct match {
    const struct builtin_function *function;
    const char *form;
    const struct ir_type *types[MOST_BUILTIN_ARGUMENTS]; /* of the parameters */
    bool is_exact;
};

static bool
has_own_base(char letter)
{
    return letter == 'b' || letter == 'i' || letter == 'e' || letter == 'n';
}

static bool
is_out(char letter)
{
    return letter == 'o' || letter == 'e';
}

/* Takes the base that all the inputs convert to, and the width of the first generic one. */
static bool
infer_generic(const struct parser *parser, const struct builtin_function *function,
              const char *form, struct arguments arguments, struct generic *generic)
{
    unsigned bases = 0;
    const struct ir_type *shape = NULL;
    for (uint32_t i = 0; i < arguments.count; i++) {
        const struct ir_type *type = arguments.items[i].value.expr->type;
        if (!ir_is_numeric(type))
            return false;
        if (!has_own_base(form[i]) && !is_out(form[i]))
            bases |= 1u << type->base;
        if (!shape && form[i] != 's')
            shape = type;
    }
    if ((bases & I) && (bases & U) && !parser_has(parser, FEATURE_INTEGER_FUNCTIONS))
        bases |= F;
    generic->base = bases & F ? IR_FLOAT : bases & B ? IR_BOOL : bases & U ? IR_UINT : IR_INT;
    if (!(function->bases >> generic->base & 1))
        generic->base = __builtin_ctz(function->bases);
    generic->rows = shape ? shape->rows : 1;
    generic->columns = shape ? shape->columns : 1;
    return true;
}

/* NULL if the generic shape does not suit the letter. */
static inline const struct ir_type *
parameter_type(char letter, struct generic generic, const struct ir_type *given)
{
    if (LIKELY(letter == 'g'))
        return ir_vector_type(generic.base, generic.rows);
    switch (letter) {
    case 's':
        return ir_scalar_type(generic.base);
    case 'o':
        return ir_vector_type(generic.base, generic.rows);
    case 'v':
        return generic.rows > 1 ? ir_vector_type(generic.base, generic.rows) : NULL;
    case 'w':
        return given->rows > 1 ? ir_vector_type(generic.base, given->rows) : NULL;
    case 'm':
        return generic.columns > 1 ? ir_matrix_type(generic.columns, generic.rows) : NULL;
    case 'q':
        return generic.columns > 1 ? ir_matrix_type(generic.rows, generic.rows) : NULL;
    case 'b':
        return ir_vector_type(IR_BOOL, generic.rows);
    case 'i':
    case 'e':
        return ir_vector_type(IR_INT, generic.rows);
    case 'n':
        return ir_scalar_type(IR_INT);
    default:
        return ir_vector_type(generic.base, letter - '0');
    }
}

static bool
form_fits(const struct parser *parser, struct match *match, struct arguments arguments)
{
    const char *form = match->form;
    struct generic generic;
    if (!infer_generic(parser, match->function, form, arguments, &generic))
        return false;
    match->is_exact = true;
    for (uint32_t i = 0; i < arguments.count; i++) {
        const struct ir_type *given = arguments.items[i].value.expr->type;
        const struct ir_type *wanted = match->types[i] = parameter_type(form[i], generic, given);
        if (given == wanted)
            continue;
        match->is_exact = false;
        if (!wanted || !(is_out(form[i]) ? builtin_accepts(parser, wanted, given)
                                         : builtin_accepts(parser, given, wanted)))
            return false;
    }
    return true;
}

/* Completes a match that has only its function. All of a row's forms are equally long. */
static bool
find_form(const struct parser *parser, struct match *match, struct arguments arguments)
{
    match->form = match->function->forms;
    uint32_t length = 0;
    while (match->form[length] > ' ')
        length++;
    if (length != arguments.count)
        return false;
    for (; !form_fits(parser, match, arguments); match->form += length + 1)
        if (!match->form[length])
            return false;
    return true;
}

/* ---- Calling ---- */

/* An expansion may read an input after it has given an output, so the outputs are written last. */
static struct ir_expr *
write_outputs(struct builtin_call *call, const char *form, struct arguments arguments,
              struct ir_expr *result)
{
    if (result)
        result = ir_snapshot(call->builder, result);
    for (uint32_t i = 0; i < call->count; i++) {
        struct value *target = &arguments.items[i].value;
        if (!is_out(form[i]))
            continue;
        call->arguments[i] = ir_snapshot(call->builder, call->arguments[i]);
        target->expr = ir_pin_indices(call->builder, target->expr);
    }
    for (uint32_t i = 0; i < call->count; i++)
        if (is_out(form[i]) && parser_note_write(call->parser, arguments.items[i].value))
            parser_write_back(call->parser, arguments.items[i].value, call->arguments[i]);
    return result;
}

static struct ir_expr *
expand(struct parser *parser, const struct match *match, struct arguments arguments)
{
    const struct builtin_function *function = match->function;
    const char *form = match->form;
    struct builtin_call call = {parser, &parser->builder, function->op, arguments.count};
    for (uint32_t i = 0; i < call.count; i++) {
        struct argument *argument = &arguments.items[i];
        struct value *value = &argument->value;
        value->expr = as_it_was(parser, argument->after, value->expr, is_out(form[i]));
        call.arguments[i] = match->is_exact || is_out(form[i])
                                ? value->expr
                                : parser_convert(parser, *value, match->types[i]);
    }
    parser->folding.builtin_call_count++;
    if (!function->expand)
        return ir_operation(call.builder, call.op, call.arguments);

    struct ir_expr *result = function->expand(&call);
    if (call.count && is_out(form[call.count - 1]))
        result = write_outputs(&call, form, arguments, result);
    return result ? result : parser_void_value(parser);
}

struct ir_expr *
builtin_call(struct parser *parser, const struct builtin_function *function,
             const struct token *name, struct arguments arguments)
{
    if (!function->forms) {
        parser_require(parser, name->position, function->feature, name->word->text);
        return texture_function_call(parser, function, arguments);
    }
    struct match best = {0};
    const struct builtin_function *row = function;
    do {
        struct match match = {row};
        if (find_form(parser, &match, arguments) &&
            (!best.form || parser_has(parser, row->feature)))
            best = match;
    } while (!best.is_exact && !memcmp((++row)->name, function->name, TABLE_NAME_SIZE));
    if (!best.form)
        return NULL;
    parser_require(parser, name->position, best.function->feature, best.function->name);
    return expand(parser, &best, arguments);
}
