/* Each hazard of docs/simulator.md, beside the nearest code that is sound. */
#include "tests/support/rig.h"

#define VERTEX_RIG rig_new(NV50CC_STAGE_VERTEX)
#define FRAGMENT_RIG rig_new(NV50CC_STAGE_FRAGMENT)
#define EXIT_WORDS 0xf0000001, 0xe0000781
#define SHORT_MOVE (0x10008000 | 63 << 9)

static const uint32_t texels[6 * 4];
static const struct sim_texture plane = {SIM_TEXTURE_2D, .level_count = 1,
                                         .levels = {{1, 1, 1, texels}}};

static struct rig *
geometry_rig(void)
{
    struct rig *rig = rig_new(NV50CC_STAGE_GEOMETRY);
    rig->warp.vertex_count = 3;
    return rig;
}

static struct rig *
texture_rig(const struct sim_texture *texture)
{
    struct rig *rig = FRAGMENT_RIG;
    rig->environment.textures[0] = texture;
    return rig;
}

TEST(rule_1_a_long_instruction_is_aligned)
{
    struct rig *rig = VERTEX_RIG;
    assert_int_equal(RUN_WORDS(rig, SHORT_MOVE, SHORT_MOVE, EXIT_WORDS), 0);
    assert_int_equal(RUN_WORDS(rig, SHORT_MOVE, EXIT_WORDS), 1);
}

TEST(rule_2_a_target_is_inside_and_aligned)
{
    struct rig *rig = VERTEX_RIG;
    assert_clean(rig, INSN(BRA, NOTHING, .target = AT(1)), EXIT);
    assert_breaks(2, rig, INSN(BRA, NOTHING, .target = AT(2)), EXIT);
    assert_breaks(2, rig, INSN(BRA, NOTHING, .target = AT(1) + 4), EXIT);

    rig->code.address = 64;
    assert_clean(rig, INSN(BRA, NOTHING, .target = 64 + AT(1)), EXIT);
    assert_breaks(2, rig, INSN(BRA, NOTHING, .target = AT(1)), EXIT);
}

TEST(rule_3_opcodes_are_known_and_of_the_stage)
{
    struct rig *rig = VERTEX_RIG;
    assert_int_equal(RUN_WORDS(rig, 0xf0000001, 0xa0000781), 3);
    assert_int_equal(RUN_WORDS(rig, 0xf0000001 | 1 << 20, 0xe0000781), 3);
    assert_int_equal(RUN_WORDS(rig, 0xf0000001), 3);
    assert_breaks(3, rig, INTERPOLATE(0, 0), EXIT);
    assert_breaks(3, rig, INSN(DISCARD, NOTHING), EXIT);
    assert_breaks(3, rig, INSN(QUADOP, R(0), FROM(R(63), R(63)), .quad_lane = ISA_LANE_DY), EXIT);
    assert_breaks(3, rig, INSN(EMIT, NOTHING), EXIT);
    assert_breaks(3, rig, INSN(MOV, R(0), FROM(PRIMITIVE(0)), .address = 1), EXIT);
    assert_breaks(3, FRAGMENT_RIG, FETCH(0, 0), EXIT);
    assert_breaks(3, FRAGMENT_RIG, INSN(MOV, OUTPUT(0), FROM(R(63))), EXIT);
}

TEST(rule_4_no_path_runs_off_the_end)
{
    struct rig *rig = VERTEX_RIG;
    assert_breaks(4, rig, SET(0, 1));
    assert_breaks(4, rig, TEST_REGISTER(63), INSN(BRA, NOTHING, WHEN(IF_LG), .target = AT(3)), EXIT,
                  SET(0, 1));
    assert_contains(rig->fault.message, "at 0x18: mov b32 $r0 0x1");
}

