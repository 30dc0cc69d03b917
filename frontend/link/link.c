/* The linker's steps, in order. Stages are translated at provisional registers and optimised last
 * stage first, so that inputs, outputs and uniforms get their final places only when it is known
 * which of their channels are live. */
#include "frontend/link/linker.h"

#include "frontend/glsl/glsl.h"
#include "frontend/passes/passes.h"

enum { IR_STAGE_COUNT = NV50CC_STAGE_COMPUTE + 1 };

const char *
link_stage_name(enum nv50cc_stage stage)
{
    static const char *const names[IR_STAGE_COUNT] = {
        [NV50CC_STAGE_VERTEX] = "vertex",
        [NV50CC_STAGE_GEOMETRY] = "geometry",
        [NV50CC_STAGE_FRAGMENT] = "fragment",
        [NV50CC_STAGE_TESS_CONTROL] = "tessellation control",
        [NV50CC_STAGE_TESS_EVALUATION] = "tessellation evaluation",
        [NV50CC_STAGE_COMPUTE] = "compute",
    };
    return names[stage];
}

static void
find_version(struct linker *linker, const struct ir_shader_list *list)
{
    if (!list->shaders.count)
        link_fatal(linker, "the program has no shaders");
    for_each_item (shader, &list->shaders)
        if (!(*shader)->version)
            return;

    const struct ir_shader *first = list->shaders.items[0];
    linker->is_es = first->is_es;
    for_each_item (item, &list->shaders) {
        const struct ir_shader *shader = *item;
        if (shader->is_es != first->is_es)
            link_fatal(linker, "GLSL ES and desktop GLSL shaders cannot be linked together");
        if (shader->is_es && shader->version != first->version)
            link_fatal(linker, "GLSL ES shaders of versions %u and %u cannot be linked together",
                       first->version, shader->version);
        linker->version = MAX(linker->version, shader->version);
    }
}

static struct ir_shader *
merge_stage(struct linker *linker, const struct ir_shader_list *list, enum nv50cc_stage stage)
{
    VECTOR(struct ir_shader *) members = {0};
    for_each_item (shader, &list->shaders)
        if ((*shader)->stage == stage)
            VECTOR_PUSH(linker->arena, &members, *shader);
    if (!members.count)
        return NULL;

    struct ir_shader *merged = merge_shaders(linker, members.items, members.count);
    check_stage(linker, merged);
    size_stage_arrays(linker, merged);
    check_subroutines(linker, merged);
    match_uniforms(linker, merged);
    stop_on_errors(linker->compilation);
    return merged;
}

static void
check_stages_present(struct linker *linker)
{
    const struct nv50cc_request *request = linker->request;
    if (request->separable)
        return;
    bool has_vertex = linker->stages[NV50CC_STAGE_VERTEX].shader;
    if (linker->stages[NV50CC_STAGE_GEOMETRY].shader && !has_vertex && linker->version)
        link_fatal(linker, "a geometry shader needs a vertex shader, unless it is separable");
    if (request->profile == NV50CC_PROFILE_ES &&
        !(has_vertex && linker->stages[NV50CC_STAGE_FRAGMENT].shader))
        link_fatal(linker, "an OpenGL ES program needs both a vertex and a fragment shader");
}

static struct stage *
stage_before(struct linker *linker, int stage)
{
    while (--stage >= 0)
        if (linker->stages[stage].shader)
            return &linker->stages[stage];
    return NULL;
}

/* An unwritten distance would clip at random, and the hardware wants no gaps among them. */
static void
clear_clip_distances(struct linker *linker, struct ir_shader *shader)
{
    struct ir_builder builder = ir_builder_start(linker->context, shader);
    struct ir_block zeroing = {0};
    builder.block = &zeroing;
    for_each_item (item, &shader->variables) {
        struct ir_variable *variable = *item;
        if (variable->is_written && (variable->builtin == IR_BUILTIN_CLIP_DISTANCE ||
                                     variable->builtin == IR_BUILTIN_CULL_DISTANCE))
            ir_assign(&builder, ir_use(variable), ir_uniform_constant(&builder, variable->type, 0));
    }
    if (zeroing.first) {
        ir_splice(&zeroing, &shader->prologue);
        shader->prologue = zeroing;
    }
}

static void
link_interfaces(struct linker *linker)
{
    linker->placements =
        ARENA_ARRAY(linker->arena, struct placement, linker->context->variable_count);
    struct stage *previous = NULL;
    for_each_stage (stage, linker) {
        collect_ports(linker, stage);
        if (stage->shader->stage != NV50CC_STAGE_VERTEX)
            match_interfaces(linker, previous, stage);
        previous = stage;
    }
    if (previous && previous->shader->stage != NV50CC_STAGE_FRAGMENT)
        match_interfaces(linker, previous, NULL);
    plan_feedback(linker, stage_before(linker, NV50CC_STAGE_FRAGMENT));
    stop_on_errors(linker->compilation);
}

