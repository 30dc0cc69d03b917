/* ARB_shader_subroutine. A subroutine uniform is an integer in its own stage's default block that
 * holds the index of a function. docs/linking.md says how the reply lists both. */
#include "frontend/link/linker.h"

enum { MOST_SUBROUTINES = 256, SUBROUTINE_LOCATIONS = 1024 };

static bool
is_implementation(const struct ir_function *function)
{
    return function->implements.count && function->definition == function;
}

static bool
implements(const struct ir_function *function, const struct ir_variable *uniform)
{
    for_each_item (type, &function->implements)
        if (!strcmp((*type)->name, ir_without_arrays(uniform->type)->name))
            return true;
    return false;
}

void
check_subroutines(struct linker *linker, const struct ir_shader *shader)
{
    struct name_map names = {0};
    uint64_t indices[MOST_SUBROUTINES / 64] = {0};
    unsigned count = 0;
    for_each_item (item, &shader->functions) {
        struct ir_function *function = *item;
        if (!is_implementation(function))
            continue;
        int32_t index = function->subroutine_index;
        if (++count > MOST_SUBROUTINES || index >= MOST_SUBROUTINES)
            link_fatal(linker, "subroutine '%s' goes past the limit of %d", function->name,
                       MOST_SUBROUTINES);
        if (index >= 0 && indices[index / 64] >> index % 64 & 1)
            link_error(linker, "subroutine '%s' has the same index as another", function->name);
        if (index >= 0)
            indices[index / 64] |= (uint64_t)1 << index % 64;
        name_map_put(linker->context, &names, function->name, function);
    }
    if (!count)
        return;
    for_each_item (item, &shader->functions) {
        const struct ir_function *subroutine = name_map_get(&names, (*item)->name);
        if (subroutine && subroutine != *item && (*item)->definition == *item)
            link_error(linker, "subroutine '%s' cannot be overloaded", subroutine->name);
    }
}

static const struct ir_type *
as_integers(struct linker *linker, const struct ir_type *type)
{
    if (type->base != IR_ARRAY)
        return ir_scalar_type(IR_INT);
    return ir_array_type(linker->context, as_integers(linker, type->element), type->length);
}

struct subroutines {
    VECTOR(const struct ir_function *) functions;
    VECTOR(const struct uniform *) uniforms;
};

/* Until GL selects one, each element calls the first function that suits it. */
static const uint32_t *
default_selection(struct linker *linker, const struct subroutines *subroutines,
                  const struct ir_variable *variable)
{
    for_each_item (function, &subroutines->functions) {
        if (!implements(*function, variable))
            continue;
        uint32_t *indices = ARENA_JUNK_ARRAY(linker->arena, uint32_t, variable->type->slot_count);
        for (uint32_t i = 0; i < variable->type->slot_count; i++)
            indices[i] = (*function)->subroutine_index;
        return indices;
    }
    link_fatal(linker, "no function suits subroutine uniform '%s'", variable->name);
}

static void
add_subroutine_uniform(struct linker *linker, const struct ir_shader *shader,
                       struct subroutines *subroutines, struct ir_variable *variable,
                       struct location_set *locations)
{
    const char *name = arena_printf(linker->arena, "subroutine.%s.%s",
                                    link_stage_name(shader->stage), variable->name);
    struct uniform *uniform = add_own_uniform(linker, name, as_integers(linker, variable->type));
    uniform->variable = variable;
    uniform->is_hidden = true;
    uniform->initial_value = default_selection(linker, subroutines, variable);
    uniform->location =
        ir_has_layout(&variable->qualifiers, IR_LOCATION)
            ? variable->qualifiers.layout[IR_LOCATION]
            : next_free_locations(linker, locations, variable->name, variable->type->slot_count);
    linker->placements[variable->id].first_register = uniform->first_register;
    VECTOR_PUSH(linker->arena, &subroutines->uniforms, uniform);
}

static void
describe_function(struct linker *linker, const struct ir_shader *shader,
                  const struct subroutines *subroutines, const struct ir_function *function)
{
    VECTOR(uint32_t) words = {0};
    VECTOR_PUSH(linker->arena, &words, function->subroutine_index);
    for_each_item (uniform, &subroutines->uniforms)
        if (implements(function, (*uniform)->variable))
            VECTOR_PUSH(linker->arena, &words, (*uniform)->location);

    const char *name = arena_printf(linker->arena, "subroutine_function.%s.%s",
                                    link_stage_name(shader->stage), function->name);
    struct nv50cc_uniform entry = blank_uniform_entry(name, ir_scalar_type(IR_INT));
    entry.hidden = true;
    entry.array_size = words.count;
    entry.initial_value = words.items;
    entry.initial_word_count = words.count;
    VECTOR_PUSH(linker->arena, &linker->other_uniforms, entry);
}

void
place_subroutine_uniforms(struct linker *linker, const struct ir_shader *shader)
{
    struct subroutines subroutines = {0};
    for_each_item (function, &shader->functions)
        if (is_implementation(*function))
            VECTOR_PUSH(linker->arena, &subroutines.functions, *function);

    struct location_set locations = {.limit = SUBROUTINE_LOCATIONS};
    for_each_item (item, &shader->variables) {
        const struct ir_variable *variable = *item;
        if (is_subroutine(variable) && ir_has_layout(&variable->qualifiers, IR_LOCATION) &&
            !reserve_locations(linker, &locations, variable->name,
                               variable->qualifiers.layout[IR_LOCATION],
                               variable->type->slot_count))
            link_error(linker, "the location of subroutine uniform '%s' overlaps another's",
                       variable->name);
    }
    for_each_item (variable, &shader->variables)
        if (is_subroutine(*variable) && (*variable)->is_used)
            add_subroutine_uniform(linker, shader, &subroutines, *variable, &locations);
    for_each_item (function, &subroutines.functions)
        describe_function(linker, shader, &subroutines, *function);
}
