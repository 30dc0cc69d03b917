/* Pairs each input of a stage with an output of the stage before, by location or by name, and
 * checks that the two agree. */
#include "frontend/link/linker.h"

struct location_table {
    const struct varying *owners[VARYING_LOCATIONS][4];
};

struct boundary {
    struct linker *linker;
    struct stage *producer;
    struct stage *consumer;
    struct name_map outputs;
    const struct location_table *located_outputs; /* or NULL */
    const struct varying *builtin_outputs[IR_BUILTIN_VIEWPORT_INDEX + 1];
};

/* ---- Explicit locations ---- */

static unsigned
first_component(const struct varying *varying)
{
    return layout_or(varying->qualifiers, IR_COMPONENT, 0) & 3;
}

/* What keeps two varyings from sharing a location, or NULL. */
static const char *
sharing_obstacle(const struct varying *a, const struct varying *b)
{
    const struct ir_type *type_a = ir_without_arrays(a->type), *type_b = ir_without_arrays(b->type);
    if (ir_is_record(type_a) || ir_is_record(type_b) ||
        ir_is_integer(type_a) != ir_is_integer(type_b))
        return "types";
    if (MAX(a->qualifiers->interpolation, IR_SMOOTH) !=
            MAX(b->qualifiers->interpolation, IR_SMOOTH) ||
        a->qualifiers->centroid != b->qualifiers->centroid ||
        a->qualifiers->sample != b->qualifiers->sample)
        return "interpolation";
    return NULL;
}

static void
claim_location(struct linker *linker, const struct varying *owners[4],
               const struct varying *varying, unsigned location, unsigned mask)
{
    if (mask > TGSI_XYZW)
        link_fatal(linker, "'%s' does not fit after component %u", varying->name,
                   first_component(varying));
    for (unsigned channel = 0; channel < 4; channel++) {
        const struct varying *other = owners[channel];
        if (other && mask >> channel & 1)
            link_fatal(linker, "'%s' and '%s' overlap at location %u, component %u", other->name,
                       varying->name, location, channel);
        const char *obstacle = other ? sharing_obstacle(other, varying) : NULL;
        if (obstacle)
            link_fatal(linker, "'%s' and '%s' share location %u, but differ in their %s",
                       other->name, varying->name, location, obstacle);
        if (mask >> channel & 1)
            owners[channel] = varying;
    }
}

/* NULL if no varying has a location. */
static const struct location_table *
map_locations(struct linker *linker, const struct interface *interface)
{
    struct location_table *table = NULL;
    for_each_item (varying, &interface->varyings) {
        if (varying->location == NV50CC_NONE)
            continue;
        if ((uint64_t)varying->location > VARYING_LOCATIONS ||
            varying->location + varying->type->slot_count > VARYING_LOCATIONS)
            link_fatal(linker, "'%s' at location %d goes past the last location, %d", varying->name,
                       varying->location, VARYING_LOCATIONS - 1);
        table = table ? table : ARENA_NEW(linker->arena, struct location_table);
        for (uint32_t i = 0; i < varying->type->slot_count; i++) {
            unsigned mask = interface->ports.items[varying->first_port + i].mask;
            claim_location(linker, table->owners[varying->location + i], varying,
                           varying->location + i, mask << first_component(varying));
        }
    }
    return table;
}

static const struct varying *
find_by_location(const struct boundary *boundary, const struct varying *input)
{
    for (uint32_t i = 0; i < input->type->slot_count; i++) {
        const struct varying *output =
            boundary->located_outputs->owners[input->location + i][first_component(input)];
        if (!output)
            continue;
        if (output->location != input->location ||
            first_component(output) != first_component(input))
            link_fatal(boundary->linker, "%s input '%s' overlaps output '%s', but starts elsewhere",
                       stage_name(boundary->consumer), input->name, output->name);
        return output;
    }
    return NULL;
}

/* ---- Agreement of a pair ---- */

/* Across stages, a struct's own name does not matter. */
static bool
varying_types_match(const struct ir_type *a, const struct ir_type *b)
{
    if (a == b)
        return true;
    if (a->base != b->base || a->length != b->length)
        return false;
    if (a->base == IR_ARRAY)
        return varying_types_match(a->element, b->element);
    for (uint32_t i = 0; i < a->length; i++)
        if (strcmp(a->fields[i].name, b->fields[i].name) != 0 ||
            !ir_types_match(a->fields[i].type, b->fields[i].type))
            return false;
    return ir_is_record(a);
}

static void
report_mismatch(const struct boundary *boundary, const struct varying *output,
                const struct varying *input, const char *what)
{
    link_error(boundary->linker, "%s output '%s' and %s input '%s' differ in their %s",
               stage_name(boundary->producer), output->name, stage_name(boundary->consumer),
               input->name, what);
}

