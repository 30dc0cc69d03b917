/* Common subexpressions: an instruction whose every channel is already in one register becomes a
 * MOV from there. Channels are looked up one by one, so swizzles and masks need not match. */
#include "tgsi/passes/history.h"

enum { MOST_INPUTS = 12 }; /* of TXD: a coordinate, two gradients and an offset */

/* One scalar that is read. An immediate is its bits. */
struct input {
    uint32_t index;
    uint32_t version;
    uint8_t file;
    uint8_t channel;
    uint8_t modifiers;
    uint8_t indirect;
    uint16_t dimension;
    uint16_t dimension_indirect;
};

/* What one channel of a result is. It has no padding, and is compared as bytes. */
struct key {
    uint8_t opcode;
    uint8_t flags;
    uint8_t target;
    uint8_t channel; /* if the opcode's channels differ for the same inputs */
    uint16_t sampler;
    uint16_t input_count;
    struct input inputs[MOST_INPUTS];
};

struct result {
    const struct key *key;
    const struct tgsi_instruction *writer;
    unsigned channel;
};

struct results {
    struct result *slots;
    uint32_t slot_mask;
};

static size_t
key_size(const struct key *key)
{
    return offsetof(struct key, inputs) + key->input_count * sizeof(struct input);
}

static struct input
input_at(const struct tgsi_history *history, const struct tgsi_operand *source, unsigned position)
{
    unsigned channel = tgsi_swizzle_at(source->swizzle, position);
    struct input input = {.file = source->file,
                          .modifiers = source->negate | source->absolute << 1};
    if (source->file == TGSI_FILE_IMMEDIATE) {
        input.index = history->program->immediates.items[source->index].bits[channel];
        return input;
    }
    input.index = source->index;
    input.version = tgsi_version(history, source, channel);
    input.channel = channel;
    input.indirect = source->indirect;
    input.dimension = source->dimension;
    input.dimension_indirect = source->dimension_indirect;
    return input;
}

static bool
commutes(enum tgsi_opcode opcode)
{
    return opcode == TGSI_ADD || opcode == TGSI_MUL || opcode == TGSI_MAD || opcode == TGSI_UADD ||
           opcode == TGSI_UMUL || opcode == TGSI_AND || opcode == TGSI_OR;
}

/* False if it reads what the history does not follow. */
static bool
make_key(const struct tgsi_history *history, const struct tgsi_instruction *instruction,
         unsigned channel, struct key *key)
{
    *key = (struct key){
        .opcode = instruction->opcode,
        .flags = instruction->saturate | instruction->precise << 1,
        .target = instruction->target,
        .channel = tgsi_has_fixed_channels(instruction) ? channel : 0,
        .sampler = instruction->sampler,
    };
    for (unsigned i = 0; i < instruction->source_count; i++) {
        unsigned positions =
            tgsi_is_lanewise(instruction) ? 1u << channel : tgsi_positions_read(instruction, i);
        for_each_bit (position, positions) {
            struct input input = input_at(history, &instruction->sources[i], position);
            if (input.version == UINT32_MAX || key->input_count == MOST_INPUTS)
                return false;
            key->inputs[key->input_count++] = input;
        }
    }

    struct input first = key->inputs[0];
    if (commutes(instruction->opcode) && memcmp(&first, &key->inputs[1], sizeof first) > 0) {
        key->inputs[0] = key->inputs[1];
        key->inputs[1] = first;
    }
    return true;
}

static struct result *
find_slot(const struct results *results, const struct key *key)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < key_size(key); i += sizeof hash) {
        uint32_t word;
        memcpy(&word, (const char *)key + i, sizeof word);
        hash = (hash ^ word) * 0x9e3779b1;
        hash ^= hash >> 15;
    }
    for (;; hash++) {
        struct result *slot = &results->slots[hash & results->slot_mask];
        if (!slot->key || (slot->key->input_count == key->input_count &&
                           memcmp(slot->key, key, key_size(key)) == 0))
            return slot;
    }
}

static bool
is_at_hand(const struct tgsi_history *history, const struct result *result)
{
    return result->writer &&
           tgsi_writer(history, &result->writer->destination, result->channel) == result->writer;
}

static void
share(void *state, struct tgsi_history *history, struct tgsi_instruction *instruction)
{
    if (!instruction->write_mask || !instruction->source_count ||
        (instruction->opcode == TGSI_MOV && !instruction->saturate))
        return;

    struct result *slots[4] = {0};
    struct tgsi_operand earlier = TGSI_NO_OPERAND;
    bool is_shared = true;
    for_each_bit (channel, instruction->write_mask) {
        struct key key;
        if (!make_key(history, instruction, channel, &key))
            return;
        struct result *slot = slots[channel] = find_slot(state, &key);
        if (!slot->key)
            slot->key = arena_copy(history->arena, &key, key_size(&key));
        if (!is_at_hand(history, slot)) {
            is_shared = false;
            continue;
        }
        if (!earlier.file)
            earlier = slot->writer->destination;
        is_shared &= tgsi_same_register(&earlier, &slot->writer->destination);
        tgsi_set_swizzle_at(&earlier, channel, slot->channel);
    }

    bool is_address = instruction->destination.file == TGSI_FILE_ADDRESS;
    if (is_shared && !is_address) {
        instruction->opcode = TGSI_MOV;
        instruction->source_count = 1;
        instruction->saturate = false;
        instruction->sources[0] = earlier;
    } else if (is_shared && earlier.index == instruction->destination.index &&
               tgsi_same_swizzle(&earlier, &instruction->destination, instruction->write_mask)) {
        tgsi_delete(instruction);
    } else {
        for_each_bit (channel, instruction->write_mask)
            *slots[channel] = (struct result){slots[channel]->key, instruction, channel};
    }
}

void
tgsi_share_results(struct compilation *compilation, struct tgsi_program *program)
{
    size_t channels = 0;
    for_each_item (instruction, &program->instructions)
        channels += __builtin_popcount(instruction->write_mask);
    size_t slot_count = 1;
    while (slot_count <= channels + channels / 2)
        slot_count *= 2;

    struct results results = {ARENA_ARRAY(compilation->arena, struct result, slot_count),
                              slot_count - 1};
    tgsi_sweep_forward(compilation->arena, program, share, &results);
}
