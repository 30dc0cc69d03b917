/* Every encoding that the compiler knows, written once. The facts are envytools' (envydis/g80.c and
 * hwtest). Left out: compute, doubles, 16-bit arithmetic and post-increment addressing. */
#include "nv50/isa/fields.h"

/* Sets of files. */
enum {
    NONE = 1 << ISA_FILE_NONE,
    REG = 1 << ISA_FILE_REGISTER,
    HALF = 1 << ISA_FILE_HALF,
    IMM = 1 << ISA_FILE_IMMEDIATE,
    ADDRESS = 1 << ISA_FILE_ADDRESS,
    CONST = 1 << ISA_FILE_CONSTANT,
    INPUT = 1 << ISA_FILE_INPUT,
    PRIMITIVE = 1 << ISA_FILE_PRIMITIVE,
    OUTPUT = 1 << ISA_FILE_OUTPUT,
    VARYING = 1 << ISA_FILE_VARYING,
    LOCAL = 1 << ISA_FILE_LOCAL,
};

/* Sets of the options that lie in the same place in every long form. */
enum {
    MARKERS = ISA_EXIT | ISA_JOIN,
    PLAIN = MARKERS | ISA_CONDITIONAL,
    FLAGS = PLAIN | ISA_WRITES_FLAGS,
};

enum { GEOMETRY = 1 << NV50CC_STAGE_GEOMETRY, FRAGMENT = 1 << NV50CC_STAGE_FRAGMENT };

/* clang-format off */

/* Opcodes are given as word 0, then word 1. */
#define WORDS(word0, word1)   .bits = ((uint64_t)(word1) << 32 | (word0))
#define ALWAYS                (ISA_ALWAYS << (FIELD_CONDITION - 32))
#define SHORT(word0, ...)       .forms[ISA_SHORT] = {WORDS(word0, 0), __VA_ARGS__}
#define IMMEDIATE(word0, ...)   .forms[ISA_IMMEDIATE] = {WORDS((word0) | 1, 3), __VA_ARGS__}
#define LONG(word0, word1, ...) .forms[ISA_LONG] = {WORDS((word0) | 1, (word1) | ALWAYS), __VA_ARGS__}
#define CONTROL(word0, word1, ...) \
    .forms[ISA_LONG] = {WORDS((word0) | 3, word1), NO_RESULT, __VA_ARGS__}

#define RESULT(slot, files)    .slots[0] = SLOT_##slot, .abilities.result_files = (files)
#define SOURCE(n, slot, files) .slots[(n) + 1] = SLOT_##slot, .abilities.source_files[n] = (files)
#define NEG(n, bit)            .negate[n] = (bit), .abilities.modifiers[n] = ISA_NEG
#define NOT(n, bit)            .negate[n] = (bit), .abilities.modifiers[n] = ISA_NOT
#define NEG_ABS(n, neg, abs) \
    .negate[n] = (neg), .absolute[n] = (abs), .abilities.modifiers[n] = ISA_NEG | ISA_ABS
#define MODE(bit, limit)       .mode_bit = (bit), .mode_limit = (limit)

/* The common options, then each other option with the bits that it inverts. */
#define FLIP(option, mask) .flips[__builtin_ctz(ISA_##option)] = (mask)
#define OPTIONS(common) .abilities.options = (common)
#define OPTIONS1(common, a, a_mask) OPTIONS((common) | ISA_##a), FLIP(a, a_mask)
#define OPTIONS2(common, a, a_mask, b, b_mask) OPTIONS1((common) | ISA_##b, a, a_mask), FLIP(b, b_mask)

