/* Texture operations. The chip takes four arguments at most, wants cube coordinates scaled, and
 * works a quad at a time: a level or bias must be the same in all four lanes, and gradients come
 * only from the lanes' coordinates. */
#include "nv50/from_tgsi/translator.h"

enum { LAST_LAYER = 511, MULTISAMPLE_STAGE_BYTES = 0x80, LEVEL_FRACTION = 256 };

struct lookup {
    const struct tgsi_texture_target_info *target;
    unsigned op;
    unsigned options;
    struct isa_texture texture;
    struct value_ref arguments[6]; /* coordinates, layer, reference, bias or level */
    unsigned count;
};

static struct value_ref
build_component(struct builder *builder, struct insn *texture, unsigned component)
{
    return build_as_written(builder,
                            &(struct insn_recipe){OP_COMPONENT, component, .source_count = 1,
                                                  .sources = {ref_to(texture)}});
}

/* A lookup whose predicate fails leaves junk. */
static void
issue(struct builder *builder, const struct lookup *lookup, struct predicate predicate,
      unsigned mask, struct value_ref results[4])
{
    struct insn *texture;
    if (predicate.def) {
        texture = build_conditional(builder, lookup->op, lookup->arguments, lookup->count,
                                    predicate, NO_VALUE);
        texture->options = lookup->options;
        texture->texture = lookup->texture;
    } else {
        texture = build_texture(builder, lookup->op, lookup->options, lookup->texture,
                                lookup->arguments, lookup->count);
    }
    for_each_bit (component, mask)
        results[component] = build_component(builder, texture, component);
}

static void
require_gt215(const struct translator *translator, const char *feature)
{
    struct compilation *compilation = translator->slots->compilation;
    if (!compilation->settings->chip->has_gather)
        report_fatal(compilation, NO_LOCATION, "%s has no %s", compilation->settings->chip->name,
                     feature);
}

/* ---- Arguments ---- */

static void
scale_cube_coordinates(struct builder *builder, struct value_ref *coordinates)
{
    struct value_ref largest = build_modified(builder, coordinates[0], MOD_ABS);
    for (unsigned i = 1; i < 3; i++)
        largest = build_binary(builder, ISA_FMAX, largest,
                               build_modified(builder, coordinates[i], MOD_ABS));
    struct value_ref scale = build_unary(builder, ISA_RCP, largest);
    for (unsigned i = 0; i < 3; i++)
        coordinates[i] = build_product(builder, coordinates[i], scale);
}

static struct value_ref
read_reference(struct translator *translator, const struct tgsi_instruction *instruction,
               unsigned channel)
{
    if (channel < 4)
        return read_source(translator, instruction, 0, channel);
    bool follows_level = instruction->opcode == TGSI_TXB2 || instruction->opcode == TGSI_TXL2;
    return read_source(translator, instruction, 1, follows_level);
}

static void
read_coordinates(struct translator *translator, const struct tgsi_instruction *instruction,
                 struct lookup *lookup)
{
    struct builder *builder = &translator->builder;
    const struct tgsi_texture_target_info *target = lookup->target;
    bool is_query = instruction->opcode == TGSI_LODQ;
    struct value_ref scale = NO_VALUE;
    if (instruction->opcode == TGSI_TXP && !target->cube)
        scale = build_unary(builder, ISA_RCP, read_source(translator, instruction, 0, 3));

    for (unsigned i = 0; i < target->dimensions; i++) {
        struct value_ref coordinate = read_source(translator, instruction, 0, i);
        lookup->arguments[lookup->count++] =
            scale.def ? build_product(builder, coordinate, scale) : coordinate;
    }
    if (target->array) {
        struct value_ref layer = is_query
                                     ? translator->zero
                                     : read_source(translator, instruction, 0, target->dimensions);
        if (instruction->opcode != TGSI_TXF)
            layer = build_binary_by(builder, ISA_IMIN, build_unary(builder, ISA_F2I, layer),
                                    LAST_LAYER);
        lookup->arguments[lookup->count++] = layer;
    }
    if (target->reference && !is_query && instruction->opcode != TGSI_TXF) {
        struct value_ref reference = read_reference(translator, instruction, target->reference);
        lookup->arguments[lookup->count++] =
            scale.def ? build_product(builder, reference, scale) : reference;
    }
}

