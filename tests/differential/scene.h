/* One draw, described so that llvmpipe and our side can each make it. Every value follows from the
 * seed and its name, so the two need not agree on which uniforms are active. */
#ifndef TESTS_DIFFERENTIAL_SCENE_H
#define TESTS_DIFFERENTIAL_SCENE_H

#include "tests/runner/gl/types.h"
#include "tests/sim/texture.h"
#include "util/text.h"

#include "api/nv50cc.h"

enum { SCENE_MOST_WORDS = 16, SCENE_TARGETS = 3 };

/* Exact values are quarters from -8 to 8, and any integers. Mild ones are positive, and at most
 * about 1, which keeps most real shaders away from what GLSL leaves undefined. */
enum scene_values { VALUES_EXACT, VALUES_MILD };

struct scene_texture {
    const char *name; /* of its sampler; its unit is its index */
    struct sim_texture texture;
};

struct scene {
    struct arena *arena;
    uint64_t seed;
    enum scene_values values;
    const struct nv50cc_shader *shaders;
    size_t shader_count;
    unsigned nudge; /* if not 0, it seeds a change to the last few bits of each mild float */
    VECTOR(struct scene_texture) textures;
    unsigned vertex_count;

    /* Either captured vectors, from points (or with a geometry shader, triangles)... */
    const char *const *captured;
    size_t captured_count;
    unsigned most_captured_vertices;

    /* ...or the pixels of one triangle, in targets that start as 0. */
    unsigned side;
    unsigned target_count;
    unsigned integer_targets;              /* a bit for each */
    VECTOR(struct nv50cc_binding) outputs; /* where our linker puts them */
};

/* The attribute that holds the corners of a triangle that covers the targets. */
#define SCENE_CORNER "covering_corner"

/* `index` is an array's element, or a vertex. Gives the type's components, column by column. */
void scene_value(const struct scene *scene, const char *name, unsigned index,
                 const struct gl_type *type, uint32_t words[SCENE_MOST_WORDS]);

/* As glVertexAttrib would take it: `column` of the attribute, filled up to four components. */
void scene_attribute(const struct scene *scene, const char *name, unsigned vertex,
                     const struct gl_type *type, unsigned column, uint32_t words[4]);

/* The unit of a sampler. One that the scene lacks gets a random texture. */
unsigned scene_texture_unit(struct scene *scene, const char *name, const struct gl_type *type);

/* Gives the new level's texels, all 0. */
uint32_t *scene_add_level(struct arena *arena, struct sim_texture *texture, uint32_t width,
                          uint32_t height, uint32_t depth);

/* Of all captured vertices, or of each target's pixels in turn, row by row. */
static inline size_t
scene_word_count(const struct scene *scene)
{
    return 4 * (scene->captured_count * scene->most_captured_vertices +
                (size_t)scene->target_count * scene->side * scene->side);
}

#endif
