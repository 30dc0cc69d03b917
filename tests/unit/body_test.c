#include "client/lib/bounds.h"
#include "client/lib/result.h"
#include "proto/body.h"
#include "proto/schema.h"
#include "tests/support/test.h"
#include "util/text.h"

#include <stdlib.h>

enum { ROWS = 3 };

static bool
wire_type_suits(const struct field *field, const ProtobufCFieldDescriptor *wire)
{
    switch (field->kind) {
    case FIELD_BOOL:
        return wire->type == PROTOBUF_C_TYPE_BOOL;
    case FIELD_STRING:
    case FIELD_STRINGS:
        return wire->type == PROTOBUF_C_TYPE_STRING;
    case FIELD_BYTES:
        return wire->type == PROTOBUF_C_TYPE_BYTES;
    case FIELD_STRUCT:
    case FIELD_LIST:
    case FIELD_TABLE:
        return wire->descriptor == field->items->message;
    default:
        return wire->type == PROTOBUF_C_TYPE_UINT32 || wire->type == PROTOBUF_C_TYPE_FIXED32 ||
               wire->type == PROTOBUF_C_TYPE_SFIXED32 || wire->type == PROTOBUF_C_TYPE_ENUM;
    }
}

static size_t
member_size(const struct field *field)
{
    switch (field->kind) {
    case FIELD_NUMBER:
        return field->width * sizeof(uint32_t);
    case FIELD_BOOL:
        return sizeof(bool);
    case FIELD_STRING:
        return sizeof(char *);
    case FIELD_STRUCT:
        return field->items->size;
    default:
        return sizeof(struct span);
    }
}

static size_t
member_alignment(const struct field *field)
{
    if (field->kind == FIELD_BOOL || field->kind == FIELD_NUMBER)
        return MIN(member_size(field), sizeof(uint32_t));
    size_t alignment = field->kind == FIELD_STRUCT ? 1 : sizeof(void *);
    for (size_t i = 0; field->kind == FIELD_STRUCT && i < field->items->field_count; i++)
        alignment = MAX(alignment, member_alignment(&field->items->fields[i]));
    return alignment;
}

/* Laying the fields out again must give the struct, or a member has been left out. */
static void
check_schema(const struct schema *schema)
{
    assert_int_equal(schema->field_count, schema->message->n_fields);
    size_t end = 0, alignment = 1;
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        const ProtobufCFieldDescriptor *wire = &schema->message->fields[i];
        bool several = (schema_is_table(schema) && i > 0) || field->width > 1 ||
                       (field->kind >= FIELD_WORDS && field->kind != FIELD_TABLE);
        assert_string_equal(field->name, wire->name);
        assert_true(wire_type_suits(field, wire));
        assert_int_equal(wire->label == PROTOBUF_C_LABEL_REPEATED, several);
        if (field->kind == FIELD_ROW_COUNT)
            continue;

        assert_int_equal(field->offset, align_up(end, member_alignment(field)));
        end = field->offset + member_size(field);
        alignment = MAX(alignment, member_alignment(field));
        if (field->items)
            check_schema(field->items);
    }
    assert_int_equal(align_up(end, alignment), schema->size);
}

TEST(the_tables_match_the_header_and_the_proto_file)
{
    check_schema(&request_schema);
    check_schema(&reply_schema);
}

static uint32_t
random_number(unsigned *seed, const ProtobufCFieldDescriptor *wire)
{
    if (wire->type == PROTOBUF_C_TYPE_ENUM)
        return rand_r(seed) % ((const ProtobufCEnumDescriptor *)wire->descriptor)->n_values;
    return rand_r(seed) % 2 ? 0 : rand_r(seed) * 3u;
}

static void fill_record(unsigned *seed, const struct schema *schema, char *record);

