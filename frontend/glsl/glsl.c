#include "frontend/glsl/glsl.h"

#include "frontend/glsl/parse/declarations.h"
#include "frontend/glsl/preprocess/preprocess.h"

/* A fragment shader writes its colours in only one of three ways. */
static void
check_color_outputs(struct parser *parser)
{
    const struct ir_variable *first = NULL;
    unsigned first_way = 0;
    for_each_item (item, &parser->shader->variables) {
        const struct ir_variable *variable = *item;
        unsigned way = variable->builtin == IR_BUILTIN_SECONDARY_FRAG_COLOR  ? IR_BUILTIN_FRAG_COLOR
                       : variable->builtin == IR_BUILTIN_SECONDARY_FRAG_DATA ? IR_BUILTIN_FRAG_DATA
                                                                             : variable->builtin;
        if (variable->mode != IR_MODE_OUTPUT || !variable->is_written ||
            (way && way != IR_BUILTIN_FRAG_COLOR && way != IR_BUILTIN_FRAG_DATA))
            continue;
        if (first && way != first_way) {
            parser_error(parser, parser->last_output_write,
                         "a fragment shader cannot write both '%s' and '%s'", first->name,
                         variable->name);
            return;
        }
        first = variable;
        first_way = way;
    }
}

static void
parse_global(struct parser *parser)
{
    parser_note_line(parser);
    if (!accept_token(parser, TOKEN_SEMICOLON))
        parse_declaration(parser);
}

static struct ir_shader *
parse_shader(struct ir_context *context, struct unit *unit, const struct token *tokens)
{
    const struct language *language = &unit->language;
    struct ir_shader *shader = ir_new_shader(context, language->stage);
    shader->version = language->version;
    shader->is_es = language->is_es;
    shader->is_compatibility = language->is_compatibility;
    shader->all_invariant = unit->all_invariant;

    struct ir_expr *poison = ARENA_NEW(unit->arena, struct ir_expr);
    poison->op = IR_OP_CONSTRUCT;
    poison->type = &ir_error_type;
    struct parser parser = {
        .token = tokens,
        .builder = ir_builder_start(context, shader),
        .unit = unit,
        .language = language,
        .arena = unit->arena,
        .shader = shader,
        .poison = poison,

        .default_packing = IR_PACKING_SHARED,
        .default_matrix_layout = IR_COLUMN_MAJOR,
    };
    parse_list(&parser, parse_global, TOKEN_END);
    if (language->stage == NV50CC_STAGE_FRAGMENT)
        check_color_outputs(&parser);
    return shader;
}

struct ir_shader *
glsl_compile(struct ir_context *context, const struct nv50cc_request *request,
             const struct nv50cc_shader *shader)
{
    struct compilation *compilation = context->compilation;
    if (shader->stage >= NV50CC_STAGE_COUNT)
        report_fatal(compilation, NO_LOCATION, "Tesla has no %s stage",
                     glsl_stage_name(shader->stage));
    struct unit unit = {
        .compilation = compilation,
        .arena = context->arena,
        .language = {.settings = compilation->settings, .stage = shader->stage},
    };
    const struct token *tokens = glsl_preprocess(&unit, request, shader->source);
    stop_on_errors(compilation);
    struct ir_shader *result = parse_shader(context, &unit, tokens);
    stop_on_errors(compilation);
    return result;
}

/* A fragment output or a built-in would change what is drawn just by being written. */
static bool
starts_at_zero(const struct ir_shader *shader, const struct ir_variable *variable)
{
    if (!variable->type->component_count || variable->is_read_only)
        return false;
    if (variable->mode == IR_MODE_GLOBAL)
        return variable->is_used;
    if (variable->mode != IR_MODE_OUTPUT)
        return false;
    return variable->is_written || (!variable->builtin && shader->stage != NV50CC_STAGE_FRAGMENT);
}

void
glsl_zero_globals(struct ir_context *context, struct ir_shader *shader)
{
    struct ir_builder builder = ir_builder_start(context, shader);
    struct ir_block initializers = shader->prologue;
    shader->prologue = (struct ir_block){0};
    for_each_item (item, &shader->variables) {
        struct ir_variable *variable = *item;
        if (variable->builtin != IR_BUILTIN_FRAG_DATA && starts_at_zero(shader, variable))
            ir_assign(&builder, ir_use(variable), ir_uniform_constant(&builder, variable->type, 0));
    }
    ir_splice(&shader->prologue, &initializers);
}
