/* The layout of the instruction table. Include isa.h instead. */
#ifndef NV50_ISA_TABLE_H
#define NV50_ISA_TABLE_H

#include "nv50/isa/isa.h"

enum { ISA_FLIP_COUNT = 7 }; /* the options before ISA_CONDITIONAL */

/* One way to encode an operation. */
struct isa_encoding {
    struct isa_abilities abilities;
    uint8_t traits;    /* enum isa_trait */
    uint8_t slots[4];  /* enum isa_slot: the result's, then each source's */
    uint8_t negate[3]; /* the bit for ISA_NEG or ISA_NOT on each source */
    uint8_t absolute[3];
    uint8_t mode_bit;
    uint8_t mode_limit;             /* the largest mode */
    uint64_t bits;                  /* with every field 0 */
    uint64_t flips[ISA_FLIP_COUNT]; /* the bits that each option inverts */
};

struct isa_operation {
    const char *name;
    const char *syntax; /* see print.c */
    uint8_t source_count;
    bool commutes;
    uint8_t stages; /* bits of enum nv50cc_stage; 0 for all */
    bool needs_gt215;
    struct isa_encoding forms[ISA_FORM_COUNT];
};

extern const struct isa_operation isa_table[ISA_OP_COUNT];

static inline const struct isa_abilities *
isa_abilities(enum isa_op op, enum isa_form form)
{
    return &isa_table[op].forms[form].abilities;
}

static inline unsigned
isa_source_count(enum isa_op op)
{
    return isa_table[op].source_count;
}

static inline bool
isa_commutes(enum isa_op op)
{
    return isa_table[op].commutes;
}

static inline const char *
isa_op_name(enum isa_op op)
{
    return isa_table[op].name;
}

#endif
