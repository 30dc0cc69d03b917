/* Every statement but switch. */
#include "frontend/glsl/parse/declarations.h"

/* A longer chain of `else if` starts again at the top, so that blocks do not nest without end. */
enum { LONGEST_ELSE_CHAIN = 32 };

void
parser_enter_statement(struct parser *parser)
{
    if (UNLIKELY(++parser->statement_depth > LIMIT_NESTING))
        glsl_too_deep(parser->unit, parser->token->position, "statements");
}

/* A statement or a list in braces, into `block`, in the current scope. */
static void
parse_body(struct parser *parser, struct ir_block *block)
{
    struct ir_block *outer = parser->builder.block;
    parser->builder.block = block;
    parser_enter_statement(parser);
    if (accept_token(parser, TOKEN_OPEN_BRACE))
        parse_list(parser, parse_statement, TOKEN_CLOSE_BRACE);
    else
        parse_statement(parser);
    parser->statement_depth--;
    parser->builder.block = outer;
}

static void
parse_scoped_body(struct parser *parser, struct ir_block *block)
{
    open_scope(parser);
    parse_body(parser, block);
    parser_close_scope(parser);
}

static struct ir_expr *
parse_test(struct parser *parser)
{
    expect_token(parser, TOKEN_OPEN_PAREN);
    struct value value = parse_expression(parser);
    expect_token(parser, TOKEN_CLOSE_PAREN);
    return parser_condition(parser, value, "the condition");
}

/* Carries on in `top`, under a flag that only the current block sets. The flag is cleared after
 * `before_chain`. */
static void
restart_chain(struct parser *parser, struct ir_block *top, struct ir_statement *before_chain)
{
    struct ir_builder *builder = &parser->builder;
    struct ir_expr *undecided = ir_use(ir_new_temporary(builder, ir_scalar_type(IR_BOOL)));
    ir_assign(builder, undecided, ir_bool(builder, true));

    struct ir_block clearing = {0};
    builder->block = &clearing;
    ir_assign(builder, undecided, ir_bool(builder, false));
    builder->block = top;
    parser_insert(parser, before_chain, &clearing);
    builder->block = &ir_if(builder, undecided)->then_block;
}

/* An arm that can never run is checked and dropped, so what it calls need not be defined. */
static void
parse_arm(struct parser *parser, struct ir_block *block)
{
    struct ir_function *function = parser->builder.function;
    uint32_t callee_count = function->callees.count;
    struct ir_block dropped = {0};
    parse_scoped_body(parser, block ? block : &dropped);
    if (!block)
        function->callees.count = callee_count;
}

/* Gives the block for the else arm, or NULL if that can never run. */
static struct ir_block *
parse_test_and_arm(struct parser *parser)
{
    struct ir_builder *builder = &parser->builder;
    struct ir_expr *condition = parse_test(parser);
    if (ir_is_constant(condition)) {
        bool holds = condition->components[0];
        parse_arm(parser, holds ? builder->block : NULL);
        return holds ? NULL : builder->block;
    }
    struct ir_statement *statement = ir_if(builder, condition);
    parse_arm(parser, &statement->then_block);
    return &statement->else_block;
}

static void
parse_if(struct parser *parser)
{
    struct ir_block *top = parser->builder.block;
    struct ir_statement *before_chain = top->last;
    unsigned depth = parser->statement_depth;
    for (;;) {
        struct ir_block *otherwise = parse_test_and_arm(parser);
        if (!accept_token(parser, TOKEN_ELSE))
            break;
        parser_note_line(parser);
        if (!otherwise || !accept_token(parser, TOKEN_IF)) {
            parse_arm(parser, otherwise);
            break;
        }
        parser->statement_depth += otherwise != parser->builder.block;
        parser->builder.block = otherwise;
        if (parser->statement_depth - depth == LONGEST_ELSE_CHAIN) {
            struct ir_statement *before_rest = top->last;
            restart_chain(parser, top, before_chain);
            before_chain = before_rest;
            parser->statement_depth = depth + 1;
        }
    }
    parser->statement_depth = depth;
    parser->builder.block = top;
}

static void
emit_break_unless(struct parser *parser, struct ir_expr *condition)
{
    struct ir_builder *builder = &parser->builder;
    if (ir_is_constant(condition) && condition->components[0])
        return;
    struct ir_block *outer = builder->block;
    builder->block = &ir_if(builder, ir_unary(builder, IR_OP_LOGIC_NOT, condition))->then_block;
    ir_emit(builder, IR_BREAK, NULL);
    builder->block = outer;
}

static void
parse_loop_condition(struct parser *parser)
{
    struct value value = parser_sees_declaration(parser) ? parse_condition_variable(parser)
                                                         : parse_expression(parser);
    emit_break_unless(parser, parser_condition(parser, value, "the condition"));
}

