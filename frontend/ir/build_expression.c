/* The constructors of expressions. */
#include "frontend/ir/build.h"
#include "frontend/ir/evaluate.h"
#include "frontend/ir/expand.h"
#include "frontend/ir/typing.h"

/* `extra` bytes follow the node. */
static inline struct ir_expr *
allocate(struct ir_builder *builder, enum ir_op op, const struct ir_type *type, size_t extra)
{
    struct ir_expr *expr = arena_take(builder->arena, 1, sizeof *expr + extra);
    *expr = (struct ir_expr){.op = op, .type = type};
    return expr;
}

/* An operand that is too deep goes into a temporary, unless it must stay a place. */
static inline struct ir_expr *
new_node(struct ir_builder *builder, enum ir_op op, const struct ir_type *type,
         struct ir_expr *const *operands, uint32_t count)
{
    struct ir_expr *expr = allocate(builder, op, type, count * sizeof *operands);
    unsigned depth = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct ir_expr *operand = operands[i];
        if (operand && UNLIKELY(operand->depth >= IR_DEEPEST) &&
            !(i == 0 && op < IR_OP_FIRST_OPERATOR && ir_root_variable(operand)))
            operand = ir_snapshot(builder, operand);
        if (operand)
            depth = MAX(depth, operand->depth);
        expr->operands[i] = operand;
    }
    expr->operand_count = count;
    expr->depth = MIN(depth, IR_DEEPEST) + 1;
    return expr;
}

/* ---- Constants ---- */

struct ir_expr *
ir_constant(struct ir_builder *builder, const struct ir_type *type, const uint32_t *components)
{
    struct ir_expr *expr = allocate(builder, IR_OP_CONSTANT, type, 0);
    expr->components = components;
    return expr;
}

struct ir_expr *
ir_blank_constant(struct ir_builder *builder, const struct ir_type *type, uint32_t **components)
{
    struct ir_expr *expr =
        allocate(builder, IR_OP_CONSTANT, type, (size_t)type->component_count * sizeof(uint32_t));
    expr->components = *components = (uint32_t *)(expr + 1);
    return expr;
}

struct ir_expr *
ir_uniform_constant(struct ir_builder *builder, const struct ir_type *type, uint32_t bits)
{
    uint32_t *components;
    struct ir_expr *expr = ir_blank_constant(builder, type, &components);
    for (uint32_t i = 0; i < type->component_count; i++)
        components[i] = bits;
    return expr;
}

struct ir_expr *
ir_float(struct ir_builder *builder, float value)
{
    return ir_uniform_constant(builder, ir_scalar_type(IR_FLOAT), float_to_bits(value));
}

struct ir_expr *
ir_int(struct ir_builder *builder, int32_t value)
{
    return ir_uniform_constant(builder, ir_scalar_type(IR_INT), value);
}

struct ir_expr *
ir_uint(struct ir_builder *builder, uint32_t value)
{
    return ir_uniform_constant(builder, ir_scalar_type(IR_UINT), value);
}

struct ir_expr *
ir_bool(struct ir_builder *builder, bool value)
{
    return ir_uniform_constant(builder, ir_scalar_type(IR_BOOL), value ? IR_TRUE : 0);
}

/* ---- Parts of values ---- */

static uint32_t
clamped_index(const struct ir_type *whole, const struct ir_expr *index)
{
    uint32_t value = index->components[0];
    if (index->type->base == IR_INT && (int32_t)value < 0)
        return 0;
    uint32_t count = ir_element_count(whole);
    return MIN(value, count ? count - 1 : IR_HUGE_SIZE);
}

static void
note_constant_index(const struct ir_expr *array, int32_t index)
{
    if (array->op == IR_OP_VARIABLE) {
        array->variable->highest_index = MAX(array->variable->highest_index, index);
    } else if (array->op == IR_OP_INDEX && array->operands[0]->op == IR_OP_VARIABLE) {
        struct ir_variable *variable = array->operands[0]->variable;
        variable->highest_inner_index = MAX(variable->highest_inner_index, index);
    }
}

