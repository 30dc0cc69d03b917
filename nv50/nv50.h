/* The back end: one stage's TGSI to Tesla code and the metadata that a driver needs. */
#ifndef NV50_NV50_H
#define NV50_NV50_H

#include "tgsi/tgsi.h"

/* The program has been through tgsi_optimise. Unwinds if it asks for more than the chip has. */
void nv50_compile(struct compilation *compilation, const struct tgsi_program *program,
                  const struct nv50cc_variant *variant, struct nv50cc_binary *binary);

#endif
