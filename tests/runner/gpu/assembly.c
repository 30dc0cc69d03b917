#include "tests/runner/gpu/assembly.h"

uint32_t
primitive_count(enum primitive_mode mode, uint32_t vertex_count)
{
    static const struct {
        uint8_t first, next; /* the vertices that the first shape takes, and each later one */
    } needs[] = {
        [MODE_POINTS] = {1, 1},
        [MODE_LINES] = {2, 2},
        [MODE_LINE_LOOP] = {2, 1},
        [MODE_LINE_STRIP] = {2, 1},
        [MODE_TRIANGLES] = {3, 3},
        [MODE_TRIANGLE_STRIP] = {3, 1},
        [MODE_TRIANGLE_FAN] = {3, 1},
        [MODE_QUADS] = {4, 4},
        [MODE_QUAD_STRIP] = {4, 2},
        [MODE_POLYGON] = {3, 1},
        [MODE_LINES_ADJACENCY] = {4, 4},
        [MODE_LINE_STRIP_ADJACENCY] = {4, 1},
        [MODE_TRIANGLES_ADJACENCY] = {6, 6},
        [MODE_TRIANGLE_STRIP_ADJACENCY] = {6, 2},
    };
    if (vertex_count < needs[mode].first)
        return 0;
    uint32_t shapes = 1 + (vertex_count - needs[mode].first) / needs[mode].next;
    if (mode == MODE_QUADS || mode == MODE_QUAD_STRIP)
        return 2 * shapes;
    return shapes + (mode == MODE_LINE_LOOP);
}

static struct primitive
consecutive(unsigned size, uint32_t start, uint32_t id)
{
    struct primitive primitive = {.size = size, .id = id};
    for (unsigned corner = 0; corner < size; corner++)
        primitive.vertices[corner] = start + corner;

    struct primitive drawn = without_adjacency(primitive);
    primitive.provoking[0] = drawn.vertices[drawn.size - 1];
    primitive.provoking[1] = drawn.vertices[0];
    return primitive;
}

/* The corners go round the quad, and the last provokes. */
static struct primitive
half_of_quad(const uint32_t corners[4], uint32_t first, uint32_t index)
{
    unsigned half = index % 2;
    return (struct primitive){3,
                              {corners[half], corners[half + 1], corners[3]},
                              {corners[3], first},
                              index / 2,
                              half ? 1 << 2 : 1 << 1};
}

static struct primitive
of_strip_with_adjacency(uint32_t index, bool is_last)
{
    uint32_t base = 2 * index;
    uint32_t before = index ? base - 2 : 1;
    uint32_t after = is_last ? base + 5 : base + 6;
    if (index % 2)
        return (struct primitive){
            6, {base + 2, before, base, base + 3, base + 4, after}, {base + 4, base}, index};
    return (struct primitive){
        6, {base, before, base + 2, after, base + 4, base + 3}, {base + 4, base}, index};
}

struct primitive
assemble_primitive(enum primitive_mode mode, uint32_t vertex_count, uint32_t index)
{
    bool is_last = index + 1 == primitive_count(mode, vertex_count);
    uint32_t odd = index % 2, even = index - odd;
    uint32_t next = (index + 1) % vertex_count;
    switch (mode) {
    case MODE_POINTS:
        return consecutive(1, index, index);
    case MODE_LINES:
        return consecutive(2, 2 * index, index);
    case MODE_LINE_LOOP:
    case MODE_LINE_STRIP:
        return (struct primitive){2, {index, next}, {next, index}, index};
    case MODE_TRIANGLES:
        return consecutive(3, 3 * index, index);
    case MODE_TRIANGLE_STRIP:
        return (struct primitive){3, {index + odd, next - odd, next + 1}, {next + 1, index}, index};
    case MODE_TRIANGLE_FAN:
        return (struct primitive){3, {0, next, next + 1}, {next + 1, next}, index};
    case MODE_POLYGON:
        return (struct primitive){
            3, {0, next, next + 1}, {0, 0}, 0, (index ? 1 << 0 : 0) | (is_last ? 0 : 1 << 2)};
    case MODE_QUADS:
        return half_of_quad((uint32_t[]){2 * even, 2 * even + 1, 2 * even + 2, 2 * even + 3},
                            2 * even, index);
    case MODE_QUAD_STRIP:
        return half_of_quad((uint32_t[]){even + 2, even, even + 1, even + 3}, even, index);
    case MODE_LINES_ADJACENCY:
        return consecutive(4, 4 * index, index);
    case MODE_LINE_STRIP_ADJACENCY:
        return consecutive(4, index, index);
    case MODE_TRIANGLES_ADJACENCY:
        return consecutive(6, 6 * index, index);
    default:
        return of_strip_with_adjacency(index, is_last);
    }
}

struct primitive
without_adjacency(struct primitive primitive)
{
    if (primitive.size <= 3)
        return primitive;

    primitive.size /= 2;
    for (unsigned corner = 0; corner < primitive.size; corner++)
        primitive.vertices[corner] =
            primitive.vertices[primitive.size == 2 ? corner + 1 : 2 * corner];
    return primitive;
}
