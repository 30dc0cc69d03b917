/* Reads and writes places.
 *
 * An index that is not a constant goes to an address register where that is cheap: for uniforms,
 * constant tables and large arrays. Any other becomes a choice among all that it may reach, since
 * an indexed temporary has to live in local memory. */
#include "frontend/glsl_to_tgsi/translator.h"

enum {
    FEWEST_COMPONENTS_IN_A_TABLE = 5,
    INDEX_ADDRESS = 1,  /* ADDR[0].x */
    VERTEX_ADDRESS = 5, /* ADDR[1].x */
};

/* How the terms of a place are being resolved. */
struct access {
    struct translator *translator;
    bool is_indirect; /* ADDR[0].x holds the sum of the terms that span whole registers */
    unsigned array;
};

static bool
spans_registers(const struct term *term)
{
    return term->word_stride % 4 == 0 && term->word_stride < BUFFER_WORDS;
}

static bool
any_spans_registers(const struct term *terms)
{
    while (terms && !spans_registers(terms))
        terms = terms->next;
    return terms;
}

/* The first of the terms that the address does not cover. */
static const struct term *
next_choice(const struct access *access, const struct term *terms)
{
    while (terms && access->is_indirect && spans_registers(terms))
        terms = terms->next;
    return terms;
}

static void
load_address(struct translator *translator, unsigned address, struct scalar value)
{
    struct tgsi_program *program = translator->program;
    program->address_count = MAX(program->address_count, address / 4 + 1);
    emit_lanes_to(translator, TGSI_UARL, tgsi_register(TGSI_FILE_ADDRESS, address / 4), TGSI_X,
                  LANES(&value));
}

static void
load_index(struct access *access, const struct term *terms)
{
    struct translator *translator = access->translator;
    struct scalar sum = constant_scalar(0);
    for (const struct term *term = terms; term; term = term->next) {
        if (!spans_registers(term))
            continue;
        struct scalar registers = compute_scalar(translator, IR_OP_MUL, IR_UINT, term->index,
                                                 constant_scalar(term->word_stride / 4));
        sum = compute_scalar(translator, IR_OP_ADD, IR_UINT, sum, registers);
    }
    load_address(translator, INDEX_ADDRESS, sum);
    access->is_indirect = true;
}

static bool
is_large_temporary(const struct place *place)
{
    return place->storage && place->storage->is_large;
}

static struct place
choice_of(const struct place *place, const struct term *term, uint32_t choice)
{
    struct place chosen = *place;
    chosen.word += choice * term->word_stride;
    chosen.component += choice * term->component_stride;
    return chosen;
}

static struct scalar
is_chosen(struct translator *translator, const struct term *term, uint32_t choice)
{
    return compute_scalar(translator, IR_OP_EQUAL, IR_UINT, term->index, constant_scalar(choice));
}

/* ---- Reading ---- */

/* Copies each run of lanes that share a register, so that the result needs no address. */
static void
read_through_address(const struct access *access, const struct place *place, struct scalar *lanes)
{
    struct translator *translator = access->translator;
    uint32_t start = translator->program->instructions.count;
    emit_lanes(translator, TGSI_MOV, first_lanes(place->type->rows), LANES(lanes), lanes);
    for (uint32_t i = start; i < translator->program->instructions.count; i++) {
        struct tgsi_operand *source = translator->program->instructions.items[i].sources;
        source->indirect = access->is_indirect ? INDEX_ADDRESS : 0;
        source->dimension_indirect = is_constant(place->vertex) ? 0 : VERTEX_ADDRESS;
        source->array = access->array;
    }
}

static inline void
read_vector(const struct access *access, const struct place *place, struct scalar *result)
{
    if (place->storage && !access->is_indirect) {
        load_lanes(access->translator, home_of(place), place->word % 4, place->type->rows, result);
        return;
    }
    if (UNLIKELY(place->type->base == IR_SAMPLER && !access->is_indirect)) {
        *result = constant_scalar(place->word / 4);
        return;
    }

    unsigned dimension = place->layout                ? place->word / BUFFER_WORDS
                         : is_constant(place->vertex) ? place->vertex.index
                                                      : 0;
    uint32_t word = place->layout ? place->word % BUFFER_WORDS : place->word;
    for (unsigned lane = 0; lane < place->type->rows; lane++, word += place->lane_stride)
        result[lane] = (struct scalar){word / 4, place->file, dimension, .channel = word % 4};
    if (UNLIKELY(access->is_indirect || !is_constant(place->vertex)))
        read_through_address(access, place, result);
    /* In a block, any value but 0 is true. */
    if (UNLIKELY(place->layout && place->type->base == IR_BOOL))
        compute(access->translator, IR_OP_I2B, IR_UINT, place->type->rows, LANES(result), result);
}

