/* Per-channel dead-code elimination, in one backward sweep that never copies the live set.
 *
 * Each live channel remembers the farthest read that waits for a value. Control flow is structured,
 * so a write is on every path to the rest of its own scope: if the farthest read is there, the
 * write ends the channel's life. Otherwise the channel is only hidden, from the writes before it,
 * until the sweep leaves that scope or passes a jump. What both arms of an IF hide is hidden in the
 * scope around it. A write is also dead if every read that waits lies where its own scope never
 * leads: in the ELSE that follows it, or past a jump.
 *
 * Before a loop is swept, a rehearsal finds what its body may read before writing it. That counts
 * as read from beyond the loop's end. */
#include "tgsi/passes/passes.h"

struct liveness {
    uint8_t live;   /* masks of channels */
    uint8_t hidden; /* by a write in the scope below, after `hidden_epoch` jumps */
    uint16_t hidden_depth;
    uint32_t hidden_scope_end;
    uint32_t hidden_epoch;
    uint32_t nearest_read; /* of any channel */
    uint32_t farthest_read[4];
};

struct scope {
    uint32_t end;      /* the position of the instruction that closes it */
    uint32_t else_end; /* for the first arm of two, that of the second */
    uint32_t loop_end;
    uint32_t unreached_start; /* what cannot run next, unless a loop comes round again */
    uint32_t unreached_end;
};

struct sweep {
    struct tgsi_program *program;
    struct arena *scratch;
    struct liveness *files[TGSI_FILE_ADDRESS + 1];
    uint8_t *indexed_reads; /* for each array, the channels that are read through an index */
    VECTOR(struct scope) scopes;
    uint32_t epoch; /* goes up at each jump */
    bool keep_temporaries;
    bool is_rehearsal;
    VECTOR(struct liveness *) rehearsed_reads;
};

static inline void
read_channels(struct sweep *sweep, struct liveness *liveness, unsigned channels, uint32_t position)
{
    for (unsigned fresh = channels & ~liveness->live; fresh; fresh &= fresh - 1)
        liveness->farthest_read[__builtin_ctz(fresh)] = position;
    liveness->nearest_read = position;
    liveness->live |= channels;
    liveness->hidden &= ~channels;
    if (UNLIKELY(sweep->is_rehearsal))
        VECTOR_PUSH(sweep->scratch, &sweep->rehearsed_reads, liveness);
}

static void
read_address(struct sweep *sweep, unsigned indirect, uint32_t position)
{
    if (indirect)
        read_channels(sweep, &sweep->files[TGSI_FILE_ADDRESS][(indirect - 1) / 4],
                      1 << (indirect - 1) % 4, position);
}

static inline void
read_register(struct sweep *sweep, enum tgsi_file file, uint32_t index, unsigned channels,
              uint32_t position)
{
    if (file <= TGSI_FILE_OUTPUT)
        read_channels(sweep, &sweep->files[file][index], channels, position);
    else if ((file == TGSI_FILE_INPUT || file == TGSI_FILE_SYSTEM_VALUE) && !sweep->is_rehearsal)
        tgsi_declarations_of(sweep->program, file)->items[index].usage_mask |= channels;
}

static void
read_from_array(struct sweep *sweep, const struct tgsi_operand *source, unsigned channels,
                uint32_t position)
{
    struct tgsi_array *array = &sweep->program->arrays.items[source->array - 1];
    array->usage_mask |= channels;
    if (!source->indirect)
        read_register(sweep, source->file, source->index, channels, position);
    else if (source->file == TGSI_FILE_TEMPORARY)
        sweep->indexed_reads[source->array - 1] |= channels;
    else if (source->file != TGSI_FILE_CONSTANT)
        for (uint32_t i = 0; i < array->count; i++)
            read_register(sweep, source->file, array->first + i, channels, position);
}

static inline void
read_operands(struct sweep *sweep, const struct tgsi_instruction *instruction, uint32_t position)
{
    bool is_lanewise = tgsi_opcodes[instruction->opcode].shape == TGSI_SHAPE_LANES;
    for (unsigned i = 0; i < instruction->source_count; i++) {
        const struct tgsi_operand *source = &instruction->sources[i];
        if (UNLIKELY(source->indirect | source->dimension_indirect)) {
            read_address(sweep, source->indirect, position);
            read_address(sweep, source->dimension_indirect, position);
        } else if (source->file == TGSI_FILE_CONSTANT || source->file == TGSI_FILE_IMMEDIATE) {
            continue;
        }

        unsigned positions =
            is_lanewise ? instruction->write_mask : tgsi_positions_read(instruction, i);
        unsigned channels = tgsi_swizzle_mask(source->swizzle, positions);
        if (UNLIKELY(source->array))
            read_from_array(sweep, source, channels, position);
        else
            read_register(sweep, source->file, source->index, channels, position);
    }
    if (UNLIKELY(instruction->destination.indirect))
        read_address(sweep, instruction->destination.indirect, position);
}

