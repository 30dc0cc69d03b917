/* The typing of operators, and implicit conversions. */
#include "frontend/glsl/parse/parser.h"

/* ---- Conversions ---- */

static bool
base_converts(const struct parser *parser, enum ir_base from, enum ir_base to)
{
    if (to == IR_FLOAT)
        return from == IR_INT || from == IR_UINT;
    return from == IR_INT && to == IR_UINT && parser_has(parser, FEATURE_INTEGER_FUNCTIONS);
}

bool
parser_can_convert(const struct parser *parser, const struct ir_type *from,
                   const struct ir_type *to)
{
    return from == to || (from->rows == to->rows && from->columns == to->columns &&
                          base_converts(parser, from->base, to->base));
}

static struct ir_expr *
convert_base(struct parser *parser, struct value value, enum ir_base base)
{
    if (UNLIKELY(!parser_has(parser, FEATURE_IMPLICIT_CONVERSIONS)))
        parser_require(parser, value.position, FEATURE_IMPLICIT_CONVERSIONS,
                       arena_printf(parser->arena, "implicit conversion from %s to %s",
                                    value.expr->type->name,
                                    ir_vector_type(base, value.expr->type->rows)->name));
    return ir_convert(&parser->builder, value.expr, base);
}

struct ir_expr *
parser_convert(struct parser *parser, struct value value, const struct ir_type *type)
{
    if (value.expr->type == type)
        return value.expr;
    return parser_can_convert(parser, value.expr->type, type)
               ? convert_base(parser, value, type->base)
               : NULL;
}

struct ir_expr *
parser_coerce(struct parser *parser, struct value value, const struct ir_type *type,
              const char *what)
{
    if (is_poison(value) || type->base == IR_ERROR)
        return NULL;
    struct ir_expr *converted = parser_convert(parser, value, type);
    if (!converted)
        parser_error(parser, value.position, "%s must be %s, not %s", what, type->name,
                     value.expr->type->name);
    return converted;
}

struct ir_expr *
parser_condition(struct parser *parser, struct value value, const char *what)
{
    struct ir_expr *condition = parser_coerce(parser, value, ir_scalar_type(IR_BOOL), what);
    return condition ? condition : ir_bool(&parser->builder, true);
}

/* Converts one operand to the other's base, if need be. False if neither can be. */
static inline bool
unify_bases(struct parser *parser, struct value *left, struct value *right)
{
    enum ir_base left_base = left->expr->type->base;
    enum ir_base right_base = right->expr->type->base;
    if (left_base == right_base)
        return true;
    if (base_converts(parser, right_base, left_base))
        right->expr = convert_base(parser, *right, left_base);
    else if (base_converts(parser, left_base, right_base))
        left->expr = convert_base(parser, *left, right_base);
    else
        return false;
    return true;
}

/* ---- Operators ---- */

static void
require_integers(struct parser *parser, enum token_kind kind, uint32_t position)
{
    if (!parser_has(parser, FEATURE_INTEGERS))
        parser_require(parser, position, FEATURE_INTEGERS,
                       arena_printf(parser->arena, "'%s'", punctuator_spelling(kind)));
}

struct value
parser_apply_unary(struct parser *parser, const struct token *symbol, struct value operand)
{
    const struct ir_type *type = operand.expr->type;
    if (is_poison(operand))
        return operand;
    bool fits = type->base <= IR_UINT;
    enum ir_op op = IR_OP_NEG;
    if (symbol->kind == TOKEN_BANG) {
        fits = type == ir_scalar_type(IR_BOOL);
        op = IR_OP_LOGIC_NOT;
    } else if (symbol->kind == TOKEN_TILDE) {
        require_integers(parser, symbol->kind, symbol->position);
        fits = ir_is_integer(type);
        op = IR_OP_BIT_NOT;
    }
    if (!fits)
        return parser_poison(parser, symbol->position, "'%s' cannot take %s",
                             punctuator_spelling(symbol->kind), type->name);
    if (symbol->kind == TOKEN_PLUS)
        return (struct value){operand.expr, symbol->position};
    return (struct value){ir_unary(&parser->builder, op, operand.expr), symbol->position};
}

static bool
lanes_agree(const struct ir_type *a, const struct ir_type *b)
{
    return a == b || a->component_count == 1 || b->component_count == 1;
}

static bool
is_matrix_product(const struct ir_type *a, const struct ir_type *b)
{
    return (ir_is_matrix(a) || ir_is_matrix(b)) && a->component_count > 1 && b->component_count > 1;
}

static struct ir_expr *
apply_arithmetic(struct parser *parser, enum ir_op op, struct value left, struct value right)
{
    if (left.expr->type->base > IR_UINT || !unify_bases(parser, &left, &right))
        return NULL;
    const struct ir_type *a = left.expr->type;
    const struct ir_type *b = right.expr->type;
    if (op == IR_OP_MUL && is_matrix_product(a, b)) {
        /* A vector is a row on the left of a matrix, and a column on its right. */
        if ((ir_is_matrix(a) ? a->columns : a->rows) != b->rows)
            return NULL;
        op = IR_OP_MATRIX_MUL;
    } else if (!lanes_agree(a, b)) {
        return NULL;
    }
    return ir_binary(&parser->builder, op, left.expr, right.expr);
}

