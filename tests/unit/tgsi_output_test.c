/* The passes that run when TGSI is the output. Each case runs on the simulator before and after. */
#include "tests/support/tgsi_text.h"
#include "util/text.h"

/* After some passes and dead-code removal. */
static const char *
after(const char *passes, const char *options, const char *instructions)
{
    const char *kept = arena_printf(test_arena(), "%s eliminate_dead_code_advanced", passes);
    return tgsi_instructions(assert_tgsi_keeps_results(tgsi_vertex_shader(instructions), options,
                                                       tgsi_passes_but(kept)));
}

#define EXPECT_REWRITE(passes, before, wanted)                                                     \
    assert_string_equal(after(passes, NULL, before), wanted)
#define EXPECT_UNCHANGED(passes, instructions) EXPECT_REWRITE(passes, instructions, instructions)

TEST(copies_propagate_by_channel_with_their_modifiers)
{
    EXPECT_REWRITE("copy_propagate",
                   "MOV TEMP[0].x, -IN[0].wwww; MOV TEMP[0].y, -IN[0].zzzz; ADD OUT[0].xy, "
                   "-TEMP[0].yxxx, |TEMP[0]|",
                   "ADD OUT[0].xy, IN[0].zwzz, |IN[0].wzww|");
    EXPECT_UNCHANGED("copy_propagate", "MOV TEMP[0], -IN[0]; UADD OUT[0], TEMP[0], IMM[1]");
    EXPECT_UNCHANGED("copy_propagate", "MOV_SAT TEMP[0], IN[0]; MOV OUT[0], TEMP[0]");
}

TEST(a_move_onto_itself_is_no_copy)
{
    EXPECT_UNCHANGED(
        "copy_propagate",
        "ADD TEMP[0].xy, IN[0], IN[1]; MOV TEMP[0].xy, TEMP[0].yxyy; MOV OUT[0].xy, TEMP[0].xyxx");
}

TEST(a_copy_ends_with_its_arm_or_a_write)
{
    EXPECT_UNCHANGED("copy_propagate",
                     "IF IN[0].xxxx; MOV TEMP[0], IN[1]; ENDIF; MOV OUT[0], TEMP[0]");
    EXPECT_UNCHANGED("copy_propagate", "ADD TEMP[1], IN[0], IN[1]; MOV TEMP[0], TEMP[1]; ADD "
                                       "TEMP[1], TEMP[1], IN[2]; MUL OUT[0], TEMP[0], TEMP[1]");
    EXPECT_UNCHANGED("copy_propagate",
                     "ARL ADDR[0].x, |IN[0].xxxx|; MOV TEMP[0], CONST[0][ADDR[0].x]; ARL "
                     "ADDR[0].x, |IN[1].xxxx|; ADD OUT[0], TEMP[0], CONST[0][ADDR[0].x]");
}

TEST(the_writes_of_a_loop_count_from_its_top)
{
    EXPECT_UNCHANGED(
        "copy_propagate",
        "ADD TEMP[1], IN[0], IN[1]; MOV TEMP[0], TEMP[1]; BGNLOOP; ADD OUT[0], TEMP[0], TEMP[1]; "
        "IF TEMP[2].xxxx; BRK; ENDIF; MOV TEMP[2].x, IMM[0].yyyy; MOV TEMP[1], IN[2]; ENDLOOP");
}

TEST(a_value_is_computed_once_while_its_sources_hold)
{
    EXPECT_REWRITE(
        "share_tgsi_results",
        "ADD TEMP[0], IN[0], IN[1]; ADD OUT[1].x, IN[1].wwww, IN[0].wwww; MOV OUT[0], TEMP[0]",
        "ADD TEMP[0], IN[0], IN[1]; MOV OUT[1].x, TEMP[0].wyzw; MOV OUT[0], TEMP[0]");
    EXPECT_UNCHANGED("share_tgsi_results",
                     "ADD TEMP[0], TEMP[0], IN[1]; ADD OUT[0], TEMP[0], IN[1]");
}

