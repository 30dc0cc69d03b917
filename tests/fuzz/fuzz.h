/* What the libFuzzer targets share. `make fuzz` runs them. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "api/nv50cc.h"
#include "util/arena.h"

int LLVMFuzzerInitialize(int *argument_count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Empty, and small enough that a bomb meets its limit quickly. */
struct arena *fuzz_arena(void);

/* Compiles text as one shader or, if it has a .shader_test's sections, as a program. Its length
 * chooses the chip and the other settings, so that a finding is an ordinary file. Aborts if the
 * library would not accept the reply. */
void fuzz_compile(enum nv50cc_language language, const uint8_t *data, size_t size);

/* A folder that is removed at exit. */
const char *fuzz_folder(void);

#endif
