/* Public structs to protobuf. A plain message is handled as a table of one row. */
#include "proto/body.h"
#include "proto/schema.h"

#include <stdlib.h>

/* One field of some records, and its place in the message being built. */
struct column {
    struct arena *arena;
    const struct field *field;
    const char *first; /* the member in the first record */
    size_t stride;
    size_t rows;
    const ProtobufCFieldDescriptor *wire;
    char *message;
    bool is_blank; /* no field of the message has been given a value */
};

struct built {
    ProtobufCMessage *message;
    bool is_blank;
};

static struct built build_message(struct arena *arena, const struct schema *schema,
                                  const void *records, size_t rows);

static const void *
cell(const struct column *column, size_t row)
{
    return column->first + row * column->stride;
}

static const char *
string_at(const void *member)
{
    return *(const char *const *)member ?: "";
}

/* Gives the field these values; a repeated one refers to them, an optional one copies. */
static void
store(struct column *column, const void *values, size_t count, size_t value_size)
{
    const ProtobufCFieldDescriptor *wire = column->wire;
    void *quantifier = column->message + wire->quantifier_offset;
    column->is_blank &= count == 0;

    if (wire->label == PROTOBUF_C_LABEL_REPEATED) {
        *(const void **)(column->message + wire->offset) = values;
        *(size_t *)quantifier = count;
        return;
    }
    memcpy(column->message + wire->offset, values, value_size);
    if (wire->quantifier_offset)
        *(protobuf_c_boolean *)quantifier = true;
}

static void
pack_numbers(struct column *column)
{
    size_t width = column->field->width;
    uint32_t *values = ARENA_JUNK_ARRAY(column->arena, uint32_t, column->rows * width);
    uint32_t any = 0;

    for (size_t row = 0; row < column->rows; row++) {
        const void *member = cell(column, row);
        for (size_t i = 0; i < width; i++)
            any |= values[row * width + i] = column->field->kind == FIELD_BOOL
                                                 ? *(const bool *)member
                                                 : ((const uint32_t *)member)[i];
    }
    if (any)
        store(column, values, column->rows * width, sizeof *values);
}

static void
pack_string(struct column *column)
{
    const char **values = ARENA_JUNK_ARRAY(column->arena, const char *, column->rows);
    bool any = false;

    for (size_t row = 0; row < column->rows; row++) {
        values[row] = string_at(cell(column, row));
        any |= values[row][0] != '\0';
    }
    if (any)
        store(column, values, column->rows, sizeof *values);
}

static void
pack_bytes(struct column *column)
{
    struct span span = span_at(column->first);
    ProtobufCBinaryData value = {span.count, (uint8_t *)span.items};
    if (value.len)
        store(column, &value, 1, sizeof value);
}

/* In a table, each row's words follow their number. */
static void
pack_counted_words(struct column *column)
{
    size_t total = 0;
    for (size_t row = 0; row < column->rows; row++)
        total += span_at(cell(column, row)).count;
    if (!total)
        return;

    uint32_t *values = ARENA_JUNK_ARRAY(column->arena, uint32_t, column->rows + total);
    uint32_t *next = values;
    for (size_t row = 0; row < column->rows; row++) {
        struct span words = span_at(cell(column, row));
        *next++ = words.count;
        if (words.count)
            next = mempcpy(next, words.items, words.count * sizeof *next);
    }
    store(column, values, column->rows + total, sizeof *values);
}

/* Equal names stay in order, since the later one wins. */
static int
compare_names(const void *left, const void *right)
{
    const char *a = *(const void *const *)left, *b = *(const void *const *)right;
    return strcmp(string_at(a), string_at(b)) ?: (a > b) - (a < b);
}

static void
pack_list(struct column *column)
{
    const struct schema *schema = column->field->items;
    struct span list = span_at(column->first);
    const void **items = ARENA_JUNK_ARRAY(column->arena, const void *, list.count);

    for (size_t i = 0; i < list.count; i++)
        items[i] = (const char *)list.items + i * (schema ? schema->size : sizeof(char *));
    if (column->field->sorted && list.count > 1)
        qsort(items, list.count, sizeof *items, compare_names);

    for (size_t i = 0; i < list.count; i++)
        items[i] = schema ? (const void *)build_message(column->arena, schema, items[i], 1).message
                          : string_at(items[i]);
    store(column, items, list.count, sizeof *items);
}

static void
pack_message(struct column *column, struct span records)
{
    if (!records.count)
        return;
    struct built part =
        build_message(column->arena, column->field->items, records.items, records.count);
    if (!part.is_blank)
        store(column, &part.message, 1, sizeof(void *));
}

static void
pack_column(struct column *column, bool in_table)
{
    switch (column->field->kind) {
    case FIELD_NUMBER:
    case FIELD_BOOL:
        pack_numbers(column);
        break;
    case FIELD_STRING:
        pack_string(column);
        break;
    case FIELD_BYTES:
        pack_bytes(column);
        break;
    case FIELD_ROW_COUNT:
        store(column, &(uint32_t){column->rows}, 1, sizeof(uint32_t));
        break;
    case FIELD_WORDS:
        if (in_table)
            pack_counted_words(column);
        else
            store(column, span_at(column->first).items, span_at(column->first).count, 0);
        break;
    case FIELD_STRINGS:
    case FIELD_LIST:
        pack_list(column);
        break;
    case FIELD_STRUCT:
        pack_message(column, (struct span){column->first, 1});
        break;
    case FIELD_TABLE:
        pack_message(column, span_at(column->first));
        break;
    }
}

static struct built
build_message(struct arena *arena, const struct schema *schema, const void *records, size_t rows)
{
    ProtobufCMessage *message = arena_take(arena, 1, schema->message->sizeof_message);
    protobuf_c_message_init(schema->message, message);

    struct column column = {.arena = arena,
                            .stride = schema->size,
                            .rows = rows,
                            .message = (char *)message,
                            .is_blank = true};
    for (size_t i = 0; i < schema->field_count; i++) {
        column.field = &schema->fields[i];
        column.first = (const char *)records + column.field->offset;
        column.wire = &schema->message->fields[i];
        pack_column(&column, schema_is_table(schema));
    }
    return (struct built){message, column.is_blank};
}

static struct nv50cc_bytes
pack(struct arena *arena, const struct schema *schema, const void *record)
{
    const ProtobufCMessage *message = build_message(arena, schema, record, 1).message;
    uint8_t *bytes = arena_take(arena, protobuf_c_message_get_packed_size(message), 1);
    return (struct nv50cc_bytes){(char *)bytes, protobuf_c_message_pack(message, bytes)};
}

struct nv50cc_bytes
body_pack_request(struct arena *arena, const struct nv50cc_request *request)
{
    return pack(arena, &request_schema, request);
}

struct nv50cc_bytes
body_pack_reply(struct arena *arena, const struct nv50cc_reply *reply)
{
    return pack(arena, &reply_schema, reply);
}
