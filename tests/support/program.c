/* Building a program, and setting its uniforms. */
#include "tests/support/program.h"

#include "daemon/worker/pipeline.h"
#include "tests/runner/gl/types.h"
#include "util/text.h"

static const char *const *
split(struct arena *arena, const char *list, size_t *count)
{
    VECTOR(const char *) words = {0};
    char *rest = list ? arena_copy_string(arena, list, strlen(list)) : NULL;
    for (const char *word; (word = strsep(&rest, " "));)
        if (*word)
            VECTOR_PUSH(arena, &words, word);
    *count = words.count;
    return words.items;
}

static enum nv50cc_language
language_of(const char *source)
{
    source += strspn(source, " \n");
    if (!strncmp(source, "VERT", 4) || !strncmp(source, "GEOM", 4) || !strncmp(source, "FRAG", 4))
        return NV50CC_LANGUAGE_TGSI;
    return *source == '(' ? NV50CC_LANGUAGE_IR : NV50CC_LANGUAGE_GLSL;
}

static void
add_options(struct arena *arena, struct nv50cc_request *request, const char *list)
{
    const char *const *words = split(arena, list, &request->option_count);
    struct nv50cc_option *options = ARENA_ARRAY(arena, struct nv50cc_option, request->option_count);
    for (size_t index = 0; index < request->option_count; index++) {
        const char *word = words[index];
        size_t length = strcspn(word, "=");
        options[index].name = arena_copy_string(arena, word, length);
        options[index].value = word[length] ? word + length + 1 : NULL;
    }
    request->options = options;
}

struct program *
program_build(struct arena *arena, const struct recipe *recipe)
{
    struct nv50cc_shader *shaders = ARENA_ARRAY(arena, struct nv50cc_shader, NV50CC_STAGE_COUNT);
    struct nv50cc_request request = {
        .chip = recipe->chip,
        .profile = recipe->profile,
        .listing = recipe->listing,
        .shaders = shaders,
        .separable = recipe->separable,
        .variant = recipe->variant,
    };
    const char *sources[NV50CC_STAGE_COUNT] = {recipe->vertex, recipe->geometry, recipe->fragment};
    for (unsigned stage = 0; stage < NV50CC_STAGE_COUNT; stage++)
        if (sources[stage])
            shaders[request.shader_count++] = (struct nv50cc_shader){
                stage, language_of(sources[stage]), {sources[stage], strlen(sources[stage])}};

    request.feedback_names = split(arena, recipe->captured, &request.feedback_name_count);
    request.disabled_passes = split(arena, recipe->disabled_passes, &request.disabled_pass_count);
    add_options(arena, &request, recipe->options);
    return program_build_request(arena, &request);
}

static const char *
all_logs(struct arena *arena, const struct nv50cc_reply *reply)
{
    struct text text = {.arena = arena};
    for (size_t index = 0; index < reply->shader_count; index++)
        text_append_string(&text, reply->shaders[index].log);
    text_append_string(&text, reply->log);
    return text_string(&text);
}

static void
load_stage(struct program *program, const struct nv50cc_binary *binary, const struct chip *chip)
{
    enum { CONSTANT_WORDS = LIMIT_CONSTANT_BUFFER_BYTES / 4 };
    struct program_stage *stage = &program->stages[binary->stage];
    stage->binary = binary;
    stage->constants = arena_take_zeroed(program->arena, CONSTANT_WORDS, sizeof(union word));
    stage->environment.constants[0] = (struct sim_buffer){&stage->constants[0]->u, CONSTANT_WORDS};
    if (binary->constant_count)
        stage->environment.constants[binary->constant_buffer % SIM_CONSTANT_BUFFERS] =
            (struct sim_buffer){binary->constants, binary->constant_count};
    stage->environment.multiply_zero_wins = binary->controls.multiply_zero_wins;

    struct sim_code code = sim_code_of(binary, chip);
    struct sim_fault fault;
    stage->code = sim_load(program->arena, &code, &fault);
    if (!stage->code)
        program->error = arena_printf(program->arena, "%s", fault.message);
}

static void
upload(struct program *program, const struct nv50cc_uniform *uniform, const uint32_t *words,
       size_t word_count)
{
    const struct gl_type *type = gl_type_of_number(uniform->type);
    if (!type || type->base == BASE_SAMPLER || uniform->block != NV50CC_NONE)
        return;

    word_count = MIN(word_count, (size_t)type->rows * type->columns * MAX(uniform->array_size, 1));
    for (size_t index = 0; index < word_count; index++) {
        size_t row = index % type->rows, column = index / type->rows % type->columns;
        size_t element = index / type->rows / type->columns;
        size_t offset = element * uniform->array_stride +
                        (uniform->row_major ? row * uniform->matrix_stride + 4 * column
                                            : column * uniform->matrix_stride + 4 * row);
        uint32_t word = type->base == BASE_BOOL && words[index] ? UINT32_MAX : words[index];
        for (unsigned stage = 0; stage < NV50CC_STAGE_COUNT; stage++) {
            size_t place = (uniform->stage_offsets[stage] + offset) / 4;
            if (program->stages[stage].binary && uniform->stage_offsets[stage] != NV50CC_NONE &&
                element < uniform->stage_lengths[stage])
                program->stages[stage].constants[place / 4][place % 4].u = word;
        }
    }
}

struct program *
program_build_request(struct arena *arena, const struct nv50cc_request *request)
{
    struct program *program = ARENA_NEW(arena, struct program);
    const struct nv50cc_reply *reply = &program->reply;
    program->arena = arena;
    jmp_buf *exhausted = arena->exhausted;
    pipeline_compile(arena, request, &program->reply);
    arena->exhausted = exhausted;
    if (!reply->compiled) {
        program->error = all_logs(arena, reply);
        return program;
    }

    for (size_t index = 0; index < reply->stage_count; index++)
        load_stage(program, &reply->stages[index], &chips[request->chip]);
    for (size_t index = 0; index < reply->uniform_count; index++) {
        const struct nv50cc_uniform *uniform = &reply->uniforms[index];
        upload(program, uniform, uniform->initial_value, uniform->initial_word_count);
    }
    program_set_uniform(program, "gl_WindowTransform", (union word[]){{.f = 1}, {.f = 0}}, 2);
    return program;
}

const struct nv50cc_uniform *
program_uniform(const struct program *program, const char *name)
{
    const struct nv50cc_reply *reply = &program->reply;
    for (size_t index = 0; index < reply->uniform_count; index++)
        if (!strcmp(reply->uniforms[index].name, name))
            return &reply->uniforms[index];
    for (size_t index = 0; index < reply->state_reference_count; index++)
        if (!strcmp(reply->state_references[index].name, name))
            return &reply->state_references[index];
    return NULL;
}

bool
program_set_uniform(struct program *program, const char *name, const void *words, size_t word_count)
{
    const struct nv50cc_uniform *uniform = program_uniform(program, name);
    if (uniform)
        upload(program, uniform, arena_copy(program->arena, words, 4 * word_count), word_count);
    return uniform;
}

int
program_output(const struct program *program, const char *name)
{
    for (size_t index = 0; index < program->reply.output_count; index++)
        if (!strcmp(program->reply.outputs[index].name, name))
            return program->reply.outputs[index].register_index;
    return NV50CC_NONE;
}
