/* Constructors, and initialiser lists. */
#include "frontend/glsl/parse/parser.h"

bool
sizes_complete(const struct ir_type *declared, const struct ir_type *type)
{
    while (declared->base == IR_ARRAY && type->base == IR_ARRAY && type->length &&
           (!declared->length || declared->length == type->length)) {
        declared = declared->element;
        type = type->element;
    }
    return declared == type && !is_unsized(type);
}

/* The arguments' components in a row, as scalars and vectors of one base. */
struct parts {
    struct ir_expr *items[16];
    unsigned count;
    unsigned missing; /* components */
};

static void
add_vector(struct parser *parser, struct parts *parts, struct ir_expr *vector, enum ir_base base)
{
    if (vector->type->rows > parts->missing)
        vector = ir_lanes(&parser->builder, vector, 0, parts->missing);
    parts->missing -= vector->type->rows;
    parts->items[parts->count++] =
        vector->type->base == base ? vector : ir_convert(&parser->builder, vector, base);
}

static void
add_components(struct parser *parser, struct parts *parts, struct ir_expr *expr, enum ir_base base)
{
    if (!ir_is_matrix(expr->type)) {
        add_vector(parser, parts, expr, base);
        return;
    }
    expr = ir_reusable(&parser->builder, expr);
    for (unsigned column = 0; column < expr->type->columns && parts->missing; column++)
        add_vector(parser, parts, ir_element(&parser->builder, expr, column), base);
}

/* What `corner` does not cover, if there is one, has `diagonal` on the diagonal and 0 elsewhere. */
static struct ir_expr *
fill_matrix(struct parser *parser, const struct ir_type *type, struct ir_expr *corner,
            struct ir_expr *diagonal)
{
    struct ir_builder *builder = &parser->builder;
    struct ir_expr *zero = ir_float(builder, 0);
    struct parts parts = {.missing = 0};
    for (unsigned column = 0; column < type->columns; column++) {
        parts.missing = type->rows;
        if (corner && column < corner->type->columns)
            add_vector(parser, &parts, ir_element(builder, corner, column), IR_FLOAT);
        while (parts.missing)
            add_vector(parser, &parts, type->rows - parts.missing == column ? diagonal : zero,
                       IR_FLOAT);
    }
    return ir_construct(builder, type, parts.items, parts.count);
}

/* From one scalar, or a matrix from a matrix. NULL for any other argument. */
static struct ir_expr *
construct_from_one(struct parser *parser, const struct ir_type *type, struct value only)
{
    struct ir_builder *builder = &parser->builder;
    if (ir_is_scalar(only.expr->type)) {
        struct ir_expr *scalar = ir_convert(builder, only.expr, type->base);
        return ir_is_matrix(type) ? fill_matrix(parser, type, NULL, ir_reusable(builder, scalar))
                                  : ir_splat(builder, scalar, type->rows);
    }
    if (!ir_is_matrix(type) || !ir_is_matrix(only.expr->type))
        return NULL;
    parser_require(parser, only.position, FEATURE_GLSL_120_OR_ES, "a matrix made from a matrix");
    if (only.expr->type == type)
        return only.expr;
    return fill_matrix(parser, type, ir_reusable(builder, only.expr), ir_float(builder, 1));
}

static struct value
construct_numeric(struct parser *parser, const struct ir_type *type, struct arguments arguments,
                  uint32_t position)
{
    struct ir_expr *whole =
        arguments.count == 1 ? construct_from_one(parser, type, arguments.items[0].value) : NULL;
    if (whole)
        return (struct value){whole, position};

    struct parts parts;
    parts.count = 0;
    parts.missing = type->component_count;
    for (uint32_t i = 0; i < arguments.count; i++) {
        struct value value = arguments.items[i].value;
        if (!parts.missing)
            return parser_poison(parser, value.position, "too many arguments to make %s",
                                 type->name);
        if (!ir_is_numeric(value.expr->type))
            return parser_poison(parser, value.position, "cannot make %s from %s", type->name,
                                 value.expr->type->name);
        if (ir_is_matrix(type) && ir_is_matrix(value.expr->type))
            return parser_poison(parser, value.position,
                                 "a matrix must be the only argument to make %s", type->name);
        add_components(parser, &parts, value.expr, type->base);
    }
    if (parts.missing)
        return parser_poison(parser, position, "%s needs %u components, not %u", type->name,
                             type->component_count, type->component_count - parts.missing);
    return (struct value){ir_construct(&parser->builder, type, parts.items, parts.count), position};
}

