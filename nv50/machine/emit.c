/* From coloured machine code to real instructions: markers become branches and stack entries, runs
 * of copies become moves, and a result with two sources becomes one or two instructions. */
#include "nv50/machine/machine.h"

#define NO_INSN UINT32_MAX

/* An open `if` or loop. Branches that wait for a target are chained through their `target`s. */
struct frame {
    unsigned mode;    /* enum flow_mode */
    uint32_t to_else; /* in a loop, to the end of the turn */
    uint32_t to_end;
    uint32_t top;
    uint32_t outer_depth;
    uint32_t outer_loop;
};

struct emitter {
    struct machine_code *code;
    const struct machine_insn *next; /* to be emitted */
    const struct machine_insn *end;
    VECTOR(struct machine_insn) insns;
    VECTOR(struct frame) frames;
    uint32_t loop; /* the innermost, in `frames` */
    uint32_t line;
    uint32_t depth;
    bool is_target; /* of the instruction to come */
    bool is_reachable;
    bool is_in_quad;
};

static struct isa_insn *
append(struct emitter *emitter, const struct isa_insn *isa)
{
    struct machine_insn *insn = VECTOR_APPEND(emitter->code->arena, &emitter->insns);
    *insn =
        (struct machine_insn){.isa = *isa, .line = emitter->line, .is_target = emitter->is_target};
    emitter->is_target = false;
    emitter->is_reachable = true;
    return &insn->isa;
}

static struct isa_operand
colored(const struct emitter *emitter, struct isa_operand operand)
{
    if (names_register(&operand))
        rename_register(&operand, emitter->code->registers.items[register_of(&operand)].color);
    return operand;
}

static bool
is_same_register(struct isa_operand a, struct isa_operand b)
{
    return a.file == ISA_FILE_REGISTER && b.file == ISA_FILE_REGISTER && a.value == b.value;
}

static void
copy_condition(struct isa_insn *to, const struct isa_insn *from, bool inverts)
{
    if (!(from->options & ISA_CONDITIONAL))
        return;
    to->options |= ISA_CONDITIONAL;
    to->condition = from->condition ^ (inverts ? ISA_ALWAYS : 0);
    to->flags_in = from->flags_in;
}

/* ---- Values ---- */

/* If the result's register does not hold the other value already, the operation runs everywhere and
 * the other value is moved in after it. */
static void
emit_two_valued(struct emitter *emitter, struct isa_insn isa, struct isa_operand otherwise)
{
    if (is_same_register(isa.result, otherwise)) {
        append(emitter, &isa);
        return;
    }

    struct isa_insn repair = move_between(isa.result, otherwise);
    copy_condition(&repair, &isa, true);
    if (!(isa.options & ISA_CONDITIONAL)) {
        repair.skipped_lanes = isa.skipped_lanes ^ 0xf;
        isa.skipped_lanes = 0;
    }
    isa.options &= ~ISA_CONDITIONAL;
    isa.condition = isa.flags_in = 0;
    if (isa.op != ISA_MOV || !is_same_register(isa.result, isa.sources[0]))
        append(emitter, &isa);
    append(emitter, &repair);
}

/* The immediate form can add only to its own result. */
static void
emit_product_then_sum(struct emitter *emitter, const struct isa_insn *fused)
{
    append(emitter, &(struct isa_insn){ISA_FMUL, .result = fused->result,
                                       .sources = {fused->sources[0], fused->sources[1]}});
    append(emitter, &(struct isa_insn){ISA_FADD, .options = fused->options, .result = fused->result,
                                       .sources = {fused->result, fused->sources[2]}});
}

static void
emit_plain(struct emitter *emitter, const struct machine_insn *insn)
{
    struct isa_insn isa = insn->isa;
    isa.result = colored(emitter, isa.result);
    for (unsigned i = 0; i < 3; i++)
        isa.sources[i] = colored(emitter, isa.sources[i]);

    if (insn->otherwise.file) {
        emit_two_valued(emitter, isa, colored(emitter, insn->otherwise));
    } else if (isa.op == ISA_FMAD && is_immediate_form(&isa) &&
               !is_same_register(isa.result, isa.sources[2])) {
        emit_product_then_sum(emitter, &isa);
    } else if (isa.op != ISA_MOV || !is_same_register(isa.result, isa.sources[0])) {
        append(emitter, &isa);
        emitter->insns.items[emitter->insns.count - 1].is_alpha_test = insn->is_alpha_test;
    }
}

/* ---- Copies ---- */

static struct isa_insn
move_for(const struct emitter *emitter, const struct machine_insn *copy)
{
    struct isa_operand result = copy->isa.op == OP_RESULT ? register_operand(copy->isa.target)
                                                          : colored(emitter, copy->isa.result);
    return move_between(result, colored(emitter, copy->isa.sources[0]));
}

