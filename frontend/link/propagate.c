/* A varying that is the same at every vertex needs no interpolation, and one that repeats another
 * needs no lane: the next stage reads the constant, the uniform or the other varying instead. */
#include "frontend/link/linker.h"
#include "tgsi/build.h"

enum { MOST_ORIGINALS = 64 }; /* as many channels as the hardware passes on */

/* What the producer writes to one channel. For an IMM, `index` holds the value itself. */
struct origin {
    uint32_t index;
    uint8_t file; /* enum tgsi_file; NONE while unwritten */
    uint8_t channel;
    bool is_unknown;
};

/* An input channel that others can be read from. */
struct original {
    struct origin origin;
    const struct port *port;
    struct redirection place;
};

struct propagation {
    struct linker *linker;
    const struct stage *producer;
    struct stage *consumer;
    const struct origin *origins; /* four for each of the producer's ports */
    struct original originals[MOST_ORIGINALS];
    unsigned original_count;
};

static bool
same_origin(struct origin a, struct origin b)
{
    return a.index == b.index && a.file == b.file && a.channel == b.channel;
}

static struct origin
origin_of(const struct tgsi_program *program, const struct tgsi_instruction *move, unsigned channel)
{
    const struct tgsi_operand *source = &move->sources[0];
    unsigned from = tgsi_swizzle_at(source->swizzle, channel);
    bool is_plain = !move->saturate && !source->negate && !source->absolute && !source->indirect &&
                    !source->dimension && !source->dimension_indirect;
    if (is_plain && source->file == TGSI_FILE_IMMEDIATE)
        return (struct origin){program->immediates.items[source->index].bits[from], source->file};

    /* Between two EMITs, only a uniform surely keeps its value. */
    bool holds = source->file == TGSI_FILE_CONSTANT || program->stage == NV50CC_STAGE_VERTEX;
    return (struct origin){source->index, source->file, from, !is_plain || !holds};
}

static const struct origin *
find_origins(struct arena *arena, const struct stage *producer)
{
    const struct tgsi_program *program = producer->program;
    struct origin *origins = ARENA_ARRAY(arena, struct origin, 4 * producer->outputs.ports.count);
    for (uint32_t i = first_output_move(program); i < program->instructions.count; i++) {
        const struct tgsi_instruction *move = &program->instructions.items[i];
        if (move->destination.file != TGSI_FILE_OUTPUT)
            continue;
        for_each_bit (channel, move->write_mask) {
            struct origin *known = &origins[4 * move->destination.index + channel];
            struct origin origin = origin_of(program, move, channel);
            origin.is_unknown |= known->is_unknown || (known->file && !same_origin(*known, origin));
            *known = origin;
        }
    }
    return origins;
}

/* Makes `place` that of an earlier channel with the same value, or else remembers this one. */
static void
share_original(struct propagation *propagation, const struct port *port, struct origin origin,
               struct redirection *place)
{
    for (unsigned i = 0; i < propagation->original_count; i++) {
        const struct original *original = &propagation->originals[i];
        if (same_origin(original->origin, origin) &&
            original->port->interpolation == port->interpolation &&
            original->port->sampling == port->sampling) {
            *place = original->place;
            return;
        }
    }
    if (propagation->original_count < MOST_ORIGINALS)
        propagation->originals[propagation->original_count++] =
            (struct original){origin, port, *place};
}

/* The constants of one port share an immediate, so that reading them together takes no move. */
static void
read_constant(struct propagation *propagation, int32_t *immediate, uint32_t bits,
              struct redirection *place)
{
    struct tgsi_program *program = propagation->consumer->program;
    if (*immediate == NV50CC_NONE)
        *immediate =
            tgsi_new_immediate(propagation->linker->arena, program, (struct tgsi_immediate){0})
                .index;
    program->immediates.items[*immediate].bits[place->channel] = bits;
    place->file = TGSI_FILE_IMMEDIATE;
    place->index = *immediate;
}

static void
redirect_own(struct propagation *propagation, const struct port *port, struct redirection *places)
{
    const struct origin *origins =
        &propagation->origins[4 * (port->partner - propagation->producer->outputs.ports.items)];
    int32_t immediate = NV50CC_NONE;
    for_each_bit (channel, port->mask & port->partner->used) {
        struct origin origin = origins[channel];
        if (origin.is_unknown || !origin.file)
            continue;
        if (origin.file == TGSI_FILE_IMMEDIATE)
            read_constant(propagation, &immediate, origin.index, &places[channel]);
        else if (origin.file == TGSI_FILE_CONSTANT)
            places[channel] = (struct redirection){origin.index, origin.file, origin.channel};
        else
            share_original(propagation, port, origin, &places[channel]);
    }
}

/* A point sprite may replace gl_TexCoord by (s, t, 0, 1), so only a z of 0 and a w of 1 are sure.
 */
static void
redirect_texture_coordinates(struct propagation *propagation, const struct varying *input,
                             struct redirection *table)
{
    for_each_item (output, &propagation->producer->outputs.varyings) {
        if (output->variable->builtin != IR_BUILTIN_TEX_COORD)
            continue;
        for (uint32_t i = 0; i < MIN(input->type->length, output->type->length); i++) {
            int32_t immediate = NV50CC_NONE;
            for (unsigned channel = 2; channel < 4; channel++) {
                struct origin origin = propagation->origins[4 * (output->first_port + i) + channel];
                if (origin.file == TGSI_FILE_IMMEDIATE && !origin.is_unknown &&
                    origin.index == float_to_bits(channel == 3))
                    read_constant(propagation, &immediate, origin.index,
                                  &table[4 * (input->first_port + i) + channel]);
            }
        }
    }
}

/* For a vector machine, a register that is only partly known costs more than it saves. */
static void
keep_register_whole(const struct port *port, uint32_t index, struct redirection *places)
{
    for_each_bit (channel, port->mask) {
        if (places[channel].file != places[0].file || places[channel].index != places[0].index) {
            keep_input(places, index);
            return;
        }
    }
}

void
propagate_outputs(struct linker *linker, const struct stage *producer, struct stage *consumer)
{
    const struct interface *inputs = &consumer->inputs;
    if (!inputs->ports.count)
        return;
    struct propagation propagation;
    propagation.linker = linker;
    propagation.producer = producer;
    propagation.consumer = consumer;
    propagation.origins = find_origins(linker->arena, producer);
    propagation.original_count = 0;

    struct redirection *table =
        ARENA_JUNK_ARRAY(linker->arena, struct redirection, 4 * inputs->ports.count);
    for (uint32_t i = 0; i < inputs->ports.count; i++) {
        keep_input(&table[4 * i], i);
        if (inputs->ports.items[i].partner)
            redirect_own(&propagation, &inputs->ports.items[i], &table[4 * i]);
    }
    for_each_item (input, &inputs->varyings)
        if (input->variable->builtin == IR_BUILTIN_FRAGMENT_TEX_COORD)
            redirect_texture_coordinates(&propagation, input, table);

    bool changes = false;
    for (uint32_t i = 0; i < inputs->ports.count; i++) {
        if (linker->request->listing == NV50CC_LISTING_TGSI)
            keep_register_whole(&inputs->ports.items[i], i, &table[4 * i]);
        struct redirection *places = &table[4 * i];
        for (unsigned channel = 0; channel < 4; channel++)
            changes |= places[channel].file != TGSI_FILE_INPUT || places[channel].index != i ||
                       places[channel].channel != channel;
    }
    if (changes)
        redirect_inputs(linker->arena, consumer->program, table);
}
