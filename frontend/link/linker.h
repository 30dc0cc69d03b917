/* What the linker's files share. link.c gives the order of the steps. */
#ifndef FRONTEND_LINK_LINKER_H
#define FRONTEND_LINK_LINKER_H

#include "api/settings.h"
#include "frontend/glsl_to_tgsi/glsl_to_tgsi.h"
#include "frontend/ir/builtin_variables.h"
#include "frontend/link/link.h"
#include "frontend/link/name_map.h"

enum { FEEDBACK_BUFFERS = 4 };

/* ---- Inputs and outputs ---- */

/* As in Mesa's nv50 driver, gl_TexCoord and gl_PointCoord take the first GENERIC indices. */
enum { TEXTURE_COORDINATES = 8, POINT_COORD_GENERIC = 8, FIRST_USER_GENERIC = 9 };
enum { VARYING_LOCATIONS = 32 };

/* An input or output variable, or one member of a block. */
struct varying {
    const char *name; /* interned; a member is "Block.member" or "Block[1].member" */
    const struct ir_variable *variable;
    const struct ir_type *type; /* without a geometry input's outer dimension */
    const struct ir_qualifiers *qualifiers;
    uint32_t first_port;
    int32_t location;   /* or NV50CC_NONE */
    int32_t xfb_offset; /* or NV50CC_NONE */
    uint32_t xfb_buffer;
    const struct varying *source; /* of an input: the previous stage's output, or NULL */
};

/* Where one channel of a port ends up. */
struct lane {
    uint8_t semantic; /* enum nv50cc_semantic */
    uint8_t index;
    uint8_t channel;
};

/* One provisional IN or OUT register: a scalar, vector or column of a varying. */
struct port {
    uint8_t mask;          /* the channels that its type has */
    uint8_t used;          /* those that the code reads (input) or may write (output) */
    uint8_t captured;      /* those that transform feedback records */
    uint8_t live;          /* those that get a lane */
    uint8_t builtin;       /* enum ir_builtin_id */
    uint8_t interpolation; /* enum tgsi_interpolation */
    uint8_t sampling;      /* enum tgsi_location */
    bool invariant;
    struct lane lanes[4];
    struct port *partner; /* across the boundary, for the user's own varyings; or NULL */
};

struct interface {
    VECTOR(struct varying) varyings;
    VECTOR(struct port) ports;
    uint32_t clip_count;
    uint32_t cull_count;
};

/* What a read of one channel of an IN register becomes. */
struct redirection {
    uint32_t index;
    uint8_t file; /* enum tgsi_file */
    uint8_t channel;
};

struct fragment_output {
    struct nv50cc_port entry;
    struct lane first_lane;
};

/* One word of a transform feedback buffer. */
struct capture {
    const struct port *port;
    uint8_t channel;
    uint8_t buffer;
    uint32_t word;
};

/* ---- Uniforms ---- */

enum { MOST_PROVISIONAL_CONSTANTS = 1 << 16 }; /* a sampler's number must fit in an instruction */

/* A uniform of the default block. All stages share one provisional numbering of CONST[0]. */
struct uniform {
    const char *name;
    const struct ir_type *type;
    struct ir_variable *variable; /* its first declaration; NULL for the compiler's own */
    const uint32_t *initial_value;
    uint32_t first_register;
    int32_t location; /* of its first leaf, or NV50CC_NONE */
    bool is_used;
    bool is_state;
    bool is_hidden;
};

/* One uniform as GL sees it, and where the reply describes it. */
struct uniform_leaf {
    const struct ir_type *type;
    uint32_t first_register;
    const struct uniform *uniform;
    struct nv50cc_uniform entry;
};

/* A uniform or storage block, or an array of them. */
struct block {
    struct ir_variable *variable;    /* the instance, or a member, where it was first declared */
    const struct ir_type *last_seen; /* the declaration that was last compared with that */
    struct member_layout layout;
    uint32_t size;
    uint32_t first_buffer; /* provisional; 0 until some stage uses it */
};

/* Uniform locations. Explicit ones are all reserved before any other is given out. */
struct location_set {
    uint32_t limit;
    uint32_t next;
    VECTOR(bool) taken;
};

/* ---- The program ---- */

struct stage {
    struct ir_shader *shader; /* merged; NULL if the stage is absent */
    struct interface inputs;
    struct interface outputs;
    struct tgsi_program *program;
    uint32_t attribute_count;

