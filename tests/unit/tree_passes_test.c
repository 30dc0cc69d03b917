/* Each case runs one pass on a fragment shader, then runs the shader as it was and as it became on
 * the simulator. */
#include "frontend/passes/tree_passes.h"
#include "tests/support/back_end.h"
#include "tests/support/shader.h"
#include "tests/support/tree.h"

#define FLAT OPTIONS({"max_if_depth", "0"})

typedef bool pass_function(struct ir_builder *);

static const char *
shader_with(const char *functions, const char *body)
{
    return arena_printf(test_arena(),
                        "#version 130\nin vec4 a, b; uniform int n; uniform float table[4];\n"
                        "out vec4 o; %s\nvoid main() { o = vec4(7);\n%s }",
                        functions, body);
}

static struct program *
build_as_it_is(const char *text)
{
    return BUILD(.fragment = text, .separable = true,
                 .disabled_passes = "lower_discard distribute_csel");
}

static bool
run_pass(struct tree *tree, pass_function *pass)
{
    struct ir_builder builder = ir_builder_start(&tree->context, tree->list.shaders.items[0]);
    return pass(&builder);
}

/* Gives the text after the pass, which must fire. */
static const char *
rewrite_source(pass_function *pass, const struct nv50cc_option *options, const char *source)
{
    struct tree *tree = tree_from_text(source, options);
    const char *before = tree_print(tree);
    assert_true(run_pass(tree, pass));
    const char *after = tree_print(tree);
    assert_string_not_equal(before, after);
    assert_same_results(build_as_it_is(before), build_as_it_is(after), NV50CC_STAGE_FRAGMENT);
    return after;
}

static const char *
rewrite(pass_function *pass, const struct nv50cc_option *options, const char *body)
{
    return rewrite_source(pass, options, shader_with("", body));
}

static void
assert_source_stays(pass_function *pass, const struct nv50cc_option *options, const char *source)
{
    struct tree *tree = tree_from_text(source, options);
    const char *before = tree_print(tree);
    assert_false(run_pass(tree, pass));
    assert_string_equal(before, tree_print(tree));
}

static void
assert_stays(pass_function *pass, const struct nv50cc_option *options, const char *body)
{
    assert_source_stays(pass, options, shader_with("", body));
}

/* ---- lower_discard ---- */

TEST(a_lone_discard_takes_the_condition_of_its_if)
{
    assert_lacks(rewrite(ir_lower_discard, NULL, "if (a.x < 0) discard;"), "(if");
}

TEST(no_flag_is_spent_on_an_if_that_may_stay)
{
    assert_stays(ir_lower_discard, NULL, "if (a.x < 0) { discard; o = b; } else o = a;");
}

TEST(discards_in_both_arms_share_a_flag_that_accumulates)
{
    const char *after =
        rewrite(ir_lower_discard, FLAT,
                "if (a.x < 0) { if (a.y < 0) discard; o = b; if (a.z < 0) discard; }"
                "else { o = a; if (b.x < -1) discard; }");
    assert_int_equal(count_occurrences(after, "(discard"), 1);
    assert_int_equal(count_occurrences(after, "(if"), 1);
}

TEST(a_discard_does_not_move_past_a_jump)
{
    static const char *const jumps[] = {"break", "continue", "return"};
    for (size_t i = 0; i < ARRAY_LENGTH(jumps); i++) {
        const char *body = arena_printf(
            test_arena(),
            "for (int i = 0; i < n; i++) { if (a.x < 0) { if (a.y < 0) discard; %s; } o += b; }",
            jumps[i]);
        assert_lacks(rewrite(ir_lower_discard, FLAT, body), "||");
    }
}

TEST(a_discard_does_not_move_past_a_loop_or_a_call)
{
    assert_lacks(rewrite(ir_lower_discard, FLAT,
                         "int m = int(a.y * 2); if (a.x < 1) { if (m < 0) discard;"
                         "for (int i = 0; i < m; i++) o += b; }"),
                 "||");
    assert_source_stays(ir_lower_discard, FLAT,
                        shader_with("void f() { o = b; }", "if (a.x < 0) { discard; f(); }"));
}

