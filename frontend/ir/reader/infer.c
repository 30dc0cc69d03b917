/* Infers the fields of the structs and blocks that Mesa names but never defines. A first, lenient
 * reading of every stage turns each use of a field into a constraint; the real reading, which
 * follows, checks the answer and reports any malformed text. */
#include "frontend/ir/reader/log.h"
#include "frontend/ir/reader/terms.h"

/* What a spelling stands for. */
struct meaning {
    struct term *variable; /* the latest declared */
    struct term *global;
    struct term *type;
    struct term *uniform; /* in any stage */
    struct term *varying;
    VECTOR(struct term *) parameters;
    unsigned signature_count;
    uint32_t form; /* the fields that belong to one form are stale in another */
    uint32_t scope;
};

struct inference {
    struct ir_context *context;
    struct scanner scanner;
    struct solver solver;
    VECTOR(struct meaning *) meanings; /* by name id */
    VECTOR(struct term *) uniforms;
    VECTOR(struct term_field) records;
    struct meaning *function;
    struct term *return_type;
    uint32_t form;
    uint32_t scope;
    unsigned depth;
};

static struct term *infer_item(struct inference *inference);

static struct meaning *
meaning_of(struct inference *inference, struct word spelling)
{
    struct arena *arena = inference->context->arena;
    uint32_t id = ir_name_id(ir_intern(inference->context, spelling.text, spelling.length));
    while (inference->meanings.count <= id)
        VECTOR_PUSH(arena, &inference->meanings, NULL);
    if (!inference->meanings.items[id])
        inference->meanings.items[id] = ARENA_NEW(arena, struct meaning);

    struct meaning *meaning = inference->meanings.items[id];
    if (meaning->form != inference->form) {
        meaning->form = inference->form;
        meaning->signature_count = meaning->parameters.count = 0;
        meaning->global = NULL;
    }
    return meaning;
}

static void
descend(struct inference *inference)
{
    if (++inference->depth > 8 * LIMIT_NESTING)
        scan_fail(&inference->scanner,
                  "an expression is too long for the types of fields to be inferred; define "
                  "the structs with --option ir_declarations='...'");
}

static void
infer_rest(struct inference *inference)
{
    while (!scan_accept(&inference->scanner, ')'))
        infer_item(inference);
}

/* ---- Declarations ---- */

static struct term *
named_type(struct inference *inference, struct word name)
{
    const struct declared *declared =
        find_declared(inference->context->recovered, DECLARED_TYPE, word_stem(name));
    const struct ir_type *type = declared ? declared->type : ir_find_type(name.text, name.length);
    if (!type)
        type = ir_find_builtin_struct(name.text, name.length);
    if (type)
        return term_of_type(&inference->solver, type);

    struct meaning *meaning = meaning_of(inference, name);
    if (!meaning->type) {
        struct word stem = word_stem(name);
        meaning->type = term_unknown(&inference->solver);
        meaning->type->name = ir_intern(inference->context, stem.text, stem.length);
        meaning->type->is_block = stem.length == name.length;
        struct term_field record = {ir_intern(inference->context, name.text, name.length),
                                    meaning->type};
        VECTOR_PUSH(inference->context->arena, &inference->records, record);
    }
    return meaning->type;
}

static struct term *
infer_type(struct inference *inference)
{
    if (!scan_accept_list(&inference->scanner, "array"))
        return named_type(inference, scan_word(&inference->scanner, "a type"));
    descend(inference);
    struct term *array = term_unknown(&inference->solver);
    array->element = infer_type(inference);
    array->length = scan_count(&inference->scanner);
    array->has_length = true;
    scan_close(&inference->scanner);
    inference->depth--;
    return array;
}

/* Stages that were printed by different runs spell one struct differently. */
static void
share_between_stages(struct inference *inference, struct term **shared, struct term *term)
{
    for (unsigned i = 0; i < LIMIT_NESTING && term_root(term)->has_length; i++)
        term = term_root(term)->element;
    term = term_root(term);
    if (!term->name)
        return;

    if (*shared && term_root(*shared)->name == term->name)
        term_unify(&inference->solver, *shared, term);
    *shared = term;
}