/* Names ascend, so that sorting changes nothing. */
static struct span
random_items(unsigned *seed, const struct field *field, const ProtobufCFieldDescriptor *wire)
{
    size_t count = rand_r(seed) % (ROWS + 1),
           size = field->items ? field->items->size : sizeof(char *);
    char *items = arena_take_zeroed(test_arena(), ROWS, size);
    for (size_t i = 0; i < count; i++) {
        if (field->items)
            fill_record(seed, field->items, items + i * size);
        if (field->sorted || field->kind == FIELD_STRINGS)
            *(const char **)(items + i * size) = arena_printf(test_arena(), "name%zu", i);
        else if (!field->items)
            ((uint32_t *)items)[i] = random_number(seed, wire);
    }
    return (struct span){items, count};
}

static void
fill_record(unsigned *seed, const struct schema *schema, char *record)
{
    for (size_t i = schema_is_table(schema); i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        void *member = record + field->offset;
        if (field->kind == FIELD_NUMBER)
            for (size_t j = 0; j < field->width; j++)
                ((uint32_t *)member)[j] = random_number(seed, &schema->message->fields[i]);
        else if (field->kind == FIELD_BOOL)
            *(bool *)member = rand_r(seed) % 2;
        else if (field->kind == FIELD_STRING)
            *(const char **)member =
                rand_r(seed) % 2 ? "" : arena_printf(test_arena(), "\xff%d", rand_r(seed));
        else if (field->kind == FIELD_STRUCT)
            fill_record(seed, field->items, member);
        else
            *(struct span *)member = random_items(seed, field, &schema->message->fields[i]);
    }
}

static void assert_records_equal(const struct schema *schema, const char *a, const char *b);

static void
assert_items_equal(const struct field *field, struct span a, struct span b)
{
    assert_int_equal(a.count, b.count);
    if (field->kind == FIELD_BYTES || field->kind == FIELD_WORDS)
        assert_memory_equal(a.items, b.items, a.count * (field->kind == FIELD_WORDS ? 4 : 1));
    for (size_t i = 0; i < a.count; i++) {
        if (field->kind == FIELD_STRINGS)
            assert_string_equal(((const char *const *)a.items)[i],
                                ((const char *const *)b.items)[i]);
        else if (field->items)
            assert_records_equal(field->items, (const char *)a.items + i * field->items->size,
                                 (const char *)b.items + i * field->items->size);
    }
}

static void
assert_records_equal(const struct schema *schema, const char *a, const char *b)
{
    for (size_t i = schema_is_table(schema); i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        const void *left = a + field->offset, *right = b + field->offset;
        if (field->kind == FIELD_NUMBER || field->kind == FIELD_BOOL)
            assert_memory_equal(left, right, member_size(field));
        else if (field->kind == FIELD_STRING)
            assert_string_equal(*(const char *const *)left, *(const char *const *)right);
        else if (field->kind == FIELD_STRUCT)
            assert_records_equal(field->items, left, right);
        else
            assert_items_equal(field, span_at(left), span_at(right));
    }
}

TEST(random_requests_and_replies_survive_the_round_trip)
{
    for (unsigned round = 0; round < 200; round++) {
        unsigned seed = round;
        struct nv50cc_request request = {0}, request_again;
        fill_record(&seed, &request_schema, (char *)&request);
        assert_true(body_unpack_request(test_arena(), body_pack_request(test_arena(), &request),
                                        &request_again));
        assert_records_equal(&request_schema, (char *)&request, (char *)&request_again);

        struct nv50cc_reply reply = {0}, reply_again;
        fill_record(&seed, &reply_schema, (char *)&reply);
        assert_true(
            body_unpack_reply(test_arena(), body_pack_reply(test_arena(), &reply), &reply_again));
        assert_records_equal(&reply_schema, (char *)&reply, (char *)&reply_again);
    }
}

static bool
pack_alike(const struct nv50cc_binding *a, const struct nv50cc_binding *b)
{
    struct nv50cc_bytes left =
        body_pack_request(test_arena(), &(struct nv50cc_request){.attribute_bindings = a,
                                                                 .attribute_binding_count = 2});
    struct nv50cc_bytes right =
        body_pack_request(test_arena(), &(struct nv50cc_request){.attribute_bindings = b,
                                                                 .attribute_binding_count = 2});
    return left.size == right.size && !memcmp(left.data, right.data, left.size);
}

