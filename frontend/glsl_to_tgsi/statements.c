/* Statements: assignments, branches, jumps and inlined calls. */
#include "frontend/glsl_to_tgsi/translator.h"

enum {
    DEEPEST_BLOCKS = 16 * LIMIT_NESTING, /* calls included: it bounds the walk's recursion */
    DEEPEST_OPEN_ELSE = 32,
};

static NOINLINE void
assign(struct translator *translator, const struct ir_expr *target, unsigned mask,
       const struct ir_expr *value_expr)
{
    struct scalar small[LARGEST_MATRIX];
    struct scalar *value = room_for(translator, value_expr->type, small);
    evaluate(translator, value_expr, value);
    write_expr(translator, target, mask, value);
}

void
set_running(struct translator *translator, const struct region *region, bool is_running)
{
    /* A jump that is under no IF ends the walk of its region, so nothing tests the flag. */
    if (!region->has_flag || (!is_running && translator->scope == region->scope))
        return;
    struct scalar flag = constant_scalar(is_running ? IR_TRUE : 0);
    emit_lanes_to(translator, TGSI_MOV, tgsi_register(TGSI_FILE_TEMPORARY, region->running), TGSI_X,
                  LANES(&flag));
}

/* Only a jump within an IF or a loop leaves it open whether the rest of a block runs. */
static bool
may_branch(const struct ir_block *block)
{
    for_each_statement (statement, block)
        if (statement->kind == IR_IF || statement->kind == IR_LOOP)
            return true;
    return false;
}

void
enter_region(struct translator *translator, struct region *region, enum region_kind kind,
             const struct ir_statement *statement, bool needs_flag)
{
    *region = (struct region){
        .kind = kind,
        .outer = translator->region,
        .statement = statement,
        .scope = translator->scope,
        .has_flag = needs_flag,
    };
    if (needs_flag)
        region->running = tgsi_new_temporary(translator->program).index;
    translator->region = region;
}

static unsigned
translate_return(struct translator *translator, const struct ir_statement *statement)
{
    const struct region *region = translator->region;
    for (;; region = region->outer) {
        if (region->kind != REGION_REAL_LOOP)
            set_running(translator, region, false);
        if (region->kind == REGION_FUNCTION)
            break;
    }
    if (statement->value && region->statement && region->statement->result)
        assign(translator, region->statement->result->reference, 0, statement->value);
    if (translator->region->kind == REGION_REAL_LOOP)
        emit_flow(translator, TGSI_BRK);
    return RETURNS;
}

static unsigned
translate_loop_jump(struct translator *translator, enum outcome jump)
{
    const struct region *loop = translator->region;
    if (loop->kind == REGION_UNROLLED_LOOP) {
        set_running(translator, loop, false);
        return jump;
    }
    if (jump == BREAKS) {
        emit_flow(translator, TGSI_BRK);
        return BREAKS;
    }
    unsigned outcomes = translate_block(translator, &loop->statement->step);
    if (outcomes & FALLS_THROUGH)
        emit_flow(translator, TGSI_CONT);
    return (outcomes & ~FALLS_THROUGH) | CONTINUES;
}

/* After `if (c) return;` it leaves the ELSE open, so that the rest of the block needs no flag. */
static unsigned
translate_if(struct translator *translator, const struct ir_statement *statement)
{
    struct scalar condition = evaluate_scalar(translator, statement->condition);
    if (is_constant(condition))
        return translate_block(translator,
                               condition.index ? &statement->then_block : &statement->else_block);

    bool is_in_real_loop = translator->region->kind == REGION_REAL_LOOP;
    emit_if(translator, condition);
    unsigned first = translate_block(translator, &statement->then_block);
    if (!statement->else_block.first && (first & FALLS_THROUGH || is_in_real_loop)) {
        emit_flow(translator, TGSI_ENDIF);
        return first | FALLS_THROUGH;
    }
    emit_flow(translator, TGSI_ELSE);
    unsigned second = translate_block(translator, &statement->else_block);
    if (first & FALLS_THROUGH || second != FALLS_THROUGH || is_in_real_loop ||
        translator->outer_scopes.count > DEEPEST_OPEN_ELSE)
        emit_flow(translator, TGSI_ENDIF);
    return first | second;
}

static void
translate_discard(struct translator *translator, const struct ir_expr *condition_expr)
{
    struct scalar condition =
        condition_expr ? evaluate_scalar(translator, condition_expr) : constant_scalar(IR_TRUE);
    if (!is_constant(condition)) {
        emit_if(translator, condition);
        emit_instruction(translator, TGSI_KILL);
        emit_flow(translator, TGSI_ENDIF);
    } else if (condition.index) {
        emit_instruction(translator, TGSI_KILL);
    }
}

