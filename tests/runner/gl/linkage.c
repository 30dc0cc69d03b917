/* The maps between stages. The order of a map's parts is the driver's convention, which a reply's
 * control words rely on: position, clip distances, back colours, fragment inputs, then layer,
 * viewport and point size. */
#include "tests/runner/gl/context.h"

enum { VERTEX_ZERO = 0x40, GEOMETRY_ZERO = 0x80, POINT_COORD_INDEX = 8 };

struct map_builder {
    struct trial *trial;
    struct result_map *map;
    const struct nv50cc_binary *producer;
};

static const struct nv50cc_varying unwritten = {0};

static unsigned
add_entry(struct map_builder *builder, uint32_t entry)
{
    struct result_map *map = builder->map;
    if (map->size == RESULT_MAP_SIZE)
        trial_fail(builder->trial, "the stages pass more words than a result map holds");
    map->entries[map->size] = entry;
    return map->size++;
}

/* A component that the producer lacks reads as that of (0, 0, 0, 1). */
static void
add_components(struct map_builder *builder, uint32_t mask, const struct nv50cc_varying *output)
{
    for_each_bit (component, mask & 0xf) {
        uint32_t before = output->mask & ((1u << component) - 1);
        add_entry(builder, output->mask >> component & 1 ? output->slot + __builtin_popcount(before)
                                                         : builder->map->zero + (component == 3));
    }
}

static const struct nv50cc_varying *
output_at(const struct nv50cc_binary *producer, uint32_t index)
{
    return index < producer->output_count ? &producer->outputs[index] : &unwritten;
}

static const struct nv50cc_varying *
output_for(const struct nv50cc_binary *producer, const struct nv50cc_varying *input)
{
    uint32_t index = 0;
    while (index < producer->output_count &&
           (producer->outputs[index].semantic != input->semantic ||
            producer->outputs[index].semantic_index != input->semantic_index))
        index++;
    return output_at(producer, index);
}

static struct map_builder
start_map(struct trial *trial, struct result_map *map, const struct nv50cc_binary *producer)
{
    map->zero = producer->stage == NV50CC_STAGE_VERTEX ? VERTEX_ZERO : GEOMETRY_ZERO;
    return (struct map_builder){trial, map, producer};
}

static void
link_geometry(struct gpu *gpu, const struct nv50cc_binary *geometry)
{
    struct map_builder builder =
        start_map(gpu->trial, &gpu->linkage.to_geometry, gpu->stages[NV50CC_STAGE_VERTEX].binary);
    for (size_t i = 0; i < geometry->input_count; i++)
        add_components(&builder, geometry->inputs[i].mask,
                       output_for(builder.producer, &geometry->inputs[i]));
}

static void
add_clip_distances(struct map_builder *builder, struct linkage *linkage, unsigned enabled_planes)
{
    const struct nv50cc_controls *controls = &builder->producer->controls;
    uint32_t written = (controls->clip_enable | controls->cull_enable) & 0xff;
    for (unsigned plane = 0; written >> plane; plane++)
        add_entry(builder, controls->clip_distance_slots[plane / 4] + plane % 4);
    linkage->clip_enable =
        ((enabled_planes & controls->clip_enable) | controls->cull_enable) & 0xff;
    linkage->clip_mode = controls->clip_mode;
}

static void
add_back_colors(struct map_builder *builder, const struct nv50cc_binary *fragment)
{
    for (unsigned i = 0; i < 2; i++) {
        uint32_t input = fragment->controls.color_indices[i];
        if (input < fragment->input_count)
            add_components(
                builder, fragment->inputs[input].mask,
                output_at(builder->producer, builder->producer->controls.color_indices[i]));
    }
}

static void
add_fragment_input(struct map_builder *builder, struct linkage *linkage,
                   const struct nv50cc_varying *input)
{
    unsigned position = builder->map->size;
    add_components(builder, input->mask, output_for(builder->producer, input));

    if (input->semantic == NV50CC_SEMANTIC_PRIMITIVE_ID &&
        builder->producer->stage == NV50CC_STAGE_VERTEX)
        linkage->primitive_id = position;
    else if (input->semantic == NV50CC_SEMANTIC_LAYER)
        linkage->layer = position;
    else if (input->semantic == NV50CC_SEMANTIC_VIEWPORT_INDEX)
        linkage->viewport = position;

    bool is_point_coord =
        input->semantic == NV50CC_SEMANTIC_GENERIC && input->semantic_index == POINT_COORD_INDEX;
    for_each_bit (component, input->mask & 0xf) {
        linkage->linear |= (uint64_t)input->linear << position;
        linkage->sprite_axes[position++] = is_point_coord ? 1 + component : 0;
    }
}

