/* Merges an instruction with the one that computes its source: into a MAD, a saturated result, a
 * comparison that gives a float, and so on. The earlier one is left for dead-code removal. */
#include "tgsi/passes/history.h"
#include "tgsi/passes/usage.h"

#include <math.h>

struct match {
    const struct tgsi_usage *usage;
    struct tgsi_history *history;
    struct tgsi_instruction *user;
    unsigned index; /* of the source that `producer` computes */
    /* As if it stood in the user's place and wrote the positions that the user reads. */
    struct tgsi_instruction producer;
    bool is_only_use;
    unsigned stale_sources; /* a bit for each of the producer's that has been written since */
};

static bool
find_producer(struct match *match)
{
    const struct tgsi_operand *source = &match->user->sources[match->index];
    unsigned channels = tgsi_channels_at(match->user, match->index);
    const struct tgsi_instruction *writer =
        tgsi_writer(match->history, source, __builtin_ctz(channels));
    if (!writer || writer->saturate || writer->precise || tgsi_has_fixed_channels(writer))
        return false;

    match->is_only_use = writer->write_mask == channels;
    for_each_bit (channel, channels) {
        if (tgsi_writer(match->history, source, channel) != writer)
            return false;
        match->is_only_use &= match->usage->temporaries[source->index][channel].read_count == 1;
    }

    struct tgsi_instruction *producer = &match->producer;
    *producer = *writer;
    match->stale_sources = 0;
    producer->write_mask = tgsi_positions_read(match->user, match->index);
    for (unsigned i = 0; i < producer->source_count; i++) {
        if (tgsi_is_lanewise(producer))
            producer->sources[i] = tgsi_swizzled(producer->sources[i], source->swizzle);
        if (!tgsi_is_unchanged(match->history, writer, &producer->sources[i],
                               tgsi_channels_at(producer, i)))
            match->stale_sources |= 1 << i;
    }
    return true;
}

static void
replace_user(const struct match *match, enum tgsi_opcode opcode, const struct tgsi_operand *sources)
{
    match->user->opcode = opcode;
    match->user->source_count = tgsi_opcodes[opcode].source_count;
    memmove(match->user->sources, sources, match->user->source_count * sizeof *sources);
}

static bool
has_modifiers(const struct tgsi_operand *source)
{
    return source->negate || source->absolute;
}

/* Whether a source is this float in every channel that the user writes. */
static bool
is_number(const struct match *match, const struct tgsi_operand *source, float value)
{
    if (source->file != TGSI_FILE_IMMEDIATE)
        return false;
    for_each_bit (position, match->user->write_mask)
        if (tgsi_immediate_at(match->history->program, source, position) != float_to_bits(value))
            return false;
    return true;
}

/* Of a user with two sources, or of a MAD's factors. */
static struct tgsi_operand *
other_source(const struct match *match)
{
    return &match->user->sources[!match->index];
}

static void
fuse_multiply_add(const struct match *match)
{
    const struct tgsi_operand *product = &match->user->sources[match->index];
    struct tgsi_operand a = match->producer.sources[0];
    struct tgsi_operand b = match->producer.sources[1];
    if (product->absolute) {
        a = tgsi_absolute(a);
        b = tgsi_absolute(b);
    }
    replace_user(match, TGSI_MAD,
                 TGSI_SOURCES(product->negate ? tgsi_negated(a) : a, b, *other_source(match)));
}

/* (x * a) * b is x * (a * b) if a and b are constants. */
static void
join_constants(const struct match *match)
{
    struct tgsi_program *program = match->history->program;
    struct tgsi_operand *source = &match->user->sources[match->index];
    unsigned constant = match->producer.sources[1].file == TGSI_FILE_IMMEDIATE;
    const struct tgsi_operand *inner = &match->producer.sources[constant];
    if (inner->file != TGSI_FILE_IMMEDIATE || other_source(match)->file != TGSI_FILE_IMMEDIATE ||
        has_modifiers(source))
        return;

    struct tgsi_immediate joined = {0};
    for_each_bit (position, match->user->write_mask) {
        float a = bits_to_float(tgsi_immediate_at(program, inner, position));
        float b = bits_to_float(tgsi_immediate_at(program, other_source(match), position));
        if (!isnormal(a * b))
            return;
        joined.bits[position] = float_to_bits(a * b);
    }
    *source = match->producer.sources[!constant];
    *other_source(match) = tgsi_new_immediate(match->history->arena, program, joined);
}

static void
recognise_clamp(const struct match *match)
{
    float outer_bound = match->user->opcode == TGSI_MIN;
    for (unsigned i = 0; i < 2; i++) {
        if (is_number(match, other_source(match), outer_bound) &&
            is_number(match, &match->producer.sources[i], 1 - outer_bound)) {
            replace_user(match, TGSI_MOV, &match->producer.sources[!i]);
            match->user->saturate = true;
            return;
        }
    }
}

/* Pairs of opcodes. Gives NOP for one that has no partner. */
static enum tgsi_opcode
partner(const uint8_t (*pairs)[2], enum tgsi_opcode opcode)
{
    while ((*pairs)[0] != TGSI_NOP && (*pairs)[0] != opcode)
        pairs++;
    return (*pairs)[1];
}

