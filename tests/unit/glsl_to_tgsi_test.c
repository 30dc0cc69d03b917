/* The translator: what its code computes on the simulator, and what it emits. */
#include "tests/support/tgsi_text.h"
#include "util/text.h"

static const char optional_passes[] =
    "loop_unrolling constant_propagation copy_propagation algebraic lower_const_arrays_to_uniforms";

/* `a` is the attribute, `n` its x as an integer, and `o` the result. */
static struct recipe
recipe_for(const char *globals, const char *body)
{
    return (struct recipe){
        .vertex = arena_printf(test_arena(),
                               "#version 150\n#extension GL_ARB_arrays_of_arrays : enable\n"
                               "in vec4 a; out vec4 o;\n#define n int(a.x)\n%s\nvoid main() { %s }",
                               globals, body),
        .captured = "o",
    };
}

static void
assert_result(struct program *program, float x, const float *wanted)
{
    struct invocation lane = {.inputs[0] = {{x}, {2}, {3}, {4}}};
    union word result[4];
    assert_runs(program, NV50CC_STAGE_VERTEX, &lane, 1);
    assert_int_equal(program_capture(program, &lane, result), 4);
    for (unsigned i = 0; i < 4; i++)
        if (result[i].f != wanted[i])
            fail_msg("for %g, component %u is %g, not %g", x, i, result[i].f, wanted[i]);
}

/* Row i is the result for a = (i, 2, 3, 4). It must hold with the optional passes and without. */
static void
assert_results(struct recipe recipe, const float (*rows)[4], size_t row_count)
{
    for (int round = 0; round < 2; round++, recipe.disabled_passes = optional_passes) {
        struct program *program = assert_builds(&recipe);
        for (size_t i = 0; i < row_count; i++)
            assert_result(program, i, rows[i]);
    }
}

#define EXPECT_RESULTS(globals, body, ...)                                                         \
    assert_results(recipe_for(globals, body), (const float[][4]){__VA_ARGS__},                     \
                   sizeof((const float[][4]){__VA_ARGS__}) / sizeof(float[4]))

static const char *
listing(const char *globals, const char *body)
{
    return tgsi_listing(recipe_for(globals, body));
}

static const char *
refusal(const char *globals, const char *body)
{
    struct recipe recipe = recipe_for(globals, body);
    const char *error = program_build(test_arena(), &recipe)->error;
    return error ? error : "";
}

TEST(the_writes_of_a_loop_count_before_it_is_entered)
{
    EXPECT_RESULTS("",
                   "float b = 1.0, c = b; o = vec4(0); for (int i = 0; i < n; i++) { o.x += c; o.y "
                   "+= b; b += 1.0; } o.z = b;",
                   {0, 0, 1, 0}, {1, 1, 2, 0}, {2, 3, 3, 0});
}

TEST(a_call_in_a_loop_changes_globals_and_out_arguments)
{
    EXPECT_RESULTS(
        "float g = 1.0; void inner() { g *= 2.0; } void f(inout float x) { x += g; inner(); }",
        "float x = 0.0; o = vec4(0); for (int i = 0; i < n; i++) { o.xy = vec2(g, x); f(x); } o.zw "
        "= vec2(g, x);",
        {0, 0, 1, 0}, {1, 0, 2, 1}, {2, 1, 4, 3});
}

TEST(what_an_arm_assigns_is_unknown_after_it)
{
    EXPECT_RESULTS("",
                   "float x = 5.0, y = 6.0; if (n == 1) x = 7.0; else y = x; o = vec4(x, y, 0, 0);",
                   {5, 5, 0, 0}, {7, 6, 0, 0});
}

TEST(an_assignment_may_overwrite_its_own_input)
{
    EXPECT_RESULTS(
        "",
        "vec2 v = a.yz; mat2 m = mat2(1, 2, 3, 4); if (n == 1) { v = a.zw; m = mat2(0, 1, 1, 0); } "
        "v = vec2(v.y, -v.x); m = mat2(m[1], m[0]); m = m * m; o = vec4(v, m[0]);",
        {3, -2, 13, 20}, {4, -3, 1, 0});
    EXPECT_RESULTS("",
                   "int k[3] = int[](0, 5, 6); if (n == 1) k[0] = 1; k[k[0]] = 2; o = vec4(k[0], "
                   "k[1], k[2], 0);",
                   {2, 5, 6, 0}, {1, 2, 6, 0});
}

TEST(a_constant_matrix_may_fold_some_of_a_product)
{
    EXPECT_RESULTS("", "mat4 m = mat4(0.5); o = a * m;", {0, 1, 1.5f, 2}, {0.5f, 1, 1.5f, 2});
    EXPECT_RESULTS("",
                   "mat4 m = mat4(0, 0, 0, 0, 0, 0, 1, 0, 1, 1, 0, 2, 0, 0, 0, -3); o = a * m + m "
                   "* a * 100.0;",
                   {300, 303, 210, -612}, {300, 303, 211, -612});
}

