/* Tells the kinds of declaration apart, and declares variables. */
#include "frontend/glsl/parse/declarations.h"

/* One name of a declaration. */
struct declarator {
    const struct qualifiers *qualifiers;
    const struct token *name;
    const struct ir_type *type;
    enum ir_mode mode;
    struct ir_expr *initializer; /* converted to `type`; NULL if there is none, or it is wrong */
    bool has_initializer;
};

bool
parser_sees_declaration(struct parser *parser)
{
    const struct token *token = parser->token;
    if (token->kind >= TOKEN_PRECISION || token->kind == TOKEN_STRUCT)
        return true;
    if (!parser_sees_type(parser))
        return false;

    /* A '(' after the type and its sizes makes a constructor. */
    token += token->kind == TOKEN_UNSIGNED && token[1].kind == TOKEN_TYPE ? 2 : 1;
    for (unsigned depth = 0; token->kind != TOKEN_END; token++) {
        if (!depth && token->kind != TOKEN_OPEN_BRACKET)
            break;
        depth += (token->kind == TOKEN_OPEN_BRACKET) - (token->kind == TOKEN_CLOSE_BRACKET);
    }
    return token->kind != TOKEN_OPEN_PAREN;
}

/* What kind of variable it is, if that kind needs a constant initialiser; or NULL. */
static const char *
reason_for_constant(const struct parser *parser, const struct declarator *declarator)
{
    if (has_qualifier(declarator->qualifiers, TOKEN_CONST))
        return parser->scope && parser_has(parser, FEATURE_PACK_420) ? NULL : "a const";
    if (declarator->mode == IR_MODE_UNIFORM)
        return "a uniform";
    return !parser->scope && parser->language->is_es ? "a global" : NULL;
}

static void
check_may_be_initialized(struct parser *parser, const struct declarator *declarator)
{
    uint32_t position = declarator->name->position;
    if (declarator->mode == IR_MODE_INPUT || declarator->mode == IR_MODE_OUTPUT ||
        declarator->type->has_sampler)
        parser_error(parser, position, "an input, output or sampler cannot have an initialiser");
    else if (declarator->mode == IR_MODE_UNIFORM)
        parser_require(parser, position, FEATURE_GLSL_120_DESKTOP, "initialising a uniform");
    else if (declarator->type->base == IR_ARRAY)
        parser_require(parser, position, FEATURE_ARRAY_VALUES, "initialising an array");
}

/* The variable is not yet in scope in its own initialiser. */
static void
parse_declarator_value(struct parser *parser, struct declarator *declarator)
{
    check_may_be_initialized(parser, declarator);
    struct folding before = parser->folding;
    struct value value = parse_initializer(parser, declarator->type);
    if (declarator->type->base == IR_ARRAY && sizes_complete(declarator->type, value.expr->type))
        declarator->type = value.expr->type;
    if (is_unsized(value.expr->type)) {
        parser_error(parser, value.position, "an unsized array has no whole value");
        return;
    }
    declarator->initializer = parser_coerce(parser, value, declarator->type, "the initial value");

    const char *reason = reason_for_constant(parser, declarator);
    if (reason && declarator->initializer &&
        !parser_is_constant(parser, value, before, FEATURE_ES_300)) {
        parser_error(parser, value.position, "the initial value of %s must be constant", reason);
        declarator->initializer = NULL;
    }
}

static void
check_type(struct parser *parser, struct declarator *declarator)
{
    const struct token *name = declarator->name;
    const struct ir_type *type = declarator->type;
    bool is_subroutine = ir_without_arrays(type)->base == IR_SUBROUTINE;
    if (type->base == IR_VOID) {
        parser_error(parser, name->position, "'%s' cannot be void", name->word->text);
        declarator->type = &ir_error_type;
    } else if (type->has_sampler && declarator->mode != IR_MODE_UNIFORM) {
        parser_error(parser, name->position, "a sampler must be a uniform or a parameter");
    } else if (is_subroutine != has_qualifier(declarator->qualifiers, TOKEN_SUBROUTINE) ||
               (is_subroutine && declarator->mode != IR_MODE_UNIFORM)) {
        parser_error(parser, name->position,
                     "a subroutine type and 'subroutine uniform' go only with each other");
    } else if (declarator->mode == IR_MODE_INPUT || declarator->mode == IR_MODE_OUTPUT) {
        parser_check_interface_type(parser, type, declarator->mode, name);
        if (declarator->mode == IR_MODE_INPUT && stage_is(parser, NV50CC_STAGE_GEOMETRY))
            declarator->type = parser_size_vertex_array(parser, type, name->position);
    }
}

