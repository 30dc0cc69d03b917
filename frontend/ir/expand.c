/* Operators that Tesla has nothing like, written with simpler ones. Constant operands fold through
 * the same formulas.
 *
 * C leaves the order of a call's arguments open, so whatever adds a statement (KEEP) stands in a
 * declaration of its own: the output must not depend on the host's compiler. */
#include "frontend/ir/expand.h"

#include "frontend/ir/typing.h"

#include <math.h>

#define UNARY(op, a) ir_unary(builder, IR_OP_##op, a)
#define BINARY(op, a, b) ir_binary(builder, IR_OP_##op, a, b)
#define SELECT(condition, a, b) ir_ternary(builder, IR_OP_CSEL, condition, a, b)
#define KEEP(value) ir_reusable(builder, value)
#define FLOAT(value) ir_float(builder, value)
#define INT(value) ir_int(builder, value)
#define UINT(value) ir_uint(builder, value)
#define AS_UINT(value) ir_convert(builder, value, IR_UINT)

/* ---- Arc tangents ---- */

/* atan(|y| / |x|), from a polynomial on [0, 1] (Abramowitz and Stegun 4.4.47; error 1e-5). */
static struct ir_expr *
first_quadrant_angle(struct ir_builder *builder, struct ir_expr *y, struct ir_expr *x)
{
    static const float coefficients[] = {0.0208351f, -0.0851330f, 0.1801410f, -0.3302995f,
                                         0.9998660f};
    struct ir_expr *ratio = KEEP(BINARY(DIV, BINARY(MIN, y, x), BINARY(MAX, y, x)));
    struct ir_expr *square = KEEP(BINARY(MUL, ratio, ratio));
    struct ir_expr *sum = FLOAT(coefficients[0]);
    for (unsigned i = 1; i < ARRAY_LENGTH(coefficients); i++)
        sum = BINARY(ADD, BINARY(MUL, sum, square), FLOAT(coefficients[i]));
    struct ir_expr *angle = KEEP(BINARY(MUL, sum, ratio));
    return KEEP(SELECT(BINARY(LESS, x, y), BINARY(SUB, FLOAT(M_PI_2), angle), angle));
}

static struct ir_expr *
with_sign_of(struct ir_builder *builder, struct ir_expr *magnitude, struct ir_expr *sign)
{
    struct ir_expr *sign_bit = BINARY(BIT_AND, UNARY(BITCAST_F2U, sign), UINT(0x80000000));
    return UNARY(BITCAST_U2F, BINARY(BIT_OR, UNARY(BITCAST_F2U, magnitude), sign_bit));
}

static struct ir_expr *
arc_tangent_2(struct ir_builder *builder, struct ir_expr *y, struct ir_expr *x)
{
    /* Shaders pass (0, 0) though GLSL leaves it undefined, and expect a number. */
    struct ir_expr *run = KEEP(BINARY(MAX, UNARY(ABS, x), FLOAT(0x1p-126f)));
    struct ir_expr *angle = first_quadrant_angle(builder, UNARY(ABS, y), run);
    angle = SELECT(BINARY(LESS, x, FLOAT(0)), BINARY(SUB, FLOAT(M_PI), angle), angle);
    return with_sign_of(builder, angle, y);
}

static struct ir_expr *
fold_arc_tangent(struct ir_builder *builder, struct ir_expr *y, struct ir_expr *x)
{
    y = ir_splat(builder, y, x->type->rows);
    x = ir_splat(builder, x, y->type->rows);
    uint32_t *components;
    struct ir_expr *angle = ir_blank_constant(builder, y->type, &components);
    for (unsigned i = 0; i < y->type->rows; i++)
        components[i] =
            float_to_bits(atan2f(bits_to_float(y->components[i]), bits_to_float(x->components[i])));
    return angle;
}

/* ---- Packing ---- */

static struct ir_expr *
lane_shifts(struct ir_builder *builder, unsigned lane_count, int first, int step)
{
    uint32_t *components;
    struct ir_expr *shifts =
        ir_blank_constant(builder, ir_vector_type(IR_UINT, lane_count), &components);
    for (unsigned i = 0; i < lane_count; i++)
        components[i] = first + step * (int)i;
    return shifts;
}

