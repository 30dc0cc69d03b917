/* Checks against outside evidence: Mesa's binaries with llvmpipe's results, envydis's text, and
 * envytools' float model. The corpus's README describes the files. */
#ifndef TESTS_VECTORS_VECTORS_H
#define TESTS_VECTORS_VECTORS_H

#include "tests/sim/sim.h"

#include <jansson.h>

struct checker {
    struct arena arena; /* emptied for each line */
    struct sim_warp *warp;
    json_t *textures;
};

/* Each takes a line of its file, and gives what is wrong with it, or NULL. */
const char *check_program(struct checker *checker, char *line);
const char *check_arithmetic(struct checker *checker, char *line);
const char *check_decoding(struct checker *checker, char *line);

#endif
