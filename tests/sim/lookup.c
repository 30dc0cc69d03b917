/* The texture instructions: from a quad's registers to lookups, and back. */
#include "tests/sim/floats.h"
#include "tests/sim/machine.h"
#include "tests/sim/sampler.h"

enum { LAST_LAYER = 511, CUBE_FACES = 6, LOD_UNITS = 256 };

struct operation {
    struct machine *machine;
    const struct isa_insn *insn;
    const struct sim_texture *texture;
    bool cube;
    unsigned coordinate_count;
};

/* For each face: the axis that points at it, then the axes of s and t, each with its sign. */
static const struct {
    uint8_t axis;
    int8_t sign;
} cube_faces[CUBE_FACES][3] = {
    {{0, 1}, {2, -1}, {1, -1}}, {{0, -1}, {2, 1}, {1, -1}}, {{1, 1}, {0, 1}, {2, 1}},
    {{1, -1}, {0, 1}, {2, -1}}, {{2, 1}, {0, 1}, {1, -1}},  {{2, -1}, {0, -1}, {1, -1}},
};

static uint32_t
argument(const struct operation *operation, unsigned index, unsigned lane)
{
    const struct isa_insn *insn = operation->insn;
    if (index >= insn->texture.argument_count)
        return 0;
    return operation->machine->warp->registers[insn->result.value + index][lane];
}

static double
float_argument(const struct operation *operation, unsigned index, unsigned lane)
{
    return float_value(argument(operation, index, lane));
}

static unsigned
cube_face(const struct operation *operation, unsigned lane)
{
    unsigned major = 0;
    for (unsigned axis = 1; axis < 3; axis++)
        if (fabs(float_argument(operation, axis, lane)) >=
            fabs(float_argument(operation, major, lane)))
            major = axis;
    return 2 * major + (float_argument(operation, major, lane) < 0);
}

static void
read_coordinates(const struct operation *operation, unsigned lane, unsigned face,
                 double coordinates[3])
{
    for (unsigned axis = 0; axis < 3; axis++)
        coordinates[axis] = float_argument(operation, axis, lane);
    if (!operation->cube)
        return;

    double along[3];
    for (unsigned index = 0; index < 3; index++)
        along[index] = cube_faces[face][index].sign * coordinates[cube_faces[face][index].axis];
    coordinates[0] = (along[1] / fabs(along[0]) + 1) / 2;
    coordinates[1] = (along[2] / fabs(along[0]) + 1) / 2;
}

static void
check_cube_is_scaled(const struct operation *operation, unsigned lane, unsigned face)
{
    double largest = fabs(float_argument(operation, face / 2, lane));
    if (largest != 0 && fabs(largest - 1) > 1e-5 && !operation->machine->under_quadon)
        HAZARD(operation->machine, RULE_CUBE, "the largest of the cube's coordinates is %g, not 1",
               largest);
}

static struct lookup
read_lookup(const struct operation *operation, unsigned lane)
{
    const struct sim_texture *texture = operation->texture;
    struct lookup lookup = {.offsets = operation->insn->texture.offsets};
    unsigned face = operation->cube ? cube_face(operation, lane) : 0;
    read_coordinates(operation, lane, face, lookup.coordinates);

    unsigned next = operation->coordinate_count;
    if (texture_has_layers(texture) && !(operation->cube && texture->target == SIM_TEXTURE_CUBE))
        lookup.layer = argument(operation, next++, lane);
    uint32_t reference = argument(operation, next, lane);
    lookup.reference =
        float_value(texture->clamps_reference ? float_saturate(reference) : reference);

    bool is_prepared = texture_is_cube(texture) && !operation->cube;
    if (lookup.layer > LAST_LAYER && !is_prepared && !operation->machine->under_quadon)
        HAZARD(operation->machine, RULE_TEXTURE_ARGUMENTS, "the layer %u is not clamped to %d",
               lookup.layer, LAST_LAYER);
    if (operation->cube) {
        check_cube_is_scaled(operation, lane, face);
        uint32_t cubes = texture->levels[0].depth / CUBE_FACES;
        lookup.layer = CUBE_FACES * MIN(lookup.layer, cubes - 1) + face;
    }
    return lookup;
}

static bool
takes_derivatives(const struct machine *machine, const struct isa_insn *insn)
{
    bool is_implicit =
        insn->op == ISA_TEXAUTO || insn->op == ISA_TEXBIAS || insn->op == ISA_TEXQUERYLOD;
    return is_implicit && (machine->program->code.stage == NV50CC_STAGE_FRAGMENT ||
                           (insn->options & ISA_DERIVATIVES));
}

/* From the longer of the steps from the quad's first lane to its neighbours. */
static double
implicit_lod(const struct operation *operation, unsigned quad)
{
    unsigned face = operation->cube ? cube_face(operation, quad) : 0;
    double corners[3][3], longest = 0;
    for (unsigned lane = 0; lane < 3; lane++)
        read_coordinates(operation, quad + lane, face, corners[lane]);

    for (unsigned lane = 1; lane < 3; lane++) {
        double square = 0;
        for (unsigned axis = 0; axis < texture_dimensions(operation->texture); axis++) {
            double step = (corners[lane][axis] - corners[0][axis]) *
                          texture_scale(operation->texture, 0, axis);
            square += step * step;
        }
        longest = fmax(longest, square);
    }
    return log2(longest) / 2;
}