static const uint8_t float_results[][2] = {
    {TGSI_FSLT, TGSI_SLT}, {TGSI_FSGE, TGSI_SGE}, {TGSI_FSEQ, TGSI_SEQ}, {TGSI_FSNE, TGSI_SNE}, {0},
};

/* Not FSLT and FSGE, which are both false for a NaN. */
static const uint8_t opposites[][2] = {
    {TGSI_FSEQ, TGSI_FSNE}, {TGSI_FSNE, TGSI_FSEQ}, {TGSI_USEQ, TGSI_USNE},
    {TGSI_USNE, TGSI_USEQ}, {TGSI_ISLT, TGSI_ISGE}, {TGSI_ISGE, TGSI_ISLT},
    {TGSI_USLT, TGSI_USGE}, {TGSI_USGE, TGSI_USLT}, {0},
};

static void
select_by_sign(const struct match *match)
{
    const struct tgsi_operand *sources = match->user->sources;
    const struct tgsi_operand *inner = match->producer.sources;
    if (is_number(match, &inner[1], 0))
        replace_user(match, TGSI_CMP, TGSI_SOURCES(inner[0], sources[1], sources[2]));
    else if (is_number(match, &inner[0], 0))
        replace_user(match, TGSI_CMP, TGSI_SOURCES(tgsi_negated(inner[1]), sources[1], sources[2]));
}

/* c ? (c ? a : b) : d is c ? a : d, whatever has become of b. */
static void
skip_inner_select(const struct match *match)
{
    struct tgsi_operand *sources = match->user->sources;
    const struct tgsi_operand *inner = match->producer.sources;
    if (match->index > 0 && !(match->stale_sources & (1 | 1 << match->index)) &&
        !has_modifiers(&sources[match->index]) && tgsi_same_register(&inner[0], &sources[0]) &&
        tgsi_same_swizzle(&inner[0], &sources[0], match->user->write_mask))
        sources[match->index] = inner[match->index];
}

/* The source has no modifiers. */
static void
combine_plain(const struct match *match)
{
    enum tgsi_opcode user = match->user->opcode;
    enum tgsi_opcode producer = match->producer.opcode;
    const struct tgsi_operand *inner = match->producer.sources;
    if ((user == TGSI_MIN && producer == TGSI_MAX) || (user == TGSI_MAX && producer == TGSI_MIN))
        recognise_clamp(match);
    else if (user == TGSI_RCP && producer == TGSI_SQRT)
        replace_user(match, TGSI_RSQ, inner);
    else if (user == TGSI_AND && partner(float_results, producer) &&
             is_number(match, other_source(match), 1))
        replace_user(match, partner(float_results, producer), inner);
    else if (user == TGSI_NOT && partner(opposites, producer))
        replace_user(match, partner(opposites, producer), inner);
    else if (user == TGSI_UCMP && producer == TGSI_FSLT && match->index == 0)
        select_by_sign(match);
    else if (user == TGSI_MOV && match->user->saturate && match->is_only_use &&
             tgsi_opcodes[producer].result_type == TGSI_TYPE_FLOAT)
        replace_user(match, producer, inner);
}

/* Constants from the stage before arrive after translation, so x * 1 and x + 0 are met here too. */
static void
combine_source(struct match *match)
{
    enum tgsi_opcode user = match->user->opcode;
    if ((user == TGSI_MUL || user == TGSI_MAD || user == TGSI_ADD) && match->index < 2 &&
        is_number(match, &match->user->sources[match->index], user != TGSI_ADD)) {
        replace_user(match, user == TGSI_MAD ? TGSI_ADD : TGSI_MOV,
                     TGSI_SOURCES(*other_source(match), match->user->sources[2]));
        return;
    }
    if (!tgsi_is_plain_temporary(&match->user->sources[match->index]) || !find_producer(match))
        return;
    if ((user == TGSI_UCMP || user == TGSI_CMP) && match->producer.opcode == user)
        skip_inner_select(match);
    if (match->stale_sources)
        return;

    bool is_product = match->producer.opcode == TGSI_MUL;
    if (is_product && user == TGSI_ADD && match->is_only_use)
        fuse_multiply_add(match);
    else if (is_product && (user == TGSI_MUL || user == TGSI_MAD) && match->index < 2)
        join_constants(match);
    else if (!has_modifiers(&match->user->sources[match->index]))
        combine_plain(match);
}

static void
combine(void *usage, struct tgsi_history *history, struct tgsi_instruction *instruction)
{
    struct match match = {.usage = usage, .history = history, .user = instruction};
    if (instruction->precise || !instruction->write_mask)
        return;
    while (match.index < instruction->source_count) {
        enum tgsi_opcode before = instruction->opcode;
        combine_source(&match);
        match.index = instruction->opcode == before ? match.index + 1 : 0;
    }
}

void
tgsi_combine(struct compilation *compilation, struct tgsi_program *program)
{
    struct tgsi_usage usage = tgsi_find_usage(compilation->arena, program);
    tgsi_sweep_forward(compilation->arena, program, combine, &usage);
}
