/* Constructors of the tree IR. They work out each result's type, and fold whatever is constant, so
 * a GLSL constant expression comes out as one IR_OP_CONSTANT. They trust their operands' types: a
 * parser checks those first. Any of them may add assignments of temporaries to the current block.
 */
#ifndef FRONTEND_IR_BUILD_H
#define FRONTEND_IR_BUILD_H

#include "frontend/ir/ir.h"

struct ir_builder {
    struct ir_context *context;
    struct arena *arena;
    struct ir_shader *shader;
    struct ir_function *function; /* NULL in the prologue */
    struct ir_block *block;       /* where statements go; set it freely */
    struct location where;        /* given to new statements, variables and functions */
};

/* ---- Shaders, functions and variables ---- */

struct ir_shader *ir_new_shader(struct ir_context *context, enum nv50cc_stage stage);

/* Starts at the end of the shader's prologue. */
struct ir_builder ir_builder_start(struct ir_context *context, struct ir_shader *shader);

/* A prototype, added to the shader. `name` is interned. Push its parameters yourself. */
struct ir_function *ir_new_function(struct ir_builder *builder, const char *name,
                                    const struct ir_type *return_type);

/* Marks the function as defined (and as the shader's main, if so named) and builds in its body. */
void ir_begin_body(struct ir_builder *builder, struct ir_function *function);
void ir_end_body(struct ir_builder *builder); /* back to the prologue */

/* Added to the shader unless a local or parameter. `name` is interned, or NULL. */
struct ir_variable *ir_new_variable(struct ir_builder *builder, const char *name,
                                    const struct ir_type *type, enum ir_mode mode);
struct ir_variable *ir_new_temporary(struct ir_builder *builder, const struct ir_type *type);

/* Gives a global that the compiler made a name that no other has: its own, '@' and its id. */
void ir_name_privately(struct ir_context *context, struct ir_variable *variable);

/* Sizes an array. If an inner dimension or a block's member changed, follow with
 * ir_refresh_types. */
void ir_set_variable_type(struct ir_variable *variable, const struct ir_type *type);
void ir_refresh_types(struct ir_shader *shader);

/* Makes every use of `duplicate` a use of `kept`, at once, and merges what is known of the uses. */
void ir_merge_variable(struct ir_variable *kept, struct ir_variable *duplicate);

/* ---- Expressions ---- */

/* Keeps `components`, which must last. */
struct ir_expr *ir_constant(struct ir_builder *builder, const struct ir_type *type,
                            const uint32_t *components);
/* A constant whose components the caller fills in at once. */
struct ir_expr *ir_blank_constant(struct ir_builder *builder, const struct ir_type *type,
                                  uint32_t **components);
/* Every component has these bits. With 0, any type but an unsized array will do. */
struct ir_expr *ir_uniform_constant(struct ir_builder *builder, const struct ir_type *type,
                                    uint32_t bits);
struct ir_expr *ir_float(struct ir_builder *builder, float value);
struct ir_expr *ir_int(struct ir_builder *builder, int32_t value);
struct ir_expr *ir_uint(struct ir_builder *builder, uint32_t value);
struct ir_expr *ir_bool(struct ir_builder *builder, bool value);

/* Never folds: for a `const`, use its constant instead. */
static inline struct ir_expr *
ir_use(struct ir_variable *variable)
{
    variable->is_used = true;
    return variable->reference;
}

/* A constant index is clamped into range; into a vector, it gives a swizzle. */
struct ir_expr *ir_index(struct ir_builder *builder, struct ir_expr *whole, struct ir_expr *index);
struct ir_expr *ir_element(struct ir_builder *builder, struct ir_expr *whole, uint32_t index);
struct ir_expr *ir_field(struct ir_builder *builder, struct ir_expr *record, unsigned field);

/* Swizzles compose, and one that changes nothing gives its operand. */
struct ir_expr *ir_swizzle(struct ir_builder *builder, struct ir_expr *vector, unsigned swizzle,
                           unsigned lane_count);
/* `count` neighbouring lanes from `first`. */
struct ir_expr *ir_lanes(struct ir_builder *builder, struct ir_expr *vector, unsigned first,
                         unsigned count);
/* The lanes in a write mask, packed. */
struct ir_expr *ir_masked_lanes(struct ir_builder *builder, struct ir_expr *vector, unsigned mask);
/* A scalar in each of `lane_count` lanes; a vector is returned as it is. */
struct ir_expr *ir_splat(struct ir_builder *builder, struct ir_expr *value, unsigned lane_count);

