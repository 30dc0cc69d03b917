/* The passes on TGSI. tgsi_optimise and tgsi_finish run them. All expect TEMP arrays to have been
 * labelled, and leave what they make dead for tgsi_remove_dead_code. */
#ifndef TGSI_PASSES_PASSES_H
#define TGSI_PASSES_PASSES_H

#include "api/settings.h"
#include "tgsi/build.h"

/* Also sets each `usage_mask`. With `keep_temporaries`, it prunes only writes to outputs. If
 * `unwritten` is given, it gets the channels of each temporary that may be read before a write. */
void tgsi_remove_dead_code(struct tgsi_program *program, bool keep_temporaries, uint8_t *unwritten,
                           struct arena scratch);

void tgsi_propagate_copies(struct compilation *compilation, struct tgsi_program *program);
void tgsi_extend_swizzles(struct compilation *compilation, struct tgsi_program *program);
void tgsi_share_results(struct compilation *compilation, struct tgsi_program *program);
void tgsi_combine(struct compilation *compilation, struct tgsi_program *program);
void tgsi_coalesce_moves(struct compilation *compilation, struct tgsi_program *program);
void tgsi_join_lanes(struct compilation *compilation, struct tgsi_program *program);
void tgsi_flatten_short_ifs(struct compilation *compilation, struct tgsi_program *program);
void tgsi_limit_if_depth(struct compilation *compilation, struct tgsi_program *program);
void tgsi_lower_instructions(struct compilation *compilation, struct tgsi_program *program);
void tgsi_merge_registers(struct compilation *compilation, struct tgsi_program *program);
void tgsi_renumber_registers(struct compilation *compilation, struct tgsi_program *program);
void tgsi_pack_immediates(struct compilation *compilation, struct tgsi_program *program);

/* ---- For the passes' own use ---- */

static inline bool
tgsi_is_plain_temporary(const struct tgsi_operand *operand)
{
    return operand->file == TGSI_FILE_TEMPORARY && !operand->array;
}

/* The channels of its register that a source reads or, at `source_count`, that are written. */
static inline unsigned
tgsi_channels_at(const struct tgsi_instruction *instruction, unsigned position)
{
    if (position == instruction->source_count)
        return instruction->write_mask;
    return tgsi_swizzle_mask(instruction->sources[position].swizzle,
                             tgsi_positions_read(instruction, position));
}

static inline bool
tgsi_is_lanewise(const struct tgsi_instruction *instruction)
{
    return tgsi_opcodes[instruction->opcode].shape == TGSI_SHAPE_LANES;
}

/* Whether each result has its own channel, whatever the swizzles say. */
static inline bool
tgsi_has_fixed_channels(const struct tgsi_instruction *instruction)
{
    return tgsi_opcodes[instruction->opcode].shape == TGSI_SHAPE_TEXTURE ||
           instruction->opcode == TGSI_UP2H || instruction->opcode == TGSI_CLOCK;
}

/* The same but for the swizzle. */
static inline bool
tgsi_same_register(const struct tgsi_operand *a, const struct tgsi_operand *b)
{
    return a->file == b->file && a->index == b->index && a->indirect == b->indirect &&
           a->dimension == b->dimension && a->dimension_indirect == b->dimension_indirect &&
           a->negate == b->negate && a->absolute == b->absolute;
}

static inline void
tgsi_set_swizzle_at(struct tgsi_operand *source, unsigned position, unsigned channel)
{
    source->swizzle = (source->swizzle & ~(3 << 2 * position)) | channel << 2 * position;
}

static inline bool
tgsi_same_swizzle(const struct tgsi_operand *a, const struct tgsi_operand *b, unsigned positions)
{
    for_each_bit (position, positions)
        if (tgsi_swizzle_at(a->swizzle, position) != tgsi_swizzle_at(b->swizzle, position))
            return false;
    return true;
}

/* What an IMM source has in one position, taking its modifiers as a float's. */
static inline uint32_t
tgsi_immediate_at(const struct tgsi_program *program, const struct tgsi_operand *source,
                  unsigned position)
{
    const struct tgsi_immediate *immediate = &program->immediates.items[source->index];
    uint32_t bits = immediate->bits[tgsi_swizzle_at(source->swizzle, position)];
    return (source->absolute ? bits & INT32_MAX : bits) ^ (uint32_t)source->negate << 31;
}

static inline void
tgsi_delete(struct tgsi_instruction *instruction)
{
    *instruction = (struct tgsi_instruction){.opcode = TGSI_NOP};
}

/* For a pass that builds the list anew: empties it, and gives what it held. */
static inline const struct tgsi_instruction *
tgsi_take_instructions(struct tgsi_program *program, uint32_t *count)
{
    const struct tgsi_instruction *instructions = program->instructions.items;
    *count = program->instructions.count;
    memset(&program->instructions, 0, sizeof program->instructions);
    return instructions;
}

#endif
