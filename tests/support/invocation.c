/* Between an invocation's registers and the slots that a binary's tables give them. */
#include "tests/support/program.h"

#include "util/text.h"

enum { ENABLES_VERTEX_ID = 1 << 0, ENABLES_INSTANCE_ID = 1 << 4, POSITION_MASK_SHIFT = 24 };

static unsigned
slot_of(const struct nv50cc_varying *varying, unsigned component)
{
    return (varying->slot + __builtin_popcount(varying->mask & ((1U << component) - 1))) %
           SIM_WORDS;
}

/* A fragment's position and face have places of their own. */
static bool
has_slots(const struct nv50cc_binary *binary, const struct nv50cc_varying *input)
{
    if (binary->stage == NV50CC_STAGE_FRAGMENT)
        return input->semantic != NV50CC_SEMANTIC_POSITION &&
               input->semantic != NV50CC_SEMANTIC_FACE;
    return true;
}

/* Gives the number of slots in use. */
static unsigned
place_inputs(const struct nv50cc_binary *binary, const struct invocation *invocation, sim_row *rows,
             unsigned lane)
{
    unsigned count = 0;
    for (size_t index = 0; index < binary->input_count; index++) {
        const struct nv50cc_varying *input = &binary->inputs[index];
        for_each_bit (component, has_slots(binary, input) ? input->mask : 0) {
            unsigned slot = slot_of(input, component);
            rows[slot][lane] =
                invocation->inputs[input->register_index % PROGRAM_REGISTERS][component].u;
            count = MAX(count, slot + 1);
        }
    }
    return count;
}

static void
place_vertex(const struct nv50cc_binary *binary, const struct invocation *invocation,
             struct sim_warp *warp, unsigned lane)
{
    const uint32_t *enables = binary->controls.attribute_enables;
    place_inputs(binary, invocation, warp->inputs, lane);
    unsigned count = __builtin_popcount(enables[0]) + __builtin_popcount(enables[1]);
    if (enables[2] & ENABLES_VERTEX_ID)
        warp->inputs[count++][lane] = invocation->vertex_id;
    if (enables[2] & ENABLES_INSTANCE_ID)
        warp->inputs[count++][lane] = invocation->instance_id;
    warp->input_count = count;
}

static void
place_fragment(const struct nv50cc_binary *binary, const struct invocation *invocation,
               struct sim_warp *warp, unsigned lane)
{
    unsigned count = 0;
    for_each_bit (axis, binary->controls.interpolant_control >> POSITION_MASK_SHIFT & 15)
        warp->inputs[count++][lane] = float_to_bits(axis < 3 ? invocation->window[axis] : 1);
    warp->input_count = MAX(count, place_inputs(binary, invocation, warp->inputs, lane));
    warp->face[lane] = invocation->back_facing ? 0 : UINT32_MAX;
    warp->sample_id[lane] = 0;
}

static void
take_word(const struct nv50cc_binary *binary, const struct sim_warp *warp, unsigned slot,
          unsigned lane, struct invocation *invocation, unsigned place, unsigned component)
{
    bool in_registers = binary->stage == NV50CC_STAGE_FRAGMENT;
    const sim_row *rows = in_registers ? warp->registers : warp->outputs;
    const uint32_t *written = in_registers ? warp->registers_written : warp->outputs_written;
    if (!(written[slot] >> lane & 1))
        return;
    invocation->outputs[place % PROGRAM_REGISTERS][component].u = rows[slot][lane];
    invocation->written[place % PROGRAM_REGISTERS] |= 1U << component;
}

static void
take_outputs(const struct nv50cc_binary *binary, const struct sim_warp *warp, unsigned lane,
             struct invocation *invocation)
{
    memset(invocation->outputs, 0, sizeof invocation->outputs);
    memset(invocation->written, 0, sizeof invocation->written);
    for (size_t index = 0; index < binary->output_count; index++) {
        const struct nv50cc_varying *output = &binary->outputs[index];
        unsigned place = output->register_index;
        if (binary->stage != NV50CC_STAGE_FRAGMENT)
            for_each_bit (component, output->mask)
                take_word(binary, warp, slot_of(output, component), lane, invocation, place,
                          component);
        else if (output->semantic == NV50CC_SEMANTIC_COLOR)
            for_each_bit (component, output->mask)
                take_word(binary, warp, 4 * output->semantic_index + component, lane, invocation,
                          place, component);
        else if (output->semantic == NV50CC_SEMANTIC_POSITION)
            take_word(binary, warp, binary->result_count - 1, lane, invocation, place, 2);
    }
}

bool
program_run(struct program *program, enum nv50cc_stage stage, struct invocation *lanes,
            unsigned lane_count)
{
    static struct sim_warp warp;
    const struct nv50cc_binary *binary = program->stages[stage].binary;
    if (!program->stages[stage].code || stage == NV50CC_STAGE_GEOMETRY) {
        program->error = program->error ?: "the program has no such vertex or fragment stage";
        return false;
    }

    warp.lane_count = lane_count;
    for (unsigned lane = 0; lane < lane_count; lane++) {
        if (stage == NV50CC_STAGE_VERTEX)
            place_vertex(binary, &lanes[lane], &warp, lane);
        else
            place_fragment(binary, &lanes[lane], &warp, lane);
    }

    struct sim_fault fault;
    if (!sim_run(program->stages[stage].code, &program->stages[stage].environment, &warp, &fault)) {
        program->error = arena_printf(program->arena, "%s", fault.message);
        return false;
    }

    for (unsigned lane = 0; lane < lane_count; lane++) {
        take_outputs(binary, &warp, lane, &lanes[lane]);
        lanes[lane].discarded = warp.discarded >> lane & 1;
    }
    return true;
}

static union word
word_in_slot(const struct nv50cc_binary *binary, const struct invocation *vertex, unsigned slot)
{
    for (size_t index = 0; index < binary->output_count; index++) {
        const struct nv50cc_varying *output = &binary->outputs[index];
        for_each_bit (component, output->mask)
            if (slot_of(output, component) == slot)
                return vertex->outputs[output->register_index % PROGRAM_REGISTERS][component];
    }
    return (union word){0};
}

size_t
program_capture(const struct program *program, const struct invocation *vertex, union word *words)
{
    const struct nv50cc_binary *binary = program->stages[NV50CC_STAGE_VERTEX].binary;
    size_t count = MIN(binary->stream.word_counts[0], binary->stream.slot_count);
    for (size_t index = 0; index < count; index++)
        words[index] = word_in_slot(binary, vertex, binary->stream.slots[index]);
    return count;
}
