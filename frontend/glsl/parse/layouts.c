/* What layout qualifiers mean on variables, and in declarations of their own. */
#include "frontend/glsl/parse/declarations.h"

void
copy_layouts(const struct qualifiers *qualifiers, unsigned layouts, struct ir_qualifiers *result)
{
    if (qualifiers->layout)
        for_each_bit (kind, qualifiers->layout->given & layouts)
            ir_set_layout(result, kind, qualifiers->layout->values[kind]);
}

/* Reports a layout whose number, plus one for each further element, is not below `limit`. */
static void
check_range(struct parser *parser, const struct qualifiers *qualifiers, unsigned kind,
            const struct ir_type *type, uint32_t limit, const char *what)
{
    if (!has_layout(qualifiers, kind))
        return;
    uint64_t count = 1;
    for (; type && type->base == IR_ARRAY; type = type->element)
        count = MIN(count * MAX(type->length, 1), IR_HUGE_SIZE);
    if (qualifiers->layout->values[kind] + count > limit)
        parser_error(parser, qualifiers->position, "%s must be from 0 to %u", what, limit - 1);
}

void
parser_check_binding(struct parser *parser, const struct qualifiers *qualifiers,
                     const struct ir_type *type, uint32_t count)
{
    check_range(parser, qualifiers, IR_BINDING, type, count, "each binding");
}

void
parser_check_component(struct parser *parser, const struct qualifiers *qualifiers,
                       const struct ir_type *type)
{
    if (!has_layout(qualifiers, IR_COMPONENT))
        return;
    type = ir_without_arrays(type);
    int32_t first = qualifiers->layout->values[IR_COMPONENT];
    if (!ir_is_scalar_or_vector(type))
        parser_error(parser, qualifiers->position, "%s cannot have a component", type->name);
    else if (first > 4 - type->rows)
        parser_error(parser, qualifiers->position, "%s does not fit from component %d", type->name,
                     first);
}

static void
set_stride(struct parser *parser, const struct qualifiers *qualifiers, uint32_t buffer)
{
    uint32_t *stride = &parser->shader->xfb_strides[buffer];
    uint32_t given = qualifiers->layout->values[IR_XFB_STRIDE];
    if (*stride && *stride != given)
        parser_error(parser, qualifiers->position, "buffer %u already has an xfb_stride of %u",
                     buffer, *stride);
    *stride = given;
}

void
parser_apply_feedback(struct parser *parser, const struct qualifiers *qualifiers,
                      const struct ir_type *type, uint32_t buffer, struct ir_qualifiers *result)
{
    if (!parser_has(parser, FEATURE_ENHANCED_LAYOUTS))
        return;
    check_range(parser, qualifiers, IR_XFB_BUFFER, NULL, FEEDBACK_BUFFER_COUNT, "xfb_buffer");
    buffer = (uint32_t)layout_or(qualifiers, IR_XFB_BUFFER, buffer) % FEEDBACK_BUFFER_COUNT;
    copy_layouts(qualifiers, LAYOUTS_FEEDBACK, result);
    if (buffer || ir_has_layout(result, IR_XFB_OFFSET))
        ir_set_layout(result, IR_XFB_BUFFER, buffer);

    if (has_layout(qualifiers, IR_XFB_STRIDE))
        set_stride(parser, qualifiers, buffer);
    if (layout_or(qualifiers, IR_XFB_OFFSET, 0) % 4)
        parser_error(parser, qualifiers->position, "xfb_offset must be a multiple of 4");
    if (ir_has_layout(result, IR_XFB_OFFSET) && is_unsized(type))
        parser_error(parser, qualifiers->position, "an unsized array cannot have an xfb_offset");
}

