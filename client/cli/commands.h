/* Each command parses its own arguments, and gives the exit status. */
#ifndef CLIENT_CLI_COMMANDS_H
#define CLIENT_CLI_COMMANDS_H

#include "client/inputs/flags.h"

#include <time.h>

typedef int command_function(struct arena *arena, int argc, char **argv);

command_function command_cache;
command_function command_compile;
command_function command_connect;
command_function command_disasm;
command_function command_pack;
command_function command_report;
command_function command_stats;
command_function command_status;
command_function command_warm;

enum { CLI_ARENA_BYTES = 1 << 30, JOB_LIMIT = 256 };

/* What is left after the flags. */
struct operands {
    char **items;
    size_t count;
};

/* Parses the flags, and exits on wrong usage, such as too few or too many operands. */
struct operands parse_command_line(const struct argp *parser, int argc, char **argv, void *input,
                                   size_t least, size_t most);

/* The argument of --app; one that is not an app's id is wrong usage. */
const char *flag_app_id(struct argp_state *state, const char *text);

static inline double
now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

#endif
