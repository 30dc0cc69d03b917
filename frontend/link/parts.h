/* GL names a variable by its leaves: numbers and samplers, or one-dimensional arrays of them. */
#ifndef FRONTEND_LINK_PARTS_H
#define FRONTEND_LINK_PARTS_H

#include "frontend/ir/types.h"

/* A variable, or an element or field at some depth in it. */
struct part {
    const char *name; /* such as "lights[1].color" */
    const struct ir_type *type;
    uint32_t slot;      /* where it starts, in registers */
    uint32_t component; /* and in packed components */
};

static inline bool
is_leaf(const struct ir_type *type)
{
    const struct ir_type *element = type->base == IR_ARRAY ? type->element : type;
    return element->base != IR_ARRAY && !ir_is_record(element);
}

/* Element or field `index`, which is below whole->type->length. It has no name yet. */
struct part unnamed_part(const struct part *whole, uint32_t index);
const char *part_name(struct arena *arena, const struct part *whole, uint32_t index);
struct part named_part(struct arena *arena, const struct part *whole, uint32_t index);

#endif
