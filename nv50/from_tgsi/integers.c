/* Integer operations. The chip multiplies only halves, and has no divider or bit-field unit. */
#include "nv50/from_tgsi/translator.h"

/* Which factors of a 16-bit product are high halves. */
enum halves { LOW_LOW, HIGH_LOW, LOW_HIGH, HIGH_HIGH };

enum { MANTISSA_BITS = 23, EXPONENT_BIAS = 127 };

static struct value_ref
add(struct builder *builder, struct value_ref a, struct value_ref b)
{
    return build_binary(builder, ISA_IADD, a, b);
}

static struct value_ref
subtract(struct builder *builder, struct value_ref a, struct value_ref b)
{
    return add(builder, a, build_modified(builder, b, MOD_INT_NEG));
}

static struct value_ref
signed_binary(struct builder *builder, unsigned op, struct value_ref a, struct value_ref b)
{
    return build_binary_with(builder, op, 0, ISA_SIGNED, a, b);
}

/* All ones if negative. */
static struct value_ref
sign_mask(struct builder *builder, struct value_ref a)
{
    if (significant_bits(a) < 32)
        return build_immediate(builder, 0);
    return signed_binary(builder, ISA_SHR, a, build_immediate(builder, 31));
}

static struct value_ref
absolute(struct builder *builder, struct value_ref a)
{
    struct value_ref zero = build_immediate(builder, 0);
    if (significant_bits(a) < 32)
        return a;
    return build(builder,
                 &(struct insn_recipe){ISA_SAD, 0, ISA_SIGNED, 3, .sources = {a, zero, zero}});
}

static bool
is_power_of_two(struct value_ref ref)
{
    return is_immediate(ref) && __builtin_popcount(ref.def->value) == 1;
}

/* ---- Products ---- */

static bool
is_zero_half(struct value_ref ref, bool high)
{
    return high ? significant_bits(ref) <= 16 : is_immediate(ref) && !(ref.def->value & 0xffff);
}

static struct value_ref
add_product(struct builder *builder, enum halves halves, struct value_ref a, struct value_ref b,
            struct value_ref addend)
{
    if (is_zero_half(a, halves & HIGH_LOW) || is_zero_half(b, halves & LOW_HIGH))
        return addend;
    if (is_bits(addend, 0))
        return build_binary_with(builder, ISA_MUL16, halves, 0, a, b);
    return build(builder,
                 &(struct insn_recipe){ISA_MAD16, halves, 0, 3, .sources = {a, b, addend}});
}

static struct value_ref
multiply(struct builder *builder, struct value_ref a, struct value_ref b)
{
    if (is_immediate(a)) {
        struct value_ref constant = a;
        a = b;
        b = constant;
    }
    unsigned sign = 0;
    if (is_immediate(b) && b.def->value > 0xffff0000) {
        sign = MOD_INT_NEG;
        b = build_modified(builder, b, MOD_INT_NEG);
    }
    if (is_power_of_two(b))
        return build_modified(
            builder, build_binary_by(builder, ISA_SHL, a, __builtin_ctz(b.def->value)), sign);

    struct value_ref cross = add_product(builder, HIGH_LOW, a, b, build_immediate(builder, 0));
    cross = build_binary_by(builder, ISA_SHL, add_product(builder, LOW_HIGH, a, b, cross), 16);
    return build_modified(builder, add_product(builder, LOW_LOW, a, b, cross), sign);
}

/* Each partial sum is a 16-bit product plus 16 bits, so none carries. */
static struct value_ref
multiply_high(struct builder *builder, struct value_ref a, struct value_ref b)
{
    struct value_ref low = add_product(builder, LOW_LOW, a, b, build_immediate(builder, 0));
    struct value_ref first =
        add_product(builder, HIGH_LOW, a, b, build_binary_by(builder, ISA_SHR, low, 16));
    struct value_ref second =
        add_product(builder, LOW_HIGH, a, b, build_binary_by(builder, ISA_AND, first, 0xffff));
    struct value_ref high =
        add_product(builder, HIGH_HIGH, a, b, build_binary_by(builder, ISA_SHR, first, 16));
    return add(builder, high, build_binary_by(builder, ISA_SHR, second, 16));
}

static struct value_ref
multiply_high_signed(struct builder *builder, struct value_ref a, struct value_ref b)
{
    struct value_ref high = multiply_high(builder, a, b);
    high = subtract(builder, high, build_binary(builder, ISA_AND, sign_mask(builder, a), b));
    return subtract(builder, high, build_binary(builder, ISA_AND, sign_mask(builder, b), a));
}

/* ---- Quotients ---- */

