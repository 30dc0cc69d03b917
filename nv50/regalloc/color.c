/* Greedy colouring against a table of which registers are occupied after each instruction. What has
 * least choice goes first: halves, fragment results, textures' groups, then the rest in order of
 * definition. Each colour spreads along affinities for as far as it is free. */
#include "nv50/regalloc/regalloc.h"

enum { UNCOLORED = 0xff, FEWEST_REGISTERS = 4, FIT_LOOKAHEAD = 48, LONGEST_CHAIN = 32 };
enum { MOST_PARTNERS = 16, BLOCK = 128 };

struct colorer {
    struct machine_code *code;
    const struct liveness *liveness;
    struct virtual_register *registers;
    register_set *occupied;          /* by position */
    register_set *occupied_in_block; /* anywhere in it, so that long lives are quick to look over */
    register_set allowed;
    uint32_t *stack;
    unsigned count;   /* of the colours that are spent, or certain to be */
    bool is_in_quads; /* which of the two kinds of register is being coloured */
};

#define for_each_range(range, colorer, number)                                                     \
    for (const struct live_range *                                                                 \
             ranges_ = (colorer)->liveness->ranges.items,                                          \
            *(range) = ranges_ + (colorer)->liveness->lives[number].first_range;                   \
         (range) != ranges_; (range) = ranges_ + (range)->next)

#define for_each_affinity(affinity, colorer, number)                                               \
    for (const struct affinity *                                                                   \
             all_ = (colorer)->liveness->affinities.items,                                         \
            *(affinity) = all_ + (colorer)->liveness->lives[number].first_affinity;                \
         (affinity) != all_; (affinity) = all_ + (affinity)->next)

static bool
is_waiting(const struct colorer *colorer, uint32_t number)
{
    const struct virtual_register *reg = &colorer->registers[number];
    return reg->color == UNCOLORED && reg->is_in_quad == colorer->is_in_quads;
}

static inline register_set
occupied_within(const struct colorer *colorer, const struct live_range *range)
{
    register_set taken = 0;
    uint32_t position = range->start;
    if (UNLIKELY(range->end - position > BLOCK)) {
        for (; position % BLOCK; position++)
            taken |= colorer->occupied[position];
        for (; position + BLOCK <= range->end; position += BLOCK)
            taken |= colorer->occupied_in_block[position / BLOCK];
    }
    for (; position < range->end; position++)
        taken |= colorer->occupied[position];
    return taken;
}

static inline void
occupy(struct colorer *colorer, const struct live_range *range, register_set bit)
{
    for (uint32_t position = range->start; position < range->end; position++)
        colorer->occupied[position] |= bit;
    for (uint32_t block = range->start / BLOCK; block * BLOCK < range->end; block++)
        colorer->occupied_in_block[block] |= bit;
}

static register_set
free_for_one(const struct colorer *colorer, uint32_t number)
{
    register_set taken = 0;
    for_each_range (range, colorer, number)
        taken |= occupied_within(colorer, range);
    if (colorer->registers[number].needs_halves)
        taken |= ~first_registers(NARROW_REGISTERS + 1);
    return colorer->allowed & ~taken;
}

/* The colours that the register could take, with the rest of its group beside it. */
static register_set
free_for(const struct colorer *colorer, uint32_t number)
{
    const struct virtual_register *reg = &colorer->registers[number];
    if (reg->group_size <= 1)
        return free_for_one(colorer, number);

    register_set bases = ~(register_set)0 / (reg->group_size == 2 ? 0x3 : 0xf); /* aligned ones */
    for (unsigned i = 0; i < reg->group_size; i++)
        bases &= free_for_one(colorer, number - reg->group_index + i) >> i;
    return bases << reg->group_index;
}

/* Gives the new height of the stack, on which it leaves what it coloured. */
static uint32_t
paint(struct colorer *colorer, uint32_t number, unsigned color, uint32_t height)
{
    const struct virtual_register *reg = &colorer->registers[number];
    unsigned size = MAX(reg->group_size, 1);
    color -= reg->group_index;
    number -= reg->group_index;

    for (unsigned i = 0; i < size; i++, number++, color++) {
        for_each_range (range, colorer, number)
            occupy(colorer, range, (register_set)1 << color);
        colorer->registers[number].color = color;
        colorer->stack[height++] = number;
    }
    colorer->count = MAX(colorer->count, color);
    return height;
}

/* The colours that cost no more registers, as the last of `number`'s group. */
static register_set
already_spent(const struct colorer *colorer, uint32_t number)
{
    const struct virtual_register *reg = &colorer->registers[number];
    unsigned after = reg->group_size ? reg->group_size - 1 - reg->group_index : 0;
    return first_registers(colorer->count) >> after;
}

static void
paint_and_spread(struct colorer *colorer, uint32_t number, unsigned color)
{
    for (uint32_t height = paint(colorer, number, color, 0); height;) {
        number = colorer->stack[--height];
        color = colorer->registers[number].color;
        for_each_affinity (affinity, colorer, number) {
            uint32_t other = affinity->other;
            if (is_waiting(colorer, other) &&
                (free_for(colorer, other) & already_spent(colorer, other)) >> color & 1)
                height = paint(colorer, other, color, height);
        }
    }
}

