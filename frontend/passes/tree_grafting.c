/* Counts the reads and writes of locals, and uses the counts twice: to drop what nothing reads, and
 * to move an expression that is written once and read once to its use.
 *
 * A move is right if nothing that the expression reads is written on the way. Each variable keeps
 * the time of its last write, so that is checked at the use, with no search forward. */
#include "frontend/ir/typing.h"
#include "frontend/passes/tree_passes.h"

struct usage {
    uint32_t mentions; /* reads and writes together */
    uint32_t assignments;
    uint32_t last_write;
    struct ir_statement *definition; /* that waits to be moved */
    const struct ir_block *block;    /* that holds it */
};

struct grafting {
    struct usage *usages; /* by variable id */
    uint32_t variable_count;
    uint32_t now;
    uint32_t last_barrier; /* nothing moves past a call, a discard or an emit */
    const struct ir_statement *user;
    bool has_changed;
};

/* ---- Counting ---- */

static void
count_mention(void *state, struct ir_expr *expr)
{
    struct grafting *grafting = state;
    if (expr->op == IR_OP_VARIABLE)
        grafting->usages[expr->variable->id].mentions++;
}

static void
count_assignment(void *state, struct ir_builder *builder, struct ir_statement *statement)
{
    struct grafting *grafting = state;
    ir_rewrite_inner_blocks(builder, statement, count_assignment, state);
    if (statement->kind == IR_ASSIGN)
        grafting->usages[ir_root_variable(statement->target)->id].assignments++;
    ir_append(builder->block, statement);
}

static struct grafting
count_usage(struct ir_builder *builder)
{
    struct grafting grafting = {.variable_count = builder->context->variable_count};
    grafting.usages = ARENA_ARRAY(builder->arena, struct usage, grafting.variable_count);
    ir_visit_shader(builder->shader, count_mention, &grafting);
    ir_rewrite_shader(builder, count_assignment, &grafting);
    return grafting;
}

/* NULL for any other variable: a parameter, for one, is read by the caller. */
static struct usage *
usage_of_local(const struct grafting *grafting, const struct ir_variable *variable)
{
    bool is_counted = variable->mode == IR_MODE_LOCAL && variable->id < grafting->variable_count;
    return is_counted ? &grafting->usages[variable->id] : NULL;
}

static void
drop_if_unread(void *state, struct ir_builder *builder, struct ir_statement *statement)
{
    struct grafting *grafting = state;
    ir_rewrite_inner_blocks(builder, statement, drop_if_unread, state);
    const struct usage *usage = statement->kind == IR_ASSIGN
                                    ? usage_of_local(grafting, ir_root_variable(statement->target))
                                    : NULL;
    if (usage && usage->mentions == usage->assignments)
        grafting->has_changed = true;
    else
        ir_append(builder->block, statement);
}

bool
ir_remove_unread_locals(struct ir_builder *builder)
{
    struct grafting grafting = count_usage(builder);
    ir_rewrite_shader(builder, drop_if_unread, &grafting);
    return grafting.has_changed;
}

/* ---- Grafting ---- */

static bool
is_unchanged_since(const struct grafting *grafting, const struct ir_expr *expr, uint32_t time)
{
    if (expr->op == IR_OP_VARIABLE)
        return expr->variable->id < grafting->variable_count &&
               grafting->usages[expr->variable->id].last_write < time;
    for (uint32_t i = 0; i < expr->operand_count; i++)
        if (expr->operands[i] && !is_unchanged_since(grafting, expr->operands[i], time))
            return false;
    return expr->op != IR_OP_CLOCK;
}

/* A graft takes away the local's one read, which leaves its assignment to drop_if_unread. */
static struct ir_expr *
graft_onto_use(void *state, struct ir_builder *builder, struct ir_expr *expr)
{
    struct grafting *grafting = state;
    struct usage *usage =
        expr->op == IR_OP_VARIABLE ? usage_of_local(grafting, expr->variable) : NULL;
    if (!usage || !usage->definition || usage->block != builder->block ||
        usage->last_write < grafting->last_barrier ||
        usage->definition->is_exact != grafting->user->is_exact ||
        !is_unchanged_since(grafting, usage->definition->value, usage->last_write))
        return expr;
    usage->mentions--;
    return usage->definition->value;
}

static void
note_assignment(struct grafting *grafting, struct ir_statement *assignment,
                const struct ir_block *block)
{
    const struct ir_variable *variable = ir_root_variable(assignment->target);
    struct usage *usage = &grafting->usages[variable->id];
    usage->last_write = grafting->now;
    if (usage->assignments == 1 && usage->mentions == 2 && assignment->write_mask &&
        assignment->write_mask == ir_full_mask(variable->type) &&
        assignment->value->depth < IR_DEEPEST / 2) {
        usage->definition = assignment;
        usage->block = block;
    }
}

static void
graft_statement(void *state, struct ir_builder *builder, struct ir_statement *statement)
{
    struct grafting *grafting = state;
    grafting->now++;
    grafting->user = statement;
    ir_rewrite_statement(builder, statement, graft_onto_use, state);
    if (statement->kind == IR_ASSIGN)
        note_assignment(grafting, statement, builder->block);
    else if (statement->kind != IR_IF)
        grafting->last_barrier = grafting->now;
    ir_rewrite_inner_blocks(builder, statement, graft_statement, state);
    ir_append(builder->block, statement);
}

bool
ir_graft_trees(struct ir_builder *builder)
{
    struct grafting grafting = count_usage(builder);
    ir_rewrite_shader(builder, graft_statement, &grafting);
    ir_rewrite_shader(builder, drop_if_unread, &grafting);
    return grafting.has_changed;
}
