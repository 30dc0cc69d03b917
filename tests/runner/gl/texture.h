/* GL's texture objects, and the views of them that the card samples. */
#ifndef TESTS_RUNNER_GL_TEXTURE_H
#define TESTS_RUNNER_GL_TEXTURE_H

#include "tests/runner/gl/types.h"
#include "tests/runner/gpu/gpu.h"

enum depth_mode { DEPTH_RED, DEPTH_LUMINANCE, DEPTH_INTENSITY, DEPTH_ALPHA };

/* Layers and cube faces count as depth. */
struct extent {
    uint32_t width, height, depth;
};

struct texture {
    enum texture_target target;
    struct format format;
    bool holds_depth;
    enum depth_mode depth_mode;
    unsigned sample_shifts[2]; /* a pixel's samples fill a block of 1 << x by 1 << y texels */
    struct {
        struct extent size;
        struct texel *texels; /* NULL if the level was never given */
    } levels[SIM_LEVELS];
    unsigned base_level, max_level;
    enum sim_swizzle swizzle[4];
    struct sim_texture sampling; /* its filters, wraps and comparison */
};

/* With GL's initial state, and no level. */
struct texture *texture_new(struct arena *arena, enum texture_target target, struct format format);

/* Gives a level, all zeroes. */
struct texel *texture_add_level(struct trial *trial, struct texture *texture, unsigned level,
                                struct extent size);

/* The size of the level below one of `size`. */
struct extent texture_next_size(const struct texture *texture, struct extent size);

/* False for an incomplete texture. From GLSL 1.30 a shadow lookup gives one number, which the
 * alpha depth mode must not hide. */
bool texture_view(const struct texture *texture, bool shadow, bool scalar_shadows,
                  struct sim_texture *view);

#endif
