/* Reads and writes of every file, with the hazards that depend on what ran before. */
#include "tests/sim/machine.h"

enum { FACE_OFFSET = 0x3fc, PRIMITIVE_ID_OFFSET = 0x18, OUT_OF_RANGE = -1 };

void
sim_refuse_unwritten(struct machine *machine, char file, unsigned number)
{
    if (!machine->under_quadon && !tolerates(machine, SIM_TOLERATE_UNWRITTEN))
        HAZARD(machine, RULE_UNWRITTEN, "$%c%u was never written", file, number);
}

const uint32_t *
sim_read_flags(struct machine *machine, uint32_t lanes)
{
    unsigned number = machine->step->insn.flags_in;
    if (lanes & ~machine->flags_written[number])
        sim_refuse_unwritten(machine, 'c', number);
    return machine->flags[number];
}

const uint32_t *
sim_read_address(struct machine *machine)
{
    unsigned number = machine->step->insn.address;
    if (machine->lanes & ~machine->addresses_written[number])
        sim_refuse_unwritten(machine, 'a', number);
    return machine->addresses[number];
}

static const uint32_t *
broadcast(const struct machine *machine, uint32_t value, uint32_t *row)
{
    for (unsigned quad = 0, width = machine->width; quad < width; quad += 4)
        row[quad] = row[quad + 1] = row[quad + 2] = row[quad + 3] = value;
    return row;
}

/* The operand's offset plus the lane's $a, or OUT_OF_RANGE where that is tolerated. */
static int
indexed_address(struct machine *machine, uint32_t offset, unsigned lane, unsigned bytes,
                unsigned size)
{
    const struct isa_insn *insn = &machine->step->insn;
    uint32_t address = (offset + sim_read_address(machine)[lane]) & 0xffff;
    if (address % bytes == 0 && address + bytes <= size)
        return address;
    if (machine->under_quadon || (insn->address && tolerates(machine, SIM_TOLERATE_WILD_INDICES)))
        return OUT_OF_RANGE;

    bool is_local = insn->op == ISA_LOAD_LOCAL || insn->op == ISA_STORE_LOCAL;
    HAZARD(machine, is_local ? RULE_LOCAL : RULE_OFFSET, "the address 0x%x is %s", address,
           address % bytes ? "misaligned" : "out of range");
}

static uint32_t
constant_at(const struct sim_buffer *buffer, uint32_t address)
{
    return address / 4 < buffer->word_count ? buffer->words[address / 4] >> address % 4 * 8 : 0;
}

/* A 16-bit read leaves junk in the high half, which the multiplier ignores. */
static const uint32_t *
read_constant(struct machine *machine, const struct isa_operand *operand, uint32_t *row)
{
    const struct isa_insn *insn = &machine->step->insn;
    const struct sim_buffer *buffer = &machine->environment->constants[operand->bank];
    if (!insn->address)
        return broadcast(machine, constant_at(buffer, operand->value), row);

    bool is_half = insn->sources[0].file == ISA_FILE_HALF && operand == &insn->sources[1];
    broadcast(machine, 0, row);
    for_each_bit (lane, machine->lanes) {
        int address = indexed_address(machine, operand->value, lane, is_half ? 2 : 4, 0x10000);
        if (address != OUT_OF_RANGE)
            row[lane] = constant_at(buffer, address);
    }
    return row;
}

/* Vertices lie in p[] backwards, so that an index is no substitute for a handle. */
static uint32_t
vertex_handle(unsigned vertex)
{
    return VERTEX_STRIDE - 4 - 4 * vertex;
}

static const uint32_t *
read_geometry_input(struct machine *machine, const struct isa_operand *operand, uint32_t *row)
{
    const struct sim_warp *warp = machine->warp;
    bool is_indexed = machine->step->insn.op == ISA_LOAD_INPUT && machine->step->insn.address;
    if (!is_indexed && operand->value == PRIMITIVE_ID_OFFSET)
        return warp->primitive_id;
    if (!is_indexed && operand->value / 4 >= warp->vertex_count)
        HAZARD(machine, RULE_OFFSET, "the primitive has %u vertices", warp->vertex_count);

    broadcast(machine, vertex_handle(is_indexed ? 0 : operand->value / 4), row);
    for_each_bit (lane, is_indexed ? machine->lanes : 0) {
        int address = indexed_address(machine, operand->value, lane, 4, 4 * warp->vertex_count);
        if (address != OUT_OF_RANGE)
            row[lane] = vertex_handle(address / 4);
    }
    return row;
}