/* Lays the lanes side by side in one word. Each already fits its share. */
static struct ir_expr *
join_lanes(struct ir_builder *builder, struct ir_expr *lanes)
{
    unsigned count = lanes->type->rows;
    struct ir_expr *placed =
        KEEP(BINARY(LSHIFT, lanes, lane_shifts(builder, count, 0, 32 / count)));
    struct ir_expr *word = ir_lanes(builder, placed, 0, 1);
    for (unsigned i = 1; i < count; i++)
        word = BINARY(BIT_OR, word, ir_lanes(builder, placed, i, 1));
    return word;
}

/* An int word gives lanes with their signs. */
static struct ir_expr *
split_word(struct ir_builder *builder, struct ir_expr *word, unsigned count)
{
    int width = 32 / count;
    struct ir_expr *raised = BINARY(LSHIFT, word, lane_shifts(builder, count, 32 - width, -width));
    return BINARY(RSHIFT, raised, UINT(32 - width));
}

static struct ir_expr *
pack_unsigned(struct ir_builder *builder, struct ir_expr *value)
{
    float largest = value->type->rows == 2 ? UINT16_MAX : UINT8_MAX;
    struct ir_expr *scaled = BINARY(MUL, UNARY(SATURATE, value), FLOAT(largest));
    return join_lanes(builder, UNARY(F2U, UNARY(ROUND_EVEN, scaled)));
}

static struct ir_expr *
pack_signed(struct ir_builder *builder, struct ir_expr *value)
{
    uint32_t largest = value->type->rows == 2 ? INT16_MAX : INT8_MAX;
    struct ir_expr *clamped = BINARY(MIN, BINARY(MAX, value, FLOAT(-1)), FLOAT(1));
    struct ir_expr *whole = UNARY(F2I, UNARY(ROUND_EVEN, BINARY(MUL, clamped, FLOAT(largest))));
    return join_lanes(builder, BINARY(BIT_AND, AS_UINT(whole), UINT(2 * largest + 1)));
}

static struct ir_expr *
unpack_unsigned(struct ir_builder *builder, struct ir_expr *word, unsigned count)
{
    return BINARY(DIV, UNARY(U2F, split_word(builder, word, count)),
                  FLOAT(count == 2 ? UINT16_MAX : UINT8_MAX));
}

static struct ir_expr *
unpack_signed(struct ir_builder *builder, struct ir_expr *word, unsigned count)
{
    struct ir_expr *whole = UNARY(I2F, split_word(builder, UNARY(U2I, word), count));
    return BINARY(MAX, BINARY(DIV, whole, FLOAT(count == 2 ? INT16_MAX : INT8_MAX)), FLOAT(-1));
}

enum {
    FLOAT_INFINITY = 0x7f800000,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    HALF_SMALLEST_NORMAL = 0x400,
    HALF_REBIAS = (127 - 15) << 23,
    HALF_LOST_BITS = 13,
};

static struct ir_expr *
pack_halves(struct ir_builder *builder, struct ir_expr *value)
{
    struct ir_expr *bits = UNARY(BITCAST_F2U, value);
    struct ir_expr *magnitude = KEEP(BINARY(BIT_AND, bits, UINT(INT32_MAX)));
    /* Just under a half, and the last kept bit, round to even. */
    struct ir_expr *odd = BINARY(BIT_AND, BINARY(RSHIFT, magnitude, UINT(HALF_LOST_BITS)), UINT(1));
    struct ir_expr *rounded = BINARY(ADD, BINARY(ADD, magnitude, UINT(0xfff - HALF_REBIAS)), odd);
    struct ir_expr *normal =
        BINARY(MIN, BINARY(RSHIFT, rounded, UINT(HALF_LOST_BITS)), UINT(HALF_INFINITY));
    struct ir_expr *tiny =
        UNARY(F2U, UNARY(ROUND_EVEN, BINARY(MUL, UNARY(ABS, value), FLOAT(0x1p24f))));

    struct ir_expr *half =
        SELECT(BINARY(LESS, magnitude, UINT(float_to_bits(0x1p-14f))), tiny, normal);
    half = SELECT(BINARY(LESS, UINT(FLOAT_INFINITY), magnitude), UINT(HALF_NAN), half);
    struct ir_expr *sign = BINARY(BIT_AND, BINARY(RSHIFT, bits, UINT(16)), UINT(0x8000));
    return join_lanes(builder, BINARY(BIT_OR, half, sign));
}

