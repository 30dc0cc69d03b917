/* Lets temporaries with disjoint lifetimes share a register, and closes the gaps between them.
 *
 * Lifetimes are found once, for each channel, and a linear scan hands out channels. What is used
 * together stays in one register, but may move within it. */
#include "tgsi/passes/usage.h"

/* The channels of one temporary that are used together. */
struct group {
    struct group *next_to_start;
    uint32_t temporary;
    unsigned mask;
};

/* A channel of a new register. */
struct release {
    struct release *next;
    uint32_t index;
    unsigned channel;
};

/* A time is twice a position for its reads, and one more for its write. */
struct allocator {
    struct arena *scratch;
    const struct tgsi_program *program;
    struct tgsi_usage usage;
    uint8_t *unwritten;
    struct group **starts;     /* by time */
    struct release **releases; /* by the last time of use */
    VECTOR(uint8_t) free_channels;
    VECTOR(uint32_t) by_free_channels[TGSI_XYZW + 1]; /* may hold stale entries */
    struct tgsi_channel_name (*names)[4];
};

/* The outermost loop around `position` that does not hold `outside`, as its start; else 0. */
static uint32_t
outermost_loop(const struct allocator *allocator, uint32_t position, uint32_t outside)
{
    uint32_t loop = 0;
    const uint32_t *scope_start = allocator->usage.scope_start;
    for (uint32_t scope = scope_start[position]; scope > outside; scope = scope_start[scope])
        if (allocator->program->instructions.items[scope - 1].opcode == TGSI_BGNLOOP)
            loop = scope;
    return loop;
}

/* A value that may be carried round a loop lives for the whole loop. One that may be read before
 * it is written lives from the start, to be zero. */
static uint32_t
start_time(const struct allocator *allocator, uint32_t temporary, unsigned number)
{
    const struct tgsi_channel_usage *channel = &allocator->usage.temporaries[temporary][number];
    if (tgsi_first_write_dominates(&allocator->usage, channel))
        return 2 * channel->first_access + 1;
    if (allocator->unwritten[temporary] >> number & 1)
        return 0;
    uint32_t loop = outermost_loop(allocator, channel->first_access, 0);
    return 2 * (loop ? loop : channel->first_access);
}

static uint32_t
end_time(const struct allocator *allocator, const struct tgsi_channel_usage *channel)
{
    bool dominates = tgsi_first_write_dominates(&allocator->usage, channel);
    uint32_t loop =
        outermost_loop(allocator, tgsi_last_access(channel), dominates ? channel->first_access : 0);
    if (loop)
        return 2 * allocator->usage.scope_end[loop];
    return MAX(2 * channel->last_read, 2 * channel->last_write + 1);
}

static void
list_groups(struct allocator *allocator, uint32_t temporary)
{
    for (unsigned number = 0; number < 4; number++) {
        unsigned mask = allocator->usage.temporaries[temporary][number].group;
        if (!mask || (unsigned)__builtin_ctz(mask) != number)
            continue;
        uint32_t start = UINT32_MAX;
        for_each_bit (member, mask)
            start = MIN(start, start_time(allocator, temporary, member));
        struct group *group = ARENA_NEW(allocator->scratch, struct group);
        *group = (struct group){allocator->starts[start], temporary, mask};
        allocator->starts[start] = group;
    }
}

static void
set_free_channels(struct allocator *allocator, uint32_t index, unsigned mask)
{
    allocator->free_channels.items[index] = mask;
    VECTOR_PUSH(allocator->scratch, &allocator->by_free_channels[mask], index);
}

/* The fullest register with `count` free channels, among them all that are `fixed`. */
static uint32_t
find_register(struct allocator *allocator, int count, unsigned fixed)
{
    static const uint8_t by_size[] = {8, 4, 2, 1, 12, 10, 9, 6, 5, 3, 14, 13, 11, 7, 15};
    for (size_t i = 0; i < ARRAY_LENGTH(by_size); i++) {
        unsigned mask = by_size[i];
        if (__builtin_popcount(mask) < count || fixed & ~mask)
            continue;
        while (allocator->by_free_channels[mask].count) {
            uint32_t index =
                allocator->by_free_channels[mask].items[--allocator->by_free_channels[mask].count];
            if (allocator->free_channels.items[index] == mask)
                return index;
        }
    }
    VECTOR_PUSH(allocator->scratch, &allocator->free_channels, TGSI_XYZW);
    return allocator->free_channels.count - 1;
}

