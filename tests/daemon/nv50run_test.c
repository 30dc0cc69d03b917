/* nv50run must be able to fail. These run the real program, on a private daemon. */
#include "tests/support/test.h"
#include "util/text.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Red rises from left to right, and green from bottom to top. */
#define GRADIENT                                                                                   \
    "[require]\nGLSL >= 1.10\nSIZE 10 10\n"                                                        \
    "[vertex shader]\nvarying vec2 place;\n"                                                       \
    "void main() { gl_Position = gl_Vertex; place = gl_Vertex.xy * 0.5 + 0.5; }\n"                 \
    "[fragment shader]\nvarying vec2 place;\nuniform float blue;\n"                                \
    "void main() { gl_FragColor = vec4(place, blue, 1.0); }\n"                                     \
    "[test]\nuniform float blue 0.5\ndraw rect -1 -1 2 2\n"

#define GRADIENT_PROBES "probe rgba 1 8 0.15 0.85 0.5 1.0\nprobe rgba 9 0 0.95 0.05 0.5 1.0\n"

#define CONFIG(result, more)                                                                       \
    "// [config]\n// expect_result: " result "\n// glsl_version: 1.10\n" more "// [end config]\n"

struct run {
    int status;
    char output[1024];
};

static struct run
run_text(const char *flags, const char *extension, const char *text)
{
    char *path = (char *)arena_printf(test_arena(), "/tmp/nv50run-XXXXXX.%s", extension);
    int file = mkstemps(path, (int)strlen(extension) + 1);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    close(file);

    FILE *output = popen(arena_printf(test_arena(),
                                      "NV50CC_SERVER=private NV50CC_CACHE_DIR=%s.cache "
                                      "\"${NV50CC_TEST_BUILD:-build}/bin/nv50run\" %s %s 2>&1; "
                                      "status=$?; rm -rf %s.cache; exit $status",
                                      path, flags, path, path),
                         "r");
    assert_non_null(output);
    struct run run = {0};
    assert_true(fread(run.output, 1, sizeof run.output - 1, output) > 0);
    run.status = WEXITSTATUS(pclose(output));
    unlink(path);
    return run;
}

static void
expect(struct run run, const char *outcome, const char *reason)
{
    assert_contains(run.output, arena_printf(test_arena(), "%s\t/tmp/nv50run-", outcome));
    assert_contains(run.output, reason);
    assert_int_equal(run.status, !strcmp(outcome, "fail"));
}

static struct run
run_script(const char *flags, const char *text)
{
    return run_text(flags, "shader_test", text);
}

TEST(a_changed_probe_fails_and_says_where)
{
    expect(run_script("", GRADIENT GRADIENT_PROBES), "pass", "\t\n");
    expect(run_script("", GRADIENT "probe rgba 1 8 0.15 0.85 0.5 0.98\n"), "fail",
           "line 14: pixel (1, 8) is 0.149 0.851 0.502 1, not 0.15 0.85 0.5 0.98");
    expect(run_script("", GRADIENT "probe all rgb 0.05 0.05 0.5\n"), "fail", "pixel (1, 0)");
}

TEST(a_corrupted_instruction_fails)
{
    /* Bit 2 of an instruction is in the number of its result. */
    expect(run_script("--flip-bit vertex:2", GRADIENT GRADIENT_PROBES), "fail", "");
    expect(run_script("--flip-bit fragment:2", GRADIENT GRADIENT_PROBES), "fail", "");
}

TEST(printed_tgsi_gives_the_same_pixels)
{
    expect(run_script("--through-tgsi", GRADIENT GRADIENT_PROBES), "pass", "");
    expect(run_script("--through-tgsi --feedback place", GRADIENT), "skip", "feedback");
}

TEST(what_is_not_known_skips)
{
    expect(run_script("", GRADIENT GRADIENT_PROBES "ssbo 0 16\n"), "skip",
           "unknown command 'ssbo 0 16'");
    expect(run_script("", GRADIENT "enable GL_FOG\n"), "skip", "GL_FOG");
    expect(run_text("", "frag", "void main() {}"), "skip", "not a test");
}

TEST(a_requirement_that_is_not_met_skips)
{
#define REQUIRING(line) "[require]\n" line "\n[vertex shader passthrough]\n[test]\nlink success\n"
    expect(run_script("", REQUIRING("GLSL >= 4.00")), "skip", "GLSL >= 4.00");
    expect(run_script("", REQUIRING("GL_MAX_VARYING_COMPONENTS >= 61")), "skip", ">= 61");
    expect(run_script("", REQUIRING("GL_ARB_gpu_shader5")), "skip", "no Tesla offers");
    expect(run_script("", REQUIRING("GL_ARB_texture_gather")), "pass", "");
    expect(run_script("--chip g80", REQUIRING("GL_ARB_texture_gather")), "skip", "g80 lacks");
}

TEST(a_link_must_go_as_the_test_says)
{
#define UNLINKABLE "[require]\n[vertex shader]\nvoid f();\nvoid main() { f(); }\n[test]\n"
    expect(run_script("", UNLINKABLE "link error\n"), "pass", "");
    expect(run_script("", UNLINKABLE), "fail", "does not link");
    expect(run_script("", GRADIENT "link error\n"), "fail", "links, but should not");
    expect(run_script("", "[vertex shader]\nnonsense\n[test]\nlink error\n"), "fail",
           "does not compile");
}

TEST(a_wrong_query_or_a_missing_uniform_fails)
{
    expect(run_script("", GRADIENT "active uniform blue GL_UNIFORM_TYPE GL_FLOAT\n"), "pass", "");
    expect(run_script("", GRADIENT "active uniform blue GL_UNIFORM_TYPE GL_INT\n"), "fail",
           "GL_UNIFORM_TYPE of blue");
    expect(run_script("", GRADIENT "uniform float red 1\n"), "fail", "no uniform 'red'");
}

TEST(a_compiler_test_must_go_as_its_config_says)
{
    expect(run_text("", "frag", CONFIG("pass", "") "void main() {}"), "pass", "");
    expect(run_text("", "frag", CONFIG("fail", "") "void main() {}"), "fail", "should not");
    expect(run_text("", "frag", CONFIG("pass", "") "void main() { x; }"), "fail", "error");
    expect(run_text("", "frag", CONFIG("pass", "") "void f() {}"), "pass", "");
    expect(run_text("", "frag", CONFIG("pass", "// check_link: true\n") "void f() {}"), "fail",
           "does not link");
}

TEST(the_picture_has_every_pixel_even_after_a_failure)
{
    char path[] = "/tmp/nv50run-XXXXXX";
    close(mkstemp(path));
    expect(
        run_script(arena_printf(test_arena(), "--png %s", path), GRADIENT "probe rgb 0 0 1 1 1\n"),
        "fail", "pixel (0, 0)");

    png_image image = {.version = PNG_IMAGE_VERSION};
    uint8_t pixels[10][10][3];
    assert_true(png_image_begin_read_from_file(&image, path));
    assert_true(image.width == 10 && image.height == 10 && image.format == PNG_FORMAT_RGB);
    assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    unlink(path);
    assert_memory_equal(pixels[1][9], ((uint8_t[]){242, 217, 128}), 3);
}

TEST(wrong_usage_has_its_own_status)
{
    assert_int_equal(run_script("--quirk none", GRADIENT).status, 2);
}
