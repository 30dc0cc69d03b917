/* The front of the pipeline: attribute fetch, the vertex and geometry stages, stream output. */
#include "client/inputs/program.h"
#include "tests/runner/gpu/raster.h"

/* What a stage wrote for a run of vertices. */
struct vertex_run {
    const uint32_t *words;
    uint32_t count;
    uint32_t stride; /* the stage's declared number of results */
};

/* What one lane of a geometry shader has emitted. */
struct emitted {
    VECTOR(uint32_t) words;
    VECTOR(uint32_t) strip_ends;
    uint32_t count;
};

struct emitter {
    struct arena *arena;
    const struct nv50cc_binary *binary;
    struct emitted lanes[SIM_LANES];
};

void
gpu_run_warp(struct gpu *gpu, enum nv50cc_stage stage)
{
    struct gpu_stage *unit = &gpu->stages[stage];
    struct sim_fault fault;
    if (!sim_run(unit->code, &unit->environment, gpu->warp, &fault))
        trial_fail(gpu->trial, "%s code: %s", stage_name(stage), fault.message);
}

static void
copy_outputs(const struct sim_warp *warp, unsigned lane, uint32_t count, uint32_t *words)
{
    for (uint32_t slot = 0; slot < count; slot++) {
        bool written = slot < SIM_WORDS && warp->outputs_written[slot] >> lane & 1;
        words[slot] = written ? warp->outputs[slot][lane] : JUNK_WORD;
    }
}

static uint32_t
output_word(const struct vertex_run *run, uint32_t vertex, uint32_t slot)
{
    return slot < run->stride ? run->words[(size_t)vertex * run->stride + slot] : JUNK_WORD;
}

static uint32_t
mapped_word(const struct result_map *map, unsigned position, const struct vertex_run *run,
            uint32_t vertex)
{
    uint32_t entry = map->entries[position];
    if ((entry & ~1u) == map->zero)
        return float_to_bits(entry & 1);
    return output_word(run, vertex, entry);
}

/* ---- The vertex stage ---- */

static uint32_t
attribute_word(const struct vertex_array *array, uint32_t vertex, unsigned component)
{
    if (!array->count)
        return array->values->words[component];
    return vertex < array->count ? array->values[vertex].words[component] : 0;
}

static void
fetch_vertex(struct gpu *gpu, const struct draw *draw, uint32_t position, uint32_t instance,
             unsigned lane)
{
    const uint32_t *enables = gpu->stages[NV50CC_STAGE_VERTEX].binary->controls.attribute_enables;
    uint32_t builtins = gpu->linkage.builtin_enables;
    uint32_t vertex = draw->first + (draw->indices ? draw->indices[position] : position);
    struct sim_warp *warp = gpu->warp;

    unsigned row = 0;
    for_each_bit (bit, enables[0] | (uint64_t)enables[1] << 32)
        warp->inputs[row++][lane] = attribute_word(&gpu->attributes[bit / 4], vertex, bit % 4);
    if (builtins & BUILTIN_VERTEX_ID)
        warp->inputs[row++][lane] =
            draw->indices || builtins & BUILTIN_VERTEX_ID_ADDS_START ? vertex : position;
    if (builtins & BUILTIN_INSTANCE_ID)
        warp->inputs[row++][lane] = instance;
    warp->input_count = row;
}

static struct vertex_run
shade_vertices(struct gpu *gpu, const struct draw *draw, uint32_t instance, struct arena *arena)
{
    uint32_t stride = gpu->stages[NV50CC_STAGE_VERTEX].binary->result_count;
    uint32_t *words = ARENA_JUNK_ARRAY(arena, uint32_t, (size_t)draw->count * stride);

    for (uint32_t start = 0; start < draw->count; start += SIM_LANES) {
        unsigned lanes = MIN(draw->count - start, SIM_LANES);
        for (unsigned lane = 0; lane < lanes; lane++)
            fetch_vertex(gpu, draw, start + lane, instance, lane);
        gpu->warp->lane_count = lanes;
        gpu_run_warp(gpu, NV50CC_STAGE_VERTEX);
        for (unsigned lane = 0; lane < lanes; lane++)
            copy_outputs(gpu->warp, lane, stride, words + (size_t)(start + lane) * stride);
    }
    return (struct vertex_run){words, draw->count, stride};
}