static void
read_offsets(struct translator *translator, const struct tgsi_instruction *instruction,
             struct lookup *lookup)
{
    for (unsigned i = 0; i < lookup->target->dimensions; i++) {
        struct value_ref offset =
            read_source(translator, instruction, instruction->source_count - 1, i);
        if (lookup->op == ISA_TEXFETCH && !(is_immediate(offset) && offset.def->value + 8 < 16))
            lookup->arguments[i] =
                build_binary(&translator->builder, ISA_IADD, lookup->arguments[i], offset);
        else if (is_immediate(offset) && offset.def->value + 8 < 16 && !lookup->target->cube)
            lookup->texture.offsets[i] = (int8_t)offset.def->value;
        else
            report_fatal(
                translator->slots->compilation, (struct location){instruction->line},
                "Tesla takes only constant texel offsets from -8 to 7, and none on a cube");
    }
}

/* Turns a cube array's direction and layer into a face's coordinates and a layer. */
static void
prepare_cube_array(struct builder *builder, struct lookup *lookup)
{
    struct lookup preparation = *lookup;
    preparation.op = ISA_TEXPREP;
    preparation.options = 0;
    preparation.count = 4;
    issue(builder, &preparation, (struct predicate){0}, TGSI_X | TGSI_Y | TGSI_Z,
          lookup->arguments);

    memmove(&lookup->arguments[3], &lookup->arguments[4], 2 * sizeof lookup->arguments[0]);
    lookup->count--;
    lookup->options &= ~ISA_CUBE;
}

/* ---- Multisampling: the samples lie side by side in a larger plain texture ---- */

static struct value_ref
samples_shift(struct translator *translator, unsigned unit, unsigned axis)
{
    return build_uniform(&translator->builder, NV50CC_DRIVER_BUFFER,
                         NV50CC_DRIVER_MULTISAMPLE_SHIFTS +
                             MULTISAMPLE_STAGE_BYTES * translator->program->stage + 8 * unit +
                             4 * axis);
}

static struct value_ref
samples_logarithm(struct translator *translator, unsigned unit)
{
    struct value_ref across = samples_shift(translator, unit, 0);
    return build_binary(&translator->builder, ISA_IADD, across, samples_shift(translator, unit, 1));
}

static void
aim_at_sample(struct translator *translator, struct lookup *lookup, struct value_ref sample)
{
    struct builder *builder = &translator->builder;
    unsigned unit = lookup->texture.unit;
    struct value_ref row =
        build_binary_by(builder, ISA_SHL, samples_logarithm(translator, unit), 3);
    struct value_ref entry = build_binary(builder, ISA_IADD, row, sample);

    for (unsigned axis = 0; axis < 2; axis++) {
        struct insn_recipe table = {.op = OP_UNIFORM,
                                    .bank = NV50CC_DRIVER_BUFFER,
                                    .value = NV50CC_DRIVER_SAMPLE_OFFSETS + 4 * axis};
        struct value_ref corner = build_binary(builder, ISA_SHL, lookup->arguments[axis],
                                               samples_shift(translator, unit, axis));
        lookup->arguments[axis] =
            build_binary(builder, ISA_IADD, corner, build_indexed(builder, table, entry, 3));
    }
}

/* ---- Lookups that differ within a quad ---- */

static bool
is_same_in_quad(struct value_ref ref)
{
    return ref.def->is_uniform || ref.def->op == ISA_INTERP_FLAT;
}

