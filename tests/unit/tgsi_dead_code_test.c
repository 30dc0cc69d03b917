/* Each case runs on the simulator before and after the pass. */
#include "tests/support/tgsi_text.h"
#include "util/text.h"

static const char *
without_dead_code(const char *instructions)
{
    return tgsi_instructions(assert_tgsi_keeps_results(
        tgsi_vertex_shader(instructions), NULL, tgsi_passes_but("eliminate_dead_code_advanced")));
}

#define EXPECT_PRUNED(before, after) assert_string_equal(without_dead_code(before), after)
#define EXPECT_KEPT(instructions) EXPECT_PRUNED(instructions, instructions)

TEST(the_condition_of_an_if_is_a_read)
{
    EXPECT_PRUNED(
        "MOV TEMP[0].x, IN[0]; IF TEMP[0].xxxx; MOV OUT[0], IN[1]; ENDIF; MOV TEMP[0].x, IN[1]",
        "MOV TEMP[0].x, IN[0]; IF TEMP[0].xxxx; MOV OUT[0], IN[1]; ENDIF");
}

TEST(a_sibling_if_kills_nothing)
{
    EXPECT_KEPT(
        "IF IN[0].xxxx; MOV TEMP[0], IN[1]; ENDIF; IF IN[0].yyyy; MOV TEMP[0], IN[2]; ENDIF; "
        "MOV OUT[0], TEMP[0]");
}

TEST(both_arms_together_kill_an_earlier_write)
{
    EXPECT_PRUNED(
        "MOV TEMP[0], IN[0]; IF IN[0].xxxx; MOV TEMP[0], IN[1]; ELSE; MOV TEMP[0], IN[2]; ENDIF; "
        "MOV OUT[0], TEMP[0]",
        "IF IN[0].xxxx; MOV TEMP[0], IN[1]; ELSE; MOV TEMP[0], IN[2]; ENDIF; MOV OUT[0], TEMP[0]");
    EXPECT_KEPT("MOV TEMP[0], IN[0]; IF IN[0].xxxx; MOV TEMP[0], IN[1]; ELSE; ADD TEMP[0], "
                "TEMP[0], IN[2]; ENDIF; MOV OUT[0], TEMP[0]");
}

TEST(a_write_in_an_arm_kills_an_earlier_one_in_that_arm)
{
    EXPECT_PRUNED(
        "IF IN[0].xxxx; MOV TEMP[0], IN[1]; MOV TEMP[0], IN[2]; ENDIF; MOV OUT[0], TEMP[0]",
        "IF IN[0].xxxx; MOV TEMP[0], IN[2]; ENDIF; MOV OUT[0], TEMP[0]");
}

TEST(a_read_that_the_write_cannot_reach_does_not_keep_it)
{
    EXPECT_PRUNED(
        "MOV TEMP[0], IN[1]; IF IN[0].xxxx; MOV TEMP[0], IN[2]; ELSE; MOV OUT[0], TEMP[0]; ENDIF",
        "MOV TEMP[0], IN[1]; IF IN[0].xxxx; ELSE; MOV OUT[0], TEMP[0]; ENDIF");
    EXPECT_PRUNED("IF IN[0].xxxx; MOV TEMP[0], IN[2]; RET; ENDIF; ADD OUT[0], TEMP[0], IN[1]",
                  "IF IN[0].xxxx; RET; ENDIF; ADD OUT[0], TEMP[0], IN[1]");
    EXPECT_PRUNED("BGNLOOP; MOV TEMP[0], IN[1]; IF IN[0].xxxx; MOV TEMP[0], IN[2]; BRK; ENDIF; MOV "
                  "OUT[0], TEMP[0]; BRK; ENDLOOP",
                  "BGNLOOP; MOV TEMP[0], IN[1]; IF IN[0].xxxx; BRK; ENDIF; MOV OUT[0], TEMP[0]; "
                  "BRK; ENDLOOP");
}

