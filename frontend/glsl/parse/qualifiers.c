/* Reads the qualifiers before a type, layout(...) among them. */
#include "frontend/glsl/parse/declarations.h"

#include <strings.h>

enum { TAKES_NUMBER = -1 };

static const struct layout_name {
    const char *name;
    uint8_t kind; /* enum layout_kind or ir_layout */
    int8_t value;
    uint8_t feature;
} layout_names[] = {
    {"location", IR_LOCATION, TAKES_NUMBER, FEATURE_ALWAYS},
    {"binding", IR_BINDING, TAKES_NUMBER, FEATURE_PACK_420},
    {"std140", LAYOUT_PACKING, IR_PACKING_STD140, FEATURE_UNIFORM_BLOCKS},
    {"shared", LAYOUT_PACKING, IR_PACKING_SHARED, FEATURE_UNIFORM_BLOCKS},
    {"packed", LAYOUT_PACKING, IR_PACKING_PACKED, FEATURE_UNIFORM_BLOCKS},
    {"row_major", LAYOUT_MATRIX, IR_ROW_MAJOR, FEATURE_UNIFORM_BLOCKS},
    {"column_major", LAYOUT_MATRIX, IR_COLUMN_MAJOR, FEATURE_UNIFORM_BLOCKS},
    {"index", IR_INDEX, TAKES_NUMBER, FEATURE_BLEND_INDEX},
    {"component", IR_COMPONENT, TAKES_NUMBER, FEATURE_ENHANCED_LAYOUTS},
    {"offset", IR_OFFSET, TAKES_NUMBER, FEATURE_ENHANCED_LAYOUTS},
    {"align", IR_ALIGN, TAKES_NUMBER, FEATURE_ENHANCED_LAYOUTS},
    {"xfb_buffer", IR_XFB_BUFFER, TAKES_NUMBER, FEATURE_ENHANCED_LAYOUTS},
    {"xfb_offset", IR_XFB_OFFSET, TAKES_NUMBER, FEATURE_ENHANCED_LAYOUTS},
    {"xfb_stride", IR_XFB_STRIDE, TAKES_NUMBER, FEATURE_ENHANCED_LAYOUTS},
    {"max_vertices", LAYOUT_MAX_VERTICES, TAKES_NUMBER, FEATURE_GLSL_150_DESKTOP},
    {"points", LAYOUT_PRIMITIVE, IR_POINTS, FEATURE_GLSL_150_DESKTOP},
    {"lines", LAYOUT_PRIMITIVE, IR_LINES, FEATURE_GLSL_150_DESKTOP},
    {"lines_adjacency", LAYOUT_PRIMITIVE, IR_LINES_ADJACENCY, FEATURE_GLSL_150_DESKTOP},
    {"triangles", LAYOUT_PRIMITIVE, IR_TRIANGLES, FEATURE_GLSL_150_DESKTOP},
    {"triangles_adjacency", LAYOUT_PRIMITIVE, IR_TRIANGLES_ADJACENCY, FEATURE_GLSL_150_DESKTOP},
    {"line_strip", LAYOUT_PRIMITIVE, IR_LINE_STRIP, FEATURE_GLSL_150_DESKTOP},
    {"triangle_strip", LAYOUT_PRIMITIVE, IR_TRIANGLE_STRIP, FEATURE_GLSL_150_DESKTOP},
    {"origin_upper_left", LAYOUT_ORIGIN, true, FEATURE_COORDINATE_CONVENTIONS},
    {"pixel_center_integer", LAYOUT_CENTER, true, FEATURE_COORDINATE_CONVENTIONS},
    {"depth_any", LAYOUT_DEPTH, IR_DEPTH_ANY, FEATURE_CONSERVATIVE_DEPTH},
    {"depth_greater", LAYOUT_DEPTH, IR_DEPTH_GREATER, FEATURE_CONSERVATIVE_DEPTH},
    {"depth_less", LAYOUT_DEPTH, IR_DEPTH_LESS, FEATURE_CONSERVATIVE_DEPTH},
    {"depth_unchanged", LAYOUT_DEPTH, IR_DEPTH_UNCHANGED, FEATURE_CONSERVATIVE_DEPTH},
    {"early_fragment_tests", LAYOUT_EARLY_TESTS, true, FEATURE_ALWAYS},
    {0},
};

/* Only GLSL ES minds the case. */
static const struct layout_name *
find_layout_name(const struct parser *parser, const char *name)
{
    for (const struct layout_name *row = layout_names; row->name; row++)
        if (*row->name == (*name | 0x20) &&
            !(parser->language->is_es ? strcmp : strcasecmp)(row->name, name))
            return row;
    return NULL;
}

