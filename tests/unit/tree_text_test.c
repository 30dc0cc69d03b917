/* Reading what Mesa prints, and printing and reading our own text. */
#include "tests/support/random.h"
#include "tests/support/shader.h"
#include "tests/support/tree.h"

#define MAIN(body) "( function main\n(signature void (parameters) (\n" body "\n)))\n"
#define COLOR "(declare (location=2 shader_out ) vec4 gl_FragColor)\n"
#define POSITION "(declare (location=0 shader_out ) vec4 gl_Position)\n"
#define FRAGMENT(globals, body) "(\n" COLOR globals MAIN(body) ")\n"
#define VERTEX(globals, body) "(\n" POSITION globals MAIN(body) ")\n"
#define SET_COLOR(value) "(assign (xyzw) (var_ref gl_FragColor) " value ")"
#define SET_RED(value) "(assign (x) (var_ref gl_FragColor) " value ")"
#define SET_POSITION(value) "(assign (xyzw) (var_ref gl_Position) " value ")"

static const char *
reprint(const char *text, const struct nv50cc_option *options)
{
    const char *printed = tree_print(tree_from_text(text, options));
    assert_string_equal(tree_print(tree_from_text(printed, NULL)), printed);
    return printed;
}

static const char *
refusal(const char *text, const struct nv50cc_option *options)
{
    struct tree *tree = tree_from_text(text, options);
    assert_true(tree->is_refused);
    return tree_log(tree);
}

static void
assert_color(const char *text, float red, float green)
{
    struct invocation lane = {0};
    assert_runs(BUILD(.fragment = text), NV50CC_STAGE_FRAGMENT, &lane, 1);
    assert_float_equal(lane.outputs[0][0].f, red, 0);
    assert_float_equal(lane.outputs[0][1].f, green, 0);
}

/* ---- Our own text ---- */

static const char rich_source[] =
    "#version 330\n#extension GL_ARB_shading_language_420pack : require\n"
    "#extension GL_ARB_shader_subroutine : require\n"
    "layout(origin_upper_left) in vec4 gl_FragCoord;\n"
    "struct S { vec3 p; int k[2]; }; uniform S s = S(vec3(0.00019841), int[2](-1, 2));\n"
    "layout(std140, row_major, binding = 2) uniform B { mat3x2 m; float unused; };\n"
    "in V { flat int i; centroid vec2 uv; } v; uniform sampler2DShadow t;\n"
    "layout(location = 0, index = 1) out vec4 o; float g = v.uv.x;\n"
    "subroutine float pick(); subroutine uniform pick chosen;\n"
    "subroutine(pick) float one() { return 1.0; }\n"
    "void later(out float x); void later(out int x) { x = 1; }\n"
    "void main() { later(o.y); for (int i = 0; i < v.i; i++) { if (i == s.k[1]) continue; g++; }\n"
    "  o.zw = matrixCompMult(m, m) * s.p * chosen() * uintBitsToFloat(0x7fc00123u);\n"
    "  o.x = textureProjGradOffset(t, gl_FragCoord, v.uv, v.uv, ivec2(1, -2)); }\n"
    "void later(out float x) { x = 16777215.0; }\n";

TEST(our_text_keeps_what_mesas_loses)
{
    static const char *const facts[] = {
        "version 330",   "origin_upper_left", "(struct S@",
        "0.00019841",    "16777215",          "#7fc00123",
        "std140",        "row_major",         "binding=2",
        "float unused)", "((flat) int i)",    "index=1",
        "lanewise_mul",  "(implements pick@", "(constant ivec2 (1 -2))",
        "(line 14)",
    };
    const char *printed = reprint(rich_source, NULL);
    for (size_t i = 0; i < ARRAY_LENGTH(facts); i++)
        assert_contains(printed, facts[i]);
}

