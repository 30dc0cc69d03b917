#include "nv50/slots/placing.h"

enum { MOST_RESULT_WORDS = 64 };

/* Fields of the control words. */
enum { FRAGMENT_SEVERAL_COLORS = 0x1, FRAGMENT_WRITES_DEPTH = 0x100, FRAGMENT_DEPTH_FLAGS = 0x11 };

int
slots_find_output(const struct slots *slots, enum nv50cc_semantic semantic, unsigned index)
{
    for (uint32_t i = 0; i < slots->program->outputs.count; i++) {
        const struct tgsi_declaration *output = &slots->program->outputs.items[i];
        if (output->declared_mask && output->semantic == semantic &&
            output->semantic_index == index)
            return i;
    }
    return NV50CC_NONE;
}

/* The driver counts on each enabled distance having a word, in order. */
static void
choose_clip_distances(struct slots *slots)
{
    const struct tgsi_program *program = slots->program;
    unsigned clips = program->properties[TGSI_PROPERTY_NUM_CLIPDIST_ENABLED];
    unsigned culls = program->properties[TGSI_PROPERTY_NUM_CULLDIST_ENABLED];
    bool is_stated = clips || culls;
    int vectors[2];
    for (unsigned i = 0; i < 2; i++) {
        vectors[i] = slots_find_output(slots, NV50CC_SEMANTIC_CLIP_DISTANCE, i);
        if (!is_stated && vectors[i] != NV50CC_NONE && slots->outputs[vectors[i]].mask)
            clips = 4 * i + 32 - __builtin_clz(slots->outputs[vectors[i]].mask);
    }
    check_count(slots, (size_t)clips + culls, LIMIT_CLIP_DISTANCES, "clip and cull distances");

    if (!clips && !culls && !program->properties[TGSI_PROPERTY_VS_PROHIBIT_UCPS]) {
        clips = slots->computed_clip_planes = slots->variant->clip_plane_count;
        vectors[0] = program->outputs.count;
        vectors[1] = program->outputs.count + 1;
    }
    for (int i = 0; i < 2; i++)
        if (vectors[i] != NV50CC_NONE)
            slots->outputs[vectors[i]].mask = low_channels((int)(clips + culls) - 4 * i);

    struct nv50cc_controls *controls = &slots->binary->controls;
    controls->clip_enable = (1U << clips) - 1;
    controls->cull_enable = ((1U << culls) - 1) << clips;
    for (unsigned i = clips; i < clips + culls; i++)
        controls->clip_mode |= 1U << 4 * i;
}

void
slots_choose_vertex_outputs(struct slots *slots)
{
    const struct nv50cc_variant *variant = slots->variant;
    check_count(slots, variant->clip_plane_count, LIMIT_CLIP_DISTANCES, "user clip planes");
    int clip_vertex = slots_find_output(slots, NV50CC_SEMANTIC_CLIP_VERTEX, 0);
    if (clip_vertex != NV50CC_NONE && variant->clip_plane_count) /* its distances take its place */
        slots->outputs[clip_vertex].mask = 0;
    choose_clip_distances(slots);
    slots_choose_streamed_outputs(slots);
}

bool
slots_default_is(const struct slots *slots, unsigned output, unsigned channel, uint32_t bits)
{
    enum nv50cc_semantic semantic = slots->program->outputs.items[output].semantic;
    bool is_mapped_by_channel =
        semantic == NV50CC_SEMANTIC_POSITION || semantic == NV50CC_SEMANTIC_GENERIC ||
        semantic == NV50CC_SEMANTIC_TEXCOORD || semantic == NV50CC_SEMANTIC_COLOR ||
        semantic == NV50CC_SEMANTIC_BACK_COLOR || semantic == NV50CC_SEMANTIC_FOG;
    return is_mapped_by_channel && !slots->variant->stream_output_count &&
           bits == float_to_bits(channel == 3 ? 1 : 0);
}

