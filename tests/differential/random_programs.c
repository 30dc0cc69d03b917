/* Each random program becomes a .shader_test that nv50run's code judges under several variants.
 * What fails is shrunk and left in the folder. */
#include "api/settings.h"
#include "client/inputs/program.h"
#include "tests/differential/differential.h"
#include "tests/differential/script.h"
#include "tests/sim/sim.h"
#include "tests/support/random.h"

#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { CAUSE_LENGTH = 8 };

/* TGSI text cannot ask for transform feedback, so only fragment shaders take the last two. */
enum variant { EVERY_PASS, FEWER_PASSES, THROUGH_TGSI, THROUGH_TGSI_WITH_FEWER_PASSES };

struct attempt {
    struct arena scratch;
    uint64_t seed;
    struct random_program program;
    const char *path;
    struct run_options options;
    struct verdict verdict; /* of the failure that is being shrunk */
};

static void
choose_capabilities(struct arena *arena, struct random *random, struct nv50cc_request *request)
{
    static const char *const depths[] = {"0", "1", "2"};
    VECTOR(struct nv50cc_option) chosen = {0};
    for (const struct option_info *option = option_table; option < option_table + OPTION_COUNT;
         option++)
        if (!strncmp(option->help, "TGSI output", strlen("TGSI output")) &&
            random_percent(random, 30))
            VECTOR_PUSH(arena, &chosen, (struct nv50cc_option){option->name});
    if (random_percent(random, 30))
        VECTOR_PUSH(arena, &chosen,
                    (struct nv50cc_option){option_table[OPTION_MAX_IF_DEPTH].name,
                                           depths[random_below(random, ARRAY_LENGTH(depths))]});
    request->options = chosen.items;
    request->option_count = chosen.count;
}

static struct run_options
choose_variant(const struct campaign *campaign, struct arena *arena, uint64_t seed,
               enum variant variant)
{
    struct random random = {~seed + ((uint64_t)variant << 40)};
    bool disables_passes = variant == FEWER_PASSES || variant == THROUGH_TGSI_WITH_FEWER_PASSES;
    struct run_options options = {
        .client = campaign->client,
        .request = {.chip = random_below(&random, CHIP_COUNT), .profile = PROFILE_FROM_FILES},
        .call.no_cache = true,
        .stage = NV50CC_NONE,
        .quirks = random_below(&random, SIM_QUIRK_COMBINATIONS),
        .through_tgsi = variant >= THROUGH_TGSI,
    };
    if (options.through_tgsi)
        choose_capabilities(arena, &random, &options.request);
    if (!options.through_tgsi && random_percent(&random, 20)) {
        static const struct nv50cc_option no_pool = {"no_constant_pool"};
        options.request.options = &no_pool;
        options.request.option_count = 1;
    }

    VECTOR(const char *) disabled = {0};
    unsigned percent = disables_passes ? 5 + random_below(&random, 60) : 0;
    for (const struct pass_info *pass = pass_table; pass < pass_table + PASS_COUNT; pass++)
        if (!pass->required && random_of_name(random.state, pass->name).state % 100 < percent)
            VECTOR_PUSH(arena, &disabled, pass->name);
    options.request.disabled_passes = disabled.items;
    options.request.disabled_pass_count = disabled.count;
    return options;
}

/* The line from which tests/shaders/run takes flags, and what else it takes to fail again. */
static void
print_flags(FILE *file, const struct run_options *options)
{
    static const char *const quirks[] = {"taken-side-first", "discarded-run-on", "rcp-high",
                                         "rcp-low"};
    const struct nv50cc_request *request = &options->request;
    fprintf(file, "# nv50run: --strict%s", options->through_tgsi ? " --through-tgsi" : "");
    for (size_t index = 0; index < request->option_count; index++) {
        const struct nv50cc_option *option = &request->options[index];
        fprintf(file, " --option %s%s%s", option->name, option->value ? "=" : "",
                option->value ?: "");
    }
    for (size_t index = 0; index < request->feedback_name_count; index++)
        fprintf(file, " --feedback %s", request->feedback_names[index]);
    for (size_t index = 0; index < request->disabled_pass_count; index++)
        fprintf(file, " --disable-pass %s", request->disabled_passes[index]);

    fprintf(file, "\n# The probes are llvmpipe's results. Found with: --chip %s",
            chips[request->chip].name);
    for_each_bit (quirk, options->quirks)
        fprintf(file, " --quirk %s", quirks[quirk]);
    fputs("\n", file);
}

