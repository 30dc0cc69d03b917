#include "client/inputs/program.h"
#include "tests/runner/script/script.h"

#include <ctype.h>

static enum nv50cc_stage
read_stage(struct scanner *arguments)
{
    static const char *const stages[] = {"GL_VERTEX_SHADER", "GL_GEOMETRY_SHADER",
                                         "GL_FRAGMENT_SHADER"};
    return READ_CHOICE(arguments, stages);
}

static struct gl_program *
program_of_stage(struct script *script, enum nv50cc_stage stage)
{
    script_program(script);
    if (!script->context->programs[stage])
        trial_fail(script->trial, "the test has no %s shader", stage_name(stage));
    return script->context->programs[stage];
}

/* glUniform's rule. */
static bool
can_set(const struct gl_type *given, const struct gl_type *type)
{
    return given->rows == type->rows && given->columns == type->columns &&
           (given->base == type->base || type->base == BASE_BOOL ||
            (given->base == BASE_INT && type->base == BASE_SAMPLER));
}

static void
read_components(struct scanner *arguments, const struct gl_type *given, bool as_truth,
                uint32_t *words)
{
    for (unsigned i = 0; i < given->columns * given->rows; i++) {
        if (i && at_end(arguments)) {
            trial_note(arguments->trial, OUTCOME_PASS, "warning: missing numbers count as 0");
            return;
        }
        bool is_float = given->base == BASE_FLOAT;
        words[i] =
            is_float ? float_to_bits(read_float(arguments)) : (uint32_t)read_integer(arguments);
        if (as_truth)
            words[i] = (is_float ? bits_to_float(words[i]) != 0 : words[i]) ? UINT32_MAX : 0;
    }
}

static void
set_uniform(struct script *script, struct scanner *arguments, UNUSED int form)
{
    struct gl_program *program = script_program(script);
    const char *type_name = read_word(arguments);
    const struct gl_type *given = gl_type_of_name(type_name);
    if (!given)
        trial_skip(script->trial, "Tesla has no uniforms of type '%s'", type_name);

    const char *name = read_word(arguments);
    struct uniform_element place =
        isdigit((unsigned char)*name)
            ? find_uniform_at(program,
                              (int32_t)read_integer(&(struct scanner){script->trial, name}))
            : find_uniform(program, name, false);
    if (!place.uniform) {
        /* An explicit location whose uniform is not active is ignored. */
        if (script->requirements.ignores_missing_uniforms || isdigit((unsigned char)*name))
            return;
        trial_fail(script->trial, "the program has no uniform '%s'", name);
    }

    /* A block's buffer is plain memory, and takes the bits as they are. */
    const struct gl_type *type = program_type(program, place.uniform->type);
    bool in_block = place.uniform->block != NV50CC_NONE;
    if (!in_block && !can_set(given, type)) {
        trial_note(script->trial, OUTCOME_PASS, "warning: GL refuses to set '%s' from a %s", name,
                   type_name);
        return;
    }
    uint32_t words[MAX_COMPONENTS] = {0};
    read_components(arguments, given, !in_block && type->base == BASE_BOOL, words);
    place.block_element = script->block_element;
    write_uniform(program, place, words);
}

static struct uniform_element
read_subroutine_entry(struct script *script, struct scanner *arguments, const char *kind,
                      enum nv50cc_stage stage)
{
    const char *name = read_word(arguments);
    const char *hidden =
        arena_printf(script->trial->arena, "%s.%s.%s", kind, stage_name(stage), name);
    struct uniform_element entry = find_uniform(program_of_stage(script, stage), hidden, true);
    if (!entry.uniform)
        trial_fail(script->trial, "the %s shader has no subroutine '%s'", stage_name(stage), name);
    return entry;
}

static void
set_subroutine(struct script *script, struct scanner *arguments, UNUSED int form)
{
    enum nv50cc_stage stage = read_stage(arguments);
    struct uniform_element place = read_subroutine_entry(script, arguments, "subroutine", stage);
    const struct nv50cc_uniform *function =
        read_subroutine_entry(script, arguments, "subroutine_function", stage).uniform;
    uint32_t words[MAX_COMPONENTS] = {function->initial_word_count ? *function->initial_value : 0};
    write_uniform(program_of_stage(script, stage), place, words);
}

static void
choose_program(struct script *script, struct scanner *arguments, UNUSED int form)
{
    script->active_program = program_of_stage(script, read_stage(arguments));
}

static void
choose_block_element(struct script *script, struct scanner *arguments, UNUSED int form)
{
    script->block_element = read_in_range(arguments, 0, UINT16_MAX);
}

const struct command uniform_commands[] = {
    {"uniform", set_uniform},
    {"subuniform", set_subroutine},
    {"active shader program", choose_program},
    {"ubo array index", choose_block_element},
    {"block array index", choose_block_element},
    {0},
};