TEST(a_discard_leaves_its_if_but_not_its_loop)
{
    const char *after = rewrite(
        ir_lower_discard, FLAT,
        "for (int i = 0; i < n; i++) { if (a[i] < 0) { o += b; if (b[i] < 0) discard; } } o *= 2;");
    assert_contains(after, "||");
    assert_true(strstr(after, "(discard") < strstr(after, "\n    )"));
}

/* ---- lower_if_to_cond_assign ---- */

TEST(the_condition_is_saved_before_an_arm_changes_it)
{
    assert_lacks(
        rewrite(ir_lower_if_to_cond_assign, FLAT,
                "float x = a.x; if (x > 0) { x = -1; o.y = 1; } else { x = 1; o.z = 2; } o.x = x;"),
        "(if");
}

TEST(nested_guards_are_anded_and_each_assignment_is_wrapped_once)
{
    const char *after =
        rewrite(ir_lower_if_to_cond_assign, FLAT,
                "if (a.x > 0) { if (a.y > 0) { if (a.z > 0) o.xz = b.xy; } else o.w = b.w; }");
    assert_lacks(after, "(if");
    assert_int_equal(count_occurrences(after, "csel"), 2);
}

TEST(an_arm_that_is_not_taken_is_harmless)
{
    assert_lacks(rewrite(ir_lower_if_to_cond_assign, FLAT,
                         "int i = int(a.x * 40000); float v[4] = table;"
                         "if (i >= 0 && i < 4) { v[i] = 3; o.x = table[i]; }"
                         "if (a.y != 0) o.y = 1 / a.y; o.z = v[n]; o.w = v[0];"),
                 "(if");
}

TEST(a_flattened_aggregate_may_read_itself)
{
    assert_lacks(rewrite(ir_lower_if_to_cond_assign, FLAT,
                         "mat2 m = mat2(a); if (b.x > 0) m = m * mat2(b); o = vec4(m);"),
                 "(if");
}

TEST(only_deep_ifs_of_assignments_are_flattened)
{
    const char *nested = "if (a.x > 0) { o = b; if (a.y > 0) o.x = 1; }";
    assert_int_equal(
        count_occurrences(
            rewrite(ir_lower_if_to_cond_assign, OPTIONS({"max_if_depth", "1"}), nested), "(if"),
        1);
    assert_stays(ir_lower_if_to_cond_assign, OPTIONS({"max_if_depth", "2"}), nested);
    assert_stays(ir_lower_if_to_cond_assign, FLAT, "if (a.x > 0) { o = b; return; }");
    assert_stays(ir_lower_if_to_cond_assign, FLAT, "if (a.x > 0) { o = b; discard; }");
}

/* ---- lower_discard_flow ---- */

TEST(a_later_discard_does_not_clear_the_flag)
{
    struct tree *tree =
        tree_from_text(shader_with("", "if (a.x < 0) discard; if (a.y < 0) discard;"), NULL);
    run_pass(tree, ir_lower_discard);
    assert_int_equal(count_occurrences(
                         rewrite_source(ir_lower_discard_flow, NULL, tree_print(tree)), "(discard"),
                     1);
}

TEST(a_discarded_fragment_leaves_loops_that_would_never_end)
{
    struct tree *endless =
        tree_from_text(shader_with("", "for (int i = 0; ; i++) { if (a.x < 0) { discard; continue; "
                                       "} if (i >= n) break; o += b; }"),
                       NULL);
    assert_true(run_pass(endless, ir_lower_discard_flow));
    const char *bounded =
        shader_with("", "if (a.x < 0) discard; for (int i = 0; i < n; i++) o += b;");
    assert_same_results(build_as_it_is(tree_print(endless)), build_as_it_is(bounded),
                        NV50CC_STAGE_FRAGMENT);
}

TEST(a_put_off_discard_happens_at_every_exit_from_main)
{
    rewrite_source(ir_lower_discard_flow, NULL,
                   shader_with("float f() { if (a.x < 0) discard; return a.y; }",
                               "if (f() < 0) return; o = b;"));
}

