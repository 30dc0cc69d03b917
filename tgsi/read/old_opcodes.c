/* Expands the opcodes that come from ARB assembly programs, and other shorthands. */
#include "tgsi/read/reader.h"

static struct tgsi_operand
number(struct tgsi_builder *builder, float value)
{
    return tgsi_new_float(builder->arena, builder->program, value);
}

/* Each of these gives its result in a new temporary, most often with 1.0 in some channels. */

static struct tgsi_operand
ones(struct tgsi_builder *builder)
{
    return tgsi_compute(builder, TGSI_MOV, TGSI_XYZW, TGSI_SOURCES(number(builder, 1)));
}

static struct tgsi_operand
homogeneous_dot(struct tgsi_builder *builder, struct tgsi_operand a, struct tgsi_operand b)
{
    struct tgsi_operand dot = tgsi_compute(builder, TGSI_DP3, TGSI_XYZW, TGSI_SOURCES(a, b));
    return tgsi_compute(builder, TGSI_ADD, TGSI_XYZW, TGSI_SOURCES(dot, tgsi_lane(b, 3)));
}

static struct tgsi_operand
cross_product(struct tgsi_builder *builder, struct tgsi_operand a, struct tgsi_operand b)
{
    enum { YZX = TGSI_SWIZZLE(1, 2, 0, 3), ZXY = TGSI_SWIZZLE(2, 0, 1, 3), XYZ = 7 };
    struct tgsi_operand result = ones(builder);
    struct tgsi_operand term = tgsi_compute(
        builder, TGSI_MUL, XYZ, TGSI_SOURCES(tgsi_swizzled(a, ZXY), tgsi_swizzled(b, YZX)));
    tgsi_build(builder, TGSI_MAD, result, XYZ,
               TGSI_SOURCES(tgsi_swizzled(a, YZX), tgsi_swizzled(b, ZXY), tgsi_negated(term)));
    return result;
}

static struct tgsi_operand
cosine_and_sine(struct tgsi_builder *builder, struct tgsi_operand a)
{
    struct tgsi_operand result = ones(builder);
    tgsi_build(builder, TGSI_COS, result, TGSI_X, &a);
    tgsi_build(builder, TGSI_SIN, result, TGSI_Y, &a);
    tgsi_build(builder, TGSI_MOV, result, TGSI_Z, TGSI_SOURCES(number(builder, 0)));
    return result;
}

static struct tgsi_operand
distance_vector(struct tgsi_builder *builder, struct tgsi_operand a, struct tgsi_operand b)
{
    struct tgsi_operand result = ones(builder);
    tgsi_build(builder, TGSI_MUL, result, TGSI_Y, TGSI_SOURCES(a, b));
    tgsi_build(builder, TGSI_MOV, result, TGSI_Z, &a);
    tgsi_build(builder, TGSI_MOV, result, TGSI_W, &b);
    return result;
}

static struct tgsi_operand
lighting(struct tgsi_builder *builder, struct tgsi_operand a)
{
    struct tgsi_operand zero = number(builder, 0);
    struct tgsi_operand result = ones(builder);
    tgsi_build(builder, TGSI_MAX, result, TGSI_Y, TGSI_SOURCES(tgsi_lane(a, 0), zero));

    struct tgsi_operand base =
        tgsi_compute(builder, TGSI_MAX, TGSI_X, TGSI_SOURCES(tgsi_lane(a, 1), zero));
    struct tgsi_operand exponent = tgsi_compute(
        builder, TGSI_MAX, TGSI_X, TGSI_SOURCES(tgsi_lane(a, 3), number(builder, -128)));
    tgsi_build(builder, TGSI_MIN, exponent, TGSI_X, TGSI_SOURCES(exponent, number(builder, 128)));
    struct tgsi_operand power =
        tgsi_compute(builder, TGSI_POW, TGSI_Z, TGSI_SOURCES(base, exponent));
    /* Here zero to the power of zero is one. */
    struct tgsi_operand nonzero = tgsi_negated(tgsi_absolute(tgsi_lane(exponent, 0)));
    tgsi_build(builder, TGSI_CMP, power, TGSI_Z, TGSI_SOURCES(nonzero, power, result));
    tgsi_build(builder, TGSI_CMP, result, TGSI_Z,
               TGSI_SOURCES(tgsi_negated(tgsi_lane(a, 0)), power, zero));
    return result;
}

