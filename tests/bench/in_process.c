/* The compiler alone, with no daemon and no sandbox, for profilers and debuggers. It prints the
 * columns of `nv50cc stats`. */
#include "api/limits.h"
#include "api/settings.h"
#include "client/inputs/flags.h"
#include "client/inputs/program.h"
#include "daemon/worker/pipeline.h"
#include "frontend/frontend.h"
#include "nv50/isa/isa.h"

#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

struct arguments {
    struct request_flags flags;
    unsigned repeats;
    bool prints_code;
    bool prints_phases;
    char **paths;
    int path_count;
};

static error_t
parse_argument(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->flags;
        return 0;
    case 'n':
        arguments->repeats = flag_number(state, text, 1, UINT32_MAX);
        return 0;
    case 'a':
        arguments->prints_code = true;
        return 0;
    case 'p':
        arguments->prints_phases = true;
        return 0;
    case ARGP_KEY_ARGS:
        arguments->paths = state->argv + state->next;
        arguments->path_count = state->argc - state->next;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static double
now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static void
print_reply(const struct arguments *arguments, struct arena *arena, const char *path,
            const struct nv50cc_reply *reply, double microseconds)
{
    if (!reply->compiled) {
        printf("%s\tfailed\t%.1f\t-\t0\t0\t0\t0\n", path, microseconds);
        fprintf(stderr, "%s: %s%s", path, reply->shader_count ? reply->shaders[0].log : "",
                reply->log);
    }
    for (size_t i = 0; i < reply->stage_count; i++) {
        const struct nv50cc_binary *stage = &reply->stages[i];
        printf("%s\tok\t%.1f\t%s\t%u\t%u\t%u\t%zu\n", path, microseconds, stage_name(stage->stage),
               stage->instruction_count, stage->register_count, stage->local_bytes,
               4 * stage->code_word_count);
        struct text text = {.arena = arena};
        if (arguments->prints_code)
            isa_disassemble(&text, stage->code, stage->code_word_count);
        fputs(text_string(&text), stdout);
    }
}

/* The pipeline up to TGSI. */
static void
link_only(struct arena *arena, const struct nv50cc_request *request, struct nv50cc_reply *reply)
{
    static struct settings settings;
    static struct compilation compilation;
    char error[256];
    compilation_start(&compilation, arena, &settings);
    if (settings_from_request(&settings, request, error, sizeof error) &&
        !setjmp(compilation.unwind))
        frontend_link(&compilation, request, reply, &(struct linked_program){0});
    arena->exhausted = NULL;
}

static double
fastest_us(const struct arguments *arguments, __typeof__(pipeline_compile) *compile,
           struct arena *work, const struct nv50cc_request *request, struct nv50cc_reply *reply)
{
    double fastest = 0;
    for (unsigned run = 0; run < arguments->repeats; run++) {
        arena_reset(work);
        double start = now_us();
        compile(work, request, reply);
        double taken = now_us() - start;
        fastest = run ? MIN(fastest, taken) : taken;
    }
    return fastest;
}

/* Gives the pages back as well. */
static size_t
touched_kib(struct arena *scratch, const struct arena *work)
{
    size_t page_size = sysconf(_SC_PAGESIZE);
    size_t size = work->end - work->start;
    unsigned char *resident = ARENA_ARRAY(scratch, unsigned char, size / page_size);
    mincore(work->start, size, resident);
    madvise(work->start, size, MADV_DONTNEED);

    size_t pages = 0;
    for (size_t i = 0; i < size / page_size; i++)
        pages += resident[i] & 1;
    return pages * page_size / 1024;
}

/* A phase's time is the difference between compiles that stop before and after it. */
static void
print_phases(const struct arguments *arguments, struct arena *scratch, struct arena *work,
             struct nv50cc_request request, double total)
{
    struct nv50cc_reply reply = {0};
    size_t memory = touched_kib(scratch, work);
    bool is_tgsi = request.shaders[0].language == NV50CC_LANGUAGE_TGSI;
    double linked = is_tgsi ? 0 : fastest_us(arguments, link_only, work, &request, &reply);
    request.action = NV50CC_ACTION_CHECK;
    double checked = fastest_us(arguments, pipeline_compile, work, &request, &reply);
    linked = MAX(linked, checked);
    printf("\t%.1f\t%.1f\t%.1f\t%.1f\t%zu\n", checked, linked - checked, total - linked, total,
           memory);
}

static bool
compile_file(const struct arguments *arguments, struct arena inputs, struct arena *work,
             const char *path)
{
    struct input_file file;
    struct program program = program_start(&inputs, &arguments->flags.request);
    const char *error = input_file_read(&inputs, path, &file);
    if (!error)
        error = program_add_file(&program, &file, arguments->flags.stage);
    if (error) {
        fprintf(stderr, "%s\n", error);
        return false;
    }

    struct nv50cc_reply reply = {0};
    double total = fastest_us(arguments, pipeline_compile, work, &program.request, &reply);
    if (reply.compiled && arguments->prints_phases) {
        fputs(path, stdout);
        print_phases(arguments, &inputs, work, program.request, total);
    } else {
        print_reply(arguments, &inputs, path, &reply, total);
    }
    return reply.compiled;
}

int
main(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"repeats", 'n', "N", 0, "Give the fastest of N compiles"},
        {"assembly", 'a', NULL, 0, "Print the code as well"},
        {"phases", 'p', NULL, 0, "Print the time of each phase, and the memory touched, instead"},
        {0},
    };
    static const struct argp_child children[] = {{&request_flags_parser}, {0}};
    struct arena inputs;
    struct arena work;
    if (!arena_create(&inputs, LIMIT_COMPILE_BYTES) || !arena_create(&work, LIMIT_COMPILE_BYTES))
        return EXIT_SERVICE;
    madvise(work.start, LIMIT_COMPILE_BYTES, MADV_NOHUGEPAGE); /* so that pages count as touched */

    struct arguments arguments = {.flags.arena = &inputs, .repeats = 1};
    argp_parse(&(struct argp){options, parse_argument, "FILE...", NULL, children}, argc, argv, 0,
               NULL, &arguments);

    bool all_compiled = true;
    puts(arguments.prints_phases
             ? "file\tread_us\tlink_us\tback_end_us\ttotal_us\tmemory_kib"
             : "file\tstatus\tprogram_us\tstage\tinstructions\tgprs\tlocal\tbytes");
    for (int i = 0; i < arguments.path_count; i++)
        all_compiled &= compile_file(&arguments, inputs, &work, arguments.paths[i]);
    return all_compiled ? 0 : EXIT_REFUSED;
}
