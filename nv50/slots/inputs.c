#include "nv50/slots/placing.h"

/* Fields of the control words. */
enum {
    ENABLE_VERTEX_ID = 0x1 | 0x1000, /* counted from the draw's first vertex */
    ENABLE_INSTANCE_ID = 0x10,
    ENABLE_PRIMITIVE_ID = 0x100,
    INTERPOLANTS_NOT_FLAT_SHIFT = 16,
    INTERPOLANTS_POSITION_SHIFT = 24,
    COLORS_FIRST_FRONT = 4,
    COLORS_COUNT_SHIFT = 16,
};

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

void
slots_place_attributes(struct slots *slots, struct nv50cc_varying *table)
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

void
slots_place_interpolants(struct slots *slots, struct nv50cc_varying *table)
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