/* ---- Finished primitives ---- */

static bool
feedback_has_room(const struct feedback *feedback, const struct nv50cc_stream_map *stream,
                  unsigned vertices)
{
    uint64_t last = feedback->vertex_count + vertices - 1;
    for (unsigned buffer = 0; buffer < FEEDBACK_BUFFERS; buffer++) {
        uint64_t end = last * stream->strides[buffer] + 4ull * stream->word_counts[buffer];
        if (stream->word_counts[buffer] && end > feedback->buffers[buffer].size)
            return false;
    }
    return true;
}

static void
capture_vertex(struct feedback *feedback, const struct nv50cc_stream_map *stream,
               const struct vertex_run *run, uint32_t vertex)
{
    size_t position = 0;
    for (unsigned buffer = 0; buffer < FEEDBACK_BUFFERS; buffer++) {
        size_t start = (size_t)feedback->vertex_count * stream->strides[buffer] / 4;
        for (uint32_t word = 0; word < stream->word_counts[buffer]; word++, position++)
            if (position < stream->slot_count && stream->slots[position] != 0xff)
                feedback->buffers[buffer].words[start + word] =
                    output_word(run, vertex, stream->slots[position]);
        position = align_up(position, 4);
    }
    feedback->vertex_count++;
}

static void
capture_primitive(struct gpu *gpu, const struct primitive *primitive, const struct vertex_run *run)
{
    const struct nv50cc_stream_map *stream = &gpu_last_vertex_stage(gpu)->stream;
    struct feedback *feedback = &gpu->feedback;
    feedback->primitives_generated++;
    if (!feedback_has_room(feedback, stream, primitive->size))
        return;

    feedback->primitives_written++;
    for (unsigned corner = 0; corner < primitive->size; corner++)
        capture_vertex(feedback, stream, run, primitive->vertices[corner]);
}

static void
map_vertex(const struct gpu *gpu, const struct vertex_run *run, uint32_t index, uint32_t id,
           struct vertex *vertex)
{
    const struct linkage *linkage = &gpu->linkage;
    for (unsigned position = 0; position < linkage->to_fragment.size; position++)
        vertex->words[position] = mapped_word(&linkage->to_fragment, position, run, index);
    if (linkage->primitive_id && linkage->builtin_enables & BUILTIN_PRIMITIVE_ID)
        vertex->words[linkage->primitive_id] = id;
}

static void
draw_primitives(struct gpu *gpu, enum primitive_mode mode, const struct vertex_run *run)
{
    for (uint32_t i = 0; i < primitive_count(mode, run->count); i++) {
        struct primitive primitive = without_adjacency(assemble_primitive(mode, run->count, i));
        if (gpu->feedback.active)
            capture_primitive(gpu, &primitive, run);
        if (gpu->raster.discards_everything)
            continue;

        struct vertex corners[3], provoking;
        for (unsigned corner = 0; corner < primitive.size; corner++)
            map_vertex(gpu, run, primitive.vertices[corner], primitive.id, &corners[corner]);
        map_vertex(gpu, run, primitive.provoking[gpu->raster.first_vertex_provokes], primitive.id,
                   &provoking);
        rasterise(gpu, &primitive, corners, &provoking);
    }
}

/* ---- The geometry stage ---- */

static void
emit_vertex(void *context, const struct sim_warp *warp, unsigned lane)
{
    struct emitter *emitter = context;
    struct emitted *emitted = &emitter->lanes[lane];
    uint32_t stride = emitter->binary->result_count;
    if (emitted->count >= emitter->binary->controls.output_vertex_count)
        return;

    VECTOR_RESERVE(emitter->arena, &emitted->words, stride + 1);
    copy_outputs(warp, lane, stride, emitted->words.items + emitted->words.count);
    emitted->words.count += stride;
    emitted->count++;
}

