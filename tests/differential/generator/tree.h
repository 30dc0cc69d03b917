/* A random program, as a tree of pieces of GLSL.
 *
 * Whatever keeps an operation defined (a mask on a shift count, a divisor's last bit) is part of
 * its own text. So any expression can give way to another of its type and range, and any statement
 * can go, and what is left is still well defined or does not compile. */
#ifndef TESTS_DIFFERENTIAL_GENERATOR_TREE_H
#define TESTS_DIFFERENTIAL_GENERATOR_TREE_H

#include "api/nv50cc.h"
#include "util/text.h"

enum kind { KIND_FLOAT, KIND_INT, KIND_UINT, KIND_BOOL, KIND_STRUCT, KIND_STATEMENT, KIND_LIST };

struct type {
    enum kind kind;
    unsigned width;
};

/* A float is a multiple of 2 to the power of -fraction_bits, and at most `bound` in magnitude.
 * While that needs fewer than 24 bits, no order, fusing or rounding can change a result. */
struct range {
    float bound;
    unsigned fraction_bits;
};

struct node {
    const char *text; /* with a $ for each child; a list has none, and is its children */
    struct type type;
    struct range range;
    VECTOR(struct node *) children;
};

struct random_program {
    enum nv50cc_stage stage;
    struct node *root;
    const char *vertex_shader; /* that feeds a later stage */
};

enum { RANDOM_VERTEX_COUNT = 12, RANDOM_EMITS = 4 };

struct random_program generate_program(struct arena *arena, uint64_t seed);

const char *type_name(struct type type);

static inline bool
same_type(struct type one, struct type other)
{
    return one.kind == other.kind && one.width == other.width;
}

static inline bool
range_within(struct range range, struct range limit)
{
    return range.bound <= limit.bound && range.fraction_bits <= limit.fraction_bits;
}

/* Indented by its braces. */
const char *tree_text(struct arena *arena, const struct node *root);

/* Makes the tree smaller for as long as `still_fails` says so. */
void tree_shrink(struct arena *arena, struct node *root, bool (*still_fails)(void *context),
                 void *context);

#endif
