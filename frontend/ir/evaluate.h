/* The one constant evaluator. Values are 32-bit components, with IR_TRUE for true. It never traps:
 * an integer divided by zero gives all ones, and a conversion out of range saturates. */
#ifndef FRONTEND_IR_EVALUATE_H
#define FRONTEND_IR_EVALUATE_H

#include "frontend/ir/ir.h"

struct ir_value {
    const struct ir_type *type;
    const uint32_t *components;
};

/* One lane of an operator for which ir_op_is_lanewise holds. `base` is the first operand's, and
 * operands that the operator lacks are ignored. */
uint32_t ir_evaluate_lane(enum ir_op op, enum ir_base base, uint32_t a, uint32_t b, uint32_t c);

/* Any operator that a tree may hold but IR_OP_CLOCK. `result` takes type->component_count
 * components (16 at most), and must not overlap an operand. */
void ir_evaluate(enum ir_op op, const struct ir_type *type, const struct ir_value *operands,
                 uint32_t *result);

#endif