/* By a rounded-up reciprocal of 33 bits, after Granlund and Montgomery. */
static struct value_ref
divide_by_constant(struct builder *builder, struct value_ref a, uint32_t divisor)
{
    if (__builtin_popcount(divisor) == 1)
        return build_binary_by(builder, ISA_SHR, a, __builtin_ctz(divisor));

    unsigned bits = 32 - __builtin_clz(divisor - 1);
    uint32_t factor = (((UINT64_C(1) << bits) - divisor) << 32) / divisor + 1;
    struct value_ref high = multiply_high(builder, a, build_immediate(builder, factor));
    struct value_ref half_rest = build_binary_by(builder, ISA_SHR, subtract(builder, a, high), 1);
    return build_binary_by(builder, ISA_SHR, add(builder, high, half_rest), bits - 1);
}

static struct value_ref
estimate_quotient(struct builder *builder, struct value_ref a, struct value_ref reciprocal)
{
    struct insn_recipe dividend = {ISA_I2F, ISA_ROUND_ZERO, 0, 1, .sources = {a}};
    struct value_ref quotient = build_binary_with(builder, ISA_FMUL, 0, ISA_TOWARD_ZERO,
                                                  build_as_written(builder, &dividend), reciprocal);
    return build_unary_with(builder, ISA_F2I, ISA_ROUND_ZERO, 0, quotient);
}

/* Every rounding errs low, and the reciprocal is lowered by more than its error, so an estimate is
 * never too large and is good to 20 bits. Two of them leave the quotient one short at most. */
static struct value_ref
divide(struct builder *builder, struct value_ref a, struct value_ref b)
{
    if (is_immediate(b) && b.def->value)
        return divide_by_constant(builder, a, b.def->value);

    struct insn_recipe divisor = {ISA_I2F, ISA_ROUND_UP, 0, 1, .sources = {b}};
    struct value_ref reciprocal =
        build_unary(builder, ISA_RCP, build_as_written(builder, &divisor));
    reciprocal = build_binary_by(builder, ISA_IADD, reciprocal, -2U);

    struct value_ref quotient = estimate_quotient(builder, a, reciprocal);
    struct value_ref rest = subtract(builder, a, multiply(builder, quotient, b));
    quotient = add(builder, quotient, estimate_quotient(builder, rest, reciprocal));
    rest = subtract(builder, a, multiply(builder, quotient, b));
    return subtract(builder, quotient, build_binary_with(builder, ISA_ISET, ISA_IF_GE, 0, rest, b));
}

static struct value_ref
divide_signed(struct builder *builder, struct value_ref a, struct value_ref b)
{
    struct value_ref dividend = absolute(builder, a);
    struct value_ref quotient = divide(builder, dividend, absolute(builder, b));
    struct value_ref sign =
        sign_mask(builder, significant_bits(b) < 32 ? a : build_binary(builder, ISA_XOR, a, b));
    return subtract(builder, build_binary(builder, ISA_XOR, quotient, sign), sign);
}

static struct value_ref
remainder_of(struct builder *builder, struct value_ref a, struct value_ref b, bool is_signed)
{
    if (is_power_of_two(b) && (!is_signed || significant_bits(a) < 32))
        return build_binary_by(builder, ISA_AND, a, b.def->value - 1);
    struct value_ref quotient = is_signed ? divide_signed(builder, a, b) : divide(builder, a, b);
    return subtract(builder, a, multiply(builder, quotient, b));
}

/* ---- Bits. The chip's shifts by 32 leave nothing, which full-width fields rely on. ---- */

static struct value_ref
low_bits_mask(struct builder *builder, struct value_ref count)
{
    struct value_ref high =
        build_binary(builder, ISA_SHL, build_immediate(builder, UINT32_MAX), count);
    return build_modified(builder, high, MOD_NOT);
}

static struct value_ref
extract_field(struct builder *builder, const struct value_ref *sources, bool is_signed)
{
    struct value_ref count = sources[2];
    struct value_ref field = build_binary(builder, ISA_SHR, sources[0], sources[1]);
    if (!is_signed)
        return build_binary(builder, ISA_AND, field, low_bits_mask(builder, count));

    struct value_ref spare = subtract(builder, build_immediate(builder, 32), count);
    return signed_binary(builder, ISA_SHR, build_binary(builder, ISA_SHL, field, spare), spare);
}

static struct value_ref
insert_field(struct builder *builder, const struct value_ref *sources)
{
    struct value_ref mask =
        build_binary(builder, ISA_SHL, low_bits_mask(builder, sources[3]), sources[2]);
    struct value_ref field = build_binary(builder, ISA_SHL, sources[1], sources[2]);
    struct value_ref changes = build_binary(builder, ISA_XOR, sources[0], field);
    return build_binary(builder, ISA_XOR, sources[0],
                        build_binary(builder, ISA_AND, changes, mask));
}

