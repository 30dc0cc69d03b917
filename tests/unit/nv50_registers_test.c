/* Control flow, scheduling and allocation, under more pressure than there are registers. */
#include "tests/support/back_end.h"

#define EVERY_OPTIMISATION                                                                         \
    "constant_folding algebraic_peepholes modifier_folding value_numbering flattening "            \
    "default_outputs ssa_dead_code memory_opt reassociation multiply_add predication scheduling "  \
    "coalescing short_forms"

/* `vectors` vectors go round a loop, each taking its neighbour's value, and are then added up. */
static const char *
rotating_loop(unsigned vectors, const char *inside)
{
    struct text body = {.arena = test_arena()};
    for (unsigned i = 0; i < vectors; i++)
        text_printf(&body, "ADD TEMP[%u], IN[0], CONST[%u];", i, i);
    text_append_string(&body,
                       "MOV TEMP[220].x, IN[1]; BGNLOOP; FSLT TEMP[221], TEMP[220], IMM[0].yyyy;"
                       "UIF TEMP[221].xxxx; BRK; ENDIF; ADD TEMP[220].x, TEMP[220], -IMM[0].yyyy;"
                       "MOV TEMP[222], TEMP[0];");
    for (unsigned i = 0; i < vectors; i++)
        text_printf(&body, "MOV TEMP[%u], TEMP[%u];", i, i + 1 < vectors ? i + 1 : 222);
    text_printf(&body, "%s; ENDLOOP; MOV TEMP[223], IMM[0].xxxx;", inside);
    for (unsigned i = 0; i < vectors; i++)
        text_printf(&body, "MAD TEMP[223], TEMP[%u], CONST[%u], TEMP[223];", i, 100 + i);
    text_append_string(&body, "MOV OUT[0], TEMP[223]");
    return vertex_tgsi(text_string(&body));
}

static const struct nv50cc_binary *
assert_rotates(unsigned vectors, const char *options)
{
    enum { TURNS = 3 };
    struct program *program = BUILD(.vertex = rotating_loop(vectors, "NOP"), .options = options);
    float expected = 0;
    for (unsigned i = 0; i < vectors; i++) {
        program->stages[0].constants[i][2].f = (float)i;
        program->stages[0].constants[100 + i][2].f = (float)(i % 7);
        expected += (float)(1 + (i + TURNS) % vectors) * (float)(i % 7);
    }
    const union word *out =
        run_vertex(program, (union word[4]){{1}, {1}, {1}, {1}}, (union word[4]){{TURNS}});
    assert_true(out[2].f == expected);
    return program->stages[0].binary;
}

TEST(values_that_swap_places_in_a_loop_are_copied_at_once)
{
    assert_in_range(assert_rotates(3, NULL)->register_count, 12, 20);
}

TEST(registers_past_the_short_forms_reach_are_used_before_memory)
{
    const struct nv50cc_binary *binary = assert_rotates(25, "no_constant_pool");
    assert_in_range(binary->register_count, 100, 127);
    assert_int_equal(binary->local_bytes, 0);
    assert_int_equal(binary->constant_count, 0);
}

TEST(phis_beyond_the_registers_are_spilled)
{
    const struct nv50cc_binary *binary = assert_rotates(60, NULL);
    assert_in_range(binary->register_count, 64, 127);
    assert_int_not_equal(binary->local_bytes, 0);
}

TEST(halves_are_multiplied_in_low_registers_under_any_pressure)
{
    const char *inside =
        "F2I TEMP[224], TEMP[5]; F2I TEMP[225], TEMP[17]; UMUL TEMP[224], TEMP[224], TEMP[225];"
        "I2F TEMP[9], TEMP[224]";
    for (unsigned vectors = 20; vectors <= 40; vectors += 20)
        assert_passes_keep_results(&(struct recipe){.vertex = rotating_loop(vectors, inside)},
                                   EVERY_OPTIMISATION);
}

TEST(more_conditions_and_indices_than_their_registers_are_made_again)
{
    struct text body = {.arena = test_arena()};
    text_append_string(&body, "MOV TEMP[20], IN[0];");
    for (unsigned i = 0; i < 7; i++)
        text_printf(
            &body,
            "FSLT TEMP[%u].x, IN[1].xxxx, CONST[%u].xxxx; ADD TEMP[10], |IN[2]|, |CONST[%u]|;"
            "ARL ADDR[%u].x, TEMP[10];",
            i, i, i, i);
    for (unsigned i = 0; i < 14; i++)
        text_printf(&body,
                    "ADD TEMP[21], TEMP[20].yzwx, CONST[ADDR[%u].x+%u];"
                    "UCMP TEMP[20], TEMP[%u].xxxx, TEMP[21], TEMP[20];",
                    i % 7, i * 9, i % 7);
    text_append_string(&body, "MOV OUT[0], TEMP[20]");
    ssa_after(EVERY_OPTIMISATION, text_string(&body));
}

