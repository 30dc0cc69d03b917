#include "nv50/isa/fields.h"

#define REGISTERS_AT(position, last)                                                               \
    [ISA_FILE_REGISTER] = {.shift = (position), .limit = (last)}, [ISA_FILE_HALF] = {              \
                                                                      .shift = (position),         \
                                                                      .limit = (last)}

/* The field counts elements, while the operand's value counts bytes. */
#define WORDS_AT(position, count) .shift = (position)-2, .limit = 4 * ((count)-1), .unaligned = 3
#define HALVES_AT(position, count) .shift = (position)-1, .limit = 2 * ((count)-1), .unaligned = 1

#define SHORT_CONSTANT                                                                             \
    .bits = BIT(23), .bank_bit = 21, .bank_limit = 1, .address_limit = 3,                          \
    .excludes = 1 << ISA_FILE_INPUT | 1 << ISA_FILE_PRIMITIVE

#define LONG_CONSTANT(file_bits)                                                                   \
    .bits = (file_bits), .bank_bit = 54, .bank_limit = 15, .address_limit = 4,                     \
    .excludes = 1 << ISA_FILE_CONSTANT | 1 << ISA_FILE_PRIMITIVE

/* clang-format off */
const struct isa_placement isa_placements[SLOT_COUNT][ISA_FILE_COUNT] = {
    [SLOT_SHORT_RESULT] = {REGISTERS_AT(2, 63)},
    [SLOT_SHORT_A] = {
        REGISTERS_AT(9, 63),
        [ISA_FILE_INPUT] = {.bits = BIT(24), WORDS_AT(9, 64)},
        [ISA_FILE_PRIMITIVE] = {.bits = BIT(23) | BIT(24), WORDS_AT(9, 64), .address_limit = 3},
    },
    [SLOT_SHORT_B] = {
        REGISTERS_AT(16, 63),
        [ISA_FILE_CONSTANT] = {SHORT_CONSTANT, WORDS_AT(16, 32)},
    },
    [SLOT_SHORT_B16] = {
        REGISTERS_AT(16, 63),
        [ISA_FILE_CONSTANT] = {SHORT_CONSTANT, HALVES_AT(16, 32)},
    },
    [SLOT_SHORT_VARYING] = {[ISA_FILE_VARYING] = {WORDS_AT(16, 256), .address_limit = 3}},

    [SLOT_IMMEDIATE_A] = {
        REGISTERS_AT(9, 63),
        [ISA_FILE_PRIMITIVE] = {.bits = BIT(24), WORDS_AT(9, 64), .address_limit = 3},
    },
    [SLOT_IMMEDIATE] = {[ISA_FILE_IMMEDIATE] = {.limit = UINT32_MAX}}, /* in two pieces */
    [SLOT_SAME_AS_RESULT] = {REGISTERS_AT(2, 63)},

    [SLOT_RESULT] = {
        REGISTERS_AT(2, 127),
        [ISA_FILE_ADDRESS] = {.shift = 2, .limit = 4},
        [ISA_FILE_OUTPUT] = {.bits = BIT(35), WORDS_AT(2, 127)},
        [ISA_FILE_NONE] = {.bits = BIT(35) | 127 << 2},
    },
    [SLOT_A] = {
        REGISTERS_AT(9, 127),
        [ISA_FILE_INPUT] = {.bits = BIT(53), WORDS_AT(9, 128)},
        [ISA_FILE_PRIMITIVE] = {.bits = BIT(53) | BIT(23) | BIT(24), WORDS_AT(9, 128),
                                .address_limit = 4},
    },
    [SLOT_B] = {
        REGISTERS_AT(16, 127),
        [ISA_FILE_IMMEDIATE] = {.bits = BIT(52), .shift = 16, .limit = 127},
        [ISA_FILE_CONSTANT] = {LONG_CONSTANT(BIT(23)), WORDS_AT(16, 128)},
    },
    [SLOT_B16] = {
        REGISTERS_AT(16, 127),
        [ISA_FILE_CONSTANT] = {LONG_CONSTANT(BIT(23)), HALVES_AT(16, 128)},
    },
    [SLOT_C] = {
        REGISTERS_AT(46, 127),
        [ISA_FILE_CONSTANT] = {LONG_CONSTANT(BIT(24)), WORDS_AT(46, 128)},
    },
    [SLOT_INDEXED] = {
        [ISA_FILE_CONSTANT] = {LONG_CONSTANT(0), WORDS_AT(9, 0x4000)},
        [ISA_FILE_INPUT] = {WORDS_AT(9, 128), .address_limit = 4},
        [ISA_FILE_OUTPUT] = {WORDS_AT(9, 0x4000), .address_limit = 4},
        [ISA_FILE_VARYING] = {WORDS_AT(16, 256), .address_limit = 4},
        [ISA_FILE_LOCAL] = {.shift = 9, .limit = 0xffff, .address_limit = 4},
    },
    [SLOT_ADDRESS_SHIFT] = {[ISA_FILE_IMMEDIATE] = {.shift = 16, .limit = 15}},
    [SLOT_ADDRESS_STEP] = {[ISA_FILE_IMMEDIATE] = {.shift = 9, .limit = 0xffff}},
};
/* clang-format on */
