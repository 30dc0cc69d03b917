/* OpenSSL's EVP interface runs the same code as SHA256_Update, but takes 1.5 ms to start and
 * allocates for every digest. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "daemon/support/digest.h"

#include <stdlib.h>

void
hasher_start(struct hasher *hasher)
{
    SHA256_Init(&hasher->state);
}

void
hasher_add(struct hasher *hasher, const void *bytes, size_t size)
{
    SHA256_Update(&hasher->state, bytes, size);
}

struct digest
hasher_finish(struct hasher *hasher)
{
    struct digest digest;
    SHA256_Final(digest.bytes, &hasher->state);
    return digest;
}

struct digest
digest_of(const void *first, size_t first_size, const void *second, size_t second_size)
{
    struct hasher hasher;
    hasher_start(&hasher);
    hasher_add(&hasher, first, first_size);
    hasher_add(&hasher, second, second_size);
    return hasher_finish(&hasher);
}

void
write_hex(char *text, const void *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    for (const uint8_t *byte = bytes; size > 0; size--, byte++) {
        *text++ = digits[*byte >> 4];
        *text++ = digits[*byte & 15];
    }
    *text = '\0';
}

bool
table_create(struct table *table, unsigned bits)
{
    table->bits = bits;
    table->multiplier = (uint64_t)arc4random() << 32 | arc4random() | 1;
    table->buckets = calloc((size_t)1 << bits, sizeof *table->buckets);
    return table->buckets != NULL;
}

void
table_destroy(struct table *table)
{
    free(table->buckets);
}

static struct table_node **
bucket_of(const struct table *table, const struct digest *key)
{
    uint64_t tail;
    memcpy(&tail, key->bytes + sizeof key->bytes - sizeof tail, sizeof tail);
    return &table->buckets[tail * table->multiplier >> (64 - table->bits)];
}

void *
table_find(const struct table *table, const struct digest *key)
{
    struct table_node *node = *bucket_of(table, key);
    while (node && !digest_equals(&node->key, key))
        node = node->next;
    return node;
}

void
table_insert(struct table *table, struct table_node *node)
{
    struct table_node **bucket = bucket_of(table, &node->key);
    node->next = *bucket;
    *bucket = node;
}

void
table_remove(struct table *table, struct table_node *node)
{
    struct table_node **link = bucket_of(table, &node->key);
    while (*link != node)
        link = &(*link)->next;
    *link = node->next;
}
