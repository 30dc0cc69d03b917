/* The texture functions. There are some two hundred names, but each is a stem, perhaps a sampler's
 * shape, and suffixes, as shadow + 2D + Proj + Lod + Offset; so a name is taken apart, and rules
 * say which parts go together. */
#include "frontend/glsl/builtins/builtins.h"
#include "frontend/glsl/parse/declarations.h"

#define DIMENSION_BIT(name) (1u << IR_DIMENSION_##name)

enum {
    PLAIN_DIMENSIONS = DIMENSION_BIT(1D) | DIMENSION_BIT(2D) | DIMENSION_BIT(3D),
    MIPMAPPED_DIMENSIONS = PLAIN_DIMENSIONS | DIMENSION_BIT(CUBE),
    ALL_STAGES = (1 << NV50CC_STAGE_COUNT) - 1,
};

struct texture_function {
    struct builtin_function function; /* its `op` is IR_OP_TEX where a bias may follow */
    /* The older names say which sampler they take. */
    bool names_sampler;
    uint8_t dimension;
    bool is_array;
    bool is_shadow;

    bool is_projective;
    bool has_offset;
    bool is_arb; /* ends in ARB */
    bool is_ext; /* ends in EXT */
};

/* ---- Names ---- */

static inline bool
take(const char **text, const char *part)
{
    size_t length = strlen(part);
    for (size_t i = 0; i < length; i++)
        if ((*text)[i] != part[i])
            return false;
    *text += length;
    return true;
}

static void
read_shape(const char **text, struct texture_function *texture)
{
    texture->names_sampler = true;
    if (take(text, "2DRect"))
        texture->dimension = IR_DIMENSION_RECTANGLE;
    else if (take(text, "2D"))
        texture->dimension = IR_DIMENSION_2D;
    else if (take(text, "Cube"))
        texture->dimension = IR_DIMENSION_CUBE;
    else if (take(text, "3D"))
        texture->dimension = IR_DIMENSION_3D;
    else if (take(text, "1D"))
        texture->dimension = IR_DIMENSION_1D;
    else if (take(text, "Buffer"))
        texture->dimension = IR_DIMENSION_BUFFER;
    else
        texture->names_sampler = false;
    if (texture->names_sampler && texture->dimension <= IR_DIMENSION_2D)
        texture->is_array = take(text, "Array");
}

static bool
read_composed_name(const char *text, struct texture_function *texture)
{
    uint8_t *op = &texture->function.op;
    texture->is_shadow = take(&text, "shadow");
    *op = texture->is_shadow           ? IR_OP_TEX
          : take(&text, "texelFetch")  ? IR_OP_TXF
          : take(&text, "textureSize") ? IR_OP_TXS
          : take(&text, "texture")     ? IR_OP_TEX
                                       : IR_OP_CONSTANT;
    read_shape(&text, texture);
    if (*op == IR_OP_TEX) {
        texture->is_projective = take(&text, "Proj");
        *op = take(&text, "Lod") ? IR_OP_TXL : take(&text, "Grad") ? IR_OP_TXD : IR_OP_TEX;
    }
    texture->has_offset = *op != IR_OP_TXS && take(&text, "Offset");
    if (texture->names_sampler && !texture->has_offset && !texture->is_array) {
        texture->is_arb = *op == IR_OP_TXD && take(&text, "ARB");
        texture->is_ext = *op == IR_OP_TEX && texture->is_shadow &&
                          texture->dimension == IR_DIMENSION_2D && take(&text, "EXT");
    }
    return *op && !*text && (texture->names_sampler || !texture->is_shadow);
}

static enum feature
feature_of_name(const struct parser *parser, const struct texture_function *texture)
{
    unsigned op = texture->function.op;
    if (!texture->names_sampler)
        return FEATURE_TEXTURE_FUNCTIONS;
    if (texture->is_arb || texture->is_ext)
        return texture->is_arb ? FEATURE_TEXTURE_GRAD_ARB : FEATURE_TEXTURE_SHADOW_ES;
    if (texture->has_offset || (op != IR_OP_TEX && op != IR_OP_TXL) ||
        (texture->is_shadow && texture->dimension == IR_DIMENSION_CUBE))
        return FEATURE_GPU_SHADER4;
    if (op == IR_OP_TXL && !stage_is(parser, NV50CC_STAGE_VERTEX) &&
        !parser_has(parser, FEATURE_TEXTURE_LOD_IN_ANY_STAGE))
        return FEATURE_TEXTURE_LOD_IN_ANY_STAGE;
    if (texture->is_array)
        return FEATURE_TEXTURE_ARRAY_FUNCTIONS;
    if (texture->dimension == IR_DIMENSION_RECTANGLE)
        return FEATURE_TEXTURE_RECTANGLE;
    if (texture->is_shadow || texture->dimension == IR_DIMENSION_1D)
        return FEATURE_DESKTOP;
    return texture->dimension == IR_DIMENSION_3D ? FEATURE_TEXTURE_3D : FEATURE_ALWAYS;
}

