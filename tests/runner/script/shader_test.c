/* As piglit's shader_runner: checks the requirements, links the shaders, and runs the commands. */
#include "client/inputs/program.h"
#include "tests/runner/script/script.h"
#include "tests/runner/script/tests.h"

#define DEFAULT_TOLERANCE 0.01f

struct steps {
    VECTOR(struct step) all;
};

struct gl_program *
script_program(struct script *script)
{
    if (script->link_error)
        trial_fail(script->trial, "the program does not link: %s", script->link_error);
    return script->active_program;
}

/* ---- Display lists ---- */

static void
run_step(struct script *script, const struct step *step)
{
    struct scanner arguments = scan_line(script->trial, &step->arguments);
    step->command->run(script, &arguments, step->command->form);
}

enum list_action { LIST_NEW, LIST_END, LIST_CALL, LIST_DELETE };

static void
run_list_command(struct script *script, struct scanner *arguments, int form)
{
    static const char *const modes[] = {"GL_COMPILE_AND_EXECUTE", "GL_COMPILE"};
    if (form == LIST_CALL) {
        for_each_item (step, &script->list)
            run_step(script, step);
        return;
    }
    if (form != LIST_END)
        script->list.count = 0;
    script->records_list = form == LIST_NEW;
    script->only_records = form == LIST_NEW && READ_CHOICE(arguments, modes);
}

static const struct command list_commands[] = {
    {"newlist", run_list_command, LIST_NEW},
    {"endlist", run_list_command, LIST_END},
    {"calllist", run_list_command, LIST_CALL},
    {"deletelist", run_list_command, LIST_DELETE},
    {0},
};

/* ---- Commands ---- */

static struct step
find_command(struct trial *trial, const struct line *line)
{
    static const struct {
        const struct command *commands;
        bool listable;
    } groups[] = {
        {uniform_commands, true},     {draw_commands, true},   {probe_commands, false},
        {framebuffer_commands, true}, {query_commands, false}, {state_commands, true},
        {texture_commands, true},     {list_commands, false},
    };
    struct scanner scanner = scan_line(trial, line);
    for (size_t i = 0; i < ARRAY_LENGTH(groups); i++)
        for (const struct command *command = groups[i].commands; command->words; command++)
            if (command->words[0] == line->text[0] && accept_words(&scanner, command->words))
                return (struct step){command, {scanner.at, line->number}, groups[i].listable};
    trial_skip(trial, "unknown command '%s'", line->text);
}

static struct steps
read_steps(struct script *script)
{
    struct trial *trial = script->trial;
    struct lines lines = lines_of_section(trial->arena, input_file_section(&trial->file, "test"));
    struct steps steps = {0};
    VECTOR_RESERVE(trial->arena, &steps.all, lines.all.count);
    for_each_item (line, &lines.all) {
        struct step step = find_command(trial, line);
        struct scanner arguments = scan_line(trial, &step.arguments);
        if (step.command->survey)
            step.command->survey(script, &arguments, step.command->form);
        VECTOR_PUSH(trial->arena, &steps.all, step);
    }
    trial->line = 0;
    return steps;
}

static void
run_steps(struct script *script, struct steps *steps)
{
    struct trial *trial = script->trial;
    for_each_item (step, &steps->all) {
        if (step->is_listable && script->records_list)
            VECTOR_PUSH(trial->arena, &script->list, *step);
        if (!step->is_listable || !script->only_records)
            run_step(script, step);
        if (trial->verdict.outcome == OUTCOME_FAIL && !trial->options->png_path)
            break;
    }
    trial->line = 0;
}

/* ---- Linking ---- */

static void
link_program(struct script *script, const struct nv50cc_request *request)
{
    const struct nv50cc_reply *reply = trial_link(script->trial, request);
    require_compiled_shaders(script->trial, reply);
    if (!reply->compiled) {
        script->link_error = log_from_error(reply->log);
        return;
    }

    struct gl_program *program = program_new(script->trial, reply);
    validate_code(program);
    script->active_program = program;
    for (unsigned stage = 0; stage < NV50CC_STAGE_COUNT; stage++)
        if (program->stages[stage].binary)
            script->context->programs[stage] = program;
}

