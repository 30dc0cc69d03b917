#include "frontend/glsl/preprocess/lexer.h"

const uint8_t byte_classes[256] = {
    [0 ... '\b'] = BYTE_STRAY,
    ['\r' ... ' ' - 1] = BYTE_STRAY,
    [0x7f ... 0xff] = BYTE_STRAY,
    ['"'] = BYTE_STRAY,
    ['$'] = BYTE_STRAY,
    ['\''] = BYTE_STRAY,
    ['@'] = BYTE_STRAY,
    ['\\'] = BYTE_STRAY,
    ['`'] = BYTE_STRAY,
    [' '] = BYTE_BLANK,
    ['\t'] = BYTE_BLANK,
    ['\v'] = BYTE_BLANK,
    ['\f'] = BYTE_BLANK,
    ['\n'] = BYTE_NEWLINE,
    ['0' ... '9'] = BYTE_DIGIT,
    ['a' ... 'z'] = BYTE_LETTER,
    ['A' ... 'Z'] = BYTE_LETTER,
    ['_'] = BYTE_LETTER,
    ['('] = BYTE_SINGLE + TOKEN_OPEN_PAREN,
    [')'] = BYTE_SINGLE + TOKEN_CLOSE_PAREN,
    ['['] = BYTE_SINGLE + TOKEN_OPEN_BRACKET,
    [']'] = BYTE_SINGLE + TOKEN_CLOSE_BRACKET,
    ['{'] = BYTE_SINGLE + TOKEN_OPEN_BRACE,
    ['}'] = BYTE_SINGLE + TOKEN_CLOSE_BRACE,
    [','] = BYTE_SINGLE + TOKEN_COMMA,
    [';'] = BYTE_SINGLE + TOKEN_SEMICOLON,
    [':'] = BYTE_SINGLE + TOKEN_COLON,
    ['?'] = BYTE_SINGLE + TOKEN_QUESTION,
    ['~'] = BYTE_SINGLE + TOKEN_TILDE,
    ['*'] = BYTE_OPERATOR + TOKEN_STAR,
    ['/'] = BYTE_OPERATOR + TOKEN_SLASH,
    ['%'] = BYTE_OPERATOR + TOKEN_PERCENT,
    ['+'] = BYTE_OPERATOR + TOKEN_PLUS,
    ['-'] = BYTE_OPERATOR + TOKEN_MINUS,
    ['&'] = BYTE_OPERATOR + TOKEN_AMPERSAND,
    ['^'] = BYTE_OPERATOR + TOKEN_CARET,
    ['|'] = BYTE_OPERATOR + TOKEN_BAR,
    ['<'] = BYTE_OPERATOR + TOKEN_LESS,
    ['>'] = BYTE_OPERATOR + TOKEN_GREATER,
    ['='] = BYTE_OPERATOR + TOKEN_ASSIGN,
    ['!'] = BYTE_OPERATOR + TOKEN_BANG,
    ['#'] = BYTE_OPERATOR + TOKEN_HASH,
    ['.'] = BYTE_OPERATOR + TOKEN_DOT,
};

/* What an operator becomes before '=', and when doubled. No such form is a star, so 0 means none.
 */
static const struct operator_forms {
    uint8_t with_equals, doubled;
} operator_forms[TOKEN_NUMBER] = {
    [TOKEN_STAR] = {TOKEN_STAR_ASSIGN},
    [TOKEN_SLASH] = {TOKEN_SLASH_ASSIGN},
    [TOKEN_PERCENT] = {TOKEN_PERCENT_ASSIGN},
    [TOKEN_PLUS] = {TOKEN_PLUS_ASSIGN, TOKEN_INCREMENT},
    [TOKEN_MINUS] = {TOKEN_MINUS_ASSIGN, TOKEN_DECREMENT},
    [TOKEN_AMPERSAND] = {TOKEN_AMPERSAND_ASSIGN, TOKEN_AND},
    [TOKEN_CARET] = {TOKEN_CARET_ASSIGN, TOKEN_XOR},
    [TOKEN_BAR] = {TOKEN_BAR_ASSIGN, TOKEN_OR},
    [TOKEN_LESS] = {TOKEN_LESS_EQUAL, TOKEN_SHIFT_LEFT},
    [TOKEN_GREATER] = {TOKEN_GREATER_EQUAL, TOKEN_SHIFT_RIGHT},
    [TOKEN_ASSIGN] = {TOKEN_EQUAL},
    [TOKEN_BANG] = {TOKEN_NOT_EQUAL},
    [TOKEN_HASH] = {0, TOKEN_PASTE},
};

struct lexer
lexer_start(struct unit *unit, struct source_file *file)
{
    return (struct lexer){
        .at = file->text,
        .unit = unit,
        .file = file,
        .origin = (uintptr_t)file->text - file->first_position,
    };
}

bool
lexer_starts_line(const struct lexer *lexer, const char *at)
{
    while (byte_class(at[-1]) == BYTE_BLANK)
        at--;
    return at[-1] == '\n' || at == lexer->after_leading_comment;
}

static bool
starts_comment(const char *at)
{
    return at[0] == '/' && (at[1] == '/' || at[1] == '*');
}

static void
warn_of_continued_comment(struct lexer *lexer, const char *start, const char *end)
{
    struct source_file *file = lexer->file;
    if (end <= file->warned_to || !source_has_joint(file, start, end))
        return;
    file->warned_to = end;
    glsl_warning(lexer->unit, lexer_position(lexer, start),
                 "this comment ends in a backslash, so it takes in the next line (the option %s "
                 "prevents that)",
                 option_table[OPTION_NO_LINE_CONTINUATIONS].name);
}

