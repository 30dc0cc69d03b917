/* The integer expressions of #if, #elif and #line. They have 64 bits, and wrap. */
#include "frontend/glsl/preprocess/state.h"

#include "api/limits.h"
#include "frontend/glsl/numbers.h"

struct evaluation {
    struct preprocessor *pp;
    struct token next;
    unsigned short_circuits; /* how many && and || around this operand ignore its value */
};

static int64_t evaluate_binary(struct evaluation *evaluation, unsigned lowest_precedence);

struct token
pp_read_defined(struct preprocessor *pp, uint32_t position)
{
    struct token name = pp_read_unexpanded(pp);
    bool has_parens = name.kind == TOKEN_OPEN_PAREN;
    if (has_parens)
        name = pp_read_unexpanded(pp);
    if (name.kind != TOKEN_WORD || (has_parens && pp_read_unexpanded(pp).kind != TOKEN_CLOSE_PAREN))
        glsl_fatal(pp->unit, position, "'defined' needs the name of one macro");
    struct token result = pp_number_token(pp, pp_find_macro(pp, name.word) != NULL);
    result.position = position;
    return result;
}

static struct token
take(struct evaluation *evaluation)
{
    struct token token = evaluation->next;
    evaluation->next = pp_read_expanded(evaluation->pp);
    return token;
}

_Noreturn static void
refuse(struct preprocessor *pp, const struct token *token)
{
    if (token->kind == TOKEN_END)
        glsl_fatal(pp->unit, token->position, "the directive ends before its expression does");
    glsl_fatal(pp->unit, token->position, "unexpected '%s' in a directive's integer expression",
               token_spelling(pp->arena, token));
}

static int64_t
evaluate_leaf(struct evaluation *evaluation, const struct token *token)
{
    struct preprocessor *pp = evaluation->pp;
    if (token->kind == TOKEN_WORD) {
        if (!pp->in_condition || (pp->unit->language.is_es && !evaluation->short_circuits))
            glsl_error(pp->unit, token->position, "'%s' is not a macro that gives a number",
                       token->word->text);
        return 0;
    }
    struct number number = read_glsl_number(pp->arena, token->text, token->length);
    if (number.kind != NUMBER_INT && number.kind != NUMBER_UINT)
        refuse(pp, token);
    return (int64_t)MIN(number.integer, INT64_MAX);
}

static int64_t
evaluate_unary(struct evaluation *evaluation)
{
    struct preprocessor *pp = evaluation->pp;
    struct token token = take(evaluation);
    if (token.kind == TOKEN_WORD || token.kind == TOKEN_NUMBER)
        return evaluate_leaf(evaluation, &token);
    if (++pp->depth > LIMIT_NESTING)
        glsl_too_deep(pp->unit, token.position, "expressions");

    uint64_t value;
    if (token.kind == TOKEN_OPEN_PAREN) {
        value = evaluate_binary(evaluation, 1);
        struct token close = take(evaluation);
        if (close.kind != TOKEN_CLOSE_PAREN)
            refuse(pp, &close);
    } else if (token.kind == TOKEN_PLUS) {
        value = evaluate_unary(evaluation);
    } else if (token.kind == TOKEN_MINUS) {
        value = -(uint64_t)evaluate_unary(evaluation);
    } else if (token.kind == TOKEN_TILDE) {
        value = ~evaluate_unary(evaluation);
    } else if (token.kind == TOKEN_BANG) {
        value = !evaluate_unary(evaluation);
    } else {
        refuse(pp, &token);
    }
    pp->depth--;
    return (int64_t)value;
}

static int64_t
divide(struct evaluation *evaluation, const struct token *symbol, int64_t a, int64_t b)
{
    bool wants_quotient = symbol->kind == TOKEN_SLASH;
    if (b == -1)
        return wants_quotient ? (int64_t)(0 - (uint64_t)a) : 0;
    if (b)
        return wants_quotient ? a / b : a % b;
    if (!evaluation->short_circuits)
        glsl_error(evaluation->pp->unit, symbol->position, "division by zero in a directive");
    return 0;
}

static uint64_t
apply(struct evaluation *evaluation, const struct token *symbol, int64_t a, int64_t b)
{
    switch (symbol->kind) {
    case TOKEN_STAR:
        return (uint64_t)a * b;
    case TOKEN_SLASH:
    case TOKEN_PERCENT:
        return divide(evaluation, symbol, a, b);
    case TOKEN_PLUS:
        return (uint64_t)a + b;
    case TOKEN_MINUS:
        return (uint64_t)a - b;
    case TOKEN_SHIFT_LEFT:
        return (uint64_t)a << (b & 63);
    case TOKEN_SHIFT_RIGHT:
        return a >> (b & 63);
    case TOKEN_AMPERSAND:
        return a & b;
    case TOKEN_CARET:
        return a ^ b;
    case TOKEN_BAR:
        return a | b;
    case TOKEN_LESS:
        return a < b;
    case TOKEN_GREATER:
        return a > b;
    case TOKEN_LESS_EQUAL:
        return a <= b;
    case TOKEN_GREATER_EQUAL:
        return a >= b;
    case TOKEN_EQUAL:
        return a == b;
    case TOKEN_NOT_EQUAL:
        return a != b;
    case TOKEN_AND:
        return a && b;
    case TOKEN_OR:
        return a || b;
    default:
        refuse(evaluation->pp, symbol);
    }
}

static int64_t
evaluate_binary(struct evaluation *evaluation, unsigned lowest_precedence)
{
    int64_t left = evaluate_unary(evaluation);
    while (token_precedence[evaluation->next.kind] >= lowest_precedence) {
        struct token symbol = take(evaluation);
        bool is_decided = symbol.kind == (left ? TOKEN_OR : TOKEN_AND);
        evaluation->short_circuits += is_decided;
        int64_t right = evaluate_binary(evaluation, token_precedence[symbol.kind] + 1);
        evaluation->short_circuits -= is_decided;
        left = (int64_t)apply(evaluation, &symbol, left, right);
    }
    return left;
}

int64_t
pp_evaluate(struct preprocessor *pp, struct token *next)
{
    struct evaluation evaluation = {pp, *next};
    int64_t value = evaluate_binary(&evaluation, 1);
    *next = evaluation.next;
    return value;
}

bool
pp_read_condition(struct preprocessor *pp)
{
    pp->in_condition = true;
    struct token next = pp_read_expanded(pp);
    bool holds = pp_evaluate(pp, &next);
    if (next.kind != TOKEN_END)
        glsl_error_unless(pp->unit, OPTION_EXTRA_PP_TOKENS, next.position,
                          "unexpected '%s' after the condition", token_spelling(pp->arena, &next));
    pp->in_condition = false;
    while (pp_read_expansion(pp, &next)) {
    }
    return holds;
}