static struct tgsi_operand
exponential_parts(struct tgsi_builder *builder, struct tgsi_operand a)
{
    struct tgsi_operand result = ones(builder);
    struct tgsi_operand whole = tgsi_compute(builder, TGSI_FLR, TGSI_X, &a);
    tgsi_build(builder, TGSI_EX2, result, TGSI_X, &whole);
    tgsi_build(builder, TGSI_FRC, result, TGSI_Y, TGSI_SOURCES(tgsi_lane(a, 0)));
    tgsi_build(builder, TGSI_EX2, result, TGSI_Z, &a);
    return result;
}

static struct tgsi_operand
logarithm_parts(struct tgsi_builder *builder, struct tgsi_operand a)
{
    struct tgsi_operand size = tgsi_absolute(tgsi_lane(a, 0));
    struct tgsi_operand result = ones(builder);
    tgsi_build(builder, TGSI_LG2, result, TGSI_Z, &size);
    tgsi_build(builder, TGSI_FLR, result, TGSI_X, TGSI_SOURCES(tgsi_lane(result, 2)));
    struct tgsi_operand scale =
        tgsi_compute(builder, TGSI_EX2, TGSI_Y, TGSI_SOURCES(tgsi_negated(result)));
    tgsi_build(builder, TGSI_MUL, result, TGSI_Y, TGSI_SOURCES(size, scale));
    return result;
}

static struct tgsi_operand
compute_whole(struct tgsi_builder *builder, enum text_opcode opcode, struct tgsi_operand a,
              struct tgsi_operand b)
{
    switch (opcode) {
    case TEXT_SUB:
        return tgsi_compute(builder, TGSI_ADD, TGSI_XYZW, TGSI_SOURCES(a, tgsi_negated(b)));
    case TEXT_ABS:
        return tgsi_absolute(a);
    case TEXT_ARR:
        return tgsi_compute(builder, TGSI_ROUND, TGSI_XYZW, &a);
    case TEXT_DPH:
        return homogeneous_dot(builder, a, b);
    case TEXT_XPD:
        return cross_product(builder, a, b);
    case TEXT_SCS:
        return cosine_and_sine(builder, a);
    case TEXT_DST:
        return distance_vector(builder, a, b);
    case TEXT_LIT:
        return lighting(builder, a);
    case TEXT_EXP:
        return exponential_parts(builder, a);
    default:
        return logarithm_parts(builder, a);
    }
}

static void
give_level_zero(struct tgsi_builder *builder, struct tgsi_instruction *lookup)
{
    const struct tgsi_texture_target_info *target = &tgsi_texture_targets[lookup->target];
    struct tgsi_operand zero = number(builder, 0);
    if (target->dimensions + target->array == 4 || target->reference == 3) {
        lookup->opcode = TGSI_TXL2;
        lookup->sources[2] = lookup->sources[1];
        lookup->sources[1] = zero;
        lookup->source_count++;
        return;
    }
    lookup->opcode = lookup->opcode == TEXT_TEX_LZ ? TGSI_TXL : TGSI_TXF;
    if (target->multisample)
        return;
    lookup->sources[0] = tgsi_compute(builder, TGSI_MOV, TGSI_XYZW, lookup->sources);
    tgsi_build(builder, TGSI_MOV, lookup->sources[0], TGSI_W, &zero);
}

void
tgsi_expand_old_opcode(struct reader *reader, struct tgsi_instruction instruction)
{
    struct tgsi_builder builder = {reader->arena, reader->program, instruction.line,
                                   instruction.precise};
    if (instruction.opcode == TEXT_TEX_LZ || instruction.opcode == TEXT_TXF_LZ) {
        give_level_zero(&builder, &instruction);
    } else {
        instruction.sources[0] = compute_whole(&builder, instruction.opcode, instruction.sources[0],
                                               instruction.sources[1]);
        instruction.saturate &= instruction.opcode != TEXT_ARR;
        instruction.opcode = instruction.opcode == TEXT_ARR ? TGSI_ARL : TGSI_MOV;
        instruction.source_count = 1;
    }
    VECTOR_PUSH(reader->arena, &reader->program->instructions, instruction);
}
