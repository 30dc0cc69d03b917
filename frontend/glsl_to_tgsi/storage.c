/* Variables' home registers, and what is known of their values. */
#include "frontend/glsl_to_tgsi/translator.h"

struct storage *
new_storage(struct translator *translator, const struct ir_variable *variable, uint32_t cell_count)
{
    enum { STEPS_FOR_A_CELL = 4 };
    spend_steps(translator, cell_count * STEPS_FOR_A_CELL);
    struct storage *storage = arena_take_zeroed(
        translator->arena, 1, sizeof(struct storage) + (size_t)cell_count * sizeof(struct cell));
    storage->first_register = translator->program->temporary_count;
    if (cell_count)
        translator->program->temporary_count += variable->type->slot_count;
    translator->storages[variable->id] = storage;
    return storage;
}

void
load_vector(const struct translator *translator, const struct place *place, struct scalar *result)
{
    const struct cell *cells = &place->storage->cells[place->component];
    for (unsigned lane = 0; lane < place->type->rows; lane++) {
        if (cell_is_known(translator, place->storage, &cells[lane])) {
            result[lane] = cells[lane].value;
        } else {
            result[lane] =
                register_scalar(TGSI_FILE_TEMPORARY, place->word / 4, place->word % 4 + lane);
            result[lane].flags = SCALAR_AT_HOME;
        }
    }
}

void
note_write(struct translator *translator, const struct place *place, uint32_t home, unsigned mask)
{
    if (place->variable->mode != IR_MODE_OUTPUT)
        return;
    uint32_t first = translator->translation->placements[place->variable->id].first_register;
    uint32_t output = first + home - place->storage->first_register;
    translator->program->outputs.items[output].declared_mask |= mask;
}

static bool
is_worth_knowing(const struct translator *translator, const struct ir_type *type,
                 struct scalar value)
{
    if (is_constant(value))
        return translator->propagates_constants || type->has_sampler;
    return translator->propagates_copies && !(value.flags & SCALAR_AT_HOME);
}

void
store_vector(struct translator *translator, const struct place *place, unsigned mask,
             const struct scalar *lanes)
{
    uint32_t home = place->word / 4;
    emit_lanes_to(translator, TGSI_MOV, tgsi_register(TGSI_FILE_TEMPORARY, home), mask,
                  LANES(lanes));
    note_write(translator, place, home, mask);

    for (; mask; mask &= mask - 1) {
        unsigned lane = __builtin_ctz(mask);
        bool is_known = is_worth_knowing(translator, place->type, lanes[lane]);
        place->storage->cells[place->component + lane] = (struct cell){
            .value = lanes[lane],
            .scope = is_known ? translator->scope : SCOPE_FORGOTTEN,
            .generation = place->storage->generation,
        };
    }
}

static void
forget_variable(struct translator *translator, const struct ir_variable *variable)
{
    if (variable)
        storage_of(translator, variable)->generation++;
}

/* `callees` gathers the functions that this scan has yet to go through. */
struct scan {
    struct translator *translator;
    VECTOR(const struct ir_function *) callees;
};

static void
scan_call(struct scan *scan, const struct ir_statement *call)
{
    struct translator *translator = scan->translator;
    const struct ir_function *callee = call->callee->definition;
    forget_variable(translator, call->result);
    for (uint32_t i = 0; i < callee->parameters.count; i++)
        if (callee->parameters.items[i]->mode != IR_MODE_PARAMETER_IN)
            forget_variable(translator, ir_root_variable(call->arguments[i]));

    if (translator->function_scans[callee->id] != translator->scan_count) {
        translator->function_scans[callee->id] = translator->scan_count;
        VECTOR_PUSH(translator->arena, &scan->callees, callee);
    }
}

static void
scan_block(struct scan *scan, const struct ir_block *block)
{
    for_each_statement (statement, block) {
        spend_steps(scan->translator, 1);
        if (statement->kind == IR_ASSIGN) {
            forget_variable(scan->translator, ir_root_variable(statement->target));
        } else if (statement->kind == IR_IF) {
            scan_block(scan, &statement->then_block);
            scan_block(scan, &statement->else_block);
        } else if (statement->kind == IR_LOOP) {
            scan_block(scan, &statement->body);
            scan_block(scan, &statement->step);
        } else if (statement->kind == IR_CALL) {
            scan_call(scan, statement);
        }
    }
}

void
forget_writes(struct translator *translator, const struct ir_block *block)
{
    struct scan scan = {.translator = translator};
    translator->scan_count++;
    scan_block(&scan, block);
    while (scan.callees.count)
        scan_block(&scan, &scan.callees.items[--scan.callees.count]->body);
}
