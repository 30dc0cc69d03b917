/* The expansions of built-in functions on scalars and vectors. */
#include "frontend/glsl/builtins/expansions.h"

#include <math.h>

/* ---- Angles ---- */

struct ir_expr *
expand_radians(struct builtin_call *call)
{
    return MUL(call->arguments[0], NUMBER(M_PI / 180));
}

struct ir_expr *
expand_degrees(struct builtin_call *call)
{
    return MUL(call->arguments[0], NUMBER(180 / M_PI));
}

struct ir_expr *
expand_tan(struct builtin_call *call)
{
    struct ir_expr *x = KEEP(call->arguments[0]);
    return BINARY(DIV, UNARY(SIN, x), UNARY(COS, x));
}

/* acos|x| is sqrt(1 - |x|) times a cubic. Its constant term is exact, and the others minimise the
 * relative error of both asin and acos, to 2.6e-4. */
static struct ir_expr *
acos_of_magnitude(struct builtin_call *call, struct ir_expr *x)
{
    static const float coefficients[] = {0.082252484f, -0.21432848f, M_PI_2};
    struct ir_expr *magnitude = KEEP(UNARY(ABS, x));
    struct ir_expr *cubic = NUMBER(-0.024885748f);
    for (size_t i = 0; i < ARRAY_LENGTH(coefficients); i++)
        cubic = ADD(MUL(cubic, magnitude), NUMBER(coefficients[i]));
    return MUL(UNARY(SQRT, SUB(NUMBER(1), magnitude)), cubic);
}

/* An odd function's value, from its value at |x|. */
static struct ir_expr *
with_sign_of(struct builtin_call *call, struct ir_expr *x, struct ir_expr *at_magnitude)
{
    at_magnitude = KEEP(at_magnitude);
    return SELECT(BINARY(LESS, x, NUMBER(0)), UNARY(NEG, at_magnitude), at_magnitude);
}

struct ir_expr *
expand_asin(struct builtin_call *call)
{
    struct ir_expr *x = KEEP(call->arguments[0]);
    return with_sign_of(call, x, SUB(NUMBER(M_PI_2), acos_of_magnitude(call, x)));
}

struct ir_expr *
expand_acos(struct builtin_call *call)
{
    struct ir_expr *x = KEEP(call->arguments[0]);
    struct ir_expr *angle = KEEP(acos_of_magnitude(call, x));
    return SELECT(BINARY(LESS, x, NUMBER(0)), SUB(NUMBER(M_PI), angle), angle);
}

/* ---- Hyperbolic functions ---- */

/* With h half of e to the x, sinh and cosh are h -+ 1 / 4h. */
static struct ir_expr *
hyperbolic(struct builtin_call *call, float factor)
{
    struct ir_expr *half =
        KEEP(UNARY(EXP2, ADD(MUL(call->arguments[0], NUMBER(M_LOG2E)), NUMBER(-1))));
    return ADD(MUL(UNARY(RCP, half), NUMBER(factor)), half);
}

struct ir_expr *
expand_sinh(struct builtin_call *call)
{
    return hyperbolic(call, -0.25f);
}

struct ir_expr *
expand_cosh(struct builtin_call *call)
{
    return hyperbolic(call, 0.25f);
}

/* This form needs no clamp: an infinite power gives 1. */
struct ir_expr *
expand_tanh(struct builtin_call *call)
{
    struct ir_expr *power = UNARY(EXP2, MUL(call->arguments[0], NUMBER(2 * M_LOG2E)));
    return ADD(MUL(UNARY(RCP, ADD(power, NUMBER(1))), NUMBER(-2)), NUMBER(1));
}

struct ir_expr *
expand_asinh(struct builtin_call *call)
{
    struct ir_expr *x = KEEP(call->arguments[0]);
    struct ir_expr *root = UNARY(SQRT, ADD(MUL(x, x), NUMBER(1)));
    return with_sign_of(call, x, UNARY(LOG, ADD(UNARY(ABS, x), root)));
}

struct ir_expr *
expand_acosh(struct builtin_call *call)
{
    struct ir_expr *x = KEEP(call->arguments[0]);
    return UNARY(LOG, ADD(x, UNARY(SQRT, ADD(MUL(x, x), NUMBER(-1)))));
}

struct ir_expr *
expand_atanh(struct builtin_call *call)
{
    struct ir_expr *x = KEEP(call->arguments[0]);
    struct ir_expr *ratio = BINARY(DIV, ADD(x, NUMBER(1)), SUB(NUMBER(1), x));
    return MUL(UNARY(LOG2, ratio), NUMBER(M_LN2 / 2));
}

/* ---- Common functions ---- */

struct ir_expr *
expand_root(struct builtin_call *call)
{
    struct ir_expr *x = call->arguments[0];
    bool wants_magnitude = language_option(call->parser->language, OPTION_ABS_SQRT);
    return ir_unary(call->builder, call->op, wants_magnitude ? UNARY(ABS, x) : x);
}

