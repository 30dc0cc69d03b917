/* Reads the ir_declarations option: a small part of GLSL's syntax.
 *
 *   struct Light { vec3 position; float weights[2]; };
 *   layout(std140, row_major) uniform Scene { mat4 view; Light lights[4]; };
 *   out Vertex { flat int id; vec2 uv; } vertex;
 *   uniform vec2 scale = vec2(0.5, 2);
 *   layout(index = 1) out vec4 weight;
 */
#include "frontend/ir/reader/recovered.h"

#include <ctype.h>
#include <stdlib.h>

struct parser {
    struct ir_context *context;
    struct ir_recovered *recovered;
    struct word token; /* empty at the end */
};

struct said {
    struct ir_qualifiers qualifiers;
    enum ir_packing packing;
    bool is_uniform;
};

const struct declared *
find_declared(const struct ir_recovered *recovered, enum declared_kind kind, struct word name)
{
    for (uint32_t i = 0; i < recovered->declared.count; i++)
        if (recovered->declared.items[i].kind == kind &&
            word_equals(name, recovered->declared.items[i].name))
            return &recovered->declared.items[i];
    return NULL;
}

static bool
is_token_byte(unsigned char byte)
{
    return isalnum(byte) || byte == '_' || byte == '.' || byte == '-' || byte == '+';
}

/* Gives the current token, and moves to the next. */
static struct word
advance(struct parser *parser)
{
    struct word taken = parser->token;
    const char *start = taken.text + taken.length;
    start += strspn(start, " \t\r\n");
    uint32_t length = *start != '\0';
    while (is_token_byte(start[0]) && is_token_byte(start[length]))
        length++;
    parser->token = (struct word){start, length};
    return taken;
}

static _Noreturn void
expected(const struct parser *parser, const char *wanted)
{
    report_fatal(parser->context->compilation, NO_LOCATION,
                 "ir_declarations: expected %s %s%.40s%s", wanted,
                 parser->token.length ? "at `" : "at the end", parser->token.text,
                 parser->token.length ? "'" : "");
}

static bool
accept(struct parser *parser, const char *token)
{
    if (!word_equals(parser->token, token))
        return false;
    advance(parser);
    return true;
}

static void
expect(struct parser *parser, const char *token)
{
    if (!accept(parser, token))
        expected(parser, arena_printf(parser->context->arena, "`%s'", token));
}

static const char *
parse_name(struct parser *parser)
{
    if (!isalpha((unsigned char)parser->token.text[0]) && parser->token.text[0] != '_')
        expected(parser, "a name");
    struct word name = advance(parser);
    return ir_intern(parser->context, name.text, name.length);
}

static uint32_t
parse_count(struct parser *parser)
{
    char *end;
    unsigned long count = strtoul(parser->token.text, &end, 10);
    if (!parser->token.length || end != parser->token.text + parser->token.length ||
        count > LIMIT_CONSTANT_BUFFER_BYTES)
        expected(parser, "a count of at most 65536");
    advance(parser);
    return count;
}

/* -1, and stays, if the token is not in the list. */
static int
accept_choice(struct parser *parser, const struct ir_words *list)
{
    int index = ir_find_word(list, parser->token.text, parser->token.length);
    if (index >= 0)
        advance(parser);
    return index;
}

static void
parse_layout(struct parser *parser, struct said *said)
{
    expect(parser, "(");
    do {
        int index = accept_choice(parser, &ir_packing_words);
        if (index >= 0) {
            said->packing = index;
        } else if ((index = accept_choice(parser, &ir_matrix_layout_words)) >= 0) {
            said->qualifiers.matrix_layout = index;
        } else if ((index = accept_choice(parser, &ir_layout_words)) >= 0) {
            expect(parser, "=");
            ir_set_layout(&said->qualifiers, index, parse_count(parser));
        } else {
            expected(parser, "a layout");
        }
    } while (accept(parser, ","));
    expect(parser, ")");
}

static struct said
parse_qualifiers(struct parser *parser)
{
    struct said said = {0};
    for (;;) {
        int interpolation = accept_choice(parser, &ir_interpolation_words);
        if (interpolation >= 0)
            said.qualifiers.interpolation = interpolation;
        else if (accept(parser, "layout"))
            parse_layout(parser, &said);
        else if (accept(parser, "uniform"))
            said.is_uniform = true;
        else if (ir_set_flag(ir_qualifier_flags, &said.qualifiers, parser->token.text,
                             parser->token.length))
            advance(parser);
        else if (accept_choice(parser, &ir_precision_words) < 0 && !accept(parser, "in") &&
                 !accept(parser, "out"))
            return said;
    }
}

static const struct ir_type *
type_at(const struct parser *parser)
{
    const struct declared *declared =
        find_declared(parser->recovered, DECLARED_TYPE, parser->token);
    const struct ir_type *type =
        declared ? declared->type : ir_find_type(parser->token.text, parser->token.length);
    return type && type->base != IR_VOID && type->base != IR_INTERFACE ? type : NULL;
}

static const struct ir_type *
parse_dimensions(struct parser *parser, const struct ir_type *element, unsigned depth)
{
    if (!accept(parser, "["))
        return element;
    uint32_t length = parse_count(parser);
    expect(parser, "]");
    if (!length || element->nesting + depth >= LIMIT_NESTING)
        expected(parser, "a length over 0, and no more than 256 levels of nesting,");
    return ir_array_type(parser->context, parse_dimensions(parser, element, depth + 1), length);
}