/* The hardware takes one bias or level for the whole quad. */
static double
explicit_lod(const struct operation *operation, unsigned quad)
{
    uint32_t lanes = operation->machine->lanes & 15U << quad;
    unsigned last = operation->insn->texture.argument_count - 1;
    uint32_t first = argument(operation, last, __builtin_ctz(lanes));
    for_each_bit (lane, lanes) {
        uint32_t own = argument(operation, last, lane);
        if (own != first && !float_is_zero(float_add(own, first ^ FLOAT_SIGN)))
            HAZARD(operation->machine, RULE_QUAD_LEVEL, "the bias or level differs within a quad");
    }
    return float_value(first);
}

static double
quad_lod(const struct operation *operation, unsigned quad)
{
    const struct isa_insn *insn = operation->insn;
    double lod = takes_derivatives(operation->machine, insn) ? implicit_lod(operation, quad) : 0;
    if (insn->op == ISA_TEXBIAS || insn->op == ISA_TEXLOD)
        lod += explicit_lod(operation, quad);
    return texture_adjust_lod(operation->texture, lod);
}

static struct texel
fetch(const struct operation *operation, unsigned lane)
{
    uint32_t position[3] = {0};
    unsigned next = 0;
    for (; next < operation->coordinate_count; next++)
        position[next] = argument(operation, next, lane) + operation->insn->texture.offsets[next];
    if (texture_has_layers(operation->texture))
        position[2] = argument(operation, next++, lane);
    return texture_fetch(operation->texture, position, argument(operation, next, lane));
}

static struct texel
query_size(const struct sim_texture *texture, uint32_t level)
{
    if (level >= texture->level_count)
        return (struct texel){{0, 0, 0, texture->level_count}};
    const struct sim_level *sizes = &texture->levels[level];
    if (texture->target == SIM_TEXTURE_1D_ARRAY)
        return (struct texel){{sizes->width, sizes->depth, 1, texture->level_count}};
    uint32_t depth = sizes->depth / (texture_is_cube(texture) ? CUBE_FACES : 1);
    return (struct texel){{sizes->width, sizes->height, depth, texture->level_count}};
}

static uint32_t
fixed_lod(double lod)
{
    return float_to_integer(float_to_bits((float)(lod * LOD_UNITS)), ISA_ROUND_NEAREST, true);
}

static struct texel
look_up(const struct operation *operation, unsigned lane, double lod)
{
    const struct sim_texture *texture = operation->texture;
    switch (operation->insn->op) {
    case ISA_TEXFETCH:
        return fetch(operation, lane);
    case ISA_TEXSIZE:
        return query_size(texture, argument(operation, 0, lane));
    case ISA_TEXQUERYLOD:
        return (struct texel){{fixed_lod(texture_level(texture, lod)), fixed_lod(lod)}};
    default:
        break;
    }

    struct lookup lookup = read_lookup(operation, lane);
    if (operation->insn->op == ISA_TEXPREP)
        return (struct texel){{float_result((float)lookup.coordinates[0]),
                               float_result((float)lookup.coordinates[1]), lookup.layer}};
    if (operation->insn->op == ISA_TEXGATHER)
        return texture_gather(texture, &lookup);
    return texture_sample(texture, &lookup, lod);
}

static struct operation
start_operation(struct machine *machine)
{
    static const uint32_t black[4] = {0, 0, 0, FLOAT_ONE};
    static const struct sim_texture unbound = {
        .target = SIM_TEXTURE_1D, .level_count = 1, .levels = {{1, 1, 1, black}}};

    const struct isa_insn *insn = &machine->step->insn;
    const struct sim_texture *texture = machine->environment->textures[insn->texture.unit];
    struct operation operation = {machine, insn, texture ? texture : &unbound};
    operation.cube = texture_is_cube(operation.texture) &&
                     ((insn->options & ISA_CUBE) || insn->op == ISA_TEXPREP);
    operation.coordinate_count = operation.cube ? 3 : texture_dimensions(operation.texture);

    for (unsigned index = 0; index < insn->texture.argument_count; index++) {
        unsigned number = insn->result.value + index;
        read_register(machine, number, machine->lanes);
        if (index < operation.coordinate_count && takes_derivatives(machine, insn))
            sim_check_derivative(machine, number);
    }
    return operation;
}

void
sim_run_texture(struct machine *machine)
{
    const struct isa_insn *insn = &machine->step->insn;
    struct operation operation = start_operation(machine);
    bool is_live = insn->options & ISA_LIVE;
    uint32_t skipped = is_live ? machine->warp->helpers | machine->warp->discarded : 0;

    sim_row results[4];
    for (unsigned quad = 0; quad < machine->width; quad += 4) {
        uint32_t lanes = machine->lanes & 15U << quad;
        double lod = lanes ? quad_lod(&operation, quad) : 0;
        for_each_bit (lane, lanes) {
            struct texel texel = look_up(&operation, lane, lod);
            for (unsigned component = 0; component < 4; component++)
                results[component][lane] =
                    skipped >> lane & 1 ? junk(component, lane) : texel.words[component];
        }
    }

    if (is_live)
        machine->sources_live_only = UINT32_MAX;
    unsigned next = insn->result.value;
    for_each_bit (component, insn->texture.mask)
        sim_write_register(machine, next++, results[component]);
}
