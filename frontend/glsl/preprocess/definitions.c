/* #define, #undef and the predefined macros. */
#include "frontend/glsl/preprocess/state.h"

struct token
pp_number_token(struct preprocessor *pp, unsigned value)
{
    const char *text = value == 0 ? "0" : value == 1 ? "1" : arena_printf(pp->arena, "%u", value);
    return (struct token){.kind = TOKEN_NUMBER, .text = text, .length = strlen(text)};
}

/* 0 if the word is not a predefined number. */
static unsigned
predefined_value(const struct preprocessor *pp, const struct word *word)
{
    const struct language *language = &pp->unit->language;
    if (word_is(word, "__VERSION__"))
        return pp->declared_version;
    if (word_is(word, "GL_ES"))
        return language->is_es;
    if (word_is(word, "GL_FRAGMENT_PRECISION_HIGH"))
        return language->is_es || pp->declared_version >= 130;
    if (word_is(word, "GL_compatibility_profile"))
        return pp->declares_compatibility;
    if (word_is(word, "GL_core_profile"))
        return !language->is_es && pp->declared_version >= 150 && !pp->declares_compatibility;
    int extension = extension_find(word->text, word->length);
    return extension != NV50CC_NONE &&
           extension_is_offered(language, extension, language->settings->profile);
}

struct macro *
pp_find_predefined(struct preprocessor *pp, struct word *word)
{
    struct macro *macro = word->macro = ARENA_NEW(pp->arena, struct macro);
    macro->is_read = true;
    unsigned value = predefined_value(pp, word);
    if (value) {
        struct token token = pp_number_token(pp, value);
        VECTOR_PUSH(pp->arena, &macro->body.tokens, token);
        return macro;
    }
    macro->kind = word_is(word, "__LINE__")   ? MACRO_LINE
                  : word_is(word, "__FILE__") ? MACRO_FILE
                                              : MACRO_UNDEFINED;
    return macro->kind == MACRO_UNDEFINED ? NULL : macro;
}

/* Numbers each parameter in its word, for read_body. */
static void
read_parameters(struct preprocessor *pp, struct lexer *lexer, struct macro *macro)
{
    lexer->at++;
    struct token token = lex(lexer);
    for (bool more = token.kind != TOKEN_CLOSE_PAREN; more;) {
        if (token.kind != TOKEN_WORD)
            glsl_fatal(pp->unit, token.position, "expected the name of a macro parameter");
        if (token.word->number)
            glsl_error(pp->unit, token.position, "macro parameter '%s' is named twice",
                       token.word->text);
        VECTOR_PUSH(pp->arena, &macro->parameters, token.word);
        token.word->number = macro->parameters.count;

        token = lex(lexer);
        more = token.kind == TOKEN_COMMA;
        if (more)
            token = lex(lexer);
        else if (token.kind != TOKEN_CLOSE_PAREN)
            glsl_fatal(pp->unit, token.position, "expected ',' or ')' after a macro parameter");
    }
}

static void
read_body(struct preprocessor *pp, struct lexer *lexer, struct macro *macro)
{
    for (;;) {
        uint32_t previous_end = lexer_position(lexer, lexer->at);
        struct token token = lex(lexer);
        if (token.kind == TOKEN_END)
            return;
        token.is_spaced = macro->body.tokens.count && token.position != previous_end;
        if (token.kind == TOKEN_WORD && token.word->number) {
            token.kind = TOKEN_PARAMETER;
            token.parameter = token.word->number - 1;
        }
        if (token.kind == TOKEN_HASH)
            glsl_error(pp->unit, token.position, "GLSL has no '#' operator");
        macro->has_paste |= token.kind == TOKEN_PASTE;
        VECTOR_PUSH(pp->arena, &macro->body.tokens, token);
    }
}

static void
check_pastes(struct preprocessor *pp, const struct macro *macro)
{
    const struct token *first = macro->body.tokens.items;
    const struct token *last = first + macro->body.tokens.count - 1;
    if (pp->unit->language.is_es)
        glsl_error(pp->unit, first->position, "GLSL ES has no '##' operator");
    if (first->kind == TOKEN_PASTE || last->kind == TOKEN_PASTE)
        glsl_fatal(pp->unit, first->position, "'##' cannot be at either end of a macro");
}

#define COPY_EXACTLY(arena, to, from)                                                              \
    ((to)->count = (to)->capacity = (from)->count,                                                 \
     (to)->items = (from)->count                                                                   \
                       ? arena_copy(arena, (from)->items, (from)->count * sizeof *(from)->items)   \
                       : NULL)