TEST(rule_5_joins_and_breaks_nest)
{
    struct rig *rig = VERTEX_RIG;
    assert_clean(rig, INSN(JOINAT, NOTHING, .target = AT(1)), JOIN, EXIT);
    assert_clean(rig, INSN(JOINAT, NOTHING, .target = AT(1)), EXIT);
    assert_breaks(5, rig, JOIN, EXIT);
    assert_breaks(5, rig, INSN(JOINAT, NOTHING, .target = AT(2)),
                  INSN(JOINAT, NOTHING, .target = AT(3)), JOIN, JOIN, EXIT);
    assert_breaks(5, rig, INSN(JOINAT, NOTHING, .target = AT(1)),
                  INSN(MOV, R(0), FROM(R(63)), WITH(ISA_JOIN)), EXIT);
    assert_breaks(5, rig, INSN(BREAK, NOTHING), EXIT);
    assert_breaks(5, rig, INSN(QUADPOP, NOTHING), EXIT);
}

TEST(rule_6_some_instructions_take_no_condition_and_quadon_no_control)
{
    struct rig *rig = VERTEX_RIG;
    assert_breaks(6, rig, INSN(JOINAT, NOTHING, WHEN(IF_L), .target = AT(1)), JOIN, EXIT);
    assert_breaks(6, rig, INSN(BREAKADDR, NOTHING, WHEN(IF_L), .target = AT(1)), EXIT);
    assert_breaks(6, geometry_rig(), INSN(EMIT, NOTHING, WHEN(IF_L)), EXIT);
    assert_clean(rig, INSN(QUADON, NOTHING), SET(0, 1), INSN(QUADPOP, NOTHING), EXIT);
    assert_breaks(6, rig, INSN(QUADON, NOTHING), INSN(BRA, NOTHING, .target = AT(2)),
                  INSN(QUADPOP, NOTHING), EXIT);
}

/* Mesa's code for p[$a4] with an immediate: the form has no room for the third bit of $a. */
TEST(rule_7_an_immediate_form_that_lost_its_address_register)
{
    assert_int_equal(RUN_WORDS(geometry_rig(), 0xb1000e01, 0x03f00003, EXIT_WORDS), 10);
}

TEST(rules_8_and_9_other_instructions_have_no_short_or_immediate_form)
{
    assert_int_equal(RUN_WORDS(VERTEX_RIG, 0xd0000000, SHORT_MOVE, EXIT_WORDS), 3); /* and */
    assert_int_equal(RUN_WORDS(VERTEX_RIG, 0xa0000001, 0x00000003, EXIT_WORDS), 3); /* cvt */
}

TEST(rule_10_memory_operands_are_where_they_may_be)
{
    struct rig *rig = geometry_rig();
    assert_int_equal(RUN_WORDS(rig, 0xe5810821, 0x00020780, EXIT_WORDS), 3); /* p[] with c[] */
    assert_int_equal(RUN_WORDS(rig, 0x90000001, 0x00200780, EXIT_WORDS), 3); /* rcp of a[] */
    assert_breaks(10, rig, INSN(MOV, R(0), FROM(PRIMITIVE(0))), EXIT);
}

TEST(rule_11_addresses_stay_in_range)
{
    struct rig *rig = VERTEX_RIG;
    assert_breaks(11, rig, FETCH(0, 8), EXIT);

    struct isa_insn index = INSN(SHL_ADDRESS, ADDRESS(1), FROM(INPUT(0), IMMEDIATE(2)));
    struct isa_insn load = INSN(LOAD_INPUT, R(0), FROM(INPUT(0)), .address = 1);
    rig_set_words(rig, 0, (uint32_t[]){0, 1, 7, 8});
    assert_breaks(11, rig, index, load, EXIT);
    rig->environment.tolerances = SIM_TOLERATE_WILD_INDICES;
    assert_clean(rig, index, load, EXIT);
}

TEST(rule_12_a_modifier_that_the_form_lacks_is_a_stray_bit)
{
    assert_int_equal(RUN_WORDS(VERTEX_RIG, 0x90007e01, 0x80000781), 0); /* sin */
    assert_int_equal(RUN_WORDS(VERTEX_RIG, 0x90007e01, 0x84000781), 3); /* with neg */
}

