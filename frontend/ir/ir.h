/* The tree IR: shaders, variables, functions, statements and expressions. build.h makes them.
 *
 * Expressions have no side effects and never change once built, so one may be used twice (see
 * ir_reusable). The constructors cut an expression with a temporary when it gets IR_DEEPEST
 * operators deep, so a walk may recurse on expressions. Blocks nest only as the source does, which
 * whoever parses it holds to LIMIT_NESTING. */
#ifndef FRONTEND_IR_IR_H
#define FRONTEND_IR_IR_H

#include "api/nv50cc.h"
#include "frontend/ir/types.h"

/* ---- Expressions ---- */

enum ir_op {
    IR_OP_CONSTANT,  /* `components` */
    IR_OP_VARIABLE,  /* `variable` */
    IR_OP_INDEX,     /* array, matrix or vector; int or uint index */
    IR_OP_FIELD,     /* record; `field` */
    IR_OP_SWIZZLE,   /* scalar or vector; `swizzle` */
    IR_OP_CONSTRUCT, /* any type, from the operands' components in a row, with no conversion */

    /* Textures have IR_TEXTURE_OPERAND_COUNT operands, NULL where absent. */
    IR_OP_TEX,
    IR_OP_TXB,
    IR_OP_TXL,
    IR_OP_TXD,
    IR_OP_TXF,
    IR_OP_TXF_MS,
    IR_OP_TXS,
    IR_OP_LOD,
    IR_OP_TG4,
    IR_OP_QUERY_LEVELS,
    IR_OP_TEXTURE_SAMPLES,

#define OPERATOR(id, name, operand_count, rule, bases) IR_OP_##id,
#include "frontend/ir/operators.def"
#undef OPERATOR
    IR_OP_COUNT,
    IR_OP_FIRST_OPERATOR = IR_OP_NEG,
    IR_OP_FIRST_EXPANDED = IR_OP_GREATER, /* no tree holds this or any later one */
};

/* A shadow lookup's type is float, or vec4 for GLSL 1.10's shadow2D and its like. */
enum ir_texture_operand {
    IR_TEXTURE_SAMPLER,
    IR_TEXTURE_COORDINATE, /* ir_coordinate_count wide; for LOD, without the layer */
    IR_TEXTURE_OFFSET,
    IR_TEXTURE_PROJECTOR,
    IR_TEXTURE_COMPARATOR,
    IR_TEXTURE_LOD, /* TXB: bias; TXL, TXF, TXS: level (the last two may lack it); TXF_MS: sample;
                     * TG4: component; TXD: the gradient in x */
    IR_TEXTURE_DDY, /* TXD: the gradient in y */
    IR_TEXTURE_OPERAND_COUNT
};

enum { IR_DEEPEST = 64 };
#define IR_TRUE UINT32_MAX /* a bool's bits, as in TGSI */

struct ir_expr {
    uint8_t op; /* enum ir_op */
    uint8_t depth;
    union {
        uint16_t swizzle; /* two bits for each lane of the result, x lowest */
        uint16_t field;
    };
    uint32_t operand_count;
    const struct ir_type *type;
    union {
        struct ir_variable *variable;
        const uint32_t *components; /* type->component_count of them */
    };
    struct ir_expr *operands[];
};

#define IR_SWIZZLE(x, y, z, w) ((x) | (y) << 2 | (z) << 4 | (w) << 6)

static inline unsigned
ir_swizzle_lane(unsigned swizzle, unsigned lane)
{
    return swizzle >> 2 * lane & 3;
}

static inline bool
ir_is_constant(const struct ir_expr *expr)
{
    return expr->op == IR_OP_CONSTANT;
}

static inline bool
ir_op_is_texture(enum ir_op op)
{
    return op >= IR_OP_TEX && op <= IR_OP_TEXTURE_SAMPLES;
}

/* Each lane of the result depends only on that lane of each operand (or on a scalar operand). */
static inline bool
ir_op_is_lanewise(enum ir_op op)
{
    return op >= IR_OP_NEG && op <= IR_OP_CSEL;
}

/* The variable under any indices, fields and swizzles; NULL if the expression is computed. */
static inline struct ir_variable *
ir_root_variable(const struct ir_expr *expr)
{
    while (expr->op >= IR_OP_INDEX && expr->op <= IR_OP_SWIZZLE)
        expr = expr->operands[0];
    return expr->op == IR_OP_VARIABLE ? expr->variable : NULL;
}