/* Whether any version of GLSL has this operation on such a sampler. */
static bool
operation_exists(const struct texture_function *texture, const struct ir_type *sampler)
{
    unsigned dimension = 1u << sampler->sampler.dimension;
    bool is_array = sampler->sampler.is_array;
    bool is_shadow = sampler->sampler.is_shadow;
    unsigned flat = PLAIN_DIMENSIONS | DIMENSION_BIT(RECTANGLE);
    if ((texture->has_offset && !(dimension & flat)) ||
        (texture->is_projective && (is_array || !(dimension & (flat | DIMENSION_BIT(EXTERNAL))))))
        return false;

    switch (texture->function.op) {
    case IR_OP_TEX:
        return !(dimension & (DIMENSION_BIT(BUFFER) | DIMENSION_BIT(MULTISAMPLE)));
    case IR_OP_TXL:
        return (dimension & MIPMAPPED_DIMENSIONS) &&
               !(is_shadow && ir_coordinate_count(sampler) > 2);
    case IR_OP_TXD:
        return (dimension & (flat | DIMENSION_BIT(CUBE))) &&
               !(is_shadow && ir_coordinate_count(sampler) > 3);
    case IR_OP_TXF:
        return !is_shadow && !(dimension & DIMENSION_BIT(CUBE));
    case IR_OP_TG4:
        return !is_shadow && (dimension & (DIMENSION_BIT(2D) | DIMENSION_BIT(CUBE)));
    case IR_OP_LOD:
    case IR_OP_QUERY_LEVELS:
        return dimension & MIPMAPPED_DIMENSIONS;
    case IR_OP_TEXTURE_SAMPLES:
        return dimension & DIMENSION_BIT(MULTISAMPLE);
    default:
        return true;
    }
}

static const struct texture_function *
find_irregular_name(const char *name)
{
#define FUNCTION(name, op, feature, stages)                                                        \
    {                                                                                              \
        name, NULL, NULL, IR_OP_##op, 0, FEATURE_##feature, stages                                 \
    }
    static const struct texture_function irregular[] = {
        {FUNCTION("textureGather", TG4, TEXTURE_GATHER, ALL_STAGES)},
        {FUNCTION("textureGatherOffset", TG4, TEXTURE_GATHER, ALL_STAGES), .has_offset = true},
        {FUNCTION("texture4", TG4, TEXTURE_4, ALL_STAGES), true, IR_DIMENSION_2D},
        {FUNCTION("textureQueryLOD", LOD, TEXTURE_QUERY_LOD, 1 << NV50CC_STAGE_FRAGMENT)},
        {FUNCTION("textureQueryLevels", QUERY_LEVELS, TEXTURE_QUERY_LEVELS, ALL_STAGES)},
        {FUNCTION("textureSamples", TEXTURE_SAMPLES, TEXTURE_SAMPLES, ALL_STAGES)},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(irregular); i++)
        if (!strcmp(irregular[i].function.name, name))
            return &irregular[i];
    return NULL;
}

const struct builtin_function *
texture_function_find(struct parser *parser, const struct word *name)
{
    if (!word_starts_with(name, "tex") && !word_starts_with(name, "shadow"))
        return NULL;
    struct texture_function texture = {.function.stages = ALL_STAGES};
    if (!read_composed_name(name->text, &texture))
        return (const struct builtin_function *)find_irregular_name(name->text);

    if (texture.names_sampler) {
        const struct ir_type *sampler =
            ir_sampler_type(texture.dimension, IR_FLOAT, texture.is_array, texture.is_shadow);
        bool is_cube_shadow = texture.is_shadow && texture.dimension == IR_DIMENSION_CUBE;
        if (!sampler || !operation_exists(&texture, sampler) || (texture.is_arb && is_cube_shadow))
            return NULL;
    }
    texture.function.feature = feature_of_name(parser, &texture);
    return arena_copy(parser->arena, &texture, sizeof texture);
}

bool
texture_function_is_legacy(const struct builtin_function *function)
{
    return ((const struct texture_function *)function)->names_sampler;
}

