/* From a primitive's corners to its pixels. Triangles are set up in homogeneous coordinates, where
 * edges, clip planes and interpolants are all linear functions of the screen position, so nothing
 * is ever cut. Points and lines are drawn as two triangles. */
#ifndef TESTS_RUNNER_GPU_RASTER_H
#define TESTS_RUNNER_GPU_RASTER_H

#include "tests/runner/gpu/assembly.h"

/* In the order of the result map. */
struct vertex {
    uint32_t words[RESULT_MAP_SIZE];
};

/* a * x + b * y + c */
struct plane {
    double a, b, c;
};

struct interpolant {
    bool varies;
    uint32_t constant;
    struct plane plane;
};

struct span {
    int start, end; /* `end` is not included */
};

struct triangle {
    struct plane bounds[3 + 2 + LIMIT_CLIP_DISTANCES]; /* a pixel is inside where all are > 0 */
    unsigned bound_count;
    struct span columns, rows;
    struct plane depth;
    struct interpolant inputs[4 + RESULT_MAP_SIZE]; /* v[] */
    unsigned input_count;
    bool front_facing;
    unsigned layer;
};

static inline double
plane_at(const struct plane *plane, double x, double y)
{
    return plane->a * x + plane->b * y + plane->c;
}

void rasterise(struct gpu *gpu, const struct primitive *primitive, const struct vertex vertices[3],
               const struct vertex *provoking);

/* Runs the fragment stage over a triangle, and writes the target. */
void shade_triangle(struct gpu *gpu, const struct triangle *triangle);

#endif
