/* Cuts a run of vertices into points, lines and triangles. */
#ifndef TESTS_RUNNER_GPU_ASSEMBLY_H
#define TESTS_RUNNER_GPU_ASSEMBLY_H

#include "tests/runner/gpu/gpu.h"

/* Vertices are numbered from the start of the run. */
struct primitive {
    unsigned size; /* 1, 2 or 3; with adjacency 4 or 6, in a geometry shader's order */
    uint32_t vertices[SIM_VERTICES];
    uint32_t provoking[2]; /* by the last-vertex convention, and by the first */
    uint32_t id;
    unsigned inner_edges; /* bit n: the edge from corner n only splits a polygon */
};

/* A quad or a polygon counts as its triangles. */
uint32_t primitive_count(enum primitive_mode mode, uint32_t vertex_count);

struct primitive assemble_primitive(enum primitive_mode mode, uint32_t vertex_count,
                                    uint32_t index);

struct primitive without_adjacency(struct primitive primitive);

#endif
