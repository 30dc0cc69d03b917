/* From words to a validated program. */
#include "tests/sim/program.h"

#include "api/limits.h"

#include <stdio.h>

enum { FEWEST_REGISTERS = 4 };

static void
append_instruction(struct sim_fault *fault, const struct step *step)
{
    struct arena arena;
    if (!arena_create(&arena, 1 << 16))
        return;
    struct text text = {.arena = &arena};
    isa_print(&text, &step->insn, step->form);

    size_t used = strlen(fault->message);
    snprintf(fault->message + used, sizeof fault->message - used, ", at 0x%x: %s", step->address,
             text_string(&text));
    arena_destroy(&arena);
}

void
sim_refuse(struct referee *referee, unsigned rule, const struct step *step, const char *format, ...)
{
    struct sim_fault *fault = referee->fault;
    fault->rule = rule;
    int used = snprintf(fault->message, sizeof fault->message, "rule %u: ", rule);

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->message + used, sizeof fault->message - used, format, arguments);
    va_end(arguments);

    if (step)
        append_instruction(fault, step);
    longjmp(referee->unwind, 1);
}

struct sim_code
sim_code_of(const struct nv50cc_binary *binary, const struct chip *chip)
{
    return (struct sim_code){
        .stage = binary->stage,
        .chip = chip,
        .words = binary->code,
        .word_count = binary->code_word_count,
        .register_count = binary->register_count,
        .local_bytes = binary->local_bytes,
        .stack_entries = binary->stack_depth,
    };
}

static void
check_declarations(struct referee *referee, const struct sim_code *code)
{
    if (code->register_count < FEWEST_REGISTERS || code->register_count > SIM_REGISTERS)
        sim_refuse(referee, RULE_REGISTER_COUNT, NULL, "the program declares %u registers",
                   code->register_count);
    if (code->local_bytes > LIMIT_LOCAL_BYTES)
        sim_refuse(referee, RULE_LOCAL, NULL, "the program declares %u bytes of l[]",
                   code->local_bytes);
    if (code->word_count == 0)
        sim_refuse(referee, RULE_ENDING, NULL, "the program is empty");
}

/* Notes in `step_at` which step starts at each word. */
static void
decode_steps(struct referee *referee, struct sim_program *program, const struct sim_code *code,
             const struct step **step_at)
{
    for (size_t word = 0; word < code->word_count;) {
        struct step *step = &program->steps[program->step_count++];
        step->address = code->address + 4 * word;
        step_at[word] = step;

        const uint32_t *words = code->words + word;
        size_t left = code->word_count - word;
        if ((words[0] & 1) && step->address % 8)
            sim_refuse(referee, RULE_ALIGNMENT, NULL, "a long instruction starts at 0x%x",
                       step->address);
        unsigned size = isa_decode(words, left, &step->insn, &step->form);
        if (!size)
            sim_refuse(referee, RULE_ENCODING, NULL,
                       "an unknown opcode or a stray bit, at 0x%x: %08x %08x", step->address,
                       words[0], (words[0] & 1) && left > 1 ? words[1] : 0);
        word += size;

        sim_validate_step(referee, code, step);
    }
}

static void
resolve_targets(struct referee *referee, struct sim_program *program, const struct step **step_at)
{
    for (size_t index = 0; index < program->step_count; index++) {
        struct step *step = &program->steps[index];
        enum isa_op op = step->insn.op;
        if (op != ISA_BRA && op != ISA_CALL && op != ISA_BREAKADDR && op != ISA_JOINAT)
            continue;

        uint32_t word = (step->insn.target - program->code.address) / 4;
        if (word >= program->code.word_count)
            sim_refuse(referee, RULE_TARGET, step, "the target is outside the program");
        if (step->insn.target % 8)
            sim_refuse(referee, RULE_TARGET, step, "the target is not divisible by 8");
        step->target = step_at[word];
    }
}

static struct sim_program *
load(struct referee *referee, struct arena *arena, const struct sim_code *code)
{
    check_declarations(referee, code);

    struct sim_program *program = ARENA_NEW(arena, struct sim_program);
    program->code = *code;
    program->code.words = NULL;
    program->steps = ARENA_ARRAY(arena, struct step, code->word_count);
    size_t local_words = (code->local_bytes + 3) / 4;
    program->local = ARENA_JUNK_ARRAY(arena, sim_row, local_words);
    program->local_written = ARENA_JUNK_ARRAY(arena, uint32_t, local_words);

    struct arena scratch = *arena;
    const struct step **step_at = ARENA_ARRAY(&scratch, const struct step *, code->word_count);
    decode_steps(referee, program, code, step_at);
    resolve_targets(referee, program, step_at);
    sim_validate_flow(referee, program, scratch);
    return program;
}

struct sim_program *
sim_load(struct arena *arena, const struct sim_code *code, struct sim_fault *fault)
{
    struct referee referee = {.fault = fault};
    fault->rule = 0;
    fault->message[0] = '\0';
    if (setjmp(referee.unwind))
        return NULL;
    return load(&referee, arena, code);
}
