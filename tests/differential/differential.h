/* The two comparisons with llvmpipe. Each prints what differs, and gives how many did. */
#ifndef TESTS_DIFFERENTIAL_DIFFERENTIAL_H
#define TESTS_DIFFERENTIAL_DIFFERENTIAL_H

#include "tests/runner/run.h"

struct campaign {
    struct nv50cc_client *client;
    uint64_t seed;
    unsigned count;     /* of random programs, or of rounds for each real one */
    const char *folder; /* for the tests that fail */
    bool keeps_size;    /* does not shrink them */
};

unsigned compare_random_programs(const struct campaign *campaign, struct arena scratch);
unsigned compare_real_programs(const struct campaign *campaign, char *const *paths, size_t count,
                               struct arena arena);

#endif
