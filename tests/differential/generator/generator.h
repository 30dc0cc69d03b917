/* What the makers of expressions and of statements share. */
#ifndef TESTS_DIFFERENTIAL_GENERATOR_GENERATOR_H
#define TESTS_DIFFERENTIAL_GENERATOR_GENERATOR_H

#include "tests/differential/generator/tree.h"
#include "tests/support/random.h"

/* What every float variable, uniform and input keeps to. */
#define VARIABLE_RANGE ((struct range){8, 2})

struct variable {
    const char *name; /* a pattern */
    struct type type; /* of an element, if it has a length */
    unsigned length;
    bool is_writable;
};

struct function {
    const char *name;
    struct type result;    /* KIND_STATEMENT for void */
    const char *arguments; /* a pattern, for all but the parameter that is written */
    struct type written;   /* of a last out or inout parameter; KIND_STATEMENT for none */
    bool is_pure;
    bool may_discard;
    unsigned repeats; /* the most times that any of its statements runs in a call */
};

/* How a float's range follows from the widest of its float operands. */
enum growth {
    FIXED,  /* it does not */
    SCALED, /* the bound is multiplied, and fraction bits are added */
    SQUARED,
    WHOLE,
};

struct rule {
    const char *pattern;
    enum growth growth;
    struct range range;
    unsigned needs;
    unsigned width; /* if only one will do */
};

/* Where in the program the next piece goes. */
struct place {
    unsigned nesting;
    unsigned repeats; /* how often it may run */
    bool in_loop;
    unsigned switches;    /* inside the innermost loop */
    bool quads_are_whole; /* so that derivatives are defined */
};

struct generator {
    struct arena *arena;
    struct random random;
    enum nv50cc_stage stage;
    VECTOR(struct variable) variables; /* in scope */
    VECTOR(struct function) functions;
    struct function *function; /* being written; NULL in main */
    struct place place;
    unsigned name_count;
    int statements_left;
    bool has_left_early; /* some pixels may be gone */

    /* Each program has its own taste, so that rare mixtures come up. */
    unsigned expression_depth;
    uint64_t liked_rules, liked_statements;
    unsigned scalar_percent;
    bool uses_textures;
};

enum { MOST_REPEATS = 64 };

static inline bool
chance(struct generator *generator, unsigned percent)
{
    return random_percent(&generator->random, percent);
}

static inline unsigned
below(struct generator *generator, unsigned bound)
{
    return random_below(&generator->random, bound);
}

#define PICK(generator, array) ((array)[below(generator, ARRAY_LENGTH(array))])

/* Fills in a pattern (see expressions.c). `type` is what the pattern's T and widths refer to. */
struct node *expand(struct generator *generator, const char *pattern, struct type type, int depth);

/* A pattern for an element of the variable, or for the variable if it has none. */
const char *element_pattern(struct generator *generator, const struct variable *variable,
                            bool may_vary);

/* The pattern for an expression that a variable of the type can hold. */
const char *value_pattern(struct generator *generator, struct type type);

/* A random one of those that the filter lets by; NULL if there is none. A width of 0 takes any. */
const struct variable *pick_variable(struct generator *generator, struct type type, bool to_write);

/* Notes that the function is called here, unless it would run too often. */
bool admit_call(struct generator *generator, const struct function *function);

struct type pick_type(struct generator *generator);
const char *new_name(struct generator *generator, char letter);
struct node *new_list(struct generator *generator);

const struct rule *pick_rule(struct generator *generator, struct type type);

/* ---- statements.c ---- */

struct node *make_declaration(struct generator *generator, struct type type);

/* Appends statements, in a scope that ends by adding its variables to the outputs. */
void fill_block(struct generator *generator, struct node *list, unsigned count,
                uint32_t first_variable);

#endif
