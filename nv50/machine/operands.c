/* An instruction reads a[] or p[] only as its first source, and c[] as one of the others. Literals
 * go into a pool in c[], where any form can read them. What cannot be read in place is loaded. */
#include "nv50/ir/builder.h"
#include "nv50/machine/selector.h"

enum {
    OPERAND_REACH = 0x200, /* bytes of c[] that an operand can name */
    HALF_OPERAND_REACH = 0x100,
    LOAD_REACH = 0x10000,
    LARGEST_SHIFT_COUNT = 127,
    /* A loaded copy that goes unread for longer is loaded again, to free its register. */
    COPY_LIFETIME = 24,
};

static uint32_t
here(const struct selector *selector)
{
    return selector->code->insns.count;
}

/* ---- The caches ---- */

/* An entry from before a loop may have been overwritten by the loop's last turn. */
static bool
is_valid(const struct selector *selector, const struct cached *entry)
{
    return entry->scope && !entry->scope->closed && entry->made > selector->scope->loop->mark;
}

static struct cached *
least_recently_used(struct cached *entries, unsigned count)
{
    struct cached *oldest = entries;
    for (unsigned i = 1; i < count; i++)
        if (entries[i].last_used < oldest->last_used)
            oldest = &entries[i];
    return oldest;
}

static void
append_address(struct selector *selector, unsigned number, struct insn *index, unsigned shift,
               uint32_t base)
{
    struct isa_operand address = {.file = ISA_FILE_ADDRESS, .value = number};
    if (index) {
        struct isa_insn scale = {.op = ISA_SHL_ADDRESS, .result = address};
        scale.sources[0] = index->op == OP_ATTRIBUTE ? in_any_file(selector, index, false)
                                                     : in_register(selector, index);
        scale.sources[1] = (struct isa_operand){.file = ISA_FILE_IMMEDIATE, .value = shift};
        append_machine_insn(selector, &scale);
    }
    if (base) {
        struct isa_insn step = {
            .op = ISA_ADD_ADDRESS, .result = address, .address = index ? number : 0};
        step.sources[0] = (struct isa_operand){.file = ISA_FILE_IMMEDIATE, .value = base};
        append_machine_insn(selector, &step);
    }
}

/* An $a from which `offset` past the index, if any, lies within reach. */
static const struct cached *
reach_address(struct selector *selector, struct insn *index, unsigned shift, uint32_t offset,
              uint32_t reach)
{
    for (struct cached *entry = selector->addresses; entry < selector->addresses + ADDRESS_COUNT;
         entry++) {
        if (entry->def == index && entry->key == shift && offset - entry->base < reach &&
            is_valid(selector, entry)) {
            entry->last_used = here(selector) + 1;
            return entry;
        }
    }

    /* Loading an index may take an $a of its own. */
    if (index && index->op != OP_ATTRIBUTE)
        in_register(selector, index);
    struct cached *entry = least_recently_used(selector->addresses, ADDRESS_COUNT);
    uint32_t base = offset < reach ? 0 : (offset - reach / 4) & ~0x3fU;
    append_address(selector, entry - selector->addresses + 1, index, shift, base);
    *entry =
        (struct cached){index, shift, base, selector->scope, here(selector), here(selector) + 1};
    return entry;
}

unsigned
address_of(struct selector *selector, struct insn *index, unsigned shift)
{
    return reach_address(selector, index, shift, 0, LOAD_REACH) - selector->addresses + 1;
}

/* The instruction that made the value, if it can be asked for the flags as well. */
static struct isa_insn *
flags_producer(struct selector *selector, const struct insn *def, bool as_float)
{
    uint32_t position = selector->values[def->id].position;
    if (!gives_flags(def, as_float) || position <= selector->scope->loop->mark)
        return NULL;

    struct isa_insn *producer = &selector->code->insns.items[position - 1].isa;
    return is_immediate_form(producer) || producer->options & ISA_WRITES_FLAGS ? NULL : producer;
}

