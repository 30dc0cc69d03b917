#include "client/cli/diagnostics.h"
#include "client/cli/json.h"
#include "client/cli/load.h"
#include "tests/support/test.h"

#include <stdlib.h>

static struct program program;

static const char *
try_to_load(const char *path, const char *text)
{
    struct input_file file;
    program = program_start(test_arena(), &(struct nv50cc_request){.profile = PROFILE_FROM_FILES});
    return input_file_from_text(test_arena(), path, text, strlen(text), &file)
               ?: program_add_file(&program, &file, NV50CC_NONE);
}

static const struct nv50cc_request *
load(const char *path, const char *text)
{
    assert_null(try_to_load(path, text));
    return &program.request;
}

static const char *
source_of(const char *path, const char *text)
{
    return load(path, text)->shaders[0].source.data;
}

TEST(line_ends_and_a_byte_order_mark_change_nothing)
{
    assert_string_equal(source_of("a.frag", "\xef\xbb\xbfone\r\ntwo\rthree\n"),
                        "one\ntwo\nthree\n");
    assert_string_equal(source_of("a.shader_test", "\xef\xbb\xbf[vertex shader]\r\nx\r[test]\r"),
                        "x\n");
}

TEST(utf_16_is_refused_by_name)
{
    assert_contains(try_to_load("a.frag", "\xff\xfev"), "UTF-16");
}

TEST(names_and_contents_tell_stage_and_language)
{
    static const struct {
        const char *path, *text;
        uint32_t stage, language;
    } cases[] = {
        {"A.FRAG", "", NV50CC_STAGE_FRAGMENT, NV50CC_LANGUAGE_GLSL},
        {"a.vs.glsl", "", NV50CC_STAGE_VERTEX, NV50CC_LANGUAGE_GLSL},
        {"a.frag", "// (declare (\n", NV50CC_STAGE_FRAGMENT, NV50CC_LANGUAGE_GLSL},
        {"a.geom.ir", "", NV50CC_STAGE_GEOMETRY, NV50CC_LANGUAGE_IR},
        {"x.frag/a.tgsi", "", NV50CC_STAGE_FROM_TEXT, NV50CC_LANGUAGE_TGSI},
        {"-", "(\n(declare (uniform ) float a)", NV50CC_STAGE_FROM_TEXT, NV50CC_LANGUAGE_IR},
        {"a.log", "noise\nFRAG\nEND\n", NV50CC_STAGE_FROM_TEXT, NV50CC_LANGUAGE_TGSI},
        {"-", "# a test\n[geometry shader ir]\n(", NV50CC_STAGE_GEOMETRY, NV50CC_LANGUAGE_IR},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        const struct nv50cc_shader *shader = load(cases[i].path, cases[i].text)->shaders;
        assert_int_equal(shader->stage, cases[i].stage);
        assert_int_equal(shader->language, cases[i].language);
    }
    assert_contains(try_to_load("a.glsl", "void main() {}"), "--stage");
}

TEST(require_gives_the_version_only_to_shaders_without_one)
{
    assert_string_equal(source_of("-", "[require]\nGLSL >= 1.30\n[vertex shader]\nx"),
                        "#version 130\nx");
    assert_string_equal(source_of("-", "[require]\nGLSL ES >= 3.00\n[vertex shader]\nx"),
                        "#version 300 es\nx");
    assert_string_equal(source_of("-", "[require]\nGLSL >= 1.30\n[vertex shader]\n# version 120"),
                        "# version 120");
}

static uint32_t
profile_of(const char *requirements, const char *ending)
{
    return load("-", arena_printf(test_arena(), "[require]\n%s\n[vertex shader]\n%s", requirements,
                                  ending))
        ->profile;
}

TEST(tests_get_piglits_profile_and_captures_the_widest)
{
    assert_int_equal(profile_of("GLSL >= 1.30", "[test]"), NV50CC_PROFILE_COMPATIBILITY);
    assert_int_equal(profile_of("GLSL >= 1.40", "[test]"), NV50CC_PROFILE_CORE);
    assert_int_equal(profile_of("GL COMPAT >= 3.2\nGLSL >= 1.50", "[test]"),
                     NV50CC_PROFILE_COMPATIBILITY);
    assert_int_equal(profile_of("GLSL >= 1.50", ""), NV50CC_PROFILE_COMPATIBILITY);
    assert_int_equal(profile_of("GL CORE >= 3.2", ""), NV50CC_PROFILE_CORE);
    assert_int_equal(profile_of("GLSL ES >= 1.00", ""), NV50CC_PROFILE_ES);
}

