#include "nv50/ir/builder.h"

enum { FEWEST_BUCKETS = 32, NEARBY_BUCKETS = 4096 };

void
builder_start(struct builder *builder, struct function *function, size_t expected_count)
{
    size_t bucket_count = FEWEST_BUCKETS;
    while (bucket_count < expected_count)
        bucket_count *= 2;

    *builder = (struct builder){
        .function = function,
        .disabled = function->compilation->settings->disabled,
        .shares_values = pass_runs(function, PASS_VALUE_NUMBERING),
        .cursor = function->ends,
        .scope = function->scope,
        .buckets = ARENA_ARRAY(function->arena, struct insn *, bucket_count),
        .bucket_mask = bucket_count - 1,
    };
    function->zero = build_immediate(builder, 0).def;
}

/* ---- What is known of a new value ---- */

static unsigned
count_significant_bits(const struct insn *insn)
{
    unsigned a = significant_bits(source_of(insn, 0));
    struct value_ref second = source_of(insn, insn->operand_count - 1);
    unsigned b = significant_bits(second);

    switch (insn->op) {
    case ISA_AND:
        return MIN(a, b);
    case ISA_MOV:
    case ISA_OR:
    case ISA_XOR:
        return MAX(a, b);
    case ISA_IADD:
        return MAX(a, b) + 1;
    case ISA_IMIN:
        return insn->options & ISA_SIGNED ? MAX(a, b) : MIN(a, b);
    case ISA_MUL16:
        return insn->mode ? 32 : MIN(a, 16) + MIN(b, 16);
    case ISA_SHL:
        return is_immediate(second) ? a + MIN(second.def->value, 32) : 32;
    case ISA_SHR:
        if (a == 32 && insn->options & ISA_SIGNED)
            return 32;
        return is_immediate(second) ? a - MIN(second.def->value, a) : a;
    default:
        return 32;
    }
}

static void
describe_integer(struct insn *insn)
{
    insn->significant_bits = MIN(count_significant_bits(insn), 32);
    if ((insn->op >= ISA_AND && insn->op <= ISA_MOV2) || insn->op == ISA_MOV)
        insn->is_boolean =
            is_boolean(source_of(insn, 0)) && is_boolean(source_of(insn, insn->operand_count - 1));
}

static bool
gives_nonnegative(const struct insn *insn)
{
    struct value_ref a = source_of(insn, 0);
    struct value_ref b = source_of(insn, insn->operand_count - 1);

    switch (insn->op) {
    case ISA_FMUL:
        return same_ref(a, b) || (is_nonnegative(a) && is_nonnegative(b));
    case ISA_FMAX:
    case ISA_AND:
        return is_nonnegative(a) || is_nonnegative(b);
    case ISA_FADD:
    case ISA_FMIN:
    case ISA_RCP:
    case ISA_FROUND:
    case ISA_MOV:
        return is_nonnegative(a) && is_nonnegative(b);
    case ISA_FMOV:
        return insn->options & ISA_SATURATE || is_nonnegative(a);
    default:
        return insn->op == ISA_RSQRT || insn->op == ISA_EX2;
    }
}

static struct insn *
append(struct builder *builder, unsigned op, const struct value_ref *operands,
       unsigned source_count, unsigned operand_count)
{
    /* A sum has room to become a multiply-add. */
    struct insn *insn =
        insn_new(builder->function, op, operand_count + (op == ISA_FADD || op == ISA_IADD));
    bool is_uniform = !has_trait(insn, TRAIT_VARIES);
    for (unsigned i = 0; i < operand_count; i++) {
        insn->operands[i].def = operands[i].def;
        insn->operands[i].modifiers = operands[i].modifiers;
        insn->operands[i].index = i;
        operands[i].def->was_read = true;
        is_uniform &= operands[i].def->is_uniform;
    }

    insn->source_count = source_count;
    insn->operand_count = operand_count;
    insn->is_uniform = is_uniform;
    insn->is_exact = builder->is_exact;
    insn->line = builder->line;
    insn->scope = builder->scope;
    if (!has_trait(insn, TRAIT_FLOATING)) {
        insn_insert_before(insn, builder->cursor);
        builder->appended++;
    } else {
        insn->scope = operand_count ? operands[0].def->scope : builder->function->scope;
    }
    return insn;
}

