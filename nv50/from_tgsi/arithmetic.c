/* Float arithmetic, and the dispatch of every instruction that is not control flow. Products and
 * sums are built apart, so that each can be shared; they are fused once their uses are known. */
#include "nv50/from_tgsi/translator.h"

#include <math.h>

/* A power by the special functions costs four instructions, so it is worth as many products. */
enum { MOST_POWER_PRODUCTS = 4, LARGEST_MULTIPLIED_POWER = 1 << MOST_POWER_PRODUCTS };

static struct value_ref
build_difference(struct builder *builder, struct value_ref a, struct value_ref b)
{
    return build_sum(builder, a, build_negated(builder, b));
}

static struct value_ref
build_rounded(struct builder *builder, struct value_ref a, enum isa_rounding rounding)
{
    return build_unary_with(builder, ISA_FROUND, rounding, 0, a);
}

/* Gives exactly `from` at 0 and `to` at 1, which from + t * (to - from) need not. */
static struct value_ref
build_mix(struct builder *builder, const struct value_ref *sources, bool shares_t)
{
    struct value_ref t = sources[0];
    struct value_ref to = sources[1];
    struct value_ref from = sources[2];
    if (same_ref(to, from) && !builder->is_exact)
        return to;
    if (is_immediate(to) && is_immediate(from)) {
        float step = float_of(to) - float_of(from);
        if (float_of(from) + step == float_of(to))
            return build_sum(builder, build_product(builder, t, build_float(builder, step)), from);
    }

    /* A constant can be one operand of an instruction but not two, and its product may be shared.
     */
    bool has_constant = is_memory_or_immediate(from.def) || (is_immediate(to) && float_of(to) != 0);
    struct value_ref rest =
        is_immediate(t) || (has_constant && shares_t && !builder->is_exact)
            ? build_product(builder, from, build_difference(builder, build_float(builder, 1), t))
            : build_difference(builder, from, build_product(builder, t, from));
    return build_sum(builder, build_product(builder, t, to), rest);
}

/* Denormals are zero, so the product of any other value reaches 1. */
static struct value_ref
build_sign(struct builder *builder, struct value_ref a)
{
    bool was_exact = builder->is_exact;
    builder->is_exact = true;
    struct value_ref scaled = build_product(builder, a, build_float(builder, 0x1p126F));
    builder->is_exact = was_exact;
    scaled = build_binary(builder, ISA_FMIN, scaled, build_float(builder, 1));
    return build_binary(builder, ISA_FMAX, scaled, build_float(builder, -1));
}

static struct value_ref
build_square_root(struct builder *builder, struct value_ref a)
{
    return build_unary(builder, ISA_RCP, build_unary(builder, ISA_RSQRT, a));
}

static struct value_ref
build_special(struct builder *builder, unsigned op, struct value_ref a)
{
    if (is_immediate(a) && isfinite(float_of(a)) && !builder->disabled[PASS_CONSTANT_FOLDING]) {
        double x = float_of(a);
        float result = op == ISA_EX2 ? exp2(x) : op == ISA_SIN ? sin(x) : cos(x);
        return build_float(builder, fpclassify(result) == FP_SUBNORMAL ? 0 : result);
    }
    return build_unary(builder, op,
                       build_unary(builder, op == ISA_EX2 ? ISA_PREEX2 : ISA_PRESIN, a));
}

static struct value_ref
build_power(struct builder *builder, struct value_ref base, struct value_ref exponent)
{
    float power = is_immediate(exponent) ? float_of(exponent) : NAN;
    if (power == 0)
        return build_float(builder, 1);
    if (power == 0.5F)
        return build_square_root(builder, base);

    unsigned whole = power >= 1 && power <= LARGEST_MULTIPLIED_POWER ? (unsigned)power : 1;
    int squarings = 31 - __builtin_clz(whole);
    if ((float)whole != power || squarings + __builtin_popcount(whole) - 1 > MOST_POWER_PRODUCTS)
        return build_special(builder, ISA_EX2,
                             build_product(builder, build_unary(builder, ISA_LG2, base), exponent));

    struct value_ref result = base;
    for (int bit = squarings - 1; bit >= 0; bit--) {
        result = build_product(builder, result, result);
        if (whole >> bit & 1)
            result = build_product(builder, result, base);
    }
    return result;
}

static struct value_ref
build_derivative(struct builder *builder, struct value_ref a, bool across_x)
{
    if (a.def->is_uniform)
        return build_immediate(builder, 0);

    unsigned sign = a.modifiers & MOD_NEG;
    a.modifiers ^= sign;
    a = build_unmodified(builder, a);
    unsigned operations = across_x ? ISA_QUAD_OPERATIONS(SUB, SUBR, SUB, SUBR)
                                   : ISA_QUAD_OPERATIONS(SUB, SUB, SUBR, SUBR);
    struct insn_recipe recipe = {ISA_QUADOP, across_x ? ISA_LANE_DX : ISA_LANE_DY,
                                 .source_count = 2, .quad_operations = operations,
                                 .sources = {a, a}};
    return build_modified(builder, build_as_written(builder, &recipe), sign);
}

