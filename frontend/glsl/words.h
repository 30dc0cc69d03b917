/* Each distinct word of a shader is stored once, with all that it can mean. So a token leads to its
 * macro, keyword, variable or function without another search. */
#ifndef FRONTEND_GLSL_WORDS_H
#define FRONTEND_GLSL_WORDS_H

#include "frontend/glsl/tokens.h"

#include <endian.h>

struct word {
    struct word *next; /* in its bucket */
    uint32_t hash;
    uint32_t length;
    /* What its tokens are to the parser; TOKEN_WORD while that is not known, or it is a macro. */
    uint8_t kind;
    uint8_t keyword_feature; /* enum feature: what would make it a keyword */
    bool was_skipped;        /* is in text that a syntax error cost, which may have declared it */
    uint32_t number;         /* from 1: which parameter of a macro, field or included string */
    struct macro *macro;
    struct symbol *symbol; /* the innermost */
    struct overload *overloads;
    const struct ir_type *type;             /* of a TOKEN_TYPE */
    const struct builtin_function *builtin; /* once it has been called */
    const char *name;                       /* as the IR interns it, once it has been declared */
    char text[];                            /* padded with zeros to a multiple of eight */
};

struct words {
    struct arena *arena;
    struct word **buckets;
    uint32_t bucket_mask;
    uint32_t count;
};

void words_start(struct words *words, struct arena *arena, size_t source_size);
struct word *words_add(struct words *words, const char *text, size_t length, uint32_t hash);

/* Up to eight bytes, with the first lowest and zeros after the last. Eight must be readable. */
static inline uint64_t
load_text(const char *text, size_t length)
{
    static const uint64_t masks[] = {0,          0xff,         0xffff,         0xffffff,
                                     0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff,
                                     UINT64_MAX};
    uint64_t chunk;
    memcpy(&chunk, text, sizeof chunk);
    return le64toh(chunk) & masks[MIN(length, 8)];
}

/* `text` must be readable up to a multiple of eight bytes. A new word has no meaning yet. */
static inline __attribute__((always_inline)) struct word *
words_intern(struct words *words, const char *text, size_t length)
{
    const uint64_t scramble = 0x9e3779b97f4a7c15;
    uint64_t first = load_text(text, length);
    uint64_t mixed = first * scramble;
    for (size_t at = 8; at < length; at += 8)
        mixed = (mixed ^ mixed >> 29 ^ load_text(text + at, length - at)) * scramble;
    /* A product's top bits depend on all that went in, and the mask takes the bottom ones. */
    uint32_t hash = __builtin_bswap64(mixed);

    for (struct word *word = words->buckets[hash & words->bucket_mask]; word; word = word->next) {
        if (load_text(word->text, 8) != first || word->length != length)
            continue;
        size_t at = 8;
        while (at < length && load_text(word->text + at, 8) == load_text(text + at, length - at))
            at += 8;
        if (at >= length)
            return word;
    }
    return words_add(words, text, length, hash);
}

struct word *words_intern_string(struct words *words, const char *string);

/* A word that no source can spell, for what is looked up by two things, such as a struct and the
 * name of its field. */
struct word *words_intern_pair(struct words *words, const void *owner, uintptr_t key);

#define word_is(word, literal)                                                                     \
    ((word)->length == sizeof(literal) - 1 && !memcmp((word)->text, literal, sizeof(literal) - 1))
/* The literal has at most eight bytes. */
#define word_starts_with(word, literal) (!memcmp((word)->text, literal, sizeof(literal) - 1))

enum { TABLE_NAME_SIZE = 24 };

/* The first row that has the word's name, or NULL. Rows begin with `char name[TABLE_NAME_SIZE]`,
 * and are sorted as strcmp would. */
static inline __attribute__((always_inline)) const void *
word_find_row(const struct word *word, const void *rows, size_t count, size_t row_size)
{
    uint64_t start = load_text(word->text, 8);
    uint64_t rank = __builtin_bswap64(start);
    const char *row = rows;
    const char *end = row + count * row_size;
#pragma GCC unroll 16
    for (; count > 1; count -= count / 2) {
        const char *middle = row + count / 2 * row_size;
        row = __builtin_bswap64(load_text(middle - row_size, 8)) < rank ? middle : row;
    }
    for (; row < end && load_text(row, 8) == start; row += row_size)
        if (word->length < 8 || !strcmp(row, word->text))
            return row;
    return NULL;
}

#endif
