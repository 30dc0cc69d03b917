/* Declares the arrays that address registers index, and makes tables of constant ones. */
#include "frontend/glsl_to_tgsi/translator.h"

static unsigned
add_array(struct translator *translator, enum tgsi_file file, uint32_t first, uint32_t count)
{
    struct tgsi_program *program = translator->program;
    if (program->arrays.count == TGSI_MOST_ARRAYS)
        report_fatal(translator->compilation, (struct location){translator->line},
                     "the shader indexes more arrays than the limit of %d", TGSI_MOST_ARRAYS);
    VECTOR_PUSH(translator->arena, &program->arrays,
                {.file = file, .first = first, .count = count});
    return program->arrays.count;
}

unsigned
array_of_variable(struct translator *translator, const struct place *place)
{
    const struct ir_variable *variable = place->variable;
    struct storage *storage = translator->storages[variable->id];
    if (!storage) {
        storage = new_storage(translator, variable, 0);
        storage->first_register = translator->translation->placements[variable->id].first_register;
    }
    if (!storage->array)
        storage->array =
            add_array(translator, place->file, storage->first_register, variable->type->slot_count);
    return storage->array;
}

/* NULL if the constant buffer has no room. */
static const struct constant_table *
find_table(struct translator *translator, const struct ir_type *type, const uint32_t *components,
           bool is_lasting)
{
    struct translation *translation = translator->translation;
    size_t size = type->component_count * sizeof *components;
    spend_steps(translator, translation->tables.count);
    for (uint32_t i = 0; i < translation->tables.count; i++) {
        const struct constant_table *table = &translation->tables.items[i];
        if (table->type == type &&
            (table->components == components || memcmp(table->components, components, size) == 0))
            return table;
    }

    if (translation->constant_count + type->slot_count > LIMIT_CONSTANT_BUFFER_BYTES / 16)
        return NULL;
    struct constant_table table = {
        .first_register = translation->constant_count,
        .array = add_array(translator, TGSI_FILE_CONSTANT, translation->constant_count,
                           type->slot_count),
        .type = type,
        .components = is_lasting ? components : arena_copy(translator->arena, components, size),
    };
    translation->constant_count += type->slot_count;
    VECTOR_PUSH(translator->arena, &translation->tables, table);
    return &translation->tables.items[translation->tables.count - 1];
}

/* NULL unless every component of the variable is known to be a constant. */
static const struct constant_table *
table_of_storage(struct translator *translator, struct storage *storage, const struct ir_type *type)
{
    struct translation *translation = translator->translation;
    if (storage->table.value.index && cell_is_known(translator, storage, &storage->table))
        return &translation->tables.items[storage->table.value.index - 1];

    uint32_t innermost_scope = SCOPE_UNWRITTEN;
    translator->table_scratch.count = 0;
    for (const struct cell *cell = storage->cells; cell < storage->cells + type->component_count;
         cell++) {
        if (!cell_is_known(translator, storage, cell) || !is_constant(cell->value))
            return NULL;
        spend_steps(translator, 1);
        innermost_scope = MAX(innermost_scope, cell->scope);
        VECTOR_PUSH(translator->arena, &translator->table_scratch, cell->value.index);
    }

    const struct constant_table *table =
        find_table(translator, type, translator->table_scratch.items, false);
    if (table)
        storage->table = (struct cell){constant_scalar(table - translation->tables.items + 1),
                                       innermost_scope, storage->generation};
    return table;
}

unsigned
move_to_table(struct translator *translator, struct place *place)
{
    /* A driver uploads a table as it does a uniform, which is an array of one kind of value. */
    const struct ir_type *type = place->whole_type;
    if (!translator->makes_tables || !ir_is_numeric(ir_without_arrays(type)))
        return 0;
    if (!place->storage && !place->constants)
        return 0;
    const struct constant_table *table = place->storage
                                             ? table_of_storage(translator, place->storage, type)
                                             : find_table(translator, type, place->constants, true);
    if (!table)
        return 0;

    place->word +=
        4 * (table->first_register - (place->storage ? place->storage->first_register : 0));
    place->file = TGSI_FILE_CONSTANT;
    place->storage = NULL;
    place->constants = NULL;
    return table->array;
}