struct ir_expr *
ir_index(struct ir_builder *builder, struct ir_expr *whole, struct ir_expr *index)
{
    const struct ir_type *element = whole->type->element;
    if (ir_is_constant(index)) {
        uint32_t position = clamped_index(whole->type, index);
        if (ir_is_constant(whole))
            return ir_constant(builder, element,
                               whole->components + position * element->component_count);
        if (ir_is_scalar_or_vector(whole->type))
            return ir_swizzle(builder, whole, position, 1);
        if (position != index->components[0])
            index = ir_int(builder, position);
        if (whole->type->base == IR_ARRAY)
            note_constant_index(whole, position);
    } else {
        struct ir_variable *root = ir_root_variable(whole);
        if (root)
            root->has_dynamic_index = true;
    }
    return new_node(builder, IR_OP_INDEX, element, (struct ir_expr *[]){whole, index}, 2);
}

struct ir_expr *
ir_element(struct ir_builder *builder, struct ir_expr *whole, uint32_t index)
{
    return ir_index(builder, whole, ir_int(builder, index));
}

struct ir_expr *
ir_field(struct ir_builder *builder, struct ir_expr *record, unsigned field)
{
    const struct ir_field *chosen = &record->type->fields[field];
    if (ir_is_constant(record))
        return ir_constant(builder, chosen->type, record->components + chosen->first_component);
    struct ir_expr *expr = new_node(builder, IR_OP_FIELD, chosen->type, &record, 1);
    expr->field = field;
    return expr;
}

uint32_t
ir_part_count(const struct ir_type *type)
{
    return ir_is_record(type) ? type->length : ir_element_count(type);
}

struct ir_expr *
ir_part(struct ir_builder *builder, struct ir_expr *whole, uint32_t index)
{
    return ir_is_record(whole->type) ? ir_field(builder, whole, index)
                                     : ir_element(builder, whole, index);
}

struct ir_expr *
ir_swizzle(struct ir_builder *builder, struct ir_expr *vector, unsigned swizzle,
           unsigned lane_count)
{
    if (vector->op == IR_OP_SWIZZLE) {
        unsigned composed = 0;
        for (unsigned i = 0; i < lane_count; i++)
            composed |= ir_swizzle_lane(vector->swizzle, ir_swizzle_lane(swizzle, i)) << 2 * i;
        swizzle = composed;
        vector = vector->operands[0];
    }
    unsigned used_bits = (1u << 2 * lane_count) - 1;
    swizzle &= used_bits;
    if (lane_count == vector->type->rows && swizzle == (IR_SWIZZLE(0, 1, 2, 3) & used_bits))
        return vector;

    const struct ir_type *type = ir_vector_type(vector->type->base, lane_count);
    if (ir_is_constant(vector)) {
        uint32_t *components;
        struct ir_expr *constant = ir_blank_constant(builder, type, &components);
        for (unsigned i = 0; i < lane_count; i++)
            components[i] = vector->components[ir_swizzle_lane(swizzle, i)];
        return constant;
    }
    struct ir_expr *expr = new_node(builder, IR_OP_SWIZZLE, type, &vector, 1);
    expr->swizzle = swizzle;
    return expr;
}

struct ir_expr *
ir_lanes(struct ir_builder *builder, struct ir_expr *vector, unsigned first, unsigned count)
{
    return ir_swizzle(builder, vector, IR_SWIZZLE(0, 1, 2, 3) >> 2 * first, count);
}

struct ir_expr *
ir_masked_lanes(struct ir_builder *builder, struct ir_expr *vector, unsigned mask)
{
    unsigned swizzle = 0;
    unsigned count = 0;
    for_each_bit (lane, mask)
        swizzle |= lane << 2 * count++;
    return ir_swizzle(builder, vector, swizzle, count);
}

struct ir_expr *
ir_splat(struct ir_builder *builder, struct ir_expr *value, unsigned lane_count)
{
    return value->type->rows == 1 ? ir_swizzle(builder, value, 0, lane_count) : value;
}

