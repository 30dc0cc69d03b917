#ifndef CLIENT_CLI_ASSEMBLY_H
#define CLIENT_CLI_ASSEMBLY_H

#include "client/inputs/program.h"

#include <stdio.h>

/* Each stage's figures, constants and instructions, with the source line of each. */
void print_assembly(FILE *stream, const struct program *program, const struct nv50cc_reply *reply);

#endif
