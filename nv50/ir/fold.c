/* Constant folding, by the chip's rules: denormals are zero, min and max prefer a number to NaN,
 * conversions clamp, and shift counts do not wrap. */
#include "nv50/ir/builder.h"

#include <float.h>
#include <math.h>

static float
flushed(float value)
{
    return fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

static float
rounded(float value, enum isa_rounding rounding)
{
    switch (rounding) {
    case ISA_ROUND_NEAREST:
        return rintf(value);
    case ISA_ROUND_DOWN:
        return floorf(value);
    case ISA_ROUND_UP:
        return ceilf(value);
    default:
        return truncf(value);
    }
}

static uint32_t
compare(double a, double b, unsigned comparison)
{
    unsigned relation = a < b ? ISA_IF_L : a == b ? ISA_IF_E : a > b ? ISA_IF_G : ISA_IF_U;
    return comparison & relation ? UINT32_MAX : 0;
}

static int64_t
integer_source(const struct insn_recipe *recipe, unsigned index)
{
    uint32_t bits = recipe->sources[index].def->value;
    if (op_traits[recipe->op] & TRAIT_HALF_SOURCES && index < 2)
        return recipe->mode >> index & 1 ? bits >> 16 : bits & 0xffff;
    return recipe->options & ISA_SIGNED ? (int64_t)(int32_t)bits : (int64_t)bits;
}

static uint32_t
float_to_integer(float value, bool is_signed)
{
    if (isnan(value))
        return 0;
    double lowest = is_signed ? INT32_MIN : 0;
    double highest = is_signed ? INT32_MAX : UINT32_MAX;
    return (int64_t)fmin(fmax(value, lowest), highest);
}

static bool
evaluate_float(const struct insn_recipe *recipe, float a, float b, float *result)
{
    switch (recipe->op) {
    case ISA_FADD:
        *result = a + b;
        return !(recipe->options & ISA_TOWARD_ZERO);
    case ISA_FMUL:
        *result = a * b;
        return !(recipe->options & ISA_TOWARD_ZERO);
    case ISA_FMIN:
        *result = fminf(a, b);
        return true;
    case ISA_FMAX:
        *result = fmaxf(a, b);
        return true;
    case ISA_RCP:
        *result = 1 / a;
        return true;
    case ISA_RSQRT:
        *result = 1 / sqrt((double)a);
        return true;
    case ISA_LG2:
        *result = log2f(a);
        return true;
    case ISA_FMOV:
        *result = a;
        return true;
    case ISA_FROUND:
        *result = rounded(a, recipe->mode);
        return true;
    case ISA_I2F:
        *result = (float)integer_source(recipe, 0);
        return recipe->mode == ISA_ROUND_NEAREST;
    default:
        return false;
    }
}

static bool
evaluate_integer(const struct insn_recipe *recipe, int64_t a, int64_t b, uint32_t *result)
{
    switch (recipe->op) {
    case ISA_IADD:
        *result = a + b;
        return true;
    case ISA_MUL16:
        *result = a * b;
        return true;
    case ISA_MAD16:
        *result = a * b + integer_source(recipe, 2);
        return true;
    case ISA_SAD:
        *result = (a < b ? b - a : a - b) + integer_source(recipe, 2);
        return true;
    case ISA_IMIN:
        *result = MIN(a, b);
        return true;
    case ISA_IMAX:
        *result = MAX(a, b);
        return true;
    case ISA_ISET:
        *result = compare((double)a, (double)b, recipe->mode);
        return true;
    case ISA_SHL:
        *result = (uint64_t)a << MIN((uint32_t)b, 32);
        return true;
    case ISA_SHR:
        *result = a >> MIN((uint32_t)b, 32);
        return true;
    case ISA_AND:
        *result = a & b;
        return true;
    case ISA_OR:
        *result = a | b;
        return true;
    case ISA_XOR:
        *result = a ^ b;
        return true;
    default:
        return false;
    }
}

struct value_ref
fold_constants(struct builder *builder, const struct insn_recipe *recipe)
{
    for (unsigned i = 0; i < recipe->source_count; i++)
        if (!is_immediate(recipe->sources[i]))
            return NO_VALUE;

    unsigned second = recipe->source_count > 1;
    uint32_t bits;
    if (evaluate_integer(recipe, integer_source(recipe, 0), integer_source(recipe, second), &bits))
        return build_immediate(builder, bits);

    float a = flushed(float_of(recipe->sources[0]));
    float b = flushed(float_of(recipe->sources[second]));
    if (recipe->op == ISA_FSET)
        return build_immediate(builder, compare(a, b, recipe->mode));
    if (recipe->op == ISA_F2I)
        return build_immediate(
            builder, float_to_integer(rounded(a, recipe->mode), recipe->options & ISA_SIGNED));

    float result;
    if (!evaluate_float(recipe, a, b, &result))
        return NO_VALUE;
    if (isnan(result))
        return build_immediate(builder, ~SIGN_BIT);
    if (recipe->options & ISA_SATURATE)
        result = result > 0 ? fminf(result, 1) : 0;
    return build_float(builder, flushed(result));
}