/* ---- Operations ---- */

static inline bool
all_constant(struct ir_expr *const *operands, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!ir_is_constant(operands[i]))
            return false;
    return count > 0;
}

struct ir_expr *
ir_construct(struct ir_builder *builder, const struct ir_type *type, struct ir_expr *const *parts,
             uint32_t part_count)
{
    if (part_count == 1 && parts[0]->type == type)
        return parts[0];
    if (!all_constant(parts, part_count))
        return new_node(builder, IR_OP_CONSTRUCT, type, parts, part_count);

    uint32_t *next;
    struct ir_expr *constant = ir_blank_constant(builder, type, &next);
    for (uint32_t i = 0; i < part_count; i++)
        for (uint32_t j = 0; j < parts[i]->type->component_count; j++)
            *next++ = parts[i]->components[j];
    return constant;
}

static struct ir_expr *
fold(struct ir_builder *builder, enum ir_op op, const struct ir_type *type,
     struct ir_expr *const *operands, unsigned count)
{
    struct ir_value values[3];
    for (unsigned i = 0; i < count; i++)
        values[i] = (struct ir_value){operands[i]->type, operands[i]->components};
    uint32_t *components;
    struct ir_expr *constant = ir_blank_constant(builder, type, &components);
    ir_evaluate(op, type, values, components);
    return constant;
}

struct ir_expr *
ir_operation(struct ir_builder *builder, enum ir_op op, struct ir_expr *const *operands)
{
    if (op >= IR_OP_FIRST_EXPANDED)
        return ir_expand(builder, op, operands);

    unsigned count = ir_operators[op].operand_count;
    const struct ir_type *type = ir_operation_type(op, operands);
    if (all_constant(operands, count))
        return fold(builder, op, type, operands, count);

    if (op == IR_OP_CSEL && all_constant(operands + 1, 2))
        builder->shader->constructs |= IR_HAS_CONSTANT_CSEL;
    if (op >= IR_OP_DDX && op <= IR_OP_DDY_FINE)
        builder->shader->constructs |= IR_HAS_DERIVATIVE;
    return new_node(builder, op, type, operands, count);
}

struct ir_expr *
ir_unary(struct ir_builder *builder, enum ir_op op, struct ir_expr *a)
{
    return ir_operation(builder, op, &a);
}

struct ir_expr *
ir_binary(struct ir_builder *builder, enum ir_op op, struct ir_expr *a, struct ir_expr *b)
{
    return ir_operation(builder, op, (struct ir_expr *[]){a, b});
}

struct ir_expr *
ir_ternary(struct ir_builder *builder, enum ir_op op, struct ir_expr *a, struct ir_expr *b,
           struct ir_expr *c)
{
    return ir_operation(builder, op, (struct ir_expr *[]){a, b, c});
}

struct ir_expr *
ir_multiply(struct ir_builder *builder, struct ir_expr *a, struct ir_expr *b)
{
    return ir_binary(builder, ir_multiplication(a->type, b->type), a, b);
}

struct ir_expr *
ir_compare_whole(struct ir_builder *builder, bool equal, struct ir_expr *a, struct ir_expr *b)
{
    const struct ir_type *type = a->type;
    if (ir_is_scalar(type))
        return ir_binary(builder, equal ? IR_OP_EQUAL : IR_OP_NEQUAL, a, b);
    if (ir_is_scalar_or_vector(type))
        return ir_binary(builder, equal ? IR_OP_ALL_EQUAL : IR_OP_ANY_NEQUAL, a, b);

    a = ir_reusable(builder, a);
    b = ir_reusable(builder, b);
    struct ir_expr *result = NULL;
    for (uint32_t i = 0; i < ir_part_count(type); i++) {
        struct ir_expr *part =
            ir_compare_whole(builder, equal, ir_part(builder, a, i), ir_part(builder, b, i));
        result = result ? ir_binary(builder, equal ? IR_OP_LOGIC_AND : IR_OP_LOGIC_OR, result, part)
                        : part;
    }
    return result ? result : ir_bool(builder, equal);
}

