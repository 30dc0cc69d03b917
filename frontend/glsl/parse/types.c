/* Type specifiers: names, arrays and structs; and precision. */
#include "frontend/glsl/parse/declarations.h"

/* ---- Arrays ---- */

static void
check_nesting(struct parser *parser, unsigned nesting)
{
    if (nesting > LIMIT_NESTING)
        glsl_too_deep(parser->unit, parser->token->position, "arrays and structs");
}

/* After the '['. An open size is 0. */
static uint32_t
parse_size(struct parser *parser)
{
    if (accept_token(parser, TOKEN_CLOSE_BRACKET))
        return 0;
    uint32_t position = parser->token->position;
    int32_t size = 1;
    parse_integer_constant(parser, "an array's size", &size);
    if (size <= 0)
        parser_error(parser, position, "an array's size must be above zero");
    expect_token(parser, TOKEN_CLOSE_BRACKET);
    return MAX(size, 1);
}

/* The first size is the outermost. */
static const struct ir_type *
parse_sizes(struct parser *parser, const struct ir_type *element, unsigned depth)
{
    uint32_t position = parser->token->position;
    if (!accept_token(parser, TOKEN_OPEN_BRACKET))
        return element;
    check_nesting(parser, depth + element->nesting);
    parser->expression_depth++; /* a size can hold a type in its turn */
    uint32_t size = parse_size(parser);
    element = parse_sizes(parser, element, depth + 1);
    parser->expression_depth--;

    if (element->base == IR_ARRAY)
        parser_require(parser, position, FEATURE_ARRAYS_OF_ARRAYS, "an array of arrays");
    if (element->base == IR_VOID)
        parser_error(parser, position, "there are no arrays of void");
    return element->base >= IR_VOID ? &ir_error_type
                                    : ir_array_type(parser->builder.context, element, size);
}

const struct ir_type *
parse_dimensions(struct parser *parser, const struct ir_type *element)
{
    return parse_sizes(parser, element, 1);
}

void
parser_check_inner_sizes(struct parser *parser, const struct ir_type *type, uint32_t position)
{
    for (const struct ir_type *level = type; level->base == IR_ARRAY; level = level->element) {
        if (is_unsized(level->element)) {
            parser_error(parser, position, "only the first size of %s may be left open",
                         type->name);
            return;
        }
    }
}

/* ---- Precision ---- */

/* The type whose default precision applies to this one; NULL if it takes no precision. */
static const struct ir_type *
precision_class(const struct ir_type *type)
{
    type = ir_without_arrays(type);
    if (type->base <= IR_UINT)
        return ir_scalar_type(type->base == IR_FLOAT ? IR_FLOAT : IR_INT);
    return type->base == IR_SAMPLER ? type : NULL;
}

static struct word *
precision_word(struct parser *parser, const struct ir_type *class)
{
    return words_intern_pair(&parser->unit->words, class, 0);
}

static enum ir_precision
initial_precision(const struct parser *parser, const struct ir_type *class)
{
    if (class->base != IR_SAMPLER && !stage_is(parser, NV50CC_STAGE_FRAGMENT))
        return IR_HIGHP;
    if (class->base != IR_SAMPLER)
        return class->base == IR_INT ? IR_MEDIUMP : IR_PRECISION_NONE;
    bool is_plain = class->sampler.result == IR_FLOAT && !class->sampler.is_array &&
                    !class->sampler.is_shadow && class->sampler.dimension != IR_DIMENSION_3D;
    return is_plain ? IR_LOWP : IR_PRECISION_NONE;
}

enum ir_precision
parser_settle_precision(struct parser *parser, const struct qualifiers *qualifiers,
                        const struct ir_type *type, uint32_t position)
{
    if (!qualifiers->precision && !parser->language->is_es)
        return IR_PRECISION_NONE;
    const struct ir_type *class = precision_class(type);
    if (qualifiers->precision && !class && type->base != IR_ERROR)
        parser_error(parser, qualifiers->position, "%s cannot have a precision", type->name);
    if (!class || !parser->language->is_es)
        return IR_PRECISION_NONE;
    if (qualifiers->precision)
        return qualifiers->precision;

    const struct symbol *symbol = precision_word(parser, class)->symbol;
    enum ir_precision precision = symbol ? symbol->precision : initial_precision(parser, class);
    if (!precision)
        parser_error(parser, position, "%s has no precision here: declare 'precision mediump %s;'",
                     type->name, class->name);
    return precision;
}

void
parse_precision_statement(struct parser *parser)
{
    unsigned kind = parser->token->kind;
    if (kind < TOKEN_LOWP || kind > TOKEN_HIGHP)
        parser_expected(parser, "'lowp', 'mediump' or 'highp'");
    uint32_t position = (++parser->token)->position;
    const struct ir_type *type = parse_type(parser);
    if (type == precision_class(type))
        parser_push_symbol(parser, precision_word(parser, type), SYMBOL_PRECISION)->precision =
            IR_LOWP + kind - TOKEN_LOWP;
    else
        parser_error(parser, position, "only float, int and samplers have a default precision");
    expect_token(parser, TOKEN_SEMICOLON);
}

/* ---- Structs, and the members of blocks ---- */

