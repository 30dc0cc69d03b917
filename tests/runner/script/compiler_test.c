/* As piglit's glslparsertest: the shader must compile, or must not. It is then linked, though the
 * link's result counts only with check_link. */
#include "client/inputs/program.h"
#include "tests/runner/gl/context.h"
#include "tests/runner/script/requirements.h"
#include "tests/runner/script/scanner.h"
#include "tests/runner/script/tests.h"

#include <math.h>

struct config {
    struct trial *trial;
    const char *text; /* between [config] and [end config] */
};

static struct config
find_config(struct trial *trial)
{
    const char *start = strstr(trial->file.text, "[config]");
    const char *end = start ? strstr(start, "[end config]") : NULL;
    if (!end)
        trial_skip(trial, "not a test: neither a .shader_test nor a shader with a [config] block");
    return (struct config){trial, arena_copy_string(trial->arena, start, end - start)};
}

/* At the end already if the key is absent. */
static struct scanner
setting(const struct config *config, const char *key)
{
    for (const char *at = config->text; (at = strstr(at, key)); at++) {
        struct scanner scanner = {config->trial, at + strlen(key)};
        if (accept_words(&scanner, ":")) {
            scanner.at =
                arena_copy_string(config->trial->arena, scanner.at, strcspn(scanner.at, "\n"));
            return scanner;
        }
    }
    return (struct scanner){config->trial, ""};
}

static struct scanner
required_setting(const struct config *config, const char *key)
{
    struct scanner scanner = setting(config, key);
    if (at_end(&scanner))
        trial_fail(config->trial, "the [config] block lacks %s", key);
    return scanner;
}

static bool
is_switched_on(const struct config *config, const char *key)
{
    struct scanner scanner = setting(config, key);
    return !at_end(&scanner) && !strcasecmp(read_word(&scanner), "true");
}

static struct language
read_language(const struct config *config)
{
    struct scanner scanner = required_setting(config, "glsl_version");
    unsigned version = (unsigned)rintf(100 * fminf(fmaxf(read_float(&scanner), 0), 100));
    if (version == 100 || (version >= 300 && version < 330))
        return (struct language){version, NV50CC_PROFILE_ES};
    bool is_core = version >= 140 && !accept_words(&scanner, "compatibility");
    return (struct language){version, is_core ? NV50CC_PROFILE_CORE : NV50CC_PROFILE_COMPATIBILITY};
}

/* GL ES needs both stages in a program, and a geometry shader needs a vertex shader. */
static void
add_partner(struct program *program, struct language language)
{
    uint32_t stage = program->shaders.items[0].stage;
    if (language.profile != NV50CC_PROFILE_ES && stage != NV50CC_STAGE_GEOMETRY)
        return;

    VECTOR_PUSH(program->arena, &program->shaders,
                stage == NV50CC_STAGE_VERTEX
                    ? make_shader(program->arena, NV50CC_STAGE_FRAGMENT, language, "void main() {}")
                    : make_shader(program->arena, NV50CC_STAGE_VERTEX, language,
                                  "void main() { gl_Position = vec4(0.0); }"));
    program->request.shaders = program->shaders.items;
    program->request.shader_count = program->shaders.count;
}

static void
add_includes(struct nv50cc_request *request, const struct config *config)
{
    static const struct nv50cc_include empty = {"/dummy/path_to/shader_include", {"", 0}};
    if (is_switched_on(config, "dummy_shader_include")) {
        request->includes = &empty;
        request->include_count = 1;
    }
    struct scanner scanner = setting(config, "shader_include_path");
    if (!at_end(&scanner)) {
        request->include_paths = arena_copy(config->trial->arena, &scanner.at, sizeof scanner.at);
        request->include_path_count = 1;
    }
}

static const struct nv50cc_reply *
compile_test(struct trial *trial, const struct config *config)
{
    struct language language = read_language(config);
    struct nv50cc_request base = trial->options->request;
    if (base.profile != PROFILE_FROM_FILES)
        language.profile = base.profile;
    base.profile = language.profile;

    require_language(trial, language);
    for (struct scanner names = setting(config, "require_extensions"); !at_end(&names);)
        require_extension(trial, language, read_word(&names));

    struct program program = program_start(trial->arena, &base);
    const char *error = program_add_file(&program, &trial->file, trial->options->stage);
    if (error)
        trial_fail(trial, "%s", error);
    add_partner(&program, language);
    add_includes(&program.request, config);
    return trial_compile(trial, &program.request);
}

void
run_compiler_test(struct trial *trial)
{
    static const char *const results[] = {"fail", "pass"};
    struct config config = find_config(trial);
    struct scanner expectation = required_setting(&config, "expect_result");
    bool should_pass = READ_CHOICE(&expectation, results);
    bool checks_link = is_switched_on(&config, "check_link");

    const struct nv50cc_reply *reply = compile_test(trial, &config);
    if (!reply->shader_count)
        trial_fail(trial, "the request was refused: %s", log_from_error(reply->log));
    if (should_pass) {
        require_compiled_shaders(trial, reply);
        if (checks_link && !reply->compiled)
            trial_fail(trial, "it does not link: %s", log_from_error(reply->log));
    } else if (checks_link ? reply->compiled : reply->shaders[0].compiled) {
        trial_fail(trial, "it %s, but should not", checks_link ? "links" : "compiles");
    }
    if (reply->compiled)
        validate_code(program_new(trial, reply));
}
