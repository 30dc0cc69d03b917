#include "frontend/ir/reader/terms.h"

/* Every vector, and the float matrices: sixteen bits for each base, four for each column count. */
#define ANY_NUMERIC 0x000f000f000feeefull

static const struct ir_type *
candidate_type(unsigned bit)
{
    return &ir_numeric_types[bit >> 4][bit >> 2 & 3][bit & 3];
}

static uint64_t
candidate_bit(const struct ir_type *type)
{
    return 1ull << (type->base << 4 | (type->columns - 1) << 2 | (type->rows - 1));
}

/* ---- Building ---- */

struct term *
term_root(struct term *term)
{
    while (term->same) {
        if (term->same->same)
            term->same = term->same->same;
        term = term->same;
    }
    return term;
}

struct term *
term_unknown(struct solver *solver)
{
    struct term *term = ARENA_NEW(solver->context->arena, struct term);
    term->candidates = ANY_NUMERIC;
    return term;
}

struct term *
term_of_type(struct solver *solver, const struct ir_type *type)
{
    struct term *term = term_unknown(solver);
    if (ir_is_numeric(type)) {
        term->is_numeric = true;
        term->candidates = candidate_bit(type);
    } else if (type->base == IR_ARRAY) {
        term->element = term_of_type(solver, type->element);
        term->has_length = true;
        term->length = type->length;
    } else {
        term->known = type;
    }
    return term;
}

struct term *
term_element(struct solver *solver, struct term *whole)
{
    whole = term_root(whole);
    if (!whole->element) {
        whole->element = term_unknown(solver);
        VECTOR_PUSH(solver->context->arena, &solver->constraints,
                    (struct constraint){RELATION_ELEMENT, .term_count = 2,
                                        .terms = {whole, whole->element}});
    }
    return whole->element;
}

struct term *
term_field(struct solver *solver, struct term *record, struct word name)
{
    record = term_root(record);
    const char *interned = ir_intern(solver->context, name.text, name.length);
    uint32_t id = ir_name_id(ir_intern_pair(solver->context, record, (uintptr_t)interned));
    while (solver->field_terms.count <= id)
        VECTOR_PUSH(solver->context->arena, &solver->field_terms, NULL);
    if (solver->field_terms.items[id])
        return solver->field_terms.items[id];

    const struct ir_type *known = record->known;
    int index = known && ir_is_record(known) ? ir_find_field(known, name.text, name.length) : -1;
    struct term *term =
        index >= 0 ? term_of_type(solver, known->fields[index].type) : term_unknown(solver);
    VECTOR_PUSH(solver->context->arena, &record->fields, (struct term_field){interned, term});
    return solver->field_terms.items[id] = term;
}

static void
unify(struct solver *solver, struct term *a, struct term *b, unsigned depth)
{
    a = term_root(a);
    b = term_root(b);
    if (a == b || depth > LIMIT_NESTING)
        return;
    b->same = a;
    a->candidates &= b->candidates;
    a->is_numeric |= b->is_numeric;
    a->is_block |= b->is_block;
    a->is_uniform |= b->is_uniform;
    a->has_dynamic_index |= b->has_dynamic_index;
    a->known = a->known ? a->known : b->known;
    a->name = a->name ? a->name : b->name;
    if (!a->has_length)
        a->length = b->has_length ? b->length : MAX(a->length, b->length);
    a->has_length |= b->has_length;

    if (a->element && b->element)
        unify(solver, a->element, b->element, depth + 1);
    else if (b->element)
        a->element = b->element;
    for_each_item (field, &b->fields)
        unify(solver, term_field(solver, a, word_of(field->name)), field->term, depth + 1);
}

void
term_unify(struct solver *solver, struct term *a, struct term *b)
{
    unify(solver, a, b, 0);
}

static bool
is_settled(struct term *term)
{
    uint64_t candidates = term_root(term)->candidates;
    return !(candidates & (candidates - 1));
}

