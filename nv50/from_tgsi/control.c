/* The walk over a program, and its control flow. A short `if` becomes selects; the rest become
 * markers, with phis for the variables that their blocks change. */
#include "nv50/from_tgsi/translator.h"

/* The most instructions in both arms of an `if` that is flattened. Above it, running both costs
 * more than the branch that it saves. */
enum { LONGEST_FLATTENED = 24, LONGEST_FLATTENED_UNIFORM = 12 };

struct loop {
    loop_variables variables;
    uint32_t continue_count;
    bool breaks;
};

struct arm {
    struct scope *scope;
    struct insn *end; /* the marker that follows it */
    uint32_t discard_end;
    bool falls_through;
};

struct branch {
    struct value_ref condition;
    struct insn *marker;
    struct arm arms[2];
    uint32_t first_merge; /* its own are the translator's from here on */
    uint32_t first_discard;
};

#define for_each_merge(name, translator, branch)                                                   \
    for (struct merge * (name) = (translator)->merges.items + (branch)->first_merge;               \
         (name) < (translator)->merges.items + (translator)->merges.count; (name)++)

static bool translate_block(struct translator *translator);

static enum tgsi_opcode
next_opcode(const struct translator *translator)
{
    return translator->program->instructions.items[translator->position].opcode;
}

static bool
ends_block(enum tgsi_opcode opcode)
{
    return opcode == TGSI_ELSE || opcode == TGSI_ENDIF || opcode == TGSI_ENDLOOP ||
           opcode == TGSI_END;
}

/* Gives the position of the instruction that ends the block. */
static uint32_t
find_block_end(const struct translator *translator)
{
    unsigned depth = 0;
    for (uint32_t position = translator->position;; position++) {
        enum tgsi_opcode opcode = translator->program->instructions.items[position].opcode;
        if (!depth && ends_block(opcode))
            return position;
        depth += opcode == TGSI_IF || opcode == TGSI_UIF || opcode == TGSI_BGNLOOP;
        depth -= opcode == TGSI_ENDIF || opcode == TGSI_ENDLOOP;
    }
}

/* `*edge` is the first of the copies on an edge, or its marker if there are none yet. */
static void
add_phi_source(struct translator *translator, struct insn *phi, struct value_ref value,
               struct insn **edge, struct scope *scope)
{
    struct builder builder = translator->builder;
    builder.cursor = *edge;
    builder.scope = scope;
    builder.shares_values = false; /* an equal instruction may stand after the edge */

    struct insn *source = build_unique(&builder, OP_PHI_SOURCE, &value, 1);
    source->phi = phi;
    source->chain = phi->chain;
    phi->chain = *edge = source;
}

/* ---- Branches ---- */

static struct merge *
merge_for(struct translator *translator, uint32_t variable, uint32_t stamp)
{
    struct lifetime *lifetime = &translator->lifetimes[variable];
    if (lifetime->stamp != stamp) {
        lifetime->stamp = stamp;
        lifetime->entry = translator->merges.count;
        VECTOR_PUSH(translator->arena, &translator->merges, (struct merge){variable});
    }
    return &translator->merges.items[lifetime->entry];
}

/* Takes back an arm's assignments, keeping the last value of each variable that is read later. */
static void
undo_arm(struct translator *translator, struct branch *branch, unsigned side, uint32_t log_start)
{
    uint32_t stamp = ++translator->stamp;
    for (uint32_t i = branch->first_merge; i < translator->merges.count; i++) {
        translator->lifetimes[translator->merges.items[i].variable].stamp = stamp;
        translator->lifetimes[translator->merges.items[i].variable].entry = i;
    }

    while (translator->overwritten.count > log_start) {
        struct assignment former = translator->overwritten.items[--translator->overwritten.count];
        if (translator->lifetimes[former.variable].last_read >= translator->position) {
            struct merge *merge = merge_for(translator, former.variable, stamp);
            if (!merge->values[side].def)
                merge->values[side] = get_variable(translator, former.variable);
        }
        translator->variables[former.variable] = former.value;
    }
}