/* Gives the first instruction from `insn` on that is not a phi or a copy onto itself. */
static const struct machine_insn *
skip_idle(const struct emitter *emitter, const struct machine_insn *insn)
{
    for (; insn < emitter->end; insn++) {
        if (insn->isa.op == OP_PHI)
            continue;
        if (!machine_has_trait(insn, TRAIT_COPY))
            break;
        struct isa_insn move = move_for(emitter, insn);
        if (!is_same_register(move.result, move.sources[0]))
            break;
    }
    return insn;
}

static void
swap_registers(struct emitter *emitter, unsigned a, unsigned b)
{
    for (unsigned step = 0; step < 3; step++)
        append(emitter, &(struct isa_insn){ISA_XOR, .result = register_operand(step == 1 ? b : a),
                                           .sources = {register_operand(a), register_operand(b)}});
}

static void
move_register(struct emitter *emitter, unsigned target, unsigned source)
{
    struct isa_insn move = move_between(register_operand(target), register_operand(source));
    append(emitter, &move);
}

/* With a spare register, a cycle takes one move more than its length; with none, three
 * instructions for each swap. */
static void
rotate_registers(struct emitter *emitter, uint8_t *sources, unsigned first, register_set spare)
{
    if (spare)
        move_register(emitter, lowest_of(spare), first);
    for (unsigned target = first; sources[target];) {
        unsigned source = sources[target] - 1;
        sources[target] = 0;
        if (spare)
            move_register(emitter, target, source == first ? lowest_of(spare) : source);
        else if (source != first)
            swap_registers(emitter, target, source);
        target = source;
    }
}

/* `sources` gives, by register, 1 plus the register that it is to take, or 0. */
static void
permute_registers(struct emitter *emitter, uint8_t *sources, const uint8_t *targets, unsigned count,
                  register_set spare)
{
    uint8_t readers[LIMIT_REGISTERS] = {0};
    for (unsigned i = 0; i < count; i++)
        readers[sources[targets[i]] - 1]++;

    for (unsigned i = 0; i < count; i++) {
        for (unsigned target = targets[i]; sources[target] && !readers[target];) {
            unsigned source = sources[target] - 1;
            move_register(emitter, target, source);
            sources[target] = 0;
            readers[source]--;
            target = source;
        }
    }
    for (unsigned i = 0; i < count; i++)
        if (sources[targets[i]])
            rotate_registers(emitter, sources, targets[i], spare);
}

static void
emit_copies(struct emitter *emitter)
{
    const struct machine_code *code = emitter->code;
    const struct machine_insn *first = emitter->next;
    register_set spare =
        first_registers(code->register_count) & ~code->occupied[first - code->insns.items];
    uint8_t sources[LIMIT_REGISTERS] = {0};
    uint8_t targets[LIMIT_REGISTERS];
    unsigned count = 0;

    for (; machine_has_trait(emitter->next, TRAIT_COPY); emitter->next++) {
        struct isa_insn move = move_for(emitter, emitter->next);
        bool is_from_register = move.sources[0].file == ISA_FILE_REGISTER;
        register_set target = (register_set)1 << move.result.value;
        spare = is_from_register ? spare & ~target : spare | target; /* loads come last */
        if (is_from_register && move.sources[0].value != move.result.value) {
            sources[move.result.value] = move.sources[0].value + 1;
            targets[count++] = move.result.value;
        }
    }
    if (count)
        permute_registers(emitter, sources, targets, count, emitter->is_in_quad ? 0 : spare);

    for (const struct machine_insn *copy = first; copy < emitter->next; copy++) {
        if (copy->isa.sources[0].file != ISA_FILE_REGISTER) {
            struct isa_insn load = move_for(emitter, copy);
            append(emitter, &load);
        }
    }
}

/* ---- Control flow ---- */

static void
push_stack(struct emitter *emitter, unsigned entries)
{
    emitter->depth += entries;
    emitter->code->stack_depth = MAX(emitter->code->stack_depth, emitter->depth);
}

static struct isa_insn *
append_branch(struct emitter *emitter, enum isa_op op, uint32_t *chain)
{
    struct isa_insn *branch = append(emitter, &(struct isa_insn){.op = op, .target = *chain});
    *chain = emitter->insns.count - 1;
    return branch;
}

static void
aim_here(struct emitter *emitter, uint32_t chain)
{
    while (chain != NO_INSN) {
        struct isa_insn *branch = &emitter->insns.items[chain].isa;
        chain = branch->target;
        branch->target = emitter->insns.count;
        emitter->is_target = emitter->is_reachable = true;
    }
}

static void
append_join(struct emitter *emitter)
{
    append(emitter, &(struct isa_insn){.op = ISA_NOP, .options = ISA_JOIN});
}

