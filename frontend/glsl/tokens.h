#ifndef FRONTEND_GLSL_TOKENS_H
#define FRONTEND_GLSL_TOKENS_H

#include "util/vector.h"

/* PUNCTUATOR(ID, spelling). The binary operators come first, then the assignments. */
#define PUNCTUATORS(PUNCTUATOR)                                                                    \
    PUNCTUATOR(STAR, "*")                                                                          \
    PUNCTUATOR(SLASH, "/")                                                                         \
    PUNCTUATOR(PERCENT, "%")                                                                       \
    PUNCTUATOR(PLUS, "+")                                                                          \
    PUNCTUATOR(MINUS, "-")                                                                         \
    PUNCTUATOR(SHIFT_LEFT, "<<")                                                                   \
    PUNCTUATOR(SHIFT_RIGHT, ">>")                                                                  \
    PUNCTUATOR(AMPERSAND, "&")                                                                     \
    PUNCTUATOR(CARET, "^")                                                                         \
    PUNCTUATOR(BAR, "|")                                                                           \
    PUNCTUATOR(LESS, "<")                                                                          \
    PUNCTUATOR(GREATER, ">")                                                                       \
    PUNCTUATOR(LESS_EQUAL, "<=")                                                                   \
    PUNCTUATOR(GREATER_EQUAL, ">=")                                                                \
    PUNCTUATOR(EQUAL, "==")                                                                        \
    PUNCTUATOR(NOT_EQUAL, "!=")                                                                    \
    PUNCTUATOR(AND, "&&")                                                                          \
    PUNCTUATOR(XOR, "^^")                                                                          \
    PUNCTUATOR(OR, "||")                                                                           \
    PUNCTUATOR(ASSIGN, "=")                                                                        \
    PUNCTUATOR(STAR_ASSIGN, "*=")                                                                  \
    PUNCTUATOR(SLASH_ASSIGN, "/=")                                                                 \
    PUNCTUATOR(PERCENT_ASSIGN, "%=")                                                               \
    PUNCTUATOR(PLUS_ASSIGN, "+=")                                                                  \
    PUNCTUATOR(MINUS_ASSIGN, "-=")                                                                 \
    PUNCTUATOR(SHIFT_LEFT_ASSIGN, "<<=")                                                           \
    PUNCTUATOR(SHIFT_RIGHT_ASSIGN, ">>=")                                                          \
    PUNCTUATOR(AMPERSAND_ASSIGN, "&=")                                                             \
    PUNCTUATOR(CARET_ASSIGN, "^=")                                                                 \
    PUNCTUATOR(BAR_ASSIGN, "|=")                                                                   \
    PUNCTUATOR(OPEN_BRACKET, "[")                                                                  \
    PUNCTUATOR(DOT, ".")                                                                           \
    PUNCTUATOR(INCREMENT, "++")                                                                    \
    PUNCTUATOR(DECREMENT, "--")                                                                    \
    PUNCTUATOR(BANG, "!")                                                                          \
    PUNCTUATOR(TILDE, "~")                                                                         \
    PUNCTUATOR(QUESTION, "?")                                                                      \
    PUNCTUATOR(COLON, ":")                                                                         \
    PUNCTUATOR(SEMICOLON, ";")                                                                     \
    PUNCTUATOR(COMMA, ",")                                                                         \
    PUNCTUATOR(OPEN_PAREN, "(")                                                                    \
    PUNCTUATOR(CLOSE_PAREN, ")")                                                                   \
    PUNCTUATOR(CLOSE_BRACKET, "]")                                                                 \
    PUNCTUATOR(OPEN_BRACE, "{")                                                                    \
    PUNCTUATOR(CLOSE_BRACE, "}")                                                                   \
    PUNCTUATOR(HASH, "#")                                                                          \
    PUNCTUATOR(PASTE, "##")

enum token_kind {
#define PUNCTUATOR(id, spelling) TOKEN_##id,
    PUNCTUATORS(PUNCTUATOR)
#undef PUNCTUATOR
        TOKEN_NUMBER,
    TOKEN_STRAY,     /* a byte that is no part of GLSL */
    TOKEN_END,       /* of the text, of a directive's line or of a macro's argument */
    TOKEN_PARAMETER, /* in a macro's body */

    /* The rest have a `word`. The lexer calls them all TOKEN_WORD, and the parser sees none. */
    TOKEN_WORD,
    TOKEN_IDENTIFIER,
    TOKEN_RESERVED,
    TOKEN_TYPE,
    TOKEN_UNSIGNED,
    TOKEN_STRUCT,
    TOKEN_TRUE,
    TOKEN_FALSE,
    TOKEN_IF,
    TOKEN_ELSE,
    TOKEN_SWITCH,
    TOKEN_CASE,
    TOKEN_DEFAULT,
    TOKEN_FOR,
    TOKEN_WHILE,
    TOKEN_DO,
    TOKEN_BREAK,
    TOKEN_CONTINUE,
    TOKEN_RETURN,
    TOKEN_DISCARD,
    TOKEN_PRECISION,

    /* Qualifiers. */
    TOKEN_CONST,
    TOKEN_ATTRIBUTE,
    TOKEN_VARYING,
    TOKEN_UNIFORM,
    TOKEN_IN,
    TOKEN_OUT,
    TOKEN_INOUT,
    TOKEN_SMOOTH,
    TOKEN_FLAT,
    TOKEN_NOPERSPECTIVE,
    TOKEN_LOWP,
    TOKEN_MEDIUMP,
    TOKEN_HIGHP,
    TOKEN_CENTROID,
    TOKEN_INVARIANT,
    TOKEN_LAYOUT,
    TOKEN_SUBROUTINE,
    TOKEN_KIND_COUNT
};

struct token {
    uint8_t kind;          /* enum token_kind */
    bool is_spaced : 1;    /* in a macro's body: follows white space */
    bool is_exhausted : 1; /* named a macro during that macro's own expansion, so never expands */
    uint16_t length;       /* of a number or stray byte */
    uint32_t position;     /* for a token from a macro, where the macro was used */
    union {
        struct word *word;
        const char *text; /* of a number or stray byte */
        uintptr_t parameter;
    };
};

struct token_list {
    VECTOR(struct token) tokens;
};

/* How tightly a binary operator binds, in GLSL and in #if; 0 for any other token. */
extern const uint8_t token_precedence[TOKEN_KIND_COUNT];

const char *punctuator_spelling(enum token_kind kind);
const char *token_spelling(struct arena *arena, const struct token *token);

#endif
