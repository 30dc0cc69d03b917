/* A random program as a .shader_test, whose probes are llvmpipe's results. */
#ifndef TESTS_DIFFERENTIAL_SCRIPT_H
#define TESTS_DIFFERENTIAL_SCRIPT_H

#include "tests/differential/generator/tree.h"
#include "tests/differential/llvmpipe.h"

struct scene scene_of_program(struct arena *arena, uint64_t seed,
                              const struct random_program *program);

const char *write_script(const struct scene *scene, const struct reference *reference);

#endif