static void
link_each_stage(struct script *script, const struct nv50cc_request *whole)
{
    for (unsigned stage = 0; stage <= NV50CC_STAGE_FROM_TEXT; stage++) {
        VECTOR(struct nv50cc_shader) shaders = {0};
        for (size_t i = 0; i < whole->shader_count; i++)
            if (whole->shaders[i].stage == stage)
                VECTOR_PUSH(script->trial->arena, &shaders, whole->shaders[i]);

        struct nv50cc_request request = *whole;
        request.shaders = shaders.items;
        request.shader_count = shaders.count;
        if (shaders.count)
            link_program(script, &request);
    }
}

/* `draw rect` feeds these two. Bindings from the command line come later, so that they win. */
static void
bind_piglit_attributes(struct arena *arena, struct nv50cc_request *request)
{
    VECTOR(struct nv50cc_binding) bindings = {0};
    VECTOR_PUSH(arena, &bindings, (struct nv50cc_binding){"piglit_vertex", 0});
    VECTOR_PUSH(arena, &bindings, (struct nv50cc_binding){"piglit_texcoord", 1});
    for (size_t i = 0; i < request->attribute_binding_count; i++)
        VECTOR_PUSH(arena, &bindings, request->attribute_bindings[i]);
    request->attribute_bindings = bindings.items;
    request->attribute_binding_count = bindings.count;
}

static void
link_shaders(struct script *script, struct nv50cc_request request)
{
    bind_piglit_attributes(script->trial->arena, &request);
    request.variant = script->context->variant;
    if (script->requirements.separate_programs)
        link_each_stage(script, &request);
    else
        link_program(script, &request);
    if (!script->link_error && !script->active_program)
        trial_fail(script->trial, "the test has no shader");
}

/* ---- The whole test ---- */

static void
refuse_assembly_programs(struct trial *trial)
{
    if (input_file_section(&trial->file, "vertex program") ||
        input_file_section(&trial->file, "fragment program"))
        trial_skip(trial, "ARB assembly programs are not an input of the compiler");
}

static void
start_script(struct script *script, const struct nv50cc_request *request)
{
    struct trial *trial = script->trial;
    const struct requirements *requirements = &script->requirements;
    struct context *context =
        context_new(trial, request->profile, requirements->width, requirements->height);
    context->scalar_shadows = requirements->language.version >= 130;
    context->variant = request->variant;
    if (requirements->depth_buffer)
        context_add_depth_buffer(context);

    script->context = context;
    for (unsigned channel = 0; channel < 4; channel++)
        script->tolerance[channel] = DEFAULT_TOLERANCE;
    size_t last_quad =
        quad_index(&context->window, requirements->width - 1, requirements->height - 1);
    if (!trial->options->png_path)
        script->watched_quads = ARENA_ARRAY(trial->arena, uint8_t, last_quad + 1);
}

void
run_shader_test(struct trial *trial)
{
    refuse_assembly_programs(trial);
    struct program program = program_start(trial->arena, &trial->options->request);
    const char *error = program_add_file(&program, &trial->file, NV50CC_NONE);
    struct script script = {trial, check_requirements(trial, program.request.profile)};
    if (error) /* only now, since a test that Tesla cannot run may have any section */
        trial_fail(trial, "%s", error);

    start_script(&script, &program.request);
    struct steps steps = read_steps(&script);
    script.context->gpu.watched_quads = script.watched_quads;

    link_shaders(&script, program.request);
    if (!script.link_error)
        read_vertex_data(&script);
    run_steps(&script, &steps);
    if (!script.expects_link_error)
        script_program(&script);
    if (trial->options->png_path)
        write_png(&script, trial->options->png_path);
}
