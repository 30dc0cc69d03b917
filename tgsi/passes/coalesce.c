/* Removes a MOV by giving its source the name of its destination, so that whatever computed the
 * source writes there in the first place. The channels may change on the way. */
#include "tgsi/passes/usage.h"

struct coalescer {
    struct tgsi_program *program;
    struct tgsi_usage usage;
    struct tgsi_channel_name (*names)[4];
    /* For each channel of TEMP, then OUT: twice the position of the latest read, or one more than
     * that for a write. */
    uint32_t (*touched)[4];
    uint32_t position;
    uint32_t last_exit;     /* the latest jump or EMIT */
    bool outputs_were_seen; /* by a RET, an EMIT or an indexed access */
};

/* Follows a chain of renamings, and shortens it. */
static struct tgsi_channel_name
final_name(struct coalescer *coalescer, struct tgsi_channel_name name)
{
    struct tgsi_channel_name last = name;
    while (last.file == TGSI_FILE_TEMPORARY && coalescer->names[last.index][last.channel].file)
        last = coalescer->names[last.index][last.channel];
    while (name.file == TGSI_FILE_TEMPORARY && coalescer->names[name.index][name.channel].file) {
        struct tgsi_channel_name *link = &coalescer->names[name.index][name.channel];
        name = *link;
        *link = last;
    }
    return last;
}

static uint32_t *
last_touch(struct coalescer *coalescer, const struct tgsi_operand *operand, unsigned channel)
{
    struct tgsi_channel_name name =
        final_name(coalescer, (struct tgsi_channel_name){operand->index, operand->file, channel});
    uint32_t base = name.file == TGSI_FILE_OUTPUT ? coalescer->program->temporary_count : 0;
    return &coalescer->touched[base + name.index][name.channel];
}

/* Whether the destination's old value is never wanted once the source has been written. */
static bool
may_write_early(const struct coalescer *coalescer, const struct tgsi_channel_usage *source,
                uint32_t touched)
{
    const struct tgsi_usage *usage = &coalescer->usage;
    uint32_t scope = usage->scope_start[coalescer->position];
    if (!scope && !touched && !coalescer->outputs_were_seen)
        return true;
    return tgsi_first_write_dominates(usage, source) && touched <= 2 * source->first_access &&
           usage->scope_start[source->first_access] == scope &&
           source->first_access > coalescer->last_exit;
}

static bool
may_rename(struct coalescer *coalescer, const struct tgsi_instruction *move, unsigned to)
{
    const struct tgsi_operand *destination = &move->destination;
    unsigned from = tgsi_swizzle_at(move->sources[0].swizzle, to);
    const struct tgsi_channel_usage *source =
        &coalescer->usage.temporaries[move->sources[0].index][from];
    if (coalescer->names[move->sources[0].index][from].file || (source->is_fixed && from != to) ||
        source->last_write > coalescer->position ||
        !may_write_early(coalescer, source, *last_touch(coalescer, destination, to)))
        return false;
    if (destination->file == TGSI_FILE_OUTPUT)
        return source->read_count == 1 &&
               __builtin_popcount(move->write_mask) == __builtin_popcount(source->group);
    return source->last_read == coalescer->position ||
           coalescer->usage.temporaries[destination->index][to].last_write == coalescer->position;
}

/* The destination takes over the source's uses, less the MOV. */
static void
inherit_usage(struct tgsi_channel_usage *destination, const struct tgsi_channel_usage *source,
              uint32_t position)
{
    if (destination->first_access == position) {
        destination->first_access = source->first_access;
        destination->starts_by_write = source->starts_by_write;
    }
    destination->last_read = MAX(destination->last_read, source->last_read);
    destination->read_count += source->read_count - 1;
    destination->is_fixed |= source->is_fixed;
}

/* All that must share a register with what the MOV reads is renamed, or nothing is. */
static void
coalesce(struct coalescer *coalescer, const struct tgsi_instruction *move)
{
    const struct tgsi_operand *source = &move->sources[0];
    unsigned group =
        coalescer->usage.temporaries[source->index][__builtin_ctz(tgsi_channels_at(move, 0))].group;
    const struct tgsi_operand *destination = &move->destination;
    unsigned targets = 0;
    unsigned taken = 0;
    for_each_bit (to, move->write_mask) {
        unsigned from = 1 << tgsi_swizzle_at(source->swizzle, to);
        if (from & ~taken && may_rename(coalescer, move, to)) {
            targets |= 1 << to;
            taken |= from;
        }
    }
    if (taken != group)
        return;

    for_each_bit (to, targets) {
        unsigned from = tgsi_swizzle_at(source->swizzle, to);
        coalescer->names[source->index][from] =
            (struct tgsi_channel_name){destination->index, destination->file, to};
        if (destination->file == TGSI_FILE_TEMPORARY)
            inherit_usage(&coalescer->usage.temporaries[destination->index][to],
                          &coalescer->usage.temporaries[source->index][from], coalescer->position);
    }
}

static bool
is_plain_move(const struct tgsi_instruction *move)
{
    const struct tgsi_operand *source = &move->sources[0];
    const struct tgsi_operand *destination = &move->destination;
    return move->opcode == TGSI_MOV && !move->saturate && tgsi_is_plain_temporary(source) &&
           !source->negate && !source->absolute && !destination->array &&
           !tgsi_same_register(source, destination);
}

static void
note_touches(struct coalescer *coalescer, struct tgsi_instruction *instruction)
{
    for (unsigned i = 0; i <= instruction->source_count; i++) {
        const struct tgsi_operand *operand = tgsi_operand_at(instruction, i);
        if (operand->file == TGSI_FILE_OUTPUT && operand->indirect) {
            coalescer->last_exit = coalescer->position;
            coalescer->outputs_were_seen = true;
        } else if (operand->file == TGSI_FILE_OUTPUT || tgsi_is_plain_temporary(operand)) {
            for_each_bit (channel, tgsi_channels_at(instruction, i))
                *last_touch(coalescer, operand, channel) =
                    2 * coalescer->position + (i == instruction->source_count);
        }
    }

    enum tgsi_opcode opcode = instruction->opcode;
    if (opcode == TGSI_BRK || opcode == TGSI_CONT || opcode == TGSI_RET || opcode == TGSI_EMIT)
        coalescer->last_exit = coalescer->position;
    coalescer->outputs_were_seen |= opcode == TGSI_RET || opcode == TGSI_EMIT;
}

void
tgsi_coalesce_moves(struct compilation *compilation, struct tgsi_program *program)
{
    struct arena scratch = *compilation->arena;
    struct coalescer coalescer = {.program = program, .usage = tgsi_find_usage(&scratch, program)};
    coalescer.names =
        arena_take_zeroed(&scratch, program->temporary_count, sizeof *coalescer.names);
    coalescer.touched = arena_take_zeroed(
        &scratch, program->temporary_count + program->outputs.count, sizeof *coalescer.touched);
    for_each_item (instruction, &program->instructions) {
        coalescer.position++;
        if (is_plain_move(instruction))
            coalesce(&coalescer, instruction);
        note_touches(&coalescer, instruction);
    }

    for (uint32_t i = 0; i < program->temporary_count; i++)
        for (unsigned channel = 0; channel < 4; channel++)
            if (coalescer.names[i][channel].file)
                final_name(&coalescer, (struct tgsi_channel_name){i, TGSI_FILE_TEMPORARY, channel});
    tgsi_rename_channels(program, coalescer.names);
}
