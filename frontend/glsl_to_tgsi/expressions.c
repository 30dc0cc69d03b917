/* Evaluates expressions to scalars, splitting matrices into their columns. */
#include "frontend/glsl_to_tgsi/translator.h"

static NOINLINE void
evaluate_lanewise(struct translator *translator, const struct ir_expr *expr, struct scalar *result)
{
    struct scalar values[3][LARGEST_MATRIX];
    unsigned count = expr->type->component_count;
    for (unsigned i = 0; i < expr->operand_count; i++) {
        evaluate(translator, expr->operands[i], values[i]);
        for (unsigned lane = expr->operands[i]->type->component_count; lane < count; lane++)
            values[i][lane] = values[i][0];
    }

    unsigned rows = expr->type->rows;
    for (unsigned start = 0; start < count; start += rows)
        compute(translator, expr->op, expr->operands[0]->type->base, rows,
                LANES(values[0] + start, values[1] + start, values[2] + start), result + start);
}

static bool
is_vertical_derivative(const struct ir_expr *expr)
{
    return expr->op >= IR_OP_DDY && expr->op <= IR_OP_DDY_FINE;
}

/* The hardware's y may run against GL's, which under abs() makes no difference. */
static NOINLINE void
evaluate_vertical_derivative(struct translator *translator, const struct ir_expr *expr,
                             bool is_absolute, struct scalar *result)
{
    evaluate_lanewise(translator, expr, result);
    compute(translator, is_absolute ? IR_OP_ABS : IR_OP_MUL, IR_FLOAT, expr->type->rows,
            LANES(result, splat(window_transform(translator, 0)).lanes), result);
}

static void
matrix_times_vector(struct translator *translator, const struct ir_type *type,
                    const struct scalar *matrix, const struct scalar *vector, struct scalar *result)
{
    unsigned rows = type->rows;
    compute(translator, IR_OP_MUL, IR_FLOAT, rows, LANES(matrix, splat(vector[0]).lanes), result);
    for (unsigned column = 1; column < type->columns; column++)
        compute(translator, IR_OP_FMA, IR_FLOAT, rows,
                LANES(matrix + column * rows, splat(vector[column]).lanes, result), result);
}

/* Gives the dot products one register, so that what follows can work on all of them at once. */
static void
vector_times_matrix(struct translator *translator, const struct ir_type *type,
                    const struct scalar *vector, const struct scalar *matrix, struct scalar *result)
{
    struct tgsi_program *program = translator->program;
    struct tgsi_operand shared = tgsi_new_temporary(program);
    for (unsigned column = 0; column < type->columns; column++) {
        uint32_t start = program->instructions.count;
        result[column] = compute_dot(translator, type->rows, vector, matrix + column * type->rows);
        if (program->instructions.count == start)
            continue;
        struct tgsi_instruction *dot =
            &program->instructions.items[program->instructions.count - 1];
        if (tgsi_opcodes[dot->opcode].shape != TGSI_SHAPE_DOT)
            continue;
        dot->destination = shared;
        dot->write_mask = 1 << column;
        result[column] = register_scalar(TGSI_FILE_TEMPORARY, shared.index, column);
    }
}

static NOINLINE void
evaluate_matrix_product(struct translator *translator, const struct ir_expr *expr,
                        struct scalar *result)
{
    const struct ir_type *left_type = expr->operands[0]->type;
    const struct ir_type *right_type = expr->operands[1]->type;
    struct scalar left[LARGEST_MATRIX];
    struct scalar right[LARGEST_MATRIX];
    evaluate(translator, expr->operands[0], left);
    evaluate(translator, expr->operands[1], right);

    if (!ir_is_matrix(left_type)) {
        vector_times_matrix(translator, right_type, left, right, result);
        return;
    }
    for (unsigned column = 0; column < right_type->columns; column++)
        matrix_times_vector(translator, left_type, left, right + column * right_type->rows,
                            result + column * left_type->rows);
}

