/* What the parser's files share. It descends the grammar over an array of tokens, checks each
 * construct as it ends, and builds the IR at once. A syntax error costs its statement. After any
 * other the parser goes on with a poisoned value, which later checks accept in silence. */
#ifndef FRONTEND_GLSL_PARSE_PARSER_H
#define FRONTEND_GLSL_PARSE_PARSER_H

#include "api/limits.h"
#include "frontend/glsl/unit.h"
#include "frontend/ir/builtin_variables.h"

enum symbol_kind {
    SYMBOL_VARIABLE,
    SYMBOL_CONSTANT,
    SYMBOL_TYPE,
    SYMBOL_BLOCK,
    SYMBOL_PRECISION, /* a type's default */
    SYMBOL_GL_IN,
};

struct symbol {
    struct word *word;
    struct symbol *hidden;   /* what the word meant before */
    struct symbol *previous; /* in order of declaration */
    uint32_t scope;
    uint8_t kind;        /* enum symbol_kind */
    bool is_predeclared; /* a built-in, made when first mentioned */
    union {
        struct ir_variable *variable;
        struct ir_expr *constant;
        const struct ir_type *type;
        enum ir_precision precision;
        unsigned block_modes; /* a bit for each enum ir_mode that has a block of this name */
    };
};

/* A function with many overloads has them in hash tables too: by their parameters' types, and by
 * shape, which is the same but for not telling int from float. */
enum overload_key { BY_NAME, BY_TYPES, BY_SHAPE, OVERLOAD_KEY_COUNT };

/* One signature of a user's function. */
struct overload {
    struct ir_function *function;
    struct overload *next[OVERLOAD_KEY_COUNT];
    uint32_t earlier_count; /* of those with its name */
    uint8_t return_precision;
    bool is_pure; /* is defined, and assigns to nothing outside itself */
};

struct parameter {
    struct ir_variable *variable;
    const struct token *name; /* NULL if it has none */
    uint32_t position;
};

struct value {
    struct ir_expr *expr;
    uint32_t position;
    bool is_place; /* could be assigned to, were its variable writable */
};

/* A point between the operands of one expression. */
struct checkpoint {
    struct ir_statement *last;
    uint32_t effect_count;
};

struct folding {
    uint32_t comma_count;
    uint32_t builtin_call_count;
};

struct argument {
    struct value value;
    struct checkpoint after;
};

/* Good until the next expression is parsed. */
struct arguments {
    struct argument *items;
    uint32_t count;
    bool has_poison;
};

/* The innermost loop or switch. */
struct breakable {
    struct breakable *outer;
    bool is_switch;
    uint32_t break_count;
    /* Of a switch: its `continue` statements, and the flag that they set. */
    VECTOR(struct ir_statement *) continues;
    struct ir_variable *has_continued;
};

struct parser {
    const struct token *token; /* the next one */
    struct ir_builder builder;
    struct unit *unit;
    const struct language *language;
    struct arena *arena;
    struct ir_shader *shader;
    struct ir_expr *poison;
    struct recovery *recovery; /* of the innermost parse_list */

    uint32_t scope; /* 0 is the global one */
    struct symbol *latest_symbol;
    unsigned expression_depth;
    unsigned statement_depth;

    VECTOR(struct argument) argument_stack;
    const struct token *unused_result; /* starts an expression whose value nothing will read */
    /* Comparing these before and after an expression tells what it holds. */
    uint32_t effect_count; /* assignments, and calls that make some */
    uint32_t costly_count; /* those, other calls and texture lookups: all worth a branch */
    struct folding folding;

    VECTOR(struct parameter) parameters; /* of the latest function header */

    /* Of the function that is being defined. */
    bool has_return;
    bool writes_globals;
    struct breakable *breakable;
    VECTOR(struct ir_variable *) unsized_locals;

    /* What layout declarations have set so far. */
    uint8_t default_packing;       /* enum ir_packing */
    uint8_t default_matrix_layout; /* enum ir_matrix_layout */
    uint32_t default_xfb_buffer;
    uint32_t input_vertex_count; /* as a geometry shader's layout or inputs say; 0 if unknown */
    uint32_t gl_in_length;

    struct ir_variable *builtins[IR_BUILTIN_COUNT]; /* those that have been mentioned */
    uint32_t last_output_write;                     /* a position */
};

/* ---- Tokens and errors ---- */

#define parser_error(parser, ...) glsl_error((parser)->unit, __VA_ARGS__)

/* Parses statements or declarations up to and over the closer. */
void parse_list(struct parser *parser, void (*parse_item)(struct parser *), enum token_kind closer);