TEST(an_if_that_is_left_empty_goes_with_its_condition)
{
    EXPECT_PRUNED("MOV TEMP[1], IN[0]; IF TEMP[1].xxxx; MOV TEMP[0], IN[1]; ELSE; MOV TEMP[0], "
                  "IN[2]; ENDIF; MOV OUT[0], IN[0]",
                  "MOV OUT[0], IN[0]");
}

TEST(a_break_does_not_fall_through)
{
    EXPECT_KEPT("BGNLOOP; MOV TEMP[0], IN[1]; IF IN[0].xxxx; BRK; ENDIF; MOV TEMP[0], IN[2]; BRK; "
                "ENDLOOP; MOV OUT[0], TEMP[0]");
}

TEST(a_continue_reaches_the_top_of_the_loop)
{
    EXPECT_KEPT("BGNLOOP; ADD TEMP[1], TEMP[1], TEMP[0]; IF TEMP[2].xxxx; BRK; ENDIF; "
                "MOV TEMP[2].x, IMM[0].yyyy; MOV TEMP[0], IN[1]; IF IN[0].xxxx; CONT; ENDIF; "
                "MOV TEMP[0], IN[2]; ENDLOOP; MOV OUT[0], TEMP[1]");
}

TEST(what_a_loop_writes_before_reading_is_not_carried_round)
{
    EXPECT_PRUNED("MOV TEMP[0], IN[2]; BGNLOOP; MOV TEMP[0], IN[1]; MOV OUT[0], TEMP[0]; MOV "
                  "TEMP[0], IN[0]; BRK; ENDLOOP",
                  "BGNLOOP; MOV TEMP[0], IN[1]; MOV OUT[0], TEMP[0]; BRK; ENDLOOP");
}

TEST(a_return_reads_the_outputs)
{
    EXPECT_KEPT("MOV OUT[0], IN[1]; IF IN[0].xxxx; RET; ENDIF; MOV OUT[0], IN[2]");
}

TEST(a_subroutine_reads_and_may_return_early)
{
    assert_contains(
        without_dead_code(
            "MOV TEMP[1], IN[0]; CAL :4; MOV OUT[0], TEMP[0]; END; BGNSUB; "
            "MOV TEMP[0], TEMP[1]; IF IN[1].xxxx; RET; ENDIF; MOV TEMP[0], IN[2]; ENDSUB"),
        "MOV TEMP[1], IN[0]; BGNLOOP; MOV TEMP[0], TEMP[1]; IF");
}

TEST(addresses_and_a_fourth_source_are_reads)
{
    EXPECT_KEPT("ARL ADDR[0].x, |IN[0]|; MOV OUT[0], CONST[0][ADDR[0].x+1]");
    EXPECT_KEPT("MOV TEMP[0], IMM[1]; BFI OUT[0], IN[0], IN[1], IMM[1], TEMP[0]");
    EXPECT_PRUNED("ARL ADDR[0].x, |IN[0]|; MOV OUT[0], IN[1]", "MOV OUT[0], IN[1]");
}

TEST(a_texel_offset_is_a_read)
{
    const char *shader = "FRAG DCL OUT[0], COLOR DCL SAMP[0] DCL TEMP[0] IMM[0] INT32 {1, 2, 3, 4} "
                         "MOV TEMP[0], IMM[0] TXF OUT[0], IMM[0], SAMP[0], 2D, TEMP[0].zxy END";
    assert_contains(tgsi_listing((struct recipe){
                        .fragment = shader,
                        .disabled_passes = tgsi_passes_but("eliminate_dead_code_advanced")}),
                    "MOV TEMP[0].xz, IMM[0]");
}