static int32_t
parse_layout_number(struct parser *parser, const char *name)
{
    expect_token(parser, TOKEN_ASSIGN);
    const struct token *start = parser->token;
    int32_t value = 0;
    parse_integer_constant(parser, "a layout's value", &value);
    const struct token *last = parser->token - 1;
    while (start->kind == TOKEN_OPEN_PAREN && last->kind == TOKEN_CLOSE_PAREN) {
        start++;
        last--;
    }
    if (value < 0)
        parser_error(parser, start->position, "'%s' cannot be negative", name);
    else if (start->kind != TOKEN_NUMBER || start != last)
        parser_require(parser, start->position, FEATURE_ENHANCED_LAYOUTS,
                       "an expression in a layout");
    return MAX(value, 0);
}

/* `listed` gathers the kinds in this pair of parentheses. */
static void
parse_layout_item(struct parser *parser, struct layout *layout, unsigned *listed)
{
    const unsigned repeatable = LAYOUT_BIT(LAYOUT_PACKING) | LAYOUT_BIT(LAYOUT_MATRIX) |
                                LAYOUT_BIT(IR_BINDING) | LAYOUT_BIT(IR_OFFSET);
    if (parser->token->kind < TOKEN_WORD)
        parser_expected(parser, "a layout qualifier");
    const struct token *name = parser->token++;
    const struct layout_name *row = find_layout_name(parser, name->word->text);
    if (!row)
        glsl_fatal(parser->unit, name->position, "Tesla has no layout qualifier '%s'",
                   name->word->text);
    parser_require(parser, name->position, row->feature, row->name);

    unsigned bit = LAYOUT_BIT(row->kind);
    int32_t value =
        row->value == TAKES_NUMBER ? parse_layout_number(parser, row->name) : row->value;
    if (*listed & bit & ~repeatable)
        parser_require(parser, name->position, FEATURE_ENHANCED_LAYOUTS,
                       "repeating a layout qualifier");
    if (row->kind == LAYOUT_PRIMITIVE && (layout->given & bit) &&
        layout->values[row->kind] != value)
        parser_error(parser, name->position, "this layout names two different primitives");
    *listed |= bit;
    layout->given |= bit;
    layout->values[row->kind] = value;
}

static void
parse_layout(struct parser *parser, struct qualifiers *qualifiers, uint32_t position)
{
    if (qualifiers->layout)
        parser_require(parser, position, FEATURE_PACK_420, "a second layout(...)");
    else
        qualifiers->layout = ARENA_NEW(parser->arena, struct layout);
    unsigned listed = 0;
    expect_token(parser, TOKEN_OPEN_PAREN);
    do
        parse_layout_item(parser, qualifiers->layout, &listed);
    while (accept_token(parser, TOKEN_COMMA));
    expect_token(parser, TOKEN_CLOSE_PAREN);
}

static void
parse_subroutine_types(struct parser *parser, struct qualifiers *qualifiers)
{
    do {
        const struct token *name = expect_identifier(parser);
        const struct symbol *symbol = name->word->symbol;
        if (symbol && symbol->kind == SYMBOL_TYPE && symbol->type->base == IR_SUBROUTINE)
            VECTOR_PUSH(parser->arena, &qualifiers->subroutine_types, symbol->type);
        else
            glsl_fatal(parser->unit, name->position, "'%s' is not a subroutine type",
                       name->word->text);
    } while (accept_token(parser, TOKEN_COMMA));
    expect_token(parser, TOKEN_CLOSE_PAREN);
}

/* The qualifiers that this one excludes, itself among them. */
static unsigned
rivals_of(const struct parser *parser, enum token_kind kind, bool of_parameter)
{
    unsigned bit = QUALIFIER_BIT(kind);
    if (of_parameter && (bit & QUALIFIERS_STORAGE))
        return kind == TOKEN_CONST ? bit : QUALIFIERS_STORAGE & ~QUALIFIER_BIT(TOKEN_CONST);
    if (kind == TOKEN_OUT && parser_has(parser, FEATURE_GPU_SHADER4) &&
        stage_is(parser, NV50CC_STAGE_FRAGMENT))
        return QUALIFIERS_STORAGE & ~QUALIFIER_BIT(TOKEN_VARYING);
    return bit & QUALIFIERS_STORAGE         ? QUALIFIERS_STORAGE
           : bit & QUALIFIERS_INTERPOLATION ? QUALIFIERS_INTERPOLATION
           : bit & QUALIFIERS_PRECISION     ? QUALIFIERS_PRECISION
           : kind == TOKEN_LAYOUT           ? 0
                                            : bit;
}

