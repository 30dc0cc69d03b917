/* Float identities. Each rule leaves no more instructions than it found, whoever else uses the
 * sources. Those under `is_exact` checks may change rounding, the sign of a zero, or what comes of
 * NaN and infinity. */
#include "nv50/ir/builder.h"

#include <math.h>

/* (x + 2^23) - 2^23 is how shaders round, so large terms are left where they are. */
#define LARGEST_MERGED_TERM 4096.0F

static bool
are_opposite(struct value_ref a, struct value_ref b)
{
    return a.def == b.def && (a.modifiers ^ b.modifiers) == MOD_NEG;
}

/* Whether `ref` is op(x, constant), or its negation. */
static bool
has_constant_source(struct value_ref ref, unsigned op)
{
    return !(ref.modifiers & ~MOD_NEG) && is_plain(ref.def, op) &&
           is_immediate(source_of(ref.def, 1));
}

static bool
is_square_root(struct value_ref ref)
{
    return is_result_of(ref, ISA_RCP) && is_result_of(source_of(ref.def, 0), ISA_RSQRT);
}

static struct value_ref
under_square_root(struct value_ref root)
{
    return source_of(root.def->operands[0].def, 0);
}

static unsigned
sign_of(struct value_ref ref)
{
    return is_immediate(ref) ? (ref.def->value & SIGN_BIT ? MOD_NEG : 0) : ref.modifiers & MOD_NEG;
}

/* (a + b) - a is b. */
static struct value_ref
cancel_term(struct builder *builder, struct value_ref sum, struct value_ref term)
{
    if (sum.modifiers & ~MOD_NEG || !is_plain(sum.def, ISA_FADD))
        return NO_VALUE;
    term.modifiers ^= sum.modifiers;
    for (unsigned i = 0; i < 2; i++)
        if (are_opposite(source_of(sum.def, i), term))
            return build_modified(builder, source_of(sum.def, !i), sum.modifiers);
    return NO_VALUE;
}

static struct value_ref
add_constant(struct builder *builder, struct value_ref a, struct value_ref constant)
{
    if (!has_constant_source(a, ISA_FADD) || fabsf(float_of(constant)) > LARGEST_MERGED_TERM)
        return NO_VALUE;

    struct value_ref inner = build_modified(builder, source_of(a.def, 1), a.modifiers);
    return build_binary(builder, ISA_FADD,
                        build_modified(builder, source_of(a.def, 0), a.modifiers),
                        build_float(builder, float_of(inner) + float_of(constant)));
}

static struct value_ref
simplify_sum(struct builder *builder, struct value_ref a, struct value_ref b)
{
    if (are_opposite(a, b))
        return build_immediate(builder, 0);

    if (is_float(b, 0))
        return a;

    struct value_ref result = is_immediate(b) ? add_constant(builder, a, b) : NO_VALUE;
    if (!result.def)
        result = cancel_term(builder, a, b);
    if (!result.def)
        result = cancel_term(builder, b, a);
    if (result.def)
        return result;

    /* The older term is made positive, so that a - b and b - a get one number. */
    struct value_ref older = is_immediate(b) || a.def->id < b.def->id ? a : b;
    if (!(older.modifiers & MOD_NEG))
        return NO_VALUE;
    struct insn_recipe opposite = {
        ISA_FADD, .source_count = 2,
        .sources = {build_negated(builder, a), build_negated(builder, b)}};
    return build_negated(builder, build_as_written(builder, &opposite));
}

static struct value_ref
multiply_by_constant(struct builder *builder, struct value_ref a, struct value_ref constant)
{
    if (float_of(constant) == 0)
        return constant;
    if (float_of(constant) == 1)
        return a;
    if (!has_constant_source(a, ISA_FMUL))
        return NO_VALUE;

    float merged = float_of(source_of(a.def, 1)) * float_of(constant);
    if (!isnormal(merged))
        return NO_VALUE;
    return build_binary(builder, ISA_FMUL, source_of(a.def, 0), build_float(builder, merged));
}

static bool
is_reciprocal_of(struct value_ref reciprocal, struct value_ref ref)
{
    return is_result_of(reciprocal, ISA_RCP) && same_ref(source_of(reciprocal.def, 0), ref);
}

static struct value_ref
simplify_product(struct builder *builder, struct value_ref a, struct value_ref b)
{
    /* Signs go outside, where they are free and hide no common product. */
    if ((sign_of(a) | sign_of(b)) && !builder->disabled[PASS_MODIFIER_FOLDING]) {
        struct value_ref product =
            build_binary(builder, ISA_FMUL, build_modified(builder, a, sign_of(a)),
                         build_modified(builder, b, sign_of(b)));
        return build_modified(builder, product, sign_of(a) ^ sign_of(b));
    }
    if (a.modifiers == MOD_ABS && same_ref(a, b))
        return build_binary(builder, ISA_FMUL, ref_to(a.def), ref_to(a.def));
    if (builder->is_exact || sign_of(a) | sign_of(b))
        return NO_VALUE;

    if (is_immediate(b))
        return multiply_by_constant(builder, a, b);
    if (same_ref(a, b) && is_square_root(a))
        return build_modified(builder, under_square_root(a), MOD_ABS);
    if (is_reciprocal_of(a, b) || is_reciprocal_of(b, a))
        return build_float(builder, 1);
    return NO_VALUE;
}

