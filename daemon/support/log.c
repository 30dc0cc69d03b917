#include "daemon/support/log.h"

#include "daemon/support/clock.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { LINES_PER_SECOND = 50 };

static int least_severe = LOG_INFO;

void
log_set_level(int level)
{
    least_severe = level;
}

void
make_printable(char *text)
{
    for (; *text; text++)
        if (*text < ' ' || *text > '~')
            *text = '?';
}

static bool
is_flooding(void)
{
    static _Atomic uint64_t current_second;
    static atomic_uint lines;
    uint64_t second = clock_now() / SECOND;
    if (atomic_exchange(&current_second, second) != second)
        lines = 0;
    return ++lines > LINES_PER_SECOND;
}

void
log_line(int level, const char *format, ...)
{
    if (level > least_severe || is_flooding())
        return;

    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    make_printable(line);

    if (getenv("JOURNAL_STREAM"))
        fprintf(stderr, "<%d>nv50ccd: %s\n", level, line);
    else
        fprintf(stderr, "nv50ccd: %s\n", line);
}
