#include "nv50/ir/ssa.h"

enum {
    MARKER = TRAIT_EFFECT | TRAIT_BARRIER,
    TEXTURE = TRAIT_TEXTURE | TRAIT_PINNED,
    HALVES = TRAIT_INTEGER_SOURCES | TRAIT_HALF_SOURCES,
    MOST_OPERANDS = 5,
};

const uint16_t op_traits[OP_COUNT] = {
    [ISA_LOAD_INPUT] = TRAIT_VARIES,
    [ISA_STORE_OUTPUT] = TRAIT_EFFECT | TRAIT_PINNED,
    [ISA_LOAD_LOCAL] = TRAIT_VARIES | TRAIT_PINNED,
    [ISA_STORE_LOCAL] = MARKER,
    [ISA_READ_SPECIAL] = TRAIT_VARIES | TRAIT_PINNED,
    [ISA_FADD] = TRAIT_FLOAT_RESULT,
    [ISA_FMUL] = TRAIT_FLOAT_RESULT,
    [ISA_FMAD] = TRAIT_FLOAT_RESULT,
    [ISA_FMIN] = TRAIT_FLOAT_RESULT,
    [ISA_FMAX] = TRAIT_FLOAT_RESULT,
    [ISA_FMOV] = TRAIT_FLOAT_RESULT,
    [ISA_FROUND] = TRAIT_FLOAT_RESULT,
    [ISA_QUADOP] = TRAIT_FLOAT_RESULT | TRAIT_VARIES | TRAIT_PINNED,
    [ISA_I2F] = TRAIT_FLOAT_RESULT | TRAIT_INTEGER_SOURCES,
    [ISA_H2F] = TRAIT_FLOAT_RESULT | HALVES,
    [ISA_IMOV] = TRAIT_INTEGER_SOURCES,
    [ISA_MUL16] = HALVES,
    [ISA_MAD16] = HALVES,
    [ISA_SAD] = TRAIT_INTEGER_SOURCES,
    [ISA_INTERP] = TRAIT_VARIES,
    [ISA_INTERP_SCALED] = TRAIT_VARIES,
    [ISA_INTERP_FLAT] = TRAIT_VARIES,
    [ISA_TEXAUTO] = TEXTURE,
    [ISA_TEXBIAS] = TEXTURE,
    [ISA_TEXLOD] = TEXTURE,
    [ISA_TEXFETCH] = TEXTURE,
    [ISA_TEXGATHER] = TEXTURE,
    [ISA_TEXSIZE] = TEXTURE,
    [ISA_TEXPREP] = TEXTURE,
    [ISA_TEXQUERYLOD] = TEXTURE,
    [OP_TEXLOD_DIVERGENT] = TEXTURE,
    [ISA_EMIT] = MARKER,
    [ISA_RESTART] = MARKER,
    [ISA_DISCARD] = MARKER,
    [ISA_QUADON] = MARKER,
    [ISA_QUADPOP] = MARKER,
    [OP_IMMEDIATE] = TRAIT_FLOATING,
    [OP_UNIFORM] = TRAIT_FLOATING,
    [OP_ATTRIBUTE] = TRAIT_FLOATING | TRAIT_VARIES,
    [OP_VERTEX_INPUT] = TRAIT_FLOATING | TRAIT_VARIES,
    [OP_COMPONENT] = TRAIT_FLOATING,
    [OP_LANE_MERGE] = TRAIT_VARIES | TRAIT_PINNED,
    [OP_LEAVE_QUAD] = TRAIT_VARIES | TRAIT_BARRIER,
    [OP_PHI] = TRAIT_VARIES | TRAIT_BARRIER,
    [OP_PHI_SOURCE] = TRAIT_COPY | TRAIT_BARRIER,
    [OP_ARGUMENT] = TRAIT_COPY,
    [OP_RESULT] = TRAIT_COPY | MARKER,
    [OP_IF] = MARKER,
    [OP_ELSE] = MARKER,
    [OP_ENDIF] = MARKER,
    [OP_LOOP] = MARKER,
    [OP_ENDLOOP] = MARKER,
    [OP_BREAK] = MARKER,
    [OP_CONTINUE] = MARKER,
    [OP_EXIT] = MARKER,
};

void
function_start(struct function *function, struct compilation *compilation, enum nv50cc_stage stage)
{
    *function = (struct function){
        .compilation = compilation,
        .arena = compilation->arena,
        .stage = stage,
        .scope = ARENA_NEW(compilation->arena, struct scope),
    };
    function->scope->loop = function->scope;
    function->ends = insn_new(function, ISA_NOP, 0);
    function->ends->next = function->ends->previous = function->ends;
}

