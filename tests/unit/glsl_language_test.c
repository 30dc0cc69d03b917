/* What each version accepts and refuses. Most sources differ from a neighbour in one way. */
#include "tests/support/glsl_source.h"

#define V110 "#version 110\n"
#define V120 "#version 120\n"
#define V130 "#version 130\n"
#define V150 "#version 150\n"
#define V330 "#version 330\n"
#define ES100 "#version 100\nprecision mediump float;"
#define ES300 "#version 300 es\nprecision mediump float;"
#define WITH(extension) "#extension GL_" #extension " : require\n"
#define MAIN(body) "void main() {" body "}"
#define VERTEX .is_vertex = true
#define GEOMETRY .is_geometry = true

TEST(newer_versions_are_refused_by_name)
{
    CHECK_GLSL("#version 400", "GLSL 4.00");
    CHECK_GLSL("#version 310 es", "GLSL ES 3.10");
    CHECK_GLSL("#version 130 core", "no profile 'core'");
    CHECK_GLSL("int a;\n#version 120", "must come before");
    CHECK_GLSL(V120, "ES context", .request.profile = NV50CC_PROFILE_ES);
}

TEST(extensions_are_offered_by_chip_and_version)
{
    CHECK_GLSL(V130 WITH(ARB_texture_gather));
    CHECK_GLSL(V130 WITH(ARB_texture_gather), "not offered to GLSL 1.30 on g84",
               .request.chip = NV50CC_CHIP_G84);
    CHECK_GLSL(V130 WITH(ARB_shader_subroutine), "not offered");
    CHECK_GLSL(V330 WITH(ARB_gpu_shader5), "not offered");
    CHECK_GLSL(V330 "#extension GL_ARB_gpu_shader5 : enable\n");
    CHECK_GLSL(V330 "#extension all : enable\n", "'warn' or 'disable'");
}

TEST(a_missing_feature_says_what_would_give_it)
{
    CHECK_GLSL(V120 "int a = 1 % 2;", "it needs GLSL 1.30 or GL_EXT_gpu_shader4");
    CHECK_GLSL(V120 "uint a;", "'uint' is not in GLSL 1.20: it needs GLSL 1.30");
    CHECK_GLSL(V120 "layout(location = 0) out vec4 a;", "GL_ARB_explicit_attrib_location");
    CHECK_GLSL(V120 "float a = round(1.5);", "'round' is not in GLSL 1.20");
    CHECK_GLSL(V150 MAIN("gl_Position = gl_Vertex;"), "compatibility profile", VERTEX);
    CHECK_GLSL(V130 MAIN("gl_SampleID;"), "GL_ARB_sample_shading");
    CHECK_GLSL(V130 MAIN("dFdx(1.0);"), "a vertex shader cannot call", VERTEX);
}

TEST(keywords_depend_on_the_version)
{
    CHECK_GLSL(V110 "float lowp, invariant, flat, uint, mat2x2, layout, sample;");
    CHECK_GLSL(V120 "float invariant;", "expected a name");
    CHECK_GLSL(V110 "float class;", "reserved word");
    CHECK_GLSL(ES300 "varying vec4 a;", "reserved word");
    CHECK_GLSL(V110 "float gl_mine;", "reserved");
}

TEST(scopes_hide_and_end)
{
    CHECK_GLSL(V120
               "float a; struct S { int b; };" MAIN("int a = int(a); { S S = S(a); S.b++; } S s;"));
    CHECK_GLSL(V120 MAIN("if (true) int a = 1; a = 2;"), "'a' is not declared");
    CHECK_GLSL(V120 MAIN("for (int i = 0; i < 2; i++) { int i; }"), "already declared");
    CHECK_GLSL(V120 "void f(int a) { int a; }", "already declared");
    CHECK_GLSL(V110 MAIN("float sin = 1.0; sin(sin);"));
    CHECK_GLSL(V120 MAIN("float sin = 1.0; sin(sin);"), "is a variable here");
}

