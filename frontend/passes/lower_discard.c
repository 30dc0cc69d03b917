/* Moves discards out of ifs, so that the ifs can be flattened:
 *
 *     if (a) { discard b; x = 1; }    becomes    flag = false;
 *                                                if (a) { flag = flag || b; x = 1; }
 *                                                discard flag;
 *
 * A discard moves only past assignments. Past a jump it would be skipped, and past a loop or a call
 * the fragment would run code that it was never meant to reach. The flag costs instructions, so an
 * if that need not be flattened is touched only when it is a lone `if (a) discard`. */
#include "frontend/passes/tree_passes.h"

struct lowering {
    uint32_t depth; /* of the ifs around the statement */
    uint32_t deepest;
    bool has_changed;
    /* While one arm is rewritten. */
    struct ir_expr *flag;
    const struct ir_statement *first_movable;
};

static bool
block_only_assigns(const struct ir_block *block)
{
    for_each_statement (statement, block)
        if (!ir_only_assigns(statement))
            return false;
    return true;
}

bool
ir_only_assigns(const struct ir_statement *statement)
{
    if (statement->kind == IR_IF)
        return block_only_assigns(&statement->then_block) &&
               block_only_assigns(&statement->else_block);
    return statement->kind == IR_ASSIGN;
}

/* The first discard that only assignments and other discards follow. */
static const struct ir_statement *
find_movable(const struct ir_block *arm)
{
    const struct ir_statement *first = NULL;
    for_each_statement (statement, arm) {
        if (statement->kind == IR_DISCARD)
            first = first ? first : statement;
        else if (first && !ir_only_assigns(statement))
            first = NULL;
    }
    return first;
}

static void
replace_by_flag(void *state, struct ir_builder *builder, struct ir_statement *statement)
{
    struct lowering *lowering = state;
    if (statement == lowering->first_movable)
        lowering->first_movable = NULL;
    if (statement->kind != IR_DISCARD || lowering->first_movable)
        ir_append(builder->block, statement);
    else if (statement->condition)
        ir_assign(builder, lowering->flag,
                  ir_binary(builder, IR_OP_LOGIC_OR, lowering->flag, statement->condition));
    else
        ir_assign(builder, lowering->flag, ir_bool(builder, true));
}

static void
move_discards_out(struct lowering *lowering, struct ir_builder *builder,
                  struct ir_statement *branch)
{
    lowering->flag = NULL;
    for (unsigned i = 0; i < 2; i++) {
        lowering->first_movable = find_movable(ir_inner_block(branch, i));
        if (!lowering->first_movable)
            continue;
        if (!lowering->flag) {
            lowering->flag = ir_use(ir_new_temporary(builder, ir_scalar_type(IR_BOOL)));
            ir_assign(builder, lowering->flag, ir_bool(builder, false));
        }
        ir_rewrite_block(builder, ir_inner_block(branch, i), replace_by_flag, lowering);
    }
    ir_append(builder->block, branch);
    if (lowering->flag) {
        ir_emit(builder, IR_DISCARD, lowering->flag);
        lowering->has_changed = true;
    }
}

static bool
is_lone_discard(const struct ir_statement *branch)
{
    const struct ir_statement *only = branch->then_block.first;
    return only && !only->next && only->kind == IR_DISCARD && !only->condition &&
           !branch->else_block.first;
}

static void
lower_statement(void *state, struct ir_builder *builder, struct ir_statement *statement)
{
    struct lowering *lowering = state;
    bool is_if = statement->kind == IR_IF;
    lowering->depth += is_if;
    ir_rewrite_inner_blocks(builder, statement, lower_statement, state);
    lowering->depth -= is_if;

    if (is_if && is_lone_discard(statement)) {
        ir_emit(builder, IR_DISCARD, statement->condition);
        lowering->has_changed = true;
    } else if (is_if && lowering->depth >= lowering->deepest) {
        move_discards_out(lowering, builder, statement);
    } else {
        ir_append(builder->block, statement);
    }
}

bool
ir_lower_discard(struct ir_builder *builder)
{
    struct lowering lowering = {.deepest = ir_deepest_if(builder)};
    ir_rewrite_shader(builder, lower_statement, &lowering);
    return lowering.has_changed;
}
