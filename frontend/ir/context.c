#include "frontend/ir/context.h"

enum { FIRST_BUCKET_COUNT = 64 };

static void
grow_names(struct ir_context *context)
{
    uint32_t count = MAX(context->name_bucket_count * 4, FIRST_BUCKET_COUNT);
    struct ir_name **buckets = ARENA_ARRAY(context->arena, struct ir_name *, count);
    for (uint32_t i = 0; i < context->name_bucket_count; i++) {
        for (struct ir_name *name = context->name_buckets[i], *next; name; name = next) {
            next = name->next;
            name->next = buckets[name->hash & (count - 1)];
            buckets[name->hash & (count - 1)] = name;
        }
    }
    context->name_buckets = buckets;
    context->name_bucket_count = count;
}

static inline uint64_t
load(const char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* A word at a time, the last word overlapping the one before. */
static uint32_t
hash_name(const char *bytes, size_t length)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = length;
    if (length >= 8) {
        for (size_t i = 0; i + 8 < length; i += 8) {
            hash = (hash ^ load(bytes + i, 8)) * odd;
            hash ^= hash >> 32;
        }
        hash ^= load(bytes + length - 8, 8);
    } else if (length >= 4) {
        hash ^= load(bytes, 4) << 32 | load(bytes + length - 4, 4);
    } else {
        for (size_t i = 0; i < length; i++)
            hash = hash << 8 | (unsigned char)bytes[i];
    }
    hash *= odd;
    return (hash ^ hash >> 32) * odd >> 32;
}

/* Most names are too short to be worth a call of memcmp. */
static inline bool
same_bytes(const char *a, const char *b, size_t length)
{
    size_t i = 0;
    for (; i + 8 < length; i += 8)
        if (load(a + i, 8) != load(b + i, 8))
            return false;
    if (length >= 8)
        return load(a + length - 8, 8) == load(b + length - 8, 8);
    if (length >= 4)
        return load(a, 4) == load(b, 4) && load(a + length - 4, 4) == load(b + length - 4, 4);
    return !length ||
           (a[0] == b[0] && a[length / 2] == b[length / 2] && a[length - 1] == b[length - 1]);
}

static __attribute__((noinline)) const char *
add_name(struct ir_context *context, const char *bytes, size_t length, uint32_t hash)
{
    if (context->name_count >= context->name_bucket_count)
        grow_names(context);
    struct ir_name **bucket = &context->name_buckets[hash & (context->name_bucket_count - 1)];
    struct ir_name *name = arena_take(context->arena, 1, sizeof *name + length + 1);
    name->next = *bucket;
    name->hash = hash;
    name->length = length;
    name->id = context->name_count++;
    memcpy(name->text, bytes, length);
    name->text[length] = '\0';
    *bucket = name;
    return name->text;
}

const char *
ir_intern(struct ir_context *context, const char *bytes, size_t length)
{
    uint32_t hash = hash_name(bytes, length);
    struct ir_name *name =
        context->name_count ? context->name_buckets[hash & (context->name_bucket_count - 1)] : NULL;
    for (; name; name = name->next)
        if (name->hash == hash && name->length == length && same_bytes(name->text, bytes, length))
            return name->text;
    return add_name(context, bytes, length, hash);
}

const char *
ir_intern_string(struct ir_context *context, const char *string)
{
    return ir_intern(context, string, strlen(string));
}

const char *
ir_intern_pair(struct ir_context *context, const void *owner, uintptr_t key)
{
    const uintptr_t parts[] = {(uintptr_t)owner, key, 0}; /* no spelling holds a NUL */
    return ir_intern(context, (const char *)parts, sizeof parts);
}
