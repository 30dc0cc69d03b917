/* Regroups inexact products and sums. A sum takes in one product for free, so what costs is a
 * product that feeds another product, and a sum of two terms of which neither is a product. */
#include "nv50/ir/builder.h"
#include "nv50/passes/passes.h"

#include <math.h>

enum { MOST_SCALED = 4, MOST_USERS = 16, LONGEST_CHAIN = 8 };

/* A term this small is there to keep a sum from zero, and would be lost if added first. */
#define SMALLEST_MOVED_TERM 0x1p-10F

static bool
is_inexact(const struct insn *insn, unsigned op)
{
    return is_plain(insn, op) && !insn->is_exact;
}

/* A perspective input is a product too: of a fixed factor, and of its one source. */
static bool
is_scaled(const struct insn *insn)
{
    return is_inexact(insn, ISA_FMUL) || is_plain(insn, ISA_INTERP_SCALED);
}

static struct insn *
insert_product(struct function *function, struct value_ref a, struct value_ref b, struct insn *next)
{
    struct insn *product =
        insn_new_like(function, &(struct insn){ISA_FMUL, .line = next->line}, 2, next);
    insn_set_operands(product, (struct value_ref[]){a, b}, 2, 2);
    return product;
}

/* ---- (a * s) * t and (b * s) * t are a * (s * t) and b * (s * t) ---- */

struct pair {
    struct insn *factors[2]; /* s and t, by id */
    struct insn *product;    /* s * t, once there is one */
    struct insn *waiting;    /* until then, the first (a * s) * t */
};

struct pair_table {
    struct pair *slots;
    uint32_t mask;
};

/* A later pair takes the slot of an earlier one: siblings stand close together. */
static struct pair *
find_pair(struct pair_table *table, struct insn *s, struct insn *t)
{
    struct insn *first = s->id < t->id ? s : t;
    struct insn *second = s->id < t->id ? t : s;
    struct pair *pair = &table->slots[(first->id * 31 + second->id) & table->mask];
    if (pair->factors[0] != first || pair->factors[1] != second)
        *pair = (struct pair){{first, second}};
    return pair;
}

struct nesting {
    struct insn *inner;
    unsigned scale; /* the inner product's source that is s */
    unsigned side;  /* the outer product's source that is the inner one */
};

static bool
match_nesting(const struct insn *outer, const struct pair *pair, struct nesting *nesting)
{
    if (!outer->is_needed || !is_inexact(outer, ISA_FMUL))
        return false;
    for (unsigned side = 0; side < 2; side++) {
        struct insn *inner = outer->operands[side].def;
        const struct insn *t = outer->operands[!side].def;
        for (unsigned scale = 0;
             is_scaled(inner) && inner->use_count == 1 && scale < inner->source_count; scale++) {
            const struct insn *s = inner->operands[scale].def;
            *nesting = (struct nesting){inner, scale, side};
            if ((s == pair->factors[0] && t == pair->factors[1]) ||
                (s == pair->factors[1] && t == pair->factors[0]))
                return true;
        }
    }
    return false;
}

static void
regroup(struct function *function, struct insn *outer, struct nesting nesting, struct insn *product)
{
    struct insn *inner = nesting.inner;
    if (inner->op == ISA_FMUL) {
        struct value_ref a = source_of(inner, !nesting.scale);
        insn_set_operands(outer, (struct value_ref[]){a, ref_to(product)}, 2, 2);
        return;
    }
    struct insn *input = insn_new_like(function, inner, 1, outer);
    insn_set_operands(input, (struct value_ref[]){ref_to(product)}, 1, 1);
    value_replace(outer, ref_to(input));
}

/* w / (q * w) is 1 / q, so a projected coordinate needs no perspective. */
static struct insn *
insert_pair_product(struct function *function, const struct pair *pair, struct insn *next)
{
    struct insn *w = pair->factors[0];
    struct insn *reciprocal = pair->factors[1];
    struct insn *q = is_plain(reciprocal, ISA_RCP) ? reciprocal->operands[0].def : w;
    if (q == w || !is_plain(q, ISA_INTERP_SCALED) || q->operands[0].def != w || q->use_count > 1 ||
        reciprocal->operands[0].modifiers)
        return insert_product(function, ref_to(w), ref_to(reciprocal), next);

    struct insn *linear = insn_new_like(function, q, 0, next);
    linear->op = ISA_INTERP;
    struct insn *scale = insn_new_like(function, reciprocal, 1, next);
    insn_set_operands(scale, (struct value_ref[]){ref_to(linear)}, 1, 1);
    return scale;
}

static bool
share_pair(struct function *function, struct pair *pair, struct insn *outer, struct nesting nesting)
{
    if (!pair->product || !pair->product->is_needed || pair->product->region != outer->region) {
        struct insn *first = pair->waiting;
        struct nesting first_nesting;
        pair->waiting = outer;
        if (!first || first == outer || first == nesting.inner || first->region != outer->region ||
            !match_nesting(first, pair, &first_nesting))
            return false;
        pair->product = insert_pair_product(function, pair, first);
        regroup(function, first, first_nesting, pair->product);
    }
    regroup(function, outer, nesting, pair->product);
    return true;
}

