#ifndef FRONTEND_IR_BLOCK_LAYOUT_H
#define FRONTEND_IR_BLOCK_LAYOUT_H

#include "frontend/ir/types.h"

/* Where a value lies in a uniform block, in bytes. The tree has the shape of the value's type. */
struct member_layout {
    uint32_t offset; /* from the start of what holds it */
    uint32_t stride; /* between an array's elements, or a matrix's columns (rows, if row-major) */
    bool row_major;
    const struct member_layout *parts; /* an array's one element, or each field of a record */
};

/* Fills `layout` and gives the block's size in bytes. std430 is as specified, and every other
 * packing is std140. Unwinds if the block is absurdly large, or its explicit offsets are wrong. */
uint32_t lay_out_block(struct compilation *compilation, const struct ir_type *block,
                       struct member_layout *layout);

/* Only the refusals of lay_out_block, reported at the block's declaration. */
void check_block_layout(struct compilation *compilation, struct location where,
                        const struct ir_type *block);

#endif
