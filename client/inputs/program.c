#include "client/inputs/program.h"

#include <stdio.h>
#include <strings.h>

static const struct {
    const char *name;
    const char *extensions[3];
} stages[] = {
    [NV50CC_STAGE_VERTEX] = {"vertex", {"vert", "vs", "vsh"}},
    [NV50CC_STAGE_GEOMETRY] = {"geometry", {"geom", "gs", "gsh"}},
    [NV50CC_STAGE_FRAGMENT] = {"fragment", {"frag", "fs", "fsh"}},
    [NV50CC_STAGE_TESS_CONTROL] = {"tessellation control", {"tesc", "tcs", "tsc"}},
    [NV50CC_STAGE_TESS_EVALUATION] = {"tessellation evaluation", {"tese", "tes", "tse"}},
    [NV50CC_STAGE_COMPUTE] = {"compute", {"comp", "cs", "csh"}},
};

static const char passthrough_source[] = "#if __VERSION__ < 130\n"
                                         "attribute\n"
                                         "#else\n"
                                         "in\n"
                                         "#endif\n"
                                         "vec4 piglit_vertex;\n"
                                         "void main()\n"
                                         "{\n"
                                         "    gl_Position = piglit_vertex;\n"
                                         "}\n";

/* What a [require] section says. Versions are as in #version, for GL too. */
struct requirements {
    unsigned glsl_version;
    unsigned gl_version;
    bool es;
    bool core;
    bool compatibility;
    bool separable;
};

const char *
stage_name(enum nv50cc_stage stage)
{
    return stage < ARRAY_LENGTH(stages) ? stages[stage].name : "any";
}

int
stage_of_name(const char *name)
{
    for (size_t stage = 0; stage < ARRAY_LENGTH(stages); stage++) {
        if (!strcasecmp(name, stages[stage].name))
            return stage;
        for (size_t i = 0; i < ARRAY_LENGTH(stages[stage].extensions); i++)
            if (!strcasecmp(name, stages[stage].extensions[i]))
                return stage;
    }
    return NV50CC_NONE;
}

int
stage_of_path(const char *path)
{
    const char *name = basename(path), *end = name + strlen(name);
    for (int tries = 0; tries < 2; tries++) {
        const char *dot = memrchr(name, '.', end - name);
        if (!dot)
            break;
        char extension[16];
        snprintf(extension, sizeof extension, "%.*s", (int)(end - dot - 1), dot + 1);
        if (stage_of_name(extension) != NV50CC_NONE)
            return stage_of_name(extension);
        end = dot;
    }
    return NV50CC_NONE;
}

struct program
program_start(struct arena *arena, const struct nv50cc_request *base)
{
    struct program program = {arena, *base, base->profile != PROFILE_FROM_FILES};
    if (!program.profile_given)
        program.request.profile = NV50CC_PROFILE_COMPATIBILITY;
    return program;
}

static void
add_shader(struct program *program, struct nv50cc_shader shader, struct origin origin)
{
    VECTOR_PUSH(program->arena, &program->shaders, shader);
    VECTOR_PUSH(program->arena, &program->origins, origin);
    program->request.shaders = program->shaders.items;
    program->request.shader_count = program->shaders.count;
}

static const char *
after_line(const char *line)
{
    line = strchrnul(line, '\n');
    return line + (*line == '\n');
}

static void
read_requirement(const char *line, struct requirements *wanted)
{
    char copy[64], api[8], flavour[8] = "";
    unsigned major, minor;
    snprintf(copy, sizeof copy, "%.*s", (int)strcspn(line, "\n"), line);

    wanted->separable |= strstr(copy, "SSO ENABLED") || strstr(copy, "SEPARABLE PROGRAM ENABLED");
    if (sscanf(copy, " %7[A-Z] >= %2u.%2u", api, &major, &minor) != 3 &&
        sscanf(copy, " %7[A-Z] %7[A-Z] >= %2u.%2u", api, flavour, &major, &minor) != 4)
        return;

    if (!strcmp(api, "GLSL"))
        wanted->glsl_version = 100 * major + (minor < 10 ? 10 * minor : minor);
    else if (!strcmp(api, "GL"))
        wanted->gl_version = 100 * major + 10 * minor;
    wanted->es |= !strcmp(flavour, "ES");
    wanted->core |= !strcmp(flavour, "CORE");
    wanted->compatibility |= !strcmp(flavour, "COMPAT");
}

static enum nv50cc_profile
required_profile(const struct requirements *wanted, bool is_test)
{
    if (wanted->es)
        return NV50CC_PROFILE_ES;
    bool modern = wanted->gl_version >= 310 || wanted->glsl_version >= 140;
    return wanted->core || (is_test && modern && !wanted->compatibility)
               ? NV50CC_PROFILE_CORE
               : NV50CC_PROFILE_COMPATIBILITY;
}

static bool
has_version_line(const char *text)
{
    for (const char *hash = text; (hash = strchr(hash, '#')); hash++)
        if (!strncmp(hash + 1 + strspn(hash + 1, " \t"), "version", 7))
            return true;
    return false;
}

static void
imply_version(struct arena *arena, const struct requirements *wanted, struct nv50cc_bytes *source,
              struct origin *origin)
{
    if (wanted->glsl_version <= 110 || has_version_line(source->data))
        return;
    struct text text = {.arena = arena};
    text_printf(&text, "#version %u%s\n", wanted->glsl_version, wanted->es ? " es" : "");
    text_append(&text, source->data, source->size);
    *source = (struct nv50cc_bytes){text.bytes.items, text.bytes.count};
    origin->added_lines = 1;
}

