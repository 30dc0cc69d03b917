/* Types that are only partly known, and a solver that narrows them by how they are used. */
#ifndef FRONTEND_IR_READER_TERMS_H
#define FRONTEND_IR_READER_TERMS_H

#include "frontend/ir/reader/recovered.h"

struct term_field {
    const char *name; /* interned */
    struct term *term;
};

struct term {
    struct term *same;           /* the term that it was unified with, which speaks for both */
    uint64_t candidates;         /* a bit for each entry of ir_numeric_types that it may be */
    bool is_numeric;             /* used in a way that no array or record can be */
    const struct ir_type *known; /* if it is neither numeric nor an array; later, the answer */
    const char *loss;            /* with the answer: what was ambiguous */

    struct term *element; /* if it is indexed */
    bool has_length;
    bool has_dynamic_index;
    uint32_t length; /* or else one more than the highest constant index */

    const char *name; /* of a record, if the text gives one */
    bool is_block;
    VECTOR(struct term_field) fields;

    bool is_visible; /* part of a uniform, so that two types which compute alike are still two */
    bool is_uniform;
};

enum relation { RELATION_OPERATION, RELATION_SWIZZLE, RELATION_ASSIGNMENT, RELATION_ELEMENT };

/* The last term is the result, or the value assigned. */
struct constraint {
    enum relation relation;
    unsigned detail; /* the operator; the lanes that a swizzle needs; the write mask */
    unsigned width;  /* of a swizzle */
    unsigned term_count;
    struct term *terms[4];
};

struct solver {
    struct ir_context *context;
    VECTOR(struct constraint) constraints;
    VECTOR(struct term *) field_terms; /* by the id of the pair of a record and a name */
};

struct term *term_unknown(struct solver *solver);
struct term *term_of_type(struct solver *solver, const struct ir_type *type);
struct term *term_element(struct solver *solver, struct term *whole);
struct term *term_field(struct solver *solver, struct term *record, struct word name);
struct term *term_root(struct term *term);
void term_unify(struct solver *solver, struct term *a, struct term *b);
void solver_add(struct solver *solver, struct constraint constraint);

/* Marks the term and all its parts as visible to GL. */
void term_expose(struct term *term, unsigned depth);

void solver_run(struct solver *solver);

/* After solver_run. Always gives a type, but a mere filler if term_root(term)->loss is then set. */
const struct ir_type *term_answer(struct solver *solver, struct term *term, const char *path,
                                  unsigned depth);

#endif