TEST(derivatives_stay_right_after_a_discard_when_asked)
{
    const char *source =
        "#version 130\nout vec4 o; void main() { if (gl_FragCoord.x < 1.0) discard;"
        "o = vec4(dFdx(gl_FragCoord.x * gl_FragCoord.x)); }";
    struct program *program = BUILD(.fragment = source, .separable = true,
                                    .options = "glsl_correct_derivatives_after_discard");
    struct invocation lanes[4] = {{.window = {0.5F, 0.5F}},
                                  {.window = {1.5F, 0.5F}},
                                  {.window = {0.5F, 1.5F}},
                                  {.window = {1.5F, 1.5F}}};
    assert_runs(program, NV50CC_STAGE_FRAGMENT, lanes, 4);
    assert_true(lanes[0].discarded && !lanes[1].discarded);
    assert_float_equal(lanes[1].outputs[program_output(program, "o")][0].f, 2, 1e-5);
}

/* ---- distribute_csel ---- */

static const char *
distribute(const char *body)
{
    return rewrite(ir_distribute_csel, NULL, body);
}

TEST(five_times_a_choice_of_0_or_57_is_0_or_285)
{
    assert_contains(distribute("o.x = 5 * (a.x < 0 ? 0 : 57);"),
                    "(constant int (0)) (constant int (285))");
}

TEST(distribution_keeps_the_order_of_operands)
{
    assert_contains(distribute("o.x = 10.0 - (a.x < 0 ? 1.0 : 2.0);"), "(9)) (constant float (8))");
    assert_contains(distribute("o.x = (a.x < 0 ? 1.0 : 2.0) - 10.0;"),
                    "(-9)) (constant float (-8))");
    assert_contains(distribute("o.x = 10.0 - mix(1.0, 2.0, a.x < 0);"),
                    "(8)) (constant float (9))");
}

TEST(a_condition_for_each_lane_needs_a_lanewise_operation)
{
    assert_stays(ir_distribute_csel, NULL,
                 "o.x = dot(mix(vec2(3, 4), vec2(1, 2), lessThan(a.xy, b.xy)), vec2(1));");
    assert_lacks(distribute("o.xy = mix(vec2(3, 4), vec2(1, 2), lessThan(a.xy, b.xy)) * 3.0;"),
                 " * ");
    assert_lacks(distribute("o.x = dot(a.x < 0 ? vec2(1, 2) : vec2(3, 4), vec2(1));"), "dot");
}

TEST(distribution_widens_the_choice_and_takes_the_outer_type)
{
    assert_contains(distribute("o.xyz = vec3(1, 2, 3) * (a.x < 0 ? 1.0 : 2.0);"), "(2 4 6)");
    assert_contains(distribute("o.x = float((a.x < 0 ? 1 : 2) < 2);"), "(expression bool csel");
}

TEST(folding_an_arm_that_is_never_chosen_does_not_trap)
{
    distribute("o.x = 8 / (n > 9 ? 0 : 2); o.y = (-2147483647 - 1) / (n > 9 ? -1 : 65536);");
}

TEST(a_shared_choice_is_left_alone)
{
    assert_stays(ir_distribute_csel, NULL,
                 "float s = a.x < 0 ? 1.0 : 2.0; o.x = s * 3.0; o.y = s + b.x;");
}

/* ---- variable_refcount and tree_grafting ---- */

TEST(an_unread_local_goes_but_a_parameter_stays)
{
    assert_lacks(rewrite(ir_remove_unread_locals, NULL, "float unread = sqrt(a.x); o = b;"),
                 "sqrt");
    assert_source_stays(ir_remove_unread_locals, NULL,
                        shader_with("void f(out vec4 p) { p = a; }", "f(o);"));
}

TEST(a_chain_of_single_uses_becomes_one_tree)
{
    assert_lacks(
        rewrite(ir_graft_trees, NULL, "vec4 t = a + 1.0; vec4 u = t * b; if (u.x > 0) o = b;"),
        "(local");
}

TEST(a_graft_does_not_pass_a_write_to_what_it_reads)
{
    assert_stays(ir_graft_trees, NULL, "vec4 t = o + a; o = b; o += t;");
    assert_stays(ir_graft_trees, NULL, "vec4 t = o + a; if (a.x < 0) o.y = 0; o += t;");
    assert_source_stays(ir_graft_trees, NULL,
                        shader_with("void f() { o = b; }", "vec4 t = o + a; f(); o += t;"));
    /* Once t is in u, u reads o too. */
    assert_contains(rewrite(ir_graft_trees, NULL, "vec4 t = o + a; vec4 u = t * b; o = b; o += u;"),
                    " vec4 u)");
}

