/* Reads the words as each operation in turn, and accepts the reading that encodes back to them. So
 * no stray bit gets by, and no mask has to be kept in step with the fields.
 *
 * This is not a test of legality: a flags result on a mov, or $a5, is read as it stands. */
#include "nv50/isa/fields.h"

/* The top bit of the opcode, bit 28, also negates in an integer sum. */
enum { MAJOR_OPCODE_BITS = 0xe0000003 };

static uint32_t
field(uint64_t bits, unsigned position, unsigned width)
{
    return bits >> position & (BIT(width) - 1);
}

/* The field that holds values up to `limit`. */
static uint32_t
field_up_to(uint64_t bits, unsigned position, uint32_t limit)
{
    return limit ? field(bits, position, 32 - __builtin_clz(limit)) : 0;
}

/* Of the files whose bits are all set, the one with the most. */
static int
choose_file(uint64_t bits, enum isa_slot slot, unsigned files)
{
    int best = __builtin_ctz(files), best_count = -1;
    for_each_bit (file, files) {
        uint64_t wanted = isa_placements[slot][file].bits;
        int count = __builtin_popcountll(wanted);
        if ((bits & wanted) == wanted && count > best_count) {
            best = file;
            best_count = count;
        }
    }
    return best;
}

/* Takes the bits that choose the file out of `bits`, since p[] uses those of both c[] slots. */
static const struct isa_placement *
decode_operand(uint64_t *bits, enum isa_slot slot, unsigned files, struct isa_operand *operand)
{
    operand->file = choose_file(*bits, slot, files);
    const struct isa_placement *placement = &isa_placements[slot][operand->file];
    if (slot == SLOT_IMMEDIATE)
        operand->value =
            field(*bits, FIELD_IMMEDIATE_LOW, 6) | field(*bits, FIELD_IMMEDIATE_HIGH, 26) << 6;
    else
        operand->value =
            field_up_to(*bits, placement->shift, placement->limit) & ~placement->unaligned;
    operand->bank = field_up_to(*bits, placement->bank_bit, placement->bank_limit);
    *bits &= ~placement->bits;
    return placement;
}

static unsigned
decode_modifiers(uint64_t bits, const struct isa_encoding *encoding, unsigned index)
{
    unsigned allowed = encoding->abilities.modifiers[index];
    bool shares_sign = index == 1 && encoding->negate[0] == encoding->negate[1];
    unsigned modifiers = field(bits, encoding->absolute[index], 1) ? ISA_ABS : 0;
    if (field(bits, encoding->negate[index], 1) && !shares_sign)
        modifiers |= ISA_NEG | ISA_NOT;
    return modifiers & allowed;
}

/* Gives the last $a that the operands could name. */
static unsigned
decode_operands(uint64_t bits, const struct isa_encoding *encoding, struct isa_insn *insn)
{
    const struct isa_abilities *abilities = &encoding->abilities;
    unsigned address_limit =
        decode_operand(&bits, encoding->slots[0], abilities->result_files, &insn->result)
            ->address_limit;
    unsigned files = 0;
    for (unsigned index = 0; index < isa_source_count(insn->op); index++) {
        struct isa_operand *source = &insn->sources[index];
        enum isa_slot slot = encoding->slots[index + 1];
        unsigned allowed = abilities->source_files[index];
        if (isa_placements[slot][ISA_FILE_CONSTANT].excludes & files)
            allowed &= ~(1U << ISA_FILE_CONSTANT);
        address_limit |= decode_operand(&bits, slot, allowed, source)->address_limit;
        source->modifiers = decode_modifiers(bits, encoding, index);
        files |= 1U << source->file;
    }
    return encoding->traits & TRAIT_READS_ADDRESS ? 4 : address_limit;
}

static void
decode_texture(uint64_t bits, unsigned traits, enum isa_form form, struct isa_insn *insn)
{
    struct isa_texture *texture = &insn->texture;
    texture->unit = field(bits, FIELD_TEXTURE_UNIT, 8);
    texture->sampler = field(bits, FIELD_TEXTURE_SAMPLER, 5);
    texture->argument_count =
        insn->op == ISA_TEXSIZE ? 1 : field(bits, FIELD_TEXTURE_ARGUMENTS, 2) + 1;
    texture->mask = form == ISA_SHORT ? 15
                                      : field(bits, FIELD_TEXTURE_MASK_LOW, 2) |
                                            field(bits, FIELD_TEXTURE_MASK_HIGH, 2) << 2;
    if (traits & TRAIT_TEXEL_OFFSETS)
        for (unsigned axis = 0; axis < 3; axis++)
            texture->offsets[axis] =
                (int)(field(bits, FIELD_TEXTURE_OFFSET_X - 4 * axis, 4) ^ 8) - 8;
}

