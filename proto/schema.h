/* Describes the public structs, so that packing, unpacking and JSON are each one walk. A schema's
 * fields stand in the order of its message's in body.proto; protobuf-c's descriptor says the rest.
 */
#ifndef PROTO_SCHEMA_H
#define PROTO_SCHEMA_H

#include "util/macros.h"

#include <protobuf-c/protobuf-c.h>

enum field_kind {
    FIELD_NUMBER, /* 32 bits, or a fixed array of such */
    FIELD_BOOL,
    FIELD_STRING,
    FIELD_BYTES,
    FIELD_STRUCT,
    FIELD_ROW_COUNT, /* only on the wire, where it starts a table */
    /* The rest are a pointer followed by a count. */
    FIELD_WORDS,
    FIELD_STRINGS,
    FIELD_LIST,  /* sent as a message for each item */
    FIELD_TABLE, /* sent as one message of columns */
};

struct field {
    const char *name;
    enum field_kind kind;
    uint16_t offset;
    uint8_t width; /* of a fixed array, else 1 */
    bool sorted;   /* by the string that each item starts with */
    const struct schema *items;
};

struct schema {
    const ProtobufCMessageDescriptor *message;
    size_t size; /* of the public struct */
    const struct field *fields;
    size_t field_count;
};

extern const struct schema request_schema;
extern const struct schema reply_schema;

/* A pointer and the count after it, as the public structs hold them. */
struct span {
    const void *items;
    size_t count;
};

static inline struct span
span_at(const void *member)
{
    struct span span;
    memcpy(&span, member, sizeof span);
    return span;
}

static inline bool
schema_is_table(const struct schema *schema)
{
    return schema->fields[0].kind == FIELD_ROW_COUNT;
}

#endif
