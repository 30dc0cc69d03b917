/* What the files that parse declarations share. */
#ifndef FRONTEND_GLSL_PARSE_DECLARATIONS_H
#define FRONTEND_GLSL_PARSE_DECLARATIONS_H

#include "frontend/glsl/parse/parser.h"

/* GL's limits on Tesla that only the language checks. */
enum {
    TEXTURE_UNIT_COUNT = 64,
    TEXTURE_COORDINATE_COUNT = 8,
    UNIFORM_COMPONENT_COUNT = LIMIT_CONSTANT_BUFFER_BYTES / 4,
    UNIFORM_LOCATION_COUNT = 3 * UNIFORM_COMPONENT_COUNT - 4,
    UNIFORM_BINDING_COUNT = 52,
    FEEDBACK_BUFFER_COUNT = 4,
    LOWEST_TEXEL_OFFSET = -8,
    HIGHEST_TEXEL_OFFSET = 7,
};

/* What a layout(...) can set. The numbers of enum ir_layout come first. */
enum layout_kind {
    LAYOUT_MAX_VERTICES = IR_LAYOUT_COUNT,
    LAYOUT_PACKING,
    LAYOUT_MATRIX,
    LAYOUT_PRIMITIVE,
    LAYOUT_DEPTH,
    LAYOUT_ORIGIN,
    LAYOUT_CENTER,
    LAYOUT_EARLY_TESTS,
    LAYOUT_KIND_COUNT
};

#define LAYOUT_BIT(kind) (1u << (kind))
#define QUALIFIER_BIT(kind) (1u << ((kind)-TOKEN_CONST))

enum {
    QUALIFIERS_STORAGE = QUALIFIER_BIT(TOKEN_INOUT + 1) - QUALIFIER_BIT(TOKEN_CONST),
    QUALIFIERS_INTERPOLATION = QUALIFIER_BIT(TOKEN_NOPERSPECTIVE + 1) - QUALIFIER_BIT(TOKEN_SMOOTH),
    QUALIFIERS_PRECISION = QUALIFIER_BIT(TOKEN_HIGHP + 1) - QUALIFIER_BIT(TOKEN_LOWP),
    LAYOUTS_FEEDBACK =
        LAYOUT_BIT(IR_XFB_BUFFER) | LAYOUT_BIT(IR_XFB_OFFSET) | LAYOUT_BIT(IR_XFB_STRIDE),
};

struct layout {
    uint32_t given; /* LAYOUT_BITs */
    int32_t values[LAYOUT_KIND_COUNT];
};

struct qualifiers {
    uint32_t position;
    uint32_t words; /* QUALIFIER_BITs */
    uint8_t interpolation;
    uint8_t precision;
    struct layout *layout; /* NULL without layout(...) */
    VECTOR(const struct ir_type *) subroutine_types;
};

static inline bool
has_qualifier(const struct qualifiers *qualifiers, enum token_kind kind)
{
    return qualifiers->words & QUALIFIER_BIT(kind);
}

static inline bool
has_layout(const struct qualifiers *qualifiers, unsigned kind)
{
    return qualifiers->layout && (qualifiers->layout->given & LAYOUT_BIT(kind));
}

static inline int32_t
layout_or(const struct qualifiers *qualifiers, unsigned kind, int32_t otherwise)
{
    return has_layout(qualifiers, kind) ? qualifiers->layout->values[kind] : otherwise;
}

/* ---- qualifiers.c ---- */

void parse_given_qualifiers(struct parser *parser, struct qualifiers *qualifiers,
                            bool of_parameter);

static inline void
parse_qualifiers(struct parser *parser, struct qualifiers *qualifiers, bool of_parameter)
{
    *qualifiers = (struct qualifiers){.position = parser->token->position};
    if (parser->token->kind >= TOKEN_CONST)
        parse_given_qualifiers(parser, qualifiers, of_parameter);
}

/* Each reports the first qualifier that is not in `allowed`, as one that `what` cannot have. */
void parser_allow_qualifiers(struct parser *parser, const struct qualifiers *qualifiers,
                             unsigned allowed, const char *what);
void parser_allow_layouts(struct parser *parser, const struct qualifiers *qualifiers,
                          unsigned allowed, const char *what);

/* ---- layouts.c ---- */

/* Checks the layout of a variable that is in no block, and records it. */
void parser_apply_layout(struct parser *parser, const struct qualifiers *qualifiers,
                         const struct ir_type *type, enum ir_mode mode,
                         struct ir_qualifiers *result);

/* A declaration such as `layout(triangles) in;`. */
void parser_apply_default_layout(struct parser *parser, const struct qualifiers *qualifiers);

