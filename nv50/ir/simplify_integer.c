/* Integer and bitwise identities, and choices between values. All are exact. */
#include "nv50/ir/builder.h"

static bool
differ_by(struct value_ref a, struct value_ref b, unsigned modifier)
{
    return a.def == b.def && (a.modifiers ^ b.modifiers) == modifier &&
           (a.modifiers | b.modifiers) == modifier;
}

/* op(op(x, j), k) as op(x, op(j, k)), for an associative operation. */
static struct value_ref
merge_constants(struct builder *builder, unsigned op, struct value_ref a, struct value_ref b)
{
    if (!is_immediate(b) || !is_result_of(a, op) || !is_immediate(source_of(a.def, 1)) ||
        builder->disabled[PASS_CONSTANT_FOLDING])
        return NO_VALUE;
    return build_binary(builder, op, source_of(a.def, 0),
                        build_binary(builder, op, source_of(a.def, 1), b));
}

static struct value_ref
simplify_sum(struct builder *builder, struct value_ref a, struct value_ref b)
{
    if (is_bits(b, 0))
        return a;
    if (differ_by(a, b, MOD_INT_NEG))
        return build_immediate(builder, 0);
    if (a.modifiers == MOD_INT_NEG && b.modifiers == MOD_INT_NEG)
        return build_modified(
            builder, build_binary(builder, ISA_IADD, ref_to(a.def), ref_to(b.def)), MOD_INT_NEG);
    return merge_constants(builder, ISA_IADD, a, b);
}

static struct value_ref
simplify_and_or(struct builder *builder, unsigned op, struct value_ref a, struct value_ref b)
{
    uint32_t neutral = op == ISA_AND ? UINT32_MAX : 0;
    if (same_ref(a, b) || is_bits(b, neutral))
        return a;
    if (differ_by(a, b, MOD_NOT) || is_bits(b, ~neutral))
        return build_immediate(builder, ~neutral);

    if (op == ISA_AND && is_immediate(b) && significant_bits(a) < 32) {
        uint32_t possible = (UINT32_C(1) << significant_bits(a)) - 1;
        if ((b.def->value & possible) == possible)
            return a;
    }
    return merge_constants(builder, op, a, b);
}

static struct value_ref
simplify_xor(struct builder *builder, struct value_ref a, struct value_ref b)
{
    if (same_ref(a, b) || differ_by(a, b, MOD_NOT))
        return build_immediate(builder, same_ref(a, b) ? 0 : UINT32_MAX);
    if (is_bits(b, 0) || is_bits(b, UINT32_MAX))
        return build_modified(builder, a, b.def->value ? MOD_NOT : 0);
    return merge_constants(builder, ISA_XOR, a, b);
}

static struct value_ref
simplify_shift(struct builder *builder, const struct insn_recipe *recipe)
{
    struct value_ref a = recipe->sources[0];
    struct value_ref count = recipe->sources[1];
    if (is_bits(a, 0) || is_bits(count, 0))
        return a;

    bool shifts_twice = is_immediate(count) && !a.modifiers && a.def->op == recipe->op &&
                        a.def->options == recipe->options && is_immediate(source_of(a.def, 1));
    uint64_t total = shifts_twice ? (uint64_t)count.def->value + a.def->operands[1].def->value : 32;
    if (total >= 32)
        return NO_VALUE;
    return build_binary_with(builder, recipe->op, 0, recipe->options, source_of(a.def, 0),
                             build_immediate(builder, total));
}

static struct value_ref
simplify_comparison(struct builder *builder, unsigned comparison, struct value_ref a,
                    struct value_ref b)
{
    if (same_ref(a, b))
        return build_immediate(builder, comparison & ISA_IF_E ? UINT32_MAX : 0);
    if ((comparison != ISA_IF_E && comparison != ISA_IF_LG) || !is_boolean(a) || !is_boolean(b))
        return NO_VALUE;
    return build_modified(builder, build_binary(builder, ISA_XOR, a, b),
                          comparison == ISA_IF_E ? MOD_NOT : 0);
}

struct value_ref
simplify_integer(struct builder *builder, struct insn_recipe *recipe)
{
    struct value_ref a = recipe->sources[0];
    struct value_ref b = recipe->sources[1];

    switch (recipe->op) {
    case ISA_IADD:
        return simplify_sum(builder, a, b);
    case ISA_AND:
    case ISA_OR:
        return simplify_and_or(builder, recipe->op, a, b);
    case ISA_XOR:
        return simplify_xor(builder, a, b);
    case ISA_SHL:
    case ISA_SHR:
        return simplify_shift(builder, recipe);
    case ISA_IMIN:
    case ISA_IMAX:
        return same_ref(a, b) ? a : NO_VALUE;
    case ISA_ISET:
        return simplify_comparison(builder, recipe->mode, a, b);
    default:
        return NO_VALUE;
    }
}

