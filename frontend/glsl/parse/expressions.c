/* The grammar of expressions, and the operators that evaluate an operand only sometimes. */
#include "frontend/glsl/numbers.h"
#include "frontend/glsl/parse/declarations.h"

/* An operand whose statements are kept apart, until it is known whether they need a branch. */
struct arm {
    struct value value;
    struct ir_block block;
};

static struct value parse_binary(struct parser *parser, unsigned lowest_precedence);

/* The two sides of a statement's assignment are not levels that its author would count. */
static inline void
enter_expression(struct parser *parser)
{
    if (UNLIKELY(++parser->expression_depth > LIMIT_NESTING + 2))
        glsl_too_deep(parser->unit, parser->token->position, "expressions");
}

/* Mesa's preprocessor writes text, so there `SIZE.0` is one number if the macro SIZE gives digits.
 */
static struct token
take_number(struct parser *parser)
{
    struct token number = *parser->token++;
    const struct token *next = parser->token;
    if (UNLIKELY(next->kind == TOKEN_NUMBER) && next->text[0] == '.' && next->text[-1] > ' ') {
        number.text = arena_printf(parser->arena, "%.*s%.*s", number.length, number.text,
                                   next->length, next->text);
        number.length = MIN(number.length + next->length, UINT16_MAX);
        parser->token++;
    }
    return number;
}

static struct value
parse_number(struct parser *parser)
{
    const struct token taken = take_number(parser);
    const struct token *token = &taken;
    struct number number = read_glsl_number(parser->arena, token->text, token->length);
    struct ir_builder *builder = &parser->builder;
    if (number.kind == NUMBER_INVALID)
        return parser_poison(parser, token->position, "'%.*s' is not a number", token->length,
                             token->text);
    if (number.kind == NUMBER_FLOAT)
        return (struct value){ir_float(builder, number.real), token->position};

    if (number.integer > UINT32_MAX)
        (parser_has(parser, FEATURE_GLSL_130) ? glsl_error : glsl_warning)(
            parser->unit, token->position, "%.*s does not fit in 32 bits", token->length,
            token->text);
    const struct ir_type *type = ir_scalar_type(number.kind == NUMBER_UINT ? IR_UINT : IR_INT);
    return (struct value){ir_uniform_constant(builder, type, number.integer), token->position};
}

static struct value
parse_type_expression(struct parser *parser)
{
    uint32_t position = parser->token->position;
    return parse_constructor(parser, parse_type(parser), position);
}

static struct value
parse_name(struct parser *parser)
{
    const struct token *name = parser->token;
    const struct symbol *symbol = find_symbol(parser, name->word);
    if (symbol && symbol->kind == SYMBOL_TYPE)
        return parse_type_expression(parser);
    parser->token++;
    if (next_is(parser, TOKEN_OPEN_PAREN))
        return parse_call(parser, name);

    if (UNLIKELY(!symbol)) {
        if (next_is(parser, TOKEN_IDENTIFIER) || parser->token->kind >= TOKEN_TYPE) {
            parser_refuse_lost_keyword(parser, name);
            parser_error(parser, name->position, "'%s' is not a type", name->word->text);
            parser_abandon(parser);
        }
        if (!name->word->was_skipped)
            parser_report_undeclared(parser, name);
        return poisoned(parser, name->position);
    }
    if (symbol->kind == SYMBOL_VARIABLE)
        return (struct value){ir_use(symbol->variable), name->position, .is_place = true};
    if (symbol->kind == SYMBOL_CONSTANT)
        return (struct value){symbol->constant, name->position};
    if (symbol->kind == SYMBOL_GL_IN)
        return parse_gl_in(parser, name->position);
    return parser_poison(parser, name->position, "'%s' names a block, not a variable",
                         name->word->text);
}

static inline struct value
parse_primary(struct parser *parser)
{
    const struct token *token = parser->token;
    switch (token->kind) {
    case TOKEN_IDENTIFIER:
        return parse_name(parser);
    case TOKEN_NUMBER:
        return parse_number(parser);
    case TOKEN_TYPE:
    case TOKEN_UNSIGNED:
        return parse_type_expression(parser);
    case TOKEN_TRUE:
    case TOKEN_FALSE:
        parser->token++;
        return (struct value){ir_bool(&parser->builder, token->kind == TOKEN_TRUE),
                              token->position};
    case TOKEN_OPEN_PAREN: {
        parser->token++;
        struct value inner = parse_expression(parser);
        expect_token(parser, TOKEN_CLOSE_PAREN);
        return inner;
    }
    default:
        parser_expected(parser, "an expression");
    }
}