TEST(operators_check_their_operands)
{
    CHECK_GLSL(V120 MAIN("mat2x3 m; vec3 a = m * vec2(1); vec2 b = a * m; m++; m /= 2;"));
    CHECK_GLSL(V120 MAIN("mat2x3 m; m * vec3(1);"), "'*' cannot take mat2x3 and vec3");
    CHECK_GLSL(V130 MAIN("1 << ivec2(1);"), "cannot take");
    CHECK_GLSL(V130 MAIN("1 + 1u;"), "cannot take int and uint");
    CHECK_GLSL(V130 WITH(MESA_shader_integer_functions) MAIN("uint a = 1 + 1u;"));
    CHECK_GLSL(V120 MAIN("vec2(1) < vec2(2);"), "cannot take");
    CHECK_GLSL(V120 MAIN("1 && true;"), "must be bool");
    CHECK_GLSL(V120 MAIN("true ? 1 : vec2(1);"), "one type");
    CHECK_GLSL(V120 "uniform sampler2D s;" MAIN("s == s;"), "cannot take");
    CHECK_GLSL(ES300 MAIN("1.0 + 1;"), "implicit conversion");
}

TEST(only_writable_places_are_assigned)
{
    CHECK_GLSL(V120 MAIN("vec4 v; v.wzy.xy[1] = 1.0; (v) = v;"));
    CHECK_GLSL(V120 MAIN("vec4 v; v.xx.x = 1.0;"), "cannot assign");
    CHECK_GLSL(V120 MAIN("float a; a++ = 1.0;"), "cannot assign");
    CHECK_GLSL(V120 MAIN("float a; (a = 1.0) = 2.0;"), "cannot assign");
    CHECK_GLSL(V120 MAIN("vec2 a; vec2(a) = a;"), "cannot assign");
    CHECK_GLSL(V120 "uniform float u;" MAIN("u += 1.0;"), "which is a uniform");
    CHECK_GLSL(V120 "void f(const float a) { a--; }", "which is const");
    CHECK_GLSL(V120 "void f(out float a);" MAIN("f(1.0);"), "a constant");
}

TEST(selectors_stay_in_range)
{
    CHECK_GLSL(V120 MAIN("vec2 v; v.z;"), "vec2 has no component 'z'");
    CHECK_GLSL(V120 MAIN("vec4 v; v.xg;"), "up to four letters");
    CHECK_GLSL(V120 MAIN("float a[2]; a[2];"), "outside float[2]");
    CHECK_GLSL(V120 MAIN("gl_TexCoord[8];"), "gl_MaxTextureCoords");
    CHECK_GLSL(V120 "uniform int i;" MAIN("gl_TexCoord[i];"), "must be constant");
    CHECK_GLSL(V120 "uniform int i; uniform sampler2D s[2];" MAIN("texture2D(s[i], vec2(0));"));
    CHECK_GLSL(V130 "uniform int i; uniform sampler2D s[2];" MAIN("texture(s[i], vec2(0));"),
               "must be constant");
    CHECK_GLSL(V130 WITH(ARB_cull_distance) MAIN("gl_ClipDistance[4]; gl_CullDistance[3];"),
               "clip and cull");
}

TEST(arrays_get_their_sizes)
{
    CHECK_GLSL(V120 MAIN("float a[]; a[3] = 1.0; float a[4]; float b[] = a; int c[b.length()];"));
    CHECK_GLSL(V120 MAIN("float a[]; a[3] = 1.0; float a[3];"), "has had index 3");
    CHECK_GLSL(V120 MAIN("float a[]; a.length();"), "unsized");
    CHECK_GLSL(V120 "float a[0];", "above zero");
    CHECK_GLSL(V120 "float a[2][2];", "GL_ARB_arrays_of_arrays");
    CHECK_GLSL(V120 WITH(
        ARB_arrays_of_arrays) "float a[][] = float[][](float[](1, 2)); int b[a[0].length()];");
    CHECK_GLSL(ES300 "float a[];", "needs a size");
}