/* The usual operands. */
#define NO_RESULT    RESULT(NONE, NONE)
#define D            RESULT(RESULT, REG | OUTPUT | NONE)
#define D_REG        RESULT(RESULT, REG)
#define A            SOURCE(0, A, REG | INPUT | PRIMITIVE)
#define A_REG        SOURCE(0, A, REG)
#define A_HALF       SOURCE(0, A, HALF)
#define B            SOURCE(1, B, REG | CONST)
#define B_IN_C       SOURCE(1, C, REG | CONST)
#define C            SOURCE(2, C, REG | CONST)
#define HALVES       A_HALF, SOURCE(1, B16, HALF | CONST)
#define FLOAT_A      A, NEG_ABS(0, 58, 52)
#define FLOAT_B      B, NEG_ABS(1, 59, 51)
#define CVT_SIGN     NEG_ABS(0, 61, 52)
#define SHORT_D      RESULT(SHORT_RESULT, REG)
#define SHORT_A      SOURCE(0, SHORT_A, REG | INPUT | PRIMITIVE)
#define C_IS_D       SOURCE(2, SAME_AS_RESULT, REG)
#define IMMEDIATE_B  SOURCE(1, IMMEDIATE, IMM)
#define IMMEDIATE_A  SOURCE(0, IMMEDIATE_A, REG | PRIMITIVE)

/* The immediate form is the short one with another source 1. */
#define SHORT_AND_IMMEDIATE(word0, ...) \
    SHORT(word0, SHORT_D, SHORT_A, SOURCE(1, SHORT_B, REG | CONST), __VA_ARGS__), \
    IMMEDIATE(word0, SHORT_D, IMMEDIATE_A, IMMEDIATE_B, __VA_ARGS__)
#define SHORT_AND_IMMEDIATE16(word0, ...) \
    SHORT(word0, SHORT_D, SOURCE(0, SHORT_A, HALF), SOURCE(1, SHORT_B16, HALF | CONST), __VA_ARGS__), \
    IMMEDIATE(word0, SHORT_D, SOURCE(0, IMMEDIATE_A, HALF), IMMEDIATE_B, __VA_ARGS__)

#define SUM                    .traits = TRAIT_INTEGER_SUM
#define CARRY                  .traits = TRAIT_READS_FLAGS
#define SHORT_PRODUCT_SUM      C_IS_D, NEG(0, 28), NEG(1, 28), NEG(2, 22), SUM
#define PRODUCT_SUM            C, NEG(0, 59), NEG(1, 59), NEG(2, 58), SUM
#define ROUNDING               MODE(49, ISA_ROUND_ZERO)
#define SIGNED_AT(common, mask) OPTIONS1(common, SIGNED, mask)

#define LOGIC(word1) LONG(0xd0000000, word1, D, A, B, NOT(0, 48), NOT(1, 49), OPTIONS(FLAGS))
#define LOGIC_IMMEDIATE(word0) IMMEDIATE(word0, SHORT_D, IMMEDIATE_A, IMMEDIATE_B, NOT(0, 22))

#define TEXTURE_OPTIONS(common) OPTIONS2(common, LIVE, BIT(34), DERIVATIVES, BIT(35))
#define CUBE_OPTIONS            TEXTURE_OPTIONS(PLAIN | ISA_CUBE), FLIP(CUBE, BIT(27))
#define WITH_OFFSETS            .traits = (TRAIT_TEXTURE | TRAIT_TEXEL_OFFSETS)
#define WITHOUT_OFFSETS         .traits = TRAIT_TEXTURE
#define SHORT_TEXTURE(word0)    SHORT(word0, SHORT_D, OPTIONS1(0, LIVE, BIT(8)), WITHOUT_OFFSETS)

#define COMMUTES .commutes = true