/* After an error, goes on with the next item of the innermost list. */
COLD _Noreturn void parser_abandon(struct parser *parser);
COLD _Noreturn void parser_expected(struct parser *parser, const char *what);
COLD void parser_missing(struct parser *parser, enum token_kind kind);

/* Abandons the item if the token would have been a keyword in another version, and says in which.
 */
COLD void parser_refuse_lost_keyword(struct parser *parser, const struct token *token);

/* Reports an error, and gives a poisoned value. */
#define parser_poison(parser, position, ...)                                                       \
    (parser_error(parser, position, __VA_ARGS__), poisoned(parser, position))

static inline struct value
poisoned(const struct parser *parser, uint32_t position)
{
    return (struct value){parser->poison, position};
}

static inline bool
is_poison(struct value value)
{
    return value.expr->type->base == IR_ERROR;
}

static inline bool
next_is(const struct parser *parser, enum token_kind kind)
{
    return parser->token->kind == kind;
}

static inline bool
accept_token(struct parser *parser, enum token_kind kind)
{
    if (!next_is(parser, kind))
        return false;
    parser->token++;
    return true;
}

/* For a punctuator. */
static inline void
expect_token(struct parser *parser, enum token_kind kind)
{
    if (UNLIKELY(!accept_token(parser, kind)))
        parser_missing(parser, kind);
}

static inline const struct token *
expect_identifier(struct parser *parser)
{
    if (UNLIKELY(!next_is(parser, TOKEN_IDENTIFIER)))
        parser_expected(parser, "a name");
    return parser->token++;
}

static inline bool
parser_has(const struct parser *parser, enum feature feature)
{
    return language_has(parser->language, feature);
}

static inline bool
parser_require(struct parser *parser, uint32_t position, enum feature feature, const char *what)
{
    return glsl_require(parser->unit, position, feature, what);
}

static inline bool
stage_is(const struct parser *parser, enum nv50cc_stage stage)
{
    return parser->language->stage == stage;
}

static inline bool
is_unsized(const struct ir_type *type)
{
    return type->base == IR_ARRAY && !type->length;
}

/* Gives the statements that follow the next token's line. */
static inline void
parser_note_line(struct parser *parser)
{
    parser->builder.where = sources_locate_line(&parser->unit->sources, parser->token->position);
}

/* ---- Order of evaluation ----
 *
 * An expression is evaluated only by the statement that finally uses it. So when a later operand
 * turns out to assign to something, the earlier ones are saved by statements put in before it. */

static inline struct checkpoint
parser_checkpoint(const struct parser *parser)
{
    return (struct checkpoint){parser->builder.block->last, parser->effect_count};
}

/* Moves `statements` into the current block, after `last` (NULL: to its start). */
void parser_insert(struct parser *parser, struct ir_statement *last, struct ir_block *statements);

struct ir_expr *parser_save(struct parser *parser, struct checkpoint checkpoint,
                            struct ir_expr *expr, bool as_place);

/* The value, or with `as_place` the place, that the expression had at the checkpoint. */
static inline struct ir_expr *
as_it_was(struct parser *parser, struct checkpoint checkpoint, struct ir_expr *expr, bool as_place)
{
    return LIKELY(checkpoint.effect_count == parser->effect_count)
               ? expr
               : parser_save(parser, checkpoint, expr, as_place);
}

/* ---- scopes.c ---- */

static inline void
open_scope(struct parser *parser)
{
    parser->scope++;
}

void parser_close_scope(struct parser *parser);

/* Hides whatever the word meant. The caller fills in the symbol's meaning. */
struct symbol *parser_push_symbol(struct parser *parser, struct word *word, enum symbol_kind kind);

/* The same, after checking that the user may declare this name here. */
struct symbol *parser_declare(struct parser *parser, const struct token *name,
                              enum symbol_kind kind);
void parser_check_name(struct parser *parser, const struct token *name);

/* ---- predeclared.c ---- */

struct symbol *parser_find_predeclared(struct parser *parser, struct word *word);

/* NULL if the word is not declared. */
static inline struct symbol *
find_symbol(struct parser *parser, struct word *word)
{
    return word->symbol                    ? word->symbol
           : word_starts_with(word, "gl_") ? parser_find_predeclared(parser, word)
                                           : NULL;
}

static inline const char *
ir_name_of(struct parser *parser, struct word *word)
{
    if (!word->name)
        word->name = ir_intern(parser->builder.context, word->text, word->length);
    return word->name;
}

/* IR_NOT_BUILTIN if this shader has no such variable. */
enum ir_builtin_id parser_find_builtin(const struct parser *parser, const struct word *word,
                                       bool in_gl_in);
struct ir_variable *parser_builtin(struct parser *parser, enum ir_builtin_id id);
void parser_report_undeclared(struct parser *parser, const struct token *name);

