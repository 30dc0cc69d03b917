/* The Tesla instruction set: one table (table.c) behind encoding, decoding, printing and legality.
 *
 * Start an instruction zeroed: it is then unconditional, writes no flags and has no operands.
 * Below, d is the result and a, b, c are sources 0, 1, 2, whichever field a form keeps them in. */
#ifndef NV50_ISA_ISA_H
#define NV50_ISA_ISA_H

#include "api/chips.h"
#include "util/text.h"

enum isa_op {
    ISA_NOP, /* carries ISA_EXIT or ISA_JOIN */

    /* Moves. */
    ISA_MOV,           /* d = a: a register, a[], p[] or immediate (never c[]); `skipped_lanes` */
    ISA_LOAD_CONSTANT, /* d = a, c[] anywhere in its bank, plus $a */
    ISA_LOAD_INPUT,    /* d = a, a[] plus $a: the only indexed a[] */
    ISA_STORE_OUTPUT,  /* d, o[] plus $a, = register a: the only indexed o[] */
    ISA_LOAD_LOCAL,    /* d = a, l[] plus $a; of `access`, with d the group's first register */
    ISA_STORE_LOCAL,   /* d, l[] plus $a, = register a; of `access` */
    ISA_READ_FLAGS,    /* d = $c[flags_in]; no sources */
    ISA_WRITE_FLAGS,   /* $c[flags_out] = a's low bits; needs ISA_WRITES_FLAGS; no d */
    ISA_READ_ADDRESS,  /* d = $a[address]; no sources */
    ISA_SHL_ADDRESS,   /* d, an ISA_FILE_ADDRESS, = a << b, an immediate of 0 to 15 */
    ISA_ADD_ADDRESS,   /* d, an ISA_FILE_ADDRESS, = $a[address] + a, an immediate below 0x10000 */
    ISA_READ_SPECIAL,  /* d = the `special` register; no sources */

    /* Floats. */
    ISA_FADD, /* may be ISA_TOWARD_ZERO */
    ISA_FMUL, /* may be ISA_TOWARD_ZERO; saturates only if the chip has_saturated_multiply */
    ISA_FMAD, /* d = a * b + c; short and immediate forms need c to be d */
    ISA_FMIN,
    ISA_FMAX,
    ISA_FSET, /* d = a `comparison` b ? -1 : 0; the flags describe that integer */
    ISA_SLCT, /* d = float c >= 0 ? a : b, bit for bit; only c takes ISA_NEG */
    ISA_RCP,
    ISA_RSQRT,
    ISA_LG2,
    ISA_PRESIN,
    ISA_SIN, /* of a PRESIN */
    ISA_COS, /* of a PRESIN */
    ISA_PREEX2,
    ISA_EX2,    /* of a PREEX2 */
    ISA_QUADOP, /* d = (a in lane `quad_lane`) `quad_operations` (b in this lane) */

    /* Conversions (cvt). Each takes ISA_NEG and ISA_ABS, applied first. */
    ISA_FMOV,   /* float to float: the way to a lone neg, abs or saturate */
    ISA_FROUND, /* to a whole float, by `rounding` */
    ISA_F2I,    /* by `rounding`, clamped; may be ISA_SIGNED */
    ISA_I2F,    /* by `rounding`; may be ISA_SIGNED */
    ISA_IMOV,   /* s32 to s32, clamped, so neg and abs of INT32_MIN give INT32_MAX */
    ISA_WIDEN,  /* half a to 32 bits; may be ISA_SIGNED */
    ISA_F2H,    /* d, a half, = a as a 16-bit float, by `rounding`; the other half stays */
    ISA_H2F,    /* half a, a 16-bit float, to a float */

