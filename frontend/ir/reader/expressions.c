/* Reads expressions. */
#include "frontend/ir/reader/reader.h"

static enum ir_op
find_op(struct word name, enum ir_op first, enum ir_op last)
{
    for (enum ir_op op = first; op <= last; op++)
        if (ir_operators[op].name[0] == name.text[0] && word_equals(name, ir_operators[op].name))
            return op;
    return 0;
}

enum ir_op
ir_find_operator(struct word name)
{
    if (WORD_IS(name, IR_LANEWISE_MUL_NAME))
        return IR_OP_MUL;
    return find_op(name, IR_OP_FIRST_OPERATOR, IR_OP_COUNT - 1);
}

enum ir_op
ir_find_texture_op(struct word name)
{
    return find_op(name, IR_OP_TEX, IR_OP_TEXTURE_SAMPLES);
}

static struct ir_expr *
read_value(struct reader *reader)
{
    struct ir_expr *value = ir_read_expression(reader, AS_VALUE);
    if (UNLIKELY(reader->gl_in && ir_root_variable(value) == reader->gl_in))
        READ_FAIL(reader, "gl_in can only be read member by member");
    return value;
}

/* ---- Constants ---- */

static void
read_numbers(struct reader *reader, const struct ir_type *type, uint32_t *components)
{
    struct scanner *scanner = &reader->scanner;
    for (uint32_t i = 0; i < type->component_count; i++) {
        struct word word = scan_word(scanner, "a number");
        uint32_t bits = type->base == IR_FLOAT ? word_to_float_bits(scanner, word)
                                               : (uint32_t)word_to_integer(scanner, word);
        components[i] = type->base == IR_BOOL && bits ? IR_TRUE : bits;
    }
}

static unsigned
read_field_name(struct reader *reader, const struct ir_type *record)
{
    struct word name = scan_word(&reader->scanner, "a field's name");
    int field = ir_is_record(record) ? ir_find_field(record, name.text, name.length) : -1;
    if (field < 0)
        READ_FAIL(reader, "%s has no field `%.*s'", record->name, WORD_ARGUMENTS(name));
    return field;
}

static void read_components(struct reader *reader, const struct ir_type *type,
                            uint32_t *components);

static void
read_inner_constant(struct reader *reader, const struct ir_type *type, uint32_t *components)
{
    if (!scan_accept_list(&reader->scanner, "constant"))
        scan_expected(&reader->scanner, "a constant");
    const struct ir_type *given = ir_read_type(reader);
    if (!ir_types_match(given, type))
        READ_FAIL(reader, "expected a constant of type %s, not %s", type->name, given->name);
    read_components(reader, type, components);
}

static void
read_components(struct reader *reader, const struct ir_type *type, uint32_t *components)
{
    scan_open(&reader->scanner);
    if (ir_is_numeric(type)) {
        read_numbers(reader, type, components);
    } else if (type->base == IR_ARRAY) {
        for (uint32_t i = 0; i < type->length; i++)
            read_inner_constant(reader, type->element,
                                components + i * type->element->component_count);
    } else if (type->base == IR_STRUCT) {
        memset(components, 0, type->component_count * sizeof *components);
        for (uint32_t i = 0; i < type->length; i++) {
            scan_open(&reader->scanner);
            const struct ir_field *field = &type->fields[read_field_name(reader, type)];
            read_inner_constant(reader, field->type, components + field->first_component);
            scan_close(&reader->scanner);
        }
    } else {
        READ_FAIL(reader, "there are no constants of type %s", type->name);
    }
    scan_close(&reader->scanner);
    scan_close(&reader->scanner);
}