static struct term *
infer_declaration(struct inference *inference)
{
    struct scanner *scanner = &inference->scanner;
    bool is_uniform = false, is_varying = false, is_parameter = false;
    scan_open(scanner);
    while (!scan_accept(scanner, ')')) {
        struct word word = scan_word(scanner, "a qualifier");
        is_uniform |= WORD_IS(word, "uniform");
        is_varying |= WORD_IS(word, "shader_in") || WORD_IS(word, "shader_out");
        is_parameter |= WORD_IS(word, "in") || WORD_IS(word, "out") || WORD_IS(word, "inout") ||
                        WORD_IS(word, "const_in");
    }
    struct term *term = infer_type(inference);
    struct meaning *meaning = meaning_of(inference, scan_word(scanner, "a name"));
    scan_close(scanner);

    meaning->variable = term;
    meaning->scope = inference->scope;
    if (!inference->function)
        meaning->global = term;
    if (is_parameter && inference->function)
        VECTOR_PUSH(inference->context->arena, &inference->function->parameters, term);
    if (is_uniform || is_varying)
        share_between_stages(inference, is_uniform ? &meaning->uniform : &meaning->varying, term);
    if (is_uniform && meaning->uniform) {
        term_root(meaning->uniform)->is_uniform = true;
        VECTOR_PUSH(inference->context->arena, &inference->uniforms, meaning->uniform);
    }
    return term;
}

static void
infer_function(struct inference *inference)
{
    inference->function = meaning_of(inference, scan_word(&inference->scanner, "a name"));
    while (inference->function && scan_accept_list(&inference->scanner, "signature")) {
        inference->scope++;
        inference->function->signature_count++;
        inference->return_type = infer_type(inference);
        infer_rest(inference);
    }
    inference->function = NULL;
    inference->scope++;
}

/* ---- Expressions ---- */

static struct term *
infer_variable(struct inference *inference)
{
    struct word spelling = scan_word(&inference->scanner, "a name");
    struct meaning *meaning = meaning_of(inference, spelling);
    if (meaning->variable && meaning->scope == inference->scope)
        return meaning->variable;
    struct term *global = meaning_of(inference, word_stem(spelling))->global;
    return global ? global : term_unknown(&inference->solver);
}

static struct term *
infer_constant(struct inference *inference)
{
    struct scanner *scanner = &inference->scanner;
    struct term *term = infer_type(inference);
    bool is_array = term_root(term)->has_length;
    scan_open(scanner);
    while (!scan_accept(scanner, ')')) {
        if (!is_array && scan_accept(scanner, '(')) {
            struct term *field = term_field(&inference->solver, term, scan_word(scanner, "a name"));
            term_unify(&inference->solver, field, infer_item(inference));
            scan_close(scanner);
        } else {
            infer_item(inference);
        }
    }
    return term;
}

static struct term *
infer_index(struct inference *inference)
{
    struct term *whole = infer_item(inference);
    struct scanner ahead = inference->scanner;
    bool is_constant = scan_accept_list(&ahead, "constant") &&
                       (scan_accept_word(&ahead, "int") || scan_accept_word(&ahead, "uint"));
    whole = term_root(whole);
    whole->has_dynamic_index |= !is_constant;
    if (is_constant && !whole->has_length) {
        scan_open(&ahead);
        int64_t index = word_to_integer(&ahead, scan_word(&ahead, "a number"));
        whole->length = MAX(whole->length, MIN(index, IR_HUGE_SIZE) + 1);
    }
    /* An index is an int or a uint, as the shift count of a scalar is. */
    struct term *scalar = term_of_type(&inference->solver, ir_scalar_type(IR_INT));
    solver_add(
        &inference->solver,
        (struct constraint){
            RELATION_OPERATION, IR_OP_LSHIFT, 0, 3, {scalar, infer_item(inference), scalar}});
    return term_element(&inference->solver, whole);
}

static struct term *
infer_swizzle(struct inference *inference)
{
    struct word letters = scan_word(&inference->scanner, "a swizzle");
    struct constraint swizzle = {RELATION_SWIZZLE, .width = MIN(letters.length, 4),
                                 .term_count = 2};
    for (uint32_t i = 0; i < letters.length; i++)
        swizzle.detail = MAX(swizzle.detail, lane_of_letter(letters.text[i]) + 1);
    swizzle.terms[0] = infer_item(inference);
    swizzle.terms[1] = term_unknown(&inference->solver);
    solver_add(&inference->solver, swizzle);
    return swizzle.terms[1];
}

static struct term *
infer_operation(struct inference *inference)
{
    struct term *result = infer_type(inference);
    enum ir_op op = ir_find_operator(scan_word(&inference->scanner, "an operator"));
    struct constraint operation = {RELATION_OPERATION, op};
    while (operation.term_count < 3 && !scan_sees(&inference->scanner, ')'))
        operation.terms[operation.term_count++] = infer_item(inference);
    if (op && operation.term_count == ir_operators[op].operand_count) {
        operation.terms[operation.term_count++] = result;
        solver_add(&inference->solver, operation);
    }
    return result;
}

static struct term *
infer_texture(struct inference *inference, enum ir_op op)
{
    struct term *result = infer_type(inference);
    const struct ir_type *sampler = term_root(infer_item(inference))->known;
    if (sampler && sampler->base == IR_SAMPLER && op <= IR_OP_TXF_MS) {
        const struct ir_type *coordinate =
            ir_vector_type(op < IR_OP_TXF ? IR_FLOAT : IR_INT, ir_coordinate_count(sampler));
        term_unify(&inference->solver, infer_item(inference),
                   term_of_type(&inference->solver, coordinate));
    }
    return result;
}

