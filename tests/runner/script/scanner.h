/* Reads the words and numbers of one line. Brackets and commas count as spaces, so that
 * "(1, 2)" is "1 2". A `read` that finds something else fails the test. */
#ifndef TESTS_RUNNER_SCRIPT_SCANNER_H
#define TESTS_RUNNER_SCRIPT_SCANNER_H

#include "tests/runner/trial.h"

struct scanner {
    struct trial *trial;
    const char *at;
};

struct line {
    const char *text;
    unsigned number;
};

struct lines {
    VECTOR(struct line) all;
};

/* The lines of a section, less blank ones and comments. The section may be NULL. */
struct lines lines_of_section(struct arena *arena, const struct section *section);

/* Failures will name the line from here on. */
struct scanner scan_line(struct trial *trial, const struct line *line);

bool at_end(struct scanner *scanner);

/* Takes these whole words if they come next. */
bool accept_words(struct scanner *scanner, const char *words);

const char *read_word(struct scanner *scanner);

/* The index of the name that comes next. Names may be NULL. Any other word skips the test. */
unsigned read_name_among(struct scanner *scanner, const char *const *names, size_t count);
#define READ_CHOICE(scanner, names) read_name_among(scanner, names, ARRAY_LENGTH(names))

/* A hexadecimal number with no point gives a float's bits. */
bool accept_float(struct scanner *scanner, float *value);
float read_float(struct scanner *scanner);
void read_floats(struct scanner *scanner, float *values, size_t count);

bool accept_integer(struct scanner *scanner, int64_t *value);
int64_t read_integer(struct scanner *scanner);
uint32_t read_in_range(struct scanner *scanner, uint32_t least, uint32_t most);

#endif
