/* Statements that are put in after the fact, to keep the order of evaluation. */
#include "frontend/glsl/parse/parser.h"

void
parser_insert(struct parser *parser, struct ir_statement *last, struct ir_block *statements)
{
    struct ir_block *block = parser->builder.block;
    if (!statements->first)
        return;
    struct ir_statement **link = last ? &last->next : &block->first;
    statements->last->next = *link;
    *link = statements->first;
    if (block->last == last)
        block->last = statements->last;
}

struct ir_expr *
parser_save(struct parser *parser, struct checkpoint checkpoint, struct ir_expr *expr,
            bool as_place)
{
    if (expr->type->base >= IR_INTERFACE || is_unsized(expr->type))
        return expr;
    const struct ir_variable *root = ir_root_variable(expr);
    struct ir_block *block = parser->builder.block;
    struct ir_block saving = {0};
    parser->builder.block = &saving;
    expr = as_place || (root && root->is_read_only) ? ir_pin_indices(&parser->builder, expr)
                                                    : ir_snapshot(&parser->builder, expr);
    parser->builder.block = block;
    parser_insert(parser, checkpoint.last, &saving);
    return expr;
}