/* ---- Variables ---- */

enum ir_mode {
    IR_MODE_LOCAL,  /* in no list: a walk finds it by its uses */
    IR_MODE_GLOBAL, /* private to the stage */
    IR_MODE_PARAMETER_IN,
    IR_MODE_PARAMETER_OUT,
    IR_MODE_PARAMETER_INOUT,
    IR_MODE_UNIFORM,
    IR_MODE_BUFFER, /* shader storage: goes only as far as printed IR */
    IR_MODE_INPUT,
    IR_MODE_OUTPUT,
    IR_MODE_SYSTEM_VALUE,
};

/* A block with an instance name is one variable, whose type is the interface or arrays of it.
 * Without one, each member is a variable, with its field's qualifiers. Both have `block` set, and
 * the block's binding in `qualifiers`. Built-in blocks are neither: see builtin_variables.h. */
struct ir_variable {
    const char *name; /* interned; NULL for a temporary */
    const struct ir_type *type;
    struct ir_expr *reference; /* the one IR_OP_VARIABLE node that all uses share */
    uint32_t id;
    uint8_t mode;    /* enum ir_mode */
    uint8_t builtin; /* enum ir_builtin_id; 0 for the user's own */
    bool is_read_only;
    bool is_redeclared;          /* a built-in that the source declared again */
    bool is_implicitly_sized;    /* was declared with [] */
    bool is_used;                /* read or written anywhere; the constructors keep these five */
    bool is_written;             /* by an assignment or as an argument */
    bool has_dynamic_index;      /* somewhere an index into it is not a constant */
    int32_t highest_index;       /* the highest constant one, or -1 */
    int32_t highest_inner_index; /* the same for the second dimension */
    uint32_t block_field;        /* of a member of a block that has no instance name */
    const struct ir_type *block;
    /* A constant: a uniform's first value, or a global's, which link compares across shaders.
     * Nothing executes it: a global's initialiser is also an assignment in the `prologue`. */
    struct ir_expr *initializer;
    struct location where;
    struct ir_qualifiers qualifiers;
};

/* A local or a parameter. */
static inline bool
ir_is_function_scoped(const struct ir_variable *variable)
{
    return variable->mode != IR_MODE_GLOBAL && variable->mode < IR_MODE_UNIFORM;
}

/* ---- Statements ---- */

enum ir_statement_kind {
    IR_ASSIGN,
    IR_IF,
    IR_LOOP,
    IR_BREAK,
    IR_CONTINUE,
    IR_RETURN,  /* `value`, or NULL */
    IR_DISCARD, /* `condition`, or NULL for always */
    IR_CALL,
    IR_EMIT_VERTEX,
    IR_END_PRIMITIVE,
    IR_BARRIER, /* tessellation: goes only as far as printed IR */
};

struct ir_block {
    struct ir_statement *first;
    struct ir_statement *last;
};

struct ir_statement {
    struct ir_statement *next;
    uint8_t kind; /* enum ir_statement_kind */
    /* For a scalar or vector target, the lanes written; `value` has just as many, packed. For any
     * other target it is 0, and the whole is copied. */
    uint8_t write_mask;
    bool is_exact; /* feeds an invariant or precise value; set by propagate_invariance */
    uint32_t line;
    union {
        struct ir_expr *value;
        struct ir_expr *condition; /* a scalar bool */
    };
    /* Only an if, a loop and a call have memory past `target`: never copy a statement whole. */
    union {
        /* A variable under fields and indices; never a swizzle, nor an index into a vector. */
        struct ir_expr *target;
        struct {
            struct ir_block then_block;
            struct ir_block else_block;
        };
        /* Repeats until a break. `step` runs after `body` and after each continue; it may hold a
         * break (do-while) but no continue. A `for` loop's test opens `body`, as
         * `if (!test) break`. */
        struct {
            struct ir_block body;
            struct ir_block step;
        };
        struct {
            struct ir_function *callee; /* run callee->definition */
            /* One for each parameter, of its type. Those for out and inout parameters are whole
             * variables. All are copied in before the call and out after it. */
            struct ir_expr **arguments;
            struct ir_variable *result; /* or NULL */
            /* A subroutine uniform, with `callee` the subroutine type's prototype; or NULL.
             * lower_subroutines leaves none. */
            struct ir_expr *selector;
        };
    };
};

