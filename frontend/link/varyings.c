/* Decides which channels cross a boundary between stages, and in which lanes. The driver joins the
 * two sides by semantic, and the back end gives hardware slots only to the channels in use, so
 * vectors are shared only when there would be too many of them. */
#include "frontend/link/linker.h"
#include "util/sort.h"

enum {
    RESULT_MAP_WORDS = 64,
    GEOMETRY_OUTPUT_WORDS = 1024, /* over all the vertices of one invocation */
    SEMANTIC_COUNT = NV50CC_SEMANTIC_LAYER + 1,
};

/* The channels in use of each built-in vector. */
struct builtin_masks {
    uint8_t masks[SEMANTIC_COUNT][FIRST_USER_GENERIC];
    unsigned vector_count;
};

/* A vector of the user's own that crosses the boundary. One end may be missing. */
struct wire {
    struct port *output;
    struct port *input;
};

struct crossing {
    struct linker *linker;
    struct stage *producer;
    struct stage *consumer;
    struct builtin_masks written;
    struct builtin_masks read;
    VECTOR(struct wire) wires;
    unsigned own_outputs; /* vectors */
    unsigned own_inputs;
};

static bool
is_fragment(const struct stage *stage)
{
    return stage && stage->shader->stage == NV50CC_STAGE_FRAGMENT;
}

/* ---- Built-ins ---- */

/* Of element `element`. Cull distances follow `clip_count` clip distances, four to a vector. */
static struct lane
builtin_lane(const struct ir_builtin *builtin, unsigned element, unsigned clip_count)
{
    switch (builtin->semantic) {
    case NV50CC_SEMANTIC_TEXCOORD:
        return (struct lane){NV50CC_SEMANTIC_GENERIC, element};
    case NV50CC_SEMANTIC_POINT_COORD:
        return (struct lane){NV50CC_SEMANTIC_GENERIC, POINT_COORD_GENERIC};
    case NV50CC_SEMANTIC_CLIP_DISTANCE:
        if (!strcmp(builtin->name, "gl_CullDistance"))
            element = MIN(element + clip_count, LIMIT_CLIP_DISTANCES - 1);
        return (struct lane){builtin->semantic, element / 4, element % 4};
    default:
        return (struct lane){builtin->semantic, builtin->index};
    }
}

static void
give_builtins_lanes(struct interface *interface, unsigned clip_count)
{
    for_each_item (varying, &interface->varyings) {
        const struct ir_builtin *builtin = &ir_builtins[varying->variable->builtin];
        for (uint32_t i = 0; varying->variable->builtin && i < varying->type->slot_count; i++)
            set_lanes(&interface->ports.items[varying->first_port + i],
                      builtin_lane(builtin, i, clip_count));
    }
}

static void
mark_builtin(struct builtin_masks *masks, const struct port *port)
{
    uint8_t *mask = &masks->masks[port->lanes[0].semantic][port->lanes[0].index];
    masks->vector_count += port->live && !*mask;
    *mask |= port->live << port->lanes[0].channel;
}

/* The channels of a built-in output that the next stage or the fixed hardware takes. */
static unsigned
builtin_demand(const struct crossing *crossing, struct lane lane)
{
    if (!crossing->consumer || !link_pass_runs(crossing->linker, PASS_REMOVE_UNUSED_VARYINGS))
        return TGSI_XYZW;
    if (is_fragment(crossing->consumer)) {
        switch (lane.semantic) {
        case NV50CC_SEMANTIC_POSITION:
        case NV50CC_SEMANTIC_POINT_SIZE:
        case NV50CC_SEMANTIC_CLIP_DISTANCE:
        case NV50CC_SEMANTIC_LAYER:
        case NV50CC_SEMANTIC_VIEWPORT_INDEX:
            return TGSI_XYZW;
        case NV50CC_SEMANTIC_CLIP_VERTEX:
            return crossing->linker->request->variant.clip_plane_count ? TGSI_XYZW : 0;
        case NV50CC_SEMANTIC_BACK_COLOR:
            return crossing->read.masks[NV50CC_SEMANTIC_COLOR][lane.index];
        default:
            break;
        }
    }
    return crossing->read.masks[lane.semantic][lane.index] >> lane.channel;
}

/* ---- Liveness ---- */

static void
add_wire(struct crossing *crossing, struct port *output, struct port *input)
{
    crossing->own_outputs += output && output->live;
    crossing->own_inputs += input && input->live;
    VECTOR_PUSH(crossing->linker->arena, &crossing->wires, (struct wire){output, input});
}

static void
find_live_inputs(struct crossing *crossing)
{
    struct interface *inputs = &crossing->consumer->inputs;
    give_builtins_lanes(inputs, crossing->producer ? crossing->producer->outputs.clip_count
                                                   : inputs->clip_count);
    for_each_item (port, &inputs->ports) {
        port->live = port->used;
        if (port->builtin)
            mark_builtin(&crossing->read, port);
        else if (port->live && !port->partner)
            add_wire(crossing, NULL, port);
    }
}

