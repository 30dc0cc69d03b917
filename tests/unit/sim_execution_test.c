/* What the corpus's vectors do not reach, and the behaviour that the quirks choose. */
#include "tests/support/rig.h"

#include <math.h>

/* Runs an instruction on $r0, $r1 and $r2, and gives its $r3. */
static uint32_t
compute_with(struct rig *rig, struct isa_insn insn, uint32_t a, uint32_t b, uint32_t c)
{
    assert_clean(rig, SET(0, a), SET(1, b), SET(2, c), SET(3, 0), insn, EXIT);
    return rig->warp.registers[3][0];
}

#define COMPUTE(operation, options, a, b, c)                                                       \
    compute_with(rig_new(NV50CC_STAGE_VERTEX),                                                     \
                 INSN(operation, R(3), FROM(R(0), R(1), R(2)), WITH(options)), a, b, c)

static uint32_t
convert(struct isa_insn insn, uint32_t value)
{
    return compute_with(rig_new(NV50CC_STAGE_VERTEX), insn, value, 0, 0);
}

#define F(value) float_to_bits(value)

TEST(shift_counts_do_not_wrap)
{
    assert_int_equal(COMPUTE(SHL, 0, 1, 31, 0), 0x80000000);
    assert_int_equal(COMPUTE(SHL, 0, 1, 32, 0), 0);
    assert_int_equal(COMPUTE(SHR, 0, 0x80000000, 33, 0), 0);
    assert_int_equal(COMPUTE(SHR, ISA_SIGNED, 0x80000000, 0x10000, 0), 0xffffffff);
}

TEST(wide_multiplies_take_24_bits)
{
    assert_int_equal(COMPUTE(MUL24, 0, 0x7f000002, 0xffffff, 0), 0x1fffffe);
    assert_int_equal(COMPUTE(MUL24, ISA_SIGNED, 0x7f000002, 0xffffff, 0), (uint32_t)-2);
    assert_int_equal(COMPUTE(MUL24_HIGH, 0, 0xffffff, 0xffffff, 0), 0xfffffe00);
    assert_int_equal(COMPUTE(MAD24_HIGH, ISA_SIGNED, 0x10000, 0xfffffd, 10), 7);
}

TEST(mad_cuts_its_product_and_denormals_are_zero)
{
    float near_one = 1 + 0x1.8p-12F;
    assert_int_equal(COMPUTE(FMAD, 0, F(near_one), F(1 + 0x1p-12F), F(-1)), F(0x1.4p-11F));
    assert_int_equal(COMPUTE(FMUL, 0, F(near_one), F(1 + 0x1p-12F), 0), F(1 + 0x1.401p-11F));
    assert_int_equal(COMPUTE(FADD, 0, 1, 1, 0), 0);
    assert_int_equal(COMPUTE(FADD, ISA_SATURATE, F(NAN), 0, 0), 0x7fffffff);
}

TEST(zero_wins_a_product_only_when_asked)
{
    struct rig *rig = rig_new(NV50CC_STAGE_VERTEX);
    struct isa_insn product = INSN(FMUL, R(3), FROM(R(0), R(1)));
    assert_int_equal(compute_with(rig, product, 0, F(INFINITY), 0), 0x7fffffff);
    rig->environment.multiply_zero_wins = true;
    assert_int_equal(compute_with(rig, product, 0, F(INFINITY), 0), 0);
}

TEST(slct_takes_its_second_source_for_negatives_and_nan)
{
    assert_int_equal(COMPUTE(SLCT, 0, 1, 2, F(-0.0F)), 1);
    assert_int_equal(COMPUTE(SLCT, 0, 1, 2, F(-1)), 2);
    assert_int_equal(COMPUTE(SLCT, 0, 1, 2, F(NAN)), 2);
}

