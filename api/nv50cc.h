/* libnv50cc: compiles shaders for NVIDIA Tesla GPUs through the nv50ccd daemon.
 *
 * A zeroed struct holds the defaults. Fields that hold an enum are declared uint32_t, so that the
 * layout does not depend on the compiler. Strings in a reply are terminated and never NULL. */
#ifndef NV50CC_H
#define NV50CC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NV50CC_VERSION "0.1.0"

/* ---- Requests ---- */

enum nv50cc_chip { NV50CC_CHIP_GT215, NV50CC_CHIP_G80, NV50CC_CHIP_G84, NV50CC_CHIP_GT200 };

enum nv50cc_stage {
    NV50CC_STAGE_VERTEX,
    NV50CC_STAGE_GEOMETRY,
    NV50CC_STAGE_FRAGMENT,
    /* These have no Tesla code, and are refused by name. */
    NV50CC_STAGE_TESS_CONTROL,
    NV50CC_STAGE_TESS_EVALUATION,
    NV50CC_STAGE_COMPUTE,
    NV50CC_STAGE_FROM_TEXT, /* IR and TGSI only: the text tells, and may hold several stages */
};

enum { NV50CC_STAGE_COUNT = 3 }; /* the stages that Tesla runs */
enum { NV50CC_NONE = -1 };       /* an absent location, offset, slot or block */

enum nv50cc_language { NV50CC_LANGUAGE_GLSL, NV50CC_LANGUAGE_IR, NV50CC_LANGUAGE_TGSI };
enum nv50cc_profile { NV50CC_PROFILE_COMPATIBILITY, NV50CC_PROFILE_CORE, NV50CC_PROFILE_ES };

enum nv50cc_action {
    NV50CC_ACTION_LINK,  /* compile, link and generate code */
    NV50CC_ACTION_CHECK, /* only give each shader's compile status and log */
};

/* What to print into the reply's `listing`. With IR and TGSI the compile stops there. */
enum nv50cc_listing {
    NV50CC_LISTING_NONE,
    NV50CC_LISTING_IR,
    NV50CC_LISTING_TGSI,
    NV50CC_LISTING_SSA,
    NV50CC_LISTING_DOT,    /* the control-flow graph, for Graphviz */
    NV50CC_LISTING_PASSES, /* the program after each pass that changed it */
};

struct nv50cc_bytes {
    const char *data; /* need not be terminated */
    size_t size;
};

struct nv50cc_shader {
    uint32_t stage;    /* enum nv50cc_stage */
    uint32_t language; /* enum nv50cc_language */
    struct nv50cc_bytes source;
};

/* glNamedStringARB */
struct nv50cc_include {
    const char *path;
    struct nv50cc_bytes source;
};

/* glBindAttribLocation and glBindFragDataLocationIndexed */
struct nv50cc_binding {
    const char *name;
    uint32_t location;
    uint32_t index; /* 1 for the second source of dual-source blending */
};

struct nv50cc_option {
    const char *name;
    const char *value; /* NULL or "" turns a switch on */
};

/* One captured output of a TGSI shader. Offsets and strides count 32-bit words. */
struct nv50cc_stream_output {
    uint32_t register_index; /* one that the shader lacks takes its room, but records nothing */
    uint32_t first_component;
    uint32_t component_count;
    uint32_t buffer;
    uint32_t offset;
};

/* The GL state that changes a program's code. */
struct nv50cc_variant {
    uint32_t clip_plane_count; /* user clip planes to compute in the last vertex stage, 0 to 8 */
    bool alpha_test;           /* adds the test; its comparison is a patch */
    /* For TGSI. With GLSL the linker derives these from `feedback_names`. */
    uint32_t stream_strides[4];
    const struct nv50cc_stream_output *stream_outputs;
    size_t stream_output_count;
};