static struct scalar
compare_vectors(struct translator *translator, bool all_equal, const struct ir_type *type,
                const struct scalar *a, const struct scalar *b)
{
    struct scalar lanes[4];
    compute(translator, all_equal ? IR_OP_EQUAL : IR_OP_NEQUAL, type->base, type->rows, LANES(a, b),
            lanes);
    for (unsigned count = type->rows; count > 1; count -= count / 2)
        compute(translator, all_equal ? IR_OP_LOGIC_AND : IR_OP_LOGIC_OR, IR_BOOL, count / 2,
                LANES(lanes, lanes + count - count / 2), lanes);
    return lanes[0];
}

static NOINLINE void
evaluate_across_lanes(struct translator *translator, const struct ir_expr *expr,
                      struct scalar *result)
{
    const struct ir_type *type = expr->operands[0]->type;
    struct scalar a[4];
    struct scalar b[4];
    evaluate(translator, expr->operands[0], a);
    evaluate(translator, expr->operands[1], b);

    if (expr->op == IR_OP_DOT) {
        *result = compute_dot(translator, type->rows, a, b);
    } else if (expr->op == IR_OP_VECTOR_INSERT) {
        static const struct scalar numbers[4] = {{0}, {1}, {2}, {3}};
        struct splat chosen = splat(evaluate_scalar(translator, expr->operands[2]));
        compute(translator, IR_OP_EQUAL, IR_UINT, type->rows, LANES(chosen.lanes, numbers),
                chosen.lanes);
        compute(translator, IR_OP_CSEL, IR_BOOL, type->rows,
                LANES(chosen.lanes, splat(b[0]).lanes, a), result);
    } else {
        *result = compare_vectors(translator, expr->op == IR_OP_ALL_EQUAL, type, a, b);
    }
}

static NOINLINE void
evaluate_swizzle(struct translator *translator, const struct ir_expr *expr, struct scalar *result)
{
    struct scalar whole[4];
    evaluate(translator, expr->operands[0], whole);
    for (unsigned lane = 0; lane < expr->type->rows; lane++)
        result[lane] = whole[ir_swizzle_lane(expr->swizzle, lane)];
}

static NOINLINE void
evaluate_parts(struct translator *translator, const struct ir_expr *expr, struct scalar *result)
{
    for (uint32_t i = 0; i < expr->operand_count; i++) {
        evaluate(translator, expr->operands[i], result);
        result += expr->operands[i]->type->component_count;
    }
}

static NOINLINE void
evaluate_clock(struct translator *translator, struct scalar *result)
{
    give_result(translator, emit_instruction(translator, TGSI_CLOCK), TGSI_X | TGSI_Y, result);
}

void
evaluate(struct translator *translator, const struct ir_expr *expr, struct scalar *result)
{
    spend_steps(translator, 1);
    switch (expr->op) {
    case IR_OP_CONSTANT:
        for (uint32_t i = 0; i < expr->type->component_count; i++)
            result[i] = constant_scalar(expr->components[i]);
        break;
    case IR_OP_VARIABLE:
    case IR_OP_INDEX:
    case IR_OP_FIELD:
        read_expr(translator, expr, result);
        break;
    case IR_OP_SWIZZLE:
        evaluate_swizzle(translator, expr, result);
        break;
    case IR_OP_CONSTRUCT:
        evaluate_parts(translator, expr, result);
        break;
    case IR_OP_DOT:
    case IR_OP_ALL_EQUAL:
    case IR_OP_ANY_NEQUAL:
    case IR_OP_VECTOR_INSERT:
        evaluate_across_lanes(translator, expr, result);
        break;
    case IR_OP_MATRIX_MUL:
        evaluate_matrix_product(translator, expr, result);
        break;
    case IR_OP_CLOCK:
        evaluate_clock(translator, result);
        break;
    default:
        if (ir_op_is_texture(expr->op))
            evaluate_texture(translator, expr, result);
        else if (is_vertical_derivative(expr))
            evaluate_vertical_derivative(translator, expr, false, result);
        else if (expr->op == IR_OP_ABS && is_vertical_derivative(expr->operands[0]))
            evaluate_vertical_derivative(translator, expr->operands[0], true, result);
        else
            evaluate_lanewise(translator, expr, result);
    }
}