void
solver_add(struct solver *solver, struct constraint constraint)
{
    bool has_unknown = false;
    for (unsigned i = 0; i < constraint.term_count; i++) {
        term_root(constraint.terms[i])->is_numeric = true;
        has_unknown |= !is_settled(constraint.terms[i]);
    }
    if (has_unknown)
        VECTOR_PUSH(solver->context->arena, &solver->constraints, constraint);
}

void
term_expose(struct term *term, unsigned depth)
{
    term = term_root(term);
    if (term->is_visible || depth > LIMIT_NESTING)
        return;
    term->is_visible = true;
    if (term->element)
        term_expose(term->element, depth + 1);
    for_each_item (field, &term->fields)
        term_expose(field->term, depth + 1);
}

/* ---- Solving ---- */

struct search {
    const struct constraint *constraint;
    struct ir_expr *samples[4]; /* only their types count */
    uint64_t possible[4];
};

static bool
holds(const struct search *search)
{
    const struct constraint *constraint = search->constraint;
    const struct ir_type *first = search->samples[0]->type;
    const struct ir_type *last = search->samples[constraint->term_count - 1]->type;
    enum ir_op op = constraint->detail;
    switch (constraint->relation) {
    case RELATION_OPERATION:
        if (op == IR_OP_MUL)
            op = ir_multiplication(first, search->samples[1]->type);
        if ((op == IR_OP_ALL_EQUAL || op == IR_OP_ANY_NEQUAL) && ir_is_matrix(first))
            return first == search->samples[1]->type;
        /* Mesa widens a scalar before it compares. */
        if (op >= IR_OP_LESS && op <= IR_OP_NEQUAL && first != search->samples[1]->type)
            return false;
        return ir_operands_fit(op, search->samples) &&
               ir_operation_type(op, search->samples) == last;
    case RELATION_SWIZZLE:
        return !ir_is_matrix(first) && first->rows >= constraint->detail &&
               last == ir_vector_type(first->base, constraint->width);
    case RELATION_ASSIGNMENT:
        return ir_assignment_fits(first, constraint->detail, last);
    default:
        return first->rows > 1 && first->element == last;
    }
}

static void
try_candidates(struct search *search, unsigned position)
{
    const struct constraint *constraint = search->constraint;
    if (position < constraint->term_count) {
        for_each_bit (bit, term_root(constraint->terms[position])->candidates) {
            search->samples[position]->type = candidate_type(bit);
            try_candidates(search, position + 1);
        }
    } else if (holds(search)) {
        for (unsigned i = 0; i < position; i++)
            search->possible[i] |= candidate_bit(search->samples[i]->type);
    }
}

/* Keeps the candidates that take part in some solution. True if any was dropped. */
static bool
narrow(struct search *search, const struct constraint *constraint)
{
    if (constraint->relation == RELATION_ELEMENT && !term_root(constraint->terms[0])->is_numeric)
        return false;
    search->constraint = constraint;
    memset(search->possible, 0, sizeof search->possible);
    try_candidates(search, 0);

    bool has_changed = false;
    for (unsigned i = 0; i < constraint->term_count; i++) {
        struct term *term = term_root(constraint->terms[i]);
        has_changed |= (term->candidates & ~search->possible[i]) || !term->is_numeric;
        term->candidates &= search->possible[i];
        term->is_numeric = true;
    }
    return has_changed;
}

void
solver_run(struct solver *solver)
{
    /* Rounds go alternately each way, so that a chain of uses settles in two. Stopping early only
     * leaves a field ambiguous. */
    enum { MOST_ROUNDS = 16 };
    struct search search;
    for (unsigned i = 0; i < ARRAY_LENGTH(search.samples); i++)
        search.samples[i] = ARENA_NEW(solver->context->arena, struct ir_expr);

    uint32_t count = solver->constraints.count;
    bool has_changed = true;
    for (unsigned round = 0; has_changed && round < MOST_ROUNDS; round++) {
        has_changed = false;
        for (uint32_t i = 0; i < count; i++)
            has_changed |=
                narrow(&search, &solver->constraints.items[round % 2 ? count - 1 - i : i]);
    }
}

