/* Macro expansion: the arguments are expanded, put into the body and pasted, and the result is
 * scanned again with its own macro turned off. C would paste arguments unexpanded, but shaders
 * rely on Mesa's order. */
#include "frontend/glsl/preprocess/state.h"

#include "api/limits.h"

struct argument {
    uint32_t first, end; /* among the invocation's tokens */
    uint32_t expanded_first, expanded_end;
    bool is_expanded;
};

struct invocation {
    struct token_list list; /* the arguments as written, then as expanded */
    struct argument *arguments;
};

/* Every token that expansion reads or stores is counted, which bounds both time and memory. */
static void
spend_tokens(struct preprocessor *pp, uint32_t count)
{
    pp->macro_token_count += count;
    if (pp->macro_token_count > LIMIT_MACRO_TOKENS)
        glsl_fatal(pp->unit, pp->use_position, "macros expand to more than the limit of %d tokens",
                   LIMIT_MACRO_TOKENS);
}

static struct token_list
borrow_list(struct preprocessor *pp)
{
    return pp->spare_lists.count ? pp->spare_lists.items[--pp->spare_lists.count]
                                 : (struct token_list){0};
}

static void
return_list(struct preprocessor *pp, struct token_list list)
{
    list.tokens.count = 0;
    if (list.tokens.capacity)
        VECTOR_PUSH(pp->arena, &pp->spare_lists, list);
}

static void
push_expansion(struct preprocessor *pp, struct macro *macro, const struct token *tokens,
               uint32_t count)
{
    if (macro)
        macro->is_expanding = true;
    VECTOR_PUSH(pp->arena, &pp->expansions,
                (struct expansion){tokens, count ? tokens + count : tokens, macro});
}

/* The expansion that holds the next token, or an argument that has ended, or NULL. */
static inline struct expansion *
current_expansion(struct preprocessor *pp)
{
    for (; pp->expansions.count; pp->expansions.count--) {
        struct expansion *top = &pp->expansions.items[pp->expansions.count - 1];
        if (top->next != top->end || !top->macro)
            return top;
        top->macro->is_expanding = false;
        return_list(pp, top->storage);
    }
    return NULL;
}

bool
pp_read_expansion(struct preprocessor *pp, struct token *token)
{
    struct expansion *expansion = current_expansion(pp);
    if (!expansion)
        return false;
    *token = expansion->next != expansion->end ? *expansion->next++ : (struct token){TOKEN_END};
    token->position = pp->use_position;
    if (token->kind == TOKEN_WORD && token->word->macro && token->word->macro->is_expanding)
        token->is_exhausted = true;
    return true;
}

struct token
pp_read_unexpanded(struct preprocessor *pp)
{
    struct token token;
    return pp->expansions.count && pp_read_expansion(pp, &token) ? token : pp_read_source(pp);
}

struct token
pp_read_expanded(struct preprocessor *pp)
{
    for (;;) {
        struct token token = pp_read_unexpanded(pp);
        if (token.kind != TOKEN_WORD)
            return token;
        if (pp->in_condition && word_is(token.word, "defined"))
            return pp_read_defined(pp, token.position);
        if (!pp_begin_expansion(pp, &token))
            return token;
    }
}

static bool
open_paren_follows(struct preprocessor *pp)
{
    const struct expansion *expansion = current_expansion(pp);
    if (!expansion)
        return lexer_peek(&pp->lexer) == '(';
    return expansion->next != expansion->end && expansion->next->kind == TOKEN_OPEN_PAREN;
}

/* Reads up to the closing parenthesis, and gives the number of arguments. */
static uint32_t
read_arguments(struct preprocessor *pp, const struct token *name, uint32_t parameter_count,
               struct invocation *call)
{
    pp_read_unexpanded(pp);
    uint32_t count = 0;
    for (uint32_t depth = 1, first = 0; depth;) {
        struct token token = pp_read_unexpanded(pp);
        if (token.kind == TOKEN_END)
            glsl_fatal(pp->unit, name->position, "the arguments of macro '%s' are never closed",
                       name->word->text);
        depth += (token.kind == TOKEN_OPEN_PAREN) - (token.kind == TOKEN_CLOSE_PAREN);
        if (depth > 1 || (depth && token.kind != TOKEN_COMMA)) {
            VECTOR_PUSH(pp->arena, &call->list.tokens, token);
            continue;
        }
        if (count < parameter_count)
            call->arguments[count] = (struct argument){first, call->list.tokens.count};
        first = call->list.tokens.count;
        count++;
    }
    spend_tokens(pp, call->list.tokens.count + count);
    return parameter_count == 0 && count == 1 && !call->list.tokens.count ? 0 : count;
}

static void
expand_argument(struct preprocessor *pp, struct invocation *call, struct argument *argument)
{
    argument->is_expanded = true;
    argument->expanded_first = call->list.tokens.count;
    if (++pp->depth > LIMIT_NESTING)
        glsl_too_deep(pp->unit, pp->use_position, "macro arguments");

    /* If the list grows and moves, its old storage stays readable. */
    push_expansion(pp, NULL, call->list.tokens.items + argument->first,
                   argument->end - argument->first);
    for (struct token token; (token = pp_read_expanded(pp)).kind != TOKEN_END;)
        VECTOR_PUSH(pp->arena, &call->list.tokens, token);
    pp->expansions.count--;
    pp->depth--;
    argument->expanded_end = call->list.tokens.count;
}