static void
read_outputs(struct sweep *sweep, uint32_t position)
{
    const struct tgsi_declarations *outputs = &sweep->program->outputs;
    for (uint32_t i = 0; i < outputs->count; i++)
        read_register(sweep, TGSI_FILE_OUTPUT, i, outputs->items[i].declared_mask, position);
}

static inline unsigned
hidden_channels(const struct sweep *sweep, const struct liveness *liveness)
{
    bool holds = liveness->hidden && liveness->hidden_epoch == sweep->epoch &&
                 liveness->hidden_depth < sweep->scopes.count &&
                 sweep->scopes.items[liveness->hidden_depth].end == liveness->hidden_scope_end;
    return holds ? liveness->hidden : 0;
}

static inline unsigned
unreached_channels(const struct sweep *sweep, const struct liveness *liveness)
{
    const struct scope *scope = &sweep->scopes.items[sweep->scopes.count - 1];
    if (LIKELY(!scope->unreached_end) || liveness->nearest_read <= scope->unreached_start)
        return 0;
    unsigned channels = 0;
    for_each_bit (channel, liveness->live)
        channels |= (liveness->farthest_read[channel] < scope->unreached_end) << channel;
    return channels;
}

static inline unsigned
needed_channels(const struct sweep *sweep, const struct tgsi_operand *destination)
{
    if (sweep->keep_temporaries && destination->file != TGSI_FILE_OUTPUT)
        return TGSI_XYZW;
    if (UNLIKELY(destination->indirect))
        return destination->file == TGSI_FILE_OUTPUT
                   ? TGSI_XYZW
                   : sweep->program->arrays.items[destination->array - 1].usage_mask;

    const struct liveness *liveness = &sweep->files[destination->file][destination->index];
    unsigned needed =
        liveness->live & ~hidden_channels(sweep, liveness) & ~unreached_channels(sweep, liveness);
    return destination->array ? needed | sweep->indexed_reads[destination->array - 1] : needed;
}

/* Ends the lives of the channels whose reads all lie in a scope, and gives the others. */
static inline unsigned
end_lives(struct liveness *liveness, unsigned channels, const struct scope *scope)
{
    for (unsigned rest = channels & liveness->live; rest; rest &= rest - 1)
        if (liveness->farthest_read[__builtin_ctz(rest)] < scope->end)
            liveness->live &= ~(rest & -rest);
    return channels & liveness->live;
}

static void
hide_channels(struct sweep *sweep, struct liveness *liveness, unsigned channels)
{
    unsigned depth = sweep->scopes.count - 1;
    const struct scope *scope = &sweep->scopes.items[depth];
    bool is_current = liveness->hidden_epoch == sweep->epoch;
    unsigned already = hidden_channels(sweep, liveness);
    if (!(channels & ~already))
        return;

    if (is_current && liveness->hidden_scope_end == scope->else_end &&
        !(channels & ~liveness->hidden)) {
        scope = &sweep->scopes.items[--depth];
        channels = end_lives(liveness, channels, scope);
    }
    liveness->hidden = channels | already;
    liveness->hidden_depth = depth;
    liveness->hidden_scope_end = scope->end;
    liveness->hidden_epoch = sweep->epoch;
}

static inline void
write_destination(struct sweep *sweep, const struct tgsi_instruction *instruction)
{
    const struct tgsi_operand *destination = &instruction->destination;
    if (destination->indirect)
        return;
    struct liveness *liveness = &sweep->files[destination->file][destination->index];
    const struct scope *scope = &sweep->scopes.items[sweep->scopes.count - 1];
    if (sweep->scopes.count == 1) {
        liveness->live &= ~instruction->write_mask;
        return;
    }
    unsigned read_beyond = end_lives(liveness, instruction->write_mask, scope);
    if (read_beyond)
        hide_channels(sweep, liveness, read_beyond);
}

/* `else_end` is 0 unless the sweep has just left an ELSE. */
static void
enter_scope(struct sweep *sweep, enum tgsi_opcode closing, uint32_t position, uint32_t else_end)
{
    struct scope scope = sweep->scopes.items[sweep->scopes.count - 1];
    scope.end = position;
    scope.else_end = else_end;
    if (closing == TGSI_ENDLOOP)
        scope.loop_end = position;
    if (else_end) {
        scope.unreached_start = position;
        scope.unreached_end = else_end;
    }
    VECTOR_PUSH(sweep->scratch, &sweep->scopes, scope);
}

static void
pass_control_flow(struct sweep *sweep, enum tgsi_opcode opcode, uint32_t position)
{
    uint32_t left_end =
        tgsi_opens_scope(opcode) ? sweep->scopes.items[--sweep->scopes.count].end : 0;
    if (tgsi_closes_scope(opcode))
        enter_scope(sweep, opcode, position, left_end);
    if (opcode == TGSI_BRK || opcode == TGSI_CONT || opcode == TGSI_RET) {
        struct scope *scope = &sweep->scopes.items[sweep->scopes.count - 1];
        scope->unreached_start = position;
        scope->unreached_end = scope->loop_end;
        sweep->epoch += opcode != TGSI_RET;
    }

    bool is_exit = opcode == TGSI_RET || opcode == TGSI_END;
    if (sweep->program->stage == NV50CC_STAGE_GEOMETRY ? opcode == TGSI_EMIT : is_exit)
        read_outputs(sweep, position);
}

