#include "client/mesa/adapter.h"

#include "api/chips.h"

#include "compiler/nir/nir.h"
#include "nir/nir_to_tgsi.h"
#include "tgsi/tgsi_dump.h"
#include "tgsi/tgsi_parse.h"
#include "tgsi/tgsi_ureg.h"

enum { USUAL_TEXT_BYTES_PER_TOKEN = 32 };

static int
shader_capability(struct pipe_screen *screen, enum pipe_shader_type stage,
                  enum pipe_shader_cap capability)
{
    (void)screen;
    (void)stage;
    return capability == PIPE_SHADER_CAP_INTEGERS ||
           capability == PIPE_SHADER_CAP_TGSI_SQRT_SUPPORTED ||
           capability == PIPE_SHADER_CAP_INDIRECT_TEMP_ADDR ||
           capability == PIPE_SHADER_CAP_MAX_CONTROL_FLOW_DEPTH;
}

/* What nir_to_tgsi asks about whoever will read its output. With `tgsi_texcoord` it names varyings
 * as Mesa's own back end does, so that stages from the two compilers link. */
static struct pipe_screen reader_of_tgsi = {
    .caps = {.glsl_feature_level = 330,
             .legacy_math_rules = true,
             .tgsi_tex_txf_lz = true,
             .tgsi_texcoord = true},
    .get_shader_param = shader_capability,
};

/* Floats are printed as bits, since the default keeps only four decimals. */
static char *
print_tgsi(const struct tgsi_token *tokens)
{
    for (size_t size = USUAL_TEXT_BYTES_PER_TOKEN * tgsi_num_tokens(tokens);; size *= 2) {
        char *text = malloc(size);
        if (!text || tgsi_dump_str(tokens, TGSI_DUMP_FLOAT_AS_HEX, text, size))
            return text;
        free(text);
    }
}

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
    stage->text = NULL;
    if (chip == NV50CC_NONE)
        return "this chipset is not a known Tesla";
    if (program->type == PIPE_SHADER_COMPUTE)
        return "nv50cc does not compile compute shaders";

    /* The conversion frees the copy. */
    const struct tgsi_token *tokens =
        nir_to_tgsi(nir_shader_clone(NULL, program->nir), &reader_of_tgsi);
    stage->text = tokens ? print_tgsi(tokens) : NULL;
    ureg_free_tokens(tokens);
    if (!stage->text)
        return "the shader could not be turned into TGSI";

    stage->shader = (struct nv50cc_shader){
        NV50CC_STAGE_FROM_TEXT, NV50CC_LANGUAGE_TGSI, {stage->text, strlen(stage->text)}};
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
