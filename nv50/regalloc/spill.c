/* Spilling. Wherever too many registers are live, the one that lives longest goes to l[]: it is
 * stored after its definition, and loaded before each use. */
#include "api/limits.h"
#include "nv50/regalloc/regalloc.h"

struct candidate {
    uint32_t end;
    uint32_t number;
};

/* What a phi's copies say of how it can be spilled. */
struct phi_facts {
    uint32_t only_source; /* the register that all its copies read, or 0 */
    bool has_sources;
    bool feeds_loop_top; /* some copy into a phi at a loop's top reads it */
    bool shares_slot;    /* with its only source */
};

struct spiller {
    const struct machine_code *code;
    const struct liveness *liveness;
    struct machine_code *spilled;
    uint32_t *ends;     /* by register */
    uint32_t *by_start; /* by position: a list of registers, through `next_start` */
    uint32_t *next_start;
    uint32_t *slots;    /* by register: 4 plus its offset in l[], or 0 if it is not spilled */
    uint32_t *arrivals; /* likewise, for a spilled phi: where its copies put the next value */
    struct phi_facts *phis;
    struct candidate *heap;
    uint32_t heap_size;
    uint32_t line;
};

/* ---- Choosing ---- */

static void
heap_push(struct spiller *spiller, struct candidate candidate)
{
    uint32_t at = spiller->heap_size++;
    for (; at && spiller->heap[(at - 1) / 2].end < candidate.end; at = (at - 1) / 2)
        spiller->heap[at] = spiller->heap[(at - 1) / 2];
    spiller->heap[at] = candidate;
}

static struct candidate
heap_pop(struct spiller *spiller)
{
    struct candidate *heap = spiller->heap;
    struct candidate top = heap[0];
    struct candidate last = heap[--spiller->heap_size];
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < spiller->heap_size; at = child) {
        child += child + 1 < spiller->heap_size && heap[child + 1].end > heap[child].end;
        if (heap[child].end <= last.end)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return top;
}

static void
list_by_start(struct spiller *spiller)
{
    const struct live_range *ranges = spiller->liveness->ranges.items;
    for (uint32_t number = 1; number < spiller->code->registers.count; number++) {
        uint32_t first = spiller->liveness->lives[number].first_range;
        if (!first)
            continue;
        for (uint32_t range = first; range; range = ranges[range].next)
            spiller->ends[number] = MAX(spiller->ends[number], ranges[range].end);
        spiller->next_start[number] = spiller->by_start[ranges[first].start];
        spiller->by_start[ranges[first].start] = number;
    }
}

static unsigned
marker_before(const struct spiller *spiller, uint32_t phi)
{
    return spiller->code->insns.items[spiller->liveness->lives[phi].defined].isa.op;
}

static void
study_phis(struct spiller *spiller)
{
    for_each_item (insn, &spiller->code->insns) {
        if (insn->isa.op != OP_PHI_SOURCE)
            continue;
        uint32_t phi = insn->isa.result.value;
        uint32_t source = names_register(&insn->isa.sources[0]) ? insn->isa.sources[0].value : 0;
        struct phi_facts *facts = &spiller->phis[phi];
        facts->only_source = !facts->has_sources || facts->only_source == source ? source : 0;
        facts->has_sources = true;
        if (marker_before(spiller, phi) == OP_LOOP)
            spiller->phis[source].feeds_loop_top = true;
    }
}

/* What leaves a loop as a spilled phi stood at its top can stay in that phi's slot. */
static bool
stays_in_slot(const struct spiller *spiller, uint32_t number)
{
    uint32_t source = spiller->phis[number].only_source;
    return source && spiller->slots[source] && marker_before(spiller, number) == OP_ENDLOOP &&
           marker_before(spiller, source) == OP_LOOP && !spiller->phis[number].feeds_loop_top;
}