/* ---- Calls ---- */

/* A call whose arguments are being taken in order. */
struct lookup {
    struct parser *parser;
    const struct texture_function *texture;
    const struct ir_type *sampler;
    struct arguments arguments;
    uint32_t taken;
    bool has_failed;
    enum ir_op op;
    struct ir_expr *operands[IR_TEXTURE_OPERAND_COUNT];
};

static bool
takes_sampler(const struct parser *parser, const struct texture_function *texture,
              const struct ir_type *sampler)
{
    if (sampler->base != IR_SAMPLER || !operation_exists(texture, sampler))
        return false;
    unsigned dimension = sampler->sampler.dimension;
    if (!texture->names_sampler) {
        if (dimension == IR_DIMENSION_EXTERNAL)
            return parser_has(parser, FEATURE_TEXTURE_EXTERNAL_300);
        return !parser->language->is_es || !texture->has_offset || !sampler->sampler.is_shadow ||
               !sampler->sampler.is_array || texture->function.op != IR_OP_TEX;
    }
    if (dimension == IR_DIMENSION_EXTERNAL && texture->function.op == IR_OP_TEX &&
        parser_has(parser, FEATURE_TEXTURE_EXTERNAL_100))
        dimension = IR_DIMENSION_2D;
    bool takes_integers = parser_has(parser, FEATURE_GPU_SHADER4) && !texture->is_arb &&
                          texture->function.op != IR_OP_TG4;
    return dimension == texture->dimension && sampler->sampler.is_array == texture->is_array &&
           sampler->sampler.is_shadow == texture->is_shadow &&
           (sampler->sampler.result == IR_FLOAT || takes_integers);
}

/* NULL, and the lookup fails, if the next argument is absent or of another type. */
static struct ir_expr *
take_argument(struct lookup *lookup, enum ir_base base, unsigned rows)
{
    const struct ir_type *type = ir_vector_type(base, rows);
    if (lookup->taken < lookup->arguments.count) {
        struct value value = lookup->arguments.items[lookup->taken++].value;
        if (builtin_accepts(lookup->parser, value.expr->type, type))
            return parser_convert(lookup->parser, value, type);
    }
    lookup->has_failed = true;
    return NULL;
}

/* The comparator and the projector ride in the coordinate's last lanes. */
static void
take_coordinate(struct lookup *lookup)
{
    struct ir_builder *builder = &lookup->parser->builder;
    unsigned count = ir_coordinate_count(lookup->sampler);
    bool compares = lookup->sampler->sampler.is_shadow;
    bool projects = lookup->texture->is_projective;
    unsigned comparator_lane = MAX(count, 2);
    unsigned width = (compares ? MIN(comparator_lane + 1, 4) : count) + projects;
    if (projects && lookup->arguments.count > 1 &&
        lookup->arguments.items[1].value.expr->type->rows == 4)
        width = 4;

    struct ir_expr *packed = take_argument(lookup, IR_FLOAT, width);
    if (packed && width > count) {
        packed = ir_reusable(builder, packed);
        if (projects)
            lookup->operands[IR_TEXTURE_PROJECTOR] = ir_lanes(builder, packed, width - 1, 1);
        if (compares)
            lookup->operands[IR_TEXTURE_COMPARATOR] = ir_lanes(builder, packed, comparator_lane, 1);
        packed = ir_lanes(builder, packed, 0, count);
    } else if (compares) {
        lookup->operands[IR_TEXTURE_COMPARATOR] = take_argument(lookup, IR_FLOAT, 1);
    }
    lookup->operands[IR_TEXTURE_COORDINATE] = packed;
}

static bool
has_levels(const struct ir_type *sampler)
{
    return 1u << sampler->sampler.dimension & (MIPMAPPED_DIMENSIONS | DIMENSION_BIT(EXTERNAL));
}

/* The coordinate's lanes but for the layer. */
static unsigned
axis_count(const struct ir_type *sampler)
{
    return ir_coordinate_count(sampler) - sampler->sampler.is_array;
}

