#include "util/compilation.h"

enum { MOST_ERRORS = 50, MOST_WARNING_BYTES = 16 * 1024, LONGEST_MESSAGE = 1000 };

void
compilation_start(struct compilation *compilation, struct arena *arena,
                  const struct settings *settings)
{
    compilation->arena = arena;
    compilation->settings = settings;
    compilation->log = (struct text){.arena = arena};
    compilation->listing = (struct text){.arena = arena};
    compilation->error_count = 0;
    arena->exhausted = &compilation->unwind;
}

/* Messages quote the user's bytes, which must not forge a line or steer a terminal. */
static void
append_printable(struct text *log, const struct text *message)
{
    for (uint32_t i = 0; i < MIN(message->bytes.count, LONGEST_MESSAGE); i++) {
        unsigned char byte = message->bytes.items[i];
        if (byte >= ' ' && byte <= '~')
            text_append(log, &message->bytes.items[i], 1);
        else
            text_printf(log, "\\x%02x", byte);
    }
    text_append_string(log, message->bytes.count > LONGEST_MESSAGE ? "...\n" : "\n");
}

PRINTF_LIKE(4, 0)
static void
log_line(struct compilation *compilation, struct location where, const char *severity,
         const char *format, va_list arguments)
{
    struct text message = {.arena = compilation->arena};
    text_vprintf(&message, format, arguments);

    if (where.line || where.column)
        text_printf(&compilation->log, "%u:%u(%u): ", where.source, where.line, where.column);
    text_printf(&compilation->log, "%s: ", severity);
    append_printable(&compilation->log, &message);
}

void
report_warning(struct compilation *compilation, struct location where, const char *format, ...)
{
    if (compilation->log.bytes.count > MOST_WARNING_BYTES)
        return;
    va_list arguments;
    va_start(arguments, format);
    log_line(compilation, where, "warning", format, arguments);
    va_end(arguments);
}

void
report_error(struct compilation *compilation, struct location where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_line(compilation, where, "error", format, arguments);
    va_end(arguments);
    if (++compilation->error_count >= MOST_ERRORS)
        report_fatal(compilation, NO_LOCATION, "stopping after %d errors", MOST_ERRORS);
}

void
report_fatal(struct compilation *compilation, struct location where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_line(compilation, where, "error", format, arguments);
    va_end(arguments);
    compilation->error_count++;
    longjmp(compilation->unwind, COMPILATION_REFUSED);
}

void
stop_on_errors(struct compilation *compilation)
{
    if (compilation->error_count)
        longjmp(compilation->unwind, COMPILATION_REFUSED);
}
