#include "frontend/glsl/keywords.h"

#include "frontend/ir/types.h"

static const struct keyword {
    char name[TABLE_NAME_SIZE];
    uint8_t kind;
    uint8_t feature;
    uint8_t reserved;
    const struct ir_type *type; /* NULL for a sampler, which is found by its name */
} keywords[] = {
#define KEYWORD(name, kind, feature, reserved)                                                     \
    {#name, TOKEN_##kind, FEATURE_##feature, FEATURE_##reserved, NULL},
#define TYPE(name, type, feature, reserved)                                                        \
    {#name, TOKEN_TYPE, FEATURE_##feature, FEATURE_##reserved, type},
#define SAMPLER(name, feature, reserved) TYPE(name, NULL, feature, reserved)
#define RESERVED(name, reserved) KEYWORD(name, RESERVED, NEVER, reserved)
#include "frontend/glsl/keywords.def"
};

enum token_kind
classify_word(const struct language *language, struct word *word)
{
    if (word->length == 1 || word->text[0] < 'a')
        return TOKEN_IDENTIFIER;
    const struct keyword *keyword =
        word_find_row(word, keywords, ARRAY_LENGTH(keywords), sizeof *keywords);
    if (!keyword)
        return TOKEN_IDENTIFIER;

    word->keyword_feature = keyword->feature;
    if (!language_has(language, keyword->feature))
        return language_has(language, keyword->reserved) ? TOKEN_RESERVED : TOKEN_IDENTIFIER;
    if (keyword->kind == TOKEN_ATTRIBUTE || keyword->kind == TOKEN_VARYING)
        return language_has(language, FEATURE_ES_300) ? TOKEN_RESERVED : keyword->kind;
    if (keyword->kind == TOKEN_TYPE)
        word->type = keyword->type ? keyword->type : ir_find_type(word->text, word->length);
    return keyword->kind;
}