static bool
is_saturated(struct value_ref ref)
{
    return !ref.modifiers && ref.def->op == ISA_FMOV && ref.def->options & ISA_SATURATE;
}

/* min and max of x, -x, |x| and -|x|. */
static struct value_ref
extreme_of_one_value(struct builder *builder, bool is_max, struct value_ref a, struct value_ref b)
{
    if (a.modifiers == b.modifiers)
        return a;
    if ((a.modifiers | b.modifiers) & ~MOD_FLOAT)
        return NO_VALUE;

    unsigned winner = is_max ? MOD_ABS : MOD_ABS | MOD_NEG;
    unsigned loser = winner ^ MOD_NEG;
    if (a.modifiers == loser || b.modifiers == loser)
        return a.modifiers == loser ? b : a;
    return build_modified(builder, ref_to(a.def), winner);
}

static struct value_ref
simplify_extreme(struct builder *builder, bool is_max, struct value_ref a, struct value_ref b)
{
    if (a.def == b.def)
        return extreme_of_one_value(builder, is_max, a, b);
    if (!is_immediate(b) || builder->is_exact)
        return NO_VALUE;

    float bound = float_of(b);
    if (bound <= 0 && is_nonnegative(a))
        return is_max ? a : b;
    if (bound >= 1 && is_saturated(a))
        return is_max ? b : a;
    if (bound != (is_max ? 0 : 1))
        return NO_VALUE;

    bool clamps = is_result_of(a, is_max ? ISA_FMIN : ISA_FMAX) &&
                  is_float(source_of(a.def, 1), is_max ? 1 : 0);
    if (clamps)
        return build_saturated(builder, source_of(a.def, 0));
    return !is_max && is_nonnegative(a) ? build_saturated(builder, a) : NO_VALUE;
}

static struct value_ref
simplify_saturate(struct builder *builder, struct value_ref a)
{
    if (is_saturated(a))
        return a;
    bool is_bounded_already = (is_result_of(a, ISA_FMAX) && is_float(source_of(a.def, 1), 0)) ||
                              (is_result_of(a, ISA_FMIN) && is_float(source_of(a.def, 1), 1));
    if (is_bounded_already && !builder->is_exact)
        return build_saturated(builder, source_of(a.def, 0));
    return NO_VALUE;
}

static struct value_ref
simplify_comparison(struct builder *builder, unsigned comparison, struct value_ref a,
                    struct value_ref b)
{
    if (builder->is_exact || !is_immediate(b))
        return NO_VALUE;

    float bound = float_of(b);
    if (is_square_root(a) && bound >= 0 && (bound == 0 || isnormal(bound * bound)))
        return build_binary_with(builder, ISA_FSET, comparison, 0, under_square_root(a),
                                 build_float(builder, bound * bound));
    return NO_VALUE;
}

static struct value_ref
simplify_reciprocal(struct builder *builder, struct value_ref a)
{
    if (a.modifiers & MOD_NEG && !builder->disabled[PASS_MODIFIER_FOLDING])
        return build_negated(builder, build_unary(builder, ISA_RCP, build_negated(builder, a)));
    if (is_result_of(a, ISA_RCP) && !builder->is_exact)
        return source_of(a.def, 0);
    return NO_VALUE;
}

static struct value_ref
simplify_conversion(struct builder *builder, const struct insn_recipe *recipe)
{
    struct value_ref a = recipe->sources[0];
    if (a.modifiers)
        return NO_VALUE;

    const struct insn *def = a.def;
    if (recipe->op == ISA_FROUND && (def->op == ISA_FROUND || def->op == ISA_I2F))
        return a;
    if (recipe->op == ISA_F2I && def->op == ISA_FROUND)
        return build_unary_with(builder, ISA_F2I, def->mode, recipe->options, source_of(def, 0));
    if (recipe->op == ISA_F2I && def->op == ISA_I2F && significant_bits(source_of(def, 0)) <= 24)
        return source_of(def, 0);
    if (recipe->op == ISA_I2F && def->op == ISA_F2I &&
        recipe->options & def->options & ISA_SIGNED && !builder->is_exact)
        return build_unary_with(builder, ISA_FROUND, def->mode, 0, source_of(def, 0));
    return NO_VALUE;
}

struct value_ref
simplify_float(struct builder *builder, struct insn_recipe *recipe)
{
    struct value_ref a = recipe->sources[0];
    struct value_ref b = recipe->sources[1];
    if (recipe->options & ISA_TOWARD_ZERO || (a.modifiers | b.modifiers) & ~MOD_FLOAT)
        return NO_VALUE;

    switch (recipe->op) {
    case ISA_FADD:
        return builder->is_exact ? NO_VALUE : simplify_sum(builder, a, b);
    case ISA_FMUL:
        return simplify_product(builder, a, b);
    case ISA_FMIN:
    case ISA_FMAX:
        return simplify_extreme(builder, recipe->op == ISA_FMAX, a, b);
    case ISA_FMOV:
        return simplify_saturate(builder, a);
    case ISA_FSET:
        return simplify_comparison(builder, recipe->mode, a, b);
    case ISA_RCP:
        return simplify_reciprocal(builder, a);
    case ISA_LG2:
        if (is_result_of(a, ISA_EX2) && !builder->is_exact)
            return source_of(a.def->operands[0].def, 0);
        return NO_VALUE;
    case ISA_FROUND:
    case ISA_F2I:
    case ISA_I2F:
        return simplify_conversion(builder, recipe);
    default:
        return NO_VALUE;
    }
}
