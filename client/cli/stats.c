/* Each thread times blocking calls of its own, since a pipelined request's time would include its
 * wait. Rows come out in the order of the files. */
#include "client/cli/diagnostics.h"
#include "client/cli/load.h"
#include "client/cli/print.h"
#include "client/inputs/service.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct stats_flags {
    struct request_flags common;
    unsigned jobs;
    unsigned repeats;
    bool shader_db;
};

struct survey {
    const struct stats_flags *flags;
    struct nv50cc_client *client;
    struct operands files;
    atomic_size_t next_file;
    atomic_bool daemon_is_gone;

    pthread_mutex_t lock;
    pthread_cond_t turn;
    size_t printed_count;
    int status;
};

struct measurement {
    struct load_error error;
    struct program program;
    const struct nv50cc_result *result; /* NULL if the file was not sent */
    double fastest_us;
};

enum { FLAG_FORMAT = 0x200 };

static const struct argp_option options[] = {
    {"jobs", 'j', "N", 0, "compile N programs at a time (default 1)"},
    {"repeats", 'n', "REPEATS", 0, "ask this often for each, and print the fastest (default 1)"},
    {"format", FLAG_FORMAT, "NAME", 0, "tsv (the default), or shader-db for its nv-report.py"},
    {0},
};

static error_t
parse_flag(int key, char *argument, struct argp_state *state)
{
    struct stats_flags *flags = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &flags->common;
        break;
    case 'j':
        flags->jobs = flag_number(state, argument, 1, JOB_LIMIT);
        break;
    case 'n':
        flags->repeats = flag_number(state, argument, 1, INT32_MAX);
        break;
    case FLAG_FORMAT:
        flags->shader_db = !strcmp(argument, "shader-db");
        if (!flags->shader_db && strcmp(argument, "tsv") != 0)
            argp_error(state, "unknown format '%s': choose tsv or shader-db", argument);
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
    "Compiles each file as a program of its own, and prints a row for each stage.\v"
    "A folder stands for the shader files under it. program_us is the fastest round trip, as a "
    "client sees it; give --no-cache to time misses.",
    (const struct argp_child[]){{&request_flags_parser}, {0}},
};

static void
measure(struct survey *survey, struct arena *arena, size_t index, struct measurement *measurement)
{
    const struct request_flags *flags = &survey->flags->common;
    struct operands path = {survey->files.items + index, 1};
    *measurement = (struct measurement){0};
    if (survey->daemon_is_gone)
        return;
    measurement->error = load_program(arena, flags, path, &measurement->program);

    for (unsigned run = 0; run < survey->flags->repeats && !measurement->error.message; run++) {
        nv50cc_result_free(measurement->result);
        double start = now_us();
        measurement->result =
            nv50cc_compile(survey->client, &measurement->program.request, &flags->call);
        double took = now_us() - start;
        measurement->fastest_us = run ? MIN(took, measurement->fastest_us) : took;

        if (measurement->result->status == NV50CC_ERROR_UNREACHABLE)
            survey->daemon_is_gone = true;
        if (measurement->result->status != NV50CC_OK)
            break;
    }
}

static void
print_stage(bool shader_db, const char *path, double microseconds,
            const struct nv50cc_binary *binary)
{
    static const int gallium_types[NV50CC_STAGE_COUNT] = {0, 3, 4};
    size_t bytes = binary->code_word_count * sizeof *binary->code;

    print_name(stdout, path);
    if (shader_db)
        printf(" - type: %d, local: %u, shared: 0, gpr: %u, inst: %u, loops: %u, bytes: %zu\n",
               gallium_types[binary->stage], binary->local_bytes, binary->register_count,
               binary->instruction_count, binary->loop_count, bytes);
    else
        printf("\tok\t%.0f\t%s\t%u\t%u\t%u\t%zu\n", microseconds, stage_name(binary->stage),
               binary->instruction_count, binary->register_count, binary->local_bytes, bytes);
}

static int
explain_failure(const char *path, const struct measurement *measurement)
{
    const struct nv50cc_result *result = measurement->result;
    if (measurement->error.message) {
        complain("%s", measurement->error.message);
        return measurement->error.status;
    }
    if (!result)
        return EXIT_SERVICE;
    if (result->status != NV50CC_OK)
        return complain_of_result(path, result);
    if (result->reply.compiled)
        return EXIT_SUCCESS;
    print_diagnostics(stderr, wants_colour(stderr), &measurement->program, &result->reply);
    return EXIT_REFUSED;
}

static void
print_rows(struct survey *survey, const char *path, const struct measurement *measurement)
{
    int status = explain_failure(path, measurement);
    survey->status = MAX(survey->status, status);

    size_t stage_count = status == EXIT_SUCCESS ? measurement->result->reply.stage_count : 0;
    for (size_t i = 0; i < stage_count; i++)
        print_stage(survey->flags->shader_db, path, measurement->fastest_us,
                    &measurement->result->reply.stages[i]);
    if (!stage_count && !survey->flags->shader_db) {
        print_name(stdout, path);
        printf("\t%s\t%.0f\t-\t0\t0\t0\t0\n", status ? "failed" : "no-code",
               measurement->fastest_us);
    }
}

static void *
survey_files(void *context)
{
    struct survey *survey = context;
    struct arena arena;
    if (!arena_create(&arena, CLI_ARENA_BYTES)) {
        complain("out of memory");
        exit(EXIT_SERVICE);
    }

    for (size_t index; (index = survey->next_file++) < survey->files.count; arena_reset(&arena)) {
        struct measurement measurement;
        measure(survey, &arena, index, &measurement);

        pthread_mutex_lock(&survey->lock);
        while (survey->printed_count != index)
            pthread_cond_wait(&survey->turn, &survey->lock);
        print_rows(survey, survey->files.items[index], &measurement);
        survey->printed_count++;
        pthread_cond_broadcast(&survey->turn);
        pthread_mutex_unlock(&survey->lock);
        nv50cc_result_free(measurement.result);
    }
    arena_destroy(&arena);
    return NULL;
}

int
command_stats(struct arena *arena, int argc, char **argv)
{
    struct stats_flags flags = {.common.arena = arena, .jobs = 1, .repeats = 1};
    struct operands paths = parse_command_line(&parser, argc, argv, &flags, 1, SIZE_MAX);
    bool complete = true;
    struct operands files = find_shader_files(arena, paths, false, &complete);
    if (!files.count) {
        complain("found no shader file");
        return EXIT_USAGE;
    }

    struct service service;
    if (!service_start(&service, (struct service_options){.workers = flags.jobs}))
        return EXIT_SERVICE;
    struct survey survey = {&flags,
                            service.client,
                            files,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .turn = PTHREAD_COND_INITIALIZER,
                            .status = complete ? EXIT_SUCCESS : EXIT_USAGE};
    if (!flags.shader_db)
        puts("file\tstatus\tprogram_us\tstage\tinstructions\tgprs\tlocal\tbytes");

    pthread_t helpers[JOB_LIMIT];
    size_t helper_count = 0;
    while (helper_count + 1 < flags.jobs &&
           !pthread_create(&helpers[helper_count], NULL, survey_files, &survey))
        helper_count++;
    survey_files(&survey);
    while (helper_count)
        pthread_join(helpers[--helper_count], NULL);

    service_stop(&service);
    return survey.status;
}
