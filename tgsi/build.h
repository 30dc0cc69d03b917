/* Making operands and instructions. */
#ifndef TGSI_BUILD_H
#define TGSI_BUILD_H

#include "tgsi/tgsi.h"

static inline struct tgsi_operand
tgsi_register(enum tgsi_file file, int32_t index)
{
    return (struct tgsi_operand){.index = index, .file = file, .swizzle = TGSI_IDENTITY};
}

static inline struct tgsi_operand
tgsi_new_temporary(struct tgsi_program *program)
{
    return tgsi_register(TGSI_FILE_TEMPORARY, program->temporary_count++);
}

static inline struct tgsi_operand
tgsi_new_immediate(struct arena *arena, struct tgsi_program *program, struct tgsi_immediate value)
{
    VECTOR_PUSH(arena, &program->immediates, value);
    return tgsi_register(TGSI_FILE_IMMEDIATE, program->immediates.count - 1);
}

static inline struct tgsi_operand
tgsi_new_bits(struct arena *arena, struct tgsi_program *program, uint32_t bits)
{
    return tgsi_new_immediate(arena, program, (struct tgsi_immediate){{bits, bits, bits, bits}});
}

static inline struct tgsi_operand
tgsi_new_float(struct arena *arena, struct tgsi_program *program, float value)
{
    return tgsi_new_bits(arena, program, float_to_bits(value));
}

/* The swizzle that gives one channel in every position. */
static inline uint8_t
tgsi_broadcast(unsigned channel)
{
    return channel * TGSI_SWIZZLE(1, 1, 1, 1);
}

/* Applies `swizzle` on top of the operand's own. */
static inline struct tgsi_operand
tgsi_swizzled(struct tgsi_operand operand, uint8_t swizzle)
{
    uint8_t inner = operand.swizzle;
    operand.swizzle = 0;
    for (unsigned position = 0; position < 4; position++)
        operand.swizzle |= tgsi_swizzle_at(inner, tgsi_swizzle_at(swizzle, position))
                           << 2 * position;
    return operand;
}

/* What the operand has in one position, in all of them. */
static inline struct tgsi_operand
tgsi_lane(struct tgsi_operand operand, unsigned position)
{
    operand.swizzle = tgsi_broadcast(tgsi_swizzle_at(operand.swizzle, position));
    return operand;
}

static inline struct tgsi_operand
tgsi_negated(struct tgsi_operand operand)
{
    operand.negate = !operand.negate;
    return operand;
}

static inline struct tgsi_operand
tgsi_absolute(struct tgsi_operand operand)
{
    operand.absolute = true;
    operand.negate = false;
    return operand;
}

/* Appends an instruction whose operands the caller fills in. Appending moves the others. */
static inline struct tgsi_instruction *
tgsi_append(struct arena *arena, struct tgsi_program *program, enum tgsi_opcode opcode)
{
    struct tgsi_instruction *instruction = VECTOR_APPEND(arena, &program->instructions);
    *instruction = (struct tgsi_instruction){
        .opcode = opcode,
        .source_count = tgsi_opcodes[opcode].source_count,
    };
    return instruction;
}

/* Appends computations that share a source line and precision. */
struct tgsi_builder {
    struct arena *arena;
    struct tgsi_program *program;
    uint32_t line;
    bool precise;
};

/* `sources` has as many as the opcode takes. Without a destination, `write_mask` is 0. */
struct tgsi_instruction *tgsi_build(struct tgsi_builder *builder, enum tgsi_opcode opcode,
                                    struct tgsi_operand destination, unsigned write_mask,
                                    const struct tgsi_operand *sources);

/* Computes into a new temporary, and gives that. */
struct tgsi_operand tgsi_compute(struct tgsi_builder *builder, enum tgsi_opcode opcode,
                                 unsigned write_mask, const struct tgsi_operand *sources);

#define TGSI_SOURCES(...) ((const struct tgsi_operand[]){__VA_ARGS__})
#define TGSI_NO_OPERAND ((struct tgsi_operand){0})

#endif