/* Block 0 or 1 of an if or a loop; NULL for any other statement. */
static inline struct ir_block *
ir_inner_block(struct ir_statement *statement, unsigned which)
{
    if (statement->kind == IR_IF)
        return which ? &statement->else_block : &statement->then_block;
    if (statement->kind == IR_LOOP)
        return which ? &statement->step : &statement->body;
    return NULL;
}

#define for_each_statement(statement, block)                                                       \
    for (struct ir_statement * (statement) = (block)->first; (statement);                          \
         (statement) = (statement)->next)

/* ---- Functions and shaders ---- */

/* One signature. Overloads are separate functions with one name. */
struct ir_function {
    const char *name; /* interned */
    const struct ir_type *return_type;
    VECTOR(struct ir_variable *) parameters;
    struct ir_block body;
    /* Itself once it has a body. For a prototype NULL, until the linker finds the body in another
     * shader. */
    struct ir_function *definition;
    /* Mesa prints an empty function and a prototype alike. Unless another shader defines it, the
     * linker makes it its own definition. */
    bool may_be_empty;
    VECTOR(struct ir_function *) callees; /* kept by ir_call; may repeat */
    uint32_t id;
    struct location where;
    const struct ir_type *subroutine_type; /* set if this is the prototype of a subroutine type */
    VECTOR(const struct ir_type *) implements; /* the types in its subroutine(...) */
    int32_t subroutine_index;                  /* -1 unless given; lower_subroutines numbers them */
};

enum ir_primitive {
    IR_PRIMITIVE_NONE,
    IR_POINTS,
    IR_LINES,
    IR_LINES_ADJACENCY,
    IR_TRIANGLES,
    IR_TRIANGLES_ADJACENCY,
    IR_LINE_STRIP,
    IR_TRIANGLE_STRIP,
};

enum ir_depth_layout {
    IR_DEPTH_NONE,
    IR_DEPTH_ANY,
    IR_DEPTH_GREATER,
    IR_DEPTH_LESS,
    IR_DEPTH_UNCHANGED,
};

/* What a shader may hold, so that a pass can skip one that lacks its construct. The constructors
 * set these, except as noted; the linker ORs those of a stage's shaders. */
enum ir_construct {
    IR_HAS_IF = 1 << 0,
    IR_HAS_LOOP = 1 << 1,
    IR_HAS_DISCARD = 1 << 2,
    IR_HAS_CALL = 1 << 3,
    IR_HAS_SUBROUTINE_CALL = 1 << 4,
    IR_HAS_CONSTANT_CSEL = 1 << 5, /* a choice between two constants */
    IR_HAS_DERIVATIVE = 1 << 6,    /* implicit ones of textures too */
    IR_HAS_PRECISE = 1 << 7,       /* set by whoever reads the qualifier */
};

struct ir_shader {
    enum nv50cc_stage stage;
    uint16_t version; /* such as 120, or 300 with `is_es`; 0 for Mesa's printed IR */
    bool is_es;
    bool is_compatibility;
    /* Mesa's linked form: its interface has been checked, pruned and perhaps packed already. */
    bool is_prelinked;
    uint32_t constructs;                    /* enum ir_construct */
    VECTOR(struct ir_variable *) variables; /* all but locals and parameters, as declared */
    VECTOR(struct ir_function *) functions; /* prototypes too */
    struct ir_block prologue;               /* the globals' initialisers: runs before main */
    struct ir_function *main;               /* NULL if this shader has no body for it */

    uint8_t input_primitive; /* enum ir_primitive */
    uint8_t output_primitive;
    int32_t max_vertices; /* -1 unless given */
    uint32_t invocations; /* 0 unless given */

    bool origin_upper_left;
    bool pixel_center_integer;
    bool early_fragment_tests;
    uint8_t depth_layout; /* enum ir_depth_layout */

    bool all_invariant;      /* #pragma STDGL invariant(all) */
    uint32_t xfb_strides[4]; /* in bytes; 0 unless given */
    /* If the source redeclares gl_PerVertex: the interfaces, for the linker to compare. */
    const struct ir_type *per_vertex_input;
    const struct ir_type *per_vertex_output;
};

/* 0 for IR_PRIMITIVE_NONE and the strips. */
unsigned ir_primitive_vertex_count(enum ir_primitive primitive);

/* The printed name of an operator or texture operation. */
const char *ir_op_name(enum ir_op op);

#endif