/* ---- Answers ---- */

static void
lose(struct solver *solver, struct term *term, const char *path, const char *reason)
{
    if (!term->loss)
        term->loss = arena_printf(solver->context->arena,
                                  "printed IR does not define its structs and blocks, and %s %s; "
                                  "give the definition with --option ir_declarations='...'",
                                  path, reason);
}

/* Where nothing outside can tell, the narrowest candidate serves as well as any. */
static const struct ir_type *
answer_numeric(struct solver *solver, struct term *term, const char *path)
{
    uint64_t candidates = term->candidates;
    const struct ir_type *first = candidate_type(candidates ? __builtin_ctzll(candidates) : 0);
    if (!candidates)
        lose(solver, term, path, "is used as more than one type");
    else if (!term->is_numeric && term->is_visible)
        lose(solver, term, path, "is not used in a way that shows its type");
    else if (!is_settled(term) && term->is_visible)
        lose(solver, term, path,
             arena_printf(solver->context->arena, "could be %s or %s", first->name,
                          candidate_type(63 - __builtin_clzll(candidates))->name));
    return first;
}

static const struct ir_type *
answer_array(struct solver *solver, struct term *term, const char *path, unsigned depth)
{
    const struct ir_type *element = term_answer(solver, term->element, path, depth + 1);
    term->loss = term_root(term->element)->loss;
    bool may_be_matrix = element->base == IR_FLOAT && element->columns == 1 && element->rows > 1 &&
                         term->length <= 4;
    if (!term->has_length && term->has_dynamic_index)
        lose(solver, term, path, "is an array of unknown length");
    else if (!term->has_length && may_be_matrix && term->is_visible)
        lose(solver, term, path, "could be a matrix or an array");
    return ir_array_type(solver->context, element, MAX(term->length, 1));
}

static const struct ir_type *
answer_record(struct solver *solver, struct term *term, const char *path, unsigned depth)
{
    struct arena *arena = solver->context->arena;
    const char *name = term->name ? term->name : "unnamed";
    if (term->is_block && term->is_uniform)
        lose(solver, term, arena_printf(arena, "the uniform block %s", name),
             "needs the order and offsets of its members");
    if (!term->fields.count)
        term_unify(solver, term_field(solver, term, word_of("unused")),
                   term_of_type(solver, ir_scalar_type(IR_FLOAT)));

    struct ir_field *fields = ARENA_ARRAY(arena, struct ir_field, term->fields.count);
    for (uint32_t i = 0; i < term->fields.count; i++) {
        const struct term_field *field = &term->fields.items[i];
        const char *inner =
            arena_printf(arena, "%s.%s", term->name ? term->name : path, field->name);
        fields[i].name = field->name;
        fields[i].type = term_answer(solver, field->term, inner, depth + 1);
        if (term->is_block && ir_is_integer(ir_without_arrays(fields[i].type)))
            fields[i].qualifiers.interpolation = IR_FLAT;
        if (!term->loss)
            term->loss = term_root(field->term)->loss;
    }
    return ir_record_type(solver->context, term->is_block ? IR_INTERFACE : IR_STRUCT, name, fields,
                          term->fields.count);
}

const struct ir_type *
term_answer(struct solver *solver, struct term *term, const char *path, unsigned depth)
{
    term = term_root(term);
    if (term->known)
        return term->known;
    /* Malformed text may make a type that holds itself. */
    term->known = ir_scalar_type(IR_FLOAT);
    if (depth > LIMIT_NESTING)
        lose(solver, term, path, "nests more deeply than the limit of 256 levels");
    else if (term->name || term->fields.count)
        term->known = answer_record(solver, term, path, depth);
    else if (term->element && !term->is_numeric)
        term->known = answer_array(solver, term, path, depth);
    else
        term->known = answer_numeric(solver, term, path);
    return term->known;
}
