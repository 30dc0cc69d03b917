/* Operators on scalars and vectors: folds what it can, lane by lane, and emits the rest. */
#include "frontend/glsl_to_tgsi/translator.h"
#include "frontend/ir/evaluate.h"

#include <math.h>

#define SIGN_BIT 0x80000000u
#define ONE_BITS 0x3f800000u

#define ANY_BASE(opcode)                                                                           \
    {                                                                                              \
        TGSI_##opcode, TGSI_##opcode, TGSI_##opcode, TGSI_##opcode                                 \
    }

/* By the first operand's base: float, int, uint and bool. NOP where there is no one opcode. */
static const uint8_t opcodes[IR_OP_FIRST_EXPANDED][4] = {
    [IR_OP_NEG] = {TGSI_NOP, TGSI_INEG, TGSI_INEG},
    [IR_OP_ABS] = {TGSI_NOP, TGSI_IABS},
    [IR_OP_SIGN] = {TGSI_SSG, TGSI_ISSG},
    [IR_OP_BIT_NOT] = ANY_BASE(NOT),
    [IR_OP_LOGIC_NOT] = ANY_BASE(NOT),
    [IR_OP_RCP] = {TGSI_RCP},
    [IR_OP_RSQ] = {TGSI_RSQ},
    [IR_OP_SQRT] = {TGSI_SQRT},
    [IR_OP_EXP2] = {TGSI_EX2},
    [IR_OP_LOG2] = {TGSI_LG2},
    [IR_OP_SIN] = {TGSI_SIN},
    [IR_OP_COS] = {TGSI_COS},
    [IR_OP_TRUNC] = {TGSI_TRUNC},
    [IR_OP_CEIL] = {TGSI_CEIL},
    [IR_OP_FLOOR] = {TGSI_FLR},
    [IR_OP_FRACT] = {TGSI_FRC},
    [IR_OP_ROUND_EVEN] = {TGSI_ROUND},
    [IR_OP_DDX] = {TGSI_DDX},
    [IR_OP_DDX_COARSE] = {TGSI_DDX},
    [IR_OP_DDX_FINE] = {TGSI_DDX_FINE},
    [IR_OP_DDY] = {TGSI_DDY}, /* in the hardware's direction */
    [IR_OP_DDY_COARSE] = {TGSI_DDY},
    [IR_OP_DDY_FINE] = {TGSI_DDY_FINE},
    [IR_OP_F2I] = {TGSI_F2I},
    [IR_OP_F2U] = {TGSI_F2U},
    [IR_OP_I2F] = ANY_BASE(I2F),
    [IR_OP_U2F] = ANY_BASE(U2F),
    [IR_OP_ADD] = {TGSI_ADD, TGSI_UADD, TGSI_UADD},
    [IR_OP_MUL] = {TGSI_MUL, TGSI_UMUL, TGSI_UMUL},
    [IR_OP_DIV] = {TGSI_DIV, TGSI_IDIV, TGSI_UDIV},
    [IR_OP_MOD] = {TGSI_NOP, TGSI_MOD, TGSI_UMOD},
    [IR_OP_MIN] = {TGSI_MIN, TGSI_IMIN, TGSI_UMIN},
    [IR_OP_MAX] = {TGSI_MAX, TGSI_IMAX, TGSI_UMAX},
    [IR_OP_POW] = {TGSI_POW},
    [IR_OP_LESS] = {TGSI_FSLT, TGSI_ISLT, TGSI_USLT},
    [IR_OP_GEQUAL] = {TGSI_FSGE, TGSI_ISGE, TGSI_USGE},
    [IR_OP_EQUAL] = {TGSI_FSEQ, TGSI_USEQ, TGSI_USEQ, TGSI_USEQ},
    [IR_OP_NEQUAL] = {TGSI_FSNE, TGSI_USNE, TGSI_USNE, TGSI_XOR},
    [IR_OP_LSHIFT] = ANY_BASE(SHL),
    [IR_OP_RSHIFT] = {TGSI_NOP, TGSI_ISHR, TGSI_USHR},
    [IR_OP_BIT_AND] = ANY_BASE(AND),
    [IR_OP_BIT_OR] = ANY_BASE(OR),
    [IR_OP_BIT_XOR] = ANY_BASE(XOR),
    [IR_OP_LOGIC_AND] = ANY_BASE(AND),
    [IR_OP_LOGIC_OR] = ANY_BASE(OR),
    [IR_OP_LOGIC_XOR] = ANY_BASE(XOR),
    [IR_OP_FMA] = {TGSI_MAD},
    [IR_OP_CSEL] = ANY_BASE(UCMP),
};

