/* Packs the values that are read from immediates into few vectors. */
#include "tgsi/passes/passes.h"

enum { FARTHEST = 64 }; /* vectors to search, from the newest */

struct packed {
    struct tgsi_immediate value;
    unsigned count;
};

/* Adds what the vector lacks of a source's values, and gives their swizzle. False, with the vector
 * spoilt, if they do not fit. */
static bool
add_values(struct packed *packed, const struct tgsi_immediate *old, unsigned positions,
           struct tgsi_operand *source)
{
    uint8_t old_swizzle = source->swizzle;
    for_each_bit (position, positions) {
        uint32_t bits = old->bits[tgsi_swizzle_at(old_swizzle, position)];
        unsigned channel = 0;
        while (channel < packed->count && packed->value.bits[channel] != bits)
            channel++;
        if (channel == 4)
            return false;
        packed->value.bits[channel] = bits;
        packed->count = MAX(packed->count, channel + 1);
        if (position == (unsigned)__builtin_ctz(positions))
            source->swizzle = tgsi_broadcast(channel);
        tgsi_set_swizzle_at(source, position, channel);
    }
    return true;
}

struct packer {
    struct arena *arena;
    VECTOR(struct packed) vectors;
};

static void
pack_source(struct packer *packer, const struct tgsi_immediate *old, unsigned positions,
            struct tgsi_operand *source)
{
    uint32_t count = packer->vectors.count;
    uint32_t best = count;
    unsigned fewest_added = 5;
    for (uint32_t i = count - MIN(count, FARTHEST); i < count && fewest_added; i++) {
        struct packed trial = packer->vectors.items[i];
        struct tgsi_operand unused = *source;
        if (add_values(&trial, old, positions, &unused) &&
            trial.count - packer->vectors.items[i].count < fewest_added) {
            best = i;
            fewest_added = trial.count - packer->vectors.items[i].count;
        }
    }
    if (best == count)
        VECTOR_PUSH(packer->arena, &packer->vectors, {0});
    add_values(&packer->vectors.items[best], old, positions, source);
    source->index = best;
}

void
tgsi_pack_immediates(struct compilation *compilation, struct tgsi_program *program)
{
    struct packer packer = {.arena = compilation->arena};
    for_each_item (instruction, &program->instructions) {
        for (unsigned i = 0; i < instruction->source_count; i++) {
            struct tgsi_operand *source = &instruction->sources[i];
            if (source->file == TGSI_FILE_IMMEDIATE)
                pack_source(&packer, &program->immediates.items[source->index],
                            tgsi_positions_read(instruction, i), source);
        }
    }
    program->immediates.count = 0;
    for_each_item (packed, &packer.vectors)
        tgsi_new_immediate(compilation->arena, program, packed->value);
}
