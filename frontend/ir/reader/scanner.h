/* The words and parentheses of IR text. The text must be followed by SCANNER_PADDING zero bytes, so
 * that nothing here checks for its end. Between calls the cursor rests on a token, never on space.
 */
#ifndef FRONTEND_IR_READER_SCANNER_H
#define FRONTEND_IR_READER_SCANNER_H

#include "util/compilation.h"

#include <endian.h>

enum { SCANNER_PADDING = 32 };

struct scanner {
    const char *next;
    const char *end;
    const char *line_start;
    uint32_t line;
    struct compilation *compilation;
};

struct word {
    const char *text;
    uint32_t length;
};

static inline struct word
word_of(const char *string)
{
    return (struct word){string, strlen(string)};
}

/* For "%.*s". */
#define WORD_ARGUMENTS(word) (int)MIN((word).length, 80), (word).text
#define WORD_IS(word, literal)                                                                     \
    ((word).length == sizeof(literal) - 1 && !memcmp((word).text, literal, sizeof(literal) - 1))

/* Scans a padded copy of the text, without its byte order mark. */
struct scanner ir_scanner_start(struct compilation *compilation, const char *text, size_t size);

struct location ir_scanner_location(const struct scanner *scanner);

/* Reports an error at the cursor. At the end of the text, the cause is that it ends. */
_Noreturn void scan_fail(const struct scanner *scanner, const char *format, ...) PRINTF_LIKE(2, 3);

/* Fails with "expected ...", and says what is there instead. */
_Noreturn void scan_expected(const struct scanner *scanner, const char *wanted);

/* Any run of spaces, tabs, line ends and comments, which go from ';' to the end of the line. */
void scan_long_space(struct scanner *scanner);

static inline void
scan_space_from(struct scanner *scanner, const char *next)
{
    next += *next == ' ';
    scanner->next = next;
    if (UNLIKELY((unsigned char)*next <= ' ' || *next == ';'))
        scan_long_space(scanner);
}

static inline bool
scan_sees(const struct scanner *scanner, char parenthesis)
{
    return *scanner->next == parenthesis;
}

static inline bool
scan_accept(struct scanner *scanner, char parenthesis)
{
    if (!scan_sees(scanner, parenthesis))
        return false;
    scan_space_from(scanner, scanner->next + 1);
    return true;
}

static inline void
scan_open(struct scanner *scanner)
{
    if (UNLIKELY(!scan_accept(scanner, '(')))
        scan_expected(scanner, "`('");
}

static inline void
scan_close(struct scanner *scanner)
{
    if (UNLIKELY(!scan_accept(scanner, ')')))
        scan_expected(scanner, "`)'");
}

/* No word holds a byte that sorts before '*', except these. */
static inline bool
is_word_byte(unsigned char byte)
{
    return byte > ')' || (byte > ' ' && byte < '(');
}

/* The first byte that sorts before '*', found eight at a time. */
static inline const char *
find_low_byte(const char *next)
{
    const uint64_t ones = 0x0101010101010101;
    for (;; next += sizeof ones) {
        uint64_t bytes;
        memcpy(&bytes, next, sizeof bytes);
        bytes = le64toh(bytes);
        uint64_t found = (bytes - ones * '*') & ~bytes & ones * 0x80;
        if (found)
            return next + __builtin_ctzll(found) / 8;
    }
}

static inline struct word
scan_word(struct scanner *scanner, const char *wanted)
{
    const char *start = scanner->next;
    const char *end = find_low_byte(start);
    while (UNLIKELY(*end != ' ' && *end != ')' && is_word_byte(*end)))
        end = find_low_byte(end + 1);
    if (UNLIKELY(end == start))
        scan_expected(scanner, wanted);
    scan_space_from(scanner, end);
    return (struct word){start, end - start};
}

static inline __attribute__((always_inline)) bool
scan_accept_word(struct scanner *scanner, const char *word)
{
    size_t length = strlen(word);
    if (memcmp(scanner->next, word, length) != 0 || is_word_byte(scanner->next[length]))
        return false;
    scan_space_from(scanner, scanner->next + length);
    return true;
}

/* Takes "(" and this word, or nothing. */
static inline __attribute__((always_inline)) bool
scan_accept_list(struct scanner *scanner, const char *head)
{
    /* Only space may lie between the two. */
    char second = scanner->next[1];
    if (!scan_sees(scanner, '(') ||
        (second != head[0] && second != ';' && (unsigned char)second > ' '))
        return false;
    struct scanner ahead = *scanner;
    if (!scan_accept(&ahead, '(') || !scan_accept_word(&ahead, head))
        return false;
    *scanner = ahead;
    return true;
}

/* Skips to just past the `)' of the list that the cursor is in. */
void scan_skip_rest(struct scanner *scanner);

/* Decimal, from INT32_MIN to UINT32_MAX. */
int64_t word_to_integer(const struct scanner *scanner, struct word word);
uint32_t word_to_float_bits(const struct scanner *scanner, struct word word);

/* From 0 to INT32_MAX. */
uint32_t scan_count(struct scanner *scanner);

/* The part before any '@'. */
struct word word_stem(struct word word);

bool word_equals(struct word word, const char *string);

/* If the word starts with `prefix`, removes that. */
bool word_take_prefix(struct word *word, const char *prefix);

#endif
