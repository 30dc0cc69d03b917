/* nv50run: runs piglit's tests through the daemon and the simulator. */
#include "client/inputs/flags.h"
#include "client/inputs/program.h"
#include "client/inputs/service.h"
#include "tests/runner/run.h"
#include "tests/sim/sim.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { MEMORY_LIMIT = 1 << 30 };
enum { KEY_PNG = 0x1000, KEY_QUIRK, KEY_STRICT, KEY_THROUGH_TGSI, KEY_FLIP_BIT };

struct arguments {
    struct request_flags flags;
    struct run_options run;
    char **paths;
    int path_count;
};

static const struct argp_option flag_table[] = {
    {"png", KEY_PNG, "FILE", 0, "Write the picture that the test leaves"},
    {"quirk", KEY_QUIRK, "NAME", 0,
     "Where the hardware's behaviour is unknown, take the other way: taken-side-first, "
     "discarded-run-on, rcp-high or rcp-low"},
    {"strict", KEY_STRICT, NULL, 0,
     "Also fail on what a shader's source may ask for: an index out of range, a derivative in a "
     "parted quad, a vertex emitted with an output unset"},
    {"through-tgsi", KEY_THROUGH_TGSI, NULL, 0,
     "Have the program printed as TGSI, and run the code that this text compiles to"},
    {"flip-bit", KEY_FLIP_BIT, "STAGE:BIT", 0,
     "Corrupt the vertex, geometry or fragment code, to see whether the test notices"},
    {0},
};

static unsigned
quirk_of_name(struct argp_state *state, const char *name)
{
    static const struct {
        const char *name;
        enum sim_quirk quirk;
    } quirks[] = {
        {"taken-side-first", SIM_TAKEN_SIDE_FIRST},
        {"discarded-run-on", SIM_DISCARDED_RUN_ON},
        {"rcp-high", SIM_RCP_ONE_ULP_HIGH},
        {"rcp-low", SIM_RCP_ONE_ULP_LOW},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(quirks); i++)
        if (!strcmp(name, quirks[i].name))
            return quirks[i].quirk;
    argp_error(state, "there is no quirk named '%s'", name);
    return 0;
}

static struct corruption
corruption_of_text(struct argp_state *state, const char *text)
{
    for (unsigned stage = 0; stage < NV50CC_STAGE_COUNT; stage++) {
        size_t length = strlen(stage_name(stage));
        if (!strncmp(text, stage_name(stage), length) && text[length] == ':')
            return (struct corruption){true, stage,
                                       flag_number(state, text + length + 1, 0, UINT32_MAX)};
    }
    argp_error(state, "--flip-bit takes a stage and a bit, such as fragment:12");
    return (struct corruption){0};
}

static error_t
parse_flag(int key, char *value, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->flags;
        return 0;
    case KEY_PNG:
        arguments->run.png_path = value;
        return 0;
    case KEY_QUIRK:
        arguments->run.quirks |= quirk_of_name(state, value);
        return 0;
    case KEY_STRICT:
        arguments->run.tolerances = 0;
        return 0;
    case KEY_THROUGH_TGSI:
        arguments->run.through_tgsi = true;
        return 0;
    case KEY_FLIP_BIT:
        arguments->run.corruption = corruption_of_text(state, value);
        return 0;
    case ARGP_KEY_ARGS:
        arguments->paths = state->argv + state->next;
        arguments->path_count = state->argc - state->next;
        if (arguments->run.png_path && arguments->path_count > 1)
            argp_error(state, "--png takes the picture of one test, not of several");
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "no test was named");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int
run_files(const struct arguments *arguments, struct arena arena)
{
    static const char *const outcome_names[] = {"pass", "fail", "skip"};
    int status = EXIT_SUCCESS;
    for (int i = 0; i < arguments->path_count; i++) {
        const char *path = arguments->paths[i];
        struct verdict verdict = run_file(&arguments->run, path, arena);
        printf("%s\t%s\t%s\n", outcome_names[verdict.outcome], path, verdict.reason);
        fflush(stdout);
        if (verdict.service_failed)
            return EXIT_SERVICE;
        if (verdict.outcome == OUTCOME_FAIL)
            status = EXIT_REFUSED;
    }
    return status;
}

int
main(int argc, char **argv)
{
    static const struct argp_child children[] = {{&request_flags_parser}, {0}};
    static const struct argp parser = {
        flag_table, parse_flag, "FILE...",
        "Runs piglit's .shader_test files and compiler tests on a simulated Tesla. For each it "
        "prints pass, fail or skip, a tab, the file, a tab and the reason.",
        children};

    struct arena arena;
    if (!arena_create(&arena, MEMORY_LIMIT))
        err(EXIT_SERVICE, "cannot reserve memory");

    struct arguments arguments = {
        .flags.arena = &arena,
        .run.tolerances =
            SIM_TOLERATE_WILD_INDICES | SIM_TOLERATE_PARTED_QUADS | SIM_TOLERATE_STALE_OUTPUTS,
    };
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);

    struct service service;
    if (!service_start(&service, (struct service_options){.workers = 1}))
        return EXIT_SERVICE;
    arguments.run.client = service.client;
    arguments.run.request = arguments.flags.request;
    arguments.run.call = arguments.flags.call;
    arguments.run.stage = arguments.flags.stage;

    int status = run_files(&arguments, arena);
    service_stop(&service);
    arena_destroy(&arena);
    return status;
}
