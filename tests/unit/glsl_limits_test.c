#include "tests/support/glsl_source.h"
#include "util/text.h"

#define JOINED(...) arena_printf(test_arena(), __VA_ARGS__)

static const char *
nested(const char *around, const char *open, const char *middle, const char *close, unsigned depth)
{
    const char *hole = strchr(around, '_');
    return JOINED("#version 330\nuniform int i;\n%.*s%s%s%s%s", (int)(hole - around), around,
                  repeat_numbered(open, depth), middle, repeat_numbered(close, depth), hole + 1);
}

static void
assert_nests_to_the_limit(const char *around, const char *open, const char *middle,
                          const char *close)
{
    CHECK_GLSL(nested(around, open, middle, close, 256));
    CHECK_GLSL(nested(around, open, middle, close, 5000), "limit of 256 levels");
}

TEST(every_kind_of_nesting_stops_at_the_limit)
{
    assert_nests_to_the_limit("void main() { int a; a = _; }", "(", "i", ")");
    assert_nests_to_the_limit("int a = _;", "- ", "i", "");
    assert_nests_to_the_limit("int a = _;", "abs(", "i", ")");
    assert_nests_to_the_limit("int a = _;", "i > @ ? @ : ", "i", "");
    assert_nests_to_the_limit("void main() { _ }", "{", "", "}");
    assert_nests_to_the_limit("void main() { _ }", "if (i > @) {", "", "}");
    assert_nests_to_the_limit("void main() { _ }", "while (i > @)", ";", "");
    assert_nests_to_the_limit("void main() { _ }", "switch (i) { case @:", ";", "}");
    assert_nests_to_the_limit("_", "#if 1\n", "", "#endif\n");
    assert_nests_to_the_limit("#if _\n#endif", "(", "1", ")");
    CHECK_GLSL(nested("#define F(x) x\n_", "F(", "", ")", 300), "limit of 256 levels");
    CHECK_GLSL(nested("struct S0 { int a; }; _", "struct S$ { S@ a; };", "", "", 300),
               "limit of 256 levels");
}

TEST(macro_bombs_meet_the_limit_even_if_they_expand_to_nothing)
{
    const char *doubling = repeat_numbered("#define A$ A@ A@\n", 60);
    CHECK_GLSL(JOINED("#define A0\n%sA60", doubling), "limit of 4194304 tokens");
}

TEST(long_flat_sources_are_not_nesting)
{
    CHECK_GLSL(nested("int a = _;", "i + ", "i", "", 100000));
    CHECK_GLSL(nested("bool a = _;", "i > @ && ", "true", "", 5000));
    CHECK_GLSL(nested("void main() { int a; _ }", "if (i == @) a = $; else ", ";", "", 5000));
    CHECK_GLSL(nested("void main() { switch (i) { _ } }", "case @: break;", "", "", 5000));
    CHECK_GLSL(nested("#define M0 i\n_", "#define M$ M@\n", "int a = M5000;", "", 5000));
}

TEST(each_of_many_overloads_is_found)
{
    CHECK_GLSL(nested("_", "struct S@ { int a; }; S@ f(S@ s, float b) { return s; }", "",
                      "S@ exact@ = f(S@(1), 1.0), converted@ = f(S@(1), 1);", 200));
}