/* Narrows the choice to what the register's partners, and theirs, could take as well. */
static register_set
prefer_partners(const struct colorer *colorer, uint32_t number, register_set choice)
{
    uint32_t from = ZERO_REGISTER;
    for (unsigned length = 0; number != ZERO_REGISTER && length < LONGEST_CHAIN; length++) {
        uint32_t next = ZERO_REGISTER;
        unsigned seen = 0;
        for_each_affinity (affinity, colorer, number) {
            if (++seen > MOST_PARTNERS)
                break;
            if (affinity->other == from || !is_waiting(colorer, affinity->other))
                continue;
            register_set shared = choice & free_for(colorer, affinity->other);
            if (shared) {
                choice = shared;
                next = affinity->other;
            }
        }
        from = number;
        number = next;
    }
    return choice;
}

/* The colour that is next needed soonest, which leaves the long gaps to long lives. */
static unsigned
best_fit(const struct colorer *colorer, uint32_t number, register_set choice)
{
    uint32_t end = 0;
    for_each_range (range, colorer, number)
        end = range->end;
    uint32_t last = MIN(end + FIT_LOOKAHEAD, colorer->code->insns.count);
    for (uint32_t position = end; position < last && choice & (choice - 1); position++)
        if (choice & colorer->occupied[position])
            return lowest_of(choice & colorer->occupied[position]);
    return lowest_of(choice);
}

static bool
color_register(struct colorer *colorer, uint32_t number)
{
    register_set choice = free_for(colorer, number);
    if (!choice)
        return false;

    register_set spent = choice & already_spent(colorer, number);
    unsigned color = lowest_of(choice);
    if (spent) {
        unsigned size = MAX(colorer->registers[number].group_size, 1);
        for (unsigned i = 0; i < size; i++)
            spent = prefer_partners(colorer, number + i, spent << i) >> i;
        color = size > 1 ? lowest_of(spent) : best_fit(colorer, number, spent);
    }
    paint_and_spread(colorer, number, color);
    return true;
}

static void
color_results(struct colorer *colorer)
{
    for_each_item (insn, &colorer->code->insns) {
        if (insn->isa.op != OP_RESULT)
            continue;
        unsigned color = insn->isa.target;
        uint32_t number = insn->isa.sources[0].value;
        colorer->count = MAX(colorer->count, color + 1);
        if (names_register(&insn->isa.sources[0]) && is_waiting(colorer, number) &&
            !colorer->code->compilation->settings->disabled[PASS_COALESCING] &&
            free_for(colorer, number) >> color & 1)
            paint_and_spread(colorer, number, color);
    }
}

enum urgency { NEEDS_HALVES, IN_LARGE_GROUP, IN_PAIR, ORDINARY };

static bool
color_all(struct colorer *colorer, enum urgency urgency)
{
    for (uint32_t number = 1; number < colorer->code->registers.count; number++) {
        const struct virtual_register *reg = &colorer->registers[number];
        bool is_due = urgency == NEEDS_HALVES     ? reg->needs_halves
                      : urgency == IN_LARGE_GROUP ? reg->group_size > 2
                      : urgency == IN_PAIR        ? reg->group_size == 2
                                                  : true;
        if (is_due && is_waiting(colorer, number) && colorer->liveness->lives[number].first_range &&
            !color_register(colorer, number))
            return false;
    }
    return true;
}

static bool
color_by_urgency(struct colorer *colorer)
{
    return color_all(colorer, IN_LARGE_GROUP) && color_all(colorer, IN_PAIR) &&
           color_all(colorer, ORDINARY);
}

bool
color_registers(struct machine_code *code, const struct liveness *liveness, unsigned limit)
{
    code->occupied = ARENA_ARRAY(code->arena, register_set, code->insns.count + 1);
    struct arena scratch = *code->arena;
    struct colorer colorer = {
        .code = code,
        .liveness = liveness,
        .registers = code->registers.items,
        .occupied = code->occupied,
        .occupied_in_block = ARENA_ARRAY(&scratch, register_set, code->insns.count / BLOCK + 1),
        .allowed = first_registers(limit),
        .stack = ARENA_JUNK_ARRAY(&scratch, uint32_t, code->registers.count),
        .count =
            liveness->has_quads ? FEWEST_REGISTERS : MAX(liveness->most_live, FEWEST_REGISTERS),
    };
    for (uint32_t number = 1; number < code->registers.count; number++)
        colorer.registers[number].color = UNCOLORED;

    if (code->is_wide && !color_all(&colorer, NEEDS_HALVES))
        return false;
    color_results(&colorer);
    if (!color_by_urgency(&colorer))
        return false;

    /* Sleeping lanes may have anything in any other register. */
    colorer.allowed &= ~first_registers(colorer.count);
    colorer.is_in_quads = true;
    if (liveness->has_quads && !color_by_urgency(&colorer))
        return false;

    code->register_count = colorer.count;
    colorer.registers[ZERO_REGISTER].color =
        colorer.count <= NARROW_REGISTERS ? NARROW_REGISTERS : WIDE_REGISTERS;
    return true;
}