TEST(constructors_and_lists_count_their_values)
{
    CHECK_GLSL(V120 "vec3 a = vec3(mat2(1)); mat3 b = mat3(mat2(2)); float c = float(a);");
    CHECK_GLSL(V120 "vec3 a = vec3(1, 2);", "needs 3 components, not 2");
    CHECK_GLSL(V120 "vec2 a = vec2(1, 2, 3);", "too many");
    CHECK_GLSL(V110 "mat3 a = mat3(mat4(1.0));", "GLSL 1.20");
    CHECK_GLSL(V130 WITH(
        ARB_shading_language_420pack) "struct S { vec2 a; int b[2]; } s = {{1, 2}, {3, 4},};");
    CHECK_GLSL(V130 WITH(ARB_shading_language_420pack) "vec2 a = {1};", "from 2 values, not 1");
}

TEST(constant_expressions_are_as_specified)
{
    CHECK_GLSL(V120 "const float a = sin(1.0) + mat2(2)[1].y; float b[int(a)];");
    CHECK_GLSL(V110 "const float a = sin(1.0);", "a call in a constant expression");
    CHECK_GLSL(V120 "const float a = noise1(1.0);", "must be constant");
    CHECK_GLSL(V120 "uniform float u; const float a = u;", "must be constant");
    CHECK_GLSL(ES300 "const int a = (1, 2);", "must be constant");
    CHECK_GLSL(ES100 "uniform float u; float a = u;", "must be constant");
}

TEST(overloads_resolve_as_specified)
{
    CHECK_GLSL(V120 "int f(float a); vec2 f(int a); void f(out int a, bool b);" MAIN(
        "float x; f(1).y; f(x, true);"));
    CHECK_GLSL(V120 "void f(float a, int b); void f(int a, float b);" MAIN("f(1, 1);"),
               "more than one");
    CHECK_GLSL(V120 "float sin(int a);" MAIN("sin(vec2(1));"), "takes (vec2)");
    CHECK_GLSL(V120 "void f(int a); void f(out int a);", "other qualifiers");
    CHECK_GLSL(V120 "void f() {} void f() {}", "already defined");
    CHECK_GLSL(V120 "float f() {}", "has no 'return'");
    CHECK_GLSL(ES100 "float sin(int a) { return 1.0; }");
    CHECK_GLSL(ES100 "float sin(float a) { return 1.0; }", "built-in function");
    CHECK_GLSL(ES300 "float sin(int a) { return 1.0; }", "built-in function");
}

TEST(jumps_and_labels_are_in_their_places)
{
    CHECK_GLSL(V130 MAIN("break;"), "inside a loop or switch");
    CHECK_GLSL(V130 MAIN("switch (1) { case 1: continue; }"), "inside a loop");
    CHECK_GLSL(V130 MAIN("switch (1) { case 1: case 1: break; }"), "already has a case 1");
    CHECK_GLSL(V130 MAIN("switch (1u) { case 1: break; }"), "must be uint");
    CHECK_GLSL(V130 MAIN("switch (1) { default: }"), "needs a statement");
    CHECK_GLSL(V130 MAIN("discard;"), "only a fragment shader", VERTEX);
    CHECK_GLSL(V110 MAIN("\n#pragma debug(on)\n"), "outside functions");
}

TEST(inputs_and_outputs_follow_their_stage)
{
    CHECK_GLSL(V130 "in int a;", "must be 'flat'");
    CHECK_GLSL(V130 "flat in vec4 a;", "cannot be 'flat'", VERTEX);
    CHECK_GLSL(V130 "in flat int a;", "GL_ARB_shading_language_420pack");
    CHECK_GLSL(V130 "out mat2 a;", "cannot be mat2");
    CHECK_GLSL(V120 WITH(EXT_gpu_shader4) "varying out uvec2 a; flat varying unsigned int b;");
    CHECK_GLSL(V130 "out vec4 a;" MAIN("a = gl_FragColor = vec4(1);"), "cannot write both");
    CHECK_GLSL(V120 MAIN("gl_Position.x;") "invariant gl_Position;", "before its first use",
               VERTEX);
    CHECK_GLSL("#version 100\nfloat a;", "has no precision");
    CHECK_GLSL("#version 100\n" MAIN("{ precision lowp float; float a; } float b;"),
               "has no precision");
}

