/* link_uniform_blocks: matches blocks by their block names, lays them out, and lists the active
 * ones in the order of their declarations. A shared or std140 block is active whether or not it is
 * used, as are all its members; a packed one, or an element of a packed array, only if it is. */
#include "frontend/ir/block_layout.h"
#include "frontend/link/linker.h"
#include "frontend/link/parts.h"

enum {
    STAGE_BLOCKS = LIMIT_CONSTANT_BUFFERS - 1,
    PROGRAM_BLOCKS = STAGE_BLOCKS * NV50CC_STAGE_COUNT,
    PROVISIONAL_BUFFERS = 255,
};

static struct block *
find_block(struct linker *linker, const struct ir_variable *variable, const char **name)
{
    *name = ir_intern_string(linker->context, variable->block->name);
    return name_map_get(&linker->blocks_by_name, *name);
}

/* Lets printed IR show where each member of a storage block lies. */
static void
record_offsets(const struct ir_type *type, const struct member_layout *layout)
{
    for (uint32_t i = 0; i < type->length; i++)
        ir_set_layout((struct ir_qualifiers *)&type->fields[i].qualifiers, IR_OFFSET,
                      layout->parts[i].offset);
}

void
match_block(struct linker *linker, struct ir_variable *variable)
{
    const char *name;
    struct block *block = find_block(linker, variable, &name);
    if (block && block->last_seen == variable->block)
        return;

    if (!block) {
        block = ARENA_NEW(linker->arena, struct block);
        block->variable = variable;
        block->size = lay_out_block(linker->compilation, variable->block, &block->layout);
        name_map_put(linker->context, &linker->blocks_by_name, name, block);
        VECTOR_PUSH(linker->arena, &linker->blocks, block);
    } else if (block->variable->mode != variable->mode) {
        link_fatal(linker, "'%s' is declared both as a uniform block and as a storage block", name);
    } else {
        reconcile_blocks(linker, block->variable, variable);
    }
    block->last_seen = variable->block;

    if (variable->mode == IR_MODE_BUFFER)
        record_offsets(variable->block, &block->layout);
    else if (block->size > LIMIT_CONSTANT_BUFFER_BYTES)
        link_fatal(linker, "uniform block '%s' takes %u bytes, and the limit is %d", name,
                   block->size, LIMIT_CONSTANT_BUFFER_BYTES);
}

static uint32_t
element_count(const struct block *block)
{
    uint64_t count = 1;
    if (is_block_instance(block->variable))
        for (const struct ir_type *type = block->variable->type; type->base == IR_ARRAY;
             type = type->element)
            count = MIN(count * type->length, IR_HUGE_SIZE);
    return count;
}

void
place_block_variable(struct linker *linker, const struct ir_variable *variable)
{
    const char *name;
    struct block *block = find_block(linker, variable, &name);
    if (!block->first_buffer) {
        block->first_buffer = linker->buffer_count + 1;
        linker->buffer_count += element_count(block);
        if (linker->buffer_count > PROVISIONAL_BUFFERS)
            link_fatal(linker, "with '%s', the program has more than %d uniform blocks", name,
                       PROGRAM_BLOCKS);
    }
    struct placement *placement = &linker->placements[variable->id];
    placement->buffer = block->first_buffer;
    placement->layout =
        is_block_instance(variable) ? &block->layout : &block->layout.parts[variable->block_field];
}

void
assign_buffers(struct linker *linker, struct stage *stage)
{
    uint32_t *sizes = stage->program->constant_counts;
    memset(sizes, 0, sizeof stage->program->constant_counts);
    unsigned count = 0;
    for_each_item (item, &linker->blocks) {
        const struct block *block = *item;
        for (uint32_t i = 0; block->first_buffer && i < element_count(block); i++) {
            uint8_t *buffer = &stage->buffers[block->first_buffer + i];
            if (!*buffer)
                continue;
            if (++count > STAGE_BLOCKS)
                link_fatal(linker, "the %s shader reads more than %d uniform blocks",
                           stage_name(stage), STAGE_BLOCKS);
            *buffer = count;
            sizes[count] = block->size / 16;
        }
    }
}

/* ---- The reply ---- */