    /* Integers. A sum takes ISA_NEG on one of its two terms at most. */
    ISA_IADD,
    ISA_IADD_CARRY,  /* also adds the carry of $c[flags_in] */
    ISA_MUL16,       /* a and b are halves, c[] (any even offset) or immediate; may be ISA_SIGNED */
    ISA_MAD16,       /* as MUL16, plus the whole c; short and immediate forms need c to be d */
    ISA_MAD16_CARRY, /* also adds the carry of $c[flags_in] */
    ISA_MUL24,       /* bits 0-31 of the product of 24-bit a and b; may be ISA_SIGNED */
    ISA_MUL24_HIGH,  /* bits 16-47 */
    ISA_MAD24,       /* only the long form may be ISA_SIGNED */
    ISA_MAD24_HIGH,
    ISA_SAD,  /* d = |a - b| + c; may be ISA_SIGNED */
    ISA_IMIN, /* may be ISA_SIGNED */
    ISA_IMAX, /* may be ISA_SIGNED */
    ISA_ISET, /* as FSET; may be ISA_SIGNED; ignores the comparison's ISA_IF_U bit */
    ISA_SHL,  /* b may be an immediate of 0 to 127, in the long form */
    ISA_SHR,  /* as SHL; may be ISA_SIGNED */
    ISA_AND,  /* these four take ISA_NOT, but not on an immediate */
    ISA_OR,
    ISA_XOR,
    ISA_MOV2, /* d = b: the way to a lone not, or to a move that writes flags. Name any a. */

    /* Fragment inputs: a is v[] plus $a. The first two may be ISA_CENTROID. */
    ISA_INTERP,
    ISA_INTERP_SCALED, /* times register b, for perspective */
    ISA_INTERP_FLAT,

    /* Textures have no sources: d is the first register of both arguments and results, and
     * `texture` says the rest. They may be ISA_LIVE and ISA_DERIVATIVES. Those marked may be
     * ISA_CUBE, which excludes offsets. */
    ISA_TEXAUTO,     /* cube */
    ISA_TEXBIAS,     /* cube */
    ISA_TEXLOD,      /* cube */
    ISA_TEXFETCH,    /* integer coordinates, layer, level */
    ISA_TEXGATHER,   /* cube */
    ISA_TEXSIZE,     /* one argument, the level; gives width, height, depth, level count */
    ISA_TEXPREP,     /* cube x, y, z and layer to x, y and layer for a lookup without ISA_CUBE */
    ISA_TEXQUERYLOD, /* cube; gives the clamped and the raw level, as integers in 1/256 */

    /* Geometry. */
    ISA_EMIT,
    ISA_RESTART,

    /* Control: never ISA_EXIT or ISA_JOIN. The first four may be ISA_CONDITIONAL. */
    ISA_DISCARD,
    ISA_BRA, /* to `target` */
    ISA_BREAK,
    ISA_RET,
    ISA_CALL,      /* `target` */
    ISA_BREAKADDR, /* `target` */
    ISA_JOINAT,    /* `target` */
    ISA_QUADON,
    ISA_QUADPOP,

    ISA_OP_COUNT
};

/* What an operand's `value` means. */
enum isa_file {
    ISA_FILE_NONE,      /* absent; as a result, thrown away (long form only) */
    ISA_FILE_REGISTER,  /* n for $rn */
    ISA_FILE_HALF,      /* 2n for $rnl, 2n + 1 for $rnh */
    ISA_FILE_IMMEDIATE, /* the bits */
    ISA_FILE_ADDRESS,   /* n for $an, 1 to 4 */
    ISA_FILE_CONSTANT,  /* c[], in `bank`; for this and the rest, a byte offset */
    ISA_FILE_INPUT,     /* a[] */
    ISA_FILE_PRIMITIVE, /* p[] */
    ISA_FILE_OUTPUT,    /* o[] */
    ISA_FILE_VARYING,   /* v[] */
    ISA_FILE_LOCAL,     /* l[] */
    ISA_FILE_COUNT
};

/* ISA_ABS applies before ISA_NEG. A product has one sign bit, which either factor may flip. */
enum isa_modifier { ISA_NEG = 1, ISA_ABS = 2, ISA_NOT = 4 };

