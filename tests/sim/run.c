/* The warp's one program counter, its lane mask and its stack. */
#include "tests/sim/machine.h"

struct entry {
    enum isa_op pusher;
    uint32_t lanes;
    uint32_t waiting; /* those that left by break or ret, and wake when this is popped */
    const struct step *resume;
};

struct control {
    struct machine machine;
    const struct step *next;
    uint32_t stopped; /* lanes that have exited, or that wait for an entry */
    unsigned depth;
    struct entry stack[SIM_STACK_ENTRIES];
};

static bool
condition_holds(unsigned condition, uint32_t flags)
{
    bool zero = flags & FLAG_ZERO, sign = flags & FLAG_SIGN;
    bool carry = flags & FLAG_CARRY, overflow = flags & FLAG_OVERFLOW;
    bool inverted = condition & 8;
    switch (inverted ? condition ^ ISA_ALWAYS : condition) {
    case ISA_IF_L:
        return inverted ^ (sign && !zero) ^ overflow;
    case ISA_IF_E:
        return inverted ^ (zero && !sign);
    case ISA_IF_LE:
        return inverted ^ sign ^ (zero || overflow);
    case ISA_IF_G:
        return inverted ^ (!zero && sign == overflow);
    case ISA_IF_LG:
        return inverted ^ !zero;
    case ISA_IF_GE:
        return inverted ^ (sign == overflow);
    case ISA_IF_LGE:
        return inverted ^ !(zero && sign);
    case ISA_IF_OVERFLOW:
        return inverted ^ overflow;
    case ISA_IF_CARRY:
        return inverted ^ carry;
    case ISA_IF_ABOVE:
        return inverted ^ (carry && !zero);
    case ISA_IF_SIGN:
        return inverted ^ sign;
    default:
        return inverted;
    }
}

static uint32_t
lanes_meeting_condition(struct machine *machine)
{
    unsigned condition = machine->step->insn.condition;
    if (condition == ISA_NEVER)
        return 0;

    const uint32_t *flags = sim_read_flags(machine, machine->active);
    uint32_t lanes = 0;
    for_each_bit (lane, machine->active)
        lanes |= (uint32_t)condition_holds(condition, flags[lane]) << lane;
    return lanes;
}

static void
push(struct control *control, uint32_t lanes, const struct step *resume)
{
    struct machine *machine = &control->machine;
    unsigned given = machine->program->code.stack_entries;
    if (control->depth == SIM_STACK_ENTRIES || (given && control->depth == given))
        HAZARD(machine, RULE_STACK, "the stack is deeper than its %u entries", control->depth);
    control->stack[control->depth++] = (struct entry){machine->step->insn.op, lanes, 0, resume};
    machine->warp->stack_depth = MAX(machine->warp->stack_depth, control->depth);
}

static void
pop(struct control *control)
{
    const struct entry *entry = &control->stack[--control->depth];
    control->stopped &= ~entry->waiting;
    control->machine.active = entry->lanes & ~control->stopped;
    control->next = entry->resume;
}

static void
stop_lanes(struct control *control, uint32_t lanes)
{
    control->stopped |= lanes;
    control->machine.active &= ~lanes;
}

static void
branch(struct control *control)
{
    struct machine *machine = &control->machine;
    uint32_t taken = machine->lanes, others = machine->active & ~taken;
    if (!others) {
        control->next = machine->step->target;
    } else if (machine->environment->quirks & SIM_TAKEN_SIDE_FIRST) {
        push(control, others, control->next);
        machine->active = taken;
        control->next = machine->step->target;
    } else {
        push(control, taken, machine->step->target);
        machine->active = others;
    }
}

/* The validator has seen that the entry is there. */
static void
wait_for(struct control *control, enum isa_op pusher)
{
    struct entry *entry = &control->stack[control->depth - 1];
    while (entry->pusher != pusher)
        entry--;
    entry->waiting |= control->machine.lanes;
    stop_lanes(control, control->machine.lanes);
}

static void
join(struct control *control)
{
    struct machine *machine = &control->machine;
    const struct entry *entry = &control->stack[control->depth - 1];
    while (entry->pusher == ISA_BRA)
        entry--;
    if (entry->pusher != ISA_JOINAT || entry->resume != machine->step + 1)
        HAZARD(machine, RULE_NESTING, "an earlier round of the loop left its joinat behind");
    machine->active = 0;
}

static uint32_t
whole_quads(uint32_t lanes)
{
    lanes |= lanes >> 1;
    lanes |= lanes >> 2;
    return (lanes & 0x11111111) * 15;
}

static void
run_control(struct control *control)
{
    struct machine *machine = &control->machine;
    const struct step *step = machine->step;
    switch (step->insn.op) {
    case ISA_DISCARD:
        machine->warp->discarded |= machine->lanes;
        if (!(machine->environment->quirks & SIM_DISCARDED_RUN_ON))
            stop_lanes(control, machine->lanes);
        break;
    case ISA_BRA:
        branch(control);
        break;
    case ISA_BREAK:
        wait_for(control, ISA_BREAKADDR);
        break;
    case ISA_RET:
        wait_for(control, ISA_CALL);
        break;
    case ISA_CALL:
        push(control, machine->active, step + 1);
        control->next = step->target;
        break;
    case ISA_BREAKADDR:
        push(control, machine->active, step->target);
        break;
    case ISA_JOINAT:
        push(control, machine->active, step->target + 1);
        break;
    case ISA_QUADON:
        push(control, machine->active, NULL);
        machine->active = whole_quads(machine->active);
        machine->under_quadon = true;
        break;
    default:
        machine->active = control->stack[--control->depth].lanes;
        machine->under_quadon = false;
    }
}