TEST(rule_13_some_instructions_write_no_flags_or_outputs)
{
    struct rig *rig = FRAGMENT_RIG;
    assert_clean(rig, INSN(FMOV, R(0), FROM(R(63)), WITH(ISA_WRITES_FLAGS)), EXIT);
    assert_breaks(13, rig, INSN(MOV, R(0), FROM(R(63)), WITH(ISA_WRITES_FLAGS)), EXIT);
    assert_breaks(13, rig, INSN(RCP, R(0), FROM(R(63)), WITH(ISA_WRITES_FLAGS)), EXIT);
    assert_breaks(13, rig, INSN(PRESIN, R(0), FROM(R(63)), WITH(ISA_WRITES_FLAGS)), EXIT);
    assert_breaks(13, rig, INSN(INTERP, R(0), FROM(VARYING(0)), WITH(ISA_WRITES_FLAGS)), EXIT);
    assert_breaks(3, VERTEX_RIG, INSN(LOAD_LOCAL, OUTPUT(0), FROM(LOCAL(0)), .access = ISA_B32),
                  EXIT);
}

TEST(rule_14_registers_stay_below_the_count)
{
    struct rig *rig = VERTEX_RIG;
    assert_clean(rig, INSN(MOV, R(7), FROM(R(63))), EXIT);
    assert_lanes(rig->warp.registers[7], 0, 0, 0, 0);
    assert_breaks(14, rig, SET(8, 0), EXIT);
    assert_breaks(14, rig, INSN(MOV, R(0), FROM(R(8))), EXIT);
    assert_breaks(14, rig, INSN(MUL16, R(0), FROM(HALF(16), HALF(0))), EXIT);
    assert_breaks(14, rig, INSN(STORE_LOCAL, LOCAL(0), FROM(R(63)), .access = ISA_B32), EXIT);
    assert_breaks(14, rig, INSN(TEXAUTO, R(63), TEXTURE(1, 1)), EXIT);

    rig->code.register_count = 64;
    assert_clean(rig, INSN(MOV, R(0), FROM(R(127))), EXIT);
    assert_breaks(21, rig, INSN(MOV, R(0), FROM(R(63))), EXIT);
    rig->code.register_count = 3;
    assert_breaks(14, rig, EXIT);
}

TEST(rule_15_there_are_four_address_registers)
{
    struct rig *rig = VERTEX_RIG;
    assert_clean(rig, INSN(ADD_ADDRESS, ADDRESS(4), FROM(IMMEDIATE(4))), EXIT);
    assert_breaks(15, rig, INSN(ADD_ADDRESS, ADDRESS(5), FROM(IMMEDIATE(4))), EXIT);
    assert_breaks(15, rig, INSN(LOAD_CONSTANT, R(0), FROM(CONSTANT(0, 0)), .address = 7), EXIT);
}

TEST(rule_16_local_memory_is_aligned_and_declared)
{
    struct rig *rig = VERTEX_RIG;
    assert_clean(rig, INSN(LOAD_LOCAL, R(4), FROM(LOCAL(48)), .access = ISA_B128), EXIT);
    assert_breaks(16, rig, INSN(LOAD_LOCAL, R(2), FROM(LOCAL(48)), .access = ISA_B128), EXIT);
    assert_breaks(16, rig, INSN(LOAD_LOCAL, R(2), FROM(LOCAL(4)), .access = ISA_B64), EXIT);
    assert_breaks(16, rig, INSN(LOAD_LOCAL, R(0), FROM(LOCAL(64)), .access = ISA_B32), EXIT);
    assert_breaks(16, rig, INSN(ADD_ADDRESS, ADDRESS(1), FROM(IMMEDIATE(32))),
                  INSN(LOAD_LOCAL, R(0), FROM(LOCAL(32)), .access = ISA_B32, .address = 1), EXIT);
}