/* ---- Value numbering ---- */

/* Whether the instruction has run on every path to the cursor. */
static bool
is_available(const struct insn *insn)
{
    return !unflattened(insn->scope)->closed;
}

static bool
matches(const struct insn *insn, const struct insn_recipe *recipe)
{
    if (insn->op != recipe->op || insn->payload != recipe->payload || insn->mode != recipe->mode ||
        insn->options != recipe->options || insn->bank != recipe->bank ||
        insn->operand_count != recipe->source_count)
        return false;
    for (unsigned i = 0; i < recipe->source_count; i++)
        if (!same_ref(source_of(insn, i), recipe->sources[i]))
            return false;
    return true;
}

static bool
matches_commuted(const struct insn *insn, const struct insn_recipe *recipe)
{
    return insn->op == recipe->op && insn->op < ISA_OP_COUNT && insn->operand_count == 2 &&
           recipe->source_count == 2 && same_ref(source_of(insn, 0), recipe->sources[1]) &&
           same_ref(source_of(insn, 1), recipe->sources[0]) && isa_commutes(recipe->op) &&
           !insn->mode && !recipe->mode && insn->options == recipe->options;
}

/* The hash ignores the order of the sources. It decides no order in the output, so addresses may
 * enter it. The bucket lies near the one that the newest source's id names, so that in a large
 * function the part of the table in use moves along with the code, and stays in the cache. */
static struct insn **
bucket_of(const struct builder *builder, const struct insn_recipe *recipe)
{
    uint64_t hash = recipe->payload + ((uint64_t)recipe->op << 32) + recipe->mode + recipe->bank;
    uint32_t newest = 0;
    for (unsigned i = 0; i < recipe->source_count; i++) {
        uint64_t address = (uintptr_t)recipe->sources[i].def;
        newest = MAX(newest, recipe->sources[i].def->id);
        hash += address * address >> 3;
    }
    hash = (hash ^ hash >> 23) * UINT64_C(0x9e3779b97f4a7c15);
    uint32_t index = recipe->source_count ? newest + (hash >> 36) % NEARBY_BUCKETS : hash >> 36;
    return &builder->buckets[index & builder->bucket_mask];
}

static struct insn *
look_up(struct insn **bucket, const struct insn_recipe *recipe)
{
    /* Most instructions are the first to read one of their sources, and so have no equal. */
    for (unsigned i = 0; i < recipe->source_count; i++)
        if (!recipe->sources[i].def->was_read)
            return NULL;

    for (struct insn **link = bucket, *insn; (insn = *link);) {
        if (!matches(insn, recipe) && !matches_commuted(insn, recipe))
            link = &insn->chain;
        else if (is_available(insn))
            return insn;
        else
            *link = insn->chain; /* a scope never opens again */
    }
    return NULL;
}

static struct value_ref
number(struct builder *builder, const struct insn_recipe *recipe)
{
    struct insn **bucket = bucket_of(builder, recipe);
    bool shares = builder->shares_values || op_traits[recipe->op] & TRAIT_FLOATING;
    struct insn *insn = shares ? look_up(bucket, recipe) : NULL;
    if (insn) {
        insn->is_exact |= builder->is_exact;
        return ref_to(insn);
    }

    bool is_select = recipe->op == ISA_MOV;
    insn = append(builder, recipe->op, recipe->sources, is_select ? 1 : recipe->source_count,
                  recipe->source_count);
    insn->condition = is_select ? ISA_IF_LG : 0;
    insn->mode = recipe->mode;
    insn->options = recipe->options;
    insn->bank = recipe->bank;
    insn->payload = recipe->payload;
    insn->is_boolean = recipe->op == ISA_FSET || recipe->op == ISA_ISET;
    if (is_select || (recipe->op >= ISA_IADD && recipe->op <= ISA_MOV2 && recipe->op != ISA_ISET))
        describe_integer(insn);
    if (recipe->source_count)
        insn->is_nonnegative = gives_nonnegative(insn);
    insn->chain = *bucket;
    *bucket = insn;
    return ref_to(insn);
}