TEST(pairs_of_instructions_combine_unless_precise)
{
    EXPECT_REWRITE("combine_tgsi",
                   "MUL TEMP[0], IN[0], IN[1].xxxx; ADD OUT[0], IN[2], -TEMP[0].wzyx",
                   "MAD OUT[0], -IN[0].wzyx, IN[1].xxxx, IN[2]");
    EXPECT_UNCHANGED("combine_tgsi",
                     "MUL_PRECISE TEMP[0], IN[0], IN[1]; ADD_PRECISE OUT[0], IN[2], TEMP[0]");
    EXPECT_REWRITE("combine_tgsi",
                   "ADD TEMP[0], IN[0], IN[1]; MAX TEMP[1], TEMP[0], IMM[0].xxxx; MIN OUT[0], "
                   "TEMP[1], IMM[0].yyyy",
                   "ADD_SAT OUT[0], IN[0], IN[1]");
    EXPECT_UNCHANGED("combine_tgsi",
                     "MAX TEMP[1], IN[0], IMM[0].xxxx; MIN OUT[0], TEMP[1], IMM[0].zzzz");
    EXPECT_UNCHANGED("combine_tgsi", "FSLT TEMP[0], IN[0], IN[1]; NOT OUT[0], TEMP[0]");
}

TEST(a_value_is_computed_where_it_is_wanted)
{
    EXPECT_REWRITE("coalesce_moves",
                   "ADD TEMP[0].xy, IN[0], IN[1].wzyx; MOV OUT[0].zw, TEMP[0].xxyx",
                   "ADD OUT[0].zw, IN[0].xxyx, IN[1].wwzw");
    EXPECT_UNCHANGED("coalesce_moves", "MOV OUT[0], IN[2]; ADD TEMP[0], IN[0], IN[1]; IF "
                                       "IN[0].xxxx; RET; ENDIF; MOV OUT[0], TEMP[0]");
}

TEST(lanes_join_unless_one_needs_the_other)
{
    EXPECT_REWRITE("join_lanes", "MUL OUT[0].x, IN[0].yyyy, IN[1]; MUL OUT[0].y, IN[0].xxxx, IN[1]",
                   "MUL OUT[0].xy, IN[0].yxxx, IN[1]");
    EXPECT_UNCHANGED("join_lanes", "MOV TEMP[0].y, IN[0]; MUL TEMP[0].x, TEMP[0].yyyy, IN[1]; MUL "
                                   "TEMP[0].y, TEMP[0].xxxx, IN[1]; MOV OUT[0].xy, TEMP[0]");
}

TEST(a_dead_write_does_not_land_on_a_live_register)
{
    const char *shader = tgsi_vertex_shader("MOV TEMP[0], IN[0]; MOV OUT[0], TEMP[0]; MOV TEMP[1], "
                                            "IN[1]; MOV TEMP[0], IN[2]; MOV OUT[1], TEMP[1]");
    assert_contains(assert_tgsi_keeps_results(shader, NULL, tgsi_passes_but("merge_registers")),
                    "DCL TEMP[0..1]\n");
}

TEST(disjoint_lifetimes_share_a_register)
{
    EXPECT_REWRITE("merge_registers",
                   "MOV TEMP[3], IN[0]; ADD TEMP[7], TEMP[3].yxwz, IN[1]; MOV OUT[0], TEMP[7]",
                   "MOV TEMP[0], IN[0]; ADD TEMP[0], TEMP[0].yxwz, IN[1]; MOV OUT[0], TEMP[0]");
}

TEST(a_value_carried_round_a_loop_lives_for_all_of_it)
{
    assert_contains(after("merge_registers", NULL,
                          "MOV TEMP[0], IN[0]; BGNLOOP; MOV OUT[0], TEMP[0]; ADD TEMP[1], IN[1], "
                          "IN[2]; MOV OUT[1], TEMP[1]; "
                          "IF TEMP[2].xxxx; BRK; ENDIF; MOV TEMP[2].x, IMM[0].yyyy; ENDLOOP"),
                    "ADD TEMP[2], IN[1], IN[2]");
}

