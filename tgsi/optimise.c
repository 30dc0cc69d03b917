/* The order of the passes on TGSI. */
#include "api/settings.h"
#include "tgsi/passes/passes.h"

/* Sets `array` on the direct uses of each TEMP array that is indexed somewhere. An array that never
 * is becomes plain temporaries. */
static void
label_arrays(struct tgsi_program *program, struct arena scratch)
{
    bool *is_indexed = ARENA_ARRAY(&scratch, bool, program->arrays.count + 1);
    for_each_item (instruction, &program->instructions)
        for (unsigned i = 0; i <= instruction->source_count; i++)
            if (tgsi_operand_at(instruction, i)->indirect)
                is_indexed[tgsi_operand_at(instruction, i)->array] = true;

    uint16_t *labels = ARENA_ARRAY(&scratch, uint16_t, program->temporary_count);
    for (uint32_t label = 1; label <= program->arrays.count; label++) {
        struct tgsi_array *array = &program->arrays.items[label - 1];
        if (array->file != TGSI_FILE_TEMPORARY)
            continue;
        if (!is_indexed[label])
            array->count = array->usage_mask = 0;
        for (uint32_t i = 0; i < array->count; i++)
            labels[array->first + i] = label;
    }

    for_each_item (instruction, &program->instructions) {
        for (unsigned i = 0; i <= instruction->source_count; i++) {
            struct tgsi_operand *operand = tgsi_operand_at(instruction, i);
            if (operand->file == TGSI_FILE_TEMPORARY && !operand->indirect)
                operand->array = labels[operand->index];
        }
    }
}

static bool
has_temporary_arrays(struct tgsi_program *program)
{
    for_each_item (array, &program->arrays)
        if (array->file == TGSI_FILE_TEMPORARY && array->count)
            return true;
    return false;
}

void
tgsi_optimise(struct compilation *compilation, struct tgsi_program *program)
{
    if (has_temporary_arrays(program))
        label_arrays(program, *compilation->arena);
    tgsi_remove_dead_code(program, compilation->settings->disabled[PASS_TGSI_DEAD_CODE],
                          *compilation->arena);
    if (has_temporary_arrays(program))
        label_arrays(program, *compilation->arena);
}

void
tgsi_finish(struct compilation *compilation, struct tgsi_program *program)
{
    tgsi_optimise(compilation, program);
}
