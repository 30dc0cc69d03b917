/* Finds the variable that a spelling means.
 *
 * Mesa names the variables of each function, and of each top-level statement, afresh: the first
 * `x` that it meets is "x", and any other "x@N". A local is declared with the spelling that its
 * uses have. Any other spelling is a global called x, and if there are several, use must tell. */
#include "frontend/ir/reader/reader.h"

static inline struct binding *
bind_name(struct reader *reader, const char *name)
{
    struct arena *arena = reader->builder.arena;
    uint32_t id = ir_name_id(name);
    while (reader->context->bindings.count <= id)
        VECTOR_PUSH(arena, &reader->context->bindings, NULL);

    struct binding **binding = &reader->context->bindings.items[id];
    if (!*binding || (*binding)->shader != reader->builder.shader) {
        *binding = ARENA_NEW(arena, struct binding);
        (*binding)->shader = reader->builder.shader;
        (*binding)->name = name;
    }
    return *binding;
}

struct binding *
bind_word(struct reader *reader, struct word spelling)
{
    return bind_name(reader, ir_intern(reader->context, spelling.text, spelling.length));
}

struct binding *
bind_parameter(struct reader *reader, const struct binding *signature, const struct ir_type *type)
{
    const char *type_name = ir_intern_string(reader->context, type->name);
    return bind_name(reader, ir_intern_pair(reader->context, signature, (uintptr_t)type_name));
}

void
bind_local(struct reader *reader, struct binding *binding, struct ir_variable *variable)
{
    /* A global keeps its spelling through all the overloads of a function, but Mesa forgets after
     * each that the spelling is taken. A parameter hides the global anyway; a local need not. */
    if (UNLIKELY(binding->global_item == reader->item_start.next) &&
        variable->mode == IR_MODE_LOCAL && variable->name)
        READ_FAIL(reader,
                  "`%s' is both a local and a global in this function's overloads, and the text "
                  "does not show which each use means",
                  binding->name);
    binding->variable = variable;
    binding->scope = reader->scope;
    binding->is_read = false;
}

struct global *
bind_global(struct reader *reader, struct binding *binding, struct ir_variable *variable)
{
    struct global *global = ARENA_NEW(reader->builder.arena, struct global);
    global->next = binding->globals;
    global->variable = variable;
    binding->globals = global;
    return global;
}

static _Noreturn void
refuse_ambiguous(struct reader *reader, const struct binding *stem)
{
    READ_FAIL(reader, "several globals are called `%s', and the text does not show which this is",
              stem->name);
}

/* ---- In the prologue ---- */

/* Mesa declares these temporaries last first, and fills each before it starts on the next. */
static struct global *
temporary_to_write(struct binding *stem, struct mention mention)
{
    struct global *chosen = stem->last_begun;
    bool is_whole = !mention.write_mask && !mention.index_depth;
    if (!chosen || chosen->is_read || is_whole ||
        (!mention.index_depth && chosen->written_lanes & mention.write_mask)) {
        chosen = chosen ? chosen->next : stem->globals;
        if (!chosen)
            return NULL;
        chosen->next_unread = stem->unread;
        stem->unread = stem->last_begun = chosen;
    }
    chosen->written_lanes |= is_whole ? 0xf : mention.write_mask;
    return chosen;
}

/* The only one that has been written and not yet read, or else the latest. */
static struct global *
temporary_to_read(const struct reader *reader, struct binding *stem)
{
    struct global **unread = &stem->unread;
    if (*unread && (*unread)->last_scope == reader->scope)
        unread = &(*unread)->next_unread; /* this statement's own target */
    struct global *chosen = *unread;
    if (!chosen)
        return stem->last_begun;
    if (chosen->next_unread)
        return NULL;
    *unread = NULL;
    chosen->is_read = true;
    return chosen;
}

static struct global *
choose_in_prologue(struct reader *reader, struct binding *stem, struct mention mention)
{
    if (stem->has_named_global)
        refuse_ambiguous(reader, stem);
    struct global *chosen =
        mention.is_target ? temporary_to_write(stem, mention) : temporary_to_read(reader, stem);
    /* Two spellings in one statement are two variables. */
    if (!chosen || chosen->last_scope == reader->scope)
        refuse_ambiguous(reader, stem);
    chosen->last_scope = reader->scope;
    return chosen;
}

/* ---- In a function ---- */

