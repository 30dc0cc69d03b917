/* For passes that sweep forward: which instruction last wrote each channel, and whether its sources
 * still hold what they held then. One stamp for each channel answers both, so a write costs no
 * search. What an arm writes is forgotten at its end, and a loop's writes count from its top. */
#ifndef TGSI_PASSES_HISTORY_H
#define TGSI_PASSES_HISTORY_H

#include "tgsi/passes/passes.h"

struct tgsi_history {
    struct arena *arena;
    struct tgsi_program *program;
    uint32_t *stamps;    /* for each channel of TEMP, then ADDR: 1 + the position of its writer */
    uint32_t *scope_of;  /* by position: 1 + where its scope opened, or 0 */
    bool *scope_is_over; /* by that number */
    uint32_t scope;
};

/* May change the instruction, and add immediates. */
typedef void tgsi_rewrite(void *state, struct tgsi_history *history,
                          struct tgsi_instruction *instruction);

/* Hands each instruction to `rewrite`, with the history of those before it. */
void tgsi_sweep_forward(struct arena *arena, struct tgsi_program *program, tgsi_rewrite *rewrite,
                        void *state);

/* Changes whenever a channel may have been written. 0 for a file that is never written. */
uint32_t tgsi_version(const struct tgsi_history *history, const struct tgsi_operand *operand,
                      unsigned channel);

/* The one instruction that a channel's value comes from on every path, or NULL. */
const struct tgsi_instruction *tgsi_writer(const struct tgsi_history *history,
                                           const struct tgsi_operand *operand, unsigned channel);

/* Whether these channels of a source of an earlier instruction can be read again now. */
bool tgsi_is_unchanged(const struct tgsi_history *history, const struct tgsi_instruction *earlier,
                       const struct tgsi_operand *source, unsigned channels);

#endif
