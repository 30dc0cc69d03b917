/* Peepholes that need true use counts: each merges an instruction with the producer of a source. */
#include "nv50/ir/builder.h"
#include "nv50/passes/passes.h"

/* Only the user has need of it, and may do its work without doing it more often. */
static bool
is_private_to(const struct insn *def, const struct insn *user)
{
    return def->use_count == 1 && !has_trait(def, TRAIT_FLOATING) &&
           def->scope->loop == user->scope->loop;
}

/* ---- Multiply-add. It rounds otherwise than its two parts, so exact ones stay apart. ---- */

static bool
is_fusable_product(const struct insn *sum, unsigned index)
{
    const struct insn *product = sum->operands[index].def;
    return is_plain(product, ISA_FMUL) && !product->is_exact;
}

static bool
is_fusable_sum(const struct insn *sum)
{
    return is_plain(sum, ISA_FADD) && !sum->is_exact;
}

/* A shared product still goes away if each of its users takes it in. */
static bool
is_taken_by_all_users(const struct insn *product)
{
    enum { MOST_USERS = 4 };
    if (product->use_count > MOST_USERS)
        return false;
    for_each_use (use, product) {
        const struct insn *sum = user_of(use);
        if (!is_fusable_sum(sum) || sum->scope != product->scope ||
            is_plain(sum->operands[!use->index].def, ISA_FMUL))
            return false;
    }
    return true;
}

static bool
fuse_float_product(struct insn *sum)
{
    if (!is_fusable_sum(sum))
        return false;

    /* The second first: in a running sum, that leaves the total as the addend. */
    for (unsigned index = 2; index--;) {
        struct insn *product = sum->operands[index].def;
        if (!is_fusable_product(sum, index) ||
            !(is_private_to(product, sum) || is_taken_by_all_users(product)))
            continue;

        struct value_ref sources[3] = {source_of(product, 0), source_of(product, 1),
                                       source_of(sum, !index)};
        sources[0].modifiers ^= sum->operands[index].modifiers;
        sum->op = ISA_FMAD;
        insn_set_operands(sum, sources, 3, 3);
        return true;
    }
    return false;
}

static bool
fuse_integer_product(struct insn *sum)
{
    for (unsigned index = 0; index < 2; index++) {
        struct insn *product = sum->operands[index].def;
        if (sum->operands[0].modifiers || sum->operands[1].modifiers ||
            !is_plain(product, ISA_MUL16) || !is_private_to(product, sum))
            continue;

        struct value_ref sources[3] = {source_of(product, 0), source_of(product, 1),
                                       source_of(sum, !index)};
        sum->op = ISA_MAD16;
        sum->mode = product->mode;
        insn_set_operands(sum, sources, 3, 3);
        return true;
    }
    return false;
}

/* ---- ModifierFolding, for the modifiers that no user could take ---- */

/* The sources whose negation negates the result. */
static unsigned
sign_sources(const struct insn *def)
{
    if (def->options || is_conditional(def))
        return 0;
    switch (def->op) {
    case ISA_FMUL:
    case ISA_RCP:
        return 1;
    case ISA_FMIN:
    case ISA_FMAX:
        return 3;
    case ISA_FADD: /* these may change the sign of a zero */
        return def->is_exact ? 0 : 3;
    case ISA_FMAD:
        return 5;
    default:
        return 0;
    }
}

static bool
negate_producer(struct insn *def)
{
    struct value_ref opposite = {def, MOD_NEG};
    unsigned sources = sign_sources(def);
    if (!sources || !value_may_replace(def, opposite))
        return false;

    for_each_bit (index, sources)
        def->operands[index].modifiers ^= MOD_NEG;
    if (def->op == ISA_FMIN || def->op == ISA_FMAX)
        def->op = def->op == ISA_FMIN ? ISA_FMAX : ISA_FMIN;
    value_replace(def, opposite);
    return true;
}

static bool
absorb_move(struct insn *move)
{
    struct insn *def = move->operands[0].def;
    bool changed = move->operands[0].modifiers == MOD_NEG && negate_producer(def);

    if (move->options & ISA_SATURATE) {
        if (move->operands[0].modifiers || def->use_count != 1 || def->op >= ISA_OP_COUNT ||
            is_conditional(def) || !(isa_abilities(def->op, ISA_LONG)->options & ISA_SATURATE))
            return changed;
        def->options |= ISA_SATURATE;
    } else if (!value_may_replace(move, source_of(move, 0))) {
        return changed;
    }
    value_replace(move, source_of(move, 0));
    return true;
}

