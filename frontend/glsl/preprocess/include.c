/* #include, from the request's named strings (ARB_shading_language_include). */
#include "frontend/glsl/preprocess/state.h"

#include "api/limits.h"

/* So that including empty strings without end also meets the limit. */
enum { BYTES_CHARGED_PER_INCLUDE = 256 };

/* The path from the root, without ".", ".." or doubled slashes. */
static const char *
normalize(struct arena *arena, const char *path)
{
    char *result = ARENA_ARRAY(arena, char, strlen(path) + 2);
    char *end = result;
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length == 2 && !memcmp(path, "..", 2)) {
            while (end > result && *--end != '/') {
            }
        } else if (length > 1 || (length && *path != '.')) {
            *end++ = '/';
            end = mempcpy(end, path, length);
        }
    }
    *end = '\0';
    return result;
}

static struct word *
path_word(struct preprocessor *pp, const char *path)
{
    return words_intern_string(&pp->unit->words, normalize(pp->arena, path));
}

/* As with glNamedStringARB, a later string replaces an earlier one of its name. */
static void
index_strings(struct preprocessor *pp)
{
    for (size_t i = 0; i < pp->request->include_count; i++)
        path_word(pp, pp->request->includes[i].path)->number = i + 1;
    pp->has_indexed_strings = true;
}

static const struct nv50cc_include *
find_string(struct preprocessor *pp, const char *folder, const char *path)
{
    uint32_t number = path_word(pp, arena_printf(pp->arena, "%s/%s", folder, path))->number;
    return number ? &pp->request->includes[number - 1] : NULL;
}

/* A relative path is tried beside the string that includes it, if it is in quotes; then under each
 * search path; then under the root. */
static const struct nv50cc_include *
resolve(struct preprocessor *pp, const char *path, bool is_quoted)
{
    if (!pp->has_indexed_strings)
        index_strings(pp);
    const char *includer = pp->lexer.file->path;
    const struct nv50cc_include *string = NULL;
    if (*path != '/' && is_quoted && includer)
        string = find_string(pp, arena_printf(pp->arena, "%s/..", includer), path);
    for (size_t i = 0; *path != '/' && !string && i < pp->request->include_path_count; i++)
        string = find_string(pp, pp->request->include_paths[i], path);
    return string ? string : find_string(pp, "", path);
}

static void
enter(struct preprocessor *pp, const struct nv50cc_include *string, uint32_t position)
{
    if (pp->includers.count >= LIMIT_NESTING)
        glsl_too_deep(pp->unit, position, "#include directives");
    pp->included_bytes +=
        MIN(string->source.size, LIMIT_INCLUDED_BYTES) + BYTES_CHARGED_PER_INCLUDE;
    if (pp->included_bytes > LIMIT_INCLUDED_BYTES)
        glsl_fatal(pp->unit, position, "the included strings are larger than the limit of %d MiB",
                   LIMIT_INCLUDED_BYTES >> 20);

    lexer_skip_line(&pp->lexer);
    pp->lexer.in_directive = false;
    VECTOR_PUSH(pp->arena, &pp->includers, pp->lexer);
    bool join = !language_option(&pp->unit->language, OPTION_NO_LINE_CONTINUATIONS);
    struct source_file *file = sources_add(&pp->unit->sources, pp->arena, string->source, join);
    file->path = string->path;
    pp->lexer = lexer_start(pp->unit, file);
    pp->lexer.at--; /* onto the newline before the text, which ends this directive */
}

void
pp_include(struct preprocessor *pp, uint32_t position)
{
    if (!glsl_require(pp->unit, position, FEATURE_INCLUDE, "#include"))
        return;
    char opener = lexer_peek(&pp->lexer);
    const char *start = pp->lexer.at + 1;
    size_t length = strcspn(start, opener == '<' ? ">\n" : "\"\n");
    if ((opener != '<' && opener != '"') || (start[length] != '>' && start[length] != '"')) {
        glsl_error(pp->unit, position, "#include needs a \"path\" or a <path>");
        return;
    }
    pp->lexer.at = start + length + 1;
    pp_expect_line_end(pp, "include");

    const char *path = arena_copy_string(pp->arena, start, length);
    const struct nv50cc_include *string = resolve(pp, path, opener == '"');
    if (string)
        enter(pp, string, position);
    else
        glsl_error(pp->unit, position, "the request has no string named '%s' to include", path);
}
