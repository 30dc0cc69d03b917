/* GL's enums for the types of uniforms and attributes. */
#ifndef TESTS_RUNNER_GL_TYPES_H
#define TESTS_RUNNER_GL_TYPES_H

#include "util/macros.h"

enum base_type { BASE_FLOAT, BASE_INT, BASE_UINT, BASE_BOOL, BASE_SAMPLER };

/* The first are the simulator's; the card sees the rest as 2D textures and arrays. */
enum texture_target {
    TARGET_1D,
    TARGET_2D,
    TARGET_3D,
    TARGET_RECT,
    TARGET_CUBE,
    TARGET_1D_ARRAY,
    TARGET_2D_ARRAY,
    TARGET_CUBE_ARRAY,
    TARGET_BUFFER,
    TARGET_MULTISAMPLE,
    TARGET_MULTISAMPLE_ARRAY,
    TARGET_COUNT,
};

struct gl_type {
    const char *enum_name; /* "GL_FLOAT_VEC4" */
    const char *glsl_name; /* "vec4" */
    uint32_t number;
    enum base_type base;
    uint8_t columns, rows;
    bool shadow;
    enum texture_target target;
};

/* Each gives NULL for what is not a type. */
const struct gl_type *gl_type_of_number(uint32_t number);
const struct gl_type *gl_type_of_name(const char *name); /* either name; "mat3" or "mat3x3" */

#endif
