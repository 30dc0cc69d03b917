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

/* Stage files with the same stem make one program. */
struct shader_file {
    char *path;
    const char *stem; /* the whole path, for a file that is a program by itself */
    int stage;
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

/* "sky.vert" and "sky.frag" give "sky."; "sky.vert.ir" gives "sky..ir". */
static const char *
stem_of(struct arena *arena, const char *path)
{
    const char *last = strrchr(path, '.');
    if (stage_of_name(last + 1) != NV50CC_NONE)
        return arena_copy_string(arena, path, last + 1 - path);
    const char *dot = memrchr(path, '.', last - path);
    return arena_printf(arena, "%.*s%s", (int)(dot + 1 - path), path, last);
}

static int
compare_files(const void *left, const void *right)
{
    const struct shader_file *a = left, *b = right;
    return strcmp(a->stem, b->stem) ?: a->stage - b->stage ?: strcmp(a->path, b->path);
}

/* TGSI has been linked already, and a driver sends it a stage at a time. */
static struct shader_file *
sort_files(struct arena *arena, struct operands paths)
{
    struct shader_file *files = ARENA_ARRAY(arena, struct shader_file, paths.count);
    for (size_t i = 0; i < paths.count; i++) {
        char *path = paths.items[i];
        int stage = stage_of_path(path);
        bool alone = stage == NV50CC_NONE || has_extension(path, "tgsi") ||
                     has_extension(path, "shader_test");
        files[i] = (struct shader_file){path, alone ? path : stem_of(arena, path), stage};
    }
    qsort(files, paths.count, sizeof *files, compare_files);
    return files;
}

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

static void
warm_files(struct warmer *warmer, const struct request_flags *flags, struct operands paths)
{
    const struct shader_file *files = sort_files(flags->arena, paths);
    for (size_t first = 0; first < paths.count && warmer_may_go_on(warmer);) {
        struct operands program = {paths.items, 0};
        size_t next = first;
        for (; next < paths.count && !strcmp(files[next].stem, files[first].stem); next++)
            if (next == first || strcmp(files[next].path, files[next - 1].path) != 0)
                program.items[program.count++] = files[next].path;

        warm_program(warmer, flags, program, *flags->arena);
        first = next;
        warmer_show_progress(warmer, first, paths.count);
    }
}

int
command_warm(struct arena *arena, int argc, char **argv)
{
    struct warm_flags flags = {.common.arena = arena};
    struct operands roots = parse_arguments(&parser, argc, argv, &flags, 1, SIZE_MAX);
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
    warm_files(&warmer, &flags.common, paths);
    return warmer_finish(&warmer, *arena, flags.pack) ?: complete ? EXIT_SUCCESS : EXIT_REFUSED;
}
