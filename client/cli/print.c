#include "client/cli/print.h"

#include "client/inputs/flags.h"

#include <limits.h>
#include <stdarg.h>

/* The bytes that a control character takes here, or 0. In UTF-8 the C1 controls take two. */
static size_t
control_length(const uint8_t *at, const uint8_t *end, const char *kept)
{
    if (*at == 0xc2 && at + 1 < end && (at[1] & 0xe0) == 0x80)
        return 2;
    return (*at < ' ' || *at == 0x7f) && !(*at && strchr(kept, *at));
}

void
print_escaped(FILE *stream, struct nv50cc_bytes text, const char *kept)
{
    const uint8_t *at = (const uint8_t *)text.data, *end = at + text.size;
    while (at < end) {
        const uint8_t *plain = at;
        size_t length = 0;
        while (at < end && !(length = control_length(at, end, kept)))
            at++;
        fwrite(plain, 1, at - plain, stream);
        while (length--)
            fprintf(stream, "\\x%02x", *at++);
    }
}

void
print_name(FILE *stream, const char *name)
{
    print_escaped(stream, bytes_of(name), "");
}

void
complain(const char *format, ...)
{
    char message[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    fputs("nv50cc: ", stderr);
    print_name(stderr, message);
    fputc('\n', stderr);
}

int
complain_of_result(const char *subject, const struct nv50cc_result *result)
{
    complain("%s: %s", subject, result->message);
    return result->status == NV50CC_ERROR_REQUEST ? EXIT_REFUSED : EXIT_SERVICE;
}