static unsigned
operand_count(enum ir_op op)
{
    return op < IR_OP_ADD ? 1 : op < IR_OP_FMA ? 2 : 3;
}

static bool
has_bits(struct scalar scalar, uint32_t bits)
{
    return is_constant(scalar) && scalar.index == bits;
}

static bool
is_float_zero(struct scalar scalar)
{
    return is_constant(scalar) && !(scalar.index & ~SIGN_BIT);
}

static struct scalar
negated(struct scalar scalar)
{
    if (is_constant(scalar))
        scalar.index ^= SIGN_BIT;
    else
        scalar.flags ^= SCALAR_NEGATE;
    return scalar;
}

/* Tells whether `x op constant` is `x` or a constant, and gives that. Unless it must be exact, a
 * float is taken to be finite, and the sign of a zero not to matter. */
static bool
apply_identity(const struct translator *translator, enum tgsi_opcode opcode, struct scalar x,
               struct scalar constant, struct scalar *result)
{
    uint32_t bits = constant.index;
    bool keeps = false;
    bool absorbs = false;
    switch (opcode) {
    case TGSI_ADD:
        keeps = is_float_zero(constant) && !translator->is_exact;
        break;
    case TGSI_MUL:
        keeps = (bits & ~SIGN_BIT) == ONE_BITS;
        absorbs = is_float_zero(constant) && !translator->is_exact;
        x = bits & SIGN_BIT ? negated(x) : x;
        break;
    case TGSI_UMUL:
        keeps = bits == 1;
        absorbs = bits == 0;
        break;
    case TGSI_AND:
        keeps = bits == UINT32_MAX;
        absorbs = bits == 0;
        break;
    case TGSI_OR:
        absorbs = bits == UINT32_MAX;
        /* fallthrough */
    case TGSI_UADD:
    case TGSI_XOR:
        keeps = bits == 0;
        break;
    default:
        break;
    }
    *result = keeps ? x : constant;
    return keeps || absorbs;
}

static bool
simplify_lane(const struct translator *translator, enum tgsi_opcode opcode, const struct scalar *in,
              struct scalar *result)
{
    if (!translator->applies_identities)
        return false;
    if (opcode == TGSI_UCMP) {
        *result = in[0].index ? in[1] : in[2];
        if (is_constant(in[0]) || same_scalar(in[1], in[2]))
            return true;
        *result = in[0];
        return has_bits(in[1], IR_TRUE) && has_bits(in[2], 0);
    }
    if (tgsi_opcodes[opcode].source_count != 2)
        return false;
    if (is_constant(in[1]))
        return apply_identity(translator, opcode, in[0], in[1], result);
    return is_constant(in[0]) && apply_identity(translator, opcode, in[1], in[0], result);
}

static inline bool
any_constant(unsigned operands, unsigned count, const struct scalar *const *values)
{
    for (unsigned i = 0; i < operands; i++)
        for (const struct scalar *lane = values[i]; lane < values[i] + count; lane++)
            if (is_constant(*lane))
                return true;
    return false;
}

/* Fills in the lanes that need no instruction, and gives the mask of the others. */
static unsigned
fold_lanes(const struct translator *translator, enum ir_op op, enum ir_base base, unsigned count,
           const struct scalar *const *operands, struct scalar *result)
{
    unsigned mask = 0;
    for (unsigned lane = 0; lane < count; lane++) {
        struct scalar in[3] = {operands[0][lane]};
        struct scalar simple;
        if (operand_count(op) > 1)
            in[1] = operands[1][lane];
        if (operand_count(op) > 2)
            in[2] = operands[2][lane];
        if (is_constant(in[0]) && is_constant(in[1]) && is_constant(in[2]))
            result[lane] =
                constant_scalar(ir_evaluate_lane(op, base, in[0].index, in[1].index, in[2].index));
        else if (simplify_lane(translator, opcodes[op][base], in, &simple))
            result[lane] = simple;
        else
            mask |= 1 << lane;
    }
    return mask;
}

static void
compute_with(struct translator *translator, enum ir_op op, enum ir_base base, unsigned count,
             const struct scalar *a, struct scalar b, struct scalar *result)
{
    compute(translator, op, base, count, LANES(a, splat(b).lanes), result);
}