unsigned
flags_of(struct selector *selector, struct insn *def, bool as_float)
{
    for (unsigned number = 0; number < FLAGS_COUNT; number++) {
        struct cached *entry = &selector->flags[number];
        if (entry->def == def && entry->key == as_float && is_valid(selector, entry)) {
            entry->last_used = here(selector) + 1;
            return number;
        }
    }

    struct cached *entry = least_recently_used(selector->flags, FLAGS_COUNT);
    struct isa_insn *producer = flags_producer(selector, def, as_float);
    struct scope *scope = def->scope;
    uint32_t made = selector->values[def->id].position;
    if (!producer || entry->last_used > made) {
        struct isa_insn test = {.op = as_float ? ISA_FADD : ISA_OR, .options = ISA_WRITES_FLAGS};
        place_sources(selector, &test,
                      (struct value_ref[]){ref_to(def), ref_to(selector->function->zero)}, 2, true);
        producer = &append_machine_insn(selector, &test)->isa;
        scope = selector->scope;
        made = here(selector);
    }

    producer->options |= ISA_WRITES_FLAGS;
    producer->flags_out = entry - selector->flags;
    *entry = (struct cached){def, as_float, 0, scope, made, here(selector) + 1};
    return producer->flags_out;
}

unsigned
scratch_flags(struct selector *selector)
{
    struct cached *entry = least_recently_used(selector->flags, FLAGS_COUNT);
    *entry = (struct cached){.last_used = here(selector) + 1};
    return entry - selector->flags;
}

/* ---- Values in memory ---- */

static bool
is_zero(const struct insn *def)
{
    return def->op == OP_IMMEDIATE && !def->value;
}

static bool
is_input(const struct insn *def)
{
    return def->op == OP_ATTRIBUTE || def->op == OP_VERTEX_INPUT;
}

static bool
is_constant(const struct insn *def)
{
    return def->op == OP_UNIFORM || (def->op == OP_IMMEDIATE && def->value);
}

/* Whether the literal is in the pool, or could be put there, within `reach` bytes of its start. */
static bool
fits_pool(const struct selector *selector, const struct insn *immediate, uint32_t reach)
{
    uint32_t entry = selector->values[immediate->id].pool_entry;
    return selector->has_pool && 4 * (entry ? entry - 1 : selector->code->pool.count) < reach;
}

static struct isa_operand
in_pool(struct selector *selector, const struct insn *immediate)
{
    struct machine_code *code = selector->code;
    uint32_t *entry = &selector->values[immediate->id].pool_entry;
    if (!*entry) {
        VECTOR_PUSH(code->arena, &code->pool, immediate->value);
        *entry = code->pool.count;
    }
    return (struct isa_operand){ISA_FILE_CONSTANT, .bank = code->pool_bank,
                                .value = 4 * (*entry - 1)};
}

/* Sets the instruction's $a if the operand needs one. */
static struct isa_operand
in_memory(struct selector *selector, struct isa_insn *isa, const struct insn *def, uint32_t reach)
{
    static const uint8_t files[] = {ISA_FILE_CONSTANT, ISA_FILE_INPUT, ISA_FILE_PRIMITIVE};
    struct isa_operand operand = def->op == OP_IMMEDIATE
                                     ? in_pool(selector, def)
                                     : (struct isa_operand){files[def->op - OP_UNIFORM],
                                                            .bank = def->bank, .value = def->value};

    if (def->source_count || operand.value >= reach) {
        struct insn *index = def->source_count ? def->operands[0].def : NULL;
        const struct cached *entry =
            reach_address(selector, index, def->mode, operand.value, reach);
        isa->address = entry - selector->addresses + 1;
        operand.value -= entry->base;
    }
    return operand;
}

static bool
has_copy(const struct selector *selector, const struct insn *def)
{
    const struct value_state *state = &selector->values[def->id];
    return state->number && !state->scope->closed &&
           here(selector) - state->position <= COPY_LIFETIME;
}

struct isa_insn
move_from(struct selector *selector, struct insn *def)
{
    struct isa_insn addressed = {0};
    struct isa_operand source = is_memory_or_immediate(def) && def->source_count
                                    ? in_memory(selector, &addressed, def, LOAD_REACH)
                                    : in_any_file(selector, def, false);
    struct isa_insn move = move_between(register_operand(0), source);
    move.address = addressed.address;
    return move;
}