TEST(a_printed_program_compiles_to_the_same_code)
{
    struct recipe recipe = {
        .vertex = "#version 150\nin vec4 p; out vec2 v; void main() { v = p.xy; gl_Position = p; }",
        .geometry = "#version 150\nlayout(lines) in; layout(points, max_vertices = 2) out;"
                    "in vec2 v[]; out vec2 w; void main() { for (int i = 0; i < 2; i++) {"
                    "w = v[i]; gl_Position = gl_in[i].gl_Position; EmitVertex(); } }",
        .fragment = "#version 150\nin vec2 w; out vec4 o; void main() { o = w.xyxy / 3.0; }",
    };
    const struct nv50cc_reply *direct = &assert_builds(&recipe)->reply;
    recipe.listing = NV50CC_LISTING_IR;
    const char *text = assert_builds(&recipe)->reply.listing;
    struct nv50cc_shader shader = {
        NV50CC_STAGE_FROM_TEXT, NV50CC_LANGUAGE_IR, {text, strlen(text)}};
    const struct nv50cc_reply *again =
        &program_build_request(test_arena(),
                               &(struct nv50cc_request){.shaders = &shader, .shader_count = 1})
             ->reply;
    assert_int_equal(again->stage_count, 3);
    for (size_t i = 0; i < again->stage_count; i++) {
        assert_int_equal(again->stages[i].code_word_count, direct->stages[i].code_word_count);
        assert_memory_equal(again->stages[i].code, direct->stages[i].code,
                            4 * again->stages[i].code_word_count);
    }
}

TEST(a_later_format_is_refused_by_its_number)
{
    assert_contains(refusal("(shader 2 vertex ())", NULL), "format 2");
}

/* ---- Mesa's dialects ---- */

TEST(both_orders_of_texture_operands_mean_the_same)
{
#define LOOKUP(tail)                                                                               \
    FRAGMENT(                                                                                      \
        "(declare (uniform ) sampler2D s) (declare (shader_in ) vec2 c)\n",                        \
        SET_COLOR("(txb vec4 (var_ref s) (var_ref c) " tail " (constant float (0.500000)) )"))
    assert_string_equal(reprint(LOOKUP("(constant ivec2 (1 2)) 1 ()"), NULL),
                        reprint(LOOKUP("0 (constant ivec2 (1 2)) 1 () ()"), NULL));
    assert_contains(refusal(LOOKUP("0 1"), NULL), "wrong number of operands");
}

TEST(mesa_17_has_conditional_assignments_and_more_comparisons)
{
    assert_color(FRAGMENT("(declare (uniform ) float u)\n",
                          SET_COLOR("(constant vec4 (0.000000 0.000000 0.000000 "
                                    "0.000000))") "(assign (expression bool > "
                                                  "(var_ref u) (constant float "
                                                  "(0.000000))) (x)"
                                                  "  (var_ref gl_FragColor) "
                                                  "(constant float (1.000000)))"
                                                  "(assign (expression bool <= "
                                                  "(var_ref u) (constant float "
                                                  "(0.000000))) (y)"
                                                  "  (var_ref gl_FragColor) "
                                                  "(constant float (0x1.8p-30)))"),
                 0, 0x1.8p-30F);
}

TEST(an_initialiser_is_no_statement)
{
    assert_color(FRAGMENT("(declare (uniform mediump ) float u) (constant float (2.500000)) "
                          "(constant float (2.500000))\n"
                          "(declare () int gl_MaxLights) (constant int (8))\n",
                          "(declare () float x) (constant int (0))" SET_RED(
                              "(var_ref u)") "(assign (y) (var_ref gl_FragColor) (expression float "
                                             "i2f (var_ref gl_MaxLights)))"),
                 2.5F, 8);
}

TEST(an_output_is_told_from_its_shadow_by_never_being_read)
{
    assert_color(FRAGMENT("(declare (temporary ) vec4 gl_FragColor)\n",
                          "(assign (x) (var_ref gl_FragColor) (constant float (1.000000)))"
                          "(assign (x) (var_ref gl_FragColor@2) (constant float (3.000000)))"
                          "(assign (y) (var_ref gl_FragColor) (swiz x (var_ref gl_FragColor@2)))"),
                 1, 3);
}

TEST(a_local_may_take_the_bare_name_of_a_global)
{
    assert_color(
        FRAGMENT(
            "(declare (uniform ) float x) (constant float (4.000000))\n",
            "(declare () float x) (assign (x) (var_ref x) (constant float (5.000000)))" SET_RED(
                "(var_ref x@2)") "(assign (y) (var_ref gl_FragColor) (var_ref x))"),
        4, 5);
}

TEST(a_spelling_that_overloads_use_for_two_things_is_refused)
{
#define OVERLOADS(parameter, local)                                                                \
    FRAGMENT("(declare (uniform ) float x) ( function f (signature float (parameters) ((return "   \
             "(var_ref x))))"                                                                      \
             "(signature float (parameters (declare (in ) float " parameter                        \
             ")) ((declare () float " local ") (return (var_ref x)))))",                           \
             "")
    assert_contains(refusal(OVERLOADS("p", "x"), NULL), "`x' is both a local and a global");
    assert_contains(reprint(OVERLOADS("x", "y"), NULL), "(return (var_ref x@2))");
}