static struct verdict
run_script(struct attempt *attempt, const struct scene *scene, const char *script)
{
    attempt->options.request.feedback_names = scene->captured;
    attempt->options.request.feedback_name_count = scene->captured_count;
    FILE *file = fopen(attempt->path, "w");
    if (!file)
        err(2, "%s", attempt->path);
    print_flags(file, &attempt->options);
    if (fputs(script, file) == EOF || fclose(file) != 0)
        err(2, "%s", attempt->path);

    struct verdict verdict = run_file(&attempt->options, attempt->path, *scene->arena);
    if (verdict.service_failed)
        errx(3, "%s", verdict.reason);
    if (strstr(verdict.reason, "which max_if_depth="))
        verdict.outcome = OUTCOME_PASS; /* some loops cannot do without an IF, and are refused */
    return verdict;
}

/* Tells a wrong value from a hazard or a refusal, so that shrinking keeps to one fault. */
static const char *
cause_of(const struct verdict *verdict)
{
    const char *reason = verdict->reason;
    if (!strncmp(reason, "line ", strlen("line ")))
        reason = strchr(reason, ':') + 2;
    return strstr(reason, ", not ") ? "value" : reason;
}

static bool
still_fails(void *context)
{
    struct attempt *attempt = context;
    struct arena scratch = attempt->scratch;
    struct scene scene = scene_of_program(&scratch, attempt->seed, &attempt->program);
    struct reference reference = llvmpipe_draw(&scene);
    if (reference.error)
        return false;

    struct verdict verdict = run_script(attempt, &scene, write_script(&scene, &reference));
    if (verdict.outcome == OUTCOME_PASS ||
        strncmp(cause_of(&verdict), cause_of(&attempt->verdict), CAUSE_LENGTH) != 0)
        return false;
    attempt->verdict = verdict;
    return true;
}

static void
enable_needless_passes(struct arena *arena, struct attempt *attempt)
{
    struct nv50cc_request *request = &attempt->options.request;
    size_t count = request->disabled_pass_count;
    const char **names = arena_copy(arena, request->disabled_passes, count * sizeof *names);
    request->disabled_passes = names;
    for (size_t index = count; index-- > 0;) {
        const char *name = names[index];
        names[index] = names[--request->disabled_pass_count];
        if (!still_fails(attempt))
            names[request->disabled_pass_count++] = name;
    }
}

static void
shrink(struct arena *arena, struct attempt *attempt)
{
    /* The tree grows in `arena` between attempts, so they need memory of their own. */
    if (!arena_create(&attempt->scratch, 1 << 30))
        err(2, "cannot reserve memory");
    tree_shrink(arena, attempt->program.root, still_fails, attempt);
    if (attempt->options.request.disabled_pass_count)
        enable_needless_passes(arena, attempt);
    still_fails(attempt); /* leaves the smallest in the file */
    arena_destroy(&attempt->scratch);
}

static bool
agrees(const struct campaign *campaign, uint64_t seed, struct arena arena)
{
    struct attempt attempt = {.seed = seed, .program = generate_program(&arena, seed)};
    attempt.path = arena_printf(&arena, "%s/%" PRIu64 ".shader_test", campaign->folder, seed);
    struct scene scene = scene_of_program(&arena, seed, &attempt.program);
    struct reference reference = llvmpipe_draw(&scene);
    if (reference.error) {
        printf("seed %" PRIu64 ": llvmpipe refuses the program: %s\n%s", seed, reference.error,
               scene.shaders[scene.shader_count - 1].source.data);
        return false;
    }

    const char *script = write_script(&scene, &reference);
    enum variant last = scene.captured_count ? FEWER_PASSES : THROUGH_TGSI_WITH_FEWER_PASSES;
    for (enum variant variant = 0; variant <= last; variant++) {
        attempt.options = choose_variant(campaign, &arena, seed, variant);
        attempt.verdict = run_script(&attempt, &scene, script);
        if (attempt.verdict.outcome == OUTCOME_PASS)
            continue;
        if (!campaign->keeps_size)
            shrink(&arena, &attempt);
        printf("%s: %s\n", attempt.path, attempt.verdict.reason);
        return false;
    }
    unlink(attempt.path);
    return true;
}

/* Our compiler runs in the daemon, but llvmpipe runs here, and a rare program crashes it. */
static char crash_message[100];

static void
report_crash(__attribute__((unused)) int signal_number)
{
    ssize_t written = write(STDERR_FILENO, crash_message, strlen(crash_message));
    _exit(written < 0 ? 2 : 3);
}

unsigned
compare_random_programs(const struct campaign *campaign, struct arena scratch)
{
    unsigned failures = 0;
    signal(SIGSEGV, report_crash);
    for (uint64_t seed = campaign->seed; seed < campaign->seed + campaign->count; seed++) {
        snprintf(crash_message, sizeof crash_message,
                 "seed %" PRIu64 " crashed llvmpipe, or the tester itself\n", seed);
        failures += !agrees(campaign, seed, scratch);
    }
    printf("%u random programs from seed %" PRIu64 ", %u differ\n", campaign->count, campaign->seed,
           failures);
    return failures;
}
