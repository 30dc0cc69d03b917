/* The passes on TGSI. tgsi_optimise and tgsi_finish run them. */
#ifndef TGSI_PASSES_PASSES_H
#define TGSI_PASSES_PASSES_H

#include "tgsi/build.h"

/* Also sets each `usage_mask`. With `keep_temporaries`, it prunes only writes to outputs. */
void tgsi_remove_dead_code(struct tgsi_program *program, bool keep_temporaries,
                           struct arena scratch);

#endif