static void
check_sizes(struct parser *parser, const struct ir_type *type, uint32_t position)
{
    parser_check_inner_sizes(parser, type, position);
    if (is_unsized(type) && parser->language->is_es)
        parser_error(parser, position, "in GLSL ES an array needs a size");
}

static void
initialize(struct parser *parser, struct ir_variable *variable, const struct declarator *declarator)
{
    struct ir_builder *builder = &parser->builder;
    struct ir_expr *value = declarator->initializer;
    if (!value && parser->scope && language_option(parser->language, OPTION_ZERO_INIT) &&
        variable->type->component_count && !variable->type->has_sampler)
        value = ir_uniform_constant(builder, variable->type, 0);
    if (!value)
        return;
    if (!parser->scope && ir_is_constant(value))
        variable->initializer = value;
    if (variable->mode != IR_MODE_UNIFORM)
        ir_assign(builder, ir_use(variable), value);
}

static struct ir_variable *
new_variable(struct parser *parser, const struct declarator *declarator,
             enum ir_precision precision)
{
    const struct qualifiers *qualifiers = declarator->qualifiers;
    const struct ir_type *type = declarator->type;
    enum ir_mode mode = declarator->mode;
    struct ir_variable *variable =
        ir_new_variable(&parser->builder, ir_name_of(parser, declarator->name->word), type, mode);
    variable->qualifiers.precision = precision;
    variable->is_read_only =
        has_qualifier(qualifiers, TOKEN_CONST) || mode == IR_MODE_UNIFORM || mode == IR_MODE_INPUT;
    variable->is_implicitly_sized = is_unsized(type);
    if (variable->is_implicitly_sized && parser->scope)
        VECTOR_PUSH(parser->arena, &parser->unsized_locals, variable);

    if (qualifiers->words) {
        parser_apply_interpolation(parser, qualifiers, type, mode, &variable->qualifiers);
        parser_apply_layout(parser, qualifiers, type, mode, &variable->qualifiers);
    }
    return variable;
}

/* Its uses are its value. A global one also stays a variable, for the linker to compare. */
static void
declare_constant(struct parser *parser, const struct declarator *declarator,
                 enum ir_precision precision)
{
    if (!declarator->has_initializer)
        parser_error(parser, declarator->name->position, "const '%s' needs an initial value",
                     declarator->name->word->text);
    unsigned plain = QUALIFIER_BIT(TOKEN_CONST) | QUALIFIERS_PRECISION;
    if (!parser->scope || (declarator->qualifiers->words & ~plain))
        new_variable(parser, declarator, precision)->initializer = declarator->initializer;
    parser_declare(parser, declarator->name, SYMBOL_CONSTANT)->constant =
        declarator->initializer ? declarator->initializer : parser->poison;
}

static struct ir_variable *
variable_in_this_scope(struct parser *parser, struct word *word)
{
    const struct symbol *symbol = find_symbol(parser, word);
    return symbol && symbol->kind == SYMBOL_VARIABLE && symbol->scope == parser->scope
               ? symbol->variable
               : NULL;
}