static void
translate_arm(struct translator *translator, struct branch *branch, unsigned side)
{
    struct arm *arm = &branch->arms[side];
    struct insn *opener = side ? branch->arms[0].end : branch->marker;
    uint32_t log_start = translator->overwritten.count;

    arm->scope = open_scope(&translator->builder, opener);
    translator->branch_depth++;
    arm->falls_through = translate_block(translator);
    translator->branch_depth--;
    undo_arm(translator, branch, side, log_start);
    arm->discard_end = translator->discards.count;
    arm->end = close_scope(&translator->builder, side ? OP_ENDIF : OP_ELSE);

    if (side || next_opcode(translator) == TGSI_ELSE)
        translator->position++;
}

/* The arms' discards become one, after both. */
static void
merge_discards(struct translator *translator, const struct branch *branch)
{
    struct builder *builder = &translator->builder;
    if (translator->discards.count == branch->first_discard)
        return;

    struct value_ref is_false = build_equals(builder, branch->condition, 0);
    struct value_ref any = translator->zero;
    for (uint32_t i = branch->first_discard; i < translator->discards.count; i++) {
        const struct pending_discard *discard = &translator->discards.items[i];
        struct value_ref is_reached =
            build_modified(builder, is_false, i < branch->arms[0].discard_end ? MOD_NOT : 0);
        any = build_binary(builder, ISA_OR, any,
                           build_binary(builder, ISA_AND, is_reached, discard->condition));
        insn_unlink(discard->insn);
    }
    translator->discards.count = branch->first_discard;
    translate_discard(translator, any);
}

static void
flatten(struct translator *translator, const struct branch *branch)
{
    insn_unlink(branch->marker);
    for (unsigned side = 0; side < 2; side++) {
        insn_unlink(branch->arms[side].end);
        branch->arms[side].scope->flattened = true;
    }
    translator->builder.appended -= 3;

    for_each_merge (merge, translator, branch)
        set_variable(translator, merge->variable,
                     build_select(&translator->builder, branch->condition, merge->values[0],
                                  merge->values[1]));
    merge_discards(translator, branch);
}

static void
join_arms(struct translator *translator, const struct branch *branch)
{
    const struct arm *arms = branch->arms;
    struct insn *edges[2] = {arms[0].end, arms[1].end};

    for_each_merge (merge, translator, branch) {
        struct value_ref value = merge->values[!arms[0].falls_through];
        if (arms[0].falls_through && arms[1].falls_through && !same_ref(value, merge->values[1])) {
            struct insn *phi = build_unique(&translator->builder, OP_PHI, NULL, 0);
            phi->is_boolean = is_boolean(merge->values[0]) && is_boolean(merge->values[1]);
            for (unsigned side = 0; side < 2; side++)
                add_phi_source(translator, phi, merge->values[side], &edges[side],
                               arms[side].scope);
            value = ref_to(phi);
        }
        set_variable(translator, merge->variable, value);
    }
}

static bool
translate_settled_if(struct translator *translator, bool holds)
{
    bool falls_through = true;
    for (unsigned side = 0; side < 2; side++) {
        if (holds == !side)
            falls_through = translate_block(translator);
        else
            translator->position = find_block_end(translator);
        if (side || next_opcode(translator) == TGSI_ELSE)
            translator->position++;
    }
    return falls_through;
}

static uint32_t
count_continues(const struct translator *translator)
{
    return translator->loop ? translator->loop->continue_count : 0;
}

