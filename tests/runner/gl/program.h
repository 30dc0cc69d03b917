/* A linked program: the daemon's reply, and the memory behind its uniforms. */
#ifndef TESTS_RUNNER_GL_PROGRAM_H
#define TESTS_RUNNER_GL_PROGRAM_H

#include "tests/runner/gl/types.h"
#include "tests/runner/gpu/gpu.h"

enum { MAX_COMPONENTS = 16 }; /* of a uniform's element */

struct sampler_slot {
    const struct gl_type *type; /* NULL if no sampler has the slot */
    uint32_t unit;
};

struct program_stage {
    const struct nv50cc_binary *binary; /* NULL if the program lacks the stage */
    uint32_t *constants;                /* c0[] */
    struct sampler_slot samplers[LIMIT_TEXTURES];
    struct sim_program *code; /* as last uploaded */
    unsigned patch_key;       /* the state that it was patched for */
};

struct gl_program {
    struct trial *trial;
    const struct nv50cc_reply *reply;
    struct program_stage stages[NV50CC_STAGE_COUNT];
    uint32_t **blocks; /* a buffer for each */
};

struct uniform_element {
    const struct nv50cc_uniform *uniform; /* NULL if there is none */
    uint32_t element;
    uint32_t block_element; /* in an array of blocks */
};

/* Of a reply that linked. The uniforms hold their initial values. */
struct gl_program *program_new(struct trial *trial, const struct nv50cc_reply *reply);

/* Fails on a number that is no type. */
const struct gl_type *program_type(const struct gl_program *program, uint32_t number);

/* The element of the variable that `name` picks, or NV50CC_NONE if it picks none. */
int64_t named_element(const char *name, const char *variable, uint32_t array_size);

/* `name` may end in an index. */
struct uniform_element find_uniform(const struct gl_program *program, const char *name,
                                    bool hidden);
struct uniform_element find_uniform_at(const struct gl_program *program, int32_t location);

/* `words` are of the uniform's own type, column by column. */
void write_uniform(struct gl_program *program, struct uniform_element place, const uint32_t *words);

/* The location of an attribute or of one of its elements, or NV50CC_NONE. */
int32_t find_attribute(const struct gl_program *program, const char *name);

#endif
