#include "tgsi/passes/usage.h"

void
tgsi_join_groups(struct tgsi_channel_usage *channels, unsigned mask)
{
    unsigned group = mask;
    for_each_bit (channel, mask)
        group |= channels[channel].group;
    for_each_bit (channel, group)
        channels[channel].group = group;
}

static void
note_operands(struct tgsi_usage *usage, struct tgsi_instruction *instruction, uint32_t position)
{
    for (unsigned i = 0; i <= instruction->source_count; i++) {
        const struct tgsi_operand *operand = tgsi_operand_at(instruction, i);
        if (!tgsi_is_plain_temporary(operand))
            continue;
        bool is_write = i == instruction->source_count;
        unsigned mask = tgsi_channels_at(instruction, i);
        tgsi_join_groups(usage->temporaries[operand->index], mask);

        for_each_bit (number, mask) {
            struct tgsi_channel_usage *channel = &usage->temporaries[operand->index][number];
            if (!channel->first_access) {
                channel->first_access = position;
                channel->starts_by_write = is_write;
            }
            *(is_write ? &channel->last_write : &channel->last_read) = position;
            channel->read_count += !is_write;
            channel->is_fixed |= is_write && tgsi_has_fixed_channels(instruction);
        }
    }
}

struct tgsi_usage
tgsi_find_usage(struct arena *arena, struct tgsi_program *program)
{
    uint32_t count = program->instructions.count;
    struct tgsi_usage usage = {
        .temporaries =
            arena_take_zeroed(arena, program->temporary_count, sizeof *usage.temporaries),
        .scope_start = ARENA_ARRAY(arena, uint32_t, count + 1),
        .scope_end = ARENA_ARRAY(arena, uint32_t, count + 1),
    };
    uint32_t scope = 0;
    usage.scope_end[0] = count + 1;
    for (uint32_t position = 1; position <= count; position++) {
        struct tgsi_instruction *instruction = &program->instructions.items[position - 1];
        if (tgsi_closes_scope(instruction->opcode)) {
            usage.scope_end[scope] = position;
            scope = usage.scope_start[scope];
        }
        usage.scope_start[position] = scope;
        if (tgsi_opens_scope(instruction->opcode))
            scope = position;
        note_operands(&usage, instruction, position);
    }
    return usage;
}

static void
rename_source(struct tgsi_instruction *instruction, unsigned index,
              const struct tgsi_channel_name *names)
{
    struct tgsi_operand *source = &instruction->sources[index];
    unsigned positions = tgsi_positions_read(instruction, index);
    uint8_t old_swizzle = source->swizzle;
    struct tgsi_channel_name first = names[tgsi_swizzle_at(old_swizzle, __builtin_ctz(positions))];
    if (!first.file)
        return;
    source->file = first.file;
    source->index = first.index;
    source->swizzle = tgsi_broadcast(first.channel);
    for_each_bit (position, positions)
        tgsi_set_swizzle_at(source, position,
                            names[tgsi_swizzle_at(old_swizzle, position)].channel);
}

/* A lane-wise instruction's sources follow its result to the new channels. */
static struct tgsi_operand
move_positions(struct tgsi_operand source, unsigned mask, const struct tgsi_channel_name *names)
{
    struct tgsi_operand moved = tgsi_lane(source, __builtin_ctz(mask));
    moved.literals = moved.ones = 0;
    for_each_bit (from, mask) {
        unsigned to = names[from].channel;
        tgsi_set_swizzle_at(&moved, to, tgsi_swizzle_at(source.swizzle, from));
        moved.literals |= (source.literals >> from & 1) << to;
        moved.ones |= (source.ones >> from & 1) << to;
    }
    return moved;
}

static void
rename_destination(struct tgsi_instruction *instruction, const struct tgsi_channel_name *names)
{
    unsigned mask = instruction->write_mask;
    struct tgsi_channel_name first = names[__builtin_ctz(mask)];
    if (!first.file)
        return;
    instruction->destination = tgsi_register(first.file, first.index);
    instruction->write_mask = 0;
    for_each_bit (channel, mask)
        instruction->write_mask |= 1 << names[channel].channel;
    for (unsigned i = 0; tgsi_is_lanewise(instruction) && i < instruction->source_count; i++)
        instruction->sources[i] = move_positions(instruction->sources[i], mask, names);
}

static void
drop_idle_channels(struct tgsi_instruction *move)
{
    const struct tgsi_operand *source = &move->sources[0];
    if (move->saturate || !tgsi_same_register(source, &move->destination))
        return;
    for_each_bit (channel, move->write_mask & ~source->literals)
        if (tgsi_swizzle_at(source->swizzle, channel) == channel)
            move->write_mask &= ~(1 << channel);
    if (!move->write_mask)
        tgsi_delete(move);
}

void
tgsi_rename_channels(struct tgsi_program *program, struct tgsi_channel_name (*names)[4])
{
    for_each_item (instruction, &program->instructions) {
        for (unsigned i = 0; i < instruction->source_count; i++)
            if (tgsi_is_plain_temporary(&instruction->sources[i]))
                rename_source(instruction, i, names[instruction->sources[i].index]);
        if (tgsi_is_plain_temporary(&instruction->destination))
            rename_destination(instruction, names[instruction->destination.index]);
        if (instruction->opcode == TGSI_MOV)
            drop_idle_channels(instruction);
    }
}
