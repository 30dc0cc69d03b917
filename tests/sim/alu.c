/* The instructions that compute a row from up to three rows. Each computes all the lanes, whether
 * they run or not, so that the loops have no branches; only the write is masked. */
#include "tests/sim/floats.h"
#include "tests/sim/machine.h"

struct rows {
    const uint32_t *a, *b, *c;
    sim_row results;
    sim_row carries; /* FLAG_CARRY and FLAG_OVERFLOW, from a sum or a shift */
    sim_row spares[3];
};

/* Sets each lane's result to an expression of that lane's a, b and c. */
#define COMPUTE(expression)                                                                        \
    for (unsigned lane = 0, width = machine->width; lane < width; lane++) {                        \
        __attribute__((unused)) uint32_t a = rows->a[lane], b = rows->b[lane], c = rows->c[lane];  \
        rows->results[lane] = (expression);                                                        \
    }

static const sim_row zeros;

static bool
reads_floats(enum isa_op op)
{
    return (op >= ISA_FADD && op <= ISA_F2I) || op == ISA_F2H || op == ISA_INTERP_SCALED;
}

/* Applies the modifiers that work on bits. An integer's sign is left to its instruction. */
static inline const uint32_t *
read_source(struct machine *machine, struct rows *rows, unsigned index)
{
    const struct isa_insn *insn = &machine->step->insn;
    const struct isa_operand *source = &insn->sources[index];
    if (source->file == ISA_FILE_NONE || (insn->op == ISA_MOV2 && index == 0))
        return zeros;

    uint32_t *spare = rows->spares[index];
    const uint32_t *row = source->file == ISA_FILE_REGISTER
                              ? read_register(machine, source->value, machine->lanes)
                              : sim_read_operand(machine, source, spare);
    if (!source->modifiers || !(reads_floats(insn->op) || source->modifiers == ISA_NOT))
        return row;

    uint32_t kept = source->modifiers & ISA_ABS ? ~FLOAT_SIGN : UINT32_MAX;
    uint32_t flipped = (source->modifiers & ISA_NEG ? FLOAT_SIGN : 0) |
                       (source->modifiers & ISA_NOT ? UINT32_MAX : 0);
    for (unsigned lane = 0; lane < machine->width; lane++)
        spare[lane] = (row[lane] & kept) ^ flipped;
    return spare;
}

static uint32_t
read_special(struct machine *machine, unsigned lane)
{
    switch (machine->step->insn.special) {
    case ISA_VERTEX_STRIDE:
        return VERTEX_STRIDE;
    case ISA_SAMPLE_ID:
        return machine->warp->sample_id[lane];
    case ISA_CLOCK:
        return machine->warp->steps;
    default:
        return 0;
    }
}

static void
compute_move(struct machine *machine, struct rows *rows)
{
    switch (machine->step->insn.op) {
    case ISA_READ_FLAGS:
        rows->a = sim_read_flags(machine, machine->lanes);
        COMPUTE(a)
        break;
    case ISA_READ_ADDRESS:
    case ISA_ADD_ADDRESS:
        rows->b = sim_read_address(machine);
        COMPUTE((a + b) & 0xffff)
        break;
    case ISA_SHL_ADDRESS:
        COMPUTE(a << b & 0xffff)
        break;
    case ISA_READ_SPECIAL:
        COMPUTE(read_special(machine, lane))
        break;
    case ISA_INTERP_SCALED:
        COMPUTE(float_multiply(a, b, false))
        break;
    case ISA_MOV:
        machine->lanes &= ~(0x11111111U * machine->step->insn.skipped_lanes);
        COMPUTE(a)
        break;
    default:
        COMPUTE(a)
    }
}

static void
compute_product(struct machine *machine, struct rows *rows)
{
    const struct isa_insn *insn = &machine->step->insn;
    bool toward_zero = insn->options & ISA_TOWARD_ZERO;
    if (insn->op == ISA_FMAD)
        COMPUTE(float_multiply_add(a, b, c))
    else
        COMPUTE(float_multiply(a, b, toward_zero))

    if (machine->environment->multiply_zero_wins)
        COMPUTE(float_is_zero(a) || float_is_zero(b) ? float_add(c, 0) : rows->results[lane])
}

static int
reciprocal_error(unsigned quirks)
{
    return !!(quirks & SIM_RCP_ONE_ULP_HIGH) - !!(quirks & SIM_RCP_ONE_ULP_LOW);
}

static void
compute_float(struct machine *machine, struct rows *rows)
{
    const struct isa_insn *insn = &machine->step->insn;
    switch (insn->op) {
    case ISA_FADD:
        if (insn->options & ISA_TOWARD_ZERO)
            COMPUTE(float_add_toward_zero(a, b))
        else
            COMPUTE(float_add(a, b))
        break;
    case ISA_FMUL:
    case ISA_FMAD:
        compute_product(machine, rows);
        break;
    case ISA_FMIN:
    case ISA_FMAX:
        COMPUTE(float_extreme(a, b, insn->op == ISA_FMIN))
        break;
    case ISA_FSET:
        COMPUTE(insn->comparison & float_order(a, b) ? UINT32_MAX : 0)
        break;
    case ISA_SLCT:
        COMPUTE(float_order(c, 0) & ISA_IF_GE ? a : b)
        break;
    case ISA_RCP:
        COMPUTE(float_reciprocal(a, reciprocal_error(machine->environment->quirks)))
        break;
    case ISA_QUADOP:
        sim_run_quadop(machine, rows->results);
        break;
    default:
        COMPUTE(float_special(insn->op, a))
    }
}

