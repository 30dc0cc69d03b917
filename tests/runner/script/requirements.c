#include "tests/runner/script/requirements.h"

#include "tests/runner/gpu/gpu.h"
#include "tests/runner/script/scanner.h"

#include <math.h>

enum { DEFAULT_SIZE = 250, LARGEST_SIZE = 4096 };
enum { NEWEST_DESKTOP = 330, NEWEST_ES = 300 }; /* of GL and of GLSL alike */

/* Extensions of Mesa's nv50 driver that add nothing to the language, so that the compiler does
 * not know them. */
static const char *const interface_extensions[] = {
    "GL_ARB_ES2_compatibility",
    "GL_ARB_ES3_compatibility",
    "GL_ARB_base_instance",
    "GL_ARB_blend_func_extended",
    "GL_ARB_color_buffer_float",
    "GL_ARB_depth_clamp",
    "GL_ARB_depth_texture",
    "GL_ARB_draw_elements_base_vertex",
    "GL_ARB_fragment_shader",
    "GL_ARB_framebuffer_object",
    "GL_ARB_get_program_binary",
    "GL_ARB_half_float_vertex",
    "GL_ARB_multitexture",
    "GL_ARB_point_sprite",
    "GL_ARB_program_interface_query",
    "GL_ARB_provoking_vertex",
    "GL_ARB_shader_objects",
    "GL_ARB_shading_language_100",
    "GL_ARB_shadow",
    "GL_ARB_texture_buffer_object",
    "GL_ARB_texture_cube_map",
    "GL_ARB_texture_float",
    "GL_ARB_texture_non_power_of_two",
    "GL_ARB_texture_rg",
    "GL_ARB_texture_storage",
    "GL_ARB_texture_swizzle",
    "GL_ARB_vertex_shader",
    "GL_EXT_framebuffer_object",
    "GL_EXT_provoking_vertex",
    "GL_EXT_shadow_funcs",
    "GL_EXT_texture_buffer_object",
    "GL_EXT_texture_integer",
    "GL_EXT_texture_swizzle",
    "GL_EXT_transform_feedback",
};

static const struct {
    const char *name;
    int value;
} limits[] = {
    {"GL_MAX_CLIP_DISTANCES", LIMIT_CLIP_DISTANCES},
    {"GL_MAX_CLIP_PLANES", LIMIT_CLIP_DISTANCES},
    {"GL_MAX_COLOR_ATTACHMENTS", LIMIT_DRAW_BUFFERS},
    {"GL_MAX_CULL_DISTANCES", LIMIT_CLIP_DISTANCES},
    {"GL_MAX_DRAW_BUFFERS", LIMIT_DRAW_BUFFERS},
    {"GL_MAX_FRAGMENT_INPUT_COMPONENTS", 4 * LIMIT_FRAGMENT_INPUTS},
    {"GL_MAX_FRAGMENT_UNIFORM_BLOCKS", LIMIT_CONSTANT_BUFFERS - 1},
    {"GL_MAX_FRAGMENT_UNIFORM_COMPONENTS", LIMIT_CONSTANT_BUFFER_BYTES / 4},
    {"GL_MAX_GEOMETRY_OUTPUT_VERTICES", LIMIT_GEOMETRY_VERTICES},
    {"GL_MAX_GEOMETRY_TEXTURE_IMAGE_UNITS", LIMIT_TEXTURES},
    {"GL_MAX_GEOMETRY_UNIFORM_BLOCKS", LIMIT_CONSTANT_BUFFERS - 1},
    {"GL_MAX_GEOMETRY_UNIFORM_COMPONENTS", LIMIT_CONSTANT_BUFFER_BYTES / 4},
    {"GL_MAX_SAMPLES", MAX_SAMPLES},
    {"GL_MAX_TEXTURE_IMAGE_UNITS", LIMIT_TEXTURES},
    {"GL_MAX_TRANSFORM_FEEDBACK_BUFFERS", FEEDBACK_BUFFERS},
    {"GL_MAX_UNIFORM_BLOCK_SIZE", LIMIT_CONSTANT_BUFFER_BYTES},
    {"GL_MAX_VARYING_COMPONENTS", 4 * LIMIT_FRAGMENT_INPUTS},
    {"GL_MAX_VERTEX_ATTRIBS", LIMIT_ATTRIBUTES},
    {"GL_MAX_VERTEX_OUTPUT_COMPONENTS", 4 * LIMIT_OUTPUTS},
    {"GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS", LIMIT_TEXTURES},
    {"GL_MAX_VERTEX_UNIFORM_BLOCKS", LIMIT_CONSTANT_BUFFERS - 1},
    {"GL_MAX_VERTEX_UNIFORM_COMPONENTS", LIMIT_CONSTANT_BUFFER_BYTES / 4},
    {"GL_MAX_VIEWPORTS", VIEWPORT_COUNT},
    {"GL_NUM_PROGRAM_BINARY_FORMATS", 1},
};

struct nv50cc_shader
make_shader(struct arena *arena, enum nv50cc_stage stage, struct language language,
            const char *body)
{
    bool says_es = language.profile == NV50CC_PROFILE_ES && language.version > 100;
    const char *source =
        arena_printf(arena, "#version %u%s\n%s\n", language.version, says_es ? " es" : "", body);
    return (struct nv50cc_shader){stage, NV50CC_LANGUAGE_GLSL, {source, strlen(source)}};
}

void
require_language(struct trial *trial, struct language language)
{
    bool is_es = language.profile == NV50CC_PROFILE_ES;
    if (language.version > (is_es ? NEWEST_ES : NEWEST_DESKTOP))
        trial_skip(trial, "Tesla has no %sversion %u.%02u", is_es ? "ES " : "",
                   language.version / 100, language.version % 100);
}

