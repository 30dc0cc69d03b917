/* Stream output: which words of a vertex go to which buffer. */
#include "nv50/slots/placing.h"

enum { MOST_STREAM_WORDS = 128, MOST_STREAM_STRIDE = 0x800 };

/* Fields of the control word. */
enum { STREAM_INTERLEAVED = 0x1, STREAM_SEPARATE_SHIFT = 4, STREAM_STRIDE_SHIFT = 8 };

/* Mesa drops an output that is never written, even if it is captured. */
static bool
has_register(const struct slots *slots, const struct nv50cc_stream_output *capture)
{
    return capture->register_index < slots->program->outputs.count;
}

void
slots_choose_streamed_outputs(struct slots *slots)
{
    const struct nv50cc_variant *variant = slots->variant;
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

void
slots_map_stream_output(struct slots *slots)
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
