#include "tests/support/samples.h"

#include "api/limits.h"
#include "daemon/worker/worker.h"
#include "proto/body.h"
#include "util/text.h"

static struct arena requests;
static struct arena replies;

static struct arena *
emptied(struct arena *arena)
{
    if (!arena->start)
        assert_true(arena_create(arena, LIMIT_COMPILE_BYTES));
    arena_reset(arena);
    return arena;
}

static const struct nv50cc_request *
request_of_source(const char *source)
{
    struct nv50cc_shader *shader = ARENA_NEW(&requests, struct nv50cc_shader);
    struct nv50cc_request *request = ARENA_NEW(&requests, struct nv50cc_request);
    *shader = (struct nv50cc_shader){NV50CC_STAGE_FRAGMENT, .source = {source, strlen(source)}};
    *request = (struct nv50cc_request){.shaders = shader, .shader_count = 1};
    return request;
}

const struct nv50cc_request *
large_request(unsigned number, unsigned statements, size_t padding)
{
    struct text source = {.arena = emptied(&requests)};
    text_printf(&source,
                "/*%*s*/\nuniform vec4 tint_%u;\nvoid main()\n{\n    vec4 v = tint_%u * %u.5;\n",
                (int)padding, "", number, number, number);
    for (unsigned i = 0; i < statements; i++)
        text_printf(&source, "    v = v * v.yzwx + %u.25;\n", i % 64);
    text_append_string(&source, "    gl_FragColor = v;\n}\n");
    return request_of_source(text_string(&source));
}

struct nv50cc_bytes
large_body(unsigned number, unsigned statements, size_t padding)
{
    return body_pack_request(&requests, large_request(number, statements, padding));
}

const struct nv50cc_request *
sample_request(unsigned number)
{
    return large_request(number, 0, 0);
}

struct nv50cc_bytes
sample_body(unsigned number)
{
    return large_body(number, 0, 0);
}

struct nv50cc_bytes
body_of_source(const char *fragment_source)
{
    return body_pack_request(emptied(&requests), request_of_source(fragment_source));
}

static void
assert_compiles_to(struct nv50cc_bytes request, struct nv50cc_bytes reply)
{
    struct answer expected = worker_answer(emptied(&replies), request);
    assert_int_equal(reply.size, expected.body.size);
    assert_true(memcmp(reply.data, expected.body.data, reply.size) == 0);
}

void
assert_right_reply(const struct response *response, struct nv50cc_bytes request)
{
    if (response->outcome != OUTCOME(DONE))
        fail_msg("outcome %d: %s", response->outcome, response->message);
    assert_compiles_to(request, response->body);
}

int
check_result(const struct nv50cc_result *result, const struct nv50cc_request *request)
{
    if (result->status != NV50CC_OK)
        fail_msg("status %u: %s", result->status, result->message);
    int tier = result->tier;
    assert_compiles_to(body_pack_request(&requests, request),
                       body_pack_reply(&requests, &result->reply));
    nv50cc_result_free(result);
    return tier;
}
