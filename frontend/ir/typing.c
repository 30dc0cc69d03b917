#include "frontend/ir/typing.h"

enum {
    F = 1 << IR_FLOAT,
    I = 1 << IR_INT,
    U = 1 << IR_UINT,
    B = 1 << IR_BOOL,
    S = 1 << IR_SUBROUTINE,
};

const struct ir_operator ir_operators[IR_OP_COUNT] = {
    [IR_OP_CONSTANT] = {"constant"},
    [IR_OP_VARIABLE] = {"var_ref"},
    [IR_OP_INDEX] = {"array_ref"},
    [IR_OP_FIELD] = {"record_ref"},
    [IR_OP_SWIZZLE] = {"swiz"},
    [IR_OP_CONSTRUCT] = {"construct"},
    [IR_OP_TEX] = {"tex"},
    [IR_OP_TXB] = {"txb"},
    [IR_OP_TXL] = {"txl"},
    [IR_OP_TXD] = {"txd"},
    [IR_OP_TXF] = {"txf"},
    [IR_OP_TXF_MS] = {"txf_ms"},
    [IR_OP_TXS] = {"txs"},
    [IR_OP_LOD] = {"lod"},
    [IR_OP_TG4] = {"tg4"},
    [IR_OP_QUERY_LEVELS] = {"query_levels"},
    [IR_OP_TEXTURE_SAMPLES] = {"texture_samples"},
#define OPERATOR(id, name, operand_count, rule, bases)                                             \
    [IR_OP_##id] = {name, operand_count, IR_RULE_##rule, bases},
#include "frontend/ir/operators.def"
#undef OPERATOR
};

const char *
ir_op_name(enum ir_op op)
{
    return ir_operators[op].name;
}

static const struct ir_type *
widest_type(struct ir_expr *const *operands, unsigned count)
{
    const struct ir_type *widest = operands[0]->type;
    for (unsigned i = 1; i < count; i++)
        if (operands[i]->type->component_count > widest->component_count)
            widest = operands[i]->type;
    return widest;
}

static const struct ir_type *
matrix_product_type(const struct ir_type *a, const struct ir_type *b)
{
    return ir_is_matrix(a) ? ir_matrix_type(b->columns, a->rows)
                           : ir_vector_type(IR_FLOAT, b->columns);
}

/* How many floats a packing operator takes or gives. */
static unsigned
packed_lane_count(enum ir_op op)
{
    bool has_four = op == IR_OP_PACK_SNORM_4X8 || op == IR_OP_PACK_UNORM_4X8 ||
                    op == IR_OP_UNPACK_SNORM_4X8 || op == IR_OP_UNPACK_UNORM_4X8;
    return has_four ? 4 : 2;
}

static const struct ir_type *
special_type(enum ir_op op, struct ir_expr *const *operands)
{
    switch (op) {
    case IR_OP_CSEL:
        return ir_vector_type(operands[1]->type->base, widest_type(operands, 3)->rows);
    case IR_OP_DOT:
    case IR_OP_VECTOR_EXTRACT:
        return operands[0]->type->element;
    case IR_OP_ALL_EQUAL:
    case IR_OP_ANY_NEQUAL:
        return ir_scalar_type(IR_BOOL);
    case IR_OP_MATRIX_MUL:
        return matrix_product_type(operands[0]->type, operands[1]->type);
    case IR_OP_VECTOR_INSERT:
        return operands[0]->type;
    case IR_OP_CLOCK:
        return ir_vector_type(IR_UINT, 2);
    case IR_OP_PACK_SNORM_2X16 ... IR_OP_PACK_UNORM_4X8:
        return ir_scalar_type(IR_UINT);
    default:
        return ir_vector_type(IR_FLOAT, packed_lane_count(op));
    }
}

const struct ir_type *
ir_operation_type(enum ir_op op, struct ir_expr *const *operands)
{
    const struct ir_operator *info = &ir_operators[op];
    if (info->rule == IR_RULE_SPECIAL)
        return special_type(op, operands);
    const struct ir_type *widest = widest_type(operands, info->operand_count);
    unsigned base = info->rule == IR_RULE_SAME ? operands[0]->type->base : info->rule;
    return base == widest->base ? widest : ir_vector_type(base, widest->rows);
}

static bool
is_integer_scalar(const struct ir_type *type)
{
    return ir_is_integer(type) && type->rows == 1;
}

/* The first operand that is a count, and so an integer whatever the others are. */
static unsigned
first_count_operand(enum ir_op op)
{
    switch (op) {
    case IR_OP_LSHIFT:
    case IR_OP_RSHIFT:
    case IR_OP_LDEXP:
    case IR_OP_BITFIELD_EXTRACT:
        return 1;
    case IR_OP_BITFIELD_INSERT:
        return 2;
    default:
        return 4;
    }
}

static bool
lanes_fit(enum ir_op op, struct ir_expr *const *operands)
{
    unsigned count = ir_operators[op].operand_count;
    const struct ir_type *widest = widest_type(operands, count);
    bool takes_matrices = op == IR_OP_NEG || (op >= IR_OP_ADD && op <= IR_OP_DIV);
    if (ir_is_matrix(widest) && !takes_matrices)
        return false;

    unsigned first_value = op == IR_OP_CSEL;
    for (unsigned i = 0; i < count; i++) {
        const struct ir_type *type = operands[i]->type;
        if (type->component_count != 1 &&
            (type->rows != widest->rows || type->columns != widest->columns))
            return false;
        if (i > first_value &&
            (i >= first_count_operand(op) ? !ir_is_integer(type)
                                          : type->base != operands[first_value]->type->base))
            return false;
    }
    return true;
}

bool
ir_operands_fit(enum ir_op op, struct ir_expr *const *operands)
{
    const struct ir_operator *info = &ir_operators[op];
    if (!info->operand_count)
        return true;
    const struct ir_type *a = operands[0]->type;
    const struct ir_type *b = operands[info->operand_count > 1]->type;
    if (!(info->bases >> a->base & 1))
        return false;
    if (op <= IR_OP_LOGIC_XOR && a == b && !ir_is_matrix(a))
        return true; /* the usual case: one or two like operands, lane by lane */
    for (unsigned i = 1; i < info->operand_count; i++)
        if (!ir_is_numeric(operands[i]->type))
            return false;

    switch (op) {
    case IR_OP_DOT:
    case IR_OP_ALL_EQUAL:
    case IR_OP_ANY_NEQUAL:
        return a == b && !ir_is_matrix(a);
    case IR_OP_MATRIX_MUL:
        return b->base == IR_FLOAT &&
               (ir_is_matrix(a) ? a->columns == b->rows : ir_is_matrix(b) && a->rows == b->rows);
    case IR_OP_VECTOR_INSERT:
        return !ir_is_matrix(a) && b == a->element && is_integer_scalar(operands[2]->type);
    case IR_OP_VECTOR_EXTRACT:
        return !ir_is_matrix(a) && ir_index_fits(a, b);
    case IR_OP_PACK_SNORM_2X16 ... IR_OP_PACK_UNORM_4X8:
        return a == ir_vector_type(IR_FLOAT, packed_lane_count(op));
    case IR_OP_UNPACK_SNORM_2X16 ... IR_OP_UNPACK_UNORM_4X8:
        return a->rows == 1;
    default:
        return lanes_fit(op, operands);
    }
}

bool
ir_index_fits(const struct ir_type *whole, const struct ir_type *index)
{
    return (whole->base == IR_ARRAY || (ir_is_numeric(whole) && whole->rows > 1)) &&
           is_integer_scalar(index);
}

bool
ir_parts_fit(const struct ir_type *type, struct ir_expr *const *parts, uint32_t part_count)
{
    if (!part_count || type->has_sampler)
        return false;
    uint64_t component_count = 0;
    for (uint32_t i = 0; i < part_count; i++) {
        const struct ir_type *part = parts[i]->type;
        bool fits = ir_is_numeric(type)      ? part->base == type->base
                    : type->base == IR_ARRAY ? ir_types_match(part, type->element)
                    : i < type->length       ? ir_types_match(part, type->fields[i].type)
                                             : false;
        if (!fits)
            return false;
        component_count += part->component_count;
    }
    return component_count == type->component_count;
}

bool
ir_assignment_fits(const struct ir_type *target, unsigned write_mask, const struct ir_type *value)
{
    if (!ir_is_scalar_or_vector(target))
        return !write_mask && ir_types_match(target, value);
    return write_mask && write_mask <= ir_full_mask(target) &&
           value == ir_vector_type(target->base, ir_mask_lane_count(write_mask));
}

/* ---- Variables ---- */

static const char *
block_misfit(const struct ir_variable *variable)
{
    const struct ir_type *block = variable->block;
    const struct ir_type *element = ir_without_arrays(variable->type);
    if (variable->mode < IR_MODE_UNIFORM || variable->mode == IR_MODE_SYSTEM_VALUE)
        return "cannot be a block or a member of one";
    if (!block || element->base == IR_INTERFACE)
        return block && ir_types_match(element, block) ? NULL : "must name its type as its block";
    if (variable->block_field >= block->length ||
        strcmp(block->fields[variable->block_field].name, variable->name) != 0)
        return "is not that member of its block";

    /* Either may be an array that the other has not been sized like. */
    const struct ir_type *field = block->fields[variable->block_field].type;
    bool is_unsized = !field->component_count || !variable->type->component_count;
    bool fits = is_unsized ? field->nesting == variable->type->nesting &&
                                 ir_types_match(ir_without_arrays(field), element)
                           : ir_types_match(field, variable->type);
    return fits ? NULL : "has another type in its block";
}

static const char *
port_misfit(enum nv50cc_stage stage, const struct ir_variable *variable)
{
    const struct ir_type *element = ir_without_arrays(variable->type);
    bool is_input = variable->mode == IR_MODE_INPUT;
    if (element->has_sampler)
        return "cannot pass a sampler between stages";
    if (is_input && stage == NV50CC_STAGE_GEOMETRY && variable->type->base != IR_ARRAY)
        return "must be an array, with an element for each vertex";
    if (is_input && stage == NV50CC_STAGE_VERTEX && (variable->block || !ir_is_numeric(element)))
        return "must be a scalar, vector or matrix, or an array of them";
    if (!is_input && stage == NV50CC_STAGE_FRAGMENT &&
        (variable->block || !ir_is_scalar_or_vector(element)))
        return "must be a scalar or vector, or an array of them";
    return NULL;
}

const char *
ir_variable_misfit(enum nv50cc_stage stage, const struct ir_variable *variable)
{
    const struct ir_type *type = variable->type;
    const struct ir_type *element = ir_without_arrays(type);
    if (variable->builtin)
        return variable->block ? "is built in, and cannot be in a block" : NULL;
    if (variable->mode == IR_MODE_SYSTEM_VALUE)
        return "is no system value of this stage";
    if (variable->mode == IR_MODE_BUFFER && !variable->block)
        return "must be in a storage block";
    if (element->base == IR_SUBROUTINE && variable->mode != IR_MODE_UNIFORM)
        return "has a subroutine type, so must be a uniform";
    if (type->base == IR_ARRAY && !type->element->component_count && element->base != IR_INTERFACE)
        return "can be unsized only in its first dimension";
    if (variable->block && element->has_sampler)
        return "cannot put a sampler in a block";

    const char *misfit =
        variable->block || element->base == IR_INTERFACE ? block_misfit(variable) : NULL;
    bool is_port = variable->mode == IR_MODE_INPUT || variable->mode == IR_MODE_OUTPUT;
    return misfit || !is_port ? misfit : port_misfit(stage, variable);
}

/* ---- Textures ---- */

struct expectation {
    uint8_t bases; /* 0 if the operand must be absent */
    uint8_t rows;
    bool optional;
};

static bool
meets(const struct ir_expr *operand, struct expectation expected)
{
    if (!operand)
        return !expected.bases || expected.optional;
    return expected.bases >> operand->type->base & 1 &&
           operand->type->component_count == expected.rows && !ir_is_matrix(operand->type);
}

static void
expect_operands(enum ir_op op, const struct ir_type *sampler, struct expectation *expected)
{
    uint8_t coordinates = ir_coordinate_count(sampler);
    uint8_t axes = coordinates - sampler->sampler.is_array;
    bool is_fetch = op == IR_OP_TXF || op == IR_OP_TXF_MS;
    bool is_filtered = op <= IR_OP_TXD;

    if (is_filtered || is_fetch || op == IR_OP_TG4) {
        expected[IR_TEXTURE_COORDINATE] = (struct expectation){is_fetch ? I : F, coordinates};
        expected[IR_TEXTURE_OFFSET] = (struct expectation){I, axes, true};
        if (sampler->sampler.is_shadow && !is_fetch)
            expected[IR_TEXTURE_COMPARATOR] = (struct expectation){F, 1};
    }
    if (is_filtered)
        expected[IR_TEXTURE_PROJECTOR] = (struct expectation){F, 1, true};
    if (op == IR_OP_LOD)
        expected[IR_TEXTURE_COORDINATE] = (struct expectation){F, axes};

    if (op == IR_OP_TXB || op == IR_OP_TXL)
        expected[IR_TEXTURE_LOD] = (struct expectation){F, 1};
    else if (op == IR_OP_TXD)
        expected[IR_TEXTURE_LOD] = expected[IR_TEXTURE_DDY] = (struct expectation){F, axes};
    else if (is_fetch || op == IR_OP_TXS || op == IR_OP_TG4)
        expected[IR_TEXTURE_LOD] = (struct expectation){I | U, 1, op != IR_OP_TXF_MS};
}

const char *
ir_texture_misfit(enum ir_op op, const struct ir_type *type, struct ir_expr *const *operands)
{
    static const char *const names[IR_TEXTURE_OPERAND_COUNT] = {
        "sampler",    "coordinate",        "offset",   "projector",
        "comparator", "level or gradient", "gradient",
    };
    const struct ir_expr *sampler = operands[IR_TEXTURE_SAMPLER];
    if (!sampler || sampler->type->base != IR_SAMPLER || !ir_root_variable(sampler))
        return names[IR_TEXTURE_SAMPLER];

    struct expectation expected[IR_TEXTURE_OPERAND_COUNT] = {0};
    expect_operands(op, sampler->type, expected);
    for (unsigned i = IR_TEXTURE_COORDINATE; i < IR_TEXTURE_OPERAND_COUNT; i++)
        if (!meets(operands[i], expected[i]))
            return names[i];

    bool is_count = op == IR_OP_TXS || op >= IR_OP_QUERY_LEVELS;
    unsigned base = is_count ? IR_INT : op == IR_OP_LOD ? IR_FLOAT : sampler->type->sampler.result;
    return type->base == base && !ir_is_matrix(type) ? NULL : "result type";
}