/* Gives what follows the comment, which for a line comment is its newline. */
static const char *
skip_comment(struct lexer *lexer, const char *start)
{
    if (start[1] == '/') {
        const char *newline = rawmemchr(start, '\n');
        if (UNLIKELY(lexer->file->joints.count))
            warn_of_continued_comment(lexer, start, newline);
        return newline;
    }

    const char *end = lexer->file->end;
    const char *slash = start + 2;
    do {
        slash = memchr(slash + 1, '/', end - (slash + 1));
        if (!slash)
            glsl_fatal(lexer->unit, lexer_position(lexer, start), "this comment is never closed");
    } while (slash[-1] != '*');

    if (lexer_starts_line(lexer, start))
        lexer->after_leading_comment = slash + 1;
    return slash + 1;
}

/* One that is not first comes from joining files, as engines do. */
static bool
is_byte_order_mark(const char *at)
{
    return !memcmp(at, "\xef\xbb\xbf", 3);
}

static const char *
skip_byte_order_mark(struct lexer *lexer, const char *at)
{
    if (lexer_starts_line(lexer, at))
        lexer->after_leading_comment = at + 3;
    return at + 3;
}

char
lexer_peek(struct lexer *lexer)
{
    for (const char *at = lexer->at;;) {
        if (byte_class(*at) == BYTE_BLANK || (*at == '\n' && !lexer->in_directive)) {
            at++;
        } else if (starts_comment(at)) {
            at = skip_comment(lexer, at);
        } else {
            lexer->at = at;
            return *at;
        }
    }
}

/* Letters are taken in too, so that a bad suffix is refused as part of its number. */
static void
lex_number(struct lexer *lexer, struct token *token)
{
    const char *start = lexer->at;
    const char *at = skip_word(start);
    if ((start[1] | 0x20) != 'x') {
        if (*at == '.')
            at = skip_word(at + 1);
        if ((*at == '+' || *at == '-') && (at[-1] | 0x20) == 'e')
            at = skip_word(at + 1);
    }
    if (at - start > UINT16_MAX)
        glsl_fatal(lexer->unit, token->position,
                   "this number is longer than the limit of %d characters", UINT16_MAX);
    token->kind = TOKEN_NUMBER;
    token->text = start;
    token->length = at - start;
    lexer->at = at;
}

static void
lex_operator(struct lexer *lexer, struct token *token, enum token_kind alone)
{
    const struct operator_forms *forms = &operator_forms[alone];
    const char *at = lexer->at;
    unsigned length = 2;
    if (at[1] == '=' && forms->with_equals) {
        token->kind = forms->with_equals;
    } else if (at[1] != at[0] || !forms->doubled) {
        token->kind = alone;
        length = 1;
    } else if (at[2] == '=' && (*at == '<' || *at == '>')) {
        token->kind = *at == '<' ? TOKEN_SHIFT_LEFT_ASSIGN : TOKEN_SHIFT_RIGHT_ASSIGN;
        length = 3;
    } else {
        token->kind = forms->doubled;
    }
    lexer->at += length;
}

bool
lex_uncommon(struct lexer *lexer, struct token *token)
{
    const char *at = lexer->at;
    unsigned char byte = *at;
    if (byte_class(*at) == BYTE_DIGIT || (byte == '.' && byte_class(at[1]) == BYTE_DIGIT)) {
        lex_number(lexer, token);
    } else if (starts_comment(at)) {
        lexer->at = skip_comment(lexer, at);
        return false;
    } else if (byte_class(*at) >= BYTE_OPERATOR) {
        lex_operator(lexer, token, byte_class(*at) - BYTE_OPERATOR);
    } else if (byte == '\n' || at == lexer->file->end) {
        token->kind = TOKEN_END;
        token->position -= byte != '\n';
    } else if (is_byte_order_mark(at)) {
        lexer->at = skip_byte_order_mark(lexer, at);
        return false;
    } else {
        token->kind = TOKEN_STRAY;
        token->text = lexer->at++;
        token->length = 1;
    }
    return true;
}

struct token
lex(struct lexer *lexer)
{
    struct token token;
    lexer->at = lex_at(lexer, lexer->at, lexer->in_directive, &token);
    return token;
}

/* The next `wanted` byte that is outside comments, or the end of the text. */
static inline const char *
find_outside_comments(struct lexer *lexer, char wanted)
{
    const char *at = lexer->at;
    const char *end = lexer->file->end;
    for (const char *found = NULL;;) {
        if (!found || found < at) {
            found = memchr(at, wanted, end - at);
            found = found ? found : end;
        }
        at = memchr(at, '/', found - at);
        if (!at)
            return found;
        at = starts_comment(at) ? skip_comment(lexer, at) : at + 1;
    }
}

void
lexer_skip_line(struct lexer *lexer)
{
    if (*lexer->at != '\n')
        lexer->at = find_outside_comments(lexer, '\n');
}

bool
lexer_skip_to_directive(struct lexer *lexer)
{
    for (;;) {
        const char *hash = find_outside_comments(lexer, '#');
        bool found = hash != lexer->file->end;
        lexer->at = hash + found;
        if (!found || lexer_starts_line(lexer, hash))
            return found;
    }
}