TEST(order_is_in_the_key_only_where_it_matters)
{
    assert_true(pack_alike((struct nv50cc_binding[]){{"a", 1}, {"b", 2}},
                           (struct nv50cc_binding[]){{"b", 2}, {"a", 1}}));
    assert_false(pack_alike((struct nv50cc_binding[]){{"a", 1}, {"a", 2}},
                            (struct nv50cc_binding[]){{"a", 2}, {"a", 1}}));
}

#define BYTES(literal) ((struct nv50cc_bytes){literal, sizeof(literal) - 1})

/* Recordings and packs hold such bytes. */
TEST(the_encoding_of_a_request_stays_as_released)
{
    struct nv50cc_shader shader = {NV50CC_STAGE_FRAGMENT, NV50CC_LANGUAGE_GLSL, BYTES("x")};
    struct nv50cc_request request = {NV50CC_CHIP_G80, .shaders = &shader, .shader_count = 1,
                                     .options = &(struct nv50cc_option){"o"}, .option_count = 1};
    struct nv50cc_bytes wanted = BYTES("\x08\x01\x2a\x05\x08\x02\x1a\x01x\x72\x03\x0a\x01o");
    struct nv50cc_bytes packed = body_pack_request(test_arena(), &request);
    assert_int_equal(packed.size, wanted.size);
    assert_memory_equal(packed.data, wanted.data, wanted.size);
}

TEST(malformed_bodies_are_refused)
{
    struct nv50cc_request request;
    assert_false(body_unpack_request(test_arena(), BYTES("\x2a\x05\x08"), &request)); /* cut off */
    assert_false(body_unpack_request(test_arena(), BYTES("\x08\x09"), &request)); /* no such chip */
    assert_false(
        body_unpack_request(test_arena(), BYTES("\xf8\x07\x01"), &request)); /* field 127 */

    struct nv50cc_reply reply;
    assert_true(body_unpack_reply(test_arena(), BYTES("\xf8\x07\x01"), &reply));
    /* Two rows, but one log. */
    assert_false(body_unpack_reply(test_arena(), BYTES("\x22\x05\x08\x02\x1a\x01x"), &reply));
}

TEST(a_small_reply_cannot_claim_much_memory)
{
    Nv50cc__ReplyEnvelope envelope = NV50CC__REPLY_ENVELOPE__INIT;
    struct result *result =
        result_of_answer(&envelope, BYTES("\x32\x06\x08\xff\xff\xff\xff\x07"), true);
    assert_int_equal(result->public.status, NV50CC_ERROR_PROTOCOL);
    free(result);
}

TEST(what_a_driver_would_index_with_is_checked)
{
    static const uint32_t code[] = {1, 2};
    struct nv50cc_relocation relocation = {.word = 1};
    struct nv50cc_binary binary = {
        .code = code, .code_word_count = 2, .relocations = &relocation, .relocation_count = 1};
    struct nv50cc_uniform uniform = {.block = NV50CC_NONE};
    struct nv50cc_reply reply = {
        .stages = &binary, .stage_count = 1, .uniforms = &uniform, .uniform_count = 1};
    assert_null(reply_out_of_bounds(&reply));

    uniform.block = 0;
    assert_string_equal(reply_out_of_bounds(&reply), "a uniform");
    relocation.word = 2;
    assert_string_equal(reply_out_of_bounds(&reply), "a relocation or patch");
    binary.register_count = 129;
    assert_contains(reply_out_of_bounds(&reply), "registers");
}

TEST(relocation_adds_the_address_under_the_mask)
{
    uint32_t code[] = {0xf00007ff, 0};
    const struct nv50cc_relocation places[] = {{0, 0x07fff800, 9, 0x10}, {1, 0x000fc000, -4, 0x10}};
    nv50cc_relocate(&(struct nv50cc_binary){.relocations = places, .relocation_count = 2}, 0x40100,
                    code);
    assert_int_equal(code[0], 0xf00007ff | 0x110 << 9);
    assert_int_equal(code[1], 0x4000);
}
