/* Indices, fields, swizzles and length(). */
#include "frontend/glsl/parse/declarations.h"

/* Up to and over the ']'. */
static struct value
parse_subscript(struct parser *parser)
{
    struct value index = parse_expression(parser);
    expect_token(parser, TOKEN_CLOSE_BRACKET);
    const struct ir_type *type = index.expr->type;
    if (is_poison(index) || (ir_is_integer(type) && ir_is_scalar(type)))
        return index;
    return parser_poison(parser, index.position, "an index must be an integer, not %s", type->name);
}

static void
check_constant_index(struct parser *parser, struct ir_expr *whole, struct value index)
{
    int32_t number = (int32_t)index.expr->components[0];
    uint32_t count = ir_element_count(whole->type);
    if (number < 0 || (count && (uint32_t)number >= count)) {
        parser_error(parser, index.position, "index %d is outside %s", number, whole->type->name);
        return;
    }
    const struct ir_variable *root = count ? NULL : ir_root_variable(whole);
    bool picks_vertex = root && whole->op == IR_OP_VARIABLE && root->mode == IR_MODE_INPUT &&
                        stage_is(parser, NV50CC_STAGE_GEOMETRY);
    if (root && root->builtin && !picks_vertex)
        parser_check_builtin_length(parser, root, number + 1u, index.position);
}

static void
check_dynamic_index(struct parser *parser, struct ir_expr *array, uint32_t position)
{
    unsigned base = ir_without_arrays(array->type)->base;
    const struct ir_variable *root = ir_root_variable(array);
    if (!array->type->length)
        parser_error(parser, position, "the index into an unsized array must be constant");
    else if (base == IR_INTERFACE && root && root->mode == IR_MODE_UNIFORM)
        parser_error(parser, position,
                     "the index into an array of uniform blocks must be constant");
    else if (base == IR_SAMPLER && parser_has(parser, FEATURE_GLSL_130))
        parser_error(parser, position, "the index into an array of samplers must be constant");
}

static struct value
apply_index(struct parser *parser, struct value whole, struct value index)
{
    const struct ir_type *type = whole.expr->type;
    if (is_poison(whole) || is_poison(index))
        return poisoned(parser, whole.position);
    if (type->base != IR_ARRAY && (!ir_is_numeric(type) || ir_is_scalar(type)))
        return parser_poison(parser, index.position, "%s cannot be indexed", type->name);

    if (ir_is_constant(index.expr))
        check_constant_index(parser, whole.expr, index);
    else if (type->base == IR_ARRAY)
        check_dynamic_index(parser, whole.expr, index.position);
    whole.expr = ir_index(&parser->builder, whole.expr, index.expr);
    return whole;
}

struct value
parse_index(struct parser *parser, struct value whole)
{
    struct checkpoint checkpoint = parser_checkpoint(parser);
    struct value index = parse_subscript(parser);
    whole.expr = as_it_was(parser, checkpoint, whole.expr, whole.is_place);
    return apply_index(parser, whole, index);
}

static struct value
apply_swizzle(struct parser *parser, struct value vector, const struct token *name)
{
    /* Four times the number of the letter's set, plus its lane. */
    static const uint8_t letters[128] = {
        ['x'] = 4,  ['y'] = 5,  ['z'] = 6,  ['w'] = 7,  ['r'] = 8,  ['g'] = 9,
        ['b'] = 10, ['a'] = 11, ['s'] = 12, ['t'] = 13, ['p'] = 14, ['q'] = 15,
    };
    const struct ir_type *type = vector.expr->type;
    const unsigned char *text = (const unsigned char *)name->word->text;
    unsigned count = name->word->length;
    if (type->rows == 1)
        parser_require(parser, name->position, FEATURE_PACK_420, "a swizzle of a scalar");

    unsigned swizzle = 0;
    unsigned lanes_seen = 0;
    for (unsigned i = 0; i < count; i++) {
        unsigned letter = letters[text[i]];
        unsigned lane = letter % 4;
        if (!letter || lane >= type->rows)
            return parser_poison(parser, name->position, "%s has no component '%c'", type->name,
                                 text[i]);
        if (i == 4 || letter / 4 != letters[text[0]] / 4)
            return parser_poison(parser, name->position,
                                 "swizzle '%s' must be up to four letters of xyzw, rgba or stpq",
                                 name->word->text);
        vector.is_place &= !(lanes_seen >> lane & 1);
        lanes_seen |= 1u << lane;
        swizzle |= lane << 2 * i;
    }
    vector.expr = ir_swizzle(&parser->builder, vector.expr, swizzle, count);
    return vector;
}

/* After the method's name. `count` is 0 if it is not known yet. */
static struct value
parse_length(struct parser *parser, const struct token *name, uint32_t count)
{
    expect_token(parser, TOKEN_OPEN_PAREN);
    expect_token(parser, TOKEN_CLOSE_PAREN);
    parser_require(parser, name->position, FEATURE_GLSL_120, "length()");
    if (!count)
        return parser_poison(parser, name->position, "an unsized array has no length()");
    return (struct value){ir_int(&parser->builder, count), name->position};
}

static struct value
parse_method(struct parser *parser, struct value whole, const struct token *name)
{
    const struct ir_type *type = whole.expr->type;
    bool has_length = type->base == IR_ARRAY || (ir_is_numeric(type) && !ir_is_scalar(type));
    if (!has_length || !word_is(name->word, "length")) {
        parse_arguments(parser);
        return is_poison(whole) ? whole
                                : parser_poison(parser, name->position, "%s has no method '%s'",
                                                type->name, name->word->text);
    }
    if (type->base != IR_ARRAY)
        parser_require(parser, name->position, FEATURE_PACK_420, "length() of a vector or matrix");
    return parse_length(parser, name, ir_element_count(type));
}

struct value
parse_member(struct parser *parser, struct value whole)
{
    const struct token *name = expect_identifier(parser);
    const struct ir_type *type = whole.expr->type;
    if (UNLIKELY(next_is(parser, TOKEN_OPEN_PAREN)))
        return parse_method(parser, whole, name);
    if (ir_is_scalar_or_vector(type))
        return apply_swizzle(parser, whole, name);
    if (is_poison(whole))
        return whole;

    int field = ir_is_record(type) ? parser_find_field(parser, type, name->word) : -1;
    if (field < 0)
        return parser_poison(parser, name->position, "%s has no field '%s'", type->name,
                             name->word->text);
    whole.expr = ir_field(&parser->builder, whole.expr, field);
    return whole;
}

/* In the IR, gl_in[i].name is name[i]. */
struct value
parse_gl_in(struct parser *parser, uint32_t position)
{
    if (accept_token(parser, TOKEN_DOT)) {
        if (!next_is(parser, TOKEN_IDENTIFIER) || !word_is(parser->token->word, "length"))
            parser_expected(parser, "'length'");
        return parse_length(parser, parser->token++, parser->gl_in_length);
    }
    expect_token(parser, TOKEN_OPEN_BRACKET);
    struct value index = parse_subscript(parser);
    expect_token(parser, TOKEN_DOT);
    const struct token *name = expect_identifier(parser);
    enum ir_builtin_id id = parser_find_builtin(parser, name->word, true);
    if (!id)
        return parser_poison(parser, name->position, "gl_in has no member '%s'", name->word->text);
    struct value member = {ir_use(parser_builtin(parser, id)), position, .is_place = true};
    return apply_index(parser, member, index);
}