static bool
translate_if(struct translator *translator, struct value_ref condition)
{
    struct builder *builder = &translator->builder;
    if (is_immediate(condition))
        return translate_settled_if(translator, condition.def->value != 0);

    struct branch branch = {.condition = condition,
                            .first_merge = translator->merges.count,
                            .first_discard = translator->discards.count};
    branch.marker =
        build_conditional(builder, OP_IF, NULL, 0, build_predicate(builder, condition), NO_VALUE);
    bool diverges = !condition.def->is_uniform;
    uint32_t obstacles = translator->obstacles;
    uint32_t continues = count_continues(translator);
    uint32_t appended = builder->appended;

    translator->divergent_depth += diverges;
    translate_arm(translator, &branch, 0);
    translate_arm(translator, &branch, 1);
    translator->divergent_depth -= diverges;
    builder->is_exact = false;
    for_each_merge (merge, translator, &branch)
        for (unsigned side = 0; side < 2; side++)
            if (!merge->values[side].def)
                merge->values[side] = get_variable(translator, merge->variable);

    uint32_t length = builder->appended - appended - 2;
    if (translator->obstacles == obstacles && !builder->disabled[PASS_FLATTENING] &&
        length <= (diverges ? LONGEST_FLATTENED : LONGEST_FLATTENED_UNIFORM)) {
        flatten(translator, &branch);
        translator->merges.count = branch.first_merge;
        return true;
    }

    /* A continue jumps out, so the lanes meet at the end of the loop's turn instead. */
    unsigned ways_on = branch.arms[0].falls_through + branch.arms[1].falls_through;
    bool rejoins = count_continues(translator) == continues && ways_on > !translator->loop;
    branch.marker->mode = !diverges ? 0 : FLOW_DIVERGES | (rejoins ? FLOW_REJOINS : 0);
    translator->obstacles++;
    if (ways_on)
        join_arms(translator, &branch);
    translator->merges.count = branch.first_merge;
    return ways_on;
}

/* ---- Loops ---- */

static void
add_loop_variable(struct translator *translator, struct loop *loop, uint32_t variable, uint32_t end)
{
    struct lifetime *lifetime = &translator->lifetimes[variable];
    bool outlives = lifetime->last_read > end;
    bool is_carried = lifetime->is_carried && lifetime->last_read >= translator->position;
    if (lifetime->stamp == translator->stamp || !(outlives || is_carried))
        return;
    lifetime->stamp = translator->stamp;

    struct loop_variable changed = {variable, build_unique(&translator->builder, OP_PHI, NULL, 0)};
    if (outlives)
        changed.at_exit = insn_new(translator->builder.function, OP_PHI, 0);
    VECTOR_PUSH(translator->arena, &loop->variables, changed);
}

static void
find_loop_variables(struct translator *translator, struct loop *loop)
{
    uint32_t end = find_block_end(translator);
    translator->stamp++;
    for (uint32_t position = translator->position; position < end; position++) {
        const struct tgsi_instruction *instruction =
            &translator->program->instructions.items[position];
        if (instruction->opcode >= TGSI_KILL && instruction->opcode <= TGSI_DEMOTE)
            add_loop_variable(translator, loop, translator->is_discarded, end);
        if (!instruction->write_mask)
            continue;
        struct register_range range = range_of(translator, &instruction->destination);
        for (uint32_t index = range.first; index < range.first + range.count; index++)
            for_each_bit (channel, instruction->write_mask)
                add_loop_variable(
                    translator, loop,
                    variable_of(translator, instruction->destination.file, index, channel), end);
    }
}

/* Gives the loop's phis their values along the edge that `marker` takes out of `scope`. */
static void
take_loop_edge(struct translator *translator, const struct loop *loop, struct insn *marker,
               struct scope *scope)
{
    struct insn *edge = marker;
    for_each_item (changed, &loop->variables) {
        struct insn *phi = marker->op == OP_BREAK ? changed->at_exit : changed->at_top;
        if (phi)
            add_phi_source(translator, phi, get_variable(translator, changed->variable), &edge,
                           scope);
    }
}

static void
translate_jump(struct translator *translator, unsigned op)
{
    struct builder *builder = &translator->builder;
    struct loop *loop = translator->loop;
    struct insn *jump = build_unique(builder, op, NULL, 0);
    struct insn *head = builder->scope->loop->head;
    jump->chain = head->chain;
    head->chain = jump;
    take_loop_edge(translator, loop, jump, builder->scope);
    loop->breaks |= op == OP_BREAK;
    loop->continue_count += op == OP_CONTINUE;
    translator->obstacles++;
}

/* A discarded lane may run on, and nothing in the source need ever end its loops. */
static void
break_if_discarded(struct translator *translator)
{
    struct builder *builder = &translator->builder;
    struct value_ref is_discarded = get_variable(translator, translator->is_discarded);
    if (is_bits(is_discarded, 0))
        return;

    struct insn *marker = build_conditional(builder, OP_IF, NULL, 0,
                                            build_predicate(builder, is_discarded), NO_VALUE);
    marker->mode = FLOW_DIVERGES | FLOW_REJOINS;
    open_scope(builder, marker);
    translate_jump(translator, OP_BREAK);
    open_scope(builder, close_scope(builder, OP_ELSE));
    close_scope(builder, OP_ENDIF);
}

