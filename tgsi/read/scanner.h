/* The words, numbers and punctuation of TGSI text. As in Mesa, case does not matter and a line
 * break is just a space. `#` starts a comment. */
#ifndef TGSI_READ_SCANNER_H
#define TGSI_READ_SCANNER_H

#include "tgsi/names.h"

enum { LONGEST_WORD = 47 };

/* Always rests on the first byte of a token, or on the zero that ends its copy of the text. */
struct scanner {
    struct compilation *compilation;
    const char *next;
    const char *end;
    const char *line_start;
    uint32_t line;
};

/* A run of letters, digits and underscores, in upper case. */
struct word {
    char text[LONGEST_WORD + 1];
    unsigned length;
    struct location where;
};

void scanner_start(struct scanner *scanner, struct compilation *compilation,
                   struct nv50cc_bytes source);
void scanner_skip_space(struct scanner *scanner, const char *from);

static inline struct location
scanner_location(const struct scanner *scanner)
{
    return (struct location){scanner->line,
                             MIN(scanner->next - scanner->line_start + 1, UINT16_MAX)};
}

/* Moves on to the first token from `next`, which is most often there or one space later. */
static inline void
scanner_advance(struct scanner *scanner, const char *next)
{
    next += *next == ' ';
    if (LIKELY(*next > '#'))
        scanner->next = next;
    else
        scanner_skip_space(scanner, next);
}

static inline char
scanner_peek(const struct scanner *scanner)
{
    return *scanner->next;
}

static inline bool
scanner_at_digit(const struct scanner *scanner)
{
    return *scanner->next >= '0' && *scanner->next <= '9';
}

static inline bool
scanner_accept(struct scanner *scanner, char punctuation)
{
    if (*scanner->next != punctuation)
        return false;
    scanner_advance(scanner, scanner->next + 1);
    return true;
}

bool scanner_accept_word(struct scanner *scanner, const char *word);

/* The rest unwind, saying what was wanted and what was found, if the text is not as they expect. */
_Noreturn void scanner_fail(const struct scanner *scanner, const char *wanted);
_Noreturn void scanner_reject(const struct scanner *scanner, const struct word *word,
                              const char *wanted);
void scanner_word(struct scanner *scanner, struct word *word, const char *wanted);
unsigned scanner_name(struct scanner *scanner, const struct tgsi_names *names);
uint32_t scanner_number(struct scanner *scanner, uint32_t largest, const char *what);

static inline void
scanner_expect(struct scanner *scanner, char punctuation)
{
    if (UNLIKELY(!scanner_accept(scanner, punctuation)))
        scanner_fail(scanner, (const char[]){'\'', punctuation, '\'', '\0'});
}

/* A component of an immediate. A float may be decimal, C's hexadecimal form, or its bits as 0x and
 * eight digits. */
uint32_t scanner_literal(struct scanner *scanner, bool is_float);

/* The position of a word among the names, or -1. */
int word_find(const struct word *word, const struct tgsi_names *names);

static inline bool
word_is(const struct word *word, const char *text)
{
    return word->text[0] == text[0] && word->text[1] == text[1] && strcmp(word->text, text) == 0;
}

#endif
