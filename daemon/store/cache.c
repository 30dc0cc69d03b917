#include "daemon/store/cache.h"

struct hit
cache_find_in_memory(struct cache *cache, const struct digest *recent_key, uint64_t now)
{
    struct memory_entry *entry = memory_find(&cache->memory, recent_key);
    if (!entry)
        return (struct hit){0};
    uint64_t period = disk_period(cache->disk, now);
    if (entry->period != period && !entry->from_pack)
        disk_record(cache->disk, entry->tenant, &entry->scoped_key, entry->reply, false);
    entry->period = period;
    return (struct hit){blob_retain(entry->reply), NV50CC__REPLY_ENVELOPE__TIER__MEMORY};
}

static void
remember(struct cache *cache, const char *tenant, const struct key *key, struct hit hit,
         uint64_t now)
{
    bool from_pack = hit.tier == NV50CC__REPLY_ENVELOPE__TIER__PACK;
    struct memory_entry *entry = memory_insert(&cache->memory, tenant, key, hit.reply);
    if (entry) {
        entry->from_pack = from_pack;
        entry->period = disk_period(cache->disk, now);
    }
    if (!from_pack)
        disk_record(cache->disk, tenant, &key->scoped, hit.reply,
                    hit.tier != NV50CC__REPLY_ENVELOPE__TIER__DISK);
}

struct hit
cache_find(struct cache *cache, const char *tenant, const struct key *key, uint64_t now)
{
    struct hit hit = cache_find_in_memory(cache, &key->recent, now);
    if (hit.reply)
        return hit;
    hit = (struct hit){shelf_find(&cache->shelf, &key->content, now),
                       NV50CC__REPLY_ENVELOPE__TIER__PACK};
    if (!hit.reply)
        hit =
            (struct hit){disk_find(cache->disk, &key->scoped), NV50CC__REPLY_ENVELOPE__TIER__DISK};
    if (hit.reply)
        remember(cache, tenant, key, hit, now);
    return hit;
}

void
cache_store(struct cache *cache, const char *tenant, const struct key *key, struct blob *reply,
            uint64_t now)
{
    remember(cache, tenant, key, (struct hit){reply, NV50CC__REPLY_ENVELOPE__TIER__COMPILED}, now);
}
