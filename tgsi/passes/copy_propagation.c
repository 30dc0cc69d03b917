/* Makes reads of a MOV's result read its source, channel by channel, until either is written. */
#include "tgsi/passes/history.h"

/* Where one position of a source really comes from, with all its modifiers. */
static struct tgsi_operand
trace_position(const struct tgsi_history *history, const struct tgsi_operand *source,
               unsigned position, bool takes_float_modifiers)
{
    unsigned channel = tgsi_swizzle_at(source->swizzle, position);
    const struct tgsi_instruction *move = tgsi_writer(history, source, channel);
    if (!move || move->opcode != TGSI_MOV || move->saturate || move->sources[0].literals)
        return tgsi_lane(*source, position);

    struct tgsi_operand origin = tgsi_lane(move->sources[0], channel);
    if (!tgsi_is_unchanged(history, move, &origin, tgsi_swizzle_mask(origin.swizzle, TGSI_X)) ||
        (!takes_float_modifiers && (origin.negate || origin.absolute)))
        return tgsi_lane(*source, position);
    if (source->absolute)
        origin = tgsi_absolute(origin);
    return source->negate ? tgsi_negated(origin) : origin;
}

/* The positions of one source, traced. */
struct origins {
    struct tgsi_operand at[4];
    unsigned positions;
    unsigned immediates; /* those of the positions whose bits are known */
};

static struct origins
trace_source(const struct tgsi_history *history, const struct tgsi_instruction *instruction,
             unsigned index)
{
    enum tgsi_type type = tgsi_source_type(instruction, index);
    bool is_float = type == TGSI_TYPE_FLOAT || type == TGSI_TYPE_BITS;
    struct origins origins = {.positions = tgsi_positions_read(instruction, index)};
    for_each_bit (position, origins.positions) {
        struct tgsi_operand origin =
            trace_position(history, &instruction->sources[index], position, is_float);
        origins.at[position] = origin;
        if (origin.file == TGSI_FILE_IMMEDIATE && (is_float || !(origin.negate || origin.absolute)))
            origins.immediates |= 1 << position;
    }
    return origins;
}

/* Leaves the source alone, and gives false, unless these positions come from one register. */
static bool
redirect(struct tgsi_operand *source, const struct origins *origins, unsigned positions)
{
    struct tgsi_operand joined = origins->at[__builtin_ctz(positions)];
    for_each_bit (position, positions) {
        if (!tgsi_same_register(&joined, &origins->at[position]))
            return false;
        tgsi_set_swizzle_at(&joined, position, tgsi_swizzle_at(origins->at[position].swizzle, 0));
    }
    *source = joined;
    return true;
}

static void
propagate(void *state, struct tgsi_history *history, struct tgsi_instruction *instruction)
{
    (void)state;
    for (unsigned i = 0; i < instruction->source_count; i++) {
        struct tgsi_operand *source = &instruction->sources[i];
        if (!tgsi_is_plain_temporary(source))
            continue;
        struct origins origins = trace_source(history, instruction, i);
        /* The text has no room for more than a register and a swizzle in a texel offset. */
        if (i == tgsi_opcodes[instruction->opcode].source_count &&
            origins.immediates != origins.positions)
            continue;
        if (redirect(source, &origins, origins.positions) ||
            origins.immediates != origins.positions)
            continue;

        struct tgsi_immediate value = {0};
        for_each_bit (position, origins.positions)
            value.bits[position] = tgsi_immediate_at(history->program, &origins.at[position], 0);
        *source = tgsi_new_immediate(history->arena, history->program, value);
    }
}

void
tgsi_propagate_copies(struct compilation *compilation, struct tgsi_program *program)
{
    tgsi_sweep_forward(compilation->arena, program, propagate, NULL);
}

static void
extend_swizzle(const struct tgsi_history *history, struct tgsi_instruction *instruction,
               unsigned index)
{
    struct origins origins = trace_source(history, instruction, index);
    unsigned ones = 0;
    for_each_bit (position, origins.immediates) {
        uint32_t bits = tgsi_immediate_at(history->program, &origins.at[position], 0);
        if (bits != 0 && bits != float_to_bits(1))
            return;
        ones |= (bits != 0) << position;
    }

    unsigned others = origins.positions & ~origins.immediates;
    struct tgsi_operand extended;
    if (!origins.immediates || !others || !redirect(&extended, &origins, others) ||
        extended.negate || extended.absolute)
        return;
    extended.literals = origins.immediates;
    extended.ones = ones;
    instruction->sources[index] = extended;
}

static void
extend_swizzles(void *state, struct tgsi_history *history, struct tgsi_instruction *instruction)
{
    (void)state;
    for (unsigned i = 0; i < tgsi_opcodes[instruction->opcode].source_count; i++)
        if (tgsi_is_plain_temporary(&instruction->sources[i]))
            extend_swizzle(history, instruction, i);
}

/* A literal's position keeps the swizzle of one that is really read, so that other passes can
 * ignore it when they ask what is read. */
void
tgsi_extend_swizzles(struct compilation *compilation, struct tgsi_program *program)
{
    tgsi_sweep_forward(compilation->arena, program, extend_swizzles, NULL);
}
