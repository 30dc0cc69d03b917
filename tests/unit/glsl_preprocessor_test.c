#include "frontend/glsl/numbers.h"
#include "tests/support/glsl_source.h"
#include "tests/support/random.h"
#include "util/text.h"

#include <stdlib.h>

TEST(operators_are_read_longest_first)
{
    assert_preprocesses("a ++ + b <<= c >> - 1 ^^ ! d . x , .5 , 1.e-3 , 0x1e + 2",
                        "a+++b<<=c>>-1^^!d.x,.5,1.e-3,0x1e+2");
}

TEST(macros_expand_again_but_never_within_themselves)
{
    assert_preprocesses("A + 1", "#define A B\n#define B A + 1\nA");
    assert_preprocesses("2 * 9 * g", "#define f(a) a * g\n#define g(a) f(a)\nf(2)(9)");
    assert_preprocesses("( ( 1 ) )", "#define F(x) (x)\nF(F(1))");
    assert_preprocesses("F ;", "#define F(x) x\nF;");
    assert_preprocesses("F ( 1 )", "#define F(x) x\nF(F)(1)");
}

TEST(arguments_may_be_empty_and_span_lines_and_directives)
{
    assert_preprocesses("[ ] [ ( a , b ) ]", "#define F(x, y) [x] [y]\nF\n(,\n(a, b))");
    assert_preprocesses("2", "#define F(x) x\nF(\n#if 0\n1\n#else\n2\n#endif\n)");
    CHECK_GLSL("#define F(x) x\nF(1, 2)", "takes 1 argument, not 2");
    CHECK_GLSL("#define F(x) x\nF(1", "never closed");
}

TEST(pasting_makes_one_token_from_expanded_arguments)
{
    const char *paste = "#define P(a, b) a ## b\n#define N 3\n#define v3 made\n";
    assert_preprocesses("made x y <= 1.5",
                        arena_printf(test_arena(), "%sP(v, N) P(x,) P(,y) P(<,=) P(1,.5)", paste));
    CHECK_GLSL(arena_printf(test_arena(), "%sP(+, x)", paste), "does not give one token");
    CHECK_GLSL(arena_printf(test_arena(), "%sP(/, *)", paste), "does not give one token");
    CHECK_GLSL("#version 100\n#define P(a) a ## a", "no '##'");
}

TEST(a_fault_in_an_unused_macro_is_reported)
{
    CHECK_GLSL("#define F(a, a) a", "named twice");
    CHECK_GLSL("#define F(a b) a", "expected ',' or ')'");
    CHECK_GLSL("#define S(a) #a", "no '#'");
    CHECK_GLSL("#define GL_mine 1", "reserved");
    CHECK_GLSL("#define A 1 + 2\n#define A 1+2", "defined again");
    CHECK_GLSL("#define A 1 + 2\n#define A  1 /**/ +   2 // same");
}

TEST(conditions_follow_c)
{
    assert_preprocesses("yes",
                        "#define D defined(X)\n#define X\n#if D && 1 + 2 * 3 == 7 && -1 < 0 && "
                        "(0x10 >> 2) == 04 && !UNKNOWN\nyes\n#endif");
    assert_preprocesses("b", "#if 0\na\n#elif 1 || 1 / 0\nb\n#elif 1 / 0\nc\n#else\nd\n#endif");
    assert_preprocesses("", "#if (-9223372036854775807 - 1) / -1 == 1\nwraps\n#endif");
    CHECK_GLSL("#if 1 % 0\n#endif", "division by zero");
    CHECK_GLSL("#version 100\n#if UNKNOWN\n#endif", "not a macro");
    CHECK_GLSL("#if 1\n#else\n#else\n#endif", "after #else");
    CHECK_GLSL("\n#ifdef A\n", "0:2(1): error: this #if has no #endif");
}

TEST(dead_text_ends_only_at_a_real_directive)
{
    assert_preprocesses("live", "#if 0\nit's @ $ \"\n/*\n#endif\n*/ a # endif\n// /*\n#bogus\n"
                                "#if 1\n#else\n#endif\n /* c */ # /* c */ else\nlive\n#endif");
}

TEST(predefined_macros_follow_version_profile_and_chip)
{
    const char *text =
        "#version 150\n__VERSION__ GL_core_profile GL_ES GL_ARB_texture_gather __LINE__";
    assert_preprocesses("150 1 GL_ES 1 2", text);
    assert_preprocesses("150 1 GL_ES GL_ARB_texture_gather 2", text,
                        .request.chip = NV50CC_CHIP_GT200);
    assert_preprocesses("100 1", "__VERSION__ GL_ES", .request.profile = NV50CC_PROFILE_ES);
    assert_preprocesses("GL_EXT_gpu_shader4", "GL_EXT_gpu_shader4",
                        .request.profile = NV50CC_PROFILE_CORE);
}

