#ifndef FRONTEND_LINK_BLOCK_LAYOUT_H
#define FRONTEND_LINK_BLOCK_LAYOUT_H

#include "frontend/ir/types.h"

struct member_layout;

/* Fills `layout` and gives the block's size in bytes. std430 is as specified, and every other
 * packing is std140. Unwinds if the block is absurdly large, or its explicit offsets are wrong. */
uint32_t lay_out_block(struct compilation *compilation, const struct ir_type *block,
                       struct member_layout *layout);

/* Only the refusals of lay_out_block, reported at the block's declaration. */
void check_block_layout(struct compilation *compilation, struct location where,
                        const struct ir_type *block);

#endif