    /* By provisional register of CONST[0]. */
    uint32_t *read_counts;
    bool *is_indexed; /* part of a variable that has a dynamic index */
    bool *is_sampled;
    uint8_t *buffers; /* by provisional buffer: the final one if it is read, else 0 */
};

struct linker {
    struct ir_context *context;
    struct compilation *compilation;
    struct arena *arena;
    const struct nv50cc_request *request;
    struct nv50cc_reply *reply;
    unsigned version; /* the highest; 0 if some shader is printed IR, which has none */
    bool is_es;
    bool has_merged_variables; /* so a use may have the type of a dropped declaration */
    struct stage stages[NV50CC_STAGE_COUNT];

    struct placement *placements; /* by variable id */
    VECTOR(struct uniform *) uniforms;
    struct name_map uniforms_by_name;
    uint32_t constant_count;
    VECTOR(struct uniform_leaf) leaves;
    VECTOR(struct block *) blocks;
    struct name_map blocks_by_name;
    uint32_t buffer_count;
    VECTOR(struct capture) captures;
    VECTOR(struct fragment_output) fragment_outputs;
    VECTOR(struct nv50cc_uniform) other_uniforms; /* members of blocks, and subroutines */
};

#define for_each_stage(stage, linker)                                                              \
    for (__typeof__(*(linker)->stages) *(stage) = (linker)->stages;                                \
         (stage) < (linker)->stages + NV50CC_STAGE_COUNT; (stage)++)                               \
        if ((stage)->shader)

#define link_error(linker, ...) report_error((linker)->compilation, NO_LOCATION, __VA_ARGS__)
#define link_fatal(linker, ...) report_fatal((linker)->compilation, NO_LOCATION, __VA_ARGS__)
#define link_warning(linker, ...) report_warning((linker)->compilation, NO_LOCATION, __VA_ARGS__)

static inline bool
link_pass_runs(const struct linker *linker, enum pass_id pass)
{
    return !linker->compilation->settings->disabled[pass];
}

static inline const char *
stage_name(const struct stage *stage)
{
    return link_stage_name(stage->shader->stage);
}

static inline bool
is_block_instance(const struct ir_variable *variable)
{
    return ir_without_arrays(variable->type)->base == IR_INTERFACE;
}

static inline bool
is_subroutine(const struct ir_variable *variable)
{
    return ir_without_arrays(variable->type)->base == IR_SUBROUTINE;
}

static inline bool
is_unsized(const struct ir_type *type)
{
    return type->base == IR_ARRAY && !type->length;
}

static inline int32_t
layout_or(const struct ir_qualifiers *qualifiers, enum ir_layout which, int32_t otherwise)
{
    return ir_has_layout(qualifiers, which) ? qualifiers->layout[which] : otherwise;
}

/* Of a mask of four. The general popcount is a library call on plain x86-64. */
static inline unsigned
channel_count(unsigned mask)
{
    return 0x4332322132212110 >> 4 * mask & 7;
}

/* `first + count` is at most 64. */
static inline uint64_t
location_mask(uint32_t first, uint32_t count)
{
    return count ? UINT64_MAX >> (64 - count) << first : 0;
}

/* Gives the port's channels consecutive lanes of one vector. */
static inline void
set_lanes(struct port *port, struct lane first)
{
    for (unsigned channel = 0; channel < 4; channel++)
        port->lanes[channel] =
            (struct lane){first.semantic, first.index, MIN(first.channel + channel, 3)};
}

/* Fills the four entries that leave IN[index] as it is. */
static inline void
keep_input(struct redirection places[4], uint32_t index)
{
    for (unsigned channel = 0; channel < 4; channel++)
        places[channel] = (struct redirection){index, TGSI_FILE_INPUT, channel};
}

/* ---- declarations.c ---- */

/* Checks that two declarations of one global agree, and gives `kept` what only `other` says. */
void reconcile_variables(struct linker *linker, struct ir_variable *kept,
                         const struct ir_variable *other);
/* The same for two declarations of one block in a stage, or of one uniform block. */
void reconcile_blocks(struct linker *linker, struct ir_variable *kept,
                      const struct ir_variable *other);
/* Reports the first difference between the members of two blocks. */
void compare_block_members(struct linker *linker, const struct ir_type *a, const struct ir_type *b);
bool interpolations_agree(const struct linker *linker, const struct ir_qualifiers *a,
                          const struct ir_qualifiers *b);