struct value_ref
build_immediate(struct builder *builder, uint32_t bits)
{
    struct value_ref ref =
        number(builder, &(struct insn_recipe){.op = OP_IMMEDIATE, .value = bits});
    ref.def->is_boolean = bits == 0 || bits == UINT32_MAX;
    ref.def->is_nonnegative = !(bits & SIGN_BIT);
    ref.def->significant_bits = bits ? 32 - __builtin_clz(bits) : 0;
    return ref;
}

/* ---- Modifiers ---- */

static uint32_t
apply_modifiers(uint32_t bits, unsigned modifiers)
{
    if (modifiers & MOD_ABS)
        bits &= ~SIGN_BIT;
    if (modifiers & MOD_NEG)
        bits ^= SIGN_BIT;
    return modifiers & MOD_NOT ? ~bits : modifiers & MOD_INT_NEG ? -bits : bits;
}

struct value_ref
build_modified(struct builder *builder, struct value_ref ref, unsigned modifiers)
{
    if (!modifiers)
        return ref;
    if (is_immediate(ref))
        return build_immediate(builder, apply_modifiers(ref.def->value, modifiers));

    if (compose_modifiers(modifiers, ref.modifiers) == MOD_INEXPRESSIBLE)
        ref = build_unmodified(builder, ref);
    ref.modifiers = compose_modifiers(modifiers, ref.modifiers);
    if (ref.def->is_nonnegative && !builder->is_exact)
        ref.modifiers &= ~MOD_ABS;
    return builder->disabled[PASS_MODIFIER_FOLDING] ? build_unmodified(builder, ref) : ref;
}

struct value_ref
build_unmodified(struct builder *builder, struct value_ref ref)
{
    if (!ref.modifiers)
        return ref;
    if (ref.modifiers & MOD_FLOAT)
        return number(builder,
                      &(struct insn_recipe){ISA_FMOV, .source_count = 1, .sources = {ref}});

    struct insn *def = ref.def;
    if (ref.modifiers == MOD_NOT && (def->op == ISA_FSET || def->op == ISA_ISET)) {
        unsigned opposite = def->mode ^ (def->op == ISA_FSET ? ISA_ALWAYS : ISA_IF_LGE);
        return number(builder,
                      &(struct insn_recipe){def->op, opposite, def->options, 2,
                                            .sources = {source_of(def, 0), source_of(def, 1)}});
    }
    unsigned op = ref.modifiers == MOD_NOT ? ISA_OR : ISA_IADD;
    return number(builder, &(struct insn_recipe){op, .source_count = 2,
                                                 .sources = {ref, build_immediate(builder, 0)}});
}

static struct value_ref
fit_modifiers(struct builder *builder, struct value_ref ref, unsigned accepted)
{
    if (!(ref.modifiers & ~accepted))
        return ref;

    /* Keeping the sign outside lets |x| and -|x| share an instruction. */
    unsigned kept = ref.modifiers & accepted & MOD_NEG;
    ref.modifiers ^= kept;
    return (struct value_ref){build_unmodified(builder, ref).def, kept};
}

struct value_ref
build_as_written(struct builder *builder, struct insn_recipe *recipe)
{
    struct value_ref *sources = recipe->sources;
    for (unsigned i = 0; i < recipe->source_count; i++)
        if (sources[i].modifiers)
            sources[i] = fit_modifiers(builder, sources[i], accepted_modifiers(recipe->op, i));
    if (recipe->op == ISA_IADD && sources[0].modifiers && sources[1].modifiers)
        sources[0] = build_unmodified(builder, sources[0]);
    return number(builder, recipe);
}

/* ---- Entries ---- */

