/* Text to tokens. The common tokens are read inline, in the preprocessor's loop. */
#ifndef FRONTEND_GLSL_PREPROCESS_LEXER_H
#define FRONTEND_GLSL_PREPROCESS_LEXER_H

#include "frontend/glsl/unit.h"

struct lexer {
    const char *at;
    struct unit *unit;
    struct source_file *file;
    uintptr_t origin; /* an address, less this, is a position */
    /* The end of the last comment that had nothing before it on its line: a # may follow it. */
    const char *after_leading_comment;
    bool in_directive; /* so the line's end is a TOKEN_END, which is not passed */
};

enum byte_class {
    BYTE_OTHER,
    BYTE_BLANK,
    BYTE_NEWLINE,
    BYTE_DIGIT,
    BYTE_LETTER,
    BYTE_SINGLE, /* plus the kind of a token that is always this one byte */
};

extern const uint8_t byte_classes[256];

static inline unsigned
byte_class(char byte)
{
    return byte_classes[(unsigned char)byte];
}

static inline const char *
skip_word(const char *at)
{
    while (byte_class(*at) - BYTE_DIGIT <= BYTE_LETTER - BYTE_DIGIT)
        at++;
    return at;
}

static inline uint32_t
lexer_position(const struct lexer *lexer, const char *at)
{
    return (uintptr_t)at - lexer->origin;
}

struct lexer lexer_start(struct unit *unit, struct source_file *file);

/* Passes white space and comments, and gives the byte that follows. */
char lexer_peek(struct lexer *lexer);

/* Reads what starts at `lexer->at`, which is not a word, nor blank. False if it was no token. */
bool lex_uncommon(struct lexer *lexer, struct token *token);

static inline __attribute__((always_inline)) void
lex_inline(struct lexer *lexer, struct token *token)
{
    for (const char *at = lexer->at;; at = lexer->at) {
        unsigned class = byte_class(*at);
        while (class == BYTE_BLANK || (class == BYTE_NEWLINE && !lexer->in_directive))
            class = byte_class(*++at);

        *token = (struct token){.kind = class - BYTE_SINGLE, .position = lexer_position(lexer, at)};
        if (class >= BYTE_SINGLE) {
            lexer->at = at + 1;
            return;
        }
        if (class == BYTE_LETTER) {
            const char *end = skip_word(at + 1);
            lexer->at = end;
            token->kind = TOKEN_WORD;
            token->word = words_intern(&lexer->unit->words, at, end - at);
            return;
        }
        lexer->at = at;
        if (lex_uncommon(lexer, token))
            return;
    }
}

struct token lex(struct lexer *lexer);

/* Whether only white space and comments come before `at` on its line. */
bool lexer_starts_line(const struct lexer *lexer, const char *at);

/* These two pass text without making tokens of it. The first stops at the end of the line. The
 * second stops after the next # that starts a line, or else at the end of the text with false. */
void lexer_skip_line(struct lexer *lexer);
bool lexer_skip_to_directive(struct lexer *lexer);

#endif