/* ---- merge.c, functions.c, array_sizes.c, stage_rules.c ---- */

/* One shader that holds everything of the given ones, which are of one stage. */
struct ir_shader *merge_shaders(struct linker *linker, struct ir_shader **shaders, uint32_t count);
/* Binds calls to definitions and refuses recursion. Gives the shader that has main. */
struct ir_shader *link_functions(struct linker *linker, struct ir_shader **shaders, uint32_t count);
/* Sizes all unsized arrays but plain uniforms, whose size is the whole program's business. */
void size_stage_arrays(struct linker *linker, struct ir_shader *shader);
const struct ir_type *implicit_array_type(struct linker *linker,
                                          const struct ir_variable *variable);
void check_stage(struct linker *linker, const struct ir_shader *shader);
bool uses_per_vertex(const struct ir_shader *shader, enum ir_mode mode);

/* ---- ports.c, match.c, propagate.c, varyings.c, bindings.c, feedback.c, rename.c ---- */

void collect_ports(struct linker *linker, struct stage *stage);
/* Pairs inputs with outputs. Either stage may be NULL. */
void match_interfaces(struct linker *linker, struct stage *producer, struct stage *consumer);
/* Runs once the consumer's reads are known. */
void check_inputs_are_written(struct linker *linker, const struct stage *producer,
                              const struct stage *consumer);
void propagate_outputs(struct linker *linker, const struct stage *producer, struct stage *consumer);
/* Chooses the live channels and their lanes on both sides. Either stage may be NULL. */
void place_varyings(struct linker *linker, struct stage *producer, struct stage *consumer);
void place_attributes(struct linker *linker, struct stage *vertex);
void place_fragment_outputs(struct linker *linker, struct stage *fragment);
void describe_fragment_outputs(struct linker *linker, const struct stage *fragment);
/* Takes the first run of `count` free locations below `limit`; NV50CC_NONE if there is none. */
int32_t take_locations(uint64_t *taken, uint32_t count, uint32_t limit);
void plan_feedback(struct linker *linker, struct stage *stage);
void describe_stream_output(struct linker *linker, const struct stage *stage,
                            struct nv50cc_variant *variant);

/* `table` has four entries for each IN register. */
void redirect_inputs(struct arena *arena, struct tgsi_program *program,
                     const struct redirection *table);
/* These move each live channel to its lane, and declare the final registers. */
void rename_inputs(struct linker *linker, struct stage *stage);
void rename_outputs(struct linker *linker, struct stage *stage);
/* No instruction before this one writes an output. */
uint32_t first_output_move(const struct tgsi_program *program);
/* The OUT register of a lane after rename_outputs, or NV50CC_NONE. */
int32_t output_register(const struct tgsi_program *program, struct lane lane);

/* ---- uniforms.c, subroutines.c, constants.c, blocks.c ---- */

/* Matches the stage's uniforms and blocks with those of the stages before. */
void match_uniforms(struct linker *linker, struct ir_shader *shader);
void size_uniform_arrays(struct linker *linker, struct ir_shader *shader);
void place_uniforms(struct linker *linker, const struct ir_shader *shader);
/* A uniform that no variable stands for, at the next provisional registers. */
struct uniform *add_own_uniform(struct linker *linker, const char *name,
                                const struct ir_type *type);
/* False if some are taken already. */
bool reserve_locations(struct linker *linker, struct location_set *set, const char *name,
                       int32_t first, uint32_t count);
int32_t next_free_locations(struct linker *linker, struct location_set *set, const char *name,
                            uint32_t count);
/* An entry for a leaf that is nowhere yet. */
struct nv50cc_uniform blank_uniform_entry(const char *name, const struct ir_type *type);
void collect_uniform_leaves(struct linker *linker);
void describe_uniforms(struct linker *linker);

void check_subroutines(struct linker *linker, const struct ir_shader *shader);
void place_subroutine_uniforms(struct linker *linker, const struct ir_shader *shader);

void count_constant_reads(struct linker *linker, struct stage *stage);
/* Lays out the stage's default block and texture slots, and renames its constants and buffers. */
void lay_out_constants(struct linker *linker, struct stage *stage);

void match_block(struct linker *linker, struct ir_variable *variable);
void place_block_variable(struct linker *linker, const struct ir_variable *variable);
void assign_buffers(struct linker *linker, struct stage *stage);
void describe_blocks(struct linker *linker);

#endif