struct ir_expr *
expand_modf(struct builtin_call *call)
{
    struct ir_expr *x = KEEP(call->arguments[0]);
    call->arguments[1] = KEEP(UNARY(TRUNC, x));
    return SUB(x, call->arguments[1]);
}

static bool
is_everywhere(const struct ir_expr *expr, float value)
{
    if (!ir_is_constant(expr) || expr->type->base != IR_FLOAT)
        return false;
    for (unsigned i = 0; i < expr->type->rows; i++)
        if (expr->components[i] != float_to_bits(value))
            return false;
    return true;
}

struct ir_expr *
expand_clamp(struct builtin_call *call)
{
    struct ir_expr **arguments = call->arguments;
    if (is_everywhere(arguments[1], 0) && is_everywhere(arguments[2], 1))
        return UNARY(SATURATE, arguments[0]);
    return BINARY(MIN, BINARY(MAX, arguments[0], arguments[1]), arguments[2]);
}

struct ir_expr *
expand_select(struct builtin_call *call)
{
    return SELECT(call->arguments[2], call->arguments[1], call->arguments[0]);
}

struct ir_expr *
expand_step(struct builtin_call *call)
{
    return UNARY(B2F, BINARY(GEQUAL, call->arguments[1], call->arguments[0]));
}

struct ir_expr *
expand_smoothstep(struct builtin_call *call)
{
    struct ir_expr *low = KEEP(call->arguments[0]);
    struct ir_expr *t = KEEP(
        UNARY(SATURATE, BINARY(DIV, SUB(call->arguments[2], low), SUB(call->arguments[1], low))));
    return MUL(MUL(t, t), ADD(MUL(t, NUMBER(-2)), NUMBER(3)));
}

struct ir_expr *
expand_isnan(struct builtin_call *call)
{
    struct ir_expr *x = KEEP(call->arguments[0]);
    return BINARY(NEQUAL, x, x);
}

struct ir_expr *
expand_isinf(struct builtin_call *call)
{
    return BINARY(EQUAL, UNARY(ABS, call->arguments[0]), NUMBER(INFINITY));
}

struct ir_expr *
expand_of_three(struct builtin_call *call)
{
    struct ir_expr *first =
        ir_binary(call->builder, call->op, call->arguments[0], call->arguments[1]);
    return ir_binary(call->builder, call->op, first, call->arguments[2]);
}

struct ir_expr *
expand_middle(struct builtin_call *call)
{
    struct ir_expr *a = KEEP(call->arguments[0]);
    struct ir_expr *b = KEEP(call->arguments[1]);
    return BINARY(MAX, BINARY(MIN, a, b), BINARY(MIN, BINARY(MAX, a, b), call->arguments[2]));
}

struct ir_expr *
expand_across_lanes(struct builtin_call *call)
{
    struct ir_builder *builder = call->builder;
    struct ir_expr *vector = KEEP(call->arguments[0]);
    struct ir_expr *result = ir_lanes(builder, vector, 0, 1);
    for (unsigned lane = 1; lane < vector->type->rows; lane++)
        result = ir_binary(builder, call->op, result, ir_lanes(builder, vector, lane, 1));
    return result;
}

/* ---- Geometry ---- */

static struct ir_expr *
dot(struct builtin_call *call, struct ir_expr *a, struct ir_expr *b)
{
    return a->type->rows == 1 ? MUL(a, b) : BINARY(DOT, a, b);
}

static struct ir_expr *
length(struct builtin_call *call, struct ir_expr *vector)
{
    if (vector->type->rows == 1)
        return UNARY(ABS, vector);
    vector = KEEP(vector);
    return UNARY(SQRT, BINARY(DOT, vector, vector));
}

struct ir_expr *
expand_dot(struct builtin_call *call)
{
    return dot(call, call->arguments[0], call->arguments[1]);
}

struct ir_expr *
expand_length(struct builtin_call *call)
{
    return length(call, call->arguments[0]);
}

struct ir_expr *
expand_distance(struct builtin_call *call)
{
    return length(call, SUB(call->arguments[0], call->arguments[1]));
}

struct ir_expr *
expand_normalize(struct builtin_call *call)
{
    if (call->arguments[0]->type->rows == 1)
        return UNARY(SIGN, call->arguments[0]);
    struct ir_expr *vector = KEEP(call->arguments[0]);
    return MUL(vector, UNARY(RSQ, BINARY(DOT, vector, vector)));
}

