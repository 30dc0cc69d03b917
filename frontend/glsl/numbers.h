/* The values of literals, whatever the locale. */
#ifndef FRONTEND_GLSL_NUMBERS_H
#define FRONTEND_GLSL_NUMBERS_H

#include "util/arena.h"

enum number_kind { NUMBER_INVALID, NUMBER_INT, NUMBER_UINT, NUMBER_FLOAT };

struct number {
    enum number_kind kind;
    bool has_suffix;
    union {
        uint64_t integer; /* UINT64_MAX if it is larger still */
        float real;       /* correctly rounded */
    };
};

/* The byte after the text is no digit. */
struct number read_glsl_number(struct arena *arena, const char *text, size_t length);

#endif
