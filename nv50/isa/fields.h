/* Where operands and the other common fields lie. Bits count from word 0 through word 1. */
#ifndef NV50_ISA_FIELDS_H
#define NV50_ISA_FIELDS_H

#include "nv50/isa/isa.h"

#define BIT(position) (UINT64_C(1) << (position))

enum {
    FIELD_ADDRESS_LOW = 26, /* 2 bits */
    FIELD_ADDRESS_HIGH = 34,
    FIELD_EXIT = 32,
    FIELD_JOIN = 33,
    FIELD_FLAGS_OUT = 36, /* 2 bits */
    FIELD_WRITES_FLAGS = 38,
    FIELD_CONDITION = 39, /* 5 bits */
    FIELD_FLAGS_IN = 44,  /* 2 bits */

    FIELD_IMMEDIATE_LOW = 16,  /* 6 bits */
    FIELD_IMMEDIATE_HIGH = 34, /* 26 bits */

    FIELD_QUAD_LANE_3 = 20,       /* 2 bits */
    FIELD_QUAD_LANES_0_TO_2 = 54, /* 6 bits, lane 0 highest */

    FIELD_TEXTURE_UNIT = 9,
    FIELD_TEXTURE_SAMPLER = 17,   /* 5 bits */
    FIELD_TEXTURE_ARGUMENTS = 22, /* 2 bits: the count less one */
    FIELD_TEXTURE_MASK_LOW = 25,  /* 2 bits */
    FIELD_TEXTURE_MASK_HIGH = 46, /* 2 bits */
    FIELD_TEXTURE_OFFSET_X = 56,  /* 4 bits; y and z lie below it */
};

enum isa_slot {
    SLOT_NONE,
    SLOT_SHORT_RESULT,
    SLOT_SHORT_A,
    SLOT_SHORT_B,
    SLOT_SHORT_B16, /* where c[] is counted in halves */
    SLOT_SHORT_VARYING,
    SLOT_IMMEDIATE_A,
    SLOT_IMMEDIATE,
    SLOT_SAME_AS_RESULT,
    SLOT_RESULT,
    SLOT_A,
    SLOT_B,
    SLOT_B16,
    SLOT_C,
    SLOT_INDEXED, /* the memory operand of a load, a store or a long interp */
    SLOT_ADDRESS_SHIFT,
    SLOT_ADDRESS_STEP,
    SLOT_COUNT
};

/* How a slot holds an operand of one file. */
struct isa_placement {
    uint64_t bits;     /* that choose the file */
    uint32_t limit;    /* the largest value */
    uint16_t excludes; /* files that no earlier source may have */
    uint8_t shift;
    uint8_t unaligned; /* bits that must be 0 in the value */
    uint8_t bank_bit;
    uint8_t bank_limit;
    uint8_t address_limit; /* the last $a that can index it */
} __attribute__((aligned(32)));

extern const struct isa_placement isa_placements[SLOT_COUNT][ISA_FILE_COUNT];

/* What sets a form apart, beyond its operands and options. */
enum isa_trait {
    TRAIT_INTEGER_SUM = 1 << 0, /* negating both terms would spell addc */
    TRAIT_READS_FLAGS = 1 << 1,
    TRAIT_READS_ADDRESS = 1 << 2,
    TRAIT_TARGET = 1 << 3,
    TRAIT_QUAD_OPERATIONS = 1 << 4,
    TRAIT_TEXTURE = 1 << 5,
    TRAIT_TEXEL_OFFSETS = 1 << 6,
    TRAIT_ORDERED = 1 << 7, /* the comparison has no bit for unordered */
};

/* The two terms of an integer sum: the first may be a product. Bit 0 is set if the first is
 * negated, and bit 1 if the second is. */
static inline unsigned
isa_negated_terms(const struct isa_insn *insn)
{
    const struct isa_operand *sources = insn->sources;
    unsigned last = isa_source_count(insn->op) - 1;
    unsigned first = sources[0].modifiers ^ (last == 2 ? sources[1].modifiers : 0);
    return (first & ISA_NEG) | (sources[last].modifiers & ISA_NEG) << 1;
}

enum { TERMS_BOTH_NEGATED = 3 };

#endif