static struct ir_expr *
unpack_halves(struct ir_builder *builder, struct ir_expr *word)
{
    struct ir_expr *half = KEEP(split_word(builder, word, 2));
    struct ir_expr *magnitude = KEEP(BINARY(BIT_AND, half, UINT(INT16_MAX)));
    struct ir_expr *rebias = SELECT(BINARY(LESS, magnitude, UINT(HALF_INFINITY)), UINT(HALF_REBIAS),
                                    UINT(2 * HALF_REBIAS));
    struct ir_expr *normal = BINARY(ADD, BINARY(LSHIFT, magnitude, UINT(HALF_LOST_BITS)), rebias);
    struct ir_expr *tiny = UNARY(BITCAST_F2U, BINARY(MUL, UNARY(U2F, magnitude), FLOAT(0x1p-24f)));
    struct ir_expr *bits =
        SELECT(BINARY(LESS, magnitude, UINT(HALF_SMALLEST_NORMAL)), tiny, normal);
    struct ir_expr *sign = BINARY(LSHIFT, BINARY(BIT_AND, half, UINT(0x8000)), UINT(16));
    return UNARY(BITCAST_U2F, BINARY(BIT_OR, bits, sign));
}

/* ---- Bits ---- */

/* Alternate groups of 1, 2, 4, 8 and 16 bits. */
static const uint32_t group_masks[] = {0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0x0000ffff};

/* Swaps, or else adds, neighbouring groups of ever more bits. */
static struct ir_expr *
combine_groups(struct ir_builder *builder, struct ir_expr *value, bool swaps)
{
    for (unsigned i = 0; i < ARRAY_LENGTH(group_masks); i++) {
        value = KEEP(AS_UINT(value));
        struct ir_expr *mask = UINT(group_masks[i]);
        struct ir_expr *high = BINARY(BIT_AND, BINARY(RSHIFT, value, UINT(1u << i)), mask);
        struct ir_expr *low = BINARY(BIT_AND, value, mask);
        value = swaps ? BINARY(BIT_OR, high, BINARY(LSHIFT, low, UINT(1u << i)))
                      : BINARY(ADD, high, low);
    }
    return value;
}

/* The exponent of a uint as a float, which must not round up to a power of two; -1 for 0. */
static struct ir_expr *
whole_logarithm(struct ir_builder *builder, struct ir_expr *value)
{
    struct ir_expr *exponent = BINARY(RSHIFT, UNARY(BITCAST_F2I, UNARY(U2F, value)), INT(23));
    return BINARY(MAX, BINARY(SUB, exponent, INT(127)), INT(-1));
}

static struct ir_expr *
highest_bit(struct ir_builder *builder, struct ir_expr *value)
{
    if (value->type->base == IR_INT)
        value = KEEP(AS_UINT(BINARY(BIT_XOR, value, BINARY(RSHIFT, value, INT(31)))));
    /* With the bit below the highest cleared, rounding cannot carry into it. */
    return whole_logarithm(builder,
                           BINARY(BIT_AND, value, UNARY(BIT_NOT, BINARY(RSHIFT, value, UINT(1)))));
}

static struct ir_expr *
extract_bits(struct ir_builder *builder, struct ir_expr *value, struct ir_expr *offset,
             struct ir_expr *count)
{
    struct ir_expr *spare = KEEP(BINARY(SUB, UINT(32), AS_UINT(count)));
    struct ir_expr *raised = BINARY(LSHIFT, value, BINARY(SUB, spare, AS_UINT(offset)));
    return SELECT(UNARY(I2B, count), BINARY(RSHIFT, raised, spare),
                  ir_uniform_constant(builder, value->type, 0));
}

