/* A switch becomes a row of ifs, one for each run of statements. A run's condition is that one of
 * its labels matches, or that the run before was entered and can fall through. Only when a break
 * is not the last statement of its run does the row need a loop around it to break from. */
#include "frontend/glsl/parse/parser.h"

struct run {
    VECTOR(struct ir_expr *) labels;
    bool has_default;
    bool falls_through;
    struct ir_block block;
};

struct switch_statement {
    struct ir_expr *selector; /* NULL after an error */
    const struct token *start;
    VECTOR(struct run *) runs;
    bool has_default;
    struct breakable breakable;
};

void
parser_emit_continue(struct parser *parser)
{
    struct ir_builder *builder = &parser->builder;
    struct breakable *innermost = parser->breakable;
    if (!innermost->is_switch) {
        ir_emit(builder, IR_CONTINUE, NULL);
        return;
    }
    if (!innermost->has_continued)
        innermost->has_continued = ir_new_temporary(builder, ir_scalar_type(IR_BOOL));
    ir_assign(builder, ir_use(innermost->has_continued), ir_bool(builder, true));
    VECTOR_PUSH(parser->arena, &innermost->continues, ir_emit(builder, IR_CONTINUE, NULL));
}

static void
parse_case(struct parser *parser, struct switch_statement *statement, struct run *run)
{
    struct value label = parse_expression(parser);
    if (is_poison(label) || !statement->selector)
        return;
    const struct ir_type *type = statement->selector->type;
    if (!ir_is_constant(label.expr)) {
        parser_error(parser, label.position, "a case label must be constant");
        return;
    }
    if (!ir_is_integer(label.expr->type) || (!parser_can_convert(parser, label.expr->type, type) &&
                                             !parser_can_convert(parser, type, label.expr->type))) {
        parser_error(parser, label.position, "this case label must be %s, not %s", type->name,
                     label.expr->type->name);
        return;
    }
    uint32_t bits = label.expr->components[0];
    if (words_intern_pair(&parser->unit->words, statement->start, bits)->number++)
        parser_error(parser, label.position, "this switch already has a case %d", (int32_t)bits);
    VECTOR_PUSH(parser->arena, &run->labels, ir_uniform_constant(&parser->builder, type, bits));
}

static bool
sees_label(const struct parser *parser)
{
    return next_is(parser, TOKEN_CASE) || next_is(parser, TOKEN_DEFAULT);
}

static void
parse_labels(struct parser *parser, struct switch_statement *statement, struct run *run)
{
    if (!sees_label(parser))
        parser_expected(parser, "'case' or 'default'");
    while (sees_label(parser)) {
        const struct token *keyword = parser->token++;
        if (keyword->kind == TOKEN_CASE) {
            parse_case(parser, statement, run);
        } else {
            if (statement->has_default)
                parser_error(parser, keyword->position, "this switch already has a default");
            statement->has_default = run->has_default = true;
        }
        expect_token(parser, TOKEN_COLON);
    }
}

/* A break that ends a run is dropped, with whatever follows it. */
static void
finish_run(struct switch_statement *statement, struct run *run)
{
    struct ir_statement *previous = NULL;
    struct ir_statement *jump = run->block.first;
    for (; jump && (jump->kind < IR_BREAK || jump->kind > IR_RETURN); jump = jump->next)
        previous = jump;
    run->falls_through = !jump;
    if (jump && jump->kind == IR_BREAK) {
        statement->breakable.break_count--;
        *(previous ? &previous->next : &run->block.first) = NULL;
        run->block.last = previous;
    }
}

static void
parse_run(struct parser *parser, struct switch_statement *statement)
{
    struct run *run = ARENA_NEW(parser->arena, struct run);
    VECTOR_PUSH(parser->arena, &statement->runs, run);
    parser->builder.block = &run->block;
    parse_labels(parser, statement, run);
    if (next_is(parser, TOKEN_CLOSE_BRACE))
        parser_error(parser, parser->token->position, "the last label needs a statement after it");
    while (!sees_label(parser) && !next_is(parser, TOKEN_CLOSE_BRACE))
        parse_statement(parser);
    finish_run(statement, run);
}

