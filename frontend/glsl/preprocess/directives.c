/* Conditionals, #line, #pragma and #error, and the dispatch to the other directives. */
#include "frontend/glsl/preprocess/state.h"

#include "api/limits.h"

enum directive {
    DIRECTIVE_IF,
    DIRECTIVE_IFDEF,
    DIRECTIVE_IFNDEF,
    DIRECTIVE_ELIF,
    DIRECTIVE_ELSE,
    DIRECTIVE_ENDIF,
    DIRECTIVE_DEFINE,
    DIRECTIVE_UNDEF,
    DIRECTIVE_LINE,
    DIRECTIVE_EXTENSION,
    DIRECTIVE_PRAGMA,
    DIRECTIVE_INCLUDE,
    DIRECTIVE_ERROR,
    DIRECTIVE_VERSION,
    DIRECTIVE_EMPTY,
    DIRECTIVE_UNKNOWN,
};

static const char directive_names[][16] = {
    "if",    "ifdef", "ifndef",    "elif",   "else",    "endif", "define",
    "undef", "line",  "extension", "pragma", "include", "error", "version",
};

static enum directive
read_directive_name(struct lexer *lexer)
{
    if (byte_class(*lexer->at) != BYTE_LETTER && lexer_peek(lexer) == '\n')
        return DIRECTIVE_EMPTY;
    const char *start = lexer->at;
    lexer->at = skip_word(start);
    size_t length = lexer->at - start;
    uint64_t first = load_text(start, length);
#pragma GCC unroll 16
    for (unsigned i = 0; i < ARRAY_LENGTH(directive_names); i++)
        if (first == load_text(directive_names[i], 8) &&
            (length < 8 ||
             load_text(start + 8, length - 8) == load_text(directive_names[i] + 8, 8)))
            return i;
    lexer->at = start;
    return DIRECTIVE_UNKNOWN;
}

void
pp_expect_line_end(struct preprocessor *pp, const char *directive)
{
    if (*pp->lexer.at != '\n' && lexer_peek(&pp->lexer) != '\n')
        glsl_error_unless(pp->unit, OPTION_EXTRA_PP_TOKENS,
                          lexer_position(&pp->lexer, pp->lexer.at),
                          "unexpected text at the end of #%s", directive);
}

static bool
test_holds(struct preprocessor *pp, enum directive directive)
{
    if (directive == DIRECTIVE_IF || directive == DIRECTIVE_ELIF)
        return pp_read_condition(pp);
    struct token name = lex(&pp->lexer);
    if (name.kind != TOKEN_WORD) {
        glsl_error(pp->unit, name.position, "#%s needs the name of a macro",
                   directive_names[directive]);
        return false;
    }
    pp_expect_line_end(pp, directive_names[directive]);
    return !pp_find_macro(pp, name.word) == (directive == DIRECTIVE_IFNDEF);
}

/* Gives whether the text after the directive is live. */
static bool
run_conditional(struct preprocessor *pp, enum directive directive, uint32_t position, bool is_live)
{
    if (directive <= DIRECTIVE_IFNDEF) {
        if (pp->conditionals.count >= LIMIT_NESTING)
            glsl_too_deep(pp->unit, position, "#if directives");
        bool holds = is_live && test_holds(pp, directive);
        VECTOR_PUSH(pp->arena, &pp->conditionals,
                    (struct conditional){position, holds || !is_live, !is_live});
        return holds;
    }
    const char *name = directive_names[directive];
    if (!pp->conditionals.count) {
        glsl_error(pp->unit, position, "#%s without #if", name);
        return true;
    }

    struct conditional *open = &pp->conditionals.items[pp->conditionals.count - 1];
    if (directive != DIRECTIVE_ELIF && !open->is_in_dead_text)
        pp_expect_line_end(pp, name);
    if (directive == DIRECTIVE_ENDIF) {
        pp->conditionals.count--;
        return !open->is_in_dead_text;
    }
    if (open->has_else)
        glsl_error(pp->unit, position, "#%s after #else", name);
    open->has_else |= directive == DIRECTIVE_ELSE;
    if (open->is_settled)
        return false;
    open->is_settled = directive == DIRECTIVE_ELSE || test_holds(pp, directive);
    return open->is_settled;
}

