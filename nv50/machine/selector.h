/* What the two halves of instruction selection share: select.c walks the SSA, and operands.c finds
 * each value a place that its user can read. */
#ifndef NV50_MACHINE_SELECTOR_H
#define NV50_MACHINE_SELECTOR_H

#include "nv50/machine/machine.h"

enum { FLAGS_COUNT = 4, ADDRESS_COUNT = 4 };

struct value_state {
    uint32_t number;     /* its virtual register, or that of a loaded copy; 0 for none yet */
    uint32_t position;   /* just past the instruction that made it, or last read the copy */
    uint32_t pool_entry; /* plus 1 */
    struct scope *scope; /* where the copy was loaded */
};

/* There are four $c and four $a. They are kept as caches, and filled again after a miss, so that
 * neither is ever spilled. */
struct cached {
    const struct insn *def;
    uint32_t key; /* flags: whether of a float; an address: the shift */
    uint32_t base;
    struct scope *scope; /* NULL if empty */
    uint32_t made;       /* positions, as in value_state */
    uint32_t last_used;
};

struct selector {
    struct function *function;
    struct machine_code *code;
    struct value_state *values;
    struct scope *scope; /* a loop's mark is the position of its top */
    uint32_t line;
    bool has_pool;
    VECTOR(struct isa_insn) copies; /* the run that is being gathered */
    struct cached flags[FLAGS_COUNT];
    struct cached addresses[ADDRESS_COUNT];
};

/* The pointer is good until the next append. */
static inline struct machine_insn *
append_machine_insn(struct selector *selector, const struct isa_insn *isa)
{
    struct machine_insn *insn = VECTOR_APPEND(selector->code->arena, &selector->code->insns);
    *insn = (struct machine_insn){.isa = *isa, .line = selector->line};
    return insn;
}

/* Loads the value first if it is in memory. */
struct isa_operand in_register(struct selector *selector, struct insn *def);

/* For a move that has no $a. Without `allows_immediate`, it must fit a long form. */
struct isa_operand in_any_file(struct selector *selector, struct insn *def, bool allows_immediate);

/* A move of the value, wherever it is, with the result left to the caller. */
struct isa_insn move_from(struct selector *selector, struct insn *def);

/* Fills the sources of an arithmetic instruction, commuting them to read memory in place. */
void place_sources(struct selector *selector, struct isa_insn *isa, struct value_ref *sources,
                   unsigned count, bool may_commute);

/* Gives n for an $an that holds `index << shift`. */
unsigned address_of(struct selector *selector, struct insn *index, unsigned shift);

/* Gives n for a $cn that holds the value's flags. */
unsigned flags_of(struct selector *selector, struct insn *def, bool as_float);
unsigned scratch_flags(struct selector *selector);

#endif
