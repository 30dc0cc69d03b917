/* #version and #extension, which settle the language. */
#include "frontend/glsl/preprocess/state.h"

#include "frontend/glsl/numbers.h"

/* Passes "#version" if it is next, after any empty directives. */
static bool
find_version_directive(struct lexer *lexer)
{
    while (lexer_peek(lexer) == '#') {
        struct lexer ahead = *lexer;
        ahead.at++;
        ahead.in_directive = true;
        struct token name = lex(&ahead);
        bool found = name.kind == TOKEN_WORD && word_is(name.word, "version");
        if (!found && name.kind != TOKEN_END)
            return false;
        lexer->at = ahead.at;
        if (found)
            return true;
    }
    return false;
}

static void
read_profile(struct preprocessor *pp, const struct token *name)
{
    struct language *language = &pp->unit->language;
    bool may_have_profile = pp->declared_version >= 150;
    if (word_is(name->word, "es") && pp->declared_version != 100) {
        language->is_es = true;
    } else if (word_is(name->word, "compatibility") && may_have_profile) {
        pp->declares_compatibility = true;
        if (language->settings->profile != NV50CC_PROFILE_COMPATIBILITY)
            glsl_error_unless(pp->unit, OPTION_COMPAT_SHADERS, name->position,
                              "a core context has no compatibility profile");
    } else if (!word_is(name->word, "core") || !may_have_profile) {
        glsl_error(pp->unit, name->position, "version %u has no profile '%s'", pp->declared_version,
                   name->word->text);
    }
}

static void
read_version(struct preprocessor *pp)
{
    struct token token = lex(&pp->lexer);
    struct number number = {NUMBER_INVALID};
    if (token.kind == TOKEN_NUMBER && *token.text != '0')
        number = read_glsl_number(pp->arena, token.text, token.length);
    if (number.kind != NUMBER_INT || number.integer > UINT16_MAX)
        glsl_fatal(pp->unit, token.position, "#version needs a number, such as 120");
    pp->declared_version = number.integer;
    pp->unit->language.is_es = pp->declared_version == 100;

    if (byte_class(lexer_peek(&pp->lexer)) == BYTE_LETTER) {
        struct token profile = lex(&pp->lexer);
        read_profile(pp, &profile);
    }
    pp_expect_line_end(pp, "version");
    lexer_skip_line(&pp->lexer);
}

static void
check_version(struct unit *unit, uint32_t position)
{
    const struct language *language = &unit->language;
    unsigned version = language->version;
    bool is_known = language->is_es
                        ? version == 100 || version == 300
                        : version == 330 || (version >= 110 && version <= 150 && !(version % 10));
    if (!is_known)
        glsl_fatal(unit, position,
                   "%s (#version %u%s) is not supported: Tesla runs GLSL 1.10 to 3.30, and GLSL ES "
                   "1.00 and 3.00%s",
                   version_name(unit->arena, version, language->is_es), version,
                   language->is_es ? " es" : "",
                   language->is_es ? "" : " (the option force_glsl_version overrides the number)");
    if (language->settings->profile == NV50CC_PROFILE_ES && !language->is_es)
        glsl_fatal(unit, position, "an OpenGL ES context cannot run %s",
                   version_name(unit->arena, version, false));
    if (language->stage == NV50CC_STAGE_GEOMETRY && language->is_es)
        glsl_fatal(unit, position, "GLSL ES 1.00 and 3.00 have no geometry shaders");
}

void
pp_settle_version(struct preprocessor *pp)
{
    struct language *language = &pp->unit->language;
    const struct settings *settings = language->settings;
    language->is_es = settings->profile == NV50CC_PROFILE_ES;
    pp->declared_version = language->is_es ? 100 : 110;

    uint32_t position = 0;
    if (find_version_directive(&pp->lexer)) {
        pp->lexer.in_directive = true;
        lexer_peek(&pp->lexer);
        position = lexer_position(&pp->lexer, pp->lexer.at);
        read_version(pp);
        pp->lexer.in_directive = false;
    }
    unsigned forced = language->is_es ? 0 : settings->options[OPTION_FORCE_GLSL_VERSION];
    language->version = forced ? forced : pp->declared_version;
    check_version(pp->unit, position);

    bool context_is_old = settings->profile == NV50CC_PROFILE_COMPATIBILITY;
    language->is_compatibility =
        !language->is_es &&
        (pp->declares_compatibility || MIN(language->version, pp->declared_version) < 140 ||
         (language->version == 140 && context_is_old));
    if (!language->is_es)
        language->enabled = UINT64_C(1) << EXTENSION_ARB_texture_rectangle;
    if (language_option(language, OPTION_FORCE_EXTENSIONS_WARN))
        language->enabled = language->warned = language_offered_extensions(language);
}

/* A set of one, or an empty set if the shader cannot have the extension. */
static uint64_t
find_extension(struct preprocessor *pp, const struct token *name, bool is_required)
{
    const struct language *language = &pp->unit->language;
    int id = extension_find(name->word->text, name->word->length);
    if (id != NV50CC_NONE && extension_is_offered(language, id, language->settings->profile))
        return UINT64_C(1) << id;

    bool needs_compatibility =
        id != NV50CC_NONE && extension_is_offered(language, id, NV50CC_PROFILE_COMPATIBILITY);
    if (needs_compatibility && language_option(language, OPTION_COMPAT_SHADERS))
        return UINT64_C(1) << id;
    if (needs_compatibility && is_required)
        glsl_error_unless(pp->unit, OPTION_COMPAT_SHADERS, name->position,
                          "extension '%s' is not offered in a core context", name->word->text);
    else
        (is_required ? glsl_error : glsl_warning)(
            pp->unit, name->position, "extension '%s' is not offered to %s on %s", name->word->text,
            version_name(pp->arena, language->version, language->is_es),
            language->settings->chip->name);
    return 0;
}

void
pp_read_extension(struct preprocessor *pp, uint32_t position)
{
    struct token name = lex(&pp->lexer);
    struct token colon = lex(&pp->lexer);
    struct token behavior = lex(&pp->lexer);
    if (name.kind != TOKEN_WORD || colon.kind != TOKEN_COLON || behavior.kind != TOKEN_WORD) {
        glsl_error(pp->unit, position, "expected '#extension NAME : BEHAVIOR'");
        return;
    }
    pp_expect_line_end(pp, "extension");

    bool is_required = word_is(behavior.word, "require");
    bool is_wanted = is_required || word_is(behavior.word, "enable");
    bool is_warned = word_is(behavior.word, "warn");
    bool is_all = word_is(name.word, "all");
    if ((!is_wanted && !is_warned && !word_is(behavior.word, "disable")) || (is_all && is_wanted)) {
        glsl_error(pp->unit, behavior.position, "expected %s'warn' or 'disable'",
                   is_all ? "" : "'require', 'enable', ");
        return;
    }

    struct language *language = &pp->unit->language;
    uint64_t set =
        is_all ? language_offered_extensions(language) : find_extension(pp, &name, is_required);

    language->enabled = is_wanted || is_warned ? language->enabled | set : language->enabled & ~set;
    language->warned = is_warned ? language->warned | set : language->warned & ~set;
    language->is_compatibility |= language_enables(language, EXTENSION_ARB_compatibility);

    if (pp->output.tokens.count) {
        glsl_error_unless(pp->unit, OPTION_EXTENSION_MIDSHADER, position,
                          "#extension must come before all declarations");
        for_each_item (word, &pp->conditional_keywords)
            (*word)->kind = TOKEN_WORD;
        pp->conditional_keywords.count = 0;
    }
}
