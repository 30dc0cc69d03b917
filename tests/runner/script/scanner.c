#include "tests/runner/script/scanner.h"

#include <ctype.h>
#include <stdlib.h>

#define SEPARATORS " \t(),;"

struct lines
lines_of_section(struct arena *arena, const struct section *section)
{
    struct lines lines = {0};
    if (!section)
        return lines;

    char *rest = arena_copy_string(arena, section->text, section->size);
    for (unsigned number = section->first_line; rest; number++) {
        char *text = strsep(&rest, "\n");
        text[strcspn(text, "#")] = '\0';
        text += strspn(text, " \t");
        if (*text)
            VECTOR_PUSH(arena, &lines.all, (struct line){text, number});
    }
    return lines;
}

struct scanner
scan_line(struct trial *trial, const struct line *line)
{
    trial->line = line->number;
    return (struct scanner){trial, line->text};
}

bool
at_end(struct scanner *scanner)
{
    scanner->at += strspn(scanner->at, SEPARATORS);
    return !*scanner->at;
}

static bool
is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

bool
accept_words(struct scanner *scanner, const char *words)
{
    const char *at = scanner->at;
    while (isblank((unsigned char)*at))
        at++;
    for (; *words; words++) {
        if (*words == ' ' && isblank((unsigned char)*at))
            at += strspn(at, " \t");
        else if (*at++ != *words)
            return false;
    }
    if (is_in_word(words[-1]) && is_in_word(*at))
        return false;
    scanner->at = at;
    return true;
}

const char *
read_word(struct scanner *scanner)
{
    if (at_end(scanner))
        trial_fail(scanner->trial, "the line ends too soon");
    const char *start = scanner->at;
    scanner->at += strcspn(start, SEPARATORS);
    return arena_copy_string(scanner->trial->arena, start, scanner->at - start);
}

unsigned
read_name_among(struct scanner *scanner, const char *const *names, size_t count)
{
    const char *word = read_word(scanner);
    for (unsigned i = 0; i < count; i++)
        if (names[i] && !strcmp(word, names[i]))
            return i;
    trial_skip(scanner->trial, "'%s' is not known here", word);
}

bool
accept_float(struct scanner *scanner, float *value)
{
    if (at_end(scanner))
        return false;

    const char *start = scanner->at;
    char *end;
    *value = strtof(start, &end);
    if (!strncmp(start, "0x", 2) && !memchr(start, '.', end - start))
        *value = bits_to_float(strtoul(start, &end, 16));
    scanner->at = end;
    return end != start;
}

float
read_float(struct scanner *scanner)
{
    float value;
    if (!accept_float(scanner, &value))
        trial_fail(scanner->trial, "a number should come before '%s'", scanner->at);
    return value;
}

void
read_floats(struct scanner *scanner, float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = read_float(scanner);
}

bool
accept_integer(struct scanner *scanner, int64_t *value)
{
    if (at_end(scanner))
        return false;

    const char *start = scanner->at;
    char *end;
    *value = strtoll(start, &end, 0);
    scanner->at = end;
    return end != start;
}

int64_t
read_integer(struct scanner *scanner)
{
    int64_t value;
    if (!accept_integer(scanner, &value))
        trial_fail(scanner->trial, "an integer should come before '%s'", scanner->at);
    return value;
}

uint32_t
read_in_range(struct scanner *scanner, uint32_t least, uint32_t most)
{
    int64_t value = read_integer(scanner);
    if (value < least || value > most)
        trial_fail(scanner->trial, "%lld is not from %u to %u", (long long)value, least, most);
    return value;
}