static void
check_uniform_layout(struct parser *parser, const struct qualifiers *qualifiers,
                     const struct ir_type *type)
{
    bool is_sampler = ir_without_arrays(type)->base == IR_SAMPLER;
    parser_allow_layouts(parser, qualifiers,
                         LAYOUT_BIT(IR_LOCATION) | (is_sampler ? LAYOUT_BIT(IR_BINDING) : 0),
                         "this uniform");
    parser_check_binding(parser, qualifiers, type, TEXTURE_UNIT_COUNT);
    if (!has_layout(qualifiers, IR_LOCATION))
        return;
    const char *what = "a uniform's location";
    if (parser_require(parser, qualifiers->position, FEATURE_UNIFORM_LOCATIONS, what))
        parser_require(parser, qualifiers->position, FEATURE_ATTRIBUTE_LOCATIONS, what);
    check_range(parser, qualifiers, IR_LOCATION, type, UNIFORM_LOCATION_COUNT, "each location");
}

static void
check_port_layout(struct parser *parser, const struct qualifiers *qualifiers,
                  const struct ir_type *type, enum ir_mode mode)
{
    unsigned allowed = LAYOUT_BIT(IR_LOCATION) | LAYOUT_BIT(IR_COMPONENT);
    bool is_varying = parser_is_varying(parser, mode);
    if (mode == IR_MODE_OUTPUT)
        allowed |= is_varying ? LAYOUTS_FEEDBACK : LAYOUT_BIT(IR_INDEX);
    parser_allow_layouts(parser, qualifiers, allowed,
                         mode == IR_MODE_OUTPUT ? "this output" : "this input");

    if (has_layout(qualifiers, IR_LOCATION))
        parser_require(parser, qualifiers->position,
                       is_varying ? FEATURE_VARYING_LOCATIONS : FEATURE_ATTRIBUTE_LOCATIONS,
                       "a location on this variable");
    else if (has_layout(qualifiers, IR_INDEX) || has_layout(qualifiers, IR_COMPONENT))
        parser_error(parser, qualifiers->position, "an index or a component needs a location");
    check_range(parser, qualifiers, IR_INDEX, NULL, 2, "index");
    parser_check_component(parser, qualifiers, type);
}

void
parser_apply_layout(struct parser *parser, const struct qualifiers *qualifiers,
                    const struct ir_type *type, enum ir_mode mode, struct ir_qualifiers *result)
{
    if (mode == IR_MODE_OUTPUT && parser_is_varying(parser, mode))
        parser_apply_feedback(parser, qualifiers, type, parser->default_xfb_buffer, result);
    if (!qualifiers->layout)
        return;

    if (mode == IR_MODE_UNIFORM)
        check_uniform_layout(parser, qualifiers, type);
    else if (mode == IR_MODE_INPUT || mode == IR_MODE_OUTPUT)
        check_port_layout(parser, qualifiers, type, mode);
    else
        parser_allow_layouts(parser, qualifiers, 0, "this variable");

    /* The examples in that extension's specification do so, and shaders copied them. */
    if (!language_enables(parser->language, EXTENSION_ARB_fragment_coord_conventions))
        parser_allow_qualifiers(parser, qualifiers,
                                ~(QUALIFIER_BIT(TOKEN_ATTRIBUTE) | QUALIFIER_BIT(TOKEN_VARYING)),
                                "a variable with a layout");
    copy_layouts(qualifiers, (LAYOUT_BIT(IR_LAYOUT_COUNT) - 1) & ~LAYOUTS_FEEDBACK, result);
}

/* ---- Declarations that are only a layout ---- */

static void
set_input_defaults(struct parser *parser, const struct qualifiers *qualifiers)
{
    unsigned allowed = stage_is(parser, NV50CC_STAGE_GEOMETRY)   ? LAYOUT_BIT(LAYOUT_PRIMITIVE)
                       : stage_is(parser, NV50CC_STAGE_FRAGMENT) ? LAYOUT_BIT(LAYOUT_EARLY_TESTS)
                                                                 : 0;
    parser_allow_layouts(parser, qualifiers, allowed, "this stage's 'in'");
    parser->shader->early_fragment_tests |= has_layout(qualifiers, LAYOUT_EARLY_TESTS);
    if (has_layout(qualifiers, LAYOUT_PRIMITIVE))
        parser_set_input_primitive(parser, qualifiers->layout->values[LAYOUT_PRIMITIVE],
                                   qualifiers->position);
}

