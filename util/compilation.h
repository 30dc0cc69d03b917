/* What every stage of the compiler is handed: its memory, its settings and its log. */
#ifndef UTIL_COMPILATION_H
#define UTIL_COMPILATION_H

#include "util/text.h"

enum { COMPILATION_REFUSED = 1 }; /* what setjmp returns, beside ARENA_EXHAUSTED */

/* Printed as SOURCE:LINE(COLUMN). */
struct location {
    uint32_t line;
    uint16_t column;
    uint16_t source;
};

/* For errors that belong to no line, such as the linker's. */
#define NO_LOCATION ((struct location){0})

struct compilation {
    struct arena *arena;
    const struct settings *settings; /* api/settings.h */
    struct text log;
    struct text listing; /* the intermediate form that the request asked to see */
    unsigned error_count;
    jmp_buf unwind;
};

/* Exhaustion of the arena will also jump to `unwind`, which the caller sets next. */
void compilation_start(struct compilation *compilation, struct arena *arena,
                       const struct settings *settings);

void report_warning(struct compilation *compilation, struct location where, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Logs an error and returns, unless there are too many to be of use: then it unwinds. */
void report_error(struct compilation *compilation, struct location where, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Logs an error and unwinds to the pipeline's entry. */
_Noreturn void report_fatal(struct compilation *compilation, struct location where,
                            const char *format, ...) PRINTF_LIKE(3, 4);

/* Unwinds if an error has been logged. */
void stop_on_errors(struct compilation *compilation);

#endif
