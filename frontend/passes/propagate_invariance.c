/* Marks as exact every statement that an invariant output or a precise variable depends on, through
 * data or through control. One walk builds the graph of what depends on what, and a worklist
 * follows it backward, so a chain of any length takes one visit of each link. */
#include "frontend/passes/tree_passes.h"

/* A variable, a function or a statement. */
struct node {
    struct edge *needs;
    struct ir_statement *statement;
    bool is_marked;
};

struct edge {
    struct edge *next;
    struct node *node;
};

struct graph {
    struct arena *arena;
    struct node *variables; /* by id */
    struct node *functions; /* by id: whether and how it returns */
    struct node *reader;    /* the statement whose expressions are being visited */
    VECTOR(struct node *) worklist;
};

/* What decides whether a statement runs. */
struct surroundings {
    struct node *parent;
    struct node *loop;
    struct node *function;
};

static void
depend(struct graph *graph, struct node *node, struct node *needed)
{
    if (!node || !needed)
        return;
    struct edge *edge = ARENA_JUNK_ARRAY(graph->arena, struct edge, 1);
    *edge = (struct edge){node->needs, needed};
    node->needs = edge;
}

static void
mark(struct graph *graph, struct node *node)
{
    if (!node->is_marked)
        VECTOR_PUSH(graph->arena, &graph->worklist, node);
    node->is_marked = true;
}

static void
note_use(void *state, struct ir_expr *expr)
{
    struct graph *graph = state;
    if (expr->op != IR_OP_VARIABLE)
        return;
    depend(graph, graph->reader, &graph->variables[expr->variable->id]);
    if (expr->variable->qualifiers.precise)
        mark(graph, &graph->variables[expr->variable->id]);
}

static void
note_call(struct graph *graph, const struct ir_statement *call, struct node *node)
{
    const struct ir_function *callee = call->callee->definition;
    if (!callee)
        return;
    struct node *function = &graph->functions[callee->id];
    depend(graph, function, node);
    if (call->result)
        depend(graph, &graph->variables[call->result->id], function);
    for (uint32_t i = 0; i < callee->parameters.count; i++) {
        const struct ir_variable *parameter = callee->parameters.items[i];
        depend(graph, &graph->variables[parameter->id], node);
        if (parameter->mode != IR_MODE_PARAMETER_IN)
            depend(graph, &graph->variables[call->arguments[i]->variable->id],
                   &graph->variables[parameter->id]);
    }
}

static void
note_block(struct graph *graph, const struct ir_block *block, struct surroundings around)
{
    for_each_statement (statement, block) {
        struct node *node = graph->reader = ARENA_NEW(graph->arena, struct node);
        node->statement = statement;
        depend(graph, node, around.parent);
        ir_visit_statement(statement, note_use, graph);

        if (statement->kind == IR_ASSIGN)
            depend(graph, &graph->variables[ir_root_variable(statement->target)->id], node);
        else if (statement->kind == IR_BREAK || statement->kind == IR_CONTINUE)
            depend(graph, around.loop, node);
        else if (statement->kind == IR_RETURN)
            depend(graph, around.function, node);
        else if (statement->kind == IR_CALL)
            note_call(graph, statement, node);

        struct surroundings inner = {node, statement->kind == IR_LOOP ? node : around.loop,
                                     around.function};
        for (unsigned i = 0; i < 2 && ir_inner_block(statement, i); i++)
            note_block(graph, ir_inner_block(statement, i), inner);
    }
}

static bool
is_invariant(const struct ir_shader *shader, const struct ir_variable *variable)
{
    if (variable->mode != IR_MODE_OUTPUT)
        return false;
    bool is_marked = shader->all_invariant || variable->qualifiers.invariant;
    const struct ir_type *instance = ir_without_arrays(variable->type);
    for (uint32_t i = 0; instance->base == IR_INTERFACE && i < instance->length; i++)
        is_marked |= instance->fields[i].qualifiers.invariant;
    return is_marked;
}

static bool
has_roots(struct ir_shader *shader)
{
    for_each_item (variable, &shader->variables)
        if (is_invariant(shader, *variable))
            return true;
    return shader->constructs & IR_HAS_PRECISE;
}

bool
ir_propagate_invariance(struct ir_builder *builder)
{
    struct ir_shader *shader = builder->shader;
    if (!has_roots(shader))
        return false;

    struct graph graph = {
        .arena = builder->arena,
        .variables = ARENA_ARRAY(builder->arena, struct node, builder->context->variable_count),
        .functions = ARENA_ARRAY(builder->arena, struct node, builder->context->function_count),
    };
    note_block(&graph, &shader->prologue, (struct surroundings){0});
    for_each_item (function, &shader->functions) {
        struct node *node = &graph.functions[(*function)->id];
        note_block(&graph, &(*function)->body, (struct surroundings){node, NULL, node});
    }
    for_each_item (variable, &shader->variables)
        if (is_invariant(shader, *variable))
            mark(&graph, &graph.variables[(*variable)->id]);

    while (graph.worklist.count) {
        const struct node *node = graph.worklist.items[--graph.worklist.count];
        if (node->statement)
            node->statement->is_exact = true;
        for (const struct edge *edge = node->needs; edge; edge = edge->next)
            mark(&graph, edge->node);
    }
    return true;
}
