/* Locations of vertex attributes and fragment outputs: from a layout qualifier, else from the
 * request's bindings, else the first free ones. */
#include "frontend/link/linker.h"

struct binding {
    const struct varying *varying;
    int32_t location; /* NV50CC_NONE for a built-in, and until one is found */
    uint32_t index;
    uint32_t component;
    bool is_live;
};

struct bindings {
    VECTOR(struct binding) list;
};

int32_t
take_locations(uint64_t *taken, uint32_t count, uint32_t limit)
{
    for (uint32_t location = 0; count <= limit && location <= limit - count; location++) {
        if (!(*taken & location_mask(location, count))) {
            *taken |= location_mask(location, count);
            return location;
        }
    }
    return NV50CC_NONE;
}

/* A later binding of a name replaces an earlier one. An array may be named by its first element. */
static struct name_map
index_requested(struct linker *linker, const struct nv50cc_binding *requested, size_t count)
{
    struct name_map map = {0};
    for (size_t i = 0; i < count; i++) {
        const char *name = requested[i].name;
        size_t length = strlen(name);
        while (length > 3 && !memcmp(name + length - 3, "[0]", 3))
            length -= 3;
        name_map_put(linker->context, &map, ir_intern(linker->context, name, length),
                     (void *)&requested[i]);
    }
    return map;
}

/* In GLSL ES 3.00 an attribute takes its locations by being declared (sections 12.46 and 12.47). */
static bool
counts_as_declared(const struct linker *linker, const struct varying *varying)
{
    return linker->is_es && linker->version >= 300 && varying->variable->mode == IR_MODE_INPUT;
}

/* Lists the variables that count, with the locations that they were given. */
static struct bindings
collect_bindings(struct linker *linker, const struct interface *interface,
                 const struct name_map *requested, uint32_t limit)
{
    struct bindings bindings = {0};
    for_each_item (varying, &interface->varyings) {
        if (!varying->variable->is_used && !counts_as_declared(linker, varying))
            continue;
        struct binding binding = {varying, varying->location,
                                  layout_or(varying->qualifiers, IR_INDEX, 0),
                                  layout_or(varying->qualifiers, IR_COMPONENT, 0)};
        for (uint32_t i = 0; i < varying->type->slot_count; i++)
            binding.is_live |= interface->ports.items[varying->first_port + i].used != 0;

        const struct nv50cc_binding *given = name_map_get(requested, varying->name);
        if (given && !varying->variable->builtin && binding.location == NV50CC_NONE) {
            binding.location = MIN(given->location, INT32_MAX);
            binding.index = given->index;
        }
        if (binding.location != NV50CC_NONE &&
            (uint64_t)(uint32_t)binding.location + varying->type->slot_count > limit)
            link_fatal(linker, "'%s' at location %d goes past the last location, %u", varying->name,
                       binding.location, limit - 1);
        if (binding.component + ir_without_arrays(varying->type)->rows > 4 || binding.component > 3)
            link_fatal(linker, "'%s' does not fit after component %u", varying->name,
                       binding.component);
        VECTOR_PUSH(linker->arena, &bindings.list, binding);
    }
    return bindings;
}

static bool
lacks_location(const struct binding *binding)
{
    return binding->location == NV50CC_NONE && !binding->varying->variable->builtin;
}

/* Live variables choose first, and among them the large ones, which need a run of locations. */
static void
choose_free_locations(struct linker *linker, struct bindings *bindings, uint64_t taken,
                      uint32_t limit, const char *what)
{
    uint64_t sizes = 0;
    for_each_item (binding, &bindings->list) {
        uint32_t size = binding->varying->type->slot_count;
        if (binding->location != NV50CC_NONE && !binding->index)
            taken |= location_mask(binding->location, size);
        else if (lacks_location(binding) && size <= limit)
            sizes |= (uint64_t)1 << (limit - size);
    }
    for (int live = 1; live >= 0; live--)
        for_each_bit (smallness, sizes)
            for_each_item (binding, &bindings->list)
                if (lacks_location(binding) && binding->is_live == live &&
                    binding->varying->type->slot_count == limit - smallness)
                    binding->location = take_locations(&taken, limit - smallness, limit);

    for_each_item (binding, &bindings->list)
        if (lacks_location(binding) &&
            (binding->is_live || counts_as_declared(linker, binding->varying)))
            link_fatal(linker, "there is no room for '%s' among the %u %s locations",
                       binding->varying->name, limit, what);
}

