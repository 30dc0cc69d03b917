/* What lanes take from the other lanes of their quad. */
#include "tests/sim/floats.h"
#include "tests/sim/machine.h"

void
sim_check_derivative(struct machine *machine, unsigned number)
{
    for (unsigned quad = 0; quad < machine->width; quad += 4) {
        uint32_t members = 15U << quad;
        if (!(machine->lanes & members))
            continue;
        if ((machine->active & members) == members)
            read_register(machine, number, members);
        else if (!tolerates(machine, SIM_TOLERATE_PARTED_QUADS))
            HAZARD(machine, RULE_DERIVATIVE, "a derivative in a quad that has parted");
        if (machine->live_only[number] & machine->active & members)
            HAZARD(machine, RULE_DERIVATIVE, "a derivative of a live texture's result");
    }
}

static unsigned
other_lane(unsigned lane, unsigned quad_lane)
{
    if (quad_lane == ISA_LANE_DX)
        return lane ^ 1;
    return quad_lane == ISA_LANE_DY ? lane ^ 2 : (lane & ~3U) | quad_lane;
}

static uint32_t
combine(enum isa_quad_operation operation, uint32_t other, uint32_t own)
{
    switch (operation) {
    case ISA_QUAD_ADD:
        return float_add(other, own);
    case ISA_QUAD_SUBR:
        return float_add(other ^ FLOAT_SIGN, own);
    case ISA_QUAD_SUB:
        return float_add(other, own ^ FLOAT_SIGN);
    default:
        return float_add(own, 0);
    }
}

void
sim_run_quadop(struct machine *machine, uint32_t *results)
{
    const struct isa_insn *insn = &machine->step->insn;
    if (insn->quad_lane >= ISA_LANE_DX)
        sim_check_derivative(machine, insn->sources[0].value);

    const uint32_t *others = read_register(machine, insn->sources[0].value, 0);
    const uint32_t *own = read_register(machine, insn->sources[1].value, machine->lanes);
    for (unsigned lane = 0; lane < machine->width; lane++)
        results[lane] = combine(insn->quad_operations >> (6 - lane % 4 * 2) & 3,
                                others[other_lane(lane, insn->quad_lane)], own[lane]);
}
