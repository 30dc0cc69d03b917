#include "client/cli/assembly.h"

#include "client/cli/commands.h"
#include "client/cli/print.h"
#include "client/cli/source_map.h"
#include "nv50/isa/isa.h"

#include <ctype.h>
#include <stdlib.h>

enum { NOTE_COLUMN = 72, QUOTED_BYTES = 60 };

/* The shader that a stage's line numbers refer to, or NV50CC_NONE if several might be meant. */
static int
only_shader_of(const struct program *program, uint32_t stage)
{
    int found = NV50CC_NONE;
    for (size_t i = 0; i < program->request.shader_count; i++) {
        uint32_t own = program->request.shaders[i].stage;
        if (own != stage && own != NV50CC_STAGE_FROM_TEXT)
            continue;
        if (found != NV50CC_NONE)
            return NV50CC_NONE;
        found = i;
    }
    return found;
}

static void
print_quotation(FILE *stream, struct nv50cc_bytes text)
{
    while (text.size && isspace((unsigned char)*text.data))
        text = (struct nv50cc_bytes){text.data + 1, text.size - 1};
    fputs(": ", stream);
    print_escaped(stream, (struct nv50cc_bytes){text.data, MIN(text.size, QUOTED_BYTES)}, "\t");
}

static void
print_instructions(FILE *stream, const struct program *program, const struct nv50cc_binary *binary)
{
    struct arena scratch = *program->arena;
    int shader = only_shader_of(program, binary->stage);
    struct source_map map = {0};
    if (shader != NV50CC_NONE)
        map = source_map_build(&scratch, &program->request.shaders[shader]);

    struct text text = {.arena = &scratch};
    uint32_t previous = 0;
    for (size_t word = 0, index = 0; word < binary->code_word_count; index++) {
        text.bytes.count = 0;
        word += isa_disassemble_line(&text, binary->code, binary->code_word_count, word);
        int width = fprintf(stream, "%.*s", (int)text.bytes.count - 1, text.bytes.items);

        uint32_t number = index < binary->source_line_count ? binary->source_lines[index] : 0;
        const struct source_line *line = source_map_find(&map, ANY_SOURCE, number);
        const struct origin *origin = line ? &program->origins.items[shader] : NULL;
        if (number)
            fprintf(stream, "%*s // line %u", MAX(NOTE_COLUMN - width, 0), "",
                    line ? origin->first_line + line->index - origin->added_lines : number);
        if (line && number && number != previous)
            print_quotation(stream, line->text);
        fputc('\n', stream);
        previous = number;
    }
}

void
print_assembly(FILE *stream, const struct program *program, const struct nv50cc_reply *reply)
{
    for (size_t i = 0; i < reply->stage_count; i++) {
        const struct nv50cc_binary *binary = &reply->stages[i];
        fprintf(stream,
                "%s// %s: %u instructions, %zu bytes, %u registers, %u bytes of local memory\n",
                i ? "\n" : "", stage_name(binary->stage), binary->instruction_count,
                binary->code_word_count * sizeof *binary->code, binary->register_count,
                binary->local_bytes);
        for (size_t word = 0; word < binary->constant_count; word++)
            fprintf(stream, "// c%u[0x%zx] = 0x%08x (%g)\n", binary->constant_buffer,
                    word * sizeof *binary->constants, binary->constants[word],
                    bits_to_float(binary->constants[word]));
        print_instructions(stream, program, binary);
    }
}

int
command_disasm(struct arena *arena, int argc, char **argv)
{
    static const struct argp parser = {
        .args_doc = "FILE",
        .doc = "Prints machine code as assembly. FILE holds little-endian 32-bit words, as "
               "`nv50cc compile --emit bin` writes them, and may be - for standard input.",
    };
    const char *path = parse_command_line(&parser, argc, argv, NULL, 1, 1).items[0];

    struct nv50cc_bytes code;
    const char *error = read_bytes(arena, path, NV50CC_STAGE_COUNT << 20, &code);
    if (error) {
        complain("%s", error);
        return EXIT_USAGE;
    }
    if (!code.size || code.size % sizeof(uint32_t)) {
        complain("%s: %zu bytes are not a program of 32-bit words", path, code.size);
        return EXIT_REFUSED;
    }

    struct text text = {.arena = arena};
    isa_disassemble(&text, (const uint32_t *)code.data, code.size / sizeof(uint32_t));
    fputs(text_string(&text), stdout);
    if (!strstr(text_string(&text), "???"))
        return EXIT_SUCCESS;
    complain("%s: some words are not Tesla instructions", path);
    return EXIT_REFUSED;
}