static void
load_copy(struct selector *selector, struct insn *def)
{
    struct isa_insn load = def->op == OP_IMMEDIATE
                               ? move_between(register_operand(0), in_any_file(selector, def, true))
                               : move_from(selector, def);
    struct value_state *state = &selector->values[def->id];
    state->number = load.result.value = new_register(selector->code, (struct virtual_register){0});
    state->scope = selector->scope;
    append_machine_insn(selector, &load);
    state->position = here(selector);
}

/* Innermost first, as a recursion would be as deep as the longest u[u[u[...]]]. */
static void
load_with_indices(struct selector *selector, struct insn *def)
{
    def->chain = NULL;
    while (def->source_count) {
        struct insn *index = def->operands[0].def;
        if (!is_memory_or_immediate(index) || !index->source_count || has_copy(selector, index))
            break;
        index->chain = def;
        def = index;
    }
    for (struct insn *next; def; def = next) {
        next = def->chain;
        load_copy(selector, def);
    }
}

struct isa_operand
in_register(struct selector *selector, struct insn *def)
{
    struct value_state *state = &selector->values[def->id];
    if (is_memory_or_immediate(def) && !is_zero(def)) {
        if (!has_copy(selector, def))
            load_with_indices(selector, def);
        state->position = here(selector);
    }
    return register_operand(state->number);
}

struct isa_operand
in_any_file(struct selector *selector, struct insn *def, bool allows_immediate)
{
    if (!is_memory_or_immediate(def) || is_zero(def) || def->source_count)
        return in_register(selector, def);
    if (def->op == OP_IMMEDIATE && allows_immediate)
        return (struct isa_operand){.file = ISA_FILE_IMMEDIATE, .value = def->value};
    if (def->op == OP_IMMEDIATE && !fits_pool(selector, def, LOAD_REACH))
        return in_register(selector, def);
    return in_memory(selector, &(struct isa_insn){0}, def, LOAD_REACH);
}

/* ---- Sources of arithmetic ---- */

/* Of two that want one place, whether `a` loses less by being loaded than `b`. */
static bool
is_cheaper_to_load(const struct selector *selector, const struct insn *a, const struct insn *b)
{
    if (has_copy(selector, a) != has_copy(selector, b))
        return has_copy(selector, a);
    return a->use_count > b->use_count;
}

static bool
gains_by_commuting(const struct selector *selector, const struct insn *a, const struct insn *b)
{
    if (is_constant(a))
        return !is_constant(b) || is_cheaper_to_load(selector, b, a);
    if (is_input(b))
        return !is_input(a) || is_cheaper_to_load(selector, a, b);
    return false;
}

static void
commute(struct isa_insn *isa, struct value_ref *sources)
{
    struct value_ref first = sources[0];
    sources[0] = sources[1];
    sources[1] = first;
    if (isa->op == ISA_FSET || isa->op == ISA_ISET)
        isa->comparison = swapped_comparison(isa->comparison);
}

static bool
fits_as_immediate(const struct selector *selector, const struct isa_insn *isa,
                  const struct value_ref *sources)
{
    const struct insn *immediate = sources[1].def;
    if (immediate->op != OP_IMMEDIATE || !immediate->value)
        return false;
    if (isa->op == ISA_SHL || isa->op == ISA_SHR)
        return immediate->value <= LARGEST_SHIFT_COUNT;

    /* The pool is better where it is in reach, since no immediate form is short. It is always
     * better for a multiply-add, whose immediate form ties the addend to the result. */
    const struct isa_abilities *form = isa_abilities(isa->op, ISA_IMMEDIATE);
    bool has_addend = isa->op == ISA_FMAD;
    if (selector->code->is_wide ||
        fits_pool(selector, immediate, has_addend ? LOAD_REACH : OPERAND_REACH))
        return false;
    return form->source_files[1] && !(isa->options & ~form->options) && !sources[1].modifiers &&
           !is_memory_or_immediate(sources[0].def) &&
           !(has_addend && is_memory_or_immediate(sources[2].def));
}

