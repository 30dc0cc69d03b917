/* NIR's ALU operations. A boolean is 0 or all ones, as TGSI has it. */
#include "client/mesa/nir_to_text/writer.h"

enum { FLOAT_ONE = 0x3f800000, FLOAT_INFINITY = 0x7f800000 };

/* The operations that TGSI has, with the same sources. */
static const char *const opcodes[nir_num_opcodes] = {
    [nir_op_fadd] = "ADD",
    [nir_op_fmul] = "MUL",
    [nir_op_ffma] = "MAD",
    [nir_op_fdiv] = "DIV",
    [nir_op_fmin] = "MIN",
    [nir_op_fmax] = "MAX",
    [nir_op_fsat] = "MOV_SAT",
    [nir_op_fsign] = "SSG",
    [nir_op_ffloor] = "FLR",
    [nir_op_fceil] = "CEIL",
    [nir_op_ftrunc] = "TRUNC",
    [nir_op_fround_even] = "ROUND",
    [nir_op_ffract] = "FRC",
    [nir_op_fdot2] = "DP2",
    [nir_op_fdot3] = "DP3",
    [nir_op_fdot4] = "DP4",
    [nir_op_fdph] = "DPH",
    [nir_op_flt] = "FSLT",
    [nir_op_fge] = "FSGE",
    [nir_op_feq] = "FSEQ",
    [nir_op_fneu] = "FSNE",
    [nir_op_ilt] = "ISLT",
    [nir_op_ige] = "ISGE",
    [nir_op_ieq] = "USEQ",
    [nir_op_ine] = "USNE",
    [nir_op_ult] = "USLT",
    [nir_op_uge] = "USGE",
    [nir_op_f2i32] = "F2I",
    [nir_op_f2u32] = "F2U",
    [nir_op_i2f32] = "I2F",
    [nir_op_u2f32] = "U2F",
    [nir_op_iadd] = "UADD",
    [nir_op_imul] = "UMUL",
    [nir_op_imul_high] = "IMUL_HI",
    [nir_op_umul_high] = "UMUL_HI",
    [nir_op_idiv] = "IDIV",
    [nir_op_udiv] = "UDIV",
    [nir_op_irem] = "MOD",
    [nir_op_umod] = "UMOD",
    [nir_op_ineg] = "INEG",
    [nir_op_iabs] = "IABS",
    [nir_op_isign] = "ISSG",
    [nir_op_imin] = "IMIN",
    [nir_op_imax] = "IMAX",
    [nir_op_umin] = "UMIN",
    [nir_op_umax] = "UMAX",
    [nir_op_inot] = "NOT",
    [nir_op_iand] = "AND",
    [nir_op_ior] = "OR",
    [nir_op_ixor] = "XOR",
    [nir_op_ishl] = "SHL",
    [nir_op_ishr] = "ISHR",
    [nir_op_ushr] = "USHR",
    [nir_op_ufind_msb] = "UMSB",
    [nir_op_bcsel] = "UCMP",
};

/* Those of which TGSI computes one channel at a time. */
static const char *const scalar_opcodes[nir_num_opcodes] = {
    [nir_op_frcp] = "RCP",  [nir_op_frsq] = "RSQ", [nir_op_fsqrt] = "SQRT", [nir_op_fexp2] = "EX2",
    [nir_op_flog2] = "LG2", [nir_op_fsin] = "SIN", [nir_op_fcos] = "COS",
};

static struct operand
read_source(struct writer *writer, const nir_alu_instr *instruction, unsigned index)
{
    const nir_alu_src *source = &instruction->src[index];
    unsigned last = nir_ssa_alu_instr_src_components(instruction, index) - 1;
    struct operand whole = operand_of(writer, source->src.ssa), result = whole;
    for (unsigned i = 0; i < 4; i++)
        result.swizzle[i] = whole.swizzle[source->swizzle[MIN2(i, last)]];
    return result;
}

/* Only a float instruction takes a source's modifiers to be a float's. */
static bool
is_only_read_as_float(const nir_def *value)
{
    nir_foreach_use_including_if (use, value) {
        if (nir_src_is_if(use) || nir_src_parent_instr(use)->type != nir_instr_type_alu)
            return false;
        const nir_alu_instr *user = nir_instr_as_alu(nir_src_parent_instr(use));
        size_t index = container_of(use, nir_alu_src, src) - user->src;
        if (nir_alu_type_get_base_type(nir_op_infos[user->op].input_types[index]) != nir_type_float)
            return false;
    }
    return true;
}

static struct operand
write_modified(struct writer *writer, const nir_alu_instr *instruction, struct operand source)
{
    source.negate = instruction->op == nir_op_fneg && !source.negate;
    source.absolute |= instruction->op == nir_op_fabs;
    if (is_only_read_as_float(&instruction->def))
        return source;
    return compute(writer, "MOV", mask_of(&instruction->def), &source, 1);
}

