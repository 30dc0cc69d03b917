/* Attributes, interpolated inputs, a primitive's vertices and system values. */
#include "nv50/from_tgsi/translator.h"

enum { FACE_WORD = 0x3fc / 4, PRIMITIVE_ID_WORD = 0x18 / 4, SAMPLE_POSITION_SHIFT = 3 };

static struct value_ref
build_attribute(struct builder *builder, unsigned word)
{
    return build_as_written(builder, &(struct insn_recipe){.op = OP_ATTRIBUTE, .value = 4 * word});
}

struct value_ref
read_special(struct builder *builder, enum isa_special special)
{
    struct insn *read = build_unique(builder, ISA_READ_SPECIAL, NULL, 0);
    read->mode = special;
    return ref_to(read);
}

/* At the top of the function, where every arm and loop can share it. */
static struct value_ref
interpolate(struct translator *translator, unsigned op, unsigned word, unsigned options)
{
    struct builder top = translator->builder;
    top.cursor = translator->last_input->next;
    top.scope = top.function->scope;
    top.is_exact = false;

    struct insn_recipe recipe = {.op = op, .options = options, .value = 4 * word};
    if (op == ISA_INTERP_SCALED) {
        struct insn_recipe reciprocal_w = {.op = ISA_INTERP,
                                           .options = options,
                                           .value = 4 * translator->slots->reciprocal_w_word};
        recipe.sources[recipe.source_count++] =
            build_unary(&top, ISA_RCP, build_as_written(&top, &reciprocal_w));
    }
    struct value_ref value = build_as_written(&top, &recipe);
    translator->last_input = top.cursor->previous;
    return value;
}

static struct value_ref
is_front_facing(struct translator *translator)
{
    struct value_ref face = interpolate(translator, ISA_INTERP_FLAT, FACE_WORD, 0);
    face.def->is_boolean = true;
    return face;
}

static struct value_ref
read_fragment_input(struct translator *translator, const struct tgsi_declaration *input,
                    unsigned word)
{
    unsigned options = input->location == TGSI_LOCATION_CENTER ? 0 : ISA_CENTROID;
    translator->slots->binary->controls.per_sample |= input->location == TGSI_LOCATION_SAMPLE;

    if (input->semantic == NV50CC_SEMANTIC_POSITION ||
        input->interpolation == TGSI_INTERPOLATE_LINEAR)
        return interpolate(translator, ISA_INTERP, word, options);
    if (input->interpolation == TGSI_INTERPOLATE_CONSTANT)
        return interpolate(translator, ISA_INTERP_FLAT, word, 0);
    return interpolate(translator, ISA_INTERP_SCALED, word, options);
}

struct value_ref
read_input(struct translator *translator, uint32_t index, unsigned channel)
{
    struct value_ref *known = &translator->inputs[4 * index + channel];
    if (known->def)
        return *known;

    struct builder *builder = &translator->builder;
    const struct tgsi_declaration *input = &translator->program->inputs.items[index];
    const struct register_slots *place = &translator->slots->inputs[index];
    if (!(place->mask >> channel & 1))
        return translator->zero;
    if (translator->program->stage == NV50CC_STAGE_VERTEX)
        return *known = build_attribute(builder, place->words[channel]);
    if (input->semantic != NV50CC_SEMANTIC_FACE)
        return *known = read_fragment_input(translator, input, place->words[channel]);

    if (channel)
        return build_float(builder, channel == 3);
    return build_select(builder, is_front_facing(translator), build_float(builder, 1),
                        build_float(builder, -1));
}

/* The element that an indexed input names, counted from the array's first and kept within it. */
static struct value_ref
element_of(struct translator *translator, const struct tgsi_operand *operand,
           struct register_range range)
{
    struct builder *builder = &translator->builder;
    struct value_ref element =
        build_binary_by(builder, ISA_IADD, read_indirect(translator, operand->indirect),
                        operand->index - range.first);
    return build_binary_by(builder, ISA_IMIN, element, range.count - 1);
}

struct value_ref
read_indexed_attribute(struct translator *translator, const struct tgsi_operand *operand,
                       unsigned channel)
{
    struct builder *builder = &translator->builder;
    struct register_range range = range_of(translator, operand);
    struct value_ref element = element_of(translator, operand, range);
    if (is_immediate(element))
        return read_input(translator, range.first + element.def->value, channel);

    unsigned word = translator->slots->inputs[range.first].words[channel];
    return build_as_written(builder,
                            &(struct insn_recipe){ISA_LOAD_INPUT, .mode = 4, .source_count = 1,
                                                  .value = 4 * word, .sources = {element}});
}