/* Variables of one kind of number may share a location, by taking different components. */
static void
check_aliases(struct linker *linker, const struct bindings *bindings)
{
    const struct varying *owners[2][LIMIT_ATTRIBUTES] = {0};
    uint8_t masks[2][LIMIT_ATTRIBUTES] = {0};
    for_each_item (binding, &bindings->list) {
        const struct varying *varying = binding->varying;
        const struct ir_type *type = ir_without_arrays(varying->type);
        unsigned mask = ((1u << type->rows) - 1) << binding->component;
        for (uint32_t i = 0; binding->location != NV50CC_NONE && i < varying->type->slot_count;
             i++) {
            unsigned location = binding->location + i;
            const struct varying *other = owners[binding->index != 0][location];
            uint8_t *taken = &masks[binding->index != 0][location];
            if (other && *taken & mask)
                link_fatal(linker, "'%s' and '%s' overlap at location %u", other->name,
                           varying->name, location);
            if (other && ir_without_arrays(other->type)->base != type->base)
                link_fatal(linker, "'%s' and '%s' share location %u, but differ in their types",
                           other->name, varying->name, location);
            owners[binding->index != 0][location] = varying;
            *taken |= mask;
        }
    }
}

static struct nv50cc_port
describe(const struct ir_variable *variable, const struct binding *binding)
{
    const struct ir_type *element = ir_without_arrays(variable->type);
    return (struct nv50cc_port){
        .name = variable->name,
        .type = element->gl_type,
        .array_size = element == variable->type || !element->slot_count
                          ? 0
                          : variable->type->slot_count / element->slot_count,
        .location = binding ? binding->location : NV50CC_NONE,
        .index = binding ? binding->index : 0,
        .component = binding ? binding->component : 0,
        .register_index = NV50CC_NONE,
    };
}

/* ---- Vertex attributes ---- */

enum { FIXED_ATTRIBUTES = 16 }; /* gl_Vertex and its like come before the generic ones */

static unsigned
attribute_slot(const struct binding *binding)
{
    enum ir_builtin_id builtin = binding->varying->variable->builtin;
    return builtin ? ir_builtins[builtin].index : FIXED_ATTRIBUTES + binding->location;
}

/* Registers are dense, in the order of the slots. Aliases share theirs. */
static int32_t
give_attribute_registers(struct stage *vertex, const struct binding *binding, uint64_t live_slots)
{
    if (!binding->is_live)
        return NV50CC_NONE;
    unsigned first = __builtin_popcountll(live_slots & location_mask(0, attribute_slot(binding)));
    for (uint32_t i = 0; i < binding->varying->type->slot_count; i++) {
        struct port *port = &vertex->inputs.ports.items[binding->varying->first_port + i];
        set_lanes(port, (struct lane){NV50CC_SEMANTIC_GENERIC, first + i, binding->component});
        port->live = port->used;
    }
    return first;
}

static void
describe_attributes(struct linker *linker, struct stage *vertex, const struct bindings *bindings,
                    uint64_t live_slots)
{
    VECTOR(struct nv50cc_port) attributes = {0};
    for_each_item (binding, &bindings->list) {
        if (lacks_location(binding) || !binding->varying->variable->is_used)
            continue;
        struct nv50cc_port attribute = describe(binding->varying->variable, binding);
        attribute.register_index = give_attribute_registers(vertex, binding, live_slots);
        VECTOR_PUSH(linker->arena, &attributes, attribute);
    }
    for_each_item (variable, &vertex->shader->variables)
        if ((*variable)->mode == IR_MODE_SYSTEM_VALUE && (*variable)->is_used)
            VECTOR_PUSH(linker->arena, &attributes, describe(*variable, NULL));
    linker->reply->attributes = attributes.items;
    linker->reply->attribute_count = attributes.count;
}

void
place_attributes(struct linker *linker, struct stage *vertex)
{
    const struct nv50cc_request *request = linker->request;
    struct name_map requested =
        index_requested(linker, request->attribute_bindings, request->attribute_binding_count);
    struct bindings bindings =
        collect_bindings(linker, &vertex->inputs, &requested, LIMIT_ATTRIBUTES);

    uint64_t reserved = 0; /* location 0 is another name for gl_Vertex */
    for_each_item (binding, &bindings.list) {
        reserved |= binding->varying->variable->builtin == IR_BUILTIN_VERTEX;
        binding->index = 0;
    }
    if (linker->is_es && linker->version >= 300) /* elsewhere, attributes may alias freely */
        check_aliases(linker, &bindings);
    choose_free_locations(linker, &bindings, reserved, LIMIT_ATTRIBUTES, "attribute");

    uint64_t live_slots = 0;
    for_each_item (binding, &bindings.list)
        if (binding->is_live)
            live_slots |=
                location_mask(attribute_slot(binding), binding->varying->type->slot_count);
    vertex->attribute_count = __builtin_popcountll(live_slots);
    if (vertex->attribute_count > LIMIT_ATTRIBUTES)
        link_fatal(linker, "the vertex shader reads %u attributes, and the limit is %d",
                   vertex->attribute_count, LIMIT_ATTRIBUTES);
    describe_attributes(linker, vertex, &bindings, live_slots);
}

