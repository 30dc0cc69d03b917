/*     0:3(20): error: vec2 has no component 'z'
 *       --> sky.frag:3:20
 *         3 |     float depth = v.z;
 *           |                    ^
 */
#include "client/cli/diagnostics.h"

#include "client/cli/print.h"
#include "client/cli/source_map.h"

#include <stdlib.h>
#include <unistd.h>

/* Of a long line, this much is shown on each side of the caret. */
enum { CONTEXT_BYTES = 80 };

static const char bold[] = "\33[1m", red[] = "\33[1;31m", magenta[] = "\33[1;35m",
                  green[] = "\33[1;32m", plain[] = "\33[0m";

struct printer {
    FILE *stream;
    bool colour;
    const struct program *program;
    int shader; /* whose log this is, or NV50CC_NONE */
    struct source_map map;
};

bool
wants_colour(FILE *stream)
{
    return isatty(fileno(stream)) && !*(getenv("NO_COLOR") ?: "") &&
           strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

static void
set_style(const struct printer *printer, const char *style)
{
    if (printer->colour)
        fputs(style, printer->stream);
}

static void
print_message(const struct printer *printer, struct nv50cc_bytes message)
{
    const char *error = memmem(message.data, message.size, "error:", 6);
    const char *warning = memmem(message.data, message.size, "warning:", 8);
    bool is_warning = warning && (!error || warning < error);
    const char *label = is_warning ? warning : error ?: message.data;
    const char *rest = label + (is_warning ? 8 : error ? 6 : 0);

    set_style(printer, bold);
    print_escaped(printer->stream, (struct nv50cc_bytes){message.data, label - message.data}, "");
    set_style(printer, is_warning ? magenta : red);
    fwrite(label, 1, rest - label, printer->stream);
    set_style(printer, plain);
    print_escaped(printer->stream, (struct nv50cc_bytes){rest, message.data + message.size - rest},
                  "\t");
    fputc('\n', printer->stream);
}

static bool
continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Blanks as wide as the text is when printed. */
static void
print_padding(FILE *stream, struct nv50cc_bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if (byte == '\t')
            fputc('\t', stream);
        else if (!continues_character(byte))
            fputs(byte < ' ' || byte == 0x7f ? "    " : " ", stream);
    }
}

static void
print_excerpt(const struct printer *printer, struct nv50cc_bytes line, unsigned number,
              size_t column)
{
    size_t caret = MIN(column - (column > 0), line.size);
    size_t start = caret > CONTEXT_BYTES ? caret - CONTEXT_BYTES : 0;
    size_t end = MIN(caret + CONTEXT_BYTES, line.size);
    while (start > 0 && start < caret && continues_character(line.data[start]))
        start++;
    while (end < line.size && continues_character(line.data[end]))
        end++;

    int margin = fprintf(printer->stream, "%5u", number);
    fputs(start ? " | ..." : " | ", printer->stream);
    print_escaped(printer->stream, (struct nv50cc_bytes){line.data + start, end - start}, "\t");
    fprintf(printer->stream, "%s\n%*s | %s", end < line.size ? "..." : "", margin, "",
            start ? "   " : "");
    print_padding(printer->stream, (struct nv50cc_bytes){line.data + start, caret - start});
    set_style(printer, green);
    fputc('^', printer->stream);
    set_style(printer, plain);
    fputc('\n', printer->stream);
}

/* A message of no one shader is about all the files. */
static void
print_files(const struct printer *printer)
{
    const struct origin *origins = printer->program->origins.items;
    if (printer->shader != NV50CC_NONE) {
        print_name(printer->stream, origins[printer->shader].path);
        return;
    }
    for (size_t i = 0; i < printer->program->origins.count; i++) {
        if (i && origins[i].path == origins[i - 1].path)
            continue;
        fputs(i ? ", " : "", printer->stream);
        print_name(printer->stream, origins[i].path);
    }
}

static void
print_place(struct printer *printer, const char *message)
{
    fputs("  --> ", printer->stream);
    print_files(printer);

    unsigned source, number, column;
    const struct source_line *line = NULL;
    if (printer->shader != NV50CC_NONE &&
        sscanf(message, "%u:%u(%u)", &source, &number, &column) == 3)
        line = source_map_find(&printer->map, source, number);

    const struct origin *origin = line ? &printer->program->origins.items[printer->shader] : NULL;
    if (!origin || line->index < origin->added_lines) {
        fputc('\n', printer->stream);
        return;
    }
    number = origin->first_line + line->index - origin->added_lines;
    fprintf(printer->stream, ":%u:%u\n", number, column);
    print_excerpt(printer, line->text, number, column);
}

static void
print_log(struct printer printer, int shader, const char *log)
{
    if (!*log)
        return;
    struct arena scratch = *printer.program->arena;
    printer.shader = shader;
    if (shader != NV50CC_NONE)
        printer.map = source_map_build(&scratch, &printer.program->request.shaders[shader]);

    for (const char *end; *log; log = end + (*end == '\n')) {
        end = strchrnul(log, '\n');
        print_message(&printer, (struct nv50cc_bytes){log, end - log});
        print_place(&printer, log);
    }
}

void
print_diagnostics(FILE *stream, bool colour, const struct program *program,
                  const struct nv50cc_reply *reply)
{
    struct printer printer = {stream, colour, program};
    for (size_t i = 0; i < MIN(reply->shader_count, program->origins.count); i++)
        print_log(printer, i, reply->shaders[i].log);
    print_log(printer, program->origins.count == 1 ? 0 : NV50CC_NONE, reply->log);
}

struct nv50cc_bytes
first_error_line(const struct nv50cc_reply *reply)
{
    for (size_t i = 0; i <= reply->shader_count; i++) {
        const char *log = i < reply->shader_count ? reply->shaders[i].log : reply->log;
        const char *error = strstr(log, "error: ");
        if (!error)
            continue;
        const char *newline = memrchr(log, '\n', error - log);
        const char *start = newline ? newline + 1 : log;
        return (struct nv50cc_bytes){start, strcspn(start, "\n")};
    }
    return (struct nv50cc_bytes){reply->log, strcspn(reply->log, "\n")};
}