static struct ir_expr *
insert_bits(struct ir_builder *builder, struct ir_expr *const *operands)
{
    struct ir_expr *base = operands[0], *offset = operands[2], *count = operands[3];
    struct ir_expr *ones = BINARY(RSHIFT, UINT(UINT32_MAX), BINARY(SUB, UINT(32), AS_UINT(count)));
    struct ir_expr *mask = SELECT(UNARY(I2B, count), BINARY(LSHIFT, ones, offset), UINT(0));
    struct ir_expr *changes = BINARY(BIT_XOR, base, BINARY(LSHIFT, operands[1], offset));
    return BINARY(BIT_XOR, base,
                  BINARY(BIT_AND, changes, ir_convert(builder, mask, base->type->base)));
}

/* Long multiplication by halves. The high halves keep their signs, so it serves ints too. */
static struct ir_expr *
high_product(struct ir_builder *builder, struct ir_expr *a, struct ir_expr *b)
{
    struct ir_expr *mask = ir_uniform_constant(builder, a->type->element, UINT16_MAX);
    struct ir_expr *half = UINT(16);
    struct ir_expr *a_low = KEEP(BINARY(BIT_AND, a, mask));
    struct ir_expr *a_high = KEEP(BINARY(RSHIFT, a, half));
    struct ir_expr *b_low = KEEP(BINARY(BIT_AND, b, mask));
    struct ir_expr *b_high = KEEP(BINARY(RSHIFT, b, half));

    struct ir_expr *carry = BINARY(RSHIFT, AS_UINT(BINARY(MUL, a_low, b_low)), half);
    struct ir_expr *first =
        KEEP(BINARY(ADD, BINARY(MUL, a_high, b_low), ir_convert(builder, carry, a->type->base)));
    struct ir_expr *second = BINARY(ADD, BINARY(MUL, a_low, b_high), BINARY(BIT_AND, first, mask));
    return BINARY(ADD, BINARY(ADD, BINARY(MUL, a_high, b_high), BINARY(RSHIFT, first, half)),
                  BINARY(RSHIFT, second, half));
}

/* ---- Exponents ---- */

static struct ir_expr *
power_of_two(struct ir_builder *builder, struct ir_expr *exponent)
{
    return UNARY(BITCAST_I2F, BINARY(LSHIFT, BINARY(ADD, exponent, INT(127)), INT(23)));
}

/* In two steps, since one float cannot hold the largest scale. Tesla flushes a result that is too
 * small to be normal; so must folding. */
static struct ir_expr *
scale_by_power(struct ir_builder *builder, struct ir_expr *x, struct ir_expr *exponent)
{
    exponent = ir_convert(builder, exponent, IR_INT);
    exponent = KEEP(BINARY(MIN, BINARY(MAX, exponent, INT(-254)), INT(254)));
    struct ir_expr *first = KEEP(BINARY(RSHIFT, exponent, INT(1)));
    struct ir_expr *result = BINARY(MUL, BINARY(MUL, x, power_of_two(builder, first)),
                                    power_of_two(builder, BINARY(SUB, exponent, first)));
    if (!ir_is_constant(result))
        return result;
    struct ir_expr *vanishes = BINARY(LESS, UNARY(ABS, result), FLOAT(0x1p-126f));
    return SELECT(vanishes, BINARY(MUL, x, FLOAT(0)), result);
}

static struct ir_expr *
significand_of(struct ir_builder *builder, struct ir_expr *x)
{
    struct ir_expr *rest = BINARY(BIT_AND, UNARY(BITCAST_F2U, x), UINT(~(uint32_t)FLOAT_INFINITY));
    struct ir_expr *exponent = SELECT(UNARY(F2B, x), UINT(float_to_bits(0.5f)), UINT(0));
    return UNARY(BITCAST_U2F, BINARY(BIT_OR, rest, exponent));
}