/* Goes through the loop that ends at `end` as if every instruction were needed. */
static void
rehearse_loop(struct sweep *sweep, uint32_t end)
{
    uint32_t outer_depth = sweep->scopes.count;
    uint32_t position = end;
    sweep->is_rehearsal = true;
    sweep->rehearsed_reads.count = 0;
    do {
        const struct tgsi_instruction *instruction = &sweep->program->instructions.items[position];
        if (instruction->write_mask)
            write_destination(sweep, instruction);
        else
            pass_control_flow(sweep, instruction->opcode, position);
        read_operands(sweep, instruction, position--);
    } while (sweep->scopes.count > outer_depth);
    sweep->is_rehearsal = false;
    sweep->epoch++;

    for_each_item (read, &sweep->rehearsed_reads)
        for_each_bit (channel, (*read)->live)
            (*read)->farthest_read[channel] = MAX((*read)->farthest_read[channel], end);
}

static void
note_output_written(struct tgsi_program *program, const struct tgsi_instruction *instruction)
{
    const struct tgsi_operand *destination = &instruction->destination;
    struct tgsi_array reach = {.first = destination->index, .count = 1};
    if (destination->indirect)
        reach = program->arrays.items[destination->array - 1];
    for (uint32_t i = reach.first; i < reach.first + reach.count; i++)
        program->outputs.items[i].usage_mask |=
            instruction->write_mask & program->outputs.items[i].declared_mask;
}

/* Tells whether an instruction without a destination stays. `*kept` is the next one that did. */
static bool
sweep_effect(struct sweep *sweep, enum tgsi_opcode opcode, uint32_t position,
             struct tgsi_instruction **kept)
{
    if (opcode == TGSI_ENDLOOP)
        rehearse_loop(sweep, position);
    pass_control_flow(sweep, opcode, position);

    bool opens_arm = opcode == TGSI_IF || opcode == TGSI_UIF || opcode == TGSI_ELSE;
    if (opens_arm && (*kept)->opcode == TGSI_ENDIF) {
        *kept += opcode != TGSI_ELSE;
        return false;
    }
    return opcode != TGSI_NOP;
}

static void
clear_usage(struct tgsi_program *program)
{
    for_each_item (input, &program->inputs)
        input->usage_mask = 0;
    for_each_item (output, &program->outputs)
        output->usage_mask = 0;
    for_each_item (value, &program->system_values)
        value->usage_mask = 0;
    for_each_item (array, &program->arrays)
        array->usage_mask = 0;
}

void
tgsi_remove_dead_code(struct tgsi_program *program, bool keep_temporaries, uint8_t *unwritten,
                      struct arena scratch)
{
    struct sweep sweep = {
        .program = program,
        .scratch = &scratch,
        .files =
            {
                [TGSI_FILE_TEMPORARY] =
                    ARENA_ARRAY(&scratch, struct liveness, program->temporary_count),
                [TGSI_FILE_OUTPUT] = ARENA_ARRAY(&scratch, struct liveness, program->outputs.count),
                [TGSI_FILE_ADDRESS] =
                    ARENA_ARRAY(&scratch, struct liveness, program->address_count),
            },
        .indexed_reads = ARENA_ARRAY(&scratch, uint8_t, program->arrays.count),
        .keep_temporaries = keep_temporaries,
    };
    VECTOR_PUSH(&scratch, &sweep.scopes, {.end = UINT32_MAX, .loop_end = UINT32_MAX});
    clear_usage(program);

    /* What stays gathers at the end of the array. */
    struct tgsi_instruction *first = program->instructions.items;
    struct tgsi_instruction *kept = first + program->instructions.count;
    for (uint32_t position = program->instructions.count; position--;) {
        struct tgsi_instruction *instruction = &first[position];
        if (instruction->write_mask) {
            unsigned needed =
                instruction->write_mask & needed_channels(&sweep, &instruction->destination);
            if (!needed)
                continue;
            instruction->write_mask = needed;
            write_destination(&sweep, instruction);
            if (instruction->destination.file == TGSI_FILE_OUTPUT)
                note_output_written(program, instruction);
        } else if (!sweep_effect(&sweep, instruction->opcode, position, &kept)) {
            continue;
        }
        read_operands(&sweep, instruction, position);
        *--kept = *instruction;
    }
    program->instructions.items = kept;
    program->instructions.count -= kept - first;
    program->instructions.capacity -= kept - first;

    for (uint32_t i = 0; unwritten && i < program->temporary_count; i++)
        unwritten[i] = sweep.files[TGSI_FILE_TEMPORARY][i].live;
}