struct nv50cc_request {
    uint32_t chip;    /* enum nv50cc_chip */
    uint32_t action;  /* enum nv50cc_action */
    uint32_t profile; /* enum nv50cc_profile */
    uint32_t listing; /* enum nv50cc_listing */
    const struct nv50cc_shader *shaders;
    size_t shader_count;
    const struct nv50cc_include *includes;
    size_t include_count;
    const char *const *include_paths; /* glCompileShaderIncludeARB's search list */
    size_t include_path_count;
    const struct nv50cc_binding *attribute_bindings;
    size_t attribute_binding_count;
    const struct nv50cc_binding *output_bindings;
    size_t output_binding_count;
    const char *const *feedback_names;
    size_t feedback_name_count;
    bool separate_feedback; /* GL_SEPARATE_ATTRIBS */
    bool separable;         /* GL_PROGRAM_SEPARABLE */
    struct nv50cc_variant variant;
    const struct nv50cc_option *options;
    size_t option_count;
    const char *const *disabled_passes;
    size_t disabled_pass_count;
};

/* ---- Replies: one stage's code ---- */

/* The numbers are Gallium's TGSI_SEMANTIC_*. */
enum nv50cc_semantic {
    NV50CC_SEMANTIC_POSITION = 0,
    NV50CC_SEMANTIC_COLOR = 1,
    NV50CC_SEMANTIC_BACK_COLOR = 2,
    NV50CC_SEMANTIC_FOG = 3,
    NV50CC_SEMANTIC_POINT_SIZE = 4,
    NV50CC_SEMANTIC_GENERIC = 5,
    NV50CC_SEMANTIC_NORMAL = 6,
    NV50CC_SEMANTIC_FACE = 7,
    NV50CC_SEMANTIC_EDGE_FLAG = 8,
    NV50CC_SEMANTIC_PRIMITIVE_ID = 9,
    NV50CC_SEMANTIC_INSTANCE_ID = 10,
    NV50CC_SEMANTIC_VERTEX_ID = 11,
    NV50CC_SEMANTIC_STENCIL = 12,
    NV50CC_SEMANTIC_CLIP_DISTANCE = 13,
    NV50CC_SEMANTIC_CLIP_VERTEX = 14,
    NV50CC_SEMANTIC_TEXCOORD = 19,
    NV50CC_SEMANTIC_POINT_COORD = 20,
    NV50CC_SEMANTIC_VIEWPORT_INDEX = 21,
    NV50CC_SEMANTIC_LAYER = 22,
    NV50CC_SEMANTIC_SAMPLE_ID = 23,
    NV50CC_SEMANTIC_SAMPLE_POSITION = 24,
    NV50CC_SEMANTIC_SAMPLE_MASK = 25,
    NV50CC_SEMANTIC_INVOCATION_ID = 26,
    NV50CC_SEMANTIC_VERTEX_ID_NO_BASE = 27,
    NV50CC_SEMANTIC_BASE_VERTEX = 28,
};

/* An input or output, as Mesa's struct nv50_varying. The components in `mask` take consecutive
 * words from `slot`. */
struct nv50cc_varying {
    uint32_t register_index; /* in the TGSI */
    uint32_t slot;
    uint32_t mask;
    uint32_t semantic; /* enum nv50cc_semantic */
    uint32_t semantic_index;
    bool linear;              /* a fragment input without perspective correction */
    bool follows_shade_model; /* a fragment colour with no qualifier: glShadeModel may make it flat
                               */
};

/* At upload: code[word] = code[word] & ~mask | shifted(address + value) & mask, where `address`
 * is that of the code and a negative `shift` is to the right. As sent, the code is for address 0.
 */
struct nv50cc_relocation {
    uint32_t word;
    uint32_t mask;
    int32_t shift;
    uint32_t value;
};

enum nv50cc_patch_kind {
    NV50CC_PATCH_PER_SAMPLE,     /* set the one bit at `shift` to shade per sample */
    NV50CC_PATCH_ALPHA_FUNCTION, /* four bits at `shift`: the condition under which a fragment
                                  * passes; 0 never, 1 <, 2 ==, 3 <=, 4 >, 5 !=, 6 >=, 15 always */
};