/* The order is invariant, interpolation, centroid, storage, precision, and layout comes before
 * centroid. These are the qualifiers that must not come before this one. */
static unsigned
followers_of(const struct parser *parser, enum token_kind kind)
{
    unsigned bit = QUALIFIER_BIT(kind);
    if (kind == TOKEN_CONST)
        return QUALIFIERS_STORAGE | QUALIFIERS_PRECISION;
    if ((bit & QUALIFIERS_STORAGE) || kind == TOKEN_SUBROUTINE)
        return QUALIFIERS_PRECISION;
    if (bit & QUALIFIERS_PRECISION)
        return 0;
    unsigned followers = QUALIFIERS_STORAGE | QUALIFIERS_PRECISION;
    if (!parser_has(parser, FEATURE_GPU_SHADER4))
        followers |= QUALIFIER_BIT(TOKEN_CENTROID);
    return kind == TOKEN_INVARIANT ? followers | QUALIFIERS_INTERPOLATION : followers;
}

static const char *
first_qualifier_name(unsigned words)
{
    static const char *const names[] = {
        "const", "attribute", "varying",   "uniform",       "in",         "out",
        "inout", "smooth",    "flat",      "noperspective", "lowp",       "mediump",
        "highp", "centroid",  "invariant", "layout",        "subroutine",
    };
    return names[__builtin_ctz(words)];
}

static void
check_against_earlier(struct parser *parser, unsigned earlier, const struct token *keyword,
                      bool of_parameter)
{
    unsigned rivals = earlier & rivals_of(parser, keyword->kind, of_parameter);
    unsigned followers = earlier & followers_of(parser, keyword->kind);
    if (rivals)
        parser_error(parser, keyword->position, "'%s' cannot follow '%s'", keyword->word->text,
                     first_qualifier_name(rivals));
    else if (followers)
        parser_require(parser, keyword->position, FEATURE_PACK_420,
                       arena_printf(parser->arena, "'%s' after '%s'", keyword->word->text,
                                    first_qualifier_name(followers)));
}

void
parse_given_qualifiers(struct parser *parser, struct qualifiers *qualifiers, bool of_parameter)
{
    while (parser->token->kind >= TOKEN_CONST) {
        const struct token *keyword = parser->token++;
        unsigned bit = QUALIFIER_BIT(keyword->kind);
        if (qualifiers->words)
            check_against_earlier(parser, qualifiers->words, keyword, of_parameter);
        qualifiers->words |= bit;

        if (bit & QUALIFIERS_INTERPOLATION)
            qualifiers->interpolation = IR_SMOOTH + keyword->kind - TOKEN_SMOOTH;
        else if (bit & QUALIFIERS_PRECISION)
            qualifiers->precision = IR_LOWP + keyword->kind - TOKEN_LOWP;
        else if (keyword->kind == TOKEN_LAYOUT)
            parse_layout(parser, qualifiers, keyword->position);
        else if (keyword->kind == TOKEN_SUBROUTINE && accept_token(parser, TOKEN_OPEN_PAREN))
            parse_subroutine_types(parser, qualifiers);
    }
    /* EXT_gpu_shader4 spells a fragment output `varying out`. */
    if (has_qualifier(qualifiers, TOKEN_OUT))
        qualifiers->words &= ~QUALIFIER_BIT(TOKEN_VARYING);
}

void
parser_allow_qualifiers(struct parser *parser, const struct qualifiers *qualifiers,
                        unsigned allowed, const char *what)
{
    if (qualifiers->words & ~allowed)
        parser_error(parser, qualifiers->position, "%s cannot be '%s'", what,
                     first_qualifier_name(qualifiers->words & ~allowed));
}

void
parser_allow_layouts(struct parser *parser, const struct qualifiers *qualifiers, unsigned allowed,
                     const char *what)
{
    const struct layout *layout = qualifiers->layout;
    if (!layout || !(layout->given & ~allowed))
        return;
    int kind = __builtin_ctz(layout->given & ~allowed);
    const struct layout_name *row = layout_names;
    while (row->kind != kind || (row->value != TAKES_NUMBER && row->value != layout->values[kind]))
        row++;
    parser_error(parser, qualifiers->position, "%s cannot have the layout '%s'", what, row->name);
}