static void
read_parts(const struct access *access, const struct place *place, struct scalar *result)
{
    uint32_t count = place->type->component_count;
    if (place->values) {
        memcpy(result, place->values + place->component, count * sizeof *result);
    } else if (place->constants) {
        for (uint32_t i = 0; i < count; i++)
            result[i] = constant_scalar(place->constants[place->component + i]);
    } else if (place->type->columns == 1) {
        read_vector(access, place, result);
    } else {
        bool by_vertex = is_per_vertex(access->translator, place);
        for (uint32_t i = 0; i < part_count(place->type); i++) {
            struct place part = *place;
            enter_part(&part, by_vertex ? 0 : i);
            if (by_vertex)
                part.vertex = constant_scalar(i);
            read_parts(access, &part, result);
            result += part.type->component_count;
        }
    }
}

/* Replaces `result` by `other` where the condition holds, a vector at a time. */
static void
select_value(struct translator *translator, const struct ir_type *type, struct scalar condition,
             const struct scalar *other, struct scalar *result)
{
    uint32_t width = MAX(type->rows, 1);
    for (uint32_t i = 0; i < type->component_count; i += width)
        compute(translator, IR_OP_CSEL, IR_BOOL, width,
                LANES(splat(condition).lanes, other + i, result + i), result + i);
}

static void
read_choices(const struct access *access, const struct place *place, const struct term *terms,
             struct scalar *result)
{
    struct translator *translator = access->translator;
    const struct term *term = next_choice(access, terms);
    spend_steps(translator, place->type->component_count);
    if (!term) {
        read_parts(access, place, result);
        return;
    }

    struct scalar small[LARGEST_MATRIX];
    struct scalar *other = room_for(translator, place->type, small);
    read_choices(access, place, term->next, result);
    for (uint32_t choice = 1; choice < term->count; choice++) {
        struct place chosen = choice_of(place, term, choice);
        read_choices(access, &chosen, term->next, other);
        select_value(translator, place->type, is_chosen(translator, term, choice), other, result);
    }
}

static void
read_indexed(struct translator *translator, struct place place, struct scalar *result)
{
    struct access access = {.translator = translator};
    if (!is_constant(place.vertex))
        load_address(translator, VERTEX_ADDRESS, place.vertex);

    if (any_spans_registers(place.terms) && !place.type->has_sampler) {
        if (place.whole_type->component_count >= FEWEST_COMPONENTS_IN_A_TABLE)
            access.array = move_to_table(translator, &place);
        if (!access.array && !place.layout &&
            (place.file == TGSI_FILE_CONSTANT || is_large_temporary(&place)))
            access.array = array_of_variable(translator, &place);
        if (access.array || place.layout)
            load_index(&access, place.terms);
    }
    read_choices(&access, &place, place.terms, result);
}

static NOINLINE void
read_any(struct translator *translator, const struct ir_expr *expr, struct scalar *result)
{
    struct place place;
    find_place(translator, expr, &place);
    if (UNLIKELY(place.terms || !is_constant(place.vertex)))
        read_indexed(translator, place, result);
    else
        read_parts(&(struct access){.translator = translator}, &place, result);
}

static bool
is_whole_vector(const struct ir_expr *expr)
{
    return expr->op == IR_OP_VARIABLE && ir_is_scalar_or_vector(expr->type);
}

/* Most reads are of a whole scalar or vector, and need no place. */
void
read_expr(struct translator *translator, const struct ir_expr *expr, struct scalar *result)
{
    struct storage *storage =
        is_whole_vector(expr) ? translator->storages[expr->variable->id] : NULL;
    if (storage)
        load_lanes(translator, (struct home){storage}, 0, expr->type->rows, result);
    else
        read_any(translator, expr, result);
}

/* ---- Writing ---- */

static void
note_reachable_writes(struct translator *translator, struct home home, const struct term *term,
                      unsigned mask)
{
    spend_steps(translator, 1);
    if (!term) {
        note_write(translator, &home, mask);
        return;
    }
    for (uint32_t i = 0; i < term->count; i++, home.slot += term->word_stride / 4)
        note_reachable_writes(translator, home, term->next, mask);
}

static inline void
unpack_lanes(const struct scalar *packed, unsigned mask, struct scalar *lanes)
{
    for (; mask; mask &= mask - 1)
        lanes[__builtin_ctz(mask)] = *packed++;
}