struct nv50cc_patch {
    uint32_t kind; /* enum nv50cc_patch_kind */
    uint32_t word;
    uint32_t shift;
};

/* The driver's own buffer, laid out as Mesa's. */
enum {
    NV50CC_DRIVER_BUFFER = 15,
    NV50CC_DRIVER_CLIP_PLANES = 0x0,
    NV50CC_DRIVER_MULTISAMPLE_SHIFTS = 0x80, /* 0x80 bytes a stage: x and y for 16 textures */
    NV50CC_DRIVER_SAMPLE_OFFSETS = 0x280,
    NV50CC_DRIVER_SAMPLE_POSITIONS = 0x380,
    NV50CC_DRIVER_ALPHA_REFERENCE = 0x3c0,
};

/* As in Mesa, an absent index is 0xff, and an absent slot 0x40 (vertex) or 0x80 (other stages). */
struct nv50cc_controls {
    uint32_t attribute_enables[3]; /* VP_ATTR_EN_0, VP_ATTR_EN_1, VP_GP_BUILTIN_ATTR_EN */
    uint32_t point_size_slot;
    uint32_t color_indices[2]; /* of the back colours in `outputs`; fragment: colours in `inputs` */
    uint32_t edge_flag_index;
    uint32_t clip_distance_slots[2];
    uint32_t clip_enable;
    uint32_t cull_enable;
    uint32_t clip_mode;
    bool needs_vertex_id;
    bool has_layer;
    bool has_viewport;
    uint32_t layer_slot;
    uint32_t viewport_slot;

    uint32_t output_primitive; /* GP_OUTPUT_PRIMITIVE_TYPE: 1 points, 2 lines, 3 triangles */
    uint32_t output_vertex_count;

    uint32_t fragment_flags[2];   /* FP_CONTROL and FP_CTRL_UNK196C */
    uint32_t interpolant_control; /* FP_INTERPOLANT_CTRL */
    uint32_t color_control;       /* SEMANTIC_COLOR */
    bool writes_sample_mask;
    bool per_sample;         /* reads the sample's id or position */
    bool color_0_writes_all; /* gl_FragColor: one result for every target */
    bool multiply_zero_wins;
};

struct nv50cc_stream_map {
    uint32_t control;    /* STRMOUT_BUFFERS_CTRL */
    uint32_t strides[4]; /* in bytes */
    uint32_t word_counts[4];
    const uint32_t *slots; /* an output slot for each captured word, or 0xff; empty for none */
    size_t slot_count;
};

struct nv50cc_binary {
    uint32_t stage; /* enum nv50cc_stage */
    const uint32_t *code;
    size_t code_word_count;
    uint32_t register_count;
    uint32_t result_count; /* output words; for a fragment shader, registers */
    uint32_t local_bytes;  /* for each lane */
    uint32_t stack_depth;  /* the most entries that the control-flow stack can hold */
    uint32_t instruction_count;
    uint32_t loop_count;
    const struct nv50cc_varying *inputs;
    size_t input_count;
    const struct nv50cc_varying *outputs;
    size_t output_count;
    struct nv50cc_controls controls;
    struct nv50cc_stream_map stream;
    const struct nv50cc_relocation *relocations;
    size_t relocation_count;
    const struct nv50cc_patch *patches;
    size_t patch_count;
    const uint32_t *constants; /* to upload to `constant_buffer`, from offset 0 */
    size_t constant_count;
    uint32_t constant_buffer;     /* one that no uniform block of this stage uses */
    const uint32_t *source_lines; /* one for each instruction; 0 if unknown */
    size_t source_line_count;
};

/* ---- Replies: the program's interface ---- */

/* One of GL's active uniforms: a leaf of any struct, named without a final "[0]". Component c of
 * column m of element e lies at offset + e * array_stride + m * matrix_stride + 4 * c (c and m
 * change places if `row_major`). True is all ones, except in a block, where it is any but 0. */
