/* Loops. Each is first simply run, which unrolls it if every test of whether to leave it folds.
 * If one does not, or the copies grow too long, they are dropped and a real loop is emitted.
 *
 * Dropping them needs no undoing: the real loop forgets all that they could have written. A real
 * loop within an unrolled one makes that real as well, so no body is walked more often than it is
 * deep. */
#include "frontend/glsl_to_tgsi/translator.h"

/* Mesa's bounds for Tesla, in iterations and scalar operations. A loop that indexes a temporary,
 * an input or a sampler may go further, since unrolling saves it from local memory or choices. */
enum { MOST_ITERATIONS = 32, MOST_COST = 26 * MOST_ITERATIONS, INDEXING_ALLOWANCE = 8 };

/* Folding takes time too: the most steps for one nest of loops, and for all the nests that fail. */
enum { MOST_STEPS = 1 << 18, MOST_WASTED_STEPS = 1 << 22 };

/* As in `do { ... } while (false)`. */
static bool
only_breaks(const struct ir_block *block)
{
    const struct ir_statement *first = block->first;
    if (first && first->kind == IR_IF && ir_is_constant(first->condition))
        return only_breaks(first->condition->components[0] ? &first->then_block
                                                           : &first->else_block);
    return first && first->kind == IR_BREAK;
}

static bool
leaves(unsigned outcomes)
{
    return outcomes & (BREAKS | RETURNS);
}

static bool
goes_on(unsigned outcomes)
{
    return outcomes & (FALLS_THROUGH | CONTINUES);
}

static unsigned
run_iteration(struct translator *translator, const struct region *region)
{
    const struct ir_statement *loop = region->statement;
    set_running(translator, region, true);
    unsigned outcomes = translate_block(translator, &loop->body);
    if (goes_on(outcomes) && only_breaks(&loop->step))
        return (outcomes & RETURNS) | BREAKS;
    if (leaves(outcomes) || translator->unrolling_failed)
        return outcomes;
    if (outcomes & CONTINUES)
        set_running(translator, region, true);
    return translate_block(translator, &loop->step);
}

/* Gives the outcomes of the last iteration, or sets `unrolling_failed`. */
static unsigned
unroll(struct translator *translator, const struct region *region)
{
    uint32_t cost_before = translator->cost;
    uint32_t indices_before = translator->computed_indices;
    for (uint32_t iterations = 1;; iterations++) {
        unsigned outcomes = run_iteration(translator, region);
        if (!goes_on(outcomes) || translator->unrolling_failed)
            return outcomes;

        translator->cost++; /* or nested loops that fold would be free */
        uint32_t allowance = translator->computed_indices > indices_before ? INDEXING_ALLOWANCE : 1;
        if (leaves(outcomes) || iterations > MOST_ITERATIONS ||
            translator->cost - cost_before > MOST_COST * allowance ||
            translator->steps_left < translator->unrolling_steps_end) {
            translator->unrolling_failed = true;
            return outcomes;
        }
    }
}

/* Gives 0 if the loop must be a real one. */
static unsigned
try_unrolling(struct translator *translator, const struct ir_statement *loop)
{
    struct tgsi_program *program = translator->program;
    write_pending_homes(translator);
    uint32_t steps_before = translator->steps_left;
    uint32_t instruction_count = program->instructions.count;
    uint32_t immediate_count = program->immediates.count;
    if (translator->unrolling_depth++ == 0)
        translator->unrolling_steps_end = MAX(translator->steps_left, MOST_STEPS) - MOST_STEPS;

    struct region region;
    enter_region(translator, &region, REGION_UNROLLED_LOOP, loop, true);
    unsigned outcomes = unroll(translator, &region);
    translator->region = region.outer;
    translator->unrolling_depth--;
    if (!translator->unrolling_failed)
        return outcomes;

    program->instructions.count = instruction_count;
    program->immediates.count = immediate_count;
    translator->pending_homes.count = 0;
    translator->wasted_steps += steps_before - translator->steps_left;
    translator->steps_left = steps_before;
    translator->unrolling_failed = translator->unrolling_depth > 0;
    return 0;
}

static unsigned
emit_real_loop(struct translator *translator, const struct ir_statement *loop)
{
    write_pending_homes(translator);
    forget_writes(translator, &loop->body);
    forget_writes(translator, &loop->step);

    struct region region;
    enter_region(translator, &region, REGION_REAL_LOOP, loop, false);
    translator->line = loop->line;
    emit_flow(translator, TGSI_BGNLOOP);
    unsigned outcomes = translate_block(translator, &loop->body);
    if (outcomes & FALLS_THROUGH)
        outcomes |= translate_block(translator, &loop->step);
    emit_flow(translator, TGSI_ENDLOOP);
    translator->region = region.outer;
    return outcomes;
}

/* A return has left an inner loop, and must now leave the real one around it. */
static void
pass_return_outward(struct translator *translator)
{
    const struct region *function = translator->region;
    while (function->kind != REGION_FUNCTION)
        function = function->outer;
    struct scalar running = register_scalar(TGSI_FILE_TEMPORARY, function->running, 0);
    emit_if(translator, compute_scalar(translator, IR_OP_LOGIC_NOT, IR_BOOL, running, running));
    emit_flow(translator, TGSI_BRK);
    emit_flow(translator, TGSI_ENDIF);
}

unsigned
translate_loop(struct translator *translator, const struct ir_statement *loop)
{
    unsigned outcomes = 0;
    if (!translator->compilation->settings->disabled[PASS_LOOP_UNROLLING] &&
        (translator->wasted_steps < MOST_WASTED_STEPS || translator->unrolling_depth))
        outcomes = try_unrolling(translator, loop);
    if (translator->unrolling_failed)
        return FALLS_THROUGH;
    if (!outcomes)
        outcomes = emit_real_loop(translator, loop);

    if (outcomes & RETURNS && translator->region->kind == REGION_REAL_LOOP)
        pass_return_outward(translator);
    return (outcomes & RETURNS) | (outcomes == RETURNS ? 0 : FALLS_THROUGH);
}
