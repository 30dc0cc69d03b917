#include "frontend/ir/builtin_variables.h"

#define FLOAT IR_VECTOR_TYPE(IR_FLOAT, 1)
#define VEC2 IR_VECTOR_TYPE(IR_FLOAT, 2)
#define VEC3 IR_VECTOR_TYPE(IR_FLOAT, 3)
#define VEC4 IR_VECTOR_TYPE(IR_FLOAT, 4)
#define INT IR_VECTOR_TYPE(IR_INT, 1)
#define BOOL IR_VECTOR_TYPE(IR_BOOL, 1)
#define MAT3 IR_MATRIX_TYPE(3, 3)
#define MAT4 IR_MATRIX_TYPE(4, 4)

/* A field is its name, type, first component and first slot. */
#define STATE_STRUCT(id, name_, components, ...)                                                   \
    static const struct ir_field id##_fields[] = {__VA_ARGS__};                                    \
    static const struct ir_type id = {                                                             \
        .base = IR_STRUCT,                                                                         \
        .length = ARRAY_LENGTH(id##_fields),                                                       \
        .component_count = (components),                                                           \
        .slot_count = ARRAY_LENGTH(id##_fields),                                                   \
        .nesting = 1,                                                                              \
        .name = (name_),                                                                           \
        .fields = id##_fields,                                                                     \
    }

STATE_STRUCT(depth_range, "gl_DepthRangeParameters", 3, {"near", FLOAT, 0, 0}, {"far", FLOAT, 1, 1},
             {"diff", FLOAT, 2, 2});
STATE_STRUCT(point, "gl_PointParameters", 7, {"size", FLOAT, 0, 0}, {"sizeMin", FLOAT, 1, 1},
             {"sizeMax", FLOAT, 2, 2}, {"fadeThresholdSize", FLOAT, 3, 3},
             {"distanceConstantAttenuation", FLOAT, 4, 4},
             {"distanceLinearAttenuation", FLOAT, 5, 5},
             {"distanceQuadraticAttenuation", FLOAT, 6, 6});
STATE_STRUCT(material, "gl_MaterialParameters", 17, {"emission", VEC4, 0, 0},
             {"ambient", VEC4, 4, 1}, {"diffuse", VEC4, 8, 2}, {"specular", VEC4, 12, 3},
             {"shininess", FLOAT, 16, 4});
STATE_STRUCT(light_source, "gl_LightSourceParameters", 29, {"ambient", VEC4, 0, 0},
             {"diffuse", VEC4, 4, 1}, {"specular", VEC4, 8, 2}, {"position", VEC4, 12, 3},
             {"halfVector", VEC4, 16, 4}, {"spotDirection", VEC3, 20, 5},
             {"spotExponent", FLOAT, 23, 6}, {"spotCutoff", FLOAT, 24, 7},
             {"spotCosCutoff", FLOAT, 25, 8}, {"constantAttenuation", FLOAT, 26, 9},
             {"linearAttenuation", FLOAT, 27, 10}, {"quadraticAttenuation", FLOAT, 28, 11});
STATE_STRUCT(light_model, "gl_LightModelParameters", 4, {"ambient", VEC4, 0, 0});
STATE_STRUCT(light_model_products, "gl_LightModelProducts", 4, {"sceneColor", VEC4, 0, 0});
STATE_STRUCT(light_products, "gl_LightProducts", 12, {"ambient", VEC4, 0, 0},
             {"diffuse", VEC4, 4, 1}, {"specular", VEC4, 8, 2});
STATE_STRUCT(fog, "gl_FogParameters", 8, {"color", VEC4, 0, 0}, {"density", FLOAT, 4, 1},
             {"start", FLOAT, 5, 2}, {"end", FLOAT, 6, 3}, {"scale", FLOAT, 7, 4});

enum {
    V = 1 << NV50CC_STAGE_VERTEX,
    G = 1 << NV50CC_STAGE_GEOMETRY,
    F = 1 << NV50CC_STAGE_FRAGMENT,
    TC = 1 << NV50CC_STAGE_TESS_CONTROL,
    TE = 1 << NV50CC_STAGE_TESS_EVALUATION,
    T = TC | TE,
    ALL = V | G | F | T,
    UNSIZED = IR_UNSIZED,
    NV50CC_SEMANTIC_NONE = IR_NO_SEMANTIC,
};

#define SINCE(desktop, es) .desktop_version = (desktop), .es_version = (es)
#define COMPATIBILITY SINCE(110, 0), .compatibility_only = true
#define PER_VERTEX .per_vertex = true
#define FLAT .interpolation = IR_FLAT
#define MEDIUMP .precision = IR_MEDIUMP
#define HIGHP .precision = IR_HIGHP

const struct ir_builtin ir_builtins[IR_BUILTIN_COUNT] = {
#define BUILTIN(id, name_, type_, length, mode_, stages_, semantic_, ...)                          \
    [IR_BUILTIN_##id] = {.name = (name_),                                                          \
                         .name_length = sizeof(name_) - 1,                                         \
                         .type = (type_),                                                          \
                         .array_length = (length),                                                 \
                         .mode = IR_MODE_##mode_,                                                  \
                         .stages = (stages_),                                                      \
                         .semantic = NV50CC_SEMANTIC_##semantic_,                                  \
                         __VA_ARGS__},
#include "frontend/ir/builtin_variables.def"
#undef BUILTIN
};

/* Apart from the rows, so that memchr can pick out the few names of one length. */
static const uint8_t name_lengths[IR_BUILTIN_COUNT] = {
#define BUILTIN(id, name, ...) [IR_BUILTIN_##id] = sizeof(name) - 1,
#include "frontend/ir/builtin_variables.def"
#undef BUILTIN
};

static bool
is_in_gl_in(const struct ir_builtin *builtin)
{
    return builtin->per_vertex && builtin->mode == IR_MODE_INPUT;
}

enum ir_builtin_id
ir_find_builtin(enum nv50cc_stage stage, const char *name, size_t length, bool in_gl_in)
{
    if (!length || length > UINT8_MAX)
        return IR_NOT_BUILTIN;
    const uint8_t *end = name_lengths + IR_BUILTIN_COUNT;
    for (const uint8_t *row = name_lengths; (row = memchr(row, length, end - row)); row++) {
        const struct ir_builtin *builtin = &ir_builtins[row - name_lengths];
        if (builtin->name[length - 1] == name[length - 1] && builtin->stages >> stage & 1 &&
            is_in_gl_in(builtin) == in_gl_in && !memcmp(builtin->name, name, length))
            return row - name_lengths;
    }
    return IR_NOT_BUILTIN;
}

const struct ir_type *
ir_find_builtin_struct(const char *name, size_t length)
{
    static const struct ir_type *const structs[] = {
        &depth_range,          &point,          &material, &light_source, &light_model,
        &light_model_products, &light_products, &fog,
    };
    for (size_t i = 0; i < ARRAY_LENGTH(structs); i++)
        if (strlen(structs[i]->name) == length && !memcmp(structs[i]->name, name, length))
            return structs[i];
    return NULL;
}

struct ir_variable *
ir_new_builtin(struct ir_builder *builder, enum ir_builtin_id id)
{
    const struct ir_builtin *builtin = &ir_builtins[id];
    const struct ir_shader *shader = builder->shader;
    const struct ir_type *type = builtin->type;
    if (builtin->array_length)
        type = ir_array_type(builder->context, type, MAX(builtin->array_length, 0));
    if (is_in_gl_in(builtin))
        type = ir_array_type(builder->context, type,
                             ir_primitive_vertex_count(shader->input_primitive));

    const char *name = ir_intern(builder->context, builtin->name, builtin->name_length);
    struct ir_variable *variable = ir_new_variable(builder, name, type, builtin->mode);
    variable->builtin = id;
    variable->is_read_only = builtin->mode != IR_MODE_OUTPUT;
    variable->is_implicitly_sized = type->base == IR_ARRAY && !type->length;
    variable->qualifiers.interpolation = builtin->interpolation;
    if (shader->is_es)
        variable->qualifiers.precision = builtin->precision;
    return variable;
}

struct ir_variable *
ir_shader_builtin(const struct ir_shader *shader, enum ir_builtin_id id)
{
    for (uint32_t i = 0; i < shader->variables.count; i++)
        if (shader->variables.items[i]->builtin == id)
            return shader->variables.items[i];
    return NULL;
}
