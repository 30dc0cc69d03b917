/* From a reply to the driver's struct nv50_program.
 *
 * The driver edits the code at each upload, through two calls that take its compiler's private
 * records. Both are wrapped, and tell our records from those by their first word. */
#include "client/mesa/adapter.h"

/* Neither a code address nor a count, which are what Mesa's records start with. */
static const uint32_t our_mark = UINT32_MAX;

struct relocations {
    uint32_t mark;
    uint32_t count;
    struct nv50cc_relocation items[];
};

struct patches {
    uint32_t mark;
    uint32_t count;
    struct nv50cc_patch items[];
};

typedef void relocate_function(void *records, uint32_t *code, uint32_t address,
                               uint32_t library_address, uint32_t data_address);
typedef void patch_function(void *records, uint32_t *code, bool per_sample, bool flat_shading,
                            uint8_t alpha_function, bool multisample);
relocate_function __real_nv50_ir_relocate_code, __wrap_nv50_ir_relocate_code;
patch_function __real_nv50_ir_apply_fixups, __wrap_nv50_ir_apply_fixups;

void
__wrap_nv50_ir_relocate_code(void *records, uint32_t *code, uint32_t address,
                             uint32_t library_address, uint32_t data_address)
{
    const struct relocations *ours = records;
    if (ours->mark != our_mark) {
        __real_nv50_ir_relocate_code(records, code, address, library_address, data_address);
        return;
    }
    struct nv50cc_binary binary = {.relocations = ours->items, .relocation_count = ours->count};
    nv50cc_relocate(&binary, address, code);
}

void
__wrap_nv50_ir_apply_fixups(void *records, uint32_t *code, bool per_sample, bool flat_shading,
                            uint8_t alpha_function, bool multisample)
{
    const struct patches *ours = records;
    if (ours->mark != our_mark) {
        __real_nv50_ir_apply_fixups(records, code, per_sample, flat_shading, alpha_function,
                                    multisample);
        return;
    }
    /* Gallium numbers the comparisons as the hardware does, but for "always". */
    uint32_t condition = alpha_function < PIPE_FUNC_ALWAYS ? alpha_function : 0xf;
    for (const struct nv50cc_patch *patch = ours->items; patch < ours->items + ours->count;
         patch++) {
        bool is_alpha = patch->kind == NV50CC_PATCH_ALPHA_FUNCTION;
        code[patch->word] &= ~((is_alpha ? 0xfu : 1u) << patch->shift);
        code[patch->word] |= (is_alpha ? condition : per_sample) << patch->shift;
    }
}

/* A struct relocations or a struct patches. */
static void *
make_records(const void *items, size_t count, size_t item_size)
{
    uint32_t *records = MALLOC(2 * sizeof *records + count * item_size);
    if (!records)
        return NULL;
    records[0] = our_mark;
    records[1] = count;
    if (count)
        memcpy(records + 2, items, count * item_size);
    return records;
}

static struct nv50_stream_output_state *
make_stream_state(const struct nv50cc_stream_map *stream)
{
    struct nv50_stream_output_state *state = MALLOC_STRUCT(nv50_stream_output_state);
    if (!state)
        return NULL;
    state->ctrl = stream->control;
    for (size_t i = 0; i < ARRAY_SIZE(state->stride); i++) {
        state->stride[i] = stream->strides[i];
        state->num_attribs[i] = stream->word_counts[i];
    }
    state->map_size = stream->slot_count;
    for (size_t i = 0; i < ARRAY_SIZE(state->map); i++)
        state->map[i] = i < stream->slot_count ? stream->slots[i] : 0xff;
    return state;
}

static bool
take_arrays(struct nv50_program *program, const struct nv50cc_binary *binary)
{
    size_t code_size = binary->code_word_count * sizeof *binary->code;
    uint32_t *code = mem_dup(binary->code, code_size);
    void *relocations =
        make_records(binary->relocations, binary->relocation_count, sizeof *binary->relocations);
    void *patches = make_records(binary->patches, binary->patch_count, sizeof *binary->patches);
    bool streams = program->stream_output.num_outputs;
    struct nv50_stream_output_state *stream = streams ? make_stream_state(&binary->stream) : NULL;

    if (!code || !relocations || !patches || (streams && !stream)) {
        FREE(code);
        FREE(relocations);
        FREE(patches);
        FREE(stream);
        return false;
    }
    program->code = code;
    program->code_size = code_size;
    program->relocs = relocations;
    program->fixups = patches;
    program->so = stream;
    return true;
}

static uint8_t
take_varyings(struct nv50_varying *theirs, const struct nv50cc_varying *ours, size_t count)
{
    for (size_t i = 0; i < count; i++)
        theirs[i] = (struct nv50_varying){
            .id = ours[i].register_index,
            .hw = ours[i].slot,
            .mask = ours[i].mask,
            .linear = ours[i].linear,
            .sn = ours[i].semantic,
            .si = ours[i].semantic_index,
        };
    return count;
}

static void
take_controls(struct nv50_program *program, const struct nv50cc_controls *controls)
{
    memcpy(program->vp.attrs, controls->attribute_enables, sizeof program->vp.attrs);
    for (size_t i = 0; i < 2; i++) {
        program->vp.bfc[i] = controls->color_indices[i];
        program->vp.clpd[i] = controls->clip_distance_slots[i];
        program->fp.flags[i] = controls->fragment_flags[i];
    }
    program->vp.psiz = controls->point_size_slot;
    program->vp.edgeflag = controls->edge_flag_index;
    program->vp.need_vertex_id = controls->needs_vertex_id;
    program->vp.clip_mode = controls->clip_mode;
    program->vp.clip_enable = controls->clip_enable;
    program->vp.cull_enable = controls->cull_enable;

    program->gp.vert_count = controls->output_vertex_count;
    program->gp.prim_type = controls->output_primitive;
    program->gp.has_layer = controls->has_layer;
    program->gp.layerid = controls->layer_slot;
    program->gp.has_viewport = controls->has_viewport;
    program->gp.viewportid = controls->viewport_slot;

    program->fp.interp = controls->interpolant_control;
    program->fp.colors = controls->color_control;
    program->fp.has_samplemask = controls->writes_sample_mask;
    program->mul_zero_wins = controls->multiply_zero_wins;
}

const char *
program_from_reply(struct nv50_program *program, const struct nv50cc_reply *reply)
{
    if (!reply->compiled)
        return reply->shader_count && *reply->shaders[0].log ? reply->shaders[0].log : reply->log;

    const struct nv50cc_binary *binary = reply->stages;
    if (reply->stage_count != 1 || binary->constant_count ||
        binary->input_count > ARRAY_SIZE(program->in) ||
        binary->output_count > ARRAY_SIZE(program->out))
        return "the reply does not fit the driver's tables";
    if (!take_arrays(program, binary))
        return "out of memory";

    /* The driver counts local memory in vectors, and rounds down. */
    program->tls_space = align(binary->local_bytes, 16);
    program->max_gpr = binary->register_count;
    program->max_out = binary->result_count;
    program->in_nr = take_varyings(program->in, binary->inputs, binary->input_count);
    program->out_nr = take_varyings(program->out, binary->outputs, binary->output_count);
    take_controls(program, &binary->controls);
    return NULL;
}
