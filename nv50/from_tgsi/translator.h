/* What the files of this folder share. Each channel of a TEMP, OUT or ADDR register is a variable
 * that holds a reference to its present value. */
#ifndef NV50_FROM_TGSI_TRANSLATOR_H
#define NV50_FROM_TGSI_TRANSLATOR_H

#include "nv50/from_tgsi/from_tgsi.h"
#include "nv50/ir/builder.h"

struct assignment {
    uint32_t variable;
    struct value_ref value;
};

/* What is known of a variable from one look at the whole program. */
struct lifetime {
    uint32_t last_read; /* a position in the TGSI */
    bool is_carried;    /* a read may see what an earlier turn of a loop wrote */
    uint32_t stamp;     /* these two are scratch, for merging */
    uint32_t entry;
};

/* A variable that an `if` changes, and its value after each arm. */
struct merge {
    uint32_t variable;
    struct value_ref values[2];
};

/* A variable that a loop changes, and its phis where it needs them. */
struct loop_variable {
    uint32_t variable;
    struct insn *at_top;
    struct insn *at_exit;
};

typedef VECTOR(struct loop_variable) loop_variables;

struct pending_discard {
    struct insn *insn;
    struct value_ref condition;
};

struct translator {
    struct builder builder;
    struct arena *arena;
    const struct tgsi_program *program;
    struct slots *slots;
    uint32_t position; /* of the next instruction */

    struct value_ref *variables;
    uint32_t variable_count;
    uint32_t is_discarded; /* one more variable, true in lanes that have discarded */
    uint32_t first_variables[TGSI_FILE_ADDRESS + 1];
    struct value_ref *inputs; /* by channel, once read */
    uint32_t *array_offsets;  /* in l[], or IN_VARIABLES */
    struct insn *last_input;  /* interpolation goes at the top, to be sunk by the scheduler */
    struct value_ref zero;

    struct lifetime *lifetimes;            /* NULL until there is control flow */
    VECTOR(struct assignment) overwritten; /* former values, since the outermost open `if` */
    VECTOR(struct pending_discard) discards;
    VECTOR(struct merge) merges;         /* of the open branches */
    loop_variables spare_loop_variables; /* the last loop's, for the next to use again */
    struct loop *loop;
    uint32_t stamp;
    uint32_t branch_depth;
    uint32_t divergent_depth;
    uint32_t obstacles; /* a count of what an arm may not hold if it is to be flattened */
    bool has_lost_lanes;
    bool has_placed_outputs;
};

#define IN_VARIABLES UINT32_MAX

static inline uint32_t
variable_of(const struct translator *translator, enum tgsi_file file, uint32_t index,
            unsigned channel)
{
    return translator->first_variables[file] + 4 * index + channel;
}

static inline struct value_ref
get_variable(const struct translator *translator, uint32_t variable)
{
    return translator->variables[variable].def ? translator->variables[variable] : translator->zero;
}

static inline void
set_variable(struct translator *translator, uint32_t variable, struct value_ref value)
{
    if (translator->branch_depth)
        VECTOR_PUSH(translator->arena, &translator->overwritten,
                    (struct assignment){variable, translator->variables[variable]});
    translator->variables[variable] = value;
}

/* The registers that an operand may name. */
struct register_range {
    uint32_t first;
    uint32_t count;
};

/* registers.c */
void start_registers(struct translator *translator);
struct register_range range_of(const struct translator *translator,
                               const struct tgsi_operand *operand);
struct value_ref read_source(struct translator *translator,
                             const struct tgsi_instruction *instruction, unsigned source,
                             unsigned position);
void write_results(struct translator *translator, const struct tgsi_instruction *instruction,
                   const struct value_ref results[4]);
struct value_ref read_indirect(struct translator *translator, unsigned indirect);
struct value_ref build_indexed(struct builder *builder, struct insn_recipe operand,
                               struct value_ref index, unsigned shift);

/* inputs.c */
struct value_ref read_input(struct translator *translator, uint32_t index, unsigned channel);
struct value_ref read_indexed_attribute(struct translator *translator,
                                        const struct tgsi_operand *operand, unsigned channel);
struct value_ref read_vertex_input(struct translator *translator,
                                   const struct tgsi_operand *operand, unsigned channel);
struct value_ref read_system_value(struct translator *translator, uint32_t index, unsigned channel);
struct value_ref read_special(struct builder *builder, enum isa_special special);

/* outputs.c */
void translate_emit(struct translator *translator);
void translate_exit(struct translator *translator, bool is_last);
void translate_discard(struct translator *translator, struct value_ref condition);

/* lifetimes.c */
void find_lifetimes(struct translator *translator);

/* arithmetic.c: whatever is not control flow */
void translate_instruction(struct translator *translator,
                           const struct tgsi_instruction *instruction);

/* integers.c */
struct value_ref translate_integer(struct builder *builder, enum tgsi_opcode opcode,
                                   const struct value_ref *sources);

/* textures.c */
void translate_texture(struct translator *translator, const struct tgsi_instruction *instruction,
                       struct value_ref results[4]);

static inline struct value_ref
build_sum(struct builder *builder, struct value_ref a, struct value_ref b)
{
    return build_binary(builder, ISA_FADD, a, b);
}

static inline struct value_ref
build_product(struct builder *builder, struct value_ref a, struct value_ref b)
{
    return build_binary(builder, ISA_FMUL, a, b);
}

static inline struct value_ref
build_float_test(struct builder *builder, struct value_ref a, enum isa_condition comparison,
                 struct value_ref b)
{
    return build_binary_with(builder, ISA_FSET, comparison, 0, a, b);
}

static inline struct value_ref
build_equals(struct builder *builder, struct value_ref integer, uint32_t bits)
{
    return build_binary_with(builder, ISA_ISET, ISA_IF_E, 0, integer,
                             build_immediate(builder, bits));
}

#endif
