/* GLSL's types. Two types are the same when their pointers are, except that each declaration of a
 * struct or block makes a new one: across shaders, ask ir_types_match. */
#ifndef FRONTEND_IR_TYPES_H
#define FRONTEND_IR_TYPES_H

#include "frontend/ir/context.h"

enum ir_base {
    IR_FLOAT,
    IR_INT,
    IR_UINT,
    IR_BOOL,
    IR_SAMPLER,
    IR_SUBROUTINE, /* its value is the index of a function */
    IR_ARRAY,
    IR_STRUCT,
    IR_INTERFACE,
    IR_VOID,
    IR_ERROR, /* the poisoned type, for a parser; no constructor accepts it */
};

enum ir_dimension {
    IR_DIMENSION_1D,
    IR_DIMENSION_2D,
    IR_DIMENSION_3D,
    IR_DIMENSION_CUBE,
    IR_DIMENSION_RECTANGLE,
    IR_DIMENSION_BUFFER,
    IR_DIMENSION_MULTISAMPLE,
    IR_DIMENSION_EXTERNAL,
};

enum ir_interpolation { IR_INTERPOLATION_NONE, IR_SMOOTH, IR_FLAT, IR_NOPERSPECTIVE };
enum ir_precision { IR_PRECISION_NONE, IR_LOWP, IR_MEDIUMP, IR_HIGHP };
enum ir_matrix_layout { IR_LAYOUT_INHERITED, IR_COLUMN_MAJOR, IR_ROW_MAJOR };
enum ir_packing { IR_PACKING_SHARED, IR_PACKING_PACKED, IR_PACKING_STD140, IR_PACKING_STD430 };

/* The numbers that a layout(...) may give. */
enum ir_layout {
    IR_LOCATION, /* as GLSL counts: 0 is the first generic attribute, varying or colour output */
    IR_INDEX,
    IR_COMPONENT,
    IR_BINDING,
    IR_OFFSET,
    IR_ALIGN,
    IR_XFB_BUFFER,
    IR_XFB_OFFSET,
    IR_XFB_STRIDE,
    IR_STREAM,
    IR_LAYOUT_COUNT
};

/* Of a variable, a field or a whole block. Zero is "nothing said". */
struct ir_qualifiers {
    uint8_t interpolation; /* enum ir_interpolation */
    uint8_t precision;     /* enum ir_precision */
    uint8_t matrix_layout; /* enum ir_matrix_layout */
    bool centroid;
    bool sample;
    bool patch;
    bool invariant;
    bool precise;
    uint16_t given; /* a bit for each enum ir_layout */
    int32_t layout[IR_LAYOUT_COUNT];
};

static inline bool
ir_has_layout(const struct ir_qualifiers *qualifiers, enum ir_layout which)
{
    return qualifiers->given >> which & 1;
}

static inline void
ir_set_layout(struct ir_qualifiers *qualifiers, enum ir_layout which, int32_t value)
{
    qualifiers->given |= 1u << which;
    qualifiers->layout[which] = value;
}

struct ir_field {
    const char *name; /* compare by text: those of built-in structs are not interned */
    const struct ir_type *type;
    uint32_t first_component; /* ir_record_type fills these two */
    uint32_t first_slot;
    struct ir_qualifiers qualifiers;
};

/* The sizes of a type stop growing here, so that sums of them cannot overflow. */
enum { IR_HUGE_SIZE = 1 << 28 };

struct ir_type {
    uint8_t base;     /* enum ir_base */
    uint8_t rows;     /* of a vector or column; 1 for a scalar, sampler or subroutine; else 0 */
    uint8_t columns;  /* over 1 only for a matrix; 0 where `rows` is */
    bool has_sampler; /* is one, or holds one at any depth */
    uint32_t length;  /* an array's elements (0 while unsized), or a record's fields */
    /* A value is a flat run of 32-bit components: column by column, element by element, field by
     * field. A sampler is one component. */
    uint32_t component_count;
    uint32_t slot_count; /* vec4 registers, at one for each scalar, vector, column or sampler */
    uint16_t gl_type;    /* GL's enum; 0 for an aggregate */
    uint16_t nesting;    /* levels of arrays and records */
    uint8_t packing;     /* of an interface: enum ir_packing */
    struct {
        uint8_t dimension; /* enum ir_dimension */
        uint8_t result;    /* IR_FLOAT, IR_INT or IR_UINT */
        bool is_array;
        bool is_shadow;
    } sampler;
    const char *name;              /* as GLSL spells it, such as "vec4[3]" */
    const struct ir_type *element; /* of an array; a matrix's column; a vector's scalar */
    const struct ir_field *fields;
    const struct ir_field *const *fields_by_name; /* only if there are many */
    const struct ir_type *match; /* the last other record that it was found to match */
};