struct isa_operand {
    uint8_t file;      /* enum isa_file */
    uint8_t modifiers; /* enum isa_modifier */
    uint8_t bank;
    uint32_t value;
};

enum isa_option {
    ISA_SATURATE = 1 << 0,
    ISA_SIGNED = 1 << 1,
    ISA_TOWARD_ZERO = 1 << 2,
    ISA_CENTROID = 1 << 3,
    ISA_CUBE = 1 << 4,
    ISA_LIVE = 1 << 5,        /* the result is needed only in covered pixels */
    ISA_DERIVATIVES = 1 << 6, /* take the level from the quad, in any stage */
    /* The rest need the long form. */
    ISA_CONDITIONAL = 1 << 7,  /* runs where `condition` holds of $c[flags_in] */
    ISA_WRITES_FLAGS = 1 << 8, /* to $c[flags_out] */
    ISA_EXIT = 1 << 9,
    ISA_JOIN = 1 << 10,
};

/* Conditions, and (up to ISA_ALWAYS) comparisons, which are sums of less, equal, greater and
 * unordered. `code ^ ISA_ALWAYS` is the opposite of any code. */
enum isa_condition {
    ISA_NEVER,
    ISA_IF_L,
    ISA_IF_E,
    ISA_IF_LE,
    ISA_IF_G,
    ISA_IF_LG,
    ISA_IF_GE,
    ISA_IF_LGE,
    ISA_IF_U,
    ISA_IF_LU,
    ISA_IF_EU,
    ISA_IF_LEU,
    ISA_IF_GU,
    ISA_IF_LGU,
    ISA_IF_GEU,
    ISA_ALWAYS,
    ISA_IF_OVERFLOW,
    ISA_IF_CARRY,
    ISA_IF_ABOVE,
    ISA_IF_SIGN,
    ISA_IF_NOT_SIGN = 28,
    ISA_IF_NOT_ABOVE,
    ISA_IF_NOT_CARRY,
    ISA_IF_NOT_OVERFLOW,
};

enum isa_rounding { ISA_ROUND_NEAREST, ISA_ROUND_DOWN, ISA_ROUND_UP, ISA_ROUND_ZERO };
enum isa_access { ISA_U8, ISA_S8, ISA_U16, ISA_S16, ISA_B64, ISA_B128, ISA_B32 };
enum isa_special { ISA_PHYSICAL_ID, ISA_CLOCK, ISA_VERTEX_STRIDE = 3, ISA_SAMPLE_ID = 8 };

/* After lanes 0 to 3: the neighbour across x, or across y. */
enum isa_quad_lane { ISA_LANE_DX = 4, ISA_LANE_DY };

/* a + b, b - a, a - b, b. */
enum isa_quad_operation { ISA_QUAD_ADD, ISA_QUAD_SUBR, ISA_QUAD_SUB, ISA_QUAD_MOV2 };

/* For lanes 0 to 3. dFdx is (SUB, SUBR, SUB, SUBR) with ISA_LANE_DX and a the same as b; dFdy is
 * (SUB, SUB, SUBR, SUBR) with ISA_LANE_DY. */