/* Rules look for a constant in the second source only. */
static void
put_constant_second(struct insn_recipe *recipe)
{
    bool compares = recipe->op == ISA_FSET || recipe->op == ISA_ISET;
    if (recipe->source_count != 2 || !(compares || (isa_commutes(recipe->op) && !recipe->mode)))
        return;

    struct value_ref constant = recipe->sources[0];
    recipe->sources[0] = recipe->sources[1];
    recipe->sources[1] = constant;
    if (compares)
        recipe->mode = swapped_comparison(recipe->mode);
}

static struct value_ref
simplify(struct builder *builder, struct insn_recipe *recipe)
{
    if (is_immediate(recipe->sources[0]))
        put_constant_second(recipe);
    unsigned first_op = recipe->sources[0].def->op;
    if (first_op == ISA_AND || first_op == ISA_MOV) {
        struct value_ref result = simplify_choice(builder, recipe);
        if (result.def)
            return result;
    }
    return recipe->op < ISA_IADD ? simplify_float(builder, recipe)
                                 : simplify_integer(builder, recipe);
}

struct value_ref
build(struct builder *builder, struct insn_recipe *recipe)
{
    struct value_ref result = NO_VALUE;
    if (is_immediate(recipe->sources[0]) && !builder->disabled[PASS_CONSTANT_FOLDING])
        result = fold_constants(builder, recipe);
    if (!result.def && !builder->disabled[PASS_ALGEBRAIC_PEEPHOLES])
        result = simplify(builder, recipe);
    return result.def ? result : build_as_written(builder, recipe);
}

struct insn *
build_unique(struct builder *builder, unsigned op, const struct value_ref *sources,
             unsigned source_count)
{
    return build_conditional(builder, op, sources, source_count, (struct predicate){0}, NO_VALUE);
}

struct insn *
build_conditional(struct builder *builder, unsigned op, const struct value_ref *sources,
                  unsigned source_count, struct predicate predicate, struct value_ref otherwise)
{
    struct value_ref operands[5] = {0};
    unsigned count = 0;
    for (; count < source_count; count++)
        operands[count] = build_unmodified(builder, sources[count]);
    if (predicate.def)
        operands[count++] = ref_to(predicate.def);
    if (otherwise.def)
        operands[count++] = build_unmodified(builder, otherwise);

    struct insn *insn = append(builder, op, operands, source_count, count);
    insn->condition = predicate.condition;
    insn->tests_float = predicate.is_float;
    return insn;
}

struct insn *
build_texture(struct builder *builder, unsigned op, unsigned options, struct isa_texture texture,
              const struct value_ref *arguments, unsigned count)
{
    struct insn_recipe recipe = {.op = op, .options = options, .source_count = count};
    recipe.texture = texture;
    memcpy(recipe.sources, arguments, count * sizeof *arguments);
    return build_as_written(builder, &recipe).def;
}

struct scope *
open_scope(struct builder *builder, struct insn *marker)
{
    struct scope *scope = ARENA_NEW(builder->function->arena, struct scope);
    scope->parent = builder->scope;
    scope->head = marker->op == OP_ELSE ? marker->closed_scope->head : marker;
    scope->loop = marker->op == OP_LOOP || marker->op == ISA_QUADON ? scope : builder->scope->loop;
    return builder->scope = marker->body = scope;
}

struct insn *
close_scope(struct builder *builder, unsigned op)
{
    struct scope *scope = builder->scope;
    scope->closed = true;
    builder->scope = scope->parent;
    struct insn *marker = build_unique(builder, op, NULL, 0);
    marker->closed_scope = scope;
    return marker;
}

struct predicate
build_predicate(struct builder *builder, struct value_ref integer)
{
    unsigned condition = ISA_IF_LG;
    if (integer.modifiers == MOD_NOT && integer.def->is_boolean)
        condition = ISA_IF_E;
    else if (integer.modifiers != MOD_INT_NEG)
        integer = build_unmodified(builder, integer);
    return (struct predicate){integer.def, condition};
}
