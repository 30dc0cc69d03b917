#include "client/cli/source_map.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_LINES = 1 << 20 };

static int
compare_lines(const void *left, const void *right)
{
    const struct source_line *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

enum directive {
    DIRECTIVE_OTHER,
    DIRECTIVE_LINE,
    DIRECTIVE_CONDITION,
    DIRECTIVE_END,
    DIRECTIVE_OPAQUE
};

/* A #line sets the numbers of `next`. Opaque is what only the preprocessor can follow. */
static enum directive
read_directive(struct nv50cc_bytes text, struct source_line *next)
{
    char copy[80], word[16];
    if (!memchr(text.data, '#', text.size))
        return DIRECTIVE_OTHER;
    snprintf(copy, sizeof copy, "%.*s", (int)MIN(text.size, sizeof copy), text.data);
    if (sscanf(copy, " # %15[a-z]", word) != 1)
        return DIRECTIVE_OTHER;

    if (!strncmp(word, "if", 2))
        return DIRECTIVE_CONDITION;
    if (!strcmp(word, "endif"))
        return DIRECTIVE_END;
    if (!strcmp(word, "include"))
        return DIRECTIVE_OPAQUE;
    if (strcmp(word, "line") != 0)
        return DIRECTIVE_OTHER;
    return sscanf(copy, " # line %u %u", &next->number, &next->source) >= 1 ? DIRECTIVE_LINE
                                                                            : DIRECTIVE_OPAQUE;
}

struct source_map
source_map_build(struct arena *arena, const struct nv50cc_shader *shader)
{
    struct source_map map = {0};
    struct source_line line = {.number = 1};
    const char *at = shader->source.data, *end = at + shader->source.size;

    /* No line is better than a wrong one, so the map ends where the numbers are in doubt. */
    for (int depth = 0; at < end && line.index < MOST_LINES; at += line.text.size + 1) {
        const char *newline = memchr(at, '\n', end - at);
        line.text = (struct nv50cc_bytes){at, (newline ?: end) - at};
        VECTOR_PUSH(arena, &map.lines, line);
        line.number++;
        line.index++;

        enum directive directive = shader->language == NV50CC_LANGUAGE_GLSL
                                       ? read_directive(line.text, &line)
                                       : DIRECTIVE_OTHER;
        depth += (directive == DIRECTIVE_CONDITION) - (directive == DIRECTIVE_END);
        if (directive == DIRECTIVE_OPAQUE || (directive == DIRECTIVE_LINE && depth > 0))
            break;
    }
    if (map.lines.count)
        qsort(map.lines.items, map.lines.count, sizeof line, compare_lines);
    return map;
}

const struct source_line *
source_map_find(const struct source_map *map, int source, uint32_t number)
{
    if (!map->lines.count)
        return NULL;
    const struct source_line *first = map->lines.items, *end = first + map->lines.count;
    const struct source_line *line = bsearch(&(struct source_line){number}, first, map->lines.count,
                                             sizeof *first, compare_lines);
    while (line && line > first && line[-1].number == number)
        line--;

    const struct source_line *found = NULL;
    for (; line && line < end && line->number == number; line++) {
        if (source != ANY_SOURCE && line->source != (uint32_t)source)
            continue;
        if (found)
            return NULL;
        found = line;
    }
    return found;
}
