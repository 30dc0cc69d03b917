#include "client/cli/commands.h"
#include "proto/frame.h"

#include <stdlib.h>

struct operands
parse_command_line(const struct argp *parser, int argc, char **argv, void *input, size_t least,
                   size_t most)
{
    int first = argc;
    if (argp_parse(parser, argc, argv, 0, &first, input) != 0)
        exit(EXIT_SERVICE);

    struct operands operands = {argv + first, argc - first};
    if (operands.count < least || operands.count > most) {
        fprintf(stderr, "%s: too %s arguments\n", argv[0], operands.count < least ? "few" : "many");
        argp_help(parser, stderr, ARGP_HELP_SHORT_USAGE | ARGP_HELP_SEE, argv[0]);
        exit(EXIT_USAGE);
    }
    return operands;
}

const char *
flag_app_id(struct argp_state *state, const char *text)
{
    if (!app_id_is_valid(text))
        argp_error(state, "an app's id is 1 to %d letters, digits, '.', '_' and '-'", APP_ID_LIMIT);
    return text;
}