TEST(top_level_temporaries_of_one_name_are_used_last_first)
{
#define TEMPORARIES                                                                                \
    "(declare (temporary ) vec2 t) (declare (temporary ) float t) (declare () vec2 g)\n"
    assert_color(FRAGMENT(TEMPORARIES "(assign (x) (var_ref t) (constant float (2.000000)))\n"
                                      "(assign (xy) (var_ref t) (swiz xx (var_ref t@2)))\n"
                                      "(assign (xy) (var_ref g) (var_ref t))\n",
                          "(assign (xy) (var_ref gl_FragColor) (var_ref g))"),
                 2, 2);
    assert_contains(
        refusal(FRAGMENT(TEMPORARIES "(assign (x) (var_ref t) (constant float (2.000000)))\n"
                                     "(assign (xy) (var_ref t) (var_ref g))\n"
                                     "(assign (x) (var_ref g) (var_ref t))\n",
                         ""),
                NULL),
        "several globals are called `t'");
}

TEST(a_call_may_come_before_its_callee_and_an_empty_function_is_harmless)
{
    assert_color(
        "(\n" COLOR MAIN(
            "(declare () float x) (assign (x) (var_ref x) (constant float (6.000000)))"
            "(call f ((swiz y (var_ref gl_FragColor)))) (call nothing ())" SET_RED(
                "(var_ref x)")) "( function f (signature void (parameters (declare (out ) int x)) "
                                "())"
                                "  (signature void (parameters (declare (out ) float x))"
                                "    ((assign (x) (var_ref x) (constant float (7.000000))))))"
                                "( function nothing (signature void (parameters) ())))",
        6, 7);
}

TEST(mesas_split_arrays_and_block_loads_become_ordinary_ir)
{
    const char *printed =
        reprint("((declare (location=5 shader_out ) vec4 gl_out_FragData1)\n"
                "(declare (location=6 shader_in ) vec4 gl_in_TexCoord2)\n"
                "(declare (location=17 shader_in ) (array vec4 1) gl_ClipDistanceMESA)\n" MAIN(
                    "(assign (xy) (var_ref gl_out_FragData1) (expression vec2 ubo_load (constant "
                    "uint (1)) (constant uint (40))))") ")",
                NULL);
    assert_contains(printed, "(array_ref (var_ref gl_FragData) (constant int (1)))");
    assert_contains(printed, "(array_ref (var_ref gl_TexCoord) (constant int (2)))");
    assert_contains(printed, "(array float 4) gl_ClipDistance)");
    assert_contains(printed, "(array uvec4 3) fragment_block_1)");
    assert_contains(printed, "(swiz w (array_ref (var_ref fragment_block_1) (constant uint (2))))");
}

TEST(locations_are_counted_as_the_producer_counts)
{
#define ATTRIBUTE "(declare (location=18 shader_in ) vec4 p)\n"
    const char *unknown = VERTEX(ATTRIBUTE, SET_POSITION("(var_ref p)"));
    assert_contains(reprint(unknown, NULL), "location=3");
    assert_contains(tree_log(tree_from_text(unknown, NULL)), "--option ir_producer");
    assert_contains(reprint(unknown, OPTIONS({"ir_producer", "mesa17"})), "location=1");
    assert_contains(
        reprint(VERTEX(ATTRIBUTE "(declare (temporary ) vec4 gl_Position)\n", ""), NULL),
        "location=1");
}

TEST(the_locations_of_mesa_17s_linked_uniforms_are_not_glsls)
{
    assert_lacks(reprint("((declare (location=4 shader_out ) vec4 o) (declare (temporary ) vec4 o)"
                         "(declare (location=7 uniform ) vec4 u)" MAIN(
                             "(assign (xyzw) (var_ref o) (var_ref u))") ")",
                         NULL),
                 "location=7");
}

/* ---- What the text loses ---- */

#define LIGHT "(declare (uniform ) Light@0x55d0 light)\n"
#define LIGHT_FIELD(name) "(record_ref (var_ref light) " name ")"

