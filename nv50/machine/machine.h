/* Machine code on virtual registers: what instruction selection makes, the allocator colours and
 * the emitter turns into words. It keeps the SSA's markers, phis and copies. */
#ifndef NV50_MACHINE_MACHINE_H
#define NV50_MACHINE_MACHINE_H

#include "nv50/ir/ssa.h"

/* An operand in ISA_FILE_REGISTER names a virtual register; one in ISA_FILE_HALF, half of one. */
enum { ZERO_REGISTER = 0 };

/* Short and immediate forms reach 64 registers, of which the last is the zero. */
enum { NARROW_REGISTERS = 63, WIDE_REGISTERS = LIMIT_REGISTERS - 1 };

struct machine_insn {
    struct isa_insn isa; /* a marker's flow_mode is `mode`, and an OP_RESULT's register `target` */
    /* Where the condition fails, or in the skipped lanes, the result takes this. */
    struct isa_operand otherwise;
    uint32_t line;
    bool is_alpha_test;
    bool is_target; /* once emitted: control arrives here from elsewhere */
};

struct virtual_register {
    /* A texture's arguments and results are consecutive virtual registers, and stay so. */
    uint8_t group_size; /* 0 outside a group */
    uint8_t group_index;
    bool needs_halves; /* only the first 64 registers have halves */
    bool is_in_quad;   /* written under quadon, and so also in lanes that are elsewhere */
    bool is_temporary; /* too short-lived to spill */
    uint8_t color;
};

typedef unsigned __int128 register_set __attribute__((aligned(ARENA_ALIGNMENT)));

static inline register_set
first_registers(unsigned count)
{
    return ((register_set)1 << count) - 1;
}

static inline unsigned
lowest_of(register_set set)
{
    return (uint64_t)set ? __builtin_ctzll(set) : 64 + __builtin_ctzll(set >> 64);
}

struct machine_code {
    struct compilation *compilation;
    struct arena *arena;
    VECTOR(struct machine_insn) insns;
    VECTOR(struct virtual_register) registers;
    VECTOR(uint32_t) pool; /* literals, for c[] */
    unsigned pool_bank;
    bool is_wide;           /* needs no form that reaches only 64 registers */
    register_set *occupied; /* once coloured: after each instruction */
    uint32_t local_bytes;
    uint32_t register_count;
    uint32_t stack_depth;
};

static inline struct isa_operand
register_operand(uint32_t number)
{
    return (struct isa_operand){.file = ISA_FILE_REGISTER, .value = number};
}

static inline bool
names_register(const struct isa_operand *operand)
{
    return operand->file == ISA_FILE_REGISTER || operand->file == ISA_FILE_HALF;
}

static inline uint32_t
register_of(const struct isa_operand *operand)
{
    return operand->file == ISA_FILE_HALF ? operand->value / 2 : operand->value;
}

static inline void
rename_register(struct isa_operand *operand, uint32_t number)
{
    operand->value = operand->file == ISA_FILE_HALF ? 2 * number + operand->value % 2 : number;
}

static inline bool
machine_has_trait(const struct machine_insn *insn, unsigned traits)
{
    return op_traits[insn->isa.op] & traits;
}

static inline uint32_t
new_register(struct machine_code *code, struct virtual_register description)
{
    VECTOR_PUSH(code->arena, &code->registers, description);
    return code->registers.count - 1;
}

static inline bool
is_immediate_form(const struct isa_insn *isa)
{
    return isa->sources[isa->op != ISA_MOV].file == ISA_FILE_IMMEDIATE &&
           isa_abilities(isa->op, ISA_IMMEDIATE)->result_files;
}

/* Whichever instruction copies between these two files. */
static inline struct isa_insn
move_between(struct isa_operand result, struct isa_operand source)
{
    struct isa_insn move = {.op = ISA_MOV, .result = result, .sources = {source}};
    if (source.file == ISA_FILE_CONSTANT)
        move.op = ISA_LOAD_CONSTANT;
    if (source.file == ISA_FILE_LOCAL || result.file == ISA_FILE_LOCAL) {
        move.op = source.file == ISA_FILE_LOCAL ? ISA_LOAD_LOCAL : ISA_STORE_LOCAL;
        move.access = ISA_B32;
    }
    return move;
}

void nv50_select_instructions(struct function *function, bool is_wide, struct machine_code *code);

/* Expands markers, copies and two-valued results of coloured code into real instructions. Branch
 * targets are left as positions in the list. */
void nv50_emit(struct machine_code *code);

/* Chooses each instruction's form, and fills the binary's code, relocations and patches. */
void nv50_assemble(struct machine_code *code, struct nv50cc_binary *binary);

#endif