static struct operand
write_by_channel(struct writer *writer, const char *opcode, unsigned mask, struct operand source)
{
    struct operand result = new_temporary(writer);
    u_foreach_bit (channel, mask)
        write_instruction(writer, opcode, result, 1 << channel,
                          SOURCES(channel_of(source, channel)));
    return result;
}

/* Compares two vectors, and joins the channels' results into one. */
static struct operand
write_comparison(struct writer *writer, const nir_alu_instr *instruction, const char *compare,
                 const char *join, const struct operand *sources)
{
    unsigned count = nir_op_infos[instruction->op].input_sizes[0];
    struct operand each = compute(writer, compare, BITFIELD_MASK(count), sources, 2), all = each;
    for (unsigned channel = 1; channel < count; channel++)
        all = compute(writer, join, MASK_X, SOURCES(all, channel_of(each, channel)));
    return all;
}

/* The remainder that has the divisor's sign. */
static struct operand
write_modulus(struct writer *writer, unsigned mask, const struct operand *sources)
{
    struct operand zero = immediate(writer, 0);
    struct operand remainder = compute(writer, "MOD", mask, sources, 2);
    struct operand signs = compute(writer, "XOR", mask, SOURCES(remainder, sources[1]));
    struct operand differ = compute(writer, "ISLT", mask, SOURCES(signs, zero));
    struct operand step = compute(writer, "AND", mask, SOURCES(differ, sources[1]));
    struct operand moved = compute(writer, "UADD", mask, SOURCES(remainder, step));
    return compute(writer, "UCMP", mask, SOURCES(remainder, moved, zero));
}

static struct operand
write_unpacked_half(struct writer *writer, unsigned mask, struct operand source, unsigned half)
{
    struct operand parts[4] = {0};
    u_foreach_bit (channel, mask)
        parts[channel] = channel_of(
            compute(writer, "UP2H", 1 << half, SOURCES(channel_of(source, channel))), half);
    return gather(writer, parts, 4);
}

#define CASES_OF_EACH_SIZE(op)                                                                     \
    case op##2:                                                                                    \
    case op##3:                                                                                    \
    case op##4

static struct operand
write_composite(struct writer *writer, const nir_alu_instr *instruction, struct operand *sources)
{
    unsigned mask = mask_of(&instruction->def);
    switch (instruction->op) {
    case nir_op_mov:
    case nir_op_b2b1:
    case nir_op_b2b32:
        return sources[0];
    case nir_op_fneg:
    case nir_op_fabs:
        return write_modified(writer, instruction, sources[0]);
        CASES_OF_EACH_SIZE(nir_op_vec)
            : return gather(writer, sources, instruction->def.num_components);
    case nir_op_b2f32:
        return compute(writer, "AND", mask, SOURCES(sources[0], immediate(writer, FLOAT_ONE)));
    case nir_op_b2i32:
        return compute(writer, "AND", mask, SOURCES(sources[0], immediate(writer, 1)));
    case nir_op_fisfinite:
        sources[0].negate = false;
        sources[0].absolute = writer->is_precise = true;
        return compute(writer, "FSLT", mask,
                       SOURCES(sources[0], immediate(writer, FLOAT_INFINITY)));
    case nir_op_imod:
        return write_modulus(writer, mask, sources);
        CASES_OF_EACH_SIZE(nir_op_ball_fequal)
            : return write_comparison(writer, instruction, "FSEQ", "AND", sources);
        CASES_OF_EACH_SIZE(nir_op_ball_iequal)
            : return write_comparison(writer, instruction, "USEQ", "AND", sources);
        CASES_OF_EACH_SIZE(nir_op_bany_fnequal)
            : return write_comparison(writer, instruction, "FSNE", "OR", sources);
        CASES_OF_EACH_SIZE(nir_op_bany_inequal)
            : return write_comparison(writer, instruction, "USNE", "OR", sources);
    case nir_op_pack_half_2x16_split:
        return compute(writer, "PK2H", MASK_X, SOURCES(gather(writer, sources, 2)));
    case nir_op_unpack_half_2x16_split_x:
        return write_unpacked_half(writer, mask, sources[0], 0);
    case nir_op_unpack_half_2x16_split_y:
        return write_unpacked_half(writer, mask, sources[0], 1);
    default:
        writer_refuse(writer, nir_op_infos[instruction->op].name);
    }
}

struct operand
write_arithmetic(struct writer *writer, const nir_alu_instr *instruction)
{
    struct operand sources[NIR_ALU_MAX_INPUTS] = {0};
    unsigned count = nir_op_infos[instruction->op].num_inputs;
    for (unsigned i = 0; i < count; i++)
        sources[i] = read_source(writer, instruction, i);

    unsigned mask = mask_of(&instruction->def);
    writer->is_precise = instruction->exact;
    if (opcodes[instruction->op])
        return compute(writer, opcodes[instruction->op], mask, sources, count);
    if (scalar_opcodes[instruction->op])
        return write_by_channel(writer, scalar_opcodes[instruction->op], mask, sources[0]);
    return write_composite(writer, instruction, sources);
}