TEST(a_field_with_one_possible_type_is_inferred)
{
    const char *printed = reprint(
        FRAGMENT(LIGHT, SET_RED("(expression float dot " LIGHT_FIELD("a") LIGHT_FIELD("b") ")")
                            SET_RED("(swiz w " LIGHT_FIELD("b") ")")
                                SET_RED("(array_ref " LIGHT_FIELD("k") " (constant int (2)))")),
        NULL);
    assert_contains(printed, "vec4 a)");
    assert_contains(printed, "(array float 3) k)");
}

TEST(an_ambiguous_field_is_refused_until_it_is_declared)
{
    const char *text = FRAGMENT(LIGHT "(declare (shader_in ) vec4 v)\n",
                                SET_COLOR("(expression vec4 * " LIGHT_FIELD("f") " (var_ref v))"));
    assert_contains(refusal(text, NULL), "Light.f could be float or mat4");
    assert_contains(
        reprint(text, OPTIONS({"ir_declarations", "struct Light { int n[2]; float f; };"})),
        "float f)");
    assert_contains(refusal(text, OPTIONS({"ir_declarations", "struct Light { float f }"})),
                    "expected `;' at `}'");
}

TEST(stages_pool_what_they_show_of_a_struct)
{
    const char *vertex =
        VERTEX("(declare (uniform ) Light@0x1 light)\n", SET_POSITION(LIGHT_FIELD("place")));
    const char *fragment = FRAGMENT(LIGHT, SET_RED("(swiz x " LIGHT_FIELD("place") ")")
                                               SET_COLOR(LIGHT_FIELD("color")));
    struct program *program = BUILD(.vertex = vertex, .fragment = fragment);
    assert_non_null(program_uniform(program, "light.place"));
    assert_non_null(program_uniform(program, "light.color"));
}

TEST(uniforms_are_plain_unless_declared_otherwise_and_the_log_says_so)
{
    const char *text = FRAGMENT("(declare (uniform ) vec4 c) (declare (uniform ) vec2 u)\n",
                                SET_COLOR("(var_ref c)"));
    assert_contains(tree_log(tree_from_text(text, NULL)), "took plain uniforms");
    const char *printed = reprint(
        text, OPTIONS({"ir_declarations", "layout(std140, binding = 3) uniform C { float pad; vec4 "
                                          "c; }; uniform vec2 u = vec2(-0.5, 2);"}));
    assert_contains(printed, "binding=3 block=C@1 member=1");
    assert_contains(printed, "vec2 u) (constant vec2 (-0.5 2))");
}

TEST(a_uniform_block_and_a_second_blend_source_need_declaring)
{
    assert_contains(
        refusal(FRAGMENT("(declare (uniform ) B b)\n", SET_COLOR("(record_ref (var_ref b) c)")),
                NULL),
        "the uniform block B needs the order and offsets");
    const char *blend =
        "((declare (location=4 shader_out ) vec4 a) (declare (location=4 shader_out ) vec4 b)" MAIN(
            "") ")";
    assert_contains(refusal(blend, NULL), "second source for blending");
    assert_contains(reprint(blend, OPTIONS({"ir_declarations", "layout(index = 1) out vec4 b;"})),
                    "index=1) vec4 b");
}

TEST(the_origin_is_lower_left_unless_given)
{
    const char *text = FRAGMENT("(declare (location=0 shader_in ) vec4 gl_FragCoord)\n",
                                SET_COLOR("(var_ref gl_FragCoord)"));
    assert_contains(tree_log(tree_from_text(text, NULL)), "lower-left origin");
    assert_lacks(reprint(text, NULL), "origin_upper_left");
    assert_contains(reprint(text, OPTIONS({"origin_upper_left", ""})), "origin_upper_left");
}

TEST(a_geometry_shader_shows_only_its_input_primitive)
{
    const char *text =
        VERTEX("(declare (location=0 shader_in ) (array vec4 4) gl_Position)\n",
               SET_POSITION(
                   "(array_ref (var_ref gl_Position@2) (constant int (1)))") "(emit-vertex "
                                                                             "(constant int (0)))");
    assert_contains(refusal(text, NULL),
                    "give --option geometry_output=PRIMITIVE --option max_vertices");
    assert_contains(
        reprint(text, OPTIONS({"geometry_output", "line_strip"}, {"max_vertices", "5"})),
        "input lines_adjacency output line_strip max_vertices 5");
}

/* ---- Logs ---- */

