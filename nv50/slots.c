#include "nv50/slots.h"

enum {
    ABSENT_INDEX = 0xff,
    ABSENT_VERTEX_SLOT = 0x40,
    ABSENT_SLOT = 0x80,
    MOST_RESULT_WORDS = 64,
    MOST_STREAM_WORDS = 128,
    MOST_STREAM_STRIDE = 0x800,
};

/* Fields of the control words. */
enum {
    ENABLE_VERTEX_ID = 0x1 | 0x1000, /* counted from the draw's first vertex */
    ENABLE_INSTANCE_ID = 0x10,
    ENABLE_PRIMITIVE_ID = 0x100,
    FRAGMENT_SEVERAL_COLORS = 0x1,
    FRAGMENT_WRITES_DEPTH = 0x100,
    FRAGMENT_DEPTH_FLAGS = 0x11,
    INTERPOLANTS_NOT_FLAT_SHIFT = 16,
    INTERPOLANTS_POSITION_SHIFT = 24,
    COLORS_FIRST_FRONT = 4,
    COLORS_COUNT_SHIFT = 16,
    STREAM_INTERLEAVED = 0x1,
    STREAM_SEPARATE_SHIFT = 4,
    STREAM_STRIDE_SHIFT = 8,
};

static void
pack_channels(struct register_slots *place, unsigned *next_word)
{
    for_each_bit (channel, place->mask)
        place->words[channel] = (*next_word)++;
}

static struct nv50cc_varying
describe(const struct tgsi_declaration *declaration, unsigned index, unsigned mask, unsigned slot)
{
    return (struct nv50cc_varying){
        .register_index = index,
        .slot = slot,
        .mask = mask,
        .semantic = declaration->semantic,
        .semantic_index = declaration->semantic_index,
    };
}

static void
check_count(const struct slots *slots, size_t count, size_t limit, const char *what)
{
    if (count > limit)
        report_fatal(slots->compilation, NO_LOCATION, "the shader has %zu %s; Tesla's limit is %zu",
                     count, what, limit);
}

/* The system value with the semantic, if the program reads it. */
static struct register_slots *
find_system_value(const struct slots *slots, enum nv50cc_semantic semantic)
{
    for (uint32_t i = 0; i < slots->program->system_values.count; i++)
        if (slots->program->system_values.items[i].semantic == semantic &&
            slots->system_values[i].mask)
            return &slots->system_values[i];
    return NULL;
}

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

/* ---- Inputs of vertex and geometry shaders ---- */

static void
place_vertex_ids(struct slots *slots, unsigned next_word)
{
    struct nv50cc_controls *controls = &slots->binary->controls;
    struct register_slots *vertex = find_system_value(slots, NV50CC_SEMANTIC_VERTEX_ID);
    struct register_slots *instance = find_system_value(slots, NV50CC_SEMANTIC_INSTANCE_ID);
    if (vertex) {
        vertex->words[0] = next_word++;
        controls->attribute_enables[2] |= ENABLE_VERTEX_ID;
        controls->needs_vertex_id = true;
    }
    if (instance) {
        instance->words[0] = next_word;
        controls->attribute_enables[2] |= ENABLE_INSTANCE_ID;
    }
    if (find_system_value(slots, NV50CC_SEMANTIC_PRIMITIVE_ID))
        controls->attribute_enables[2] |= ENABLE_PRIMITIVE_ID;
}

