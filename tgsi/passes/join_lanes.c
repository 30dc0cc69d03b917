/* Joins like instructions that write different channels of one register from the same registers.
 * The earlier one moves down to the later, so nothing between them may read what it writes. */
#include "tgsi/passes/passes.h"

enum { FARTHEST = 16 }; /* instructions to look back */

static bool
may_alias(const struct tgsi_operand *a, const struct tgsi_operand *b)
{
    return a->file == b->file && (a->index == b->index || a->indirect || b->indirect);
}

static bool
reads_result(const struct tgsi_instruction *reader, const struct tgsi_instruction *writer)
{
    for (unsigned i = 0; i < reader->source_count; i++) {
        const struct tgsi_operand *source = &reader->sources[i];
        if (writer->destination.file == TGSI_FILE_ADDRESS
                ? source->indirect || source->dimension_indirect
                : may_alias(source, &writer->destination) &&
                      tgsi_channels_at(reader, i) & writer->write_mask)
            return true;
    }
    return false;
}

static bool
may_move_down(const struct tgsi_instruction *early, const struct tgsi_instruction *late)
{
    for (const struct tgsi_instruction *between = early + 1; between < late; between++)
        if (reads_result(between, early) || reads_result(early, between) ||
            (may_alias(&early->destination, &between->destination) &&
             early->write_mask & between->write_mask))
            return false;
    return !reads_result(late, early);
}

static bool
is_plain_immediate(const struct tgsi_operand *source)
{
    return source->file == TGSI_FILE_IMMEDIATE && !source->negate && !source->absolute;
}

static bool
are_alike(const struct tgsi_instruction *a, const struct tgsi_instruction *b)
{
    if (a->opcode != b->opcode || a->saturate != b->saturate || a->precise != b->precise ||
        a->write_mask & b->write_mask || !tgsi_same_register(&a->destination, &b->destination))
        return false;
    for (unsigned i = 0; i < a->source_count; i++)
        if (!tgsi_same_register(&a->sources[i], &b->sources[i]) &&
            !(is_plain_immediate(&a->sources[i]) && is_plain_immediate(&b->sources[i])))
            return false;
    return true;
}

static void
join(struct arena *arena, struct tgsi_program *program, struct tgsi_instruction *early,
     struct tgsi_instruction *late)
{
    for (unsigned i = 0; i < late->source_count; i++) {
        struct tgsi_operand *source = &late->sources[i];
        if (is_plain_immediate(source)) {
            struct tgsi_immediate both;
            for (unsigned lane = 0; lane < 4; lane++)
                both.bits[lane] = tgsi_immediate_at(
                    program, early->write_mask >> lane & 1 ? &early->sources[i] : source, lane);
            *source = tgsi_new_immediate(arena, program, both);
        } else {
            for_each_bit (lane, early->write_mask)
                tgsi_set_swizzle_at(source, lane, tgsi_swizzle_at(early->sources[i].swizzle, lane));
        }
    }
    late->write_mask |= early->write_mask;
    tgsi_delete(early);
}

void
tgsi_join_lanes(struct compilation *compilation, struct tgsi_program *program)
{
    struct tgsi_instruction *first = program->instructions.items;
    for_each_item (late, &program->instructions) {
        if (!tgsi_is_lanewise(late) || late->destination.indirect)
            continue;
        for (ptrdiff_t distance = 1; distance <= MIN(late - first, FARTHEST); distance++) {
            struct tgsi_instruction *early = late - distance;
            if (!early->write_mask && early->opcode != TGSI_NOP)
                break;
            if (are_alike(early, late) && may_move_down(early, late))
                join(compilation->arena, program, early, late);
        }
    }
}
