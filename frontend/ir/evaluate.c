#include "frontend/ir/evaluate.h"

#include "frontend/ir/typing.h"

#include <math.h>

static uint32_t
truth(bool value)
{
    return value ? IR_TRUE : 0;
}

static uint32_t
float_to_int(float x)
{
    if (isnan(x))
        return 0;
    return x >= 0x1p31f ? INT32_MAX : x <= -0x1p31f ? INT32_MIN : (int32_t)x;
}

static uint32_t
float_to_uint(float x)
{
    return x >= 0x1p32f ? UINT32_MAX : x > 0 ? (uint32_t)x : 0;
}

static float
float_arithmetic(enum ir_op op, float x, float y, float z)
{
    switch (op) {
    case IR_OP_NEG:
        return -x;
    case IR_OP_ABS:
        return fabsf(x);
    case IR_OP_SIGN:
        return (x > 0) - (x < 0);
    case IR_OP_RCP:
        return 1 / x;
    case IR_OP_RSQ:
        return 1 / sqrtf(x);
    case IR_OP_SQRT:
        return sqrtf(x);
    case IR_OP_EXP:
        return expf(x);
    case IR_OP_LOG:
        return logf(x);
    case IR_OP_EXP2:
        return exp2f(x);
    case IR_OP_LOG2:
        return log2f(x);
    case IR_OP_SIN:
        return sinf(x);
    case IR_OP_COS:
        return cosf(x);
    case IR_OP_TRUNC:
        return truncf(x);
    case IR_OP_CEIL:
        return ceilf(x);
    case IR_OP_FLOOR:
        return floorf(x);
    case IR_OP_FRACT:
        return x - floorf(x);
    case IR_OP_ROUND_EVEN:
        return rintf(x);
    case IR_OP_SATURATE:
        return x > 1 ? 1 : x > 0 ? x : 0;
    case IR_OP_ADD:
        return x + y;
    case IR_OP_SUB:
        return x - y;
    case IR_OP_MUL:
        return x * y;
    case IR_OP_DIV:
        return x / y;
    case IR_OP_MOD:
        return x - y * floorf(x / y);
    case IR_OP_MIN:
        return y < x || isnan(x) ? y : x;
    case IR_OP_MAX:
        return y > x || isnan(x) ? y : x;
    case IR_OP_POW:
        return powf(x, y);
    case IR_OP_FMA:
        return x * y + z;
    case IR_OP_LRP:
        return x * (1 - z) + y * z;
    default:
        return 0; /* the derivatives */
    }
}

static uint32_t
float_lane(enum ir_op op, float x, float y, float z)
{
    switch (op) {
    case IR_OP_F2I:
        return float_to_int(x);
    case IR_OP_F2U:
        return float_to_uint(x);
    case IR_OP_F2B:
        return truth(x != 0);
    case IR_OP_LESS:
        return truth(x < y);
    case IR_OP_GEQUAL:
        return truth(x >= y);
    case IR_OP_EQUAL:
        return truth(x == y);
    case IR_OP_NEQUAL:
        return truth(x != y);
    default:
        return float_to_bits(float_arithmetic(op, x, y, z));
    }
}

