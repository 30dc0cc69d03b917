/* Moves a TGSI program's inputs and outputs from their provisional registers to their lanes. */
#include "frontend/link/linker.h"
#include "tgsi/build.h"

/* ---- Declarations: sorted by semantic and index, as Mesa's driver expects ---- */

static unsigned
sort_key(unsigned semantic, unsigned index)
{
    return semantic << 8 | index;
}

/* Where the lane's declaration is, or belongs. */
static uint32_t
find_declaration(const struct tgsi_declarations *declarations, struct lane lane)
{
    const struct tgsi_declaration *items = declarations->items;
    unsigned key = sort_key(lane.semantic, lane.index);
    uint32_t at = declarations->count;
    while (at && sort_key(items[at - 1].semantic, items[at - 1].semantic_index) >= key)
        at--;
    return at;
}

static bool
is_declared_at(const struct tgsi_declarations *declarations, uint32_t at, struct lane lane)
{
    return at < declarations->count && declarations->items[at].semantic == lane.semantic &&
           declarations->items[at].semantic_index == lane.index;
}

/* Moves the registers that come after it. */
static void
declare(struct arena *arena, struct tgsi_declarations *declarations, struct lane lane)
{
    uint32_t at = find_declaration(declarations, lane);
    if (is_declared_at(declarations, at, lane))
        return;
    VECTOR_RESERVE(arena, declarations, 1);
    struct tgsi_declaration *items = declarations->items;
    for (uint32_t i = declarations->count++; i > at; i--)
        items[i] = items[i - 1];
    items[at] = (struct tgsi_declaration){.semantic = lane.semantic, .semantic_index = lane.index};
}

/* A port's lanes are of one semantic, and unless it was packed, of one index too. */
static void
declare_port(struct arena *arena, struct tgsi_declarations *declarations, const struct port *port)
{
    int index = NV50CC_NONE;
    for_each_bit (channel, port->live) {
        if (port->lanes[channel].index != index)
            declare(arena, declarations, port->lanes[channel]);
        index = port->lanes[channel].index;
    }
}

/* Fills in the declarations of the port's live channels, and their entries in `places`. */
static void
place_port(struct tgsi_declarations *declarations, const struct port *port, enum tgsi_file file,
           bool is_interpolated, struct redirection places[4])
{
    uint32_t at = 0;
    for_each_bit (channel, port->live) {
        struct lane lane = port->lanes[channel];
        if (!is_declared_at(declarations, at, lane))
            at = find_declaration(declarations, lane);
        places[channel] = (struct redirection){at, file, lane.channel};

        struct tgsi_declaration *declaration = &declarations->items[at];
        declaration->declared_mask |= 1u << lane.channel;
        declaration->usage_mask = declaration->declared_mask;
        declaration->invariant |= port->invariant && file == TGSI_FILE_OUTPUT;
        if (is_interpolated) {
            declaration->interpolation = port->interpolation;
            declaration->location = port->sampling;
        }
    }
}

/* Declares the live channels, and gives the table of their registers. */
static struct redirection *
declare_ports(struct arena *arena, struct tgsi_declarations *declarations,
              const struct interface *interface, enum tgsi_file file, bool is_interpolated)
{
    for_each_item (port, &interface->ports)
        declare_port(arena, declarations, port);
    struct redirection *table =
        ARENA_JUNK_ARRAY(arena, struct redirection, 4 * interface->ports.count);
    for (uint32_t i = 0; i < interface->ports.count; i++)
        place_port(declarations, &interface->ports.items[i], file, is_interpolated, &table[4 * i]);
    return table;
}

int32_t
output_register(const struct tgsi_program *program, struct lane lane)
{
    uint32_t at = find_declaration(&program->outputs, lane);
    return is_declared_at(&program->outputs, at, lane) ? (int32_t)at : NV50CC_NONE;
}

/* ---- Inputs ---- */

static bool
same_register(struct redirection a, struct redirection b)
{
    return a.file == b.file && a.index == b.index;
}

/* Of the channels in `mask`, those that share a register with the first. */
static unsigned
first_group(const struct redirection places[4], unsigned mask)
{
    struct redirection first = places[__builtin_ctz(mask)];
    unsigned group = mask & -mask;
    for_each_bit (channel, mask & ~group)
        group |= same_register(places[channel], first) << channel;
    return group;
}

/* `channels` are those that the source reads, and share a register. */
static void
redirect_source(struct tgsi_operand *source, const struct redirection places[4], unsigned channels)
{
    struct redirection first = places[__builtin_ctz(channels)];
    unsigned swizzle = 0;
    for (unsigned position = 0; position < 4; position++) {
        unsigned channel = tgsi_swizzle_at(source->swizzle, position);
        swizzle |= (channels >> channel & 1 ? places[channel] : first).channel << 2 * position;
    }
    source->swizzle = swizzle;
    source->file = first.file;
    source->index = first.index;
    if (first.file != TGSI_FILE_INPUT)
        source->dimension = source->dimension_indirect = 0;
}

