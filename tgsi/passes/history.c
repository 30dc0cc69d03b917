#include "tgsi/passes/history.h"

static uint32_t *
address_stamps(const struct tgsi_history *history)
{
    return &history->stamps[4 * history->program->temporary_count];
}

static void
stamp(struct tgsi_history *history, const struct tgsi_instruction *instruction, uint32_t position)
{
    const struct tgsi_operand *destination = &instruction->destination;
    if (!tgsi_is_plain_temporary(destination) && destination->file != TGSI_FILE_ADDRESS)
        return;
    uint32_t *stamps =
        destination->file == TGSI_FILE_ADDRESS ? address_stamps(history) : history->stamps;
    for_each_bit (channel, instruction->write_mask)
        stamps[4 * (size_t)destination->index + channel] = position + 1;
}

static void
stamp_loop(struct tgsi_history *history, uint32_t start)
{
    const struct tgsi_instruction *instruction = &history->program->instructions.items[start + 1];
    for (int depth = 1; depth; instruction++) {
        depth += (instruction->opcode == TGSI_BGNLOOP) - (instruction->opcode == TGSI_ENDLOOP);
        stamp(history, instruction, start);
    }
}

static void
record(struct tgsi_history *history, const struct tgsi_instruction *instruction, uint32_t position)
{
    if (tgsi_closes_scope(instruction->opcode)) {
        history->scope_is_over[history->scope] = true;
        history->scope = history->scope_of[history->scope - 1];
    }
    history->scope_of[position] = history->scope;
    if (tgsi_opens_scope(instruction->opcode))
        history->scope = position + 1;

    if (instruction->opcode == TGSI_BGNLOOP)
        stamp_loop(history, position);
    stamp(history, instruction, position);
}

void
tgsi_sweep_forward(struct arena *arena, struct tgsi_program *program, tgsi_rewrite *rewrite,
                   void *state)
{
    uint32_t count = program->instructions.count;
    struct tgsi_history history = {
        .arena = arena,
        .program = program,
        .stamps =
            ARENA_ARRAY(arena, uint32_t, 4 * (program->temporary_count + program->address_count)),
        .scope_of = ARENA_ARRAY(arena, uint32_t, count),
        .scope_is_over = ARENA_ARRAY(arena, bool, count + 1),
    };
    for (uint32_t position = 0; position < count; position++) {
        rewrite(state, &history, &program->instructions.items[position]);
        record(&history, &program->instructions.items[position], position);
    }
}

uint32_t
tgsi_version(const struct tgsi_history *history, const struct tgsi_operand *operand,
             unsigned channel)
{
    uint32_t version = 0;
    if (tgsi_is_plain_temporary(operand))
        return history->stamps[4 * operand->index + channel];
    if (operand->file == TGSI_FILE_TEMPORARY || operand->file == TGSI_FILE_OUTPUT)
        return UINT32_MAX;
    if (operand->indirect)
        version = address_stamps(history)[operand->indirect - 1];
    if (operand->dimension_indirect)
        version = MAX(version, address_stamps(history)[operand->dimension_indirect - 1]);
    return version;
}

const struct tgsi_instruction *
tgsi_writer(const struct tgsi_history *history, const struct tgsi_operand *operand,
            unsigned channel)
{
    uint32_t version = 0;
    if (operand->file == TGSI_FILE_ADDRESS)
        version = address_stamps(history)[4 * operand->index + channel];
    else if (tgsi_is_plain_temporary(operand))
        version = tgsi_version(history, operand, channel);
    if (!version || history->scope_is_over[history->scope_of[version - 1]])
        return NULL;
    const struct tgsi_instruction *writer = &history->program->instructions.items[version - 1];
    return writer->write_mask ? writer : NULL;
}

bool
tgsi_is_unchanged(const struct tgsi_history *history, const struct tgsi_instruction *earlier,
                  const struct tgsi_operand *source, unsigned channels)
{
    uint32_t position = earlier - history->program->instructions.items;
    for_each_bit (channel, channels)
        if (tgsi_version(history, source, channel) > position)
            return false;
    return true;
}