/* Refuses a built-in array that would have more elements than the chip allows. */
void parser_check_builtin_length(struct parser *parser, const struct ir_variable *variable,
                                 uint32_t length, uint32_t position);

/* ---- expressions.c ---- */

struct value parse_expression(struct parser *parser);
struct value parse_assignment(struct parser *parser);

/* An expression whose value is not wanted. */
void parse_effects(struct parser *parser);

/* Whether a value that began at `before` is a constant expression. Folding finds more constants
 * than the language does: it drops the left side of a comma, and calls built-in functions. */
bool parser_is_constant(struct parser *parser, struct value value, struct folding before,
                        enum feature without_commas);

/* False, after an error about `what`, unless the value is a constant int or uint. */
bool parse_integer_constant(struct parser *parser, const char *what, int32_t *result);

/* ---- operators.c ---- */

/* Whether some version of GLSL converts the one to the other by itself. */
bool parser_can_convert(const struct parser *parser, const struct ir_type *from,
                        const struct ir_type *to);

/* The value as a `type`, or else NULL. It reports a conversion that this version does not make. */
struct ir_expr *parser_convert(struct parser *parser, struct value value,
                               const struct ir_type *type);

/* The same, but it reports that `what` has the wrong type. */
struct ir_expr *parser_coerce(struct parser *parser, struct value value, const struct ir_type *type,
                              const char *what);

/* A bool, which after an error is a constant. */
struct ir_expr *parser_condition(struct parser *parser, struct value value, const char *what);

struct value parser_apply_unary(struct parser *parser, const struct token *symbol,
                                struct value operand);

/* Any binary operator but && and ||. */
struct value parser_apply_binary(struct parser *parser, enum token_kind kind, uint32_t position,
                                 struct value left, struct value right);

/* Counts an assignment to the value. False, after an error, if there can be none. */
bool parser_note_write(struct parser *parser, struct value target);

/* ---- selectors.c ---- */

/* These follow a '[', a '.' and "gl_in". */
struct value parse_index(struct parser *parser, struct value whole);
struct value parse_member(struct parser *parser, struct value whole);
struct value parse_gl_in(struct parser *parser, uint32_t position);

/* ---- calls.c ---- */

/* Arguments are pushed from `first`, the stack's height before, and then taken all together. */
void parser_push_argument(struct parser *parser, struct value value);
struct arguments parser_take_arguments(struct parser *parser, uint32_t first);

/* From '(' to ')'. */
struct arguments parse_arguments(struct parser *parser);

/* Leaves each argument as it was when its turn came. */
void parser_settle_arguments(struct parser *parser, struct arguments arguments);

struct value parse_call(struct parser *parser, const struct token *name);
struct value parse_subroutine_call(struct parser *parser, struct value selector);

/* Its `overloads` are the prototype of a subroutine type. */
static inline struct word *
parser_subroutine_word(struct parser *parser, const struct ir_type *type)
{
    return words_intern_pair(&parser->unit->words, type, 0);
}

/* What a void function gives. It never enters the IR. */
struct ir_expr *parser_void_value(struct parser *parser);

/* Writes the value that a call left in `result` to an out argument. */
void parser_write_back(struct parser *parser, struct value target, struct ir_expr *result);

/* ---- overloads.c ---- */

void parser_add_overload(struct parser *parser, struct word *name, struct overload *overload);

/* The one whose parameters have just the arguments' types, or NULL. */
struct overload *parser_exact_overload(struct parser *parser, struct word *name,
                                       struct arguments arguments);

/* The one that takes the arguments best once they are converted, or NULL. A tie is an error. */
const struct overload *parser_closest_overload(struct parser *parser, const struct token *name,
                                               struct arguments arguments);

bool overload_has_types(const struct overload *overload, struct arguments arguments);
bool parser_overload_takes(const struct parser *parser, const struct overload *overload,
                           struct arguments arguments);

/* ---- constructors.c ---- */

/* The next token is the '('. */
struct value parse_constructor(struct parser *parser, const struct ir_type *type,
                               uint32_t position);

/* An expression, or a list in braces that makes a `type`. */
struct value parse_initializer(struct parser *parser, const struct ir_type *type);

/* Whether the types are the same but for sizes that `declared` leaves open. */
bool sizes_complete(const struct ir_type *declared, const struct ir_type *type);

/* ---- statements.c, switch.c ---- */

void parse_statement(struct parser *parser);

void parse_switch(struct parser *parser);

/* Leaves any switches on the way to the loop. */
void parser_emit_continue(struct parser *parser);

void parser_enter_statement(struct parser *parser);

#endif