#define ISA_QUAD_OPERATIONS(l0, l1, l2, l3)                                                        \
    (ISA_QUAD_##l0 << 6 | ISA_QUAD_##l1 << 4 | ISA_QUAD_##l2 << 2 | ISA_QUAD_##l3)

struct isa_texture {
    uint8_t unit;           /* $t */
    uint8_t sampler;        /* $s */
    uint8_t mask;           /* the components wanted, which arrive packed; 15 in a short form */
    uint8_t argument_count; /* 1 to 4 */
    int8_t offsets[3];      /* -8 to 7 */
};

struct isa_insn {
    uint8_t op;        /* enum isa_op */
    uint8_t address;   /* n to add $an to the operand that is p[], c[], v[] or l[]; else 0 */
    uint16_t options;  /* enum isa_option */
    uint8_t condition; /* enum isa_condition */
    uint8_t flags_in;
    uint8_t flags_out;
    union {
        uint8_t mode;
        uint8_t comparison;    /* enum isa_condition */
        uint8_t rounding;      /* enum isa_rounding */
        uint8_t access;        /* enum isa_access */
        uint8_t special;       /* enum isa_special */
        uint8_t skipped_lanes; /* a bit for each lane of a quad that does not move */
        uint8_t quad_lane;     /* 0 to 3, or enum isa_quad_lane */
    };
    struct isa_operand result;
    struct isa_operand sources[3];
    union {
        struct isa_texture texture;
        uint32_t target;         /* a byte address */
        uint8_t quad_operations; /* ISA_QUAD_OPERATIONS */
    };
};

/* ---- Legality ---- */

/* A short form is one word, the others two. Control instructions count as long. */
enum isa_form { ISA_SHORT, ISA_IMMEDIATE, ISA_LONG, ISA_FORM_COUNT };

/* Whether a form can hold the instruction exactly as it is: files, ranges, modifiers, options and
 * their combinations. Before registers are known, ask with 0 for each and 1 for $a. */
bool isa_fits(const struct isa_insn *insn, enum isa_form form);

/* Whether the stage (enum nv50cc_stage) and the chip have everything that the instruction uses. */
bool isa_exists_in_stage(const struct isa_insn *insn, unsigned stage);
bool isa_exists_on_chip(const struct isa_insn *insn, const struct chip *chip);

/* What one form of an operation allows, each thing taken alone; all 0 if there is no such form.
 * The long form allows whatever the others do, but for 32-bit immediates. Together:
 * - one source at most is c[], and none beside p[]; a[] and p[] are only ever source 0;
 * - long: c[], a[] and p[] lie below 0x200 (a 16-bit c[] below 0x100), an o[] result below 0x1fc;
 * - short: a[] and p[] lie below 0x100, or (not and) c0[] or c1[] below 0x80;
 * - immediate: no a[] or c[];
 * - short and immediate: registers and halves are numbered below 64, and $a4 is out of reach. */
struct isa_abilities {
    uint16_t result_files;    /* bits of enum isa_file */
    uint16_t source_files[3]; /* bits of enum isa_file */
    uint16_t options;         /* enum isa_option */
    uint8_t modifiers[3];     /* enum isa_modifier */
};

static inline const struct isa_abilities *isa_abilities(enum isa_op op, enum isa_form form);
static inline unsigned isa_source_count(enum isa_op op);
static inline bool isa_commutes(enum isa_op op);       /* sources 0 and 1 */
static inline const char *isa_op_name(enum isa_op op); /* "fmad", for dumps */

/* ---- Words ---- */

/* Word 0 is the low half of the result. The instruction must fit the form. */
uint64_t isa_encode(const struct isa_insn *insn, enum isa_form form);

/* Where a two-word instruction keeps what is patched at upload, counting bits from word 0. */
enum {
    ISA_TARGET_LOW_BIT = 11,  /* 16 bits: the target's bits 2-17 */
    ISA_TARGET_HIGH_BIT = 46, /* 6 bits: its bits 18-23 */
    ISA_COMPARISON_BIT = 46,
    ISA_SHORT_CENTROID_BIT = 24,
    ISA_LONG_CENTROID_BIT = 48,
};

/* Gives the number of words read, or 0 if they are cut off, unknown or have a stray bit. */
unsigned isa_decode(const uint32_t *words, size_t word_count, struct isa_insn *insn,
                    enum isa_form *form);

/* Appends the instruction in envydis's syntax, without a newline. */
void isa_print(struct text *text, const struct isa_insn *insn, enum isa_form form);

/* Appends the line of the instruction at `code[word]`: address, words, text and a newline. Gives
 * the number of words taken, at least 1; what cannot be decoded is printed as "???". */
unsigned isa_disassemble_line(struct text *text, const uint32_t *code, size_t word_count,
                              size_t word);

/* Appends a line for each instruction. */
void isa_disassemble(struct text *text, const uint32_t *code, size_t word_count);

#include "nv50/isa/table.h"

#endif