static void
subtract(struct translator *translator, enum ir_base base, unsigned count,
         const struct scalar *const *operands, struct scalar *result)
{
    struct scalar negative[4];
    compute(translator, IR_OP_NEG, base, count, &operands[1], negative);
    compute(translator, IR_OP_ADD, base, count, LANES(operands[0], negative), result);
}

static void
float_modulo(struct translator *translator, unsigned count, const struct scalar *const *operands,
             struct scalar *result)
{
    struct scalar whole[4];
    compute(translator, IR_OP_DIV, IR_FLOAT, count, operands, whole);
    compute(translator, IR_OP_FLOOR, IR_FLOAT, count, LANES(whole), whole);
    compute(translator, IR_OP_NEG, IR_FLOAT, count, LANES(whole), whole);
    compute(translator, IR_OP_FMA, IR_FLOAT, count, LANES(whole, operands[1], operands[0]), result);
}

static void
saturate(struct translator *translator, unsigned mask, const struct scalar *value,
         struct scalar *result)
{
    uint32_t start = translator->program->instructions.count;
    emit_lanes(translator, TGSI_MOV, mask, LANES(value), result);
    for (uint32_t i = start; i < translator->program->instructions.count; i++)
        translator->program->instructions.items[i].saturate = true;
}

/* For what changes only a modifier or the type. The lanes in the mask are not constants. */
static void
reinterpret(struct translator *translator, enum ir_op op, unsigned mask, const struct scalar *value,
            struct scalar *result)
{
    unsigned modified = 0;
    for_each_bit (lane, mask) {
        result[lane] = value[lane];
        if (op == IR_OP_NEG)
            result[lane].flags ^= SCALAR_NEGATE;
        else if (op == IR_OP_ABS)
            result[lane].flags = (value[lane].flags & ~SCALAR_NEGATE) | SCALAR_ABSOLUTE;
        else if (value[lane].flags & (SCALAR_NEGATE | SCALAR_ABSOLUTE))
            modified |= 1 << lane;
    }
    if (modified)
        emit_lanes(translator, TGSI_MOV, modified, LANES(result), result);
}

/* Operators that have no opcode. The lanes outside the mask have been folded into `result`. */
static void
expand(struct translator *translator, enum ir_op op, enum ir_base base, unsigned count,
       unsigned mask, const struct scalar *const *operands, struct scalar *result)
{
    struct scalar lanes[4];
    const struct scalar *a = operands[0];
    switch (op) {
    case IR_OP_SUB:
        subtract(translator, base, count, operands, lanes);
        break;
    case IR_OP_MOD:
        float_modulo(translator, count, operands, lanes);
        break;
    case IR_OP_EXP:
        compute_with(translator, IR_OP_MUL, base, count, a, float_scalar(M_LOG2E), lanes);
        compute(translator, IR_OP_EXP2, base, count, LANES(lanes), lanes);
        break;
    case IR_OP_LOG:
        compute(translator, IR_OP_LOG2, base, count, operands, lanes);
        compute_with(translator, IR_OP_MUL, base, count, lanes, float_scalar(M_LN2), lanes);
        break;
    case IR_OP_F2B:
    case IR_OP_I2B:
        compute_with(translator, IR_OP_NEQUAL, base, count, a, constant_scalar(0), lanes);
        break;
    case IR_OP_B2F:
    case IR_OP_B2I:
        compute_with(translator, IR_OP_BIT_AND, IR_UINT, count, a,
                     constant_scalar(op == IR_OP_B2F ? ONE_BITS : 1), lanes);
        break;
    case IR_OP_LRP:
        emit_lanes(translator, TGSI_LRP, mask, LANES(operands[2], operands[1], a), lanes);
        break;
    case IR_OP_SATURATE:
        saturate(translator, mask, a, lanes);
        break;
    default:
        reinterpret(translator, op, mask, a, lanes);
    }
    for_each_bit (lane, mask)
        result[lane] = lanes[lane];
}

/* Whether a multiply-add has a part that apply_identity would remove in every lane. */
static bool
is_trivial_fma(unsigned count, const struct scalar *const *operands)
{
    bool product_is_trivial = true;
    bool sum_is_trivial = true;
    for (unsigned lane = 0; lane < count; lane++) {
        struct scalar a = operands[0][lane];
        struct scalar b = operands[1][lane];
        product_is_trivial &= is_float_zero(a) || is_float_zero(b) || has_bits(a, ONE_BITS) ||
                              has_bits(b, ONE_BITS) || (is_constant(a) && is_constant(b));
        sum_is_trivial &= is_float_zero(operands[2][lane]);
    }
    return product_is_trivial || sum_is_trivial;
}

