/* Makes one shader of all those of a stage. */
#include "frontend/link/linker.h"

struct merge {
    struct linker *linker;
    struct ir_shader *merged;
    struct name_map globals;
    struct name_map blocks[IR_MODE_SYSTEM_VALUE + 1]; /* a variable of each, by mode */
    struct ir_variable *builtins[IR_BUILTIN_COUNT];
};

/* The earlier declaration that `variable` repeats, or NULL. */
static struct ir_variable *
find_earlier(struct merge *merge, struct ir_variable *variable)
{
    struct linker *linker = merge->linker;
    struct ir_variable *earlier = NULL;
    if (variable->block) {
        const char *name = ir_intern_string(linker->context, variable->block->name);
        earlier = name_map_claim(linker->context, &merge->blocks[variable->mode], name, variable);
        if (earlier && earlier->block != variable->block && !variable->block_field)
            reconcile_blocks(linker, earlier, variable);
        if (is_block_instance(variable))
            return earlier;
    }

    if (variable->builtin) {
        earlier = merge->builtins[variable->builtin];
        if (!earlier)
            merge->builtins[variable->builtin] = variable;
    } else if (variable->name) {
        earlier = name_map_claim(linker->context, &merge->globals, variable->name, variable);
    }
    if (earlier)
        reconcile_variables(linker, earlier, variable);
    return earlier;
}

static void
merge_variables(struct merge *merge, const struct ir_shader *shader)
{
    for_each_item (variable, &shader->variables) {
        struct ir_variable *earlier = find_earlier(merge, *variable);
        if (earlier)
            ir_merge_variable(earlier, *variable);
        else
            VECTOR_PUSH(merge->linker->arena, &merge->merged->variables, *variable);
    }
}

/* ---- Initialisers ---- */

enum initialiser_kind { CONSTANT, COMPUTED, INITIALISER_KINDS };

static struct ir_variable *
initialised_global(const struct ir_statement *statement)
{
    if (statement->kind != IR_ASSIGN || statement->target->op != IR_OP_VARIABLE)
        return NULL;
    struct ir_variable *variable = statement->target->variable;
    return variable->name && variable->mode != IR_MODE_LOCAL ? variable : NULL;
}

/* One shader's computed initialiser may read what another's constant one sets, so the constant
 * ones run first. */
static void
merge_prologues(struct merge *merge, struct ir_shader **shaders, uint32_t count)
{
    struct ir_block kinds[INITIALISER_KINDS] = {0};
    struct name_map initialisers = {0}; /* the shader that has a computed one */
    struct name_map constants = {0};
    struct linker *linker = merge->linker;

    for (uint32_t i = 0; i < count; i++)
        for_each_item (variable, &shaders[i]->variables)
            if ((*variable)->initializer && (*variable)->name)
                name_map_put(linker->context, &constants, (*variable)->name, shaders[i]);

    for (uint32_t i = 0; i < count; i++) {
        for (struct ir_statement *next = shaders[i]->prologue.first; next;) {
            struct ir_statement *statement = next;
            next = statement->next;
            statement->next = NULL;

            enum initialiser_kind kind = COMPUTED;
            struct ir_variable *global = initialised_global(statement);
            if (global && ir_is_constant(statement->value)) {
                kind = CONSTANT;
            } else if (global) {
                void *other =
                    name_map_claim(linker->context, &initialisers, global->name, shaders[i]);
                other = other ? other : name_map_get(&constants, global->name);
                if (other && other != shaders[i])
                    link_error(linker, "'%s' has several initialisers, so all must be constant",
                               global->name);
            }
            ir_append(&kinds[kind], statement);
        }
    }
    merge->merged->prologue = (struct ir_block){0};
    for (unsigned kind = 0; kind < INITIALISER_KINDS; kind++)
        ir_splice(&merge->merged->prologue, &kinds[kind]);
}

/* ---- Layout qualifiers of whole shaders ---- */

static int32_t
agreed_value(struct merge *merge, const char *what, int32_t a, int32_t b, int32_t unsaid)
{
    if (a != unsaid && b != unsaid && a != b)
        link_error(merge->linker, "the %s shaders disagree on %s",
                   link_stage_name(merge->merged->stage), what);
    return a != unsaid ? a : b;
}

