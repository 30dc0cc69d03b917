/* The one table of built-in variables. A shader holds only those that it mentions. Built-in
 * constants, such as gl_MaxLights, are the GLSL parser's.
 *
 * gl_in is not a variable: gl_in[i].gl_Position is element i of an input array named gl_Position,
 * and so for each member. */
#ifndef FRONTEND_IR_BUILTIN_VARIABLES_H
#define FRONTEND_IR_BUILTIN_VARIABLES_H

#include "frontend/ir/build.h"

enum ir_builtin_id {
    IR_NOT_BUILTIN,
#define BUILTIN(id, ...) IR_BUILTIN_##id,
#include "frontend/ir/builtin_variables.def"
#undef BUILTIN
    IR_BUILTIN_COUNT
};

enum { IR_UNSIZED = -1, IR_NO_SEMANTIC = 0xff };

struct ir_builtin {
    const char *name;
    const struct ir_type *type; /* of an element, if it is an array */
    /* It exists from these versions on (0: in none), or under any of these extensions, which are
     * separated by spaces (NULL: none). */
    const char *extensions;
    uint16_t desktop_version;
    uint16_t es_version;
    bool compatibility_only; /* gone from 1.40 on, but in the compatibility profile */
    bool es_100_only;        /* gone from ES 3.00 on */
    uint8_t name_length;
    int8_t array_length;   /* 0 if not an array, or IR_UNSIZED */
    uint8_t mode;          /* enum ir_mode */
    uint8_t stages;        /* a bit for each enum nv50cc_stage */
    uint8_t semantic;      /* enum nv50cc_semantic, or IR_NO_SEMANTIC */
    uint8_t index;         /* the semantic's index; an attribute's place among the fixed ones */
    uint8_t interpolation; /* enum ir_interpolation */
    uint8_t precision;     /* enum ir_precision, in GLSL ES */
    bool per_vertex;       /* a member of gl_PerVertex; as an input, of gl_in */
};

extern const struct ir_builtin ir_builtins[IR_BUILTIN_COUNT];

/* Whatever the version. With `in_gl_in` it finds only members of gl_in, and without, never. */
enum ir_builtin_id ir_find_builtin(enum nv50cc_stage stage, const char *name, size_t length,
                                   bool in_gl_in);

/* A struct such as gl_FogParameters, or NULL. */
const struct ir_type *ir_find_builtin_struct(const char *name, size_t length);

/* Adds a new variable to the shader at each call. A member of gl_in gets an outer dimension: as
 * long as the shader's input primitive says, or unsized. */
struct ir_variable *ir_new_builtin(struct ir_builder *builder, enum ir_builtin_id id);

/* The shader's variable, or NULL. It searches them all. */
struct ir_variable *ir_shader_builtin(const struct ir_shader *shader, enum ir_builtin_id id);

#endif