static struct ir_expr *
exponent_of(struct ir_builder *builder, struct ir_expr *x)
{
    struct ir_expr *biased =
        BINARY(BIT_AND, BINARY(RSHIFT, UNARY(BITCAST_F2I, x), INT(23)), INT(UINT8_MAX));
    return SELECT(UNARY(F2B, x), BINARY(SUB, biased, INT(126)), INT(0));
}

/* Here each operand may be used several times. */
static struct ir_expr *
expand_formula(struct ir_builder *builder, enum ir_op op, struct ir_expr *const *operands)
{
    struct ir_expr *a = operands[0], *b = operands[1];
    switch (op) {
    case IR_OP_ATAN:
        return with_sign_of(builder, first_quadrant_angle(builder, UNARY(ABS, a), FLOAT(1)), a);
    case IR_OP_ATAN2:
        return arc_tangent_2(builder, a, b);
    case IR_OP_PACK_SNORM_2X16:
    case IR_OP_PACK_SNORM_4X8:
        return pack_signed(builder, a);
    case IR_OP_PACK_UNORM_2X16:
    case IR_OP_PACK_UNORM_4X8:
        return pack_unsigned(builder, a);
    case IR_OP_PACK_HALF_2X16:
        return pack_halves(builder, a);
    case IR_OP_UNPACK_SNORM_2X16:
        return unpack_signed(builder, a, 2);
    case IR_OP_UNPACK_SNORM_4X8:
        return unpack_signed(builder, a, 4);
    case IR_OP_UNPACK_UNORM_2X16:
        return unpack_unsigned(builder, a, 2);
    case IR_OP_UNPACK_UNORM_4X8:
        return unpack_unsigned(builder, a, 4);
    case IR_OP_UNPACK_HALF_2X16:
        return unpack_halves(builder, a);
    case IR_OP_BITFIELD_REVERSE:
        return ir_convert(builder, combine_groups(builder, a, true), a->type->base);
    case IR_OP_BIT_COUNT:
        return UNARY(U2I, combine_groups(builder, a, false));
    case IR_OP_FIND_MSB:
        return highest_bit(builder, a);
    case IR_OP_FIND_LSB:
        return whole_logarithm(builder, AS_UINT(BINARY(BIT_AND, a, UNARY(NEG, a))));
    case IR_OP_BITFIELD_EXTRACT:
        return extract_bits(builder, a, b, operands[2]);
    case IR_OP_BITFIELD_INSERT:
        return insert_bits(builder, operands);
    case IR_OP_MUL_HIGH:
        return high_product(builder, a, b);
    case IR_OP_CARRY:
        return AS_UINT(BINARY(LESS, BINARY(ADD, a, b), a));
    case IR_OP_BORROW:
        return AS_UINT(BINARY(LESS, a, b));
    case IR_OP_LDEXP:
        return scale_by_power(builder, a, b);
    case IR_OP_FREXP_SIGNIFICAND:
        return significand_of(builder, a);
    default:
        return exponent_of(builder, a);
    }
}

struct ir_expr *
ir_expand(struct ir_builder *builder, enum ir_op op, struct ir_expr *const *operands)
{
    if (op == IR_OP_GREATER)
        return BINARY(LESS, operands[1], operands[0]);
    if (op == IR_OP_LEQUAL)
        return BINARY(GEQUAL, operands[1], operands[0]);
    if (op == IR_OP_VECTOR_EXTRACT)
        return ir_index(builder, operands[0], operands[1]);

    /* A constant expression may be compared with a literal, so it gets every digit. */
    if (op == IR_OP_ATAN && ir_is_constant(operands[0]))
        return fold_arc_tangent(builder, operands[0], FLOAT(1));
    if (op == IR_OP_ATAN2 && ir_is_constant(operands[0]) && ir_is_constant(operands[1]))
        return fold_arc_tangent(builder, operands[0], operands[1]);

    struct ir_expr *kept[4] = {KEEP(operands[0])};
    for (unsigned i = 1; i < ARRAY_LENGTH(kept); i++)
        kept[i] = i < ir_operators[op].operand_count ? KEEP(operands[i]) : kept[0];
    return expand_formula(builder, op, kept);
}
