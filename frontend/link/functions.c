/* Binds each call to a definition, perhaps in another shader, and refuses recursion. */
#include "frontend/link/linker.h"

enum visit_state { UNSEEN, ON_PATH, DONE };

struct overload {
    struct ir_function *function;
    struct overload *next;
};

struct path_step {
    struct ir_function *function;
    uint32_t next_callee;
};

struct call_graph {
    struct linker *linker;
    struct ir_shader *with_main;
    struct name_map signatures; /* definitions; empty when the stage has one shader */
    struct name_map overloads;
    uint8_t *states;  /* by function id */
    bool *is_missing; /* likewise; NULL while every callee has a definition */
    VECTOR(struct path_step) path;
    VECTOR(struct ir_function *) reached;
};

static const char *
signature(struct linker *linker, const struct ir_function *function)
{
    struct text text = {.arena = linker->arena};
    text_append_string(&text, function->name);
    text_append_string(&text, "(");
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        text_append_string(&text, i ? ", " : "");
        text_append_string(&text, function->parameters.items[i]->type->name);
    }
    text_append_string(&text, ")");
    return ir_intern_string(linker->context, text_string(&text));
}

static void
index_definitions(struct call_graph *graph, const struct ir_shader *shader)
{
    struct linker *linker = graph->linker;
    for_each_item (item, &shader->functions) {
        struct ir_function *function = *item;
        if (function->definition != function)
            continue;
        const char *key = signature(linker, function);
        if (name_map_claim(linker->context, &graph->signatures, key, function))
            link_error(linker, "function %s is defined in more than one %s shader", key,
                       link_stage_name(shader->stage));

        struct overload *overload = ARENA_NEW(linker->arena, struct overload);
        *overload = (struct overload){function, name_map_get(&graph->overloads, function->name)};
        name_map_put(linker->context, &graph->overloads, function->name, overload);
    }
}

/* With `converting`, an integer argument may also go to a float parameter. */
static bool
can_stand_for(const struct ir_function *definition, const struct ir_function *prototype,
              bool converting)
{
    if (definition->parameters.count != prototype->parameters.count ||
        !ir_types_match(definition->return_type, prototype->return_type))
        return false;
    for (uint32_t i = 0; i < prototype->parameters.count; i++) {
        const struct ir_variable *from = prototype->parameters.items[i];
        const struct ir_variable *to = definition->parameters.items[i];
        bool converts = converting && from->mode == IR_MODE_PARAMETER_IN &&
                        ir_is_integer(from->type) &&
                        to->type == ir_vector_type(IR_FLOAT, from->type->rows);
        if (from->mode != to->mode || !(converts || ir_types_match(from->type, to->type)))
            return false;
    }
    return true;
}

/* Gives the prototype a body that converts its arguments and calls the definition. */
static void
define_as_adapter(struct call_graph *graph, struct ir_function *prototype,
                  struct ir_function *definition)
{
    struct ir_builder builder = ir_builder_start(graph->linker->context, graph->with_main);
    ir_begin_body(&builder, prototype);
    uint32_t count = prototype->parameters.count;
    struct ir_expr **arguments = ARENA_ARRAY(builder.arena, struct ir_expr *, count);
    for (uint32_t i = 0; i < count; i++) {
        const struct ir_type *wanted = definition->parameters.items[i]->type;
        arguments[i] = ir_use(prototype->parameters.items[i]);
        if (ir_is_integer(arguments[i]->type) && wanted->base == IR_FLOAT)
            arguments[i] = ir_convert(&builder, arguments[i], IR_FLOAT);
    }
    ir_emit(&builder, IR_RETURN, ir_call(&builder, definition, arguments, NULL));
    ir_end_body(&builder);
}

/* The one overload that implicit conversions reach, as Mesa's linker allows; or NULL. */
static struct ir_function *
find_by_conversion(const struct call_graph *graph, const struct ir_function *prototype)
{
    if (graph->linker->is_es || graph->linker->version < 120)
        return NULL;
    struct ir_function *found = NULL;
    for (const struct overload *overload = name_map_get(&graph->overloads, prototype->name);
         overload; overload = overload->next) {
        if (!can_stand_for(overload->function, prototype, true))
            continue;
        if (found)
            return NULL;
        found = overload->function;
    }
    return found;
}

static void
resolve(struct call_graph *graph, struct ir_function *prototype)
{
    struct linker *linker = graph->linker;
    const char *key = signature(linker, prototype);
    struct ir_function *definition = name_map_get(&graph->signatures, key);
    if (definition) {
        if (!can_stand_for(definition, prototype, false))
            link_fatal(linker, "the prototype and the definition of function %s differ", key);
        prototype->definition = definition;
        return;
    }
    definition = prototype->may_be_empty ? NULL : find_by_conversion(graph, prototype);
    if (definition) {
        define_as_adapter(graph, prototype, definition);
        return;
    }
    prototype->definition = prototype; /* empty, which does no harm if no call of it can run */
    if (!prototype->may_be_empty) {
        if (!graph->is_missing)
            graph->is_missing = ARENA_ARRAY(linker->arena, bool, linker->context->function_count);
        graph->is_missing[prototype->id] = true;
    }
}