static void
place_attributes(struct slots *slots, struct nv50cc_varying *table)
{
    const struct tgsi_program *program = slots->program;
    uint32_t *enables = slots->binary->controls.attribute_enables;

    /* An index steps over whole vectors. */
    for_each_item (array, &program->arrays)
        for (uint32_t i = 0; array->file == TGSI_FILE_INPUT && i < array->count; i++)
            slots->inputs[array->first + i].mask = TGSI_XYZW;

    unsigned next_word = 0;
    size_t count = 0;
    for (uint32_t i = 0; i < program->inputs.count; i++) {
        const struct tgsi_declaration *input = &program->inputs.items[i];
        if (input->semantic == NV50CC_SEMANTIC_PRIMITIVE_ID) {
            enables[2] |= ENABLE_PRIMITIVE_ID;
            continue;
        }
        check_count(slots, count + 1, LIMIT_ATTRIBUTES, "or more input vectors");
        enables[count / 8] |= (uint32_t)slots->inputs[i].mask << count % 8 * 4;
        table[count++] = describe(input, i, slots->inputs[i].mask, next_word);
        pack_channels(&slots->inputs[i], &next_word);
    }
    slots->binary->input_count = count;
    place_vertex_ids(slots, next_word);

    /* The chip draws nothing unless some input is enabled. */
    if (!(enables[0] | enables[1] | enables[2]))
        enables[0] = TGSI_XYZW;
}

/* ---- Inputs of fragment shaders ---- */

/* The colours are one range, which the chip clamps and swaps by side. They come first, unless one
 * is flat: then they lie where the interpolated inputs meet the flat ones. */
enum input_class {
    INPUT_FIRST_COLOR,
    INPUT_INTERPOLATED,
    INPUT_LAST_COLOR,
    INPUT_FLAT_COLOR,
    INPUT_FLAT,
    INPUT_UNMAPPED
};

static enum input_class
class_of(const struct tgsi_declaration *input, bool has_flat_color)
{
    if (!input->usage_mask || input->semantic == NV50CC_SEMANTIC_POSITION ||
        input->semantic == NV50CC_SEMANTIC_FACE)
        return INPUT_UNMAPPED;

    bool is_color = input->semantic == NV50CC_SEMANTIC_COLOR;
    if (input->interpolation == TGSI_INTERPOLATE_CONSTANT)
        return is_color ? INPUT_FLAT_COLOR : INPUT_FLAT;
    if (!is_color)
        return INPUT_INTERPOLATED;
    return has_flat_color ? INPUT_LAST_COLOR : INPUT_FIRST_COLOR;
}

/* Gives the mask of the window position's channels, among which 1/w always is. */
static unsigned
place_position(struct slots *slots, unsigned *next_word)
{
    struct register_slots *system_value = find_system_value(slots, NV50CC_SEMANTIC_POSITION);
    struct register_slots position = {.mask = TGSI_W | (system_value ? system_value->mask : 0)};
    for_each_item (input, &slots->program->inputs)
        if (input->semantic == NV50CC_SEMANTIC_POSITION)
            position.mask |= input->usage_mask;
    pack_channels(&position, next_word);
    slots->reciprocal_w_word = position.words[3];

    if (system_value)
        *system_value = position;
    for (uint32_t i = 0; i < slots->program->inputs.count; i++)
        if (slots->program->inputs.items[i].semantic == NV50CC_SEMANTIC_POSITION)
            slots->inputs[i] = position;
    return position.mask;
}

static void
map_fragment_input(struct slots *slots, struct nv50cc_varying *table,
                   const struct tgsi_declaration *input, struct register_slots *place,
                   unsigned index, unsigned *next_word)
{
    struct nv50cc_binary *binary = slots->binary;
    check_count(slots, binary->input_count + 1, LIMIT_OUTPUTS, "or more input vectors");
    if (input->semantic == NV50CC_SEMANTIC_COLOR && input->semantic_index < 2) {
        binary->controls.color_indices[input->semantic_index] = binary->input_count;
        binary->controls.color_control += __builtin_popcount(place->mask) << COLORS_COUNT_SHIFT;
    }
    if (input->semantic == NV50CC_SEMANTIC_PRIMITIVE_ID)
        binary->controls.attribute_enables[2] |= ENABLE_PRIMITIVE_ID;

    table[binary->input_count] = describe(input, index, place->mask, *next_word);
    table[binary->input_count].follows_shade_model = input->interpolation == TGSI_INTERPOLATE_COLOR;
    table[binary->input_count++].linear = input->interpolation == TGSI_INTERPOLATE_LINEAR;
    pack_channels(place, next_word);
}

