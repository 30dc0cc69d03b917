#include "client/mesa/adapter.h"

#include "api/chips.h"

static void
describe_variant(struct stage_request *stage, const struct nv50_program *program)
{
    const struct pipe_stream_output_info *stream = &program->stream_output;
    struct nv50cc_variant *variant = &stage->request.variant;

    variant->clip_plane_count = program->vp.clpd_nr;
    variant->alpha_test = program->fp.alphatest;
    variant->stream_outputs = stage->stream_outputs;
    variant->stream_output_count = stream->num_outputs;
    for (size_t i = 0; i < ARRAY_SIZE(variant->stream_strides); i++)
        variant->stream_strides[i] = stream->stride[i];
    for (size_t i = 0; i < stream->num_outputs; i++)
        stage->stream_outputs[i] = (struct nv50cc_stream_output){
            .register_index = stream->output[i].register_index,
            .first_component = stream->output[i].start_component,
            .component_count = stream->output[i].num_components,
            .buffer = stream->output[i].output_buffer,
            .offset = stream->output[i].dst_offset,
        };
}

const char *
request_from_program(struct stage_request *stage, const struct nv50_program *program,
                     uint16_t chipset)
{
    /* The driver uploads no constants of the compiler's. */
    static const struct nv50cc_option options[] = {{"no_constant_pool"}};

    int chip = chip_of_chipset(chipset);
    if (chip == NV50CC_NONE)
        return "this chipset is not a known Tesla";
    if (program->type == PIPE_SHADER_COMPUTE)
        return "nv50cc does not compile compute shaders";

    stage->shader = (struct nv50cc_shader){NV50CC_STAGE_FROM_TEXT, NV50CC_LANGUAGE_TGSI};
    const char *obstacle = tgsi_text_of_nir(program->nir, &stage->shader.source);
    if (obstacle) {
        snprintf(stage->refusal, sizeof stage->refusal, "cannot write as TGSI: %s", obstacle);
        return stage->refusal;
    }

    stage->request = (struct nv50cc_request){
        .chip = chip,
        .shaders = &stage->shader,
        .shader_count = 1,
        .options = options,
        .option_count = ARRAY_SIZE(options),
    };
    describe_variant(stage, program);
    return NULL;
}
