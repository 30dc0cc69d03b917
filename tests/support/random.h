/* A seeded generator (SplitMix64) that gives the same numbers everywhere. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include "util/macros.h"

struct random {
    uint64_t state;
};

static inline uint32_t
random_word(struct random *random)
{
    uint64_t mixed = random->state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return (mixed ^ mixed >> 31) >> 32;
}

/* So that two programs agree on a value, wherever each keeps it. */
static inline struct random
random_of_name(uint64_t seed, const char *name)
{
    struct random random = {seed};
    while (*name)
        random.state = random_word(&random) + (uint8_t)*name++;
    return random;
}

static inline uint32_t
random_below(struct random *random, uint32_t bound)
{
    return (uint64_t)random_word(random) * bound >> 32;
}

/* Both ends are included. */
static inline int
random_between(struct random *random, int lowest, int highest)
{
    return lowest + (int)random_below(random, highest - lowest + 1);
}

static inline bool
random_percent(struct random *random, unsigned percent)
{
    return random_below(random, 100) < percent;
}

#endif