static void
choose_victims(struct spiller *spiller, unsigned limit)
{
    const struct machine_code *code = spiller->code;
    uint32_t *ending = ARENA_ARRAY(code->arena, uint32_t, code->insns.count + 1);
    uint32_t live = 0;

    for (uint32_t position = 0; position < code->insns.count; position++) {
        live -= ending[position];
        for (uint32_t number = spiller->by_start[position]; number;
             number = spiller->next_start[number]) {
            const struct virtual_register *reg = &code->registers.items[number];
            if (stays_in_slot(spiller, number)) {
                spiller->slots[number] = spiller->phis[number].shares_slot = true;
                continue;
            }
            live++;
            ending[spiller->ends[number]]++;
            if (!reg->is_temporary && !reg->is_in_quad)
                heap_push(spiller, (struct candidate){spiller->ends[number], number});
        }
        while (live > limit && spiller->heap_size && spiller->heap[0].end > position) {
            struct candidate victim = heap_pop(spiller);
            spiller->slots[victim.number] = 1;
            ending[victim.end]--;
            live--;
        }
    }
}

static uint32_t
new_slot(struct spiller *spiller)
{
    if (spiller->spilled->local_bytes + 4 > LIMIT_LOCAL_BYTES)
        report_fatal(spiller->code->compilation, NO_LOCATION,
                     "live values need more than the limit of %d bytes of local memory",
                     LIMIT_LOCAL_BYTES);
    return spiller->spilled->local_bytes += 4;
}

/* A phi's copies lie outside its range, so its slots are its own. Others are used again. */
static void
assign_slots(struct spiller *spiller)
{
    const struct machine_code *code = spiller->code;
    uint32_t *freed_at = ARENA_ARRAY(code->arena, uint32_t, code->insns.count + 1);
    uint32_t *next_freed = ARENA_JUNK_ARRAY(code->arena, uint32_t, code->registers.count);
    VECTOR(uint32_t) spare = {0};

    for (uint32_t position = 0; position < code->insns.count; position++) {
        unsigned op = code->insns.items[position].isa.op;
        for (uint32_t number = spiller->by_start[position]; number;
             number = spiller->next_start[number]) {
            if (!spiller->slots[number])
                continue;
            const struct phi_facts *facts = &spiller->phis[number];
            if (facts->shares_slot) {
                spiller->slots[number] = spiller->arrivals[number] =
                    spiller->slots[facts->only_source];
                continue;
            }
            bool is_phi = op == OP_LOOP || op == OP_ENDLOOP || op == OP_ENDIF;
            spiller->slots[number] =
                spare.count && !is_phi ? spare.items[--spare.count] : new_slot(spiller);
            /* A loop's copies may still have to read the present value. */
            spiller->arrivals[number] =
                op == OP_LOOP && facts->feeds_loop_top ? new_slot(spiller) : spiller->slots[number];
            next_freed[number] = freed_at[spiller->ends[number]];
            if (!is_phi)
                freed_at[spiller->ends[number]] = number;
        }
        for (uint32_t number = freed_at[position]; number; number = next_freed[number])
            VECTOR_PUSH(code->arena, &spare, spiller->slots[number]);
    }
}

/* ---- Rewriting ---- */

static struct isa_operand
slot_operand(uint32_t slot)
{
    return (struct isa_operand){.file = ISA_FILE_LOCAL, .value = slot - 4};
}

static uint32_t
slot_of(const struct spiller *spiller, const struct isa_operand *operand)
{
    return names_register(operand) ? spiller->slots[register_of(operand)] : 0;
}

static void
append_move(struct spiller *spiller, struct isa_operand result, struct isa_operand source)
{
    VECTOR_PUSH(spiller->code->arena, &spiller->spilled->insns,
                (struct machine_insn){move_between(result, source), .line = spiller->line});
}

static struct isa_operand
load_temporary(struct spiller *spiller, struct isa_operand source)
{
    struct isa_operand temporary =
        register_operand(new_register(spiller->spilled, (struct virtual_register){0}));
    append_move(spiller, temporary, source);
    return temporary;
}

static void
reload(struct spiller *spiller, struct isa_operand *operand)
{
    uint32_t slot = slot_of(spiller, operand);
    if (slot)
        rename_register(operand, load_temporary(spiller, slot_operand(slot)).value);
}