static struct value_ref
translate_comparison(struct builder *builder, enum tgsi_opcode opcode,
                     const struct value_ref *sources)
{
    static const uint8_t comparisons[] = {
        [TGSI_SLT] = ISA_IF_L,    [TGSI_SLE] = ISA_IF_LE,  [TGSI_SGT] = ISA_IF_G,
        [TGSI_SGE] = ISA_IF_GE,   [TGSI_SEQ] = ISA_IF_E,   [TGSI_SNE] = ISA_IF_LGU,
        [TGSI_FSLT] = ISA_IF_L,   [TGSI_FSGE] = ISA_IF_GE, [TGSI_FSEQ] = ISA_IF_E,
        [TGSI_FSNE] = ISA_IF_LGU,
    };
    struct value_ref holds = build_float_test(builder, sources[0], comparisons[opcode], sources[1]);
    return tgsi_opcodes[opcode].result_type == TGSI_TYPE_FLOAT
               ? build_binary_by(builder, ISA_AND, holds, FLOAT_ONE)
               : holds;
}

static struct value_ref
translate_conversion(struct builder *builder, enum tgsi_opcode opcode, struct value_ref a)
{
    switch (opcode) {
    case TGSI_FLR:
        return build_rounded(builder, a, ISA_ROUND_DOWN);
    case TGSI_CEIL:
        return build_rounded(builder, a, ISA_ROUND_UP);
    case TGSI_TRUNC:
        return build_rounded(builder, a, ISA_ROUND_ZERO);
    case TGSI_ROUND:
        return build_rounded(builder, a, ISA_ROUND_NEAREST);
    case TGSI_ARL:
        return build_unary_with(builder, ISA_F2I, ISA_ROUND_DOWN, ISA_SIGNED, a);
    case TGSI_F2I:
    case TGSI_F2U:
        return build_unary_with(builder, ISA_F2I, ISA_ROUND_ZERO,
                                opcode == TGSI_F2I ? ISA_SIGNED : 0, a);
    default:
        return build_unary_with(builder, ISA_I2F, ISA_ROUND_NEAREST,
                                opcode == TGSI_I2F ? ISA_SIGNED : 0, a);
    }
}

static struct value_ref
translate_scalar(struct builder *builder, enum tgsi_opcode opcode, const struct value_ref *sources)
{
    struct value_ref a = sources[0];
    struct value_ref b = sources[1];

    switch (opcode) {
    case TGSI_MOV:
    case TGSI_UARL:
        return a;
    case TGSI_ADD:
        return build_sum(builder, a, b);
    case TGSI_MUL:
        return build_product(builder, a, b);
    case TGSI_MAD:
    case TGSI_FMA:
        return build_sum(builder, build_product(builder, a, b), sources[2]);
    case TGSI_DIV:
        return build_product(builder, a, build_unary(builder, ISA_RCP, b));
    case TGSI_MIN:
    case TGSI_MAX:
        return build_binary(builder, opcode == TGSI_MIN ? ISA_FMIN : ISA_FMAX, a, b);
    case TGSI_UCMP:
        return build_select(builder, a, b, sources[2]);
    case TGSI_CMP:
        return build_select(builder,
                            build_float_test(builder, a, ISA_IF_L, build_float(builder, 0)), b,
                            sources[2]);
    case TGSI_SSG:
        return build_sign(builder, a);
    case TGSI_FRC:
        return build_difference(builder, a, build_rounded(builder, a, ISA_ROUND_DOWN));
    case TGSI_RCP:
        return build_unary(builder, ISA_RCP, a);
    case TGSI_RSQ:
        return build_unary(builder, ISA_RSQRT, a);
    case TGSI_SQRT:
        return build_square_root(builder, a);
    case TGSI_LG2:
        return build_unary(builder, ISA_LG2, a);
    case TGSI_EX2:
        return build_special(builder, ISA_EX2, a);
    case TGSI_SIN:
    case TGSI_COS:
        return build_special(builder, opcode == TGSI_SIN ? ISA_SIN : ISA_COS, a);
    case TGSI_POW:
        return build_power(builder, a, b);
    case TGSI_DDX ... TGSI_DDY_FINE:
        return build_derivative(builder, a, opcode == TGSI_DDX || opcode == TGSI_DDX_FINE);
    case TGSI_SLT ... TGSI_FSNE:
        return translate_comparison(builder, opcode, sources);
    case TGSI_ARL:
    case TGSI_FLR ... TGSI_ROUND:
    case TGSI_F2I ... TGSI_U2F:
        return translate_conversion(builder, opcode, a);
    default:
        return translate_integer(builder, opcode, sources);
    }
}