/* ---- Fragment outputs ---- */

/* The second source of dual-source blending travels as colour 1. */
static struct lane
output_lane(const struct binding *binding, unsigned element)
{
    const struct ir_builtin *builtin = &ir_builtins[binding->varying->variable->builtin];
    if (!binding->varying->variable->builtin)
        return (struct lane){NV50CC_SEMANTIC_COLOR, binding->location + binding->index + element,
                             binding->component};
    if (builtin->semantic == NV50CC_SEMANTIC_POSITION)
        return (struct lane){builtin->semantic, 0, 2};
    return (struct lane){builtin->semantic, builtin->index + element};
}

static void
check_output_locations(struct linker *linker, const struct bindings *bindings, bool are_chosen)
{
    const struct binding *second_source = NULL, *beyond_first = NULL, *unlocated = NULL;
    unsigned own_count = 0;
    for_each_item (binding, &bindings->list) {
        if (binding->varying->variable->builtin)
            continue;
        own_count++;
        if (binding->index > 1)
            link_fatal(linker, "the index of '%s' is not 0 or 1", binding->varying->name);
        second_source = binding->index ? binding : second_source;
        unlocated = lacks_location(binding) ? binding : unlocated;
        if (binding->location + (int32_t)binding->varying->type->slot_count > 1)
            beyond_first = binding;
    }
    if (!are_chosen && unlocated && own_count > 1 && linker->is_es)
        link_fatal(linker, "'%s' needs a location, since the fragment shader has several outputs",
                   unlocated->varying->name);
    if (are_chosen && second_source && beyond_first)
        link_fatal(linker, "'%s' has index 1, so '%s' cannot go past location 0",
                   second_source->varying->name, beyond_first->varying->name);
}

void
place_fragment_outputs(struct linker *linker, struct stage *fragment)
{
    const struct nv50cc_request *request = linker->request;
    struct name_map requested =
        index_requested(linker, request->output_bindings, request->output_binding_count);
    struct bindings bindings =
        collect_bindings(linker, &fragment->outputs, &requested, LIMIT_DRAW_BUFFERS);
    check_output_locations(linker, &bindings, false);
    choose_free_locations(linker, &bindings, 0, LIMIT_DRAW_BUFFERS, "output");
    check_output_locations(linker, &bindings, true);
    check_aliases(linker, &bindings);

    bool broadcasts = false, has_second_source = false;
    for_each_item (binding, &bindings.list) {
        if (lacks_location(binding))
            continue;
        const struct varying *varying = binding->varying;
        for (uint32_t i = 0; i < varying->type->slot_count; i++) {
            struct port *port = &fragment->outputs.ports.items[varying->first_port + i];
            set_lanes(port, output_lane(binding, i));
            port->live = port->used;
        }
        broadcasts |= varying->variable->builtin == IR_BUILTIN_FRAG_COLOR;
        has_second_source |= varying->variable->builtin == IR_BUILTIN_SECONDARY_FRAG_COLOR;
        VECTOR_PUSH(linker->arena, &linker->fragment_outputs,
                    (struct fragment_output){describe(varying->variable, binding),
                                             output_lane(binding, 0)});
    }
    fragment->program->properties[TGSI_PROPERTY_FS_COLOR0_WRITES_ALL_CBUFS] =
        broadcasts && !has_second_source;
}

void
describe_fragment_outputs(struct linker *linker, const struct stage *fragment)
{
    uint32_t count = linker->fragment_outputs.count;
    struct nv50cc_port *ports = ARENA_JUNK_ARRAY(linker->arena, struct nv50cc_port, count);
    for (uint32_t i = 0; i < count; i++) {
        ports[i] = linker->fragment_outputs.items[i].entry;
        ports[i].register_index =
            output_register(fragment->program, linker->fragment_outputs.items[i].first_lane);
    }
    linker->reply->outputs = ports;
    linker->reply->output_count = count;
}