TEST(conversions_clamp_and_round)
{
    assert_int_equal(COMPUTE(F2I, ISA_SIGNED, F(-1e20F), 0, 0), 0x80000000);
    assert_int_equal(COMPUTE(F2I, 0, F(-1), 0, 0), 0);
    assert_int_equal(COMPUTE(F2I, 0, F(2.5F), 0, 0), 2);
    assert_int_equal(convert(INSN(IMOV, R(3), FROM(NEGATED(REGISTER, 0))), 0x80000000), INT32_MAX);
    assert_int_equal(convert(INSN(I2F, R(3), FROM(R(0)), .rounding = ISA_ROUND_ZERO), UINT32_MAX),
                     F(0x1.fffffep31F));
    assert_int_equal(convert(INSN(WIDEN, R(3), FROM(HALF(1)), WITH(ISA_SIGNED)), 0xfffe0001),
                     (uint32_t)-2);
}

TEST(half_floats_convert_both_ways)
{
    struct isa_insn pack = INSN(F2H, HALF(7), FROM(R(0))), unpack = INSN(H2F, R(3), FROM(HALF(0)));
    assert_int_equal(convert(pack, F(-1.5F)), 0xbe000000);
    assert_int_equal(convert(pack, F(0x1p-24F)), 0x00010000);
    assert_int_equal(convert(pack, F(65520)), 0x7c000000);
    assert_int_equal(convert(unpack, 0x7bff), F(65504));
    assert_int_equal(convert(unpack, 0x8001), F(-0x1p-24F));
}

TEST(presin_counts_quarter_turns_modulo_four)
{
    assert_in_range(COMPUTE(PRESIN, 0, F(5 * (float)M_PI_2 + 1e-4F), 0, 0), 1 << 23, 0x800400);
    assert_int_equal(COMPUTE(SIN, 0, 0x80000000 | 1 << 23, 0, 0), F(-1));
    assert_int_equal(COMPUTE(COS, 0, 2 << 23, 0, 0), F(-1));
}

TEST(rcp_can_be_an_ulp_off_but_for_powers_of_two)
{
    struct rig *rig = rig_new(NV50CC_STAGE_VERTEX);
    struct isa_insn reciprocal = INSN(RCP, R(3), FROM(R(0)));
    rig->environment.quirks = SIM_RCP_ONE_ULP_HIGH;
    assert_int_equal(compute_with(rig, reciprocal, F(3), 0, 0), F(1 / 3.0F) + 1);
    assert_int_equal(compute_with(rig, reciprocal, F(4), 0, 0), F(0.25F));
    rig->environment.quirks = SIM_RCP_ONE_ULP_LOW;
    assert_int_equal(compute_with(rig, reciprocal, F(3), 0, 0), F(1 / 3.0F) - 1);
}

TEST(lanes_leave_a_loop_one_by_one_and_meet_after_it)
{
    struct rig *rig = rig_new(NV50CC_STAGE_VERTEX);
    rig_set_words(rig, 0, (uint32_t[]){3, 0, 1, 5});
    for (unsigned quirks = 0; quirks < SIM_QUIRK_COMBINATIONS; quirks++) {
        rig->environment.quirks = quirks;
        assert_clean(
            rig, FETCH(0, 0), SET(1, 0), INSN(BREAKADDR, NOTHING, .target = AT(8)),
            TEST_REGISTER(0), INSN(BREAK, NOTHING, WHEN(IF_E)), INSN(IADD, R(1), FROM(R(1), R(0))),
            INSN(IADD, R(0), FROM(R(0), IMMEDIATE(-1))), INSN(BRA, NOTHING, .target = AT(3)), EXIT);
        assert_lanes(rig->warp.registers[1], 6, 0, 1, 15);
        assert_int_equal(rig->warp.steps, 3 + 5 * 5 + 2 + 1);
    }
}

TEST(a_quirk_chooses_the_side_that_runs_first)
{
    struct rig *rig = rig_new(NV50CC_STAGE_VERTEX);
    rig_set_words(rig, 0, (uint32_t[]){0, 1, 0, 1});
    struct isa_insn clock = INSN(READ_SPECIAL, R(1), WITH(ISA_EXIT), .special = ISA_CLOCK);
    struct isa_insn branch = INSN(BRA, NOTHING, WHEN(IF_E), .target = AT(4));
    assert_clean(rig, FETCH(0, 0), TEST_REGISTER(0), branch, clock, clock);
    assert_lanes(rig->warp.registers[1], 5, 4, 5, 4);
    rig->environment.quirks = SIM_TAKEN_SIDE_FIRST;
    assert_clean(rig, FETCH(0, 0), TEST_REGISTER(0), branch, clock, clock);
    assert_lanes(rig->warp.registers[1], 4, 5, 4, 5);
}