static void
parse_member_declaration(struct parser *parser, struct members *members)
{
    struct qualifiers qualifiers;
    parse_qualifiers(parser, &qualifiers, false);
    if (next_is(parser, TOKEN_STRUCT) && parser_has(parser, FEATURE_GLSL_120_OR_ES))
        parser_error(parser, parser->token->position,
                     "a struct cannot be defined inside a struct or block");
    const struct ir_type *base = parse_type(parser);
    do {
        const struct token *name = expect_identifier(parser);
        const struct ir_type *type = parse_array_suffix(parser, base);
        if (type->base == IR_VOID)
            parser_error(parser, name->position, "'%s' cannot be void", name->word->text);
        if (type->base >= IR_VOID)
            type = ir_scalar_type(IR_BOOL);
        parser_check_inner_sizes(parser, type, name->position);
        VECTOR_PUSH(parser->arena, &members->list, (struct member){name, type, qualifiers});
    } while (accept_token(parser, TOKEN_COMMA));
    expect_token(parser, TOKEN_SEMICOLON);
}

struct members
parse_members(struct parser *parser)
{
    struct members members = {0};
    expect_token(parser, TOKEN_OPEN_BRACE);
    check_nesting(parser, ++parser->expression_depth);
    do
        parse_member_declaration(parser, &members);
    while (!accept_token(parser, TOKEN_CLOSE_BRACE));
    parser->expression_depth--;

    struct ir_field *field = ARENA_ARRAY(parser->arena, struct ir_field, members.list.count);
    members.fields = field;
    for_each_item (member, &members.list) {
        field->name = ir_name_of(parser, member->name->word);
        field->type = member->type;
        field->qualifiers.precision = parser_settle_precision(parser, &member->qualifiers,
                                                              member->type, member->name->position);
        field++;
    }
    return members;
}

static struct word *
field_word(struct parser *parser, const struct ir_type *record, const struct word *name)
{
    return words_intern_pair(&parser->unit->words, record, (uintptr_t)name);
}

struct ir_type *
parser_record_type(struct parser *parser, enum ir_base base, const char *name,
                   const struct members *members)
{
    struct ir_type *type =
        ir_record_type(parser->builder.context, base, name, members->fields, members->list.count);
    check_nesting(parser, type->nesting);
    for (uint32_t i = 0; i < members->list.count; i++) {
        const struct token *field = members->list.items[i].name;
        struct word *word = field_word(parser, type, field->word);
        if (word->number)
            parser_error(parser, field->position, "there is already a member '%s'",
                         field->word->text);
        word->number = i + 1;
    }
    return type;
}

int
parser_find_field(struct parser *parser, const struct ir_type *record, struct word *name)
{
    struct word *word = field_word(parser, record, name);
    if (!word->number) /* perhaps of a built-in struct */
        word->number = ir_find_field(record, name->text, name->length) + 1;
    return (int)word->number - 1;
}

static const struct ir_type *
declare_struct(struct parser *parser, const struct token *name, const struct ir_type *type)
{
    /* Mesa lets engines that paste files together define one struct twice. */
    const struct symbol *earlier = name->word->symbol;
    if (earlier && earlier->kind == SYMBOL_TYPE && earlier->scope == parser->scope &&
        parser_has(parser, FEATURE_GLSL_130_DESKTOP) && ir_types_match(earlier->type, type)) {
        glsl_warning(parser->unit, name->position, "struct '%s' is defined again", type->name);
        return earlier->type;
    }
    parser_declare(parser, name, SYMBOL_TYPE)->type = type;
    return type;
}

static const struct ir_type *
parse_struct(struct parser *parser)
{
    const struct token *name = next_is(parser, TOKEN_OPEN_BRACE) ? NULL : expect_identifier(parser);
    struct members members = parse_members(parser);
    for_each_item (member, &members.list) {
        parser_allow_qualifiers(parser, &member->qualifiers, QUALIFIERS_PRECISION,
                                "a struct's member");
        parser_check_name(parser, member->name);
        if (is_unsized(member->type))
            parser_error(parser, member->name->position, "an array in a struct needs a size");
    }
    const char *spelling = name ? ir_name_of(parser, name->word)
                                : ir_intern_string(parser->builder.context, "__anonymous");
    const struct ir_type *type = parser_record_type(parser, IR_STRUCT, spelling, &members);
    return name ? declare_struct(parser, name, type) : type;
}

/* ---- Any type ---- */

bool
parser_sees_type(struct parser *parser)
{
    if (!next_is(parser, TOKEN_IDENTIFIER))
        return parser->token->kind >= TOKEN_TYPE && parser->token->kind <= TOKEN_STRUCT;
    const struct symbol *symbol = find_symbol(parser, parser->token->word);
    return symbol && symbol->kind == SYMBOL_TYPE;
}

static const struct ir_type *
parse_uncommon_type(struct parser *parser)
{
    if (!parser_sees_type(parser))
        parser_expected(parser, "a type");
    const struct token *token = parser->token++;
    if (token->kind == TOKEN_STRUCT)
        return parse_struct(parser);
    if (token->kind == TOKEN_IDENTIFIER)
        return token->word->symbol->type;
    if (!next_is(parser, TOKEN_TYPE) || parser->token->word->type != ir_scalar_type(IR_INT))
        parser_expected(parser, "'int' after 'unsigned'");
    parser->token++;
    return ir_scalar_type(IR_UINT);
}

const struct ir_type *
parse_type(struct parser *parser)
{
    const struct ir_type *type =
        next_is(parser, TOKEN_TYPE) ? (parser->token++)->word->type : parse_uncommon_type(parser);
    return parse_array_suffix(parser, type);
}