static const char *
add_shader_section(struct program *program, const struct input_file *file,
                   const struct section *section, const struct requirements *wanted)
{
    const char *word = strstr(section->name, " shader") ?: strstr(section->name, " program");
    if (!word)
        return NULL;

    int stage =
        stage_of_name(arena_copy_string(program->arena, section->name, word - section->name));
    struct nv50cc_shader shader = {stage, NV50CC_LANGUAGE_GLSL, {section->text, section->size}};
    struct origin origin = {file->path, section->first_line};

    if (!strcmp(word, " shader ir"))
        shader.language = NV50CC_LANGUAGE_IR;
    else if (!strcmp(word, " shader tgsi"))
        shader.language = NV50CC_LANGUAGE_TGSI;
    else if (!strcmp(section->name, "vertex shader passthrough"))
        shader.source = (struct nv50cc_bytes){passthrough_source, sizeof passthrough_source - 1};
    else if (strcmp(word, " shader") != 0)
        stage = NV50CC_NONE;
    if (stage == NV50CC_NONE)
        return arena_printf(program->arena, "%s:%u: [%s] is not a section of GLSL, IR or TGSI",
                            file->path, section->first_line - 1, section->name);

    if (shader.language == NV50CC_LANGUAGE_GLSL)
        imply_version(program->arena, wanted, &shader.source, &origin);
    add_shader(program, shader, origin);
    return NULL;
}

/* The first line is the string's name. As in GL, it replaces an earlier one of that name. */
static void
add_include(struct program *program, const struct section *section)
{
    const char *name = section->text + strspn(section->text, " \t\n");
    const char *source = after_line(name);
    struct nv50cc_include include = {arena_copy_string(program->arena, name, strcspn(name, "\n")),
                                     {source, section->text + section->size - source}};
    for (size_t i = 0; i < program->includes.count; i++) {
        if (!strcmp(program->includes.items[i].path, include.path)) {
            program->includes.items[i] = include;
            return;
        }
    }
    VECTOR_PUSH(program->arena, &program->includes, include);
    program->request.includes = program->includes.items;
    program->request.include_count = program->includes.count;
}

static void
add_include_paths(struct program *program, const struct section *section)
{
    for (const char *line = section->text; *line; line = after_line(line))
        if (*line != '\n' && *line != '#')
            VECTOR_PUSH(program->arena, &program->include_paths,
                        arena_copy_string(program->arena, line, strcspn(line, "\n")));
    program->request.include_paths = program->include_paths.items;
    program->request.include_path_count = program->include_paths.count;
}

static const char *
add_shader_test(struct program *program, const struct input_file *file)
{
    struct requirements wanted = {0};
    const struct section *require = input_file_section(file, "require");
    for (const char *line = require ? require->text : ""; *line; line = after_line(line))
        read_requirement(line, &wanted);

    program->request.separable |= wanted.separable;
    if (!program->profile_given)
        program->request.profile = required_profile(&wanted, input_file_section(file, "test"));

    size_t shaders_before = program->shaders.count;
    for (size_t i = 0; i < file->sections.count; i++) {
        const struct section *section = &file->sections.items[i];
        const char *error = NULL;
        if (!strcmp(section->name, "shader include"))
            add_include(program, section);
        else if (!strcmp(section->name, "shader include paths"))
            add_include_paths(program, section);
        else
            error = add_shader_section(program, file, section, &wanted);
        if (error)
            return error;
    }
    if (program->shaders.count == shaders_before)
        return arena_printf(program->arena,
                            "%s: no section holds a shader, as [vertex shader] would", file->path);
    return NULL;
}

static bool
has_tgsi_heading(const char *text)
{
    for (const char *line = text; *line; line = after_line(line)) {
        line += strspn(line, " \t");
        if ((!strncmp(line, "VERT", 4) || !strncmp(line, "GEOM", 4) || !strncmp(line, "FRAG", 4)) &&
            line[4 + strspn(line + 4, " \t")] == '\n')
            return true;
    }
    return false;
}

/* A log of IR quotes GLSL, and a log of TGSI may have anything before its first shader. */
static enum nv50cc_language
language_of(const struct input_file *file)
{
    if (has_extension(file->path, "ir"))
        return NV50CC_LANGUAGE_IR;
    if (has_extension(file->path, "tgsi"))
        return NV50CC_LANGUAGE_TGSI;
    const char *dot = strrchr(file->path, '.');
    if (has_extension(file->path, "glsl") || (dot && stage_of_name(dot + 1) != NV50CC_NONE))
        return NV50CC_LANGUAGE_GLSL;

    if (strstr(file->text, "(declare (") || strstr(file->text, "(signature "))
        return NV50CC_LANGUAGE_IR;
    if (has_tgsi_heading(file->text))
        return NV50CC_LANGUAGE_TGSI;
    return has_extension(file->path, "log") ? NV50CC_LANGUAGE_IR : NV50CC_LANGUAGE_GLSL;
}

const char *
program_add_file(struct program *program, const struct input_file *file, int stage)
{
    if (file->is_shader_test)
        return add_shader_test(program, file);

    enum nv50cc_language language = language_of(file);
    if (stage_of_path(file->path) != NV50CC_NONE)
        stage = stage_of_path(file->path);
    if (stage == NV50CC_NONE && language == NV50CC_LANGUAGE_GLSL)
        return arena_printf(program->arena,
                            "%s: the name does not tell the stage; call it .vert, .geom or .frag, "
                            "or give --stage",
                            file->path);

    struct nv50cc_shader shader = {
        stage == NV50CC_NONE ? NV50CC_STAGE_FROM_TEXT : stage, language, {file->text, file->size}};
    add_shader(program, shader, (struct origin){file->path, 1});
    return NULL;
}