static void
merge_layout(struct merge *merge, const struct ir_shader *shader)
{
    struct ir_shader *merged = merge->merged;
    merged->input_primitive = agreed_value(merge, "the input primitive", merged->input_primitive,
                                           shader->input_primitive, IR_PRIMITIVE_NONE);
    merged->output_primitive = agreed_value(merge, "the output primitive", merged->output_primitive,
                                            shader->output_primitive, IR_PRIMITIVE_NONE);
    merged->max_vertices =
        agreed_value(merge, "max_vertices", merged->max_vertices, shader->max_vertices, -1);
    merged->invocations =
        agreed_value(merge, "invocations", merged->invocations, shader->invocations, 0);
    merged->depth_layout = agreed_value(merge, "the layout of gl_FragDepth", merged->depth_layout,
                                        shader->depth_layout, IR_DEPTH_NONE);
    for (unsigned buffer = 0; buffer < FEEDBACK_BUFFERS; buffer++)
        merged->xfb_strides[buffer] = agreed_value(merge, "xfb_stride", merged->xfb_strides[buffer],
                                                   shader->xfb_strides[buffer], 0);
    merged->origin_upper_left |= shader->origin_upper_left;
    merged->pixel_center_integer |= shader->pixel_center_integer;
    merged->early_fragment_tests |= shader->early_fragment_tests;
    merged->all_invariant |= shader->all_invariant;
    merged->constructs |= shader->constructs;

    if (!merged->per_vertex_input)
        merged->per_vertex_input = shader->per_vertex_input;
    if (!merged->per_vertex_output)
        merged->per_vertex_output = shader->per_vertex_output;
}

static void
check_per_vertex(struct linker *linker, const struct ir_shader *shader, enum ir_mode mode,
                 const struct ir_type *own, const struct ir_type *agreed)
{
    if (own && own != agreed)
        compare_block_members(linker, agreed, own);
    else if (!own && agreed && uses_per_vertex(shader, mode))
        link_error(linker, "one %s shader redeclares gl_PerVertex, so all that use it must",
                   link_stage_name(shader->stage));
}

/* Once one shader redeclares a built-in, every shader that uses it must do so alike. */
static void
check_redeclarations(struct merge *merge, const struct ir_shader *shader, bool any_frag_coord)
{
    struct linker *linker = merge->linker;
    const struct ir_shader *merged = merge->merged;
    check_per_vertex(linker, shader, IR_MODE_INPUT, shader->per_vertex_input,
                     merged->per_vertex_input);
    check_per_vertex(linker, shader, IR_MODE_OUTPUT, shader->per_vertex_output,
                     merged->per_vertex_output);

    const struct ir_variable *coord = ir_shader_builtin(shader, IR_BUILTIN_FRAG_COORD);
    if (any_frag_coord && coord && (coord->is_used || coord->is_redeclared) &&
        (!coord->is_redeclared || shader->origin_upper_left != merged->origin_upper_left ||
         shader->pixel_center_integer != merged->pixel_center_integer))
        link_error(linker, "the fragment shaders that use gl_FragCoord must redeclare it alike");

    const struct ir_variable *depth = ir_shader_builtin(shader, IR_BUILTIN_FRAG_DEPTH);
    if (depth && depth->is_written && shader->depth_layout != merged->depth_layout)
        link_error(linker, "the fragment shaders that write gl_FragDepth must redeclare it alike");
}

struct ir_shader *
merge_shaders(struct linker *linker, struct ir_shader **shaders, uint32_t count)
{
    struct ir_shader *with_main = link_functions(linker, shaders, count);
    if (count == 1)
        return with_main;

    struct merge merge = {linker, arena_copy(linker->arena, with_main, sizeof *with_main)};
    bool any_frag_coord = false;
    for (uint32_t i = 0; i < count; i++) {
        merge_layout(&merge, shaders[i]);
        merge.merged->version = MAX(merge.merged->version, shaders[i]->version);
        merge.merged->is_compatibility |= shaders[i]->is_compatibility;
        const struct ir_variable *coord = ir_shader_builtin(shaders[i], IR_BUILTIN_FRAG_COORD);
        any_frag_coord |= coord && coord->is_redeclared;
    }
    for (uint32_t i = 0; i < count; i++)
        check_redeclarations(&merge, shaders[i], any_frag_coord);

    merge_prologues(&merge, shaders, count);
    merge.merged->variables.count = merge.merged->variables.capacity = 0;
    for (uint32_t i = 0; i < count; i++)
        merge_variables(&merge, shaders[i]);
    stop_on_errors(linker->compilation);

    linker->has_merged_variables = true;
    return merge.merged;
}
