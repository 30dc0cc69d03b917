/* Live ranges, from one backward walk. A register is live from its definition to its last use, or
 * to the end of any loop that the use is in and the definition is not. The exception is one that an
 * else arm needs last: it is free in the then arm, after any use there.
 *
 * A run of copies reads and writes at its first position. A phi lives from the marker before it;
 * the copies into it need no range, since all that outlives their edge is live at that marker too.
 */
#include "nv50/regalloc/regalloc.h"

struct construct {
    uint32_t start; /* of a loop; 0 for an `if` */
    uint32_t end;
    uint32_t first_opened;   /* in the walk's list */
    uint32_t last_suspended; /* past those that were closed at the ELSE */
};

struct walk {
    struct machine_code *code;
    struct liveness *liveness;
    uint32_t *loop_starts; /* by the position of an ENDLOOP */
    VECTOR(struct construct) branches;
    VECTOR(struct construct) loops;
    VECTOR(uint32_t) opened; /* registers that became live within the open branches */
    uint32_t live_count;
    bool has_affinities;
};

static unsigned
texture_result_count(const struct isa_insn *texture)
{
    return __builtin_popcount(texture->texture.mask);
}

static void
find_definitions(struct walk *walk)
{
    struct machine_code *code = walk->code;
    struct life *lives = walk->liveness->lives;
    VECTOR(uint32_t) open_loops = {0};
    bool is_in_quad = false;
    uint32_t marker = 0;

    for (uint32_t position = 0; position < code->insns.count; position++) {
        const struct isa_insn *isa = &code->insns.items[position].isa;
        if (names_register(&isa->result) && isa->op != OP_PHI_SOURCE) {
            uint32_t first = register_of(&isa->result);
            unsigned count = op_traits[isa->op] & TRAIT_TEXTURE ? texture_result_count(isa) : 1;
            for (uint32_t number = first; number < first + count; number++) {
                lives[number].defined = isa->op == OP_PHI ? marker : position;
                code->registers.items[number].is_in_quad = is_in_quad;
            }
        } else if (isa->op == OP_LOOP) {
            VECTOR_PUSH(code->arena, &open_loops, position);
        } else if (isa->op == OP_ENDLOOP && open_loops.count) {
            if (!walk->loop_starts)
                walk->loop_starts = ARENA_JUNK_ARRAY(code->arena, uint32_t, code->insns.count);
            walk->loop_starts[position] = open_loops.items[--open_loops.count];
        } else if (isa->op == ISA_QUADON || isa->op == ISA_QUADPOP) {
            is_in_quad = isa->op == ISA_QUADON;
            walk->liveness->has_quads = true;
        }
        if (isa->op != OP_PHI)
            marker = position;
    }
}

static void
add_range(struct walk *walk, struct life *life, uint32_t start, uint32_t end)
{
    struct liveness *liveness = walk->liveness;
    VECTOR_PUSH(walk->code->arena, &liveness->ranges,
                (struct live_range){start, end, life->first_range});
    life->first_range = liveness->ranges.count - 1;
}

static void
begin_range(struct walk *walk, uint32_t number, uint32_t start)
{
    struct life *life = &walk->liveness->lives[number];
    add_range(walk, life, start, MAX(life->open_end, start + 1));
    walk->live_count -= life->open_end != 0;
    life->open_end = 0;
}

/* Gives whether the register's life ends at this use. */
static bool
note_use(struct walk *walk, uint32_t number, uint32_t position)
{
    struct life *life = &walk->liveness->lives[number];
    if (number == ZERO_REGISTER || life->open_end)
        return false;

    life->open_end = MAX(position, 1);
    for (uint32_t i = walk->loops.count; i-- && life->defined < walk->loops.items[i].start;)
        life->open_end = walk->loops.items[i].end;
    if (walk->branches.count)
        VECTOR_PUSH(walk->code->arena, &walk->opened, number);
    walk->live_count++;
    return life->open_end == position;
}

static void
add_affinity(struct walk *walk, uint32_t a, uint32_t b)
{
    struct liveness *liveness = walk->liveness;
    if (!walk->has_affinities || b == ZERO_REGISTER)
        return;
    for (unsigned side = 0; side < 2; side++) {
        uint32_t *first = &liveness->lives[side ? b : a].first_affinity;
        VECTOR_PUSH(walk->code->arena, &liveness->affinities,
                    (struct affinity){side ? a : b, *first});
        *first = liveness->affinities.count - 1;
    }
}

