/* Turns scalars into operands and instructions, and keeps track of the open scopes. */
#include "frontend/glsl_to_tgsi/translator.h"

void
refuse_growth(struct translator *translator)
{
    report_fatal(translator->compilation, (struct location){translator->line},
                 "with its calls inlined and its arrays laid out, the shader is over the limit of "
                 "%d TGSI instructions",
                 TGSI_MOST_INSTRUCTIONS);
}

/* The lanes of a mask that one operand can give together with lane `first`. */
static inline unsigned
lanes_beside(const struct scalar *lanes, unsigned first, unsigned mask)
{
    struct scalar model = lanes[first];
    for (unsigned rest = mask & (mask - 1); rest; rest &= rest - 1) {
        struct scalar other = lanes[__builtin_ctz(rest)];
        other.channel = model.channel;
        if (is_constant(model) ? !is_constant(other) : !same_scalar(model, other))
            mask &= ~(rest & -rest);
    }
    return mask;
}

static unsigned
lanes_equal_to(const struct scalar *lanes, unsigned first, unsigned mask)
{
    for_each_bit (lane, mask)
        if (!same_scalar(lanes[lane], lanes[first]))
            mask &= ~(1u << lane);
    return mask;
}

/* The lanes lie beside each other. Other positions repeat the first. */
static inline struct tgsi_operand
operand_of(struct translator *translator, const struct scalar *lanes, unsigned mask)
{
    struct scalar first = lanes[__builtin_ctz(mask)];
    if (is_constant(first)) {
        struct tgsi_immediate immediate;
        for (unsigned lane = 0; lane < 4; lane++)
            immediate.bits[lane] = mask >> lane & 1 ? lanes[lane].index : first.index;
        return tgsi_new_immediate(translator->arena, translator->program, immediate);
    }

    unsigned swizzle = tgsi_broadcast(first.channel);
    for (unsigned rest = mask & (mask - 1); rest; rest &= rest - 1) {
        unsigned lane = __builtin_ctz(rest);
        swizzle ^= (first.channel ^ lanes[lane].channel) << 2 * lane;
    }
    return (struct tgsi_operand){
        .index = first.index,
        .file = first.file,
        .swizzle = swizzle,
        .dimension = first.dimension,
        .negate = first.flags & SCALAR_NEGATE,
        .absolute = first.flags & SCALAR_ABSOLUTE,
    };
}

void
emit_lanes_to(struct translator *translator, enum tgsi_opcode opcode,
              struct tgsi_operand destination, unsigned mask, const struct scalar *const *sources)
{
    const struct tgsi_opcode_info *info = &tgsi_opcodes[opcode];
    while (mask) {
        unsigned first = __builtin_ctz(mask);
        unsigned group = mask;
        for (unsigned i = 0; i < info->source_count; i++)
            group = info->shape == TGSI_SHAPE_SCALAR ? lanes_equal_to(sources[i], first, group)
                                                     : lanes_beside(sources[i], first, group);

        struct tgsi_instruction *instruction = emit_instruction(translator, opcode);
        instruction->destination = destination;
        instruction->write_mask = group;
        for (unsigned i = 0; i < info->source_count; i++)
            instruction->sources[i] = operand_of(translator, sources[i], group);
        mask &= ~group;
    }
}

static inline void
name_channels(struct translator *translator, uint32_t temporary, unsigned mask,
              struct scalar *result)
{
    for (; mask; mask &= mask - 1, translator->cost++) {
        unsigned lane = __builtin_ctz(mask);
        result[lane] = register_scalar(TGSI_FILE_TEMPORARY, temporary, lane);
    }
}

void
emit_lanes(struct translator *translator, enum tgsi_opcode opcode, unsigned mask,
           const struct scalar *const *sources, struct scalar *result)
{
    struct tgsi_operand destination = tgsi_new_temporary(translator->program);
    emit_lanes_to(translator, opcode, destination, mask, sources);
    name_channels(translator, destination.index, mask, result);
    if (tgsi_opcodes[opcode].source_count == 3 || opcode == TGSI_DIV)
        translator->cost += __builtin_popcount(mask);
}

void
give_result(struct translator *translator, struct tgsi_instruction *instruction, unsigned mask,
            struct scalar *result)
{
    instruction->destination = tgsi_new_temporary(translator->program);
    instruction->write_mask = mask;
    name_channels(translator, instruction->destination.index, mask, result);
}

static bool
was_gathered(const struct gathered *gathered, const struct scalar *lanes, unsigned mask)
{
    if (mask & ~gathered->mask)
        return false;
    for_each_bit (lane, mask)
        if (!same_scalar(gathered->lanes[lane], lanes[lane]))
            return false;
    return true;
}

struct tgsi_operand
gather(struct translator *translator, const struct scalar *lanes, unsigned mask)
{
    if (lanes_beside(lanes, __builtin_ctz(mask), mask) == mask)
        return operand_of(translator, lanes, mask);

    enum { REMEMBERED = ARRAY_LENGTH(translator->gathered) };
    for (unsigned i = 0; i < MIN(translator->gather_count, REMEMBERED); i++)
        if (was_gathered(&translator->gathered[i], lanes, mask))
            return tgsi_register(TGSI_FILE_TEMPORARY, translator->gathered[i].temporary);

    struct tgsi_operand vector = tgsi_new_temporary(translator->program);
    emit_lanes_to(translator, TGSI_MOV, vector, mask, LANES(lanes));

    struct gathered *gathered = &translator->gathered[translator->gather_count++ % REMEMBERED];
    *gathered = (struct gathered){.temporary = vector.index};
    for_each_bit (lane, mask) {
        gathered->lanes[lane] = lanes[lane];
        gathered->mask |= !(lanes[lane].flags & SCALAR_AT_HOME) << lane;
    }
    return vector;
}

static void
open_scope(struct translator *translator)
{
    if (translator->outer_scopes.count == TGSI_DEEPEST_NESTING)
        report_fatal(translator->compilation, (struct location){translator->line},
                     "with calls inlined, control flow nests deeper than the limit of %d levels",
                     TGSI_DEEPEST_NESTING);
    VECTOR_PUSH(translator->arena, &translator->outer_scopes, translator->scope);
    translator->scope = translator->is_open.count;
    VECTOR_PUSH(translator->arena, &translator->is_open, true);
}

void
emit_flow(struct translator *translator, enum tgsi_opcode opcode)
{
    emit_instruction(translator, opcode);
    translator->gather_count = 0;
    if (tgsi_closes_scope(opcode)) {
        translator->is_open.items[translator->scope] = false;
        translator->scope = translator->outer_scopes.items[--translator->outer_scopes.count];
    }
    if (tgsi_opens_scope(opcode))
        open_scope(translator);
}

void
emit_if(struct translator *translator, struct scalar condition)
{
    emit_instruction(translator, TGSI_UIF)->sources[0] = operand_of(translator, &condition, TGSI_X);
    open_scope(translator);
}