/* From after the name. */
static void
parse_declarator(struct parser *parser, const struct qualifiers *qualifiers,
                 const struct ir_type *base, const struct token *name, enum ir_mode mode)
{
    struct declarator declarator = {qualifiers, name, parse_array_suffix(parser, base), mode};
    struct ir_variable *earlier = variable_in_this_scope(parser, name->word);
    if (!earlier || !earlier->builtin)
        check_type(parser, &declarator);
    enum ir_precision precision =
        parser_settle_precision(parser, qualifiers, declarator.type, name->position);

    declarator.has_initializer = accept_token(parser, TOKEN_ASSIGN);
    if (declarator.has_initializer)
        parse_declarator_value(parser, &declarator);
    else if (declarator.type->base == IR_ARRAY)
        check_sizes(parser, declarator.type, name->position);

    if (earlier) {
        parser_redeclare(parser, earlier, qualifiers, declarator.type, declarator.mode,
                         name->position);
        if (declarator.initializer && earlier->type == declarator.type)
            initialize(parser, earlier, &declarator);
    } else if (has_qualifier(qualifiers, TOKEN_CONST) &&
               (!declarator.initializer || ir_is_constant(declarator.initializer))) {
        declare_constant(parser, &declarator, precision);
    } else {
        struct ir_variable *variable = new_variable(parser, &declarator, precision);
        parser_declare(parser, name, SYMBOL_VARIABLE)->variable = variable;
        initialize(parser, variable, &declarator);
    }
}

struct value
parse_condition_variable(struct parser *parser)
{
    struct qualifiers qualifiers;
    parse_qualifiers(parser, &qualifiers, false);
    const struct ir_type *type = parse_type(parser);
    const struct token *name = expect_identifier(parser);
    if (!next_is(parser, TOKEN_ASSIGN))
        parser_expected(parser, "'='");
    parse_declarator(parser, &qualifiers, type, name, parser_mode_of(parser, &qualifiers));

    const struct symbol *symbol = name->word->symbol;
    return (struct value){symbol->kind == SYMBOL_CONSTANT ? symbol->constant
                                                          : ir_use(symbol->variable),
                          name->position};
}

/* False if a type comes next after all. */
static bool
parse_typeless_declaration(struct parser *parser, const struct qualifiers *qualifiers)
{
    const struct token *next = parser->token;
    if (qualifiers->layout && accept_token(parser, TOKEN_SEMICOLON))
        parser_apply_default_layout(parser, qualifiers);
    else if (next->kind == TOKEN_IDENTIFIER && next[1].kind == TOKEN_OPEN_BRACE)
        parse_block(parser, qualifiers);
    else if (qualifiers->words == QUALIFIER_BIT(TOKEN_INVARIANT) && !parser_sees_type(parser))
        parse_invariant_names(parser);
    return parser->token != next;
}

static void
check_nameless(struct parser *parser, const struct qualifiers *qualifiers,
               const struct ir_type *type)
{
    check_sizes(parser, type, qualifiers->position);
    if (qualifiers->precision)
        parser_settle_precision(parser, qualifiers, type, qualifiers->position);
}

void
parse_declaration(struct parser *parser)
{
    if (accept_token(parser, TOKEN_PRECISION)) {
        parse_precision_statement(parser);
        return;
    }
    struct qualifiers qualifiers;
    parse_qualifiers(parser, &qualifiers, false);
    if (qualifiers.words && !next_is(parser, TOKEN_TYPE) &&
        parse_typeless_declaration(parser, &qualifiers))
        return;

    const struct ir_type *type = parse_type(parser);
    bool is_nameless = next_is(parser, TOKEN_SEMICOLON) || next_is(parser, TOKEN_COMMA);
    const struct token *name = is_nameless ? NULL : expect_identifier(parser);
    if (next_is(parser, TOKEN_OPEN_PAREN)) {
        parse_function(parser, &qualifiers, type, name);
        return;
    }

    enum ir_mode mode = parser_mode_of(parser, &qualifiers);
    if (name)
        parse_declarator(parser, &qualifiers, type, name, mode);
    else
        check_nameless(parser, &qualifiers, type);
    while (accept_token(parser, TOKEN_COMMA))
        parse_declarator(parser, &qualifiers, type, expect_identifier(parser), mode);
    expect_token(parser, TOKEN_SEMICOLON);
}
