/* Replaces the instructions that the options say the consumer lacks. */
#include "tgsi/passes/passes.h"

/* Computations that all write the channels of the instruction being replaced. */
struct lowering {
    struct tgsi_builder builder;
    unsigned mask;
};

#define COMPUTE(lowering, opcode, ...)                                                             \
    tgsi_compute(&(lowering)->builder, TGSI_##opcode, (lowering)->mask, TGSI_SOURCES(__VA_ARGS__))

static struct tgsi_operand
bits(struct lowering *lowering, uint32_t value)
{
    return tgsi_new_bits(lowering->builder.arena, lowering->builder.program, value);
}

static struct tgsi_operand
reciprocals(struct lowering *lowering, struct tgsi_operand value)
{
    struct tgsi_operand result = tgsi_new_temporary(lowering->builder.program);
    for_each_bit (lane, lowering->mask)
        tgsi_build(&lowering->builder, TGSI_RCP, result, 1 << lane,
                   TGSI_SOURCES(tgsi_lane(value, lane)));
    return result;
}

/* A float's reciprocal, kept just too small, has 22 good bits. One Newton step in integers leaves
 * the quotient at most two short, and two corrections make it exact. */
static struct tgsi_operand
divide_unsigned(struct lowering *lowering, struct tgsi_operand a, struct tgsi_operand b,
                bool wants_remainder)
{
    struct tgsi_operand just_below_2_to_32 = bits(lowering, float_to_bits(4294965248.0f));
    struct tgsi_operand minus_b = COMPUTE(lowering, INEG, b);
    struct tgsi_operand inverse = reciprocals(lowering, COMPUTE(lowering, U2F, b));
    inverse = COMPUTE(lowering, F2U, COMPUTE(lowering, MUL, inverse, just_below_2_to_32));
    struct tgsi_operand error = COMPUTE(lowering, UMUL, inverse, minus_b);
    inverse = COMPUTE(lowering, UADD, inverse, COMPUTE(lowering, UMUL_HI, inverse, error));

    struct tgsi_operand quotient = COMPUTE(lowering, UMUL_HI, a, inverse);
    struct tgsi_operand remainder = COMPUTE(lowering, UMAD, quotient, minus_b, a);
    for (int correction = 0; correction < 2; correction++) {
        struct tgsi_operand is_short = COMPUTE(lowering, USGE, remainder, b);
        quotient = COMPUTE(lowering, UADD, quotient, tgsi_negated(is_short));
        remainder = COMPUTE(lowering, UMAD, is_short, b, remainder);
    }
    return wants_remainder ? remainder : quotient;
}

static struct tgsi_operand
divide_signed(struct lowering *lowering, struct tgsi_operand a, struct tgsi_operand b,
              bool wants_remainder)
{
    struct tgsi_operand size_of_a = COMPUTE(lowering, IABS, a);
    struct tgsi_operand size =
        divide_unsigned(lowering, size_of_a, COMPUTE(lowering, IABS, b), wants_remainder);
    struct tgsi_operand sign = wants_remainder ? a : COMPUTE(lowering, XOR, a, b);
    struct tgsi_operand is_negative = COMPUTE(lowering, ISLT, sign, bits(lowering, 0));
    return COMPUTE(lowering, UCMP, is_negative, COMPUTE(lowering, INEG, size), size);
}

/* Gives the instruction's result, or no operand if the consumer has it. */
static struct tgsi_operand
lower(struct lowering *lowering, const struct tgsi_instruction *instruction,
      const uint32_t *options)
{
    enum tgsi_opcode opcode = instruction->opcode;
    const struct tgsi_operand *in = instruction->sources;
    struct tgsi_builder *builder = &lowering->builder;
    if (opcode == TGSI_DIV && options[OPTION_LOWER_DIV])
        return COMPUTE(lowering, MUL, in[0], reciprocals(lowering, in[1]));
    if (opcode == TGSI_SQRT && options[OPTION_LOWER_SQRT])
        return COMPUTE(lowering, RCP, tgsi_compute(builder, TGSI_RSQ, TGSI_X, in));
    if (opcode == TGSI_POW && options[OPTION_LOWER_POW]) {
        struct tgsi_operand logarithm = tgsi_compute(builder, TGSI_LG2, TGSI_X, in);
        return COMPUTE(lowering, EX2,
                       tgsi_compute(builder, TGSI_MUL, TGSI_X, TGSI_SOURCES(logarithm, in[1])));
    }
    if (opcode == TGSI_LRP && options[OPTION_LOWER_LRP])
        return COMPUTE(lowering, MAD, in[0], in[1],
                       COMPUTE(lowering, MAD, tgsi_negated(in[0]), in[2], in[2]));
    if ((opcode == TGSI_UDIV || opcode == TGSI_UMOD) && options[OPTION_LOWER_INTEGER_DIV])
        return divide_unsigned(lowering, in[0], in[1], opcode == TGSI_UMOD);
    if ((opcode == TGSI_IDIV || opcode == TGSI_MOD) && options[OPTION_LOWER_INTEGER_DIV])
        return divide_signed(lowering, in[0], in[1], opcode == TGSI_MOD);
    return TGSI_NO_OPERAND;
}

static void
clamp_result(struct lowering *lowering, struct tgsi_instruction instruction)
{
    struct tgsi_builder *builder = &lowering->builder;
    struct tgsi_operand destination = instruction.destination;
    instruction.saturate = false;
    instruction.destination = tgsi_new_temporary(builder->program);
    VECTOR_PUSH(builder->arena, &builder->program->instructions, instruction);
    struct tgsi_operand positive =
        COMPUTE(lowering, MAX, instruction.destination, bits(lowering, 0));
    tgsi_build(builder, TGSI_MIN, destination, lowering->mask,
               TGSI_SOURCES(positive, bits(lowering, float_to_bits(1))));
}

void
tgsi_lower_instructions(struct compilation *compilation, struct tgsi_program *program)
{
    const uint32_t *options = compilation->settings->options;
    uint32_t count;
    const struct tgsi_instruction *instructions = tgsi_take_instructions(program, &count);
    for (uint32_t i = 0; i < count; i++) {
        struct tgsi_instruction instruction = instructions[i];
        struct lowering lowering = {
            {compilation->arena, program, instruction.line, instruction.precise},
            instruction.write_mask,
        };
        struct tgsi_operand result = lower(&lowering, &instruction, options);
        if (result.file) {
            instruction.opcode = TGSI_MOV;
            instruction.source_count = 1;
            instruction.sources[0] = result;
        }
        if (instruction.saturate && options[OPTION_LOWER_SATURATE])
            clamp_result(&lowering, instruction);
        else
            VECTOR_PUSH(compilation->arena, &program->instructions, instruction);
    }
}
