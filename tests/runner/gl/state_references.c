/* The values of GLSL's built-in uniforms. */
#include "tests/runner/gl/context.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* "gl_LightSource[1].diffuse" is the variable "gl_LightSource", index 1, field "diffuse". */
struct reference {
    char variable[64];
    unsigned index;
    const char *field;
};

static const struct matrix identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

/* State that no script can change. */
static const struct {
    const char *variable, *field;
    float value[MAX_COMPONENTS];
} constant_state[] = {
    {"gl_DepthRange", "near", {0}},
    {"gl_DepthRange", "far", {1}},
    {"gl_DepthRange", "diff", {1}},
    {"gl_NormalMatrix", "", {1, 0, 0, 0, 1, 0, 0, 0, 1}},
    {"gl_NormalScale", "", {1}},
    {"gl_Point", "size", {1}},
    {"gl_Point", "sizeMin", {0}},
    {"gl_Point", "sizeMax", {64}},
    {"gl_Point", "fadeThresholdSize", {1}},
    {"gl_Point", "distanceConstantAttenuation", {1}},
    {"gl_Point", "distanceLinearAttenuation", {0}},
    {"gl_Point", "distanceQuadraticAttenuation", {0}},
    {"gl_Material", "emission", {0, 0, 0, 1}},
    {"gl_Material", "ambient", {0.2f, 0.2f, 0.2f, 1}},
    {"gl_Material", "diffuse", {0.8f, 0.8f, 0.8f, 1}},
    {"gl_Material", "specular", {0, 0, 0, 1}},
    {"gl_Material", "shininess", {0}},
    {"gl_LightModel", "ambient", {0.2f, 0.2f, 0.2f, 1}},
    {"gl_LightModelProduct", "sceneColor", {0.04f, 0.04f, 0.04f, 1}},
    {"gl_TextureEnvColor", "", {0}},
    {"gl_EyePlaneS", "", {1, 0, 0, 0}},
    {"gl_EyePlaneT", "", {0, 1, 0, 0}},
    {"gl_EyePlaneR", "", {0}},
    {"gl_EyePlaneQ", "", {0}},
    {"gl_ObjectPlaneS", "", {1, 0, 0, 0}},
    {"gl_ObjectPlaneT", "", {0, 1, 0, 0}},
    {"gl_ObjectPlaneR", "", {0}},
    {"gl_ObjectPlaneQ", "", {0}},
    {"gl_Fog", "color", {0}},
    {"gl_Fog", "density", {1}},
    {"gl_Fog", "start", {0}},
    {"gl_Fog", "end", {1}},
    {"gl_Fog", "scale", {1}},
};

/* Front and back state is the same, so the side is dropped from the name. */
static struct reference
parse_reference(const char *name, unsigned element)
{
    const char *dot = strchr(name, '.'), *bracket = strchr(name, '[');
    struct reference reference = {
        .index = element + (bracket ? strtoul(bracket + 1, NULL, 10) : 0),
        .field = dot ? dot + 1 : "",
    };
    static const char *const prefixes[] = {"gl_Front", "gl_Back", "gl_"};
    for (size_t i = 0; i < ARRAY_LENGTH(prefixes); i++) {
        if (!strncmp(name, prefixes[i], strlen(prefixes[i]))) {
            name += strlen(prefixes[i]);
            break;
        }
    }
    snprintf(reference.variable, sizeof reference.variable, "gl_%.*s", (int)strcspn(name, ".["),
             name);
    return reference;
}

static bool
find_constant(const char *variable, const char *field, float *values)
{
    for (size_t i = 0; i < ARRAY_LENGTH(constant_state); i++) {
        if (!strcmp(variable, constant_state[i].variable) &&
            !strcmp(field, constant_state[i].field)) {
            memcpy(values, constant_state[i].value, sizeof constant_state[i].value);
            return true;
        }
    }
    return false;
}

/* ---- Matrices ---- */

static double
cofactor(const struct matrix *matrix, unsigned column, unsigned row)
{
    double sum = 0;
    for (unsigned turn = 0; turn < 3; turn++) {
        const float *a = matrix->columns[(column + 1 + turn) % 4];
        const float *b = matrix->columns[(column + 1 + (turn + 1) % 3) % 4];
        const float *c = matrix->columns[(column + 1 + (turn + 2) % 3) % 4];
        unsigned x = (row + 1) % 4, y = (row + 2) % 4, z = (row + 3) % 4;
        sum += a[x] * ((double)b[y] * c[z] - (double)b[z] * c[y]);
    }
    return (column + row) % 2 ? -sum : sum;
}

