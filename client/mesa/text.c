/* A private copy of Mesa's TGSI printer, compiled from its own source. It prints a piece at a time,
 * and through vsnprintf that takes longer than the daemon needs for the compile. */
#include "client/mesa/adapter.h"

#include "tgsi/tgsi_parse.h"

#define tgsi_dump private_tgsi_dump
#define tgsi_dump_instruction private_tgsi_dump_instruction
#define tgsi_dump_instruction_str private_tgsi_dump_instruction_str
#define tgsi_dump_str private_tgsi_dump_str
#define tgsi_dump_to_file private_tgsi_dump_to_file
#define tgsi_swizzle_names private_tgsi_swizzle_names
#undef TGSI_DUMP_H
#include "tgsi/tgsi_dump.c" // NOLINT(bugprone-suspicious-include)

enum { USUAL_BYTES_PER_TOKEN = 16, LONGEST_PIECE = 128 };

struct printer {
    struct dump_ctx base;
    char *text; /* NULL once out of memory */
    size_t length;
    size_t capacity;
};

static char *
print_decimal(char *at, unsigned number)
{
    if (number >= 10)
        at = print_decimal(at, number / 10);
    *at = '0' + number % 10;
    return at + 1;
}

static char *
print_piece(char *at, const char *format, va_list arguments)
{
    if (!strcmp(format, "%c")) {
        *at++ = va_arg(arguments, int);
    } else if (!strcmp(format, "%s")) {
        for (const char *name = va_arg(arguments, const char *); *name;)
            *at++ = *name++;
    } else if (!strcmp(format, "%d")) {
        int number = va_arg(arguments, int);
        *at = '-';
        at = print_decimal(at + (number < 0), abs(number));
    } else if (!strcmp(format, "%u") || !strcmp(format, "% 3u")) {
        at = print_decimal(at, va_arg(arguments, unsigned));
    } else if (!strcmp(format, "\n")) {
        *at++ = '\n';
    } else {
        at += vsnprintf(at, LONGEST_PIECE, format, arguments);
    }
    return at;
}

static void
append(struct dump_ctx *context, const char *format, ...)
{
    struct printer *printer = (struct printer *)context;
    if (printer->text && printer->capacity - printer->length < LONGEST_PIECE) {
        char *larger = realloc(printer->text, printer->capacity *= 2);
        if (!larger)
            free(printer->text);
        printer->text = larger;
    }
    if (!printer->text)
        return;

    va_list arguments;
    va_start(arguments, format);
    printer->length =
        print_piece(printer->text + printer->length, format, arguments) - printer->text;
    va_end(arguments);
}

struct nv50cc_bytes
text_of_tokens(const struct tgsi_token *tokens)
{
    struct printer printer = {.capacity =
                                  LONGEST_PIECE + USUAL_BYTES_PER_TOKEN * tgsi_num_tokens(tokens)};
    printer.text = malloc(printer.capacity);
    init_dump_ctx(&printer.base, TGSI_DUMP_FLOAT_AS_HEX);
    printer.base.dump_printf = append;
    tgsi_iterate_shader(tokens, &printer.base.iter);
    return (struct nv50cc_bytes){printer.text, printer.length};
}