struct nv50cc_uniform {
    const char *name;
    uint32_t type;       /* GL's enum, such as GL_FLOAT_VEC4 */
    uint32_t array_size; /* 0 if not an array */
    int32_t location;
    int32_t block;  /* index in `blocks` */
    int32_t offset; /* in bytes, in its block */
    /* Outside a block, the byte offset in each stage's constant buffer 0; for a sampler, its first
     * texture slot. NV50CC_NONE in a stage that does not read it. */
    int32_t stage_offsets[NV50CC_STAGE_COUNT];
    /* The leading elements that each stage holds: write no more. 1 if not an array; 0 in a stage
     * that does not read it. */
    uint32_t stage_lengths[NV50CC_STAGE_COUNT];
    uint32_t array_stride;
    uint32_t matrix_stride;
    bool row_major;
    bool hidden; /* the compiler's own constant table: upload it, but do not show it to GL */
    const uint32_t *initial_value; /* packed, column by column; a sampler's units; empty for 0 */
    size_t initial_word_count;
};

struct nv50cc_block {
    const char *name; /* each element of an array is a block of its own, such as "Lights[1]" */
    uint32_t binding;
    uint32_t size;
    int32_t stage_buffers[NV50CC_STAGE_COUNT]; /* the constant buffer, 1 to 13 */
};

/* An attribute, or a fragment output. */
struct nv50cc_port {
    const char *name;
    uint32_t type;
    uint32_t array_size;
    int32_t location;       /* NV50CC_NONE for a built-in */
    uint32_t component;     /* of that location, where it starts */
    uint32_t index;         /* of dual-source blending */
    int32_t register_index; /* of its first column or element; NV50CC_NONE if the code has none */
};

struct nv50cc_feedback_varying {
    const char *name;
    uint32_t type;
    uint32_t array_size;
    uint32_t buffer;
    uint32_t offset; /* in bytes */
};

struct nv50cc_shader_status {
    bool compiled;
    const char *log;
};

/* GL state that the driver must keep in constant buffer 0 comes as `state_references`, under its
 * GLSL name, such as "gl_LightSource[0].position". One name is not GLSL's:
 * "gl_WindowTransform", a vec4 (a, b, c, d) that turns the hardware's y into GL's: a * y + b from
 * the lower left, c * y + d from the upper left. */
struct nv50cc_reply {
    bool compiled;
    const char *log; /* the link log, and whatever belongs to no one shader */
    const char *listing;
    const struct nv50cc_shader_status *shaders; /* in the request's order */
    size_t shader_count;
    const struct nv50cc_binary *stages;
    size_t stage_count;
    const struct nv50cc_uniform *uniforms;
    size_t uniform_count;
    const struct nv50cc_uniform *state_references;
    size_t state_reference_count;
    const struct nv50cc_block *blocks;
    size_t block_count;
    const struct nv50cc_port *attributes;
    size_t attribute_count;
    const struct nv50cc_port *outputs;
    size_t output_count;
    const struct nv50cc_feedback_varying *feedback_varyings;
    size_t feedback_varying_count;
    uint32_t feedback_strides[4]; /* in bytes */
    uint32_t geometry_input;      /* GL's primitive enums, with a geometry shader */
    uint32_t geometry_output;
    uint32_t geometry_max_vertices;
};

/* ---- Calls ----
 *
 * No call prints, exits or raises a signal. A lost connection is made again, and its requests are
 * sent again. */

#define NV50CC_EXPORT __attribute__((visibility("default")))

/* Whether the service answered. A shader that it refused is NV50CC_OK, with `compiled` false. */
enum nv50cc_status {
    NV50CC_OK,
    NV50CC_ERROR_REQUEST,     /* the request is too large, or not allowed */
    NV50CC_ERROR_UNREACHABLE, /* no daemon, or one that is not trusted */
    NV50CC_ERROR_DEADLINE,    /* the compile goes on, so that asking again will hit */
    NV50CC_ERROR_SERVICE,     /* the compile crashed or ran out of time, or the daemon is full */
    NV50CC_ERROR_PROTOCOL,    /* the answer is malformed or out of bounds */
    NV50CC_ERROR_MEMORY,
};

