#ifndef TESTS_RUNNER_RUN_H
#define TESTS_RUNNER_RUN_H

#include "tests/runner/trial.h"

/* Runs a .shader_test or a compiler test. */
struct verdict run_file(const struct run_options *options, const char *path, struct arena scratch);

#endif
