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
    storage->first_output = variable->mode == IR_MODE_OUTPUT
                                ? translator->translation->placements[variable->id].first_register
                                : NOT_AN_OUTPUT;
    storage->keeps_constants = translator->propagates_constants || variable->type->has_sampler;
    storage->is_large = cell_count > MOST_COMPONENTS_TO_CHOOSE_FROM;
    if (cell_count)
        translator->program->temporary_count += variable->type->slot_count;
    translator->storages[variable->id] = storage;
    return storage;
}

void
note_write(struct translator *translator, const struct home *home, unsigned mask)
{
    if (home->storage->first_output != NOT_AN_OUTPUT)
        translator->program->outputs.items[home->storage->first_output + home->slot]
            .declared_mask |= mask;
}

static void
write_home(struct translator *translator, const struct home *home, unsigned mask,
           const struct scalar *lanes)
{
    emit_lanes_to(translator, TGSI_MOV,
                  tgsi_register(TGSI_FILE_TEMPORARY, home->storage->first_register + home->slot),
                  mask, LANES(lanes));
}

void
store_vector(struct translator *translator, const struct home *home, unsigned mask,
             const struct scalar *lanes)
{
    struct storage *storage = home->storage;
    bool all_are_known = true;
    for (unsigned rest = mask; rest; rest &= rest - 1) {
        unsigned lane = __builtin_ctz(rest);
        bool is_known = is_constant(lanes[lane]) ? storage->keeps_constants
                                                 : translator->propagates_copies &&
                                                       !(lanes[lane].flags & SCALAR_AT_HOME);
        storage->cells[home->component + lane] = (struct cell){
            lanes[lane], is_known ? translator->scope : SCOPE_FORGOTTEN, storage->generation};
        all_are_known &= is_known;
    }
    storage->table.value.index = 0;
    note_write(translator, home, mask);

    if (!all_are_known || translator->scope != SCOPE_MAIN || storage->is_large)
        write_home(translator, home, mask, lanes);
    else if (translator->translation->shader->constructs & (IR_HAS_IF | IR_HAS_LOOP))
        VECTOR_PUSH(translator->arena, &translator->pending_homes, {*home, mask});
}

void
write_pending_homes(struct translator *translator)
{
    for_each_item (pending, &translator->pending_homes) {
        const struct cell *cells = &pending->home.storage->cells[pending->home.component];
        struct scalar lanes[4];
        for_each_bit (lane, pending->mask) {
            lanes[lane] = cells[lane].value;
            if (cells[lane].scope != SCOPE_MAIN)
                pending->mask &= ~(1u << lane);
        }
        write_home(translator, &pending->home, pending->mask, lanes);
    }
    translator->pending_homes.count = 0;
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
