#include "tgsi/build.h"

struct tgsi_instruction *
tgsi_build(struct tgsi_builder *builder, enum tgsi_opcode opcode, struct tgsi_operand destination,
           unsigned write_mask, const struct tgsi_operand *sources)
{
    struct tgsi_instruction *instruction = tgsi_append(builder->arena, builder->program, opcode);
    instruction->line = builder->line;
    instruction->precise = builder->precise;
    instruction->destination = destination;
    instruction->write_mask = write_mask;
    for (unsigned i = 0; sources && i < instruction->source_count; i++)
        instruction->sources[i] = sources[i];
    return instruction;
}

struct tgsi_operand
tgsi_compute(struct tgsi_builder *builder, enum tgsi_opcode opcode, unsigned write_mask,
             const struct tgsi_operand *sources)
{
    struct tgsi_operand result = tgsi_new_temporary(builder->program);
    tgsi_build(builder, opcode, result, write_mask, sources);
    return result;
}