#define SHADE(value) FRAGMENT("", SET_RED("(constant float (" value "))"))
#define COMPILED(value)                                                                            \
    FRAGMENT("(declare (location=0 shader_in ) vec4 gl_FragCoord)\n",                              \
             SET_RED("(constant float (" value "))"))

TEST(a_log_gives_its_linked_form_unless_told_otherwise)
{
    static const char *const logs[] = {
        "Mesa: info: GLSL source for fragment shader 2:\nvoid main\n(\n) { /* cut : GLSL IR for "
        "shader 2:\n" COMPILED("11") "GLSL IR for linked fragment program 1:\n" SHADE(
            "22") "NIR IR for linked fragment program 1:\nimpl (",
        COMPILED("11") SHADE("22") "shader: MESA_SHADER_FRAGMENT\n(x\n",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(logs); i++) {
        assert_contains(reprint(logs[i], NULL), "(22)");
        assert_lacks(reprint(logs[i], NULL), "(11)");
        assert_contains(reprint(logs[i], OPTIONS({"ir_form", "compiled"})), "(11)");
    }
}

TEST(a_log_of_several_programs_needs_a_choice)
{
    const char *log = "GLSL IR for shader 2:\n" COMPILED("11") "GLSL IR for shader 3:\n" COMPILED(
        "22") "No GLSL IR for shader 3 (shader may be from cache)\nNIR IR for linked fragment "
              "program 4:\n"
              "No GLSL IR for shader 2 (shader may be from cache)\nNIR IR for linked fragment "
              "program 5:\n";
    assert_contains(refusal(log, NULL), "several programs, such as 4 and 5");
    assert_contains(reprint(log, OPTIONS({"ir_program", "5"})), "(11)");
    assert_lacks(reprint(log, OPTIONS({"ir_program", "5"})), "(22)");
    assert_contains(refusal(COMPILED("11") COMPILED("22"), NULL), "a second program");
    assert_contains(refusal("GLSL shader 3 failed to compile.\n", NULL),
                    "shader 3 failed to compile");
}

/* ---- Text as people save it, and broken text ---- */

TEST(line_ends_and_a_byte_order_mark_change_nothing)
{
    const char *clean = COMPILED("11") SHADE("22");
    static const char *const line_ends[] = {"\r\n", "\r", " \t\n"};
    for (size_t i = 0; i < ARRAY_LENGTH(line_ends); i++) {
        struct text saved = {.arena = test_arena()};
        text_append_string(&saved, "\xef\xbb\xbf");
        for (const char *next = clean; next[1]; next++)
            text_append(&saved, *next == '\n' ? line_ends[i] : next,
                        *next == '\n' ? strlen(line_ends[i]) : 1);
        assert_string_equal(reprint(text_string(&saved), NULL), reprint(clean, NULL));
    }
    assert_contains(refusal("\xff\xfe(", NULL), "UTF-16");
}

TEST(an_error_gives_the_place_and_the_cause)
{
    assert_contains(refusal(FRAGMENT("", "  (frob)"), NULL),
                    "0:5(4): error: expected a statement, but found `frob'");
    assert_contains(refusal(FRAGMENT("", SET_RED("(var_ref y)")), NULL), "`y' is not declared");
    assert_contains(refusal(FRAGMENT("", SET_COLOR("(constant float (1))")), NULL),
                    "float cannot be assigned to vec4");
    assert_contains(
        refusal(
            FRAGMENT("", SET_RED("(expression float + (constant int (1)) (constant float (1)))")),
            NULL),
        "`+' cannot take the operands (int, float)");
    assert_contains(refusal(FRAGMENT("(declare () dvec2 d)", ""), NULL),
                    "Tesla has no type `dvec2'");
    assert_contains(refusal(FRAGMENT("", "break"), NULL), "outside a loop");
}

