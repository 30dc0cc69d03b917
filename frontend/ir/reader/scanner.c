#include "frontend/ir/reader/scanner.h"

#include <stdlib.h>

struct scanner
ir_scanner_start(struct compilation *compilation, const char *text, size_t size)
{
    char *copy = arena_take(compilation->arena, size + SCANNER_PADDING, 1);
    if (size)
        memcpy(copy, text, size);
    memset(copy + size, 0, SCANNER_PADDING);
    if (!memcmp(copy, "\xff\xfe", 2) || !memcmp(copy, "\xfe\xff", 2))
        report_fatal(compilation, NO_LOCATION, "the text is UTF-16; save it as UTF-8");

    const char *start = copy + (memcmp(copy, "\xef\xbb\xbf", 3) ? 0 : 3);
    struct scanner scanner = {start, copy + size, start, 1, compilation};
    scan_space_from(&scanner, start);
    return scanner;
}

void
scan_long_space(struct scanner *scanner)
{
    const char *next = scanner->next;
    for (;; next++) {
        while (!memcmp(next, "    ", 4))
            next += 4;
        while (*next == ' ')
            next++;
        if (UNLIKELY(*next == ';'))
            next += strcspn(next, "\r\n");
        if (*next < '\t' || *next > '\r')
            break;
        if (*next == '\n' || (*next == '\r' && next[1] != '\n')) {
            scanner->line++;
            scanner->line_start = next + 1;
        }
    }
    scanner->next = next;
}

struct location
ir_scanner_location(const struct scanner *scanner)
{
    return (struct location){.line = scanner->line,
                             .column = MIN(scanner->next - scanner->line_start + 1, UINT16_MAX)};
}

void
scan_fail(const struct scanner *scanner, const char *format, ...)
{
    struct text message = {.arena = scanner->compilation->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    report_fatal(scanner->compilation, ir_scanner_location(scanner), "%s%s",
                 scanner->next >= scanner->end ? "the text is cut off: " : "",
                 text_string(&message));
}

void
scan_expected(const struct scanner *scanner, const char *wanted)
{
    struct word found = {scanner->next, 1};
    while (is_word_byte(found.text[0]) && is_word_byte(found.text[found.length]))
        found.length++;
    if (scanner->next >= scanner->end)
        scan_fail(scanner, "expected %s", wanted);
    if (!*scanner->next)
        scan_fail(scanner, "expected %s, but found a zero byte", wanted);
    scan_fail(scanner, "expected %s, but found `%.*s'", wanted, WORD_ARGUMENTS(found));
}

void
scan_skip_rest(struct scanner *scanner)
{
    for (size_t depth = 1; depth;) {
        if (scan_accept(scanner, '('))
            depth++;
        else if (scan_accept(scanner, ')'))
            depth--;
        else
            scan_word(scanner, "`)'");
    }
}

static _Noreturn void
refuse_number(const struct scanner *scanner, struct word word, const char *wanted)
{

    scan_fail(scanner, "`%.*s' is not %s", WORD_ARGUMENTS(word), wanted);
}

static bool
is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

int64_t
word_to_integer(const struct scanner *scanner, struct word word)
{
    bool is_negative = word.text[0] == '-';
    int64_t value = 0;
    uint32_t i = is_negative;
    for (; i < word.length && is_digit(word.text[i]) && value <= UINT32_MAX; i++)
        value = value * 10 + (word.text[i] - '0');
    if (i != word.length || i == is_negative || value > (is_negative ? 1u << 31 : UINT32_MAX))
        refuse_number(scanner, word, "a 32-bit integer");
    return is_negative ? -value : value;
}

/* Nearly every number is printed with %f. Such a one is an exact double divided by another, and
 * has too few digits for the second rounding, to float, to go astray. */
static bool
read_six_decimals(struct word word, float *value)
{
    enum { DECIMALS = 6, LONGEST = 15 };
    if (word.length < DECIMALS + 2 || word.length > LONGEST)
        return false;
    uint32_t point = word.length - DECIMALS - 1;
    bool is_negative = word.text[0] == '-';
    int64_t digits = 0;
    for (uint32_t i = is_negative; i < word.length; i++) {
        if (i == point ? word.text[i] != '.' : !is_digit(word.text[i]))
            return false;
        if (i != point)
            digits = digits * 10 + (word.text[i] - '0');
    }
    *value = (float)((double)digits / (is_negative ? -1e6 : 1e6));
    return true;
}

uint32_t
word_to_float_bits(const struct scanner *scanner, struct word word)
{
    float value;
    if (read_six_decimals(word, &value))
        return float_to_bits(value);

    /* Our own text gives a NaN's bits, as #7fc00001. */
    char *end;
    uint32_t bits = word.text[0] == '#' ? strtoul(word.text + 1, &end, 16)
                                        : float_to_bits(strtof(word.text, &end));
    if (end != word.text + word.length)
        refuse_number(scanner, word, "a number");
    return bits;
}

uint32_t
scan_count(struct scanner *scanner)
{
    struct word word = scan_word(scanner, "a number");
    int64_t value = word_to_integer(scanner, word);
    if (value < 0 || value > INT32_MAX)
        refuse_number(scanner, word, "a count");
    return value;
}

struct word
word_stem(struct word word)
{
    const char *at = memchr(word.text, '@', word.length);
    return (struct word){word.text, at ? at - word.text : word.length};
}

bool
word_equals(struct word word, const char *string)
{
    return word.length && word.text[0] == string[0] && strlen(string) == word.length &&
           !memcmp(word.text, string, word.length);
}

bool
word_take_prefix(struct word *word, const char *prefix)
{
    size_t length = strlen(prefix);
    if (word->length < length || memcmp(word->text, prefix, length) != 0)
        return false;
    word->text += length;
    word->length -= length;
    return true;
}
