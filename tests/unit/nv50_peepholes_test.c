/* Each rewrite of the SSA, run with and without, beside a case where it must not fire. */
#include "tests/support/back_end.h"

#define ALGEBRA(body) ssa_after("algebraic_peepholes", body)

TEST(min_of_one_value_is_that_value)
{
    assert_lacks(ALGEBRA("MIN OUT[0].x, IN[0], IN[0]"), "fmin");
    assert_contains(ALGEBRA("MAX OUT[0].x, -IN[0], -IN[0]"), "fmov -a[0x0]");
}

TEST(min_of_a_value_and_its_negation_is_minus_its_magnitude)
{
    assert_contains(ALGEBRA("MIN OUT[0].x, IN[0], -IN[0]"), "fmov -|a[0x0]|");
    assert_contains(ALGEBRA("MAX OUT[0].x, -IN[0], IN[0]"), "fmov |a[0x0]|");
    assert_contains(ALGEBRA("MIN OUT[0].x, |IN[0]|, IN[0]"), "[0x0] a[0x0]");
    assert_contains(ALGEBRA("MAX OUT[0].x, -|IN[0]|, -IN[0]"), "fmov -a[0x0]");
}

TEST(min_of_one_value_keeps_its_saturation_and_its_condition)
{
    assert_contains(ALGEBRA("MIN_SAT OUT[0].x, IN[0], IN[0]"), "fmov.sat");
    assert_contains(
        ALGEBRA("MOV OUT[0].x, IN[1]; IF IN[2].xxxx; MIN OUT[0].x, IN[0], IN[0]; ENDIF"), "where");
}

TEST(logic_on_one_value_respects_both_modifiers)
{
    assert_contains(ALGEBRA("AND OUT[0].x, IN[0], IN[0]"), "[0x0] a[0x0]");
    assert_contains(ALGEBRA("NOT TEMP[0], IN[0].xxxx; AND OUT[0].w, IN[0].xxxx, TEMP[0]"),
                    "[0x0] 0");
    assert_contains(ALGEBRA("NOT TEMP[0], IN[0]; OR OUT[0].x, TEMP[0], IN[0]"), "[0x0] -1");
    assert_contains(ALGEBRA("NOT TEMP[0], IN[1]; AND OUT[0].x, IN[0], TEMP[0]"),
                    "and a[0x0], ~a[0x4]");
}

TEST(a_clamp_to_the_unit_range_is_saturation)
{
    assert_contains(ALGEBRA("MAX TEMP[0], IN[0], IMM[0].xxxx; MIN OUT[0].x, TEMP[0], IMM[0].yyyy"),
                    ".sat");
    assert_lacks(ALGEBRA("MAX TEMP[0], IN[0], IMM[0].xxxx; MIN OUT[0].x, TEMP[0], IMM[0].zzzz"),
                 ".sat");
}

TEST(precise_arithmetic_is_left_as_written)
{
    assert_lacks(ALGEBRA("ADD TEMP[0], IN[0], IN[1]; ADD OUT[0].x, TEMP[0], -IN[0]"), "fadd");
    const char *kept =
        ALGEBRA("ADD_PRECISE TEMP[0], IN[0], IN[1]; ADD_PRECISE OUT[0].x, TEMP[0], -IN[0]");
    assert_int_equal(count_occurrences(kept, "fadd"), 2);
    assert_lacks(ssa_after("multiply_add", "MAD_PRECISE OUT[0].x, IN[0], IN[1], IN[2]"), "fmad");
    assert_contains(ssa_after("multiply_add", "MAD OUT[0].x, IN[0], IN[1], IN[2]"), "fmad");
}

TEST(constants_fold_by_the_rules_of_the_chip)
{
    const char *ssa = ssa_after("constant_folding",
                                "RCP TEMP[0].x, IMM[0].xxxx; F2I OUT[0].x, TEMP[0];"
                                "MUL TEMP[1], IMM[1].yyyy, IMM[0].zzzz; MOV OUT[0].w, TEMP[1];"
                                "UDIV OUT[0].y, IMM[1].wwww, IMM[1].zzzz");
    assert_contains(ssa, "[0x0] 2147483647"); /* a conversion clamps */
    assert_contains(ssa, "[0x4] 1");
    assert_contains(ssa, "[0x8] 0"); /* a denormal is zero */
}

