/* nv50diff: holds our code, on the simulator, to llvmpipe's results. */
#include "client/inputs/flags.h"
#include "client/inputs/service.h"
#include "tests/differential/differential.h"
#include "tests/differential/llvmpipe.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { KEY_SEED = 0x1000, KEY_COUNT, KEY_FOLDER, KEY_NO_SHRINK };

struct arguments {
    struct campaign campaign;
    char **paths;
    int path_count;
};

static const struct argp_option flag_table[] = {
    {"seed", KEY_SEED, "N", 0, "The first seed (1)"},
    {"count", KEY_COUNT, "N", 0, "How many seeds to take (1)"},
    {"folder", KEY_FOLDER, "DIR", 0, "Where to leave the tests that fail (.)"},
    {"no-shrink", KEY_NO_SHRINK, NULL, 0, "Leave them as they were found"},
    {0},
};

static error_t
parse_flag(int key, char *value, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    switch (key) {
    case KEY_SEED:
        arguments->campaign.seed = flag_number(state, value, 0, UINT32_MAX);
        return 0;
    case KEY_COUNT:
        arguments->campaign.count = flag_number(state, value, 1, UINT32_MAX);
        return 0;
    case KEY_FOLDER:
        arguments->campaign.folder = value;
        return 0;
    case KEY_NO_SHRINK:
        arguments->campaign.keeps_size = true;
        return 0;
    case ARGP_KEY_ARGS:
        arguments->paths = state->argv + state->next;
        arguments->path_count = state->argc - state->next;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

int
main(int argc, char **argv)
{
    static const struct argp parser = {
        flag_table, parse_flag, "[FILE...]",
        "Runs random programs, or captured .shader_test files on random values, on llvmpipe and on "
        "a simulated Tesla, and reports where they differ."};
    struct arguments arguments = {.campaign = {.seed = 1, .count = 1, .folder = "."}};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    setlinebuf(stdout);
    if (mkdir(arguments.campaign.folder, 0777) != 0 && errno != EEXIST)
        err(EXIT_SERVICE, "%s", arguments.campaign.folder);

    struct arena arena;
    struct service service;
    if (!arena_create(&arena, 1 << 30))
        err(EXIT_SERVICE, "cannot reserve memory");
    if (!service_start(&service, (struct service_options){.workers = 1, .uncached = true}))
        return EXIT_SERVICE;
    arguments.campaign.client = service.client;

    const char *renderer = llvmpipe_start();
    if (!renderer)
        errx(EXIT_SERVICE, "EGL gives no context: are libegl-mesa0 and libgl1-mesa-dri installed?");
    printf("The reference is %s\n", renderer);

    unsigned failures = arguments.path_count
                            ? compare_real_programs(&arguments.campaign, arguments.paths,
                                                    arguments.path_count, arena)
                            : compare_random_programs(&arguments.campaign, arena);
    service_stop(&service);
    arena_destroy(&arena);
    return failures ? EXIT_REFUSED : EXIT_SUCCESS;
}
