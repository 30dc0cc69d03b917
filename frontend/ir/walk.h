/* Walks over the tree. */
#ifndef FRONTEND_IR_WALK_H
#define FRONTEND_IR_WALK_H

#include "frontend/ir/build.h"

typedef void ir_visitor(void *state, struct ir_expr *expr);

/* Each visits every node, operands first. A statement's nodes include its target and a call's
 * result, but not those of its inner blocks. */
void ir_visit_expr(struct ir_expr *expr, ir_visitor *visit, void *state);
void ir_visit_statement(struct ir_statement *statement, ir_visitor *visit, void *state);
void ir_visit_block(const struct ir_block *block, ir_visitor *visit, void *state);
void ir_visit_shader(const struct ir_shader *shader, ir_visitor *visit, void *state);

/* Whether two expressions compute the same thing in the same way. */
bool ir_exprs_equal(const struct ir_expr *a, const struct ir_expr *b);

/* Gives a node of the same type to take the place of `expr`, or `expr` itself. */
typedef struct ir_expr *ir_rule(void *state, struct ir_builder *builder, struct ir_expr *expr);

/* Applies the rule to every node, operands first, building anew what changes. */
struct ir_expr *ir_rewrite_expr(struct ir_builder *builder, struct ir_expr *expr, ir_rule *rule,
                                void *state);

/* The same for what a statement reads: not the variables that it writes, nor its inner blocks. */
void ir_rewrite_statement(struct ir_builder *builder, struct ir_statement *statement, ir_rule *rule,
                          void *state);

/* Is handed a statement that is in no block, and adds it, or what replaces it, to builder->block.
 */
typedef void ir_statement_rule(void *state, struct ir_builder *builder,
                               struct ir_statement *statement);

/* Empties the block, and refills it by applying the rule to each statement that it held. The rule
 * sees to inner blocks, usually by calling ir_rewrite_inner_blocks. */
void ir_rewrite_block(struct ir_builder *builder, struct ir_block *block, ir_statement_rule *rule,
                      void *state);
void ir_rewrite_inner_blocks(struct ir_builder *builder, struct ir_statement *statement,
                             ir_statement_rule *rule, void *state);

/* Rewrites the prologue and every function's body. */
void ir_rewrite_shader(struct ir_builder *builder, ir_statement_rule *rule, void *state);

#endif
