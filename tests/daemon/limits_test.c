/* Each stated limit is refused by name, by a daemon that has little memory to spare. */
#include "api/limits.h"
#include "proto/body.h"
#include "tests/support/samples.h"
#include "util/text.h"

#include <sys/resource.h>

static void
cap_memory(void)
{
    if (!ARENA_GUARD_BYTES) /* a sanitizer maps terabytes */
        setrlimit(RLIMIT_AS, &(struct rlimit){768 << 20, 768 << 20});
}

static void
assert_refused(struct nv50cc_bytes body, const char *limit)
{
    struct daemon *daemon = daemon_create(NULL);
    daemon->prepare = cap_memory;
    daemon_run(daemon);
    struct peer peer = peer_connect(daemon);
    uint64_t start = clock_now();
    struct response response = peer_ask(&peer, (struct ask){0}, body);
    if (test_length(false, true))
        assert_in_range(clock_now() - start, 0, SECOND);

    struct text said = {.arena = test_arena()};
    struct nv50cc_reply reply;
    text_append_string(&said, response.message);
    if (response.outcome == OUTCOME(DONE)) {
        assert_true(body_unpack_reply(test_arena(), response.body, &reply));
        assert_false(reply.compiled);
        text_append_string(&said, reply.log);
        for (size_t i = 0; i < reply.shader_count; i++)
            text_append_string(&said, reply.shaders[i].log);
    }
    assert_contains(text_string(&said), limit);
    peer = peer_connect(daemon);
    peer_compile(&peer, 1);
    if (!ARENA_GUARD_BYTES) /* the worker gives back what the request took */
        assert_eventually(daemon_memory(daemon) < 48 << 10);
    daemon_destroy(daemon);
}

static void
repeat(struct text *text, const char *piece, int count)
{
    for (int i = 0; i < count; i++)
        text_append_string(text, piece);
}

TEST(the_size_of_a_request)
{
    assert_refused(large_body(1, 0, LIMIT_REQUEST_BYTES), "16 MiB");
}

TEST(nesting)
{
    struct text source = {.arena = test_arena()};
    text_append_string(&source, "void main() { gl_FragColor = ");
    repeat(&source, "(", 1000000);
    assert_refused(body_of_source(text_string(&source)), "256");
}

TEST(a_macro_bomb)
{
    struct text source = {.arena = test_arena()};
    text_append_string(&source, "#define M0 1.0\n");
    for (int i = 1; i < 60; i++)
        text_printf(&source, "#define M%d M%d + M%d\n", i, i - 1, i - 1);
    text_append_string(&source, "void main() { gl_FragColor = vec4(M59); }\n");
    assert_refused(body_of_source(text_string(&source)), "limit");
}

TEST(an_inlining_bomb)
{
    struct text source = {.arena = test_arena()};
    text_append_string(&source, "vec4 f0(vec4 v) { return v * v.yzwx + 1.0; }\n");
    for (int i = 1; i < 60; i++)
        text_printf(&source, "vec4 f%d(vec4 v) { return f%d(f%d(v)); }\n", i, i - 1, i - 1);
    text_append_string(&source, "void main() { gl_FragColor = f59(gl_Color); }\n");
    assert_refused(body_of_source(text_string(&source)), "limit");
}

TEST(the_size_of_the_code)
{
    assert_refused(large_body(1, 40000, 0), "bytes; the limit for a stage is 524288");
    assert_refused(large_body(1, LIMIT_OPERATIONS / 8 - 2, 0),
                   "bytes; the limit for a stage is 524288");
}

TEST(the_number_of_operations)
{
    assert_refused(large_body(1, 200000, 0), "operations; the limit for a stage is 524288");
    assert_refused(large_body(1, 500000, 0), "operations; the limit for a stage is 524288");
}

TEST(the_memory_of_a_compile)
{
    struct text source = {.arena = test_arena()};
    text_append_string(&source, "uniform vec4 v; void main() { gl_FragColor = v");
    repeat(&source, "+v", 8000000);
    text_append_string(&source, "; }\n");
    assert_refused(body_of_source(text_string(&source)), "512 MiB");
}
