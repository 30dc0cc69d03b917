#ifndef FRONTEND_IR_EXPAND_H
#define FRONTEND_IR_EXPAND_H

#include "frontend/ir/build.h"

/* For ir_operation: an operator from IR_OP_FIRST_EXPANDED on, in terms of earlier ones. */
struct ir_expr *ir_expand(struct ir_builder *builder, enum ir_op op,
                          struct ir_expr *const *operands);

#endif