static void
renumber_lines(struct preprocessor *pp)
{
    struct source_file *file = pp->lexer.file;
    struct token next = pp_read_expanded(pp);
    uint32_t line = pp_evaluate(pp, &next);
    uint16_t source =
        file->marks.count ? file->marks.items[file->marks.count - 1].source_number : 0;

    if (next.kind == TOKEN_STRAY && *next.text == '"') {
        glsl_require(pp->unit, next.position, FEATURE_INCLUDE, "a file name in #line");
    } else if (next.kind != TOKEN_END) {
        source = pp_evaluate(pp, &next);
        if (next.kind != TOKEN_END)
            glsl_error_unless(pp->unit, OPTION_EXTRA_PP_TOKENS, next.position,
                              "unexpected text at the end of #line");
    }
    while (pp_read_expansion(pp, &next)) {
    }
    lexer_skip_line(&pp->lexer);
    /* The early versions number the directive's own line. */
    line += !language_reaches(&pp->unit->language, 330, 100);
    source_renumber(file, pp->arena, pp->lexer.at + 1, line, source);
}

/* Whether the rest of the line starts with these tokens, which end with NULL. */
static bool
line_starts_with(const struct preprocessor *pp, const char *const *spellings)
{
    struct lexer ahead = pp->lexer;
    for (; *spellings; spellings++) {
        struct token token = lex(&ahead);
        if (strcmp(token_spelling(pp->arena, &token), *spellings) != 0)
            return false;
    }
    return true;
}

#define LINE_STARTS_WITH(pp, ...) line_starts_with(pp, (const char *const[]){__VA_ARGS__, NULL})

static bool
is_switch(const struct preprocessor *pp, const char *name)
{
    return LINE_STARTS_WITH(pp, name, "(", "on", ")") ||
           LINE_STARTS_WITH(pp, name, "(", "off", ")");
}

static bool
is_inside_braces(struct preprocessor *pp)
{
    for (; pp->braces_counted < pp->output.tokens.count; pp->braces_counted++) {
        unsigned kind = pp->output.tokens.items[pp->braces_counted].kind;
        pp->brace_count += (kind == TOKEN_OPEN_BRACE) - (kind == TOKEN_CLOSE_BRACE);
    }
    return pp->brace_count;
}

/* Only one pragma has an effect, and any that GLSL does not define is ignored. */
static void
read_pragma(struct preprocessor *pp, uint32_t position)
{
    bool is_invariant = LINE_STARTS_WITH(pp, "STDGL", "invariant", "(", "all", ")");
    if ((is_invariant || is_switch(pp, "debug") || is_switch(pp, "optimize")) &&
        is_inside_braces(pp))
        glsl_error(pp->unit, position, "this pragma must be outside functions");
    if (!is_invariant)
        return;
    const struct language *language = &pp->unit->language;
    if (language->stage == NV50CC_STAGE_FRAGMENT && language_has(language, FEATURE_GLSL_120))
        glsl_error(pp->unit, position, "a fragment shader cannot use 'invariant(all)'");
    else if (!language_has(language, FEATURE_GLSL_120_OR_ES))
        glsl_warning(pp->unit, position, "'invariant(all)' has no effect before GLSL 1.20");
    else
        pp->unit->all_invariant = true;
}

static void
report_rest_of_line(struct preprocessor *pp, uint32_t position, const char *prefix)
{
    const char *start = pp->lexer.at;
    const char *end = rawmemchr(start, '\n');
    while (end > start && byte_class(end[-1]) == BYTE_BLANK)
        end--;
    glsl_error(pp->unit, position, "%s%.*s", prefix, (int)(end - start), start);
}

static void
run_command(struct preprocessor *pp, enum directive directive, uint32_t position)
{
    switch (directive) {
    case DIRECTIVE_DEFINE:
        pp_define(pp);
        break;
    case DIRECTIVE_UNDEF:
        pp_undefine(pp);
        break;
    case DIRECTIVE_LINE:
        renumber_lines(pp);
        break;
    case DIRECTIVE_EXTENSION:
        pp_read_extension(pp, position);
        break;
    case DIRECTIVE_PRAGMA:
        read_pragma(pp, position);
        break;
    case DIRECTIVE_INCLUDE:
        pp_include(pp, position);
        break;
    case DIRECTIVE_ERROR:
        report_rest_of_line(pp, position, "#error");
        break;
    case DIRECTIVE_VERSION:
        glsl_error(pp->unit, position, "#version must come before all else but comments");
        break;
    case DIRECTIVE_UNKNOWN:
        report_rest_of_line(pp, position, "unknown directive #");
        break;
    default:
        break;
    }
}

void
pp_run_directive(struct preprocessor *pp)
{
    struct lexer *lexer = &pp->lexer;
    lexer->in_directive = true;
    bool is_live = true;
    do {
        uint32_t position = lexer_position(lexer, lexer->at - 1);
        enum directive directive = read_directive_name(lexer);
        if (directive <= DIRECTIVE_ENDIF)
            is_live = run_conditional(pp, directive, position, is_live);
        else if (is_live)
            run_command(pp, directive, position);
    } while (!is_live && lexer_skip_to_directive(lexer));

    if (is_live)
        lexer_skip_line(lexer);
    lexer->in_directive = false;
}
