#ifndef TESTS_RUNNER_RUN_H
#define TESTS_RUNNER_RUN_H

#include "tests/runner/trial.h"

/* Runs a .shader_test or a compiler test. With `text`, the path only names it. */
struct verdict run_file(const struct run_options *options, const char *path, const char *text,
                        struct arena scratch);

#endif
