/* The rules for a stage's inputs and outputs. */
#include "frontend/glsl/parse/declarations.h"

/* A larger varying cannot link, so its type is not searched. */
enum { MOST_SLOTS_SEARCHED = 4096 };

static enum ir_mode
port_mode(struct parser *parser, const struct qualifiers *qualifiers)
{
    bool is_vertex = stage_is(parser, NV50CC_STAGE_VERTEX);
    bool is_fragment = stage_is(parser, NV50CC_STAGE_FRAGMENT);
    unsigned refused = QUALIFIER_BIT(TOKEN_INOUT);
    if (!is_vertex)
        refused |= QUALIFIER_BIT(TOKEN_ATTRIBUTE);
    parser_allow_qualifiers(parser, qualifiers, ~refused, "a global of this stage");

    if (has_qualifier(qualifiers, TOKEN_IN)) {
        parser_require(parser, qualifiers->position, FEATURE_IN_AND_OUT, "'in' on a global");
        return IR_MODE_INPUT;
    }
    if (has_qualifier(qualifiers, TOKEN_OUT)) {
        if (!is_fragment || !parser_has(parser, FEATURE_GPU_SHADER4))
            parser_require(parser, qualifiers->position, FEATURE_IN_AND_OUT, "'out' on a global");
        return IR_MODE_OUTPUT;
    }
    return has_qualifier(qualifiers, TOKEN_VARYING) && !is_fragment ? IR_MODE_OUTPUT
                                                                    : IR_MODE_INPUT;
}

enum ir_mode
parser_mode_of(struct parser *parser, const struct qualifiers *qualifiers)
{
    unsigned storage = QUALIFIERS_STORAGE & ~QUALIFIER_BIT(TOKEN_CONST);
    if (qualifiers->subroutine_types.count)
        parser_error(parser, qualifiers->position, "only a function can have subroutine(...)");
    if (parser->scope) {
        parser_allow_qualifiers(parser, qualifiers, ~storage, "a variable in a function");
        return IR_MODE_LOCAL;
    }
    if (has_qualifier(qualifiers, TOKEN_UNIFORM))
        return IR_MODE_UNIFORM;
    return qualifiers->words & storage ? port_mode(parser, qualifiers) : IR_MODE_GLOBAL;
}

bool
parser_is_varying(const struct parser *parser, enum ir_mode mode)
{
    return (mode == IR_MODE_INPUT && !stage_is(parser, NV50CC_STAGE_VERTEX)) ||
           (mode == IR_MODE_OUTPUT && !stage_is(parser, NV50CC_STAGE_FRAGMENT));
}

bool
parser_may_be_invariant(const struct parser *parser, enum ir_mode mode)
{
    return parser_is_varying(parser, mode) ||
           (mode == IR_MODE_OUTPUT && parser_has(parser, FEATURE_GLSL_130_OR_ES));
}

static bool
holds_integer(const struct ir_type *type)
{
    type = ir_without_arrays(type);
    if (type->base != IR_STRUCT || type->slot_count > MOST_SLOTS_SEARCHED)
        return ir_is_integer(type) || type->base == IR_BOOL;
    for (uint32_t i = 0; i < type->length; i++)
        if (holds_integer(type->fields[i].type))
            return true;
    return false;
}

void
parser_apply_interpolation(struct parser *parser, const struct qualifiers *qualifiers,
                           const struct ir_type *type, enum ir_mode mode,
                           struct ir_qualifiers *result)
{
    result->interpolation = qualifiers->interpolation;
    result->centroid = has_qualifier(qualifiers, TOKEN_CENTROID);
    result->invariant = has_qualifier(qualifiers, TOKEN_INVARIANT);

    unsigned refused = 0;
    if (!parser_is_varying(parser, mode))
        refused = QUALIFIERS_INTERPOLATION | QUALIFIER_BIT(TOKEN_CENTROID);
    else if (has_qualifier(qualifiers, TOKEN_VARYING) && !parser_has(parser, FEATURE_GPU_SHADER4))
        refused = QUALIFIERS_INTERPOLATION;
    if (result->invariant && (!parser_may_be_invariant(parser, mode) ||
                              (mode == IR_MODE_INPUT && parser_has(parser, FEATURE_ES_300))))
        refused |= QUALIFIER_BIT(TOKEN_INVARIANT);
    parser_allow_qualifiers(parser, qualifiers, ~refused, "this kind of variable");