struct ir_expr *
ir_read_constant(struct reader *reader)
{
    const struct ir_type *type = ir_read_type(reader);
    if (type->component_count > (size_t)(reader->scanner.end - reader->scanner.next))
        READ_FAIL(reader, "the text is cut off: a constant of type %s does not fit", type->name);
    if (!type->component_count)
        READ_FAIL(reader, "there are no constants of type %s", type->name);
    uint32_t *components;
    struct ir_expr *constant = ir_blank_constant(&reader->builder, type, &components);
    read_components(reader, type, components);
    return constant;
}

/* ---- Parts of values ---- */

static struct ir_expr *
read_swizzle(struct reader *reader, struct mention mention)
{
    struct word letters = scan_word(&reader->scanner, "a swizzle");
    mention.write_mask = 0;
    struct ir_expr *vector = ir_read_expression(reader, mention);
    unsigned swizzle = 0;
    for (uint32_t i = 0; i < letters.length; i++) {
        unsigned lane = lane_of_letter(letters.text[i]);
        if (UNLIKELY(i > 3 || !ir_is_scalar_or_vector(vector->type) || lane >= vector->type->rows))
            READ_FAIL(reader, "%s has no swizzle `%.*s'", vector->type->name,
                      WORD_ARGUMENTS(letters));
        swizzle |= lane << 2 * i;
    }
    scan_close(&reader->scanner);
    return ir_swizzle(&reader->builder, vector, swizzle, letters.length);
}

static struct ir_expr *
read_index(struct reader *reader, struct mention mention)
{
    mention.index_depth++;
    struct ir_expr *whole = ir_read_expression(reader, mention);
    struct ir_expr *index = read_value(reader);
    if (!ir_index_fits(whole->type, index->type))
        READ_FAIL(reader, "%s cannot be indexed by %s", whole->type->name, index->type->name);
    scan_close(&reader->scanner);
    return ir_index(&reader->builder, whole, index);
}

static struct ir_expr *
read_field(struct reader *reader, struct mention mention)
{
    mention.index_depth = 1; /* a part is written, not the whole */
    struct ir_expr *record = ir_read_expression(reader, mention);
    bool is_gl_in = record->op == IR_OP_INDEX && reader->gl_in &&
                    record->operands[0] == reader->gl_in->reference;
    struct ir_expr *field =
        is_gl_in ? mesa_gl_in_member(reader, record->operands[1],
                                     scan_word(&reader->scanner, "a member's name"))
                 : ir_field(&reader->builder, record, read_field_name(reader, record->type));
    scan_close(&reader->scanner);
    return field;
}

/* ---- Operations ---- */

/* Reads values up to the `)', after any that are already pending. The caller pops them. */
static struct ir_expr **
read_values(struct reader *reader, uint32_t first)
{
    while (!scan_accept(&reader->scanner, ')'))
        VECTOR_PUSH(reader->builder.arena, &reader->pending, read_value(reader));
    VECTOR_RESERVE(reader->builder.arena, &reader->pending, 1);
    return reader->pending.items + first;
}

static struct ir_expr *
construct(struct reader *reader, const struct ir_type *type, struct ir_expr **parts, uint32_t count)
{
    if (!ir_parts_fit(type, parts, count))
        READ_FAIL(reader, "these parts do not make up a %s", type->name);
    return ir_construct(&reader->builder, type, parts, count);
}

static struct ir_expr *
read_construct(struct reader *reader)
{
    const struct ir_type *type = ir_read_type(reader);
    uint32_t first = reader->pending.count;
    struct ir_expr **parts = read_values(reader, first);
    struct ir_expr *result = construct(reader, type, parts, reader->pending.count - first);
    reader->pending.count = first;
    return result;
}

static _Noreturn void
refuse_operands(struct reader *reader, struct word name, struct ir_expr **operands, uint32_t count)
{
    struct text types = {.arena = reader->builder.arena};
    for (uint32_t i = 0; i < MIN(count, 5); i++)
        text_printf(&types, "%s%s", i ? ", " : "", operands[i]->type->name);
    READ_FAIL(reader, "`%.*s' cannot take the operands (%s)", WORD_ARGUMENTS(name),
              text_string(&types));
}

