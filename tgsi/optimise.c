/* The order of the passes on TGSI. */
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

static void
prune(struct compilation *compilation, struct tgsi_program *program)
{
    if (has_temporary_arrays(program))
        label_arrays(program, *compilation->arena);
    tgsi_remove_dead_code(program, compilation->settings->disabled[PASS_TGSI_DEAD_CODE], NULL,
                          *compilation->arena);
    if (has_temporary_arrays(program))
        label_arrays(program, *compilation->arena);
}

/* From GLSL, the registers are still the linker's provisional ones. */
static void
trace(struct compilation *compilation, const struct tgsi_program *program, const char *when)
{
    if (compilation->settings->listing != NV50CC_LISTING_PASSES)
        return;
    text_printf(&compilation->listing, "# TGSI, %s %s\n", when,
                pass_table[PASS_TGSI_DEAD_CODE].name);
    tgsi_print(&compilation->listing, program);
}

void
tgsi_optimise(struct compilation *compilation, struct tgsi_program *program)
{
    uint32_t count = program->instructions.count;
    trace(compilation, program, "before");
    prune(compilation, program);
    if (program->instructions.count != count)
        trace(compilation, program, "after");
}

typedef void tgsi_pass(struct compilation *compilation, struct tgsi_program *program);

static void
run(struct compilation *compilation, struct tgsi_program *program, enum pass_id id, tgsi_pass *pass)
{
    if (!compilation->settings->disabled[id]) {
        pass(compilation, program);
        prune(compilation, program);
    }
}

static void
simplify(struct compilation *compilation, struct tgsi_program *program)
{
    run(compilation, program, PASS_TGSI_COPY_PROPAGATE, tgsi_propagate_copies);
    run(compilation, program, PASS_TGSI_SHARE_RESULTS, tgsi_share_results);
    run(compilation, program, PASS_TGSI_COPY_PROPAGATE, tgsi_propagate_copies);
    run(compilation, program, PASS_TGSI_COMBINE, tgsi_combine);
}

void
tgsi_finish(struct compilation *compilation, struct tgsi_program *program)
{
    const struct settings *settings = compilation->settings;
    simplify(compilation, program);
    run(compilation, program, PASS_TGSI_FLATTEN_SHORT_IFS, tgsi_flatten_short_ifs);
    if (settings->option_given[OPTION_MAX_IF_DEPTH])
        tgsi_limit_if_depth(compilation, program);
    simplify(compilation, program);

    run(compilation, program, PASS_LOWER_INSTRUCTIONS, tgsi_lower_instructions);
    run(compilation, program, PASS_TGSI_COPY_PROPAGATE, tgsi_propagate_copies);
    run(compilation, program, PASS_TGSI_COALESCE_MOVES, tgsi_coalesce_moves);
    run(compilation, program, PASS_TGSI_JOIN_LANES, tgsi_join_lanes);
    if (settings->options[OPTION_EXTENDED_SWIZZLES]) {
        tgsi_extend_swizzles(compilation, program);
        prune(compilation, program);
    }

    run(compilation, program, PASS_MERGE_REGISTERS, tgsi_merge_registers);
    run(compilation, program, PASS_RENUMBER_REGISTERS, tgsi_renumber_registers);
    run(compilation, program, PASS_TGSI_PACK_IMMEDIATES, tgsi_pack_immediates);
}