    if (mode == IR_MODE_INPUT && stage_is(parser, NV50CC_STAGE_FRAGMENT) &&
        qualifiers->interpolation != IR_FLAT && parser_has(parser, FEATURE_INTEGERS) &&
        holds_integer(type))
        parser_error(parser, qualifiers->position,
                     "a fragment input that holds an integer must be 'flat'");
}

static bool
es_allows_varying(const struct ir_type *type)
{
    if (type->base == IR_ARRAY)
        return ir_is_numeric(type->element);
    for (uint32_t i = 0; type->base == IR_STRUCT && i < type->length; i++)
        if (!ir_is_numeric(type->fields[i].type))
            return false;
    return true;
}

static bool
varying_may_be(const struct parser *parser, const struct ir_type *type)
{
    const struct ir_type *element = ir_without_arrays(type);
    if (parser->language->is_es && !es_allows_varying(type))
        return false;
    if (ir_is_integer(element))
        return parser_has(parser, FEATURE_INTEGERS);
    return element->base == IR_FLOAT ||
           (element->base == IR_STRUCT && parser_has(parser, FEATURE_GLSL_150));
}

static bool
attribute_may_be(const struct parser *parser, const struct ir_type *type)
{
    const struct ir_type *element = ir_without_arrays(type);
    if (type != element && !parser_has(parser, FEATURE_GLSL_150_DESKTOP))
        return false;
    if (ir_is_integer(element))
        return parser_has(parser, FEATURE_GLSL_120) || parser_has(parser, FEATURE_INTEGERS);
    return element->base == IR_FLOAT;
}

void
parser_check_interface_type(struct parser *parser, const struct ir_type *type, enum ir_mode mode,
                            const struct token *name)
{
    const struct ir_type *element = ir_without_arrays(type);
    bool fits = parser_is_varying(parser, mode) ? varying_may_be(parser, type)
                : mode == IR_MODE_INPUT         ? attribute_may_be(parser, type)
                                                : element->base <= IR_UINT && element->columns == 1;
    const struct language *language = parser->language;
    if (!fits && type->base != IR_ERROR)
        parser_error(parser, name->position, "in %s, a %s shader's %s cannot be %s",
                     version_name(parser->arena, language->version, language->is_es),
                     glsl_stage_name(language->stage), mode == IR_MODE_INPUT ? "input" : "output",
                     type->name);
}

/* ---- The inputs of a geometry shader ---- */

static void
agree_on_vertex_count(struct parser *parser, uint32_t count, uint32_t position)
{
    if (parser->input_vertex_count && parser->input_vertex_count != count)
        parser_error(parser, position, "this is for %u vertices, but an earlier declaration has %u",
                     count, parser->input_vertex_count);
    else
        parser->input_vertex_count = count;
}

const struct ir_type *
parser_size_vertex_array(struct parser *parser, const struct ir_type *type, uint32_t position)
{
    if (type->base != IR_ARRAY) {
        parser_error(parser, position, "a geometry shader's input must be an array");
        return type;
    }
    if (!type->length)
        return ir_array_type(parser->builder.context, type->element,
                             ir_primitive_vertex_count(parser->shader->input_primitive));
    agree_on_vertex_count(parser, type->length, position);
    return type;
}

void
parser_set_input_primitive(struct parser *parser, enum ir_primitive primitive, uint32_t position)
{
    uint32_t count = ir_primitive_vertex_count(primitive);
    if (!count) {
        parser_error(parser, position, "a strip cannot be the input primitive");
        return;
    }
    agree_on_vertex_count(parser, count, position);
    if (parser->shader->input_primitive)
        return;
    parser->shader->input_primitive = primitive;
    parser->gl_in_length = count;

    for_each_item (item, &parser->shader->variables) {
        struct ir_variable *variable = *item;
        if (variable->mode != IR_MODE_INPUT || !is_unsized(variable->type))
            continue;
        if (variable->highest_index >= (int32_t)count)
            parser_error(parser, position, "this is for %u vertices, but '%s' has had index %d",
                         count, variable->name, variable->highest_index);
        ir_set_variable_type(
            variable, ir_array_type(parser->builder.context, variable->type->element, count));
    }
}