struct ir_expr *
ir_convert(struct ir_builder *builder, struct ir_expr *value, enum ir_base base)
{
    static const uint8_t conversions[4][4] = {
        [IR_FLOAT] = {[IR_INT] = IR_OP_F2I, [IR_UINT] = IR_OP_F2U, [IR_BOOL] = IR_OP_F2B},
        [IR_INT] = {[IR_FLOAT] = IR_OP_I2F, [IR_UINT] = IR_OP_I2U, [IR_BOOL] = IR_OP_I2B},
        [IR_UINT] = {[IR_FLOAT] = IR_OP_U2F, [IR_INT] = IR_OP_U2I, [IR_BOOL] = IR_OP_I2B},
        [IR_BOOL] = {[IR_FLOAT] = IR_OP_B2F, [IR_INT] = IR_OP_B2I, [IR_UINT] = IR_OP_B2I},
    };
    /* A bool becomes a uint by way of int. */
    while (value->type->base != base)
        value = ir_unary(builder, conversions[value->type->base][base], value);
    return value;
}

struct ir_expr *
ir_texture(struct ir_builder *builder, enum ir_op op, const struct ir_type *type,
           struct ir_expr *const operands[IR_TEXTURE_OPERAND_COUNT])
{
    if (op == IR_OP_TEX || op == IR_OP_TXB || op == IR_OP_LOD)
        builder->shader->constructs |= IR_HAS_DERIVATIVE;
    return new_node(builder, op, type, operands, IR_TEXTURE_OPERAND_COUNT);
}

struct ir_expr *
ir_rebuild(struct ir_builder *builder, const struct ir_expr *expr, struct ir_expr *const *operands)
{
    switch (expr->op) {
    case IR_OP_INDEX:
        return ir_index(builder, operands[0], operands[1]);
    case IR_OP_FIELD:
        return ir_field(builder, operands[0], expr->field);
    case IR_OP_SWIZZLE:
        return ir_swizzle(builder, operands[0], expr->swizzle, expr->type->rows);
    case IR_OP_CONSTRUCT:
        return ir_construct(builder, expr->type, operands, expr->operand_count);
    case IR_OP_TEX ... IR_OP_TEXTURE_SAMPLES:
        return ir_texture(builder, expr->op, expr->type, operands);
    default:
        return ir_operation(builder, expr->op, operands);
    }
}

/* ---- Using a value more than once ---- */

struct ir_expr *
ir_snapshot(struct ir_builder *builder, struct ir_expr *value)
{
    if (ir_is_constant(value))
        return value;
    if (value->type->has_sampler && ir_root_variable(value))
        return ir_pin_indices(builder, value);
    struct ir_expr *temporary = ir_use(ir_new_temporary(builder, value->type));
    ir_assign_masked(builder, temporary, ir_full_mask(value->type), value);
    return temporary;
}

struct ir_expr *
ir_reusable(struct ir_builder *builder, struct ir_expr *value)
{
    const struct ir_expr *part = value;
    while (part->op == IR_OP_FIELD || part->op == IR_OP_SWIZZLE ||
           (part->op == IR_OP_INDEX && ir_is_constant(part->operands[1])))
        part = part->operands[0];
    return part->op == IR_OP_VARIABLE ? value : ir_snapshot(builder, value);
}

struct ir_expr *
ir_pin_indices(struct ir_builder *builder, struct ir_expr *place)
{
    if (place->op < IR_OP_INDEX || place->op > IR_OP_SWIZZLE)
        return place;
    struct ir_expr *operands[2] = {ir_pin_indices(builder, place->operands[0])};
    bool has_changed = operands[0] != place->operands[0];
    if (place->op == IR_OP_INDEX) {
        operands[1] = ir_snapshot(builder, place->operands[1]);
        has_changed |= operands[1] != place->operands[1];
    }
    return has_changed ? ir_rebuild(builder, place, operands) : place;
}