static bool
has_reciprocals(unsigned count, const struct scalar *divisor)
{
    for (unsigned lane = 0; lane < count; lane++)
        if (!is_constant(divisor[lane]) || !isnormal(1 / bits_to_float(divisor[lane].index)))
            return false;
    return true;
}

/* Takes the cheaper way, if constant operands open one for the whole vector. */
static bool
take_shortcut(struct translator *translator, enum ir_op op, enum ir_base base, unsigned count,
              const struct scalar *const *operands, struct scalar *result)
{
    struct scalar part[4];
    if (!translator->applies_identities)
        return false;
    if (op == IR_OP_FMA && is_trivial_fma(count, operands)) {
        compute(translator, IR_OP_MUL, base, count, operands, part);
        compute(translator, IR_OP_ADD, base, count, LANES(part, operands[2]), result);
        return true;
    }
    if (op == IR_OP_DIV && base == IR_FLOAT && has_reciprocals(count, operands[1])) {
        compute(translator, IR_OP_RCP, base, count, &operands[1], part);
        compute(translator, IR_OP_MUL, base, count, LANES(operands[0], part), result);
        return true;
    }
    return false;
}

static NOINLINE void
compute_in_general(struct translator *translator, enum ir_op op, enum ir_base base, unsigned count,
                   const struct scalar *const *operands, struct scalar *result)
{
    struct scalar lanes[4];
    unsigned mask = first_lanes(count);
    if (op == IR_OP_CSEL || any_constant(operand_count(op), count, operands)) {
        mask = fold_lanes(translator, op, base, count, operands, lanes);
        if (mask == first_lanes(count) &&
            take_shortcut(translator, op, base, count, operands, result))
            return;
    }
    if (mask && opcodes[op][base] != TGSI_NOP)
        emit_lanes(translator, opcodes[op][base], mask, operands, lanes);
    else if (mask)
        expand(translator, op, base, count, mask, operands, lanes);
    for (unsigned lane = 0; lane < count; lane++)
        result[lane] = lanes[lane];
}

void
compute(struct translator *translator, enum ir_op op, enum ir_base base, unsigned count,
        const struct scalar *const *operands, struct scalar *result)
{
    base = base > IR_BOOL ? IR_UINT : base;
    enum tgsi_opcode opcode = opcodes[op][base];
    if (opcode == TGSI_NOP || opcode == TGSI_UCMP ||
        any_constant(operand_count(op), count, operands))
        compute_in_general(translator, op, base, count, operands, result);
    else
        emit_lanes(translator, opcode, first_lanes(count), operands, result);
}

struct scalar
compute_scalar(struct translator *translator, enum ir_op op, enum ir_base base, struct scalar a,
               struct scalar b)
{
    struct scalar result;
    compute(translator, op, base, 1, LANES(&a, &b), &result);
    return result;
}

struct scalar
compute_dot(struct translator *translator, unsigned count, const struct scalar *a,
            const struct scalar *b)
{
    struct scalar left[4];
    struct scalar right[4];
    struct scalar sum = float_scalar(0);
    unsigned terms = 0;
    bool is_folded = true;
    for (unsigned lane = 0; lane < count; lane++) {
        if (translator->applies_identities && !translator->is_exact &&
            (is_float_zero(a[lane]) || is_float_zero(b[lane])))
            continue;
        is_folded &= is_constant(a[lane]) && is_constant(b[lane]);
        left[terms] = a[lane];
        right[terms++] = b[lane];
    }
    if (is_folded || terms == 1) {
        for (unsigned i = 0; i < terms; i++) {
            struct scalar product =
                compute_scalar(translator, IR_OP_MUL, IR_FLOAT, left[i], right[i]);
            sum = i ? compute_scalar(translator, IR_OP_ADD, IR_FLOAT, sum, product) : product;
        }
        return sum;
    }

    struct tgsi_operand first = gather(translator, left, first_lanes(terms));
    struct tgsi_operand second = gather(translator, right, first_lanes(terms));
    struct tgsi_instruction *dot = emit_instruction(translator, TGSI_DP2 + terms - 2);
    dot->sources[0] = first;
    dot->sources[1] = second;
    give_result(translator, dot, TGSI_X, &sum);
    translator->cost += 2 * (terms - 1);
    return sum;
}
