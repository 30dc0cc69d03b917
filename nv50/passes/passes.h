/* Passes over the SSA, in the order in which they run. Each gives whether it changed anything. */
#ifndef NV50_PASSES_PASSES_H
#define NV50_PASSES_PASSES_H

#include "nv50/ir/ssa.h"

/* Also threads the use chains and numbers the regions, which all later passes need. */
bool nv50_remove_dead_code(struct function *function);

bool nv50_forward_memory(struct function *function);
bool nv50_reassociate(struct function *function);
bool nv50_combine(struct function *function);
bool nv50_sink(struct function *function);
bool nv50_hoist(struct function *function);

#endif