struct block_list {
    struct linker *linker;
    VECTOR(struct nv50cc_block) entries;
};

static void
describe_member(struct linker *linker, int32_t block_index, const struct part *part,
                const struct member_layout *layout, uint32_t offset)
{
    const struct ir_type *type = part->type;
    if (!is_leaf(type)) {
        for (uint32_t i = 0; i < type->length; i++) {
            struct part inner = named_part(linker->arena, part, i);
            if (type->base == IR_ARRAY)
                describe_member(linker, block_index, &inner, layout->parts,
                                offset + i * layout->stride);
            else
                describe_member(linker, block_index, &inner, &layout->parts[i],
                                offset + layout->parts[i].offset);
        }
        return;
    }
    const struct member_layout *element = type->base == IR_ARRAY ? layout->parts : layout;
    struct nv50cc_uniform entry = blank_uniform_entry(part->name, type);
    entry.block = block_index;
    entry.offset = offset;
    entry.array_stride = type->base == IR_ARRAY ? layout->stride : 0;
    entry.matrix_stride = element->stride;
    entry.row_major = element->row_major;
    VECTOR_PUSH(linker->arena, &linker->other_uniforms, entry);
}

/* Members are named after the block only if it has an instance name. */
static void
describe_members(struct linker *linker, const struct block *block, int32_t block_index)
{
    struct part whole = {block->variable->block->name, block->variable->block};
    for (uint32_t i = 0; i < whole.type->length; i++) {
        struct part member = unnamed_part(&whole, i);
        member.name = is_block_instance(block->variable) ? part_name(linker->arena, &whole, i)
                                                         : whole.type->fields[i].name;
        describe_member(linker, block_index, &member, &block->layout.parts[i],
                        block->layout.parts[i].offset);
    }
}

/* `element` counts the blocks of an array, row by row. */
static void
describe_element(struct block_list *list, const struct block *block, const char *name,
                 uint32_t element)
{
    struct linker *linker = list->linker;
    const struct ir_qualifiers *qualifiers = &block->variable->qualifiers;
    struct nv50cc_block entry = {
        .name = name,
        .binding =
            ir_has_layout(qualifiers, IR_BINDING) ? qualifiers->layout[IR_BINDING] + element : 0,
        .size = block->size,
        .stage_buffers = {NV50CC_NONE, NV50CC_NONE, NV50CC_NONE},
    };
    bool is_active =
        block->variable->block->packing != IR_PACKING_PACKED || element_count(block) == 1;
    for_each_stage (stage, linker) {
        if (block->first_buffer && stage->buffers[block->first_buffer + element]) {
            entry.stage_buffers[stage->shader->stage] =
                stage->buffers[block->first_buffer + element];
            is_active = true;
        }
    }
    if (!is_active)
        return;
    if (list->entries.count == PROGRAM_BLOCKS)
        link_fatal(linker, "with '%s', the program has more than %d uniform blocks", name,
                   PROGRAM_BLOCKS);
    VECTOR_PUSH(linker->arena, &list->entries, entry);
}

static void
describe_elements(struct block_list *list, const struct block *block, const struct part *whole,
                  uint32_t *next_element)
{
    if (whole->type->base != IR_ARRAY) {
        describe_element(list, block, whole->name, (*next_element)++);
        return;
    }
    for (uint32_t i = 0; i < whole->type->length; i++) {
        struct part part = named_part(list->linker->arena, whole, i);
        describe_elements(list, block, &part, next_element);
    }
}

void
describe_blocks(struct linker *linker)
{
    struct block_list list = {linker};
    for_each_item (item, &linker->blocks) {
        const struct block *block = *item;
        const struct ir_variable *variable = block->variable;
        if (variable->block->packing == IR_PACKING_PACKED && !block->first_buffer)
            continue;
        uint32_t first = list.entries.count, next_element = 0;
        struct part whole = {variable->block->name,
                             is_block_instance(variable) ? variable->type : variable->block};
        describe_elements(&list, block, &whole, &next_element);
        if (list.entries.count > first)
            describe_members(linker, block, first);
    }
    linker->reply->blocks = list.entries.items;
    linker->reply->block_count = list.entries.count;
}