/* Bools too. Widening to 64 bits serves both signs, and keeps INT_MIN / -1 from trapping. */
static uint32_t
integer_lane(enum ir_op op, bool is_signed, uint32_t a, uint32_t b)
{
    int64_t x = is_signed ? (int64_t)(int32_t)a : a;
    int64_t y = is_signed ? (int64_t)(int32_t)b : b;
    switch (op) {
    case IR_OP_NEG:
        return -a;
    case IR_OP_ABS:
        return x < 0 ? -a : a;
    case IR_OP_SIGN:
        return (x > 0) - (x < 0);
    case IR_OP_BIT_NOT:
    case IR_OP_LOGIC_NOT:
        return ~a;
    case IR_OP_I2F:
    case IR_OP_U2F:
        return float_to_bits(x);
    case IR_OP_I2B:
        return truth(a != 0);
    case IR_OP_B2F:
        return float_to_bits(a ? 1 : 0);
    case IR_OP_B2I:
        return a != 0;
    case IR_OP_ADD:
        return a + b;
    case IR_OP_SUB:
        return a - b;
    case IR_OP_MUL:
        return a * b;
    case IR_OP_DIV:
        return y ? x / y : UINT32_MAX;
    case IR_OP_MOD:
        return y ? x % y : UINT32_MAX;
    case IR_OP_MIN:
        return MIN(x, y);
    case IR_OP_MAX:
        return MAX(x, y);
    case IR_OP_LESS:
        return truth(x < y);
    case IR_OP_GEQUAL:
        return truth(x >= y);
    case IR_OP_EQUAL:
        return truth(a == b);
    case IR_OP_NEQUAL:
        return truth(a != b);
    case IR_OP_LSHIFT:
        return a << (b & 31);
    case IR_OP_RSHIFT:
        return x >> (b & 31);
    case IR_OP_BIT_AND:
    case IR_OP_LOGIC_AND:
        return a & b;
    case IR_OP_BIT_OR:
    case IR_OP_LOGIC_OR:
        return a | b;
    case IR_OP_BIT_XOR:
    case IR_OP_LOGIC_XOR:
        return a ^ b;
    default:
        return a; /* the conversions that keep the bits */
    }
}

uint32_t
ir_evaluate_lane(enum ir_op op, enum ir_base base, uint32_t a, uint32_t b, uint32_t c)
{
    if (op == IR_OP_CSEL)
        return a ? b : c;
    if (base != IR_FLOAT || op == IR_OP_BITCAST_F2I || op == IR_OP_BITCAST_F2U)
        return integer_lane(op, base == IR_INT, a, b);
    return float_lane(op, bits_to_float(a), bits_to_float(b), bits_to_float(c));
}

static uint32_t
dot(const uint32_t *a, unsigned a_stride, const uint32_t *b, unsigned count)
{
    float sum = bits_to_float(a[0]) * bits_to_float(b[0]);
    for (unsigned i = 1; i < count; i++)
        sum += bits_to_float(a[i * a_stride]) * bits_to_float(b[i]);
    return float_to_bits(sum);
}

/* A vector on the left is a matrix of one row. */
static void
multiply_matrices(struct ir_value a, struct ir_value b, uint32_t *result)
{
    unsigned rows = ir_is_matrix(a.type) ? a.type->rows : 1;
    for (unsigned column = 0; column < b.type->columns; column++)
        for (unsigned row = 0; row < rows; row++)
            result[column * rows + row] =
                dot(a.components + row, rows, b.components + column * b.type->rows, b.type->rows);
}

static uint32_t
lane_of(struct ir_value value, unsigned lane)
{
    return value.components[value.type->component_count == 1 ? 0 : lane];
}

static bool
all_equal(struct ir_value a, struct ir_value b)
{
    for (unsigned i = 0; i < a.type->component_count; i++)
        if (!ir_evaluate_lane(IR_OP_EQUAL, a.type->base, a.components[i], b.components[i], 0))
            return false;
    return true;
}

void
ir_evaluate(enum ir_op op, const struct ir_type *type, const struct ir_value *operands,
            uint32_t *result)
{
    switch (op) {
    case IR_OP_DOT:
        result[0] = dot(operands[0].components, 1, operands[1].components, operands[0].type->rows);
        break;
    case IR_OP_ALL_EQUAL:
    case IR_OP_ANY_NEQUAL:
        result[0] = truth(all_equal(operands[0], operands[1]) == (op == IR_OP_ALL_EQUAL));
        break;
    case IR_OP_MATRIX_MUL:
        multiply_matrices(operands[0], operands[1], result);
        break;
    case IR_OP_VECTOR_INSERT:
        for (unsigned i = 0; i < type->rows; i++)
            result[i] = lane_of(operands[i == operands[2].components[0]], i);
        break;
    default:
        for (unsigned i = 0, count = ir_operators[op].operand_count; i < type->component_count; i++)
            result[i] = ir_evaluate_lane(op, operands[0].type->base, lane_of(operands[0], i),
                                         count > 1 ? lane_of(operands[1], i) : 0,
                                         count > 2 ? lane_of(operands[2], i) : 0);
    }
}
