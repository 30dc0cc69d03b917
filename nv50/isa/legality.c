/* Whether an instruction fits a form, a stage and a chip. */
#include "nv50/isa/fields.h"

enum { LAST_ADDRESS_REGISTER = 4, LAST_FLAGS_REGISTER = 3, LAST_SAMPLER = 31 };
enum { TARGET_BITS = 0xfffffc };

static inline bool
placement_holds(const struct isa_placement *placement, const struct isa_operand *operand)
{
    return operand->value <= placement->limit && !(operand->value & placement->unaligned) &&
           operand->bank <= placement->bank_limit;
}

static bool
texture_fits(const struct isa_insn *insn, unsigned traits, enum isa_form form)
{
    const struct isa_texture *texture = &insn->texture;
    unsigned most_arguments = insn->op == ISA_TEXSIZE ? 1 : 4;
    if (texture->argument_count == 0 || texture->argument_count > most_arguments ||
        texture->sampler > LAST_SAMPLER || texture->mask > 15 ||
        (form == ISA_SHORT && texture->mask != 15))
        return false;

    bool takes_offsets = (traits & TRAIT_TEXEL_OFFSETS) && !(insn->options & ISA_CUBE);
    for (unsigned axis = 0; axis < 3; axis++) {
        int8_t offset = texture->offsets[axis];
        if (offset && (!takes_offsets || offset < -8 || offset > 7))
            return false;
    }
    return true;
}

static bool
traits_fit(const struct isa_insn *insn, unsigned traits, enum isa_form form)
{
    if (traits & TRAIT_INTEGER_SUM)
        return isa_negated_terms(insn) != TERMS_BOTH_NEGATED;
    if (traits & TRAIT_TEXTURE)
        return texture_fits(insn, traits, form);
    if (traits & TRAIT_TARGET)
        return !(insn->target & ~(uint32_t)TARGET_BITS);
    if (traits & TRAIT_READS_FLAGS)
        return insn->flags_in <= (form == ISA_LONG ? LAST_FLAGS_REGISTER : 0);
    return true;
}

static bool
flags_fit(const struct isa_insn *insn)
{
    unsigned options = insn->options;
    bool is_condition = insn->condition <= ISA_IF_SIGN || (insn->condition >= ISA_IF_NOT_SIGN &&
                                                           insn->condition <= ISA_IF_NOT_OVERFLOW);
    if ((options & ISA_CONDITIONAL) && (!is_condition || insn->flags_in > LAST_FLAGS_REGISTER))
        return false;
    if ((options & ISA_WRITES_FLAGS) && insn->flags_out > LAST_FLAGS_REGISTER)
        return false;
    return !((options & ISA_EXIT) && (options & ISA_JOIN));
}

bool
isa_fits(const struct isa_insn *insn, enum isa_form form)
{
    const struct isa_operation *operation = &isa_table[insn->op];
    const struct isa_encoding *encoding = &operation->forms[form];
    const struct isa_abilities *abilities = &encoding->abilities;
    if (!(abilities->result_files >> insn->result.file & 1) ||
        (insn->options & ~abilities->options) || insn->mode > encoding->mode_limit)
        return false;

    const struct isa_placement *placement = &isa_placements[encoding->slots[0]][insn->result.file];
    if (!placement_holds(placement, &insn->result))
        return false;

    unsigned address_limit = placement->address_limit;
    unsigned files = 0;
    for (unsigned index = 0; index < operation->source_count; index++) {
        const struct isa_operand *source = &insn->sources[index];
        unsigned file = 1U << source->file;
        placement = &isa_placements[encoding->slots[index + 1]][source->file];
        if (!(abilities->source_files[index] & file) || (placement->excludes & files) ||
            (source->modifiers & ~abilities->modifiers[index]) ||
            !placement_holds(placement, source))
            return false;
        files |= file;
        address_limit |= placement->address_limit; /* at most one operand has any */
    }

    if (encoding->slots[3] == SLOT_SAME_AS_RESULT && insn->sources[2].value != insn->result.value)
        return false;
    if (insn->address >
        (encoding->traits & TRAIT_READS_ADDRESS ? LAST_ADDRESS_REGISTER : address_limit))
        return false;
    if (insn->options >= ISA_CONDITIONAL && !flags_fit(insn))
        return false;
    return !encoding->traits || traits_fit(insn, encoding->traits, form);
}

static bool
reads_file(const struct isa_insn *insn, enum isa_file file)
{
    return isa_source_count(insn->op) > 0 && insn->sources[0].file == file;
}

bool
isa_exists_in_stage(const struct isa_insn *insn, unsigned stage)
{
    unsigned stages = isa_table[insn->op].stages;
    if (stages && !(stages >> stage & 1))
        return false;
    if (reads_file(insn, ISA_FILE_PRIMITIVE))
        return stage == NV50CC_STAGE_GEOMETRY;
    if (stage == NV50CC_STAGE_FRAGMENT)
        return !reads_file(insn, ISA_FILE_INPUT) && insn->result.file != ISA_FILE_OUTPUT;
    return insn->op != ISA_QUADOP || insn->quad_lane < ISA_LANE_DX;
}

bool
isa_exists_on_chip(const struct isa_insn *insn, const struct chip *chip)
{
    if (insn->op == ISA_FMUL && (insn->options & ISA_SATURATE))
        return chip->has_saturated_multiply;
    if (isa_table[insn->op].needs_gt215 ||
        (insn->op == ISA_READ_SPECIAL && insn->special == ISA_SAMPLE_ID))
        return chip->has_gather;
    return true;
}
