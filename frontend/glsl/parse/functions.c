/* Prototypes and definitions of functions, and of subroutine types. */
#include "frontend/glsl/builtins/builtins.h"
#include "frontend/glsl/parse/declarations.h"

enum { SUBROUTINE_INDEX_COUNT = 256 };

/* Its parameters are the parser's. */
struct header {
    const struct qualifiers *qualifiers;
    const struct token *name;
    const struct ir_type *return_type;
    enum ir_precision return_precision;
    bool has_body;
};

/* ---- The header ---- */

static void
check_parameter(struct parser *parser, const struct qualifiers *qualifiers,
                const struct ir_type *type, enum ir_mode mode)
{
    uint32_t position = qualifiers->position;
    unsigned allowed = QUALIFIER_BIT(TOKEN_IN) | QUALIFIER_BIT(TOKEN_OUT) |
                       QUALIFIER_BIT(TOKEN_INOUT) | QUALIFIERS_PRECISION;
    if (mode == IR_MODE_PARAMETER_IN)
        allowed |= QUALIFIER_BIT(TOKEN_CONST);
    parser_allow_qualifiers(parser, qualifiers, allowed, "this parameter");

    if (type->base == IR_VOID)
        parser_error(parser, position, "'void' must be all that is in the parameter list");
    else if (type->base == IR_ARRAY && !type->component_count)
        parser_error(parser, position, "an array parameter needs a size");
    else if (mode != IR_MODE_PARAMETER_IN && type->has_sampler)
        parser_error(parser, position, "a sampler cannot be an out or inout parameter");
    else if (mode != IR_MODE_PARAMETER_IN && type->base == IR_ARRAY)
        parser_require(parser, position, FEATURE_ARRAY_OUT_PARAMETERS,
                       "an array as an out or inout parameter");
}

static struct parameter
parse_parameter(struct parser *parser)
{
    struct qualifiers qualifiers;
    parse_qualifiers(parser, &qualifiers, true);
    const struct ir_type *type = parse_type(parser);
    const struct token *name = NULL;
    if (!next_is(parser, TOKEN_COMMA) && !next_is(parser, TOKEN_CLOSE_PAREN)) {
        name = expect_identifier(parser);
        type = parse_array_suffix(parser, type);
    }
    enum ir_mode mode = has_qualifier(&qualifiers, TOKEN_OUT)     ? IR_MODE_PARAMETER_OUT
                        : has_qualifier(&qualifiers, TOKEN_INOUT) ? IR_MODE_PARAMETER_INOUT
                                                                  : IR_MODE_PARAMETER_IN;
    check_parameter(parser, &qualifiers, type, mode);

    struct ir_variable *variable =
        ir_new_variable(&parser->builder, name ? ir_name_of(parser, name->word) : NULL,
                        type->component_count ? type : &ir_error_type, mode);
    variable->is_read_only = has_qualifier(&qualifiers, TOKEN_CONST);
    variable->qualifiers.precision =
        parser_settle_precision(parser, &qualifiers, type, qualifiers.position);
    return (struct parameter){variable, name, qualifiers.position};
}

static void
parse_parameters(struct parser *parser)
{
    const struct token *first = ++parser->token;
    parser->parameters.count = 0;
    if (first->kind == TOKEN_TYPE && first->word->type->base == IR_VOID &&
        first[1].kind == TOKEN_CLOSE_PAREN) {
        parser->token++;
    } else if (first->kind != TOKEN_CLOSE_PAREN) {
        do
            VECTOR_PUSH(parser->arena, &parser->parameters, parse_parameter(parser));
        while (accept_token(parser, TOKEN_COMMA));
    }
    expect_token(parser, TOKEN_CLOSE_PAREN);
}

/* Each struct is searched once, as one may be held many times over. */
static bool
holds_array(struct parser *parser, const struct ir_type *type)
{
    if (type->base != IR_STRUCT)
        return type->base == IR_ARRAY;
    struct word *known_free = words_intern_pair(&parser->unit->words, type, 0);
    for (uint32_t i = 0; !known_free->number && i < type->length; i++)
        if (holds_array(parser, type->fields[i].type))
            return true;
    known_free->number = 1;
    return false;
}

static void
check_return_type(struct parser *parser, const struct header *header)
{
    const struct ir_type *type = header->return_type;
    const struct qualifiers *qualifiers = header->qualifiers;
    uint32_t position = header->name->position;
    unsigned allowed = QUALIFIERS_PRECISION | QUALIFIER_BIT(TOKEN_SUBROUTINE);
    if (qualifiers->subroutine_types.count)
        allowed |= QUALIFIER_BIT(TOKEN_LAYOUT);
    parser_allow_qualifiers(parser, qualifiers, allowed, "a function");

    bool is_es_100 = parser->language->is_es && parser->language->version == 100;
    if ((type->base == IR_ARRAY && !type->component_count) || type->has_sampler ||
        type->base == IR_SUBROUTINE || (is_es_100 && holds_array(parser, type)))
        parser_error(parser, position, "a function cannot return %s", type->name);
    if (word_is(header->name->word, "main") && (type->base != IR_VOID || parser->parameters.count))
        parser_error(parser, position, "main must be void, with no parameters");
}

