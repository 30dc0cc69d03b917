/* Commands that ask GL about the program. */
#include "tests/runner/script/script.h"

static void
expect_link(struct script *script, UNUSED struct scanner *arguments, int should_link)
{
    script->expects_link_error = !should_link;
    if (should_link)
        script_program(script);
    else if (!script->link_error)
        trial_fail(script->trial, "the program links, but should not");
}

/* A number, or the name of a type, a primitive or a truth value. */
static int64_t
read_enum(struct scanner *arguments)
{
    static const struct {
        const char *name;
        int value;
    } names[] = {
        {"GL_FALSE", false},
        {"GL_TRUE", true},
        {"GL_POINTS", MODE_POINTS},
        {"GL_LINES", MODE_LINES},
        {"GL_LINE_STRIP", MODE_LINE_STRIP},
        {"GL_LINES_ADJACENCY", MODE_LINES_ADJACENCY},
        {"GL_TRIANGLES", MODE_TRIANGLES},
        {"GL_TRIANGLE_STRIP", MODE_TRIANGLE_STRIP},
        {"GL_TRIANGLES_ADJACENCY", MODE_TRIANGLES_ADJACENCY},
    };
    int64_t number;
    if (accept_integer(arguments, &number))
        return number;
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (accept_words(arguments, names[i].name))
            return names[i].value;

    const char *word = read_word(arguments);
    const struct gl_type *type = gl_type_of_name(word);
    if (!type)
        trial_skip(arguments->trial, "'%s' is not known here", word);
    return type->number;
}

struct answer {
    const char *query;
    int64_t value;
};

static void
check_answer(struct scanner *arguments, const char *subject, const struct answer *answers,
             size_t count)
{
    const char *query = read_word(arguments);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(query, answers[i].query) != 0)
            continue;
        int64_t wanted = read_enum(arguments);
        if (answers[i].value != wanted)
            trial_fail(arguments->trial, "%s of %s is %lld, not %lld", query, subject,
                       (long long)answers[i].value, (long long)wanted);
        return;
    }
    trial_skip(arguments->trial, "the query %s is not known", query);
}

/* With its terminator. GL names an array by its first element. */
static int64_t
name_size(const char *name, uint32_t array_size)
{
    return (int64_t)(strlen(name) + (array_size ? strlen("[0]") : 0) + 1);
}

static void
query_uniform(struct script *script, struct scanner *arguments, UNUSED int form)
{
    const char *name = read_word(arguments);
    struct uniform_element place = find_uniform(script_program(script), name, false);
    const struct nv50cc_uniform *uniform = place.uniform;
    if (!uniform || place.element)
        trial_fail(script->trial, "the program has no active uniform '%s'", name);

    bool in_block = uniform->block != NV50CC_NONE;
    const struct answer answers[] = {
        {"GL_UNIFORM_TYPE", uniform->type},
        {"GL_UNIFORM_SIZE", MAX(uniform->array_size, 1)},
        {"GL_UNIFORM_NAME_LENGTH", name_size(uniform->name, uniform->array_size)},
        {"GL_UNIFORM_BLOCK_INDEX", uniform->block},
        {"GL_UNIFORM_OFFSET", in_block ? uniform->offset : -1},
        {"GL_UNIFORM_ARRAY_STRIDE", in_block ? (int64_t)uniform->array_stride : -1},
        {"GL_UNIFORM_MATRIX_STRIDE", in_block ? (int64_t)uniform->matrix_stride : -1},
        {"GL_UNIFORM_IS_ROW_MAJOR", uniform->row_major},
        {"GL_UNIFORM_ATOMIC_COUNTER_BUFFER_INDEX", -1},
    };
    check_answer(arguments, name, answers, ARRAY_LENGTH(answers));
}

static void
query_program(struct script *script, struct scanner *arguments, UNUSED int form)
{
    static const struct nv50cc_reply unlinked;
    const struct nv50cc_reply *reply =
        script->link_error ? &unlinked : script->active_program->reply;
    int64_t uniforms = 0, longest_uniform = 0;
    for (size_t i = 0; i < reply->uniform_count; i++) {
        const struct nv50cc_uniform *uniform = &reply->uniforms[i];
        if (uniform->hidden)
            continue;
        uniforms++;
        longest_uniform = MAX(longest_uniform, name_size(uniform->name, uniform->array_size));
    }

    const struct answer answers[] = {
        {"GL_LINK_STATUS", reply->compiled},
        {"GL_ACTIVE_ATTRIBUTES", (int64_t)reply->attribute_count},
        {"GL_ACTIVE_UNIFORMS", uniforms},
        {"GL_ACTIVE_UNIFORM_MAX_LENGTH", longest_uniform},
        {"GL_ACTIVE_UNIFORM_BLOCKS", (int64_t)reply->block_count},
        {"GL_TRANSFORM_FEEDBACK_VARYINGS", (int64_t)reply->feedback_varying_count},
        {"GL_GEOMETRY_VERTICES_OUT", reply->geometry_max_vertices},
        {"GL_GEOMETRY_INPUT_TYPE", reply->geometry_input},
        {"GL_GEOMETRY_OUTPUT_TYPE", reply->geometry_output},
    };
    check_answer(arguments, "the program", answers, ARRAY_LENGTH(answers));
}

static void
query_feedback(struct script *script, struct scanner *arguments, UNUSED int form)
{
    const struct feedback *feedback = &script->context->gpu.feedback;
    const struct answer answers[] = {
        {"GL_PRIMITIVES_GENERATED", feedback->primitives_generated},
        {"GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN", feedback->primitives_written},
    };
    check_answer(arguments, "the last capture", answers, ARRAY_LENGTH(answers));
}

const struct command query_commands[] = {
    {"active uniform", query_uniform},       {"link success", expect_link, true},
    {"link error", expect_link, false},      {"verify program_query", query_program},
    {"verify query_object", query_feedback}, {0},
};
