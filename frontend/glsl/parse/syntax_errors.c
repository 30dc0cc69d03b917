/* A syntax error abandons the statement or declaration that holds it, and parsing goes on with the
 * next. */
#include "frontend/glsl/parse/parser.h"

/* What to put back when an item of a list is abandoned. */
struct recovery {
    struct recovery *outer;
    const struct token *item;
    struct ir_block *block;
    struct breakable *breakable;
    uint32_t scope;
    unsigned statement_depth;
    jmp_buf resume;
};

_Noreturn void
parser_abandon(struct parser *parser)
{
    longjmp(parser->recovery->resume, 1);
}

/* Whether the same statement or declaration goes on after this ';' or '}'. */
static bool
goes_on_after(const struct token *token)
{
    if (token[1].kind == TOKEN_ELSE)
        return true;
    return token->kind == TOKEN_CLOSE_BRACE && token[1].kind == TOKEN_IDENTIFIER &&
           (token[2].kind == TOKEN_SEMICOLON || token[2].kind == TOKEN_OPEN_BRACKET);
}

/* Gives what follows the item, judging only by braces and semicolons. */
static const struct token *
skip_item(const struct token *token, const struct token *fault)
{
    unsigned semicolons_in_header = 0;
    for (unsigned depth = 0; token->kind != TOKEN_END; token++) {
        if (token->kind == TOKEN_IDENTIFIER)
            token->word->was_skipped = true;
        if (token->kind == TOKEN_CLOSE_BRACE && !depth)
            break;
        depth += (token->kind == TOKEN_OPEN_BRACE) - (token->kind == TOKEN_CLOSE_BRACE);
        if (token->kind == TOKEN_FOR)
            semicolons_in_header = 2;
        if (token->kind == TOKEN_SEMICOLON && semicolons_in_header)
            semicolons_in_header--;
        else if ((token->kind == TOKEN_SEMICOLON || token->kind == TOKEN_CLOSE_BRACE) && !depth &&
                 token >= fault && !goes_on_after(token))
            return token + 1;
    }
    return token;
}

static void
recover(struct parser *parser, struct recovery *recovery)
{
    const struct token *next = skip_item(recovery->item, parser->token);
    if (next->kind == TOKEN_END)
        stop_on_errors(parser->unit->compilation);
    parser->token = next + (next == recovery->item);

    while (parser->scope > recovery->scope)
        parser_close_scope(parser);
    parser->recovery = recovery;
    parser->builder.block = recovery->block;
    parser->breakable = recovery->breakable;
    parser->statement_depth = recovery->statement_depth;
    parser->expression_depth = 0;
    parser->argument_stack.count = 0;
    parser->has_return = true;
}

void
parse_list(struct parser *parser, void (*parse_item)(struct parser *), enum token_kind closer)
{
    struct recovery recovery;
    recovery.outer = parser->recovery;
    recovery.block = parser->builder.block;
    recovery.breakable = parser->breakable;
    recovery.scope = parser->scope;
    recovery.statement_depth = parser->statement_depth;
    parser->recovery = &recovery;
    if (setjmp(recovery.resume))
        recover(parser, &recovery);

    while (!accept_token(parser, closer)) {
        recovery.item = parser->token;
        if (next_is(parser, TOKEN_END))
            parser_expected(parser, "'}'");
        parse_item(parser);
    }
    parser->recovery = recovery.outer;
}

void
parser_refuse_lost_keyword(struct parser *parser, const struct token *token)
{
    if (token->kind < TOKEN_WORD || token->word->symbol ||
        token->word->keyword_feature == FEATURE_NEVER ||
        parser_has(parser, token->word->keyword_feature))
        return;
    parser_require(parser, token->position, token->word->keyword_feature,
                   arena_printf(parser->arena, "'%s'", token->word->text));
    parser_abandon(parser);
}

void
parser_expected(struct parser *parser, const char *what)
{
    const struct token *token = parser->token;
    const char *spelling = token_spelling(parser->arena, token);
    parser_refuse_lost_keyword(parser, token);
    if (token->kind == TOKEN_RESERVED)
        parser_error(parser, token->position, "'%s' is a reserved word", spelling);
    else if (token->kind == TOKEN_END)
        parser_error(parser, token->position, "expected %s, but the shader ends", what);
    else if (token->kind == TOKEN_STRAY && (unsigned char)(*spelling - ' ') > '~' - ' ')
        parser_error(parser, token->position,
                     "the byte 0x%02x is not part of GLSL, outside a comment",
                     (unsigned char)*spelling);
    else
        parser_error(parser, token->position, "expected %s, not '%s'", what, spelling);
    parser_abandon(parser);
}

/* A ';' that is missing at the end of a line is taken as read, so that later errors are found. */
void
parser_missing(struct parser *parser, enum token_kind kind)
{
    const struct token *token = parser->token;
    const struct sources *sources = &parser->unit->sources;
    if (kind == TOKEN_SEMICOLON && token->kind != TOKEN_END && token->kind != TOKEN_STRAY &&
        sources_locate(sources, token[-1].position).line !=
            sources_locate(sources, token->position).line) {
        parser_error(parser, token[-1].position, "expected ';' after '%s'",
                     token_spelling(parser->arena, token - 1));
        return;
    }
    parser_expected(parser, arena_printf(parser->arena, "'%s'", punctuator_spelling(kind)));
}
