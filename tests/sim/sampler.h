/* Filtering as GL specifies it, one lookup at a time. */
#ifndef TESTS_SIM_SAMPLER_H
#define TESTS_SIM_SAMPLER_H

#include "tests/sim/texture.h"

struct texel {
    uint32_t words[4];
};

/* A cube is looked up as the array of its faces. */
struct lookup {
    double coordinates[3]; /* from 0 to 1, but in texels for a rectangle */
    uint32_t layer;
    float reference;
    const int8_t *offsets;
};

/* The number of coordinates, without the layer. */
unsigned texture_dimensions(const struct sim_texture *texture);
bool texture_is_cube(const struct sim_texture *texture);
bool texture_has_layers(const struct sim_texture *texture);

/* The length in texels of a level's axis, per unit of its coordinate. */
double texture_scale(const struct sim_texture *texture, unsigned level, unsigned axis);

/* With the sampler's bias and limits. */
double texture_adjust_lod(const struct sim_texture *texture, double lod);

/* The level that an adjusted lod reads: between two, if they are blended. */
double texture_level(const struct sim_texture *texture, double lod);

struct texel texture_sample(const struct sim_texture *texture, const struct lookup *lookup,
                            double lod);
struct texel texture_gather(const struct sim_texture *texture, const struct lookup *lookup);

/* Zero outside the texture. */
struct texel texture_fetch(const struct sim_texture *texture, const uint32_t position[3],
                           uint32_t level);

#endif
