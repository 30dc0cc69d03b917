/* TGSI, Gallium's vector instruction set: what lies between the front end and the back end.
 *
 * Whoever makes a program guarantees the following.
 * - Control flow nests, at most TGSI_DEEPEST_NESTING deep, and END comes once, last. There are no
 *   subroutines or switches. Unreachable code may follow BRK, CONT or RET.
 * - Every register is declared and, but for an indirect one, in range.
 * - Only TEMP, OUT and ADDR are written. ADDR is written only by ARL and UARL, and is read only as
 *   an index. IMM and SV are never indexed. OUT may be read back.
 * - Opcodes suit the stage, and texture targets their opcode.
 * An instruction reads all its sources before it writes. What was never written reads as zero. */
#ifndef TGSI_TGSI_H
#define TGSI_TGSI_H

#include "api/limits.h"
#include "api/nv50cc.h"
#include "util/compilation.h"

enum {
    TGSI_MOST_SOURCES = 4,
    TGSI_MOST_ADDRESSES = 8,
    TGSI_MOST_INSTRUCTIONS = 1 << 20, /* after inlining and unrolling, before any is removed */
    TGSI_DEEPEST_NESTING = 4 * LIMIT_NESTING, /* inlining adds up the depths of functions */
};

/* ---- Opcodes ---- */

enum tgsi_opcode {
#define OPCODE(name, shape, source_count, result_type, source_type) TGSI_##name,
#include "tgsi/opcodes.def"
#undef OPCODE
    TGSI_OPCODE_COUNT
};

enum tgsi_shape {
    TGSI_SHAPE_LANES,   /* each channel comes from the same channel of the sources */
    TGSI_SHAPE_SCALAR,  /* every channel comes from x of the sources */
    TGSI_SHAPE_DOT,     /* one result from several channels, in every channel */
    TGSI_SHAPE_TEXTURE, /* has `target` and `sampler` */
    TGSI_SHAPE_EFFECT,  /* from here on, no destination */
    TGSI_SHAPE_FLOW,
};

/* On INT and UINT sources, `negate` and `absolute` are two's complement. */
enum tgsi_type { TGSI_TYPE_FLOAT, TGSI_TYPE_INT, TGSI_TYPE_UINT, TGSI_TYPE_BITS };

struct tgsi_opcode_info {
    char name[12];
    uint8_t shape;        /* enum tgsi_shape */
    uint8_t source_count; /* without sampler and texel offset */
    uint8_t result_type;  /* enum tgsi_type */
    uint8_t source_type;  /* of most sources: see tgsi_source_type */
};

extern const struct tgsi_opcode_info tgsi_opcodes[TGSI_OPCODE_COUNT];

enum tgsi_texture_target {
    TGSI_TEXTURE_BUFFER,
    TGSI_TEXTURE_1D,
    TGSI_TEXTURE_2D,
    TGSI_TEXTURE_3D,
    TGSI_TEXTURE_CUBE,
    TGSI_TEXTURE_RECT,
    TGSI_TEXTURE_SHADOW_1D,
    TGSI_TEXTURE_SHADOW_2D,
    TGSI_TEXTURE_SHADOW_RECT,
    TGSI_TEXTURE_1D_ARRAY,
    TGSI_TEXTURE_2D_ARRAY,
    TGSI_TEXTURE_SHADOW_1D_ARRAY,
    TGSI_TEXTURE_SHADOW_2D_ARRAY,
    TGSI_TEXTURE_SHADOW_CUBE,
    TGSI_TEXTURE_2D_MSAA,
    TGSI_TEXTURE_2D_ARRAY_MSAA,
    TGSI_TEXTURE_CUBE_ARRAY,
    TGSI_TEXTURE_SHADOW_CUBE_ARRAY,
    TGSI_TEXTURE_TARGET_COUNT
};

struct tgsi_texture_target_info {
    char name[16];
    uint8_t dimensions; /* of the coordinate and gradients, without the layer; 3 for a cube */
    uint8_t reference;  /* the shadow reference's channel; 4 is in the second source; 0 if none */
    bool array;         /* the layer follows the coordinate */
    bool cube;
    bool multisample;
    bool mipmapped;
};

extern const struct tgsi_texture_target_info tgsi_texture_targets[TGSI_TEXTURE_TARGET_COUNT];

/* ---- Instructions ---- */

enum tgsi_file {
    TGSI_FILE_NONE,
    TGSI_FILE_TEMPORARY,
    TGSI_FILE_OUTPUT,
    TGSI_FILE_ADDRESS,
    TGSI_FILE_INPUT,
    TGSI_FILE_CONSTANT,
    TGSI_FILE_IMMEDIATE,
    TGSI_FILE_SYSTEM_VALUE,
    TGSI_FILE_COUNT
};

enum { TGSI_X = 1, TGSI_Y = 2, TGSI_Z = 4, TGSI_W = 8, TGSI_XYZW = 15 }; /* masks */

#define TGSI_SWIZZLE(x, y, z, w) ((x) | (y) << 2 | (z) << 4 | (w) << 6)
enum { TGSI_IDENTITY = TGSI_SWIZZLE(0, 1, 2, 3) };