static bool
has_modifiers(const struct insn *insn)
{
    for_each_source (source, insn)
        if (source->modifiers)
            return true;
    return false;
}

static bool
share_factors(struct function *function, struct pair_table *table, struct insn *outer)
{
    if (has_modifiers(outer))
        return false;
    for (unsigned side = 0; side < 2; side++) {
        struct insn *inner = outer->operands[side].def;
        if (!is_scaled(inner) || inner->use_count != 1 || has_modifiers(inner) ||
            inner->scope->loop != outer->scope->loop)
            continue;
        for (unsigned scale = 0; scale < inner->source_count; scale++) {
            struct pair *pair =
                find_pair(table, inner->operands[scale].def, outer->operands[!side].def);
            if (share_pair(function, pair, outer, (struct nesting){inner, scale, side}))
                return true;
        }
    }
    return false;
}

/* ---- A scale that all its products' users could apply once, as in dot(v * s, w) ---- */

struct unscaling {
    struct insn *scale;
    struct use *scaled[MOST_SCALED]; /* the scale's uses */
    unsigned scaled_count;
    /* Each root is a product with a scaled factor, or a sum of nothing but such. */
    struct insn *roots[MOST_USERS];
    unsigned root_count;
};

static int
find_root(const struct unscaling *unscaling, const struct insn *insn)
{
    for (unsigned i = 0; i < unscaling->root_count; i++)
        if (unscaling->roots[i] == insn)
            return i;
    return -1;
}

static bool
add_users_as_roots(struct unscaling *unscaling, const struct insn *scaled)
{
    if (!is_inexact(scaled, ISA_FMUL) || has_modifiers(scaled) ||
        unscaling->root_count + scaled->use_count > MOST_USERS)
        return false;
    for_each_use (use, scaled) {
        struct insn *user = user_of(use);
        if (!is_inexact(user, ISA_FMUL) || user->scope != scaled->scope ||
            user->operands[!use->index].def == scaled ||
            user->operands[!use->index].def == unscaling->scale || find_root(unscaling, user) >= 0)
            return false;
        unscaling->roots[unscaling->root_count++] = user;
    }
    return true;
}

static void
climb_sums(struct unscaling *unscaling)
{
    for (unsigned i = 0; i < unscaling->root_count;) {
        struct use *use = unscaling->roots[i]->first_use;
        struct insn *sum = unscaling->roots[i]->use_count == 1 ? user_of(use) : NULL;
        int other =
            sum && is_inexact(sum, ISA_FADD) && sum->operands[!use->index].def->use_count == 1
                ? find_root(unscaling, sum->operands[!use->index].def)
                : -1;
        if (other < 0) {
            i++;
            continue;
        }
        unscaling->roots[i] = sum;
        unscaling->roots[other] = unscaling->roots[--unscaling->root_count];
        i = 0;
    }
}

/* The factor of a root product that is not one of the scaled values. */
static struct use *
other_factor(const struct unscaling *unscaling, struct insn *root)
{
    for (unsigned i = 0; i < unscaling->scaled_count; i++)
        if (root->operands[0].def == user_of(unscaling->scaled[i]))
            return &root->operands[1];
    return &root->operands[0];
}

/* An earlier root product with the same other factor, whose s * t this one can share. */
static int
find_sharer(const struct unscaling *unscaling, unsigned index)
{
    struct insn *root = unscaling->roots[index];
    for (unsigned i = 0; root->op == ISA_FMUL && i < index; i++) {
        struct insn *earlier = unscaling->roots[i];
        if (earlier->op == ISA_FMUL && earlier->order < root->order &&
            earlier->scope == root->scope &&
            other_factor(unscaling, earlier)->def == other_factor(unscaling, root)->def)
            return i;
    }
    return -1;
}

static void
rescale_roots(struct function *function, struct unscaling *unscaling)
{
    struct value_ref scale = ref_to(unscaling->scale);
    struct insn *factors[MOST_USERS] = {0};
    int sharers[MOST_USERS];
    for (unsigned i = 0; i < unscaling->root_count; i++)
        sharers[i] = find_sharer(unscaling, i);

    for (unsigned i = 0; i < unscaling->root_count; i++) {
        struct insn *root = unscaling->roots[i];
        if (root->op == ISA_FADD) {
            struct insn *sum = insn_new_like(function, root, 3, root);
            insn_set_operands(sum, (struct value_ref[]){source_of(root, 0), source_of(root, 1)}, 2,
                              2);
            root->op = ISA_FMUL;
            insn_set_operands(root, (struct value_ref[]){ref_to(sum), scale}, 2, 2);
            continue;
        }
        struct use *factor = other_factor(unscaling, root);
        factors[i] = sharers[i] >= 0 ? factors[sharers[i]]
                                     : insert_product(function, ref_to(factor->def), scale, root);
        insn_set_operand(root, factor->index, (struct value_ref){factors[i], factor->modifiers});
    }
}

