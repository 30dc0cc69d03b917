/* Replaces subroutines and switches by loops that run once, so that leaving one is a BRK.
 *
 * A jump that must cross such a loop, or a RET that must cross a real one, sets a flag and breaks.
 * After the loop the flag is tested, and the jump is made again from there. */
#include "tgsi/read/reader.h"

#include <stdlib.h>

/* The channels of a frame's `state`. */
enum { CONTINUING, RETURNING, MATCHED, SELECTOR };

struct subroutine {
    uint32_t label;
    uint32_t start; /* its BGNSUB */
    bool is_running;
};

/* One loop of the result. */
struct frame {
    unsigned opening; /* BGNLOOP, SWITCH or BGNSUB */
    struct frame *outer;
    struct tgsi_operand state;
    unsigned flags_set; /* a mask of `state` */
};

struct structurer {
    struct reader *reader;
    struct tgsi_builder builder;
    const struct tgsi_instruction *text;
    VECTOR(struct subroutine) subroutines;
    struct frame *frame;
    unsigned calls_open;
    unsigned depth;
    uint32_t steps;
};

static uint32_t copy_block(struct structurer *structurer, uint32_t position);

static struct tgsi_operand
bits(struct structurer *structurer, uint32_t value)
{
    return tgsi_new_bits(structurer->builder.arena, structurer->builder.program, value);
}

static void
add_flow(struct structurer *structurer, enum tgsi_opcode opcode, const struct tgsi_operand *source)
{
    structurer->depth += tgsi_opens_scope(opcode) - tgsi_closes_scope(opcode);
    if (structurer->depth > TGSI_DEEPEST_NESTING)
        READER_FAIL(structurer->reader, (struct location){structurer->builder.line},
                    "control flow and calls nest deeper than the limit of %d levels",
                    TGSI_DEEPEST_NESTING);
    tgsi_build(&structurer->builder, opcode, TGSI_NO_OPERAND, 0, source);
}

static void
add_jump(struct structurer *structurer, enum tgsi_opcode jump)
{
    struct frame *frame = structurer->frame;
    if (!frame || (jump == TGSI_RET && !structurer->calls_open) ||
        (jump == TGSI_CONT && frame->opening == TGSI_BGNLOOP)) {
        add_flow(structurer, jump, NULL);
        return;
    }
    if (jump == TGSI_CONT || (jump == TGSI_RET && frame->opening != TEXT_BGNSUB)) {
        unsigned flag = 1 << (jump == TGSI_CONT ? CONTINUING : RETURNING);
        frame->flags_set |= flag;
        tgsi_build(&structurer->builder, TGSI_MOV, frame->state, flag,
                   TGSI_SOURCES(bits(structurer, UINT32_MAX)));
    }
    add_flow(structurer, TGSI_BRK, NULL);
}

static void
open_frame(struct structurer *structurer, struct frame *frame, unsigned opening)
{
    *frame = (struct frame){.opening = opening, .outer = structurer->frame};
    frame->state =
        tgsi_compute(&structurer->builder, TGSI_MOV, TGSI_XYZW, TGSI_SOURCES(bits(structurer, 0)));
    structurer->frame = frame;
    add_flow(structurer, TGSI_BGNLOOP, NULL);
}

static void
close_frame(struct structurer *structurer, const struct frame *frame)
{
    if (frame->opening != TGSI_BGNLOOP)
        add_flow(structurer, TGSI_BRK, NULL);
    add_flow(structurer, TGSI_ENDLOOP, NULL);
    structurer->frame = frame->outer;
    for_each_bit (flag, frame->flags_set) {
        add_flow(structurer, TGSI_UIF, TGSI_SOURCES(tgsi_lane(frame->state, flag)));
        add_jump(structurer, flag == CONTINUING ? TGSI_CONT : TGSI_RET);
        add_flow(structurer, TGSI_ENDIF, NULL);
    }
}

/* Counts work as well as output, since calls of empty subroutines multiply too. */
static void
take_step(struct structurer *structurer, uint32_t position)
{
    structurer->builder.line = structurer->text[position].line;
    if (++structurer->steps > 4 * TGSI_MOST_INSTRUCTIONS ||
        structurer->builder.program->instructions.count > TGSI_MOST_INSTRUCTIONS)
        READER_FAIL(structurer->reader, (struct location){structurer->builder.line},
                    "inlining takes the shader over the limit of %d TGSI instructions",
                    TGSI_MOST_INSTRUCTIONS);
}

/* ORs into the register's MATCHED channel whether the selector equals a CASE's value. */
static void
match_case(struct structurer *structurer, struct tgsi_operand into, struct tgsi_operand value)
{
    struct tgsi_operand selector = tgsi_lane(structurer->frame->state, SELECTOR);
    struct tgsi_operand equal = tgsi_compute(&structurer->builder, TGSI_USEQ, 1 << MATCHED,
                                             TGSI_SOURCES(selector, tgsi_lane(value, 0)));
    tgsi_build(&structurer->builder, TGSI_OR, into, 1 << MATCHED, TGSI_SOURCES(into, equal));
}

/* DEFAULT is taken unless a later CASE matches: an earlier one has set MATCHED already. */
static void
match_default(struct structurer *structurer, uint32_t position)
{
    struct tgsi_builder *builder = &structurer->builder;
    struct tgsi_operand later =
        tgsi_compute(builder, TGSI_MOV, 1 << MATCHED, TGSI_SOURCES(bits(structurer, 0)));
    for (unsigned depth = 1; depth; position++) {
        const struct tgsi_instruction *instruction = &structurer->text[position];
        take_step(structurer, position);
        depth += (instruction->opcode == TEXT_SWITCH) - (instruction->opcode == TEXT_ENDSWITCH);
        if (depth == 1 && instruction->opcode == TEXT_CASE)
            match_case(structurer, later, instruction->sources[0]);
    }
    struct tgsi_operand state = structurer->frame->state;
    struct tgsi_operand none = tgsi_compute(builder, TGSI_NOT, 1 << MATCHED, &later);
    tgsi_build(builder, TGSI_OR, state, 1 << MATCHED, TGSI_SOURCES(state, none));
}

