/* A shader's text and what it includes, made ready for the lexer. A place in it is one number, its
 * position; lines and columns are counted only when someone asks. */
#ifndef FRONTEND_GLSL_SOURCE_H
#define FRONTEND_GLSL_SOURCE_H

#include "api/nv50cc.h"
#include "util/compilation.h"

/* This many zero bytes follow a text, so that it can be read a word at a time. */
enum { SOURCE_PADDING = 32 };

/* What a #line directive said of the text from `offset` on. */
struct line_mark {
    uint32_t offset;
    uint32_t line;
    uint32_t true_line; /* 0 until it is needed */
    uint16_t source_number;
};

struct source_file {
    /* Every line ends in '\n', the last one too, and a '\n' comes before the first. Continued lines
     * are joined. */
    const char *text;
    const char *end;
    const char *path;        /* of an included string; NULL for the shader itself */
    uint32_t first_position; /* that of text[0] */
    VECTOR(uint32_t) joints; /* the offsets where a line was joined to the one before */
    VECTOR(struct line_mark) marks;
    const char *warned_to; /* some text is read twice, and need not be warned of twice */

    /* The offset that was last asked about, as questions come nearly in order. */
    uint32_t counted_to;
    uint32_t newline_count;
};

struct sources {
    VECTOR(struct source_file *) files; /* by position */
    uint32_t next_position;
};

struct source_file *sources_add(struct sources *sources, struct arena *arena,
                                struct nv50cc_bytes bytes, bool join_continued_lines);

/* Makes the line that starts at `start` number `line` of `source_number`. */
void source_renumber(struct source_file *file, struct arena *arena, const char *start,
                     uint32_t line, uint16_t source_number);

/* Whether a line was joined to the one before, between these two bytes. */
bool source_has_joint(const struct source_file *file, const char *first, const char *last);

/* The quicker of the two gives column 1. */
struct location sources_locate_line(const struct sources *sources, uint32_t position);
struct location sources_locate(const struct sources *sources, uint32_t position);

#endif