/* A vector or matrix from scalars and vectors of its base, which must add up exactly; an array
 * from its elements; a struct from its fields. Copies `parts`. */
struct ir_expr *ir_construct(struct ir_builder *builder, const struct ir_type *type,
                             struct ir_expr *const *parts, uint32_t part_count);

/* Any row of operators.def. */
struct ir_expr *ir_operation(struct ir_builder *builder, enum ir_op op,
                             struct ir_expr *const *operands);
struct ir_expr *ir_unary(struct ir_builder *builder, enum ir_op op, struct ir_expr *a);
struct ir_expr *ir_binary(struct ir_builder *builder, enum ir_op op, struct ir_expr *a,
                          struct ir_expr *b);
struct ir_expr *ir_ternary(struct ir_builder *builder, enum ir_op op, struct ir_expr *a,
                           struct ir_expr *b, struct ir_expr *c);

/* Parts of a matrix, array or record: its columns, elements or fields. */
uint32_t ir_part_count(const struct ir_type *type);
struct ir_expr *ir_part(struct ir_builder *builder, struct ir_expr *whole, uint32_t index);

/* GLSL's `*`: IR_OP_MATRIX_MUL or IR_OP_MUL, by the operands' shapes. */
struct ir_expr *ir_multiply(struct ir_builder *builder, struct ir_expr *a, struct ir_expr *b);

/* GLSL's `==` (or `!=`, without `equal`) on any type that has no sampler. */
struct ir_expr *ir_compare_whole(struct ir_builder *builder, bool equal, struct ir_expr *a,
                                 struct ir_expr *b);

/* A scalar or vector as another base, as GLSL's constructors convert. */
struct ir_expr *ir_convert(struct ir_builder *builder, struct ir_expr *value, enum ir_base base);

struct ir_expr *ir_texture(struct ir_builder *builder, enum ir_op op, const struct ir_type *type,
                           struct ir_expr *const operands[IR_TEXTURE_OPERAND_COUNT]);

/* The operation of `expr`, which is no constant or variable, on other operands. */
struct ir_expr *ir_rebuild(struct ir_builder *builder, const struct ir_expr *expr,
                           struct ir_expr *const *operands);

/* The value as it is now, whatever is assigned later: a constant, or else a new temporary. */
struct ir_expr *ir_snapshot(struct ir_builder *builder, struct ir_expr *value);

/* The value in a form that is cheap to use several times: itself if it is a constant, a sampler or
 * a fixed part of a variable, else a new temporary. */
struct ir_expr *ir_reusable(struct ir_builder *builder, struct ir_expr *value);

/* The same place, with a snapshot of each index: for `a[i++] += x` and the like. */
struct ir_expr *ir_pin_indices(struct ir_builder *builder, struct ir_expr *place);

/* ---- Statements ---- */

/* `target` is any l-value, swizzles and indexed vectors too, and has the type of `value`. */
void ir_assign(struct ir_builder *builder, struct ir_expr *target, struct ir_expr *value);
/* As struct ir_statement describes an assignment. */
struct ir_statement *ir_assign_masked(struct ir_builder *builder, struct ir_expr *target,
                                      unsigned write_mask, struct ir_expr *value);

/* Their blocks start empty: point builder->block at each in turn, and then put it back. */
struct ir_statement *ir_if(struct ir_builder *builder, struct ir_expr *condition);
struct ir_statement *ir_loop(struct ir_builder *builder);

/* A break, continue, return, discard, emit, end of primitive or barrier. `value` may be NULL. */
struct ir_statement *ir_emit(struct ir_builder *builder, enum ir_statement_kind kind,
                             struct ir_expr *value);

/* Gives the result, or NULL from a void function. An out or inout argument is any l-value of the
 * parameter's type. `selector` is NULL but for a subroutine. Copies `arguments`. */
struct ir_expr *ir_call(struct ir_builder *builder, struct ir_function *callee,
                        struct ir_expr *const *arguments, struct ir_expr *selector);

/* The same with the result in a local of the caller's choosing, or with NULL, a new one. */
struct ir_expr *ir_call_into(struct ir_builder *builder, struct ir_function *callee,
                             struct ir_expr *const *arguments, struct ir_expr *selector,
                             struct ir_variable *result);

void ir_append(struct ir_block *block, struct ir_statement *statement);
/* Moves all of `from` to the end of `block`. */
void ir_splice(struct ir_block *block, struct ir_block *from);

#endif