static void
parse_loop_body(struct parser *parser, struct ir_statement *loop)
{
    struct breakable breakable = {.outer = parser->breakable};
    parser->breakable = &breakable;
    parse_body(parser, &loop->body);
    parser->breakable = breakable.outer;
}

static void
parse_simple_statement(struct parser *parser)
{
    if (parser_sees_declaration(parser)) {
        parse_declaration(parser);
    } else if (!accept_token(parser, TOKEN_SEMICOLON)) {
        parse_effects(parser);
        expect_token(parser, TOKEN_SEMICOLON);
    }
}

/* The body shares the scope of what the loop declares. */
static void
parse_for_or_while(struct parser *parser, bool is_for)
{
    struct ir_builder *builder = &parser->builder;
    struct ir_block *outer = builder->block;
    open_scope(parser);
    expect_token(parser, TOKEN_OPEN_PAREN);
    if (is_for)
        parse_simple_statement(parser);

    struct ir_statement *loop = ir_loop(builder);
    builder->block = &loop->body;
    if (!is_for || !next_is(parser, TOKEN_SEMICOLON))
        parse_loop_condition(parser);
    if (is_for) {
        expect_token(parser, TOKEN_SEMICOLON);
        builder->block = &loop->step;
        if (!next_is(parser, TOKEN_CLOSE_PAREN))
            parse_effects(parser);
    }
    expect_token(parser, TOKEN_CLOSE_PAREN);
    builder->block = outer;
    parse_loop_body(parser, loop);
    parser_close_scope(parser);
}

static void
parse_do(struct parser *parser)
{
    struct ir_block *outer = parser->builder.block;
    struct ir_statement *loop = ir_loop(&parser->builder);
    open_scope(parser);
    parse_loop_body(parser, loop);
    parser_close_scope(parser);

    parser_note_line(parser);
    if (!accept_token(parser, TOKEN_WHILE))
        parser_expected(parser, "'while'");
    parser->builder.block = &loop->step;
    emit_break_unless(parser, parse_test(parser));
    parser->builder.block = outer;
    expect_token(parser, TOKEN_SEMICOLON);
}

static void
parse_return(struct parser *parser, uint32_t position)
{
    const struct ir_function *function = parser->builder.function;
    const struct ir_type *type = function->return_type;
    parser->has_return = true;
    if (next_is(parser, TOKEN_SEMICOLON)) {
        if (type->base < IR_VOID)
            parser_error(parser, position, "'%s' must return %s", function->name, type->name);
        ir_emit(&parser->builder, IR_RETURN, NULL);
        return;
    }

    struct value value = parse_expression(parser);
    if (type->base == IR_VOID) {
        parser_error(parser, position, "'%s' is void, and cannot return a value", function->name);
        return;
    }
    struct ir_expr *result = parser_coerce(parser, value, type, "the returned value");
    if (result && result != value.expr)
        parser_require(parser, value.position, FEATURE_PACK_420, "converting a returned value");
    ir_emit(&parser->builder, IR_RETURN, result);
}

static bool
is_in_loop(const struct parser *parser)
{
    const struct breakable *breakable = parser->breakable;
    while (breakable && breakable->is_switch)
        breakable = breakable->outer;
    return breakable;
}

static void
parse_jump(struct parser *parser)
{
    const struct token *keyword = parser->token++;
    if (keyword->kind == TOKEN_RETURN) {
        parse_return(parser, keyword->position);
    } else if (keyword->kind == TOKEN_DISCARD) {
        if (!stage_is(parser, NV50CC_STAGE_FRAGMENT))
            parser_error(parser, keyword->position, "only a fragment shader can discard");
        ir_emit(&parser->builder, IR_DISCARD, NULL);
    } else if (keyword->kind == TOKEN_BREAK && parser->breakable) {
        parser->breakable->break_count++;
        ir_emit(&parser->builder, IR_BREAK, NULL);
    } else if (is_in_loop(parser)) {
        parser_emit_continue(parser);
    } else {
        parser_error(parser, keyword->position, "'%s' must be inside a loop%s", keyword->word->text,
                     keyword->kind == TOKEN_BREAK ? " or switch" : "");
    }
    expect_token(parser, TOKEN_SEMICOLON);
}

void
parse_statement(struct parser *parser)
{
    parser_note_line(parser);
    switch (parser->token->kind) {
    case TOKEN_OPEN_BRACE:
        parse_scoped_body(parser, parser->builder.block);
        break;
    case TOKEN_IF:
        parser->token++;
        parse_if(parser);
        break;
    case TOKEN_FOR:
    case TOKEN_WHILE:
        parse_for_or_while(parser, (parser->token++)->kind == TOKEN_FOR);
        break;
    case TOKEN_DO:
        parser->token++;
        parse_do(parser);
        break;
    case TOKEN_SWITCH:
        parser->token++;
        parse_switch(parser);
        break;
    case TOKEN_BREAK ... TOKEN_DISCARD:
        parse_jump(parser);
        break;
    default:
        parse_simple_statement(parser);
    }
}
