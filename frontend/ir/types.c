#include "frontend/ir/types.h"

#include "util/sort.h"

enum { MOST_FIELDS_SCANNED = 32 };

#define NUMERIC(base_, columns_, rows_, name_, gl_type_, element_)                                 \
    [base_][(columns_)-1][(rows_)-1] = {                                                           \
        .base = (base_),                                                                           \
        .rows = (rows_),                                                                           \
        .columns = (columns_),                                                                     \
        .component_count = (columns_) * (rows_),                                                   \
        .slot_count = (columns_),                                                                  \
        .gl_type = (gl_type_),                                                                     \
        .name = (name_),                                                                           \
        .element = (element_),                                                                     \
    }
#define VECTORS(base, scalar, prefix, gl_scalar, gl_vec2)                                          \
    NUMERIC(base, 1, 1, scalar, gl_scalar, IR_VECTOR_TYPE(base, 1)),                               \
        NUMERIC(base, 1, 2, prefix "vec2", gl_vec2, IR_VECTOR_TYPE(base, 1)),                      \
        NUMERIC(base, 1, 3, prefix "vec3", (gl_vec2) + 1, IR_VECTOR_TYPE(base, 1)),                \
        NUMERIC(base, 1, 4, prefix "vec4", (gl_vec2) + 2, IR_VECTOR_TYPE(base, 1))
#define MATRIX(columns, rows, name, gl_type)                                                       \
    NUMERIC(IR_FLOAT, columns, rows, name, gl_type, IR_VECTOR_TYPE(IR_FLOAT, rows))

const struct ir_type ir_numeric_types[4][4][4] = {
    VECTORS(IR_FLOAT, "float", "", 0x1406, 0x8b50),
    VECTORS(IR_INT, "int", "i", 0x1404, 0x8b53),
    VECTORS(IR_UINT, "uint", "u", 0x1405, 0x8dc6),
    VECTORS(IR_BOOL, "bool", "b", 0x8b56, 0x8b57),
    MATRIX(2, 2, "mat2", 0x8b5a),
    MATRIX(3, 3, "mat3", 0x8b5b),
    MATRIX(4, 4, "mat4", 0x8b5c),
    MATRIX(2, 3, "mat2x3", 0x8b65),
    MATRIX(2, 4, "mat2x4", 0x8b66),
    MATRIX(3, 2, "mat3x2", 0x8b67),
    MATRIX(3, 4, "mat3x4", 0x8b68),
    MATRIX(4, 2, "mat4x2", 0x8b69),
    MATRIX(4, 3, "mat4x3", 0x8b6a),
};

const struct ir_type ir_void_type = {.base = IR_VOID, .name = "void"};
const struct ir_type ir_error_type = {.base = IR_ERROR, .name = "error"};

