#include "tests/runner/gl/program.h"

#include <stdlib.h>

const struct gl_type *
program_type(const struct gl_program *program, uint32_t number)
{
    const struct gl_type *type = gl_type_of_number(number);
    if (!type)
        trial_fail(program->trial, "the reply has a variable of the unknown type %#x", number);
    return type;
}

/* ---- Names ---- */

int64_t
named_element(const char *name, const char *variable, uint32_t array_size)
{
    size_t length = strlen(variable);
    if (strncmp(name, variable, length) != 0)
        return NV50CC_NONE;
    if (!name[length])
        return 0;
    if (name[length] != '[')
        return NV50CC_NONE;

    char *end;
    unsigned long index = strtoul(name + length + 1, &end, 10);
    return !strcmp(end, "]") && index < array_size ? (int64_t)index : NV50CC_NONE;
}

struct uniform_element
find_uniform(const struct gl_program *program, const char *name, bool hidden)
{
    for (size_t i = 0; i < program->reply->uniform_count; i++) {
        const struct nv50cc_uniform *uniform = &program->reply->uniforms[i];
        int64_t element = named_element(name, uniform->name, uniform->array_size);
        if (element >= 0 && uniform->hidden == hidden)
            return (struct uniform_element){uniform, element};
    }
    return (struct uniform_element){0};
}

struct uniform_element
find_uniform_at(const struct gl_program *program, int32_t location)
{
    for (size_t i = 0; i < program->reply->uniform_count; i++) {
        const struct nv50cc_uniform *uniform = &program->reply->uniforms[i];
        int64_t element = (int64_t)location - uniform->location;
        if (!uniform->hidden && uniform->location >= 0 && element >= 0 &&
            element < MAX(uniform->array_size, 1))
            return (struct uniform_element){uniform, element};
    }
    return (struct uniform_element){0};
}

int32_t
find_attribute(const struct gl_program *program, const char *name)
{
    for (size_t i = 0; i < program->reply->attribute_count; i++) {
        const struct nv50cc_port *port = &program->reply->attributes[i];
        int64_t element = named_element(name, port->name, port->array_size);
        if (element >= 0 && port->location >= 0)
            return port->location + (int32_t)element * program_type(program, port->type)->columns;
    }
    return NV50CC_NONE;
}

/* ---- Values ---- */

static void
write_components(const struct gl_program *program, struct uniform_element place,
                 const uint32_t *words, uint32_t *buffer, size_t size, uint32_t offset)
{
    const struct nv50cc_uniform *uniform = place.uniform;
    const struct gl_type *type = program_type(program, uniform->type);
    uint64_t start = offset + (uint64_t)place.element * uniform->array_stride;
    bool row_major = uniform->row_major && type->columns > 1;

    for (unsigned column = 0; column < type->columns; column++) {
        for (unsigned row = 0; row < type->rows; row++) {
            uint64_t at = start + (uint64_t)uniform->matrix_stride * (row_major ? row : column) +
                          4 * (row_major ? column : row);
            if (at % 4 || at + 4 > size)
                trial_fail(program->trial, "the reply puts '%s' outside its buffer", uniform->name);
            buffer[at / 4] = *words++;
        }
    }
}

static void
write_in_block(struct gl_program *program, struct uniform_element place, const uint32_t *words)
{
    size_t block = (size_t)place.uniform->block + place.block_element;
    if (block >= program->reply->block_count)
        trial_fail(program->trial, "'%s' has no such block", place.uniform->name);
    write_components(program, place, words, program->blocks[block],
                     program->reply->blocks[block].size, place.uniform->offset);
}

static void
write_in_stage(struct gl_program *program, struct program_stage *stage, uint32_t offset,
               struct uniform_element place, const uint32_t *words)
{
    const struct gl_type *type = program_type(program, place.uniform->type);
    if (type->base != BASE_SAMPLER) {
        write_components(program, place, words, stage->constants, LIMIT_CONSTANT_BUFFER_BYTES,
                         offset);
        return;
    }
    uint64_t slot = (uint64_t)offset + place.element;
    if (slot >= LIMIT_TEXTURES)
        trial_fail(program->trial, "the reply puts '%s' past the last texture",
                   place.uniform->name);
    stage->samplers[slot] = (struct sampler_slot){type, words[0]};
}

void
write_uniform(struct gl_program *program, struct uniform_element place, const uint32_t *words)
{
    const struct nv50cc_uniform *uniform = place.uniform;
    if (uniform->block != NV50CC_NONE) {
        write_in_block(program, place, words);
        return;
    }
    for (unsigned stage = 0; stage < NV50CC_STAGE_COUNT; stage++)
        if (program->stages[stage].binary && uniform->stage_offsets[stage] != NV50CC_NONE &&
            place.element < uniform->stage_lengths[stage])
            write_in_stage(program, &program->stages[stage], uniform->stage_offsets[stage], place,
                           words);
}

static void
write_initial_value(struct gl_program *program, const struct nv50cc_uniform *uniform)
{
    const struct gl_type *type = program_type(program, uniform->type);
    size_t components = type->columns * type->rows;
    for (uint32_t element = 0; element < MAX(uniform->array_size, 1); element++) {
        static const uint32_t zeroes[MAX_COMPONENTS];
        bool given = (element + 1) * components <= uniform->initial_word_count;
        write_uniform(program, (struct uniform_element){uniform, element},
                      given ? uniform->initial_value + element * components : zeroes);
    }
}

struct gl_program *
program_new(struct trial *trial, const struct nv50cc_reply *reply)
{
    struct arena *arena = trial->arena;
    struct gl_program *program = ARENA_NEW(arena, struct gl_program);
    program->trial = trial;
    program->reply = reply;

    for (size_t i = 0; i < reply->stage_count; i++) {
        struct program_stage *stage = &program->stages[reply->stages[i].stage];
        stage->binary = &reply->stages[i];
        stage->constants = ARENA_ARRAY(arena, uint32_t, LIMIT_CONSTANT_BUFFER_BYTES / 4);
    }
    program->blocks = ARENA_ARRAY(arena, uint32_t *, reply->block_count);
    for (size_t i = 0; i < reply->block_count; i++)
        program->blocks[i] = ARENA_ARRAY(arena, uint32_t, reply->blocks[i].size / 4);
    for (size_t i = 0; i < reply->uniform_count; i++)
        if (reply->uniforms[i].block == NV50CC_NONE)
            write_initial_value(program, &reply->uniforms[i]);
    return program;
}
