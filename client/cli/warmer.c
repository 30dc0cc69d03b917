#include "client/cli/warmer.h"

#include "api/chips.h"
#include "client/cli/commands.h"
#include "client/cli/diagnostics.h"
#include "client/cli/operations.h"
#include "client/cli/print.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { BAR_WIDTH = 40, REDRAW_US = 50000, LOWEST_PRIORITY = 19, PRIVATE_QUEUE_DEPTH = 4 };

static volatile sig_atomic_t interruption;

/* Travels with a request. */
struct label {
    const char *chip;
    char name[];
};

static void
note_interruption(int signal)
{
    interruption = signal;
}

static unsigned
core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

bool
warmer_start(struct warmer *warmer, unsigned jobs, bool collects)
{
    *warmer = (struct warmer){.collects = collects, .shows_progress = isatty(STDERR_FILENO)};
    jobs = jobs ?: core_count();

    /* A private daemon inherits the priority, and a shared one goes by the requests'. */
    setpriority(PRIO_PROCESS, 0, LOWEST_PRIORITY);
    if (!service_start(&warmer->service, (struct service_options){jobs, collects}))
        return false;
    warmer->window = warmer->service.private_daemon ? PRIVATE_QUEUE_DEPTH * jobs : jobs;
    warmer->queue = nv50cc_queue_open(warmer->service.client);
    if (!warmer->queue) {
        complain("out of memory");
        service_stop(&warmer->service);
        return false;
    }

    struct sigaction once = {.sa_handler = note_interruption,
                             .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
    return true;
}

bool
warmer_may_go_on(const struct warmer *warmer)
{
    return !interruption && !warmer->daemon_is_gone;
}

static void
erase_progress(struct warmer *warmer)
{
    if (warmer->drawn_us)
        fputs("\r\33[K", stderr);
    warmer->drawn_us = 0;
}

void
warmer_show_progress(struct warmer *warmer, size_t done, size_t total)
{
    if (!warmer->shows_progress || now_us() - warmer->drawn_us < REDRAW_US)
        return;
    char bar[BAR_WIDTH + 1] = {0};
    memset(bar, '#', BAR_WIDTH * done / total);
    fprintf(stderr, "\r[%-*s] %zu of %zu", BAR_WIDTH, bar, done, total);
    warmer->drawn_us = now_us();
}

void
warmer_refuse(struct warmer *warmer, const char *message)
{
    warmer->refused_count++;
    if (warmer->last_refusal && !strcmp(message, warmer->last_refusal))
        return;
    erase_progress(warmer);
    complain("refused: %s", message);
    free(warmer->last_refusal);
    warmer->last_refusal = strdup(message);
}

static void
count_result(struct warmer *warmer, const struct nv50cc_result *result, const struct label *label)
{
    if (result->status == NV50CC_OK && result->reply.compiled) {
        ++*(result->tier == NV50CC_TIER_COMPILER ? &warmer->compiled_count : &warmer->cached_count);
    } else if (result->status == NV50CC_OK || result->status == NV50CC_ERROR_REQUEST) {
        struct nv50cc_bytes cause =
            result->status ? bytes_of(result->message) : first_error_line(&result->reply);
        char message[1024];
        snprintf(message, sizeof message, "%s: %.*s", label->name, (int)cause.size, cause.data);
        warmer_refuse(warmer, message);
    } else {
        erase_progress(warmer);
        if (!warmer->daemon_is_gone)
            complain("failed: %s, for %s: %s", label->name, label->chip, result->message);
        warmer->failed_count++;
        warmer->daemon_is_gone |= result->status == NV50CC_ERROR_UNREACHABLE;
    }
}

static _Noreturn void
run_out_of_memory(void)
{
    complain("out of memory");
    exit(EXIT_SERVICE);
}

static void
await_result(struct warmer *warmer)
{
    const struct nv50cc_result *result = nv50cc_queue_wait(warmer->queue);
    if (!result->context)
        run_out_of_memory();
    count_result(warmer, result, result->context);
    free(result->context);
    nv50cc_result_free(result);
    warmer->outstanding--;
}

void
warmer_submit(struct warmer *warmer, const struct nv50cc_request *request, const char *name)
{
    struct label *label = malloc(sizeof *label + strlen(name) + 1);
    struct nv50cc_call call = {PATIENT_DEADLINE_MS, .background = true, .context = label};
    struct job *job = job_of_request(request, &call);
    if (!label || !job)
        run_out_of_memory();

    label->chip = chips[request->chip].name;
    memcpy(label->name, name, strlen(name) + 1);
    job->envelope.has_cache_policy = warmer->collects;
    job->envelope.cache_policy = NV50CC__REQUEST_ENVELOPE__CACHE_POLICY__COLLECT;

    while (warmer->outstanding >= warmer->window)
        await_result(warmer);
    queue_submit_job(warmer->queue, job);
    warmer->outstanding++;
}

static bool
write_pack(struct warmer *warmer, struct arena scratch, const char *path)
{
    Nv50cc__PackQuery query = NV50CC__PACK_QUERY__INIT;
    query.path = (char *)path;
    struct question question = {OPERATION(PACK_WRITE), path, .query = &query.base};
    Nv50cc__PackSummary *summary = ask_for_message(scratch, warmer->service.client, question,
                                                   &nv50cc__pack_summary__descriptor);
    if (!summary)
        return false;
    print_name(stdout, path);
    printf(": %u entries\n", summary->entry_count);
    nv50cc__pack_summary__free_unpacked(summary, NULL);
    return true;
}

void
warmer_stop(struct warmer *warmer)
{
    nv50cc_queue_close(warmer->queue);
    service_stop(&warmer->service);
    free(warmer->last_refusal);
    if (interruption) {
        fflush(stdout);
        raise(interruption);
    }
}

int
warmer_finish(struct warmer *warmer, struct arena scratch, const char *pack)
{
    while (warmer->outstanding)
        await_result(warmer);
    erase_progress(warmer);
    printf("%zu compiled, %zu already cached, %zu refused", warmer->compiled_count,
           warmer->cached_count, warmer->refused_count);
    if (warmer->failed_count)
        printf(", %zu failed", warmer->failed_count);
    puts(interruption ? "; interrupted" : "");

    /* Half a pack must not replace a whole one. */
    bool written = !pack || (warmer_may_go_on(warmer) && write_pack(warmer, scratch, pack));
    warmer_stop(warmer);
    if (!written || warmer->failed_count)
        return EXIT_SERVICE;
    return warmer->refused_count ? EXIT_REFUSED : EXIT_SUCCESS;
}
