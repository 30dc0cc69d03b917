#include "tgsi/read/scanner.h"

#include <stdlib.h>

enum { LONGEST_LITERAL = 63 };

#define SELF(byte) [byte] = (byte)
#define LETTER(upper) SELF(upper), [(upper) | ' '] = (upper)
#define FIVE(KIND, first)                                                                          \
    KIND(first), KIND((first) + 1), KIND((first) + 2), KIND((first) + 3), KIND((first) + 4)

/* What a byte is in a word; 0 if it ends one. */
static const char word_bytes[256] = {
    FIVE(SELF, '0'),   FIVE(SELF, '5'),   FIVE(LETTER, 'A'), FIVE(LETTER, 'F'), FIVE(LETTER, 'K'),
    FIVE(LETTER, 'P'), FIVE(LETTER, 'U'), LETTER('Z'),       SELF('_'),
};

static char
word_byte(char byte)
{
    return word_bytes[(unsigned char)byte];
}

void
scanner_skip_space(struct scanner *scanner, const char *from)
{
    for (;; from++) {
        if (*from == ' ')
            continue;
        if (*from == '#')
            from += strcspn(from, "\r\n");
        if (*from < '\t' || *from > '\r')
            break;
        if (*from == '\n' || (*from == '\r' && from[1] != '\n')) {
            scanner->line++;
            scanner->line_start = from + 1;
        }
    }
    scanner->next = from;
}

void
scanner_start(struct scanner *scanner, struct compilation *compilation, struct nv50cc_bytes source)
{
    const char *start =
        arena_copy_string(compilation->arena, source.size ? source.data : "", source.size);
    *scanner = (struct scanner){.compilation = compilation, .end = start + source.size, .line = 1};
    if (memchr(start, '\0', MIN(source.size, 4)))
        report_fatal(compilation, NO_LOCATION, "the TGSI is binary or UTF-16; save it as UTF-8");
    if (strncmp(start, "\xef\xbb\xbf", 3) == 0)
        start += 3;
    scanner->line_start = start;
    scanner_skip_space(scanner, start);
}

void
scanner_fail(const struct scanner *scanner, const char *wanted)
{
    struct location where = scanner_location(scanner);
    if (scanner->next == scanner->end)
        report_fatal(scanner->compilation, where, "the text is cut off: expected %s", wanted);
    int length = 1;
    while (length < LONGEST_WORD && word_byte(scanner->next[length - 1]) &&
           word_byte(scanner->next[length]))
        length++;
    if (!*scanner->next)
        report_fatal(scanner->compilation, where, "expected %s, found a zero byte", wanted);
    report_fatal(scanner->compilation, where, "expected %s, found '%.*s'", wanted, length,
                 scanner->next);
}

void
scanner_reject(const struct scanner *scanner, const struct word *word, const char *wanted)
{
    report_fatal(scanner->compilation, word->where, "expected %s, found '%s'", wanted, word->text);
}

static inline bool
accept_word(struct scanner *scanner, const char *word)
{
    const char *next = scanner->next;
    for (; *word; word++, next++)
        if (word_byte(*next) != *word)
            return false;
    if (word_byte(*next))
        return false;
    scanner_advance(scanner, next);
    return true;
}

bool
scanner_accept_word(struct scanner *scanner, const char *word)
{
    return accept_word(scanner, word);
}

void
scanner_word(struct scanner *scanner, struct word *word, const char *wanted)
{
    const char *start = scanner->next;
    size_t length = 0;
    while (length <= LONGEST_WORD && (word->text[length] = word_byte(start[length])))
        length++;
    if (length == 0 || length > LONGEST_WORD)
        scanner_fail(scanner, wanted);
    word->length = length;
    word->where = scanner_location(scanner);
    scanner_advance(scanner, start + length);
}

int
word_find(const struct word *word, const struct tgsi_names *names)
{
    for (unsigned i = 0; i < names->count; i++)
        if (names->names[i] && word_is(word, names->names[i]))
            return i;
    return -1;
}

unsigned
scanner_name(struct scanner *scanner, const struct tgsi_names *names)
{
    for (unsigned i = 0; i < names->count; i++)
        if (names->names[i] && accept_word(scanner, names->names[i]))
            return i;
    scanner_fail(scanner, names->description);
}

uint32_t
scanner_number(struct scanner *scanner, uint32_t largest, const char *what)
{
    if (!scanner_at_digit(scanner))
        scanner_fail(scanner, what);
    uint64_t value = 0;
    const char *next = scanner->next;
    for (; *next >= '0' && *next <= '9'; next++) {
        value = value * 10 + (*next - '0');
        if (value > largest)
            report_fatal(scanner->compilation, scanner_location(scanner),
                         "%s is over the limit of %u", what, largest);
    }
    scanner_advance(scanner, next);
    return value;
}

uint32_t
scanner_literal(struct scanner *scanner, bool is_float)
{
    char digits[LONGEST_LITERAL + 1];
    size_t length = 0;
    for (const char *next = scanner->next; length < LONGEST_LITERAL; next++) {
        if (!word_byte(*next) && *next != '.' && *next != '-' && *next != '+')
            break;
        digits[length++] = word_byte(*next) ? word_byte(*next) : *next;
    }
    digits[length] = '\0';

    char *end;
    uint32_t bits;
    bool is_hexadecimal = strchr(digits, 'X');
    if (is_float && (!is_hexadecimal || strpbrk(digits, ".P"))) {
        bits = float_to_bits(strtof(digits, &end));
    } else {
        long long value = strtoll(digits, &end, is_hexadecimal ? 16 : 10);
        if (value < INT32_MIN || value > UINT32_MAX)
            scanner_fail(scanner, "a number that fits in 32 bits");
        bits = value;
    }
    if (length == 0 || *end)
        scanner_fail(scanner, is_float ? "a float" : "an integer");
    scanner_advance(scanner, scanner->next + length);
    return bits;
}
