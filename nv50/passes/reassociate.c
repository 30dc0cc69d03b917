#include "nv50/passes/passes.h"

bool
nv50_reassociate(struct function *function)
{
    (void)function;
    return false;
}