/* By base, columns - 1 and rows - 1. Only floats have matrices. */
extern const struct ir_type ir_numeric_types[4][4][4];
extern const struct ir_type ir_void_type;
extern const struct ir_type ir_error_type;

/* An address constant, for tables. */
#define IR_VECTOR_TYPE(base, rows) (&ir_numeric_types[base][0][(rows)-1])
#define IR_MATRIX_TYPE(columns, rows) (&ir_numeric_types[IR_FLOAT][(columns)-1][(rows)-1])

static inline const struct ir_type *
ir_vector_type(enum ir_base base, unsigned rows)
{
    return IR_VECTOR_TYPE(base, rows);
}

static inline const struct ir_type *
ir_scalar_type(enum ir_base base)
{
    return IR_VECTOR_TYPE(base, 1);
}

/* One column gives a vector. */
static inline const struct ir_type *
ir_matrix_type(unsigned columns, unsigned rows)
{
    return IR_MATRIX_TYPE(columns, rows);
}

/* NULL if GLSL has no such sampler. */
const struct ir_type *ir_sampler_type(enum ir_dimension dimension, enum ir_base result,
                                      bool is_array, bool is_shadow);

/* Components of a coordinate: the layer counts, the comparator does not. */
unsigned ir_coordinate_count(const struct ir_type *sampler);

/* void, a scalar, vector, matrix (mat2x2 too) or sampler, by its GLSL name; else NULL. */
const struct ir_type *ir_find_type(const char *name, size_t length);

/* `length` is 0 for an unsized array. */
const struct ir_type *ir_array_type(struct ir_context *context, const struct ir_type *element,
                                    uint32_t length);

/* An IR_STRUCT or IR_INTERFACE. It keeps `fields`. The caller sets an interface's `packing`. */
struct ir_type *ir_record_type(struct ir_context *context, enum ir_base base, const char *name,
                               struct ir_field *fields, uint32_t field_count);

const struct ir_type *ir_subroutine_type(struct ir_context *context, const char *name);

/* The field's index, or -1. */
int ir_find_field(const struct ir_type *record, const char *name, size_t length);

/* The same shape, with the same names of records and fields. Qualifiers are not compared. */
bool ir_types_match(const struct ir_type *a, const struct ir_type *b);

/* A scalar, vector or matrix, of bools too. */
static inline bool
ir_is_numeric(const struct ir_type *type)
{
    return type->base <= IR_BOOL;
}

static inline bool
ir_is_scalar(const struct ir_type *type)
{
    return ir_is_numeric(type) && type->component_count == 1;
}

static inline bool
ir_is_scalar_or_vector(const struct ir_type *type)
{
    return ir_is_numeric(type) && type->columns == 1;
}

static inline bool
ir_is_matrix(const struct ir_type *type)
{
    return type->columns > 1;
}

static inline bool
ir_is_integer(const struct ir_type *type)
{
    return type->base == IR_INT || type->base == IR_UINT;
}

static inline bool
ir_is_record(const struct ir_type *type)
{
    return type->base == IR_STRUCT || type->base == IR_INTERFACE;
}

static inline const struct ir_type *
ir_without_arrays(const struct ir_type *type)
{
    while (type->base == IR_ARRAY)
        type = type->element;
    return type;
}

/* How many things an index can choose from: elements, columns or lanes. */
static inline uint32_t
ir_element_count(const struct ir_type *type)
{
    return type->base == IR_ARRAY ? type->length : ir_is_matrix(type) ? type->columns : type->rows;
}

#endif
