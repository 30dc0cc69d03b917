/* Turns IFs into selections: those that are shorter so, or those that nest too deep.
 *
 * Both arms run. A write whose value is used only within its arm stays as it is, and any other
 * keeps the old value unless the arm's guard holds. */
#include "tgsi/passes/usage.h"

enum { LONGEST_SHORT_IF = 12 };

/* A flattened arm runs for real where `guard` is not zero. */
struct arm {
    bool is_flat;
    bool is_inverted; /* for the second arm of a short IF: where `guard` is zero */
    struct tgsi_operand guard;
};

struct flattener {
    struct tgsi_builder builder;
    struct tgsi_usage usage;
    bool *flattens; /* by the IF's position */
    VECTOR(struct arm) arms;
    uint32_t address_copies; /* 1 + the first of the temporaries that mirror ADDR, or 0 */
};

static bool
is_if(enum tgsi_opcode opcode)
{
    return opcode == TGSI_IF || opcode == TGSI_UIF;
}

static bool
is_local(const struct tgsi_usage *usage, const struct tgsi_instruction *instruction,
         uint32_t position)
{
    if (!tgsi_is_plain_temporary(&instruction->destination))
        return false;
    for_each_bit (number, instruction->write_mask) {
        const struct tgsi_channel_usage *channel =
            &usage->temporaries[instruction->destination.index][number];
        if (!tgsi_first_write_dominates(usage, channel) ||
            usage->scope_start[channel->first_access] != usage->scope_start[position])
            return false;
    }
    return true;
}

static struct tgsi_operand
bits(struct flattener *flattener, uint32_t value)
{
    return tgsi_new_bits(flattener->builder.arena, flattener->builder.program, value);
}

static void
add_flow(struct flattener *flattener, enum tgsi_opcode opcode, const struct tgsi_operand *source)
{
    tgsi_build(&flattener->builder, opcode, TGSI_NO_OPERAND, 0, source);
}

static void
copy(struct flattener *flattener, const struct tgsi_instruction *instruction)
{
    VECTOR_PUSH(flattener->builder.arena, &flattener->builder.program->instructions, *instruction);
}

static void
select_into(struct flattener *flattener, const struct arm *arm, struct tgsi_operand destination,
            unsigned mask, struct tgsi_operand running, struct tgsi_operand idle)
{
    tgsi_build(&flattener->builder, TGSI_UCMP, destination, mask,
               TGSI_SOURCES(arm->guard, arm->is_inverted ? idle : running,
                            arm->is_inverted ? running : idle));
}

/* `running` if the arm runs, else zero. */
static struct tgsi_operand
if_running(struct flattener *flattener, const struct arm *arm, struct tgsi_operand running,
           unsigned mask)
{
    struct tgsi_operand result = tgsi_new_temporary(flattener->builder.program);
    select_into(flattener, arm, result, mask, running, bits(flattener, 0));
    return mask == TGSI_X ? tgsi_lane(result, 0) : result;
}

static void
guard_write(struct flattener *flattener, const struct arm *arm, struct tgsi_instruction instruction)
{
    struct tgsi_operand destination = instruction.destination;
    struct tgsi_operand value = instruction.sources[0];
    if (instruction.opcode != TGSI_MOV || instruction.saturate) {
        value = instruction.destination = tgsi_new_temporary(flattener->builder.program);
        copy(flattener, &instruction);
    }
    select_into(flattener, arm, destination, instruction.write_mask, value, destination);
}

/* An address cannot be read back to select from, so a temporary mirrors it. */
static void
load_address(struct flattener *flattener, const struct arm *arm,
             const struct tgsi_instruction *load)
{
    struct tgsi_builder *builder = &flattener->builder;
    unsigned mask = load->write_mask;
    struct tgsi_operand value = load->sources[0];
    if (load->opcode == TGSI_ARL)
        value = tgsi_compute(builder, TGSI_F2I, mask,
                             TGSI_SOURCES(tgsi_compute(builder, TGSI_FLR, mask, &value)));
    else if (value.negate || value.absolute)
        value = tgsi_compute(builder, TGSI_IMAX, mask, TGSI_SOURCES(value, value));

    struct tgsi_operand mirror =
        tgsi_register(TGSI_FILE_TEMPORARY, flattener->address_copies - 1 + load->destination.index);
    if (arm->is_flat)
        select_into(flattener, arm, mirror, mask, value, mirror);
    else
        tgsi_build(builder, TGSI_MOV, mirror, mask, &value);
    tgsi_build(builder, TGSI_UARL, load->destination, mask, &mirror);
}