static enum ir_op
operator_named(struct reader *reader, struct word name)
{
    if (name.length == 1 && name.text[0] == '+')
        return IR_OP_ADD;
    if (name.length == 1 && name.text[0] == '*')
        return IR_OP_MUL;
    struct binding *binding = bind_word(reader, name);
    if (!binding->op)
        binding->op = ir_find_operator(name);
    return binding->op;
}

/* Mesa gives some operators operands that ours do not take. */
static struct ir_expr *
build_loose_operation(struct reader *reader, enum ir_op op, struct word name,
                      struct ir_expr **operands)
{
    struct ir_builder *builder = &reader->builder;
    const struct ir_type *type = operands[0]->type;
    if ((op == IR_OP_ALL_EQUAL || op == IR_OP_ANY_NEQUAL) && ir_is_matrix(type) &&
        type == operands[1]->type)
        return ir_compare_whole(builder, op == IR_OP_ALL_EQUAL, operands[0], operands[1]);

    if (op == IR_OP_LRP && ir_is_integer(type) && type == operands[1]->type &&
        ir_operands_fit(IR_OP_MUL, operands + 1)) {
        struct ir_expr *start = ir_reusable(builder, operands[0]);
        struct ir_expr *span = ir_binary(builder, IR_OP_SUB, operands[1], start);
        return ir_binary(builder, IR_OP_ADD, start,
                         ir_binary(builder, IR_OP_MUL, span, operands[2]));
    }
    refuse_operands(reader, name, operands, ir_operators[op].operand_count);
}

static struct ir_expr *
build_operation(struct reader *reader, struct open_operation open, struct ir_expr **operands,
                uint32_t count)
{
    enum ir_op op = operator_named(reader, open.name);
    if (UNLIKELY(!op)) {
        if (WORD_IS(open.name, "vector"))
            return construct(reader, open.type, operands, count);
        if (WORD_IS(open.name, "ubo_load") && count == 2)
            return mesa_block_load(reader, open.type, operands[0], operands[1]);
        READ_FAIL(reader, "the operator `%.*s' is unknown, or beyond Tesla",
                  WORD_ARGUMENTS(open.name));
    }
    if (count != ir_operators[op].operand_count)
        refuse_operands(reader, open.name, operands, count);

    if (open.name.text[0] == '*')
        op = ir_multiplication(operands[0]->type, operands[1]->type);
    if (LIKELY(ir_operands_fit(op, operands)))
        return ir_operation(&reader->builder, op, operands);

    return build_loose_operation(reader, op, open.name, operands);
}

/* a + b + c + ... opens every operation before it closes one. That is not nesting, so the open
 * ones wait on a stack of their own. */
static struct ir_expr *
read_operation(struct reader *reader)
{
    struct arena *arena = reader->builder.arena;
    uint32_t outer_count = reader->open_operations.count;
    do {
        struct open_operation open = {.type = ir_read_type(reader)};
        open.name = scan_word(&reader->scanner, "an operator");
        VECTOR_PUSH(arena, &reader->open_operations, open);
    } while (scan_accept_list(&reader->scanner, "expression"));

    uint32_t first = reader->pending.count;
    struct ir_expr *result = NULL;
    while (reader->open_operations.count > outer_count) {
        if (result)
            VECTOR_PUSH(arena, &reader->pending, result);
        struct ir_expr **operands = read_values(reader, first);
        struct open_operation open = reader->open_operations.items[--reader->open_operations.count];
        result = build_operation(reader, open, operands, reader->pending.count - first);
        reader->pending.count = first;
        if (UNLIKELY(result->type != open.type))
            READ_FAIL(reader, "`%.*s' gives %s here, not %s", WORD_ARGUMENTS(open.name),
                      result->type->name, open.type->name);
    }
    return result;
}

