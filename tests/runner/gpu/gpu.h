/* The card around its shader cores. It sees only what a driver would program: code, control
 * words, result maps and buffers. Names and semantics never reach it. */
#ifndef TESTS_RUNNER_GPU_GPU_H
#define TESTS_RUNNER_GPU_GPU_H

#include "tests/runner/gpu/surface.h"
#include "tests/runner/trial.h"
#include "tests/sim/sim.h"

enum { RESULT_MAP_SIZE = 64, VIEWPORT_COUNT = 16, FEEDBACK_BUFFERS = 4 };

/* Stands for whatever was never written: about 0.365, which no probe is likely to expect. */
enum { JUNK_WORD = 0x3ebadbad };

/* VP_GP_BUILTIN_ATTR_EN */
enum {
    BUILTIN_VERTEX_ID = 1 << 0,
    BUILTIN_INSTANCE_ID = 1 << 4,
    BUILTIN_PRIMITIVE_ID = 1 << 8,
    BUILTIN_VERTEX_ID_ADDS_START = 1 << 12,
};

/* The numbers are GL's. */
enum primitive_mode {
    MODE_POINTS,
    MODE_LINES,
    MODE_LINE_LOOP,
    MODE_LINE_STRIP,
    MODE_TRIANGLES,
    MODE_TRIANGLE_STRIP,
    MODE_TRIANGLE_FAN,
    MODE_QUADS,
    MODE_QUAD_STRIP,
    MODE_POLYGON,
    MODE_LINES_ADJACENCY,
    MODE_LINE_STRIP_ADJACENCY,
    MODE_TRIANGLES_ADJACENCY,
    MODE_TRIANGLE_STRIP_ADJACENCY,
};

enum polygon_mode { POLYGON_FILL, POLYGON_LINE, POLYGON_POINT };

/* GL's function less GL_NEVER. */
enum { COMPARE_LESS = 1, COMPARE_EQUAL = 2, COMPARE_GREATER = 4, COMPARE_ALWAYS = 7 };

static inline unsigned
relation_of(double left, double right)
{
    return left < right ? COMPARE_LESS : left > right ? COMPARE_GREATER : COMPARE_EQUAL;
}

struct gpu_stage {
    const struct nv50cc_binary *binary; /* NULL if the stage is off */
    struct sim_program *code;
    struct sim_environment environment;
};

/* Each entry is an output slot, or `zero` for 0.0, or `zero` + 1 for 1.0. */
struct result_map {
    uint32_t entries[RESULT_MAP_SIZE];
    unsigned size;
    uint32_t zero;
};

/* Positions count entries of `to_fragment`, where 0 means absent. */
struct linkage {
    struct result_map to_geometry;
    struct result_map to_fragment;
    uint32_t builtin_enables;
    uint32_t clip_enable, clip_mode;
    unsigned back_colors, front_colors, color_count;
    bool flat_colors; /* SHADE_MODEL */
    unsigned first_input;
    unsigned primitive_id, layer, viewport, point_size;
    uint64_t linear;                      /* NOPERSPECTIVE_BITMAP */
    uint8_t sprite_axes[RESULT_MAP_SIZE]; /* POINT_COORD_REPLACE_MAP: 1 + the component */
};

struct viewport {
    float x, y, width, height;
};

struct raster_state {
    struct viewport viewports[VIEWPORT_COUNT];
    enum polygon_mode polygon_modes[2]; /* front, back */
    bool front_is_clockwise;
    bool culls_back_faces;
    bool first_vertex_provokes;
    bool clamps_colors;
    bool clamps_depth;
    bool tests_depth;
    unsigned depth_comparison;
    bool discards_everything;
};

struct vertex_array {
    const struct texel *values; /* one for each vertex, or with a count of 0, one for all */
    uint32_t count;
};

struct feedback {
    bool active;
    struct {
        uint32_t *words;
        uint32_t size; /* in bytes */
    } buffers[FEEDBACK_BUFFERS];
    uint32_t vertex_count;
    uint32_t primitives_generated, primitives_written;
};

struct gpu {
    struct trial *trial;
    struct gpu_stage stages[NV50CC_STAGE_COUNT];
    struct linkage linkage;
    struct raster_state raster;
    struct vertex_array attributes[LIMIT_ATTRIBUTES];
    struct feedback feedback;
    const struct framebuffer *target;
    /* A byte for each quad of the target, set if anyone will look at it; NULL for all quads. */
    const uint8_t *watched_quads;
    struct sim_warp *warp;
};

struct draw {
    enum primitive_mode mode;
    uint32_t first; /* with indices, it is added to each */
    uint32_t count;
    const uint32_t *indices;
    uint32_t instance_count;
};

void gpu_draw(struct gpu *gpu, const struct draw *draw, struct arena scratch);

/* Runs `gpu->warp`. A hazard fails the test. */
void gpu_run_warp(struct gpu *gpu, enum nv50cc_stage stage);

/* The stage whose outputs are rasterised. */
static inline const struct nv50cc_binary *
gpu_last_vertex_stage(const struct gpu *gpu)
{
    return gpu->stages[NV50CC_STAGE_GEOMETRY].binary ?: gpu->stages[NV50CC_STAGE_VERTEX].binary;
}

static inline size_t
quad_index(const struct framebuffer *framebuffer, unsigned x, unsigned y)
{
    return (size_t)(y / 2) * ((framebuffer->width + 1) / 2) + x / 2;
}

#endif