static const uint32_t *
read_primitive(struct machine *machine, const struct isa_operand *operand, uint32_t *row)
{
    const struct sim_warp *warp = machine->warp;
    broadcast(machine, 0, row);
    for_each_bit (lane, machine->lanes) {
        int address = indexed_address(machine, operand->value / 4 * VERTEX_STRIDE, lane, 4,
                                      warp->input_count * VERTEX_STRIDE);
        if (address == OUT_OF_RANGE)
            continue;
        unsigned vertex = (vertex_handle(0) - address % VERTEX_STRIDE) / 4;
        if (vertex < warp->vertex_count)
            row[lane] = warp->vertices[vertex][address / VERTEX_STRIDE][lane];
        else if (!machine->under_quadon && !tolerates(machine, SIM_TOLERATE_WILD_INDICES))
            HAZARD(machine, RULE_OFFSET, "$a is not the address of a vertex");
    }
    return row;
}

/* a[] of a vertex shader, or v[]. */
static const uint32_t *
read_input(struct machine *machine, const struct isa_operand *operand, uint32_t *row)
{
    const struct isa_insn *insn = &machine->step->insn;
    const struct sim_warp *warp = machine->warp;
    bool at_centroid = (insn->options & ISA_CENTROID) && warp->has_centroid_inputs;
    const sim_row *inputs = at_centroid ? warp->centroid_inputs : warp->inputs;

    if (!insn->address || (operand->file == ISA_FILE_INPUT && insn->op != ISA_LOAD_INPUT)) {
        if (operand->value == FACE_OFFSET)
            return warp->face;
        if (operand->value / 4 >= warp->input_count)
            HAZARD(machine, RULE_OFFSET, "there are only %u words of input", warp->input_count);
        return inputs[operand->value / 4];
    }

    broadcast(machine, 0, row);
    for_each_bit (lane, machine->lanes) {
        int address = indexed_address(machine, operand->value, lane, 4, 4 * warp->input_count);
        if (address != OUT_OF_RANGE)
            row[lane] = inputs[address / 4][lane];
    }
    return row;
}

const uint32_t *
sim_read_operand(struct machine *machine, const struct isa_operand *operand, uint32_t *spare)
{
    switch (operand->file) {
    case ISA_FILE_REGISTER:
        return read_register(machine, operand->value, machine->lanes);
    case ISA_FILE_HALF: {
        const uint32_t *whole = read_register(machine, operand->value / 2, machine->lanes);
        for (unsigned lane = 0; lane < machine->width; lane++)
            spare[lane] = whole[lane] >> operand->value % 2 * 16 & 0xffff;
        return spare;
    }
    case ISA_FILE_CONSTANT:
        return read_constant(machine, operand, spare);
    case ISA_FILE_PRIMITIVE:
        return read_primitive(machine, operand, spare);
    case ISA_FILE_INPUT:
    case ISA_FILE_VARYING:
        if (machine->program->code.stage == NV50CC_STAGE_GEOMETRY)
            return read_geometry_input(machine, operand, spare);
        return read_input(machine, operand, spare);
    default:
        return broadcast(machine, operand->value, spare);
    }
}

static void
write_row(const struct machine *machine, uint32_t *row, uint32_t *written, const uint32_t *values)
{
    uint32_t lanes = machine->lanes;
    *written |= lanes;
    for (unsigned quad = 0; lanes; quad += 4, lanes >>= 4) {
        if ((lanes & 15) == 15)
            memmove(row + quad, values + quad, 4 * sizeof *row);
        else
            for_each_bit (lane, lanes & 15)
                row[quad + lane] = values[quad + lane];
    }
}

void
sim_write_register(struct machine *machine, unsigned number, const uint32_t *values)
{
    struct sim_warp *warp = machine->warp;
    write_row(machine, warp->registers[number], &warp->registers_written[number], values);
    machine->live_only[number] ^=
        (machine->live_only[number] ^ machine->sources_live_only) & machine->lanes;
}