/* Copies these layouts, where given. */
void copy_layouts(const struct qualifiers *qualifiers, unsigned layouts,
                  struct ir_qualifiers *result);

/* For an array, each element takes one of the `count` bindings. */
void parser_check_binding(struct parser *parser, const struct qualifiers *qualifiers,
                          const struct ir_type *type, uint32_t count);
void parser_check_component(struct parser *parser, const struct qualifiers *qualifiers,
                            const struct ir_type *type);

/* Records the xfb_ layouts of an output, block or member, whose buffer is `buffer` unless given. */
void parser_apply_feedback(struct parser *parser, const struct qualifiers *qualifiers,
                           const struct ir_type *type, uint32_t buffer,
                           struct ir_qualifiers *result);

/* ---- types.c ---- */

/* A type's name or a struct's definition, and any [sizes] after it. */
const struct ir_type *parse_type(struct parser *parser);

const struct ir_type *parse_dimensions(struct parser *parser, const struct ir_type *element);

/* The type with any [sizes] that come next. */
static inline const struct ir_type *
parse_array_suffix(struct parser *parser, const struct ir_type *type)
{
    return next_is(parser, TOKEN_OPEN_BRACKET) ? parse_dimensions(parser, type) : type;
}

bool parser_sees_type(struct parser *parser);

/* Only the outermost size may be left open. */
void parser_check_inner_sizes(struct parser *parser, const struct ir_type *type, uint32_t position);

/* The precision that is written or else in force; none outside GLSL ES. */
enum ir_precision parser_settle_precision(struct parser *parser,
                                          const struct qualifiers *qualifiers,
                                          const struct ir_type *type, uint32_t position);
void parse_precision_statement(struct parser *parser);

struct member {
    const struct token *name;
    const struct ir_type *type;
    struct qualifiers qualifiers;
};

struct members {
    VECTOR(struct member) list;
    struct ir_field *fields; /* with their names, types and precisions */
};

/* From '{' to '}'. */
struct members parse_members(struct parser *parser);
struct ir_type *parser_record_type(struct parser *parser, enum ir_base base, const char *name,
                                   const struct members *members);

/* The field's index, or -1. */
int parser_find_field(struct parser *parser, const struct ir_type *record, struct word *name);

/* ---- declarations.c ---- */

/* In a function, whether a declaration is next rather than an expression. */
bool parser_sees_declaration(struct parser *parser);

/* Any declaration, or a function's definition. */
void parse_declaration(struct parser *parser);

/* The `bool b = ...` of a loop's condition. */
struct value parse_condition_variable(struct parser *parser);

/* ---- interface.c ---- */

/* Where a variable with these qualifiers lives. */
enum ir_mode parser_mode_of(struct parser *parser, const struct qualifiers *qualifiers);

bool parser_is_varying(const struct parser *parser, enum ir_mode mode);
bool parser_may_be_invariant(const struct parser *parser, enum ir_mode mode);

/* Checks interpolation, centroid and invariant, on a variable or a block's member. */
void parser_apply_interpolation(struct parser *parser, const struct qualifiers *qualifiers,
                                const struct ir_type *type, enum ir_mode mode,
                                struct ir_qualifiers *result);
void parser_check_interface_type(struct parser *parser, const struct ir_type *type,
                                 enum ir_mode mode, const struct token *name);

/* A geometry shader's input has an element for each vertex. Gives the type with that size. */
const struct ir_type *parser_size_vertex_array(struct parser *parser, const struct ir_type *type,
                                               uint32_t position);
void parser_set_input_primitive(struct parser *parser, enum ir_primitive primitive,
                                uint32_t position);

/* ---- redeclarations.c ---- */

/* A variable that is declared a second time, to size it or to qualify a built-in. */
void parser_redeclare(struct parser *parser, struct ir_variable *earlier,
                      const struct qualifiers *qualifiers, const struct ir_type *type,
                      enum ir_mode mode, uint32_t position);

/* The names of `invariant a, b;`. */
void parse_invariant_names(struct parser *parser);

/* `instance` is NULL if there is none, and `type` is the block's or an array of it. */
void parser_redeclare_per_vertex(struct parser *parser, const struct ir_type *type,
                                 const struct members *members, enum ir_mode mode,
                                 const struct token *instance);

/* ---- blocks.c, functions.c ---- */

/* The next token is the block's name. */
void parse_block(struct parser *parser, const struct qualifiers *qualifiers);

/* The next token is the '('. */
void parse_function(struct parser *parser, const struct qualifiers *qualifiers,
                    const struct ir_type *return_type, const struct token *name);

#endif
