/* Textures and samplers, with GL's state. A zeroed struct is a 1D float texture that is sampled
 * nearest, repeats, and has no mipmaps. */
#ifndef TESTS_SIM_TEXTURE_H
#define TESTS_SIM_TEXTURE_H

#include "util/macros.h"

enum { SIM_LEVELS = 15 };

/* As on the card, a multisample texture is a 2D one (or an array) with each pixel's samples side by
 * side, where the driver's shifts and offsets in c15[] say. */
enum sim_target {
    SIM_TEXTURE_1D,
    SIM_TEXTURE_2D,
    SIM_TEXTURE_3D,
    SIM_TEXTURE_RECT,
    SIM_TEXTURE_CUBE,
    SIM_TEXTURE_1D_ARRAY,
    SIM_TEXTURE_2D_ARRAY,
    SIM_TEXTURE_CUBE_ARRAY,
    SIM_TEXTURE_BUFFER,
};

enum sim_filter { SIM_FILTER_NEAREST, SIM_FILTER_LINEAR };
enum sim_mip_filter { SIM_MIP_NONE, SIM_MIP_NEAREST, SIM_MIP_LINEAR };

enum sim_wrap {
    SIM_WRAP_REPEAT,
    SIM_WRAP_EDGE,
    SIM_WRAP_BORDER,
    SIM_WRAP_MIRROR,
    SIM_WRAP_CLAMP, /* GL_CLAMP, which blends with the border */
};

enum sim_swizzle {
    SIM_SWIZZLE_SAME,
    SIM_SWIZZLE_R,
    SIM_SWIZZLE_G,
    SIM_SWIZZLE_B,
    SIM_SWIZZLE_A,
    SIM_SWIZZLE_ZERO,
    SIM_SWIZZLE_ONE,
};

/* Texel (x, y, z) is the four words at 4 * ((z * height + y) * width + x). Layers and cube faces
 * (6 * layer + face, in GL's order) lie along z, for a 1D array too. Unused sizes are 1. */
struct sim_level {
    uint32_t width, height, depth;
    const uint32_t *texels;
};

struct sim_texture {
    enum sim_target target;
    bool integer;
    unsigned level_count; /* from the base level; at least 1 */
    struct sim_level levels[SIM_LEVELS];
    enum sim_swizzle swizzle[4]; /* applied last */

    enum sim_filter min_filter, mag_filter;
    enum sim_mip_filter mip_filter;
    enum sim_wrap wrap[3]; /* a cube always clamps to the edge of its face */
    uint32_t border[4];
    float lod_bias;
    bool clamps_lod;
    float min_lod, max_lod;

    /* A shadow lookup gives (p, p, p, 1), where p is 1.0 if `reference comparison texel` holds. */
    bool compares;
    bool clamps_reference; /* to 0 to 1, as a fixed-point depth format does */
    unsigned comparison;   /* GL's function less GL_NEVER: 1 less, 2 equal, 4 greater, or a sum */
};

#endif
