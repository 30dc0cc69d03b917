#include "client/cli/json.h"

#include "proto/schema.h"

#include <ctype.h>
#include <stdlib.h>

static json_t *json_of_record(const struct schema *schema, const char *record);

json_t *
json_of_text(const char *text)
{
    json_t *string = json_string(text);
    char *widened = string ? NULL : malloc(2 * strlen(text) + 1);
    if (!widened)
        return string;

    size_t length = 0;
    for (const uint8_t *byte = (const uint8_t *)text; *byte; byte++) {
        if (*byte >= 0x80)
            widened[length++] = 0xc0 | *byte >> 6;
        widened[length++] = *byte >= 0x80 ? *byte & 0xbf : *byte;
    }
    string = json_stringn(widened, length);
    free(widened);
    return string;
}

static json_t *
json_of_number(const ProtobufCFieldDescriptor *wire, uint32_t number)
{
    if (wire->type != PROTOBUF_C_TYPE_ENUM)
        return json_integer(wire->type == PROTOBUF_C_TYPE_SFIXED32 ? (json_int_t)(int32_t)number
                                                                   : number);

    char name[32];
    snprintf(name, sizeof name, "%s",
             protobuf_c_enum_descriptor_get_value(wire->descriptor, number)->name);
    for (char *letter = name; *letter; letter++)
        *letter = tolower(*letter);
    return json_string(name);
}

static json_t *
json_of_numbers(const ProtobufCFieldDescriptor *wire, struct span numbers)
{
    json_t *array = json_array();
    for (size_t i = 0; i < numbers.count; i++)
        json_array_append_new(array, json_of_number(wire, ((const uint32_t *)numbers.items)[i]));
    return array;
}

static json_t *
json_of_records(const struct schema *schema, struct span records)
{
    json_t *array = json_array();
    for (size_t i = 0; i < records.count; i++)
        json_array_append_new(
            array, json_of_record(schema, (const char *)records.items + i * schema->size));
    return array;
}

static json_t *
json_of_member(const struct field *field, const ProtobufCFieldDescriptor *wire, const void *member)
{
    switch (field->kind) {
    case FIELD_NUMBER:
        return field->width == 1 ? json_of_number(wire, *(const uint32_t *)member)
                                 : json_of_numbers(wire, (struct span){member, field->width});
    case FIELD_BOOL:
        return json_boolean(*(const bool *)member);
    case FIELD_STRING:
        return json_of_text(*(const char *const *)member);
    case FIELD_WORDS:
        return json_of_numbers(wire, span_at(member));
    case FIELD_STRUCT:
        return json_of_record(field->items, member);
    case FIELD_LIST:
    case FIELD_TABLE:
        return json_of_records(field->items, span_at(member));
    default: /* replies have no other kind */
        return json_null();
    }
}

static json_t *
json_of_record(const struct schema *schema, const char *record)
{
    json_t *object = json_object();
    for (size_t i = schema_is_table(schema); i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        json_object_set_new(
            object, field->name,
            json_of_member(field, &schema->message->fields[i], record + field->offset));
    }
    return object;
}

json_t *
json_of_reply(const struct nv50cc_reply *reply)
{
    return json_of_record(&reply_schema, (const char *)reply);
}

void
print_json(FILE *stream, json_t *value)
{
    json_dumpf(value, stream, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    fputc('\n', stream);
    json_decref(value);
}