/* Whether nothing will read the expression that runs from `start` to here. */
static bool
result_is_unused(const struct parser *parser, const struct token *start)
{
    return start == parser->unused_result &&
           (next_is(parser, TOKEN_SEMICOLON) || next_is(parser, TOKEN_CLOSE_PAREN));
}

/* An input block and an output block are never one type, even if they are declared alike. */
static void
copy_block(struct ir_builder *builder, struct ir_expr *target, struct ir_expr *source)
{
    target = ir_pin_indices(builder, target);
    for (uint32_t i = 0; i < target->type->length; i++)
        ir_assign(builder, ir_field(builder, target, i), ir_field(builder, source, i));
}

/* The result reads the target again, so an index in it must not change meanwhile. */
static struct value
assign(struct parser *parser, struct value target, struct value value, bool is_unused)
{
    if (is_poison(target) || is_poison(value) || !parser_note_write(parser, target))
        return poisoned(parser, target.position);
    const struct ir_type *type = target.expr->type;
    if (type->base == IR_ARRAY) {
        parser_require(parser, target.position, FEATURE_ARRAY_VALUES, "assigning a whole array");
        if (!type->length)
            return parser_poison(parser, target.position, "cannot assign to an unsized array");
    }
    if (type->base == IR_INTERFACE && ir_types_match(type, value.expr->type)) {
        copy_block(&parser->builder, target.expr, value.expr);
        return (struct value){target.expr, target.position};
    }
    struct ir_expr *converted = parser_coerce(parser, value, type, "the assigned value");
    if (!converted)
        return poisoned(parser, target.position);
    struct ir_expr *place = is_unused ? target.expr : ir_pin_indices(&parser->builder, target.expr);
    ir_assign(&parser->builder, place, converted);
    return (struct value){place, target.position};
}

static NOINLINE struct value
step(struct parser *parser, const struct token *symbol, struct value target, bool gives_old_value)
{
    struct ir_builder *builder = &parser->builder;
    const struct ir_type *type = target.expr->type;
    if (is_poison(target))
        return target;
    if (type->base > IR_UINT)
        return parser_poison(parser, symbol->position, "'%s' cannot take %s",
                             punctuator_spelling(symbol->kind), type->name);

    struct ir_expr *old = gives_old_value ? ir_snapshot(builder, target.expr) : target.expr;
    struct ir_expr *one = ir_convert(builder, ir_int(builder, 1), type->base);
    enum ir_op op = symbol->kind == TOKEN_INCREMENT ? IR_OP_ADD : IR_OP_SUB;
    struct value next = {ir_binary(builder, op, old, one), symbol->position};
    struct value result = assign(parser, target, next, gives_old_value);
    return gives_old_value ? (struct value){old, target.position} : result;
}

static inline bool
sees_suffix(const struct parser *parser)
{
    return parser->token->kind >= TOKEN_OPEN_BRACKET && parser->token->kind <= TOKEN_DECREMENT;
}

static struct value
parse_suffixes(struct parser *parser, const struct token *start, struct value value)
{
    for (;;) {
        const struct token *symbol = parser->token;
        if (accept_token(parser, TOKEN_DOT)) {
            value = parse_member(parser, value);
        } else if (accept_token(parser, TOKEN_OPEN_BRACKET)) {
            value = parse_index(parser, value);
            if (value.expr->type->base == IR_SUBROUTINE && next_is(parser, TOKEN_OPEN_PAREN))
                value = parse_subroutine_call(parser, value);
        } else if (accept_token(parser, TOKEN_INCREMENT) || accept_token(parser, TOKEN_DECREMENT)) {
            value = step(parser, symbol, value, !result_is_unused(parser, start));
        } else {
            return value;
        }
    }
}

static NOINLINE struct value
parse_any_unary(struct parser *parser)
{
    const struct token *token = parser->token;
    unsigned kind = token->kind;
    if (LIKELY(kind > TOKEN_TILDE) ||
        (kind < TOKEN_INCREMENT && kind != TOKEN_MINUS && kind != TOKEN_PLUS)) {
        struct value value = parse_primary(parser);
        return sees_suffix(parser) ? parse_suffixes(parser, token, value) : value;
    }
    parser->token++;
    enter_expression(parser);
    struct value operand = parse_any_unary(parser);
    parser->expression_depth--;
    if (kind == TOKEN_INCREMENT || kind == TOKEN_DECREMENT)
        return step(parser, token, operand, false);
    return parser_apply_unary(parser, token, operand);
}

