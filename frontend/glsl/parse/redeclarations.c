/* Declaring a variable again: to size an array, or to qualify a built-in. */
#include "frontend/glsl/parse/declarations.h"

static bool
would_size(const struct ir_type *earlier, const struct ir_type *type)
{
    return is_unsized(earlier) && type->base == IR_ARRAY && type->element == earlier->element;
}

static void
resize(struct parser *parser, struct ir_variable *variable, const struct ir_type *type,
       uint32_t position)
{
    if (type->length && (int64_t)type->length <= variable->highest_index)
        parser_error(parser, position, "'%s' has had index %d, so its size must be above that",
                     variable->name, variable->highest_index);
    if (variable->builtin)
        parser_check_builtin_length(parser, variable, type->length, position);
    ir_set_variable_type(variable, type);
    variable->is_implicitly_sized = !type->length;
}

static void
require_unused(struct parser *parser, const struct ir_variable *variable, uint32_t position)
{
    if (variable->is_used)
        parser_error(parser, position, "'%s' must be declared again before its first use",
                     variable->name);
}

static void
redeclare_frag_coord(struct parser *parser, const struct ir_variable *variable,
                     const struct qualifiers *qualifiers)
{
    struct ir_shader *shader = parser->shader;
    bool is_upper_left = has_layout(qualifiers, LAYOUT_ORIGIN);
    bool is_integer = has_layout(qualifiers, LAYOUT_CENTER);
    if (!variable->is_redeclared)
        require_unused(parser, variable, qualifiers->position);
    else if (shader->origin_upper_left != is_upper_left ||
             shader->pixel_center_integer != is_integer)
        parser_error(parser, qualifiers->position, "gl_FragCoord already has another layout");
    shader->origin_upper_left = is_upper_left;
    shader->pixel_center_integer = is_integer;
}

static void
redeclare_frag_depth(struct parser *parser, const struct ir_variable *variable,
                     const struct qualifiers *qualifiers)
{
    struct ir_shader *shader = parser->shader;
    int32_t layout = layout_or(qualifiers, LAYOUT_DEPTH, IR_DEPTH_NONE);
    if (!variable->is_redeclared)
        require_unused(parser, variable, qualifiers->position);
    if (shader->depth_layout && shader->depth_layout != layout)
        parser_error(parser, qualifiers->position, "gl_FragDepth already has another layout");
    shader->depth_layout = layout;
}

/* False if this version gives no reason to declare the variable again. */
static bool
requalify(struct parser *parser, struct ir_variable *variable, const struct qualifiers *qualifiers)
{
    switch (variable->builtin) {
    case IR_BUILTIN_FRAG_COORD:
        redeclare_frag_coord(parser, variable, qualifiers);
        return parser_has(parser, FEATURE_COORDINATE_CONVENTIONS);
    case IR_BUILTIN_FRAG_DEPTH:
        redeclare_frag_depth(parser, variable, qualifiers);
        return parser_has(parser, FEATURE_CONSERVATIVE_DEPTH);
    case IR_BUILTIN_FRONT_COLOR ... IR_BUILTIN_BACK_SECONDARY_COLOR:
    case IR_BUILTIN_COLOR_ATTRIBUTE ... IR_BUILTIN_SECONDARY_COLOR_ATTRIBUTE:
    case IR_BUILTIN_COLOR ... IR_BUILTIN_SECONDARY_COLOR:
        return parser_has(parser, FEATURE_INTEGERS_DESKTOP);
    case IR_BUILTIN_POSITION:
    case IR_BUILTIN_POINT_SIZE:
        if (!parser_has(parser, FEATURE_ES_300) || !parser_has(parser, FEATURE_VARYING_LOCATIONS))
            return false;
        require_unused(parser, variable, qualifiers->position);
        return true;
    default:
        return false;
    }
}

/* A built-in keeps what the new declaration does not say. */
static void
add_qualifiers(struct ir_qualifiers *to, const struct ir_qualifiers *from)
{
    if (from->interpolation)
        to->interpolation = from->interpolation;
    to->centroid |= from->centroid;
    to->invariant |= from->invariant;
    for_each_bit (kind, from->given & LAYOUTS_FEEDBACK)
        ir_set_layout(to, kind, from->layout[kind]);
}

static void
apply_builtin_qualifiers(struct parser *parser, struct ir_variable *variable,
                         const struct qualifiers *qualifiers)
{
    unsigned allowed = 0;
    struct ir_qualifiers added = {0};
    if (variable->builtin == IR_BUILTIN_FRAG_COORD) {
        allowed = LAYOUT_BIT(LAYOUT_ORIGIN) | LAYOUT_BIT(LAYOUT_CENTER);
    } else if (variable->builtin == IR_BUILTIN_FRAG_DEPTH) {
        allowed = LAYOUT_BIT(LAYOUT_DEPTH);
    } else if (variable->mode == IR_MODE_OUTPUT && parser_is_varying(parser, IR_MODE_OUTPUT)) {
        allowed = LAYOUTS_FEEDBACK;
        parser_apply_feedback(parser, qualifiers, variable->type, parser->default_xfb_buffer,
                              &added);
    }
    parser_allow_layouts(parser, qualifiers, allowed, variable->name);
    parser_apply_interpolation(parser, qualifiers, &ir_void_type, variable->mode, &added);
    add_qualifiers(&variable->qualifiers, &added);
}