static struct value_ref
build_quad_operation(struct builder *builder, unsigned lane, unsigned operations,
                     struct value_ref theirs, struct value_ref own)
{
    return build_as_written(builder, &(struct insn_recipe){ISA_QUADOP, lane, .source_count = 2,
                                                           .quad_operations = operations,
                                                           .sources = {theirs, own}});
}

/* One lookup for the lanes that share each lane's bias. All four hold coordinates each time. */
static void
look_up_each_bias(struct builder *builder, const struct lookup *lookup, unsigned mask,
                  struct value_ref results[4])
{
    struct value_ref bias = build_unmodified(builder, lookup->arguments[lookup->count - 1]);
    for (unsigned lane = 0; lane < 4; lane++) {
        struct value_ref difference = build_quad_operation(
            builder, lane, ISA_QUAD_OPERATIONS(SUBR, SUBR, SUBR, SUBR), bias, bias);
        struct predicate shares = {difference.def, ISA_IF_E, .is_float = true};

        struct value_ref found[4];
        issue(builder, lookup, shares, mask, found);
        for_each_bit (component, mask)
            results[component] = !lane
                                     ? found[component]
                                     : ref_to(build_conditional(builder, ISA_MOV, &found[component],
                                                                1, shares, results[component]));
    }
}

/* Gives each lane of the quad the coordinates that `lane` would want it to have. */
static struct value_ref
spread_coordinate(struct translator *translator, unsigned lane, struct value_ref coordinate,
                  struct value_ref across_x, struct value_ref across_y)
{
    static const uint8_t steps_x[2] = {ISA_QUAD_OPERATIONS(MOV2, ADD, MOV2, ADD),
                                       ISA_QUAD_OPERATIONS(SUBR, MOV2, SUBR, MOV2)};
    static const uint8_t steps_y[2] = {ISA_QUAD_OPERATIONS(MOV2, MOV2, ADD, ADD),
                                       ISA_QUAD_OPERATIONS(SUBR, SUBR, MOV2, MOV2)};
    struct builder *builder = &translator->builder;

    struct value_ref spread = build_quad_operation(
        builder, lane, ISA_QUAD_OPERATIONS(ADD, ADD, ADD, ADD), coordinate, translator->zero);
    if (!is_float(across_x, 0))
        spread = build_quad_operation(builder, lane, steps_x[lane & 1], across_x, spread);
    if (!is_float(across_y, 0))
        spread = build_quad_operation(builder, lane, steps_y[lane >> 1], across_y, spread);
    return spread;
}

static void
look_up_each_gradient(struct translator *translator, const struct lookup *lookup,
                      struct value_ref gradients[2][3], unsigned mask, struct value_ref results[4])
{
    struct builder *builder = &translator->builder;
    for (unsigned lane = 0; lane < 4; lane++) {
        struct lookup round = *lookup;
        for (unsigned i = 0; i < lookup->target->dimensions; i++)
            round.arguments[i] = spread_coordinate(translator, lane, lookup->arguments[i],
                                                   gradients[0][i], gradients[1][i]);
        if (lookup->target->cube)
            scale_cube_coordinates(builder, round.arguments);

        struct value_ref found[4];
        issue(builder, &round, (struct predicate){0}, mask, found);
        for_each_bit (component, mask) {
            if (lane) {
                struct value_ref both[2] = {found[component], results[component]};
                found[component] = ref_to(build_unique(builder, OP_LANE_MERGE, both, 2));
                found[component].def->mode = lane;
            }
            results[component] = found[component];
        }
    }
}

/* An indexed operand is loaded first, since under quadon its $a would overwrite sleeping lanes'. */
static struct value_ref
ready_for_quad(struct builder *builder, struct value_ref ref)
{
    ref = build_unmodified(builder, ref);
    if (is_memory_or_immediate(ref.def) && ref.def->source_count)
        return ref_to(build_unique(builder, ISA_MOV, &ref, 1));
    return ref;
}