/* Most operands are a variable, which takes no call. */
static inline struct value
parse_unary(struct parser *parser)
{
    const struct token *token = parser->token;
    const struct symbol *symbol = token->kind == TOKEN_IDENTIFIER ? token->word->symbol : NULL;
    if (!symbol || symbol->kind != SYMBOL_VARIABLE || token[1].kind == TOKEN_OPEN_PAREN)
        return parse_any_unary(parser);
    parser->token++;
    struct value value = {ir_use(symbol->variable), token->position, .is_place = true};
    return sees_suffix(parser) ? parse_suffixes(parser, token, value) : value;
}

/* Assigns one arm's value or the other's to a temporary, under a branch. */
static struct ir_expr *
branch(struct parser *parser, struct ir_expr *condition, struct arm arms[2])
{
    struct ir_builder *builder = &parser->builder;
    struct ir_block *outer = builder->block;
    const struct ir_type *type = arms[0].value.expr->type;
    struct ir_expr *result =
        type->base == IR_VOID ? arms[0].value.expr : ir_use(ir_new_temporary(builder, type));
    struct ir_statement *statement = ir_if(builder, condition);
    for (unsigned i = 0; i < 2; i++) {
        builder->block = ir_inner_block(statement, i);
        ir_splice(builder->block, &arms[i].block);
        if (type->base != IR_VOID)
            ir_assign(builder, result, arms[i].value.expr);
    }
    builder->block = outer;
    return result;
}

static NOINLINE struct value
parse_short_circuit(struct parser *parser, enum token_kind kind, struct value left)
{
    struct ir_builder *builder = &parser->builder;
    bool is_or = kind == TOKEN_OR;
    const char *what = is_or ? "an operand of '||'" : "an operand of '&&'";
    struct ir_expr *first = parser_condition(parser, left, what);

    struct arm arms[2] = {0};
    struct arm *second = &arms[is_or];
    struct ir_block *outer = builder->block;
    uint32_t costly_before = parser->costly_count;
    builder->block = &second->block;
    second->value.expr =
        parser_condition(parser, parse_binary(parser, token_precedence[kind] + 1), what);
    builder->block = outer;

    if (parser->costly_count != costly_before) {
        arms[!is_or].value.expr = ir_bool(builder, is_or);
        return (struct value){branch(parser, first, arms), left.position};
    }
    ir_splice(outer, &second->block);
    enum ir_op op = is_or ? IR_OP_LOGIC_OR : IR_OP_LOGIC_AND;
    return (struct value){ir_binary(builder, op, first, second->value.expr), left.position};
}

static struct value
parse_operators(struct parser *parser, struct value left, unsigned lowest_precedence)
{
    do {
        const struct token *symbol = parser->token++;
        if (symbol->kind == TOKEN_AND || symbol->kind == TOKEN_OR) {
            left = parse_short_circuit(parser, symbol->kind, left);
            continue;
        }
        struct checkpoint checkpoint = parser_checkpoint(parser);
        struct value right = parse_binary(parser, token_precedence[symbol->kind] + 1);
        left.expr = as_it_was(parser, checkpoint, left.expr, false);
        left = parser_apply_binary(parser, symbol->kind, symbol->position, left, right);
    } while (token_precedence[parser->token->kind] >= lowest_precedence);
    return left;
}

static inline struct value
parse_binary(struct parser *parser, unsigned lowest_precedence)
{
    struct value left = parse_unary(parser);
    return token_precedence[parser->token->kind] < lowest_precedence
               ? left
               : parse_operators(parser, left, lowest_precedence);
}

/* Converts the arms to one type, each in its own block. */
static bool
unify_arms(struct parser *parser, struct arm arms[2], uint32_t position)
{
    const struct ir_type *types[] = {arms[0].value.expr->type, arms[1].value.expr->type};
    unsigned weaker = !parser_can_convert(parser, types[0], types[1]);
    parser->builder.block = &arms[weaker].block;
    struct ir_expr *converted = parser_convert(parser, arms[weaker].value, types[!weaker]);
    if (!converted) {
        parser_error(parser, position, "the two sides of ':' must have one type, not %s and %s",
                     types[0]->name, types[1]->name);
        return false;
    }
    arms[weaker].value.expr = converted;

    const struct ir_type *type = converted->type;
    unsigned base = ir_without_arrays(type)->base;
    if (type->has_sampler || is_unsized(type) || base == IR_INTERFACE || base == IR_SUBROUTINE) {
        parser_error(parser, position, "'?:' cannot choose a value of type %s", type->name);
        return false;
    }
    return type->base != IR_ARRAY ||
           parser_require(parser, position, FEATURE_GLSL_120, "choosing an array with '?:'");
}

