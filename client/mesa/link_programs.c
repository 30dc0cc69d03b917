/* Links shader files in whatever GL driver EGL gives, so that the adapted one asks for them.
 * It takes the arguments of `nv50cc warm`, which reports what is wrong with a file. */
#define GL_GLEXT_PROTOTYPES
#include "client/cli/load.h"
#include "client/cli/print.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glext.h>
#include <stdlib.h>

enum { FLAG_PACK = 0x200, PROFILE_COUNT = NV50CC_PROFILE_ES + 1 };

static error_t
parse_flag(int key, __attribute__((unused)) char *argument, struct argp_state *state)
{
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = state->input;
    return key == ARGP_KEY_INIT || key == 'j' || key == FLAG_PACK ? 0 : ARGP_ERR_UNKNOWN;
}

static const struct argp_option options[] = {{"jobs", 'j', "N"}, {"pack", FLAG_PACK, "FILE"}, {0}};
static const struct argp parser = {options, parse_flag, "PATH...",
                                   .children =
                                       (const struct argp_child[]){{&request_flags_parser}, {0}}};

static bool
use_profile(EGLDisplay display, enum nv50cc_profile profile)
{
    static const EGLint attributes[PROFILE_COUNT][5] = {
        [NV50CC_PROFILE_COMPATIBILITY] = {EGL_NONE},
        [NV50CC_PROFILE_CORE] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
                                 EGL_NONE},
        [NV50CC_PROFILE_ES] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE},
    };
    static EGLContext contexts[PROFILE_COUNT];

    eglBindAPI(profile == NV50CC_PROFILE_ES ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    if (!contexts[profile])
        contexts[profile] =
            eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes[profile]);
    return contexts[profile] &&
           eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, contexts[profile]);
}

static void
attach_shaders(GLuint program, const struct nv50cc_request *request)
{
    static const GLenum types[] = {GL_VERTEX_SHADER, GL_GEOMETRY_SHADER, GL_FRAGMENT_SHADER};
    for (size_t i = 0; i < request->shader_count; i++) {
        const struct nv50cc_shader *given = &request->shaders[i];
        if (given->language != NV50CC_LANGUAGE_GLSL || given->stage >= ARRAY_LENGTH(types))
            continue;
        GLuint shader = glCreateShader(types[given->stage]);
        glShaderSource(shader, 1, &given->source.data, &(GLint){given->source.size});
        glCompileShader(shader);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
}

static void
link_program(const struct nv50cc_request *request)
{
    GLuint program = glCreateProgram();
    attach_shaders(program, request);
    for (size_t i = 0; i < request->attribute_binding_count; i++)
        glBindAttribLocation(program, request->attribute_bindings[i].location,
                             request->attribute_bindings[i].name);
    for (size_t i = 0; i < request->output_binding_count; i++) {
        const struct nv50cc_binding *binding = &request->output_bindings[i];
        glBindFragDataLocationIndexed(program, binding->location, binding->index, binding->name);
    }
    if (request->feedback_name_count)
        glTransformFeedbackVaryings(program, request->feedback_name_count, request->feedback_names,
                                    request->separate_feedback ? GL_SEPARATE_ATTRIBS
                                                               : GL_INTERLEAVED_ATTRIBS);
    if (request->separable)
        glProgramParameteri(program, GL_PROGRAM_SEPARABLE, GL_TRUE);
    glLinkProgram(program);
    glDeleteProgram(program);
}

int
main(int argc, char **argv)
{
    struct arena arena;
    if (!arena_create(&arena, CLI_ARENA_BYTES))
        return EXIT_SERVICE;
    struct request_flags flags = {.arena = &arena};
    argv[0] = "nv50cc-gl --warm";
    struct operands roots = parse_command_line(&parser, argc, argv, &flags, 1, SIZE_MAX);
    struct groups programs =
        group_into_programs(&arena, find_shader_files(&arena, roots, false, &(bool){true}));

    EGLDisplay display =
        eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    eglInitialize(display, NULL, NULL);
    for (size_t i = 0; i < programs.count; i++) {
        struct arena scratch = arena;
        struct program program;
        if (load_program(&scratch, &flags, programs.items[i], &program).message)
            continue;
        if (!use_profile(display, program.request.profile)) {
            complain("cannot make a GL context (EGL error 0x%x)", eglGetError());
            return EXIT_SERVICE;
        }
        link_program(&program.request);
    }
    return EXIT_SUCCESS;
}