static void
write_half(struct machine *machine, unsigned half, const uint32_t *values)
{
    const uint32_t *whole = machine->warp->registers[half / 2];
    unsigned shift = half % 2 * 16;
    sim_row merged = {0};
    for_each_bit (lane, machine->lanes)
        merged[lane] = (whole[lane] & ~(0xffffU << shift)) | values[lane] << shift;
    sim_write_register(machine, half / 2, merged);
}

static void
write_indexed_output(struct machine *machine, uint32_t offset, const uint32_t *values)
{
    for_each_bit (lane, machine->lanes) {
        int address = indexed_address(machine, offset, lane, 4, 4 * SIM_WORDS);
        if (address == OUT_OF_RANGE)
            continue;
        machine->warp->outputs[address / 4][lane] = values[lane];
        machine->warp->outputs_written[address / 4] |= 1U << lane;
    }
}

void
sim_write_result(struct machine *machine, const uint32_t *values)
{
    struct sim_warp *warp = machine->warp;
    uint32_t place = machine->step->insn.result.value;
    switch (machine->step->insn.result.file) {
    case ISA_FILE_REGISTER:
        sim_write_register(machine, place, values);
        break;
    case ISA_FILE_HALF:
        write_half(machine, place, values);
        break;
    case ISA_FILE_ADDRESS:
        write_row(machine, machine->addresses[place], &machine->addresses_written[place], values);
        break;
    case ISA_FILE_OUTPUT:
        if (machine->step->insn.op == ISA_STORE_OUTPUT)
            write_indexed_output(machine, place, values);
        else
            write_row(machine, warp->outputs[place / 4], &warp->outputs_written[place / 4], values);
        break;
    default:
        break;
    }
}

void
sim_write_flags(struct machine *machine, const uint32_t *values)
{
    unsigned number = machine->step->insn.flags_out;
    write_row(machine, machine->flags[number], &machine->flags_written[number], values);
}

/* A word of l[] turns to junk when a lane first touches it, which spares clearing all of it. */
static uint32_t *
local_word(struct sim_program *program, unsigned word, unsigned lane)
{
    if (!(program->local_written[word] >> lane & 1))
        program->local[word][lane] = junk(word, lane);
    program->local_written[word] |= 1U << lane;
    return &program->local[word][lane];
}

static uint32_t
extend(uint32_t value, enum isa_access access)
{
    switch (access) {
    case ISA_U8:
        return value & 0xff;
    case ISA_S8:
        return ((value & 0xff) ^ 0x80) - 0x80;
    case ISA_U16:
        return value & 0xffff;
    case ISA_S16:
        return ((value & 0xffff) ^ 0x8000) - 0x8000;
    default:
        return value;
    }
}

static int
local_address(struct machine *machine, const struct isa_operand *operand, unsigned lane)
{
    return indexed_address(machine, operand->value, lane, access_bytes(machine->step->insn.access),
                           machine->program->code.local_bytes);
}

void
sim_load_local(struct machine *machine)
{
    const struct isa_insn *insn = &machine->step->insn;
    for (unsigned index = 0; index < access_registers(insn->access); index++) {
        sim_row values = {0};
        for_each_bit (lane, machine->lanes) {
            int address = local_address(machine, &insn->sources[0], lane);
            if (address == OUT_OF_RANGE)
                continue;
            uint32_t word = *local_word(machine->program, address / 4 + index, lane);
            values[lane] = extend(word >> address % 4 * 8, insn->access);
        }
        sim_write_register(machine, insn->result.value + index, values);
    }
}

void
sim_store_local(struct machine *machine)
{
    const struct isa_insn *insn = &machine->step->insn;
    uint32_t mask = UINT32_MAX >> (32 - 8 * MIN(access_bytes(insn->access), 4));
    for (unsigned index = 0; index < access_registers(insn->access); index++) {
        const uint32_t *values =
            read_register(machine, insn->sources[0].value + index, machine->lanes);
        for_each_bit (lane, machine->lanes) {
            int address = local_address(machine, &insn->result, lane);
            if (address == OUT_OF_RANGE)
                continue;
            uint32_t *word = local_word(machine->program, address / 4 + index, lane);
            unsigned shift = address % 4 * 8;
            *word = (*word & ~(mask << shift)) | (values[lane] & mask) << shift;
        }
    }
}