/* An array of uniforms that the callee only reads is not copied, and so can still be indexed. */
static NOINLINE void
pass_argument(struct translator *translator, const struct ir_variable *parameter,
              const struct ir_expr *argument)
{
    struct storage *storage = storage_of(translator, parameter);
    storage->alias = NULL;
    if (parameter->mode == IR_MODE_PARAMETER_OUT)
        return;

    const struct ir_variable *root = ir_root_variable(argument);
    if (root && !parameter->is_written && !ir_is_scalar_or_vector(parameter->type) &&
        parameter->has_dynamic_index) {
        struct place place;
        find_place(translator, argument, &place);
        if (place.file == TGSI_FILE_CONSTANT && !place.terms) {
            storage->alias = arena_copy(translator->arena, &place, sizeof place);
            return;
        }
    }
    assign(translator, parameter->reference, 0, argument);
}

void
inline_body(struct translator *translator, const struct ir_block *body,
            const struct ir_statement *call)
{
    struct region region;
    enter_region(translator, &region, REGION_FUNCTION, call, may_branch(body));
    set_running(translator, &region, true);
    translate_block(translator, body);
    translator->region = region.outer;
}

static void
translate_call(struct translator *translator, const struct ir_statement *call)
{
    const struct ir_function *callee = call->callee->definition;
    struct ir_variable *const *parameters = callee->parameters.items;
    for (uint32_t i = 0; i < callee->parameters.count; i++)
        pass_argument(translator, parameters[i], call->arguments[i]);

    inline_body(translator, &callee->body, call);

    translator->line = call->line;
    for (uint32_t i = 0; i < callee->parameters.count; i++)
        if (parameters[i]->mode != IR_MODE_PARAMETER_IN)
            assign(translator, call->arguments[i], 0, parameters[i]->reference);
}

static void
emit_to_stream(struct translator *translator, enum tgsi_opcode opcode)
{
    struct tgsi_operand stream = tgsi_new_bits(translator->arena, translator->program, 0);
    emit_instruction(translator, opcode)->sources[0] = stream;
}

static unsigned
translate_statement(struct translator *translator, const struct ir_statement *statement)
{
    spend_steps(translator, 1);
    translator->line = statement->line;
    translator->is_exact = statement->is_exact;
    switch (statement->kind) {
    case IR_ASSIGN:
        assign(translator, statement->target, statement->write_mask, statement->value);
        break;
    case IR_IF:
        return translate_if(translator, statement);
    case IR_LOOP:
        return translate_loop(translator, statement);
    case IR_BREAK:
        return translate_loop_jump(translator, BREAKS);
    case IR_CONTINUE:
        return translate_loop_jump(translator, CONTINUES);
    case IR_RETURN:
        return translate_return(translator, statement);
    case IR_DISCARD:
        translate_discard(translator, statement->condition);
        break;
    case IR_CALL:
        translate_call(translator, statement);
        break;
    case IR_EMIT_VERTEX:
        write_outputs(translator);
        emit_to_stream(translator, TGSI_EMIT);
        break;
    case IR_END_PRIMITIVE:
        emit_to_stream(translator, TGSI_ENDPRIM);
        break;
    default:
        report_fatal(translator->compilation, (struct location){statement->line},
                     "Tesla has no barrier in this stage");
    }
    return FALLS_THROUGH;
}

static void
close_ifs(struct translator *translator, uint32_t depth)
{
    while (translator->outer_scopes.count > depth)
        emit_flow(translator, TGSI_ENDIF);
}

unsigned
translate_block(struct translator *translator, const struct ir_block *block)
{
    if (++translator->block_depth > DEEPEST_BLOCKS)
        report_fatal(translator->compilation, (struct location){translator->line},
                     "calls and blocks nest deeper than the limit of %d levels", DEEPEST_BLOCKS);

    const struct region *region = translator->region;
    uint32_t depth = translator->outer_scopes.count;
    unsigned outcomes = FALLS_THROUGH;
    for_each_statement (statement, block) {
        uint32_t depth_before = translator->outer_scopes.count;
        unsigned latest = translate_statement(translator, statement);
        outcomes = (outcomes & ~FALLS_THROUGH) | latest;
        if (!(latest & FALLS_THROUGH) || translator->unrolling_failed)
            break;

        bool is_guarded = translator->outer_scopes.count > depth_before;
        if (latest != FALLS_THROUGH && region->kind != REGION_REAL_LOOP && !is_guarded) {
            close_ifs(translator, depth);
            emit_if(translator, register_scalar(TGSI_FILE_TEMPORARY, region->running, 0));
        }
    }
    close_ifs(translator, depth);
    translator->block_depth--;
    return outcomes;
}