/* As if the function were called with its own parameters. */
static struct arguments
as_arguments(struct parser *parser)
{
    uint32_t first = parser->argument_stack.count;
    for_each_item (parameter, &parser->parameters)
        parser_push_argument(parser, (struct value){parameter->variable->reference});
    return parser_take_arguments(parser, first);
}

/* GLSL ES 1.00 lets a built-in function be overloaded but not replaced, and 3.00 allows neither. */
static void
check_against_builtins(struct parser *parser, const struct header *header)
{
    const struct builtin_function *builtin = builtin_find(parser, header->name->word);
    if (!builtin || builtin_is_legacy(parser, builtin))
        return;
    bool clashes = parser_has(parser, FEATURE_ES_300);
    if (!clashes) {
        struct ir_block *outer = parser->builder.block;
        struct ir_block discarded = {0};
        parser->builder.block = &discarded;
        clashes = builtin_call(parser, builtin, header->name, as_arguments(parser));
        parser->builder.block = outer;
    }
    if (clashes)
        parser_error(parser, header->name->position,
                     "'%s' is a built-in function, which GLSL ES does not let a shader redefine",
                     header->name->word->text);
}

/* ---- Overloads ---- */

static void
check_agreement(struct parser *parser, const struct overload *earlier, const struct header *header)
{
    const struct ir_function *function = earlier->function;
    for (uint32_t i = 0; i < parser->parameters.count; i++) {
        const struct ir_variable *before = function->parameters.items[i];
        const struct parameter *now = &parser->parameters.items[i];
        if (before->mode != now->variable->mode ||
            before->is_read_only != now->variable->is_read_only)
            parser_error(parser, now->position,
                         "this parameter has other qualifiers than '%s' was declared with",
                         function->name);
    }
    if (function->return_type != header->return_type ||
        earlier->return_precision != header->return_precision)
        parser_error(parser, header->name->position, "'%s' was declared with another return type",
                     function->name);
}

static void
take_parameters(struct parser *parser, struct ir_function *function)
{
    function->parameters.count = 0;
    for_each_item (parameter, &parser->parameters)
        VECTOR_PUSH(parser->arena, &function->parameters, parameter->variable);
}

static struct overload *
new_overload(struct parser *parser, const struct header *header)
{
    struct overload *overload = ARENA_NEW(parser->arena, struct overload);
    overload->function = ir_new_function(&parser->builder, ir_name_of(parser, header->name->word),
                                         header->return_type);
    overload->return_precision = header->return_precision;
    take_parameters(parser, overload->function);
    return overload;
}

static void
declare_again(struct parser *parser, const struct overload *earlier, const struct header *header)
{
    const struct ir_function *function = earlier->function;
    check_agreement(parser, earlier, header);
    if (header->has_body)
        take_parameters(parser, earlier->function);
    if (header->has_body && function->definition)
        parser_error(parser, header->name->position, "'%s' is already defined", function->name);
    if (!header->has_body && !function->definition && parser->language->version == 100)
        parser_error(parser, header->name->position, "'%s' already has a prototype",
                     function->name);
}

static struct overload *
declare_overload(struct parser *parser, const struct header *header)
{
    struct word *name = header->name->word;
    struct overload *earlier =
        name->overloads ? parser_exact_overload(parser, name, as_arguments(parser)) : NULL;
    if (earlier) {
        declare_again(parser, earlier, header);
        return earlier;
    }

    if (name->symbol && !name->symbol->scope &&
        (name->symbol->kind == SYMBOL_TYPE || parser_has(parser, FEATURE_GLSL_120_OR_ES)))
        parser_error(parser, header->name->position, "'%s' is already declared in this scope",
                     name->text);
    struct overload *overload = new_overload(parser, header);
    parser_add_overload(parser, name, overload);
    return overload;
}

/* ---- Subroutines ---- */

static void
declare_subroutine_type(struct parser *parser, const struct header *header)
{
    if (header->has_body)
        glsl_fatal(parser->unit, header->name->position, "a subroutine type cannot have a body");
    struct overload *prototype = new_overload(parser, header);
    const struct ir_type *type =
        ir_subroutine_type(parser->builder.context, prototype->function->name);
    prototype->function->subroutine_type = type;
    parser_subroutine_word(parser, type)->overloads = prototype;
    parser_declare(parser, header->name, SYMBOL_TYPE)->type = type;
}

