#include "daemon/store/memory.h"

#include <stdlib.h>

enum { MEMORY_BYTES = 16 << 20, BUCKET_BITS = 14 };

static size_t
entry_cost(const struct blob *reply)
{
    return sizeof(struct memory_entry) + TENANT_NAME_SIZE + sizeof *reply + reply->size;
}

bool
memory_create(struct memory *memory)
{
    TAILQ_INIT(&memory->entries);
    memory->fingerprinter = fingerprinter_create();
    return memory->fingerprinter && table_create(&memory->table, BUCKET_BITS);
}

void
memory_destroy(struct memory *memory)
{
    memory_clear(memory, NULL);
    table_destroy(&memory->table);
    fingerprinter_destroy(memory->fingerprinter);
}

static void
remove_entry(struct memory *memory, struct memory_entry *entry)
{
    table_remove(&memory->table, &entry->node);
    TAILQ_REMOVE(&memory->entries, entry, link);
    memory->bytes -= entry_cost(entry->reply);
    blob_release(entry->reply);
    free(entry);
}

struct memory_entry *
memory_find(struct memory *memory, const struct digest *recent_key)
{
    struct memory_entry *entry = table_find(&memory->table, recent_key);
    if (entry) {
        TAILQ_REMOVE(&memory->entries, entry, link);
        TAILQ_INSERT_TAIL(&memory->entries, entry, link);
    }
    return entry;
}

struct memory_entry *
memory_insert(struct memory *memory, const char *tenant, const struct key *key, struct blob *reply)
{
    if (reply->size > MEMORY_BYTES / 8 || table_find(&memory->table, &key->recent))
        return NULL;
    for (struct memory_entry *oldest = TAILQ_FIRST(&memory->entries), *next;
         memory->bytes + entry_cost(reply) > MEMORY_BYTES; oldest = next) {
        next = TAILQ_NEXT(oldest, link);
        remove_entry(memory, oldest);
    }

    size_t name_size = strlen(tenant) + 1;
    struct memory_entry *entry = malloc(sizeof *entry + name_size);
    if (!entry)
        return NULL;
    *entry = (struct memory_entry){
        .node.key = key->recent, .scoped_key = key->scoped, .reply = blob_retain(reply)};
    memcpy(entry->tenant, tenant, name_size);
    table_insert(&memory->table, &entry->node);
    TAILQ_INSERT_TAIL(&memory->entries, entry, link);
    memory->bytes += entry_cost(reply);
    return entry;
}

void
memory_clear(struct memory *memory, const struct scope *scope)
{
    for (struct memory_entry *entry = TAILQ_FIRST(&memory->entries), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        if (!scope || scope_holds(scope, entry->tenant))
            remove_entry(memory, entry);
    }
}