TEST(equal_expressions_are_computed_once_but_not_across_arms)
{
    assert_int_equal(count_occurrences(ssa_after("value_numbering", "ADD OUT[0].x, IN[0], IN[1];"
                                                                    "ADD OUT[1].x, IN[1], IN[0]"),
                                       "fadd"),
                     1);
    const char *arms =
        "IF IN[2].xxxx; ADD OUT[0].x, IN[0], IN[1]; ENDIF; ADD OUT[1].x, IN[0], IN[1]";
    struct recipe branching = {.vertex = vertex_tgsi(arms),
                               .disabled_passes = "flattening",
                               .listing = NV50CC_LISTING_SSA};
    assert_int_equal(count_occurrences(assert_builds(&branching)->reply.listing, "fadd"), 2);
    assert_same_results(assert_builds(&branching), BUILD(.vertex = vertex_tgsi(arms)),
                        NV50CC_STAGE_VERTEX);
}

TEST(a_loop_counter_that_feeds_only_itself_is_dead)
{
    const char *ssa = ssa_after(
        "ssa_dead_code",
        "MOV TEMP[0], IN[0]; MOV TEMP[1], IN[1]; BGNLOOP; ADD TEMP[0].x, TEMP[0], IMM[0].yyyy;"
        "FRC TEMP[1].x, TEMP[1]; FSLT TEMP[2], IMM[0].zzzz, TEMP[0]; UIF TEMP[2].xxxx; BRK; ENDIF;"
        "ENDLOOP; MAD OUT[0].x, TEMP[1], IMM[0].xxxx, TEMP[0]");
    assert_lacks(ssa, "fround");
}

TEST(a_loop_whose_results_are_unused_is_dead)
{
    const char *ssa =
        ssa_after("ssa_dead_code",
                  "MOV TEMP[0], IN[0]; BGNLOOP; ADD TEMP[0].x, TEMP[0], IMM[0].yyyy;"
                  "FSLT TEMP[2], IMM[0].zzzz, TEMP[0]; UIF TEMP[2].xxxx; BRK; ENDIF; ENDLOOP;"
                  "MAD OUT[0].x, TEMP[0], IMM[0].xxxx, IN[1]");
    assert_lacks(ssa, "loop");
    assert_lacks(ssa, "if");
}

/* ---- MemoryOpt ---- */

/* The indexed read keeps the array in l[]. */
#define WITH_ARRAY(body)                                                                           \
    ssa_after("memory_opt",                                                                        \
              "F2U TEMP[0], |IN[3]|; UARL ADDR[0].x, TEMP[0];"                                     \
              "MOV TEMP[200].xy, IN[0]; MOV TEMP[201].xy, IN[1]; MOV TEMP[202].xy, IN[2];" body    \
              "; MOV OUT[1].xy, TEMP[ADDR[0].x+200](1)")

TEST(a_load_takes_the_value_that_was_stored)
{
    const char *ssa = WITH_ARRAY("MOV OUT[0].xy, TEMP[201]");
    assert_contains(ssa, "store_output [0x0] a[0x8]");
    assert_int_equal(count_occurrences(ssa, "load_local"), 2); /* the indexed read's */
}

TEST(a_load_of_more_than_was_stored_keeps_the_rest)
{
    const char *ssa = WITH_ARRAY("MOV TEMP[ADDR[0].x+200](1).xy, IN[3]; MOV TEMP[201].x, IN[0];"
                                 "MOV OUT[0].xy, TEMP[201]");
    assert_lacks(ssa, "load_local [0x8]\n");
    assert_contains(ssa, "load_local [0xc]\n");
}

TEST(an_indexed_store_forgets_every_record)
{
    assert_contains(WITH_ARRAY("MOV TEMP[ADDR[0].x+200](1).xy, IN[3]; MOV OUT[0].x, TEMP[200]"),
                    "load_local [0x0]\n");
}

TEST(a_store_in_one_arm_or_a_later_turn_is_not_forwarded)
{
    assert_contains(
        WITH_ARRAY("IF IN[3].yyyy; MOV TEMP[200].x, IN[3]; ENDIF; MOV OUT[0].x, TEMP[200]"),
        "load_local [0x0]\n");
    assert_contains(
        WITH_ARRAY("BGNLOOP; ADD TEMP[200].x, TEMP[200], IMM[0].yyyy;"
                   "FSLT TEMP[2], IMM[0].zzzz, TEMP[200]; UIF TEMP[2].xxxx; BRK; ENDIF; ENDLOOP"),
        "load_local [0x0]\n");
}

/* ---- Regrouping ---- */

#define REGROUPED(body) ssa_after("reassociation", body)