static void
place_interpolants(struct slots *slots, struct nv50cc_varying *table)
{
    const struct tgsi_program *program = slots->program;
    struct nv50cc_controls *controls = &slots->binary->controls;
    controls->color_control = COLORS_FIRST_FRONT;

    unsigned next_word = 0;
    unsigned position_mask = place_position(slots, &next_word);
    unsigned first_word = next_word;
    unsigned first_flat_word = next_word;
    bool has_flat_color = false;
    for_each_item (input, &program->inputs)
        has_flat_color |= class_of(input, false) == INPUT_FLAT_COLOR;

    for (enum input_class kind = INPUT_FIRST_COLOR; kind <= INPUT_FLAT; kind++) {
        if (kind == INPUT_LAST_COLOR && has_flat_color)
            controls->color_control += next_word - first_word;
        if (kind == INPUT_FLAT_COLOR)
            first_flat_word = next_word;
        for (uint32_t i = 0; i < program->inputs.count; i++)
            if (class_of(&program->inputs.items[i], has_flat_color) == kind)
                map_fragment_input(slots, table, &program->inputs.items[i], &slots->inputs[i], i,
                                   &next_word);
    }

    struct register_slots *primitive = find_system_value(slots, NV50CC_SEMANTIC_PRIMITIVE_ID);
    if (primitive)
        map_fragment_input(slots, table,
                           &(struct tgsi_declaration){.semantic = NV50CC_SEMANTIC_PRIMITIVE_ID},
                           primitive, program->inputs.count, &next_word);

    controls->interpolant_control = position_mask << INTERPOLANTS_POSITION_SHIFT |
                                    (first_flat_word - first_word) << INTERPOLANTS_NOT_FLAT_SHIFT |
                                    (next_word - first_word);
}

/* ---- Outputs ---- */

