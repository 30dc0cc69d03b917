/* The expansions of built-in functions on matrices. */
#include "frontend/glsl/builtins/expansions.h"

/* A square matrix, and the minors that have been worked out so far. */
struct minors {
    struct builtin_call *call;
    struct ir_expr *matrix;
    unsigned all;                  /* a bit for each column, or row */
    struct ir_expr *known[16][16]; /* by the columns and the rows that they keep */
};

static struct ir_expr *
entry(struct builtin_call *call, struct ir_expr *matrix, unsigned column, unsigned row)
{
    return ir_lanes(call->builder, ir_element(call->builder, matrix, column), row, 1);
}

struct ir_expr *
expand_outer_product(struct builtin_call *call)
{
    struct ir_expr *column = KEEP(call->arguments[0]);
    struct ir_expr *row = KEEP(call->arguments[1]);
    struct ir_expr *columns[4];
    unsigned count = row->type->rows;
    for (unsigned i = 0; i < count; i++)
        columns[i] = MUL(column, ir_lanes(call->builder, row, i, 1));
    return ir_construct(call->builder, ir_matrix_type(count, column->type->rows), columns, count);
}

struct ir_expr *
expand_transpose(struct builtin_call *call)
{
    struct ir_expr *matrix = KEEP(call->arguments[0]);
    const struct ir_type *type = matrix->type;
    struct ir_expr *entries[16];
    unsigned count = 0;
    for (unsigned row = 0; row < type->rows; row++)
        for (unsigned column = 0; column < type->columns; column++)
            entries[count++] = entry(call, matrix, column, row);
    return ir_construct(call->builder, ir_matrix_type(type->rows, type->columns), entries, count);
}

/* Expands along one column. Taking the one whose partner (0 with 1, 2 with 3) is absent leaves
 * the same twelve 2 by 2 minors under all sixteen cofactors of a mat4. */
static struct ir_expr *
minor_of(struct minors *minors, unsigned columns, unsigned rows)
{
    struct builtin_call *call = minors->call;
    struct ir_expr **known = &minors->known[columns][rows];
    if (*known)
        return *known;
    unsigned column = (columns & 7) == 7 && columns != minors->all ? 2
                      : columns == 0xb                             ? 3
                                                                   : __builtin_ctz(columns);
    unsigned others = columns & ~(1u << column);
    if (!others)
        return *known = entry(call, minors->matrix, column, __builtin_ctz(rows));

    /* The column is the first, or the last of three, so the first term is always positive. */
    struct ir_expr *sum = NULL;
    bool subtracts = false;
    for_each_bit (row, rows) {
        struct ir_expr *rest = minor_of(minors, others, rows & ~(1u << row));
        struct ir_expr *term = MUL(entry(call, minors->matrix, column, row), rest);
        sum = !sum ? term : subtracts ? SUB(sum, term) : ADD(sum, term);
        subtracts = !subtracts;
    }
    return *known = KEEP(sum);
}

static void
start_minors(struct minors *minors, struct builtin_call *call)
{
    struct ir_expr *matrix = KEEP(call->arguments[0]);
    *minors = (struct minors){call, matrix, (1u << matrix->type->rows) - 1};
}

struct ir_expr *
expand_determinant(struct builtin_call *call)
{
    struct minors minors;
    start_minors(&minors, call);
    return minor_of(&minors, minors.all, minors.all);
}

struct ir_expr *
expand_inverse(struct builtin_call *call)
{
    struct minors minors;
    start_minors(&minors, call);
    const struct ir_type *type = minors.matrix->type;
    struct ir_expr *scale = KEEP(UNARY(RCP, minor_of(&minors, minors.all, minors.all)));

    struct ir_expr *entries[16];
    unsigned count = 0;
    for (unsigned column = 0; column < type->columns; column++) {
        for (unsigned row = 0; row < type->rows; row++) {
            struct ir_expr *cofactor =
                minor_of(&minors, minors.all & ~(1u << row), minors.all & ~(1u << column));
            entries[count++] = MUL((row + column) % 2 ? UNARY(NEG, cofactor) : cofactor, scale);
        }
    }
    return ir_construct(call->builder, type, entries, count);
}

struct ir_expr *
expand_ftransform(struct builtin_call *call)
{
    struct ir_expr *matrix = ir_use(parser_builtin(call->parser, IR_BUILTIN_MODEL_VIEW_PROJECTION));
    return BINARY(MATRIX_MUL, matrix, ir_use(parser_builtin(call->parser, IR_BUILTIN_VERTEX)));
}
