/* Where a stage's inputs and outputs lie, and the control words that say so. The rules are those of
 * Mesa's nv50 driver, so that it can use the code as its own. */
#ifndef NV50_SLOTS_SLOTS_H
#define NV50_SLOTS_SLOTS_H

#include "tgsi/tgsi.h"

/* The word of a[], p[], v[] or o[], or the result register, of each channel in the mask. */
struct register_slots {
    uint8_t mask;
    uint8_t words[4];
};

struct slots {
    struct compilation *compilation;
    const struct tgsi_program *program;
    const struct nv50cc_variant *variant;
    struct nv50cc_binary *binary;

    struct register_slots *inputs; /* these three are indexed by TGSI register */
    struct register_slots *system_values;
    struct register_slots *outputs; /* then those of the clip distances that we compute */
    unsigned computed_clip_planes;
    unsigned reciprocal_w_word;
};

/* Places the inputs, and chooses the outputs' masks. */
void slots_start(struct slots *slots, struct compilation *compilation,
                 const struct tgsi_program *program, const struct nv50cc_variant *variant,
                 struct nv50cc_binary *binary);

/* Whether the driver's result map gives `bits` for the channel if it is left out of its mask. */
bool slots_default_is(const struct slots *slots, unsigned output, unsigned channel, uint32_t bits);

/* Places the outputs, by their masks as they then stand. */
void slots_place_outputs(struct slots *slots);

/* The first output with the semantic, or NV50CC_NONE. */
int slots_find_output(const struct slots *slots, enum nv50cc_semantic semantic, unsigned index);

#endif
