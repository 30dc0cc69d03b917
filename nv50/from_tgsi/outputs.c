/* What leaves a shader: vertices, fragment results and discards, with the variant's clip planes and
 * alpha test. */
#include "nv50/from_tgsi/translator.h"

enum { FRAGMENT_DISCARDS = 0x100000 }; /* in FP_CONTROL */

static struct value_ref
output_value(const struct translator *translator, int output, unsigned channel)
{
    if (output == NV50CC_NONE)
        return translator->zero;
    return get_variable(translator, variable_of(translator, TGSI_FILE_OUTPUT, output, channel));
}

static struct value_ref
clip_distance(struct translator *translator, unsigned plane)
{
    struct builder *builder = &translator->builder;
    int vertex = slots_find_output(translator->slots, NV50CC_SEMANTIC_CLIP_VERTEX, 0);
    if (vertex == NV50CC_NONE)
        vertex = slots_find_output(translator->slots, NV50CC_SEMANTIC_POSITION, 0);

    struct value_ref sum = translator->zero;
    for (unsigned channel = 0; channel < 4; channel++) {
        struct value_ref coefficient = build_uniform(
            builder, NV50CC_DRIVER_BUFFER, NV50CC_DRIVER_CLIP_PLANES + 16 * plane + 4 * channel);
        sum = build_sum(
            builder, sum,
            build_product(builder, output_value(translator, vertex, channel), coefficient));
    }
    return sum;
}

static void
leave_out_defaults(struct translator *translator)
{
    for (uint32_t output = 0; output < translator->program->outputs.count; output++) {
        uint8_t *mask = &translator->slots->outputs[output].mask;
        for_each_bit (channel, *mask) {
            struct value_ref value = output_value(translator, output, channel);
            if (is_immediate(value) &&
                slots_default_is(translator->slots, output, channel, value.def->value))
                *mask &= ~(1U << channel);
        }
    }
}

static void
place_outputs_once(struct translator *translator)
{
    if (!translator->has_placed_outputs)
        slots_place_outputs(translator->slots);
    translator->has_placed_outputs = true;
}

/* Frees the value's register early, if every path runs its definition. */
static void
move_to_definition(struct translator *translator, struct insn *store)
{
    struct insn *def = store->operands[0].def;
    if (unflattened(def->scope) == translator->builder.function->scope &&
        !has_trait(def, TRAIT_FLOATING) && !has_trait(def, TRAIT_BARRIER))
        insn_move_before(store, def->next == store ? store->next : def->next);
}

static void
store_vertex(struct translator *translator, bool is_only_store)
{
    struct builder *builder = &translator->builder;
    uint32_t declared = translator->program->outputs.count;
    if (is_only_store && !builder->disabled[PASS_DEFAULT_OUTPUTS])
        leave_out_defaults(translator);
    place_outputs_once(translator);

    for (uint32_t output = 0; output < declared + 2; output++) {
        const struct register_slots *place = &translator->slots->outputs[output];
        for_each_bit (channel, place->mask) {
            struct value_ref value =
                output < declared ? output_value(translator, output, channel)
                                  : clip_distance(translator, 4 * (output - declared) + channel);
            struct insn *store = build_unique(builder, ISA_STORE_OUTPUT, &value, 1);
            store->value = 4 * place->words[channel];
            if (is_only_store)
                move_to_definition(translator, store);
        }
    }
}

void
translate_emit(struct translator *translator)
{
    store_vertex(translator, false);
    build_unique(&translator->builder, ISA_EMIT, NULL, 0);
    translator->obstacles++;
}

void
translate_discard(struct translator *translator, struct value_ref condition)
{
    struct builder *builder = &translator->builder;
    if (is_bits(condition, 0))
        return;

    struct predicate predicate = {0};
    if (!is_immediate(condition))
        predicate = build_predicate(builder, condition);
    struct insn *discard = build_conditional(builder, ISA_DISCARD, NULL, 0, predicate, NO_VALUE);
    VECTOR_PUSH(translator->arena, &translator->discards,
                (struct pending_discard){discard, condition});
    set_variable(translator, translator->is_discarded,
                 build_binary(builder, ISA_OR, get_variable(translator, translator->is_discarded),
                              condition));
    translator->has_lost_lanes = true;
    translator->slots->binary->controls.fragment_flags[0] |= FRAGMENT_DISCARDS;
}

static void
test_alpha(struct translator *translator)
{
    struct builder *builder = &translator->builder;
    int color = slots_find_output(translator->slots, NV50CC_SEMANTIC_COLOR, 0);
    if (color == NV50CC_NONE)
        return;

    struct value_ref sources[2] = {
        output_value(translator, color, 3),
        build_uniform(builder, NV50CC_DRIVER_BUFFER, NV50CC_DRIVER_ALPHA_REFERENCE),
    };
    struct insn *passes = build_unique(builder, ISA_FSET, sources, 2);
    passes->mode = ISA_ALWAYS;
    passes->is_alpha_test = passes->is_boolean = true;
    translate_discard(translator, (struct value_ref){passes, MOD_NOT});
}

static void
give_fragment_results(struct translator *translator)
{
    struct builder *builder = &translator->builder;
    if (translator->slots->variant->alpha_test)
        test_alpha(translator);
    place_outputs_once(translator);

    /* Each copy goes after all that its neighbours' modifiers need. */
    struct insn *end = builder->cursor;
    for (uint32_t output = 0; output < translator->program->outputs.count; output++) {
        const struct register_slots *place = &translator->slots->outputs[output];
        for_each_bit (channel, place->mask) {
            struct value_ref value = output_value(translator, output, channel);
            struct insn *result = build_unique(builder, OP_RESULT, &value, 1);
            result->value = place->words[channel];
            builder->cursor = result;
        }
    }
    builder->cursor = end;
}

void
translate_exit(struct translator *translator, bool is_last)
{
    if (translator->program->stage == NV50CC_STAGE_FRAGMENT)
        give_fragment_results(translator);
    else if (translator->program->stage == NV50CC_STAGE_VERTEX)
        store_vertex(translator, is_last && !translator->has_placed_outputs);
    else
        place_outputs_once(translator);

    build_unique(&translator->builder, OP_EXIT, NULL, 0);
    translator->has_lost_lanes = true;
    translator->obstacles++;
}