/* ---- Statements ---- */

static void
infer_condition(struct inference *inference)
{
    if (!scan_sees(&inference->scanner, ')'))
        term_unify(&inference->solver, infer_item(inference),
                   term_of_type(&inference->solver, ir_scalar_type(IR_BOOL)));
}

static void
infer_assignment(struct inference *inference)
{
    unsigned mask = 0;
    if (!accept_write_mask(&inference->scanner, &mask)) {
        infer_condition(inference);
        accept_write_mask(&inference->scanner, &mask);
    }
    struct term *target = infer_item(inference);
    struct term *value = infer_item(inference);
    if (mask)
        solver_add(&inference->solver,
                   (struct constraint){RELATION_ASSIGNMENT, mask, 0, 2, {target, value}});
    else
        term_unify(&inference->solver, target, value);
}

static void
infer_call(struct inference *inference)
{
    struct scanner *scanner = &inference->scanner;
    const struct meaning *callee = meaning_of(inference, scan_word(scanner, "a name"));
    if (scan_accept_list(scanner, "var_ref"))
        scan_skip_rest(scanner);
    scan_open(scanner);
    for (uint32_t i = 0; !scan_accept(scanner, ')'); i++) {
        struct term *argument = infer_item(inference);
        if (callee->signature_count == 1 && i < callee->parameters.count)
            term_unify(&inference->solver, argument, callee->parameters.items[i]);
    }
}

/* NULL for a statement. It may leave some of the list unread. */
static struct term *
infer_list(struct inference *inference, struct word head)
{
    struct solver *solver = &inference->solver;
    if (WORD_IS(head, "var_ref"))
        return infer_variable(inference);
    if (WORD_IS(head, "swiz"))
        return infer_swizzle(inference);
    if (WORD_IS(head, "expression"))
        return infer_operation(inference);
    if (WORD_IS(head, "constant"))
        return infer_constant(inference);
    if (WORD_IS(head, "array_ref"))
        return infer_index(inference);
    if (WORD_IS(head, "record_ref")) {
        struct term *record = infer_item(inference);
        return term_field(solver, record, scan_word(&inference->scanner, "a field's name"));
    }
    if (ir_find_texture_op(head))
        return infer_texture(inference, ir_find_texture_op(head));

    if (WORD_IS(head, "assign"))
        infer_assignment(inference);
    else if (WORD_IS(head, "call"))
        infer_call(inference);
    else if (WORD_IS(head, "if") || WORD_IS(head, "discard"))
        infer_condition(inference);
    else if (WORD_IS(head, "function"))
        infer_function(inference);
    else if (WORD_IS(head, "return") && inference->return_type &&
             !scan_sees(&inference->scanner, ')'))
        term_unify(solver, infer_item(inference), inference->return_type);
    return NULL;
}

/* Any word or list. */
static struct term *
infer_item(struct inference *inference)
{
    struct scanner *scanner = &inference->scanner;
    struct term *term = NULL;
    if (scan_accept_list(scanner, "declare"))
        return infer_declaration(inference);
    if (scan_accept(scanner, '(')) {
        descend(inference);
        if (is_word_byte(*scanner->next))
            term = infer_list(inference, scan_word(scanner, "a word"));
        infer_rest(inference);
        inference->depth--;
    } else {
        scan_word(scanner, "`)'");
    }
    return term ? term : term_unknown(&inference->solver);
}

static void
infer_from_text(struct inference *inference, struct nv50cc_bytes text)
{
    struct forms program =
        ir_find_program(ir_scanner_start(inference->context->compilation, text.data, text.size));
    for_each_item (form, &program.list) {
        inference->scanner = form->start;
        inference->form++;
        inference->scope++;
        if (!form->is_own)
            infer_item(inference);
    }
}

void
infer_types(struct ir_context *context)
{
    struct ir_recovered *recovered = recovered_facts(context);
    const struct nv50cc_request *request = context->request;
    struct inference inference = {.context = context, .solver.context = context};
    for (size_t i = 0; i < request->shader_count; i++)
        if (request->shaders[i].language == NV50CC_LANGUAGE_IR)
            infer_from_text(&inference, request->shaders[i].source);

    solver_run(&inference.solver);
    for_each_item (term, &inference.uniforms)
        term_expose(*term, 0);
    recovered->inferred_count = context->name_count;
    recovered->inferred = ARENA_ARRAY(context->arena, struct inferred, context->name_count);
    for_each_item (record, &inference.records) {
        struct inferred *inferred = &recovered->inferred[ir_name_id(record->name)];
        inferred->type = term_answer(&inference.solver, record->term, record->name, 0);
        inferred->loss = term_root(record->term)->loss;
    }
}