#define SAMPLER(name_, dimension, result, is_array, is_shadow, gl_type_)                           \
    {                                                                                              \
        .base = IR_SAMPLER, .rows = 1, .columns = 1, .has_sampler = true, .component_count = 1,    \
        .slot_count = 1, .gl_type = (gl_type_), .name = (name_),                                   \
        .sampler = {IR_DIMENSION_##dimension, result, is_array, is_shadow},                        \
    }
#define SAMPLERS(suffix, dimension, is_array, gl_float, gl_int, gl_uint)                           \
    SAMPLER("sampler" suffix, dimension, IR_FLOAT, is_array, false, gl_float),                     \
        SAMPLER("isampler" suffix, dimension, IR_INT, is_array, false, gl_int),                    \
        SAMPLER("usampler" suffix, dimension, IR_UINT, is_array, false, gl_uint)
#define SHADOW(suffix, dimension, is_array, gl_type)                                               \
    SAMPLER("sampler" suffix "Shadow", dimension, IR_FLOAT, is_array, true, gl_type)

/* The commonest first. */
static const struct ir_type samplers[] = {
    SAMPLERS("2D", 2D, false, 0x8b5e, 0x8dca, 0x8dd2),
    SAMPLERS("Cube", CUBE, false, 0x8b60, 0x8dcc, 0x8dd4),
    SHADOW("2D", 2D, false, 0x8b62),
    SAMPLERS("2DRect", RECTANGLE, false, 0x8b63, 0x8dcd, 0x8dd5),
    SAMPLERS("3D", 3D, false, 0x8b5f, 0x8dcb, 0x8dd3),
    SAMPLERS("1D", 1D, false, 0x8b5d, 0x8dc9, 0x8dd1),
    SAMPLERS("1DArray", 1D, true, 0x8dc0, 0x8dce, 0x8dd6),
    SAMPLERS("2DArray", 2D, true, 0x8dc1, 0x8dcf, 0x8dd7),
    SAMPLERS("CubeArray", CUBE, true, 0x900c, 0x900e, 0x900f),
    SAMPLERS("Buffer", BUFFER, false, 0x8dc2, 0x8dd0, 0x8dd8),
    SAMPLERS("2DMS", MULTISAMPLE, false, 0x9108, 0x9109, 0x910a),
    SAMPLERS("2DMSArray", MULTISAMPLE, true, 0x910b, 0x910c, 0x910d),
    SHADOW("1D", 1D, false, 0x8b61),
    SHADOW("Cube", CUBE, false, 0x8dc5),
    SHADOW("2DRect", RECTANGLE, false, 0x8b64),
    SHADOW("1DArray", 1D, true, 0x8dc3),
    SHADOW("2DArray", 2D, true, 0x8dc4),
    SHADOW("CubeArray", CUBE, true, 0x900d),
    SAMPLER("samplerExternalOES", EXTERNAL, IR_FLOAT, false, false, 0x8d66),
};

const struct ir_type *
ir_sampler_type(enum ir_dimension dimension, enum ir_base result, bool is_array, bool is_shadow)
{
    for (const struct ir_type *type = samplers; type < samplers + ARRAY_LENGTH(samplers); type++)
        if (type->sampler.dimension == dimension && type->sampler.result == result &&
            type->sampler.is_array == is_array && type->sampler.is_shadow == is_shadow)
            return type;
    return NULL;
}

unsigned
ir_coordinate_count(const struct ir_type *sampler)
{
    static const uint8_t counts[] = {
        [IR_DIMENSION_1D] = 1,          [IR_DIMENSION_2D] = 2,        [IR_DIMENSION_3D] = 3,
        [IR_DIMENSION_CUBE] = 3,        [IR_DIMENSION_RECTANGLE] = 2, [IR_DIMENSION_BUFFER] = 1,
        [IR_DIMENSION_MULTISAMPLE] = 2, [IR_DIMENSION_EXTERNAL] = 2,
    };
    return counts[sampler->sampler.dimension] + sampler->sampler.is_array;
}

/* Whether `length` bytes, which may hold a NUL, spell `string`. */
static inline bool
spells(const char *bytes, size_t length, const char *string)
{
    return strlen(string) == length && !memcmp(bytes, string, length);
}

static bool
is_size_digit(char digit)
{
    return digit >= '2' && digit <= '4';
}

/* vecN, ivecN, uvecN, bvecN, matN or matNxM. */
static const struct ir_type *
find_sized_type(const char *name, size_t length)
{
    unsigned rows = name[length - 1] - '0';
    if (length == 4 && !memcmp(name, "vec", 3))
        return ir_vector_type(IR_FLOAT, rows);
    if (length == 4 && !memcmp(name, "mat", 3))
        return ir_matrix_type(rows, rows);
    if (length == 6 && !memcmp(name, "mat", 3) && is_size_digit(name[3]) && name[4] == 'x')
        return ir_matrix_type(name[3] - '0', rows);
    for (enum ir_base base = IR_INT; length == 5 && base <= IR_BOOL; base++)
        if (!memcmp(name, ir_vector_type(base, rows)->name, 4))
            return ir_vector_type(base, rows);
    return NULL;
}

const struct ir_type *
ir_find_type(const char *name, size_t length)
{
    if (length && is_size_digit(name[length - 1]))
        return find_sized_type(name, length);
    if (spells(name, length, "float"))
        return ir_scalar_type(IR_FLOAT);
    if (spells(name, length, "int"))
        return ir_scalar_type(IR_INT);
    if (spells(name, length, "bool"))
        return ir_scalar_type(IR_BOOL);
    if (spells(name, length, "uint"))
        return ir_scalar_type(IR_UINT);
    if (spells(name, length, "void"))
        return &ir_void_type;
    if (length < strlen("sampler2D") || (name[0] != 's' && name[1] != 's'))
        return NULL;
    for (const struct ir_type *type = samplers; type < samplers + ARRAY_LENGTH(samplers); type++)
        if (spells(name, length, type->name))
            return type;
    return NULL;
}

/* ---- Arrays and records ---- */

struct ir_array_type {
    struct ir_type type;
    struct ir_array_type *next;
};

static uint32_t
bounded_size(uint64_t size)
{
    return MIN(size, (uint64_t)IR_HUGE_SIZE);
}

static struct ir_array_type **
array_bucket(const struct ir_context *context, const struct ir_type *element, uint32_t length)
{
    uint64_t hash = ((uintptr_t)element * 31 + length) * 0x9e3779b97f4a7c15;
    return &context->array_buckets[(hash >> 32) * context->array_bucket_count >> 32];
}

static void
grow_array_types(struct ir_context *context)
{
    struct ir_array_type **old = context->array_buckets;
    uint32_t old_count = context->array_bucket_count;
    context->array_bucket_count = MAX(old_count * 4, 16);
    context->array_buckets =
        ARENA_ARRAY(context->arena, struct ir_array_type *, context->array_bucket_count);
    for (uint32_t i = 0; i < old_count; i++) {
        for (struct ir_array_type *array = old[i], *next; array; array = next) {
            struct ir_array_type **bucket =
                array_bucket(context, array->type.element, array->type.length);
            next = array->next;
            array->next = *bucket;
            *bucket = array;
        }
    }
}

/* The new dimension is the outermost, so it goes first: vec4[2] three times is vec4[3][2]. */
static const char *
array_name(struct arena *arena, const char *element, uint32_t length)
{
    char digits[10];
    size_t digit_count = 0;
    for (uint32_t rest = length; rest; rest /= 10)
        digits[sizeof digits - ++digit_count] = '0' + rest % 10;

    size_t stem = strcspn(element, "[");
    char *name = arena_take(arena, strlen(element) + digit_count + sizeof "[]", 1);
    char *end = mempcpy(name, element, stem);
    *end++ = '[';
    end = mempcpy(end, digits + sizeof digits - digit_count, digit_count);
    *end++ = ']';
    memcpy(end, element + stem, strlen(element + stem) + 1);
    return name;
}

const struct ir_type *
ir_array_type(struct ir_context *context, const struct ir_type *element, uint32_t length)
{
    if (context->array_count >= context->array_bucket_count)
        grow_array_types(context);
    struct ir_array_type **bucket = array_bucket(context, element, length);
    for (struct ir_array_type *array = *bucket; array; array = array->next)
        if (array->type.element == element && array->type.length == length)
            return &array->type;

    struct ir_array_type *array = ARENA_JUNK_ARRAY(context->arena, struct ir_array_type, 1);
    array->type = (struct ir_type){
        .base = IR_ARRAY,
        .has_sampler = element->has_sampler,
        .length = length,
        .component_count = bounded_size((uint64_t)element->component_count * length),
        .slot_count = bounded_size((uint64_t)element->slot_count * length),
        .nesting = element->nesting + 1,
        .name = array_name(context->arena, element->name, length),
        .element = element,
    };
    array->next = *bucket;
    *bucket = array;
    context->array_count++;
    return &array->type;
}

static bool
has_earlier_name(const void *a, const void *b)
{
    return strcmp(((const struct ir_field *)a)->name, ((const struct ir_field *)b)->name) < 0;
}

static const struct ir_field *const *
sort_fields(struct arena *arena, struct ir_field *fields, uint32_t count)
{
    void **sorted = ARENA_JUNK_ARRAY(arena, void *, count);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = &fields[i];
    sort_pointers(*arena, sorted, count, has_earlier_name);
    return (const struct ir_field *const *)sorted;
}

struct ir_type *
ir_record_type(struct ir_context *context, enum ir_base base, const char *name,
               struct ir_field *fields, uint32_t field_count)
{
    if (field_count > UINT16_MAX)
        report_fatal(context->compilation, NO_LOCATION, "`%s' has more fields than the limit of %u",
                     name, UINT16_MAX);

    struct ir_type *type = ARENA_NEW(context->arena, struct ir_type);
    *type = (struct ir_type){.base = base, .length = field_count, .name = name, .fields = fields};
    for (uint32_t i = 0; i < field_count; i++) {
        const struct ir_type *part = fields[i].type;
        fields[i].first_component = type->component_count;
        fields[i].first_slot = type->slot_count;
        type->component_count = bounded_size(type->component_count + part->component_count);
        type->slot_count = bounded_size(type->slot_count + part->slot_count);
        type->has_sampler |= part->has_sampler;
        type->nesting = MAX(type->nesting, part->nesting + 1);
    }
    if (field_count > MOST_FIELDS_SCANNED)
        type->fields_by_name = sort_fields(context->arena, fields, field_count);
    return type;
}

const struct ir_type *
ir_subroutine_type(struct ir_context *context, const char *name)
{
    struct ir_type *type = ARENA_NEW(context->arena, struct ir_type);
    type->base = IR_SUBROUTINE;
    type->rows = type->columns = 1;
    type->component_count = type->slot_count = 1;
    type->gl_type = ir_scalar_type(IR_UINT)->gl_type;
    type->name = name;
    return type;
}

static int
bisect_fields(const struct ir_type *record, const char *name, size_t length)
{
    uint32_t first = 0;
    for (uint32_t last = record->length - 1; first < last;) {
        uint32_t middle = (first + last) / 2;
        if (strncmp(record->fields_by_name[middle]->name, name, length) < 0)
            first = middle + 1;
        else
            last = middle;
    }
    const struct ir_field *field = record->fields_by_name[first];
    return spells(name, length, field->name) ? field - record->fields : -1;
}

int
ir_find_field(const struct ir_type *record, const char *name, size_t length)
{
    if (record->fields_by_name)
        return bisect_fields(record, name, length);
    for (uint32_t i = 0; length && i < record->length; i++)
        if (record->fields[i].name[0] == name[0] && spells(name, length, record->fields[i].name))
            return i;
    return -1;
}

bool
ir_types_match(const struct ir_type *a, const struct ir_type *b)
{
    if (a == b || b->match == a)
        return true;
    if (a->base != b->base || a->base < IR_SUBROUTINE || a->length != b->length)
        return false;
    if (a->base == IR_ARRAY)
        return ir_types_match(a->element, b->element);
    if (strcmp(a->name, b->name) != 0)
        return false;
    for (uint32_t i = 0; i < a->length; i++)
        if (strcmp(a->fields[i].name, b->fields[i].name) != 0 ||
            !ir_types_match(a->fields[i].type, b->fields[i].type))
            return false;
    /* Or structs nested n deep would take 2^n steps. Only a built-in is in read-only memory, and it
     * matches nothing but itself. */
    if (strncmp(b->name, "gl_", 3) != 0)
        ((struct ir_type *)b)->match = a;
    return true;
}