static void
look_up_with_gradients(struct translator *translator, const struct tgsi_instruction *instruction,
                       struct lookup *lookup, struct value_ref results[4])
{
    struct builder *builder = &translator->builder;
    struct value_ref gradients[2][3] = {0};
    for (unsigned i = 0; i < lookup->count; i++)
        lookup->arguments[i] = ready_for_quad(builder, lookup->arguments[i]);
    for (unsigned axis = 0; axis < 2; axis++)
        for (unsigned i = 0; i < lookup->target->dimensions; i++)
            gradients[axis][i] =
                ready_for_quad(builder, read_source(translator, instruction, 1 + axis, i));
    lookup->options |= ISA_DERIVATIVES;

    if (translator->program->stage == NV50CC_STAGE_FRAGMENT && !translator->divergent_depth &&
        !translator->has_lost_lanes) {
        look_up_each_gradient(translator, lookup, gradients, instruction->write_mask, results);
        return;
    }

    /* What was computed outside is missing from the lanes that wake. */
    bool shares_values = builder->shares_values;
    builder->shares_values = false;
    open_scope(builder, build_unique(builder, ISA_QUADON, NULL, 0));
    look_up_each_gradient(translator, lookup, gradients, instruction->write_mask, results);
    builder->shares_values = shares_values;
    close_scope(builder, ISA_QUADPOP);
    /* Out of the registers that are kept for quadon, which the next such lookup overwrites. */
    for_each_bit (component, instruction->write_mask) {
        results[component] = ref_to(build_unique(builder, OP_LEAVE_QUAD, &results[component], 1));
    }
}

/* ---- Queries ---- */

static void
query_size(struct translator *translator, const struct tgsi_instruction *instruction,
           struct lookup *lookup, struct value_ref results[4])
{
    struct builder *builder = &translator->builder;
    bool has_level = lookup->target->mipmapped && instruction->write_mask != TGSI_W;
    lookup->op = ISA_TEXSIZE;
    lookup->options = 0;
    lookup->arguments[lookup->count++] =
        has_level ? read_source(translator, instruction, 0, 0) : translator->zero;
    issue(builder, lookup, (struct predicate){0}, instruction->write_mask, results);

    if (lookup->target->multisample)
        for_each_bit (axis, instruction->write_mask & (TGSI_X | TGSI_Y))
            results[axis] = build_binary(builder, ISA_SHR, results[axis],
                                         samples_shift(translator, lookup->texture.unit, axis));
}

static void
query_level(struct translator *translator, struct lookup *lookup, unsigned mask,
            struct value_ref results[4])
{
    struct builder *builder = &translator->builder;
    require_gt215(translator, "query of a texture's level of detail");
    lookup->op = ISA_TEXQUERYLOD;
    mask &= TGSI_X | TGSI_Y;
    issue(builder, lookup, (struct predicate){0}, mask, results);
    for_each_bit (component, mask)
        results[component] = build_product(
            builder, build_unary_with(builder, ISA_I2F, 0, ISA_SIGNED, results[component]),
            build_float(builder, 1.0F / LEVEL_FRACTION));
}

/* ---- Entry ---- */

static void
add_bias_or_level(struct translator *translator, const struct tgsi_instruction *instruction,
                  struct lookup *lookup)
{
    enum tgsi_opcode opcode = instruction->opcode;
    bool is_bias = opcode == TGSI_TXB || opcode == TGSI_TXB2;
    struct value_ref amount = opcode == TGSI_TXB || opcode == TGSI_TXL
                                  ? read_source(translator, instruction, 0, 3)
                                  : read_source(translator, instruction, 1, 0);

    /* Outside a fragment shader the implicit level is 0. A shadow cube has no room for a bias. */
    bool is_implied =
        is_float(amount, 0) && (is_bias || translator->program->stage != NV50CC_STAGE_FRAGMENT);
    if (is_implied || (is_bias && lookup->target->cube && lookup->target->reference))
        return;
    lookup->op = is_bias ? ISA_TEXBIAS : is_same_in_quad(amount) ? ISA_TEXLOD : OP_TEXLOD_DIVERGENT;
    lookup->arguments[lookup->count++] = amount;
}