static void
enter(struct call_graph *graph, struct ir_function *function)
{
    if (!function->subroutine_type) {
        if (!function->definition)
            resolve(graph, function);
        function = function->definition;
    }
    if (graph->states[function->id] == ON_PATH)
        link_fatal(graph->linker, "function '%s' calls itself, and GLSL has no recursion",
                   function->name);
    if (graph->states[function->id] == UNSEEN) {
        graph->states[function->id] = ON_PATH;
        VECTOR_PUSH(graph->linker->arena, &graph->path, (struct path_step){function, 0});
    }
}

/* Keeps its own stack, since a chain of calls may be as long as the source. */
static void
visit(struct call_graph *graph, struct ir_function *root)
{
    enter(graph, root);
    while (graph->path.count) {
        struct path_step *step = &graph->path.items[graph->path.count - 1];
        struct ir_function *function = step->function;
        if (step->next_callee < function->callees.count) {
            enter(graph, function->callees.items[step->next_callee++]);
            continue;
        }
        graph->states[function->id] = DONE;
        graph->path.count--;
        VECTOR_PUSH(graph->linker->arena, &graph->reached, function);
    }
}

static void
refuse_if_missing(struct call_graph *graph, struct ir_function *callee)
{
    if (graph->is_missing[callee->id])
        link_fatal(graph->linker, "function %s is called, but no %s shader defines it",
                   signature(graph->linker, callee), link_stage_name(graph->with_main->stage));
}

/* Leaves out the arms that a constant condition rules out. */
static void
for_each_callee(struct call_graph *graph, const struct ir_block *block,
                void (*action)(struct call_graph *, struct ir_function *))
{
    for_each_statement (statement, block) {
        if (statement->kind == IR_CALL) {
            action(graph, statement->callee);
        } else if (statement->kind == IR_IF) {
            const struct ir_expr *condition = statement->condition;
            if (!ir_is_constant(condition) || condition->components[0])
                for_each_callee(graph, &statement->then_block, action);
            if (!ir_is_constant(condition) || !condition->components[0])
                for_each_callee(graph, &statement->else_block, action);
        } else if (statement->kind == IR_LOOP) {
            for_each_callee(graph, &statement->body, action);
            for_each_callee(graph, &statement->step, action);
        }
    }
}

static void
refuse_calls_of_missing(struct call_graph *graph, struct ir_shader **shaders, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        for_each_callee(graph, &shaders[i]->prologue, refuse_if_missing);
    for_each_item (function, &graph->reached)
        for_each_callee(graph, &(*function)->body, refuse_if_missing);
}

/* A call through a subroutine type may reach each function of that type. */
static void
connect_subroutines(struct linker *linker, struct ir_shader **shaders, uint32_t count)
{
    struct name_map types = {0}; /* the first prototype of each, which the others lead to */
    for (uint32_t i = 0; i < count; i++) {
        for_each_item (item, &shaders[i]->functions) {
            struct ir_function *function = *item;
            if (function->subroutine_type) {
                struct ir_function *first =
                    name_map_claim(linker->context, &types, function->name, function);
                if (first)
                    VECTOR_PUSH(linker->arena, &function->callees, first);
            }
            if (function->definition != function)
                continue;
            for_each_item (type, &function->implements) {
                struct ir_function *prototype =
                    name_map_get(&types, ir_intern_string(linker->context, (*type)->name));
                if (prototype)
                    VECTOR_PUSH(linker->arena, &prototype->callees, function);
            }
        }
    }
}

/* As in Mesa, a function that nothing calls may have loose ends, unless it is in main's shader. */
static bool
is_root(const struct ir_function *function, bool beside_main)
{
    return function->subroutine_type ||
           (function->definition == function && (beside_main || function->implements.count));
}

/* Leaves in main's shader the functions that were reached, in the order of the sources. */
static void
gather_functions(struct call_graph *graph, struct ir_shader **shaders, uint32_t count)
{
    graph->reached.count = 0;
    for (uint32_t i = 0; i < count; i++)
        for_each_item (function, &shaders[i]->functions)
            if (graph->states[(*function)->id] == DONE)
                graph->reached.items[graph->reached.count++] = *function;
    graph->with_main->functions.items = graph->reached.items;
    graph->with_main->functions.count = graph->with_main->functions.capacity = graph->reached.count;
}

struct ir_shader *
link_functions(struct linker *linker, struct ir_shader **shaders, uint32_t count)
{
    struct call_graph graph = {linker};
    uint32_t constructs = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (shaders[i]->main)
            graph.with_main = shaders[i];
        constructs |= shaders[i]->constructs;
        if (count > 1)
            index_definitions(&graph, shaders[i]);
    }
    if (!graph.with_main)
        link_fatal(linker, "no %s shader defines main()", link_stage_name(shaders[0]->stage));
    stop_on_errors(linker->compilation);
    if (count == 1 && !(constructs & (IR_HAS_CALL | IR_HAS_SUBROUTINE_CALL)))
        return graph.with_main;

    if (constructs & IR_HAS_SUBROUTINE_CALL)
        connect_subroutines(linker, shaders, count);
    graph.states = ARENA_ARRAY(linker->arena, uint8_t, linker->context->function_count);
    for (uint32_t i = 0; i < count; i++) {
        for_each_callee(&graph, &shaders[i]->prologue, visit);
        for_each_item (function, &shaders[i]->functions)
            if (is_root(*function, shaders[i] == graph.with_main))
                visit(&graph, *function);
    }
    if (graph.is_missing)
        refuse_calls_of_missing(&graph, shaders, count);
    if (count > 1)
        gather_functions(&graph, shaders, count);
    return graph.with_main;
}