static bool
invariance_agrees(const struct boundary *boundary, const struct varying *output,
                  const struct varying *input)
{
    const struct linker *linker = boundary->linker;
    if (!linker->version || (linker->is_es && linker->version >= 300))
        return true;
    return input->qualifiers->invariant == output->qualifiers->invariant ||
           (input->qualifiers->invariant && boundary->producer->shader->all_invariant);
}

/* Like Mesa, this lets `centroid` differ, as GLSL 4.30 came to. */
static void
compare_qualifiers(const struct boundary *boundary, const struct varying *output,
                   const struct varying *input)
{
    const struct linker *linker = boundary->linker;
    if (!invariance_agrees(boundary, output, input))
        report_mismatch(boundary, output, input, "invariant qualifier");
    if (!interpolations_agree(linker, output->qualifiers, input->qualifiers) &&
        !linker->compilation->settings->options[OPTION_INTERPOLATION_MISMATCH])
        report_mismatch(boundary, output, input,
                        "interpolation qualifier (the option "
                        "allow_glsl_cross_stage_interpolation_mismatch accepts this)");
}

static void
connect(const struct boundary *boundary, const struct varying *output, struct varying *input)
{
    if (!varying_types_match(output->type, input->type)) {
        report_mismatch(boundary, output, input,
                        arena_printf(boundary->linker->arena, "type: %s and %s", output->type->name,
                                     input->type->name));
        return;
    }
    if (!output->variable->block || !input->variable->block)
        compare_qualifiers(boundary, output, input);

    struct port *from = &boundary->producer->outputs.ports.items[output->first_port];
    struct port *to = &boundary->consumer->inputs.ports.items[input->first_port];
    if (from->partner)
        link_fatal(boundary->linker, "%s output '%s' matches two inputs",
                   stage_name(boundary->producer), output->name);
    input->source = output;
    for (uint32_t i = 0; i < input->type->slot_count; i++) {
        from[i].partner = &to[i];
        to[i].partner = &from[i];
    }
}

static void
match_own_input(const struct boundary *boundary, struct varying *input)
{
    struct linker *linker = boundary->linker;
    const struct varying *output = NULL;
    if (input->location != NV50CC_NONE && boundary->located_outputs)
        output = find_by_location(boundary, input);
    if (!output) {
        output = name_map_get(&boundary->outputs, input->name);
        if (output && output->location != NV50CC_NONE && input->location != NV50CC_NONE)
            output = NULL;
    }

    if (output)
        connect(boundary, output, input);
    else if (input->variable->is_used && linker->is_es)
        link_error(linker, "%s input '%s' is not an output of the %s shader",
                   stage_name(boundary->consumer), input->name, stage_name(boundary->producer));
}

/* ---- Built-ins ---- */

static void
compare_with_builtin(const struct boundary *boundary, const struct varying *input,
                     enum ir_builtin_id id)
{
    const struct varying *output = boundary->builtin_outputs[id];
    if (output && output->variable->is_written && input->variable->is_used)
        compare_qualifiers(boundary, output, input);
}

/* GLSL ES 1.00, section 4.6.4. */
static void
require_invariant_source(const struct boundary *boundary, const struct varying *input,
                         enum ir_builtin_id id)
{
    const struct varying *output = boundary->builtin_outputs[id];
    if (boundary->linker->is_es && input->qualifiers->invariant &&
        !(output && output->qualifiers->invariant) && !boundary->producer->shader->all_invariant)
        link_error(boundary->linker, "%s is invariant, so %s must be too", input->name,
                   ir_builtins[id].name);
}

static void
match_builtin_input(const struct boundary *boundary, const struct varying *input)
{
    switch (input->variable->builtin) {
    case IR_BUILTIN_COLOR:
        compare_with_builtin(boundary, input, IR_BUILTIN_FRONT_COLOR);
        compare_with_builtin(boundary, input, IR_BUILTIN_BACK_COLOR);
        break;
    case IR_BUILTIN_SECONDARY_COLOR:
        compare_with_builtin(boundary, input, IR_BUILTIN_FRONT_SECONDARY_COLOR);
        compare_with_builtin(boundary, input, IR_BUILTIN_BACK_SECONDARY_COLOR);
        break;
    case IR_BUILTIN_FRAGMENT_TEX_COORD:
        compare_with_builtin(boundary, input, IR_BUILTIN_TEX_COORD);
        break;
    case IR_BUILTIN_FRAGMENT_FOG_COORD:
        compare_with_builtin(boundary, input, IR_BUILTIN_FOG_FRAG_COORD);
        break;
    case IR_BUILTIN_FRAG_COORD:
        require_invariant_source(boundary, input, IR_BUILTIN_POSITION);
        break;
    case IR_BUILTIN_POINT_COORD:
        require_invariant_source(boundary, input, IR_BUILTIN_POINT_SIZE);
        break;
    default:
        break;
    }
}

