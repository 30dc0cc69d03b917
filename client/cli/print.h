/* File names, sources and logs are the user's text, and must not act on a terminal or a table. */
#ifndef CLIENT_CLI_PRINT_H
#define CLIENT_CLI_PRINT_H

#include "api/nv50cc.h"
#include "util/macros.h"

#include <stdio.h>

/* Writes control characters as \xNN, but for those in `kept`. */
void print_escaped(FILE *stream, struct nv50cc_bytes text, const char *kept);

/* The same for a string that must stay one cell of one line. */
void print_name(FILE *stream, const char *name);

/* Writes a line to standard error, escaped, after the program's name. */
void complain(const char *format, ...) PRINTF_LIKE(1, 2);

/* Complains of a call that the service did not answer, and gives the exit status for it. */
int complain_of_result(const char *subject, const struct nv50cc_result *result);

static inline struct nv50cc_bytes
bytes_of(const char *string)
{
    return (struct nv50cc_bytes){string, strlen(string)};
}

#endif