/* Either may be NULL, for false. */
static struct ir_expr *
either(struct ir_builder *builder, struct ir_expr *a, struct ir_expr *b)
{
    return a && b ? ir_binary(builder, IR_OP_LOGIC_OR, a, b) : a ? a : b;
}

static struct ir_expr *
add_labels(struct ir_builder *builder, struct ir_expr *condition, struct ir_expr *selector,
           const struct run *run)
{
    for_each_item (label, &run->labels)
        condition = either(builder, condition, ir_binary(builder, IR_OP_EQUAL, selector, *label));
    return condition;
}

static struct ir_expr *
no_other_run_matches(struct ir_builder *builder, const struct switch_statement *statement)
{
    struct ir_expr *any = NULL;
    for_each_item (run, &statement->runs)
        if (!(*run)->has_default)
            any = add_labels(builder, any, statement->selector, *run);
    return any ? ir_unary(builder, IR_OP_LOGIC_NOT, any) : ir_bool(builder, true);
}

static void
emit_runs(struct ir_builder *builder, const struct switch_statement *statement)
{
    struct ir_expr *fell_through = NULL;
    for (uint32_t i = 0; i < statement->runs.count; i++) {
        struct run *run = statement->runs.items[i];
        struct ir_expr *condition =
            run->has_default
                ? either(builder, fell_through, no_other_run_matches(builder, statement))
                : add_labels(builder, fell_through, statement->selector, run);
        if (!condition) /* its labels were refused */
            return;
        if (run->falls_through)
            condition = ir_snapshot(builder, condition);
        ir_splice(&ir_if(builder, condition)->then_block, &run->block);
        fell_through = run->falls_through ? condition : NULL;
    }
}

/* In the loop a continue becomes a break, and is made again outside. */
static void
emit_runs_in_loop(struct parser *parser, const struct switch_statement *statement)
{
    struct ir_builder *builder = &parser->builder;
    struct ir_block *outer = builder->block;
    struct ir_variable *has_continued = statement->breakable.has_continued;
    if (has_continued)
        ir_assign(builder, ir_use(has_continued), ir_bool(builder, false));
    for_each_item (jump, &statement->breakable.continues)
        (*jump)->kind = IR_BREAK;

    builder->block = &ir_loop(builder)->body;
    emit_runs(builder, statement);
    ir_emit(builder, IR_BREAK, NULL);
    builder->block = outer;
    if (has_continued) {
        builder->block = &ir_if(builder, ir_use(has_continued))->then_block;
        parser_emit_continue(parser);
        builder->block = outer;
    }
}

static struct ir_expr *
parse_selector(struct parser *parser)
{
    expect_token(parser, TOKEN_OPEN_PAREN);
    struct value value = parse_expression(parser);
    expect_token(parser, TOKEN_CLOSE_PAREN);
    const struct ir_type *type = value.expr->type;
    if (ir_is_integer(type) && ir_is_scalar(type))
        return ir_snapshot(&parser->builder, value.expr);
    if (!is_poison(value))
        parser_error(parser, value.position, "a switch needs an integer, not %s", type->name);
    return NULL;
}

void
parse_switch(struct parser *parser)
{
    struct ir_block *outer = parser->builder.block;
    struct switch_statement statement = {
        .start = parser->token,
        .breakable = {.outer = parser->breakable, .is_switch = true},
    };
    statement.selector = parse_selector(parser);
    expect_token(parser, TOKEN_OPEN_BRACE);

    parser_enter_statement(parser);
    open_scope(parser);
    parser->breakable = &statement.breakable;
    while (!accept_token(parser, TOKEN_CLOSE_BRACE))
        parse_run(parser, &statement);
    parser->breakable = statement.breakable.outer;
    parser_close_scope(parser);
    parser->statement_depth--;
    parser->builder.block = outer;
    if (!statement.selector)
        return;

    /* A continue must also get past any loop that an enclosing switch turns out to need. */
    bool continues_in_switch =
        statement.breakable.has_continued && parser->breakable && parser->breakable->is_switch;
    if (statement.breakable.break_count || continues_in_switch)
        emit_runs_in_loop(parser, &statement);
    else
        emit_runs(&parser->builder, &statement);
}