TEST(a_function_returns_early_from_ifs_and_loops)
{
    EXPECT_RESULTS(
        "float f(int k, out float steps) { steps = 0.0; if (k == 0) return 10.0; steps++; "
        "if (k < 3) { if (k == 1) return 11.0; steps++; } "
        "for (int i = 0; i < k; i++) for (int j = 0; j < 2; j++) { steps++; if (i + j == 2) return "
        "float(i); } return 12.0; }",
        "o.x = f(n, o.y); o.z = f(1, o.w);", {10, 0, 11, 1}, {11, 1, 11, 1}, {1, 6, 11, 1},
        {1, 5, 11, 1});
}

TEST(many_early_returns_do_not_nest)
{
    struct text function = {.arena = test_arena()};
    text_append_string(&function, "float f(int k) {");
    for (int i = 1100; i > 0; i--)
        text_printf(&function, "if (k == %d) return %d.0;", i, 2 * i);
    text_append_string(&function, "return -1.0; }");
    struct recipe recipe = recipe_for(text_string(&function), "o = vec4(f(n));");
    struct program *program = assert_builds(&recipe);
    assert_result(program, 0, (const float[]){-1, -1, -1, -1});
    assert_result(program, 1090, (const float[]){2180, 2180, 2180, 2180});
    assert_result(program, 7, (const float[]){14, 14, 14, 14});
}

TEST(an_output_written_later_in_a_loop_survives_a_return)
{
    EXPECT_RESULTS("", "for (int i = 0; ; i++) { if (i > n) return; o = vec4(i) + a.y; }",
                   {2, 2, 2, 2}, {3, 3, 3, 3});
}

TEST(continue_runs_the_step)
{
    EXPECT_RESULTS("",
                   "o = vec4(0); for (int i = 0; i < 4; i++) { if (i == n) continue; o[i] = 1.0; }",
                   {0, 1, 1, 1}, {1, 0, 1, 1});
    EXPECT_RESULTS("",
                   "o = vec4(0); int i = 0; do { if (++i == 2) continue; o.x += 1.0; } while (i <= "
                   "n); o.y = float(i);",
                   {1, 1, 0, 0}, {1, 2, 0, 0}, {2, 3, 0, 0});
}

TEST(a_switch_needs_no_loop)
{
    const char *body = "o = vec4(0); switch (n) { case 0: o.x = 1.0; case 1: o.y = 1.0; break; "
                       "case 2: return; default: o.z = 1.0; } o.w = 2.0;";
    EXPECT_RESULTS("", body, {1, 1, 0, 2}, {0, 1, 0, 2}, {0, 0, 0, 0}, {0, 0, 1, 2});
    assert_lacks(listing("", body), "BGNLOOP");
}

TEST(only_short_loops_with_known_counts_are_unrolled)
{
    assert_lacks(listing("", "o = a; for (float x = 0.0; x < 8.0; x += 0.25) o *= a;"), "BGNLOOP");
    assert_contains(listing("", "o = a; for (int i = 0; i < 33; i++) o *= a;"), "BGNLOOP");
    assert_contains(
        listing("", "o = a; for (int i = 0; i < 4; i++) { if (o.x > 9.0) break; o *= a; }"),
        "BGNLOOP");
    assert_contains(
        listing("uniform mat4 m;", "o = a; for (int i = 0; i < 30; i++) o = m * (m * o);"),
        "BGNLOOP");
    EXPECT_RESULTS(
        "", "o = vec4(0); for (int i = 0; i < 40; i++) for (int j = 0; j < 3; j++) o[j] += a.x;",
        {0, 0, 0, 0}, {40, 40, 40, 0});
}

TEST(small_arrays_and_vectors_are_indexed_by_selecting)
{
    const char *body = "vec2 k[3] = vec2[](a.yz, a.zw, a.wy); k[n][1 - n % 2] = 9.0; o = "
                       "vec4(k[n], k[2 - n].y, a[n]);";
    EXPECT_RESULTS("", body, {2, 9, 2, 0}, {9, 4, 4, 2}, {4, 9, 3, 3});
    assert_lacks(listing("", body), "ADDR");
}

TEST(large_arrays_of_arrays_and_structs_are_indexed_by_address)
{
    const char *globals = "struct S { float f; vec3 v[3]; };";
    const char *body = "S s[3][2]; for (int i = 0; i < 6; i++) s[i / 2][i % 2] = S(float(i), "
                       "vec3[](a.yzw, a.zwy, vec3(i))); "
                       "s[n][1].v[n][n] = -1.0; S t = s[n][1]; o = vec4(t.f, t.v[n]);";
    EXPECT_RESULTS(globals, body, {1, -1, 3, 4}, {3, 3, -1, 2}, {5, 5, 5, -1});
    assert_contains(listing(globals, body), "ARRAY(");
}

TEST(an_indexed_constant_array_becomes_a_table)
{
    const char *body = "float k[20]; for (int i = 0; i < 20; i++) k[i] = float(i * i); o = "
                       "vec4(k[n + 3], c[n].yx, c[2 - n][n % 2]);";
    const char *globals = "const vec2 c[3] = vec2[](vec2(1, 2), vec2(3, 4), vec2(5, 6));";
    EXPECT_RESULTS(globals, body, {9, 2, 1, 5}, {16, 4, 3, 4}, {25, 6, 5, 1});
    assert_lacks(listing(globals, body), "ARRAY(");
}

