#include "tests/support/shader.h"

#include "tests/runner/gl/types.h"
#include "tests/support/random.h"

#include <math.h>

enum { COMPARED_LANES = 16, COMPARED_ROUNDS = 4, FILLED_CONSTANTS = 64 };

struct program *
assert_builds(const struct recipe *recipe)
{
    struct program *program = program_build(test_arena(), recipe);
    if (program->error)
        fail_msg("the program does not build: %s", program->error);
    return program;
}

static void
assert_runs_with(struct program *program, enum nv50cc_stage stage, struct invocation *lanes,
                 unsigned lane_count, unsigned quirks)
{
    program->stages[stage].environment.quirks ^= quirks;
    if (!program_run(program, stage, lanes, lane_count))
        fail_msg("the program does not run: %s", program->error);
    program->stages[stage].environment.quirks ^= quirks;
}

void
assert_runs(struct program *program, enum nv50cc_stage stage, struct invocation *lanes,
            unsigned lane_count)
{
    struct invocation *copies = arena_copy(test_arena(), lanes, lane_count * sizeof *lanes);
    assert_runs_with(program, stage, copies, lane_count,
                     SIM_TAKEN_SIDE_FIRST | SIM_DISCARDED_RUN_ON);
    assert_runs_with(program, stage, lanes, lane_count, 0);
    for (unsigned lane = 0; lane < lane_count; lane++) {
        assert_int_equal(lanes[lane].discarded, copies[lane].discarded);
        if (!lanes[lane].discarded)
            assert_memory_equal(lanes[lane].outputs, copies[lane].outputs, sizeof lanes->outputs);
    }
}

static void
fill_with_quarters(struct random *random, union word (*vectors)[4], size_t count)
{
    for (size_t index = 0; index < 4 * count; index++)
        vectors[index / 4][index % 4].f = (float)random_between(random, -8, 8) / 4;
}

static void
fill_uniforms(struct program *program, const struct nv50cc_uniform *uniforms, size_t count,
              unsigned round)
{
    for (size_t index = 0; index < count; index++) {
        const struct gl_type *type = gl_type_of_number(uniforms[index].type);
        if (uniforms[index].hidden || !type)
            continue;
        struct random random = random_of_name(round, uniforms[index].name);
        union word words[FILLED_CONSTANTS][4];
        fill_with_quarters(&random, words, FILLED_CONSTANTS);
        for (size_t word = 0; type->base != BASE_FLOAT && word < 4 * ARRAY_LENGTH(words); word++)
            words[word / 4][word % 4].u = random_below(&random, type->base == BASE_BOOL ? 2 : 4);
        program_set_uniform(program, uniforms[index].name, words, 4 * ARRAY_LENGTH(words));
    }
}

static struct invocation *
run_on_seeded_values(struct program *program, enum nv50cc_stage stage, unsigned round)
{
    const struct nv50cc_reply *reply = &program->reply;
    struct random random = {round};
    if (!program->stages[stage].binary)
        fail_msg("the program has no such stage");
    else if (reply->uniform_count + reply->state_reference_count == 0)
        fill_with_quarters(&random, program->stages[stage].constants, FILLED_CONSTANTS);
    fill_uniforms(program, reply->uniforms, reply->uniform_count, round);
    fill_uniforms(program, reply->state_references, reply->state_reference_count, round);

    struct invocation *lanes = ARENA_ARRAY(test_arena(), struct invocation, COMPARED_LANES);
    random.state = ~round;
    for (unsigned lane = 0; lane < COMPARED_LANES; lane++) {
        fill_with_quarters(&random, lanes[lane].inputs, PROGRAM_REGISTERS);
        lanes[lane].vertex_id = lane;
        lanes[lane].window[0] = (float)(lane >> 2 << 1 | (lane & 1)) + 0.5F;
        lanes[lane].window[1] = (float)(lane >> 1 & 1) + 0.5F;
    }
    assert_runs(program, stage, lanes, COMPARED_LANES);
    return lanes;
}

/* Small integers would pass as floats near 0, so denormals must be equal. */
static bool
words_agree(union word first, union word second)
{
    if (first.u == second.u || (isnan(first.f) && isnan(second.f) && first.i > 0 && second.i > 0))
        return true;
    return fpclassify(first.f) != FP_SUBNORMAL && fpclassify(second.f) != FP_SUBNORMAL &&
           isfinite(first.f) && fabsf(first.f - second.f) <= 1e-5F * fmaxf(1, fabsf(first.f));
}

/* Gives the number of words compared. */
static unsigned
assert_lanes_agree(const struct invocation *first, const struct invocation *second)
{
    assert_int_equal(first->discarded, second->discarded);
    unsigned compared = 0;
    for (unsigned place = 0; place < PROGRAM_REGISTERS && !first->discarded; place++) {
        for_each_bit (component, first->written[place] & second->written[place]) {
            union word one = first->outputs[place][component];
            union word other = second->outputs[place][component];
            if (!words_agree(one, other))
                fail_msg("OUT[%u].%c is %g (0x%x) in one program and %g (0x%x) in the other", place,
                         "xyzw"[component], one.f, one.u, other.f, other.u);
            compared++;
        }
    }
    return compared;
}

void
assert_same_results(struct program *first, struct program *second, enum nv50cc_stage stage)
{
    unsigned compared = 0;
    for (unsigned round = 0; round < COMPARED_ROUNDS; round++) {
        const struct invocation *first_lanes = run_on_seeded_values(first, stage, round);
        const struct invocation *second_lanes = run_on_seeded_values(second, stage, round);
        for (unsigned lane = 0; lane < COMPARED_LANES; lane++)
            compared += assert_lanes_agree(&first_lanes[lane], &second_lanes[lane]);
    }
    assert_int_not_equal(compared, 0);
}

void
assert_passes_keep_results(const struct recipe *recipe, const char *passes)
{
    struct recipe without = *recipe;
    without.disabled_passes = passes;
    assert_same_results(assert_builds(recipe), assert_builds(&without),
                        recipe->fragment ? NV50CC_STAGE_FRAGMENT : NV50CC_STAGE_VERTEX);
}