static void
rewrite_plain(struct spiller *spiller, struct machine_insn insn)
{
    for (unsigned i = 0; i < 3; i++)
        reload(spiller, &insn.isa.sources[i]);
    reload(spiller, &insn.otherwise);
    VECTOR_PUSH(spiller->code->arena, &spiller->spilled->insns, insn);

    if (insn.isa.result.file != ISA_FILE_REGISTER)
        return;
    unsigned count =
        machine_has_trait(&insn, TRAIT_TEXTURE) ? __builtin_popcount(insn.isa.texture.mask) : 1;
    for (uint32_t number = insn.isa.result.value; count--; number++)
        if (spiller->slots[number])
            append_move(spiller, slot_operand(spiller->slots[number]), register_operand(number));
}

/* Stores to spilled phis go first. The copies that are left may read l[] themselves. */
static void
rewrite_copies(struct spiller *spiller, const struct machine_insn *first, uint32_t count)
{
    for (unsigned stores = 2; stores--;) {
        for (uint32_t i = 0; i < count; i++) {
            struct machine_insn copy = first[i];
            struct isa_operand *source = &copy.isa.sources[0];
            bool is_store = copy.isa.op == OP_PHI_SOURCE && slot_of(spiller, &copy.isa.result);
            if (is_store != stores ||
                (is_store && spiller->phis[copy.isa.result.value].shares_slot))
                continue;
            if (slot_of(spiller, source))
                *source = slot_operand(slot_of(spiller, source));

            if (!is_store) {
                VECTOR_PUSH(spiller->code->arena, &spiller->spilled->insns, copy);
                continue;
            }
            if (!names_register(source) || source->value == ZERO_REGISTER)
                *source = load_temporary(spiller, *source);
            append_move(spiller, slot_operand(spiller->arrivals[copy.isa.result.value]), *source);
        }
    }
}

static void
rewrite_phis(struct spiller *spiller, const struct machine_insn *first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!slot_of(spiller, &first[i].isa.result))
            VECTOR_PUSH(spiller->code->arena, &spiller->spilled->insns, first[i]);

    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = first[i].isa.result.value;
        if (spiller->arrivals[number] != spiller->slots[number])
            append_move(spiller, slot_operand(spiller->slots[number]),
                        load_temporary(spiller, slot_operand(spiller->arrivals[number])));
    }
}

static void
rewrite(struct spiller *spiller)
{
    const struct machine_insn *end = spiller->code->insns.items + spiller->code->insns.count;
    for (const struct machine_insn *insn = spiller->code->insns.items, *next; insn < end;
         insn = next) {
        spiller->line = insn->line;
        next = insn + 1;
        bool is_copy = machine_has_trait(insn, TRAIT_COPY);
        if (!is_copy && insn->isa.op != OP_PHI) {
            rewrite_plain(spiller, *insn);
            continue;
        }
        while (next < end && next->isa.op == insn->isa.op)
            next++;
        (is_copy ? rewrite_copies : rewrite_phis)(spiller, insn, next - insn);
    }
}

void
spill_registers(const struct machine_code *code, const struct liveness *liveness, unsigned limit,
                struct machine_code *spilled)
{
    struct arena *arena = code->arena;
    uint32_t count = code->registers.count;
    *spilled = *code;
    spilled->insns = (__typeof__(code->insns)){0};
    spilled->registers.capacity = count;
    spilled->registers.items =
        arena_copy(arena, code->registers.items, count * sizeof *code->registers.items);

    struct spiller spiller = {
        .code = code,
        .liveness = liveness,
        .spilled = spilled,
        .ends = ARENA_ARRAY(arena, uint32_t, count),
        .by_start = ARENA_ARRAY(arena, uint32_t, code->insns.count),
        .next_start = ARENA_ARRAY(arena, uint32_t, count),
        .slots = ARENA_ARRAY(arena, uint32_t, count),
        .arrivals = ARENA_ARRAY(arena, uint32_t, count),
        .phis = ARENA_ARRAY(arena, struct phi_facts, count),
        .heap = ARENA_JUNK_ARRAY(arena, struct candidate, count),
    };
    list_by_start(&spiller);
    study_phis(&spiller);
    choose_victims(&spiller, limit);
    assign_slots(&spiller);
    rewrite(&spiller);
}