/* The low `bits` of a word, as a number. */
static int64_t
integer_value(uint32_t word, unsigned bits, bool is_signed)
{
    int64_t top = INT64_C(1) << (bits - 1), value = word & (2 * top - 1);
    return is_signed ? (value ^ top) - top : value;
}

static int64_t
modified_integer(const struct isa_insn *insn, uint32_t word, unsigned bits, bool is_signed)
{
    int64_t value = integer_value(word, bits, is_signed);
    if ((insn->sources[0].modifiers & ISA_ABS) && value < 0)
        value = -value;
    return insn->sources[0].modifiers & ISA_NEG ? -value : value;
}

static uint32_t
integer_to_float(const struct isa_insn *insn, uint32_t word)
{
    int64_t value = modified_integer(insn, word, 32, insn->options & ISA_SIGNED);
    bool is_negated_zero = value == 0 && (insn->sources[0].modifiers & ISA_NEG);
    return is_negated_zero ? FLOAT_SIGN : float_from_integer(value, insn->rounding);
}

static uint32_t
integer_to_integer(const struct isa_insn *insn, uint32_t word)
{
    bool is_signed = insn->op == ISA_IMOV || (insn->options & ISA_SIGNED);
    int64_t value = modified_integer(insn, word, insn->op == ISA_WIDEN ? 16 : 32, is_signed);
    return is_signed ? MIN(value, INT32_MAX) : MAX(value, 0);
}

static uint32_t
half_to_float(const struct isa_insn *insn, uint32_t half)
{
    unsigned modifiers = insn->sources[0].modifiers;
    half &= modifiers & ISA_ABS ? 0x7fff : 0xffff;
    return float_from_half(half ^ (modifiers & ISA_NEG ? 0x8000 : 0));
}

static void
compute_conversion(struct machine *machine, struct rows *rows)
{
    const struct isa_insn *insn = &machine->step->insn;
    bool saturates = insn->options & ISA_SATURATE;
    switch (insn->op) {
    case ISA_FMOV:
        COMPUTE(float_add(a, FLOAT_SIGN))
        break;
    case ISA_FROUND:
        COMPUTE(float_round(a, insn->rounding))
        break;
    case ISA_F2I:
        COMPUTE(float_to_integer(a, insn->rounding, insn->options & ISA_SIGNED))
        break;
    case ISA_I2F:
        COMPUTE(integer_to_float(insn, a))
        break;
    case ISA_F2H:
        COMPUTE(float_to_half(saturates ? float_saturate(a) : a, insn->rounding))
        break;
    case ISA_H2F:
        COMPUTE(half_to_float(insn, a))
        break;
    default:
        COMPUTE(integer_to_integer(insn, a))
    }
}

/* Adds `addends` to the results so far. To subtract, the adder inverts a term and carries in 1. */
static void
add_to_results(struct machine *machine, struct rows *rows, const uint32_t *addends)
{
    const struct isa_insn *insn = &machine->step->insn;
    const struct isa_operand *sources = insn->sources;
    bool of_product = sources[2].file != ISA_FILE_NONE;
    bool negates_first = sources[0].modifiers ^ (of_product ? sources[1].modifiers : 0);
    bool negates_second = sources[of_product ? 2 : 1].modifiers;
    bool takes_carry = insn->op == ISA_IADD_CARRY || insn->op == ISA_MAD16_CARRY;
    const uint32_t *flags = takes_carry ? sim_read_flags(machine, machine->lanes) : zeros;

    for (unsigned lane = 0; lane < machine->width; lane++) {
        uint32_t first = negates_first ? ~rows->results[lane] : rows->results[lane];
        uint32_t second = negates_second ? ~addends[lane] : addends[lane];
        bool carry = negates_first || negates_second || (flags[lane] & FLAG_CARRY);
        uint64_t sum = (uint64_t)first + second + carry;
        bool overflows = ((first ^ sum) & (second ^ sum)) >> 31 & 1;
        rows->results[lane] = sum;
        rows->carries[lane] = (sum >> 32 ? FLAG_CARRY : 0) | (overflows ? FLAG_OVERFLOW : 0);
    }
}

static void
compute_integer_product(struct machine *machine, struct rows *rows)
{
    const struct isa_insn *insn = &machine->step->insn;
    bool is_signed = insn->options & ISA_SIGNED;
    unsigned bits = insn->op <= ISA_MAD16_CARRY ? 16 : 24;
    unsigned shift = insn->op == ISA_MUL24_HIGH || insn->op == ISA_MAD24_HIGH ? 16 : 0;
    COMPUTE((uint64_t)(integer_value(a, bits, is_signed) * integer_value(b, bits, is_signed)) >>
            shift)
    if (insn->sources[2].file != ISA_FILE_NONE)
        add_to_results(machine, rows, rows->c);
}

