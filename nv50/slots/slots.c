#include "nv50/slots/placing.h"

enum { ABSENT_VERTEX_SLOT = 0x40, ABSENT_SLOT = 0x80 };

static struct register_slots *
masks_of(struct arena *arena, const struct tgsi_declaration *declarations, uint32_t count)
{
    struct register_slots *places = ARENA_ARRAY(arena, struct register_slots, count + 2);
    for (uint32_t i = 0; i < count; i++)
        places[i].mask = declarations[i].usage_mask;
    return places;
}

static struct nv50cc_controls
default_controls(const struct tgsi_program *program)
{
    const uint32_t *properties = program->properties;
    uint32_t absent = program->stage == NV50CC_STAGE_VERTEX ? ABSENT_VERTEX_SLOT : ABSENT_SLOT;
    struct nv50cc_controls controls = {
        .point_size_slot = absent,
        .color_indices = {ABSENT_INDEX, ABSENT_INDEX},
        .edge_flag_index = ABSENT_INDEX,
        .clip_distance_slots = {absent, absent},
        .color_0_writes_all = properties[TGSI_PROPERTY_FS_COLOR0_WRITES_ALL_CBUFS],
        .multiply_zero_wins = properties[TGSI_PROPERTY_MUL_ZERO_WINS],
    };
    if (program->stage == NV50CC_STAGE_GEOMETRY) {
        controls.output_primitive =
            tgsi_primitive_vertex_count(properties[TGSI_PROPERTY_GS_OUTPUT_PRIMITIVE]);
        controls.output_vertex_count =
            MIN(MAX(properties[TGSI_PROPERTY_GS_MAX_OUTPUT_VERTICES], 1), LIMIT_GEOMETRY_VERTICES);
    }
    return controls;
}

void
slots_start(struct slots *slots, struct compilation *compilation,
            const struct tgsi_program *program, const struct nv50cc_variant *variant,
            struct nv50cc_binary *binary)
{
    struct arena *arena = compilation->arena;
    *slots = (struct slots){
        .compilation = compilation,
        .program = program,
        .variant = variant,
        .binary = binary,
        .inputs = masks_of(arena, program->inputs.items, program->inputs.count),
        .system_values =
            masks_of(arena, program->system_values.items, program->system_values.count),
        .outputs = masks_of(arena, program->outputs.items, program->outputs.count),
    };
    for (uint32_t i = 0; i < program->outputs.count; i++)
        slots->outputs[i].mask &= program->outputs.items[i].declared_mask;

    struct nv50cc_varying *table =
        ARENA_ARRAY(arena, struct nv50cc_varying, program->inputs.count + 1);
    binary->inputs = table;
    binary->controls = default_controls(program);
    if (program->stage == NV50CC_STAGE_FRAGMENT) {
        slots_place_interpolants(slots, table);
    } else {
        slots_place_attributes(slots, table);
        slots_choose_vertex_outputs(slots);
    }
}
