/* Deletes whatever no side effect depends on. Marking from the roots, unlike counting uses, also
 * catches a loop counter that feeds only itself. A branch or a loop is needed only by what is in
 * it. */
#include "nv50/passes/passes.h"

struct worklist {
    struct insn **items;
    uint32_t count;
};

static void
need(struct worklist *worklist, struct insn *insn)
{
    if (!insn->is_needed)
        worklist->items[worklist->count++] = insn;
    insn->is_needed = true;
}

static void
mark_from(struct worklist *worklist, struct insn *root)
{
    need(worklist, root);
    while (worklist->count) {
        struct insn *insn = worklist->items[--worklist->count];
        fetch_around(insn, -FETCH_DISTANCE);
        for_each_source (source, insn) {
            use_attach(source);
            need(worklist, source->def);
        }
        if (insn->op == OP_PHI || insn->op == OP_LOOP)
            for (struct insn *part = insn->chain; part; part = part->chain)
                need(worklist, part);
        insn->scope = unflattened(insn->scope);
        if (insn->scope->head)
            need(worklist, insn->scope->head);
    }
}

/* No code follows a loop that has no way out, so it stays. */
static bool
is_root(const struct insn *insn)
{
    if (!has_trait(insn, TRAIT_EFFECT))
        return false;
    if (insn->op == OP_LOOP)
        return !(insn->mode & FLOW_BREAKS);
    return !opens_scope(insn) && !insn->closed_scope && insn->op != OP_BREAK &&
           insn->op != OP_CONTINUE;
}

bool
nv50_remove_dead_code(struct function *function)
{
    struct arena scratch = *function->arena;
    struct worklist worklist = {ARENA_JUNK_ARRAY(&scratch, struct insn *, function->insn_count)};
    bool keeps_all = !pass_runs(function, PASS_SSA_DEAD_CODE);
    for_each_insn (insn, function)
        if (is_root(insn) || keeps_all)
            mark_from(&worklist, insn);

    bool changed = false;
    uint32_t region = 0;
    uint32_t order = 0;
    for_each_insn (insn, function) {
        if (insn->closed_scope && insn->closed_scope->head->is_needed)
            mark_from(&worklist, insn);
        if (!insn->is_needed) {
            insn_unlink(insn);
            changed = true;
            continue;
        }
        bool is_barrier = has_trait(insn, TRAIT_BARRIER);
        insn->region = region + is_barrier;
        insn->order = order++;
        region += 2 * is_barrier;
    }
    return changed;
}