TEST(layouts_are_checked)
{
    CHECK_GLSL(V330 "layout(LOCATION = 1, index = 1) out vec4 a;");
    CHECK_GLSL(V330 "layout(index = 1) out vec4 a;", "needs a location");
    CHECK_GLSL(V330 "layout(location = 1) in vec4 a;", "GL_ARB_separate_shader_objects");
    CHECK_GLSL(V330 "layout(std140) uniform vec4 a;", "cannot have the layout 'std140'");
    CHECK_GLSL(V330 "layout(origin_upper_left) in vec4 gl_FragCoord; in vec4 gl_FragCoord;",
               "another layout");
    CHECK_GLSL(
        V330 WITH(ARB_shading_language_420pack) "layout(binding = 63) uniform sampler2D s[2];",
        "0 to 63");
    CHECK_GLSL(
        V330 WITH(ARB_enhanced_layouts) "layout(std140) uniform B { layout(offset = 4) vec4 a; };",
        "offset");
    CHECK_GLSL(V330 WITH(ARB_enhanced_layouts) "layout(xfb_offset = 2) out float a;",
               "multiple of 4", VERTEX);
}

TEST(blocks_and_geometry_inputs_agree)
{
    CHECK_GLSL(V150 "uniform B { vec4 a; } b[2]; uniform int i;" MAIN("b[i].a;"),
               "must be constant");
    CHECK_GLSL(V150 "uniform B { sampler2D s; };", "cannot hold a sampler");
    CHECK_GLSL(V150 "in B { int a; } i[]; out B { int a; } o;" MAIN("o = i[0];"), GEOMETRY);
    CHECK_GLSL(V150
               "in vec4 a[]; layout(lines) in; int b[a.length() + gl_in.length() == 4 ? 1 : -1];",
               GEOMETRY);
    CHECK_GLSL(V150 "in vec4 a[3]; layout(lines) in;", "for 2 vertices", GEOMETRY);
    CHECK_GLSL(V150 MAIN("gl_in[2].gl_Position;") "layout(lines) in;", "has had index 2", GEOMETRY);
    CHECK_GLSL(V150 "layout(max_vertices = 1025) out;", "0 to 1024", GEOMETRY);
    CHECK_GLSL(V150 "out gl_PerVertex { vec4 gl_Position; };" MAIN("gl_PointSize;"), "redeclared",
               VERTEX);
}

TEST(subroutines_match_their_type)
{
    CHECK_GLSL(V150 WITH(
        ARB_shader_subroutine) "subroutine int T(float a); subroutine uniform T u[2];"
                               "subroutine(T) int f(float a) { return 1; }" MAIN("u[1](2);"));
    CHECK_GLSL(
        V150 WITH(ARB_shader_subroutine) "subroutine void T(); subroutine(T) void f(int a) {}",
        "parameters");
}

TEST(texture_functions_take_what_their_names_say)
{
    CHECK_GLSL(V120 "uniform sampler2DShadow s; vec4 a = shadow2DProj(s, vec4(1), 0.5);");
    CHECK_GLSL(V130
               "uniform sampler2DShadow s; float a = textureLodOffset(s, vec3(1), 0, ivec2(1));");
    CHECK_GLSL(V130 "uniform isampler2DArray s; ivec4 a = texelFetch(s, textureSize(s, 0), 0);");
    CHECK_GLSL(V120 "uniform sampler3D s; vec4 a = texture2D(s, vec2(1));",
               "takes (sampler3D, vec2)");
    CHECK_GLSL(V120 "uniform sampler2D s; vec4 a = texture2DLod(s, vec2(1), 0.0);",
               "GL_ARB_shader_texture_lod");
    CHECK_GLSL(V120 "uniform sampler2D s; vec4 a = texture2D(s, vec2(1), 0.0);", "bias", VERTEX);
    CHECK_GLSL(V130 "uniform samplerCube s; vec4 a = textureProj(s, vec4(1));", "no function");
    CHECK_GLSL(V130 "uniform sampler1D s; uniform int i; vec4 a = textureOffset(s, 0.0, i);",
               "must be constant");
}

