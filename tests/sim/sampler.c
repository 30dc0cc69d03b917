#include "tests/sim/sampler.h"

#include "tests/sim/floats.h"

enum { BORDER = -1 };

/* The two texels around a coordinate, and the weight of the second. */
struct span {
    int texels[2];
    double weight;
};

unsigned
texture_dimensions(const struct sim_texture *texture)
{
    switch (texture->target) {
    case SIM_TEXTURE_1D:
    case SIM_TEXTURE_1D_ARRAY:
    case SIM_TEXTURE_BUFFER:
        return 1;
    case SIM_TEXTURE_3D:
        return 3;
    default:
        return 2;
    }
}

bool
texture_is_cube(const struct sim_texture *texture)
{
    return texture->target == SIM_TEXTURE_CUBE || texture->target == SIM_TEXTURE_CUBE_ARRAY;
}

bool
texture_has_layers(const struct sim_texture *texture)
{
    return texture->target == SIM_TEXTURE_1D_ARRAY || texture->target == SIM_TEXTURE_2D_ARRAY ||
           texture_is_cube(texture);
}

static int
level_size(const struct sim_level *level, unsigned axis)
{
    const uint32_t sizes[] = {level->width, level->height, level->depth};
    return sizes[axis];
}

double
texture_scale(const struct sim_texture *texture, unsigned level, unsigned axis)
{
    return texture->target == SIM_TEXTURE_RECT ? 1 : level_size(&texture->levels[level], axis);
}

/* NaN gives `lowest`. */
static double
clamp(double value, double lowest, double highest)
{
    return value > highest ? highest : value >= lowest ? value : lowest;
}

double
texture_adjust_lod(const struct sim_texture *texture, double lod)
{
    lod += texture->lod_bias;
    return texture->clamps_lod ? clamp(lod, texture->min_lod, texture->max_lod) : lod;
}

double
texture_level(const struct sim_texture *texture, double lod)
{
    if (texture->mip_filter == SIM_MIP_NONE)
        return 0;
    if (texture->mip_filter == SIM_MIP_NEAREST)
        lod = ceil(lod + 0.5) - 1;
    return clamp(lod, 0, texture->level_count - 1);
}

static int
wrap_texel(int64_t texel, int size, enum sim_wrap wrap)
{
    if (texel >= 0 && texel < size)
        return texel;
    int64_t period = 2 * (int64_t)size, phase = (texel % period + period) % period;
    switch (wrap) {
    case SIM_WRAP_REPEAT:
        return phase % size;
    case SIM_WRAP_MIRROR:
        return MIN(phase, period - 1 - phase);
    case SIM_WRAP_EDGE:
        return texel < 0 ? 0 : size - 1;
    default:
        return BORDER;
    }
}

static struct span
find_span(const struct sim_texture *texture, const struct lookup *lookup, unsigned level,
          unsigned axis, enum sim_filter filter)
{
    int size = level_size(&texture->levels[level], axis);
    enum sim_wrap wrap = texture_is_cube(texture) ? SIM_WRAP_EDGE : texture->wrap[axis];
    double place = lookup->coordinates[axis] * texture_scale(texture, level, axis);
    if (wrap == SIM_WRAP_CLAMP) {
        place = clamp(place, 0, size);
        wrap = filter == SIM_FILTER_LINEAR ? SIM_WRAP_BORDER : SIM_WRAP_EDGE;
    }
    place = isnan(place) ? 0 : clamp(place, -0x1p40, 0x1p40);
    place += lookup->offsets[axis] - (filter == SIM_FILTER_LINEAR ? 0.5 : 0);

    double first = floor(place);
    return (struct span){
        {wrap_texel((int64_t)first, size, wrap), wrap_texel((int64_t)first + 1, size, wrap)},
        filter == SIM_FILTER_LINEAR ? place - first : 0,
    };
}

static void
find_spans(const struct sim_texture *texture, const struct lookup *lookup, unsigned level,
           enum sim_filter filter, struct span spans[3])
{
    unsigned dimensions = texture_dimensions(texture);
    for (unsigned axis = 0; axis < 3; axis++)
        spans[axis] =
            axis < dimensions ? find_span(texture, lookup, level, axis, filter) : (struct span){0};
    if (texture_has_layers(texture))
        spans[2].texels[0] = MIN(lookup->layer, texture->levels[level].depth - 1);
}

