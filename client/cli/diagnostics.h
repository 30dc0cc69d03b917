#ifndef CLIENT_CLI_DIAGNOSTICS_H
#define CLIENT_CLI_DIAGNOSTICS_H

#include "client/inputs/program.h"

#include <stdio.h>

/* Prints the reply's logs, each message with its file, source line and caret. */
void print_diagnostics(FILE *stream, bool colour, const struct program *program,
                       const struct nv50cc_reply *reply);

/* True for a terminal, unless NO_COLOR is set or TERM is dumb. */
bool wants_colour(FILE *stream);

/* The first error's line in the logs, for a summary. */
struct nv50cc_bytes first_error_line(const struct nv50cc_reply *reply);

#endif