/* What comes between the sampler and any offset. */
static void
take_operands(struct lookup *lookup)
{
    const struct ir_type *sampler = lookup->sampler;
    struct ir_expr **operands = lookup->operands;
    if (lookup->op == IR_OP_TXF) {
        operands[IR_TEXTURE_COORDINATE] =
            take_argument(lookup, IR_INT, ir_coordinate_count(sampler));
        if (sampler->sampler.dimension == IR_DIMENSION_MULTISAMPLE)
            lookup->op = IR_OP_TXF_MS;
    } else if (lookup->op == IR_OP_LOD) {
        operands[IR_TEXTURE_COORDINATE] = take_argument(lookup, IR_FLOAT, axis_count(sampler));
    } else if (lookup->op <= IR_OP_TXD || lookup->op == IR_OP_TG4) {
        take_coordinate(lookup);
    }

    if (lookup->op == IR_OP_TXL) {
        operands[IR_TEXTURE_LOD] = take_argument(lookup, IR_FLOAT, 1);
    } else if (lookup->op == IR_OP_TXD) {
        operands[IR_TEXTURE_LOD] = take_argument(lookup, IR_FLOAT, axis_count(sampler));
        operands[IR_TEXTURE_DDY] = take_argument(lookup, IR_FLOAT, axis_count(sampler));
    } else if (lookup->op == IR_OP_TG4) {
        operands[IR_TEXTURE_LOD] = ir_int(&lookup->parser->builder, 0);
    } else if (lookup->op == IR_OP_TXF_MS ||
               ((lookup->op == IR_OP_TXF || lookup->op == IR_OP_TXS) && has_levels(sampler))) {
        operands[IR_TEXTURE_LOD] = take_argument(lookup, IR_INT, 1);
    }
}

static void
take_offset(struct lookup *lookup)
{
    struct ir_expr *offset = take_argument(lookup, IR_INT, axis_count(lookup->sampler));
    if (offset && !ir_is_constant(offset))
        parser_error(lookup->parser, lookup->arguments.items[lookup->taken - 1].value.position,
                     "a texel offset must be constant");
    lookup->operands[IR_TEXTURE_OFFSET] = offset;
}

static void
take_bias(struct lookup *lookup)
{
    const struct ir_type *sampler = lookup->sampler;
    bool is_layered_shadow = sampler->sampler.is_shadow && sampler->sampler.is_array &&
                             sampler->sampler.dimension != IR_DIMENSION_1D;
    bool is_old_form = lookup->texture->names_sampler && !lookup->texture->has_offset;
    if (!(1u << sampler->sampler.dimension & MIPMAPPED_DIMENSIONS) ||
        (is_layered_shadow && !is_old_form))
        return;
    if (!stage_is(lookup->parser, NV50CC_STAGE_FRAGMENT))
        parser_error(lookup->parser, lookup->arguments.items[lookup->taken].value.position,
                     "only a fragment shader can give a bias");
    lookup->op = IR_OP_TXB;
    lookup->operands[IR_TEXTURE_LOD] = take_argument(lookup, IR_FLOAT, 1);
}

static const struct ir_type *
result_type(const struct lookup *lookup)
{
    const struct ir_type *sampler = lookup->sampler;
    if (lookup->op == IR_OP_TXS)
        return ir_vector_type(IR_INT, ir_coordinate_count(sampler) -
                                          (sampler->sampler.dimension == IR_DIMENSION_CUBE));
    if (lookup->op == IR_OP_LOD)
        return ir_vector_type(IR_FLOAT, 2);
    if (lookup->op == IR_OP_QUERY_LEVELS || lookup->op == IR_OP_TEXTURE_SAMPLES)
        return ir_scalar_type(IR_INT);
    bool is_scalar =
        sampler->sampler.is_shadow && (!lookup->texture->names_sampler || lookup->texture->is_ext);
    return ir_vector_type(sampler->sampler.result, is_scalar ? 1 : 4);
}

struct ir_expr *
texture_function_call(struct parser *parser, const struct builtin_function *function,
                      struct arguments arguments)
{
    const struct texture_function *texture = (const struct texture_function *)function;
    if (!arguments.count || !takes_sampler(parser, texture, arguments.items[0].value.expr->type))
        return NULL;
    parser_settle_arguments(parser, arguments);
    struct ir_expr *sampler = arguments.items[0].value.expr;
    struct lookup lookup = {parser,    texture,    sampler->type,
                            arguments, .taken = 1, .op = function->op};
    lookup.operands[IR_TEXTURE_SAMPLER] = sampler;

    take_operands(&lookup);
    if (texture->has_offset)
        take_offset(&lookup);
    if (lookup.op == IR_OP_TEX && lookup.taken < arguments.count)
        take_bias(&lookup);
    if (lookup.has_failed || lookup.taken != arguments.count)
        return NULL;
    parser->costly_count++;
    return ir_texture(&parser->builder, lookup.op, result_type(&lookup), lookup.operands);
}
