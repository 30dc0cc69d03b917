#ifndef NV50_FROM_TGSI_FROM_TGSI_H
#define NV50_FROM_TGSI_FROM_TGSI_H

#include "nv50/ir/ssa.h"
#include "nv50/slots/slots.h"

/* Builds the SSA of `slots->program` in one walk, and places its outputs. */
void nv50_from_tgsi(struct function *function, struct slots *slots);

#endif