/* Lanes whose level equals that of lane 0, 1 or 2 branch to the lookup in turn; lane 3's falls in.
 */
static void
emit_divergent_level(struct emitter *emitter, struct isa_insn lookup)
{
    uint32_t to_join = NO_INSN;
    uint32_t to_lookup = NO_INSN;
    unsigned flags = lookup.flags_out;
    lookup.op = ISA_TEXLOD;
    lookup.flags_out = 0;
    lookup.result = colored(emitter, lookup.result);
    struct isa_operand level =
        register_operand(lookup.result.value + lookup.texture.argument_count - 1);

    append_branch(emitter, ISA_JOINAT, &to_join);
    for (unsigned lane = 0; lane < 3; lane++) {
        append(emitter,
               &(struct isa_insn){ISA_QUADOP, .options = ISA_WRITES_FLAGS, .flags_out = flags,
                                  .quad_lane = lane, .sources = {level, level},
                                  .quad_operations = ISA_QUAD_OPERATIONS(SUBR, SUBR, SUBR, SUBR)});
        copy_condition(append_branch(emitter, ISA_BRA, &to_lookup),
                       &(struct isa_insn){
                           .options = ISA_CONDITIONAL, .condition = ISA_IF_E, .flags_in = flags},
                       false);
    }
    aim_here(emitter, to_lookup);
    append(emitter, &lookup);
    aim_here(emitter, to_join);
    append_join(emitter);
    push_stack(emitter, 4);
    emitter->depth -= 4;
}

static void
emit_exit(struct emitter *emitter)
{
    struct isa_insn *last = emitter->insns.count && !emitter->is_target
                                ? &emitter->insns.items[emitter->insns.count - 1].isa
                                : NULL;
    if (last && !(last->options & (ISA_JOIN | ISA_EXIT)) && !is_immediate_form(last) &&
        isa_abilities(last->op, ISA_LONG)->options & ISA_EXIT)
        last->options |= ISA_EXIT;
    else
        append(emitter, &(struct isa_insn){.op = ISA_NOP, .options = ISA_EXIT});
    emitter->is_reachable = false;
}

static struct isa_insn *
emit_jump(struct emitter *emitter, unsigned op)
{
    if (op == OP_BREAK)
        return append(emitter, &(struct isa_insn){.op = ISA_BREAK});
    return append_branch(emitter, ISA_BRA, &emitter->frames.items[emitter->loop].to_else);
}

/* Gives the first instruction that is not a copy which a condition can be put on. */
static const struct machine_insn *
skip_long_copies(const struct machine_insn *insn)
{
    while (insn->isa.op == OP_PHI_SOURCE && insn->isa.sources[0].file != ISA_FILE_IMMEDIATE)
        insn++;
    return insn;
}

/* `if (c) break;` and the like need no branch: the jump and its copies are conditional. */
static bool
emit_conditional_jump(struct emitter *emitter, const struct isa_insn *marker)
{
    const struct machine_insn *insn = skip_idle(emitter, emitter->next);
    bool inverts = insn->isa.op == OP_ELSE;
    const struct machine_insn *copies = inverts ? insn + 1 : emitter->next;
    const struct machine_insn *jump = skip_long_copies(copies);
    if (jump->isa.op != OP_BREAK && jump->isa.op != OP_CONTINUE)
        return false;
    const struct machine_insn *end = inverts ? jump + 1 : jump + 2;
    if (end->isa.op != OP_ENDIF)
        return false;

    uint32_t first = emitter->insns.count;
    emitter->next = copies;
    emit_copies(emitter);
    emit_jump(emitter, jump->isa.op);
    for (uint32_t i = first; i < emitter->insns.count; i++)
        copy_condition(&emitter->insns.items[i].isa, marker, inverts);
    push_stack(emitter, jump->isa.op == OP_CONTINUE);
    emitter->next = end + 1;
    return true;
}

static struct frame *
open_frame(struct emitter *emitter, unsigned mode)
{
    struct frame *frame = VECTOR_APPEND(emitter->code->arena, &emitter->frames);
    *frame = (struct frame){mode, NO_INSN, NO_INSN, .outer_depth = emitter->depth,
                            .outer_loop = emitter->loop};
    return frame;
}

static void
emit_if(struct emitter *emitter, const struct isa_insn *marker)
{
    if (emit_conditional_jump(emitter, marker))
        return;

    struct frame *frame = open_frame(emitter, marker->mode);
    if (marker->mode & FLOW_REJOINS)
        append_branch(emitter, ISA_JOINAT, &frame->to_end);
    push_stack(emitter, !!(marker->mode & FLOW_REJOINS) + !!(marker->mode & FLOW_DIVERGES));

    const struct machine_insn *first = skip_idle(emitter, emitter->next);
    bool skips_then = first->isa.op == OP_ELSE;
    copy_condition(append_branch(emitter, ISA_BRA, skips_then ? &frame->to_end : &frame->to_else),
                   marker, !skips_then);
    if (skips_then)
        emitter->next = first + 1;
}