TEST(rule_17_a_texture_group_is_aligned_and_its_layer_clamped)
{
    struct sim_texture array = plane;
    array.target = SIM_TEXTURE_1D_ARRAY;
    struct rig *rig = texture_rig(&array);
    assert_clean(rig, SET(2, 0), SET(3, 511), INSN(TEXAUTO, R(2), TEXTURE(3, 2)), EXIT);
    assert_breaks(17, rig, SET(2, 0), SET(3, 512), INSN(TEXAUTO, R(2), TEXTURE(3, 2)), EXIT);
    assert_breaks(17, rig, SET(2, 0), SET(3, 0), INSN(TEXAUTO, R(2), TEXTURE(7, 2)), EXIT);
    rig->code.register_count = 7;
    assert_breaks(17, rig, SET(4, 0), SET(5, 0), INSN(TEXAUTO, R(4), TEXTURE(15, 2)), EXIT);
}

TEST(rule_18_a_cube_has_scaled_coordinates_and_no_offset)
{
    struct sim_texture cube = {SIM_TEXTURE_CUBE, .level_count = 1, .levels = {{1, 1, 6, texels}}};
    struct rig *rig = texture_rig(&cube);
    struct isa_insn lookup = INSN(TEXAUTO, R(0), WITH(ISA_CUBE), TEXTURE(1, 3));
    assert_clean(rig, SET(0, float_to_bits(-1)), SET(1, 0), SET(2, 0), lookup, EXIT);
    assert_breaks(18, rig, SET(0, float_to_bits(2)), SET(1, 0), SET(2, 0), lookup, EXIT);
    lookup.texture.offsets[0] = 1;
    assert_breaks(18, rig, SET(0, float_to_bits(1)), SET(1, 0), SET(2, 0), lookup, EXIT);
}

TEST(rule_19_a_chip_lacks_later_features)
{
    struct rig *rig = texture_rig(&plane);
    struct isa_insn product = INSN(FMUL, R(0), FROM(R(63), R(63)), WITH(ISA_SATURATE));
    rig->code.chip = &chips[NV50CC_CHIP_GT200];
    assert_clean(rig, product, EXIT);
    assert_breaks(19, rig, INSN(TEXGATHER, R(0), TEXTURE(15, 2)), EXIT);
    assert_breaks(19, rig, INSN(READ_SPECIAL, R(0), .special = ISA_SAMPLE_ID), EXIT);
    rig->code.chip = &chips[NV50CC_CHIP_G84];
    assert_breaks(19, rig, product, EXIT);
}

TEST(rule_20_a_quad_has_one_level)
{
    struct rig *rig = texture_rig(&plane);
    rig_set_floats(rig, 0, (float[]){1, 1, 0, 1});
    struct isa_insn lookup = INSN(TEXLOD, R(0), TEXTURE(1, 3));
    assert_breaks(20, rig, SET(0, 0), SET(1, 0), INTERPOLATE(2, 0), lookup, EXIT);
    lookup = INSN(TEXLOD, R(0), WHEN(IF_LG), TEXTURE(1, 3));
    assert_clean(rig, SET(0, 0), SET(1, 0), INTERPOLATE(2, 0), TEST_REGISTER(2), lookup, EXIT);
}

TEST(rule_20_a_conditional_bias_needs_coordinates_in_every_lane)
{
    struct rig *rig = texture_rig(&plane);
    rig_set_floats(rig, 0, (float[]){1, 1, 0, 1});
    assert_breaks(21, rig, INTERPOLATE(2, 0), TEST_REGISTER(2), SET(0, 0),
                  INSN(MOV, R(1), FROM(R(0)), WHEN(IF_LG)),
                  INSN(TEXBIAS, R(0), WHEN(IF_LG), TEXTURE(1, 3)), EXIT);
}

