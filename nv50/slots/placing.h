/* What the files of this folder share. */
#ifndef NV50_SLOTS_PLACING_H
#define NV50_SLOTS_PLACING_H

#include "nv50/slots/slots.h"

enum { ABSENT_INDEX = 0xff };

static inline void
pack_channels(struct register_slots *place, unsigned *next_word)
{
    for_each_bit (channel, place->mask)
        place->words[channel] = (*next_word)++;
}

static inline struct nv50cc_varying
describe(const struct tgsi_declaration *declaration, unsigned index, unsigned mask, unsigned slot)
{
    return (struct nv50cc_varying){
        .register_index = index,
        .slot = slot,
        .mask = mask,
        .semantic = declaration->semantic,
        .semantic_index = declaration->semantic_index,
    };
}

static inline void
check_count(const struct slots *slots, size_t count, size_t limit, const char *what)
{
    if (count > limit)
        report_fatal(slots->compilation, NO_LOCATION, "the shader has %zu %s; Tesla's limit is %zu",
                     count, what, limit);
}

static inline unsigned
low_channels(int count)
{
    return (1U << MIN(MAX(count, 0), 4)) - 1;
}

/* Each fills the binary's table of inputs: of a vertex or geometry shader, or of a fragment one. */
void slots_place_attributes(struct slots *slots, struct nv50cc_varying *table);
void slots_place_interpolants(struct slots *slots, struct nv50cc_varying *table);

/* These two add to the outputs' masks what clipping and stream output need. */
void slots_choose_vertex_outputs(struct slots *slots);
void slots_choose_streamed_outputs(struct slots *slots);

/* Once the outputs are placed. */
void slots_map_stream_output(struct slots *slots);

#endif