TEST(a_graft_stays_in_its_block_and_needs_one_read)
{
    assert_stays(ir_graft_trees, NULL, "vec4 t = dFdx(a); if (b.x < 0) o = t;");
    assert_stays(ir_graft_trees, NULL, "vec4 t = dFdx(a); if (b.x < 0) discard; o = t;");
    assert_stays(ir_graft_trees, NULL, "vec4 t = a * b; o = t + t;");
}

/* ---- vectorize ---- */

TEST(like_assignments_join_in_any_order)
{
    const char *after =
        rewrite(ir_vectorize, NULL,
                "o.z = a.x * b.w + 1.0; o.x = a.y * b.w + 2.0; o.w = a.z * b.w + 2.0;"
                "o.y = a.y * b.w + 4.0;");
    assert_int_equal(count_occurrences(after, " * "), 1);
    assert_contains(after, "(2 4 1 2)");
}

TEST(one_scalar_in_several_lanes_is_computed_once)
{
    assert_int_equal(
        count_occurrences(
            rewrite(ir_vectorize, NULL, "o.x = dot(a, b); o.y = dot(a, b); o.w = dot(a, b);"),
            "dot"),
        1);
}

TEST(a_lane_that_reads_an_earlier_one_is_not_joined)
{
    assert_stays(ir_vectorize, NULL, "o = a; o.x = o.y * b.x; o.y = o.x * b.x;");
    rewrite(ir_vectorize, NULL, "o = a; o.x = o.y * b.x; o.y = o.z * b.x;");
}

TEST(nothing_is_joined_across_control_flow_or_lanes)
{
    assert_stays(ir_vectorize, NULL, "if (b.x < 0) o.x = a.x; else o.y = a.y; o.z = a.z;");
    assert_stays(ir_vectorize, NULL, "o.x = a.x; while (o.z < b.x) { o.y = a.y; break; }");
    assert_stays(ir_vectorize, NULL, "o.x = dot(a.xy, b.xy); o.y = dot(a.zw, b.zw);");
}

/* ---- propagate_invariance ---- */

static uint64_t
exact_lines(const struct ir_block *block)
{
    uint64_t lines = 0;
    for_each_statement (statement, block) {
        lines |= (uint64_t)statement->is_exact << statement->line;
        for (unsigned i = 0; i < 2 && ir_inner_block(statement, i); i++)
            lines |= exact_lines(ir_inner_block(statement, i));
    }
    return lines;
}

static struct tree *
vertex_tree(const char *source)
{
    struct tree *tree = tree_start(NULL);
    tree_read(tree, &(struct nv50cc_shader){.source = {source, strlen(source)}}, 1);
    assert_false(tree->is_refused);
    return tree;
}

TEST(invariance_follows_data_control_and_calls_and_nothing_else)
{
    const char *source = "#version 130\n"
                         "invariant gl_Position; in vec4 a; out vec4 other;\n"
                         "float f(float x) { return x * 3.0; }\n"
                         "void main() {\n"
                         "float t = a.x * a.y;\n"
                         "float limit = a.z + 1.0;\n"
                         "other = a * t;\n"
                         "vec4 p = a;\n"
                         "if (limit > 0.0)\n"
                         "p.x = f(t);\n"
                         "gl_Position = p; }";
    struct tree *tree = vertex_tree(source);
    assert_true(run_pass(tree, ir_propagate_invariance));
    uint64_t lines = 0;
    for_each_item (function, &tree->list.shaders.items[0]->functions)
        lines |= exact_lines(&(*function)->body);
    assert_int_equal(lines, 1 << 3 | 1 << 5 | 1 << 6 | 1 << 8 | 1 << 9 | 1 << 10 | 1 << 11);

    assert_false(
        run_pass(vertex_tree("void main() { gl_Position = gl_Vertex; }"), ir_propagate_invariance));
}

