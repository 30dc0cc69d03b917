/* A warp as it runs. */
#ifndef TESTS_SIM_MACHINE_H
#define TESTS_SIM_MACHINE_H

#include "tests/sim/program.h"

enum { FLAG_ZERO = 1, FLAG_SIGN = 2, FLAG_CARRY = 4, FLAG_OVERFLOW = 8 };
enum { FLAGS_REGISTERS = 4, ADDRESS_REGISTERS = 5 };

/* Between one word of a vertex and the next in p[]. Not 4, so that code has to ask for it. */
enum { VERTEX_STRIDE = 32 };

struct machine {
    struct referee referee;
    struct sim_program *program;
    const struct sim_environment *environment;
    struct sim_warp *warp;
    const struct step *step; /* the one that is running */

    unsigned width;  /* the lane count, in whole quads */
    uint32_t active; /* the lanes at this step */
    uint32_t lanes;  /* those of them that meet its condition */
    bool under_quadon;

    sim_row flags[FLAGS_REGISTERS];
    uint32_t flags_written[FLAGS_REGISTERS];
    sim_row addresses[ADDRESS_REGISTERS];
    uint32_t addresses_written[ADDRESS_REGISTERS];
    uint32_t emitted[SIM_WORDS]; /* lanes that have sent each o[] word */

    /* Lanes whose value stems from a `live` texture: in each register, and in this step. */
    uint32_t live_only[SIM_REGISTERS];
    uint32_t sources_live_only;
};

#define HAZARD(machine, rule, ...)                                                                 \
    sim_refuse(&(machine)->referee, rule, (machine)->step, __VA_ARGS__)

static inline bool
tolerates(const struct machine *machine, enum sim_tolerance tolerance)
{
    return machine->environment->tolerances & tolerance;
}

/* A value that no test expects, and that differs from lane to lane. */
static inline uint32_t
junk(unsigned place, unsigned lane)
{
    return 0x4bad0000 + 0x101 * place + 0x20 * lane + 5;
}

/* ---- operands.c ---- */

void sim_refuse_unwritten(struct machine *machine, char file, unsigned number);

/* `lanes` must have written it. */
static inline const uint32_t *
read_register(struct machine *machine, unsigned number, uint32_t lanes)
{
    if (UNLIKELY(lanes & ~machine->warp->registers_written[number]))
        sim_refuse_unwritten(machine, 'r', number);
    machine->sources_live_only |= machine->live_only[number];
    return machine->warp->registers[number];
}

const uint32_t *sim_read_flags(struct machine *machine, uint32_t lanes);
const uint32_t *sim_read_address(struct machine *machine);

/* Without its modifiers. The row is `spare` unless the operand already lies in one. */
const uint32_t *sim_read_operand(struct machine *machine, const struct isa_operand *operand,
                                 uint32_t *spare);

/* These write the running lanes. */
void sim_write_register(struct machine *machine, unsigned number, const uint32_t *values);
void sim_write_result(struct machine *machine, const uint32_t *values);
void sim_write_flags(struct machine *machine, const uint32_t *values);

void sim_load_local(struct machine *machine);
void sim_store_local(struct machine *machine);

/* ---- quads.c ---- */

/* Checks that a register may be differenced across each quad that has a running lane. */
void sim_check_derivative(struct machine *machine, unsigned number);
void sim_run_quadop(struct machine *machine, uint32_t *results);

/* ---- The other instructions ---- */

void sim_run_arithmetic(struct machine *machine); /* alu.c */
void sim_run_texture(struct machine *machine);    /* lookup.c */

#endif
