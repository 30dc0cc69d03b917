/* Scheduling, backward. The order is kept, except that an instruction goes as late as its users let
 * it whenever that makes no more values live than it ends. It may enter an arm, but not a loop. */
#include "nv50/passes/schedule.h"

struct node {
    uint32_t placed_uses;
    uint32_t latest_use; /* the step at which its first use was placed; 0 while it is not live */
    bool is_placed;
};

struct sinker {
    struct arena *arena;
    struct node *nodes;
    struct insn *front;  /* the earliest placed instruction */
    struct scope *scope; /* just before it; a scope's mark is the step at which it was entered */
    uint32_t region;
    uint32_t step;
    VECTOR(struct insn *) candidates;
    VECTOR(struct insn *) deferred; /* wanted after the present scope too */
    bool changed;
};

static void
offer(struct sinker *sinker, struct insn *insn)
{
    const struct node *node = &sinker->nodes[insn->id];
    if (node->placed_uses == insn->use_count && !node->is_placed &&
        !has_trait(insn, TRAIT_BARRIER | TRAIT_EFFECT | TRAIT_FLOATING))
        VECTOR_PUSH(sinker->arena, &sinker->candidates, insn);
}

/* A value that is in no list stands for its source: the index, or the texture instruction. */
static void
release_source(struct sinker *sinker, struct insn *def)
{
    for (bool is_released = true; !is_leaf(def); def = def->operands[0].def) {
        struct node *node = &sinker->nodes[def->id];
        bool was_live = node->latest_use;
        node->placed_uses += is_released;
        if (!was_live) {
            node->latest_use = sinker->step;
            if (def->use_count > 1)
                for_each_use (use, def) /* its other users have become cheaper */
                    offer(sinker, user_of(use));
        }

        is_released &= node->placed_uses == def->use_count;
        if (!has_trait(def, TRAIT_FLOATING) || (was_live && !is_released)) {
            if (is_released)
                offer(sinker, def);
            return;
        }
    }
}

static void
place(struct sinker *sinker, struct insn *insn)
{
    if (insn->next != sinker->front) {
        insn_move_before(insn, sinker->front);
        insn->scope = sinker->scope;
        insn->region = sinker->region;
        sinker->changed = true;
    }
    sinker->front = insn;
    sinker->nodes[insn->id].is_placed = true;
    sinker->step++;
    for_each_source (source, insn)
        release_source(sinker, source->def);
}

static bool
adds_no_pressure(const struct sinker *sinker, const struct insn *insn)
{
    int added = -result_register_count(insn);
    for_each_source (source, insn) {
        const struct insn *def = source->def;
        if (is_memory_or_immediate(def) && def->source_count)
            def = def->operands[0].def;
        if (!is_leaf(def) && !sinker->nodes[def->id].latest_use)
            added += count_readings(insn, source) != 0;
    }
    return added <= 0;
}

static void
place_candidates(struct sinker *sinker)
{
    while (sinker->candidates.count) {
        struct insn *insn = sinker->candidates.items[--sinker->candidates.count];
        const struct node *node = &sinker->nodes[insn->id];
        if (node->is_placed || (has_trait(insn, TRAIT_PINNED) && insn->region != sinker->region) ||
            !adds_no_pressure(sinker, insn))
            continue;

        if (node->latest_use > sinker->scope->mark && insn->scope->loop == sinker->scope->loop)
            place(sinker, insn);
        else if (sinker->scope->parent)
            VECTOR_PUSH(sinker->arena, &sinker->deferred, insn);
    }
}

/* Follows a marker from its later side to its earlier one. */
static void
cross_marker(struct sinker *sinker, struct insn *marker)
{
    if (marker->op == OP_IF || marker->op == OP_LOOP || marker->op == ISA_QUADON) {
        sinker->scope = marker->scope;
        while (sinker->deferred.count > marker->body->deferred_base)
            VECTOR_PUSH(sinker->arena, &sinker->candidates,
                        sinker->deferred.items[--sinker->deferred.count]);
    } else if (marker->closed_scope) {
        marker->closed_scope->deferred_base =
            marker->op == OP_ELSE ? sinker->scope->deferred_base : sinker->deferred.count;
        sinker->scope = marker->closed_scope;
        sinker->scope->mark = sinker->step;
    }
}

bool
nv50_sink(struct function *function)
{
    struct arena scratch = *function->arena;
    struct sinker sinker = {
        .arena = &scratch,
        .nodes = ARENA_ARRAY(&scratch, struct node, function->insn_count),
        .front = function->ends,
        .scope = function->scope,
    };

    for (struct insn *insn; (insn = sinker.front->previous) != function->ends;) {
        place(&sinker, insn);
        sinker.region = insn->region;
        if (has_trait(insn, TRAIT_BARRIER)) {
            sinker.region--;
            cross_marker(&sinker, insn);
        }
        /* Nothing may come between a marker and its phis, or the copies and their marker. */
        if (insn->op != OP_PHI && insn->op != OP_LEAVE_QUAD &&
            !has_trait(insn->previous, TRAIT_COPY))
            place_candidates(&sinker);
    }
    return sinker.changed;
}
