/* What the two scheduling sweeps share. */
#ifndef NV50_PASSES_SCHEDULE_H
#define NV50_PASSES_SCHEDULE_H

#include "nv50/passes/passes.h"

/* An immediate, or memory at a fixed address: there whenever it is wanted. */
static inline bool
is_leaf(const struct insn *def)
{
    return is_memory_or_immediate(def) && !def->source_count;
}

static inline int
result_register_count(const struct insn *insn)
{
    if (has_trait(insn, TRAIT_TEXTURE))
        return insn->use_count; /* each user is one component */
    return !has_trait(insn, TRAIT_EFFECT);
}

/* How many of the instruction's operands, from this one on, read the same value; 0 if an earlier
 * one does. */
static inline unsigned
count_readings(const struct insn *insn, const struct use *operand)
{
    unsigned count = 0;
    for_each_source (other, insn) {
        if (other->def == operand->def && other < operand)
            return 0;
        count += other->def == operand->def;
    }
    return count;
}

#endif
