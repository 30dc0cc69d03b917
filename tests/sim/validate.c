/* The rules that one instruction can break. They are written from the hardware's documents, and
 * never ask the compiler's table what is legal. */
#include "tests/sim/program.h"

struct check {
    struct referee *referee;
    const struct sim_code *code;
    const struct step *step;
    const struct isa_insn *insn;
};

static void
refuse_if(const struct check *check, bool broken, unsigned rule, const char *cause)
{
    if (broken)
        sim_refuse(check->referee, rule, check->step, "%s", cause);
}

static bool
is_interpolation(const struct isa_insn *insn)
{
    return insn->op >= ISA_INTERP && insn->op <= ISA_INTERP_FLAT;
}

static void
check_stage(const struct check *check)
{
    const struct isa_insn *insn = check->insn;
    enum isa_file first = insn->sources[0].file;
    bool for_fragments = is_interpolation(insn) || insn->op == ISA_DISCARD ||
                         (insn->op == ISA_QUADOP && insn->quad_lane >= ISA_LANE_DX);
    bool for_geometry =
        insn->op == ISA_EMIT || insn->op == ISA_RESTART || first == ISA_FILE_PRIMITIVE;
    bool for_vertices = first == ISA_FILE_INPUT || insn->result.file == ISA_FILE_OUTPUT;

    unsigned stage = check->code->stage;
    refuse_if(check, for_fragments && stage != NV50CC_STAGE_FRAGMENT, RULE_ENCODING,
              "only a fragment shader can do this");
    refuse_if(check, for_geometry && stage != NV50CC_STAGE_GEOMETRY, RULE_ENCODING,
              "only a geometry shader can do this");
    refuse_if(check, for_vertices && stage == NV50CC_STAGE_FRAGMENT, RULE_ENCODING,
              "a fragment shader has no a[] or o[]");
}

static void
check_chip(const struct check *check)
{
    const struct isa_insn *insn = check->insn;
    unsigned chipset = check->code->chip->chipset;
    bool is_gt215_feature = insn->op == ISA_TEXGATHER || insn->op == ISA_TEXPREP ||
                            insn->op == ISA_TEXQUERYLOD ||
                            (insn->op == ISA_READ_SPECIAL && insn->special == ISA_SAMPLE_ID);
    refuse_if(check, insn->op == ISA_FMUL && (insn->options & ISA_SATURATE) && chipset < 0xa0,
              RULE_CHIP, "mul sat needs a GT200");
    refuse_if(check, is_gt215_feature && chipset != 0xa3, RULE_CHIP, "this needs a GT215");
}

static bool
may_be_conditional(enum isa_op op)
{
    return op != ISA_EMIT && op != ISA_RESTART && op != ISA_CALL && op != ISA_BREAKADDR &&
           op != ISA_JOINAT && op != ISA_QUADON && op != ISA_QUADPOP;
}

static bool
may_write_flags(enum isa_op op)
{
    return op == ISA_WRITE_FLAGS || (op >= ISA_FADD && op <= ISA_SLCT) ||
           (op >= ISA_QUADOP && op <= ISA_MOV2);
}

static void
check_options(const struct check *check)
{
    const struct isa_insn *insn = check->insn;
    refuse_if(check, (insn->options & ISA_JOIN) && insn->op != ISA_NOP, RULE_NESTING,
              "only a nop may join");
    refuse_if(check, (insn->options & ISA_CONDITIONAL) && !may_be_conditional(insn->op),
              RULE_CONDITION, "this takes no condition");
    refuse_if(check, (insn->options & ISA_WRITES_FLAGS) && !may_write_flags(insn->op), RULE_RESULT,
              "this cannot write flags");
}

static void
check_register_group(const struct check *check, unsigned first, unsigned count, unsigned rule)
{
    unsigned alignment = count > 2 ? 4 : count;
    refuse_if(check, first % alignment, rule, "the group of registers is misaligned");
    refuse_if(check, first + count > check->code->register_count, rule,
              "the group of registers passes the declared count");
}

static void
check_registers(const struct check *check)
{
    const struct isa_insn *insn = check->insn;
    unsigned count = check->code->register_count;
    const struct isa_operand *operands[] = {&insn->result, &insn->sources[0], &insn->sources[1],
                                            &insn->sources[2]};
    for (unsigned index = 0; index < ARRAY_LENGTH(operands); index++) {
        const struct isa_operand *operand = operands[index];
        if (operand->file != ISA_FILE_REGISTER && operand->file != ISA_FILE_HALF)
            continue;
        unsigned number = operand->value >> (operand->file == ISA_FILE_HALF);
        if (number < count)
            continue;
        refuse_if(check, index == 0, RULE_REGISTER_COUNT, "a write past the declared registers");
        refuse_if(check, number != zero_register(check->code), RULE_REGISTER_COUNT,
                  "a read past the declared registers");
        refuse_if(check, insn->op == ISA_STORE_LOCAL, RULE_REGISTER_COUNT,
                  "a store of the zero register is skipped");
    }
}

static void
check_addressing(const struct check *check)
{
    const struct isa_insn *insn = check->insn;
    bool writes_wrong_register = insn->result.file == ISA_FILE_ADDRESS &&
                                 (insn->result.value == 0 || insn->result.value > 4);
    refuse_if(check, insn->address > 4 || writes_wrong_register, RULE_ADDRESS_REGISTER,
              "only $a1 to $a4 are ours");
    refuse_if(check, insn->sources[0].file == ISA_FILE_PRIMITIVE && !insn->address,
              RULE_MEMORY_OPERAND, "p[] has no $a to name a vertex");
}

static void
check_local(const struct check *check)
{
    const struct isa_insn *insn = check->insn;
    bool stores = insn->op == ISA_STORE_LOCAL;
    const struct isa_operand *memory = stores ? &insn->result : &insn->sources[0];
    const struct isa_operand *data = stores ? &insn->sources[0] : &insn->result;
    check_register_group(check, data->value, access_registers(insn->access), RULE_LOCAL);
    if (insn->address)
        return; /* checked as it runs */

    unsigned bytes = access_bytes(insn->access);
    refuse_if(check, memory->value % bytes, RULE_LOCAL, "the address is misaligned");
    refuse_if(check, memory->value + bytes > check->code->local_bytes, RULE_LOCAL,
              "the address is past the declared size");
}

static void
check_texture(const struct check *check)
{
    const struct isa_insn *insn = check->insn;
    const struct isa_texture *texture = &insn->texture;
    unsigned count = MAX(texture->argument_count, __builtin_popcount(texture->mask));
    check_register_group(check, insn->result.value, count, RULE_TEXTURE_ARGUMENTS);

    bool has_offset = texture->offsets[0] || texture->offsets[1] || texture->offsets[2];
    refuse_if(check, has_offset && (insn->options & ISA_CUBE), RULE_CUBE,
              "a cube takes no texel offset");
    refuse_if(check, texture->unit >= SIM_TEXTURES, RULE_TEXTURE_ARGUMENTS,
              "there is no such texture");
}

void
sim_validate_step(struct referee *referee, const struct sim_code *code, const struct step *step)
{
    const struct isa_insn *insn = &step->insn;
    struct check check = {referee, code, step, insn};
    check_stage(&check);
    check_chip(&check);
    check_options(&check);
    check_registers(&check);
    check_addressing(&check);
    if (insn->op == ISA_LOAD_LOCAL || insn->op == ISA_STORE_LOCAL)
        check_local(&check);
    if (is_texture(insn))
        check_texture(&check);
}