static struct texel
stored_texel(const struct sim_level *level, size_t x, size_t y, size_t z)
{
    struct texel texel;
    memcpy(&texel, level->texels + 4 * ((z * level->height + y) * level->width + x), sizeof texel);
    return texel;
}

/* Bit n of `corner` chooses the texel on axis n. */
static struct texel
corner_texel(const struct sim_texture *texture, const struct lookup *lookup, unsigned level,
             const struct span spans[3], unsigned corner)
{
    int x = spans[0].texels[corner & 1], y = spans[1].texels[corner >> 1 & 1];
    int z = spans[2].texels[corner >> 2];
    struct texel texel;
    if (x == BORDER || y == BORDER || z == BORDER)
        memcpy(&texel, texture->border, sizeof texel);
    else
        texel = stored_texel(&texture->levels[level], x, y, z);
    if (!texture->compares)
        return texel;

    bool passes =
        texture->comparison == ISA_IF_LGE ||
        texture->comparison & float_order(float_to_bits(lookup->reference), texel.words[0]);
    uint32_t result = passes ? FLOAT_ONE : 0;
    return (struct texel){{result, result, result, FLOAT_ONE}};
}

static struct texel
swizzle(const struct sim_texture *texture, struct texel texel)
{
    struct texel result = texel;
    for (unsigned component = 0; component < 4; component++) {
        enum sim_swizzle choice = texture->swizzle[component];
        if (choice == SIM_SWIZZLE_ONE)
            result.words[component] = texture->integer ? 1 : FLOAT_ONE;
        else if (choice == SIM_SWIZZLE_ZERO)
            result.words[component] = 0;
        else if (choice != SIM_SWIZZLE_SAME)
            result.words[component] = texel.words[choice - SIM_SWIZZLE_R];
    }
    return result;
}

static void
accumulate_level(const struct sim_texture *texture, const struct lookup *lookup, unsigned level,
                 enum sim_filter filter, double share, double sums[4])
{
    struct span spans[3];
    find_spans(texture, lookup, level, filter, spans);
    for (unsigned corner = 0; corner < 1U << texture_dimensions(texture); corner++) {
        double weight = share;
        for (unsigned axis = 0; axis < 3; axis++)
            weight *= corner >> axis & 1 ? spans[axis].weight : 1 - spans[axis].weight;
        if (weight == 0)
            continue;
        struct texel texel = corner_texel(texture, lookup, level, spans, corner);
        for (unsigned component = 0; component < 4; component++)
            sums[component] += weight * bits_to_float(texel.words[component]);
    }
}

struct texel
texture_sample(const struct sim_texture *texture, const struct lookup *lookup, double lod)
{
    enum sim_filter filter = lod > 0 ? texture->min_filter : texture->mag_filter;
    double between = texture_level(texture, lod);
    unsigned level = (unsigned)between;
    double next_share = between - level;
    if (texture->integer || (filter == SIM_FILTER_NEAREST && next_share == 0)) {
        struct span spans[3];
        find_spans(texture, lookup, level, SIM_FILTER_NEAREST, spans);
        return swizzle(texture, corner_texel(texture, lookup, level, spans, 0));
    }

    double sums[4] = {0};
    accumulate_level(texture, lookup, level, filter, 1 - next_share, sums);
    if (next_share > 0)
        accumulate_level(texture, lookup, level + 1, filter, next_share, sums);
    struct texel texel;
    for (unsigned component = 0; component < 4; component++)
        texel.words[component] = float_to_bits((float)sums[component]);
    return swizzle(texture, texel);
}

struct texel
texture_gather(const struct sim_texture *texture, const struct lookup *lookup)
{
    static const unsigned corners[4] = {2, 3, 1, 0};
    struct span spans[3];
    find_spans(texture, lookup, 0, SIM_FILTER_LINEAR, spans);

    struct texel gathered;
    for (unsigned component = 0; component < 4; component++)
        gathered.words[component] =
            swizzle(texture, corner_texel(texture, lookup, 0, spans, corners[component])).words[0];
    return gathered;
}

struct texel
texture_fetch(const struct sim_texture *texture, const uint32_t position[3], uint32_t level)
{
    if (level >= texture->level_count)
        return (struct texel){0};
    const struct sim_level *stored = &texture->levels[level];
    if (position[0] >= stored->width || position[1] >= stored->height ||
        position[2] >= stored->depth)
        return (struct texel){0};
    return swizzle(texture, stored_texel(stored, position[0], position[1], position[2]));
}
