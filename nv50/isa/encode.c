#include "nv50/isa/fields.h"

static inline uint64_t
field(uint64_t value, unsigned position)
{
    return value << position;
}

static inline uint64_t
encode_operand(enum isa_slot slot, const struct isa_operand *operand)
{
    if (slot == SLOT_IMMEDIATE)
        return field(operand->value & 63, FIELD_IMMEDIATE_LOW) |
               field(operand->value >> 6, FIELD_IMMEDIATE_HIGH);

    const struct isa_placement *placement = &isa_placements[slot][operand->file];
    return placement->bits | field(operand->value, placement->shift) |
           field(operand->bank, placement->bank_bit);
}

static uint64_t
encode_texture(const struct isa_texture *texture, enum isa_form form)
{
    uint64_t bits = field(texture->unit, FIELD_TEXTURE_UNIT) |
                    field(texture->sampler, FIELD_TEXTURE_SAMPLER) |
                    field(texture->argument_count - 1, FIELD_TEXTURE_ARGUMENTS);
    if (form == ISA_SHORT)
        return bits;

    for (unsigned axis = 0; axis < 3; axis++)
        bits |= field(texture->offsets[axis] & 15, FIELD_TEXTURE_OFFSET_X - 4 * axis);
    return bits | field(texture->mask & 3, FIELD_TEXTURE_MASK_LOW) |
           field(texture->mask >> 2, FIELD_TEXTURE_MASK_HIGH);
}

static uint64_t
encode_traits(const struct isa_insn *insn, unsigned traits, enum isa_form form)
{
    if (traits & TRAIT_TEXTURE)
        return encode_texture(&insn->texture, form);
    if (traits & TRAIT_TARGET)
        return field(insn->target >> 2 & 0xffff, ISA_TARGET_LOW_BIT) |
               field(insn->target >> 18, ISA_TARGET_HIGH_BIT);
    if (traits & TRAIT_QUAD_OPERATIONS)
        return field(insn->quad_operations & 3, FIELD_QUAD_LANE_3) |
               field(insn->quad_operations >> 2, FIELD_QUAD_LANES_0_TO_2);
    if (traits & TRAIT_READS_FLAGS)
        return field(insn->flags_in, FIELD_FLAGS_IN);
    return 0;
}

static uint64_t
apply_options(uint64_t bits, const struct isa_insn *insn, const struct isa_encoding *encoding)
{
    unsigned options = insn->options;
    for_each_bit (option, options & (BIT(ISA_FLIP_COUNT) - 1))
        bits ^= encoding->flips[option];

    if (options & ISA_CONDITIONAL)
        bits = (bits & ~field(31, FIELD_CONDITION)) | field(insn->condition, FIELD_CONDITION) |
               field(insn->flags_in, FIELD_FLAGS_IN);
    if (options & ISA_WRITES_FLAGS)
        bits |= BIT(FIELD_WRITES_FLAGS) | field(insn->flags_out, FIELD_FLAGS_OUT);
    if (options & ISA_EXIT)
        bits |= BIT(FIELD_EXIT);
    if (options & ISA_JOIN)
        bits |= BIT(FIELD_JOIN);
    return bits;
}

uint64_t
isa_encode(const struct isa_insn *insn, enum isa_form form)
{
    const struct isa_operation *operation = &isa_table[insn->op];
    const struct isa_encoding *encoding = &operation->forms[form];
    uint64_t bits = encoding->bits | encode_operand(encoding->slots[0], &insn->result);

    for (unsigned index = 0; index < operation->source_count; index++) {
        const struct isa_operand *source = &insn->sources[index];
        bits |= encode_operand(encoding->slots[index + 1], source);
        if (!source->modifiers)
            continue;
        if (source->modifiers & (ISA_NEG | ISA_NOT))
            bits ^= BIT(encoding->negate[index]); /* two factors share one bit */
        if (source->modifiers & ISA_ABS)
            bits |= BIT(encoding->absolute[index]);
    }

    if (insn->address)
        bits |= field(insn->address & 3, FIELD_ADDRESS_LOW) |
                field(insn->address >> 2, FIELD_ADDRESS_HIGH);
    if (insn->mode)
        bits ^= field(encoding->traits & TRAIT_ORDERED ? insn->mode & ISA_IF_LGE : insn->mode,
                      encoding->mode_bit);
    if (encoding->traits)
        bits |= encode_traits(insn, encoding->traits, form);
    return insn->options ? apply_options(bits, insn, encoding) : bits;
}