TEST(no_instruction_is_left_with_an_empty_mask)
{
    EXPECT_PRUNED("MOV TEMP[0].xy, IN[0]; MOV TEMP[1].x, TEMP[0].yyyy; MOV TEMP[0].x, IN[1]; MOV "
                  "TEMP[1].x, IN[2]; "
                  "MOV TEMP[0].y, IN[2]; ADD OUT[0].xy, TEMP[0], TEMP[1].xxxx",
                  "MOV TEMP[0].x, IN[1]; MOV TEMP[1].x, IN[2]; MOV TEMP[0].y, IN[2]; ADD "
                  "OUT[0].xy, TEMP[0], TEMP[1].xxxx");
}

TEST(what_is_read_depends_on_the_opcode)
{
    EXPECT_PRUNED("MOV_SAT TEMP[0], IN[0]; MOV OUT[0].x, TEMP[0]",
                  "MOV_SAT TEMP[0].x, IN[0]; MOV OUT[0].x, TEMP[0]");
    EXPECT_PRUNED("MOV TEMP[0], IN[0]; DP3 OUT[0].x, TEMP[0], TEMP[0]",
                  "MOV TEMP[0].xyz, IN[0]; DP3 OUT[0].x, TEMP[0], TEMP[0]");
    EXPECT_PRUNED("MOV TEMP[0], IN[0]; EX2 OUT[0].yz, TEMP[0].wzyx",
                  "MOV TEMP[0].w, IN[0]; EX2 OUT[0].yz, TEMP[0].wzyx");
    EXPECT_PRUNED("MOV_SAT TEMP[0], IN[0]; MOV OUT[0], IN[1]", "MOV OUT[0], IN[1]");
}

TEST(a_long_chain_goes_in_one_sweep)
{
    struct text chain = {.arena = test_arena()};
    for (int i = 0; i < 1000; i++)
        text_printf(&chain, "ADD TEMP[%d], TEMP[%d], IN[0];", (i + 1) % 12, i % 12);
    text_append_string(&chain, "MOV OUT[0], IN[1]");
    EXPECT_PRUNED(text_string(&chain), "MOV OUT[0], IN[1]");
}

TEST(an_indexed_read_reads_its_array_and_nothing_else)
{
    EXPECT_PRUNED("MOV TEMP[11], IN[0]; MOV TEMP[12], IN[1]; MOV TEMP[14], IN[2]; ARL ADDR[0].x, "
                  "|IN[0]|; MOV OUT[0].x, TEMP[ADDR[0].x+12](1)",
                  "MOV TEMP[12].x, IN[1]; MOV TEMP[14].x, IN[2]; ARL ADDR[0].x, |IN[0]|; MOV "
                  "OUT[0].x, TEMP[ADDR[0].x+12](1)");
}

TEST(an_indexed_write_kills_nothing)
{
    EXPECT_KEPT("MOV TEMP[12], IN[1]; ARL ADDR[0].x, |IN[0]|; MOV TEMP[ADDR[0].x+12](1), IN[2]; "
                "MOV OUT[0], TEMP[12]");
    EXPECT_PRUNED("ARL ADDR[0].x, |IN[0]|; MOV TEMP[ADDR[0].x+12](1), IN[2]; MOV OUT[0], IN[1]",
                  "MOV OUT[0], IN[1]");
}

TEST(emit_reads_the_outputs)
{
    const char *shader =
        "GEOM PROPERTY GS_INPUT_PRIMITIVE LINES PROPERTY GS_OUTPUT_PRIMITIVE POINTS "
        "PROPERTY GS_MAX_OUTPUT_VERTICES 2 DCL IN[][0], POSITION DCL OUT[0], POSITION IMM[0] INT32 "
        "{0} "
        "MOV OUT[0], IN[0][0] EMIT IMM[0] MOV OUT[0], IN[1][0] EMIT IMM[0] MOV OUT[0], IMM[0] END";
    assert_string_equal(
        tgsi_instructions(tgsi_listing((struct recipe){.geometry = shader})),
        "MOV OUT[0], IN[0][0]; EMIT IMM[0].xxxx; MOV OUT[0], IN[1][0]; EMIT IMM[0].xxxx");
}