static struct value_ref
translate_channel(struct translator *translator, const struct tgsi_instruction *instruction,
                  unsigned channel)
{
    struct value_ref sources[TGSI_MOST_SOURCES];
    for (unsigned i = 0; i < TGSI_MOST_SOURCES; i++)
        sources[i] = i < instruction->source_count
                         ? read_source(translator, instruction, i, channel)
                         : translator->zero;
    if (instruction->opcode == TGSI_LRP) {
        unsigned weights =
            tgsi_swizzle_mask(instruction->sources[0].swizzle, instruction->write_mask);
        return build_mix(&translator->builder, sources,
                         __builtin_popcount(weights) < __builtin_popcount(instruction->write_mask));
    }
    return translate_scalar(&translator->builder, instruction->opcode, sources);
}

static struct value_ref
translate_dot(struct translator *translator, const struct tgsi_instruction *instruction)
{
    struct builder *builder = &translator->builder;
    struct value_ref sum = NO_VALUE;
    for (unsigned i = 0; i < 2U + instruction->opcode - TGSI_DP2; i++) {
        struct value_ref a = read_source(translator, instruction, 0, i);
        struct value_ref product =
            build_product(builder, a, read_source(translator, instruction, 1, i));
        sum = i ? build_sum(builder, sum, product) : product;
    }
    return sum;
}

static struct value_ref
pack_halves(struct translator *translator, const struct tgsi_instruction *instruction)
{
    struct builder *builder = &translator->builder;
    struct value_ref halves[2];
    for (unsigned i = 0; i < 2; i++)
        halves[i] = build_unary(builder, ISA_F2H, read_source(translator, instruction, 0, i));
    return build_binary(builder, ISA_OR, halves[0],
                        build_binary_by(builder, ISA_SHL, halves[1], 16));
}

/* An operation that has one result for every channel, or NO_VALUE. */
static struct value_ref
translate_shared(struct translator *translator, const struct tgsi_instruction *instruction)
{
    if (instruction->opcode == TGSI_PK2H)
        return pack_halves(translator, instruction);
    if (instruction->opcode == TGSI_READ_HELPER)
        return translator->zero; /* the chip cannot tell, and GL allows that */

    enum tgsi_shape shape = tgsi_opcodes[instruction->opcode].shape;
    if (shape == TGSI_SHAPE_DOT)
        return translate_dot(translator, instruction);
    if (shape == TGSI_SHAPE_SCALAR && instruction->opcode != TGSI_UP2H)
        return translate_channel(translator, instruction, 0);
    return NO_VALUE;
}

static void
translate_arithmetic(struct translator *translator, const struct tgsi_instruction *instruction,
                     struct value_ref results[4])
{
    struct builder *builder = &translator->builder;
    struct value_ref shared = translate_shared(translator, instruction);
    for_each_bit (channel, instruction->write_mask) {
        if (shared.def)
            results[channel] = shared;
        else if (instruction->opcode == TGSI_UP2H)
            results[channel] = build_unary_with(builder, ISA_H2F, channel & 1, 0,
                                                read_source(translator, instruction, 0, 0));
        else if (instruction->opcode ==
                 TGSI_CLOCK) /* its 32 bits go high, so that it wraps whole */
            results[channel] = channel == 1 ? read_special(builder, ISA_CLOCK) : translator->zero;
        else
            results[channel] = translate_channel(translator, instruction, channel);
    }
}

static struct value_ref
is_any_negative(struct translator *translator, const struct tgsi_instruction *instruction)
{
    struct builder *builder = &translator->builder;
    struct value_ref any = translator->zero;
    unsigned tested = 0;
    for (unsigned position = 0; position < 4; position++) {
        unsigned channel = 1U << tgsi_swizzle_at(instruction->sources[0].swizzle, position);
        if (tested & channel)
            continue;
        tested |= channel;
        struct value_ref value = read_source(translator, instruction, 0, position);
        any = build_binary(builder, ISA_OR, any,
                           build_float_test(builder, value, ISA_IF_L, translator->zero));
    }
    return any;
}

static void
translate_effect(struct translator *translator, const struct tgsi_instruction *instruction)
{
    switch (instruction->opcode) {
    case TGSI_KILL:
    case TGSI_DEMOTE:
        translate_discard(translator, build_immediate(&translator->builder, UINT32_MAX));
        break;
    case TGSI_KILL_IF:
        translate_discard(translator, is_any_negative(translator, instruction));
        break;
    case TGSI_EMIT:
        translate_emit(translator);
        break;
    case TGSI_ENDPRIM:
        build_unique(&translator->builder, ISA_RESTART, NULL, 0);
        translator->obstacles++;
        break;
    default:
        break;
    }
}

void
translate_instruction(struct translator *translator, const struct tgsi_instruction *instruction)
{
    if (!instruction->write_mask) {
        translate_effect(translator, instruction);
        return;
    }

    struct value_ref results[4];
    if (tgsi_opcodes[instruction->opcode].shape == TGSI_SHAPE_TEXTURE)
        translate_texture(translator, instruction, results);
    else
        translate_arithmetic(translator, instruction, results);
    write_results(translator, instruction, results);
}
