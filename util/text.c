#include "util/text.h"

#include <stdio.h>

enum { USUAL_PRINTF_LENGTH = 48 };

void
text_append(struct text *text, const char *bytes, size_t length)
{
    VECTOR_RESERVE(text->arena, &text->bytes, length + 1);
    if (length)
        memcpy(text->bytes.items + text->bytes.count, bytes, length);
    text->bytes.count += length;
    text->bytes.items[text->bytes.count] = '\0';
}

void
text_append_string(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void
text_vprintf(struct text *text, const char *format, va_list arguments)
{
    for (size_t length = USUAL_PRINTF_LENGTH;;) {
        VECTOR_RESERVE(text->arena, &text->bytes, length + 1);
        size_t room = text->bytes.capacity - text->bytes.count;

        va_list copy;
        va_copy(copy, arguments);
        length = vsnprintf(text->bytes.items + text->bytes.count, room, format, copy);
        va_end(copy);

        if (length > INT32_MAX)
            arena_exhaust(text->arena);
        if (length < room) {
            text->bytes.count += length;
            return;
        }
    }
}

void
text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

const char *
text_string(const struct text *text)
{
    return text->bytes.count ? text->bytes.items : "";
}

const char *
arena_printf(struct arena *arena, const char *format, ...)
{
    struct text text = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text_string(&text);
}
