/* What all the shaders of one request share: names, array types and the numbering of variables. */
#ifndef FRONTEND_IR_CONTEXT_H
#define FRONTEND_IR_CONTEXT_H

#include "util/compilation.h"

struct ir_context {
    struct compilation *compilation;
    struct arena *arena;
    /* The IR reader needs it, to look in all the sources for what one of them has lost. */
    const struct nv50cc_request *request;
    struct ir_recovered *recovered;    /* the reader's own, like the next */
    VECTOR(struct binding *) bindings; /* by name id */

    /* Ids are dense and count from 0, so side arrays of these sizes map them to anything. */
    uint32_t name_count;
    uint32_t variable_count;
    uint32_t function_count;

    struct ir_name **name_buckets;
    uint32_t name_bucket_count;
    struct ir_array_type **array_buckets;
    uint32_t array_bucket_count;
    uint32_t array_count;
};

struct ir_name {
    struct ir_name *next;
    uint32_t hash;
    uint32_t length;
    uint32_t id;
    char text[];
};

/* Allocates nothing. */
static inline struct ir_context
ir_context_start(struct compilation *compilation)
{
    return (struct ir_context){.compilation = compilation, .arena = compilation->arena};
}

/* A terminated copy. Equal names give the same pointer. */
const char *ir_intern(struct ir_context *context, const char *bytes, size_t length);
const char *ir_intern_string(struct ir_context *context, const char *string);

/* A name that stands for a pair of pointers or hashes, so that arrays by id can map the pair. */
const char *ir_intern_pair(struct ir_context *context, const void *owner, uintptr_t key);

/* Only for what ir_intern gave. */
static inline uint32_t
ir_name_id(const char *name)
{
    return ((const struct ir_name *)(name - offsetof(struct ir_name, text)))->id;
}

#endif
