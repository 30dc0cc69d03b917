/* The reader and the printer. */
#include "tests/support/tgsi_text.h"
#include "util/text.h"

#include <math.h>

static const char *
refusal(const char *text)
{
    struct nv50cc_shader shader = {
        NV50CC_STAGE_FROM_TEXT, NV50CC_LANGUAGE_TGSI, {text, strlen(text)}};
    struct nv50cc_request request = {
        .shaders = &shader, .shader_count = 1, .listing = NV50CC_LISTING_TGSI};
    const char *error = program_build_request(test_arena(), &request)->error;
    return error ? error : "";
}

static const char *
as_read(const char *shader)
{
    return tgsi_listing((struct recipe){.vertex = shader, .disabled_passes = tgsi_passes_but("")});
}

static void
assert_computes(const char *instructions, const float *input, const float *wanted)
{
    struct invocation lane = {0};
    for (unsigned i = 0; i < 8; i++)
        lane.inputs[i / 4][i % 4].f = input[i];
    assert_runs(BUILD(.vertex = tgsi_vertex_shader(instructions)), NV50CC_STAGE_VERTEX, &lane, 1);
    if (!(lane.written[0] & 1 << 3))
        lane.outputs[0][3].f = 1; /* as the hardware's result map has it */
    for (unsigned i = 0; i < 4; i++)
        if (!(fabsf(lane.outputs[0][i].f - wanted[i]) < 1e-4f))
            fail_msg("%s: channel %u is %g, not %g", instructions, i, lane.outputs[0][i].f,
                     wanted[i]);
}

#define IN(...) ((const float[8]){__VA_ARGS__})
#define OUT(...) ((const float[4]){__VA_ARGS__})

TEST(printed_text_reads_back_unchanged)
{
    const char *text = "FRAG\n"
                       "PROPERTY FS_COORD_ORIGIN LOWER_LEFT\n"
                       "DCL IN[0].xy, GENERIC[9], PERSPECTIVE, CENTROID\n"
                       "DCL SV[0].x, FACE\n"
                       "DCL OUT[0], COLOR[1], INVARIANT\n"
                       "DCL SAMP[2]\n"
                       "DCL SVIEW[2], SHADOW2D, FLOAT\n"
                       "DCL CONST[3][0..5]\n"
                       "DCL TEMP[0]\n"
                       "DCL TEMP[1..2], ARRAY(1)\n"
                       "DCL ADDR[0..1]\n"
                       "IMM[0] FLT32 {1e-05, -0.0, 0.99999994, 16777216.0}\n"
                       "IMM[1] UINT32 {1, 4294967295, 0, 2139095040}\n"
                       "  0: UIF SV[0].xxxx\n"
                       "  1:   UARL ADDR[1].y, IMM[1]\n"
                       "  2:   MAD_SAT_PRECISE TEMP[ADDR[1].y+1](1).xw, -|IN[0].yxxx|, "
                       "CONST[3][ADDR[1].y-2], IMM[0]\n"
                       "  3: ENDIF\n"
                       "  4: TEX OUT[0], TEMP[1], SAMP[2], SHADOW2D, IMM[1].xzx\n"
                       "  5: END\n";
    assert_string_equal(
        tgsi_listing((struct recipe){.fragment = text, .disabled_passes = tgsi_passes_but("")}),
        text);
}

TEST(floats_may_be_decimal_hexadecimal_or_bits)
{
    assert_contains(as_read("VERT IMM[0] FLT32 {0x3f800000, 0x1.8p1, -.5, 1E2} END"),
                    "{1.0, 3.0, -0.5, 100.0}");
    assert_contains(as_read("VERT IMM[0] FLT32 {inf, 0, 0, 0} IMM[1] INT32 {-1} END"),
                    "{2139095040, 0, 0, 0}\nIMM[1] UINT32 {4294967295,");
}

TEST(line_ends_case_and_a_byte_order_mark_change_nothing)
{
    assert_string_equal(refusal("\xef\xbb\xbfvert\r\ndcl in[0] # a comment\rDCL OUT[0], "
                                "position\r\n\tmov out[0], in[0].X\r\nEND"),
                        "");
    assert_contains(refusal("VERT\r\n\r\r\n  FOO"), "0:4(3): error");
}