TEST(an_index_at_the_start_of_a_line_is_not_a_heading)
{
    assert_string_equal(source_of("-", "[vertex shader]\na\n[i]\n[i + 1]\n[test]\n"),
                        "a\n[i]\n[i + 1]\n");
}

TEST(sections_that_cannot_be_compiled_are_named)
{
    assert_contains(try_to_load("a.shader_test", "[require]\n[vertex program]\n"),
                    "a.shader_test:2: [vertex program]");
    assert_contains(try_to_load("a.shader_test", "void main() {}"), "no section holds a shader");
}

TEST(named_strings_become_includes)
{
    const struct nv50cc_request *request = load(
        "-", "[shader include paths]\n/a b/\n\n[shader include]\n/a b/c\nx\n[vertex shader]\n");
    assert_int_equal(request->include_path_count, 1);
    assert_string_equal(request->include_paths[0], "/a b/");
    assert_string_equal(request->includes[0].path, "/a b/c");
    assert_string_equal(request->includes[0].source.data, "x\n");
}

TEST(stage_files_pair_by_name)
{
    char *paths[] = {"b.frag", "a.frag", "a.shader_test", "x/a.vert",
                     "a.vert", "a.vert", "a.vert.ir"};
    struct groups groups =
        group_into_programs(test_arena(), (struct operands){paths, ARRAY_LENGTH(paths)});
    assert_int_equal(groups.count, 5);
    assert_int_equal(groups.items[0].count, 2);
    assert_string_equal(groups.items[0].items[0], "a.vert");
    assert_string_equal(groups.items[0].items[1], "a.frag");
}

static const char *
diagnose(const char *path, const char *text, const char *log, bool colour)
{
    load(path, text);
    struct nv50cc_reply reply = {
        .log = "", .shaders = &(struct nv50cc_shader_status){.log = log}, .shader_count = 1};
    char *printed;
    size_t size;
    FILE *stream = open_memstream(&printed, &size);
    print_diagnostics(stream, colour, &program, &reply);
    fclose(stream);
    const char *copy = arena_copy_string(test_arena(), printed, size);
    free(printed);
    return copy;
}

TEST(a_diagnostic_shows_the_files_own_line_and_a_caret)
{
    const char *text = "[require]\nGLSL >= 1.30\n[vertex shader]\nfloat a;\n\tx = y;\n";
    assert_string_equal(diagnose("a.shader_test", text, "0:3(6): error: no y\n", false),
                        "0:3(6): error: no y\n"
                        "  --> a.shader_test:5:6\n"
                        "    5 | \tx = y;\n"
                        "      | \t    ^\n");
    assert_contains(diagnose("a.shader_test", text, "0:3(6): error: no y\n", true),
                    "\33[1;31merror:");
}

TEST(the_excerpt_follows_line_directives_or_is_left_out)
{
    assert_contains(diagnose("a.frag", "one\n#line 1 7\ntwo\n", "7:1(1): error: e", false),
                    "    3 | two");
    assert_lacks(diagnose("a.frag", "one\n#line 1\ntwo\n", "0:1(1): error: e", false), "|");
    assert_lacks(diagnose("a.frag", "#line N\none\ntwo\n", "0:2(1): error: e", false), "|");
}

TEST(users_text_cannot_act_on_a_terminal)
{
    const char *printed =
        diagnose("\33[2J\n.frag", "\33]0;x\a \xc2\x9b", "0:1(1): error: \33c", false);
    assert_lacks(printed, "\33");
    assert_lacks(printed, "\xc2\x9b");
    assert_contains(printed, "\\x1b[2J\\x0a.frag:1:1");
}

TEST(json_takes_text_that_is_not_utf_8)
{
    json_t *text = json_of_text("caf\xe9");
    assert_string_equal(json_string_value(text), "caf\xc3\xa9");
    json_decref(text);
}