/* Five rounds on neighbouring groups of 1, 2, 4, 8 and 16 bits, which are swapped or added. */
static struct value_ref
reverse_or_count(struct builder *builder, struct value_ref a, bool reverses)
{
    for (unsigned width = 1; width < 32; width *= 2) {
        uint32_t mask = UINT32_MAX / ((UINT32_C(1) << width) + 1);
        struct value_ref low = build_binary_by(builder, ISA_AND, a, mask);
        struct value_ref high =
            build_binary_by(builder, ISA_AND, build_binary_by(builder, ISA_SHR, a, width), mask);
        a = add(builder, reverses ? build_binary_by(builder, ISA_SHL, low, width) : low, high);
    }
    return a;
}

/* The exponent of the value as a float. */
static struct value_ref
highest_bit(struct builder *builder, struct value_ref a)
{
    struct insn_recipe as_float = {ISA_I2F, ISA_ROUND_ZERO, 0, 1, .sources = {a}};
    struct value_ref exponent =
        build_binary_by(builder, ISA_SHR, build_as_written(builder, &as_float), MANTISSA_BITS);
    return signed_binary(builder, ISA_IMAX,
                         build_binary_by(builder, ISA_IADD, exponent, -EXPONENT_BIAS),
                         build_immediate(builder, UINT32_MAX));
}

static struct value_ref
translate_bits(struct builder *builder, enum tgsi_opcode opcode, const struct value_ref *sources)
{
    struct value_ref a = sources[0];
    switch (opcode) {
    case TGSI_NOT:
        return build_modified(builder, a, MOD_NOT);
    case TGSI_AND:
        return build_binary(builder, ISA_AND, a, sources[1]);
    case TGSI_OR:
        return build_binary(builder, ISA_OR, a, sources[1]);
    case TGSI_XOR:
        return build_binary(builder, ISA_XOR, a, sources[1]);
    case TGSI_SHL ... TGSI_USHR:
        return build_binary_with(builder, opcode == TGSI_SHL ? ISA_SHL : ISA_SHR, 0,
                                 opcode == TGSI_ISHR ? ISA_SIGNED : 0, a,
                                 build_binary_by(builder, ISA_AND, sources[1], 31));
    case TGSI_IBFE:
    case TGSI_UBFE:
        return extract_field(builder, sources, opcode == TGSI_IBFE);
    case TGSI_BFI:
        return insert_field(builder, sources);
    case TGSI_BREV:
    case TGSI_POPC:
        return reverse_or_count(builder, a, opcode == TGSI_BREV);
    case TGSI_LSB:
        return highest_bit(
            builder, build_binary(builder, ISA_AND, a, build_modified(builder, a, MOD_INT_NEG)));
    case TGSI_IMSB:
        return highest_bit(builder, build_binary(builder, ISA_XOR, a, sign_mask(builder, a)));
    default:
        return highest_bit(builder, a);
    }
}

struct value_ref
translate_integer(struct builder *builder, enum tgsi_opcode opcode, const struct value_ref *sources)
{
    static const uint8_t comparisons[] = {
        [TGSI_ISLT] = ISA_IF_L,  [TGSI_ISGE] = ISA_IF_GE, [TGSI_USLT] = ISA_IF_L,
        [TGSI_USGE] = ISA_IF_GE, [TGSI_USEQ] = ISA_IF_E,  [TGSI_USNE] = ISA_IF_LG,
    };
    struct value_ref a = sources[0];
    unsigned sign = tgsi_opcodes[opcode].source_type == TGSI_TYPE_INT ? ISA_SIGNED : 0;

    switch (opcode) {
    case TGSI_ISLT ... TGSI_USNE:
        return build_binary_with(builder, ISA_ISET, comparisons[opcode], sign, a, sources[1]);
    case TGSI_UADD:
        return add(builder, a, sources[1]);
    case TGSI_UMUL:
        return multiply(builder, a, sources[1]);
    case TGSI_UMAD:
        return add(builder, multiply(builder, a, sources[1]), sources[2]);
    case TGSI_IMUL_HI:
        return multiply_high_signed(builder, a, sources[1]);
    case TGSI_UMUL_HI:
        return multiply_high(builder, a, sources[1]);
    case TGSI_IDIV:
        return divide_signed(builder, a, sources[1]);
    case TGSI_UDIV:
        return divide(builder, a, sources[1]);
    case TGSI_MOD:
    case TGSI_UMOD:
        return remainder_of(builder, a, sources[1], sign);
    case TGSI_INEG:
        return build_modified(builder, a, MOD_INT_NEG);
    case TGSI_IABS:
        return absolute(builder, a);
    case TGSI_ISSG:
        a = signed_binary(builder, ISA_IMIN, a, build_immediate(builder, 1));
        return signed_binary(builder, ISA_IMAX, a, build_immediate(builder, UINT32_MAX));
    case TGSI_IMIN:
    case TGSI_UMIN:
        return build_binary_with(builder, ISA_IMIN, 0, sign, a, sources[1]);
    case TGSI_IMAX:
    case TGSI_UMAX:
        return build_binary_with(builder, ISA_IMAX, 0, sign, a, sources[1]);
    default:
        return translate_bits(builder, opcode, sources);
    }
}
