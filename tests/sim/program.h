/* A decoded program, as the validator and the interpreter see it. */
#ifndef TESTS_SIM_PROGRAM_H
#define TESTS_SIM_PROGRAM_H

#include "nv50/isa/isa.h"
#include "tests/sim/sim.h"

#include <setjmp.h>

/* Numbered as in docs/simulator.md. The bits cannot spell a breach of 7, 8, 9 or 12, so code that
 * tries is either something else or breaks rule 3. */
enum sim_rule {
    RULE_ALIGNMENT = 1,
    RULE_TARGET,
    RULE_ENCODING,
    RULE_ENDING,
    RULE_NESTING,
    RULE_CONDITION,
    RULE_MEMORY_OPERAND = 10,
    RULE_OFFSET,
    RULE_RESULT = 13,
    RULE_REGISTER_COUNT,
    RULE_ADDRESS_REGISTER,
    RULE_LOCAL,
    RULE_TEXTURE_ARGUMENTS,
    RULE_CUBE,
    RULE_CHIP,
    RULE_QUAD_LEVEL,
    RULE_UNWRITTEN,
    RULE_DERIVATIVE,
    RULE_STACK,
};

struct step {
    struct isa_insn insn;
    enum isa_form form;
    uint32_t address;
    const struct step *target;
};

struct sim_program {
    struct sim_code code; /* without its words */
    struct step *steps;
    size_t step_count;
    sim_row *local;
    uint32_t *local_written; /* lanes, for each word */
};

/* Where a broken rule is reported, and unwinds to. */
struct referee {
    struct sim_fault *fault;
    jmp_buf unwind;
};

/* `step` may be NULL. */
_Noreturn void sim_refuse(struct referee *referee, unsigned rule, const struct step *step,
                          const char *format, ...) PRINTF_LIKE(4, 5);

void sim_validate_step(struct referee *referee, const struct sim_code *code,
                       const struct step *step);
void sim_validate_flow(struct referee *referee, const struct sim_program *program,
                       struct arena scratch);

static inline bool
is_texture(const struct isa_insn *insn)
{
    return insn->op >= ISA_TEXAUTO && insn->op <= ISA_TEXQUERYLOD;
}

static inline bool
is_control(const struct isa_insn *insn)
{
    return insn->op >= ISA_DISCARD;
}

static inline unsigned
access_bytes(enum isa_access access)
{
    static const uint8_t bytes[] = {1, 1, 2, 2, 8, 16, 4};
    return bytes[access];
}

static inline unsigned
access_registers(enum isa_access access)
{
    return (access_bytes(access) + 3) / 4;
}

/* The register that reads as 0. With all 128 in use there is none. */
static inline unsigned
zero_register(const struct sim_code *code)
{
    return code->register_count <= 63 ? 63 : 127;
}

#endif