void
pp_read_definition(struct preprocessor *pp, struct macro *macro)
{
    if (macro->is_read)
        return;
    macro->is_read = true;
    struct lexer lexer = lexer_start(pp->unit, macro->file);
    lexer.at = macro->text;
    lexer.in_directive = true;

    struct macro *draft = &pp->draft;
    draft->parameters.count = draft->body.tokens.count = 0;
    draft->has_paste = false;
    if (macro->kind == MACRO_FUNCTION)
        read_parameters(pp, &lexer, draft);
    read_body(pp, &lexer, draft);
    for_each_item (parameter, &draft->parameters)
        (*parameter)->number = 0;

    COPY_EXACTLY(pp->arena, &macro->parameters, &draft->parameters);
    COPY_EXACTLY(pp->arena, &macro->body.tokens, &draft->body.tokens);
    macro->has_paste = draft->has_paste;
    if (macro->has_paste)
        check_pastes(pp, macro);
}

/* Whether the parameters are as most are: well formed, and different in their first and last
 * letters. Any others are read at once, so that a fault in an unused macro is still reported. */
static bool
has_plain_parameters(const char *at)
{
    for (uint64_t seen = 0; *at != ')';) {
        while (byte_class(*++at) == BYTE_BLANK) {
        }
        if (byte_class(*at) != BYTE_LETTER)
            return false;
        const char *end = skip_word(at);
        uint64_t bit = UINT64_C(1) << (at[0] * 4 + end[-1]) % 64;
        for (at = end; byte_class(*at) == BYTE_BLANK;)
            at++;
        if ((seen & bit) || (*at != ',' && *at != ')'))
            return false;
        seen |= bit;
    }
    return true;
}

static bool
tokens_match(const struct token *a, const struct token *b)
{
    if (a->kind != b->kind || a->is_spaced != b->is_spaced || a->length != b->length)
        return false;
    if (a->length)
        return !memcmp(a->text, b->text, a->length);
    return a->kind == TOKEN_PARAMETER ? a->parameter == b->parameter : a->word == b->word;
}

static bool
definitions_match(struct preprocessor *pp, struct macro *a, struct macro *b)
{
    pp_read_definition(pp, a);
    pp_read_definition(pp, b);
    if (a->kind != b->kind || a->parameters.count != b->parameters.count ||
        a->body.tokens.count != b->body.tokens.count)
        return false;
    for (uint32_t i = 0; i < a->parameters.count; i++)
        if (a->parameters.items[i] != b->parameters.items[i])
            return false;
    for (uint32_t i = 0; i < a->body.tokens.count; i++)
        if (!tokens_match(&a->body.tokens.items[i], &b->body.tokens.items[i]))
            return false;
    return true;
}

/* Gives a TOKEN_WORD, or else reports why the name will not do. */
static struct token
read_macro_name(struct preprocessor *pp, const char *directive)
{
    struct token name = lex(&pp->lexer);
    if (name.kind != TOKEN_WORD) {
        glsl_error(pp->unit, name.position, "#%s needs the name of a macro", directive);
    } else if (word_starts_with(name.word, "GL_") || word_is(name.word, "defined")) {
        glsl_error(pp->unit, name.position, "cannot #%s '%s': the name is reserved", directive,
                   name.word->text);
        name.kind = TOKEN_RESERVED;
    }
    return name;
}

void
pp_define(struct preprocessor *pp)
{
    struct token name = read_macro_name(pp, "define");
    if (name.kind != TOKEN_WORD)
        return;
    struct macro *macro = ARENA_NEW(pp->arena, struct macro);
    macro->file = pp->lexer.file;
    macro->text = pp->lexer.at;
    macro->kind = *macro->text == '(' ? MACRO_FUNCTION : MACRO_OBJECT;
    lexer_skip_line(&pp->lexer);
    if ((macro->kind == MACRO_FUNCTION && !has_plain_parameters(macro->text)) ||
        memchr(macro->text, '#', pp->lexer.at - macro->text))
        pp_read_definition(pp, macro);

    struct macro *earlier = pp_find_macro(pp, name.word);
    if (earlier && !definitions_match(pp, earlier, macro))
        glsl_error(pp->unit, name.position, "macro '%s' is defined again, differently",
                   name.word->text);
    name.word->macro = macro;
    name.word->kind = TOKEN_WORD;
}

void
pp_undefine(struct preprocessor *pp)
{
    struct token name = read_macro_name(pp, "undef");
    if (name.kind != TOKEN_WORD)
        return;
    if (pp->unit->language.is_es && strstr(name.word->text, "__"))
        glsl_error(pp->unit, name.position, "cannot #undef '%s': GLSL ES reserves names with '__'",
                   name.word->text);
    /* An invocation that is still collecting its arguments keeps the old definition. */
    if (pp_find_macro(pp, name.word)) {
        name.word->macro = ARENA_NEW(pp->arena, struct macro);
        name.word->macro->kind = MACRO_UNDEFINED;
    }
    pp_expect_line_end(pp, "undef");
}