static struct ir_expr *
apply_integer(struct parser *parser, enum ir_op op, struct value left, struct value right)
{
    const struct ir_type *a = left.expr->type;
    const struct ir_type *b = right.expr->type;
    if (!ir_is_integer(a) || !ir_is_integer(b))
        return NULL;
    if (op != IR_OP_LSHIFT && op != IR_OP_RSHIFT)
        return apply_arithmetic(parser, op, left, right);
    return b->rows == 1 || b->rows == a->rows
               ? ir_binary(&parser->builder, op, left.expr, right.expr)
               : NULL;
}

static struct ir_expr *
apply_equality(struct parser *parser, bool equal, struct value left, struct value right)
{
    if (!parser_can_convert(parser, left.expr->type, right.expr->type) &&
        !parser_can_convert(parser, right.expr->type, left.expr->type))
        return NULL;
    unify_bases(parser, &left, &right);

    const struct ir_type *type = left.expr->type;
    unsigned base = ir_without_arrays(type)->base;
    if (type->has_sampler || is_unsized(type) || (base > IR_BOOL && base != IR_STRUCT))
        return NULL;
    if (type->base == IR_ARRAY)
        parser_require(parser, left.position, FEATURE_GLSL_120, "comparing whole arrays");
    return ir_compare_whole(&parser->builder, equal, left.expr, right.expr);
}

static inline struct ir_expr *
apply(struct parser *parser, enum token_kind kind, uint32_t position, struct value left,
      struct value right)
{
    static const uint8_t ops[] = {
        [TOKEN_STAR] = IR_OP_MUL,           [TOKEN_SLASH] = IR_OP_DIV,
        [TOKEN_PERCENT] = IR_OP_MOD,        [TOKEN_PLUS] = IR_OP_ADD,
        [TOKEN_MINUS] = IR_OP_SUB,          [TOKEN_SHIFT_LEFT] = IR_OP_LSHIFT,
        [TOKEN_SHIFT_RIGHT] = IR_OP_RSHIFT, [TOKEN_AMPERSAND] = IR_OP_BIT_AND,
        [TOKEN_CARET] = IR_OP_BIT_XOR,      [TOKEN_BAR] = IR_OP_BIT_OR,
        [TOKEN_LESS] = IR_OP_LESS,          [TOKEN_GREATER] = IR_OP_GREATER,
        [TOKEN_LESS_EQUAL] = IR_OP_LEQUAL,  [TOKEN_GREATER_EQUAL] = IR_OP_GEQUAL,
    };
    switch (kind) {
    case TOKEN_LESS ... TOKEN_GREATER_EQUAL:
        if (!ir_is_scalar(left.expr->type) || !ir_is_scalar(right.expr->type))
            return NULL;
        /* fall through */
    case TOKEN_STAR:
    case TOKEN_SLASH:
    case TOKEN_PLUS:
    case TOKEN_MINUS:
        return apply_arithmetic(parser, ops[kind], left, right);
    case TOKEN_EQUAL:
    case TOKEN_NOT_EQUAL:
        return apply_equality(parser, kind == TOKEN_EQUAL, left, right);
    case TOKEN_XOR:
        return left.expr->type == ir_scalar_type(IR_BOOL) && right.expr->type == left.expr->type
                   ? ir_binary(&parser->builder, IR_OP_LOGIC_XOR, left.expr, right.expr)
                   : NULL;
    default:
        require_integers(parser, kind, position);
        return apply_integer(parser, ops[kind], left, right);
    }
}

struct value
parser_apply_binary(struct parser *parser, enum token_kind kind, uint32_t position,
                    struct value left, struct value right)
{
    struct ir_expr *result = apply(parser, kind, position, left, right);
    if (LIKELY(result))
        return (struct value){result, left.position};
    if (is_poison(left) || is_poison(right))
        return poisoned(parser, position);
    return parser_poison(parser, position, "'%s' cannot take %s and %s", punctuator_spelling(kind),
                         left.expr->type->name, right.expr->type->name);
}

bool
parser_note_write(struct parser *parser, struct value target)
{
    static const char *const kinds[] = {
        [IR_MODE_UNIFORM] = "a uniform",
        [IR_MODE_INPUT] = "an input",
        [IR_MODE_SYSTEM_VALUE] = "an input",
    };
    const struct ir_variable *variable = target.is_place ? ir_root_variable(target.expr) : NULL;
    if (!variable) {
        parser_error(parser, target.position, "cannot assign to %s",
                     ir_is_constant(target.expr) ? "a constant" : "this expression");
        return false;
    }
    if (variable->is_read_only || target.expr->type->has_sampler) {
        const char *kind = variable->is_read_only ? "const" : "a sampler";
        parser_error(parser, target.position, "cannot assign to '%s', which is %s", variable->name,
                     kinds[variable->mode] ? kinds[variable->mode] : kind);
        return false;
    }
    parser->effect_count++;
    parser->costly_count++;
    parser->writes_globals |= !ir_is_function_scoped(variable);
    if (variable->mode == IR_MODE_OUTPUT)
        parser->last_output_write = target.position;
    return true;
}