TEST(a_table_is_not_used_after_its_array_changes)
{
    EXPECT_RESULTS("",
                   "float k[6] = float[](1, 2, 3, 4, 5, 6); o.x = k[n]; if (n == 1) k[1] = 7.0; "
                   "o.y = k[n]; k[n] = 8.0; o.zw = vec2(k[0], k[n]);",
                   {1, 1, 8, 8}, {2, 7, 1, 8});
}

TEST(a_uniform_array_is_indexed_through_a_parameter_without_a_copy)
{
    struct recipe recipe = recipe_for(
        "uniform vec4 u[40]; vec4 f(vec4 k[40], int i) { return k[i]; }", "o = f(u, n);");
    struct program *program = assert_builds(&recipe);
    const float values[2][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
    assert_true(program_set_uniform(program, "u", values, 8));
    assert_result(program, 1, values[1]);
    assert_int_equal(program->stages[NV50CC_STAGE_VERTEX].binary->local_bytes, 0);
}

TEST(any_value_but_zero_is_true_in_a_block)
{
    struct recipe recipe =
        recipe_for("layout(std140) uniform B { bvec2 b; };", "o = vec4(b, not(b));");
    assert_contains(tgsi_listing(recipe), "CONST[1][0]");
    assert_contains(tgsi_listing(recipe), "USNE");
}

TEST(the_lowered_operators_keep_their_meaning)
{
    EXPECT_RESULTS("", "o = vec4(mod(a.x - 1.0, 3.0), exp(a.x), (n - 7) / 2, log(a.x + 1.0));",
                   {2, 1, -3, 0});
}

TEST(what_was_never_written_reads_as_zero)
{
    EXPECT_RESULTS("", "vec4 v; float w; v.y = 1.0; if (n == 1) w = 2.0; o = v + w;", {0, 1, 0, 0},
                   {2, 3, 2, 2});
}

TEST(identities_stop_at_an_invariant_output)
{
    assert_lacks(listing("", "float zero = 0.0; o = a * zero;"), "MUL");
    assert_contains(listing("invariant o;", "float zero = 0.0; o = a * zero;"), "MUL_PRECISE");
}

TEST(a_sampler_chosen_at_run_time_takes_an_if_for_each)
{
    const char *shader = "uniform sampler2D s[3]; uniform int count; vec4 f(sampler2D t) { return "
                         "texture2D(t, vec2(0)); }"
                         "void main() { for (int i = 0; i < %s; i++) gl_FragColor += f(s[i]); }";
    const char *known =
        tgsi_listing((struct recipe){.fragment = arena_printf(test_arena(), shader, "3")});
    assert_contains(known, "SAMP[2], 2D");
    assert_lacks(known, "IF");
    const char *unknown =
        tgsi_listing((struct recipe){.fragment = arena_printf(test_arena(), shader, "count")});
    assert_contains(unknown, "BGNLOOP");
    assert_contains(unknown, "SAMP[0], 2D");
    assert_contains(unknown, "SAMP[2], 2D");
}

static const char *
chain_of_functions(int count, const char *calls)
{
    struct text text = {.arena = test_arena()};
    text_append_string(&text, "void f0() {}");
    for (int i = 0; i < count; i++) {
        text_printf(&text, "void f%d() {", i + 1);
        for (const char *call = calls; *call; call++)
            text_printf(&text, *call == '?' ? "if (a.x > 0.0) f%d();" : "f%d();", i);
        text_append_string(&text, "}\n");
    }
    return text_string(&text);
}

TEST(blow_ups_are_refused_by_name)
{
    assert_contains(refusal(chain_of_functions(60, "!!"), "f60();"),
                    "over the limit of 1048576 TGSI instructions");
    assert_contains(refusal(chain_of_functions(1100, "?"), "f1100();"), "the limit of");
    assert_contains(refusal("", "vec4 k[1000][1000][100]; k[n][n][n] = a; o = k[1][2][n];"),
                    "limit");
}

TEST(nested_loops_are_not_tried_over_and_over)
{
    struct text body = {.arena = test_arena()};
    text_append_string(&body, "o = a;");
    for (int depth = 0; depth < 40; depth++)
        text_printf(&body, "for (int i = 0; i < %s; i++)", depth < 25 ? "n" : "2");
    text_append_string(&body, "o.x += 1.0;");
    assert_contains(listing("", text_string(&body)), "BGNLOOP");
}

TEST(failed_tries_at_unrolling_do_not_count_towards_the_limit)
{
    struct text body = {.arena = test_arena()};
    for (int loop = 0; loop < 4 * 100; loop++)
        text_printf(&body, "for (int i = 0; i < 30; i++) %s", loop % 4 == 3 ? "o = vec4(1);" : "");
    assert_contains(listing("", text_string(&body)), "BGNLOOP");
}
