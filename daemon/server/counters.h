/* What the daemon counts. `nv50cc status` shows a tenant its own share, and the metrics show the
 * operator the totals. */
#ifndef DAEMON_SERVER_COUNTERS_H
#define DAEMON_SERVER_COUNTERS_H

#include <stdint.h>

#define COUNTERS(ROW)                                                                              \
    ROW(requests, "Compile requests received.")                                                    \
    ROW(hits, "Requests answered from a cache.")                                                   \
    ROW(misses, "Requests that waited for a compile.")                                             \
    ROW(memory_hits, NULL)                                                                         \
    ROW(pack_hits, NULL)                                                                           \
    ROW(disk_hits, NULL)                                                                           \
    ROW(redis_hits, NULL)                                                                          \
    ROW(compiles, "Compiles that a worker finished.")                                              \
    ROW(joined, "Misses that shared the compile of an equal request.")                             \
    ROW(cancelled, "Requests that were cancelled, or whose client left.")                          \
    ROW(deadlines_missed, "Requests whose deadline passed.")                                       \
    ROW(timeouts, "Compiles that reached the time limit.")                                         \
    ROW(crashes, "Compiles whose worker died.")

enum counter {
#define ROW(name, help) COUNTER_##name,
    COUNTERS(ROW)
#undef ROW
        COUNTER_COUNT
};

/* Bucket i counts times of up to 16 << i microseconds; the last one, all the rest. */
enum { HISTOGRAM_BUCKETS = 22 };

struct histogram {
    uint64_t counts[HISTOGRAM_BUCKETS];
    uint64_t sum;
};

static inline uint64_t
histogram_bound(int bucket)
{
    return UINT64_C(16) << bucket;
}

static inline void
histogram_add(struct histogram *histogram, uint64_t time)
{
    int bucket = 0;
    while (bucket < HISTOGRAM_BUCKETS - 1 && time > histogram_bound(bucket))
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum += time;
}

#endif