TEST(rule_21_nothing_is_read_before_it_is_written)
{
    struct rig *rig = VERTEX_RIG;
    assert_breaks(21, rig, INSN(MOV, R(0), FROM(R(1))), EXIT);
    assert_breaks(21, rig, INSN(MOV, R(0), FROM(R(63)), WHEN(IF_E)), EXIT);
    assert_breaks(21, rig, INSN(LOAD_CONSTANT, R(0), FROM(CONSTANT(0, 0)), .address = 1), EXIT);

    rig_set_words(rig, 0, (uint32_t[]){1, 1, 0, 1});
    assert_breaks(21, rig, FETCH(0, 0), TEST_REGISTER(0), INSN(MOV, R(1), FROM(R(0)), WHEN(IF_LG)),
                  INSN(MOV, R(2), FROM(R(1))), EXIT);
    rig->environment.tolerances = SIM_TOLERATE_UNWRITTEN;
    assert_clean(rig, INSN(MOV, R(0), FROM(R(1))), EXIT);
    assert_int_not_equal(rig->warp.registers[0][0], 0);
}

TEST(rule_21_an_emit_clears_the_outputs)
{
    struct rig *rig = geometry_rig();
    struct isa_insn store = INSN(MOV, OUTPUT(0), FROM(R(63))), emit = INSN(EMIT, NOTHING);
    assert_clean(rig, store, emit, store, emit, EXIT);
    assert_breaks(21, rig, store, emit, emit, EXIT);
}

TEST(rule_22_a_derivative_needs_its_whole_quad)
{
    struct rig *rig = texture_rig(&plane);
    struct isa_insn skip = INSN(BRA, NOTHING, WHEN(IF_E), .target = AT(5));
    struct isa_insn derivative = INSN(QUADOP, R(0), FROM(R(0), R(0)), .quad_lane = ISA_LANE_DX);
    struct isa_insn lookup = INSN(TEXAUTO, R(0), TEXTURE(1, 2));
    rig_set_words(rig, 0, (uint32_t[]){1, 1, 1, 1});
    assert_clean(rig, INTERPOLATE(0, 0), SET(1, 0), TEST_REGISTER(0), skip, derivative, EXIT);

    rig_set_words(rig, 0, (uint32_t[]){1, 1, 0, 1});
    assert_breaks(22, rig, INTERPOLATE(0, 0), SET(1, 0), TEST_REGISTER(0), skip, derivative, EXIT);
    assert_breaks(22, rig, INTERPOLATE(0, 0), SET(1, 0), TEST_REGISTER(0), skip, lookup, EXIT);
    rig->environment.tolerances = SIM_TOLERATE_PARTED_QUADS;
    assert_clean(rig, INTERPOLATE(0, 0), SET(1, 0), TEST_REGISTER(0), skip, lookup, EXIT);
}

TEST(rule_22_a_live_texture_feeds_no_derivative)
{
    struct rig *rig = texture_rig(&plane);
    struct isa_insn live = INSN(TEXAUTO, R(0), WITH(ISA_LIVE), TEXTURE(1, 2));
    struct isa_insn lookup = INSN(TEXAUTO, R(2), TEXTURE(1, 2));
    assert_clean(rig, SET(0, 0), SET(1, 0), live, INSN(FADD, R(2), FROM(R(1), R(1))), SET(3, 0),
                 lookup, EXIT);
    assert_breaks(22, rig, SET(0, 0), SET(1, 0), live, INSN(FADD, R(2), FROM(R(1), R(0))),
                  SET(3, 0), lookup, EXIT);
}

TEST(rule_23_the_stack_is_as_deep_as_the_driver_made_it)
{
    struct rig *rig = VERTEX_RIG;
    struct isa_insn outer = INSN(JOINAT, NOTHING, .target = AT(3));
    struct isa_insn inner = INSN(JOINAT, NOTHING, .target = AT(2));
    assert_clean(rig, outer, inner, JOIN, JOIN, EXIT);
    assert_int_equal(rig->warp.stack_depth, 2);
    rig->code.stack_entries = 1;
    assert_breaks(23, rig, outer, inner, JOIN, JOIN, EXIT);
    assert_breaks(23, VERTEX_RIG, INSN(CALL, NOTHING, .target = AT(0)), EXIT);
}

TEST(a_program_that_does_not_end_is_stopped)
{
    struct rig *rig = VERTEX_RIG;
    rig->environment.step_limit = 100;
    assert_breaks(SIM_RULE_STEP_LIMIT, rig, INSN(BRA, NOTHING, .target = AT(0)));
}