static void
translate_stage(struct linker *linker, struct stage *stage)
{
    struct translation translation = {
        .shader = stage->shader,
        .placements = linker->placements,
        .input_count = stage->inputs.ports.count,
        .output_count = stage->outputs.ports.count,
    };
    if (stage->shader->stage == NV50CC_STAGE_FRAGMENT) {
        struct uniform *transform =
            add_own_uniform(linker, "gl_WindowTransform", ir_vector_type(IR_FLOAT, 4));
        transform->is_state = true;
        translation.window_transform = transform->first_register;
    }
    translation.constant_count = linker->constant_count;
    glsl_to_tgsi(linker->context, &translation);
    stage->program = translation.program;

    for_each_item (table, &translation.tables) {
        const char *name = arena_printf(linker->arena, "table.%u", table->first_register);
        linker->constant_count = table->first_register;
        struct uniform *uniform = add_own_uniform(linker, name, table->type);
        uniform->initial_value = table->components;
        uniform->is_hidden = true;
    }
    linker->constant_count = translation.constant_count;
    for (uint32_t i = 0; i < stage->outputs.ports.count; i++)
        stage->outputs.ports.items[i].used = stage->program->outputs.items[i].declared_mask;
}

/* The stage's outputs have their lanes. What it then reads gives the stage before it lanes. */
static void
optimise_stage(struct linker *linker, struct stage *stage)
{
    struct stage *producer = stage_before(linker, stage->shader->stage);
    rename_outputs(linker, stage);
    if (producer && link_pass_runs(linker, PASS_PROPAGATE_OUTPUTS))
        propagate_outputs(linker, producer, stage);

    tgsi_optimise(linker->compilation, stage->program);
    for (uint32_t i = 0; i < stage->inputs.ports.count; i++)
        stage->inputs.ports.items[i].used = stage->program->inputs.items[i].usage_mask;

    if (producer)
        check_inputs_are_written(linker, producer, stage);
    if (stage->shader->stage == NV50CC_STAGE_VERTEX)
        place_attributes(linker, stage);
    else
        place_varyings(linker, producer, stage);
    stop_on_errors(linker->compilation);
    rename_inputs(linker, stage);
}

static void
generate_stages(struct linker *linker)
{
    for_each_stage (stage, linker) {
        place_uniforms(linker, stage->shader);
        place_subroutine_uniforms(linker, stage->shader);
    }
    stop_on_errors(linker->compilation);
    for_each_stage (stage, linker) {
        if (stage->outputs.clip_count || stage->outputs.cull_count)
            clear_clip_distances(linker, stage->shader);
        translate_stage(linker, stage);
    }

    struct stage *last = stage_before(linker, NV50CC_STAGE_COUNT);
    if (last->shader->stage == NV50CC_STAGE_FRAGMENT)
        place_fragment_outputs(linker, last);
    else
        place_varyings(linker, last, NULL);
    stop_on_errors(linker->compilation);
    for (struct stage *stage = last; stage; stage = stage_before(linker, stage->shader->stage))
        optimise_stage(linker, stage);
}

static void
link_constants(struct linker *linker)
{
    for_each_stage (stage, linker)
        count_constant_reads(linker, stage);
    collect_uniform_leaves(linker);
    for_each_stage (stage, linker) {
        assign_buffers(linker, stage);
        lay_out_constants(linker, stage);
    }
    describe_blocks(linker);
    describe_uniforms(linker);
    stop_on_errors(linker->compilation);
}

static void
hand_over(struct linker *linker, struct linked_program *program)
{
    for_each_stage (stage, linker)
        program->stages[stage->shader->stage] = stage->program;
    if (program->stages[NV50CC_STAGE_FRAGMENT])
        describe_fragment_outputs(linker, &linker->stages[NV50CC_STAGE_FRAGMENT]);
    if (linker->captures.count)
        describe_stream_output(linker, stage_before(linker, NV50CC_STAGE_FRAGMENT),
                               &program->variant);

    const struct tgsi_program *geometry = program->stages[NV50CC_STAGE_GEOMETRY];
    if (geometry) {
        struct nv50cc_reply *reply = linker->reply;
        reply->geometry_input = geometry->properties[TGSI_PROPERTY_GS_INPUT_PRIMITIVE];
        reply->geometry_output = geometry->properties[TGSI_PROPERTY_GS_OUTPUT_PRIMITIVE];
        reply->geometry_max_vertices = geometry->properties[TGSI_PROPERTY_GS_MAX_OUTPUT_VERTICES];
    }
}

void
link_shaders(struct ir_context *context, const struct nv50cc_request *request,
             const struct ir_shader_list *list, struct nv50cc_reply *reply,
             struct linked_program *program)
{
    struct linker linker = {context, context->compilation, context->arena, request, reply};
    find_version(&linker, list);

    struct ir_shader *merged[IR_STAGE_COUNT];
    for (unsigned stage = 0; stage < IR_STAGE_COUNT; stage++)
        merged[stage] = merge_stage(&linker, list, stage);
    for (unsigned stage = 0; stage < IR_STAGE_COUNT; stage++) {
        if (!merged[stage])
            continue;
        size_uniform_arrays(&linker, merged[stage]);
        if (linker.has_merged_variables)
            ir_refresh_types(merged[stage]);
        if (linker.compilation->settings->options[OPTION_ZERO_INIT] && merged[stage]->version)
            glsl_zero_globals(context, merged[stage]);
        ir_run_passes(context, merged[stage]);
        if (stage < NV50CC_STAGE_COUNT)
            linker.stages[stage].shader = merged[stage];
        if (request->listing == NV50CC_LISTING_IR)
            ir_print(context, merged[stage], &linker.compilation->listing);
    }
    if (request->listing == NV50CC_LISTING_IR)
        return;

    check_stages_present(&linker);
    link_interfaces(&linker);
    generate_stages(&linker);
    link_constants(&linker);
    hand_over(&linker, program);
}