static void
end_strip(void *context, unsigned lane)
{
    struct emitter *emitter = context;
    struct emitted *emitted = &emitter->lanes[lane];
    VECTOR_PUSH(emitter->arena, &emitted->strip_ends, emitted->count);
}

static void
draw_strips(struct gpu *gpu, const struct nv50cc_binary *binary, struct emitted *emitted)
{
    uint32_t kind = binary->controls.output_primitive;
    if (kind < 1 || kind > 3)
        trial_fail(gpu->trial, "geometry code: %u is no output primitive", kind);
    static const enum primitive_mode modes[] = {MODE_POINTS, MODE_LINE_STRIP, MODE_TRIANGLE_STRIP};

    uint32_t start = 0;
    for_each_item (end, &emitted->strip_ends) {
        if (*end == start)
            continue;
        struct vertex_run strip = {emitted->words.items + (size_t)start * binary->result_count,
                                   *end - start, binary->result_count};
        draw_primitives(gpu, modes[kind - 1], &strip);
        start = *end;
    }
}

static void
fetch_primitive(struct gpu *gpu, const struct primitive *primitive, const struct vertex_run *run,
                unsigned lane)
{
    const struct result_map *map = &gpu->linkage.to_geometry;
    struct sim_warp *warp = gpu->warp;
    for (unsigned corner = 0; corner < primitive->size; corner++)
        for (unsigned word = 0; word < map->size; word++)
            warp->vertices[corner][word][lane] =
                mapped_word(map, word, run, primitive->vertices[corner]);
    warp->primitive_id[lane] =
        gpu->linkage.builtin_enables & BUILTIN_PRIMITIVE_ID ? primitive->id : JUNK_WORD;
    warp->vertex_count = primitive->size;
    warp->input_count = map->size;
}

static void
shade_primitives(struct gpu *gpu, enum primitive_mode mode, const struct vertex_run *run,
                 uint32_t start, struct arena scratch)
{
    struct gpu_stage *stage = &gpu->stages[NV50CC_STAGE_GEOMETRY];
    struct emitter emitter = {.arena = &scratch, .binary = stage->binary};
    stage->environment.emit = emit_vertex;
    stage->environment.restart = end_strip;
    stage->environment.context = &emitter;

    unsigned lanes = MIN(primitive_count(mode, run->count) - start, SIM_LANES);
    for (unsigned lane = 0; lane < lanes; lane++) {
        struct primitive primitive = assemble_primitive(mode, run->count, start + lane);
        fetch_primitive(gpu, &primitive, run, lane);
    }
    gpu->warp->lane_count = lanes;
    gpu_run_warp(gpu, NV50CC_STAGE_GEOMETRY);
    stage->environment.context = NULL;

    for (unsigned lane = 0; lane < lanes; lane++) {
        end_strip(&emitter, lane);
        draw_strips(gpu, stage->binary, &emitter.lanes[lane]);
    }
}

static void
draw_instance(struct gpu *gpu, const struct draw *draw, uint32_t instance, struct arena scratch)
{
    struct vertex_run run = shade_vertices(gpu, draw, instance, &scratch);
    if (!gpu->stages[NV50CC_STAGE_GEOMETRY].binary) {
        draw_primitives(gpu, draw->mode, &run);
        return;
    }
    for (uint32_t start = 0; start < primitive_count(draw->mode, run.count); start += SIM_LANES)
        shade_primitives(gpu, draw->mode, &run, start, scratch);
}

void
gpu_draw(struct gpu *gpu, const struct draw *draw, struct arena scratch)
{
    const uint32_t *enables = gpu->stages[NV50CC_STAGE_VERTEX].binary->controls.attribute_enables;
    if (!enables[0] && !enables[1] && !enables[2])
        trial_fail(gpu->trial, "vertex code: no input is enabled, so the card would draw nothing");

    for (uint32_t instance = 0; instance < draw->instance_count; instance++)
        draw_instance(gpu, draw, instance, scratch);
}
