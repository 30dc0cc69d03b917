/* A word points at its innermost symbol, and each symbol at the one that it hides. */
#include "frontend/glsl/parse/parser.h"

void
parser_close_scope(struct parser *parser)
{
    struct symbol *symbol = parser->latest_symbol;
    for (; symbol && symbol->scope == parser->scope; symbol = symbol->previous)
        symbol->word->symbol = symbol->hidden;
    parser->latest_symbol = symbol;
    parser->scope--;
}

struct symbol *
parser_push_symbol(struct parser *parser, struct word *word, enum symbol_kind kind)
{
    struct symbol *symbol = ARENA_JUNK_ARRAY(parser->arena, struct symbol, 1);
    *symbol = (struct symbol){word, word->symbol, parser->latest_symbol, parser->scope, kind};
    return word->symbol = parser->latest_symbol = symbol;
}

void
parser_check_name(struct parser *parser, const struct token *name)
{
    if (word_starts_with(name->word, "gl_"))
        parser_error(parser, name->position, "cannot declare '%s': the prefix 'gl_' is reserved",
                     name->word->text);
}

struct symbol *
parser_declare(struct parser *parser, const struct token *name, enum symbol_kind kind)
{
    struct word *word = name->word;
    parser_check_name(parser, name);
    /* Only GLSL 1.10 keeps functions and variables apart. */
    bool names_function = word->overloads && !parser->scope &&
                          (kind == SYMBOL_TYPE || parser_has(parser, FEATURE_GLSL_120_OR_ES));
    if (names_function || (word->symbol && word->symbol->scope == parser->scope))
        parser_error(parser, name->position, "'%s' is already declared in this scope", word->text);
    return parser_push_symbol(parser, word, kind);
}