TEST(several_errors_are_found_in_one_run_and_none_twice)
{
    const char *log = CHECK_GLSL(
        V120 "float a = b * 2.0 + 1.0\nvec2 c = sin(vec3(d).x);\nint e = true;", "error");
    assert_string_equal(log, "0:2(11): error: 'b' is not declared\n"
                             "0:2(21): error: expected ';' after '1.0'\n"
                             "0:3(19): error: 'd' is not declared\n"
                             "0:4(9): error: the initial value must be int, not bool\n");
}

TEST(a_syntax_error_costs_only_its_statement)
{
    const char *log = CHECK_GLSL(V120 "uniform Vec2 a;\n"
                                      "float f() { flaot b = a.x; return (b + ; }\n"
                                      "void main() { for (int i = ; i < 2; i++) {} c = f(); }\n"
                                      "} void g() {",
                                 "error");
    assert_string_equal(log, "0:2(9): error: expected a type, not 'Vec2'\n"
                             "0:3(13): error: 'flaot' is not a type\n"
                             "0:3(40): error: expected an expression, not ';'\n"
                             "0:4(28): error: expected an expression, not ';'\n"
                             "0:4(45): error: 'c' is not declared\n"
                             "0:5(1): error: expected a type, not '}'\n"
                             "0:5(13): error: expected '}', but the shader ends\n");
}

/* The error names the option, and the option lifts it. */
static void
assert_option_lifts(const char *option, const char *text)
{
    CHECK_GLSL(text, option, .request.profile = NV50CC_PROFILE_CORE);
    CHECK_GLSL(text, .option = {option}, .request.profile = NV50CC_PROFILE_CORE);
}

TEST(leniency_options_are_named_by_the_errors_that_they_lift)
{
    assert_option_lifts(
        "allow_glsl_extension_directive_midshader", V120
        "float layout;\n" WITH(ARB_explicit_attrib_location) "layout(location = 0) out vec4 a;");
    assert_option_lifts("allow_glsl_120_subset_in_110", "float a = 1;");
    assert_option_lifts("allow_glsl_120_subset_in_110", "float a = pow(2.0, 3);");
    assert_option_lifts("allow_glsl_120_subset_in_110", "float f(float a); float b = f(1);");
    assert_option_lifts("allow_glsl_120_subset_in_110", "float a[2] = float[2](1.0, 2.0);");
    assert_option_lifts("allow_glsl_builtin_variable_redeclaration",
                        "uniform mat3 gl_NormalMatrix;");
    assert_option_lifts("allow_glsl_compat_shaders",
                        "#version 150 compatibility\nvec4 a = gl_Color;");
    assert_option_lifts("allow_glsl_compat_shaders", V120 WITH(EXT_gpu_shader4));
    assert_option_lifts("allow_extra_pp_tokens", "#ifdef A B\n#endif A");
    assert_option_lifts("disable_glsl_line_continuations", "// C:\\\nfloat a;\nfloat b = a;");
}

TEST(forcing_options_change_the_language)
{
    CHECK_GLSL(V110 "uint a;", .option = {"force_glsl_version", "130"});
    CHECK_GLSL(V110, "GLSL 1.25", .option = {"force_glsl_version", "125"});
    const char *text = V130 "int a = floatBitsToInt(1.0);";
    CHECK_GLSL(text, "GL_ARB_shader_bit_encoding");
    assert_contains(CHECK_GLSL(text, .option = {"force_glsl_extensions_warn"}),
                    "warning: floatBitsToInt uses GL_ARB_shader_bit_encoding");
    const char *roots = V120 "int a[sqrt(-4.0) == 2.0 && inversesqrt(-4.0) == 0.5 ? 1 : -1];";
    CHECK_GLSL(roots, "above zero");
    CHECK_GLSL(roots, .option = {"force_glsl_abs_sqrt"});
}
