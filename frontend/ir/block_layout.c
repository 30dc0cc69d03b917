/* The standard layouts of section 7.6.2.2 of the OpenGL specification. */
#include "frontend/ir/block_layout.h"

/* For a block of any kind; a uniform block's own limit is lower. Fields are counted at every depth,
 * since a few lines of nested structs can have millions. */
enum { LARGEST_BLOCK_BYTES = 1 << 27, MOST_FIELDS = 1 << 17 };

struct extent {
    uint64_t size;
    uint32_t alignment;
};

struct block_rules {
    struct compilation *compilation;
    struct location where;
    const struct ir_type *block;
    uint32_t least_alignment; /* of arrays, matrices and structs */
    uint32_t field_count;
};

static struct extent lay_out(struct block_rules *rules, const struct ir_type *type, bool row_major,
                             struct member_layout *layout);

static void
check_size(const struct block_rules *rules, uint64_t size)
{
    if (size > LARGEST_BLOCK_BYTES)
        report_fatal(rules->compilation, rules->where, "block '%s' is larger than %d bytes",
                     rules->block->name, LARGEST_BLOCK_BYTES);
}

static struct extent
vector_extent(unsigned lanes)
{
    return (struct extent){4 * lanes, lanes == 3 ? 16 : 4 * lanes};
}

/* An unsized array, which only ends a storage block, counts as one element. */
static struct extent
repeat(const struct block_rules *rules, struct extent element, uint32_t count,
       struct member_layout *layout)
{
    uint32_t alignment = MAX(element.alignment, rules->least_alignment);
    layout->stride = align_up(element.size, alignment);
    uint64_t size = (uint64_t)layout->stride * MAX(count, 1);
    check_size(rules, size);
    return (struct extent){size, alignment};
}

/* ARB_enhanced_layouts lets a member of the block itself say where it goes. */
static uint64_t
field_offset(const struct block_rules *rules, const struct ir_field *field, uint64_t end,
             uint32_t alignment)
{
    const struct ir_qualifiers *qualifiers = &field->qualifiers;
    if (ir_has_layout(qualifiers, IR_OFFSET)) {
        uint32_t offset = qualifiers->layout[IR_OFFSET];
        if (offset < end || offset % alignment)
            report_fatal(rules->compilation, rules->where,
                         "the offset of '%s' in block '%s' must be a multiple of %u, from %u on",
                         field->name, rules->block->name, alignment, (unsigned)end);
        end = offset;
    }
    if (ir_has_layout(qualifiers, IR_ALIGN) && qualifiers->layout[IR_ALIGN] > 0)
        alignment = MAX(alignment, (uint32_t)qualifiers->layout[IR_ALIGN]);
    return align_up(end, alignment);
}

static struct extent
lay_out_record(struct block_rules *rules, const struct ir_type *record, bool row_major,
               struct member_layout *layout)
{
    rules->field_count += record->length;
    if (rules->field_count > MOST_FIELDS)
        report_fatal(rules->compilation, rules->where, "block '%s' has more than %d fields",
                     rules->block->name, MOST_FIELDS);
    struct member_layout *parts =
        ARENA_ARRAY(rules->compilation->arena, struct member_layout, record->length);
    layout->parts = parts;
    struct extent whole = {0, rules->least_alignment};
    for (uint32_t i = 0; i < record->length; i++) {
        const struct ir_field *field = &record->fields[i];
        unsigned order = field->qualifiers.matrix_layout;
        struct extent extent =
            lay_out(rules, field->type, order ? order == IR_ROW_MAJOR : row_major, &parts[i]);
        uint64_t offset = field_offset(rules, field, whole.size, extent.alignment);
        check_size(rules, offset + extent.size);
        parts[i].offset = offset;
        whole = (struct extent){offset + extent.size, MAX(whole.alignment, extent.alignment)};
    }
    whole.size = align_up(whole.size, whole.alignment);
    return whole;
}

static struct extent
lay_out(struct block_rules *rules, const struct ir_type *type, bool row_major,
        struct member_layout *layout)
{
    if (ir_is_record(type))
        return lay_out_record(rules, type, row_major, layout);
    if (type->base == IR_ARRAY) {
        struct member_layout *element = ARENA_NEW(rules->compilation->arena, struct member_layout);
        layout->parts = element;
        return repeat(rules, lay_out(rules, type->element, row_major, element), type->length,
                      layout);
    }
    if (!ir_is_numeric(type))
        report_fatal(rules->compilation, rules->where, "block '%s' cannot hold a %s",
                     rules->block->name, type->name);
    if (!ir_is_matrix(type))
        return vector_extent(type->rows);
    layout->row_major = row_major;
    return row_major ? repeat(rules, vector_extent(type->columns), type->rows, layout)
                     : repeat(rules, vector_extent(type->rows), type->columns, layout);
}

static uint32_t
lay_out_declared_at(struct compilation *compilation, struct location where,
                    const struct ir_type *block, struct member_layout *layout)
{
    struct block_rules rules = {compilation, where, block,
                                block->packing == IR_PACKING_STD430 ? 4 : 16};
    check_size(&rules, 4 * (uint64_t)block->component_count);
    *layout = (struct member_layout){0};
    return align_up(lay_out_record(&rules, block, false, layout).size, 16);
}

uint32_t
lay_out_block(struct compilation *compilation, const struct ir_type *block,
              struct member_layout *layout)
{
    return lay_out_declared_at(compilation, NO_LOCATION, block, layout);
}

void
check_block_layout(struct compilation *compilation, struct location where,
                   const struct ir_type *block)
{
    lay_out_declared_at(compilation, where, block, &(struct member_layout){0});
}
