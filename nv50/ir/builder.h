/* Appends instructions to a function. Each is folded, simplified and looked up first, so what comes
 * back is a reference to some value, not always to a new instruction. */
#ifndef NV50_IR_BUILDER_H
#define NV50_IR_BUILDER_H

#include "nv50/ir/ssa.h"

struct builder {
    struct function *function;
    const bool *disabled; /* by enum pass_id */
    struct insn *cursor;  /* instructions go before it */
    struct scope *scope;
    uint32_t line;
    bool is_exact;
    bool shares_values;
    uint32_t appended; /* a count, from which the cost of an arm is taken */
    struct insn **buckets;
    uint32_t bucket_mask;
};

/* An instruction that is yet to be made; the fields are struct insn's. A MOV is a select: it gives
 * source 0 where source 1 is not zero, and else source 2. */
struct insn_recipe {
    uint8_t op;
    uint8_t mode;
    uint16_t options;
    uint8_t source_count;
    uint8_t bank;
    union {
        uint64_t payload;
        uint32_t value;
        uint8_t quad_operations;
        struct isa_texture texture;
    };
    struct value_ref sources[4];
};

/* A condition on the flags of a value. */
struct predicate {
    struct insn *def;
    uint8_t condition; /* enum isa_condition */
    bool is_float;
};

#define NO_VALUE ((struct value_ref){0})
#define SIGN_BIT UINT32_C(0x80000000)
enum { FLOAT_ONE = 0x3f800000 };

void builder_start(struct builder *builder, struct function *function, size_t expected_count);

/* Folds, simplifies and numbers. */
struct value_ref build(struct builder *builder, struct insn_recipe *recipe);

/* Only numbers. */
struct value_ref build_as_written(struct builder *builder, struct insn_recipe *recipe);

/* Always a new instruction. The sources' modifiers are applied first. */
struct insn *build_unique(struct builder *builder, unsigned op, const struct value_ref *sources,
                          unsigned source_count);

/* As build_unique, run only where the predicate holds. `otherwise` may be NO_VALUE. */
struct insn *build_conditional(struct builder *builder, unsigned op,
                               const struct value_ref *sources, unsigned source_count,
                               struct predicate predicate, struct value_ref otherwise);

struct insn *build_texture(struct builder *builder, unsigned op, unsigned options,
                           struct isa_texture texture, const struct value_ref *arguments,
                           unsigned count);

/* Opens the scope that follows the marker; closes the innermost one with a new marker. */
struct scope *open_scope(struct builder *builder, struct insn *marker);
struct insn *close_scope(struct builder *builder, unsigned op);

struct value_ref build_immediate(struct builder *builder, uint32_t bits);
struct value_ref build_modified(struct builder *builder, struct value_ref ref, unsigned modifiers);

/* The same value with no modifier, by an instruction if need be. */
struct value_ref build_unmodified(struct builder *builder, struct value_ref ref);

/* True where the integer is not 0. */
struct predicate build_predicate(struct builder *builder, struct value_ref integer);
struct value_ref build_select(struct builder *builder, struct value_ref condition,
                              struct value_ref if_true, struct value_ref if_false);

/* These give NO_VALUE if they can do nothing; simplification may also reorder the recipe. */
struct value_ref fold_constants(struct builder *builder, const struct insn_recipe *recipe);
struct value_ref simplify_float(struct builder *builder, struct insn_recipe *recipe);
struct value_ref simplify_integer(struct builder *builder, struct insn_recipe *recipe);
struct value_ref simplify_choice(struct builder *builder, const struct insn_recipe *recipe);

/* The comparison that holds of (b, a) when the given one holds of (a, b). */
static inline unsigned
swapped_comparison(unsigned comparison)
{
    return (comparison & ISA_IF_EU) | (comparison & ISA_IF_L) << 2 | (comparison & ISA_IF_G) >> 2;
}

static inline bool
is_bits(struct value_ref ref, uint32_t bits)
{
    return is_immediate(ref) && ref.def->value == bits;
}

static inline float
float_of(struct value_ref immediate)
{
    return bits_to_float(immediate.def->value);
}

static inline bool
is_float(struct value_ref ref, float value)
{
    return is_immediate(ref) && float_of(ref) == value;
}

static inline bool
is_boolean(struct value_ref ref)
{
    return ref.def->is_boolean && !(ref.modifiers & ~MOD_NOT);
}

static inline bool
is_nonnegative(struct value_ref ref)
{
    return ref.modifiers == MOD_ABS || (!ref.modifiers && ref.def->is_nonnegative);
}

/* The plain operation, read through no modifier. */
static inline bool
is_result_of(struct value_ref ref, unsigned op)
{
    return !ref.modifiers && is_plain(ref.def, op);
}

static inline unsigned
significant_bits(struct value_ref ref)
{
    return ref.modifiers ? 32 : ref.def->significant_bits;
}

static inline struct value_ref
build_float(struct builder *builder, float value)
{
    return build_immediate(builder, float_to_bits(value));
}

static inline struct value_ref
build_negated(struct builder *builder, struct value_ref ref)
{
    return build_modified(builder, ref, MOD_NEG);
}

static inline struct value_ref
build_unary_with(struct builder *builder, unsigned op, unsigned mode, unsigned options,
                 struct value_ref a)
{
    return build(builder, &(struct insn_recipe){op, mode, options, 1, .sources = {a}});
}

static inline struct value_ref
build_binary_with(struct builder *builder, unsigned op, unsigned mode, unsigned options,
                  struct value_ref a, struct value_ref b)
{
    return build(builder, &(struct insn_recipe){op, mode, options, 2, .sources = {a, b}});
}

static inline struct value_ref
build_unary(struct builder *builder, unsigned op, struct value_ref a)
{
    return build_unary_with(builder, op, 0, 0, a);
}

static inline struct value_ref
build_binary(struct builder *builder, unsigned op, struct value_ref a, struct value_ref b)
{
    return build_binary_with(builder, op, 0, 0, a, b);
}

/* With an integer constant as the second source. */
static inline struct value_ref
build_binary_by(struct builder *builder, unsigned op, struct value_ref a, uint32_t bits)
{
    return build_binary(builder, op, a, build_immediate(builder, bits));
}

static inline struct value_ref
build_saturated(struct builder *builder, struct value_ref ref)
{
    return build_unary_with(builder, ISA_FMOV, 0, ISA_SATURATE, ref);
}

static inline struct value_ref
build_uniform(struct builder *builder, unsigned bank, uint32_t offset)
{
    return build_as_written(builder,
                            &(struct insn_recipe){.op = OP_UNIFORM, .bank = bank, .value = offset});
}

#endif
