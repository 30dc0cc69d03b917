/* What the parts of the IR reader share. It reads one shader in one pass, checking types as it
 * builds; only a text that uses types which it does not define is read twice. */
#ifndef FRONTEND_IR_READER_READER_H
#define FRONTEND_IR_READER_READER_H

#include "api/limits.h"
#include "api/settings.h"
#include "frontend/ir/builtin_variables.h"
#include "frontend/ir/reader/scanner.h"
#include "frontend/ir/spelling.h"
#include "frontend/ir/typing.h"

/* One of the globals that share a name in Mesa's text. */
struct global {
    struct global *next; /* declared earlier */
    struct ir_variable *variable;
    const char *loss; /* why it cannot be used, or NULL */
    bool is_temporary;
    bool is_output;   /* as declared: a stand-in is no longer one */
    bool is_constant; /* one such as gl_MaxLights: a use reads the initialiser */
    /* For temporaries of the prologue, which only the order of their uses tells apart. */
    uint8_t written_lanes;
    bool is_read;
    uint32_t last_scope;
    struct global *next_unread;
};

struct overload {
    struct overload *next;
    struct ir_function *function;
};

/* All that one spelling stands for in one shader. */
struct binding {
    const struct ir_shader *shader;
    const char *name;
    struct ir_variable *variable; /* while `scope` is the reader's */
    uint32_t scope;
    const char *global_item;   /* where the last top-level item starts in which it meant a global */
    uint8_t op;                /* enum ir_op, once looked up */
    bool is_read;              /* in `scope` */
    struct global *globals;    /* the latest first */
    struct global *last_begun; /* of the prologue's temporaries */
    struct global *unread;     /* those of them that are written but not yet read, latest first */
    bool has_named_global;     /* one that is no temporary */
    struct overload *overloads; /* several only if different types share a name */
    const struct ir_type *type;
};

/* A use of a name that is both an output and its shadow, to be settled when the function ends. */
struct undecided {
    struct binding *binding;
    struct ir_variable *placeholder;
    struct ir_variable *output;
    struct ir_variable *shadow;
};

/* A variable that Mesa's linker made from part of a built-in array. */
struct stand_in {
    struct ir_variable *variable;
    struct ir_variable *builtin;
    uint32_t index;
};

struct open_operation {
    const struct ir_type *type;
    struct word name;
};

struct reader {
    struct scanner scanner;
    struct ir_builder builder;
    struct ir_context *context;
    const struct settings *settings;

    bool is_own_format;
    bool has_every_signature; /* the functions further on have been declared */
    bool is_looking_ahead;    /* for them, so that their parameters must not be bound */
    bool has_output_shadows;  /* as only Mesa 17's linked form has */
    bool has_block_loads;     /* Mesa 17's ubo_load */
    bool has_line_marks;      /* statements take their lines from (line N) */
    uint32_t scope;           /* counts the functions and top-level statements */
    unsigned deepest;         /* the limit on the next two */
    unsigned block_depth;
    unsigned expression_depth;
    unsigned loop_depth;
    bool is_in_step;
    struct scanner item_start; /* of the top-level item being read */
    struct ir_variable *gl_in; /* a placeholder, in no list */
    VECTOR(struct undecided) undecided;
    VECTOR(struct ir_variable *) unsized_locals;
    VECTOR(struct stand_in) stand_ins;
    VECTOR(struct open_operation) open_operations;
    VECTOR(struct ir_expr *) pending; /* a stack of arguments and parts */
    struct ir_variable *loaded_blocks[LIMIT_CONSTANT_BUFFERS];
};

#define READ_FAIL(reader, ...) scan_fail(&(reader)->scanner, __VA_ARGS__)

/* How a variable is mentioned: the number of indices around it, and whether it is written. */
struct mention {
    uint16_t index_depth;
    bool is_target;
    uint8_t write_mask; /* 0 if not known */
};

#define AS_VALUE ((struct mention){0})

/* ---- shader.c ---- */

/* Reads the shader at the cursor, which moves past it. Our own format names its own stage. */
struct ir_shader *ir_read_shader(struct ir_context *context, struct scanner *scanner,
                                 enum nv50cc_stage stage);

/* Declares every function from the current item on, for a call that comes before its callee. */
void ir_read_remaining_signatures(struct reader *reader);

/* ---- statements.c ---- */

void ir_read_statement(struct reader *reader);
/* Takes (xz) or (), or nothing. */
bool accept_write_mask(struct scanner *scanner, unsigned *mask);
void ir_read_block(struct reader *reader, struct ir_block *block);

/* ---- expressions.c ---- */

struct ir_expr *ir_read_expression(struct reader *reader, struct mention mention);

/* After "(constant". */
struct ir_expr *ir_read_constant(struct reader *reader);

/* 0 if there is no such operator. */
enum ir_op ir_find_operator(struct word name);
enum ir_op ir_find_texture_op(struct word name);

/* The lane of 'x' to 'w'; else over 3. */
static inline unsigned
lane_of_letter(char letter)
{
    return letter == 'w' ? 3 : letter >= 'x' && letter <= 'z' ? (unsigned)(letter - 'x') : 4;
}

/* ---- declarations.c ---- */

const struct ir_type *ir_read_type(struct reader *reader);

/* After "(declare". */
struct ir_variable *ir_read_declaration(struct reader *reader);

/* Sets `builtin` if the stage has a variable of this name, and checks it against the table. */
void ir_identify_builtin(struct reader *reader, struct ir_variable *variable);

/* After "(struct" or "(interface". */
void ir_read_record(struct reader *reader, enum ir_base base);

/* The index in `list` of the next word. */
unsigned ir_read_choice(struct reader *reader, const struct ir_words *list, const char *wanted);

/* ---- names.c ---- */

struct binding *bind_word(struct reader *reader, struct word spelling);
/* A signature's binding is its name's, extended by each parameter in turn. */
struct binding *bind_parameter(struct reader *reader, const struct binding *signature,
                               const struct ir_type *type);
void bind_local(struct reader *reader, struct binding *binding, struct ir_variable *variable);
struct global *bind_global(struct reader *reader, struct binding *binding,
                           struct ir_variable *variable);
struct ir_expr *ir_resolve_variable(struct reader *reader, struct word spelling,
                                    struct mention mention);

/* Call around each function and each top-level statement. */
void ir_begin_scope(struct reader *reader);
void ir_end_scope(struct reader *reader);

/* ---- mesa_forms.c ---- */

/* Turns a global as Mesa declares it into ours, and adds it to the shader. */
void adopt_mesa_global(struct reader *reader, struct ir_variable *variable, struct global *global);
struct ir_expr *mesa_gl_in_member(struct reader *reader, struct ir_expr *vertex, struct word name);
/* The text does not size gl_in[i].gl_ClipDistance, but a copy of it into `type` does. */
struct ir_expr *mesa_size_gl_in_member(struct reader *reader, struct ir_expr *value,
                                       const struct ir_type *type);
struct ir_expr *mesa_block_load(struct reader *reader, const struct ir_type *type,
                                struct ir_expr *block, struct ir_expr *offset);

void size_loaded_block(struct ir_context *context, struct ir_variable *words,
                       uint32_t vector_count);

/* Call wherever the outputs are handed on. */
void copy_out_stand_ins(struct reader *reader);

/* ---- losses.c ---- */

/* Supplies what Mesa's text lacks, from evidence, options or defaults. */
void finish_mesa_shader(struct reader *reader);

#endif
