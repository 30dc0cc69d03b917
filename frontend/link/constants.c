/* Lays out one stage's constant buffer 0 and texture slots, from what its optimised code reads.
 *
 * An instruction can take only the first 128 words as operands, and a short one only the first 32;
 * any other costs a load. So uniforms go in order of reads per word, and small ones fill the
 * channels that others leave. */
#include "frontend/link/linker.h"
#include "util/sort.h"

enum { CONSTANT_REGISTERS = LIMIT_CONSTANT_BUFFER_BYTES / 16 };

/* Provisional registers that move as one: a leaf's leading elements, or an indexed variable. */
struct run {
    uint32_t first;
    uint32_t count;
    uint32_t width; /* channels */
    uint64_t reads;
};

/* Registers that have just so many channels left, lowest first. */
struct holes {
    VECTOR(uint32_t) registers;
    uint32_t next;
};

struct layout {
    struct linker *linker;
    struct stage *stage;
    uint32_t *words; /* by provisional register: the word where it starts */
    uint8_t *slots;  /* or its texture slot */
    VECTOR(struct run) runs;
    struct holes holes[4];
    uint32_t register_count;
    uint32_t texture_count;
};

/* ---- Reads ---- */

static void
count_source(struct stage *stage, const struct tgsi_instruction *instruction, unsigned s)
{
    const struct tgsi_operand *source = &instruction->sources[s];
    if (source->dimension) {
        stage->buffers[source->dimension] = 1;
        return;
    }
    unsigned reads = MAX(channel_count(tgsi_positions_read(instruction, s)), 1);
    if (!source->indirect) {
        stage->read_counts[source->index] += reads;
        return;
    }
    const struct tgsi_array *array = &stage->program->arrays.items[source->array - 1];
    stage->read_counts[array->first] += reads;
    if (stage->is_indexed[array->first])
        return;
    for (uint32_t i = array->first; i < array->first + array->count; i++) {
        stage->is_indexed[i] = true;
        stage->read_counts[i] += !stage->read_counts[i];
    }
}

static bool
is_texture(const struct tgsi_instruction *instruction)
{
    return tgsi_opcodes[instruction->opcode].shape == TGSI_SHAPE_TEXTURE;
}

void
count_constant_reads(struct linker *linker, struct stage *stage)
{
    stage->read_counts = ARENA_ARRAY(linker->arena, uint32_t, linker->constant_count);
    stage->is_indexed = ARENA_ARRAY(linker->arena, bool, linker->constant_count);
    stage->is_sampled = ARENA_ARRAY(linker->arena, bool, linker->constant_count);
    stage->buffers = ARENA_ARRAY(linker->arena, uint8_t, linker->buffer_count + 1);
    for_each_item (instruction, &stage->program->instructions) {
        if (is_texture(instruction))
            stage->is_sampled[instruction->sampler] = true;
        for (unsigned s = 0; s < instruction->source_count; s++)
            if (instruction->sources[s].file == TGSI_FILE_CONSTANT)
                count_source(stage, instruction, s);
    }
}

/* ---- Placing ---- */

static void
place_samplers(struct layout *layout, struct uniform_leaf *leaf)
{
    const struct stage *stage = layout->stage;
    uint32_t count = leaf->type->slot_count;
    while (count && !stage->is_sampled[leaf->first_register + count - 1])
        count--;
    if (!count)
        return;
    if (layout->texture_count + count > LIMIT_TEXTURES)
        link_fatal(layout->linker, "with '%s', the %s shader uses more than %d samplers",
                   leaf->entry.name, stage_name(stage), LIMIT_TEXTURES);

    static const uint8_t result_types[] = {
        [IR_FLOAT] = TGSI_TYPE_FLOAT, [IR_INT] = TGSI_TYPE_INT, [IR_UINT] = TGSI_TYPE_UINT};
    leaf->entry.stage_offsets[stage->shader->stage] = layout->texture_count;
    leaf->entry.stage_lengths[stage->shader->stage] = count;
    for (uint32_t i = 0; i < count; i++) {
        stage->program->sampler_views[layout->texture_count].result_type =
            result_types[ir_without_arrays(leaf->type)->sampler.result];
        layout->slots[leaf->first_register + i] = layout->texture_count++;
    }
}

/* Notes how many elements the stage needs, and makes a run of them if they can move alone. */
static void
measure_leaf(struct layout *layout, struct uniform_leaf *leaf)
{
    const struct stage *stage = layout->stage;
    const struct ir_type *element = ir_without_arrays(leaf->type);
    struct run run = {leaf->first_register, 0, element->rows};
    for (uint32_t i = 0; i < leaf->type->slot_count; i++) {
        run.reads += stage->read_counts[run.first + i];
        run.count = stage->read_counts[run.first + i] ? i + 1 : run.count;
    }
    if (!run.count)
        return;
    uint32_t length = (run.count + element->columns - 1) / element->columns;
    leaf->entry.stage_lengths[stage->shader->stage] = length;
    run.count = length * element->columns;
    if (!stage->is_indexed[run.first])
        VECTOR_PUSH(layout->linker->arena, &layout->runs, run);
}

/* An indexed variable keeps its shape. Only an array of numbers has channels to spare. */
static void
add_indexed_run(struct layout *layout, const struct uniform *uniform)
{
    struct run run = {uniform->first_register, uniform->type->slot_count, 4};
    if (!layout->stage->is_indexed[run.first])
        return;
    for (uint32_t i = 0; i < run.count; i++)
        run.reads += layout->stage->read_counts[run.first + i] - 1;
    if (ir_is_numeric(ir_without_arrays(uniform->type)))
        run.width = ir_without_arrays(uniform->type)->rows;
    VECTOR_PUSH(layout->linker->arena, &layout->runs, run);
}

