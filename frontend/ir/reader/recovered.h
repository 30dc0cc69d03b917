/* The structs, blocks and initialisers that Mesa's text leaves out, as the ir_declarations option
 * gives them or as their uses show. They are worked out once for a request, when first needed. */
#ifndef FRONTEND_IR_READER_RECOVERED_H
#define FRONTEND_IR_READER_RECOVERED_H

#include "frontend/ir/reader/reader.h"

enum declared_kind { DECLARED_TYPE, DECLARED_MEMBER, DECLARED_VARIABLE };

/* One fact from the option. */
struct declared {
    enum declared_kind kind;
    const char *name;
    const struct ir_type *type;  /* for a member of a block with no instance name, the block */
    struct ir_qualifiers layout; /* of a block or a variable */
    const uint32_t *components;  /* of its initialiser, or NULL */
};

struct inferred {

    const struct ir_type *type;
    const char *loss; /* NULL, or what could not be inferred; the type is then only a filler */
};

struct ir_recovered {
    VECTOR(struct declared) declared;
    struct inferred *inferred; /* by the name id of the spelling, address and all */
    uint32_t inferred_count;

    uint8_t producer; /* 0 until needed; then as the ir_producer option counts */
    uint8_t notes;    /* a bit for each note that has been logged */
};

/* Reads the option at the first call. */
struct ir_recovered *recovered_facts(struct ir_context *context);

const struct declared *find_declared(const struct ir_recovered *recovered, enum declared_kind kind,
                                     struct word name);

/* Fills `inferred` from every IR source of the request. */
void infer_types(struct ir_context *context);

#endif
