#include "tests/support/linking.h"

#include "api/settings.h"

const struct link_result *
try_link(const struct nv50cc_request *request)
{
    struct arena *arena = test_arena();
    struct link_result *result = ARENA_NEW(arena, struct link_result);
    struct compilation *compilation = ARENA_NEW(arena, struct compilation);
    struct settings *settings = ARENA_NEW(arena, struct settings);
    char error[200];
    assert_true(settings_from_request(settings, request, error, sizeof error));

    compilation_start(compilation, arena, settings);
    if (!setjmp(compilation->unwind)) {
        frontend_link(compilation, request, &result->reply, &result->program);
        result->reply.compiled = true;
    }
    arena->exhausted = NULL;
    result->reply.log = text_string(&compilation->log);
    result->reply.listing = text_string(&compilation->listing);
    return result;
}

static void
assert_shaders_compiled(const struct link_result *result)
{
    for (size_t i = 0; i < result->reply.shader_count; i++)
        if (!result->reply.shaders[i].compiled)
            fail_msg("shader %zu: %s", i, result->reply.shaders[i].log);
}

const struct link_result *
must_link(const struct nv50cc_request *request)
{
    const struct link_result *result = try_link(request);
    assert_shaders_compiled(result);
    if (!result->reply.compiled)
        fail_msg("%s", result->reply.log);
    return result;
}

const char *
link_errors(const struct link_result *result)
{
    assert_shaders_compiled(result);
    assert_false(result->reply.compiled);
    return result->reply.log;
}

const struct nv50cc_uniform *
find_linked_uniform(const struct link_result *result, const char *name)
{
    const struct nv50cc_reply *reply = &result->reply;
    for (size_t i = 0; i < reply->uniform_count; i++)
        if (!strcmp(reply->uniforms[i].name, name))
            return &reply->uniforms[i];
    for (size_t i = 0; i < reply->state_reference_count; i++)
        if (!strcmp(reply->state_references[i].name, name))
            return &reply->state_references[i];
    return NULL;
}

const struct nv50cc_uniform *
linked_uniform(const struct link_result *result, const char *name)
{
    const struct nv50cc_uniform *uniform = find_linked_uniform(result, name);
    if (!uniform)
        fail_msg("no uniform is named %s", name);
    return uniform;
}

const struct nv50cc_port *
linked_port(const struct link_result *result, const char *name)
{
    const struct nv50cc_reply *reply = &result->reply;
    for (size_t i = 0; i < reply->attribute_count; i++)
        if (!strcmp(reply->attributes[i].name, name))
            return &reply->attributes[i];
    for (size_t i = 0; i < reply->output_count; i++)
        if (!strcmp(reply->outputs[i].name, name))
            return &reply->outputs[i];
    fail_msg("no attribute or output is named %s", name);
    return NULL;
}

static unsigned
mask_of(const struct tgsi_declaration *declarations, uint32_t count, enum nv50cc_semantic semantic,
        unsigned index)
{
    for (uint32_t i = 0; i < count; i++)
        if (declarations[i].semantic == semantic && declarations[i].semantic_index == index)
            return declarations[i].usage_mask;
    return 0;
}

unsigned
linked_input_mask(const struct link_result *result, enum nv50cc_stage stage,
                  enum nv50cc_semantic semantic, unsigned index)
{
    const struct tgsi_program *program = result->program.stages[stage];
    return mask_of(program->inputs.items, program->inputs.count, semantic, index);
}

unsigned
linked_output_mask(const struct link_result *result, enum nv50cc_stage stage,
                   enum nv50cc_semantic semantic, unsigned index)
{
    const struct tgsi_program *program = result->program.stages[stage];
    return mask_of(program->outputs.items, program->outputs.count, semantic, index);
}
