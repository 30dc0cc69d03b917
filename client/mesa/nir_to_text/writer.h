/* Writes a NIR shader as TGSI text in one walk, without copying or optimising it: the daemon does
 * that faster. Each NIR value is an operand, and only a computed one takes a TEMP. */
#ifndef CLIENT_MESA_NIR_TO_TEXT_WRITER_H
#define CLIENT_MESA_NIR_TO_TEXT_WRITER_H

#include "api/limits.h"

#include "compiler/nir/nir.h"
#include "util/u_dynarray.h"

#include <setjmp.h>

enum file { FILE_NONE, FILE_TEMP, FILE_IMM, FILE_CONST, FILE_IN, FILE_OUT, FILE_SV, FILE_ADDR };
enum { MASK_X = 1, MASK_XY = 3, MASK_XYZW = 15, MOST_REGISTERS = 32 };

struct operand {
    uint8_t file; /* enum file */
    uint8_t swizzle[4];
    bool negate : 1;
    bool absolute : 1;
    bool has_dimension : 1;
    bool is_indexed : 1;           /* by ADDR[0].x */
    bool is_dimension_indexed : 1; /* by ADDR[0].y */
    uint8_t dimension;             /* a constant buffer, or a geometry shader's input vertex */
    uint16_t array;                /* the number of the one that an index stays within */
    uint32_t index;
};

/* An IN or OUT register. */
struct varying {
    const nir_variable *variable; /* the first that lies in it, or NULL */
    unsigned location;
    uint8_t mask;
    bool continues_array; /* that of the register before */
};

/* A variable of the shader's own, which is an array of TEMPs. */
struct local {
    const struct local *earlier;
    uint32_t number;
    uint32_t first;
    uint32_t count;
};

struct writer {
    const nir_shader *shader;
    jmp_buf abandon;
    const char *refusal;
    struct util_dynarray text;
    struct operand *values; /* by the index of a NIR value */
    bool is_precise;        /* the NIR instruction being written */

    /* What the instructions use, to be declared before them. */
    uint32_t temporary_count;
    struct util_dynarray immediates; /* of uint32_t, four to a register */
    struct local *last_local;
    struct hash_table *locals_by_variable;
    struct varying inputs[MOST_REGISTERS];
    struct varying outputs[MOST_REGISTERS];
    uint32_t constant_counts[LIMIT_CONSTANT_BUFFERS];
    const nir_tex_instr *texture_uses[LIMIT_TEXTURES];
    uint32_t system_values; /* a bit for each SV register */
};

/* ---- text.c ---- */

_Noreturn void writer_refuse(struct writer *writer, const char *cause);

void write_string(struct writer *writer, const char *string);
void write_number(struct writer *writer, uint32_t number);
void write_format(struct writer *writer, const char *format, ...) PRINTFLIKE(2, 3);
void write_source(struct writer *writer, struct operand source);

/* Starts a line. With a mask of 0 there is no destination. */
void write_instruction(struct writer *writer, const char *opcode, struct operand destination,
                       unsigned mask, const struct operand *sources, size_t source_count);

#define SOURCES(...)                                                                               \
    (const struct operand[]){__VA_ARGS__}, ARRAY_SIZE(((const struct operand[]){__VA_ARGS__}))

/* Gives a new TEMP that holds the result. */
struct operand compute(struct writer *writer, const char *opcode, unsigned mask,
                       const struct operand *sources, size_t source_count);

struct operand immediates(struct writer *writer, const uint32_t *bits, unsigned count);
struct operand operand_of(struct writer *writer, const nir_def *value);

/* A TEMP whose channels hold the first channel of each part. */
struct operand gather(struct writer *writer, const struct operand *parts, unsigned count);

static inline struct operand
whole_register(enum file file, uint32_t index)
{
    return (struct operand){.file = file, .swizzle = {0, 1, 2, 3}, .index = index};
}

static inline struct operand
new_temporary(struct writer *writer)
{
    return whole_register(FILE_TEMP, writer->temporary_count++);
}

static inline struct operand
channel_of(struct operand vector, unsigned channel)
{
    memset(vector.swizzle, vector.swizzle[channel], sizeof vector.swizzle);
    return vector;
}

/* Channel i of the result is channel i + shift of the vector, or the nearest that exists. */
static inline struct operand
shifted(struct operand vector, int shift)
{
    struct operand result = vector;
    for (int i = 0; i < 4; i++)
        result.swizzle[i] = vector.swizzle[CLAMP(i + shift, 0, 3)];
    return result;
}

static inline struct operand
immediate(struct writer *writer, uint32_t bits)
{
    return immediates(writer, &bits, 1);
}

static inline unsigned
mask_of(const nir_def *value)
{
    return BITFIELD_MASK(value->num_components);
}

/* ---- The rest give the instruction's value. ---- */

struct operand write_arithmetic(struct writer *writer, const nir_alu_instr *instruction);
struct operand write_texture(struct writer *writer, const nir_tex_instr *instruction);
void write_texture_target(struct writer *writer, const nir_tex_instr *instruction);

/* ---- storage.c ---- */

struct operand write_uniform_load(struct writer *writer, const nir_intrinsic_instr *load);
struct operand write_load(struct writer *writer, const nir_intrinsic_instr *load);
void write_store(struct writer *writer, const nir_intrinsic_instr *store);

/* ---- declarations.c ---- */

void place_varyings(struct writer *writer);

/* The first register of a variable. */
struct operand place_variable(struct writer *writer, const nir_variable *variable);

/* Its file is FILE_NONE if the instruction reads no system value that Tesla has. */
struct operand system_value_of(struct writer *writer, nir_intrinsic_op intrinsic);

void write_declarations(struct writer *writer);

#endif
