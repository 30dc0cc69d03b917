/* The built-in functions that are not one IR operator. Each is written for the fewest scalar
 * instructions that keep GLSL's precision. */
#ifndef FRONTEND_GLSL_BUILTINS_EXPANSIONS_H
#define FRONTEND_GLSL_BUILTINS_EXPANSIONS_H

#include "frontend/glsl/builtins/builtins.h"

/* arithmetic.c */
builtin_expansion expand_acos, expand_acosh, expand_across_lanes, expand_asin, expand_asinh,
    expand_atanh, expand_clamp, expand_clock, expand_cosh, expand_cross, expand_degrees,
    expand_distance, expand_dot, expand_emit_vertex, expand_end_primitive, expand_faceforward,
    expand_frexp, expand_fwidth, expand_isinf, expand_isnan, expand_length, expand_middle,
    expand_modf, expand_noise1, expand_noise2, expand_noise3, expand_noise4, expand_normalize,
    expand_of_three, expand_radians, expand_reflect, expand_refract, expand_root, expand_select,
    expand_sinh, expand_smoothstep, expand_step, expand_tan, expand_tanh, expand_wide_multiply,
    expand_with_carry;

/* matrices.c */
builtin_expansion expand_outer_product, expand_transpose, expand_determinant, expand_inverse,
    expand_ftransform;

/* So that an expansion reads as its formula. Each needs `call` in scope. Only what is passed to
 * KEEP may be used twice. */
#define KEEP(x) ir_reusable(call->builder, x)
#define NUMBER(value) ir_float(call->builder, value)
#define UNARY(op, x) ir_unary(call->builder, IR_OP_##op, x)
#define BINARY(op, x, y) ir_binary(call->builder, IR_OP_##op, x, y)
#define ADD(x, y) BINARY(ADD, x, y)
#define SUB(x, y) BINARY(SUB, x, y)
#define MUL(x, y) BINARY(MUL, x, y)
#define SELECT(condition, x, y) ir_ternary(call->builder, IR_OP_CSEL, condition, x, y)

#endif