static struct token
paste(struct preprocessor *pp, const struct token *left, const struct token *right)
{
    const char *parts[] = {token_spelling(pp->arena, left), token_spelling(pp->arena, right)};
    size_t length = strlen(parts[0]) + strlen(parts[1]);
    spend_tokens(pp, length / sizeof(struct token));
    char *text = ARENA_ARRAY(pp->arena, char, length + 2 + SOURCE_PADDING);
    *text++ = '\n';
    *stpcpy(stpcpy(text, parts[0]), parts[1]) = '\n';

    struct source_file file = {text, text + length + 1, .first_position = pp->use_position};
    struct lexer lexer = lexer_start(pp->unit, &file);
    lexer.in_directive = true;
    bool is_comment = text[0] == '/' && text[1] != '=';
    struct token token = is_comment ? *left : lex(&lexer);
    if (lexer.at != text + length)
        glsl_error(pp->unit, pp->use_position, "pasting '%s' and '%s' does not give one token",
                   parts[0], parts[1]);
    return token;
}

/* The tokens that a token of the body stands for. */
static struct expansion
replacement(struct preprocessor *pp, struct invocation *call, const struct token *token)
{
    if (token->kind != TOKEN_PARAMETER)
        return (struct expansion){token, token + 1};
    struct argument *argument = &call->arguments[token->parameter];
    if (argument->first == argument->end)
        return (struct expansion){0};
    if (!argument->is_expanded)
        expand_argument(pp, call, argument);
    const struct token *tokens = call->list.tokens.items;

    return (struct expansion){tokens + argument->expanded_first, tokens + argument->expanded_end};
}

static void
push_substitution(struct preprocessor *pp, struct macro *macro, struct invocation *call)
{
    struct token_list result = borrow_list(pp);
    const struct token *body = macro->body.tokens.items;
    uint32_t count = macro->body.tokens.count;
    spend_tokens(pp, count);

    bool has_left = false; /* what a ## would paste onto is not an empty argument */
    for (uint32_t i = 0; i < count; i++) {
        if (body[i].kind == TOKEN_PASTE)
            continue;

        struct expansion part = replacement(pp, call, &body[i]);
        bool joins = has_left && body[i - 1].kind == TOKEN_PASTE;
        has_left = joins || part.next != part.end;
        if (part.next == part.end)
            continue;

        spend_tokens(pp, part.end - part.next - 1);
        if (joins) {
            struct token *last = &result.tokens.items[result.tokens.count - 1];
            *last = paste(pp, last, part.next++);
        }
        while (part.next != part.end)
            VECTOR_PUSH(pp->arena, &result.tokens, *part.next++);
    }
    push_expansion(pp, macro, result.tokens.items, result.tokens.count);
    pp->expansions.items[pp->expansions.count - 1].storage = result;
}

static void
expand_function(struct preprocessor *pp, const struct token *name, struct macro *macro)
{
    uint32_t wanted = macro->parameters.count;
    spend_tokens(pp, wanted);
    struct invocation call = {borrow_list(pp), ARENA_ARRAY(pp->arena, struct argument, wanted)};
    uint32_t given = read_arguments(pp, name, wanted, &call);
    pp->use_position = name->position; /* a directive among the arguments may have changed it */
    if (given != wanted) {
        glsl_error(pp->unit, name->position, "macro '%s' takes %u argument%s, not %u",
                   name->word->text, wanted, wanted == 1 ? "" : "s", given);
        return;
    }
    push_substitution(pp, macro, &call);
    return_list(pp, call.list);
}

/* As in Mesa, `#line n` makes the next __LINE__ n even in the versions where a diagnostic there
 * would say n + 1. */
static void
expand_place(struct preprocessor *pp, struct macro *macro)
{
    struct location where = sources_locate_line(&pp->unit->sources, pp->use_position);
    if (pp->lexer.file->marks.count && !language_reaches(&pp->unit->language, 330, 100))
        where.line--;
    spend_tokens(pp, 4);
    struct token token = pp_number_token(pp, macro->kind == MACRO_LINE ? where.line : where.source);
    push_expansion(pp, macro, arena_copy(pp->arena, &token, sizeof token), 1);
}

bool
pp_begin_expansion(struct preprocessor *pp, struct token *token)
{
    struct macro *macro = pp_find_macro(pp, token->word);
    if (!macro || token->is_exhausted || (macro->kind == MACRO_FUNCTION && !open_paren_follows(pp)))
        return false;

    pp->use_position = token->position;
    pp_read_definition(pp, macro);
    if (macro->kind == MACRO_FUNCTION) {
        expand_function(pp, token, macro);
    } else if (macro->kind != MACRO_OBJECT) {
        expand_place(pp, macro);
    } else if (macro->has_paste) {
        struct argument none = {0};
        push_substitution(pp, macro, &(struct invocation){.arguments = &none});
    } else {
        spend_tokens(pp, macro->body.tokens.count);
        push_expansion(pp, macro, macro->body.tokens.items, macro->body.tokens.count);
    }
    return true;
}
