/* What the preprocessor's files share. Tokens come from a stack of macro expansions, and from the
 * lexer when that is empty. */
#ifndef FRONTEND_GLSL_PREPROCESS_STATE_H
#define FRONTEND_GLSL_PREPROCESS_STATE_H

#include "frontend/glsl/preprocess/lexer.h"
#include "frontend/glsl/preprocess/preprocess.h"

enum macro_kind { MACRO_OBJECT, MACRO_FUNCTION, MACRO_LINE, MACRO_FILE, MACRO_UNDEFINED };

/* Most macros are never used, so a definition stays text until it is needed. */
struct macro {
    uint8_t kind; /* enum macro_kind */
    bool is_read;
    bool is_expanding;
    bool has_paste;
    struct source_file *file;
    const char *text; /* what follows the name */
    VECTOR(struct word *) parameters;
    struct token_list body;
};

/* Tokens that are yet to be scanned. */
struct expansion {
    const struct token *next;
    const struct token *end;
    struct macro *macro;       /* NULL for an argument, whose end is a TOKEN_END */
    struct token_list storage; /* free for other use once the tokens are read; may be empty */
};

struct conditional {
    uint32_t position;
    bool is_settled; /* a branch has been taken, or none may be */
    bool is_in_dead_text;
    bool has_else;
};

struct preprocessor {
    struct unit *unit;
    struct arena *arena;
    const struct nv50cc_request *request;
    struct lexer lexer;
    VECTOR(struct lexer) includers;
    VECTOR(struct expansion) expansions;
    VECTOR(struct conditional) conditionals;
    struct token_list output;
    VECTOR(struct token_list) spare_lists;
    struct macro draft; /* a definition is read here, and then copied with no room to spare */
    VECTOR(struct word *)
    conditional_keywords; /* classified, but an #extension could change them */

    uint32_t use_position; /* of the outermost macro that is being expanded */
    uint32_t macro_token_count;
    uint32_t included_bytes;
    unsigned depth; /* of arguments, and of parentheses in #if */
    bool has_indexed_strings;
    bool in_condition;
    uint32_t
        brace_count; /* those still open among the first `braces_counted` tokens of the output */
    uint32_t braces_counted;
    unsigned declared_version; /* which force_glsl_version does not change */
    bool declares_compatibility;
};

/* ---- preprocess.c ---- */

/* The next token of the text, after any directives. */
struct token pp_read_source(struct preprocessor *pp);

/* ---- definitions.c ---- */

void pp_define(struct preprocessor *pp);
void pp_undefine(struct preprocessor *pp);

struct macro *pp_find_predefined(struct preprocessor *pp, struct word *word);

static inline bool
pp_may_be_predefined(const struct word *word)
{
    return word_starts_with(word, "GL_") || word_starts_with(word, "__");
}

/* NULL if the word is no macro. */
static inline struct macro *
pp_find_macro(struct preprocessor *pp, struct word *word)
{
    if (word->macro)
        return word->macro->kind == MACRO_UNDEFINED ? NULL : word->macro;
    return pp_may_be_predefined(word) ? pp_find_predefined(pp, word) : NULL;
}

/* Fills `parameters` and `body`. */
void pp_read_definition(struct preprocessor *pp, struct macro *macro);

struct token pp_number_token(struct preprocessor *pp, unsigned value);

/* ---- expand.c ---- */

/* Starts to expand the macro that the token names. False if the token stands for itself. */
bool pp_begin_expansion(struct preprocessor *pp, struct token *token);

/* False once the expansions have run out. */
bool pp_read_expansion(struct preprocessor *pp, struct token *token);

struct token pp_read_unexpanded(struct preprocessor *pp);
struct token pp_read_expanded(struct preprocessor *pp);

/* ---- conditions.c ---- */

/* Evaluates the expression that starts with `*next`, and leaves there the token after it. */
int64_t pp_evaluate(struct preprocessor *pp, struct token *next);

/* The rest of an #if or #elif line. */
bool pp_read_condition(struct preprocessor *pp);

/* Given `defined`, reads its operand and gives a 0 or a 1. */
struct token pp_read_defined(struct preprocessor *pp, uint32_t position);

/* ---- directives.c ---- */

/* Obeys the directive whose # has just been read, and passes any text that it turns off. */
void pp_run_directive(struct preprocessor *pp);

/* Complains of anything more on the directive's line. */
void pp_expect_line_end(struct preprocessor *pp, const char *directive);

/* ---- version.c ---- */

/* Reads a leading #version, if there is one, and sets up the unit's language. */
void pp_settle_version(struct preprocessor *pp);
void pp_read_extension(struct preprocessor *pp, uint32_t position);

/* ---- include.c ---- */

void pp_include(struct preprocessor *pp, uint32_t position);

#endif
