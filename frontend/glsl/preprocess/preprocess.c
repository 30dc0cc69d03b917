/* The loop that turns a source into the parser's tokens. */
#include "frontend/glsl/keywords.h"
#include "frontend/glsl/preprocess/state.h"

enum { SOURCE_BYTES_PER_TOKEN = 3, MOST_TOKENS_AT_FIRST = 1 << 14, LONGEST_ES_IDENTIFIER = 1024 };

/* Acts on a # that starts a directive, or on the end of an included string. False for any other
 * token. */
static bool
consume_control(struct preprocessor *pp, const struct token *token)
{
    if (pp->lexer.in_directive)
        return false;
    if (token->kind == TOKEN_HASH && lexer_starts_line(&pp->lexer, pp->lexer.at - 1)) {
        pp_run_directive(pp);
        return true;
    }
    if (token->kind == TOKEN_END && pp->includers.count) {
        pp->lexer = pp->includers.items[--pp->includers.count];
        return true;
    }
    return false;
}

struct token
pp_read_source(struct preprocessor *pp)
{
    struct token token = lex(&pp->lexer);
    while (consume_control(pp, &token))
        token = lex(&pp->lexer);
    return token;
}

/* What the word is to the parser, when it is not expanded. */
static enum token_kind
classify(struct preprocessor *pp, struct word *word, uint32_t position)
{
    enum token_kind kind = classify_word(&pp->unit->language, word);
    if (!word->macro) {
        word->kind = kind;
        if (UNLIKELY(word->keyword_feature != FEATURE_ALWAYS))
            VECTOR_PUSH(pp->arena, &pp->conditional_keywords, word);
    }
    if (word->length > LONGEST_ES_IDENTIFIER && pp->unit->language.is_es)
        glsl_error(pp->unit, position,
                   "this identifier is longer than GLSL ES's limit of %d characters",
                   LONGEST_ES_IDENTIFIER);
    return kind;
}

/* Doubling would copy a large shader's tokens many times, so the rest of the source is taken to be
 * like the part that has been read, though with at most a token for each byte. */
static NOINLINE void
grow_output(struct preprocessor *pp)
{
    const struct lexer *lexer = pp->includers.count ? pp->includers.items : &pp->lexer;
    size_t count = pp->output.tokens.count;
    size_t bytes_read = lexer->at - lexer->file->text + 1;
    size_t bytes_left = lexer->file->end - lexer->at;
    size_t expected = MIN(count * bytes_left / bytes_read, bytes_left);
    VECTOR_RESERVE(pp->arena, &pp->output.tokens, expected + expected / 4 + 1);
}

static inline void
make_room_for_token(struct preprocessor *pp)
{
    if (UNLIKELY(pp->output.tokens.count == pp->output.tokens.capacity))
        grow_output(pp);
}

/* Appends the token, or all that it expands to. */
static void
emit_expanded(struct preprocessor *pp, struct token token)
{
    do {
        unsigned kind = token.kind == TOKEN_WORD ? token.word->kind : token.kind;
        if (kind == TOKEN_WORD && pp_begin_expansion(pp, &token))
            continue;
        make_room_for_token(pp);
        struct token *emitted = &pp->output.tokens.items[pp->output.tokens.count++];
        *emitted = token;
        emitted->kind = kind == TOKEN_WORD ? classify(pp, token.word, token.position) : kind;
    } while (pp->expansions.count && pp_read_expansion(pp, &token));
}

/* Appends tokens up to the first that needs more than that, and gives that one. This is where a
 * compile spends the most time, so it keeps its state in locals. */
static struct token
emit_plain_tokens(struct preprocessor *pp)
{
    make_room_for_token(pp);
    struct token *const first = pp->output.tokens.items;
    struct token *const last = first + pp->output.tokens.capacity - 1;
    const char *at = pp->lexer.at;
    for (struct token *next = first + pp->output.tokens.count;; next++) {
        struct token token;
        at = lex_at(&pp->lexer, at, false, &token);
        unsigned kind = token.kind == TOKEN_WORD ? token.word->kind : token.kind;
        if (kind == TOKEN_WORD && !token.word->macro && !pp_may_be_predefined(token.word))
            kind = classify(pp, token.word, token.position);
        if (kind == TOKEN_WORD || kind == TOKEN_HASH || kind == TOKEN_END || next == last) {
            pp->output.tokens.count = next - first;
            pp->lexer.at = at;
            return token;
        }
        *next = (struct token){kind, .length = token.length, token.position, {token.word}};
    }
}

static void
refuse_utf16(struct unit *unit, struct nv50cc_bytes source)
{
    if (source.size >= 2 &&
        (!memcmp(source.data, "\xff\xfe", 2) || !memcmp(source.data, "\xfe\xff", 2)))
        glsl_fatal(unit, 0, "the source is in UTF-16 or UTF-32: save it as UTF-8");
}

const struct token *
glsl_preprocess(struct unit *unit, const struct nv50cc_request *request, struct nv50cc_bytes source)
{
    struct preprocessor pp = {.unit = unit, .arena = unit->arena, .request = request};
    bool join = !language_option(&unit->language, OPTION_NO_LINE_CONTINUATIONS);
    pp.lexer = lexer_start(unit, sources_add(&unit->sources, unit->arena, source, join));
    refuse_utf16(unit, source);
    words_start(&unit->words, unit->arena, source.size);
    VECTOR_RESERVE(pp.arena, &pp.output.tokens,
                   MIN(source.size / SOURCE_BYTES_PER_TOKEN, MOST_TOKENS_AT_FIRST));
    pp_settle_version(&pp);

    for (bool ended = false; !ended;) {
        struct token token = emit_plain_tokens(&pp);
        if (token.kind != TOKEN_WORD && consume_control(&pp, &token))
            continue;
        emit_expanded(&pp, token);
        ended = token.kind == TOKEN_END;
    }
    if (pp.conditionals.count)
        glsl_error(unit, pp.conditionals.items[pp.conditionals.count - 1].position,
                   "this #if has no #endif");
    return pp.output.tokens.items;
}