TEST(a_declaration_that_no_glsl_could_make_is_refused)
{
    static const char *const cases[][2] = {
        {"(declare (sys) mat4 m)", "`m' is no system value"},
        {"(declare (shader_in) sampler2D s)", "cannot pass a sampler"},
        {"(declare (shader_out) mat2 m)", "must be a scalar or vector"},
        {"(declare (uniform) B@1 b)", "must name its type as its block"},
        {"(declare (uniform block=B@1) vec4 other)", "is not that member"},
        {"(declare (uniform block=B@1) vec2 v)", "has another type in its block"},
        {"(declare (uniform) (array (array int 0) 2) a)", "only in its first dimension"},
        {"(interface C@2 shared (() (array (array float 0) 3) a))", "cannot have the type"},
        {"(declare (shader_in) vec2 gl_FragCoord)", "not declared as a fragment shader has it"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_contains(
            refusal(arena_printf(test_arena(),
                                 "(shader 1 fragment () (interface B@1 std140 (() vec4 v)) %s)",
                                 cases[i][0]),
                    NULL),
            cases[i][1]);
}

TEST(an_unsized_local_is_as_long_as_its_highest_index)
{
    assert_contains(reprint(FRAGMENT("", "(declare () (array float 0) a)" SET_RED(
                                             "(array_ref (var_ref a) (constant int (2)))")),
                            NULL),
                    "(array float 3) a)");
}

static struct tree *
read_fragment_shader(const char *text, size_t size)
{
    struct tree *tree = tree_start(NULL);
    tree_read(tree,
              &(struct nv50cc_shader){NV50CC_STAGE_FRAGMENT, NV50CC_LANGUAGE_IR, {text, size}}, 1);
    return tree;
}

TEST(text_cut_off_anywhere_is_refused_as_such)
{
    const char *text = reprint(rich_source, NULL);
    for (size_t size = strlen("(shader"); size < strlen(text) - 1; size += 3) {
        struct tree *tree = read_fragment_shader(text, size);
        assert_true(tree->is_refused);
        assert_contains(tree_log(tree), "cut off");
    }
}

/* The validator runs on whatever the reader lets through. */
TEST(damaged_text_is_refused_or_valid)
{
    const char *clean = reprint(rich_source, NULL);
    size_t size = strlen(clean);
    struct random random = {2};
    for (unsigned i = 0; i < 1500; i++) {
        char *text = arena_copy_string(test_arena(), clean, size);
        size_t length = 1 + random_below(&random, 12);
        memmove(text + random_below(&random, size - length),
                clean + random_below(&random, size - length), length);
        assert_lacks(tree_log(read_fragment_shader(text, size)), "invalid IR");
    }
}

static const char *
repeated(const char *before, const char *middle, const char *after, unsigned count)
{
    struct text text = {.arena = test_arena()};
    for (unsigned i = 0; i < 2 * count + 1; i++)
        text_append_string(&text, i < count ? before : i == count ? middle : after);
    return text_string(&text);
}

TEST(a_flat_chain_is_not_nesting)
{
#define WITH_RED(value)                                                                            \
    arena_printf(test_arena(), FRAGMENT("(declare (uniform ) float u)", SET_RED("%s")), value)
    assert_false(
        tree_from_text(
            WITH_RED(repeated("(expression float + ", "(var_ref u)", "(var_ref u))", 100000)), NULL)
            ->is_refused);
    assert_contains(
        refusal(WITH_RED(repeated("(expression float + (var_ref u)", "(var_ref u)", ")", 300)),
                NULL),
        "limit of 256 levels");
    assert_contains(refusal(arena_printf(test_arena(), FRAGMENT("", "%s"),
                                         repeated("(loop (", "break", "))", 300)),
                            NULL),
                    "limit of 256 levels");
}

TEST(each_of_many_fields_and_overloads_is_found_by_its_own_name)
{
    enum { COUNT = 120 };
    struct text source = {.arena = test_arena()};
    text_append_string(&source, "#version 130\nstruct Wide {");
    for (int i = COUNT; i--;)
        text_printf(&source, " float f%d;", i);
    text_append_string(&source, " };\n");
    for (int i = 0; i < COUNT; i++)
        text_printf(&source, "struct S%d { float x; }; float f(S%d s) { return s.x * %d.0; }\n", i,
                    i, i);
    text_append_string(&source, "void main() { Wide wide; float sum = 0.0;\n");
    float squares = 0;
    for (int i = 0; i < COUNT; squares += i * i, i++)
        text_printf(&source, "wide.f%d = %d.0;\n", i, i);
    for (int i = 0; i < COUNT; i++)
        text_printf(&source, "sum += f(S%d(wide.f%d));\n", i, i);
    text_append_string(&source, "gl_FragColor = vec4(sum, wide.f11, 0, 0); }\n");

    const char *whole = reprint(text_string(&source), NULL);
    char *printed = arena_copy_string(test_arena(), whole, strlen(whole));
    assert_color(printed, squares, 11);
    strstr(printed, " f11)")[1] = 'g';
    assert_contains(refusal(printed, NULL), "f11");
}
