#include "api/settings.h"
#include "client/cli/assembly.h"
#include "client/cli/diagnostics.h"
#include "client/cli/json.h"
#include "client/cli/load.h"
#include "client/cli/print.h"
#include "client/inputs/recordings.h"
#include "client/inputs/service.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum form { FORM_DEFAULT, FORM_ASM, FORM_BIN, FORM_JSON, FORM_LISTING };

static const struct {
    const char *name;
    enum form form;
    enum nv50cc_listing listing;
} forms[] = {
    {"ir", FORM_LISTING, NV50CC_LISTING_IR},
    {"tgsi", FORM_LISTING, NV50CC_LISTING_TGSI},
    {"ssa", FORM_LISTING, NV50CC_LISTING_SSA},
    {"dot", FORM_LISTING, NV50CC_LISTING_DOT},
    {"asm", FORM_ASM},
    {"bin", FORM_BIN},
    {"json", FORM_JSON},
};

struct compile_flags {
    struct request_flags common;
    enum form form;
    const char *output;
    bool trace;
};

enum {
    FLAG_EMIT = 0x200,
    FLAG_CHECK,
    FLAG_EXPLAIN,
    FLAG_TRACE,
    FLAG_LIST_PASSES,
    FLAG_LIST_OPTIONS
};

static const struct argp_option options[] = {
    {"emit", FLAG_EMIT, "FORM", 0,
     "ir, tgsi, ssa, dot, asm (the default), bin (the default with -o) or json"},
    {"output", 'o', "FILE", 0, "write to FILE instead of standard output"},
    {"check", FLAG_CHECK, 0, 0, "only check each shader, as glCompileShader does"},
    {"explain", FLAG_EXPLAIN, 0, 0, "say whether the cache was hit, why, and how long it took"},
    {"trace-passes", FLAG_TRACE, 0, 0, "print the program after each pass that changed it"},
    {"list-passes", FLAG_LIST_PASSES, 0, 0, "list the passes, in the order in which they run"},
    {"list-options", FLAG_LIST_OPTIONS, 0, 0, "list the names that --option takes"},
    {0},
};

static void
list_passes(void)
{
    for (size_t i = 0; i < PASS_COUNT; i++)
        printf("%-32s %s%s\n", pass_table[i].name, pass_table[i].help,
               pass_table[i].required ? " (cannot be disabled)" : "");
}

static void
list_options(void)
{
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const struct option_info *option = &option_table[i];
        fputs(option->name, stdout);
        for (size_t choice = 0; option->choices && option->choices[choice]; choice++)
            printf("%c%s", choice ? '|' : '=', option->choices[choice]);
        if (!option->largest && !option->choices)
            fputs("=TEXT", stdout);
        if (option->largest > 1)
            printf("=0..%u", option->largest);
        printf("\n    %s\n", option->help);
    }
}

static void
choose_form(struct argp_state *state, struct compile_flags *flags, const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(forms); i++) {
        if (!strcmp(name, forms[i].name)) {
            flags->form = forms[i].form;
            flags->common.request.listing = forms[i].listing;
            return;
        }
    }
    argp_error(state, "unknown form '%s': choose ir, tgsi, ssa, dot, asm, bin or json", name);
}

static void
settle_flags(struct argp_state *state, struct compile_flags *flags)
{
    if (!flags->form)
        flags->form = flags->output ? FORM_BIN : FORM_ASM;
    if (flags->output && !strcmp(flags->output, "-"))
        flags->output = NULL;
    if (flags->form == FORM_BIN && !flags->output && isatty(STDOUT_FILENO))
        argp_error(state, "--emit bin needs -o FILE, or a pipe");
    if (flags->form == FORM_BIN && flags->output && holds_shaders(flags->output))
        argp_error(state, "-o would overwrite a file of shaders with machine code");
    if (flags->trace && flags->form == FORM_LISTING)
        argp_error(state, "--trace-passes goes only with --emit asm, bin or json");
    if (flags->trace)
        flags->common.request.listing = NV50CC_LISTING_PASSES;
}

static error_t
parse_flag(int key, char *argument, struct argp_state *state)
{
    struct compile_flags *flags = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &flags->common;
        break;
    case FLAG_EMIT:
        choose_form(state, flags, argument);
        break;
    case 'o':
        flags->output = argument;
        break;
    case FLAG_CHECK:
        flags->common.request.action = NV50CC_ACTION_CHECK;
        break;
    case FLAG_EXPLAIN:
        flags->common.call.explain = true;
        break;
    case FLAG_TRACE:
        flags->trace = true;
        break;
    case FLAG_LIST_PASSES:
        list_passes();
        exit(EXIT_SUCCESS);
    case FLAG_LIST_OPTIONS:
        list_options();
        exit(EXIT_SUCCESS);
    case ARGP_KEY_SUCCESS:
        settle_flags(state, flags);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    options,
    parse_flag,
    "FILE...",
    "Compiles and links the files as one program.\v"
    "A FILE is GLSL (.vert, .geom, .frag, or any name with --stage), a .shader_test, Mesa's GLSL "
    "IR (.ir, or a MESA_GLSL=dump log), TGSI (.tgsi), a recording of one request, or - for "
    "standard input.",
    (const struct argp_child[]){{&request_flags_parser}, {0}},
};

