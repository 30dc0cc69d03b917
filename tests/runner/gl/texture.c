#include "tests/runner/gl/texture.h"

enum { LARGEST_SIDE = 8192, INITIAL_MAX_LEVEL = 1000 };

struct texture *
texture_new(struct arena *arena, enum texture_target target, struct format format)
{
    struct texture *texture = ARENA_NEW(arena, struct texture);
    *texture = (struct texture){
        .target = target,
        .format = format,
        .max_level = INITIAL_MAX_LEVEL,
        .swizzle = {SIM_SWIZZLE_R, SIM_SWIZZLE_G, SIM_SWIZZLE_B, SIM_SWIZZLE_A},
        .sampling = {.mag_filter = SIM_FILTER_LINEAR,
                     .mip_filter = target == TARGET_RECT ? SIM_MIP_NONE : SIM_MIP_LINEAR,
                     .comparison = COMPARE_LESS | COMPARE_EQUAL},
    };
    return texture;
}

struct texel *
texture_add_level(struct trial *trial, struct texture *texture, unsigned level, struct extent size)
{
    if (level >= SIM_LEVELS || MIN(size.width, MIN(size.height, size.depth)) < 1 ||
        MAX(size.width, MAX(size.height, size.depth)) > LARGEST_SIDE)
        trial_fail(trial, "a texture has sides of 1 to %d and at most %d levels", LARGEST_SIDE,
                   SIM_LEVELS);

    size_t count = (size_t)size.width * size.height * size.depth;
    texture->levels[level].size = size;
    return texture->levels[level].texels = ARENA_ARRAY(trial->arena, struct texel, count);
}

struct extent
texture_next_size(const struct texture *texture, struct extent size)
{
    return (struct extent){MAX(size.width / 2, 1), MAX(size.height / 2, 1),
                           texture->target == TARGET_3D ? MAX(size.depth / 2, 1) : size.depth};
}

/* Takes the levels from the base down. False if one that a mipmap needs is missing. */
static bool
take_levels(const struct texture *texture, struct sim_texture *view)
{
    struct extent size = texture->levels[texture->base_level].size;
    for (unsigned level = texture->base_level; level < SIM_LEVELS; level++) {
        if (memcmp(&size, &texture->levels[level].size, sizeof size) != 0)
            return false;
        view->levels[view->level_count++] = (struct sim_level){
            size.width, size.height, size.depth, (const uint32_t *)texture->levels[level].texels};

        struct extent next = texture_next_size(texture, size);
        if (level >= texture->max_level || !memcmp(&next, &size, sizeof size))
            break;
        size = next;
    }
    return true;
}

static void
compose_swizzle(const struct texture *texture, bool scalar_result, struct sim_texture *view)
{
    static const enum sim_swizzle of_depth[][4] = {
        [DEPTH_RED] = {SIM_SWIZZLE_R, SIM_SWIZZLE_ZERO, SIM_SWIZZLE_ZERO, SIM_SWIZZLE_ONE},
        [DEPTH_LUMINANCE] = {SIM_SWIZZLE_R, SIM_SWIZZLE_R, SIM_SWIZZLE_R, SIM_SWIZZLE_ONE},
        [DEPTH_INTENSITY] = {SIM_SWIZZLE_R, SIM_SWIZZLE_R, SIM_SWIZZLE_R, SIM_SWIZZLE_R},
        [DEPTH_ALPHA] = {SIM_SWIZZLE_ZERO, SIM_SWIZZLE_ZERO, SIM_SWIZZLE_ZERO, SIM_SWIZZLE_R},
    };
    enum depth_mode mode = texture->depth_mode;
    if (mode == DEPTH_ALPHA && scalar_result)
        mode = DEPTH_INTENSITY;

    for (unsigned channel = 0; channel < 4; channel++) {
        enum sim_swizzle source = texture->swizzle[channel];
        bool of_texel = source <= SIM_SWIZZLE_A;
        view->swizzle[channel] =
            texture->holds_depth && of_texel ? of_depth[mode][source - SIM_SWIZZLE_R] : source;
    }
}

bool
texture_view(const struct texture *texture, bool shadow, bool scalar_shadows,
             struct sim_texture *view)
{
    if (texture->base_level >= SIM_LEVELS || !texture->levels[texture->base_level].texels)
        return false;

    *view = texture->sampling;
    view->target = texture->target == TARGET_MULTISAMPLE         ? SIM_TEXTURE_2D
                   : texture->target == TARGET_MULTISAMPLE_ARRAY ? SIM_TEXTURE_2D_ARRAY
                                                                 : (enum sim_target)texture->target;
    view->integer = format_is_integer(texture->format);
    view->compares = shadow;
    view->clamps_reference = texture->format.kind == FORMAT_UNORM;
    compose_swizzle(texture, shadow && scalar_shadows, view);
    return take_levels(texture, view) || view->mip_filter == SIM_MIP_NONE;
}