static void
decode_traits(uint64_t bits, unsigned traits, enum isa_form form, struct isa_insn *insn)
{
    if (traits & TRAIT_TEXTURE)
        decode_texture(bits, traits, form, insn);
    if (traits & TRAIT_TARGET)
        insn->target =
            field(bits, ISA_TARGET_LOW_BIT, 16) << 2 | field(bits, ISA_TARGET_HIGH_BIT, 6) << 18;
    if (traits & TRAIT_QUAD_OPERATIONS)
        insn->quad_operations =
            field(bits, FIELD_QUAD_LANE_3, 2) | field(bits, FIELD_QUAD_LANES_0_TO_2, 6) << 2;
    if ((traits & TRAIT_READS_FLAGS) && form == ISA_LONG)
        insn->flags_in = field(bits, FIELD_FLAGS_IN, 2);
    if (traits & TRAIT_ORDERED)
        insn->mode &= ISA_IF_LGE;
}

static void
decode_long_options(uint64_t bits, const struct isa_encoding *encoding, struct isa_insn *insn)
{
    if (field(bits ^ encoding->bits, FIELD_CONDITION, 5)) {
        insn->options |= ISA_CONDITIONAL;
        insn->condition = field(bits, FIELD_CONDITION, 5);
        insn->flags_in = field(bits, FIELD_FLAGS_IN, 2);
    }
    if (!(encoding->abilities.options & ISA_EXIT))
        return; /* a control instruction */

    insn->options |= field(bits, FIELD_EXIT, 1) * ISA_EXIT | field(bits, FIELD_JOIN, 1) * ISA_JOIN;
    if (field(bits, FIELD_WRITES_FLAGS, 1)) {
        insn->options |= ISA_WRITES_FLAGS;
        insn->flags_out = field(bits, FIELD_FLAGS_OUT, 2);
    }
}

static bool
decode_as(uint64_t bits, enum isa_op op, enum isa_form form, struct isa_insn *insn)
{
    const struct isa_encoding *encoding = &isa_table[op].forms[form];
    uint64_t changed = bits ^ encoding->bits;
    if (!encoding->abilities.result_files || (changed & MAJOR_OPCODE_BITS))
        return false;

    memset(insn, 0, sizeof *insn);
    insn->op = op;
    unsigned address_limit = decode_operands(bits, encoding, insn);
    if (address_limit)
        insn->address = field(bits, FIELD_ADDRESS_LOW, 2) |
                        (address_limit > 3 ? field(bits, FIELD_ADDRESS_HIGH, 1) << 2 : 0);
    insn->mode = field_up_to(changed, encoding->mode_bit, encoding->mode_limit);
    for (unsigned option = 0; option < ISA_FLIP_COUNT; option++)
        if (changed & encoding->flips[option])
            insn->options |= 1U << option;
    if (form == ISA_LONG)
        decode_long_options(bits, encoding, insn);
    decode_traits(bits, encoding->traits, form, insn);

    bool is_carry =
        (encoding->traits & TRAIT_INTEGER_SUM) && isa_negated_terms(insn) == TERMS_BOTH_NEGATED;
    bool is_unnamed = insn->mode > encoding->mode_limit ||
                      (insn->condition > ISA_IF_SIGN && insn->condition < ISA_IF_NOT_SIGN);
    return !is_carry && !is_unnamed && isa_encode(insn, form) == bits;
}

unsigned
isa_decode(const uint32_t *words, size_t word_count, struct isa_insn *insn, enum isa_form *form)
{
    if (word_count == 0)
        return 0;
    unsigned size = 1 + (words[0] & 1);
    if (word_count < size)
        return 0;

    uint64_t bits = words[0];
    *form = ISA_SHORT;
    if (size == 2) {
        bits |= (uint64_t)words[1] << 32;
        *form = (words[0] & 3) == 1 && (words[1] & 3) == 3 ? ISA_IMMEDIATE : ISA_LONG;
    }
    for (enum isa_op op = 0; op < ISA_OP_COUNT; op++)
        if (decode_as(bits, op, *form, insn))
            return size;
    return 0;
}
