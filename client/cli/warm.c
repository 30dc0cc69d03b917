#include "api/chips.h"
#include "client/cli/cards.h"
#include "client/cli/load.h"
#include "client/cli/print.h"
#include "client/cli/warmer.h"
#include "client/inputs/recordings.h"

#include <stdlib.h>
#include <unistd.h>

struct warm_flags {
    struct request_flags common;
    unsigned jobs;
    const char *pack;
};

enum { FLAG_PACK = 0x200 };

static const struct argp_option options[] = {
    {"jobs", 'j', "N", 0, "compile N programs at a time (default: one for each core)"},
    {"pack", FLAG_PACK, "FILE", 0, "write a read-only pack instead of filling the cache"},
    {0},
};

static error_t
parse_flag(int key, char *argument, struct argp_state *state)
{
    struct warm_flags *flags = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &flags->common;
    else if (key == 'j')
        flags->jobs = flag_number(state, argument, 1, JOB_LIMIT);
    else if (key == FLAG_PACK)
        flags->pack = argument;
    else if (key == ARGP_KEY_SUCCESS && flags->pack && holds_shaders(flags->pack))
        argp_error(state, "--pack would overwrite a file of shaders");
    else if (key == ARGP_KEY_SUCCESS && flags->common.call.no_cache && !flags->pack)
        argp_error(state, "with --no-cache there is nothing to warm");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    options,
    parse_flag,
    "PATH...",
    "Compiles every shader under the paths, at idle priority, so that later requests hit.\v"
    "It finds .shader_test, .ir and .tgsi files, recordings made with NV50CC_RECORD, and stage "
    "files, which are linked when their names differ only in the stage (sky.vert and sky.frag). "
    "--chip may be repeated; without it, the Tesla cards in this machine are taken, or else all "
    "four chips. Of the other flags, none applies to a recording.",
    (const struct argp_child[]){{&request_flags_parser}, {0}},
};

static void
submit_for_chips(struct warmer *warmer, unsigned chosen, struct nv50cc_request request,
                 const char *name)
{
    for_each_bit (chip, chosen) {
        request.chip = chip;
        warmer_submit(warmer, &request, name);
    }
}

static void
warm_recording(struct warmer *warmer, unsigned chosen, struct recording *recording,
               struct arena empty)
{
    struct arena scratch = empty;
    for (struct nv50cc_request request;
         warmer_may_go_on(warmer) && recording_read(recording, &scratch, &request); scratch = empty)
        submit_for_chips(
            warmer, chosen, request,
            arena_printf(&scratch, "%s, request %zu", recording->path, recording->count));
    if (recording->error)
        warmer_refuse(warmer, recording->error);
    recording_close(recording);
}

static void
warm_program(struct warmer *warmer, const struct request_flags *flags, struct operands paths,
             struct arena scratch)
{
    struct recording recording;
    if (paths.count == 1 && recording_open(&recording, paths.items[0])) {
        warm_recording(warmer, flags->chips, &recording, scratch);
        return;
    }

    struct program program;
    struct load_error error = load_program(&scratch, flags, paths, &program);
    if (error.message) {
        warmer_refuse(warmer, error.message);
        return;
    }
    struct text name = {.arena = &scratch};
    for (size_t i = 0; i < paths.count; i++)
        text_printf(&name, "%s%s", i ? " + " : "", paths.items[i]);
    submit_for_chips(warmer, flags->chips, program.request, text_string(&name));
}

int
command_warm(struct arena *arena, int argc, char **argv)
{
    struct warm_flags flags = {.common.arena = arena};
    struct operands roots = parse_command_line(&parser, argc, argv, &flags, 1, SIZE_MAX);
    for (size_t i = 0; i < roots.count; i++) {
        if (strcmp(roots.items[i], "-") != 0 && access(roots.items[i], R_OK) != 0) {
            complain("%s: %m", roots.items[i]);
            return EXIT_USAGE;
        }
    }

    bool complete = true;
    struct operands paths = find_shader_files(arena, roots, true, &complete);
    if (!paths.count) {
        complain("found no shader file or recording");
        return EXIT_USAGE;
    }
    if (!flags.common.chips)
        flags.common.chips = chips_of_cards("/sys/bus/pci/devices") ?: (1u << CHIP_COUNT) - 1;

    struct warmer warmer;
    if (!warmer_start(&warmer, flags.jobs, flags.pack))
        return EXIT_SERVICE;
    struct groups programs = group_into_programs(arena, paths);
    for (size_t i = 0; i < programs.count && warmer_may_go_on(&warmer); i++) {
        warm_program(&warmer, &flags.common, programs.items[i], *arena);
        warmer_show_progress(&warmer, i + 1, programs.count);
    }
    return warmer_finish(&warmer, *arena, flags.pack) ?: complete ? EXIT_SUCCESS : EXIT_REFUSED;
}