static void
guard_effect(struct flattener *flattener, const struct arm *arm,
             const struct tgsi_instruction *effect)
{
    if (effect->opcode == TGSI_KILL || effect->opcode == TGSI_KILL_IF) {
        bool is_bare = effect->opcode == TGSI_KILL;
        struct tgsi_operand test =
            is_bare ? bits(flattener, float_to_bits(-1)) : effect->sources[0];
        add_flow(flattener, TGSI_KILL_IF,
                 TGSI_SOURCES(if_running(flattener, arm, test, is_bare ? TGSI_X : TGSI_XYZW)));
        return;
    }
    add_flow(flattener, TGSI_UIF,
             TGSI_SOURCES(if_running(flattener, arm, bits(flattener, 1), TGSI_X)));
    copy(flattener, effect);
    add_flow(flattener, TGSI_ENDIF, NULL);
}

/* The condition is saved, since the arms may overwrite it. */
static struct arm
open_flat_arm(struct flattener *flattener, const struct arm *outer,
              const struct tgsi_instruction *branch)
{
    struct tgsi_operand condition = branch->sources[0];
    bool is_plain = branch->opcode == TGSI_UIF && !condition.negate && !condition.absolute;
    condition = tgsi_compute(&flattener->builder,
                             is_plain                    ? TGSI_MOV
                             : branch->opcode == TGSI_IF ? TGSI_FSNE
                                                         : TGSI_USNE,
                             TGSI_X, TGSI_SOURCES(condition, bits(flattener, 0)));
    condition = tgsi_lane(condition, 0);
    return (struct arm){
        true, false, outer->is_flat ? if_running(flattener, outer, condition, TGSI_X) : condition};
}

static void
switch_arm(struct flattener *flattener, const struct arm *outer, struct arm *arm)
{
    arm->is_inverted = true;
    if (outer->is_flat)
        *arm = (struct arm){true, false,
                            if_running(flattener, arm,
                                       if_running(flattener, outer, bits(flattener, 1), TGSI_X),
                                       TGSI_X)};
}

/* A loop in an arm that does not run is left at once, so its body needs no guard. */
static void
open_loop(struct flattener *flattener, const struct arm *outer)
{
    add_flow(flattener, TGSI_BGNLOOP, NULL);
    if (outer->is_flat) {
        struct arm idle = *outer;
        idle.is_inverted = !idle.is_inverted;
        guard_effect(flattener, &idle, &(struct tgsi_instruction){.opcode = TGSI_BRK});
    }
}

static void
flatten_instruction(struct flattener *flattener, const struct tgsi_instruction *instruction,
                    uint32_t position)
{
    enum tgsi_opcode opcode = instruction->opcode;
    struct arm *arm = &flattener->arms.items[flattener->arms.count - 1];
    struct arm inner = {0};
    flattener->builder.line = instruction->line;
    if (is_if(opcode) && flattener->flattens[position])
        inner = open_flat_arm(flattener, arm, instruction);
    else if (opcode == TGSI_BGNLOOP)
        open_loop(flattener, arm);
    else if (instruction->destination.file == TGSI_FILE_ADDRESS && flattener->address_copies)
        load_address(flattener, arm, instruction);
    else if (!arm->is_flat || is_local(&flattener->usage, instruction, position))
        copy(flattener, instruction);
    else if (opcode == TGSI_ELSE)
        switch_arm(flattener, arm - 1, arm);
    else if (instruction->write_mask)
        guard_write(flattener, arm, *instruction);
    else if (opcode != TGSI_ENDIF && opcode != TGSI_NOP)
        guard_effect(flattener, arm, instruction);

    if (is_if(opcode) || opcode == TGSI_BGNLOOP)
        VECTOR_PUSH(flattener->builder.arena, &flattener->arms, inner);
    flattener->arms.count -= opcode == TGSI_ENDIF || opcode == TGSI_ENDLOOP;
}