/* Whether nothing is left to do from here but to exit. */
static bool
only_exit_follows(const struct emitter *emitter, const struct machine_insn *insn)
{
    for (insn = skip_idle(emitter, insn); insn < emitter->end && insn->isa.op == OP_ENDIF;)
        insn = skip_idle(emitter, insn + 1);
    return insn < emitter->end && insn->isa.op == OP_EXIT;
}

static void
emit_else(struct emitter *emitter)
{
    struct frame *frame = &emitter->frames.items[emitter->frames.count - 1];
    if (emitter->is_reachable && skip_idle(emitter, emitter->next)->isa.op != OP_ENDIF) {
        append_branch(emitter, ISA_BRA, &frame->to_end);
        emitter->is_reachable = false;
    }
    aim_here(emitter, frame->to_else);
}

static void
emit_endif(struct emitter *emitter)
{
    struct frame frame = emitter->frames.items[--emitter->frames.count];
    aim_here(emitter, frame.to_end);
    if (frame.mode & FLOW_REJOINS && !only_exit_follows(emitter, emitter->next))
        append_join(emitter);

    /* Lanes that parted for good leave their entry until the loop's turn, or the program, ends. */
    if (frame.mode & FLOW_REJOINS)
        emitter->depth = frame.outer_depth;
}

static void
emit_loop(struct emitter *emitter, const struct isa_insn *marker)
{
    struct frame *frame = open_frame(emitter, marker->mode);
    emitter->loop = emitter->frames.count - 1;
    if (marker->mode & FLOW_BREAKS)
        append_branch(emitter, ISA_BREAKADDR, &frame->to_end);
    frame->top = emitter->insns.count;
    emitter->is_target = true;
    if (marker->mode & FLOW_REJOINS)
        append_branch(emitter, ISA_JOINAT, &frame->to_else);
    push_stack(emitter, !!(marker->mode & FLOW_BREAKS) + !!(marker->mode & FLOW_REJOINS));
}

static void
emit_endloop(struct emitter *emitter)
{
    struct frame frame = emitter->frames.items[--emitter->frames.count];
    if (frame.mode & FLOW_REJOINS) {
        aim_here(emitter, frame.to_else);
        append_join(emitter);
    }
    if (emitter->is_reachable)
        append(emitter, &(struct isa_insn){.op = ISA_BRA, .target = frame.top});
    emitter->is_reachable = false;
    aim_here(emitter, frame.to_end);
    emitter->depth = frame.outer_depth;
    emitter->loop = frame.outer_loop;
}

static void
emit_next(struct emitter *emitter)
{
    emitter->line = emitter->next->line;
    if (machine_has_trait(emitter->next, TRAIT_COPY))
        emit_copies(emitter);

    const struct machine_insn *insn = emitter->next++;
    switch (insn->isa.op) {
    case OP_PHI:
        break;
    case OP_TEXLOD_DIVERGENT:
        emit_divergent_level(emitter, insn->isa);
        break;
    case OP_IF:
        emit_if(emitter, &insn->isa);
        break;
    case OP_ELSE:
        emit_else(emitter);
        break;
    case OP_ENDIF:
        emit_endif(emitter);
        break;
    case OP_LOOP:
        emit_loop(emitter, &insn->isa);
        break;
    case OP_ENDLOOP:
        emit_endloop(emitter);
        break;
    case OP_BREAK:
    case OP_CONTINUE:
        emit_jump(emitter, insn->isa.op);
        emitter->is_reachable = false;
        break;
    case OP_EXIT:
        emit_exit(emitter);
        break;
    case ISA_QUADON:
    case ISA_QUADPOP:
        emitter->is_in_quad = insn->isa.op == ISA_QUADON;
        push_stack(emitter, emitter->is_in_quad);
        emitter->depth -= !emitter->is_in_quad;
        append(emitter, &insn->isa);
        break;
    default:
        emit_plain(emitter, insn);
    }
}

void
nv50_emit(struct machine_code *code)
{
    struct emitter emitter = {
        .code = code,
        .next = code->insns.items,
        .end = code->insns.items + code->insns.count,
        .is_reachable = true,
    };
    VECTOR_RESERVE(code->arena, &emitter.insns, code->insns.count + 1);
    while (emitter.next < emitter.end)
        emit_next(&emitter);
    if (emitter.is_reachable) /* a target that no lane comes to must still lie within the code */
        emit_exit(&emitter);

    code->insns.items = emitter.insns.items;
    code->insns.count = emitter.insns.count;
    code->insns.capacity = emitter.insns.capacity;
}