static const struct ir_type *
parse_type(struct parser *parser)
{
    const struct ir_type *type = type_at(parser);
    if (!type || type->nesting >= LIMIT_NESTING)
        expected(parser, "a type");
    advance(parser);
    return parse_dimensions(parser, type, 0);
}

static struct ir_type *
parse_record(struct parser *parser, enum ir_base base, const struct said *whole)
{
    const char *name = parse_name(parser);
    VECTOR(struct ir_field) fields = {0};
    expect(parser, "{");
    do {
        struct ir_field field = {.qualifiers = parse_qualifiers(parser).qualifiers};
        if (!field.qualifiers.matrix_layout)
            field.qualifiers.matrix_layout = whole->qualifiers.matrix_layout;
        const struct ir_type *type = parse_type(parser);
        do {
            field.name = parse_name(parser);
            field.type = parse_dimensions(parser, type, 0);
            VECTOR_PUSH(parser->context->arena, &fields, field);
        } while (accept(parser, ","));
        expect(parser, ";");
    } while (!accept(parser, "}"));

    struct ir_type *record =
        ir_record_type(parser->context, base, name, fields.items, fields.count);
    record->packing = whole->packing;
    return record;
}

static void
add(struct parser *parser, struct declared declared)
{
    VECTOR_PUSH(parser->context->arena, &parser->recovered->declared, declared);
}

static void
parse_block(struct parser *parser, const struct said *said)
{
    const struct ir_type *block = parse_record(parser, IR_INTERFACE, said);
    add(parser, (struct declared){DECLARED_TYPE, block->name, block, said->qualifiers});
    if (parser->token.length && !WORD_IS(parser->token, ";")) {
        parse_name(parser); /* the IR has the instance's name and size */
        while (accept(parser, "["))
            while (parser->token.length && !accept(parser, "]"))
                advance(parser);
        return;
    }
    for (uint32_t i = 0; said->is_uniform && i < block->length; i++)
        add(parser,
            (struct declared){DECLARED_MEMBER, block->fields[i].name, block, said->qualifiers});
}

/* False, and stays, if the token is no value. */
static bool
accept_component(struct parser *parser, enum ir_base base, uint32_t *bits)
{
    char *end;
    double number = strtod(parser->token.text, &end);
    if (WORD_IS(parser->token, "true") || WORD_IS(parser->token, "false"))
        number = WORD_IS(parser->token, "true");
    else if (end == parser->token.text || isalpha((unsigned char)parser->token.text[0]))
        return false;
    if (base != IR_FLOAT && !(number >= INT32_MIN && number <= UINT32_MAX))
        expected(parser, "a 32-bit integer");
    *bits = base == IR_FLOAT  ? float_to_bits(number)
            : base == IR_BOOL ? (number != 0 ? IR_TRUE : 0)
                              : (uint32_t)(int64_t)number;
    advance(parser);
    return true;
}

/* Every component is written out; the constructors around them are passed over. */
static const uint32_t *
parse_initializer(struct parser *parser, const struct ir_type *type)
{

    VECTOR(uint32_t) components = {0};
    while (parser->token.length && !WORD_IS(parser->token, ";")) {
        uint32_t bits;
        if (accept_component(parser, ir_without_arrays(type)->base, &bits)) {
            VECTOR_PUSH(parser->context->arena, &components, bits);
        } else if (accept(parser, "[")) {
            while (parser->token.length && !accept(parser, "]"))
                advance(parser);
        } else if (type_at(parser) || strchr("(){},", parser->token.text[0])) {
            advance(parser);
        } else {
            expected(parser, "a number");
        }
    }
    if (!ir_is_numeric(ir_without_arrays(type)) || components.count != type->component_count)
        expected(parser, "a number for each component of a scalar, vector, matrix or array,");
    return components.items;
}

static void
parse_variable(struct parser *parser, const struct said *said)
{
    struct declared variable = {DECLARED_VARIABLE, .layout = said->qualifiers};
    variable.type = parse_type(parser);
    variable.name = parse_name(parser);
    variable.type = parse_dimensions(parser, variable.type, 0);
    if (accept(parser, "="))
        variable.components = parse_initializer(parser, variable.type);
    add(parser, variable);
}

static void
parse_declaration(struct parser *parser)
{
    struct said said = parse_qualifiers(parser);
    if (accept(parser, "struct")) {
        const struct ir_type *type = parse_record(parser, IR_STRUCT, &said);
        add(parser, (struct declared){DECLARED_TYPE, type->name, type});
    } else if (type_at(parser)) {
        parse_variable(parser, &said);
    } else {
        parse_block(parser, &said);
    }
    if (parser->token.length)
        expect(parser, ";");
}

struct ir_recovered *
recovered_facts(struct ir_context *context)
{
    if (context->recovered)
        return context->recovered;
    context->recovered = ARENA_NEW(context->arena, struct ir_recovered);
    const char *text = context->compilation->settings->option_texts[OPTION_IR_DECLARATIONS];
    struct parser parser = {context, context->recovered, {text ? text : ""}};
    advance(&parser);
    while (parser.token.length)
        parse_declaration(&parser);
    return context->recovered;
}
