/* From a request to its reply. Every input goes through TGSI. */
#include "daemon/worker/pipeline.h"

#include "api/settings.h"
#include "frontend/frontend.h"
#include "nv50/nv50.h"

static void
read_tgsi_stages(struct compilation *compilation, const struct nv50cc_request *request,
                 struct nv50cc_reply *reply, struct linked_program *program)
{
    struct nv50cc_shader_status *statuses =
        ARENA_ARRAY(compilation->arena, struct nv50cc_shader_status, request->shader_count);
    for (size_t i = 0; i < request->shader_count; i++)
        statuses[i].log = "";
    reply->shaders = statuses;
    reply->shader_count = request->shader_count;
    program->variant = request->variant;

    for (size_t i = 0; i < request->shader_count; i++) {
        const struct nv50cc_shader *shader = &request->shaders[i];
        if (shader->language != NV50CC_LANGUAGE_TGSI)
            report_fatal(compilation, NO_LOCATION, "TGSI cannot be linked with GLSL or IR");

        tgsi_read_stages(compilation, shader->source, program->stages);
        if (shader->stage != NV50CC_STAGE_FROM_TEXT &&
            (shader->stage >= NV50CC_STAGE_COUNT || !program->stages[shader->stage]))
            report_fatal(compilation, NO_LOCATION, "the TGSI is of another stage than was named");
        statuses[i].compiled = true;
    }
    for (unsigned stage = 0; stage < NV50CC_STAGE_COUNT; stage++)
        if (program->stages[stage])
            tgsi_optimise(compilation, program->stages[stage]);
}

static void
generate_code(struct compilation *compilation, const struct linked_program *program,
              struct nv50cc_reply *reply)
{
    struct nv50cc_binary *binaries =
        ARENA_JUNK_ARRAY(compilation->arena, struct nv50cc_binary, NV50CC_STAGE_COUNT);
    reply->stages = binaries;

    for (unsigned stage = 0; stage < NV50CC_STAGE_COUNT; stage++) {
        if (!program->stages[stage])
            continue;
        if (compilation->settings->listing == NV50CC_LISTING_TGSI) {
            tgsi_finish(compilation, program->stages[stage]);
            tgsi_print(&compilation->listing, program->stages[stage]);
            continue;
        }
        /* Clip planes and stream output belong to the last stage before the rasteriser. */
        bool is_inner = stage == NV50CC_STAGE_VERTEX && program->stages[NV50CC_STAGE_GEOMETRY];
        nv50_compile(compilation, program->stages[stage],
                     is_inner ? &(struct nv50cc_variant){0} : &program->variant,
                     &binaries[reply->stage_count++]);
    }
}

static void
compile(struct compilation *compilation, struct settings *settings,
        const struct nv50cc_request *request, struct nv50cc_reply *reply)
{
    char error[256];
    if (!settings_from_request(settings, request, error, sizeof error))
        report_fatal(compilation, NO_LOCATION, "%s", error);

    struct linked_program program = {0};
    if (request->shader_count && request->shaders[0].language == NV50CC_LANGUAGE_TGSI)
        read_tgsi_stages(compilation, request, reply, &program);
    else
        frontend_link(compilation, request, reply, &program);
    if (request->action == NV50CC_ACTION_CHECK)
        return;

    bool draws_graph = request->listing == NV50CC_LISTING_DOT;
    if (draws_graph)
        text_append_string(&compilation->listing,
                           "digraph program {\n  node [fontname=monospace];\n");
    generate_code(compilation, &program, reply);
    if (draws_graph)
        text_append_string(&compilation->listing, "}\n");
}

/* Apart from its caller, so that nothing which changes is local to the function with the setjmp. */
static int
compile_or_unwind(struct compilation *compilation, struct settings *settings,
                  const struct nv50cc_request *request, struct nv50cc_reply *reply)
{
    switch (setjmp(compilation->unwind)) {
    case 0:
        compile(compilation, settings, request, reply);
        return 0;
    case ARENA_EXHAUSTED:
        return ARENA_EXHAUSTED;
    default:
        return COMPILATION_REFUSED;
    }
}

void
pipeline_compile(struct arena *arena, const struct nv50cc_request *request,
                 struct nv50cc_reply *reply)
{
    _Static_assert(LIMIT_COMPILE_BYTES == 512 << 20, "the message below states the limit");
    struct arena before = *arena;
    struct settings settings = {0};
    struct compilation compilation;
    compilation_start(&compilation, arena, &settings);
    *reply = (struct nv50cc_reply){0};

    int outcome = compile_or_unwind(&compilation, &settings, request, reply);
    arena->exhausted = before.exhausted;
    if (outcome == COMPILATION_REFUSED) /* of a refused program, only the logs stand */
        *reply =
            (struct nv50cc_reply){.shaders = reply->shaders, .shader_count = reply->shader_count};
    reply->compiled = !outcome;
    reply->log = text_string(&compilation.log);
    reply->listing = outcome ? "" : text_string(&compilation.listing);

    if (outcome == ARENA_EXHAUSTED) {
        *arena = before;
        *reply = (struct nv50cc_reply){
            .log = "error: the compile needs more than the limit of 512 MiB of memory\n",
            .listing = "",
        };
    }
}
