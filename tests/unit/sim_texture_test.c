/* The sampler state that the corpus's vectors do not reach. */
#include "tests/support/rig.h"

/* Texel n of level l is 10 * l + n in red, and 1 in alpha. */
static struct sim_texture *
ramp(enum sim_target target, uint32_t width, uint32_t height, uint32_t depth, unsigned levels)
{
    struct sim_texture *texture = ARENA_NEW(test_arena(), struct sim_texture);
    *texture = (struct sim_texture){.target = target, .level_count = levels};
    for (unsigned level = 0; level < levels; level++) {
        struct sim_level *stored = &texture->levels[level];
        *stored = (struct sim_level){MAX(width >> level, 1), MAX(height >> level, 1), depth};
        size_t count = (size_t)stored->width * stored->height * depth;
        uint32_t *words = ARENA_ARRAY(test_arena(), uint32_t, 4 * count);
        for (size_t index = 0; index < count; index++) {
            words[4 * index] = float_to_bits((float)(10 * level + index));
            words[4 * index + 3] = float_to_bits(1);
        }
        stored->texels = words;
    }
    return texture;
}

/* The first argument varies across the quad. Gives the rig, with the results from $r0. */
static struct rig *
look_up(const struct sim_texture *texture, struct isa_insn lookup, const float first[4],
        uint32_t second, uint32_t third, uint32_t fourth)
{
    struct rig *rig = rig_new(NV50CC_STAGE_FRAGMENT);
    rig->environment.textures[0] = texture;
    rig_set_floats(rig, 0, first);
    assert_clean(rig, INTERPOLATE(0, 0), SET(1, second), SET(2, third), SET(3, fourth), lookup,
                 EXIT);
    return rig;
}

static const uint32_t *
red_at_level(const struct sim_texture *texture, const float coordinates[4], float lod)
{
    return look_up(texture, INSN(TEXLOD, R(0), TEXTURE(1, 2)), coordinates, float_to_bits(lod), 0,
                   0)
        ->warp.registers[0];
}

TEST(each_wrap_mode_finds_its_texel)
{
    static const float outside[4] = {-0.375F, -0.125F, 1.125F, 1.375F};
    struct sim_texture *texture = ramp(SIM_TEXTURE_1D, 4, 1, 1, 1);
    texture->border[0] = float_to_bits(9);
    assert_float_lanes(red_at_level(texture, outside, 0), 2, 3, 0, 1);
    texture->wrap[0] = SIM_WRAP_MIRROR;
    assert_float_lanes(red_at_level(texture, outside, 0), 1, 0, 3, 2);
    texture->wrap[0] = SIM_WRAP_EDGE;
    assert_float_lanes(red_at_level(texture, outside, 0), 0, 0, 3, 3);
    texture->wrap[0] = SIM_WRAP_BORDER;
    assert_float_lanes(red_at_level(texture, outside, 0), 9, 9, 9, 9);
    texture->wrap[0] = SIM_WRAP_CLAMP;
    texture->mag_filter = SIM_FILTER_LINEAR;
    assert_float_lanes(red_at_level(texture, outside, 0), 4.5F, 4.5F, 6, 6);
}

TEST(levels_are_chosen_blended_biased_and_clamped)
{
    static const float centres[4] = {0.125F, 0.375F, 0.625F, 0.875F};
    struct sim_texture *texture = ramp(SIM_TEXTURE_1D, 4, 1, 1, 3);
    assert_float_lanes(red_at_level(texture, centres, 1), 0, 1, 2, 3);
    texture->mip_filter = SIM_MIP_NEAREST;
    assert_float_lanes(red_at_level(texture, centres, 1.5F), 10, 10, 11, 11);
    texture->mip_filter = SIM_MIP_LINEAR;
    assert_float_lanes(red_at_level(texture, centres, 1.5F), 15, 15, 15.5F, 15.5F);
    texture->lod_bias = 7;
    assert_float_lanes(red_at_level(texture, centres, 0), 20, 20, 20, 20);
    texture->clamps_lod = true;
    texture->max_lod = 1;
    assert_float_lanes(red_at_level(texture, centres, 0), 10, 10, 11, 11);
}

TEST(the_quad_gives_the_level_and_texquerylod_reports_it)
{
    static const float steps[4] = {0, 2, 0, 2}; /* 8 texels apart */
    struct sim_texture *texture = ramp(SIM_TEXTURE_1D, 4, 1, 1, 3);
    texture->mip_filter = SIM_MIP_LINEAR;
    struct rig *rig = look_up(texture, INSN(TEXQUERYLOD, R(0), TEXTURE(3, 1)), steps, 0, 0, 0);
    assert_int_equal(rig->warp.registers[0][0], 2 * 256);
    assert_int_equal(rig->warp.registers[1][0], 3 * 256);

    rig = look_up(texture, INSN(TEXBIAS, R(0), TEXTURE(1, 2)), steps, float_to_bits(-2), 0, 0);
    assert_float_lanes(rig->warp.registers[0], 10, 10, 10, 10);
}

TEST(a_shadow_lookup_compares_then_filters_then_swizzles)
{
    static const float places[4] = {0.125F, 0.375F, 0.5F, 0.875F};
    struct sim_texture *texture = ramp(SIM_TEXTURE_1D, 4, 1, 1, 1);
    texture->mag_filter = texture->min_filter = SIM_FILTER_LINEAR;
    texture->compares = true;
    texture->comparison = ISA_IF_G;
    texture->swizzle[0] = SIM_SWIZZLE_ZERO;
    texture->swizzle[3] = SIM_SWIZZLE_R;
    struct rig *rig =
        look_up(texture, INSN(TEXAUTO, R(0), TEXTURE(9, 2)), places, float_to_bits(2), 0, 0);
    assert_float_lanes(rig->warp.registers[0], 0, 0, 0, 0);
    assert_float_lanes(rig->warp.registers[1], 1, 1, 0.5F, 0);

    texture->clamps_reference = true;
    rig = look_up(texture, INSN(TEXAUTO, R(0), TEXTURE(8, 2)), places, float_to_bits(2), 0, 0);
    assert_float_lanes(rig->warp.registers[0], 1, 0, 0, 0);
}

TEST(texprep_turns_a_cube_array_into_layers)
{
    static const float sides[4] = {1, -1, 1, -1};
    struct sim_texture *texture = ramp(SIM_TEXTURE_CUBE_ARRAY, 1, 1, 12, 1);
    struct rig *rig =
        look_up(texture, INSN(TEXPREP, R(0), TEXTURE(7, 4)), sides, 0, float_to_bits(0.5F), 1);
    assert_float_lanes(rig->warp.registers[0], 0.25F, 0.75F, 0.25F, 0.75F);
    assert_lanes(rig->warp.registers[2], 6, 7, 6, 7);

    rig = look_up(texture, INSN(TEXAUTO, R(0), TEXTURE(1, 3)), sides, 0, 7, 0);
    assert_float_lanes(rig->warp.registers[0], 7, 7, 7, 7);
}

TEST(a_live_lookup_skips_helpers_and_an_unbound_one_is_black)
{
    struct rig *rig = rig_new(NV50CC_STAGE_FRAGMENT);
    rig->warp.helpers = 2;
    assert_clean(rig, SET(0, 0), INSN(TEXAUTO, R(0), WITH(ISA_LIVE), TEXTURE(8, 1)), EXIT);
    assert_int_equal(rig->warp.registers[0][0], float_to_bits(1));
    assert_int_not_equal(rig->warp.registers[0][1], float_to_bits(1));
}