static struct flattener
start_flattener(struct compilation *compilation, struct tgsi_program *program)
{
    struct flattener flattener = {.builder = {compilation->arena, program}};
    flattener.usage = tgsi_find_usage(compilation->arena, program);
    flattener.flattens = ARENA_ARRAY(compilation->arena, bool, program->instructions.count + 1);
    VECTOR_PUSH(compilation->arena, &flattener.arms, {0});
    return flattener;
}

static void
flatten(struct flattener *flattener)
{
    uint32_t count;
    const struct tgsi_instruction *instructions =
        tgsi_take_instructions(flattener->builder.program, &count);
    for (uint32_t i = 0; i < count; i++)
        flatten_instruction(flattener, &instructions[i], i + 1);
}

/* Whether the IF holds only a little arithmetic, and selecting takes fewer instructions. */
static bool
is_shorter_flat(const struct tgsi_usage *usage, const struct tgsi_instruction *branch,
                uint32_t position)
{
    int saved = 1 + (branch->opcode == TGSI_UIF);
    for (uint32_t i = 1; i <= LONGEST_SHORT_IF; i++) {
        const struct tgsi_instruction *instruction = &branch[i];
        if (instruction->opcode == TGSI_ENDIF)
            return saved > 0;
        if (instruction->opcode == TGSI_ELSE)
            saved++;
        else if (instruction->opcode != TGSI_KILL &&
                 (!tgsi_is_plain_temporary(&instruction->destination) ||
                  tgsi_has_fixed_channels(instruction)))
            return false;
        else if (instruction->opcode != TGSI_MOV && !is_local(usage, instruction, position + i))
            saved--;
    }
    return false;
}

void
tgsi_flatten_short_ifs(struct compilation *compilation, struct tgsi_program *program)
{
    struct flattener flattener = start_flattener(compilation, program);
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        const struct tgsi_instruction *instruction = &program->instructions.items[i];
        flattener.flattens[i + 1] =
            is_if(instruction->opcode) && is_shorter_flat(&flattener.usage, instruction, i + 1);
    }
    flatten(&flattener);
}

/* Marks the IFs below a depth. Gives an instruction within them that would still need one. */
static const struct tgsi_instruction *
mark_deep_ifs(struct flattener *flattener, uint32_t deepest)
{
    const struct tgsi_program *program = flattener->builder.program;
    const struct tgsi_instruction *obstacle = NULL;
    uint32_t depth = 0;
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        const struct tgsi_instruction *instruction = &program->instructions.items[i];
        enum tgsi_opcode opcode = instruction->opcode;
        depth += is_if(opcode) - (opcode == TGSI_ENDIF);
        flattener->flattens[i + 1] = depth > deepest;
        bool is_jump = opcode >= TGSI_BGNLOOP;
        bool is_effect = opcode == TGSI_EMIT || opcode == TGSI_ENDPRIM || opcode == TGSI_DEMOTE;
        if (depth > deepest && (is_jump || is_effect) && !obstacle)
            obstacle = instruction;
    }
    return obstacle;
}

void
tgsi_limit_if_depth(struct compilation *compilation, struct tgsi_program *program)
{
    uint32_t deepest = compilation->settings->options[OPTION_MAX_IF_DEPTH];
    struct flattener flattener = start_flattener(compilation, program);
    const struct tgsi_instruction *obstacle = mark_deep_ifs(&flattener, deepest);
    if (obstacle && deepest == 0)
        report_fatal(compilation, (struct location){obstacle->line},
                     "a conditional %s needs an IF, which max_if_depth=0 forbids",
                     tgsi_opcodes[obstacle->opcode].name);
    if (obstacle)
        mark_deep_ifs(&flattener, deepest - 1);

    flattener.address_copies = program->temporary_count + 1;
    program->temporary_count += program->address_count;
    flatten(&flattener);
}
