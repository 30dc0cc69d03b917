#include "tgsi/read/scanner.h"

#include <stdlib.h>

enum { LONGEST_LITERAL = 63 };

static bool
is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static char
upper_case(char byte)
{
    return byte >= 'a' && byte <= 'z' ? byte - 'a' + 'A' : byte;
}

static bool
is_word_byte(char byte)
{
    return (unsigned char)((byte | ' ') - 'a') < 26 || is_digit(byte) || byte == '_';
}

static void
skip_space_from(struct scanner *scanner, const char *next)
{
    for (bool in_comment = false; next < scanner->end; next++) {
        char byte = *next;
        if (byte == '\n' || byte == '\r') {
            scanner->line += byte == '\n' || next + 1 == scanner->end || next[1] != '\n';
            scanner->line_start = next + 1;
            in_comment = false;
        } else if (byte == '#') {
            in_comment = true;
        } else if (!in_comment && byte != ' ' && (byte < '\t' || byte > '\f')) {
            break;
        }
    }
    scanner->next = next;
}

static inline void
advance_to(struct scanner *scanner, const char *next)
{
    if (next<scanner->end && * next> '#')
        scanner->next = next;
    else
        skip_space_from(scanner, next);
}

void
scanner_start(struct scanner *scanner, struct compilation *compilation, struct nv50cc_bytes source)
{
    const char *start = source.size ? source.data : "";
    *scanner = (struct scanner){.compilation = compilation, .end = start + source.size, .line = 1};
    if (memchr(start, '\0', MIN(source.size, 4)))
        report_fatal(compilation, NO_LOCATION, "the TGSI is binary or UTF-16; save it as UTF-8");
    if (source.size >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0)
        start += 3;
    scanner->line_start = start;
    skip_space_from(scanner, start);
}

struct location
scanner_location(const struct scanner *scanner)
{
    return (struct location){scanner->line,
                             MIN(scanner->next - scanner->line_start + 1, UINT16_MAX)};
}

static const char *
end_of_word(const struct scanner *scanner)
{
    const char *end = scanner->next;
    while (end < scanner->end && is_word_byte(*end))
        end++;
    return end;
}

void
scanner_fail(const struct scanner *scanner, const char *wanted)
{
    struct location where = scanner_location(scanner);
    if (scanner->next == scanner->end)
        report_fatal(scanner->compilation, where, "the text is cut off: expected %s", wanted);
    int length = MIN(MAX(end_of_word(scanner) - scanner->next, 1), LONGEST_WORD);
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

bool
scanner_at_digit(const struct scanner *scanner)
{
    return is_digit(scanner_peek(scanner));
}

bool
scanner_accept(struct scanner *scanner, char punctuation)
{
    if (scanner_peek(scanner) != punctuation)
        return false;
    advance_to(scanner, scanner->next + 1);
    return true;
}

void
scanner_expect(struct scanner *scanner, char punctuation)
{
    if (!scanner_accept(scanner, punctuation))
        scanner_fail(scanner, (const char[]){'\'', punctuation, '\'', '\0'});
}

bool
scanner_accept_word(struct scanner *scanner, const char *word)
{
    const char *next = scanner->next;
    for (; *word; word++, next++)
        if (next == scanner->end || upper_case(*next) != *word)
            return false;
    if (next < scanner->end && is_word_byte(*next))
        return false;
    advance_to(scanner, next);
    return true;
}

void
scanner_word(struct scanner *scanner, struct word *word, const char *wanted)
{
    size_t length = end_of_word(scanner) - scanner->next;
    if (length == 0 || length > LONGEST_WORD)
        scanner_fail(scanner, wanted);
    for (size_t i = 0; i < length; i++)
        word->text[i] = upper_case(scanner->next[i]);
    word->text[length] = '\0';
    word->length = length;
    word->where = scanner_location(scanner);
    advance_to(scanner, scanner->next + length);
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
    struct word word;
    scanner_word(scanner, &word, names->description);
    int found = word_find(&word, names);
    if (found < 0)
        scanner_reject(scanner, &word, names->description);
    return found;
}

uint32_t
scanner_number(struct scanner *scanner, uint32_t largest, const char *what)
{
    if (!scanner_at_digit(scanner))
        scanner_fail(scanner, what);
    uint64_t value = 0;
    const char *next = scanner->next;
    for (; next < scanner->end && is_digit(*next); next++) {
        value = value * 10 + (*next - '0');
        if (value > largest)
            report_fatal(scanner->compilation, scanner_location(scanner),
                         "%s is over the limit of %u", what, largest);
    }
    advance_to(scanner, next);
    return value;
}

uint32_t
scanner_literal(struct scanner *scanner, bool is_float)
{
    char digits[LONGEST_LITERAL + 1];
    size_t length = 0;
    for (const char *next = scanner->next; next < scanner->end && length < LONGEST_LITERAL;
         next++) {
        if (!is_word_byte(*next) && *next != '.' && *next != '-' && *next != '+')
            break;
        digits[length++] = upper_case(*next);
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
    advance_to(scanner, scanner->next + length);
    return bits;
}