static unsigned
array_depth(const struct ir_type *type)
{
    unsigned depth = 0;
    for (; type->base == IR_ARRAY; type = type->element)
        depth++;
    return depth;
}

/* Lower is better: the best has a dimension for each index, or as nearly as may be. */
static unsigned
misfit(const struct global *global, struct mention mention)
{
    enum { WHOLE_ARRAY = 1 << 16, IMPOSSIBLE = 1 << 20 };
    unsigned depth = array_depth(global->variable->type);
    if (mention.is_target && global->variable->is_read_only)
        return IMPOSSIBLE;
    return depth <= mention.index_depth ? mention.index_depth - depth : WHOLE_ARRAY + depth;
}

static struct ir_variable *
defer_choice(struct reader *reader, struct binding *binding, struct ir_variable *output,
             struct ir_variable *shadow)
{
    struct ir_variable *placeholder = ir_new_temporary(&reader->builder, output->type);
    VECTOR_PUSH(reader->builder.arena, &reader->undecided,
                (struct undecided){binding, placeholder, output, shadow});
    reader->has_output_shadows = true;
    return placeholder;
}

static struct ir_variable *
choose_in_function(struct reader *reader, struct binding *binding, const struct binding *stem,
                   struct mention mention)
{
    unsigned best = UINT32_MAX;
    for (struct global *global = stem->globals; global; global = global->next)
        best = MIN(best, misfit(global, mention));

    struct global *named = NULL;
    struct global *temporary = NULL;
    for (struct global *global = stem->globals; global; global = global->next) {
        if (misfit(global, mention) != best)
            continue;
        if (!global->is_temporary && named)
            refuse_ambiguous(reader, stem);
        *(global->is_temporary ? &temporary : &named) = global;
    }
    if (!named)
        refuse_ambiguous(reader, stem);
    if (named->loss)
        READ_FAIL(reader, "%s", named->loss);

    /* Unless it shadows an output, a global temporary belongs to the prologue. */
    bool is_shadowed = temporary && named->is_output && !temporary->variable->is_used &&
                       temporary->variable->type == named->variable->type;
    return is_shadowed ? defer_choice(reader, binding, named->variable, temporary->variable)
                       : named->variable;
}

void
ir_begin_scope(struct reader *reader)
{
    reader->scope++;
}

/* The linker sizes only globals. */
static void
size_locals(struct reader *reader)
{
    for_each_item (item, &reader->unsized_locals) {
        struct ir_variable *array = *item;
        if (array->has_dynamic_index)
            READ_FAIL(reader, "`%s' has no size, and an index that is not constant", array->name);
        ir_set_variable_type(array, ir_array_type(reader->context, array->type->element,
                                                  MAX(array->highest_index + 1, 1)));
    }
    reader->unsized_locals.count = 0;
}

void
ir_end_scope(struct reader *reader)
{
    size_locals(reader);
    /* Mesa shadows an output so that nothing reads it, and drops a shadow that nothing reads. */
    for_each_item (use, &reader->undecided)
        ir_merge_variable(use->binding->is_read ? use->shadow : use->output, use->placeholder);
    reader->undecided.count = 0;
}

static struct ir_expr *
resolve_global(struct reader *reader, struct binding *binding, struct word spelling,
               struct mention mention)
{
    struct binding *stem = binding->globals ? binding : bind_word(reader, word_stem(spelling));
    struct global *global = stem->globals;
    if (!global)
        READ_FAIL(reader, "`%.*s' is not declared", WORD_ARGUMENTS(spelling));

    struct ir_variable *variable;
    if (global->next && reader->builder.function) {
        variable = choose_in_function(reader, binding, stem, mention);
    } else {
        global = global->next ? choose_in_prologue(reader, stem, mention) : global;
        if (global->loss)
            READ_FAIL(reader, "%s", global->loss);
        if (global->is_constant)
            return global->variable->initializer;
        variable = global->variable;
    }
    bind_local(reader, binding, variable);
    binding->is_read = !mention.is_target;
    binding->global_item = reader->item_start.next;
    return ir_use(variable);
}

struct ir_expr *
ir_resolve_variable(struct reader *reader, struct word spelling, struct mention mention)
{
    struct binding *binding = bind_word(reader, spelling);
    if (binding->scope != reader->scope)
        return resolve_global(reader, binding, spelling, mention);
    binding->is_read |= !mention.is_target;
    return ir_use(binding->variable);
}