static void
set_geometry_output(struct parser *parser, const struct qualifiers *qualifiers)
{
    struct ir_shader *shader = parser->shader;
    int32_t primitive = layout_or(qualifiers, LAYOUT_PRIMITIVE, shader->output_primitive);
    if (primitive > IR_POINTS && primitive < IR_LINE_STRIP)
        parser_error(parser, qualifiers->position,
                     "the output primitive must be points, line_strip or triangle_strip");
    else if (shader->output_primitive && shader->output_primitive != primitive)
        parser_error(parser, qualifiers->position, "another output primitive is already declared");
    else
        shader->output_primitive = primitive;

    int32_t count = layout_or(qualifiers, LAYOUT_MAX_VERTICES, shader->max_vertices);
    check_range(parser, qualifiers, LAYOUT_MAX_VERTICES, NULL, LIMIT_GEOMETRY_VERTICES + 1,
                "max_vertices");
    if (shader->max_vertices >= 0 && shader->max_vertices != count)
        parser_error(parser, qualifiers->position, "max_vertices is already %d",
                     shader->max_vertices);
    shader->max_vertices = count;
}

static void
set_output_defaults(struct parser *parser, const struct qualifiers *qualifiers)
{
    unsigned allowed = 0;
    if (!stage_is(parser, NV50CC_STAGE_FRAGMENT))
        allowed = LAYOUT_BIT(IR_XFB_BUFFER) | LAYOUT_BIT(IR_XFB_STRIDE);
    if (stage_is(parser, NV50CC_STAGE_GEOMETRY)) {
        allowed |= LAYOUT_BIT(LAYOUT_PRIMITIVE) | LAYOUT_BIT(LAYOUT_MAX_VERTICES);
        set_geometry_output(parser, qualifiers);
    }
    parser_allow_layouts(parser, qualifiers, allowed, "this stage's 'out'");

    struct ir_qualifiers feedback = {0};
    parser_apply_feedback(parser, qualifiers, &ir_void_type, parser->default_xfb_buffer, &feedback);
    parser->default_xfb_buffer = (uint32_t)feedback.layout[IR_XFB_BUFFER] % FEEDBACK_BUFFER_COUNT;
}

static void
set_uniform_defaults(struct parser *parser, const struct qualifiers *qualifiers)
{
    parser_allow_layouts(parser, qualifiers, LAYOUT_BIT(LAYOUT_PACKING) | LAYOUT_BIT(LAYOUT_MATRIX),
                         "'uniform'");
    parser->default_packing = layout_or(qualifiers, LAYOUT_PACKING, parser->default_packing);
    parser->default_matrix_layout =
        layout_or(qualifiers, LAYOUT_MATRIX, parser->default_matrix_layout);
}

void
parser_apply_default_layout(struct parser *parser, const struct qualifiers *qualifiers)
{
    unsigned others = qualifiers->words & ~QUALIFIER_BIT(TOKEN_LAYOUT);
    if (parser->scope)
        parser_error(parser, qualifiers->position, "a layout cannot be declared in a function");
    else if (others == QUALIFIER_BIT(TOKEN_IN))
        set_input_defaults(parser, qualifiers);
    else if (others == QUALIFIER_BIT(TOKEN_OUT))
        set_output_defaults(parser, qualifiers);
    else if (others == QUALIFIER_BIT(TOKEN_UNIFORM))
        set_uniform_defaults(parser, qualifiers);
    else
        parser_error(parser, qualifiers->position,
                     "a layout with no variable must be for just 'in', 'out' or 'uniform'");
}