TEST(a_quirk_lets_a_discarded_lane_run_on)
{
    struct rig *rig = rig_new(NV50CC_STAGE_FRAGMENT);
    rig_set_words(rig, 0, (uint32_t[]){0, 1, 1, 1});
    for (unsigned runs_on = 0; runs_on < 2; runs_on++) {
        rig->environment.quirks = runs_on ? SIM_DISCARDED_RUN_ON : 0;
        assert_clean(rig, INTERPOLATE(0, 0), TEST_REGISTER(0), INSN(DISCARD, NOTHING, WHEN(IF_E)),
                     SET(1, 0), EXIT);
        assert_int_equal(rig->warp.discarded, 1);
        assert_int_equal(rig->warp.registers_written[1], 14 + runs_on);
    }
}

TEST(lanes_return_from_a_call_together)
{
    struct rig *rig = rig_new(NV50CC_STAGE_VERTEX);
    rig_set_words(rig, 0, (uint32_t[]){0, 1, 0, 1});
    assert_clean(rig, FETCH(0, 0), INSN(CALL, NOTHING, .target = AT(4)),
                 INSN(IADD, R(0), FROM(R(0), R(0))), EXIT, TEST_REGISTER(0),
                 INSN(RET, NOTHING, WHEN(IF_LG)), SET(0, 7), INSN(RET, NOTHING));
    assert_lanes(rig->warp.registers[0], 14, 2, 14, 2);
}

TEST(quadon_wakes_sleeping_lanes_and_spoils_their_registers)
{
    struct rig *rig = rig_new(NV50CC_STAGE_VERTEX);
    rig_set_words(rig, 0, (uint32_t[]){0, 0, 1, 0});
    assert_clean(rig, FETCH(0, 0), TEST_REGISTER(0), INSN(JOINAT, NOTHING, .target = AT(8)),
                 INSN(BRA, NOTHING, WHEN(IF_E), .target = AT(8)), INSN(QUADON, NOTHING), SET(0, 5),
                 INSN(QUADPOP, NOTHING), SET(0, 6), JOIN, EXIT);
    assert_lanes(rig->warp.registers[0], 5, 5, 6, 5);
}

TEST(a_variable_word_of_a_vertex_is_found_with_the_stride)
{
    struct rig *rig = rig_new(NV50CC_STAGE_GEOMETRY);
    rig->warp.lane_count = 1;
    rig->warp.vertex_count = 3;
    rig->warp.vertices[2][4][0] = 42;
    assert_clean(rig, FETCH(0, 2), INSN(READ_SPECIAL, R(1), .special = ISA_VERTEX_STRIDE),
                 INSN(MAD24, R(0), FROM(R(1), IMMEDIATE(3), R(0))),
                 INSN(SHL_ADDRESS, ADDRESS(1), FROM(R(0), IMMEDIATE(0))),
                 INSN(MOV, R(2), FROM(PRIMITIVE(4)), .address = 1), EXIT);
    assert_int_equal(rig->warp.registers[2][0], 42);
}

TEST(indexed_outputs_and_narrow_locals_land_where_they_should)
{
    struct rig *rig = rig_new(NV50CC_STAGE_VERTEX);
    rig_set_words(rig, 0, (uint32_t[]){0, 1, 1, 0});
    assert_clean(rig, SET(0, 0x12348765),
                 INSN(STORE_LOCAL, LOCAL(4), FROM(R(0)), .access = ISA_B32),
                 INSN(LOAD_LOCAL, R(1), FROM(LOCAL(4)), .access = ISA_S16),
                 INSN(SHL_ADDRESS, ADDRESS(2), FROM(INPUT(0), IMMEDIATE(2))),
                 INSN(STORE_OUTPUT, OUTPUT(8), FROM(R(1)), .address = 2), EXIT);
    assert_int_equal(rig->warp.outputs_written[2], 9);
    assert_int_equal(rig->warp.outputs_written[3], 6);
    assert_int_equal(rig->warp.outputs[3][1], 0xffff8765);
}
