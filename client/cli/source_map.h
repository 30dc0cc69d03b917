/* From a line as the compiler numbers it, after any #line, back to a line of the shader's text. */
#ifndef CLIENT_CLI_SOURCE_MAP_H
#define CLIENT_CLI_SOURCE_MAP_H

#include "api/nv50cc.h"
#include "util/vector.h"

enum { ANY_SOURCE = -1 };

struct source_line {
    uint32_t number; /* these two as in SOURCE:LINE */
    uint32_t source;
    uint32_t index; /* in the text, from 0 */
    struct nv50cc_bytes text;
};

struct source_map {
    VECTOR(struct source_line) lines;
};

struct source_map source_map_build(struct arena *arena, const struct nv50cc_shader *shader);

/* NULL if no line has these numbers, or several do. */
const struct source_line *source_map_find(const struct source_map *map, int source,
                                          uint32_t number);

#endif