/* A source or a destination: FILE[dimension_indirect + dimension][indirect + index]. An indirect
 * field is 0 for none, or 1 + 4 * n + c for channel c of ADDR[n]. */
struct tgsi_operand {
    int32_t index;
    uint8_t file;    /* enum tgsi_file */
    uint8_t swizzle; /* sources only, as are the modifiers */
    bool absolute : 1;
    bool negate : 1; /* applied after `absolute` */
    /* Extended swizzles: channels that read as 0.0 or, if also in `ones`, as 1.0. Set only when
     * TGSI is the final output, so the back end never sees them. */
    uint8_t literals : 4;
    uint8_t indirect;
    uint8_t dimension;              /* a constant's buffer, or a geometry input's vertex */
    uint8_t dimension_indirect : 6; /* geometry inputs only */
    /* 1 + a position in the program's `arrays`, or 0. Set on each indirect TEMP, IN and OUT;
     * tgsi_optimise sets it on every other TEMP within an array that is indexed somewhere. The back
     * end ignores it on CONST. */
    uint16_t array : 12;
    uint16_t ones : 4;
};

enum { TGSI_MOST_ARRAYS = 4095 };

struct tgsi_instruction {
    uint8_t opcode;       /* enum tgsi_opcode */
    uint8_t write_mask;   /* 0 exactly when there is no destination */
    uint8_t source_count; /* the opcode's, plus one if a texel offset (INT, in xyz) comes last */
    bool saturate;
    bool precise;     /* no rewrite may change the result's bits; all that feeds it is marked too */
    uint8_t target;   /* enum tgsi_texture_target */
    uint16_t sampler; /* also the number of the texture */
    uint32_t line;    /* in the shader's source, or 0 */
    struct tgsi_operand destination;
    struct tgsi_operand sources[TGSI_MOST_SOURCES];
};

/* The register's channel that a source gives in position `channel`. */
static inline unsigned
tgsi_swizzle_at(uint8_t swizzle, unsigned channel)
{
    return swizzle >> (2 * channel) & 3;
}

/* A nibble for each position: the bit of the channel that it gives, or all ones if in the mask. */
extern const uint16_t tgsi_swizzle_nibbles[256];
extern const uint16_t tgsi_mask_nibbles[16];

/* The register's channels that a source gives in the positions of `mask`. */
static inline unsigned
tgsi_swizzle_mask(uint8_t swizzle, unsigned mask)
{
    unsigned channels = tgsi_swizzle_nibbles[swizzle] & tgsi_mask_nibbles[mask];
    channels |= channels >> 8;
    return (channels | channels >> 4) & TGSI_XYZW;
}

static inline bool
tgsi_has_texel_offset(const struct tgsi_instruction *instruction)
{
    return instruction->source_count > tgsi_opcodes[instruction->opcode].source_count;
}

/* The sources, and then at `source_count` the destination. */
static inline struct tgsi_operand *
tgsi_operand_at(struct tgsi_instruction *instruction, unsigned position)
{
    return position < instruction->source_count ? &instruction->sources[position]
                                                : &instruction->destination;
}

/* A scope is an arm of an IF, or the body of a loop. */
static inline bool
tgsi_opens_scope(enum tgsi_opcode opcode)
{
    return opcode == TGSI_IF || opcode == TGSI_UIF || opcode == TGSI_ELSE || opcode == TGSI_BGNLOOP;
}

static inline bool
tgsi_closes_scope(enum tgsi_opcode opcode)
{
    return opcode == TGSI_ELSE || opcode == TGSI_ENDIF || opcode == TGSI_ENDLOOP;
}

/* The positions of a source, before its swizzle, that are read for the instruction's write mask. */
unsigned tgsi_positions_read(const struct tgsi_instruction *instruction, unsigned source);

/* Modifiers on a BITS source act as on a float. */
enum tgsi_type tgsi_source_type(const struct tgsi_instruction *instruction, unsigned source);

/* ---- Programs ---- */

enum tgsi_interpolation {
    TGSI_INTERPOLATE_CONSTANT,
    TGSI_INTERPOLATE_LINEAR,
    TGSI_INTERPOLATE_PERSPECTIVE,
    TGSI_INTERPOLATE_COLOR, /* perspective or flat, by GL's shade model */
};

enum tgsi_location { TGSI_LOCATION_CENTER, TGSI_LOCATION_CENTROID, TGSI_LOCATION_SAMPLE };

/* One IN, OUT or SV register. A vertex input is GENERIC, with its register as semantic index.
 *
 * IN FACE gives 1.0 (front) or -1.0 in x; SV FACE gives all ones or zero. A fragment shader's
 * POSITION (IN or SV) has 1/w in w. It writes depth to z of OUT POSITION, and its sample mask to x.
 * A geometry shader's PRIMITIVE_ID may be an IN or an SV; its `dimension` means nothing. */