/* ---- Choices ---- */

/* A boolean is a mask, so a choice with zero, or among booleans, is one bitwise instruction. */
static struct value_ref
select_by_mask(struct builder *builder, struct value_ref mask, struct value_ref if_true,
               struct value_ref if_false)
{
    if (is_bits(if_false, 0))
        return build_binary(builder, ISA_AND, mask, if_true);
    if (is_bits(if_true, UINT32_MAX))
        return build_binary(builder, ISA_OR, mask, if_false);
    if (is_bits(if_true, 0))
        return build_binary(builder, ISA_AND, build_modified(builder, mask, MOD_NOT), if_false);
    if (is_bits(if_false, UINT32_MAX))
        return build_binary(builder, ISA_OR, build_modified(builder, mask, MOD_NOT), if_true);
    return NO_VALUE;
}

static bool
is_choice(struct value_ref ref)
{
    return ref.def->op == ISA_MOV && is_conditional(ref.def);
}

/* Within one arm of a choice, another choice on the same test is settled. */
static struct value_ref
settled(struct value_ref arm, struct predicate predicate, bool holds)
{
    if (arm.modifiers || !is_choice(arm) || arm.def->tests_float ||
        arm.def->operands[1].def != predicate.def)
        return arm;
    return source_of(arm.def, (arm.def->condition == predicate.condition) == holds ? 0 : 2);
}

struct value_ref
build_select(struct builder *builder, struct value_ref condition, struct value_ref if_true,
             struct value_ref if_false)
{
    if (is_immediate(condition))
        return condition.def->value ? if_true : if_false;

    struct predicate predicate = build_predicate(builder, condition);
    if (!builder->disabled[PASS_ALGEBRAIC_PEEPHOLES]) {
        if_true = settled(if_true, predicate, true);
        if_false = settled(if_false, predicate, false);
        if (same_ref(if_true, if_false))
            return if_true;
        struct value_ref masked = is_boolean(condition)
                                      ? select_by_mask(builder, condition, if_true, if_false)
                                      : NO_VALUE;
        if (masked.def)
            return masked;
    }

    unsigned shared = if_true.modifiers == if_false.modifiers ? if_true.modifiers : 0;
    if_true.modifiers ^= shared;
    if_false.modifiers ^= shared;
    bool is_inverted = predicate.condition == ISA_IF_E;
    struct insn_recipe choice = {ISA_MOV, .source_count = 3,
                                 .sources = {is_inverted ? if_false : if_true,
                                             ref_to(predicate.def),
                                             is_inverted ? if_true : if_false}};
    return (struct value_ref){build_as_written(builder, &choice).def, shared};
}

static bool
match_choice_of_constants(struct builder *builder, const struct insn *def,
                          struct value_ref *condition, struct value_ref arms[2])
{
    if (def->op == ISA_AND && is_boolean(source_of(def, 0)) && is_immediate(source_of(def, 1))) {
        *condition = source_of(def, 0);
        arms[0] = source_of(def, 1);
        arms[1] = build_immediate(builder, 0);
        return true;
    }
    if (def->op != ISA_MOV || !is_conditional(def) || !def->operands[1].def->is_boolean)
        return false;
    *condition = (struct value_ref){def->operands[1].def, def->condition == ISA_IF_E ? MOD_NOT : 0};
    arms[0] = source_of(def, 0);
    arms[1] = source_of(def, 2);
    return is_immediate(arms[0]) && is_immediate(arms[1]);
}

/* op(c ? j : k, constant) as c ? op(j, constant) : op(k, constant), if a mask can make that. */
struct value_ref
simplify_choice(struct builder *builder, const struct insn_recipe *recipe)
{
    struct value_ref choice = recipe->sources[0];
    struct value_ref condition;
    struct value_ref arms[2];
    if (builder->disabled[PASS_CONSTANT_FOLDING] ||
        !match_choice_of_constants(builder, choice.def, &condition, arms))
        return NO_VALUE;

    for (unsigned i = 0; i < 2; i++) {
        struct insn_recipe arm = *recipe;
        arm.sources[0] = build_modified(builder, arms[i], choice.modifiers);
        arms[i] = fold_constants(builder, &arm);
        if (!arms[i].def)
            return NO_VALUE;
    }
    if (same_ref(arms[0], arms[1]))
        return arms[0];
    return select_by_mask(builder, condition, arms[0], arms[1]);
}