static void
sort_roots(struct unscaling *unscaling)
{
    for (unsigned i = 1; i < unscaling->root_count; i++) {
        for (unsigned j = i; j && unscaling->roots[j]->order < unscaling->roots[j - 1]->order;
             j--) {
            struct insn *later = unscaling->roots[j - 1];
            unscaling->roots[j - 1] = unscaling->roots[j];
            unscaling->roots[j] = later;
        }
    }
}

static bool
defer_scale(struct function *function, struct insn *scale)
{
    struct unscaling unscaling = {.scale = scale};
    if (scale->use_count < 2 || scale->use_count > MOST_SCALED)
        return false;
    for_each_use (use, scale) {
        unsigned root_count = unscaling.root_count;
        struct insn *scaled = user_of(use);
        if (scaled->op == ISA_FMUL && scaled->operands[!use->index].def != scale &&
            add_users_as_roots(&unscaling, scaled))
            unscaling.scaled[unscaling.scaled_count++] = use;
        else
            unscaling.root_count = root_count;
    }
    if (unscaling.scaled_count < 2)
        return false;

    climb_sums(&unscaling);
    sort_roots(&unscaling);
    unsigned added = 0;
    for (unsigned i = 0; i < unscaling.root_count; i++)
        added += find_sharer(&unscaling, i) < 0;
    if (added >= unscaling.scaled_count)
        return false;

    rescale_roots(function, &unscaling);
    for (unsigned i = 0; i < unscaling.scaled_count; i++) {
        struct insn *scaled = user_of(unscaling.scaled[i]);
        value_replace(scaled, source_of(scaled, !unscaling.scaled[i]->index));
    }
    return true;
}

/* ---- (a * b + c * d) + e is (a * b + e) + c * d, in which both products fuse ---- */

static bool
is_private(const struct use *use, unsigned op)
{
    return is_inexact(use->def, op) && use->def->use_count == 1 &&
           use->def->scope == user_of((struct use *)use)->scope;
}

/* Whether the value is a chain of sums with a product in each, and two in the first. */
static bool
has_spare_product(const struct use *use)
{
    for (unsigned length = 0; length < LONGEST_CHAIN && is_private(use, ISA_FADD); length++) {
        const struct use *terms = use->def->operands;
        bool are_products[2] = {is_private(&terms[0], ISA_FMUL), is_private(&terms[1], ISA_FMUL)};
        if (are_products[0] == are_products[1])
            return are_products[0];
        use = &terms[are_products[0]];
    }
    return false;
}

static void
sink_term(struct insn *sum, unsigned chain_side)
{
    while (!is_private(&sum->operands[chain_side], ISA_FMUL)) {
        struct insn *inner = sum->operands[chain_side].def;
        unsigned sign = sum->operands[chain_side].modifiers;
        unsigned product_side = is_private(&inner->operands[1], ISA_FMUL);
        struct value_ref product = source_of(inner, product_side);
        struct value_ref rest = source_of(inner, !product_side);
        struct value_ref term = source_of(sum, !chain_side);
        product.modifiers ^= sign;
        rest.modifiers ^= sign;

        /* In this order, so that neither the term nor the product is ever without a use. */
        insn_set_operands(inner, (struct value_ref[]){rest, term, product}, 3, 3);
        insn_set_operands(sum, (struct value_ref[]){ref_to(inner), product}, 2, 2);
        insn_set_operands(inner, (struct value_ref[]){rest, term}, 2, 2);
        insn_move_before(inner, sum);
        inner->region = sum->region;
        inner->order = sum->order;
        sum = inner;
        chain_side = 0;
    }
}

static bool
start_chain_from_term(struct insn *sum)
{
    for (unsigned side = 2; side--;) {
        struct value_ref term = source_of(sum, !side);
        if (!has_spare_product(&sum->operands[side]) ||
            is_private(&sum->operands[!side], ISA_FMUL) ||
            (is_immediate(term) && fabsf(float_of(term)) < SMALLEST_MOVED_TERM))
            continue;
        sink_term(sum, side);
        return true;
    }
    return false;
}

bool
nv50_reassociate(struct function *function)
{
    struct pair slots[64] = {0};
    struct pair_table table = {slots, ARRAY_LENGTH(slots) - 1};
    bool changed = false;

    for_each_insn (insn, function)
        if (is_inexact(insn, ISA_FMUL))
            changed |= share_factors(function, &table, insn);
    /* A scale comes before the sums that it regroups. Deferring it deletes later instructions. */
    for (struct insn *insn = function->ends->next; insn != function->ends; insn = following(insn)) {
        if (is_inexact(insn, ISA_FADD))
            changed |= start_chain_from_term(insn);
        changed |= defer_scale(function, insn);
    }
    return changed;
}
