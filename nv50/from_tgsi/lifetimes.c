/* Finds how far each variable may be read, so that no phi is made for a temporary that lives within
 * one arm or one turn of a loop. Erring late costs only a dead phi. */
#include "nv50/from_tgsi/translator.h"

struct survey {
    struct translator *translator;
    uint32_t position;
    uint32_t *last_writes;    /* by variable: a position, plus 1 */
    uint32_t *block_of;       /* by position: where the innermost block around it opens */
    uint32_t *loop_of;        /* likewise, the innermost loop; 0 for none */
    bool *is_closed;          /* by the position at which a block opens */
    VECTOR(uint32_t) carried; /* to be kept to the end of the outermost loop */
};

static void
note_read(struct survey *survey, uint32_t variable)
{
    struct lifetime *lifetime = &survey->translator->lifetimes[variable];
    lifetime->last_read = MAX(lifetime->last_read, survey->position);

    uint32_t loop = survey->loop_of[survey->position];
    uint32_t write = survey->last_writes[variable];
    if (!loop || (write > loop && !survey->is_closed[survey->block_of[write - 1]]))
        return;
    lifetime->is_carried = true;
    VECTOR_PUSH(survey->translator->arena, &survey->carried, variable);
}

static void
note_address_reads(struct survey *survey, const struct tgsi_operand *operand)
{
    uint32_t first = variable_of(survey->translator, TGSI_FILE_ADDRESS, 0, 0);
    if (operand->indirect)
        note_read(survey, first + operand->indirect - 1);
    if (operand->dimension_indirect)
        note_read(survey, first + operand->dimension_indirect - 1);
}

static void
note_accesses(struct survey *survey, const struct tgsi_instruction *instruction)
{
    for (unsigned i = 0; i < instruction->source_count; i++) {
        const struct tgsi_operand *source = &instruction->sources[i];
        note_address_reads(survey, source);
        if (source->file != TGSI_FILE_TEMPORARY || source->array)
            continue;
        for_each_bit (channel,
                      tgsi_swizzle_mask(source->swizzle, tgsi_positions_read(instruction, i)))
            note_read(survey, 4 * source->index + channel);
    }

    const struct tgsi_operand *destination = &instruction->destination;
    if (!instruction->write_mask)
        return;
    note_address_reads(survey, destination);
    if (destination->indirect)
        return;
    for_each_bit (channel, instruction->write_mask)
        survey->last_writes[variable_of(survey->translator, destination->file, destination->index,
                                        channel)] = survey->position + 1;
}

/* Sets the block and loop of the next position. */
static void
follow_nesting(struct survey *survey, enum tgsi_opcode opcode)
{
    uint32_t position = survey->position;
    uint32_t block = survey->block_of[position];
    uint32_t loop = survey->loop_of[position];

    if (opcode == TGSI_ELSE || opcode == TGSI_ENDIF || opcode == TGSI_ENDLOOP) {
        survey->is_closed[block] = true;
        loop = survey->loop_of[block - 1];
        block = survey->block_of[block - 1];
        survey->block_of[position] = block;
    }
    if (opcode == TGSI_IF || opcode == TGSI_UIF || opcode == TGSI_ELSE || opcode == TGSI_BGNLOOP)
        block = position + 1;
    if (opcode == TGSI_BGNLOOP)
        loop = block;
    if (opcode == TGSI_ENDLOOP && !loop) {
        for_each_item (variable, &survey->carried) {
            uint32_t *last_read = &survey->translator->lifetimes[*variable].last_read;
            *last_read = MAX(*last_read, position);
        }
        survey->carried.count = 0;
    }
    survey->block_of[position + 1] = block;
    survey->loop_of[position + 1] = loop;
}

static const struct lifetime kept_forever = {.last_read = UINT32_MAX, .is_carried = true};

static void
keep_forever(struct translator *translator, enum tgsi_file file, uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < 4 * count; i++)
        translator->lifetimes[variable_of(translator, file, first, i)] = kept_forever;
}

void
find_lifetimes(struct translator *translator)
{
    const struct tgsi_program *program = translator->program;
    struct arena *arena = translator->arena;
    uint32_t count = program->instructions.count;
    translator->lifetimes = ARENA_ARRAY(arena, struct lifetime, translator->variable_count);
    translator->lifetimes[translator->is_discarded] = kept_forever;
    keep_forever(translator, TGSI_FILE_OUTPUT, 0, program->outputs.count);
    for_each_item (array, &program->arrays)
        if (array->file == TGSI_FILE_TEMPORARY)
            keep_forever(translator, TGSI_FILE_TEMPORARY, array->first, array->count);

    struct survey survey = {
        .translator = translator,
        .last_writes = ARENA_ARRAY(arena, uint32_t, translator->variable_count),
        .block_of = ARENA_ARRAY(arena, uint32_t, count + 1),
        .loop_of = ARENA_ARRAY(arena, uint32_t, count + 1),
        .is_closed = ARENA_ARRAY(arena, bool, count + 1),
    };
    for (; survey.position < count; survey.position++) {
        note_accesses(&survey, &program->instructions.items[survey.position]);
        follow_nesting(&survey, program->instructions.items[survey.position].opcode);
    }
}