struct tgsi_declaration {
    uint8_t declared_mask; /* 0 for a gap between registers; of an OUT, what the next stage gets */
    uint8_t usage_mask;    /* set by tgsi_optimise: channels read (IN, SV) or written (OUT) */
    uint8_t semantic;      /* enum nv50cc_semantic */
    uint8_t semantic_index;
    uint8_t interpolation; /* enum tgsi_interpolation */
    uint8_t location;      /* enum tgsi_location */
    bool invariant;
};

/* A vector, as util/vector.h has them. */
struct tgsi_declarations {
    struct tgsi_declaration *items;
    uint32_t count;
    uint32_t capacity;
};

/* Registers that are indexed together. TEMP arrays do not overlap. An index may be out of range. */
struct tgsi_array {
    uint8_t file;       /* enum tgsi_file */
    uint8_t usage_mask; /* set by tgsi_optimise: the channels that are read; 0 for a dead array */
    uint32_t first;
    uint32_t count;
};

struct tgsi_immediate {
    uint32_t bits[4];
};

struct tgsi_sampler_view {
    bool declared;
    uint8_t target;      /* enum tgsi_texture_target */
    uint8_t result_type; /* enum tgsi_type */
};

/* The numbers are GL's. */
enum tgsi_primitive {
    TGSI_PRIMITIVE_POINTS = 0,
    TGSI_PRIMITIVE_LINES = 1,
    TGSI_PRIMITIVE_LINE_STRIP = 3,
    TGSI_PRIMITIVE_TRIANGLES = 4,
    TGSI_PRIMITIVE_TRIANGLE_STRIP = 5,
    TGSI_PRIMITIVE_LINES_ADJACENCY = 10,
    TGSI_PRIMITIVE_TRIANGLES_ADJACENCY = 12,
};

/* Each is 0 unless given. */
enum tgsi_property {
    TGSI_PROPERTY_GS_INPUT_PRIMITIVE,  /* enum tgsi_primitive */
    TGSI_PROPERTY_GS_OUTPUT_PRIMITIVE, /* enum tgsi_primitive */
    TGSI_PROPERTY_GS_MAX_OUTPUT_VERTICES,
    TGSI_PROPERTY_FS_COORD_ORIGIN,       /* 1 for lower left */
    TGSI_PROPERTY_FS_COORD_PIXEL_CENTER, /* 1 for integer */
    TGSI_PROPERTY_FS_COLOR0_WRITES_ALL_CBUFS,
    TGSI_PROPERTY_FS_EARLY_DEPTH_STENCIL,
    TGSI_PROPERTY_VS_PROHIBIT_UCPS,
    TGSI_PROPERTY_VS_WINDOW_SPACE_POSITION,
    TGSI_PROPERTY_NUM_CLIPDIST_ENABLED,
    TGSI_PROPERTY_NUM_CULLDIST_ENABLED, /* they follow the clip distances, in the same registers */
    TGSI_PROPERTY_MUL_ZERO_WINS,        /* also read as LEGACY_MATH_RULES */
    TGSI_PROPERTY_COUNT
};

struct tgsi_program {
    enum nv50cc_stage stage;
    uint32_t properties[TGSI_PROPERTY_COUNT];
    struct tgsi_declarations inputs; /* these three are indexed by register */
    struct tgsi_declarations outputs;
    struct tgsi_declarations system_values;
    VECTOR(struct tgsi_array) arrays;
    VECTOR(struct tgsi_immediate) immediates; /* may repeat, or be unused */
    VECTOR(struct tgsi_instruction) instructions;
    uint32_t temporary_count; /* many may be unused */
    uint32_t address_count;
    uint32_t constant_counts[LIMIT_CONSTANT_BUFFERS]; /* vectors declared in each buffer */
    struct tgsi_sampler_view sampler_views[LIMIT_TEXTURES];
};

/* `file` is IN, OUT or SV. */
static inline struct tgsi_declarations *
tgsi_declarations_of(struct tgsi_program *program, enum tgsi_file file)
{
    return file == TGSI_FILE_INPUT    ? &program->inputs
           : file == TGSI_FILE_OUTPUT ? &program->outputs
                                      : &program->system_values;
}

/* The vertices in a geometry shader's input primitive. */
unsigned tgsi_primitive_vertex_count(enum tgsi_primitive primitive);

/* Reads one or more shaders in Mesa's text form, and unwinds if it is malformed. Each goes to its
 * stage's place, which must be NULL. Subroutines are inlined, and SWITCH and the opcodes of ARB
 * programs (LIT, DST, EXP, LOG and so on) are expanded. */
void tgsi_read_stages(struct compilation *compilation, struct nv50cc_bytes source,
                      struct tgsi_program *stages[NV50CC_STAGE_COUNT]);

/* Text that reads back as the same program, bit for bit. */
void tgsi_print(struct text *text, const struct tgsi_program *program);

/* Removes what no output's `declared_mask` or side effect needs, and sets each `usage_mask`. The
 * back end takes only programs that have been through this. */
void tgsi_optimise(struct compilation *compilation, struct tgsi_program *program);

/* For when TGSI is the final output: makes an optimised program as short as a vector machine wants
 * it, within the capabilities that the options give. Not for the back end. */
void tgsi_finish(struct compilation *compilation, struct tgsi_program *program);

#endif
