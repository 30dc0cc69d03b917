/* program.h for unit tests: everything lives in the test's arena, and a failure fails the test.
 *
 *     struct program *program = BUILD(.vertex = tgsi, .disabled_passes = "copy_propagation");
 *     program->stages[NV50CC_STAGE_VERTEX].constants[0][1].f = 2;
 *     struct invocation lane = {.inputs[0] = {{.f = 1}, {.f = 3}}};
 *     assert_runs(program, NV50CC_STAGE_VERTEX, &lane, 1);
 *     assert_true(lane.outputs[0][1].f == 6);
 */
#ifndef TESTS_SUPPORT_SHADER_H
#define TESTS_SUPPORT_SHADER_H

#include "tests/support/program.h"
#include "tests/support/test.h"

struct program *assert_builds(const struct recipe *recipe);

#define BUILD(...) assert_builds(&(struct recipe){__VA_ARGS__})

/* Runs twice, with the hardware's open questions settled each way, for the same results. */
void assert_runs(struct program *program, enum nv50cc_stage stage, struct invocation *lanes,
                 unsigned lane_count);

/* Runs a stage of both programs on the same seeded inputs and uniforms: floats in quarters from -2
 * to 2 (so that most sums and products are exact), or small integers for GLSL uniforms of such a
 * type. Whatever output both have must agree, and there must be some. Inputs and outputs are
 * matched by register. */
void assert_same_results(struct program *first, struct program *second, enum nv50cc_stage stage);

/* The same, for the last stage of one recipe with and without some passes. */
void assert_passes_keep_results(const struct recipe *recipe, const char *passes);

#endif
