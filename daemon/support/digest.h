/* SHA-256 digests, and hash tables keyed by them. */
#ifndef DAEMON_SUPPORT_DIGEST_H
#define DAEMON_SUPPORT_DIGEST_H

#include "util/macros.h"

#include <openssl/sha.h>

struct digest {
    uint8_t bytes[SHA256_DIGEST_LENGTH];
};

struct hasher {
    SHA256_CTX state;
};

void hasher_start(struct hasher *hasher);
void hasher_add(struct hasher *hasher, const void *bytes, size_t size);
struct digest hasher_finish(struct hasher *hasher);

/* Of `first` followed by `second`. */
struct digest digest_of(const void *first, size_t first_size, const void *second,
                        size_t second_size);

static inline bool
digest_equals(const struct digest *left, const struct digest *right)
{
    return memcmp(left, right, sizeof *left) == 0;
}

/* `text` takes 2 * size + 1 characters. */
void write_hex(char *text, const void *bytes, size_t size);

/* The first member of whatever is kept in a table. */
struct table_node {
    struct digest key;
    struct table_node *next;
};

/* It does not grow: each one's population has a bound. */
struct table {
    struct table_node **buckets;
    unsigned bits;
    uint64_t multiplier; /* secret, since a client can choose some bits of a digest */
};

bool table_create(struct table *table, unsigned bits);
void table_destroy(struct table *table);
void *table_find(const struct table *table, const struct digest *key);
void table_insert(struct table *table, struct table_node *node);
void table_remove(struct table *table, struct table_node *node);

#endif
