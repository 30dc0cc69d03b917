/* Protobuf to public structs. A plain message is handled as a table of one row. */
#include "proto/body.h"
#include "proto/schema.h"

struct unpacker {
    struct arena *arena;
    bool refuses_unknown_fields;
};

/* One field of some zeroed records, and the values that the message has for it. */
struct column {
    const struct field *field;
    char *first; /* the member in the first record */
    size_t stride;
    size_t rows;
    const ProtobufCFieldDescriptor *wire;
    struct span values;
};

static bool read_message(const struct unpacker *unpacker, const struct schema *schema,
                         const ProtobufCMessage *message, void *records, size_t rows);

static void *
cell(const struct column *column, size_t row)
{
    return column->first + row * column->stride;
}

static void
set_span(void *member, const void *items, size_t count)
{
    memcpy(member, &(struct span){items, count}, sizeof(struct span));
}

/* An optional field has one value or none. */
static struct span
values_of(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *wire)
{
    const void *member = (const char *)message + wire->offset;
    const void *quantifier = (const char *)message + wire->quantifier_offset;

    if (wire->label == PROTOBUF_C_LABEL_REPEATED)
        return (struct span){*(const void *const *)member, *(const size_t *)quantifier};
    if (wire->quantifier_offset)
        return (struct span){member, *(const protobuf_c_boolean *)quantifier != 0};
    return (struct span){member, *(const void *const *)member != NULL};
}

static bool
read_numbers(const struct column *column)
{
    const uint32_t *values = column->values.items;
    size_t width = column->field->width;
    if (column->values.count != column->rows * width)
        return false;

    if (column->wire->type == PROTOBUF_C_TYPE_ENUM)
        for (size_t i = 0; i < column->values.count; i++)
            if (!protobuf_c_enum_descriptor_get_value(column->wire->descriptor, values[i]))
                return false;

    if (column->field->kind == FIELD_BOOL) {
        for (size_t row = 0; row < column->rows; row++)
            *(bool *)cell(column, row) = values[row];
        return true;
    }
    for (size_t i = 0; i < width; i++)
        for (size_t row = 0; row < column->rows; row++)
            ((uint32_t *)cell(column, row))[i] = values[row * width + i];
    return true;
}

static bool
read_string(const struct column *column)
{
    const char *const *values = column->values.items;
    if (column->values.count && column->values.count != column->rows)
        return false;
    for (size_t row = 0; row < column->rows; row++)
        *(const char **)cell(column, row) = column->values.count ? values[row] : "";
    return true;
}

static bool
read_bytes(const struct column *column)
{
    const ProtobufCBinaryData *value = column->values.items;
    set_span(column->first, value->len ? (const char *)value->data : "", value->len);
    return true;
}

/* In a table, each row's words follow their number. */
static bool
read_counted_words(const struct column *column)
{
    const uint32_t *next = column->values.items, *end = next + column->values.count;
    for (size_t row = 0; row < column->rows; row++) {
        if (next == end || *next >= (size_t)(end - next))
            return false;
        set_span(cell(column, row), next + 1, *next);
        next += 1 + *next;
    }
    return next == end;
}

static bool
read_list(const struct unpacker *unpacker, const struct column *column)
{
    const struct schema *schema = column->field->items;
    const ProtobufCMessage *const *messages = column->values.items;
    char *items = arena_take_zeroed(unpacker->arena, column->values.count, schema->size);

    set_span(column->first, items, column->values.count);
    for (size_t i = 0; i < column->values.count; i++)
        if (!read_message(unpacker, schema, messages[i], items + i * schema->size, 1))
            return false;
    return true;
}

static bool
read_table(const struct unpacker *unpacker, const struct column *column)
{
    const struct schema *schema = column->field->items;
    const ProtobufCMessage *message = *(const ProtobufCMessage *const *)column->values.items;
    size_t rows = *(const uint32_t *)values_of(message, &schema->message->fields[0]).items;
    void *records = arena_take_zeroed(unpacker->arena, rows, schema->size);

    set_span(column->first, records, rows);
    return read_message(unpacker, schema, message, records, rows);
}

static bool
read_column(const struct unpacker *unpacker, const struct column *column, bool in_table)
{
    bool absent = !column->values.count;
    switch (column->field->kind) {
    case FIELD_NUMBER:
    case FIELD_BOOL:
        return absent || read_numbers(column);
    case FIELD_STRING:
        return read_string(column);
    case FIELD_BYTES:
        return read_bytes(column);
    case FIELD_ROW_COUNT:
        return true;
    case FIELD_WORDS:
    case FIELD_STRINGS:
        if (in_table)
            return absent || read_counted_words(column);
        set_span(column->first, column->values.items, column->values.count);
        return true;
    case FIELD_STRUCT:
        return absent || read_message(unpacker, column->field->items,
                                      *(const ProtobufCMessage *const *)column->values.items,
                                      column->first, 1);
    case FIELD_LIST:
        return absent || read_list(unpacker, column);
    case FIELD_TABLE:
        return absent || read_table(unpacker, column);
    }
    return false;
}

static bool
read_message(const struct unpacker *unpacker, const struct schema *schema,
             const ProtobufCMessage *message, void *records, size_t rows)
{
    if (message->n_unknown_fields && unpacker->refuses_unknown_fields)
        return false;

    struct column column = {.stride = schema->size, .rows = rows};
    for (size_t i = 0; i < schema->field_count; i++) {
        column.field = &schema->fields[i];
        column.first = (char *)records + column.field->offset;
        column.wire = &schema->message->fields[i];
        column.values = values_of(message, column.wire);
        if (!read_column(unpacker, &column, schema_is_table(schema)))
            return false;
    }
    return true;
}

static void *
take_from_arena(void *arena, size_t size)
{
    return arena_take(arena, size, 1);
}

static void
leave_in_arena(void *arena, void *memory)
{
    (void)arena;
    (void)memory;
}

static bool
unpack(struct unpacker unpacker, const struct schema *schema, struct nv50cc_bytes body,
       void *record)
{
    ProtobufCAllocator allocator = {take_from_arena, leave_in_arena, unpacker.arena};
    const ProtobufCMessage *message = protobuf_c_message_unpack(
        schema->message, &allocator, body.size, (const uint8_t *)body.data);

    memset(record, 0, schema->size);
    return message && read_message(&unpacker, schema, message, record, 1);
}

bool
body_unpack_request(struct arena *arena, struct nv50cc_bytes body, struct nv50cc_request *request)
{
    return unpack((struct unpacker){arena, true}, &request_schema, body, request);
}

bool
body_unpack_reply(struct arena *arena, struct nv50cc_bytes body, struct nv50cc_reply *reply)
{
    return unpack((struct unpacker){arena, false}, &reply_schema, body, reply);
}