static NOINLINE struct value
parse_choice(struct parser *parser, struct value test)
{
    struct ir_builder *builder = &parser->builder;
    struct ir_expr *condition = parser_condition(parser, test, "the condition of '?:'");
    struct ir_block *outer = builder->block;
    uint32_t costly_before = parser->costly_count;
    struct arm arms[2] = {0};

    builder->block = &arms[0].block;
    arms[0].value = parse_expression(parser);
    uint32_t position = parser->token->position;
    expect_token(parser, TOKEN_COLON);
    builder->block = &arms[1].block;
    arms[1].value = parse_assignment(parser);
    bool is_sound = !is_poison(arms[0].value) && !is_poison(arms[1].value) &&
                    unify_arms(parser, arms, position);
    builder->block = outer;
    if (!is_sound)
        return poisoned(parser, test.position);

    if (ir_is_constant(condition)) {
        struct arm *chosen = &arms[!condition->components[0]];
        ir_splice(outer, &chosen->block);
        return (struct value){chosen->value.expr, test.position};
    }
    if (parser->costly_count != costly_before || !ir_is_scalar_or_vector(arms[0].value.expr->type))
        return (struct value){branch(parser, condition, arms), test.position};
    ir_splice(outer, &arms[0].block);
    ir_splice(outer, &arms[1].block);
    return (struct value){
        ir_ternary(builder, IR_OP_CSEL, condition, arms[0].value.expr, arms[1].value.expr),
        test.position};
}

static NOINLINE struct value
parse_assigned_value(struct parser *parser, const struct token *start, struct value target)
{
    const struct token *symbol = parser->token++;
    struct checkpoint checkpoint = parser_checkpoint(parser);
    struct value value = parse_assignment(parser);
    target.expr = as_it_was(parser, checkpoint, target.expr, true);
    if (symbol->kind != TOKEN_ASSIGN)
        value = parser_apply_binary(parser, symbol->kind - TOKEN_STAR_ASSIGN + TOKEN_STAR,
                                    symbol->position, target, value);
    return assign(parser, target, value, result_is_unused(parser, start));
}

struct value
parse_assignment(struct parser *parser)
{
    const struct token *start = parser->token;
    enter_expression(parser);
    struct value value = parse_binary(parser, 1);
    if (accept_token(parser, TOKEN_QUESTION))
        value = parse_choice(parser, value);
    else if (parser->token->kind >= TOKEN_ASSIGN && parser->token->kind <= TOKEN_BAR_ASSIGN)
        value = parse_assigned_value(parser, start, value);
    parser->expression_depth--;
    return value;
}

struct value
parse_expression(struct parser *parser)
{
    struct value value = parse_assignment(parser);
    while (accept_token(parser, TOKEN_COMMA)) {
        parser->folding.comma_count++;
        value = parse_assignment(parser);
        value.is_place = false;
    }
    return value;
}

void
parse_effects(struct parser *parser)
{
    parser->unused_result = parser->token;
    parse_expression(parser);
}

bool
parser_is_constant(struct parser *parser, struct value value, struct folding before,
                   enum feature without_commas)
{
    if (!ir_is_constant(value.expr) ||
        (parser->folding.comma_count != before.comma_count && parser_has(parser, without_commas)))
        return false;
    if (parser->folding.builtin_call_count != before.builtin_call_count)
        parser_require(parser, value.position, FEATURE_CONSTANT_CALLS,
                       "a call in a constant expression");
    return true;
}

bool
parse_integer_constant(struct parser *parser, const char *what, int32_t *result)
{
    struct folding before = parser->folding;
    struct value value = parse_assignment(parser);
    if (is_poison(value))
        return false;

    const struct ir_type *type = value.expr->type;
    if (!parser_is_constant(parser, value, before, FEATURE_GLSL_120) || !ir_is_integer(type) ||
        !ir_is_scalar(type)) {
        parser_error(parser, value.position, "%s must be a constant integer", what);
        return false;
    }
    *result = (int32_t)value.expr->components[0];
    return true;
}