/* Appends moves that collect the channels in a temporary, and makes the source read that. */
static void
gather_source(struct arena *arena, struct tgsi_program *program, uint32_t line,
              struct tgsi_operand *source, const struct redirection places[4], unsigned channels)
{
    struct tgsi_operand temporary = tgsi_new_temporary(program);
    while (channels) {
        struct tgsi_instruction *move = tgsi_append(arena, program, TGSI_MOV);
        move->line = line;
        move->destination = temporary;
        move->write_mask = first_group(places, channels);
        move->sources[0] = *source;
        move->sources[0].swizzle = TGSI_IDENTITY;
        move->sources[0].negate = move->sources[0].absolute = false;
        redirect_source(&move->sources[0], places, move->write_mask);
        channels &= ~move->write_mask;
    }
    source->file = temporary.file;
    source->index = temporary.index;
    source->dimension = source->dimension_indirect = 0;
}

/* Works in place until the first move is needed, and from then on appends to a copy. */
void
redirect_inputs(struct arena *arena, struct tgsi_program *program, const struct redirection *table)
{
    struct tgsi_instruction *original = program->instructions.items;
    uint32_t count = program->instructions.count;
    bool is_copying = false;
    for (uint32_t i = 0; i < count; i++) {
        struct tgsi_instruction *instruction = &original[i];
        for (unsigned s = 0; s < instruction->source_count; s++) {
            struct tgsi_operand *source = &instruction->sources[s];
            if (source->file != TGSI_FILE_INPUT)
                continue;
            const struct redirection *places = &table[4 * source->index];
            unsigned channels =
                tgsi_swizzle_mask(source->swizzle, tgsi_positions_read(instruction, s));
            if (!channels) {
                *source = tgsi_new_float(arena, program, 0);
            } else if (first_group(places, channels) == channels) {
                redirect_source(source, places, channels);
            } else {
                if (!is_copying)
                    program->instructions.count = program->instructions.capacity = i;
                is_copying = true;
                gather_source(arena, program, instruction->line, source, places, channels);
            }
        }
        if (is_copying)
            VECTOR_PUSH(arena, &program->instructions, *instruction);
    }
}

void
rename_inputs(struct linker *linker, struct stage *stage)
{
    struct tgsi_program *program = stage->program;
    program->inputs.count = 0;
    /* An attribute's register is its number, so those that are never read leave gaps. */
    for (uint32_t i = 0; i < stage->attribute_count; i++)
        declare(linker->arena, &program->inputs, (struct lane){NV50CC_SEMANTIC_GENERIC, i});

    const struct redirection *table =
        declare_ports(linker->arena, &program->inputs, &stage->inputs, TGSI_FILE_INPUT,
                      program->stage == NV50CC_STAGE_FRAGMENT);
    redirect_inputs(linker->arena, program, table);
}

/* ---- Outputs ---- */

uint32_t
first_output_move(const struct tgsi_program *program)
{
    if (program->stage == NV50CC_STAGE_GEOMETRY)
        return 0;
    uint32_t first = program->instructions.count - 1;
    while (first && program->instructions.items[first - 1].destination.file == TGSI_FILE_OUTPUT)
        first--;
    return first;
}

/* Appends one move for each register that the live channels of `move` go to. */
static void
append_output_moves(struct arena *arena, struct tgsi_program *program,
                    const struct tgsi_instruction *move, const struct redirection places[4],
                    unsigned channels)
{
    while (channels) {
        unsigned group = first_group(places, channels);
        channels &= ~group;

        struct tgsi_instruction *renamed = VECTOR_APPEND(arena, &program->instructions);
        *renamed = *move;
        renamed->destination.index = places[__builtin_ctz(group)].index;
        renamed->write_mask = 0;
        uint8_t *swizzle = &renamed->sources[0].swizzle;
        for_each_bit (channel, group) {
            unsigned to = places[channel].channel;
            renamed->write_mask |= 1u << to;
            *swizzle = (*swizzle & ~(3u << 2 * to)) |
                       tgsi_swizzle_at(move->sources[0].swizzle, channel) << 2 * to;
        }
    }
}

void
rename_outputs(struct linker *linker, struct stage *stage)
{
    struct arena *arena = linker->arena;
    struct tgsi_program *program = stage->program;
    program->outputs.count = 0;
    if (program->stage != NV50CC_STAGE_FRAGMENT) /* the driver takes OUT[0] to be the position */
        declare(arena, &program->outputs, (struct lane){NV50CC_SEMANTIC_POSITION});
    const struct redirection *table =
        declare_ports(arena, &program->outputs, &stage->outputs, TGSI_FILE_OUTPUT, false);

    uint32_t first = first_output_move(program);
    uint32_t count = program->instructions.count - first;
    const struct tgsi_instruction *tail =
        arena_copy(arena, &program->instructions.items[first], count * sizeof *tail);
    program->instructions.count = first;
    for (const struct tgsi_instruction *instruction = tail; instruction < tail + count;
         instruction++) {
        if (instruction->destination.file != TGSI_FILE_OUTPUT) {
            VECTOR_PUSH(arena, &program->instructions, *instruction);
            continue;
        }
        uint32_t port = instruction->destination.index;
        append_output_moves(arena, program, instruction, &table[4 * port],
                            instruction->write_mask & stage->outputs.ports.items[port].live);
    }
}