static void
find_live_outputs(struct crossing *crossing, bool keep_all)
{
    struct interface *outputs = &crossing->producer->outputs;
    give_builtins_lanes(outputs, outputs->clip_count);
    for_each_item (port, &outputs->ports) {
        if (port->builtin) {
            port->live = port->used & (port->captured | builtin_demand(crossing, port->lanes[0]));
            mark_builtin(&crossing->written, port);
            continue;
        }
        unsigned read = port->partner ? port->partner->live : 0;
        port->live = port->used & (keep_all ? TGSI_XYZW : read | port->captured);
        if (port->live || read)
            add_wire(crossing, port, port->partner);
    }
}

/* ---- Limits ---- */

static unsigned
output_vectors(const struct crossing *crossing)
{
    bool has_position = crossing->written.masks[NV50CC_SEMANTIC_POSITION][0];
    return crossing->written.vector_count + !has_position + crossing->own_outputs;
}

/* A fragment shader's position does not come through the result map. */
static unsigned
input_vectors(const struct crossing *crossing)
{
    bool is_free =
        is_fragment(crossing->consumer) && crossing->read.masks[NV50CC_SEMANTIC_POSITION][0];
    return crossing->read.vector_count - is_free + crossing->own_inputs;
}

static unsigned
input_limit(const struct crossing *crossing)
{
    return is_fragment(crossing->consumer) ? LIMIT_FRAGMENT_INPUTS : LIMIT_OUTPUTS;
}

/* Leaves room for the distances that the back end makes of user clip planes. */
static bool
fits(const struct crossing *crossing)
{
    unsigned planes = crossing->linker->request->variant.clip_plane_count;
    return output_vectors(crossing) + (planes + 3) / 4 <= LIMIT_OUTPUTS &&
           input_vectors(crossing) <= input_limit(crossing);
}

static unsigned
live_words(const struct interface *interface)
{
    unsigned words = 0;
    for_each_item (port, &interface->ports)
        if (port->builtin != IR_BUILTIN_FRAG_COORD)
            words += channel_count(port->live);
    return words;
}

static void
check_limits(const struct crossing *crossing)
{
    struct linker *linker = crossing->linker;
    const struct stage *producer = crossing->producer, *consumer = crossing->consumer;
    if (producer && output_vectors(crossing) > LIMIT_OUTPUTS)
        link_fatal(linker, "the %s shader's outputs take %u vectors, and the limit is %d",
                   stage_name(producer), output_vectors(crossing), LIMIT_OUTPUTS);
    if (consumer && input_vectors(crossing) > input_limit(crossing))
        link_fatal(linker, "the %s shader's inputs take %u vectors, and the limit is %u",
                   stage_name(consumer), input_vectors(crossing), input_limit(crossing));

    if (producer && producer->shader->stage == NV50CC_STAGE_GEOMETRY) {
        unsigned words = live_words(&producer->outputs) * producer->shader->max_vertices;
        if (words > GEOMETRY_OUTPUT_WORDS)
            link_fatal(linker, "the geometry shader may emit %u components, and the limit is %d",
                       words, GEOMETRY_OUTPUT_WORDS);
    }
    if (producer && is_fragment(consumer)) {
        unsigned distances = producer->outputs.clip_count + producer->outputs.cull_count;
        unsigned words = 4 + (distances ? distances : linker->request->variant.clip_plane_count) +
                         live_words(&consumer->inputs);
        if (words > RESULT_MAP_WORDS)
            link_fatal(
                linker,
                "position, clip distances and varyings take %u components, and the limit is %d",
                words, RESULT_MAP_WORDS);
    }
}

/* ---- Between two stages of the program ---- */

static void
give_each_wire_a_vector(struct crossing *crossing)
{
    unsigned index = FIRST_USER_GENERIC;
    for_each_item (wire, &crossing->wires) {
        struct lane lane = {NV50CC_SEMANTIC_GENERIC, index++};
        if (wire->output)
            set_lanes(wire->output, lane);
        if (wire->input)
            set_lanes(wire->input, lane);
    }
}

/* Channels share a vector only if they are interpolated alike. What only feedback wants, and what
 * nothing writes, go apart, so that each side pays only for what it uses. */
enum { INTERPOLATED_CLASSES = 9, ONLY_WRITTEN = INTERPOLATED_CLASSES, PACKING_CLASSES };

static unsigned
packing_class(const struct crossing *crossing, const struct wire *wire, unsigned channel)
{
    if (!wire->input || !(wire->input->live >> channel & 1))
        return ONLY_WRITTEN;
    if (!is_fragment(crossing->consumer) || wire->input->interpolation == TGSI_INTERPOLATE_CONSTANT)
        return 0;
    return 3 * wire->input->interpolation + wire->input->sampling;
}