TEST(an_inner_loop_gives_back_the_outer_loops_break_and_continue)
{
    /* x counts the outer turns whose number is at least 2, y all inner turns. */
    struct program *program =
        BUILD(.vertex = vertex_tgsi(
                  "MOV TEMP[0], IMM[0].xxxx; BGNLOOP; ADD TEMP[0].z, TEMP[0], IMM[0].yyyy; MOV "
                  "TEMP[0].w, IMM[0].xxxx;"
                  "BGNLOOP; FSGE TEMP[1], TEMP[0].wwww, IN[0].yyyy; UIF TEMP[1].xxxx; BRK; ENDIF;"
                  "ADD TEMP[0].yw, TEMP[0], IMM[0].yyyy; ENDLOOP;"
                  "FSLT TEMP[1], TEMP[0].zzzz, IMM[0].zzzz; UIF TEMP[1].xxxx; CONT; ENDIF;"
                  "ADD TEMP[0].x, TEMP[0], IMM[0].yyyy; FSGE TEMP[1], TEMP[0].zzzz, IN[0].xxxx;"
                  "UIF TEMP[1].xxxx; BRK; ELSE; CONT; ENDIF; ENDLOOP; MOV OUT[0], TEMP[0]"));
    struct invocation *lanes = ARENA_ARRAY(test_arena(), struct invocation, 12);
    for (unsigned i = 0; i < 12; i++) {
        lanes[i].inputs[0][0].f = (float)(2 + i % 4);
        lanes[i].inputs[0][1].f = (float)(i % 3);
    }
    assert_runs(program, NV50CC_STAGE_VERTEX, lanes, 12);
    for (unsigned i = 0; i < 12; i++) {
        assert_true(lanes[i].outputs[0][0].f == (float)(1 + i % 4));
        assert_true(lanes[i].outputs[0][1].f == (float)((2 + i % 4) * (i % 3)));
    }
}

TEST(an_arm_that_returns_has_no_edge_to_the_join)
{
    const char *ssa =
        ssa_after(EVERY_OPTIMISATION, "MOV OUT[0], IN[0]; IF IN[1].xxxx; MOV OUT[0], IN[2]; RET;"
                                      "ELSE; ADD OUT[0], IN[0], IN[3]; ENDIF");
    assert_lacks(ssa, "phi");
    assert_int_equal(count_occurrences(ssa, "exit"), 2);
}

TEST(a_uniform_branch_needs_no_join)
{
    static const char *const conditions[] = {"CONST[0]", "IN[1]"};
    for (unsigned diverges = 0; diverges < 2; diverges++) {
        const char *body = arena_printf(test_arena(),
                                        "MOV TEMP[0], IN[0]; IF %s.xxxx; MOV TEMP[0], IN[2]; ENDIF;"
                                        "FRC OUT[0], TEMP[0]",
                                        conditions[diverges]);
        struct program *program =
            BUILD(.vertex = vertex_tgsi(body), .disabled_passes = "flattening");
        assert_int_equal(count_occurrences(assembly_of(program->stages[0].binary), "joinat"),
                         diverges);
    }
}

TEST(scheduling_finishes_one_output_before_it_starts_the_next)
{
    struct text body = {.arena = test_arena()};
    for (unsigned step = 0; step < 3; step++)
        for (unsigned i = 0; i < 4; i++)
            text_printf(&body,
                        step ? "MAD %s[%u], IN[%u], CONST[%u], TEMP[%u];"
                             : "MUL %s[%u], IN[%u], CONST[%u];",
                        step == 2 ? "OUT" : "TEMP", i, step, 4 * step + i, i);
    ssa_after("scheduling", text_string(&body));
    assert_int_equal(vertex_binary(text_string(&body))->register_count, 4);
}

TEST(an_index_out_of_range_stays_within_local_memory)
{
    struct program *program =
        BUILD(.vertex = vertex_tgsi("UARL ADDR[0].x, IN[0]; MOV TEMP[ADDR[0].x+200](1), IN[1]; MOV "
                                    "OUT[0], TEMP[ADDR[0].x+200](1)"));
    for (int index = -70000; index < 70000; index += 6999)
        assert_true(run_vertex(program, (union word[4]){{.i = index}}, (union word[4]){{3}})[0].f ==
                    3);
}

TEST(literals_beyond_an_operands_reach_still_cost_no_instruction_each)
{
    enum { TERMS = 400 };
    struct text source = {.arena = test_arena()};
    text_append_string(&source, "attribute vec4 a; void main() { float s = a.y;");
    for (unsigned i = 0; i < TERMS; i++)
        text_printf(&source, "s += sign(a.x) * %u.0;", i + 2);
    text_append_string(&source, "gl_Position = vec4(s, 0, 0, 1); }");

    struct program *pooled = BUILD(.vertex = text_string(&source));
    struct program *plain = BUILD(.vertex = text_string(&source), .options = "no_constant_pool");
    assert_in_range(pooled->stages[0].binary->instruction_count, 1, TERMS + 12);
    assert_in_range(plain->stages[0].binary->instruction_count, 1, TERMS + 12);
    assert_same_results(pooled, plain, NV50CC_STAGE_VERTEX);
}

TEST(code_past_the_limit_is_refused_by_name)
{
    struct text body = {.arena = test_arena()};
    for (unsigned i = 0; i < 17000; i++)
        text_printf(&body, "FRC TEMP[0], %s;", i ? "TEMP[0].yzwx" : "IN[0]");
    text_append_string(&body, "MOV OUT[0], TEMP[0]");
    struct recipe recipe = {.vertex = vertex_tgsi(text_string(&body))};
    assert_contains(program_build(test_arena(), &recipe)->error, "the limit for a stage is 524288");
}

TEST(a_captured_output_that_the_shader_lacks_keeps_its_room_in_the_stream)
{
    const struct nv50cc_stream_output captures[] = {
        {.register_index = 63, .component_count = 3},
        {.register_index = 0, .first_component = 1, .component_count = 1, .offset = 3},
    };
    struct program *program = BUILD(.vertex = vertex_tgsi("MOV OUT[0], IN[0]"),
                                    .variant = {.stream_strides = {4},
                                                .stream_outputs = captures,
                                                .stream_output_count = ARRAY_LENGTH(captures)});
    struct invocation lane = {.inputs[0] = {{.f = 1}, {.f = 2}}};
    assert_runs(program, NV50CC_STAGE_VERTEX, &lane, 1);
    union word words[4];
    assert_int_equal(program_capture(program, &lane, words), 4);
    assert_true(words[3].f == 2);
}
