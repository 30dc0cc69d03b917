/* The shader's edges: built-in inputs that need computing, and the copying out of outputs. */
#include "frontend/glsl_to_tgsi/translator.h"
#include "frontend/ir/builtin_variables.h"

static struct scalar
multiply_add(struct translator *translator, struct scalar a, struct scalar b, struct scalar c)
{
    compute(translator, IR_OP_FMA, IR_FLOAT, 1, LANES(&a, &b, &c), &a);
    return a;
}

/* The hardware's pixel centres are at halves, and its y runs as the render target has it. */
static void
adjust_fragment_position(struct translator *translator, struct scalar *position)
{
    const struct ir_shader *shader = translator->translation->shader;
    unsigned pair = shader->origin_upper_left ? 2 : 0;
    position[1] = multiply_add(translator, position[1], window_transform(translator, pair),
                               window_transform(translator, pair + 1));
    if (shader->pixel_center_integer)
        compute(translator, IR_OP_ADD, IR_FLOAT, 2,
                LANES(position, splat(float_scalar(-0.5f)).lanes), position);
}

static void
adjust_sample_position(struct translator *translator, struct scalar *position)
{
    struct scalar half = float_scalar(0.5f);
    struct scalar centred = compute_scalar(translator, IR_OP_SUB, IR_FLOAT, position[1], half);
    position[1] = multiply_add(translator, centred, window_transform(translator, 0), half);
}

static uint32_t
declare_system_value(struct translator *translator, const struct ir_variable *variable)
{
    struct tgsi_declarations *values = &translator->program->system_values;
    enum nv50cc_semantic semantic = ir_builtins[variable->builtin].semantic;
    for (uint32_t i = 0; i < values->count; i++)
        if (values->items[i].semantic == semantic)
            return i;
    VECTOR_PUSH(translator->arena, values,
                {.declared_mask = first_lanes(variable->type->rows), .semantic = semantic});
    return values->count - 1;
}

static void
start_builtin(struct translator *translator, const struct ir_variable *variable)
{
    bool is_input = variable->mode == IR_MODE_INPUT;
    uint32_t index = is_input ? translator->translation->placements[variable->id].first_register
                              : declare_system_value(translator, variable);
    struct scalar value[4];
    for (unsigned lane = 0; lane < 4; lane++)
        value[lane] =
            register_scalar(is_input ? TGSI_FILE_INPUT : TGSI_FILE_SYSTEM_VALUE, index, lane);

    if (variable->builtin == IR_BUILTIN_FRAG_COORD)
        adjust_fragment_position(translator, value);
    if (variable->builtin == IR_BUILTIN_SAMPLE_POSITION)
        adjust_sample_position(translator, value);

    write_expr(translator, variable->reference, 0, value);
}

void
start_interface(struct translator *translator)
{
    const struct ir_shader *shader = translator->translation->shader;
    for (uint32_t i = 0; i < shader->variables.count; i++) {
        const struct ir_variable *variable = shader->variables.items[i];
        if (!variable->is_used)
            continue;
        if (variable->mode == IR_MODE_BUFFER)
            report_fatal(translator->compilation, variable->where,
                         "Tesla has no shader storage blocks");
        if (variable->mode == IR_MODE_OUTPUT)
            VECTOR_PUSH(translator->arena, &translator->outputs, variable);
        if (variable->mode == IR_MODE_SYSTEM_VALUE || variable->builtin == IR_BUILTIN_FRAG_COORD)
            start_builtin(translator, variable);
    }
}

static void
write_output(struct translator *translator, const struct place *place)
{
    spend_steps(translator, 1);
    if (place->type->columns != 1) {
        for (uint32_t i = 0; i < part_count(place->type); i++) {
            struct place part = *place;
            enter_part(&part, i);
            write_output(translator, &part);
        }
        return;
    }

    const struct storage *storage = place->storage;
    unsigned mask = 0;
    for (unsigned lane = 0; lane < place->type->rows; lane++)
        if (storage->generation || storage->cells[place->component + lane].scope != SCOPE_UNWRITTEN)
            mask |= 1 << lane;

    struct scalar lanes[4];
    struct home home = home_of(place);
    load_lanes(translator, home, 0, place->type->rows, lanes);
    uint32_t output = storage->first_output + home.slot;
    emit_lanes_to(translator, TGSI_MOV, tgsi_register(TGSI_FILE_OUTPUT, output), mask,
                  LANES(lanes));
}

void
write_outputs(struct translator *translator)
{
    translator->is_exact = false;
    for (uint32_t i = 0; i < translator->outputs.count; i++) {
        const struct ir_variable *variable = translator->outputs.items[i];
        struct place place;
        find_variable(translator, variable, &place);
        write_output(translator, &place);
    }
}