static void
pack_wires(struct crossing *crossing)
{
    unsigned next = 0; /* counts channels */
    for (unsigned class = 0; class < PACKING_CLASSES; class ++) {
        if (class == ONLY_WRITTEN)
            crossing->own_inputs = (next + 3) / 4;
        else
            next = align_up(next, 4);
        for_each_item (wire, &crossing->wires) {
            unsigned live =
                (wire->output ? wire->output->live : 0) | (wire->input ? wire->input->live : 0);
            for_each_bit (channel, live) {
                if (packing_class(crossing, wire, channel) != class)
                    continue;
                struct lane lane = {NV50CC_SEMANTIC_GENERIC, FIRST_USER_GENERIC + next / 4,
                                    next % 4};
                next++;
                if (wire->output)
                    wire->output->lanes[channel] = lane;
                if (wire->input)
                    wire->input->lanes[channel] = lane;
            }
        }
    }
    crossing->own_outputs = crossing->producer ? (next + 3) / 4 : 0;
}

/* ---- Towards a stage that is linked apart ---- */

static bool
name_comes_before(const void *a, const void *b)
{
    return strcmp(((const struct varying *)a)->name, ((const struct varying *)b)->name) < 0;
}

static void
place_at_location(struct interface *interface, const struct varying *varying, unsigned location,
                  uint64_t *live_locations)
{
    unsigned component = layout_or(varying->qualifiers, IR_COMPONENT, 0);
    for (uint32_t i = 0; i < varying->type->slot_count; i++) {
        struct port *port = &interface->ports.items[varying->first_port + i];
        set_lanes(port, (struct lane){NV50CC_SEMANTIC_GENERIC, FIRST_USER_GENERIC + location + i,
                                      component});
        *live_locations |= (uint64_t)(port->live != 0) << (location + i);
    }
}

/* The other side cannot be seen, so places follow from the declarations alone: explicit locations,
 * then the rest in the order of their names. Gives the live vectors, or -1 if locations run out. */
static int
place_by_declaration(struct linker *linker, struct interface *interface)
{
    VECTOR(void *) unlocated = {0};
    uint64_t taken = 0, live = 0;
    for_each_item (varying, &interface->varyings) {
        if (varying->location != NV50CC_NONE) {
            taken |= location_mask(varying->location, varying->type->slot_count);
            place_at_location(interface, varying, varying->location, &live);
        } else if (!varying->variable->builtin) {
            VECTOR_PUSH(linker->arena, &unlocated, varying);
        }
    }
    sort_pointers(*linker->arena, unlocated.items, unlocated.count, name_comes_before);
    for_each_item (item, &unlocated) {
        const struct varying *varying = *item;
        int32_t location = take_locations(&taken, varying->type->slot_count, VARYING_LOCATIONS);
        if (location == NV50CC_NONE)
            return -1;
        place_at_location(interface, varying, location, &live);
    }
    return __builtin_popcountll(live);
}

/* False if the varyings do not fit this way, and the program, not being separable, has others. */
static bool
place_open_side(struct crossing *crossing)
{
    struct linker *linker = crossing->linker;
    struct stage *stage = crossing->producer ? crossing->producer : crossing->consumer;
    int vectors =
        place_by_declaration(linker, crossing->producer ? &stage->outputs : &stage->inputs);
    if (vectors < 0 && linker->request->separable)
        link_fatal(linker, "the separable %s shader's varyings need more than %d locations",
                   stage_name(stage), VARYING_LOCATIONS);
    if (vectors < 0)
        return false;
    *(crossing->producer ? &crossing->own_outputs : &crossing->own_inputs) = vectors;
    return linker->request->separable || fits(crossing);
}

static struct crossing
find_live_channels(struct linker *linker, struct stage *producer, struct stage *consumer,
                   bool keep_all_outputs)
{
    struct crossing crossing = {linker, producer, consumer};
    if (consumer)
        find_live_inputs(&crossing);
    if (producer)
        find_live_outputs(&crossing, keep_all_outputs);
    return crossing;
}

void
place_varyings(struct linker *linker, struct stage *producer, struct stage *consumer)
{
    bool is_open = !producer || !consumer;
    bool keep_all = is_open || !link_pass_runs(linker, PASS_REMOVE_UNUSED_VARYINGS);
    struct crossing crossing = find_live_channels(linker, producer, consumer, keep_all);

    if (!is_open || !place_open_side(&crossing)) {
        /* Fixed function reads none of the user's own outputs, so they can go if need be. */
        if (is_open || (keep_all && !fits(&crossing)))
            crossing = find_live_channels(linker, producer, consumer, false);
        if (fits(&crossing))
            give_each_wire_a_vector(&crossing);
        else
            pack_wires(&crossing);
    }
    check_limits(&crossing);

    if (producer && (!consumer || is_fragment(consumer))) {
        uint32_t *properties = producer->program->properties;
        properties[TGSI_PROPERTY_NUM_CLIPDIST_ENABLED] = producer->outputs.clip_count;
        properties[TGSI_PROPERTY_NUM_CULLDIST_ENABLED] = producer->outputs.cull_count;
    }
}