/* One argument for each field, element, column or lane. */
static struct value
construct_by_members(struct parser *parser, const struct ir_type *type, struct arguments arguments,
                     uint32_t position)
{
    if (type->base == IR_ARRAY && arguments.count) {
        const struct ir_type *first = arguments.items[0].value.expr->type;
        const struct ir_type *element =
            sizes_complete(type->element, first) ? first : type->element;
        type = ir_array_type(parser->builder.context, element,
                             type->length ? type->length : arguments.count);
    }
    bool is_struct = type->base == IR_STRUCT;
    uint32_t count = is_struct ? type->length : MAX(ir_element_count(type), 1);
    if (arguments.count != count)
        return parser_poison(parser, position, "%s is made from %u value%s, not %u", type->name,
                             count, count == 1 ? "" : "s", arguments.count);

    struct ir_expr **members = ARENA_JUNK_ARRAY(parser->arena, struct ir_expr *, count);
    for (uint32_t i = 0; i < count; i++) {
        struct value value = arguments.items[i].value;
        if (is_unsized(value.expr->type))
            return parser_poison(parser, value.position, "an unsized array has no whole value");
        members[i] = parser_coerce(parser, value, is_struct ? type->fields[i].type : type->element,
                                   "this value");
        if (!members[i])
            return poisoned(parser, position);
    }
    return (struct value){ir_construct(&parser->builder, type, members, count), position};
}

static bool
is_constructible(const struct ir_type *type)
{
    const struct ir_type *element = ir_without_arrays(type);
    return !type->has_sampler && (ir_is_numeric(element) || element->base == IR_STRUCT);
}

struct value
parse_constructor(struct parser *parser, const struct ir_type *type, uint32_t position)
{
    struct arguments arguments = parse_arguments(parser);
    if (arguments.has_poison || type->base == IR_ERROR)
        return poisoned(parser, position);
    parser_settle_arguments(parser, arguments);
    if (ir_is_numeric(type))
        return construct_numeric(parser, type, arguments, position);

    if (!is_constructible(type))
        return parser_poison(parser, position, "%s has no constructor", type->name);
    if (type->base == IR_ARRAY)
        parser_require(parser, position, FEATURE_ARRAY_VALUES, "an array constructor");
    return construct_by_members(parser, type, arguments, position);
}

static const struct ir_type *
member_type(const struct ir_type *type, uint32_t index)
{
    if (type->base == IR_STRUCT)
        return type->fields[MIN(index, type->length - 1)].type;
    return type->element && !ir_is_scalar(type) ? type->element : &ir_error_type;
}

struct value
parse_initializer(struct parser *parser, const struct ir_type *type)
{
    uint32_t position = parser->token->position;
    if (LIKELY(!accept_token(parser, TOKEN_OPEN_BRACE)))
        return parse_assignment(parser);
    parser_require(parser, position, FEATURE_PACK_420, "an initialiser list");
    if (++parser->expression_depth > LIMIT_NESTING)
        glsl_too_deep(parser->unit, position, "initialiser lists");

    uint32_t first = parser->argument_stack.count;
    do {
        const struct ir_type *member = member_type(type, parser->argument_stack.count - first);
        parser_push_argument(parser, parse_initializer(parser, member));
    } while (accept_token(parser, TOKEN_COMMA) && !next_is(parser, TOKEN_CLOSE_BRACE));
    expect_token(parser, TOKEN_CLOSE_BRACE);
    parser->expression_depth--;

    struct arguments arguments = parser_take_arguments(parser, first);
    if (arguments.has_poison || type->base == IR_ERROR)
        return poisoned(parser, position);
    if (ir_is_scalar(type) || !is_constructible(type))
        return parser_poison(parser, position, "a list cannot initialise %s", type->name);
    parser_settle_arguments(parser, arguments);
    return construct_by_members(parser, type, arguments, position);
}
