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

/* The same but for the channel, in one comparison. */
static inline bool
share_register(const struct scalar *a, const struct scalar *b)
{
    return !((scalar_word(a) ^ scalar_word(b)) & ~scalar_word(&(struct scalar){.channel = 3}));
}

static NOINLINE unsigned
make_immediate(struct translator *translator, const struct scalar *lanes, unsigned mask,
               struct tgsi_operand *operand)
{
    struct tgsi_program *program = translator->program;
    *operand = tgsi_new_bits(translator->arena, program, 0);
    uint32_t *bits = program->immediates.items[operand->index].bits;
    for (unsigned rest = mask; rest; rest &= rest - 1) {
        unsigned lane = __builtin_ctz(rest);
        if (is_constant(lanes[lane]))
            bits[lane] = lanes[lane].index;
        else
            mask &= ~(1u << lane);
    }
    return mask;
}

/* Fills a blank operand for the first lane of the mask, and gives all the lanes that it serves. */
static inline unsigned
make_operand(struct translator *translator, const struct scalar *lanes, unsigned mask,
             struct tgsi_operand *operand)
{
    const struct scalar *first = &lanes[__builtin_ctz(mask)];
    if (is_constant(*first))
        return make_immediate(translator, lanes, mask, operand);

    unsigned swizzle = tgsi_broadcast(first->channel);
    for (unsigned rest = mask & (mask - 1); rest; rest &= rest - 1) {
        unsigned lane = __builtin_ctz(rest);
        if (LIKELY(share_register(&lanes[lane], first)))
            swizzle ^= (first->channel ^ lanes[lane].channel) << 2 * lane;
        else
            mask &= ~(1u << lane);
    }
    operand->index = first->index;
    operand->file = first->file;
    operand->swizzle = swizzle;
    operand->dimension = first->dimension;
    if (UNLIKELY(first->flags & (SCALAR_NEGATE | SCALAR_ABSOLUTE))) {
        operand->negate = first->flags & SCALAR_NEGATE;
        operand->absolute = first->flags & SCALAR_ABSOLUTE;
    }
    return mask;
}

/* A scalar opcode reads x, and serves all the lanes whose sources are the same. */
static NOINLINE void
emit_scalars_to(struct translator *translator, enum tgsi_opcode opcode,
                struct tgsi_operand destination, unsigned mask, const struct scalar *const *sources)
{
    while (mask) {
        unsigned first = __builtin_ctz(mask);
        struct tgsi_instruction *instruction = emit_instruction(translator, opcode);
        instruction->destination = destination;
        instruction->write_mask = mask;
        for (unsigned i = 0; i < instruction->source_count; i++) {
            make_operand(translator, &sources[i][first], TGSI_X, &instruction->sources[i]);
            for_each_bit (lane, mask)
                if (!same_scalar(sources[i][lane], sources[i][first]))
                    instruction->write_mask &= ~(1u << lane);
        }
        mask &= ~instruction->write_mask;
    }
}

void
emit_lanes_to(struct translator *translator, enum tgsi_opcode opcode,
              struct tgsi_operand destination, unsigned mask, const struct scalar *const *sources)
{
    if (tgsi_opcodes[opcode].shape == TGSI_SHAPE_SCALAR) {
        emit_scalars_to(translator, opcode, destination, mask, sources);
        return;
    }
    while (mask) {
        struct tgsi_instruction *instruction = emit_instruction(translator, opcode);
        unsigned served = mask;
        for (unsigned i = 0, count = tgsi_opcodes[opcode].source_count; i < count; i++)
            served = make_operand(translator, sources[i], served, &instruction->sources[i]);
        instruction->destination = destination;
        instruction->write_mask = served;
        mask &= ~served;
    }
}

/* Each channel costs `weight` scalar operations. */
static inline void
name_channels(struct translator *translator, uint32_t temporary, unsigned mask, unsigned weight,
              struct scalar *result)
{
    struct scalar channel = register_scalar(TGSI_FILE_TEMPORARY, temporary, 0);
    for (; mask; mask &= mask - 1, translator->cost += weight) {
        channel.channel = __builtin_ctz(mask);
        result[channel.channel] = channel;
    }
}

void
emit_lanes(struct translator *translator, enum tgsi_opcode opcode, unsigned mask,
           const struct scalar *const *sources, struct scalar *result)
{
    struct tgsi_operand destination = tgsi_new_temporary(translator->program);
    emit_lanes_to(translator, opcode, destination, mask, sources);
    name_channels(translator, destination.index, mask,
                  MAX(tgsi_opcodes[opcode].source_count - 1, 1), result);
}

void
give_result(struct translator *translator, struct tgsi_instruction *instruction, unsigned mask,
            struct scalar *result)
{
    instruction->destination = tgsi_new_temporary(translator->program);
    instruction->write_mask = mask;
    name_channels(translator, instruction->destination.index, mask, 1, result);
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
    struct tgsi_operand operand = {0};
    if (make_operand(translator, lanes, mask, &operand) == mask)
        return operand;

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
    write_pending_homes(translator);
    make_operand(translator, &condition, TGSI_X, emit_instruction(translator, TGSI_UIF)->sources);
    open_scope(translator);
}
