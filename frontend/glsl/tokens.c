#include "frontend/glsl/tokens.h"

#include "frontend/glsl/words.h"

const uint8_t token_precedence[TOKEN_KIND_COUNT] = {
    [TOKEN_OR] = 1,         [TOKEN_XOR] = 2,         [TOKEN_AND] = 3,
    [TOKEN_BAR] = 4,        [TOKEN_CARET] = 5,       [TOKEN_AMPERSAND] = 6,
    [TOKEN_EQUAL] = 7,      [TOKEN_NOT_EQUAL] = 7,   [TOKEN_LESS] = 8,
    [TOKEN_GREATER] = 8,    [TOKEN_LESS_EQUAL] = 8,  [TOKEN_GREATER_EQUAL] = 8,
    [TOKEN_SHIFT_LEFT] = 9, [TOKEN_SHIFT_RIGHT] = 9, [TOKEN_PLUS] = 10,
    [TOKEN_MINUS] = 10,     [TOKEN_STAR] = 11,       [TOKEN_SLASH] = 11,
    [TOKEN_PERCENT] = 11,
};

const char *
punctuator_spelling(enum token_kind kind)
{
#define PUNCTUATOR(id, spelling) spelling,
    static const char spellings[][4] = {PUNCTUATORS(PUNCTUATOR)};
    return spellings[kind];
}

const char *
token_spelling(struct arena *arena, const struct token *token)
{
    if (token->kind >= TOKEN_WORD)
        return token->word->text;
    if (token->kind < TOKEN_NUMBER)
        return punctuator_spelling(token->kind);
    if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_STRAY)
        return arena_copy_string(arena, token->text, token->length);
    return "";
}
