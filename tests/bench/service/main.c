/* service FOLDER [MEASUREMENT...], where FOLDER holds .shader_test files. */
#include "tests/bench/service/bench.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

const char *program_folder;

static cpu_set_t all_cores;
static bool missed_a_bound;

static void
print_row(const char *what, double value, const char *unit, const char *relation, double bound,
          bool met)
{
    printf("%-64s %10.*f %-5s", what, value < 10 ? 2 : value < 1000, value, unit);
    if (relation)
        printf(" %s %g%s", relation, bound, met ? "" : ": MISSED");
    putchar('\n');
    fflush(stdout);
    missed_a_bound |= !met;
}

void
report(const char *what, double value, const char *unit)
{
    print_row(what, value, unit, NULL, 0, true);
}

void
report_at_most(const char *what, double value, const char *unit, double bound)
{
    print_row(what, value, unit, "at most", bound, value <= bound);
}

void
report_at_least(const char *what, double value, const char *unit, double bound)
{
    print_row(what, value, unit, "at least", bound, value >= bound);
}

void
use_cores(int count)
{
    cpu_set_t chosen;
    CPU_ZERO(&chosen);
    for (int core = CPU_SETSIZE - 1; core >= 0 && CPU_COUNT(&chosen) < count; core--)
        if (CPU_ISSET(core, &all_cores))
            CPU_SET(core, &chosen);
    sched_setaffinity(0, sizeof chosen, &chosen);
}

double
now_in_microseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

static int
compare_times(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

double
percentile(double *times, size_t count, int percent)
{
    qsort(times, count, sizeof *times, compare_times);
    return times[(count - 1) * percent / 100];
}

double
time_request(struct nv50cc_client *client, const struct nv50cc_request *request, bool no_cache,
             enum nv50cc_tier tier)
{
    double start = now_in_microseconds();
    const struct nv50cc_result *result =
        nv50cc_compile(client, request, &(struct nv50cc_call){.no_cache = no_cache});
    double time = now_in_microseconds() - start;
    if (result->status != NV50CC_OK || result->tier != tier || !result->reply.compiled) {
        fprintf(stderr, "a request was not compiled from tier %d, but %u: %s\n", tier, result->tier,
                result->message);
        exit(1);
    }
    nv50cc_result_free(result);
    return time;
}

double
time_usual_hit(struct nv50cc_client *client)
{
    const struct nv50cc_request *request = large_request(0, USUAL_STATEMENTS, USUAL_BYTES);
    nv50cc_result_free(nv50cc_compile(client, request, NULL));
    double times[HIT_SAMPLES];
    for (size_t i = 0; i < ARRAY_LENGTH(times); i++)
        times[i] = time_request(client, request, false, NV50CC_TIER_MEMORY);
    return percentile(times, ARRAY_LENGTH(times), 50);
}

double
time_misses(struct nv50cc_client *client, unsigned first, unsigned statements, bool no_cache)
{
    double times[500];
    for (size_t i = 0; i < ARRAY_LENGTH(times); i++)
        times[i] = time_request(client, large_request(first + i, statements, USUAL_BYTES), no_cache,
                                NV50CC_TIER_COMPILER);
    return percentile(times, ARRAY_LENGTH(times), 50);
}

int
main(int argument_count, char **arguments)
{
    static const struct {
        const char *name;
        void (*measure)(void);
    } measurements[] = {
        {"round-trips", measure_round_trips},
        {"pipelining", measure_pipelining},
        {"large-store", measure_large_store},
        {"workers", measure_workers},
        {"start-up", measure_start_up},
        {"memory", measure_memory},
        {"flood", measure_flood},
        {"tls", measure_tls},
        {"redis", measure_redis},
    };
    if (argument_count < 2) {
        fprintf(stderr, "usage: %s FOLDER [MEASUREMENT...]\n", arguments[0]);
        return 2;
    }
    program_folder = arguments[1];
    setenv("CMOCKA_TEST_ABORT", "1", true); /* or else a failed check would exit in silence */
    sched_getaffinity(0, sizeof all_cores, &all_cores);
    for (size_t i = 0; i < ARRAY_LENGTH(measurements); i++) {
        bool wanted = argument_count == 2;
        for (int j = 2; j < argument_count; j++)
            wanted |= strcmp(arguments[j], measurements[i].name) == 0;
        if (wanted)
            measurements[i].measure();
    }
    return missed_a_bound;
}