static void
allocate(struct allocator *allocator, const struct group *group)
{
    const struct tgsi_channel_usage *channels = allocator->usage.temporaries[group->temporary];
    unsigned fixed = 0;
    for_each_bit (number, group->mask)
        fixed |= channels[number].is_fixed << number;

    uint32_t index = find_register(allocator, __builtin_popcount(group->mask), fixed);
    unsigned vacant = allocator->free_channels.items[index];
    if (!(group->mask & ~vacant) && __builtin_popcount(group->mask) > 1)
        fixed = group->mask;
    vacant &= ~fixed;

    for_each_bit (number, group->mask) {
        /* Scalars go to the top, since textures and most vectors want the bottom. */
        unsigned channel = fixed >> number & 1 ? number : 31u - __builtin_clz(vacant);
        vacant &= ~(1u << channel);
        allocator->names[group->temporary][number] =
            (struct tgsi_channel_name){index, TGSI_FILE_TEMPORARY, channel};

        uint32_t end = end_time(allocator, &channels[number]);
        struct release *release = ARENA_NEW(allocator->scratch, struct release);
        *release = (struct release){allocator->releases[end], index, channel};
        allocator->releases[end] = release;
    }
    set_free_channels(allocator, index, vacant);
}

/* Moves each array to the registers from `next` on, and gives the first that is then unused. */
static uint32_t
place_arrays(struct tgsi_program *program, uint32_t next, struct arena scratch)
{
    int32_t *shifts = ARENA_ARRAY(&scratch, int32_t, program->arrays.count + 1);
    for (uint32_t i = 0; i < program->arrays.count; i++) {
        struct tgsi_array *array = &program->arrays.items[i];
        if (array->file == TGSI_FILE_TEMPORARY) {
            shifts[i + 1] = next - array->first;
            array->first = next;
            next += array->count;
        }
    }
    for_each_item (instruction, &program->instructions)
        for (unsigned i = 0; i <= instruction->source_count; i++)
            tgsi_operand_at(instruction, i)->index +=
                shifts[tgsi_operand_at(instruction, i)->array];
    return next;
}

void
tgsi_merge_registers(struct compilation *compilation, struct tgsi_program *program)
{
    struct arena scratch = *compilation->arena;
    struct allocator allocator = {.scratch = &scratch, .program = program};
    allocator.unwritten = ARENA_ARRAY(&scratch, uint8_t, program->temporary_count);
    tgsi_remove_dead_code(program, compilation->settings->disabled[PASS_TGSI_DEAD_CODE],
                          allocator.unwritten, scratch);

    uint32_t time_count = 2 * (program->instructions.count + 1);
    allocator.usage = tgsi_find_usage(&scratch, program);
    allocator.starts = ARENA_ARRAY(&scratch, struct group *, time_count);
    allocator.releases = ARENA_ARRAY(&scratch, struct release *, time_count);
    allocator.names =
        arena_take_zeroed(&scratch, program->temporary_count, sizeof *allocator.names);
    for (uint32_t temporary = program->temporary_count; temporary--;)
        list_groups(&allocator, temporary);

    for (uint32_t time = 0; time < time_count; time++) {
        for (const struct group *group = allocator.starts[time]; group;
             group = group->next_to_start)
            allocate(&allocator, group);
        for (const struct release *release = allocator.releases[time]; release;
             release = release->next)
            set_free_channels(&allocator, release->index,
                              allocator.free_channels.items[release->index] |
                                  1 << release->channel);
    }
    program->temporary_count = place_arrays(program, allocator.free_channels.count, scratch);
    tgsi_rename_channels(program, allocator.names);
}

void
tgsi_renumber_registers(struct compilation *compilation, struct tgsi_program *program)
{
    struct arena scratch = *compilation->arena;
    uint32_t *numbers = ARENA_ARRAY(&scratch, uint32_t, program->temporary_count); /* from 1 */
    uint32_t count = 0;
    program->address_count = 0;
    for_each_item (instruction, &program->instructions) {
        for (unsigned i = 0; i <= instruction->source_count; i++) {
            struct tgsi_operand *operand = tgsi_operand_at(instruction, i);
            uint32_t addresses = (MAX(operand->indirect, operand->dimension_indirect) + 3) / 4;
            if (operand->file == TGSI_FILE_ADDRESS)
                addresses = operand->index + 1;
            program->address_count = MAX(program->address_count, addresses);
            if (!tgsi_is_plain_temporary(operand))
                continue;
            if (!numbers[operand->index])
                numbers[operand->index] = ++count;
            operand->index = numbers[operand->index] - 1;
        }
    }
    program->temporary_count = place_arrays(program, count, scratch);
}