/* ---- Textures ---- */

/* An absent operand is 0, 1 or (). The two gradients are in a list of their own. */
static unsigned
read_texture_items(struct reader *reader, struct ir_expr **items)
{
    struct scanner *scanner = &reader->scanner;
    unsigned count = 0;
    while (count < IR_TEXTURE_SLOT_COUNT && !scan_sees(scanner, ')')) {
        struct scanner inside = *scanner;
        if (scan_accept_word(scanner, "0") || scan_accept_word(scanner, "1")) {
            items[count++] = NULL;
        } else if (!scan_accept(&inside, '(') || is_word_byte(*inside.next)) {
            items[count++] = read_value(reader);
        } else {
            *scanner = inside;
            items[count++] = scan_sees(scanner, ')') ? NULL : read_value(reader);
            if (items[count - 1])
                items[count++] = read_value(reader);
            scan_close(scanner);
        }
    }
    scan_close(scanner);
    return count;
}

static struct ir_expr *
read_texture(struct reader *reader, enum ir_op op)
{
    const struct ir_type *type = ir_read_type(reader);
    struct ir_expr *items[IR_TEXTURE_SLOT_COUNT + 1];
    unsigned count = read_texture_items(reader, items);

    uint8_t slots[IR_TEXTURE_SLOT_COUNT];
    unsigned wanted = ir_texture_slots(op, false, slots);
    if (count > wanted)
        wanted = ir_texture_slots(op, true, slots);
    if (count != wanted)
        READ_FAIL(reader, "`%s' has the wrong number of operands", ir_op_name(op));

    struct ir_expr *operands[IR_TEXTURE_SLOT_COUNT] = {0};
    for (unsigned i = 0; i < count; i++)
        operands[slots[i]] = items[i];
    if (operands[IR_TEXTURE_SPARSE] || operands[IR_TEXTURE_CLAMP])
        READ_FAIL(reader, "Tesla has no sparse or clamped textures");
    const char *misfit = ir_texture_misfit(op, type, operands);
    if (misfit)
        READ_FAIL(reader, "`%s' has a wrong or missing %s", ir_op_name(op), misfit);
    return ir_texture(&reader->builder, op, type, operands);
}

/* ---- Any expression ---- */

static struct ir_expr *
read_compound(struct reader *reader, struct mention mention)
{
    struct scanner *scanner = &reader->scanner;
    if (scan_accept_word(scanner, "swiz"))
        return read_swizzle(reader, mention);
    if (scan_accept_word(scanner, "expression"))
        return read_operation(reader);
    if (scan_accept_word(scanner, "constant"))
        return ir_read_constant(reader);
    if (scan_accept_word(scanner, "array_ref"))
        return read_index(reader, mention);
    if (scan_accept_word(scanner, "record_ref"))
        return read_field(reader, mention);
    if (scan_accept_word(scanner, "construct"))
        return read_construct(reader);

    struct scanner before = *scanner;
    enum ir_op op = ir_find_texture_op(scan_word(scanner, "an expression"));
    if (!op)
        scan_expected(scanner->next >= scanner->end ? scanner : &before, "an expression");
    return read_texture(reader, op);
}

struct ir_expr *
ir_read_expression(struct reader *reader, struct mention mention)
{
    struct scanner *scanner = &reader->scanner;
    if (UNLIKELY(!scan_accept(scanner, '(')))
        scan_expected(scanner, "an expression");
    if (scan_accept_word(scanner, "var_ref")) {
        struct word spelling = scan_word(scanner, "a name");
        scan_close(scanner);
        return ir_resolve_variable(reader, spelling, mention);
    }

    if (++reader->expression_depth > reader->deepest)
        READ_FAIL(reader, "expressions nest more deeply than the limit of %u levels",
                  reader->deepest);
    struct ir_expr *expr = read_compound(reader, mention);
    reader->expression_depth--;
    return expr;
}