/* ---- Predication ---- */

/* A comparison with zero is what the flags of the value itself say. */
static bool
test_producer(struct insn *insn)
{
    struct insn *test = insn->operands[insn->source_count].def;
    bool is_float = test->op == ISA_FSET;
    if ((!is_float && test->op != ISA_ISET) || is_conditional(test) || insn->tests_float ||
        !is_bits(source_of(test, 1), 0))
        return false;

    struct value_ref value = source_of(test, 0);
    unsigned comparison = test->mode;
    if (value.modifiers & ~MOD_NEG || !gives_flags(value.def, is_float) ||
        (!is_float && comparison != ISA_IF_E && comparison != ISA_IF_LG))
        return false;

    if (value.modifiers)
        comparison = swapped_comparison(comparison);
    if (insn->condition == ISA_IF_E)
        comparison ^= is_float ? ISA_ALWAYS : ISA_IF_LGE;
    insn->condition = comparison;
    insn->tests_float = is_float;
    insn_set_operand(insn, insn->source_count, ref_to(value.def));
    return true;
}

static bool
may_run_conditionally(const struct insn *def, const struct insn *select)
{
    return is_private_to(def, select) && def->op >= ISA_FADD && def->op < ISA_INTERP &&
           def->op != ISA_F2H && !is_conditional(def) && !has_trait(def, TRAIT_PINNED);
}

/* select(c, op(...), x) is op(...) run on x's register where c holds. */
static bool
predicate_arm(struct function *function, struct insn *select)
{
    for (unsigned arm = 0; arm <= 2; arm += 2) {
        struct insn *def = select->operands[arm].def;
        struct value_ref otherwise = source_of(select, 2 - arm);
        if (!may_run_conditionally(def, select) || is_memory_or_immediate(otherwise.def))
            continue;

        struct value_ref operands[5];
        unsigned count = def->source_count;
        for (unsigned i = 0; i < count; i++)
            operands[i] = source_of(def, i);
        operands[count] = source_of(select, 1);
        operands[count + 1] = otherwise;

        struct insn *merged = insn_new_like(function, def, count + 2, select);
        merged->condition = select->condition ^ (arm ? ISA_ALWAYS : 0);
        merged->tests_float = select->tests_float;
        insn_set_operands(merged, operands, count, count + 2);
        value_replace(select, ref_to(merged));
        return true;
    }
    return false;
}

/* ---- Texture arguments ---- */

static bool
has_later_user(const struct insn *def, const struct insn *user)
{
    for_each_use (use, def)
        if (user_of(use)->order > user->order)
            return true;
    return false;
}

/* A lookup overwrites its arguments. Interpolating one again costs as much as copying it, and
 * holds no register meanwhile. */
static bool
interpolate_in_place(struct function *function, struct insn *texture)
{
    bool changed = false;
    for (unsigned i = 0; i < texture->source_count; i++) {
        struct insn *input = texture->operands[i].def;
        if (input->op < ISA_INTERP || input->op > ISA_INTERP_FLAT ||
            texture->scope->loop != function->scope || !has_later_user(input, texture))
            continue;

        struct insn *again = insn_new_like(function, input, 1, texture);
        if (input->source_count)
            insn_set_operands(again, (struct value_ref[]){source_of(input, 0)}, 1, 1);
        insn_set_operand(texture, i, ref_to(again));
        changed = true;
    }
    return changed;
}

static bool
combine_insn(struct function *function, struct insn *insn)
{
    if (has_trait(insn, TRAIT_TEXTURE))
        return pass_runs(function, PASS_COALESCING) && interpolate_in_place(function, insn);

    if (is_conditional(insn)) {
        if (!pass_runs(function, PASS_PREDICATION))
            return false;
        bool changed = test_producer(insn);
        return (insn->op == ISA_MOV && predicate_arm(function, insn)) || changed;
    }

    switch (insn->op) {
    case ISA_FADD:
        return pass_runs(function, PASS_MULTIPLY_ADD) && fuse_float_product(insn);
    case ISA_IADD:
        return pass_runs(function, PASS_MULTIPLY_ADD) && fuse_integer_product(insn);
    case ISA_FMOV:
        return pass_runs(function, PASS_MODIFIER_FOLDING) && absorb_move(insn);
    default:
        return false;
    }
}

bool
nv50_combine(struct function *function)
{
    bool changed = false;
    for_each_insn (insn, function)
        changed |= combine_insn(function, insn);
    return changed;
}