static void
visit_plain(struct walk *walk, struct machine_insn *insn, uint32_t position)
{
    struct isa_insn *isa = &insn->isa;
    bool has_result = names_register(&isa->result);
    uint32_t result = register_of(&isa->result);
    if (has_result && isa->options & ISA_WRITES_FLAGS && !walk->liveness->lives[result].open_end) {
        isa->result = (struct isa_operand){0};
        has_result = false;
    }
    if (has_result)
        begin_range(walk, result, position);

    if (names_register(&insn->otherwise) && note_use(walk, insn->otherwise.value, position) &&
        has_result)
        add_affinity(walk, result, insn->otherwise.value);
    for (unsigned i = 3; i--;) {
        const struct isa_operand *source = &isa->sources[i];
        if (!names_register(source) || !note_use(walk, register_of(source), position) ||
            !has_result)
            continue;
        if (insn->otherwise.file ? isa->op == ISA_MOV : i == 2)
            add_affinity(walk, result, source->value);
    }
}

static void
visit_texture(struct walk *walk, const struct isa_insn *isa, uint32_t position)
{
    for (unsigned i = 0; i < texture_result_count(isa); i++)
        begin_range(walk, isa->result.value + i, position);
    for (unsigned i = 0; i < isa->texture.argument_count; i++) {
        walk->liveness->lives[isa->result.value + i].open_end = position;
        walk->live_count++;
    }
}

/* Gives the run's first position. */
static uint32_t
visit_copies(struct walk *walk, uint32_t last)
{
    const struct machine_insn *insns = walk->code->insns.items;
    uint32_t first = last;
    while (first && machine_has_trait(&insns[first - 1], TRAIT_COPY))
        first--;

    for (uint32_t position = first; position <= last; position++)
        if (insns[position].isa.op == OP_ARGUMENT)
            begin_range(walk, insns[position].isa.result.value, first);
    for (uint32_t position = first; position <= last; position++) {
        const struct isa_insn *copy = &insns[position].isa;
        if (!names_register(&copy->sources[0]))
            continue;
        bool ends = note_use(walk, copy->sources[0].value, first);
        if (copy->op == OP_PHI_SOURCE || (copy->op == OP_ARGUMENT && ends))
            add_affinity(walk, copy->result.value, copy->sources[0].value);
    }
    return first;
}

static void
suspend_else_registers(struct walk *walk, struct construct *branch, uint32_t position)
{
    uint32_t kept = branch->first_opened;
    for (uint32_t i = kept; i < walk->opened.count; i++) {
        uint32_t number = walk->opened.items[i];
        uint32_t end = walk->liveness->lives[number].open_end;
        if (end && end <= branch->end) {
            begin_range(walk, number, position);
            walk->opened.items[kept++] = number;
        }
    }
    walk->opened.count = branch->last_suspended = kept;
}

static void
resume_else_registers(struct walk *walk, const struct construct *branch, uint32_t position)
{
    for (uint32_t i = branch->first_opened; i < branch->last_suspended; i++) {
        struct life *life = &walk->liveness->lives[walk->opened.items[i]];
        walk->live_count += !life->open_end;
        life->open_end = MAX(life->open_end, position);
    }
}

static void
visit_marker(struct walk *walk, const struct isa_insn *isa, uint32_t position)
{
    struct arena *arena = walk->code->arena;
    switch (isa->op) {
    case OP_PHI:
        begin_range(walk, isa->result.value, walk->liveness->lives[isa->result.value].defined);
        break;
    case OP_ENDIF:
        VECTOR_PUSH(arena, &walk->branches, (struct construct){0, position, walk->opened.count});
        break;
    case OP_ELSE:
        suspend_else_registers(walk, &walk->branches.items[walk->branches.count - 1], position);
        break;
    case OP_IF:
        resume_else_registers(walk, &walk->branches.items[--walk->branches.count], position);
        if (!walk->branches.count)
            walk->opened.count = 0;
        break;
    case OP_ENDLOOP:
        VECTOR_PUSH(arena, &walk->loops, (struct construct){walk->loop_starts[position], position});
        break;
    case OP_LOOP:
        walk->loops.count--;
        break;
    default:
        break;
    }
}

void
find_liveness(struct machine_code *code, struct liveness *liveness)
{
    *liveness =
        (struct liveness){.lives = ARENA_ARRAY(code->arena, struct life, code->registers.count)};
    VECTOR_RESERVE(code->arena, &liveness->ranges, code->insns.count + code->insns.count / 4 + 1);
    VECTOR_RESERVE(code->arena, &liveness->affinities, code->insns.count + 1);
    liveness->ranges.count = liveness->affinities.count = 1; /* so that 0 can end a list */

    struct walk walk = {code, liveness,
                        .has_affinities = !code->compilation->settings->disabled[PASS_COALESCING]};
    find_definitions(&walk);
    for (uint32_t position = code->insns.count; position--;) {
        struct machine_insn *insn = &code->insns.items[position];
        if (machine_has_trait(insn, TRAIT_COPY))
            position = visit_copies(&walk, position);
        else if (machine_has_trait(insn, TRAIT_TEXTURE))
            visit_texture(&walk, &insn->isa, position);
        else if (insn->isa.op >= OP_PHI)
            visit_marker(&walk, &insn->isa, position);
        else
            visit_plain(&walk, insn, position);
        liveness->most_live = MAX(liveness->most_live, walk.live_count);
    }
}
