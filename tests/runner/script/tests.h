/* The two kinds of test in piglit. Each returns only if the trial's verdict stands. */
#ifndef TESTS_RUNNER_SCRIPT_TESTS_H
#define TESTS_RUNNER_SCRIPT_TESTS_H

#include "tests/runner/trial.h"

void run_shader_test(struct trial *trial);

/* One shader, with a [config] block in a comment. */
void run_compiler_test(struct trial *trial);

#endif