TEST(renumbering_keeps_unread_temporaries_apart_and_arrays_whole)
{
    const char *shader = tgsi_vertex_shader(
        "MOV TEMP[5], IN[1]; MOV TEMP[0], IN[0]; MOV OUT[0], TEMP[5]; MOV TEMP[13], IN[2]; "
        "ARL ADDR[0].x, |IN[0]|; MOV OUT[1], TEMP[ADDR[0].x+12](1)");
    const char *listing =
        assert_tgsi_keeps_results(shader, NULL, tgsi_passes_but("renumber_registers"));
    assert_contains(listing, "DCL TEMP[0..1]\nDCL TEMP[2..4], ARRAY(1)\n");
    assert_contains(listing, "MOV TEMP[3], IN[2]");
}

TEST(a_short_if_becomes_a_selection)
{
    const char *shader = "FSLT TEMP[1].x, IN[0], IN[1]; UIF TEMP[1].xxxx; MOV TEMP[0], IN[1]; "
                         "ELSE; MOV TEMP[0], IN[2]; ENDIF; MOV OUT[0], TEMP[0]";
    assert_string_equal(
        tgsi_instructions(assert_tgsi_keeps_results(tgsi_vertex_shader(shader), NULL, NULL)),
        "FSLT TEMP[0].w, IN[0].xxxx, IN[1].xxxx; UCMP OUT[0], TEMP[0].wwww, IN[1], IN[2]");
}

TEST(flattening_saves_the_condition_first)
{
    assert_lacks(after("", "max_if_depth=0",
                       "MOV TEMP[0], IN[0]; IF TEMP[0].xxxx; MOV TEMP[0].x, IMM[0].xxxx; MOV "
                       "TEMP[0].y, IMM[0].yyyy; ENDIF; MOV OUT[0], TEMP[0]"),
                 "IF");
}

TEST(a_conditional_jump_without_any_if_is_refused)
{
    struct recipe recipe = {.vertex = tgsi_vertex_shader("BGNLOOP; IF IN[0]; BRK; ENDIF; ENDLOOP"),
                            .options = "max_if_depth=0",
                            .listing = NV50CC_LISTING_TGSI};
    assert_contains(program_build(test_arena(), &recipe)->error,
                    "BRK needs an IF, which max_if_depth=0 forbids");
}

TEST(extended_swizzles_appear_only_when_allowed)
{
    const char *shader =
        "MOV TEMP[0].xy, IN[0]; MOV TEMP[0].zw, IMM[0].xxxy; DP4 OUT[0], TEMP[0], IN[1]";
    assert_string_equal(after("", "extended_swizzles", shader), "DP4 OUT[0], IN[0].xy01, IN[1]");
    EXPECT_UNCHANGED("", shader);
}

TEST(each_lowering_removes_its_instruction)
{
    static const char *const cases[][3] = {
        {"lower_div", "DIV", "ADD TEMP[0], |IN[1]|, IMM[0].wwww; DIV OUT[0], IN[0], TEMP[0]"},
        {"lower_lrp", "LRP", "LRP OUT[0], IN[0], IN[1], -IN[2]"},
        {"lower_pow", "POW",
         "ADD TEMP[0], |IN[1]|, IMM[0].wwww; POW OUT[0], TEMP[0].yyyy, IN[0].zzzz"},
        {"lower_saturate", "_SAT", "ADD_SAT OUT[0], IN[0], IN[1]"},
        {"lower_sqrt", "SQRT", "SQRT OUT[0], |IN[0].yyyy|"},
        {"lower_integer_div", "DIV",
         "OR TEMP[0], IN[1], IMM[1].wwww; UDIV OUT[0], IN[0], TEMP[0]; IDIV OUT[1], IN[0], "
         "IMM[1].yzww"},
        {"lower_integer_div", "MOD",
         "OR TEMP[0], IN[1], IMM[1].wwww; UMOD OUT[0], IN[0], IMM[1].yzww; MOD OUT[1], IN[0], "
         "TEMP[0]"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        const char *shader = tgsi_vertex_shader(cases[i][2]);
        assert_contains(tgsi_listing((struct recipe){.vertex = shader}), cases[i][1]);
        assert_lacks(assert_tgsi_keeps_results(shader, cases[i][0], NULL), cases[i][1]);
    }
}