/* The handle of an input vertex, which goes into $a. */
static struct value_ref
vertex_handle(struct translator *translator, const struct tgsi_operand *operand)
{
    struct builder *builder = &translator->builder;
    struct value_ref vertex = build_immediate(builder, operand->dimension);
    if (operand->dimension_indirect) {
        unsigned count = tgsi_primitive_vertex_count(
            translator->program->properties[TGSI_PROPERTY_GS_INPUT_PRIMITIVE]);
        vertex = build_binary(builder, ISA_IADD,
                              read_indirect(translator, operand->dimension_indirect), vertex);
        vertex = build_binary_by(builder, ISA_IMIN, vertex, count - 1);
    }
    if (is_immediate(vertex))
        return build_attribute(builder, vertex.def->value);
    return build_as_written(builder, &(struct insn_recipe){ISA_LOAD_INPUT, .mode = 2,
                                                           .source_count = 1, .sources = {vertex}});
}

struct value_ref
read_vertex_input(struct translator *translator, const struct tgsi_operand *operand,
                  unsigned channel)
{
    struct builder *builder = &translator->builder;
    struct register_range range = range_of(translator, operand);
    if (translator->program->inputs.items[range.first].semantic == NV50CC_SEMANTIC_PRIMITIVE_ID)
        return build_attribute(builder, PRIMITIVE_ID_WORD);

    struct value_ref handle = vertex_handle(translator, operand);
    if (operand->indirect) {
        /* A vertex's words lie $vstride apart. */
        struct value_ref words =
            build_binary_by(builder, ISA_SHL, element_of(translator, operand, range), 2);
        struct value_ref stride = build_as_written(
            builder, &(struct insn_recipe){.op = ISA_READ_SPECIAL, .mode = ISA_VERTEX_STRIDE});
        handle = build(builder, &(struct insn_recipe){ISA_MAD16, .source_count = 3,
                                                      .sources = {words, stride, handle}});
    }

    unsigned word = translator->slots->inputs[range.first].words[channel];
    return build_as_written(builder, &(struct insn_recipe){OP_VERTEX_INPUT, .source_count = 1,
                                                           .value = 4 * word, .sources = {handle}});
}

static struct value_ref
read_sample_id(struct translator *translator)
{
    struct compilation *compilation = translator->slots->compilation;
    if (!compilation->settings->chip->has_gather)
        report_fatal(compilation, NO_LOCATION, "%s has no per-sample shading",
                     compilation->settings->chip->name);
    translator->slots->binary->controls.per_sample = true;
    return build_as_written(&translator->builder,
                            &(struct insn_recipe){.op = ISA_READ_SPECIAL, .mode = ISA_SAMPLE_ID});
}

static struct value_ref
read_fragment_system_value(struct translator *translator, enum nv50cc_semantic semantic,
                           unsigned word, unsigned channel)
{
    switch (semantic) {
    case NV50CC_SEMANTIC_POSITION:
        return interpolate(translator, ISA_INTERP, word, 0);
    case NV50CC_SEMANTIC_FACE:
        return is_front_facing(translator);
    case NV50CC_SEMANTIC_PRIMITIVE_ID:
        return interpolate(translator, ISA_INTERP_FLAT, word, 0);
    case NV50CC_SEMANTIC_SAMPLE_ID:
        return read_sample_id(translator);
    case NV50CC_SEMANTIC_SAMPLE_POSITION: {
        struct insn_recipe position = {.op = OP_UNIFORM,
                                       .bank = NV50CC_DRIVER_BUFFER,
                                       .value = NV50CC_DRIVER_SAMPLE_POSITIONS + 4 * channel};
        if (channel > 1)
            return translator->zero;
        return build_indexed(&translator->builder, position, read_sample_id(translator),
                             SAMPLE_POSITION_SHIFT);
    }
    default:
        return NO_VALUE;
    }
}

struct value_ref
read_system_value(struct translator *translator, uint32_t index, unsigned channel)
{
    enum nv50cc_semantic semantic = translator->program->system_values.items[index].semantic;
    const uint8_t *words = translator->slots->system_values[index].words;
    enum nv50cc_stage stage = translator->program->stage;

    struct value_ref value = NO_VALUE;
    if (stage == NV50CC_STAGE_FRAGMENT)
        value = read_fragment_system_value(translator, semantic, words[channel], channel);
    else if (stage == NV50CC_STAGE_GEOMETRY && semantic == NV50CC_SEMANTIC_PRIMITIVE_ID)
        value = build_attribute(&translator->builder, PRIMITIVE_ID_WORD);
    else if (stage == NV50CC_STAGE_GEOMETRY && semantic == NV50CC_SEMANTIC_INVOCATION_ID)
        value = translator->zero;
    else if (stage == NV50CC_STAGE_VERTEX &&
             (semantic == NV50CC_SEMANTIC_VERTEX_ID || semantic == NV50CC_SEMANTIC_INSTANCE_ID))
        value = build_attribute(&translator->builder, words[0]);

    if (!value.def)
        report_fatal(translator->slots->compilation, NO_LOCATION,
                     "Tesla has no system value like SV[%u] in this stage", index);
    return value;
}
