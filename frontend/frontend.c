#include "frontend/frontend.h"

#include "api/settings.h"
#include "frontend/glsl/glsl.h"
#include "frontend/ir/text.h"
#include "frontend/link/link.h"

/* Printed IR of any stage can be read, lowered and printed again; only its code cannot be made. */
static void
refuse_missing_stage(struct compilation *compilation, enum nv50cc_stage stage, bool is_ir)
{
    if (stage >= NV50CC_STAGE_TESS_CONTROL && stage <= NV50CC_STAGE_COMPUTE &&
        !(is_ir && compilation->settings->listing == NV50CC_LISTING_IR))
        report_fatal(compilation, NO_LOCATION, "%s shaders are not supported on Tesla",
                     link_stage_name(stage));
}

static void
read_source(struct ir_context *context, const struct nv50cc_request *request,
            const struct nv50cc_shader *source, struct ir_shader_list *list)
{
    struct compilation *compilation = context->compilation;
    refuse_missing_stage(compilation, source->stage, source->language == NV50CC_LANGUAGE_IR);

    if (source->language == NV50CC_LANGUAGE_IR) {
        uint32_t first = list->shaders.count;
        ir_read(context, source, list);
        for (uint32_t i = first; i < list->shaders.count; i++)
            refuse_missing_stage(compilation, list->shaders.items[i]->stage, true);
    } else if (source->language != NV50CC_LANGUAGE_GLSL) {
        report_fatal(compilation, NO_LOCATION, "TGSI cannot be linked with GLSL or IR");
    } else if (source->stage >= NV50CC_STAGE_COUNT) {
        report_fatal(compilation, NO_LOCATION, "a GLSL shader needs a stage");
    } else {
        VECTOR_PUSH(context->arena, &list->shaders, glsl_compile(context, request, source));
    }
    stop_on_errors(compilation);
}

/* Gives the shader a log of its own, and catches its refusal so that the next is still read. */
static struct nv50cc_shader_status
read_with_status(struct ir_context *context, const struct nv50cc_request *request,
                 const struct nv50cc_shader *source, struct ir_shader_list *list)
{
    struct compilation *compilation = context->compilation;
    const struct compilation outer = *compilation;
    compilation->log = (struct text){.arena = context->arena};
    compilation->error_count = 0;

    switch (setjmp(compilation->unwind)) {
    case 0:
        read_source(context, request, source, list);
        break;
    case ARENA_EXHAUSTED:
        *compilation = outer;
        arena_exhaust(context->arena);
    default:
        break;
    }

    struct nv50cc_shader_status status = {!compilation->error_count,
                                          text_string(&compilation->log)};
    *compilation = outer;
    return status;
}

void
frontend_link(struct compilation *compilation, const struct nv50cc_request *request,
              struct nv50cc_reply *reply, struct linked_program *program)
{
    *program = (struct linked_program){.variant = request->variant};
    struct ir_context context = ir_context_start(compilation);
    context.request = request;
    struct ir_shader_list list = {0};

    struct nv50cc_shader_status *statuses =
        ARENA_JUNK_ARRAY(context.arena, struct nv50cc_shader_status, request->shader_count);
    reply->shaders = statuses;
    for (size_t i = 0; i < request->shader_count; i++) {
        statuses[i] = read_with_status(&context, request, &request->shaders[i], &list);
        reply->shader_count = i + 1;
        compilation->error_count += !statuses[i].compiled;
    }
    stop_on_errors(compilation);

    if (request->action == NV50CC_ACTION_LINK)
        link_shaders(&context, request, &list, reply, program);
}