static void
note_special_output(struct nv50cc_controls *controls, const struct nv50cc_varying *output,
                    unsigned index)
{
    switch (output->semantic) {
    case NV50CC_SEMANTIC_POINT_SIZE:
        controls->point_size_slot = output->slot;
        break;
    case NV50CC_SEMANTIC_CLIP_DISTANCE:
        controls->clip_distance_slots[output->semantic_index & 1] = output->slot;
        break;
    case NV50CC_SEMANTIC_EDGE_FLAG:
        controls->edge_flag_index = index;
        break;
    case NV50CC_SEMANTIC_BACK_COLOR:
        controls->color_indices[output->semantic_index & 1] = index;
        break;
    case NV50CC_SEMANTIC_LAYER:
        controls->has_layer = true;
        controls->layer_slot = output->slot;
        break;
    case NV50CC_SEMANTIC_VIEWPORT_INDEX:
        controls->has_viewport = true;
        controls->viewport_slot = output->slot;
        break;
    default:
        break;
    }
}

static void
place_vertex_outputs(struct slots *slots, struct nv50cc_varying *table)
{
    const struct tgsi_program *program = slots->program;
    struct nv50cc_binary *binary = slots->binary;

    /* The driver takes the table's first entry for the position. */
    int position = slots_find_output(slots, NV50CC_SEMANTIC_POSITION, 0);
    table[0] = (struct nv50cc_varying){.register_index = ABSENT_INDEX};
    binary->output_count = 1;

    unsigned next_word = 0;
    for (uint32_t i = 0; i < program->outputs.count + 2; i++) {
        struct tgsi_declaration computed = {.semantic = NV50CC_SEMANTIC_CLIP_DISTANCE,
                                            .semantic_index = i - program->outputs.count};
        const struct tgsi_declaration *output =
            i < program->outputs.count ? &program->outputs.items[i] : &computed;
        if (!slots->outputs[i].mask)
            continue;

        unsigned index = (int)i == position ? 0 : binary->output_count++;
        table[index] = describe(output, i, slots->outputs[i].mask, next_word);
        note_special_output(&binary->controls, &table[index], index);
        check_count(slots, next_word + __builtin_popcount(slots->outputs[i].mask),
                    MOST_RESULT_WORDS, "or more output components");
        pack_channels(&slots->outputs[i], &next_word);
    }
    binary->result_count = MAX(next_word, 1);
    if (slots->variant->stream_output_count)
        slots_map_stream_output(slots);
}

static bool
place_scalar_result(struct slots *slots, enum nv50cc_semantic semantic, unsigned channel)
{
    int index = slots_find_output(slots, semantic, 0);
    if (index == NV50CC_NONE || !(slots->program->outputs.items[index].usage_mask >> channel & 1))
        return false;
    slots->outputs[index].mask = 1U << channel;
    slots->outputs[index].words[channel] = slots->binary->result_count++;
    return true;
}

static void
place_fragment_outputs(struct slots *slots, struct nv50cc_varying *table)
{
    struct nv50cc_binary *binary = slots->binary;
    struct nv50cc_controls *controls = &binary->controls;
    for (uint32_t i = 0; i < slots->program->outputs.count; i++) {
        const struct tgsi_declaration *output = &slots->program->outputs.items[i];
        if (output->semantic != NV50CC_SEMANTIC_COLOR || !output->declared_mask) {
            slots->outputs[i].mask = 0;
            continue;
        }
        check_count(slots, output->semantic_index + 1, LIMIT_DRAW_BUFFERS, "colour outputs");
        unsigned first = 4 * output->semantic_index;
        for (unsigned channel = 0; channel < 4; channel++)
            slots->outputs[i].words[channel] = first + channel;
        table[binary->output_count++] = describe(output, i, slots->outputs[i].mask, first);
        binary->result_count = MAX(binary->result_count, first + 4);
    }
    if (binary->result_count > 4)
        controls->fragment_flags[0] |= FRAGMENT_SEVERAL_COLORS;

    controls->writes_sample_mask = place_scalar_result(slots, NV50CC_SEMANTIC_SAMPLE_MASK, 0);
    if (place_scalar_result(slots, NV50CC_SEMANTIC_POSITION, 2)) {
        controls->fragment_flags[0] |= FRAGMENT_WRITES_DEPTH;
        controls->fragment_flags[1] = FRAGMENT_DEPTH_FLAGS;
    }
    if (!binary->result_count)
        binary->result_count = 4;
}

void
slots_place_outputs(struct slots *slots)
{
    struct nv50cc_varying *table = ARENA_ARRAY(slots->compilation->arena, struct nv50cc_varying,
                                               slots->program->outputs.count + 3);
    slots->binary->outputs = table;
    if (slots->program->stage == NV50CC_STAGE_FRAGMENT)
        place_fragment_outputs(slots, table);
    else
        place_vertex_outputs(slots, table);
}
