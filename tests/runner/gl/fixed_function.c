/* Where a test has no vertex or no fragment shader, we write one for GL's fixed function and have
 * the daemon compile it, as a state tracker does. No script can turn on lighting or fog. */
#include "client/inputs/program.h"
#include "tests/runner/gl/context.h"

static struct gl_program *
compile_stage(struct context *context, enum nv50cc_stage stage, const struct text *source)
{
    struct trial *trial = context->trial;
    struct nv50cc_shader shader = {
        stage, NV50CC_LANGUAGE_GLSL, {text_string(source), source->bytes.count}};
    struct nv50cc_request request = {
        .chip = trial->options->request.chip,
        .shaders = &shader,
        .shader_count = 1,
        .variant = context->variant,
        .disabled_passes = trial->options->request.disabled_passes,
        .disabled_pass_count = trial->options->request.disabled_pass_count,
    };
    if (context->programs[NV50CC_STAGE_GEOMETRY])
        request.variant.clip_plane_count = 0;

    const struct nv50cc_reply *reply = trial_compile(trial, &request);
    require_compiled_shaders(trial, reply);
    struct gl_program *program = reply->compiled ? program_new(trial, reply) : NULL;
    if (!program || !program->stages[stage].binary)
        trial_fail(trial, "the fixed-function %s stage does not link: %s", stage_name(stage),
                   log_from_error(reply->log));
    validate_code(program);
    return program;
}

static void
write_output(struct text *source, const struct nv50cc_varying *input)
{
    uint32_t index = input->semantic_index;
    if (input->semantic == NV50CC_SEMANTIC_COLOR)
        text_append_string(source, index ? "gl_FrontSecondaryColor = gl_SecondaryColor;\n"
                                         : "gl_FrontColor = gl_Color;\n");
    else if (input->semantic == NV50CC_SEMANTIC_FOG)
        text_append_string(source, "gl_FogFragCoord = abs((gl_ModelViewMatrix * gl_Vertex).z);\n");
    else if (input->semantic == NV50CC_SEMANTIC_GENERIC && index < COORDINATE_SETS)
        text_printf(source, "gl_TexCoord[%u] = gl_MultiTexCoord%u;\n", index, index);
}

static struct gl_program *
make_vertex_program(struct context *context)
{
    enum nv50cc_stage next =
        context->programs[NV50CC_STAGE_GEOMETRY] ? NV50CC_STAGE_GEOMETRY : NV50CC_STAGE_FRAGMENT;
    const struct nv50cc_binary *consumer = program_for_stage(context, next)->stages[next].binary;

    struct text source = {.arena = context->trial->arena};
    text_append_string(&source, "void main() {\ngl_Position = ftransform();\n");
    if (context->variant.clip_plane_count)
        text_append_string(&source, "gl_ClipVertex = gl_ModelViewMatrix * gl_Vertex;\n");
    for (size_t i = 0; i < consumer->input_count; i++)
        write_output(&source, &consumer->inputs[i]);
    text_append_string(&source, "}\n");
    return compile_stage(context, NV50CC_STAGE_VERTEX, &source);
}

/* Each enabled unit modulates the colour. */
static struct gl_program *
make_fragment_program(struct context *context)
{
    struct text source = {.arena = context->trial->arena};
    text_printf(&source, "uniform sampler2D units[%d];\n", COORDINATE_SETS);
    text_append_string(&source, "void main() {\ngl_FragColor = gl_Color");
    for_each_bit (unit, context->textured_units)
        text_printf(&source, " * texture2DProj(units[%d], gl_TexCoord[%d])", (int)unit, (int)unit);
    text_append_string(&source, ";\n}\n");

    struct gl_program *program = compile_stage(context, NV50CC_STAGE_FRAGMENT, &source);
    struct uniform_element sampler = find_uniform(program, "units", false);
    for (; sampler.uniform && sampler.element < sampler.uniform->array_size; sampler.element++)
        write_uniform(program, sampler, &sampler.element);
    return program;
}

struct gl_program *
program_for_stage(struct context *context, enum nv50cc_stage stage)
{
    if (context->programs[stage] || stage == NV50CC_STAGE_GEOMETRY)
        return context->programs[stage];

    if (context->fixed_textured_units != context->textured_units) {
        context->fixed_textured_units = context->textured_units;
        memset(context->fixed_programs, 0, sizeof context->fixed_programs);
    }
    if (!context->fixed_programs[stage])
        context->fixed_programs[stage] = stage == NV50CC_STAGE_VERTEX
                                             ? make_vertex_program(context)
                                             : make_fragment_program(context);
    return context->fixed_programs[stage];
}