/* Where a reply came from. */
enum nv50cc_tier {
    NV50CC_TIER_COMPILER, /* a miss */
    NV50CC_TIER_MEMORY,
    NV50CC_TIER_PACK,
    NV50CC_TIER_DISK,
    NV50CC_TIER_REDIS,
};

enum { NV50CC_DEFAULT_DEADLINE_MS = 30000 };

/* How to serve one request. None of this is in the cache key. */
struct nv50cc_call {
    uint32_t deadline_ms; /* 0 for NV50CC_DEFAULT_DEADLINE_MS */
    bool background;      /* warming: live requests go first */
    bool no_cache;        /* reuse nothing from any earlier request, and store nothing */
    bool explain;         /* have the result's `message` say why this was a hit or a miss */
    void *context;        /* comes back in the result */
};

struct nv50cc_result {
    uint32_t status;     /* enum nv50cc_status */
    uint32_t tier;       /* enum nv50cc_tier */
    const char *message; /* the cause of an error, or the explanation; never NULL */
    void *context;
    struct nv50cc_reply reply; /* with NV50CC_OK */
};

/* Any number of threads may share a client, and it stays usable on both sides of a fork. */
struct nv50cc_client;

/* `address` is a socket's path, "fd:N" or "tls://HOST:PORT". NULL means $NV50CC_SERVER or, if that
 * is unset, the user's daemon and then the system's. Connects on first use, and gives NULL only
 * when out of memory. */
NV50CC_EXPORT struct nv50cc_client *nv50cc_open(const char *address);

/* Close its queues first. Results outlive their client. */
NV50CC_EXPORT void nv50cc_close(struct nv50cc_client *client);

/* Blocks until the reply or the deadline. `call` may be NULL. Never gives NULL. */
NV50CC_EXPORT const struct nv50cc_result *nv50cc_compile(struct nv50cc_client *client,
                                                         const struct nv50cc_request *request,
                                                         const struct nv50cc_call *call);

NV50CC_EXPORT void nv50cc_result_free(const struct nv50cc_result *result);

/* A queue pipelines requests over a connection of its own, and none of its calls blocks unless it
 * says so. One thread at a time may use it. */
struct nv50cc_queue;

/* NULL when out of memory. Closing cancels what is outstanding. */
NV50CC_EXPORT struct nv50cc_queue *nv50cc_queue_open(struct nv50cc_client *client);
NV50CC_EXPORT void nv50cc_queue_close(struct nv50cc_queue *queue);

/* Copies the request and gives its ticket, or 0 when out of memory. Each ticket that is not
 * cancelled yields one result, in no fixed order. */
NV50CC_EXPORT uint64_t nv50cc_queue_submit(struct nv50cc_queue *queue,
                                           const struct nv50cc_request *request,
                                           const struct nv50cc_call *call);
NV50CC_EXPORT void nv50cc_queue_cancel(struct nv50cc_queue *queue, uint64_t ticket);

/* Gives a result if one is ready, else NULL. */
NV50CC_EXPORT const struct nv50cc_result *nv50cc_queue_take(struct nv50cc_queue *queue);

/* Blocks until a result is ready. NULL when nothing is outstanding. */
NV50CC_EXPORT const struct nv50cc_result *nv50cc_queue_wait(struct nv50cc_queue *queue);

/* What to hand to poll() before the next nv50cc_queue_take. Ask each time: all three change. */
struct nv50cc_poll {
    int fd; /* -1 while there is no connection */
    short events;
    int timeout_ms; /* -1 for none */
};

NV50CC_EXPORT struct nv50cc_poll nv50cc_queue_poll(const struct nv50cc_queue *queue);

/* Applies a binary's relocations to a copy of its code that will be uploaded at `address`. */
NV50CC_EXPORT void nv50cc_relocate(const struct nv50cc_binary *binary, uint32_t address,
                                   uint32_t *code);

#ifdef __cplusplus
}
#endif

#endif
