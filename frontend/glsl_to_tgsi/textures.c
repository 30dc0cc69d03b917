/* Texture operations. */
#include "frontend/glsl_to_tgsi/translator.h"

/* The lanes of each source, before they are gathered. */
struct lookup {
    struct tgsi_instruction instruction;
    struct scalar sources[TGSI_MOST_SOURCES][4];
};

static enum tgsi_texture_target
target_of(const struct ir_type *type)
{
    /* By dimension, then whether an array, then whether a shadow. */
    static const uint8_t targets[][2][2] = {
        [IR_DIMENSION_1D] = {{TGSI_TEXTURE_1D, TGSI_TEXTURE_SHADOW_1D},
                             {TGSI_TEXTURE_1D_ARRAY, TGSI_TEXTURE_SHADOW_1D_ARRAY}},
        [IR_DIMENSION_2D] = {{TGSI_TEXTURE_2D, TGSI_TEXTURE_SHADOW_2D},
                             {TGSI_TEXTURE_2D_ARRAY, TGSI_TEXTURE_SHADOW_2D_ARRAY}},
        [IR_DIMENSION_3D] = {{TGSI_TEXTURE_3D}},
        [IR_DIMENSION_CUBE] = {{TGSI_TEXTURE_CUBE, TGSI_TEXTURE_SHADOW_CUBE},
                               {TGSI_TEXTURE_CUBE_ARRAY, TGSI_TEXTURE_SHADOW_CUBE_ARRAY}},
        [IR_DIMENSION_RECTANGLE] = {{TGSI_TEXTURE_RECT, TGSI_TEXTURE_SHADOW_RECT}},
        [IR_DIMENSION_BUFFER] = {{TGSI_TEXTURE_BUFFER}},
        [IR_DIMENSION_MULTISAMPLE] = {{TGSI_TEXTURE_2D_MSAA}, {TGSI_TEXTURE_2D_ARRAY_MSAA}},
        [IR_DIMENSION_EXTERNAL] = {{TGSI_TEXTURE_2D}},
    };
    return targets[type->sampler.dimension][type->sampler.is_array][type->sampler.is_shadow];
}

static enum tgsi_opcode
opcode_of(enum ir_op op, const struct tgsi_texture_target_info *target)
{
    bool fills_w = target->dimensions + target->array == 4 || target->reference >= 3;
    switch (op) {
    case IR_OP_TEX:
        return target->reference == 4 ? TGSI_TEX2 : TGSI_TEX;
    case IR_OP_TXB:
        return fills_w ? TGSI_TXB2 : TGSI_TXB;
    case IR_OP_TXL:
        return fills_w ? TGSI_TXL2 : TGSI_TXL;
    case IR_OP_TXD:
        return TGSI_TXD;
    case IR_OP_TXF:
    case IR_OP_TXF_MS:
        return TGSI_TXF;
    case IR_OP_LOD:
        return TGSI_LODQ;
    case IR_OP_TG4:
        return TGSI_TG4;
    case IR_OP_TEXTURE_SAMPLES:
        return TGSI_TXQS;
    default:
        return TGSI_TXQ;
    }
}

static void
evaluate_operand(struct translator *translator, const struct ir_expr *expr,
                 enum ir_texture_operand which, struct scalar *result)
{
    if (expr->operands[which])
        evaluate(translator, expr->operands[which], result);
}

static struct scalar *
place_of_level(struct lookup *lookup)
{
    enum tgsi_opcode opcode = lookup->instruction.opcode;
    if (opcode == TGSI_TXQ)
        return &lookup->sources[0][0];
    return tgsi_opcodes[opcode].source_count > 1 ? &lookup->sources[1][0] : &lookup->sources[0][3];
}

static struct scalar *
place_of_reference(struct lookup *lookup)
{
    enum tgsi_opcode opcode = lookup->instruction.opcode;
    unsigned channel = tgsi_texture_targets[lookup->instruction.target].reference;
    if (channel < 4)
        return &lookup->sources[0][channel];
    return &lookup->sources[1][opcode == TGSI_TXB2 || opcode == TGSI_TXL2];
}

static void
project(struct translator *translator, struct lookup *lookup, struct scalar projector)
{
    const struct tgsi_texture_target_info *target =
        &tgsi_texture_targets[lookup->instruction.target];
    struct scalar *coordinate = lookup->sources[0];
    if (lookup->instruction.opcode == TGSI_TEX && !target->array && !target->cube &&
        !is_constant(projector)) {
        lookup->instruction.opcode = TGSI_TXP;
        coordinate[3] = projector;
        return;
    }

    struct scalar scale = compute_scalar(translator, IR_OP_RCP, IR_FLOAT, projector, projector);
    compute(translator, IR_OP_MUL, IR_FLOAT, target->dimensions,
            LANES(coordinate, splat(scale).lanes), coordinate);
    if (target->reference) {
        struct scalar *reference = place_of_reference(lookup);
        *reference = compute_scalar(translator, IR_OP_MUL, IR_FLOAT, *reference, scale);
    }
}

