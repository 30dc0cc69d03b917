/* The default block's uniforms: matching them across stages, and describing them as GL sees them.
 * A uniform is active if a shader uses or initialises it, whether or not the code reads it. */
#include "frontend/link/linker.h"
#include "frontend/link/parts.h"

enum { UNIFORM_LOCATIONS = 98304 }; /* GL_MAX_UNIFORM_LOCATIONS, as in Mesa */

static bool
is_plain_uniform(const struct ir_variable *variable)
{
    return variable->mode == IR_MODE_UNIFORM && !variable->block && !is_subroutine(variable);
}

void
match_uniforms(struct linker *linker, struct ir_shader *shader)
{
    for_each_item (item, &shader->variables) {
        struct ir_variable *variable = *item;
        if ((variable->mode != IR_MODE_UNIFORM && variable->mode != IR_MODE_BUFFER) ||
            is_subroutine(variable))
            continue;
        if (variable->block)
            match_block(linker, variable);
        if (is_block_instance(variable))
            continue;

        struct uniform *uniform = name_map_get(&linker->uniforms_by_name, variable->name);
        if (uniform) {
            reconcile_variables(linker, uniform->variable, variable);
            continue;
        }
        uniform = ARENA_NEW(linker->arena, struct uniform);
        uniform->variable = variable;
        name_map_put(linker->context, &linker->uniforms_by_name, variable->name, uniform);
        if (is_plain_uniform(variable))
            VECTOR_PUSH(linker->arena, &linker->uniforms, uniform);
    }
}

void
size_uniform_arrays(struct linker *linker, struct ir_shader *shader)
{
    for_each_item (item, &shader->variables) {
        struct ir_variable *variable = *item;
        if (!is_plain_uniform(variable) || !is_unsized(variable->type))
            continue;
        struct uniform *uniform = name_map_get(&linker->uniforms_by_name, variable->name);
        const struct ir_type *agreed = uniform->variable->type;
        if (is_unsized(agreed))
            agreed = implicit_array_type(linker, uniform->variable);
        ir_set_variable_type(
            variable, ir_array_type(linker->context, variable->type->element, agreed->length));
    }
}

static void
activate(struct linker *linker, struct uniform *uniform, const char *name,
         const struct ir_type *type)
{
    if (linker->constant_count + type->slot_count > MOST_PROVISIONAL_CONSTANTS)
        link_fatal(linker, "with '%s', the uniforms take more than %d vectors", name,
                   MOST_PROVISIONAL_CONSTANTS);
    uniform->name = name;
    uniform->type = type;
    uniform->first_register = linker->constant_count;
    uniform->location = NV50CC_NONE;
    uniform->is_used = true;
    linker->constant_count += type->slot_count;
}

void
place_uniforms(struct linker *linker, const struct ir_shader *shader)
{
    for_each_item (item, &shader->variables) {
        const struct ir_variable *variable = *item;
        if (variable->mode == IR_MODE_BUFFER)
            link_fatal(linker, "shader storage blocks are not supported on Tesla");
        if (variable->mode != IR_MODE_UNIFORM || is_subroutine(variable) ||
            !(variable->is_used || variable->initializer))
            continue;
        if (variable->block) {
            place_block_variable(linker, variable);
            continue;
        }

        struct uniform *uniform = name_map_get(&linker->uniforms_by_name, variable->name);
        if (!uniform->is_used) {
            const struct ir_expr *initializer = uniform->variable->initializer;
            activate(linker, uniform, variable->name, variable->type);
            uniform->initial_value = initializer ? initializer->components : NULL;
            uniform->is_state = variable->builtin;
        }
        linker->placements[variable->id].first_register = uniform->first_register;
    }
}

struct uniform *
add_own_uniform(struct linker *linker, const char *name, const struct ir_type *type)
{
    struct uniform *uniform = ARENA_NEW(linker->arena, struct uniform);
    activate(linker, uniform, name, type);
    VECTOR_PUSH(linker->arena, &linker->uniforms, uniform);
    return uniform;
}