/* The compiler is the one that knows. */
static bool
chip_offers(struct trial *trial, enum nv50cc_chip chip, struct language language, const char *name)
{
    if (!strcmp(name, "GL_ARB_compatibility"))
        return language.profile == NV50CC_PROFILE_COMPATIBILITY;
    for (size_t i = 0; i < ARRAY_LENGTH(interface_extensions); i++)
        if (!strcmp(name, interface_extensions[i]))
            return true;

    const char *body = arena_printf(trial->arena, "#extension %s : require\nvoid main() {}", name);
    struct nv50cc_shader shader = make_shader(trial->arena, NV50CC_STAGE_FRAGMENT, language, body);
    struct nv50cc_request request = {.chip = chip,
                                     .action = NV50CC_ACTION_CHECK,
                                     .profile = language.profile,
                                     .shaders = &shader,
                                     .shader_count = 1};
    return trial_compile(trial, &request)->compiled;
}

void
require_extension(struct trial *trial, struct language language, const char *name)
{
    enum nv50cc_chip chip = trial->options->request.chip;
    bool unwanted = *name == '!';
    if (chip_offers(trial, chip, language, name + unwanted) != unwanted)
        return;

    trial->line = 0;
    if (unwanted)
        trial_skip(trial, "%s has %s", chips[chip].name, name + 1);
    if (chip_offers(trial, NV50CC_CHIP_GT215, language, name))
        trial_skip(trial, "%s lacks %s", chips[chip].name, name);
    trial_skip(trial, "no Tesla offers %s", name);
}

static unsigned
read_comparison(struct scanner *scanner)
{
    static const struct {
        const char *sign;
        unsigned relations;
    } signs[] = {
        {">=", COMPARE_GREATER | COMPARE_EQUAL},
        {"<=", COMPARE_LESS | COMPARE_EQUAL},
        {"!=", COMPARE_LESS | COMPARE_GREATER},
        {"==", COMPARE_EQUAL},
        {">", COMPARE_GREATER},
        {"<", COMPARE_LESS},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(signs); i++)
        if (accept_words(scanner, signs[i].sign))
            return signs[i].relations;
    trial_fail(scanner->trial, "a comparison should come before '%s'", scanner->at);
}

/* Reads a comparison and a number, skips the test unless `offered` meets them, and gives the
 * number in units of 1 / `scale`. */
static unsigned
require_number(struct scanner *scanner, const char *line, int offered, int scale)
{
    unsigned relations = read_comparison(scanner);
    double wanted = rint((double)read_float(scanner) * scale);
    if (!(relations & relation_of(offered, wanted)))
        trial_skip(scanner->trial, "Tesla does not meet '%s'", line);
    return (unsigned)fmin(fmax(wanted, 0), UINT16_MAX);
}

static bool
check_limit(struct scanner *scanner, const char *line)
{
    bool must_be_limit = accept_words(scanner, "INT");
    for (size_t i = 0; i < ARRAY_LENGTH(limits); i++) {
        if (accept_words(scanner, limits[i].name)) {
            require_number(scanner, line, limits[i].value, 1);
            return true;
        }
    }
    if (must_be_limit)
        trial_skip(scanner->trial, "the limit in '%s' is not known", line);
    return false;
}

static unsigned
require_version(struct scanner *scanner, const char *line)
{
    bool is_es = accept_words(scanner, "ES");
    if (!accept_words(scanner, "CORE"))
        accept_words(scanner, "COMPAT");
    return require_number(scanner, line, is_es ? NEWEST_ES : NEWEST_DESKTOP, 100);
}

/* Like piglit, it passes over a line that it does not know, since tests keep prose there. */
static void
check_line(struct scanner *scanner, struct requirements *requirements)
{
    const char *line = scanner->at;
    if (check_limit(scanner, line))
        return;

    if (accept_words(scanner, "GLSL")) {
        requirements->language.version = require_version(scanner, line);
    } else if (accept_words(scanner, "GL")) {
        require_version(scanner, line);
    } else if (!strncmp(line, "GL_", 3) || !strncmp(line, "!GL_", 4)) {
        require_extension(scanner->trial, requirements->language, read_word(scanner));
    } else if (accept_words(scanner, "SIZE")) {
        requirements->width = read_in_range(scanner, 1, LARGEST_SIZE);
        requirements->height = read_in_range(scanner, 1, LARGEST_SIZE);
    } else if (accept_words(scanner, "SPIRV ONLY")) {
        trial_skip(scanner->trial, "Tesla has no SPIR-V");
    } else {
        requirements->depth_buffer |= accept_words(scanner, "depthbuffer");
        requirements->separate_programs |= accept_words(scanner, "SSO ENABLED");
        requirements->ignores_missing_uniforms |= accept_words(scanner, "ignore_missing_uniforms");
    }
}

struct requirements
check_requirements(struct trial *trial, enum nv50cc_profile profile)
{
    static const unsigned first_versions[] = {[NV50CC_PROFILE_COMPATIBILITY] = 110,
                                              [NV50CC_PROFILE_CORE] = 140,
                                              [NV50CC_PROFILE_ES] = 100};
    struct requirements requirements = {
        {first_versions[profile], profile}, DEFAULT_SIZE, DEFAULT_SIZE};

    struct lines lines =
        lines_of_section(trial->arena, input_file_section(&trial->file, "require"));
    for_each_item (line, &lines.all) {
        struct scanner scanner = scan_line(trial, line);
        check_line(&scanner, &requirements);
    }
    trial->line = 0;
    return requirements;
}
