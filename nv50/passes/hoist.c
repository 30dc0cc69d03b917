/* Scheduling, forward. Within a region, an instruction goes as early as its sources let it whenever
 * it ends the lives of as many values as it makes. */
#include "nv50/passes/schedule.h"

struct node {
    uint32_t placed_uses;
    bool is_placed;
};

struct hoister {
    struct arena *arena;
    struct node *nodes;
    struct insn *back; /* the latest placed instruction */
    uint32_t region;
    VECTOR(struct insn *) candidates;
    bool changed;
};

static void
offer(struct hoister *hoister, struct insn *insn)
{
    if (insn->region == hoister->region && !hoister->nodes[insn->id].is_placed)
        VECTOR_PUSH(hoister->arena, &hoister->candidates, insn);
}

static void
offer_users(struct hoister *hoister, const struct insn *def)
{
    for_each_use (use, def) {
        struct insn *user = user_of(use);
        if (user->op == OP_COMPONENT)
            for_each_use (component_use, user)
                offer(hoister, user_of(component_use));
        else if (!has_trait(user, TRAIT_FLOATING))
            offer(hoister, user);
    }
}

static void
place(struct hoister *hoister, struct insn *insn)
{
    if (insn->previous != hoister->back) {
        insn_move_before(insn, hoister->back->next);
        hoister->changed = true;
    }
    hoister->back = insn;
    hoister->nodes[insn->id].is_placed = true;

    for_each_source (source, insn) {
        struct insn *def = source->def;
        if (!is_memory_or_immediate(def) &&
            ++hoister->nodes[def->id].placed_uses + 1 == def->use_count)
            offer_users(hoister, def); /* one is left, and will end its life */
    }
    /* Last, so that a store follows at once and can become the instruction's own result. */
    offer_users(hoister, insn);
}

static bool
is_available(const struct hoister *hoister, const struct insn *def)
{
    if (def->op == OP_COMPONENT || (is_memory_or_immediate(def) && def->source_count))
        def = def->operands[0].def;
    if (def->op == OP_COMPONENT)
        def = def->operands[0].def;
    return is_leaf(def) || hoister->nodes[def->id].is_placed;
}

static bool
relieves_pressure(const struct hoister *hoister, const struct insn *insn)
{
    int ended = 0;
    for_each_source (source, insn) {
        const struct insn *def = source->def;
        if (!is_available(hoister, def))
            return false;
        if (!is_memory_or_immediate(def))
            ended += hoister->nodes[def->id].placed_uses + count_readings(insn, source) ==
                     def->use_count;
    }
    return ended >= result_register_count(insn);
}

bool
nv50_hoist(struct function *function)
{
    struct arena scratch = *function->arena;
    struct hoister hoister = {
        .arena = &scratch,
        .nodes = ARENA_ARRAY(&scratch, struct node, function->insn_count),
        .back = function->ends,
    };

    for (struct insn *insn; (insn = following(hoister.back)) != function->ends;) {
        hoister.region = insn->region + has_trait(insn, TRAIT_BARRIER);
        place(&hoister, insn);
        while (hoister.candidates.count) {
            struct insn *candidate = hoister.candidates.items[--hoister.candidates.count];
            if (!hoister.nodes[candidate->id].is_placed && relieves_pressure(&hoister, candidate))
                place(&hoister, candidate);
        }
    }
    return hoister.changed;
}
