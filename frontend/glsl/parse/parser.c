/* Syntax errors, and statements put in after the fact. */
#include "frontend/glsl/parse/parser.h"

void
parser_refuse_lost_keyword(struct parser *parser, const struct token *token)
{
    if (token->kind < TOKEN_WORD || token->word->symbol ||
        token->word->keyword_feature == FEATURE_NEVER ||
        parser_has(parser, token->word->keyword_feature))
        return;
    parser_require(parser, token->position, token->word->keyword_feature,
                   arena_printf(parser->arena, "'%s'", token->word->text));
    stop_on_errors(parser->unit->compilation);
}

void
parser_expected(struct parser *parser, const char *what)
{
    const struct token *token = parser->token;
    const char *spelling = token_spelling(parser->arena, token);
    parser_refuse_lost_keyword(parser, token);
    if (token->kind == TOKEN_RESERVED)
        glsl_fatal(parser->unit, token->position, "'%s' is a reserved word", spelling);
    if (token->kind == TOKEN_END)
        glsl_fatal(parser->unit, token->position, "expected %s, but the shader ends", what);
    if (token->kind == TOKEN_STRAY && (unsigned char)(*spelling - ' ') > '~' - ' ')
        glsl_fatal(parser->unit, token->position,
                   "the byte 0x%02x is not part of GLSL, outside a comment",
                   (unsigned char)*spelling);
    glsl_fatal(parser->unit, token->position, "expected %s, not '%s'", what, spelling);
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

void
parser_insert(struct parser *parser, struct ir_statement *last, struct ir_block *statements)
{
    struct ir_block *block = parser->builder.block;
    if (!statements->first)
        return;
    struct ir_statement **link = last ? &last->next : &block->first;
    statements->last->next = *link;
    *link = statements->first;
    if (block->last == last)
        block->last = statements->last;
}

struct ir_expr *
parser_save(struct parser *parser, struct checkpoint checkpoint, struct ir_expr *expr,
            bool as_place)
{
    if (expr->type->base >= IR_INTERFACE || is_unsized(expr->type))
        return expr;
    const struct ir_variable *root = ir_root_variable(expr);
    struct ir_block *block = parser->builder.block;
    struct ir_block saving = {0};
    parser->builder.block = &saving;
    expr = as_place || (root && root->is_read_only) ? ir_pin_indices(&parser->builder, expr)
                                                    : ir_snapshot(&parser->builder, expr);
    parser->builder.block = block;
    parser_insert(parser, checkpoint.last, &saving);
    return expr;
}