static void
match_per_vertex(const struct boundary *boundary)
{
    struct linker *linker = boundary->linker;
    const struct ir_shader *from = boundary->producer->shader, *to = boundary->consumer->shader;
    bool implicit_output = !from->per_vertex_output && uses_per_vertex(from, IR_MODE_OUTPUT);
    bool implicit_input = !to->per_vertex_input && uses_per_vertex(to, IR_MODE_INPUT);

    if (from->per_vertex_output && to->per_vertex_input)
        compare_block_members(linker, from->per_vertex_output, to->per_vertex_input);
    else if ((from->per_vertex_output && implicit_input) ||
             (to->per_vertex_input && implicit_output))
        link_error(linker,
                   "the %s and %s shaders both use gl_PerVertex, but only one redeclares it",
                   stage_name(boundary->producer), stage_name(boundary->consumer));
    else if (linker->request->separable && !linker->is_es && from->version >= 150 &&
             (implicit_output || implicit_input))
        link_error(linker, "in a separable program, the %s shader must redeclare gl_PerVertex",
                   stage_name(implicit_output ? boundary->producer : boundary->consumer));
}

/* ---- Blocks ---- */

static const struct ir_type *
instance_type(const struct ir_variable *variable, bool per_vertex)
{
    if (!is_block_instance(variable))
        return variable->block;
    return per_vertex && variable->type->base == IR_ARRAY ? variable->type->element
                                                          : variable->type;
}

static int32_t
block_location(const struct ir_variable *variable)
{
    return layout_or(&variable->block->fields[0].qualifiers, IR_LOCATION, NV50CC_NONE);
}

static void
match_input_block(const struct boundary *boundary, const struct ir_variable *input,
                  const struct ir_variable *output)
{
    struct linker *linker = boundary->linker;
    /* A block with a location need not match its namesake at another: the locations decide. */
    int32_t location = block_location(input);
    if (location != NV50CC_NONE && (!output || block_location(output) != location))
        return;
    if (!output) {
        if (input->is_used && linker->version)
            link_fatal(linker, "%s input block '%s' is not an output of the %s shader",
                       stage_name(boundary->consumer), input->block->name,
                       stage_name(boundary->producer));
        return;
    }
    if (input->block_field)
        return;

    compare_block_members(linker, output->block, input->block);
    bool per_vertex = boundary->consumer->shader->stage == NV50CC_STAGE_GEOMETRY;
    const struct ir_type *a = instance_type(output, false), *b = instance_type(input, per_vertex);
    if (!ir_types_match(a, b))
        link_fatal(linker, "the %s shader writes block %s, but the %s shader reads %s",
                   stage_name(boundary->producer), a->name, stage_name(boundary->consumer),
                   b->name);
}

static void
match_blocks(const struct boundary *boundary)
{
    struct ir_context *context = boundary->linker->context;
    struct name_map outputs = {0};
    for_each_item (item, &boundary->producer->shader->variables)
        if ((*item)->block && (*item)->mode == IR_MODE_OUTPUT)
            name_map_put(context, &outputs, ir_intern_string(context, (*item)->block->name), *item);
    for_each_item (item, &boundary->consumer->shader->variables)
        if ((*item)->block && (*item)->mode == IR_MODE_INPUT)
            match_input_block(
                boundary, *item,
                name_map_get(&outputs, ir_intern_string(context, (*item)->block->name)));
}

void
match_interfaces(struct linker *linker, struct stage *producer, struct stage *consumer)
{
    struct boundary boundary = {linker, producer, consumer};
    if (producer)
        boundary.located_outputs = map_locations(linker, &producer->outputs);
    if (consumer)
        map_locations(linker, &consumer->inputs);
    if (!producer || !consumer)
        return;

    match_per_vertex(&boundary);
    match_blocks(&boundary);
    for_each_item (output, &producer->outputs.varyings) {
        if (!output->variable->builtin)
            name_map_put(linker->context, &boundary.outputs, output->name, output);
        else if (output->variable->builtin < ARRAY_LENGTH(boundary.builtin_outputs))
            boundary.builtin_outputs[output->variable->builtin] = output;
    }
    for_each_item (input, &consumer->inputs.varyings) {
        if (input->variable->builtin)
            match_builtin_input(&boundary, input);
        else
            match_own_input(&boundary, input);
    }
}

void
check_inputs_are_written(struct linker *linker, const struct stage *producer,
                         const struct stage *consumer)
{
    for_each_item (input, &consumer->inputs.varyings) {
        if (input->variable->builtin || (input->source && input->source->variable->is_used))
            continue;
        unsigned read = 0;
        for (uint32_t i = 0; i < input->type->slot_count; i++)
            read |= consumer->inputs.ports.items[input->first_port + i].used;
        if (!read)
            continue;

        const char *message = arena_printf(
            linker->arena, "the %s shader reads '%s', which the %s shader never writes",
            stage_name(consumer), input->name, stage_name(producer));
        if (linker->version && linker->version <= 120 && !linker->is_es)
            link_error(linker, "%s", message);
        else
            link_warning(linker, "%s", message);
    }
}
