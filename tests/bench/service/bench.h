/* Measurements of the service itself, as a client sees it through the library or the CLI. */
#ifndef TESTS_BENCH_SERVICE_BENCH_H
#define TESTS_BENCH_SERVICE_BENCH_H

#include "tests/support/network.h"
#include "tests/support/samples.h"

enum { USUAL_BYTES = 25 << 10, USUAL_STATEMENTS = 50, HIT_SAMPLES = 5000 };

extern const char *program_folder;

/* Each prints a row. One that misses its bound makes the benchmark fail. */
void report(const char *what, double value, const char *unit);
void report_at_most(const char *what, double value, const char *unit, double bound);
void report_at_least(const char *what, double value, const char *unit, double bound);

/* For this process, and whatever it starts from now on. */
void use_cores(int count);

double now_in_microseconds(void);

/* Sorts the times. */
double percentile(double *times, size_t count, int percent);

/* One round trip in microseconds, which must be answered from `tier`. */
double time_request(struct nv50cc_client *client, const struct nv50cc_request *request,
                    bool no_cache, enum nv50cc_tier tier);

/* The median of many hits on a request of the usual size. */
double time_usual_hit(struct nv50cc_client *client);

/* The median miss on requests numbered from `first`. */
double time_misses(struct nv50cc_client *client, unsigned first, unsigned statements,
                   bool no_cache);

void measure_round_trips(void);
void measure_pipelining(void);
void measure_large_store(void);
void measure_workers(void);
void measure_start_up(void);
void measure_memory(void);
void measure_flood(void);
void measure_tls(void);
void measure_redis(void);

#endif