static void
emit(struct machine *machine)
{
    const struct sim_environment *environment = machine->environment;
    uint32_t *written = machine->warp->outputs_written;
    for (unsigned word = 0; word < SIM_WORDS; word++)
        if ((machine->emitted[word] & ~written[word] & machine->lanes) &&
            !tolerates(machine, SIM_TOLERATE_STALE_OUTPUTS))
            HAZARD(machine, RULE_UNWRITTEN, "the last emit cleared o[0x%x]", 4 * word);

    for_each_bit (lane, environment->emit ? machine->lanes : 0)
        environment->emit(environment->context, machine->warp, lane);

    for (unsigned word = 0; word < SIM_WORDS; word++) {
        for_each_bit (lane, written[word] & machine->lanes)
            machine->warp->outputs[word][lane] = junk(word, lane);
        machine->emitted[word] |= written[word] & machine->lanes;
        written[word] &= ~machine->lanes;
    }
}

static void
run_step(struct control *control)
{
    struct machine *machine = &control->machine;
    const struct sim_environment *environment = machine->environment;
    machine->sources_live_only = 0;
    switch (machine->step->insn.op) {
    case ISA_NOP:
        break;
    case ISA_LOAD_LOCAL:
        sim_load_local(machine);
        break;
    case ISA_STORE_LOCAL:
        sim_store_local(machine);
        break;
    case ISA_TEXAUTO ... ISA_TEXQUERYLOD:
        sim_run_texture(machine);
        break;
    case ISA_EMIT:
        emit(machine);
        break;
    case ISA_RESTART:
        for_each_bit (lane, environment->restart ? machine->lanes : 0)
            environment->restart(environment->context, lane);
        break;
    case ISA_DISCARD ... ISA_QUADPOP:
        run_control(control);
        break;
    default:
        sim_run_arithmetic(machine);
    }
}

static void
run_to_end(struct control *control)
{
    struct machine *machine = &control->machine;
    uint64_t limit = machine->environment->step_limit ?: SIM_DEFAULT_STEP_LIMIT;
    while (machine->active) {
        machine->step = control->next++;
        if (++machine->warp->steps > limit)
            HAZARD(machine, SIM_RULE_STEP_LIMIT, "the program does not end");

        unsigned options = machine->step->insn.options;
        machine->lanes =
            options & ISA_CONDITIONAL ? lanes_meeting_condition(machine) : machine->active;
        if (machine->lanes)
            run_step(control);

        if (options & ISA_EXIT)
            stop_lanes(control, machine->active);
        if (options & ISA_JOIN)
            join(control);
        while (!machine->active && control->depth)
            pop(control);
    }
}

static void
fill_with_junk(const struct machine *machine, sim_row *rows, unsigned count, uint32_t mask)
{
    for (unsigned row = 0; row < count; row++)
        for (unsigned quad = 0, width = machine->width; quad < width; quad += 4)
            for (unsigned lane = quad; lane < quad + 4; lane++)
                rows[row][lane] = junk(row, lane) & mask;
}

static void
reset_registers(struct machine *machine)
{
    struct sim_warp *warp = machine->warp;
    const struct sim_code *code = &machine->program->code;
    memset(warp->registers_written, 0, sizeof warp->registers_written);
    fill_with_junk(machine, warp->registers, code->register_count, UINT32_MAX);
    unsigned zero = zero_register(code);
    if (zero >= code->register_count) {
        memset(warp->registers[zero], 0, sizeof(sim_row));
        warp->registers_written[zero] = UINT32_MAX;
    }

    memset(machine->flags_written, 0, sizeof machine->flags_written);
    fill_with_junk(machine, machine->flags, FLAGS_REGISTERS, 15);
    memset(machine->addresses_written, 0, sizeof machine->addresses_written);
    fill_with_junk(machine, machine->addresses, ADDRESS_REGISTERS, 0xffff);
    memset(machine->addresses[0], 0, sizeof(sim_row));
    machine->addresses_written[0] = UINT32_MAX;
    memset(machine->live_only, 0, sizeof machine->live_only);
}

static void
reset(struct control *control)
{
    struct machine *machine = &control->machine;
    struct sim_warp *warp = machine->warp;
    struct sim_program *program = machine->program;
    control->next = program->steps;
    control->stopped = 0;
    control->depth = 0;
    machine->width = align_up(warp->lane_count, 4);
    machine->active = (UINT64_C(1) << warp->lane_count) - 1;
    machine->under_quadon = false;
    reset_registers(machine);

    warp->discarded = 0;
    warp->stack_depth = 0;
    warp->steps = 0;
    memset(warp->outputs_written, 0, sizeof warp->outputs_written);
    memset(machine->emitted, 0, sizeof machine->emitted);
    memset(program->local_written, 0, align_up(program->code.local_bytes, 4));
}

bool
sim_run(struct sim_program *program, const struct sim_environment *environment,
        struct sim_warp *warp, struct sim_fault *fault)
{
    struct control control; /* too large to clear for every quad */
    struct machine *machine = &control.machine;
    machine->referee.fault = fault;
    machine->program = program;
    machine->environment = environment;
    machine->warp = warp;
    fault->rule = 0;
    fault->message[0] = '\0';
    if (setjmp(machine->referee.unwind))
        return false;

    reset(&control);
    run_to_end(&control);
    return true;
}
