/* The typing rules of expressions and assignments. The constructors use them to type a result; the
 * reader and the validator, to refuse what the constructors would trust. */
#ifndef FRONTEND_IR_TYPING_H
#define FRONTEND_IR_TYPING_H

#include "frontend/ir/ir.h"

/* A TO_x rule has the value of its base. */
enum ir_rule {
    IR_RULE_TO_FLOAT = IR_FLOAT,
    IR_RULE_TO_INT = IR_INT,
    IR_RULE_TO_UINT = IR_UINT,
    IR_RULE_TO_BOOL = IR_BOOL,
    IR_RULE_SAME,
    IR_RULE_SPECIAL,
};

struct ir_operator {
    const char *name;
    uint8_t operand_count;
    uint8_t rule;  /* enum ir_rule */
    uint8_t bases; /* a bit for each enum ir_base */
};

extern const struct ir_operator ir_operators[IR_OP_COUNT];

const struct ir_type *ir_operation_type(enum ir_op op, struct ir_expr *const *operands);

bool ir_operands_fit(enum ir_op op, struct ir_expr *const *operands);
bool ir_index_fits(const struct ir_type *whole, const struct ir_type *index);
bool ir_parts_fit(const struct ir_type *type, struct ir_expr *const *parts, uint32_t part_count);
bool ir_assignment_fits(const struct ir_type *target, unsigned write_mask,
                        const struct ir_type *value);

/* What is wrong, as a noun such as "coordinate"; or NULL. */
const char *ir_texture_misfit(enum ir_op op, const struct ir_type *type,
                              struct ir_expr *const *operands);

/* Why a variable cannot be so declared in this stage, as the rest of a sentence; or NULL. */
const char *ir_variable_misfit(enum nv50cc_stage stage, const struct ir_variable *variable);

/* What GLSL's `*` means for these types. */
static inline enum ir_op
ir_multiplication(const struct ir_type *a, const struct ir_type *b)
{
    bool is_product = (ir_is_matrix(a) || ir_is_matrix(b)) && a->rows > 1 && b->rows > 1;
    return is_product ? IR_OP_MATRIX_MUL : IR_OP_MUL;
}

static inline unsigned
ir_full_mask(const struct ir_type *type)
{
    return ir_is_scalar_or_vector(type) ? (1u << type->rows) - 1 : 0;
}

static inline unsigned
ir_mask_lane_count(unsigned mask)
{
    return 0x4332322132212110 >> 4 * mask & 15;
}

#endif