static void
write_vector(const struct access *access, const struct place *place, unsigned mask,
             struct scalar condition, const struct scalar *value)
{
    struct translator *translator = access->translator;
    struct home home = home_of(place);
    struct scalar lanes[4];
    unpack_lanes(value, mask, lanes);

    if (access->is_indirect) {
        struct tgsi_operand element = tgsi_register(TGSI_FILE_TEMPORARY, place->word / 4);
        element.indirect = INDEX_ADDRESS;
        element.array = access->array;
        emit_lanes_to(translator, TGSI_MOV, element, mask, LANES(lanes));
        if (place->variable->mode == IR_MODE_OUTPUT)
            note_reachable_writes(translator, home, place->terms, mask);
        return;
    }
    if (!is_constant(condition)) {
        struct scalar old[4];
        load_lanes(translator, home, 0, place->type->rows, old);
        emit_lanes(translator, TGSI_UCMP, mask, LANES(splat(condition).lanes, lanes, old), lanes);
    }
    store_vector(translator, &home, mask, lanes);
}

static void
write_parts(const struct access *access, const struct place *place, unsigned mask,
            struct scalar condition, const struct scalar *value)
{
    if (place->type->columns == 1) {
        write_vector(access, place, mask ? mask : first_lanes(place->type->rows), condition, value);
        return;
    }
    for (uint32_t i = 0; i < part_count(place->type); i++) {
        struct place part = *place;
        enter_part(&part, i);
        write_parts(access, &part, 0, condition, value);
        value += part.type->component_count;
    }
}

static void
write_choices(const struct access *access, const struct place *place, const struct term *terms,
              unsigned mask, struct scalar condition, const struct scalar *value)
{
    struct translator *translator = access->translator;
    const struct term *term = next_choice(access, terms);
    if (!term) {
        write_parts(access, place, mask, condition, value);
        return;
    }
    for (uint32_t choice = 0; choice < term->count; choice++) {
        struct place chosen = choice_of(place, term, choice);
        struct scalar both = compute_scalar(translator, IR_OP_LOGIC_AND, IR_BOOL, condition,
                                            is_chosen(translator, term, choice));
        write_choices(access, &chosen, term->next, mask, both, value);
    }
}

static bool
is_within(const struct place *place, struct scalar scalar)
{
    return scalar.flags & SCALAR_AT_HOME &&
           scalar.index - place->storage->first_register < place->whole_type->slot_count;
}

/* Copies what lies in the variable that is about to be written, as in `v = vec2(v.y, v.x)`. */
static void
save_overlap(struct translator *translator, const struct place *place, struct scalar *value,
             uint32_t count)
{
    for (uint32_t start = 0; start < count; start += 4) {
        unsigned mask = 0;
        for (unsigned lane = 0; lane < MIN(count - start, 4); lane++)
            mask |= is_within(place, value[start + lane]) << lane;
        if (mask)
            emit_lanes(translator, TGSI_MOV, mask, LANES(value + start), value + start);
    }
}

static void
write_place(struct translator *translator, const struct place *place, unsigned mask,
            struct scalar *value)
{
    struct access access = {.translator = translator};
    struct scalar always = constant_scalar(IR_TRUE);
    save_overlap(translator, place, value,
                 mask ? (uint32_t)__builtin_popcount(mask) : place->type->component_count);
    for (struct term *term = place->terms; term; term = term->next)
        save_overlap(translator, place, &term->index, 1);
    if (place->terms && is_large_temporary(place)) {
        access.array = array_of_variable(translator, place);
        load_index(&access, place->terms);
        place->storage->generation++;
    }
    write_choices(&access, place, place->terms, mask, always, value);
}

void
write_expr(struct translator *translator, const struct ir_expr *target, unsigned mask,
           struct scalar *value)
{
    if (is_whole_vector(target)) {
        struct scalar lanes[4];
        unsigned flags = 0;
        mask = mask ? mask : first_lanes(target->type->rows);
        unpack_lanes(value, mask, lanes);
        for (unsigned rest = mask; rest; rest &= rest - 1)
            flags |= lanes[__builtin_ctz(rest)].flags;
        if (!(flags & SCALAR_AT_HOME)) {
            store_vector(translator, &(struct home){storage_of(translator, target->variable)}, mask,
                         lanes);
            return;
        }
    }
    struct place place;
    find_place(translator, target, &place);
    write_place(translator, &place, mask, value);
}
