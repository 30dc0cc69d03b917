/* A small GL context: the state that test scripts can reach, and the driver that turns it into
 * the card's registers at each draw, as Mesa's nv50 driver does. */
#ifndef TESTS_RUNNER_GL_CONTEXT_H
#define TESTS_RUNNER_GL_CONTEXT_H

#include "tests/runner/gl/program.h"
#include "tests/runner/gl/texture.h"

enum { TEXTURE_UNITS = 48, COORDINATE_SETS = 8, LIGHT_COUNT = 8 };

/* Generic attributes come first, and gl_Vertex is the same as number 0. */
enum {
    ATTRIBUTE_COLOR = LIMIT_ATTRIBUTES,
    ATTRIBUTE_SECONDARY_COLOR,
    ATTRIBUTE_NORMAL,
    ATTRIBUTE_FOG,
    ATTRIBUTE_TEXCOORD,
    ATTRIBUTE_COUNT = ATTRIBUTE_TEXCOORD + COORDINATE_SETS,
};

enum light_property {
    LIGHT_AMBIENT,
    LIGHT_DIFFUSE,
    LIGHT_SPECULAR,
    LIGHT_POSITION,
    LIGHT_SPOT_DIRECTION,
    LIGHT_SPOT_EXPONENT,
    LIGHT_SPOT_CUTOFF,
    LIGHT_CONSTANT_ATTENUATION,
    LIGHT_LINEAR_ATTENUATION,
    LIGHT_QUADRATIC_ATTENUATION,
    LIGHT_PROPERTY_COUNT,
};

struct matrix {
    float columns[4][4];
};

struct texture_unit {
    struct texture *bound[TARGET_COUNT];
    struct texture *newest;
};

struct context {
    struct trial *trial;
    enum nv50cc_profile profile;
    bool scalar_shadows;           /* GLSL 1.30 or later */
    struct nv50cc_variant variant; /* enough for every draw of the test */

    struct gl_program *programs[NV50CC_STAGE_COUNT]; /* NULL for fixed function */
    struct gl_program *fixed_programs[NV50CC_STAGE_COUNT];
    unsigned fixed_textured_units; /* what the fixed fragment program was made for */

    struct vertex_array arrays[ATTRIBUTE_COUNT]; /* enabled where `count` is not 0 */
    struct texel current_attributes[ATTRIBUTE_COUNT];

    /* No script can move the model-view or texture matrices. */
    struct matrix projection;
    float lights[LIGHT_COUNT][LIGHT_PROPERTY_COUNT][4];
    float clip_planes[LIMIT_CLIP_DISTANCES][4];
    unsigned enabled_clip_planes;
    bool flat_shading;
    bool two_sided_colors;
    bool program_point_size;
    bool tests_alpha;
    unsigned alpha_comparison;
    float alpha_reference;

    struct texture_unit units[TEXTURE_UNITS];
    unsigned active_unit;
    unsigned textured_units; /* GL_TEXTURE_2D, for fixed function */

    struct framebuffer window;
    struct framebuffer *draw_target, *read_target;

    uint32_t driver_buffer[NV50CC_DRIVER_ALPHA_REFERENCE / 4 + 1];
    struct sim_texture views[NV50CC_STAGE_COUNT][LIMIT_TEXTURES];
    struct gpu gpu;
};

struct context *context_new(struct trial *trial, enum nv50cc_profile profile, uint32_t width,
                            uint32_t height);

void context_add_depth_buffer(struct context *context);

/* The attribute that a name such as gl_Color stands for. */
unsigned builtin_attribute(struct trial *trial, const char *name);

void context_draw(struct context *context, const struct draw *draw);

/* Uploads a new program's code, so that a hazard in it fails even a test that never draws. */
void validate_code(struct gl_program *program);

/* The driver's steps, which context_draw takes in this order. */

/* The program for a stage: the test's, or one made for the fixed-function state. */
struct gl_program *program_for_stage(struct context *context, enum nv50cc_stage stage);

void write_state_references(const struct context *context, struct gl_program *program);

/* Uploads the code, and binds its buffers and textures. With no program, turns the stage off. */
void bind_stage(struct context *context, struct gl_program *program, enum nv50cc_stage stage);

/* Builds the result maps between the bound stages, by semantic. */
void link_stages(struct context *context);

#endif