/* ---- Locations ---- */

/* One for each number or sampler, so a matrix takes one. */
static uint64_t
location_count(const struct ir_type *type)
{
    if (type->base == IR_ARRAY)
        return type->length * location_count(type->element);
    uint64_t count = !ir_is_record(type);
    for (uint32_t i = 0; i < type->length; i++)
        count += location_count(type->fields[i].type);
    return count;
}

bool
reserve_locations(struct linker *linker, struct location_set *set, const char *name, int32_t first,
                  uint32_t count)
{
    if (first < 0 || (uint64_t)first + count > set->limit)
        link_fatal(linker, "uniform '%s' at location %d goes past the last location, %u", name,
                   first, set->limit - 1);
    uint32_t missing = first + count - MIN(first + count, set->taken.count);
    VECTOR_RESERVE(linker->arena, &set->taken, missing);
    while (missing--)
        set->taken.items[set->taken.count++] = false;

    if (count && memchr(&set->taken.items[first], true, count))
        return false;
    if (count)
        memset(&set->taken.items[first], true, count);
    return true;
}

int32_t
next_free_locations(struct linker *linker, struct location_set *set, const char *name,
                    uint32_t count)
{
    uint32_t first = set->next;
    for (uint32_t at = first; at < first + count && at < set->taken.count; at++)
        if (set->taken.items[at])
            first = at + 1;
    if (first + count > set->limit)
        link_fatal(linker, "there is no room for uniform '%s' among the %u locations", name,
                   set->limit);
    set->next = first + count;
    return first;
}

/* An explicit location is reserved even if its uniform is inactive. */
static void
assign_locations(struct linker *linker)
{
    struct location_set set = {.limit = UNIFORM_LOCATIONS};
    for_each_item (item, &linker->uniforms) {
        struct uniform *uniform = *item;
        const struct ir_variable *variable = uniform->variable;
        if (!variable || variable->builtin || uniform->is_hidden ||
            !ir_has_layout(&variable->qualifiers, IR_LOCATION))
            continue;
        uniform->location = variable->qualifiers.layout[IR_LOCATION];
        uint32_t count = variable->type->slot_count > 4 * UNIFORM_LOCATIONS
                             ? UNIFORM_LOCATIONS + 1
                             : location_count(variable->type);
        if (!reserve_locations(linker, &set, variable->name, uniform->location, count))
            link_error(linker, "the location of uniform '%s' overlaps another's", variable->name);
    }
    for_each_item (item, &linker->uniforms) {
        struct uniform *uniform = *item;
        if (uniform->is_used && !uniform->is_state && !uniform->is_hidden &&
            uniform->location == NV50CC_NONE)
            uniform->location =
                next_free_locations(linker, &set, uniform->name, location_count(uniform->type));
    }
}

/* ---- Leaves ---- */

static bool
any_stage_reads(const struct linker *linker, const struct part *part)
{
    for_each_stage (stage, linker)
        for (uint32_t i = 0; i < part->type->slot_count; i++)
            if (stage->read_counts[part->slot + i])
                return true;
    return false;
}

static bool
any_stage_indexes(const struct linker *linker, const struct part *part)
{
    for_each_stage (stage, linker)
        if (stage->is_indexed[part->slot])
            return true;
    return false;
}

static void
set_initial_value(struct linker *linker, const struct uniform *uniform, const struct part *part,
                  struct nv50cc_uniform *entry)
{
    uint32_t count = part->type->component_count;
    if (uniform->initial_value) {
        entry->initial_value = uniform->initial_value + part->component;
        entry->initial_word_count = count;
    } else if (part->type->has_sampler && uniform->variable &&
               ir_has_layout(&uniform->variable->qualifiers, IR_BINDING)) {
        uint32_t *units = ARENA_JUNK_ARRAY(linker->arena, uint32_t, count);
        for (uint32_t i = 0; i < count; i++)
            units[i] = uniform->variable->qualifiers.layout[IR_BINDING] + part->component + i;
        entry->initial_value = units;
        entry->initial_word_count = count;
    }
}