const struct isa_operation isa_table[ISA_OP_COUNT] = {
    [ISA_NOP] = {"nop", "nop", 0,
        LONG(0xf0000000, 0xe0000000, NO_RESULT, OPTIONS(PLAIN))},

    [ISA_MOV] = {"mov", "%l mov b32 %d %a", 1,
        SHORT(0x10008000, SHORT_D, SHORT_A),
        IMMEDIATE(0x10008000, D_REG, SOURCE(0, IMMEDIATE, IMM)),
        LONG(0x10000000, 0x0403c000, D, A, MODE(46, 15), OPTIONS(PLAIN))},
    [ISA_LOAD_CONSTANT] = {"load_constant", "ld %d b32 %a", 1,
        LONG(0x10000000, 0x2400c000, D, SOURCE(0, INDEXED, CONST), OPTIONS(PLAIN))},
    [ISA_LOAD_INPUT] = {"load_input", "ld b32 %d %a", 1,
        LONG(0x00000000, 0x0423c000, D, SOURCE(0, INDEXED, INPUT), OPTIONS(PLAIN))},
    [ISA_STORE_OUTPUT] = {"store_output", "st b32 %d %a", 1,
        LONG(0x00000000, 0x80c00000, RESULT(INDEXED, OUTPUT), SOURCE(0, C, REG), OPTIONS(PLAIN))},
    [ISA_LOAD_LOCAL] = {"load_local", "ld %w %d %a", 1,
        LONG(0xd0000000, 0x40000000, D_REG, SOURCE(0, INDEXED, LOCAL), MODE(53, ISA_B32),
             OPTIONS(PLAIN))},
    [ISA_STORE_LOCAL] = {"store_local", "st %w %d %a", 1,
        LONG(0xd0000000, 0x60000000, RESULT(INDEXED, LOCAL), SOURCE(0, RESULT, REG),
             MODE(53, ISA_B32), OPTIONS(PLAIN))},
    [ISA_READ_FLAGS] = {"read_flags", "mov %d %f", 0,
        LONG(0x00000000, 0x20000000, D_REG, OPTIONS(PLAIN), .traits = TRAIT_READS_FLAGS)},
    [ISA_WRITE_FLAGS] = {"write_flags", "mov %d %a", 1,
        LONG(0x00000000, 0xa0000040, NO_RESULT, A_REG, OPTIONS(FLAGS))},
    [ISA_READ_ADDRESS] = {"read_address", "mov %d %x", 0,
        LONG(0x00000000, 0x40000000, D_REG, OPTIONS(PLAIN), .traits = TRAIT_READS_ADDRESS)},
    [ISA_SHL_ADDRESS] = {"shl_address", "shl %d %a %b", 2,
        LONG(0x00000000, 0xc0000000, RESULT(RESULT, ADDRESS), A, SOURCE(1, ADDRESS_SHIFT, IMM),
             OPTIONS(PLAIN))},
    [ISA_ADD_ADDRESS] = {"add_address", "add %d %x %a", 1,
        LONG(0xd0000000, 0x20000000, RESULT(RESULT, ADDRESS), SOURCE(0, ADDRESS_STEP, IMM),
             OPTIONS(PLAIN), .traits = TRAIT_READS_ADDRESS)},
    [ISA_READ_SPECIAL] = {"read_special", "mov %d %e", 0,
        LONG(0x00000000, 0x60000000, D_REG, MODE(46, ISA_SAMPLE_ID), OPTIONS(PLAIN))},

    [ISA_FADD] = {"fadd", "add %s %z f32 %d %a %b", 2, COMMUTES,
        SHORT_AND_IMMEDIATE(0xb0000000, NEG(0, 15), NEG(1, 22), OPTIONS1(0, SATURATE, BIT(8))),
        LONG(0xb0000000, 0x00000000, D, A, B_IN_C, NEG(0, 58), NEG(1, 59),
             OPTIONS2(FLAGS, SATURATE, BIT(61), TOWARD_ZERO, BIT(16) | BIT(17)))},
    [ISA_FMUL] = {"fmul", "mul %s %z f32 %d %a %b", 2, COMMUTES,
        SHORT_AND_IMMEDIATE(0xc0000000, NEG(0, 15), NEG(1, 22), OPTIONS1(0, SATURATE, BIT(8))),
        LONG(0xc0000000, 0x00000000, D, A, B, NEG(0, 58), NEG(1, 59),
             OPTIONS2(FLAGS, SATURATE, BIT(52), TOWARD_ZERO, BIT(46) | BIT(47)))},
    [ISA_FMAD] = {"fmad", "add %s f32 %d %p (mul %A %B) %c", 3, COMMUTES,
        SHORT_AND_IMMEDIATE(0xe0000000, C_IS_D, NEG(0, 15), NEG(1, 15), NEG(2, 22),
                            OPTIONS1(0, SATURATE, BIT(8))),
        LONG(0xe0000000, 0x00000000, D, A, B, C, NEG(0, 58), NEG(1, 58), NEG(2, 59),
             OPTIONS1(FLAGS, SATURATE, BIT(61)))},
    [ISA_FMIN] = {"fmin", "min f32 %d %a %b", 2, COMMUTES,
        LONG(0xb0000000, 0xa0000000, D, FLOAT_A, FLOAT_B, OPTIONS(FLAGS))},
    [ISA_FMAX] = {"fmax", "max f32 %d %a %b", 2, COMMUTES,
        LONG(0xb0000000, 0x80000000, D, FLOAT_A, FLOAT_B, OPTIONS(FLAGS))},
    [ISA_FSET] = {"fset", "set %d %k f32 %a %b", 2,
        LONG(0xb0000000, 0x60000000, D, FLOAT_A, FLOAT_B, MODE(ISA_COMPARISON_BIT, ISA_ALWAYS),
             OPTIONS(FLAGS))},
    [ISA_SLCT] = {"slct", "slct b32 %d %a %b f32 %c", 3,
        LONG(0xc0000000, 0x40000000, D, A, B, C, NEG(2, 61), OPTIONS(FLAGS))},
    [ISA_RCP] = {"rcp", "rcp f32 %d %a", 1,
        SHORT(0x90000000, SHORT_D, SOURCE(0, SHORT_A, REG), NEG_ABS(0, 22, 15)),
        LONG(0x90000000, 0x00000000, D, A_REG, NEG_ABS(0, 58, 52), OPTIONS(PLAIN))},
    [ISA_RSQRT] = {"rsqrt", "rsqrt f32 %d %a", 1,
        LONG(0x90000000, 0x40000000, D, A_REG, NEG_ABS(0, 58, 52), OPTIONS(PLAIN))},
    [ISA_LG2] = {"lg2", "lg2 f32 %d %a", 1,
        LONG(0x90000000, 0x60000000, D, A_REG, NEG_ABS(0, 58, 52), OPTIONS(PLAIN))},
    [ISA_PRESIN] = {"presin", "presin f32 %d %a", 1,
        LONG(0xb0000000, 0xc0000000, D, FLOAT_A, OPTIONS(PLAIN))},
    [ISA_SIN] = {"sin", "sin f32 %d %a", 1,
        LONG(0x90000000, 0x80000000, D, A_REG, OPTIONS(PLAIN))},
    [ISA_COS] = {"cos", "cos f32 %d %a", 1,
        LONG(0x90000000, 0xa0000000, D, A_REG, OPTIONS(PLAIN))},
    [ISA_PREEX2] = {"preex2", "preex2 f32 %d %a", 1,
        LONG(0xb0000000, 0xc0004000, D, FLOAT_A, OPTIONS(PLAIN))},
    [ISA_EX2] = {"ex2", "ex2 f32 %s %d %a", 1,
        LONG(0x90000000, 0xc0000000, D, A_REG, OPTIONS1(PLAIN, SATURATE, BIT(59)))},
    [ISA_QUADOP] = {"quadop", "quadop f32 %q %d %Q %a %b", 2,
        LONG(0xc0000000, 0x80000000, D, A_REG, SOURCE(1, C, REG), MODE(16, ISA_LANE_DY),
             OPTIONS(FLAGS), .traits = TRAIT_QUAD_OPERATIONS)},

    [ISA_FMOV] = {"fmov", "cvt %m %s f32 %d f32 %A", 1,
        LONG(0xa0000000, 0xc4004000, D, A, CVT_SIGN, OPTIONS1(FLAGS, SATURATE, BIT(51)))},
    [ISA_FROUND] = {"fround", "cvt %m %s %ri f32 %d f32 %A", 1,
        LONG(0xa0000000, 0xcc004000, D, A, CVT_SIGN, ROUNDING, OPTIONS1(FLAGS, SATURATE, BIT(51)))},
    [ISA_F2I] = {"f2i", "cvt %m %ri %u32 %d f32 %A", 1,
        LONG(0xa0000000, 0x84004000, D, A, CVT_SIGN, ROUNDING, SIGNED_AT(FLAGS, BIT(59)))},
    [ISA_I2F] = {"i2f", "cvt %m %s %r f32 %d %u32 %A", 1,
        LONG(0xa0000000, 0x44004000, D, A, CVT_SIGN, ROUNDING,
             OPTIONS2(FLAGS, SATURATE, BIT(51), SIGNED, BIT(48)))},
    [ISA_IMOV] = {"imov", "cvt %m s32 %d s32 %A", 1,
        LONG(0xa0000000, 0x0c014000, D, A, CVT_SIGN, OPTIONS(FLAGS))},
    [ISA_WIDEN] = {"widen", "cvt %m %u32 %d %u16 %A", 1,
        LONG(0xa0000000, 0x04000000, D, A_HALF, CVT_SIGN, SIGNED_AT(FLAGS, BIT(48) | BIT(59)))},
    [ISA_F2H] = {"f2h", "cvt %m %s %r f16 %d f32 %A", 1,
        LONG(0xa0000000, 0xc0004000, RESULT(RESULT, HALF), A, CVT_SIGN, ROUNDING,
             OPTIONS1(PLAIN, SATURATE, BIT(51)))},
    [ISA_H2F] = {"h2f", "cvt %m %s f32 %d f16 %A", 1,
        LONG(0xa0000000, 0xc4000000, D, A_HALF, CVT_SIGN, OPTIONS1(FLAGS, SATURATE, BIT(51)))},

    [ISA_IADD] = {"iadd", "%+ b32 %d %A %B", 2, COMMUTES,
        SHORT_AND_IMMEDIATE(0x20008000, NEG(0, 28), NEG(1, 22), SUM),
        LONG(0x20000000, 0x04000000, D, A, B_IN_C, NEG(0, 28), NEG(1, 22), OPTIONS(FLAGS), SUM)},
    [ISA_IADD_CARRY] = {"iadd_carry", "addc b32 %d %a %b %f", 2, COMMUTES,
        SHORT_AND_IMMEDIATE(0x30408000, CARRY),
        LONG(0x30400000, 0x04000000, D, A, B_IN_C, OPTIONS(FLAGS), CARRY)},
    [ISA_MUL16] = {"mul16", "mul %d %u16 %a %u16 %b", 2, COMMUTES,
        SHORT_AND_IMMEDIATE16(0x40000000, SIGNED_AT(0, BIT(8) | BIT(15))),
        LONG(0x40000000, 0x00000000, D, HALVES, SIGNED_AT(FLAGS, BIT(46) | BIT(47)))},
    [ISA_MAD16] = {"mad16", "%+ %d (mul %u16 %A %B) %C", 3, COMMUTES,
        SHORT_AND_IMMEDIATE16(0x60000000, SHORT_PRODUCT_SUM, SIGNED_AT(0, BIT(8))),
        LONG(0x60000000, 0x00000000, D, HALVES, PRODUCT_SUM, SIGNED_AT(FLAGS, BIT(61)))},
    [ISA_MAD16_CARRY] = {"mad16_carry", "addc %d (mul %u16 %a %b) %c %f", 3, COMMUTES,
        SHORT_AND_IMMEDIATE16(0x70400000, C_IS_D, SIGNED_AT(0, BIT(8)), CARRY),
        LONG(0x60000000, 0x0c000000, D, HALVES, C, SIGNED_AT(FLAGS, BIT(61)), CARRY)},
    [ISA_MUL24] = {"mul24", "mul %d %u24 %a %b", 2, COMMUTES,
        SHORT_AND_IMMEDIATE(0x40400000, SIGNED_AT(0, BIT(15))),
        LONG(0x40000000, 0x00010000, D, A, B, SIGNED_AT(FLAGS, BIT(47)))},
    [ISA_MUL24_HIGH] = {"mul24_high", "mul %d high %u24 %a %b", 2, COMMUTES,
        SHORT_AND_IMMEDIATE(0x40400100, SIGNED_AT(0, BIT(15))),
        LONG(0x40000000, 0x00014000, D, A, B, SIGNED_AT(FLAGS, BIT(47)))},
    [ISA_MAD24] = {"mad24", "%+ %d (mul %u24 %A %B) %C", 3, COMMUTES,
        SHORT_AND_IMMEDIATE(0x60008100, SHORT_PRODUCT_SUM),
        LONG(0x60000000, 0x60000000, D, A, B, PRODUCT_SUM,
             SIGNED_AT(FLAGS, BIT(61) | BIT(62) | BIT(63)))},
    [ISA_MAD24_HIGH] = {"mad24_high", "%+ %d (mul high %u24 %A %B) %C", 3, COMMUTES,
        LONG(0x60000000, 0xc0000000, D, A, B, PRODUCT_SUM, SIGNED_AT(FLAGS, BIT(61)))},
    [ISA_SAD] = {"sad", "sad %d %u32 %a %b %c", 3, COMMUTES,
        SHORT(0x50008000, SHORT_D, SOURCE(0, SHORT_A, REG), SOURCE(1, SHORT_B, REG), C_IS_D,
              SIGNED_AT(0, BIT(8))),
        LONG(0x50000000, 0x04000000, D, A, B, C, SIGNED_AT(FLAGS, BIT(59)))},
    [ISA_IMIN] = {"imin", "min %u32 %d %a %b", 2, COMMUTES,
        LONG(0x30000000, 0xa4000000, D, A, B, SIGNED_AT(FLAGS, BIT(59)))},
    [ISA_IMAX] = {"imax", "max %u32 %d %a %b", 2, COMMUTES,
        LONG(0x30000000, 0x84000000, D, A, B, SIGNED_AT(FLAGS, BIT(59)))},
    [ISA_ISET] = {"iset", "set %d %k %u32 %a %b", 2,
        LONG(0x30000000, 0x64000000, D, A, B, MODE(ISA_COMPARISON_BIT, ISA_ALWAYS),
             SIGNED_AT(FLAGS, BIT(59)), .traits = TRAIT_ORDERED)},
    [ISA_SHL] = {"shl", "shl b32 %d %a %b", 2,
        LONG(0x30000000, 0xc4000000, D, A, SOURCE(1, B, REG | CONST | IMM), OPTIONS(FLAGS))},
    [ISA_SHR] = {"shr", "shr %u32 %d %a %b", 2,
        LONG(0x30000000, 0xe4000000, D, A, SOURCE(1, B, REG | CONST | IMM),
             SIGNED_AT(FLAGS, BIT(59)))},
    [ISA_AND] = {"and", "and b32 %d %a %b", 2, COMMUTES,
        LOGIC_IMMEDIATE(0xd0000000), LOGIC(0x04000000)},
    [ISA_OR] = {"or", "or b32 %d %a %b", 2, COMMUTES,
        LOGIC_IMMEDIATE(0xd0000100), LOGIC(0x04004000)},
    [ISA_XOR] = {"xor", "xor b32 %d %a %b", 2, COMMUTES,
        LOGIC_IMMEDIATE(0xd0008000), LOGIC(0x04008000)},
    [ISA_MOV2] = {"mov2", "mov2 b32 %d %a %b", 2,
        LOGIC(0x0400c000)},

    [ISA_INTERP] = {"interp", "interp %d %n %a", 1, .stages = FRAGMENT,
        SHORT(0x80000000, SHORT_D, SOURCE(0, SHORT_VARYING, VARYING),
              OPTIONS1(0, CENTROID, BIT(ISA_SHORT_CENTROID_BIT))),
        LONG(0x80000000, 0x00000000, D_REG, SOURCE(0, INDEXED, VARYING),
             OPTIONS1(PLAIN, CENTROID, BIT(ISA_LONG_CENTROID_BIT)))},
    [ISA_INTERP_SCALED] = {"interp_scaled", "interp %d %n %a %b", 2, .stages = FRAGMENT,
        SHORT(0x82000000, SHORT_D, SOURCE(0, SHORT_VARYING, VARYING), SOURCE(1, SHORT_A, REG),
              OPTIONS1(0, CENTROID, BIT(ISA_SHORT_CENTROID_BIT))),
        LONG(0x80000000, 0x00020000, D_REG, SOURCE(0, INDEXED, VARYING), SOURCE(1, A, REG),
             NEG(1, 58), OPTIONS1(PLAIN, CENTROID, BIT(ISA_LONG_CENTROID_BIT)))},
    [ISA_INTERP_FLAT] = {"interp_flat", "interp %d flat %a", 1, .stages = FRAGMENT,
        SHORT(0x80000100, SHORT_D, SOURCE(0, SHORT_VARYING, VARYING)),
        LONG(0x80000000, 0x00040000, D_REG, SOURCE(0, INDEXED, VARYING), OPTIONS(PLAIN))},

    [ISA_TEXAUTO] = {"texauto", "texauto %t", 0,
        SHORT_TEXTURE(0xf0000000),
        LONG(0xf0000000, 0x00000000, D_REG, CUBE_OPTIONS, WITH_OFFSETS)},
    [ISA_TEXBIAS] = {"texbias", "texbias %t", 0,
        LONG(0xf0000000, 0x20000000, D_REG, CUBE_OPTIONS, WITH_OFFSETS)},
    [ISA_TEXLOD] = {"texlod", "texlod %t", 0,
        LONG(0xf0000000, 0x40000000, D_REG, CUBE_OPTIONS, WITH_OFFSETS)},
    [ISA_TEXFETCH] = {"texfetch", "texfetch %t", 0,
        SHORT_TEXTURE(0xf1000000),
        LONG(0xf1000000, 0x00000000, D_REG, TEXTURE_OPTIONS(PLAIN), WITH_OFFSETS)},
    [ISA_TEXGATHER] = {"texgather", "texgather %t", 0, .needs_gt215 = true,
        LONG(0xf1000000, 0x80000000, D_REG, CUBE_OPTIONS, WITH_OFFSETS)},
    [ISA_TEXSIZE] = {"texsize", "texsize %t", 0,
        LONG(0xf0000000, 0x60000000, D_REG, TEXTURE_OPTIONS(PLAIN), WITHOUT_OFFSETS)},
    [ISA_TEXPREP] = {"texprep", "texprep cube %t", 0, .needs_gt215 = true,
        LONG(0xf8000000, 0x60010000, D_REG, TEXTURE_OPTIONS(PLAIN), WITHOUT_OFFSETS)},
    [ISA_TEXQUERYLOD] = {"texquerylod", "texquerylod %t", 0, .needs_gt215 = true,
        LONG(0xf0000000, 0x60020000, D_REG, CUBE_OPTIONS, WITHOUT_OFFSETS)},

    [ISA_EMIT] = {"emit", "emit", 0, .stages = GEOMETRY,
        LONG(0xf0000200, 0xc0000000, NO_RESULT, OPTIONS(MARKERS))},
    [ISA_RESTART] = {"restart", "restart", 0, .stages = GEOMETRY,
        LONG(0xf0000400, 0xc0000000, NO_RESULT, OPTIONS(MARKERS))},

    [ISA_DISCARD] = {"discard", "discard", 0, .stages = FRAGMENT,
        CONTROL(0x00000000, ALWAYS, OPTIONS(ISA_CONDITIONAL))},
    [ISA_BRA] = {"bra", "bra %g", 0,
        CONTROL(0x10000000, ALWAYS, OPTIONS(ISA_CONDITIONAL), .traits = TRAIT_TARGET)},
    [ISA_BREAK] = {"break", "break", 0, CONTROL(0x50000000, ALWAYS, OPTIONS(ISA_CONDITIONAL))},
    [ISA_RET] = {"ret", "ret", 0, CONTROL(0x30000000, ALWAYS, OPTIONS(ISA_CONDITIONAL))},
    [ISA_CALL] = {"call", "call %g", 0, CONTROL(0x20000000, 0, .traits = TRAIT_TARGET)},
    [ISA_BREAKADDR] = {"breakaddr", "breakaddr %g", 0,
        CONTROL(0x40000000, 0, .traits = TRAIT_TARGET)},
    [ISA_JOINAT] = {"joinat", "joinat %g", 0, CONTROL(0xa0000000, 0, .traits = TRAIT_TARGET)},
    [ISA_QUADON] = {"quadon", "quadon", 0, CONTROL(0x60000000, 0, OPTIONS(0))},
    [ISA_QUADPOP] = {"quadpop", "quadpop", 0, CONTROL(0x70000000, 0, OPTIONS(0))},
};
/* clang-format on */