TEST(a_text_may_hold_several_stages)
{
    assert_string_equal(refusal("VERT END FRAG END"), "");
    assert_contains(refusal("VERT END VERT END"), "only one VERT shader");
}

TEST(malformed_instructions_are_refused_with_their_cause)
{
    static const char *const cases[][2] = {
        {"MOV OUT[0], TEMP[15]", "TEMP[15] is not declared"},
        {"MOV OUT[0], CONST[1][0]", "CONST[0] is not declared"},
        {"MOV IN[0], IN[1]", "MOV cannot write to IN"},
        {"MOV ADDR[0], IN[1]", "MOV cannot write to ADDR"},
        {"MOV OUT[0], ADDR[0]", "only as an index"},
        {"MOV OUT[0], IMM[ADDR[0].x]", "IMM cannot be indexed"},
        {"MOV OUT[0], CONST[ADDR[1].x]", "ADDR[1] is not declared"},
        {"MOV OUT[0], TEMP[ADDR[0].x](2)", "ARRAY(2) is not declared"},
        {"MOV OUT[0].yx, IN[0]", "expected a mask"},
        {"MOV OUT[0], IN[0].xyzq", "expected a swizzle"},
        {"MOV OUT[0], IN[0][0]", "IN takes only one index"},
        {"ADD OUT[0], IN[0]", "expected ',', found 'END'"},
        {"UADD_SAT OUT[0], IN[0], IN[0]", "no float to saturate"},
        {"DADD OUT[0], IN[0], IN[0]", "an instruction that Tesla can run, found 'DADD'"},
        {"TEX OUT[0], IN[0], SAMP[0], 2D", "SAMP[0] is not declared"},
        {"KILL", "only a FRAG shader can use KILL"},
        {"BRK", "BRK has no construct"},
        {"IF IN[0]", "END cannot stand here, inside IF"},
        {"BGNLOOP; IF IN[0]; ENDLOOP; ENDIF", "ENDLOOP cannot stand here"},
        {"IF IN[0]; ELSE; ELSE; ENDIF", "ELSE cannot stand here"},
        {"CAL :7", "does not lead to a BGNSUB"},
        {"CAL :2; END; BGNSUB; CAL :2; ENDSUB", "recursive"},
        {"END; MOV OUT[0], IN[0]", "only a subroutine can follow END"},
        {"NOP; DCL TEMP[20]", "DCL must come before"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_contains(refusal(tgsi_vertex_shader(cases[i][0])), cases[i][1]);
}

TEST(malformed_declarations_are_refused_with_their_cause)
{
    static const char *const cases[][2] = {
        {"", "cut off: expected VERT, GEOM or FRAG"},
        {"COMP END", "COMP shaders cannot be compiled for Tesla"},
        {"GEOM END", "needs PROPERTY GS_INPUT_PRIMITIVE"},
        {"VERT DCL TEMP[0..99999999999] END", "over the limit"},
        {"VERT DCL TEMP[3..1] END", "ends before it starts"},
        {"VERT DCL TEMP[0..3], ARRAY(1) DCL TEMP[3..4], ARRAY(2) END", "overlaps"},
        {"VERT DCL CONST[14][0] END", "over the limit of 13"},
        {"VERT DCL OUT[0] END", "needs a semantic"},
        {"VERT DCL BUFFER[0] END", "a register file that Tesla has"},
        {"VERT IMM[1] INT32 {0} END", "expected IMM[0] next"},
        {"VERT IMM[0] FLT32 {1.0x} END", "expected a float"},
        {"FRAG DCL SAMP[0] DCL TEMP[0] TXF TEMP[0], TEMP[0], SAMP[0], CUBE END",
         "TXF cannot read a CUBE"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_contains(refusal(cases[i][0]), cases[i][1]);
}

TEST(text_that_is_cut_anywhere_is_refused)
{
    const char *whole =
        tgsi_vertex_shader("IF -|IN[0].xxxx| :2; MOV OUT[0].xy, TEMP[ADDR[0].x+12](1); ENDIF");
    for (size_t length = 0; length + 1 < strlen(whole); length++)
        assert_contains(refusal(arena_copy_string(test_arena(), whole, length)), "error: ");
}

TEST(calls_that_multiply_meet_a_limit)
{
    struct text text = {.arena = test_arena()};
    text_append_string(&text, "CAL :2; END;");
    for (int level = 0; level < 60; level++)
        text_printf(&text, "BGNSUB; CAL :%d; CAL :%d; ENDSUB;", 6 + 4 * level, 6 + 4 * level);
    text_append_string(&text, "BGNSUB; ENDSUB");
    assert_contains(refusal(tgsi_vertex_shader(text_string(&text))), "over the limit");
}

TEST(a_subroutine_returns_from_within_its_loops)
{
    const char *shader =
        "CAL :4; ADD TEMP[0].w, TEMP[0], IMM[0].yyyy; MOV OUT[0], TEMP[0]; END; "
        "BGNSUB; BGNLOOP; BGNLOOP; ADD TEMP[0].x, TEMP[0], IMM[0].yyyy; IF IN[0].xxxx; RET; ENDIF; "
        "BRK; ENDLOOP; "
        "MOV TEMP[0].y, IMM[0].zzzz; BRK; ENDLOOP; MOV TEMP[0].z, IMM[0].zzzz; RET; ENDSUB";
    assert_computes(shader, IN(1), OUT(1, 0, 0, 1));
    assert_computes(shader, IN(0), OUT(1, 2, 2, 1));
}

TEST(a_switch_falls_through_and_finds_a_default_anywhere)
{
    const char *shader =
        "F2I TEMP[1], IN[0]; BGNLOOP; IF TEMP[2].xxxx; BRK; ENDIF; MOV TEMP[2], IMM[0].yyyy; "
        "SWITCH TEMP[1].xxxx; "
        "CASE IMM[1].xxxx; MOV TEMP[0].x, IMM[0].yyyy; DEFAULT; MOV TEMP[0].y, IMM[0].yyyy; BRK; "
        "CASE IMM[1].yyyy; MOV TEMP[0].z, IMM[0].yyyy; CONT; ENDSWITCH; MOV TEMP[0].w, "
        "IMM[0].yyyy; ENDLOOP; MOV OUT[0], TEMP[0]";
    assert_computes(shader, IN(0), OUT(1, 1, 0, 1));
    assert_computes(shader, IN(1), OUT(0, 0, 1, 0));
    assert_computes(shader, IN(7), OUT(0, 1, 0, 1));
}

TEST(the_opcodes_of_assembly_programs_are_expanded)
{
    assert_computes("LIT OUT[0], IN[0]", IN(0.5f, 3, 9, 2), OUT(1, 0.5f, 9, 1));
    assert_computes("LIT OUT[0], IN[0]", IN(-1, 3, 9, 2), OUT(1, 0, 0, 1));
    assert_computes("LIT OUT[0], IN[0]", IN(1, 0, 9, 0), OUT(1, 1, 1, 1));
    assert_computes("EXP OUT[0], IN[0]", IN(2.5f), OUT(4, 0.5f, 5.65685f, 1));
    assert_computes("LOG OUT[0], IN[0]", IN(-12), OUT(3, 1.5f, 3.58496f, 1));
    assert_computes("DST OUT[0], IN[0], IN[1]", IN(2, 3, 4, 5, 6, 7, 8, 9), OUT(1, 21, 4, 9));
    assert_computes("XPD OUT[0], IN[0], IN[1]", IN(1, 2, 3, 0, 4, 5, 6, 0), OUT(-3, 6, -3, 1));
    assert_computes("DPH OUT[0], IN[0], IN[1]", IN(1, 2, 3, 9, 1, 1, 1, 4), OUT(10, 10, 10, 10));
    assert_computes("SCS OUT[0], IN[0]", IN(0), OUT(1, 0, 0, 1));
    assert_computes("ABS TEMP[0], IN[0]; SUB_SAT OUT[0], TEMP[0], IN[1]", IN(-1, 2, 3, 0, 0.5f, 4),
                    OUT(0.5f, 0, 1, 0));
}