static void
implement_subroutines(struct parser *parser, struct ir_function *function,
                      const struct header *header)
{
    const struct qualifiers *qualifiers = header->qualifiers;
    if (!header->has_body)
        parser_error(parser, qualifiers->position, "a prototype cannot have subroutine(...)");
    for_each_item (type, &qualifiers->subroutine_types) {
        const struct overload *prototype = parser_subroutine_word(parser, *type)->overloads;
        if (overload_has_types(prototype, as_arguments(parser)))
            check_agreement(parser, prototype, header);
        else
            parser_error(parser, header->name->position,
                         "'%s' does not have the parameters of subroutine type '%s'",
                         function->name, (*type)->name);
        VECTOR_PUSH(parser->arena, &function->implements, *type);
    }

    parser_allow_layouts(parser, qualifiers, LAYOUT_BIT(IR_INDEX), "a function");
    function->subroutine_index = layout_or(qualifiers, IR_INDEX, -1);
    if (function->subroutine_index >= 0)
        parser_require(parser, qualifiers->position, FEATURE_UNIFORM_LOCATIONS,
                       "a subroutine's index");
    if (function->subroutine_index >= SUBROUTINE_INDEX_COUNT)
        parser_error(parser, qualifiers->position, "a subroutine's index must be from 0 to %d",
                     SUBROUTINE_INDEX_COUNT - 1);
}

/* GL asks for a subroutine by its name alone. */
static void
check_subroutine_is_unique(struct parser *parser, const struct header *header)
{
    struct word *definitions = words_intern_pair(&parser->unit->words, header->name->word, 0);
    bool is_subroutine = header->qualifiers->subroutine_types.count;
    enum { DEFINED = 1, AS_SUBROUTINE = 2 };
    if (definitions->number & (is_subroutine ? DEFINED : AS_SUBROUTINE))
        parser_error(parser, header->name->position, "subroutine '%s' cannot be overloaded",
                     header->name->word->text);
    definitions->number |= DEFINED | (is_subroutine ? AS_SUBROUTINE : 0);
}

/* ---- The body ---- */

/* No other shader can use them, so each is as long as its highest index needs. */
static void
size_locals(struct parser *parser)
{
    for_each_item (item, &parser->unsized_locals) {
        struct ir_variable *variable = *item;
        if (is_unsized(variable->type))
            ir_set_variable_type(variable,
                                 ir_array_type(parser->builder.context, variable->type->element,
                                               MAX(variable->highest_index + 1, 1)));
    }
    parser->unsized_locals.count = 0;
}

/* The parameters and the body share one scope. */
static void
parse_body(struct parser *parser, struct overload *overload, const struct header *header)
{
    struct ir_function *function = overload->function;
    function->return_type = header->return_type;
    ir_begin_body(&parser->builder, function);
    open_scope(parser);
    for_each_item (parameter, &parser->parameters) {
        if (parameter->name)
            parser_declare(parser, parameter->name, SYMBOL_VARIABLE)->variable =
                parameter->variable;
        else
            parser_error(parser, parameter->position, "this parameter needs a name");
    }

    parser->has_return = parser->writes_globals = false;
    parse_list(parser, parse_statement, TOKEN_CLOSE_BRACE);
    if (!parser->has_return && function->return_type->base < IR_VOID)
        parser_error(parser, header->name->position, "'%s' must return %s, but has no 'return'",
                     function->name, function->return_type->name);
    overload->is_pure = !parser->writes_globals;
    size_locals(parser);
    parser_close_scope(parser);
    ir_end_body(&parser->builder);
}

void
parse_function(struct parser *parser, const struct qualifiers *qualifiers,
               const struct ir_type *return_type, const struct token *name)
{
    struct header header = {qualifiers, name, return_type};
    header.return_precision =
        parser_settle_precision(parser, qualifiers, return_type, name->position);
    parse_parameters(parser);
    header.has_body = accept_token(parser, TOKEN_OPEN_BRACE);
    if (parser->scope && (header.has_body || parser_has(parser, FEATURE_GLSL_120_OR_ES)))
        glsl_fatal(parser->unit, name->position, "a function cannot be declared inside another");
    if (!header.has_body)
        expect_token(parser, TOKEN_SEMICOLON);
    check_return_type(parser, &header);
    if (has_qualifier(qualifiers, TOKEN_SUBROUTINE) && !qualifiers->subroutine_types.count) {
        declare_subroutine_type(parser, &header);
        return;
    }

    parser_check_name(parser, name);
    if (parser->language->is_es)
        check_against_builtins(parser, &header);
    struct overload *overload = declare_overload(parser, &header);
    if (qualifiers->subroutine_types.count)
        implement_subroutines(parser, overload->function, &header);
    if (header.has_body && parser_has(parser, FEATURE_SUBROUTINES))
        check_subroutine_is_unique(parser, &header);
    if (header.has_body)
        parse_body(parser, overload, &header);
}
