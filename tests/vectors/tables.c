/* The rows of decode.tsv and arith.tsv. */
#include "nv50/isa/isa.h"
#include "tests/vectors/vectors.h"

#include <stdlib.h>

static const char *
next_column(char **line)
{
    const char *column = strsep(line, "\t\n");
    return column ? column : "";
}

static unsigned
read_words(const char *text, uint32_t *words, unsigned most)
{
    unsigned count = 0;
    for (char *end; count < most && *text; text = end)
        words[count++] = strtoul(text, &end, 16);
    return count;
}

const char *
check_decoding(struct checker *checker, char *line)
{
    const char *stage_name = next_column(&line);
    int chip = chip_of_chipset(strtoul(next_column(&line), NULL, 16));
    uint32_t words[2] = {0};
    unsigned word_count = read_words(next_column(&line), words, 2);
    const char *wanted = next_column(&line);
    unsigned stage = stage_name[0] == 'v'   ? NV50CC_STAGE_VERTEX
                     : stage_name[0] == 'g' ? NV50CC_STAGE_GEOMETRY
                                            : NV50CC_STAGE_FRAGMENT;

    struct isa_insn insn;
    enum isa_form form;
    if (word_count == 0 || isa_decode(words, word_count, &insn, &form) != word_count)
        return "it does not decode";
    if (isa_encode(&insn, form) != ((uint64_t)words[1] << 32 | words[0]))
        return "it encodes to other words";
    if (chip == NV50CC_NONE || !isa_fits(&insn, form) || !isa_exists_in_stage(&insn, stage) ||
        !isa_exists_on_chip(&insn, &chips[chip]))
        return "the table holds it illegal";

    struct text text = {.arena = &checker->arena};
    isa_print(&text, &insn, form);
    if (strcmp(text_string(&text), wanted) != 0)
        return arena_printf(&checker->arena, "'%s' prints as '%s'", wanted, text_string(&text));
    return NULL;
}

static const struct {
    const char *name;
    enum isa_op op;
    unsigned options;
} operations[] = {
    {"add.rn", ISA_FADD},
    {"add.rz", ISA_FADD, ISA_TOWARD_ZERO},
    {"add.rn.sat", ISA_FADD, ISA_SATURATE},
    {"mul.rn", ISA_FMUL},
    {"mul.rz", ISA_FMUL, ISA_TOWARD_ZERO},
    {"mad", ISA_FMAD},
    {"min", ISA_FMIN},
    {"max", ISA_FMAX},
    {"preex2", ISA_PREEX2},
};

static size_t
append(uint32_t *code, size_t size, const struct isa_insn *insn, enum isa_form form)
{
    uint64_t bits = isa_encode(insn, form);
    code[size] = bits;
    code[size + 1] = bits >> 32;
    return size + 2;
}

/* Runs the instruction as machine code, on sources that it puts in registers first. */
static const char *
check_instruction(struct checker *checker, struct isa_insn insn, const uint32_t sources[3],
                  uint32_t wanted)
{
    uint32_t words[8];
    struct sim_code code = {.chip = &chips[0], .words = words, .register_count = 4};
    insn.result.file = ISA_FILE_REGISTER;
    for (unsigned index = 0; index < 3; index++) {
        insn.sources[index] = (struct isa_operand){ISA_FILE_REGISTER, .value = index};
        struct isa_insn move = {.op = ISA_MOV, .result = insn.sources[index]};
        move.sources[0] = (struct isa_operand){ISA_FILE_IMMEDIATE, .value = sources[index]};
        code.word_count = append(words, code.word_count, &move, ISA_IMMEDIATE);
    }
    code.word_count = append(words, code.word_count, &insn, ISA_LONG);

    struct sim_fault fault;
    struct sim_program *program = sim_load(&checker->arena, &code, &fault);
    checker->warp->lane_count = 1;
    if (!program || !sim_run(program, &(struct sim_environment){0}, checker->warp, &fault))
        return arena_printf(&checker->arena, "%s", fault.message);

    uint32_t result = checker->warp->registers[0][0];
    return result == wanted ? NULL : arena_printf(&checker->arena, "it gives %08x", result);
}

const char *
check_arithmetic(struct checker *checker, char *line)
{
    const char *name = next_column(&line);
    uint32_t sources[3] = {0}, wanted = 0;
    read_words(next_column(&line), sources, 3);
    read_words(next_column(&line), &wanted, 1);

    for (unsigned index = 0; index < ARRAY_LENGTH(operations); index++) {
        struct isa_insn insn = {.op = operations[index].op,
                                .options = operations[index].options | ISA_EXIT};
        if (strcmp(name, operations[index].name) == 0)
            return check_instruction(checker, insn, sources, wanted);
    }
    return "the operation is unknown";
}
