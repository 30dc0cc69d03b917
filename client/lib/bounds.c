#include "client/lib/bounds.h"

#include "api/limits.h"
#include "util/macros.h"

enum {
    WORD_BITS = 32,
    SLOT_LIMIT = 256, /* the hardware's maps hold bytes */
    VARYING_LIMIT = 32,
    STREAM_SLOT_LIMIT = 128,
    STREAM_BUFFERS = 4,
    NO_INDEX = 0xff,
};

static bool
is_none_or_below(int32_t value, size_t limit)
{
    return value == NV50CC_NONE || (value >= 0 && (size_t)value < limit);
}

static bool
varyings_fit(const struct nv50cc_varying *varyings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (varyings[i].mask > 0xf ||
            (varyings[i].register_index | varyings[i].slot | varyings[i].semantic |
             varyings[i].semantic_index) >= SLOT_LIMIT)
            return false;
    return count <= VARYING_LIMIT;
}

static bool
edits_fit(const struct nv50cc_binary *binary)
{
    for (size_t i = 0; i < binary->relocation_count; i++) {
        const struct nv50cc_relocation *relocation = &binary->relocations[i];
        if (relocation->word >= binary->code_word_count || relocation->shift <= -WORD_BITS ||
            relocation->shift >= WORD_BITS)
            return false;
    }
    for (size_t i = 0; i < binary->patch_count; i++)
        if (binary->patches[i].word >= binary->code_word_count ||
            binary->patches[i].shift >= WORD_BITS)
            return false;
    return true;
}

static bool
controls_fit(const struct nv50cc_binary *binary)
{
    const struct nv50cc_controls *controls = &binary->controls;
    uint32_t slots = controls->point_size_slot | controls->clip_distance_slots[0] |
                     controls->clip_distance_slots[1] | controls->layer_slot |
                     controls->viewport_slot;
    uint32_t indices[] = {controls->color_indices[0], controls->color_indices[1],
                          controls->edge_flag_index};

    for (size_t i = 0; i < ARRAY_LENGTH(indices); i++)
        if (indices[i] != NO_INDEX && indices[i] >= VARYING_LIMIT)
            return false;
    return slots < SLOT_LIMIT && controls->output_vertex_count <= LIMIT_GEOMETRY_VERTICES;
}

static bool
stream_fits(const struct nv50cc_stream_map *stream)
{
    for (size_t i = 0; i < stream->slot_count; i++)
        if (stream->slots[i] >= SLOT_LIMIT)
            return false;
    for (size_t i = 0; i < STREAM_BUFFERS; i++)
        if (stream->word_counts[i] > STREAM_SLOT_LIMIT)
            return false;
    return stream->slot_count <= STREAM_SLOT_LIMIT;
}

static const char *
binary_out_of_bounds(const struct nv50cc_binary *binary)
{
    if (binary->stage >= NV50CC_STAGE_COUNT)
        return "a stage";
    if (!binary->code_word_count || binary->code_word_count > LIMIT_CODE_BYTES / 4 ||
        binary->instruction_count > binary->code_word_count)
        return "the size of the code";
    if (binary->register_count > LIMIT_REGISTERS || binary->result_count > LIMIT_REGISTERS ||
        binary->local_bytes > LIMIT_LOCAL_BYTES)
        return "the use of registers or local memory";
    if (!varyings_fit(binary->inputs, binary->input_count) ||
        !varyings_fit(binary->outputs, binary->output_count))
        return "an input or output";
    if (!edits_fit(binary))
        return "a relocation or patch";
    if (!controls_fit(binary))
        return "a control word";
    if (!stream_fits(&binary->stream))
        return "the stream map";
    if (binary->constant_count > LIMIT_CONSTANT_BUFFER_BYTES / 4 ||
        binary->constant_buffer >= NV50CC_DRIVER_BUFFER)
        return "the constants";
    if (binary->source_line_count && binary->source_line_count != binary->instruction_count)
        return "the source lines";
    return NULL;
}

/* The start of the last element must lie in the buffer. */
static bool
offset_fits(const struct nv50cc_uniform *uniform, int32_t offset)
{
    uint64_t last = (uint64_t)(MAX(uniform->array_size, 1) - 1) * uniform->array_stride;
    return offset == NV50CC_NONE || (offset >= 0 && offset + last < LIMIT_CONSTANT_BUFFER_BYTES);
}

static bool
uniforms_fit(const struct nv50cc_uniform *uniforms, size_t count, size_t block_count)
{
    for (size_t i = 0; i < count; i++) {
        const struct nv50cc_uniform *uniform = &uniforms[i];
        if (!is_none_or_below(uniform->block, block_count) || uniform->location < NV50CC_NONE ||
            !offset_fits(uniform, uniform->offset) ||
            uniform->initial_word_count > 16 * (uint64_t)MAX(uniform->array_size, 1))
            return false;
        for (size_t stage = 0; stage < NV50CC_STAGE_COUNT; stage++)
            if (!is_none_or_below(uniform->stage_offsets[stage], LIMIT_CONSTANT_BUFFER_BYTES) ||
                uniform->stage_lengths[stage] > MAX(uniform->array_size, 1))
                return false;
    }
    return true;
}

static bool
blocks_fit(const struct nv50cc_reply *reply)
{
    for (size_t i = 0; i < reply->block_count; i++) {
        if (reply->blocks[i].size > LIMIT_CONSTANT_BUFFER_BYTES)
            return false;
        for (size_t stage = 0; stage < NV50CC_STAGE_COUNT; stage++)
            if (!is_none_or_below(reply->blocks[i].stage_buffers[stage], LIMIT_CONSTANT_BUFFERS))
                return false;
    }
    return true;
}

static bool
ports_fit(const struct nv50cc_port *ports, size_t count, size_t locations)
{
    for (size_t i = 0; i < count; i++)
        if (!is_none_or_below(ports[i].location, locations) || ports[i].index > 1 ||
            ports[i].component > 3 || !is_none_or_below(ports[i].register_index, SLOT_LIMIT))
            return false;
    return true;
}

const char *
reply_out_of_bounds(const struct nv50cc_reply *reply)
{
    if (reply->stage_count > NV50CC_STAGE_COUNT)
        return "the number of stages";
    for (size_t i = 0; i < reply->stage_count; i++) {
        const char *fault = binary_out_of_bounds(&reply->stages[i]);
        if (fault)
            return fault;
    }

    if (!uniforms_fit(reply->uniforms, reply->uniform_count, reply->block_count) ||
        !uniforms_fit(reply->state_references, reply->state_reference_count, reply->block_count))
        return "a uniform";
    if (!blocks_fit(reply))
        return "a uniform block";
    if (!ports_fit(reply->attributes, reply->attribute_count, LIMIT_ATTRIBUTES) ||
        !ports_fit(reply->outputs, reply->output_count, LIMIT_DRAW_BUFFERS))
        return "an attribute or a fragment output";
    for (size_t i = 0; i < reply->feedback_varying_count; i++)
        if (reply->feedback_varyings[i].buffer >= STREAM_BUFFERS)
            return "a feedback buffer";
    return reply->geometry_max_vertices > LIMIT_GEOMETRY_VERTICES ? "the vertex limit" : NULL;
}
