#include "frontend/glsl/words.h"

enum { FEWEST_BUCKETS = 64, MOST_BUCKETS_AT_FIRST = 512, SOURCE_BYTES_PER_BUCKET = 8 };

static void
set_bucket_count(struct words *words, uint32_t count)
{
    words->buckets = ARENA_ARRAY(words->arena, struct word *, count);
    words->bucket_mask = count - 1;
}

void
words_start(struct words *words, struct arena *arena, size_t source_size)
{
    uint32_t count = FEWEST_BUCKETS;
    while (count < MOST_BUCKETS_AT_FIRST && count * SOURCE_BYTES_PER_BUCKET < source_size)
        count *= 2;
    *words = (struct words){.arena = arena};
    set_bucket_count(words, count);
}

static void
link_word(struct words *words, struct word *word)
{
    struct word **bucket = &words->buckets[word->hash & words->bucket_mask];
    word->next = *bucket;
    *bucket = word;
}

static void
grow(struct words *words)
{
    struct word **old_buckets = words->buckets;
    uint32_t old_count = words->bucket_mask + 1;
    set_bucket_count(words, old_count * 4);
    for (uint32_t i = 0; i < old_count; i++) {
        for (struct word *word = old_buckets[i], *next; word; word = next) {
            next = word->next;
            link_word(words, word);
        }
    }
}

struct word *
words_add(struct words *words, const char *text, size_t length, uint32_t hash)
{
    if (words->count++ > words->bucket_mask)
        grow(words);
    struct word *word = arena_take(words->arena, 1, sizeof *word + align_up(length + 1, 8));
    *word = (struct word){.hash = hash, .length = length, .kind = TOKEN_WORD};
    for (size_t at = 0; at <= length; at += 8) {
        uint64_t chunk = at < length ? htole64(load_text(text + at, length - at)) : 0;
        memcpy(word->text + at, &chunk, sizeof chunk);
    }
    link_word(words, word);
    return word;
}

struct word *
words_intern_string(struct words *words, const char *string)
{
    size_t length = strlen(string);
    char *padded = ARENA_ARRAY(words->arena, char, length + 8);
    return words_intern(words, memcpy(padded, string, length + 1), length);
}

struct word *
words_intern_pair(struct words *words, const void *owner, uintptr_t key)
{
    const uint64_t parts[] = {(uintptr_t)owner, key, 0};
    return words_intern(words, (const char *)parts, sizeof parts);
}
