/* What is known of each opcode and texture target. */
#include "tgsi/tgsi.h"

const struct tgsi_opcode_info tgsi_opcodes[TGSI_OPCODE_COUNT] = {
#define OPCODE(name, shape, source_count, result_type, source_type)                                \
    {#name, TGSI_SHAPE_##shape, source_count, TGSI_TYPE_##result_type, TGSI_TYPE_##source_type},
#include "tgsi/opcodes.def"
#undef OPCODE
};

const struct tgsi_texture_target_info tgsi_texture_targets[TGSI_TEXTURE_TARGET_COUNT] = {
    [TGSI_TEXTURE_BUFFER] = {"BUFFER", 1},
    [TGSI_TEXTURE_1D] = {"1D", 1, .mipmapped = true},
    [TGSI_TEXTURE_2D] = {"2D", 2, .mipmapped = true},
    [TGSI_TEXTURE_3D] = {"3D", 3, .mipmapped = true},
    [TGSI_TEXTURE_CUBE] = {"CUBE", 3, .cube = true, .mipmapped = true},
    [TGSI_TEXTURE_RECT] = {"RECT", 2},
    [TGSI_TEXTURE_SHADOW_1D] = {"SHADOW1D", 1, .reference = 2, .mipmapped = true},
    [TGSI_TEXTURE_SHADOW_2D] = {"SHADOW2D", 2, .reference = 2, .mipmapped = true},
    [TGSI_TEXTURE_SHADOW_RECT] = {"SHADOWRECT", 2, .reference = 2},
    [TGSI_TEXTURE_1D_ARRAY] = {"1D_ARRAY", 1, .array = true, .mipmapped = true},
    [TGSI_TEXTURE_2D_ARRAY] = {"2D_ARRAY", 2, .array = true, .mipmapped = true},
    [TGSI_TEXTURE_SHADOW_1D_ARRAY] = {"SHADOW1D_ARRAY", 1, .reference = 2, .array = true,
                                      .mipmapped = true},
    [TGSI_TEXTURE_SHADOW_2D_ARRAY] = {"SHADOW2D_ARRAY", 2, .reference = 3, .array = true,
                                      .mipmapped = true},
    [TGSI_TEXTURE_SHADOW_CUBE] = {"SHADOWCUBE", 3, .reference = 3, .cube = true, .mipmapped = true},
    [TGSI_TEXTURE_2D_MSAA] = {"2D_MSAA", 2, .multisample = true},
    [TGSI_TEXTURE_2D_ARRAY_MSAA] = {"2D_ARRAY_MSAA", 2, .array = true, .multisample = true},
    [TGSI_TEXTURE_CUBE_ARRAY] = {"CUBEARRAY", 3, .array = true, .cube = true, .mipmapped = true},
    [TGSI_TEXTURE_SHADOW_CUBE_ARRAY] = {"SHADOWCUBEARRAY", 3, .reference = 4, .array = true,
                                        .cube = true, .mipmapped = true},
};

#define EACH_X(rest) 0x1 | (rest), 0x2 | (rest), 0x4 | (rest), 0x8 | (rest)
#define EACH_Y(rest)                                                                               \
    EACH_X(0x10 | (rest)), EACH_X(0x20 | (rest)), EACH_X(0x40 | (rest)), EACH_X(0x80 | (rest))
#define EACH_Z(rest)                                                                               \
    EACH_Y(0x100 | (rest)), EACH_Y(0x200 | (rest)), EACH_Y(0x400 | (rest)), EACH_Y(0x800 | (rest))

const uint16_t tgsi_swizzle_nibbles[256] = {EACH_Z(0x1000), EACH_Z(0x2000), EACH_Z(0x4000),
                                            EACH_Z(0x8000)};

const uint16_t tgsi_mask_nibbles[16] = {
    0x0000, 0x000f, 0x00f0, 0x00ff, 0x0f00, 0x0f0f, 0x0ff0, 0x0fff,
    0xf000, 0xf00f, 0xf0f0, 0xf0ff, 0xff00, 0xff0f, 0xfff0, 0xffff,
};

static unsigned
coordinate_positions(enum tgsi_opcode opcode, const struct tgsi_texture_target_info *target)
{
    unsigned positions = (1 << (target->dimensions + target->array)) - 1;
    if (target->reference)
        positions |= 1 << target->reference & TGSI_XYZW;

    switch (opcode) {
    case TGSI_TXQ:
        return TGSI_X;
    case TGSI_LODQ:
        return (1 << target->dimensions) - 1;
    case TGSI_TXF:
        return target->mipmapped || target->multisample ? positions | TGSI_W : positions;
    case TGSI_TXP:
    case TGSI_TXB:
    case TGSI_TXL:
        return positions | TGSI_W;
    default:
        return positions;
    }
}

static unsigned
texture_positions(const struct tgsi_instruction *instruction, unsigned source)
{
    enum tgsi_opcode opcode = instruction->opcode;
    const struct tgsi_texture_target_info *target = &tgsi_texture_targets[instruction->target];
    if (source == tgsi_opcodes[opcode].source_count || (opcode == TGSI_TXD && source > 0))
        return (1 << target->dimensions) - 1;
    if (source == 0)
        return coordinate_positions(opcode, target);
    bool has_level = opcode == TGSI_TXB2 || opcode == TGSI_TXL2;
    return has_level && target->reference == 4 ? TGSI_X | TGSI_Y : TGSI_X;
}

unsigned
tgsi_positions_read(const struct tgsi_instruction *instruction, unsigned source)
{
    enum tgsi_opcode opcode = instruction->opcode;
    switch (tgsi_opcodes[opcode].shape) {
    case TGSI_SHAPE_LANES:
        return instruction->write_mask;
    case TGSI_SHAPE_DOT:
        return opcode == TGSI_DP4 ? TGSI_XYZW : TGSI_X | TGSI_Y | (opcode == TGSI_DP3 ? TGSI_Z : 0);
    case TGSI_SHAPE_TEXTURE:
        return texture_positions(instruction, source);
    default:
        return opcode == TGSI_KILL_IF ? TGSI_XYZW : TGSI_X;
    }
}

enum tgsi_type
tgsi_source_type(const struct tgsi_instruction *instruction, unsigned source)
{
    const struct tgsi_opcode_info *info = &tgsi_opcodes[instruction->opcode];
    if (source == info->source_count)
        return TGSI_TYPE_INT;
    if (instruction->opcode == TGSI_UCMP && source == 0)
        return TGSI_TYPE_UINT;
    if (instruction->opcode == TGSI_TG4 && source == 1 &&
        instruction->target != TGSI_TEXTURE_SHADOW_CUBE_ARRAY)
        return TGSI_TYPE_UINT;
    return info->source_type;
}

unsigned
tgsi_primitive_vertex_count(enum tgsi_primitive primitive)
{
    switch (primitive) {
    case TGSI_PRIMITIVE_LINES:
    case TGSI_PRIMITIVE_LINE_STRIP:
        return 2;
    case TGSI_PRIMITIVE_TRIANGLES:
    case TGSI_PRIMITIVE_TRIANGLE_STRIP:
        return 3;
    case TGSI_PRIMITIVE_LINES_ADJACENCY:
        return 4;
    case TGSI_PRIMITIVE_TRIANGLES_ADJACENCY:
        return 6;
    default:
        return 1;
    }
}