static void
add_fetch_level(struct translator *translator, const struct tgsi_instruction *instruction,
                struct lookup *lookup)
{
    lookup->op = ISA_TEXFETCH;
    if (lookup->target->multisample)
        aim_at_sample(translator, lookup, read_source(translator, instruction, 0, 3));
    lookup->arguments[lookup->count++] =
        lookup->target->mipmapped ? read_source(translator, instruction, 0, 3) : translator->zero;
}

static void
choose_operation(struct translator *translator, const struct tgsi_instruction *instruction,
                 struct lookup *lookup)
{
    switch (instruction->opcode) {
    case TGSI_TXB:
    case TGSI_TXL:
    case TGSI_TXB2:
    case TGSI_TXL2:
        add_bias_or_level(translator, instruction, lookup);
        break;
    case TGSI_TXF:
        add_fetch_level(translator, instruction, lookup);
        break;
    case TGSI_TG4:
        require_gt215(translator, "texture gather");
        if (!lookup->target->reference && !is_bits(read_source(translator, instruction, 1, 0), 0))
            report_fatal(translator->slots->compilation, (struct location){instruction->line},
                         "Tesla gathers only a texture's first component");
        lookup->op = ISA_TEXGATHER;
        break;
    default:
        break;
    }
}

static void
look_up(struct translator *translator, const struct tgsi_instruction *instruction,
        struct lookup *lookup, struct value_ref results[4])
{
    struct builder *builder = &translator->builder;
    read_coordinates(translator, instruction, lookup);
    choose_operation(translator, instruction, lookup);
    if (tgsi_has_texel_offset(instruction))
        read_offsets(translator, instruction, lookup);

    bool has_gradients = instruction->opcode == TGSI_TXD;
    if (lookup->target->cube && !has_gradients)
        scale_cube_coordinates(builder, lookup->arguments);
    if (lookup->target->cube && lookup->target->array && lookup->count > 4 && !has_gradients)
        prepare_cube_array(builder, lookup);
    if (lookup->count > 4 || (lookup->op == ISA_TEXFETCH && lookup->target->cube))
        report_fatal(translator->slots->compilation, (struct location){instruction->line},
                     "Tesla has no %s on a %s texture", tgsi_opcodes[instruction->opcode].name,
                     lookup->target->name);

    if (has_gradients)
        look_up_with_gradients(translator, instruction, lookup, results);
    else if (instruction->opcode == TGSI_LODQ)
        query_level(translator, lookup, instruction->write_mask, results);
    else if (lookup->op == ISA_TEXBIAS && !is_same_in_quad(lookup->arguments[lookup->count - 1]))
        look_up_each_bias(builder, lookup, instruction->write_mask, results);
    else
        issue(builder, lookup, (struct predicate){0}, instruction->write_mask, results);
}

void
translate_texture(struct translator *translator, const struct tgsi_instruction *instruction,
                  struct value_ref results[4])
{
    struct builder *builder = &translator->builder;
    const struct tgsi_texture_target_info *target = &tgsi_texture_targets[instruction->target];
    struct lookup lookup = {
        .target = target,
        .op = ISA_TEXAUTO,
        .options = target->cube ? ISA_CUBE : 0,
        .texture = {.unit = instruction->sampler, .sampler = instruction->sampler},
    };
    if (target->cube && target->array)
        require_gt215(translator, "cube map arrays");
    for (unsigned component = 0; component < 4; component++)
        results[component] = translator->zero;

    if (instruction->opcode == TGSI_TXQS) {
        struct value_ref logarithm = samples_logarithm(translator, instruction->sampler);
        results[0] = build_binary(builder, ISA_SHL, build_immediate(builder, 1), logarithm);
    } else if (instruction->opcode == TGSI_TXQ) {
        query_size(translator, instruction, &lookup, results);
    } else {
        look_up(translator, instruction, &lookup, results);
        translator->obstacles++;
    }
}