TEST(invariance_reaches_the_start_of_a_long_chain)
{
    struct text source = {.arena = test_arena()};
    text_append_string(&source,
                       "#version 130\ninvariant gl_Position; void main() { vec4 t0 = gl_Vertex;");
    for (int i = 1; i <= 20000; i++)
        text_printf(&source, "vec4 t%d = t%d;", i, i - 1);
    text_append_string(&source, "gl_Position = t20000; }");
    struct tree *tree = vertex_tree(text_string(&source));
    run_pass(tree, ir_propagate_invariance);
    assert_true(tree->list.shaders.items[0]->main->body.first->is_exact);
}

/* ---- lower_subroutines and lower_tess_level ---- */

TEST(a_subroutine_call_reaches_the_chosen_function)
{
    const char *source = "#version 150\n#extension GL_ARB_shader_subroutine : require\n"
                         "subroutine float pick(out float y); subroutine uniform pick chosen;"
                         "subroutine(pick) float one(out float y) { y = 10.0; return 1.0; }"
                         "subroutine(pick) float two(out float y) { y = 20.0; return 2.0; }"
                         "out vec4 o; void main() { o.x = chosen(o.y); }";
    struct program *program =
        BUILD(.fragment = source, .separable = true, .profile = NV50CC_PROFILE_CORE);
    for (uint32_t index = 0; index < 2; index++) {
        struct invocation lane = {0};
        assert_true(program_set_uniform(program, "subroutine.fragment.chosen", &index, 1));
        assert_runs(program, NV50CC_STAGE_FRAGMENT, &lane, 1);
        assert_true(lane.outputs[0][0].f == 1.0F + index &&
                    lane.outputs[0][1].f == 10.0F + 10 * index);
    }
}

/* Tesla cannot run a tessellation stage, so the levels are made globals of a fragment shader. */
static struct program *
build_as_fragment_shader(struct tree *tree)
{
    struct ir_shader *shader = tree->list.shaders.items[0];
    struct ir_variable *levels = shader->variables.items[0];
    const struct ir_variable saved = *levels;
    levels->mode = IR_MODE_GLOBAL;
    levels->name = "levels";
    levels->qualifiers.patch = false;
    shader->stage = NV50CC_STAGE_FRAGMENT;
    struct program *program = build_as_it_is(tree_print(tree));
    *levels = saved;
    shader->stage = NV50CC_STAGE_TESS_CONTROL;
    return program;
}

TEST(tessellation_levels_survive_dynamic_indices_copies_and_calls)
{
    struct tree *tree = tree_from_text(
        "(shader 1 tess_control (version 330)"
        "(declare (shader_out) (array float 4) gl_TessLevelOuter)"
        "(declare (uniform) (array float 4) given) (declare (uniform) int n)"
        "(declare (shader_out) vec4 o)"
        "(function bump (signature void (parameters (declare (inout) (array float 4) p)) ("
        "  (assign (x) (array_ref (var_ref p) (constant int (2))) (constant float (5))))))"
        "(function main (signature void (parameters) ("
        "  (declare () (array float 4) copy)"
        "  (assign () (var_ref gl_TessLevelOuter) (var_ref given))"
        "  (assign (x) (array_ref (var_ref gl_TessLevelOuter) (var_ref n)) (constant float (9)))"
        "  (call bump ((var_ref gl_TessLevelOuter)))"
        "  (assign () (var_ref copy) (var_ref gl_TessLevelOuter))"
        "  (assign (xyzw) (var_ref o) (construct vec4"
        "    (array_ref (var_ref copy) (constant int (0))) (array_ref (var_ref copy) (constant int "
        "(2)))"
        "    (array_ref (var_ref gl_TessLevelOuter) (constant int (3)))"
        "    (array_ref (var_ref gl_TessLevelOuter) (var_ref n))))))))",
        NULL);
    tree_print(tree);
    struct program *before = build_as_fragment_shader(tree);
    assert_true(run_pass(tree, ir_lower_tess_level));
    assert_contains(tree_print(tree), "vec4 gl_TessLevelOuterMESA)");
    assert_lacks(tree_print(tree), "gl_TessLevelOuter)");
    assert_same_results(before, build_as_fragment_shader(tree), NV50CC_STAGE_FRAGMENT);

    assert_stays(ir_lower_tess_level, NULL, "o.x = table[n];");
}
