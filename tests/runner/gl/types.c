#include "tests/runner/gl/types.h"

#define SAMPLER(number, name, target, shadow)                                                      \
    {                                                                                              \
        name, "", number, BASE_SAMPLER, 1, 1, shadow, target                                       \
    }

#define SAMPLERS(of_floats, of_ints, of_uints, name, target)                                       \
    SAMPLER(of_floats, "GL_SAMPLER_" name, target, false),                                         \
        SAMPLER(of_ints, "GL_INT_SAMPLER_" name, target, false),                                   \
        SAMPLER(of_uints, "GL_UNSIGNED_INT_SAMPLER_" name, target, false)

static const struct gl_type types[] = {
    {"GL_FLOAT", "float", 0x1406, BASE_FLOAT, 1, 1},
    {"GL_FLOAT_VEC2", "vec2", 0x8b50, BASE_FLOAT, 1, 2},
    {"GL_FLOAT_VEC3", "vec3", 0x8b51, BASE_FLOAT, 1, 3},
    {"GL_FLOAT_VEC4", "vec4", 0x8b52, BASE_FLOAT, 1, 4},
    {"GL_INT", "int", 0x1404, BASE_INT, 1, 1},
    {"GL_INT_VEC2", "ivec2", 0x8b53, BASE_INT, 1, 2},
    {"GL_INT_VEC3", "ivec3", 0x8b54, BASE_INT, 1, 3},
    {"GL_INT_VEC4", "ivec4", 0x8b55, BASE_INT, 1, 4},
    {"GL_UNSIGNED_INT", "uint", 0x1405, BASE_UINT, 1, 1},
    {"GL_UNSIGNED_INT_VEC2", "uvec2", 0x8dc6, BASE_UINT, 1, 2},
    {"GL_UNSIGNED_INT_VEC3", "uvec3", 0x8dc7, BASE_UINT, 1, 3},
    {"GL_UNSIGNED_INT_VEC4", "uvec4", 0x8dc8, BASE_UINT, 1, 4},
    {"GL_BOOL", "bool", 0x8b56, BASE_BOOL, 1, 1},
    {"GL_BOOL_VEC2", "bvec2", 0x8b57, BASE_BOOL, 1, 2},
    {"GL_BOOL_VEC3", "bvec3", 0x8b58, BASE_BOOL, 1, 3},
    {"GL_BOOL_VEC4", "bvec4", 0x8b59, BASE_BOOL, 1, 4},
    {"GL_FLOAT_MAT2", "mat2x2", 0x8b5a, BASE_FLOAT, 2, 2},
    {"GL_FLOAT_MAT3", "mat3x3", 0x8b5b, BASE_FLOAT, 3, 3},
    {"GL_FLOAT_MAT4", "mat4x4", 0x8b5c, BASE_FLOAT, 4, 4},
    {"GL_FLOAT_MAT2x3", "mat2x3", 0x8b65, BASE_FLOAT, 2, 3},
    {"GL_FLOAT_MAT2x4", "mat2x4", 0x8b66, BASE_FLOAT, 2, 4},
    {"GL_FLOAT_MAT3x2", "mat3x2", 0x8b67, BASE_FLOAT, 3, 2},
    {"GL_FLOAT_MAT3x4", "mat3x4", 0x8b68, BASE_FLOAT, 3, 4},
    {"GL_FLOAT_MAT4x2", "mat4x2", 0x8b69, BASE_FLOAT, 4, 2},
    {"GL_FLOAT_MAT4x3", "mat4x3", 0x8b6a, BASE_FLOAT, 4, 3},
    SAMPLERS(0x8b5d, 0x8dc9, 0x8dd1, "1D", TARGET_1D),
    SAMPLERS(0x8b5e, 0x8dca, 0x8dd2, "2D", TARGET_2D),
    SAMPLERS(0x8b5f, 0x8dcb, 0x8dd3, "3D", TARGET_3D),
    SAMPLERS(0x8b60, 0x8dcc, 0x8dd4, "CUBE", TARGET_CUBE),
    SAMPLERS(0x8b63, 0x8dcd, 0x8dd5, "2D_RECT", TARGET_RECT),
    SAMPLERS(0x8dc0, 0x8dce, 0x8dd6, "1D_ARRAY", TARGET_1D_ARRAY),
    SAMPLERS(0x8dc1, 0x8dcf, 0x8dd7, "2D_ARRAY", TARGET_2D_ARRAY),
    SAMPLERS(0x8dc2, 0x8dd0, 0x8dd8, "BUFFER", TARGET_BUFFER),
    SAMPLERS(0x900c, 0x900e, 0x900f, "CUBE_MAP_ARRAY", TARGET_CUBE_ARRAY),
    SAMPLERS(0x9108, 0x9109, 0x910a, "2D_MULTISAMPLE", TARGET_MULTISAMPLE),
    SAMPLERS(0x910b, 0x910c, 0x910d, "2D_MULTISAMPLE_ARRAY", TARGET_MULTISAMPLE_ARRAY),
    SAMPLER(0x8b61, "GL_SAMPLER_1D_SHADOW", TARGET_1D, true),
    SAMPLER(0x8b62, "GL_SAMPLER_2D_SHADOW", TARGET_2D, true),
    SAMPLER(0x8b64, "GL_SAMPLER_2D_RECT_SHADOW", TARGET_RECT, true),
    SAMPLER(0x8dc3, "GL_SAMPLER_1D_ARRAY_SHADOW", TARGET_1D_ARRAY, true),
    SAMPLER(0x8dc4, "GL_SAMPLER_2D_ARRAY_SHADOW", TARGET_2D_ARRAY, true),
    SAMPLER(0x8dc5, "GL_SAMPLER_CUBE_SHADOW", TARGET_CUBE, true),
    SAMPLER(0x900d, "GL_SAMPLER_CUBE_MAP_ARRAY_SHADOW", TARGET_CUBE_ARRAY, true),
    SAMPLER(0x8d66, "GL_SAMPLER_EXTERNAL_OES", TARGET_2D, false),
};

const struct gl_type *
gl_type_of_number(uint32_t number)
{
    for (size_t i = 0; i < ARRAY_LENGTH(types); i++)
        if (types[i].number == number)
            return &types[i];
    return NULL;
}

static bool
has_name(const struct gl_type *type, const char *name)
{
    if (type->columns > 1 && type->columns == type->rows && strlen(name) == strlen("matN"))
        return !strncmp(name, type->glsl_name, strlen(name));
    return !strcmp(name, type->glsl_name) || !strcmp(name, type->enum_name);
}

const struct gl_type *
gl_type_of_name(const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(types) && *name; i++)
        if (has_name(&types[i], name))
            return &types[i];
    return NULL;
}