struct insn *
insn_new(struct function *function, unsigned op, unsigned capacity)
{
    struct insn *insn =
        arena_take(function->arena, 1, sizeof *insn + capacity * sizeof(struct use));
    *insn = (struct insn){.op = op, .significant_bits = 32, .id = function->insn_count++};
    return insn;
}

struct insn *
insn_new_like(struct function *function, const struct insn *model, unsigned capacity,
              struct insn *next)
{
    struct insn *insn = insn_new(function, model->op, capacity);
    insn->mode = model->mode;
    insn->options = model->options;
    insn->payload = model->payload;
    insn->is_exact = model->is_exact;
    insn->is_needed = true;
    insn->line = model->line;
    insn->scope = next->scope;
    insn->order = next->order;
    insn->region = next->region - has_trait(next, TRAIT_BARRIER);
    insn_insert_before(insn, next);
    return insn;
}

static void
use_detach(struct use *use)
{
    *use->link = use->next;
    if (use->next)
        use->next->link = use->link;
    use->def->use_count--;
}

/* An unused phi stays, for its sources are elsewhere; it costs a few copies at worst. */
static bool
take_out_if_unused(struct insn *insn)
{
    if (insn->use_count || !insn->is_needed || insn->op == OP_PHI)
        return false;
    insn->is_needed = false;
    if (!has_trait(insn, TRAIT_FLOATING))
        insn_unlink(insn);
    return true;
}

void
insn_delete(struct insn *insn)
{
    if (!take_out_if_unused(insn))
        return;

    /* A stack through `chain`, as a recursion would be as deep as the longest expression. */
    insn->chain = NULL;
    for (struct insn *stack = insn; stack;) {
        struct insn *dead = stack;
        stack = dead->chain;
        for_each_source (source, dead) {
            use_detach(source);
            if (take_out_if_unused(source->def)) {
                source->def->chain = stack;
                stack = source->def;
            }
        }
    }
}

static void
attach_operand(struct insn *insn, unsigned index, struct value_ref ref)
{
    insn->operands[index] =
        (struct use){.def = ref.def, .modifiers = ref.modifiers, .index = index};
    use_attach(&insn->operands[index]);
}

void
insn_set_operands(struct insn *insn, const struct value_ref *operands, unsigned source_count,
                  unsigned operand_count)
{
    struct insn *former[MOST_OPERANDS];
    unsigned former_count = insn->operand_count;
    for (unsigned i = 0; i < former_count; i++) {
        former[i] = insn->operands[i].def;
        use_detach(&insn->operands[i]);
    }

    insn->source_count = source_count;
    insn->operand_count = operand_count;
    for (unsigned i = 0; i < operand_count; i++)
        attach_operand(insn, i, operands[i]);
    for (unsigned i = 0; i < former_count; i++)
        if (!former[i]->use_count)
            insn_delete(former[i]);
}

void
insn_set_operand(struct insn *insn, unsigned index, struct value_ref ref)
{
    struct insn *former = insn->operands[index].def;
    use_detach(&insn->operands[index]);
    attach_operand(insn, index, ref);
    insn_delete(former);
}

static unsigned
modifiers_after_replacing(const struct use *use, const struct insn *def, struct value_ref ref)
{
    return use->def == def ? compose_modifiers(use->modifiers, ref.modifiers) : use->modifiers;
}

static bool
use_may_take(struct use *use, struct value_ref ref)
{
    const struct insn *user = user_of(use);
    unsigned modifiers = modifiers_after_replacing(use, use->def, ref);
    if (!modifiers)
        return true;
    if (use->index >= user->source_count || modifiers & ~accepted_modifiers(user->op, use->index))
        return false;

    /* An integer sum negates one of its terms at most. */
    return user->op != ISA_IADD ||
           !modifiers_after_replacing(&user->operands[!use->index], use->def, ref);
}

bool
value_may_replace(const struct insn *def, struct value_ref ref)
{
    if (!ref.modifiers)
        return true;
    for_each_use (use, def)
        if (!use_may_take(use, ref))
            return false;
    return true;
}

void
value_replace(struct insn *def, struct value_ref ref)
{
    for (struct use *use = def->first_use, *next; use; use = next) {
        next = use->next;
        use->modifiers = compose_modifiers(use->modifiers, ref.modifiers);
        if (ref.def != def) {
            use_detach(use);
            use->def = ref.def;
            use_attach(use);
        }
    }
    insn_delete(def);
}