static bool
find_matrix(const struct context *context, const char *variable, float *values)
{
    const char *form = strstr(variable, "Matrix");
    if (!form)
        return false;
    const struct matrix *matrix = strstr(variable, "Projection") ? &context->projection : &identity;
    bool inverse = strstr(form, "Inverse"), transpose = strstr(form, "Transpose");

    double determinant = 0;
    for (unsigned row = 0; inverse && row < 4; row++)
        determinant += matrix->columns[0][row] * cofactor(matrix, 0, row);
    for (unsigned i = 0; i < 16; i++) {
        unsigned column = transpose ? i % 4 : i / 4, row = transpose ? i / 4 : i % 4;
        values[i] = inverse ? (float)(cofactor(matrix, row, column) / determinant)
                            : matrix->columns[column][row];
    }
    return true;
}

/* ---- Lights ---- */

static void
normalise(float vector[3])
{
    float length = hypotf(hypotf(vector[0], vector[1]), vector[2]);
    for (unsigned i = 0; i < 3 && length > 0; i++)
        vector[i] /= length;
}

static bool
find_light(const float light[LIGHT_PROPERTY_COUNT][4], const char *field, float *values)
{
    static const char *const fields[LIGHT_PROPERTY_COUNT] = {
        "ambient",           "diffuse",
        "specular",          "position",
        "spotDirection",     "spotExponent",
        "spotCutoff",        "constantAttenuation",
        "linearAttenuation", "quadraticAttenuation",
    };
    if (!strcmp(field, "spotCosCutoff")) {
        values[0] = cosf(light[LIGHT_SPOT_CUTOFF][0] * (float)M_PI / 180);
        return true;
    }
    if (!strcmp(field, "halfVector")) {
        memcpy(values, light[LIGHT_POSITION], sizeof light[0]);
        normalise(values);
        values[2] += 1;
        normalise(values);
        values[3] = 1;
        return true;
    }
    for (unsigned property = 0; property < LIGHT_PROPERTY_COUNT; property++) {
        if (!strcmp(field, fields[property])) {
            memcpy(values, light[property], sizeof light[0]);
            return true;
        }
    }
    return false;
}

static bool
find_light_product(const float light[LIGHT_PROPERTY_COUNT][4], const char *field, float *values)
{
    float color[4];
    if (!find_light(light, field, color) || !find_constant("gl_Material", field, values))
        return false;
    for (unsigned channel = 0; channel < 3; channel++)
        values[channel] *= color[channel];
    return true;
}

/* ---- All state ---- */

static void
window_transform(const struct framebuffer *target, float *values)
{
    const float same[2] = {1, 0}, flip[2] = {-1, (float)target->height};
    memcpy(values, target->flipped ? flip : same, sizeof same);
    memcpy(values + 2, target->flipped ? same : flip, sizeof same);
}

static bool
find_state(const struct context *context, struct reference reference, float *values)
{
    const char *variable = reference.variable;
    if (!strcmp(variable, "gl_LightSource") && reference.index < LIGHT_COUNT)
        return find_light(context->lights[reference.index], reference.field, values);
    if (!strcmp(variable, "gl_LightProduct") && reference.index < LIGHT_COUNT)
        return find_light_product(context->lights[reference.index], reference.field, values);

    if (!strcmp(variable, "gl_WindowTransform"))
        window_transform(context->draw_target, values);
    else if (!strcmp(variable, "gl_NumSamples"))
        values[0] = bits_to_float(context->draw_target->samples);
    else if (!strcmp(variable, "gl_ClipPlane") && reference.index < LIMIT_CLIP_DISTANCES)
        memcpy(values, context->clip_planes[reference.index], sizeof context->clip_planes[0]);
    else
        return find_constant(variable, reference.field, values) ||
               find_matrix(context, variable, values);
    return true;
}

void
write_state_references(const struct context *context, struct gl_program *program)
{
    for (size_t i = 0; i < program->reply->state_reference_count; i++) {
        const struct nv50cc_uniform *uniform = &program->reply->state_references[i];
        for (uint32_t element = 0; element < MAX(uniform->array_size, 1); element++) {
            float values[MAX_COMPONENTS] = {0};
            if (!find_state(context, parse_reference(uniform->name, element), values))
                trial_fail(context->trial, "the reply refers to '%s', which is not GL state",
                           uniform->name);
            uint32_t words[MAX_COMPONENTS];
            memcpy(words, values, sizeof words);
            write_uniform(program, (struct uniform_element){uniform, element}, words);
        }
    }
}