void
parser_redeclare(struct parser *parser, struct ir_variable *earlier,
                 const struct qualifiers *qualifiers, const struct ir_type *type, enum ir_mode mode,
                 uint32_t position)
{
    bool is_sizing = would_size(earlier->type, type);
    if (!earlier->builtin && (!is_sizing || mode != earlier->mode)) {
        parser_error(parser, position, "'%s' is already declared in this scope", earlier->name);
        return;
    }
    if (is_sizing)
        resize(parser, earlier, type, position);
    if (!earlier->builtin)
        return;

    if (type != earlier->type)
        parser_error(parser, position, "'%s' is %s, not %s", earlier->name, earlier->type->name,
                     type->name);
    else if (mode != (earlier->mode == IR_MODE_SYSTEM_VALUE ? IR_MODE_INPUT : earlier->mode))
        parser_error(parser, position, "'%s' cannot be given other storage", earlier->name);
    else if (parser->shader->per_vertex_output && ir_builtins[earlier->builtin].per_vertex)
        parser_error(parser, position, "'%s' is already declared in gl_PerVertex", earlier->name);
    else if (!is_sizing && !requalify(parser, earlier, qualifiers))
        glsl_error_unless(parser->unit, OPTION_BUILTIN_REDECLARATION, position,
                          "'%s' is built in, and cannot be declared again", earlier->name);
    apply_builtin_qualifiers(parser, earlier, qualifiers);
    earlier->is_redeclared = true;
}

void
parse_invariant_names(struct parser *parser)
{
    do {
        const struct token *name = expect_identifier(parser);
        const struct symbol *symbol = find_symbol(parser, name->word);
        struct ir_variable *variable =
            symbol && symbol->kind == SYMBOL_VARIABLE ? symbol->variable : NULL;
        if (!symbol) {
            parser_report_undeclared(parser, name);
        } else if (parser->scope) {
            parser_error(parser, name->position, "'invariant' cannot be used in a function");
        } else if (!variable || !parser_may_be_invariant(parser, variable->mode)) {
            parser_error(parser, name->position,
                         "'%s' is not passed between stages, so it cannot be invariant",
                         name->word->text);
        } else {
            require_unused(parser, variable, name->position);
            variable->qualifiers.invariant = true;
        }
    } while (accept_token(parser, TOKEN_COMMA));
    expect_token(parser, TOKEN_SEMICOLON);
}

/* ---- gl_PerVertex ---- */

static void
redeclare_member(struct parser *parser, const struct member *member, const struct ir_field *field,
                 bool in_gl_in)
{
    const struct token *name = member->name;
    enum ir_builtin_id id = parser_find_builtin(parser, name->word, in_gl_in);
    if (!id || !ir_builtins[id].per_vertex) {
        parser_error(parser, name->position, "gl_PerVertex has no member '%s'", name->word->text);
        return;
    }
    struct ir_variable *variable = parser_builtin(parser, id);
    const struct ir_type *type = in_gl_in ? variable->type->element : variable->type;
    if (would_size(type, field->type)) {
        parser_check_builtin_length(parser, variable, field->type->length, name->position);
    } else if (type != field->type) {
        parser_error(parser, name->position, "'%s' is %s, not %s", field->name, type->name,
                     field->type->name);
        return;
    }
    type = in_gl_in ? ir_array_type(parser->builder.context, field->type, parser->gl_in_length)
                    : field->type;
    ir_set_variable_type(variable, type);
    variable->is_implicitly_sized = is_unsized(type);
    variable->is_redeclared = true;
    add_qualifiers(&variable->qualifiers, &field->qualifiers);
}

/* Those that have been mentioned, but are not listed, go out of scope. */
static void
withdraw_members(struct parser *parser, const struct ir_type *block, enum ir_mode mode,
                 uint32_t position)
{
    for (unsigned id = 0; id < IR_BUILTIN_COUNT; id++) {
        const struct ir_variable *variable = parser->builtins[id];
        if (!variable || !ir_builtins[id].per_vertex || variable->mode != mode)
            continue;
        if (variable->is_used || variable->is_redeclared)
            parser_error(parser, position,
                         "gl_PerVertex must be declared again only once, and before '%s' is used",
                         variable->name);
        if (mode == IR_MODE_OUTPUT &&
            ir_find_field(block, variable->name, ir_builtins[id].name_length) < 0)
            words_intern_string(&parser->unit->words, variable->name)->symbol = NULL;
    }
}

void
parser_redeclare_per_vertex(struct parser *parser, const struct ir_type *type,
                            const struct members *members, enum ir_mode mode,
                            const struct token *instance)
{
    uint32_t position = members->list.items[0].name->position;
    bool is_gl_in = mode == IR_MODE_INPUT && stage_is(parser, NV50CC_STAGE_GEOMETRY) && instance &&
                    word_is(instance->word, "gl_in") && type->base == IR_ARRAY &&
                    type->element->base != IR_ARRAY;
    if (!is_gl_in && (mode != IR_MODE_OUTPUT || instance)) {
        parser_error(parser, instance ? instance->position : position,
                     "gl_PerVertex must be an output with no instance name, or a geometry "
                     "shader's input gl_in[]");
        return;
    }
    const struct ir_type *block = ir_without_arrays(type);
    withdraw_members(parser, block, mode, position);
    if (is_gl_in)
        parser->gl_in_length = type->length;
    for (uint32_t i = 0; i < block->length; i++)
        redeclare_member(parser, &members->list.items[i], &block->fields[i], is_gl_in);
    *(is_gl_in ? &parser->shader->per_vertex_input : &parser->shader->per_vertex_output) = block;
}