/* This and the next give the position of the construct's last instruction. */
static uint32_t
copy_switch(struct structurer *structurer, uint32_t position)
{
    struct frame frame;
    open_frame(structurer, &frame, TEXT_SWITCH);
    tgsi_build(
        &structurer->builder, TGSI_UADD, frame.state, 1 << SELECTOR,
        TGSI_SOURCES(tgsi_lane(structurer->text[position].sources[0], 0), bits(structurer, 0)));
    for (;;) {
        add_flow(structurer, TGSI_UIF, TGSI_SOURCES(tgsi_lane(frame.state, MATCHED)));
        position = copy_block(structurer, position + 1);
        add_flow(structurer, TGSI_ENDIF, NULL);

        const struct tgsi_instruction *label = &structurer->text[position];
        if (label->opcode == TEXT_ENDSWITCH)
            break;
        if (label->opcode == TEXT_CASE)
            match_case(structurer, frame.state, label->sources[0]);
        else
            match_default(structurer, position);
    }
    close_frame(structurer, &frame);
    return position;
}

static uint32_t
copy_loop(struct structurer *structurer, uint32_t position)
{
    struct frame frame;
    open_frame(structurer, &frame, structurer->text[position].opcode);
    position = copy_block(structurer, position + 1);
    close_frame(structurer, &frame);
    return position;
}

static int
compare_labels(const void *label, const void *subroutine)
{
    uint32_t a = *(const uint32_t *)label;
    uint32_t b = ((const struct subroutine *)subroutine)->label;
    return (a > b) - (a < b);
}

static uint32_t
end_of_subroutine(struct structurer *structurer, uint32_t position)
{
    while (structurer->text[position].opcode != TEXT_ENDSUB)
        position++;
    return position;
}

static bool
returns_early(struct structurer *structurer, uint32_t start)
{
    for (uint32_t i = start; structurer->text[i].opcode != TEXT_ENDSUB; i++)
        if (structurer->text[i].opcode == TGSI_RET && structurer->text[i + 1].opcode != TEXT_ENDSUB)
            return true;
    return false;
}

static void
inline_call(struct structurer *structurer, const struct tgsi_instruction *call)
{
    struct location where = {call->line};
    uint32_t label = call->destination.index;
    struct subroutine *callee = NULL;
    if (structurer->subroutines.count)
        callee = bsearch(&label, structurer->subroutines.items, structurer->subroutines.count,
                         sizeof *callee, compare_labels);
    if (!callee)
        READER_FAIL(structurer->reader, where, "CAL :%u does not lead to a BGNSUB", label);
    if (callee->is_running)
        READER_FAIL(structurer->reader, where, "the subroutine at %u is recursive", label);
    if (structurer->calls_open == LIMIT_NESTING)
        READER_FAIL(structurer->reader, where, "calls nest deeper than the limit of %d levels",
                    LIMIT_NESTING);

    callee->is_running = true;
    structurer->calls_open++;
    if (returns_early(structurer, callee->start))
        copy_loop(structurer, callee->start);
    else
        copy_block(structurer, callee->start + 1);
    structurer->calls_open--;
    callee->is_running = false;
}

/* Copies up to the end of a loop, case, subroutine or main, and gives that position. */
static uint32_t
copy_block(struct structurer *structurer, uint32_t position)
{
    struct tgsi_builder *builder = &structurer->builder;
    for (;; position++) {
        const struct tgsi_instruction *instruction = &structurer->text[position];
        take_step(structurer, position);
        switch (instruction->opcode) {
        case TGSI_END:
        case TGSI_ENDLOOP:
        case TEXT_ENDSUB:
        case TEXT_CASE:
        case TEXT_DEFAULT:
        case TEXT_ENDSWITCH:
            return position;
        case TEXT_BGNSUB:
            position = end_of_subroutine(structurer, position);
            break;
        case TGSI_BGNLOOP:
            position = copy_loop(structurer, position);
            break;
        case TEXT_SWITCH:
            position = copy_switch(structurer, position);
            break;
        case TEXT_CAL:
            inline_call(structurer, instruction);
            break;
        case TGSI_BRK:
        case TGSI_CONT:
        case TGSI_RET:
            if (instruction[1].opcode != TEXT_ENDSUB)
                add_jump(structurer, instruction->opcode);
            break;
        case TGSI_IF:
        case TGSI_UIF:
        case TGSI_ELSE:
        case TGSI_ENDIF:
            add_flow(structurer, instruction->opcode, instruction->sources);
            break;
        default:
            VECTOR_PUSH(builder->arena, &builder->program->instructions, *instruction);
        }
    }
}

void
tgsi_structure(struct reader *reader)
{
    struct tgsi_program *program = reader->program;
    struct structurer structurer = {
        .reader = reader,
        .builder = {reader->arena, program},
        .text = program->instructions.items,
    };
    for (uint32_t i = 0; i < program->instructions.count; i++)
        if (structurer.text[i].opcode == TEXT_BGNSUB)
            VECTOR_PUSH(reader->arena, &structurer.subroutines,
                        {.label = structurer.text[i].destination.index, .start = i});

    memset(&program->instructions, 0, sizeof program->instructions);
    copy_block(&structurer, 0);
    add_flow(&structurer, TGSI_END, NULL);
}
