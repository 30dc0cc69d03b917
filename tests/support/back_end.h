/* Shorthand for testing the back end on a few lines of TGSI. They may use IN[0..3], OUT[0..3],
 * CONST[0..255], TEMP[0..255], ADDR[0..7], an array TEMP[200..215](1), and the immediates
 * IMM[0] = {0.0, 1.0, 2.0, 0.5} and IMM[1] = {0, 1, 2, 3}. */
#ifndef TESTS_SUPPORT_BACK_END_H
#define TESTS_SUPPORT_BACK_END_H

#include "tests/support/shader.h"
#include "util/text.h"

/* A whole vertex shader. In `body`, a semicolon ends a line. */
const char *vertex_tgsi(const char *body);

/* The SSA as it goes to instruction selection, having checked that the code computes the same
 * with and without the passes. */
const char *ssa_after(const char *passes, const char *body);

/* One lane's OUT[0], for these words in IN[0] and IN[1]. */
const union word *run_vertex(struct program *program, const union word a[4], const union word b[4]);

const struct nv50cc_binary *vertex_binary(const char *body);
const char *assembly_of(const struct nv50cc_binary *binary);
unsigned count_occurrences(const char *text, const char *part);

#endif
