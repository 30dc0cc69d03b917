/* A built-in function of constants folds through the same expansion that makes its code, so these
 * tests check the expansions by asking the compiler whether a condition holds. */
#include "frontend/glsl/builtins/builtins.h"
#include "tests/support/glsl_source.h"

#include <math.h>

#define assert_holds(...) assert_condition(arena_printf(test_arena(), __VA_ARGS__))

static void
assert_condition(const char *condition)
{
    CHECK_GLSL(arena_printf(
        test_arena(), "#version 330\n#extension all : warn\nint holds[(%s) ? 1 : -1];", condition));
}

TEST(the_tables_are_sorted_for_their_search)
{
    static const char *const keywords[] = {
#define KEYWORD(name, ...) #name,
#define TYPE(name, ...) #name,
#define SAMPLER(name, ...) #name,
#define RESERVED(name, ...) #name,
#include "frontend/glsl/keywords.def"
    };
    static const char *const functions[] = {
#define OPERATION(name, ...) #name,
#define EXPANSION(name, ...) #name,
#include "frontend/glsl/builtins/functions.def"
    };
    for (size_t i = 1; i < ARRAY_LENGTH(keywords); i++)
        assert_true(strcmp(keywords[i - 1], keywords[i]) < 0 &&
                    strlen(keywords[i]) < TABLE_NAME_SIZE);
    for (size_t i = 1; i < ARRAY_LENGTH(functions); i++)
        assert_true(strcmp(functions[i - 1], functions[i]) <= 0 &&
                    strlen(functions[i]) < TABLE_NAME_SIZE);
}

TEST(transcendental_functions_agree_with_the_c_library)
{
    static const struct {
        const char *name;
        double (*reference)(double);
        double from, to, tolerance;
    } functions[] = {
        {"asin", asin, -1, 1, 3e-4},   {"acos", acos, -1, 1, 3e-4},
        {"tan", tan, -1.5, 1.5, 1e-5}, {"sinh", sinh, -20, 20, 1e-5},
        {"cosh", cosh, -20, 20, 1e-5}, {"tanh", tanh, -4, 4, 1e-5},
        {"tanh", tanh, -1e4, 1e4, 0},  {"asinh", asinh, -50, 50, 1e-5},
        {"acosh", acosh, 1, 50, 1e-5}, {"atanh", atanh, -0.9, 0.9, 1e-5},
    };
    enum { STEPS = 32 };
    for (size_t i = 0; i < ARRAY_LENGTH(functions); i++) {
        for (int step = 0; step <= STEPS; step++) {
            double x = functions[i].from + (functions[i].to - functions[i].from) * step / STEPS;
            double wanted = functions[i].reference(x);
            assert_holds("abs(%s(%.9e) - %.9e) <= %.9e", functions[i].name, x, wanted,
                         fabs(wanted) * functions[i].tolerance);
        }
    }
}

TEST(common_and_geometric_functions_follow_their_definitions)
{
    assert_holds("clamp(vec3(-1, 0.5, 2), 0.0, 1.0) == vec3(0, 0.5, 1) && clamp(5, 1, 3) == 3");
    assert_holds(
        "step(1.0, vec3(0, 1, 2)) == vec3(0, 1, 1) && smoothstep(1.0, 5.0, 2.0) == 0.15625");
    assert_holds("mix(vec2(1, 2), vec2(3, 4), bvec2(true, false)) == vec2(3, 2)");
    assert_holds("mid3(ivec3(1, 5, 3), ivec3(2, 1, 9), ivec3(3, 3, 1)) == ivec3(2, 3, 3)");
    assert_holds("any(bvec3(0, 0, 1)) && !all(bvec3(1, 1, 0)) && isinf(-1e39) && !isnan(1e39)");
    assert_holds("cross(vec3(1, 2, 3), vec3(4, 5, 7)) == vec3(-1, 5, -3)");
    assert_holds("distance(vec2(1, 1), vec2(4, 5)) == 5.0 && length(-2.0) == 2.0");
    assert_holds(
        "reflect(vec2(1, -2), vec2(0, 1)) == vec2(1, 2) && faceforward(2.0, 1.0, 1.0) == -2.0");
    assert_holds("refract(vec2(0.8, -0.6), vec2(0, 1), 2.0) == vec2(0)");
    assert_holds("distance(refract(vec2(0.8, -0.6), vec2(0, 1), 0.75), vec2(0.6, -0.8)) < 1e-6");
}

TEST(integer_arguments_choose_integer_forms)
{
    assert_holds("max(7, 2) / 2 == 3 && max(7, 2.0) / 2 == 3.5 && mix(1, 7, true) / 2 == 3");
    CHECK_GLSL(
        "#version 130\nint holds[mix(1, 7, true) / 2 == 3.5 && max(7, 2u) / 2 == 3.5 ? 1 : -1];");
}

TEST(matrix_functions_follow_their_definitions)
{
    const char *matrix = "mat4(2, 1, 0, 3, 1, 3, 2, 0, 4, 1, 5, 2, 1, 0, 2, 6)";
    assert_holds("determinant(mat2(%s)) == 5.0 && determinant(mat3(%s)) == 29.0", matrix, matrix);
    assert_holds("determinant(%s) == 177.0", matrix);
    for (int size = 2; size <= 4; size++)
        for (int column = 0; column < size; column++)
            assert_holds(
                "distance((inverse(mat%1$d(%2$s)) * mat%1$d(%2$s))[%3$d], mat%1$d(1)[%3$d]) < 1e-5",
                size, matrix, column);
    assert_holds("transpose(mat2x3(1, 2, 3, 4, 5, 6)) == mat3x2(1, 4, 2, 5, 3, 6)");
    assert_holds("outerProduct(vec3(1, 2, 3), vec2(1, 10)) == mat2x3(1, 2, 3, 10, 20, 30)");
    assert_holds("mat3(mat2(1, 2, 3, 4)) == mat3(1, 2, 0, 3, 4, 0, 0, 0, 1)");
}
