/* Times are in microseconds. */
#ifndef DAEMON_SUPPORT_CLOCK_H
#define DAEMON_SUPPORT_CLOCK_H

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#define MILLISECOND UINT64_C(1000)
#define SECOND UINT64_C(1000000)

static inline uint64_t
clock_read(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec / 1000;
}

static inline uint64_t
clock_now(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

/* As libevent takes it. */
#define INTERVAL(microseconds)                                                                     \
    (&(struct timeval){.tv_sec = (microseconds) / SECOND, .tv_usec = (microseconds) % SECOND})

#endif
