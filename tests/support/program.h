/* Compiles text in this process and runs its stages on the simulator, through the
 * public reply alone. Unit tests want the wrappers in shader.h, which assert. */
#ifndef TESTS_SUPPORT_PROGRAM_H
#define TESTS_SUPPORT_PROGRAM_H

#include "api/limits.h"
#include "tests/sim/sim.h"

enum { PROGRAM_REGISTERS = 40 }; /* of inputs, and of outputs */

union word {
    float f;
    int32_t i;
    uint32_t u;
};

/* Each source is TGSI if it starts with VERT, GEOM or FRAG, IR if it starts with a parenthesis,
 * and else GLSL. The lists are separated by spaces. Anything may be left out. */
struct recipe {
    const char *vertex, *geometry, *fragment;
    const char *disabled_passes;
    const char *options;  /* NAME or NAME=VALUE */
    const char *captured; /* transform feedback, which keeps a GLSL vertex shader's outputs alive */
    bool separable;
    enum nv50cc_chip chip;
    enum nv50cc_profile profile;
    enum nv50cc_listing listing;
    struct nv50cc_variant variant;
};

struct program_stage {
    const struct nv50cc_binary *binary; /* NULL if the program has no such stage */
    struct sim_program *code;
    struct sim_environment environment; /* set textures, blocks, quirks and tolerances here */
    union word (*constants)[4];         /* buffer 0: TGSI's CONST[i] */
};

struct program {
    struct nv50cc_reply reply;
    struct program_stage stages[NV50CC_STAGE_COUNT];
    struct arena *arena;
    const char *error; /* the logs or the hazard, after a failure */
};

/* One lane. Inputs and outputs are indexed as TGSI's IN[i] and OUT[i]. Fragments come in quads
 * (bit 0 of the index is x, and bit 1 is y), and have w = 1. */
struct invocation {
    union word inputs[PROGRAM_REGISTERS][4];
    uint32_t vertex_id, instance_id;
    float window[3];
    bool back_facing;
    bool discarded; /* a result */

    union word outputs[PROGRAM_REGISTERS][4];
    uint8_t written[PROGRAM_REGISTERS]; /* a mask of components */
};

/* Never NULL: see `error`. Uniforms start at their initial values. */
struct program *program_build(struct arena *arena, const struct recipe *recipe);
struct program *program_build_request(struct arena *arena, const struct nv50cc_request *request);

/* A uniform or a state reference; NULL if there is none. */
const struct nv50cc_uniform *program_uniform(const struct program *program, const char *name);

/* `words` are packed, column by column. False if the program has no such uniform or state. */
bool program_set_uniform(struct program *program, const char *name, const void *words,
                         size_t word_count);

/* The register of a GLSL fragment output; NV50CC_NONE if the code has none. */
int program_output(const struct program *program, const char *name);

/* Runs up to 32 vertices or fragments as one warp. False, with `error`, on a hazard. */
bool program_run(struct program *program, enum nv50cc_stage stage, struct invocation *lanes,
                 unsigned lane_count);

/* Copies what transform feedback takes from the vertex, and gives the number of words. */
size_t program_capture(const struct program *program, const struct invocation *vertex,
                       union word *words);

#endif
