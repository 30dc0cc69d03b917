/* The local tiers, in the order that they are tried. */
#ifndef DAEMON_STORE_CACHE_H
#define DAEMON_STORE_CACHE_H

#include "daemon/store/disk.h"
#include "daemon/store/memory.h"
#include "daemon/store/shelf.h"
#include "proto/envelope.pb-c.h"

struct cache {
    struct memory memory;
    struct shelf shelf;
    struct disk *disk;
};

struct hit {
    struct blob *reply; /* a new reference, or NULL on a miss */
    Nv50cc__ReplyEnvelope__Tier tier;
};

struct hit cache_find(struct cache *cache, const char *tenant, const struct key *key, uint64_t now);
struct hit cache_find_in_memory(struct cache *cache, const struct digest *recent_key, uint64_t now);
void cache_store(struct cache *cache, const char *tenant, const struct key *key, struct blob *reply,
                 uint64_t now);

#endif