TEST(line_endings_marks_and_comment_bytes_change_nothing)
{
    static const char *const endings[] = {"\n", "\r\n", "\r", "\n\r"};
    for (size_t i = 0; i < ARRAY_LENGTH(endings); i++) {
        const char *end = endings[i];
        const char *text = arena_printf(
            test_arena(), "\xef\xbb\xbf#version 120%s#define A fl\\%soat // \xff\x83%s%sA x = y;",
            end, end, end, end);
        assert_preprocesses("float x = y ;", text);
        CHECK_GLSL(text, "0:5(7): error: 'y' is not declared");
    }
    static const char with_zeros[] = "/* \0 */ float x;";
    CHECK_GLSL(with_zeros, .size = sizeof with_zeros);
    CHECK_GLSL("float x;\xef\xbb\xbf float y;");
    CHECK_GLSL("float\xc2\xa0x;", "the byte 0xc2");
    CHECK_GLSL("\xff\xfe"
               "f",
               "UTF-16");
    CHECK_GLSL("float x; /*/", "never closed");
}

TEST(diagnostics_honour_line)
{
    CHECK_GLSL("#version 330\n#line 40 7\n\n  int a = b;", "7:41(11): error");
    CHECK_GLSL("#version 120\n#line 40\nint a = b;", "0:41(9): error");
    CHECK_GLSL("#define B b\n\nint a = B;", "0:3(9): error");
    CHECK_GLSL("int a = \\\n  b;", "0:2(3): error");
    CHECK_GLSL("#error out of luck  ", "error: #error out of luck\n");
    assert_preprocesses("20 3", "#version 330\n#line (4 * 5) 3\n__LINE__ __FILE__");
    CHECK_GLSL(arena_printf(test_arena(), "%sint a = b;", repeat_numbered("// @\n\n", 500)),
               "0:1001(9): error");
}

#define NAMED(path, text)                                                                          \
    {                                                                                              \
        path,                                                                                      \
        {                                                                                          \
            text, sizeof(text) - 1                                                                 \
        }                                                                                          \
    }
#define INCLUDING "#extension GL_ARB_shading_language_include : require\n"

TEST(includes_are_found_beside_the_includer_then_on_the_search_path)
{
    const struct nv50cc_include strings[] = {
        NAMED("/a/outer", "replaced"),
        NAMED("/a/./b/../outer", "#include \"inner\"\n#include <inner>"),
        NAMED("/a/inner", "beside"),
        NAMED("/path/inner", "searched"),
        NAMED("/loop", "#include \"/loop\""),
    };
    struct nv50cc_request request = {
        .includes = strings,
        .include_count = ARRAY_LENGTH(strings),
        .include_paths = (const char *[]){"/none", "/path"},
        .include_path_count = 2,
    };
    assert_preprocesses("beside searched after", INCLUDING "#include </a/outer>\nafter",
                        .request = request);
    CHECK_GLSL(INCLUDING "#include \"/loop\"", "limit of 256", .request = request);
    CHECK_GLSL(INCLUDING "#include \"/none\"", "no string named '/none'", .request = request);
    CHECK_GLSL("#include \"/a/inner\"", "GL_ARB_shading_language_include", .request = request);
}

static void
assert_rounds_as_strtof(const char *text)
{
    struct number number = read_glsl_number(test_arena(), text, strlen(text));
    assert_int_equal(number.kind, NUMBER_FLOAT);
    if (float_to_bits(number.real) != float_to_bits(strtof(text, NULL)))
        fail_msg("%s gives %a", text, number.real);
}

TEST(floats_are_correctly_rounded)
{
    static const char *const edges[] = {
        "16777217.0",
        "16777219.0",
        "16777217.00000000000000001",
        "7.038531e-26",
        "1e-45",
        "1e39",
        "3.4028235e38",
        "0.0e99999999999",
        "1e-99999999999",
        "5.",
        ".5f",
        "1.00000005960464477539063",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(edges); i++)
        assert_rounds_as_strtof(edges[i]);

    /* Decimals close to halfway between two floats are the ones that rounding twice gets wrong. */
    struct random random = {1};
    for (int i = 0; i < 20000; i++) {
        uint32_t bits = random_between(&random, 0x30000000, 0x50000000);
        double halfway = ((double)bits_to_float(bits) + bits_to_float(bits + 1)) / 2;
        assert_rounds_as_strtof(
            arena_printf(test_arena(), "%.*e", random_between(&random, 1, 17), halfway));
    }
}

TEST(malformed_numbers_are_refused)
{
    static const char *const texts[] = {"09",   "0x",    "1f",   "1e", "1e+",
                                        "1.0u", "1.0lf", "12ab", "0xg"};
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        CHECK_GLSL(arena_printf(test_arena(), "float x = float(%s);", texts[i]), "is not a number");
    CHECK_GLSL("#version 130\nint x = 4294967296;", "32 bits");
    CHECK_GLSL("#define N 4\nfloat a[N.0 == 4.0 ? 1 : -1];");
}
