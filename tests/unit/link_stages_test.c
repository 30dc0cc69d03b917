/* Reading a request's sources, and merging the shaders of one stage. */
#include "tests/support/linking.h"

#define V140 "#version 140\n"
#define V150 "#version 150\n"

TEST(each_shader_has_its_own_status_and_log)
{
    const struct link_result *result =
        TRY_LINK(SHADERS(VERTEX("void main() { first; }"), FRAGMENT("void main() {}"),
                         FRAGMENT("void f() { second; }")));
    const struct nv50cc_shader_status *shaders = result->reply.shaders;
    assert_false(result->reply.compiled);
    assert_false(shaders[0].compiled);
    assert_contains(shaders[0].log, "first");
    assert_true(shaders[1].compiled);
    assert_string_equal(shaders[1].log, "");
    assert_contains(shaders[2].log, "second");
    assert_lacks(shaders[2].log, "first");
}

TEST(a_check_does_not_link)
{
    const struct link_result *result =
        LINK(SHADERS(VERTEX("void f(); void g() { f(); }")), .action = NV50CC_ACTION_CHECK);
    assert_null(result->program.stages[NV50CC_STAGE_VERTEX]);
}

TEST(stages_that_tesla_lacks_are_refused_by_name)
{
    const struct link_result *result =
        TRY_LINK(SHADERS(GLSL_SHADER(NV50CC_STAGE_TESS_CONTROL, "void main() {}"),
                         GLSL_SHADER(NV50CC_STAGE_COMPUTE, "void main() {}")));
    assert_contains(result->reply.shaders[0].log, "tessellation control");
    assert_contains(result->reply.shaders[1].log, "compute");
}

TEST(a_program_needs_the_right_stages_and_versions)
{
    assert_link_error("no shaders", .shader_count = 0);
    assert_link_error(
        "needs a vertex shader",
        SHADERS(GEOMETRY(V150 "layout(points) in;"
                              "layout(points, max_vertices = 1) out; void main() {}")));
    assert_link_error("both a vertex and a fragment shader",
                      SHADERS(VERTEX("#version 300 es\nvoid main() {}")),
                      .profile = NV50CC_PROFILE_ES);
    assert_link_error(
        "cannot be linked together",
        SHADERS(VERTEX("#version 300 es\nvoid main() {}"), FRAGMENT(V140 "void main() {}")));
}

TEST(functions_need_exactly_one_definition)
{
    assert_link_error("defines main()", SHADERS(VERTEX("void f() {}")));
    assert_link_error("main() is defined in more than one",
                      SHADERS(VERTEX("void main() {}"), VERTEX("void main() {}")));
    assert_link_error("f(float) is called",
                      SHADERS(VERTEX(V140 "void f(float x); void main() { f(1.0); }"),
                              VERTEX(V140 "void f(vec2 x) {}")));
    assert_link_error("prototype and the definition",
                      SHADERS(VERTEX(V140 "float f(); void main() { f(); }"),
                              VERTEX(V140 "int f() { return 1; }")));
    LINK(SHADERS(VERTEX(V140 "void f(); void main() { if (1 > 2) f(); }")));
    LINK(SHADERS(VERTEX(V140 "void main() {}"), VERTEX(V140 "void f(); void unused() { f(); }")));
}

TEST(recursion_through_another_shader_is_refused)
{
    assert_link_error("recursion",
                      SHADERS(VERTEX(V140 "void g(); void f() { g(); } void main() { f(); }"),
                              VERTEX(V140 "void f(); void g() { f(); }")));
}

TEST(a_global_has_one_type_and_one_initial_value)
{
    assert_link_error("both as int and as float",
                      SHADERS(VERTEX(V140 "int a; void main() {}"), VERTEX(V140 "float a;")));
    assert_link_error("initial values",
                      SHADERS(VERTEX(V140 "int a = 1; void main() {}"), VERTEX(V140 "int a = 2;")));
    assert_link_error("several initialisers", SHADERS(VERTEX(V140 "int a = 1; void main() {}"),
                                                      VERTEX(V140 "uniform int u; int a = u;")));
    assert_link_error("uses its element 2",
                      SHADERS(VERTEX(V140 "int a[2]; void main() {}"),
                              VERTEX(V140 "int a[]; void f() { a[2] = 1; }")));
}

TEST(geometry_layouts_come_from_any_shader_and_size_the_inputs)
{
    const char *body = V150 "void main() { gl_Position = gl_in[2].gl_Position; EmitVertex(); }";
    const char *output = V150 "layout(line_strip, max_vertices = 2) out;";
    const struct link_result *result =
        LINK(SHADERS(GEOMETRY(body), GEOMETRY(output), GEOMETRY(V150 "layout(triangles) in;")),
             .separable = true);
    assert_int_equal(result->reply.geometry_input, TGSI_PRIMITIVE_TRIANGLES);
    assert_int_equal(result->reply.geometry_output, TGSI_PRIMITIVE_LINE_STRIP);

    assert_link_error("has 2 vertices", SHADERS(GEOMETRY(body), GEOMETRY(output),
                                                GEOMETRY(V150 "layout(lines) in;")));
    assert_link_error("input primitive", SHADERS(GEOMETRY(body), GEOMETRY(output)));
}

TEST(outputs_that_exclude_each_other_do_so_across_shaders)
{
    assert_link_error("both gl_FragColor and gl_FragData",
                      SHADERS(FRAGMENT("void main() { gl_FragColor = vec4(1); }"),
                              FRAGMENT("void f() { gl_FragData[0] = vec4(1); }")));
}