static void
prepare_lookup(struct translator *translator, const struct ir_expr *expr, struct lookup *lookup)
{
    struct tgsi_instruction *instruction = &lookup->instruction;
    instruction->target = target_of(expr->operands[IR_TEXTURE_SAMPLER]->type);
    instruction->opcode = opcode_of(expr->op, &tgsi_texture_targets[instruction->target]);
    instruction->source_count = tgsi_opcodes[instruction->opcode].source_count;

    evaluate_operand(translator, expr, IR_TEXTURE_COORDINATE, lookup->sources[0]);
    evaluate_operand(translator, expr, IR_TEXTURE_LOD, place_of_level(lookup));
    evaluate_operand(translator, expr, IR_TEXTURE_DDY, lookup->sources[2]);
    evaluate_operand(translator, expr, IR_TEXTURE_COMPARATOR, place_of_reference(lookup));
    if (expr->operands[IR_TEXTURE_PROJECTOR])
        project(translator, lookup,
                evaluate_scalar(translator, expr->operands[IR_TEXTURE_PROJECTOR]));

    const struct ir_expr *offset = expr->operands[IR_TEXTURE_OFFSET];
    if (offset && !ir_is_scalar_or_vector(offset->type))
        report_fatal(translator->compilation, (struct location){translator->line},
                     "Tesla cannot gather with four offsets");
    if (offset)
        evaluate(translator, offset, lookup->sources[instruction->source_count++]);

    for (unsigned i = 0; i < instruction->source_count; i++)
        instruction->sources[i] =
            gather(translator, lookup->sources[i], tgsi_positions_read(instruction, i));
}

static void
emit_lookup(struct translator *translator, const struct tgsi_instruction *lookup, uint32_t sampler)
{
    struct tgsi_instruction *instruction = emit_instruction(translator, lookup->opcode);
    *instruction = *lookup;
    instruction->sampler = sampler;
}

/* Tesla names its texture in the instruction, so a sampler that is chosen at run time takes an IF
 * for each one of its type in `candidates`. */
static void
look_up_among(struct translator *translator, const struct tgsi_instruction *lookup,
              const struct ir_type *type, struct scalar sampler, const struct place *candidates)
{
    spend_steps(translator, 1);
    if (candidates->type == type) {
        uint32_t number = candidates->word / 4;
        emit_if(translator,
                compute_scalar(translator, IR_OP_EQUAL, IR_UINT, sampler, constant_scalar(number)));
        emit_lookup(translator, lookup, number);
        emit_flow(translator, TGSI_ENDIF);
    } else if (candidates->type->has_sampler && candidates->type->base != IR_SAMPLER) {
        for (uint32_t i = 0; i < part_count(candidates->type); i++) {
            struct place part = *candidates;
            enter_part(&part, i);
            look_up_among(translator, lookup, type, sampler, &part);
        }
    }
}

static void
look_up_dynamically(struct translator *translator, const struct tgsi_instruction *lookup,
                    const struct ir_expr *sampler_expr, struct scalar sampler)
{
    emit_lanes_to(translator, TGSI_MOV, lookup->destination, lookup->write_mask,
                  LANES(splat(constant_scalar(0)).lanes));
    const struct ir_variable *root = ir_root_variable(sampler_expr);
    bool is_uniform = root && root->mode == IR_MODE_UNIFORM;
    const struct ir_shader *shader = translator->translation->shader;
    spend_steps(translator, shader->variables.count);
    for (uint32_t i = 0; i < shader->variables.count; i++) {
        const struct ir_variable *variable = shader->variables.items[i];
        if (variable->mode != IR_MODE_UNIFORM || !variable->is_used ||
            (is_uniform && variable != root))
            continue;
        struct place candidates;
        find_variable(translator, variable, &candidates);
        look_up_among(translator, lookup, sampler_expr->type, sampler, &candidates);
    }
}

void
evaluate_texture(struct translator *translator, const struct ir_expr *expr, struct scalar *result)
{
    struct lookup lookup = {
        .instruction = {.line = translator->line, .precise = translator->is_exact}};
    const struct ir_expr *sampler_expr = expr->operands[IR_TEXTURE_SAMPLER];
    struct scalar sampler = evaluate_scalar(translator, sampler_expr);
    prepare_lookup(translator, expr, &lookup);

    struct scalar channels[4];
    unsigned first = expr->op == IR_OP_QUERY_LEVELS ? 3 : 0;
    give_result(translator, &lookup.instruction, first_lanes(expr->type->rows) << first, channels);
    memcpy(result, channels + first, expr->type->rows * sizeof *result);

    if (is_constant(sampler))
        emit_lookup(translator, &lookup.instruction, sampler.index);
    else
        look_up_dynamically(translator, &lookup.instruction, sampler_expr, sampler);
}
