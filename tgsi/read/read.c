/* Reads whole shaders: the stage's name, then statements up to END and any subroutines. */
#include "tgsi/read/reader.h"

enum { USUAL_LINE_BYTES = 48 };

static void
check_geometry_properties(struct reader *reader, struct location where)
{
    for (unsigned property = 0; property <= TGSI_PROPERTY_GS_MAX_OUTPUT_VERTICES; property++)
        if (!(reader->properties_given >> property & 1))
            READER_FAIL(reader, where, "a geometry shader needs PROPERTY %s",
                        tgsi_property_names.names[property]);
}

static bool
at_next_shader(const struct scanner *scanner)
{
    struct scanner ahead = *scanner;
    for (unsigned i = 0; i < tgsi_stage_names.count; i++)
        if (scanner_accept_word(&ahead, tgsi_stage_names.names[i]))
            return true;
    return scanner->next == scanner->end;
}

static void
read_statement(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    if (scanner_at_digit(scanner)) {
        scanner_number(scanner, UINT32_MAX, "an instruction's number");
        scanner_expect(scanner, ':');
    }

    struct word word;
    scanner_word(scanner, &word, "an instruction or END");
    bool is_property = word_is(&word, "PROPERTY");
    bool is_declaration = word_is(&word, "DCL");
    if (!is_property && !is_declaration && !word_is(&word, "IMM"))
        tgsi_read_instruction(reader, &word);
    else if (reader->instructions_read)
        READER_FAIL(reader, word.where, "%s must come before the first instruction", word.text);
    else if (is_property)
        tgsi_read_property(reader);
    else if (is_declaration)
        tgsi_read_declaration(reader);
    else
        tgsi_read_immediate(reader, word.where);
}

/* An index that names no array may reach any temporary, so the declared arrays mean nothing. */
static void
merge_temporary_arrays(struct tgsi_program *program, unsigned whole_file)
{
    for (uint32_t i = 0; i < program->arrays.count; i++)
        if (program->arrays.items[i].file == TGSI_FILE_TEMPORARY && i + 1 != whole_file)
            program->arrays.items[i].count = 0;

    for_each_item (instruction, &program->instructions) {
        for (unsigned i = 0; i <= instruction->source_count; i++) {
            struct tgsi_operand *operand = tgsi_operand_at(instruction, i);
            if (operand->file == TGSI_FILE_TEMPORARY && operand->indirect)
                operand->array = whole_file;
        }
    }
}

static struct tgsi_program *
read_shader(struct scanner *scanner)
{
    struct arena *arena = scanner->compilation->arena;
    struct tgsi_program *program = ARENA_NEW(arena, struct tgsi_program);
    struct reader reader = {
        .scanner = *scanner,
        .compilation = scanner->compilation,
        .arena = arena,
        .program = program,
    };

    VECTOR_RESERVE(arena, &program->instructions,
                   (scanner->end - scanner->next) / USUAL_LINE_BYTES);
    struct location start = scanner_location(scanner);
    program->stage = scanner_name(&reader.scanner, &tgsi_stage_names);
    if (program->stage > NV50CC_STAGE_FRAGMENT)
        READER_FAIL(&reader, start, "%s shaders cannot be compiled for Tesla",
                    tgsi_stage_names.names[program->stage]);

    while (!reader.has_ended || reader.open_constructs.count || !at_next_shader(&reader.scanner))
        read_statement(&reader);

    if (program->stage == NV50CC_STAGE_GEOMETRY)
        check_geometry_properties(&reader, start);
    if (reader.needs_structuring)
        tgsi_structure(&reader);
    if (reader.whole_files[TGSI_FILE_TEMPORARY])
        merge_temporary_arrays(program, reader.whole_files[TGSI_FILE_TEMPORARY]);
    *scanner = reader.scanner;
    return program;
}

void
tgsi_read_stages(struct compilation *compilation, struct nv50cc_bytes source,
                 struct tgsi_program *stages[NV50CC_STAGE_COUNT])
{
    struct scanner scanner;
    scanner_start(&scanner, compilation, source);
    do {
        struct location where = scanner_location(&scanner);
        struct tgsi_program *program = read_shader(&scanner);
        if (stages[program->stage])
            report_fatal(compilation, where, "a program can have only one %s shader in TGSI",
                         tgsi_stage_names.names[program->stage]);
        stages[program->stage] = program;
    } while (scanner.next != scanner.end);
}
