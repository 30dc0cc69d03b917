/* For tests of passes on TGSI text. */
#ifndef TESTS_SUPPORT_TGSI_TEXT_H
#define TESTS_SUPPORT_TGSI_TEXT_H

#include "tests/support/shader.h"

/* A vertex shader with IN[0..2], OUT[0..1], CONST[0..7], TEMP[0..11], the array TEMP[12..14] and
 * ADDR[0]. IMM[0] is {0, 1, 2, 0.5}, and IMM[1] the integers {0, 1, 2, 3}. Semicolons part the
 * instructions, and END is added unless subroutines follow one. */
const char *tgsi_vertex_shader(const char *instructions);

/* The instructions of a listing, in the same form, without the last END. */
const char *tgsi_instructions(const char *listing);

/* What `--emit tgsi` gives for a recipe. */
const char *tgsi_listing(struct recipe recipe);

/* The listing of a vertex shader under some options and without some passes, after checking that it
 * computes what the shader does with no TGSI pass at all. */
const char *assert_tgsi_keeps_results(const char *shader, const char *options,
                                      const char *disabled_passes);

/* Every optional pass on TGSI but those in the list. */
const char *tgsi_passes_but(const char *kept);

#endif
