/* Lists a stage's inputs and outputs, and gives them their provisional registers. */
#include "frontend/link/linker.h"
#include "frontend/link/parts.h"

enum { MOST_PORTS = 8192 }; /* declared; far fewer can be live */

static enum tgsi_interpolation
interpolation_of(const struct varying *varying, const struct ir_type *vector)
{
    const struct ir_builtin *builtin = &ir_builtins[varying->variable->builtin];
    unsigned qualifier = varying->qualifiers->interpolation;
    if (qualifier == IR_INTERPOLATION_NONE)
        qualifier = varying->variable->qualifiers.interpolation;

    if (qualifier == IR_FLAT || vector->base != IR_FLOAT)
        return TGSI_INTERPOLATE_CONSTANT;
    if (qualifier == IR_NOPERSPECTIVE || varying->variable->builtin == IR_BUILTIN_FRAG_COORD)
        return TGSI_INTERPOLATE_LINEAR;
    if (qualifier == IR_INTERPOLATION_NONE && builtin->semantic == NV50CC_SEMANTIC_COLOR)
        return TGSI_INTERPOLATE_COLOR;
    return TGSI_INTERPOLATE_PERSPECTIVE;
}

static void
add_ports(struct linker *linker, struct interface *interface, const struct varying *varying,
          const struct ir_type *type)
{
    if (type->base == IR_ARRAY || ir_is_record(type)) {
        for (uint32_t i = 0; i < type->length; i++)
            add_ports(linker, interface, varying,
                      type->base == IR_ARRAY ? type->element : type->fields[i].type);
        return;
    }
    const struct ir_qualifiers *qualifiers = varying->qualifiers;
    struct port port = {
        .mask = (1u << type->rows) - 1,
        .builtin = varying->variable->builtin,
        .interpolation = interpolation_of(varying, type),
        .sampling = qualifiers->sample     ? TGSI_LOCATION_SAMPLE
                    : qualifiers->centroid ? TGSI_LOCATION_CENTROID
                                           : TGSI_LOCATION_CENTER,
        .invariant = qualifiers->invariant,
    };
    for (unsigned column = 0; column < type->columns; column++)
        VECTOR_PUSH(linker->arena, &interface->ports, port);
}

static struct varying *
add_varying(struct linker *linker, struct interface *interface, const struct ir_variable *variable,
            const char *name, const struct ir_type *type, const struct ir_qualifiers *qualifiers)
{
    struct varying *varying = VECTOR_APPEND(linker->arena, &interface->varyings);
    *varying = (struct varying){
        .name = name,
        .variable = variable,
        .type = type,
        .qualifiers = qualifiers,
        .first_port = interface->ports.count,
        .location =
            variable->builtin ? NV50CC_NONE : layout_or(qualifiers, IR_LOCATION, NV50CC_NONE),
        .xfb_offset = layout_or(qualifiers, IR_XFB_OFFSET, NV50CC_NONE),
        .xfb_buffer = layout_or(qualifiers, IR_XFB_BUFFER, 0),
    };
    add_ports(linker, interface, varying, type);
    return varying;
}

/* In an array of blocks, each takes the locations after the last, and the next feedback buffer. */
static void
add_block(struct linker *linker, struct interface *interface, const struct ir_variable *variable,
          const struct part *whole)
{
    for (uint32_t i = 0; i < whole->type->length; i++) {
        struct part part = named_part(linker->arena, whole, i);
        if (whole->type->base == IR_ARRAY) {
            add_block(linker, interface, variable, &part);
            continue;
        }
        struct varying *member =
            add_varying(linker, interface, variable, ir_intern_string(linker->context, part.name),
                        part.type, &whole->type->fields[i].qualifiers);
        if (member->location != NV50CC_NONE)
            member->location = MIN((int64_t)member->location + whole->slot, INT32_MAX);
        member->xfb_buffer += whole->slot / whole->type->slot_count;
    }
}

static void
add_variable(struct linker *linker, struct stage *stage, const struct ir_variable *variable)
{
    bool is_input = variable->mode == IR_MODE_INPUT;
    struct interface *interface = is_input ? &stage->inputs : &stage->outputs;
    const struct ir_type *type = variable->type;
    if (is_input && stage->shader->stage == NV50CC_STAGE_GEOMETRY && type->base == IR_ARRAY)
        type = type->element;
    if (type->slot_count > MOST_PORTS - interface->ports.count)
        link_fatal(linker, "the %s shader declares more than %d vectors of %s", stage_name(stage),
                   MOST_PORTS, is_input ? "inputs" : "outputs");
    linker->placements[variable->id].first_register = interface->ports.count;

    if (is_block_instance(variable)) {
        add_block(linker, interface, variable, &(struct part){variable->block->name, type});
        return;
    }
    const char *name = variable->name;
    if (variable->block) {
        struct part block = {variable->block->name, variable->block};
        name = ir_intern_string(linker->context,
                                part_name(linker->arena, &block, variable->block_field));
    }
    add_varying(linker, interface, variable, name, type, &variable->qualifiers);
}

/* Counts the distances that are in use, and holds built-in arrays to their sizes. */
static void
measure_builtin_arrays(struct linker *linker, const struct stage *stage,
                       struct interface *interface)
{
    for_each_item (varying, &interface->varyings) {
        const struct ir_variable *variable = varying->variable;
        if (!variable->builtin || varying->type->base != IR_ARRAY)
            continue;
        if (varying->type->length > TEXTURE_COORDINATES)
            link_fatal(linker, "%s has %u elements, and the limit is %d", variable->name,
                       varying->type->length, TEXTURE_COORDINATES);

        bool in_use = variable->mode == IR_MODE_INPUT ? variable->is_used : variable->is_written;
        if (in_use && !strcmp(variable->name, "gl_ClipDistance"))
            interface->clip_count = varying->type->length;
        else if (in_use && !strcmp(variable->name, "gl_CullDistance"))
            interface->cull_count = varying->type->length;
    }
    if (interface->clip_count + interface->cull_count > LIMIT_CLIP_DISTANCES)
        link_fatal(linker, "the %s shader has %u clip and cull distances, and the limit is %d",
                   stage_name(stage), interface->clip_count + interface->cull_count,
                   LIMIT_CLIP_DISTANCES);
}

void
collect_ports(struct linker *linker, struct stage *stage)
{
    for_each_item (variable, &stage->shader->variables)
        if ((*variable)->mode == IR_MODE_INPUT || (*variable)->mode == IR_MODE_OUTPUT)
            add_variable(linker, stage, *variable);
    measure_builtin_arrays(linker, stage, &stage->inputs);
    measure_builtin_arrays(linker, stage, &stage->outputs);
}