TEST(two_scales_of_a_vector_are_multiplied_once)
{
    const char *ssa = REGROUPED("MUL TEMP[0], IN[0], IN[1].xxxx; MUL OUT[0], TEMP[0], IN[2].xxxx");
    assert_int_equal(count_occurrences(ssa, "fmul"), 5);
}

TEST(a_chain_of_products_that_repeats_a_factor_keeps_them_all)
{
    const char *ssa =
        REGROUPED("MUL TEMP[0].x, IN[0].yyyy, IN[0].xxxx; MUL TEMP[1].x, TEMP[0], IMM[0].zzzz;"
                  "MUL OUT[0].x, IN[0].yyyy, TEMP[1]");
    assert_int_equal(count_occurrences(ssa, "fmul"), 3);
}

TEST(a_scale_is_applied_after_a_dot_product_unless_the_vector_is_wanted)
{
    const char *scaled =
        "FLR TEMP[1], IN[1]; MUL TEMP[0].xyz, IN[0], TEMP[1].xxxx; DP3 OUT[0].x, TEMP[0], IN[2]";
    assert_int_equal(count_occurrences(REGROUPED(scaled), "= fm"), 4);
    const char *wanted = arena_printf(test_arena(), "%s; MOV OUT[1].xyz, TEMP[0]", scaled);
    assert_int_equal(count_occurrences(REGROUPED(wanted), "= fm"), 6);
}

TEST(a_dot_product_starts_from_the_term_added_to_it)
{
    const char *ssa = REGROUPED("DP3 TEMP[0].x, IN[0], IN[1]; ADD OUT[0].x, IN[2], -TEMP[0]");
    assert_int_equal(count_occurrences(ssa, "fmad"), 3);
    assert_lacks(ssa, "fadd");
}

TEST(a_tiny_term_is_still_added_last)
{
    struct program *program =
        BUILD(.vertex = "VERT\nDCL IN[0..1]\nDCL OUT[0], POSITION\nDCL TEMP[0]\n"
                        "IMM[0] UINT32 {813694976, 0, 0, 0}\nDP2 TEMP[0].x, IN[0], IN[1]\n"
                        "ADD OUT[0].x, TEMP[0], IMM[0]\nEND\n");
    assert_true(run_vertex(program, (union word[4]){{1}, {1}}, (union word[4]){{8}, {-8}})[0].f ==
                0x1p-30F);
}

/* ---- Selects ---- */

TEST(a_short_branch_becomes_a_conditional_instruction)
{
    const char *body =
        "ADD TEMP[0].x, IN[0], IN[1]; FSLT TEMP[1], TEMP[0], IMM[0].xxxx; UIF TEMP[1].xxxx;"
        "MUL TEMP[0].x, TEMP[0], IN[2]; ENDIF; MAX OUT[0].x, TEMP[0], IN[3]";
    assert_lacks(ssa_after("flattening", body), "endif");
    const char *ssa = ssa_after("predication", body);
    assert_lacks(ssa, "fset");
    assert_lacks(ssa, "= mov");
}

TEST(equal_selects_are_made_once)
{
    const char *ssa = ssa_after(
        "value_numbering", "CMP OUT[0].x, IN[0], IN[1], IN[2]; CMP OUT[1].x, IN[0], IN[1], IN[2];"
                           "CMP OUT[2].x, IN[0], IN[2], IN[1]");
    assert_int_equal(count_occurrences(ssa, "= mov"), 2);
}

TEST(a_branch_with_a_store_stays_a_branch)
{
    assert_contains(WITH_ARRAY("IF IN[3].yyyy; MOV TEMP[200].x, IN[3]; ENDIF"), "endif");
}

TEST(flags_of_a_float_sum_are_not_taken_for_an_integer_test)
{
    /* The sum is -0, which is zero as a float but not as an integer. */
    struct program *program =
        BUILD(.vertex = vertex_tgsi("ADD_PRECISE TEMP[0], IN[0], IN[1];"
                                    "UCMP OUT[0].x, TEMP[0], IMM[0].zzzz, IMM[0].wwww"));
    assert_true(run_vertex(program, (union word[4]){{-0.0F}}, (union word[4]){{-0.0F}})[0].f == 2);
}

TEST(outputs_of_zero_and_one_are_left_to_the_result_map)
{
    const struct nv50cc_binary *binary =
        vertex_binary("MOV OUT[0].x, IN[0]; MOV OUT[0].yzw, IMM[0].xxyy");
    assert_int_equal(binary->outputs[0].mask, 0x5); /* z is 1.0, which is not its default */
}