struct nv50cc_uniform
blank_uniform_entry(const char *name, const struct ir_type *type)
{
    return (struct nv50cc_uniform){
        .name = name,
        .type = ir_without_arrays(type)->gl_type,
        .array_size = type->length,
        .location = NV50CC_NONE,
        .block = NV50CC_NONE,
        .offset = NV50CC_NONE,
        .stage_offsets = {NV50CC_NONE, NV50CC_NONE, NV50CC_NONE},
    };
}

static void
add_leaf(struct linker *linker, struct uniform *uniform, const struct part *part)
{
    const struct ir_type *element = ir_without_arrays(part->type);
    struct uniform_leaf *leaf = VECTOR_APPEND(linker->arena, &linker->leaves);
    *leaf = (struct uniform_leaf){part->type, part->slot, uniform,
                                  blank_uniform_entry(part->name, part->type)};
    struct nv50cc_uniform *entry = &leaf->entry;
    entry->hidden = uniform->is_hidden;
    entry->location = uniform->location;
    if (uniform->location != NV50CC_NONE)
        uniform->location += MAX(part->type->length, 1);
    if (!element->has_sampler) {
        entry->array_stride = part->type->length ? 16 * element->slot_count : 0;
        entry->matrix_stride = ir_is_matrix(element) ? 16 : 0;
    }
    set_initial_value(linker, uniform, part, entry);
}

/* Of GL's state and the compiler's tables, only what is read is listed. An array of state goes
 * element by element, so that gl_TextureMatrix[7] does not bring seven others with it. */
static void
add_leaves(struct linker *linker, struct uniform *uniform, const struct part *whole)
{
    bool is_split = uniform->is_state && whole->type->length && !any_stage_indexes(linker, whole);
    if (is_leaf(whole->type) && !is_split) {
        add_leaf(linker, uniform, whole);
        return;
    }
    for (uint32_t i = 0; i < whole->type->length; i++) {
        struct part part = unnamed_part(whole, i);
        if (uniform->is_state && !any_stage_reads(linker, &part))
            continue;
        part.name = part_name(linker->arena, whole, i);
        add_leaves(linker, uniform, &part);
    }
}

void
collect_uniform_leaves(struct linker *linker)
{
    assign_locations(linker);
    VECTOR_RESERVE(linker->arena, &linker->leaves, linker->uniforms.count);
    for_each_item (item, &linker->uniforms) {
        struct uniform *uniform = *item;
        struct part whole = {uniform->name, uniform->type, uniform->first_register};
        bool only_if_read = uniform->is_state || (uniform->is_hidden && !uniform->variable);
        if (uniform->is_used && (!only_if_read || any_stage_reads(linker, &whole)))
            add_leaves(linker, uniform, &whole);
    }
}

void
describe_uniforms(struct linker *linker)
{
    uint32_t state_count = 0;
    for_each_item (leaf, &linker->leaves)
        state_count += leaf->uniform->is_state;
    uint32_t count = linker->leaves.count - state_count + linker->other_uniforms.count;

    struct nv50cc_uniform *uniform = ARENA_JUNK_ARRAY(linker->arena, struct nv50cc_uniform, count);
    struct nv50cc_uniform *state =
        ARENA_JUNK_ARRAY(linker->arena, struct nv50cc_uniform, state_count);
    struct nv50cc_reply *reply = linker->reply;
    reply->uniforms = uniform;
    reply->uniform_count = count;
    reply->state_references = state;
    reply->state_reference_count = state_count;
    for_each_item (leaf, &linker->leaves)
        *(leaf->uniform->is_state ? state++ : uniform++) = leaf->entry;
    for_each_item (entry, &linker->other_uniforms)
        *uniform++ = *entry;
}
