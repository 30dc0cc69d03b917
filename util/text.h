/* Text that grows in an arena. Start one as `struct text text = {.arena = arena}`. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include "util/vector.h"

#include <stdarg.h>

struct text {
    struct arena *arena;
    VECTOR(char) bytes;
};

void text_append(struct text *text, const char *bytes, size_t length);
void text_append_string(struct text *text, const char *string);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprintf(struct text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Terminated, and good until the next append. */
const char *text_string(const struct text *text);

const char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