struct ir_expr *
expand_cross(struct builtin_call *call)
{
    enum { YZX = IR_SWIZZLE(1, 2, 0, 0), ZXY = IR_SWIZZLE(2, 0, 1, 0) };
    struct ir_builder *builder = call->builder;
    struct ir_expr *a = KEEP(call->arguments[0]);
    struct ir_expr *b = KEEP(call->arguments[1]);
    return SUB(MUL(ir_swizzle(builder, a, YZX, 3), ir_swizzle(builder, b, ZXY, 3)),
               MUL(ir_swizzle(builder, a, ZXY, 3), ir_swizzle(builder, b, YZX, 3)));
}

struct ir_expr *
expand_faceforward(struct builtin_call *call)
{
    struct ir_expr *normal = KEEP(call->arguments[0]);
    struct ir_expr *cosine = dot(call, call->arguments[2], call->arguments[1]);
    return SELECT(BINARY(LESS, cosine, NUMBER(0)), normal, UNARY(NEG, normal));
}

struct ir_expr *
expand_reflect(struct builtin_call *call)
{
    struct ir_expr *incident = KEEP(call->arguments[0]);
    struct ir_expr *normal = KEEP(call->arguments[1]);
    return SUB(incident, MUL(normal, MUL(dot(call, normal, incident), NUMBER(2))));
}

struct ir_expr *
expand_refract(struct builtin_call *call)
{
    struct ir_expr *incident = KEEP(call->arguments[0]);
    struct ir_expr *normal = KEEP(call->arguments[1]);
    struct ir_expr *eta = KEEP(call->arguments[2]);
    struct ir_expr *cosine = KEEP(dot(call, normal, incident));
    struct ir_expr *k =
        KEEP(SUB(NUMBER(1), MUL(MUL(eta, eta), SUB(NUMBER(1), MUL(cosine, cosine)))));
    struct ir_expr *bent =
        SUB(MUL(incident, eta), MUL(normal, ADD(MUL(eta, cosine), UNARY(SQRT, k))));
    return SELECT(BINARY(LESS, k, NUMBER(0)), ir_uniform_constant(call->builder, bent->type, 0),
                  bent);
}

/* ---- Integers ---- */

struct ir_expr *
expand_frexp(struct builtin_call *call)
{
    struct ir_expr *x = KEEP(call->arguments[0]);
    call->arguments[1] = UNARY(FREXP_EXPONENT, x);
    return UNARY(FREXP_SIGNIFICAND, x);
}

struct ir_expr *
expand_with_carry(struct builtin_call *call)
{
    struct ir_expr *a = KEEP(call->arguments[0]);
    struct ir_expr *b = KEEP(call->arguments[1]);
    call->arguments[2] = call->op == IR_OP_ADD ? BINARY(CARRY, a, b) : BINARY(BORROW, a, b);
    return ir_binary(call->builder, call->op, a, b);
}

struct ir_expr *
expand_wide_multiply(struct builtin_call *call)
{
    struct ir_expr *a = KEEP(call->arguments[0]);
    struct ir_expr *b = KEEP(call->arguments[1]);
    call->arguments[2] = BINARY(MUL_HIGH, a, b);
    call->arguments[3] = MUL(a, b);
    return NULL;
}

/* ---- The rest ---- */

struct ir_expr *
expand_fwidth(struct builtin_call *call)
{
    struct ir_expr *x = KEEP(call->arguments[0]);
    struct ir_expr *across = ir_unary(call->builder, call->op, x);
    struct ir_expr *down = ir_unary(call->builder, call->op - IR_OP_DDX + IR_OP_DDY, x);
    return ADD(UNARY(ABS, across), UNARY(ABS, down));
}

/* Noise is zero, as in Mesa and as later specifications require, but it is no constant. */
static struct ir_expr *
noise(struct builtin_call *call, unsigned width)
{
    const struct ir_type *type = ir_vector_type(IR_FLOAT, width);
    struct ir_expr *result = ir_use(ir_new_temporary(call->builder, type));
    ir_assign(call->builder, result, ir_uniform_constant(call->builder, type, 0));
    return result;
}

#define DEFINE_NOISE(width)                                                                        \
    struct ir_expr *expand_noise##width(struct builtin_call *call)                                 \
    {                                                                                              \
        return noise(call, width);                                                                 \
    }
DEFINE_NOISE(1)
DEFINE_NOISE(2)
DEFINE_NOISE(3)
DEFINE_NOISE(4)

struct ir_expr *
expand_clock(struct builtin_call *call)
{
    return ir_snapshot(call->builder, ir_operation(call->builder, IR_OP_CLOCK, call->arguments));
}

static struct ir_expr *
emit_statement(struct builtin_call *call, enum ir_statement_kind kind)
{
    call->parser->costly_count++;
    ir_emit(call->builder, kind, NULL);
    return NULL;
}

struct ir_expr *
expand_emit_vertex(struct builtin_call *call)
{
    return emit_statement(call, IR_EMIT_VERTEX);
}

struct ir_expr *
expand_end_primitive(struct builtin_call *call)
{
    return emit_statement(call, IR_END_PRIMITIVE);
}