/* The card flattens its whole range of colours, so the range must shed one that has an
 * interpolation qualifier, unless both have and nothing is to be flat. */
static void
flatten_colors(struct linkage *linkage, const struct nv50cc_binary *fragment)
{
    unsigned before = 0, following = 0;
    for (size_t i = 0; i < fragment->input_count; i++) {
        unsigned words = __builtin_popcount(fragment->inputs[i].mask & 0xf);
        if (fragment->inputs[i].follows_shade_model)
            following += words;
        else if (!following)
            before += words;
    }
    linkage->flat_colors = following && before + following <= linkage->color_count;
    if (linkage->flat_colors) {
        linkage->front_colors += before;
        linkage->back_colors += before;
        linkage->color_count = following;
    }
}

/* The card takes these from the map only if the last stage writes them. */
static unsigned
place_of_system_output(struct map_builder *builder, bool written, unsigned position, uint32_t slot)
{
    if (!written)
        return 0;
    return position ?: add_entry(builder, slot);
}

static void
check_fragment_controls(struct trial *trial, const struct linkage *linkage, uint32_t control)
{
    unsigned size = linkage->to_fragment.size;
    if (linkage->first_input + (control & 0xff) > size)
        trial_fail(trial, "FP_INTERPOLANT_CTRL counts more inputs than the reply lists");
    if (MAX(linkage->front_colors, linkage->back_colors) + linkage->color_count > size)
        trial_fail(trial, "SEMANTIC_COLOR counts more colours than the reply lists");
}

static void
link_fragment(struct context *context, const struct nv50cc_binary *fragment)
{
    struct linkage *linkage = &context->gpu.linkage;
    struct map_builder builder =
        start_map(context->trial, &linkage->to_fragment, gpu_last_vertex_stage(&context->gpu));
    const struct nv50cc_controls *controls = &builder.producer->controls;
    uint32_t colors = fragment->controls.color_control;

    add_components(&builder, 0xf, output_at(builder.producer, 0));
    add_clip_distances(&builder, linkage, context->enabled_clip_planes);
    linkage->back_colors = builder.map->size;
    if (context->two_sided_colors && context->programs[NV50CC_STAGE_VERTEX])
        add_back_colors(&builder, fragment);

    /* The reply counts the front colours from just after the position. */
    linkage->first_input = builder.map->size;
    linkage->front_colors = (colors + linkage->first_input - 4) & 0xff;
    linkage->color_count = colors >> 16 & 0xff;
    for (size_t i = 0; i < fragment->input_count; i++)
        add_fragment_input(&builder, linkage, &fragment->inputs[i]);
    check_fragment_controls(context->trial, linkage, fragment->controls.interpolant_control);
    if (context->flat_shading)
        flatten_colors(linkage, fragment);

    linkage->layer =
        place_of_system_output(&builder, controls->has_layer, linkage->layer, controls->layer_slot);
    linkage->viewport = place_of_system_output(&builder, controls->has_viewport, linkage->viewport,
                                               controls->viewport_slot);
    if (context->program_point_size)
        linkage->point_size = add_entry(&builder, controls->point_size_slot);
}

void
link_stages(struct context *context)
{
    struct gpu *gpu = &context->gpu;
    const struct nv50cc_binary *vertex = gpu->stages[NV50CC_STAGE_VERTEX].binary;
    const struct nv50cc_binary *geometry = gpu->stages[NV50CC_STAGE_GEOMETRY].binary;
    const struct nv50cc_binary *fragment = gpu->stages[NV50CC_STAGE_FRAGMENT].binary;

    gpu->linkage = (struct linkage){
        .builtin_enables = vertex->controls.attribute_enables[2] |
                           (geometry ?: fragment)->controls.attribute_enables[2],
    };
    if (geometry)
        link_geometry(gpu, geometry);
    link_fragment(context, fragment);
}