static unsigned
integer_order(uint32_t a, uint32_t b, bool is_signed)
{
    if (a == b)
        return ISA_IF_E;
    return (is_signed ? (int32_t)a < (int32_t)b : a < b) ? ISA_IF_L : ISA_IF_G;
}

/* Counts do not wrap. The carry is the last bit out; a shift by 1 overflows if the sign changes. */
static uint32_t
shift(const struct isa_insn *insn, uint32_t value, uint32_t count, uint32_t *carries)
{
    bool is_left = insn->op == ISA_SHL;
    uint32_t result =
        is_left ? (uint64_t)value << MIN(count, 32)
                : (uint64_t)integer_value(value, 32, insn->options & ISA_SIGNED) >> MIN(count, 32);
    bool carry = count > 0 && count < 32 && (value >> (is_left ? 32 - count : count - 1) & 1);
    bool overflows = count == 1 && (result ^ value) >> 31;
    *carries = (carry ? FLAG_CARRY : 0) | (overflows ? FLAG_OVERFLOW : 0);
    return result;
}

static void
compute_integer(struct machine *machine, struct rows *rows)
{
    const struct isa_insn *insn = &machine->step->insn;
    bool is_signed = insn->options & ISA_SIGNED;
    memset(rows->carries, 0, sizeof rows->carries);
    switch (insn->op) {
    case ISA_IADD:
    case ISA_IADD_CARRY:
        COMPUTE(a)
        add_to_results(machine, rows, rows->b);
        break;
    case ISA_SAD:
        COMPUTE(integer_order(a, b, is_signed) == ISA_IF_L ? b - a : a - b)
        add_to_results(machine, rows, rows->c);
        break;
    case ISA_IMIN:
        COMPUTE(integer_order(a, b, is_signed) == ISA_IF_L ? a : b)
        break;
    case ISA_IMAX:
        COMPUTE(integer_order(a, b, is_signed) == ISA_IF_G ? a : b)
        break;
    case ISA_ISET:
        COMPUTE(insn->comparison & integer_order(a, b, is_signed) ? UINT32_MAX : 0)
        break;
    case ISA_SHL:
    case ISA_SHR:
        COMPUTE(shift(insn, a, b, &rows->carries[lane]))
        break;
    case ISA_AND:
        COMPUTE(a & b)
        break;
    case ISA_OR:
        COMPUTE(a | b)
        break;
    case ISA_XOR:
        COMPUTE(a ^ b)
        break;
    case ISA_MOV2:
        COMPUTE(b)
        break;
    default:
        compute_integer_product(machine, rows);
    }
}

static uint32_t
integer_flags(uint32_t value)
{
    return value == 0 ? FLAG_ZERO : value >> 31 ? FLAG_SIGN : 0;
}

static uint32_t
float_flags(uint32_t value)
{
    if (float_is_nan(value))
        return FLAG_ZERO | FLAG_SIGN;
    return float_is_zero(value) ? FLAG_ZERO : integer_flags(value);
}

static uint32_t
flags_of(enum isa_op op, const struct rows *rows, unsigned lane)
{
    uint32_t value = rows->results[lane];
    switch (op) {
    case ISA_WRITE_FLAGS:
        return value & 15;
    case ISA_SLCT: /* -0 is zero, but nothing else is read as a float */
        return integer_flags(value == FLOAT_SIGN ? 0 : value);
    case ISA_F2H:
        return float_flags(float_from_half(value));
    case ISA_FSET:
    case ISA_F2I:
    case ISA_IMOV:
    case ISA_WIDEN:
        return integer_flags(value);
    default:
        return op < ISA_IADD ? float_flags(value) : integer_flags(value) | rows->carries[lane];
    }
}

void
sim_run_arithmetic(struct machine *machine)
{
    const struct isa_insn *insn = &machine->step->insn;
    struct rows storage, *rows = &storage;
    rows->a = insn->op == ISA_QUADOP ? zeros : read_source(machine, rows, 0);
    rows->b = read_source(machine, rows, 1);
    rows->c = read_source(machine, rows, 2);

    if (insn->op < ISA_FADD || insn->op > ISA_MOV2)
        compute_move(machine, rows);
    else if (insn->op < ISA_FMOV)
        compute_float(machine, rows);
    else if (insn->op < ISA_IADD)
        compute_conversion(machine, rows);
    else
        compute_integer(machine, rows);

    if ((insn->options & ISA_SATURATE) && insn->op != ISA_F2H)
        COMPUTE(float_saturate(rows->results[lane]))
    sim_write_result(machine, rows->results);

    if (insn->options & ISA_WRITES_FLAGS) {
        COMPUTE(flags_of(insn->op, rows, lane))
        sim_write_flags(machine, rows->results);
    }
}
