#include "tests/support/glsl_source.h"

#include "frontend/glsl/glsl.h"
#include "frontend/glsl/preprocess/preprocess.h"
#include "frontend/ir/text.h"

struct attempt {
    struct settings settings;
    struct compilation compilation;
    struct nv50cc_request request;
    struct nv50cc_shader shader;
    struct text tokens;
};

static void
compile(struct attempt *attempt)
{
    struct ir_context context = ir_context_start(&attempt->compilation);
    ir_validate(&context, glsl_compile(&context, &attempt->request, &attempt->shader));
}

static void
preprocess(struct attempt *attempt)
{
    struct unit unit = {
        &attempt->compilation, test_arena(), {&attempt->settings, attempt->shader.stage}};
    const struct token *first = glsl_preprocess(&unit, &attempt->request, attempt->shader.source);
    for (const struct token *token = first; token->kind != TOKEN_END; token++)
        text_printf(&attempt->tokens, "%s%s", token == first ? "" : " ",
                    token_spelling(unit.arena, token));
}

static const struct attempt *
try_source(const struct glsl_source *source, void (*run)(struct attempt *))
{
    struct attempt *attempt = ARENA_NEW(test_arena(), struct attempt);
    attempt->tokens.arena = test_arena();
    attempt->request = source->request;
    attempt->request.options = &source->option;
    attempt->request.option_count = source->option.name != NULL;
    attempt->shader.stage = source->is_vertex     ? NV50CC_STAGE_VERTEX
                            : source->is_geometry ? NV50CC_STAGE_GEOMETRY
                                                  : NV50CC_STAGE_FRAGMENT;
    attempt->shader.source =
        (struct nv50cc_bytes){source->text, source->size ? source->size : strlen(source->text)};
    char error[200];
    assert_true(settings_from_request(&attempt->settings, &attempt->request, error, sizeof error));

    compilation_start(&attempt->compilation, test_arena(), &attempt->settings);
    int jump = setjmp(attempt->compilation.unwind);
    if (!jump)
        run(attempt);
    test_arena()->exhausted = NULL;
    assert_int_not_equal(jump, ARENA_EXHAUSTED);

    const char *log = text_string(&attempt->compilation.log);
    if (source->error ? !attempt->compilation.error_count || !strstr(log, source->error)
                      : attempt->compilation.error_count)
        fail_msg("%.400s\nwanted: %s\nlog: %s", source->text,
                 source->error ? source->error : "no error", log);
    return attempt;
}

const char *
check_glsl_source(const struct glsl_source *source)
{
    return text_string(&try_source(source, compile)->compilation.log);
}

const char *
preprocess_glsl_source(const struct glsl_source *source)
{
    return text_string(&try_source(source, preprocess)->tokens);
}

const char *
repeat_numbered(const char *format, unsigned count)
{
    struct text text = {.arena = test_arena()};
    for (unsigned i = 0; i < count; i++) {
        for (const char *at = format; *at; at++) {
            if (*at == '@' || *at == '$')
                text_printf(&text, "%u", i + (*at == '$'));
            else
                text_append(&text, at, 1);
        }
    }
    return text_string(&text);
}