/* The source that is to read c[] in place, or 0 for none. */
static unsigned
choose_constant_source(const struct selector *selector, const struct isa_insn *isa,
                       const struct value_ref *sources, unsigned count)
{
    unsigned chosen = 0;
    for (unsigned i = 1; i < count; i++) {
        const struct insn *def = sources[i].def;
        if (!is_constant(def) ||
            (def->op == OP_IMMEDIATE && !fits_pool(selector, def, LOAD_REACH)) ||
            !(isa_abilities(isa->op, ISA_LONG)->source_files[i] & 1 << ISA_FILE_CONSTANT))
            continue;
        if (!chosen || is_cheaper_to_load(selector, sources[chosen].def, def))
            chosen = i;
    }
    return chosen;
}

/* In a geometry shader the bits that name a[] beside c[] or $a would mean p[]. */
static bool
reads_input_in_place(const struct selector *selector, const struct isa_insn *isa,
                     const struct insn *def, bool reads_constant)
{
    if (!is_input(def) ||
        !(isa_abilities(isa->op, ISA_LONG)->source_files[0] & 1 << ISA_FILE_INPUT))
        return false;
    return selector->function->stage == NV50CC_STAGE_VERTEX || !reads_constant;
}

static unsigned
isa_modifiers(unsigned modifiers)
{
    return modifiers == MOD_INT_NEG ? ISA_NEG : modifiers;
}

static struct isa_operand
in_half(struct selector *selector, struct isa_operand whole, bool is_high)
{
    if (whole.file == ISA_FILE_CONSTANT) {
        whole.value += 2 * is_high;
        return whole;
    }

    struct machine_code *code = selector->code;
    if (code->is_wide || whole.value == ZERO_REGISTER) {
        uint32_t low = new_register(
            code, (struct virtual_register){.needs_halves = true, .is_temporary = true});
        struct isa_insn copy = move_between(register_operand(low), whole);
        append_machine_insn(selector, &copy);
        whole.value = low;
    }
    return (struct isa_operand){.file = ISA_FILE_HALF, .value = 2 * whole.value + is_high};
}

static void
place_halves(struct selector *selector, struct isa_insn *isa, const struct value_ref *sources,
             unsigned count)
{
    const struct insn *second = sources[count > 1].def;
    bool reads_pool = count > 1 && second->op == OP_IMMEDIATE && second->value &&
                      fits_pool(selector, second, HALF_OPERAND_REACH);
    for (unsigned i = 0; i < count; i++) {
        isa->sources[i] = i == 1 && reads_pool ? in_pool(selector, second)
                                               : in_register(selector, sources[i].def);
        if (i < 2)
            isa->sources[i] = in_half(selector, isa->sources[i], isa->mode >> i & 1);
    }
    isa->mode = 0;
}

void
place_sources(struct selector *selector, struct isa_insn *isa, struct value_ref *sources,
              unsigned count, bool may_commute)
{
    if (op_traits[isa->op] & TRAIT_HALF_SOURCES) {
        place_halves(selector, isa, sources, count);
        return;
    }
    if (may_commute && gains_by_commuting(selector, sources[0].def, sources[1].def))
        commute(isa, sources);

    unsigned in_place = 0;
    unsigned constant = 0;
    if (count > 1 && fits_as_immediate(selector, isa, sources)) {
        isa->sources[1] = in_any_file(selector, sources[1].def, true);
        in_place = 1 << 1;
    } else if ((constant = choose_constant_source(selector, isa, sources, count))) {
        in_place = 1U << constant;
    }
    if (count && reads_input_in_place(selector, isa, sources[0].def, constant))
        in_place |= 1;

    /* Loads come first, for they may take the $a that the instruction itself wants. */
    for (unsigned i = 0; i < count; i++)
        if (!(in_place >> i & 1))
            isa->sources[i] = in_register(selector, sources[i].def);
    if (in_place & 1)
        isa->sources[0] = in_memory(selector, isa, sources[0].def, OPERAND_REACH);
    if (constant)
        isa->sources[constant] = in_memory(selector, isa, sources[constant].def, OPERAND_REACH);
    for (unsigned i = 0; i < count; i++)
        isa->sources[i].modifiers = isa_modifiers(sources[i].modifiers);
}
