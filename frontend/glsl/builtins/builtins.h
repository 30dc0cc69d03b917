/* The built-in functions. A call is matched against a constant row, and expanded where it stands.
 */
#ifndef FRONTEND_GLSL_BUILTINS_BUILTINS_H
#define FRONTEND_GLSL_BUILTINS_BUILTINS_H

#include "frontend/glsl/parse/parser.h"

enum { MOST_BUILTIN_ARGUMENTS = 5 };

struct builtin_call {
    struct parser *parser;
    struct ir_builder *builder;
    enum ir_op op;
    uint32_t count;
    /* Each has its parameter's type. For an out parameter, the expansion puts its value here. */
    struct ir_expr *arguments[MOST_BUILTIN_ARGUMENTS];
};

/* Gives the result, or NULL from a void function. */
typedef struct ir_expr *builtin_expansion(struct builtin_call *call);

struct builtin_function {
    char name[TABLE_NAME_SIZE];
    const char *forms;         /* see functions.def; NULL for a texture function */
    builtin_expansion *expand; /* NULL if it is just `op` */
    uint8_t op;                /* enum ir_op */
    uint8_t bases;             /* a bit for each enum ir_base */
    uint8_t feature;           /* enum feature */
    uint8_t stages;            /* a bit for each enum nv50cc_stage */
};

/* NULL unless this shader has a built-in function of this name. */
const struct builtin_function *builtin_find(struct parser *parser, struct word *name);

/* For a name that builtin_find does not know: says what the shader lacks, if it is only that. */
void builtin_report_missing(struct parser *parser, const struct token *name);

/* Whether it is one that the specification has dropped, and is kept only because Mesa keeps it. */
bool builtin_is_legacy(const struct parser *parser, const struct builtin_function *function);

/* NULL if no form of the function takes these arguments. */
struct ir_expr *builtin_call(struct parser *parser, const struct builtin_function *function,
                             const struct token *name, struct arguments arguments);

/* Whether a built-in function takes the one type for the other. */
static inline bool
builtin_accepts(const struct parser *parser, const struct ir_type *given,
                const struct ir_type *wanted)
{
    return given == wanted ||
           (!parser->language->is_es && parser_can_convert(parser, given, wanted));
}

/* ---- textures.c ---- */

/* NULL if the name is not that of a texture function, whatever the version and stage. */
const struct builtin_function *texture_function_find(struct parser *parser,
                                                     const struct word *name);
bool texture_function_is_legacy(const struct builtin_function *function);
struct ir_expr *texture_function_call(struct parser *parser,
                                      const struct builtin_function *function,
                                      struct arguments arguments);

#endif