static bool
is_busier(const void *first, const void *second)
{
    const struct run *a = first, *b = second;
    uint64_t words_a = a->count > 1 ? 4 * a->count : a->width;
    uint64_t words_b = b->count > 1 ? 4 * b->count : b->width;
    return a->reads * words_b > b->reads * words_a;
}

static void
leave_hole(struct layout *layout, uint32_t index, unsigned channels)
{
    if (channels && link_pass_runs(layout->linker, PASS_PACK_UNIFORMS))
        VECTOR_PUSH(layout->linker->arena, &layout->holes[channels].registers, index);
}

/* The first word of a place for one small vector: in the lowest hole that takes it, if any. */
static int32_t
fill_hole(struct layout *layout, unsigned width)
{
    unsigned best = 0;
    uint32_t lowest = UINT32_MAX;
    for (unsigned channels = width; channels < 4; channels++) {
        const struct holes *holes = &layout->holes[channels];
        if (holes->next < holes->registers.count && holes->registers.items[holes->next] < lowest) {
            lowest = holes->registers.items[holes->next];
            best = channels;
        }
    }
    if (!best)
        return NV50CC_NONE;
    layout->holes[best].next++;
    leave_hole(layout, lowest, best - width);
    return 4 * lowest + 4 - best;
}

static void
place_run(struct layout *layout, const struct run *run)
{
    int32_t word = run->count == 1 ? fill_hole(layout, run->width) : NV50CC_NONE;
    if (word != NV50CC_NONE) {
        layout->words[run->first] = word;
        return;
    }
    for (uint32_t i = 0; i < run->count; i++) {
        leave_hole(layout, layout->register_count, 4 - run->width);
        layout->words[run->first + i] = 4 * layout->register_count++;
    }
}

static void
place_runs(struct layout *layout)
{
    struct linker *linker = layout->linker;
    uint32_t count = layout->runs.count;
    void **order = ARENA_JUNK_ARRAY(linker->arena, void *, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = &layout->runs.items[i];
    if (link_pass_runs(linker, PASS_PACK_UNIFORMS))
        sort_pointers(*linker->arena, order, count, is_busier);
    for (uint32_t i = 0; i < count; i++)
        place_run(layout, order[i]);

    if (layout->register_count > CONSTANT_REGISTERS)
        link_fatal(linker, "the %s shader's uniforms take %u vectors, and the limit is %d",
                   stage_name(layout->stage), layout->register_count, CONSTANT_REGISTERS);
}

/* ---- Renaming ---- */

static void
rename_source(const struct layout *layout, struct tgsi_operand *source)
{
    if (source->dimension) {
        source->dimension = layout->stage->buffers[source->dimension];
        return;
    }
    /* The constant part of an index may lie outside its array. */
    int32_t anchor = source->indirect
                         ? (int32_t)layout->stage->program->arrays.items[source->array - 1].first
                         : source->index;
    uint32_t word = layout->words[anchor];
    source->index += (int32_t)(word / 4) - anchor;
    source->array = 0;
    if (word % 4) {
        unsigned swizzle = 0;
        for (unsigned position = 0; position < 4; position++)
            swizzle |= MIN(tgsi_swizzle_at(source->swizzle, position) + word % 4, 3)
                       << 2 * position;
        source->swizzle = swizzle;
    }
}

static void
rename_constants(const struct layout *layout)
{
    struct tgsi_program *program = layout->stage->program;
    for_each_item (instruction, &program->instructions) {
        if (is_texture(instruction)) {
            instruction->sampler = layout->slots[instruction->sampler];
            program->sampler_views[instruction->sampler].declared = true;
            program->sampler_views[instruction->sampler].target = instruction->target;
        }
        for (unsigned s = 0; s < instruction->source_count; s++)
            if (instruction->sources[s].file == TGSI_FILE_CONSTANT)
                rename_source(layout, &instruction->sources[s]);
    }
    for_each_item (array, &program->arrays)
        if (array->file == TGSI_FILE_CONSTANT)
            *array = (struct tgsi_array){TGSI_FILE_CONSTANT};
    program->constant_counts[0] = layout->register_count;
}

void
lay_out_constants(struct linker *linker, struct stage *stage)
{
    struct layout layout = {linker, stage};
    layout.words = ARENA_JUNK_ARRAY(linker->arena, uint32_t, linker->constant_count);
    layout.slots = ARENA_JUNK_ARRAY(linker->arena, uint8_t, linker->constant_count);
    VECTOR_RESERVE(linker->arena, &layout.runs, linker->leaves.count);
    for_each_item (leaf, &linker->leaves) {
        if (leaf->type->has_sampler)
            place_samplers(&layout, leaf);
        else
            measure_leaf(&layout, leaf);
    }
    for_each_item (uniform, &linker->uniforms)
        if ((*uniform)->is_used)
            add_indexed_run(&layout, *uniform);
    place_runs(&layout);

    enum nv50cc_stage index = stage->shader->stage;
    for_each_item (leaf, &linker->leaves)
        if (!leaf->type->has_sampler && leaf->entry.stage_lengths[index])
            leaf->entry.stage_offsets[index] = 4 * layout.words[leaf->first_register];
    rename_constants(&layout);
}