/* A recording holds the whole request, so of the flags only the form to emit applies. */
static struct load_error
load_recording(struct recording *recording, const struct request_flags *flags,
               struct program *program)
{
    struct nv50cc_request request, second;
    bool single = recording_read(recording, flags->arena, &request) &&
                  !recording_read(recording, flags->arena, &second);
    recording_close(recording);
    if (recording->error)
        return (struct load_error){recording->error, EXIT_REFUSED};
    if (!single)
        return (struct load_error){"a recording of several requests is for `nv50cc warm`",
                                   EXIT_USAGE};

    request.listing = flags->request.listing ?: request.listing;
    *program = program_start(flags->arena, &request);
    for (size_t i = 0; i < request.shader_count; i++)
        VECTOR_PUSH(flags->arena, &program->origins, (struct origin){recording->path, 1});
    return (struct load_error){0};
}

static bool
is_among(const char *path, struct operands others)
{
    struct stat file, other;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    for (size_t i = 0; i < others.count; i++)
        if (stat(others.items[i], &other) == 0 && other.st_dev == file.st_dev &&
            other.st_ino == file.st_ino)
            return true;
    return false;
}

static void
emit(FILE *stream, enum form form, const struct program *program, const struct nv50cc_reply *reply)
{
    if (form == FORM_JSON)
        print_json(stream, json_of_reply(reply));
    else if (form == FORM_LISTING)
        print_escaped(stream, bytes_of(reply->listing), "\t\n");
    else if (form == FORM_ASM)
        print_assembly(stream, program, reply);
    for (size_t i = 0; form == FORM_BIN && i < reply->stage_count; i++)
        fwrite(reply->stages[i].code, sizeof(uint32_t), reply->stages[i].code_word_count, stream);
}

static bool
emit_to_file(const struct compile_flags *flags, const struct program *program,
             const struct nv50cc_reply *reply)
{
    FILE *stream = fopen(flags->output, "we");
    if (!stream)
        return false;
    emit(stream, flags->form, program, reply);
    bool written = !ferror(stream);
    return fclose(stream) == 0 && written;
}

static int
show_reply(const struct compile_flags *flags, const struct program *program,
           const struct nv50cc_reply *reply)
{
    print_diagnostics(stderr, wants_colour(stderr), program, reply);
    if (flags->trace && flags->form != FORM_JSON)
        print_escaped(flags->form == FORM_BIN && !flags->output ? stderr : stdout,
                      bytes_of(reply->listing), "\t\n");

    /* A refusal or a mere check leaves the output file alone, but JSON has the logs to show. */
    bool has_output = reply->compiled && program->request.action != NV50CC_ACTION_CHECK;
    if (!flags->output && (has_output || flags->form == FORM_JSON)) {
        emit(stdout, flags->form, program, reply);
    } else if ((has_output || flags->form == FORM_JSON) && !emit_to_file(flags, program, reply)) {
        complain("cannot write %s: %s", flags->output, strerror(errno));
        return EXIT_SERVICE;
    }
    return reply->compiled ? EXIT_SUCCESS : EXIT_REFUSED;
}

static void
explain(const struct nv50cc_result *result, double microseconds)
{
    static const char *const outcomes[] = {
        [NV50CC_TIER_COMPILER] = "miss",     [NV50CC_TIER_MEMORY] = "hit (memory)",
        [NV50CC_TIER_PACK] = "hit (pack)",   [NV50CC_TIER_DISK] = "hit (disk)",
        [NV50CC_TIER_REDIS] = "hit (Redis)",
    };
    complain("%s in %.0f us: %s", outcomes[result->tier], microseconds, result->message);
}

int
command_compile(struct arena *arena, int argc, char **argv)
{
    struct compile_flags flags = {.common.arena = arena};
    struct operands paths = parse_command_line(&parser, argc, argv, &flags, 1, SIZE_MAX);

    struct program program;
    struct recording recording;
    struct load_error error = paths.count == 1 && recording_open(&recording, paths.items[0])
                                  ? load_recording(&recording, &flags.common, &program)
                                  : load_program(arena, &flags.common, paths, &program);
    if (!error.message && flags.output && is_among(flags.output, paths))
        error = (struct load_error){"the output would overwrite an input", EXIT_USAGE};
    if (error.message) {
        complain("%s", error.message);
        return error.status;
    }

    struct service service;
    if (!service_start(&service, (struct service_options){.workers = 1}))
        return EXIT_SERVICE;
    double start = now_us();
    const struct nv50cc_result *result =
        nv50cc_compile(service.client, &program.request, &flags.common.call);
    if (flags.common.call.explain && result->status == NV50CC_OK)
        explain(result, now_us() - start);

    int status = result->status == NV50CC_OK ? show_reply(&flags, &program, &result->reply)
                                             : complain_of_result(paths.items[0], result);
    nv50cc_result_free(result);
    fflush(stdout);
    service_stop(&service);
    return status;
}