static bool
translate_loop(struct translator *translator)
{
    struct builder *builder = &translator->builder;
    struct loop *outer = translator->loop;
    struct loop loop = {.variables = translator->spare_loop_variables};
    translator->spare_loop_variables = (loop_variables){0};
    struct insn *marker = build_unique(builder, OP_LOOP, NULL, 0);
    struct scope *body = open_scope(builder, marker);

    find_loop_variables(translator, &loop);
    take_loop_edge(translator, &loop, marker, marker->scope);
    for_each_item (changed, &loop.variables)
        set_variable(translator, changed->variable, ref_to(changed->at_top));

    translator->loop = &loop;
    translator->divergent_depth++;
    break_if_discarded(translator);
    bool falls_through = translate_block(translator);
    translator->divergent_depth--;
    translator->loop = outer;
    translator->position++;

    struct insn *end = close_scope(builder, OP_ENDLOOP);
    if (falls_through)
        take_loop_edge(translator, &loop, end, body);
    for_each_item (changed, &loop.variables) {
        /* Even a dead variable must not keep a value that the way out may have skipped. */
        set_variable(translator, changed->variable, ref_to(changed->at_exit ?: changed->at_top));
        if (!changed->at_exit)
            continue;
        changed->at_exit->scope = builder->scope;
        insn_insert_before(changed->at_exit, builder->cursor);
    }

    loop.variables.count = 0;
    translator->spare_loop_variables = loop.variables;
    marker->mode = (loop.breaks ? FLOW_BREAKS : 0) | (loop.continue_count ? FLOW_REJOINS : 0);
    translator->obstacles++;
    translator->slots->binary->loop_count++;
    return loop.breaks;
}

/* ---- The walk ---- */

/* Gives whether control goes on to the next instruction. */
static bool
translate_flow(struct translator *translator, const struct tgsi_instruction *instruction)
{
    if (!translator->lifetimes) {
        find_lifetimes(translator);
        VECTOR_RESERVE(translator->arena, &translator->merges, 1);
    }

    switch (instruction->opcode) {
    case TGSI_IF:
        return translate_if(translator, build_float_test(&translator->builder,
                                                         read_source(translator, instruction, 0, 0),
                                                         ISA_IF_LGU, translator->zero));
    case TGSI_UIF:
        return translate_if(translator, read_source(translator, instruction, 0, 0));
    case TGSI_BGNLOOP:
        return translate_loop(translator);
    case TGSI_BRK:
        translate_jump(translator, OP_BREAK);
        return false;
    case TGSI_CONT:
        translate_jump(translator, OP_CONTINUE);
        return false;
    default:
        translate_exit(translator, false);
        return false;
    }
}

/* Stops at the instruction that ends the block, and gives whether control reaches it. */
static bool
translate_block(struct translator *translator)
{
    while (!ends_block(next_opcode(translator))) {
        const struct tgsi_instruction *instruction =
            &translator->program->instructions.items[translator->position++];
        translator->builder.line = instruction->line;
        translator->builder.is_exact = instruction->precise;

        if (tgsi_opcodes[instruction->opcode].shape != TGSI_SHAPE_FLOW) {
            translate_instruction(translator, instruction);
        } else if (!translate_flow(translator, instruction)) {
            translator->position = find_block_end(translator);
            return false;
        }
    }
    return true;
}

void
nv50_from_tgsi(struct function *function, struct slots *slots)
{
    struct translator translator = {
        .arena = function->arena,
        .program = slots->program,
        .slots = slots,
    };
    builder_start(&translator.builder, function, 4 * (size_t)slots->program->instructions.count);
    start_registers(&translator);

    bool falls_through = translate_block(&translator);
    translator.builder.is_exact = false;
    if (falls_through)
        translate_exit(&translator, true);
    else if (!translator.has_placed_outputs)
        slots_place_outputs(slots);
}
