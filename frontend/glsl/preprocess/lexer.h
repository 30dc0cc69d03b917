/* Text to tokens. The common tokens are read inline, in the preprocessor's loop. */
#ifndef FRONTEND_GLSL_PREPROCESS_LEXER_H
#define FRONTEND_GLSL_PREPROCESS_LEXER_H

#include "frontend/glsl/unit.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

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
    BYTE_BLANK,
    BYTE_NEWLINE,
    BYTE_STRAY,
    BYTE_DIGIT,
    BYTE_LETTER,
    /* Add a token's kind to these two: for a byte that may start a longer operator or a comment,
     * and for one that is always a token by itself. */
    BYTE_OPERATOR,
    BYTE_SINGLE = 128,
};

extern const uint8_t byte_classes[256];

static inline unsigned
byte_class(char byte)
{
    return byte_classes[(unsigned char)byte];
}

#ifdef __SSE2__
static inline __m128i
bytes_within(__m128i bytes, char first, char last)
{
    __m128i from_lowest = _mm_add_epi8(bytes, _mm_set1_epi8((char)(128 - first)));
    return _mm_cmpgt_epi8(_mm_set1_epi8((char)(last - first - 127)), from_lowest);
}

/* Sixteen bytes at a time, so that a word's length costs no branch. */
static inline const char *
skip_word(const char *at)
{
    for (;; at += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)at);
        __m128i letters = bytes_within(_mm_or_si128(bytes, _mm_set1_epi8(0x20)), 'a', 'z');
        __m128i others =
            _mm_or_si128(bytes_within(bytes, '0', '9'), _mm_cmpeq_epi8(bytes, _mm_set1_epi8('_')));
        unsigned length = __builtin_ctz(~_mm_movemask_epi8(_mm_or_si128(letters, others)));
        if (LIKELY(length < 16))
            return at + length;
    }
}
#else
static inline const char *
skip_word(const char *at)
{
    while (byte_class(*at) == BYTE_DIGIT || byte_class(*at) == BYTE_LETTER)
        at++;
    return at;
}
#endif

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

/* Whether an operator's first byte is all of it, as far as the class of the next byte shows. */
static inline bool
operator_ends(const char *at)
{
    unsigned next = byte_class(at[1]);
    return (next < BYTE_OPERATOR || next >= BYTE_SINGLE) && (next != BYTE_DIGIT || *at != '.');
}

/* Reads from `at` rather than the lexer's own place, and gives the place after the token. */
static inline __attribute__((always_inline)) const char *
lex_at(struct lexer *lexer, const char *at, bool in_directive, struct token *token)
{
    for (;; at = lexer->at) {
        unsigned class = byte_class(*at);
        while (class <= (in_directive ? BYTE_BLANK : BYTE_NEWLINE))
            class = byte_class(*++at);

        uint32_t position = lexer_position(lexer, at);
        if (class == BYTE_LETTER) {
            const char *end = skip_word(at);
            struct word *word = words_intern(&lexer->unit->words, at, end - at);
            *token = (struct token){TOKEN_WORD, .position = position, .word = word};
            return end;
        }
        if (class >= BYTE_SINGLE) {
            *token = (struct token){class - BYTE_SINGLE, .position = position};
            return at + 1;
        }
        if (class >= BYTE_OPERATOR && operator_ends(at)) {
            *token = (struct token){class - BYTE_OPERATOR, .position = position};
            return at + 1;
        }
        struct token uncommon = {.position = position};
        lexer->at = at;
        if (lex_uncommon(lexer, &uncommon)) {
            *token = uncommon;
            return lexer->at;
        }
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