static unsigned
low_channels(int count)
{
    return (1U << MIN(MAX(count, 0), 4)) - 1;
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

/* Mesa drops an output that is never written, even if it is captured. */
static bool
has_register(const struct slots *slots, const struct nv50cc_stream_output *capture)
{
    return capture->register_index < slots->program->outputs.count;
}

static void
choose_vertex_outputs(struct slots *slots)
{
    const struct nv50cc_variant *variant = slots->variant;
    check_count(slots, variant->clip_plane_count, LIMIT_CLIP_DISTANCES, "user clip planes");
    int clip_vertex = slots_find_output(slots, NV50CC_SEMANTIC_CLIP_VERTEX, 0);
    if (clip_vertex != NV50CC_NONE && variant->clip_plane_count) /* its distances take its place */
        slots->outputs[clip_vertex].mask = 0;
    choose_clip_distances(slots);

    for (size_t i = 0; i < variant->stream_output_count; i++) {
        const struct nv50cc_stream_output *capture = &variant->stream_outputs[i];
        if (capture->buffer > 3 ||
            (uint64_t)capture->first_component + capture->component_count > 4 ||
            capture->offset > MOST_STREAM_WORDS)
            report_fatal(slots->compilation, NO_LOCATION,
                         "stream output %zu has a component, buffer or offset out of range", i);
        if (has_register(slots, capture))
            slots->outputs[capture->register_index].mask |= low_channels(capture->component_count)
                                                            << capture->first_component;
    }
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
map_stream_output(struct slots *slots)
{
    const struct nv50cc_variant *variant = slots->variant;
    struct nv50cc_stream_map *map = &slots->binary->stream;
    for (size_t i = 0; i < variant->stream_output_count; i++) {
        const struct nv50cc_stream_output *capture = &variant->stream_outputs[i];
        uint32_t *count = &map->word_counts[capture->buffer];
        *count = MAX(*count, capture->offset + capture->component_count);
    }

    check_count(slots, variant->stream_strides[0], MOST_STREAM_STRIDE / 4,
                "words of stream stride");
    map->strides[0] = 4 * variant->stream_strides[0];
    map->control = STREAM_INTERLEAVED | map->strides[0] << STREAM_STRIDE_SHIFT;
    unsigned first_words[4] = {0};
    for (unsigned buffer = 1; buffer < 4; buffer++) {
        map->strides[buffer] = 4 * map->word_counts[buffer];
        if (map->word_counts[buffer])
            map->control = (buffer + 1) << STREAM_SEPARATE_SHIFT;
        first_words[buffer] = align_up(first_words[buffer - 1] + map->word_counts[buffer - 1], 4);
    }
    map->slot_count = first_words[3] + map->word_counts[3];
    check_count(slots, map->slot_count, MOST_STREAM_WORDS, "words of stream output");

    uint32_t *words = ARENA_ARRAY(slots->compilation->arena, uint32_t, map->slot_count);
    for (size_t i = 0; i < map->slot_count; i++)
        words[i] = ABSENT_INDEX;
    for (size_t i = 0; i < variant->stream_output_count; i++) {
        const struct nv50cc_stream_output *capture = &variant->stream_outputs[i];
        for (unsigned k = 0; k < capture->component_count && has_register(slots, capture); k++)
            words[first_words[capture->buffer] + capture->offset + k] =
                slots->outputs[capture->register_index].words[capture->first_component + k];
    }
    map->slots = words;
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
        map_stream_output(slots);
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

/* ---- Entry ---- */

static struct register_slots *
masks_of(struct arena *arena, const struct tgsi_declaration *declarations, uint32_t count)
{
    struct register_slots *places = ARENA_ARRAY(arena, struct register_slots, count + 2);
    for (uint32_t i = 0; i < count; i++)
        places[i].mask = declarations[i].usage_mask;
    return places;
}

static struct nv50cc_controls
default_controls(const struct tgsi_program *program)
{
    const uint32_t *properties = program->properties;
    uint32_t absent = program->stage == NV50CC_STAGE_VERTEX ? ABSENT_VERTEX_SLOT : ABSENT_SLOT;
    struct nv50cc_controls controls = {
        .point_size_slot = absent,
        .color_indices = {ABSENT_INDEX, ABSENT_INDEX},
        .edge_flag_index = ABSENT_INDEX,
        .clip_distance_slots = {absent, absent},
        .color_0_writes_all = properties[TGSI_PROPERTY_FS_COLOR0_WRITES_ALL_CBUFS],
        .multiply_zero_wins = properties[TGSI_PROPERTY_MUL_ZERO_WINS],
    };
    if (program->stage == NV50CC_STAGE_GEOMETRY) {
        controls.output_primitive =
            tgsi_primitive_vertex_count(properties[TGSI_PROPERTY_GS_OUTPUT_PRIMITIVE]);
        controls.output_vertex_count =
            MIN(MAX(properties[TGSI_PROPERTY_GS_MAX_OUTPUT_VERTICES], 1), LIMIT_GEOMETRY_VERTICES);
    }
    return controls;
}

void
slots_start(struct slots *slots, struct compilation *compilation,
            const struct tgsi_program *program, const struct nv50cc_variant *variant,
            struct nv50cc_binary *binary)
{
    struct arena *arena = compilation->arena;
    *slots = (struct slots){
        .compilation = compilation,
        .program = program,
        .variant = variant,
        .binary = binary,
        .inputs = masks_of(arena, program->inputs.items, program->inputs.count),
        .system_values =
            masks_of(arena, program->system_values.items, program->system_values.count),
        .outputs = masks_of(arena, program->outputs.items, program->outputs.count),
    };
    for (uint32_t i = 0; i < program->outputs.count; i++)
        slots->outputs[i].mask &= program->outputs.items[i].declared_mask;

    struct nv50cc_varying *table =
        ARENA_ARRAY(arena, struct nv50cc_varying, program->inputs.count + 1);
    binary->inputs = table;
    binary->controls = default_controls(program);
    if (program->stage == NV50CC_STAGE_FRAGMENT) {
        place_interpolants(slots, table);
    } else {
        place_attributes(slots, table);
        choose_vertex_outputs(slots);
    }
}
