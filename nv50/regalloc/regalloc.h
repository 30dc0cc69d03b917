#ifndef NV50_REGALLOC_REGALLOC_H
#define NV50_REGALLOC_REGALLOC_H

#include "nv50/machine/machine.h"

/* Gives each virtual register its colour. Narrow code may not fit, and then this is false; wide
 * code is spilled until it does. */
bool nv50_allocate_registers(struct machine_code *code);

/* ---- Within this folder ---- */

/* A register is occupied after each instruction from `start` up to, but not including, `end`. */
struct live_range {
    uint32_t start;
    uint32_t end;
    uint32_t next; /* a later range of the same register, or 0 */
};

/* Two registers that would save a move, or a multiply-add's second word, by having one colour. */
struct affinity {
    uint32_t other;
    uint32_t next;
};

struct life {
    uint32_t first_range; /* 0 if it is never written */
    uint32_t first_affinity;
    uint32_t defined;  /* the position of its last definition */
    uint32_t open_end; /* during the walk: the end of the range that is growing, or 0 */
};

struct liveness {
    struct life *lives; /* by virtual register */
    VECTOR(struct live_range) ranges;
    VECTOR(struct affinity) affinities;
    uint32_t most_live;
    bool has_quads;
};

/* Also drops results of which only the flags are used. */
void find_liveness(struct machine_code *code, struct liveness *liveness);

/* False if `limit` colours were not enough. */
bool color_registers(struct machine_code *code, const struct liveness *liveness, unsigned limit);

/* Makes `spilled`, a copy of `code` in which about `limit` registers are live at most. */
void spill_registers(const struct machine_code *code, const struct liveness *liveness,
                     unsigned limit, struct machine_code *spilled);

#endif
