/* A Tesla simulator: it runs machine words a warp at a time, and refuses whatever silicon might.
 * It shares only the decoder with the compiler. docs/simulator.md lists the rules by number. */
#ifndef TESTS_SIM_SIM_H
#define TESTS_SIM_SIM_H

#include "api/chips.h"
#include "tests/sim/texture.h"
#include "util/arena.h"

enum {
    SIM_LANES = 32,
    SIM_REGISTERS = 128,
    SIM_WORDS = 128, /* of a[], o[], v[] and each vertex in p[] */
    SIM_VERTICES = 6,
    SIM_CONSTANT_BUFFERS = 16,
    SIM_TEXTURES = 32,
    SIM_STACK_ENTRIES = 1024,
    SIM_DEFAULT_STEP_LIMIT = 20000000,
};

/* Rules 1 to 23 are the hardware's; this one is for a program that does not end. */
enum { SIM_RULE_STEP_LIMIT = 24 };

struct sim_fault {
    unsigned rule;     /* 0 if there is none */
    char message[240]; /* the rule, the cause, and the instruction with its address */
};

/* ---- Loading ---- */

struct sim_code {
    unsigned stage; /* enum nv50cc_stage */
    const struct chip *chip;
    const uint32_t *words; /* already relocated and patched */
    size_t word_count;
    uint32_t address; /* of the first word, in bytes */
    unsigned register_count;
    unsigned local_bytes;
    unsigned stack_entries; /* what the driver gave; 0 for SIM_STACK_ENTRIES */
};

/* A reply's binary as it is sent, for address 0. */
struct sim_code sim_code_of(const struct nv50cc_binary *binary, const struct chip *chip);

/* Decodes and validates. NULL, with the fault, for code that breaks a rule. The program does not
 * point into `code`. It holds the warp's l[], so it runs on one thread at a time. */
struct sim_program *sim_load(struct arena *arena, const struct sim_code *code,
                             struct sim_fault *fault);

/* ---- Running ---- */

/* Where nothing tells how the hardware behaves. Right code gives right results under any sum. */
enum sim_quirk {
    SIM_TAKEN_SIDE_FIRST = 1 << 0,   /* of a split branch */
    SIM_DISCARDED_RUN_ON = 1 << 1,   /* a discarded lane goes on until it exits */
    SIM_RCP_ONE_ULP_HIGH = 1 << 2,   /* in magnitude, unless the result is exact */
    SIM_RCP_ONE_ULP_LOW = 1 << 3,    /* cancels the one above */
    SIM_QUIRK_COMBINATIONS = 1 << 4, /* not a quirk: the number of sums */
};

/* Hazards that are no fault of the compiler's when the source asks for them. */
enum sim_tolerance {
    SIM_TOLERATE_UNWRITTEN = 1 << 0,     /* reads of what was never written give junk */
    SIM_TOLERATE_PARTED_QUADS = 1 << 1,  /* derivatives take whatever sleeping lanes hold */
    SIM_TOLERATE_WILD_INDICES = 1 << 2,  /* indexed out of range: reads give 0, writes vanish */
    SIM_TOLERATE_STALE_OUTPUTS = 1 << 3, /* an emit may leave out what an earlier one had */
};

struct sim_buffer {
    const uint32_t *words;
    size_t word_count; /* reads past the end give 0, as on the card */
};

struct sim_warp;

/* What stays the same through a draw. Zeroed, it is strict and has nothing bound. */
struct sim_environment {
    struct sim_buffer constants[SIM_CONSTANT_BUFFERS];
    const struct sim_texture *textures[SIM_TEXTURES]; /* by $t; with none, (0, 0, 0, 1.0) */
    bool multiply_zero_wins;
    unsigned quirks;     /* enum sim_quirk */
    unsigned tolerances; /* enum sim_tolerance */
    uint64_t step_limit; /* instructions a warp; 0 for the default */

    /* Geometry: called for one lane at a time. `emit` finds the vertex in the warp's outputs. */
    void (*emit)(void *context, const struct sim_warp *warp, unsigned lane);
    void (*restart)(void *context, unsigned lane);
    void *context;
};

/* One word for each lane. Lanes 4q to 4q + 3 are a quad: bit 0 is x, and bit 1 is y. */
typedef uint32_t sim_row[SIM_LANES];

/* Large: zero it once and use it again. A run costs time in step with `lane_count`. */
struct sim_warp {
    /* Given. */
    unsigned lane_count;       /* 1 to 32; whole quads for a fragment shader */
    unsigned input_count;      /* the rows in use of `inputs`, or of each of `vertices` */
    sim_row inputs[SIM_WORDS]; /* a[4k], or v[4k] at the pixel, before any factor */
    bool has_centroid_inputs;  /* if not, `cent` reads `inputs` */
    sim_row centroid_inputs[SIM_WORDS];
    sim_row face; /* v[0x3fc] */
    sim_row sample_id;
    uint32_t helpers;      /* lanes outside the primitive, which a `live` texture skips */
    unsigned vertex_count; /* geometry; the simulator makes up a[] and $vstride */
    sim_row vertices[SIM_VERTICES][SIM_WORDS];
    sim_row primitive_id; /* geometry: a[0x18] */

    /* Found. A row holds junk in the lanes that its `written` mask lacks. */
    sim_row outputs[SIM_WORDS]; /* o[4k] */
    uint32_t outputs_written[SIM_WORDS];
    sim_row registers[SIM_REGISTERS]; /* at exit: a fragment shader's outputs */
    uint32_t registers_written[SIM_REGISTERS];
    uint32_t discarded;   /* lanes */
    unsigned stack_depth; /* the most entries at once */
    uint64_t steps;
};

/* False, with the fault, on a hazard. */
bool sim_run(struct sim_program *program, const struct sim_environment *environment,
             struct sim_warp *warp, struct sim_fault *fault);

#endif
